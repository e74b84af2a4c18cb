import { useLayoutEffect, useRef } from "preact/hooks";
import type { EndOfLife } from "../../../../../build/match/lifecycle/end-of-life.js";
import { describeEndOfLife, nameEnded } from "../../../../../build/match/lifecycle/wording.js";
import type { Recognised, Unrecognised } from "../../../../../build/match/matches.js";
import type { PlanRow } from "../../../../../build/match/plan/plan.js";
import { describeAction, listExamples, listPlanNotes } from "../../../../../build/match/report/wording.js";
import { describeUnchecked } from "../../../../../build/match/unchecked.js";
import { formatCount, formatCounted } from "../../../../../build/progress.js";
import type { ReportFormat, ReportSummary } from "../../../inventory-protocol.js";
import { Badge, Button, Card, Hint, Notice, Table } from "../../../shared/blocks.js";
import { sentence } from "../../format.js";
import { SeverityBadge } from "../../parts/badges.js";
import { Folded, keepWhole, Lines, Listed } from "../../parts/text.js";
import { withoutEcho } from "../../products.js";
import { recordHref } from "../../route.js";
import { Explain } from "./explain.js";
import { Findings } from "./findings.js";
import { hasOptions, OptionsForm } from "./options.js";
import { type Check, endCheck } from "./session.js";

const NAMES_SHOWN = 3;
const DOWNLOADS: { format: ReportFormat; label: string; file: string }[] = [
  { format: "html", label: "Download the report", file: "patch-plan.html" },
  { format: "plan-csv", label: "Plan as CSV", file: "patch-plan.csv" },
  { format: "csv", label: "Findings as CSV", file: "findings.csv" },
  { format: "json", label: "JSON", file: "patch-plan.json" },
];

export function Report({ check, summary }: { check: Check; summary: ReportSummary }) {
  const { plan, groups, quiet, setAside, unchecked, unnamed, warnings } = summary;
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus({ preventScroll: true }), []);
  return (
    <>
      <div class="report-heading">
        <h2 id="outcome" ref={heading} tabIndex={-1}>
          {listExamples(
            check.given.map(({ file }) => file.name),
            NAMES_SHOWN,
          )}{" "}
          <Hint>Checked against release {summary.releaseNumber}</Hint>
        </h2>
        <div class="actions">
          {DOWNLOADS.map(({ format, label, file }) => (
            <Button
              key={format}
              small
              type="button"
              tone={format === "html" ? "primary" : undefined}
              onClick={() => download(check, format, file)}
            >
              {label}
            </Button>
          ))}
          <Button small type="button" onClick={endCheck}>
            Check another
          </Button>
        </div>
      </div>
      {summary.malware.map((warning) => (
        <Notice tone="danger" role="alert">
          <strong>{warning}</strong>
        </Notice>
      ))}
      <Figures summary={summary} />
      <div class="basis muted">
        <Lines items={summary.basis} first={3} />
      </div>
      {check.readings?.some(hasOptions) && (
        <details>
          <summary>Change the columns or the Linux release</summary>
          <OptionsForm check={check} />
        </details>
      )}
      {warnings.length > 0 && (
        <Notice tone="warning">
          <Lines items={warnings.map(sentence)} first={3} />
        </Notice>
      )}
      {unchecked.length > 0 && (
        <Card title="Unchecked">
          <Notice tone="warning">Having no finding does not show that these are safe.</Notice>
          <Lines items={unchecked.map(describeUnchecked)} first={5} />
        </Card>
      )}
      <Card title="The patch plan" kind="advice plan">
        <Plan plan={plan} notes={summary.planNotes} />
      </Card>
      {summary.endOfLife.length > 0 && (
        <Card title="End of life">
          <Folded items={summary.endOfLife} first={6}>
            {(shown) => <Table headings={["Product", "Support"]} rows={shown.map(describeEnded)} />}
          </Folded>
        </Card>
      )}
      <Explain check={check} />
      {unnamed.length > 0 && <Unnamed groups={unnamed} />}
      {groups.length > 0 && (
        <Card title="Findings">
          <p class="muted">Opening a vulnerability's page asks the host for that record, as browsing does.</p>
          <Findings check={check} groups={groups} />
        </Card>
      )}
      {setAside.length > 0 && (
        <Card title="Set aside by the SBOM's own VEX statements">
          <Lines items={setAside} />
        </Card>
      )}
      {quiet.length > 0 && (
        <Card title="No finding among the records that name these">
          <Lines items={quiet.map(describeQuiet)} />
        </Card>
      )}
    </>
  );
}

