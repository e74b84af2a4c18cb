import type { ComponentChildren, VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { groupBy } from "../../group.js";
import { formatCount, formatCounted } from "../../progress.js";
import { formatTime } from "../../records/time.js";
import { describeCheckedRelease } from "../coverage.js";
import { type Assessment, DOUBTS, isAffected, isUrgent } from "../finding.js";
import type { FindingGroup } from "../groups.js";
import { describeSheet } from "../inventory/notes.js";
import { describeEndOfLife, nameEnded } from "../lifecycle/wording.js";
import type { GroupedReport } from "../matches.js";
import { REPORT_STYLE } from "./html-style.js";
import * as words from "./wording.js";

// One page that can be printed or mailed: no script, and nothing fetched.

const MAX_FINDINGS = 10;
const MAX_NAMES = 12;

const HEAD = `<!doctype html><html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1"><style>${REPORT_STYLE}</style>`;

const formatMinute = (time: string): string => `${time.slice(0, 16).replace("T", " ")} UTC`;

function table(headings: string[], rows: ComponentChildren[][]): VNode {
  const head = headings.map((heading) => <th scope="col">{heading}</th>);
  const cell = (content: ComponentChildren, at: number) => (
    <td data-label={headings[at]}>
      <div>{content}</div>
    </td>
  );
  // A line for each row, since mail limits the length of lines.
  const body = rows.map((row) => [<tr>{row.map(cell)}</tr>, "\n"]);
  return (
    <table>
      <thead>
        <tr>{head}</tr>
      </thead>
      <tbody>{body}</tbody>
    </table>
  );
}

function list(kind: string, items: ComponentChildren[]): ComponentChildren {
  const entries = items.map((item) => [<li>{item}</li>, "\n"]);
  return entries.length > 0 && <ul class={kind}>{entries}</ul>;
}

function rating(rated: Pick<Assessment, "severity">): VNode {
  const word = words.describeRating(rated).toLowerCase();
  return <span class={`rating ${word}`}>{word}</span>;
}

function counted(count: number, exploited: number): ComponentChildren {
  return [formatCount(count), exploited > 0 && [" ", <small class="urgent">{exploited} exploited</small>]];
}

function overview(report: GroupedReport, items: words.SortedItems): ComponentChildren {
  const counts = words.countItems(report, items);
  const figure = (count: number, what: string) => [<b>{formatCount(count)}</b>, ` ${what}`];
  return list("figures", [
    figure(counts.affected, `of ${formatCounted(counts.all, "item")} affected`),
    figure(counts.exploited, "open to a flaw that attackers already use"),
    figure(counts.unsure, "more that may be affected"),
    figure(counts.unchecked, "that could not be checked"),
  ]);
}

function planSection(report: GroupedReport, limit: number): ComponentChildren {
  const { plan } = report;
  const heading = [<h2>The plan</h2>, words.summarisePlan(report).map((line) => <p>{line}</p>)];
  if (plan.length === 0) {
    return [heading, <p>No open finding is sure to affect an item. That does not show that the items are safe.</p>];
  }
  const rows = plan.map((row) => [
    [<b>{row.product}</b>, " ", row.version, row.baseline && <small>in the baseline</small>],
    rating(row),
    [<b>{words.describeAction(row)}</b>, words.listPlanNotes(row, 4).map((note) => <small>{note}</small>)],
    counted(row.closes, row.closes_exploited),
    counted(row.remaining.length, row.remaining_exploited),
    counted(row.to_verify, row.to_verify_exploited),
    words.listExamples(row.hosts, limit),
  ]);
  return [
    heading,
    <p>
      The most urgent upgrade comes first. An exploited flaw is one that attackers are known to have used. One to verify
      may or may not apply: the records cannot tell, so check the vendor's advisory.
    </p>,
    table(["Product", "Severity", "Upgrade to", "Closes", "Remains", "To verify", "Where"], rows),
  ];
}

function findingsTable(findings: Assessment[]): VNode {
  const rows = findings.map((finding) => {
    const signs = words.describeExploitation(finding);
    const due = finding.kev_due !== null && <small>due {finding.kev_due.slice(0, 10)}</small>;
    return [
      [<span class="id">{finding.id}</span>, finding.baseline && <small>in the baseline</small>],
      rating(finding),
      [isUrgent(finding) ? <strong class="urgent">{signs}</strong> : signs, due],
      isAffected(finding) ? words.describeFix(finding) : "may not apply",
      [finding.title, !isAffected(finding) && <small>{finding.reason}</small>],
    ];
  });
  return table(["Flaw", "Severity", "Exploited", "Fixed in", "What it is"], rows);
}

function describeCause(finding: Assessment): string {
  if (isAffected(finding)) return `affected, ${words.describeRating(finding).toLowerCase()}`;
  return finding.likely_fixed ? "unknown, but likely fixed" : `unknown: ${DOUBTS[finding.doubt ?? "no_range"]}`;
}

function groupSection(group: FindingGroup, limit: number, all: boolean): VNode {
  const isShown = (finding: Assessment, index: number): boolean =>
    all || (isAffected(finding) && index < MAX_FINDINGS) || (isUrgent(finding) && !finding.likely_fixed);
  const findings = group.list();
  const shown = findings.filter(isShown);
  const rest = findings.filter((finding, index) => !isShown(finding, index));
  const summed = [...groupBy(rest, describeCause)].map(([cause, { length }]) => `${formatCount(length)} ${cause}`);
  return (
    <section>
      <h3>{group.product}</h3>
      <p class="where">{words.listExamples(words.listHosts(group), limit)}</p>
      {shown.length > 0 && findingsTable(shown)}
      {list("rest", summed)}
    </section>
  );
}

function suppressedSection({ suppressedGroups }: GroupedReport, limit: number): ComponentChildren {
  const rows = suppressedGroups.flatMap((group) => {
    const hosts = words.listExamples(words.listHosts(group), limit);
    return group
      .list()
      .map((finding) => [
        [
          <span class="id">{finding.id}</span>,
          isUrgent(finding) && [" ", <strong class="urgent">{finding.malicious ? "malware" : "exploited"}</strong>],
        ],
        rating(finding),
        [group.product, <small>{hosts}</small>],
        [finding.justification, <small>{finding.rule}</small>],
        finding.until ?? "-",
      ]);
  });
  return rows.length > 0 && [<h2>Set aside</h2>, table(["Flaw", "Severity", "Product", "Why", "Until"], rows)];
}

function endOfLifeSection({ end_of_life }: GroupedReport, limit: number): ComponentChildren {
  const rows = end_of_life.map((entry) => [
    <b>{nameEnded(entry)}</b>,
    describeEndOfLife(entry),
    words.listExamples(entry.hosts, limit),
  ]);
  return rows.length > 0 && [<h2>End of life</h2>, table(["Product", "Support", "Where"], rows)];
}

function uncheckedSection({ unchecked }: GroupedReport, limit: number): ComponentChildren {
  const rows = [...groupBy(unchecked, ({ reason }) => reason)].map(([reason, group]) => {
    const places = group.map(({ place }) => place);
    return [words.listExamples(places, limit), formatCount(group.reduce((sum, { count }) => sum + count, 0)), reason];
  });
  const warning = <p>Having no finding does not show that these are safe.</p>;
  return rows.length > 0 && [<h2>Unchecked</h2>, warning, table(["Where", "Items", "Why"], rows)];
}

function unnamedSection(report: GroupedReport, items: words.SortedItems, limit: number): ComponentChildren {
  const rows = words.groupUnnamed(items).map(([reason, group]) => {
    const names = words.joinLike(group, report).map(({ item }) => item);
    return [reason, formatCount(group.length), words.listExamples(names, limit)];
  });
  return rows.length > 0 && [<h2>Items that no record names</h2>, table(["Why", "Items", "Which"], rows)];
}

function releaseSection({ release, sources, distributions, sheets }: GroupedReport): VNode {
  const fact = (term: string, text: string) => [<dt>{term}</dt>, <dd>{text}</dd>];
  return (
    <>
      <h2>What this rests on</h2>
      <dl>
        {fact("Feed", release.feed)}
        {fact("Release", `${release.number}, built ${formatMinute(release.generated_at)}`)}
        {fact("Cursor", release.cursor)}
        {fact("Sources", sources.join(", ") || "curated records only")}
        {sheets.map((sheet) => fact("Sheet", describeSheet(sheet)))}
        {distributions.map((system) => fact("System", describeCheckedRelease(system)))}
      </dl>
      <p>
        An item is affected when a record states a range that holds its version. Its configuration is not considered,
        and a flaw may have no record.
      </p>
    </>
  );
}

/** The page, in pieces that each end a line. */
export function* formatReportHtml(
  report: GroupedReport,
  { all = false, since, now }: words.ReportOptions,
): Generator<string> {
  const { release, groups } = report;
  const items = words.sortItems(report);
  const limit = all ? Number.POSITIVE_INFINITY : MAX_NAMES;
  const origin = `release ${release.number} of ${release.feed}, built ${formatMinute(release.generated_at)}`;
  yield `${HEAD}<title>Patch plan, ${formatTime(now).slice(0, 10)}</title></head><body><main>`;
  yield renderToString(
    <>
      <h1>Patch plan</h1>
      <p class="where">{`Made ${formatMinute(formatTime(now))} by sealfeed, from ${origin}.`}</p>
      {list("warnings urgent", words.warnOfMalware(report, limit))}
      {overview(report, items)}
      {list("warnings", [...release.warnings, ...report.warnings, ...words.describeSince(since)])}
      {uncheckedSection(report, limit)}
      {planSection(report, limit)}
      {endOfLifeSection(report, limit)}
      {suppressedSection(report, limit)}
      {unnamedSection(report, items, limit)}
      {releaseSection(report)}
      {groups.length > 0 && <h2>Findings by product</h2>}
    </>,
  );
  for (const group of groups) yield renderToString(groupSection(group, limit, all));
  yield "</main></body></html>";
}
