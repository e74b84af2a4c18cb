import { describeError, hasCode } from "../../../../../build/errors.js";
import { formatCount } from "../../../../../build/progress.js";
import type { OpenHost } from "../../../protocol.js";
import { Button, Card, Notice } from "../../../shared/blocks.js";
import { Failure } from "../../parts/await.js";
import { Credits } from "../../parts/credits.js";
import { Heading } from "../../parts/text.js";
import { InventoryForm } from "./form.js";
import { Report } from "./report.js";
import { type Check, endCheck, startCheck, useCheck } from "./session.js";

const MATCHED_SOURCES = ["cve", "nvd", "kev", "epss", "osv", "csaf"];

export function InventoryView({ host }: { host: OpenHost }) {
  const check = useCheck();
  const isRefused = hasCode(check?.error, "invalid_input", "too_large", "usage");
  const needsOptions = check?.error instanceof Error && "option" in check.error && check.error.option !== undefined;
  return (
    <>
      <Heading title="Check my inventory" />
      <p class="muted">
        Find which vulnerabilities affect what you run, and the upgrades that close them. It all happens in your
        browser: your inventory is sent nowhere, and what is downloaded does not depend on it.
      </p>
      {check?.isRunning && <Running check={check} />}
      {isRefused && (
        <Notice tone="danger" role="alert">
          <p>
            <strong>Nothing was checked.</strong> {describeError(check?.error)}
          </p>
          {needsOptions && <p>On this page, give that under “Reading options” below.</p>}
        </Notice>
      )}
      {check?.error !== undefined && !isRefused && (
        <Failure error={check.error} again={() => startCheck(check.input)} />
      )}
      <div hidden={check !== undefined && check.error === undefined}>
        <InventoryForm refused={isRefused ? check?.input : undefined} showOptions={needsOptions} />
      </div>
      {check?.summary && (
        <>
          <Report check={check} summary={check.summary} />
          <Credits host={host} names={MATCHED_SOURCES} />
        </>
      )}
    </>
  );
}

function Running({ check: { step } }: { check: Check }) {
  const { label, done, total } = step;
  return (
    <Card kind="running">
      <h2 aria-live="polite">{label}…</h2>
      {done !== undefined && total ? (
        <>
          <progress aria-label={label} value={done} max={total} />
          <p class="muted">
            {formatCount(done)} of {formatCount(total)}
          </p>
        </>
      ) : (
        <progress aria-label={label} />
      )}
      <Button small type="button" onClick={endCheck}>
        Cancel
      </Button>
    </Card>
  );
}
