import { useState } from "preact/hooks";
import type { Assessment } from "../../../../../build/match/finding.js";
import { isAffected } from "../../../../../build/match/finding.js";
import { describeFix } from "../../../../../build/match/report/wording.js";
import { formatCount } from "../../../../../build/progress.js";
import { CVE_ID } from "../../../../../build/records/ids.js";
import type { GroupSummary } from "../../../inventory-protocol.js";
import { Badge } from "../../../shared/blocks.js";
import { sentence } from "../../format.js";
import { Await } from "../../parts/await.js";
import { ExploitBadges, SeverityBadge } from "../../parts/badges.js";
import { Row } from "../../parts/rows.js";
import { Folded, Listed } from "../../parts/text.js";
import { describeRange } from "../../plain-words.js";
import { withoutEcho } from "../../products.js";
import { recordHref } from "../../route.js";
import type { Check } from "./session.js";

const HOSTS_SHOWN = 8;
const LONG_TITLE = 190;

export function Findings({ check, groups }: { check: Check; groups: GroupSummary[] }) {
  const first = Math.max(15, ...[...check.unfolded].map((index) => index + 1));
  return (
    <Folded items={groups} first={first}>
      {(shown) => shown.map((group, index) => <Group check={check} group={group} index={index} />)}
    </Folded>
  );
}

function Group({ check, group, index }: { check: Check; group: GroupSummary; index: number }) {
  const { product, hosts, known, affected, exploited, unknown } = group;
  const [isOpen, setOpen] = useState(check.unfolded.has(index));

  function toggle({ currentTarget: { open } }: { currentTarget: HTMLDetailsElement }): void {
    if (open) check.unfolded.add(index);
    else check.unfolded.delete(index);
    setOpen(open);
  }

  return (
    <details class="finding-group" open={isOpen} onToggle={toggle}>
      <summary>
        <strong>{withoutEcho(product)}</strong> {group.isMalware && <Badge tone="critical">Malware</Badge>}{" "}
        {affected > 0 && <Badge tone="warning">{formatCount(affected)} affected</Badge>}{" "}
        {exploited > 0 && <Badge tone="danger">{formatCount(exploited)} exploited</Badge>}{" "}
        {unknown > 0 && <Badge>{formatCount(unknown)} uncertain</Badge>}
      </summary>
      {isOpen && (
        <>
          <p class="hint">
            On: <Listed items={hosts} first={HOSTS_SHOWN} />
          </p>
          <p class="hint">
            {known.taken_as && `Taken as ${known.taken_as}.`}
            {known.matched_names.length > 0 && ` Matched as: ${known.matched_names.join("; ")}.`}
          </p>
          <Await answer={check.listFindings(index)}>
            {(findings) => (
              <Folded items={findings} first={10}>
                {(shown) => <ul class="rows">{shown.map(showFinding)}</ul>}
              </Folded>
            )}
          </Await>
        </>
      )}
    </details>
  );
}

function showFinding(finding: Assessment) {
  const { id, title, severity, reason, likely_fixed } = finding;
  const doubt = `${likely_fixed ? "Likely fixed" : "May not apply"}. ${sentence(reason)}`;
  return (
    <Row
      name={<a href={recordHref(CVE_ID.test(id) ? "cves" : "advisories", id)}>{id}</a>}
      summary={title && markCut(title)}
      details={
        isAffected(finding)
          ? [finding.range && `Affected: ${describeRange(finding.range)}`, `Fix: ${describeFix(finding)}`]
          : [doubt]
      }
      badges={[
        finding.malicious ? <Badge tone="critical">Malware</Badge> : <SeverityBadge severity={severity} />,
        <ExploitBadges {...finding} />,
      ]}
    />
  );
}

/** Where a record has no title, the start of its description stands in. */
function markCut(title: string): string {
  return title.length < LONG_TITLE ? title : `${title.replace(/\s+\S*$/, "")}…`;
}
