import { describeError, hasCode } from "../../../../../build/errors.js";
import { formatCount } from "../../../../../build/progress.js";
import type { Reading } from "../../../inventory-protocol.js";
import type { OpenHost } from "../../../protocol.js";
import { Button, Card, Notice } from "../../../shared/blocks.js";
import { Failure } from "../../parts/await.js";
import { Credits } from "../../parts/credits.js";
import { Heading, Lines } from "../../parts/text.js";
import { DropZone, InventoryForm } from "./form.js";
import { OptionsForm } from "./options.js";
import { Report } from "./report.js";
import { type Check, endCheck, startCheck, useCheck } from "./session.js";

const MATCHED_SOURCES = ["cve", "nvd", "kev", "epss", "osv", "csaf", "endoflife"];

export function InventoryView({ host }: { host: OpenHost }) {
  const check = useCheck();
  const isRefused = hasCode(check?.error, "invalid_input", "too_large", "usage");
  const isAsking = !check?.summary && (check?.lacksHalf || check?.readings?.some(({ refusal }) => refusal?.option));
  return (
    <>
      <Heading title="Check my inventory" />
      <p class="muted">
        Find which vulnerabilities affect what you run, and the upgrades that close them. It all happens in your
        browser: your inventory is sent nowhere, and what is downloaded does not depend on it.
      </p>
      {check?.isRunning && <Running check={check} />}
      {isRefused && <Refusals messages={[describeError(check?.error)]} />}
      {check?.readings && !check.summary && <Refusals messages={listRefusals(check.readings)} />}
      {check && isAsking && (
        <Card>
          <OptionsForm check={check} />
        </Card>
      )}
      {check?.lacksHalf && (
        <DropZone
          title="Or add a file"
          hint="A package list goes with its system's /etc/os-release"
          kept={check.given}
        />
      )}
      {check?.error !== undefined && !isRefused && (
        <Failure error={check.error} again={() => startCheck(check.given)} />
      )}
      <div hidden={Boolean(check?.isRunning || check?.summary || isAsking)}>
        <InventoryForm />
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

/** Where an option would mend a refusal, its message ends in advice for the command line, which the form replaces. */
function listRefusals(readings: Reading[]): string[] {
  if (readings.every(({ release }) => release))
    return ["An os-release lists no packages. Add the system's package list."];
  return readings.flatMap(({ name, refusal }) => {
    if (refusal?.option === undefined) return refusal?.message ?? [];
    if (refusal.option === "columns") return `${name}: choose the columns that hold the product and its version.`;
    return `${refusal.message.split("; ")[0]}. Choose its ${refusal.option === "distro" ? "release" : "encoding"} below.`;
  });
}

function Refusals({ messages }: { messages: string[] }) {
  return (
    <Notice tone="warning" role="alert">
      <strong>Nothing has been checked.</strong> <Lines items={messages} />
    </Notice>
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