async function download(check: Check, format: ReportFormat, file: string): Promise<void> {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await check.formatReport(format));
  link.download = file;
  link.click();
  URL.revokeObjectURL(link.href);
}

function Figures({ summary: { counts } }: { summary: ReportSummary }) {
  const figures: [number, string][] = [
    [counts.affected, `of ${formatCounted(counts.all, "item")} affected`],
    [counts.exploited, "open to a flaw that attackers use"],
    [counts.unsure, "more that may be affected"],
    [counts.unchecked, "that could not be checked"],
  ];
  return (
    <ul class="tiles figures">
      {figures.map(([count, what]) => (
        <li key={what}>
          <div>
            <strong>{formatCount(count)}</strong> {what}
          </div>
        </li>
      ))}
    </ul>
  );
}

function Plan({ plan, notes }: { plan: PlanRow[]; notes: string[] }) {
  if (plan.length === 0)
    return <p>No finding is sure to affect an item. That does not show that the items are safe.</p>;
  return (
    <>
      <p class="muted">
        The most urgent comes first. A flaw to verify may or may not apply: the records cannot tell. {notes.join(" ")}
      </p>
      <Folded items={plan} first={12}>
        {(shown) => (
          <Table
            headings={["Product", "Severity", "Upgrade to", "Closes", "Remains", "To verify"]}
            rows={shown.map(describePlanRow)}
          />
        )}
      </Folded>
    </>
  );
}

function describePlanRow(row: PlanRow) {
  return [
    [
      keepWhole(`${row.product} ${row.version ?? ""} `),
      row.action === "replace" && <Badge tone="warning">End of life</Badge>,
      <Hosts hosts={row.hosts} />,
    ],
    row.action === "remove" ? <Badge tone="critical">Malware</Badge> : <SeverityBadge severity={row.severity} />,
    [
      <strong>{keepWhole(describeAction(row))}</strong>,
      listPlanNotes(row, NAMES_SHOWN).map((note) => <Hint>{keepWhole(note)}</Hint>),
    ],
    describeFlaws(row.closes, row.closes_exploited),
    describeFlaws(row.remaining.length, row.remaining_exploited),
    describeFlaws(row.to_verify, row.to_verify_exploited),
  ];
}

function describeEnded(entry: EndOfLife) {
  const link = <a href={recordHref("lifecycles", entry.lifecycle)}>{nameEnded(entry)}</a>;
  return [
    [link, <Hosts hosts={entry.hosts} />],
    <div class="statement">{keepWhole(sentence(describeEndOfLife(entry)))}</div>,
  ];
}

function Hosts({ hosts }: { hosts: string[] }) {
  return (
    <Hint>
      <Listed items={hosts} first={NAMES_SHOWN} />
    </Hint>
  );
}

function describeFlaws(count: number, exploited: number) {
  return [`${formatCount(count)} `, exploited > 0 && <Badge tone="danger">{formatCount(exploited)} exploited</Badge>];
}

function Unnamed({ groups }: { groups: ReportSummary["unnamed"] }) {
  return (
    <Card title="Items that no record names">
      <Folded items={groups} first={4} label="Show the other reasons">
        {(shown) =>
          shown.map(([reason, group]) => [
            <h3>
              {reason} ({formatCount(group.length)})
            </h3>,
            <Lines items={group.map(describeUnnamed)} first={3} />,
          ])
        }
      </Folded>
    </Card>
  );
}

function describeUnnamed({ item, near_names }: Recognised | Unrecognised) {
  return [withoutEcho(item), near_names.length > 0 && <Hint>Near names: {near_names.join("; ")}</Hint>];
}

function describeQuiet({ item, checked, taken_as, near_names }: Recognised) {
  const notes = [
    `${formatCounted(checked, "flaw")} checked`,
    taken_as && `taken as ${taken_as}`,
    near_names.length > 0 && `not matched: ${near_names.join("; ")}`,
  ];
  return [withoutEcho(item), <span class="muted"> · {notes.filter(Boolean).join(" · ")}</span>];
}
