import { groupBy } from "../../group.js";
import { formatCount, formatCounted } from "../../progress.js";
import type { ExplainedItem, Explanation } from "../explain.js";
import type { Evidence } from "../flaw.js";
import type { GroupedReport } from "../matches.js";
import { countItems, sortItems } from "./wording.js";

const MAX_LINES = 20;

const STATUSES: Record<Explanation["status"], string> = {
  found: "Its records name none of the items.",
  no_product:
    "The feed has this record, but no product for it, so no item could be matched. That is no proof of safety.",
  withdrawn: "This record was rejected or withdrawn, and so gives no finding.",
  missing:
    "The feed lacks this id. That is no proof of safety: the record may be newer than the feed, or from a source that it does not take.",
};

/** What an explanation leaves open, in sentences. */
export function listExplanationNotes(report: GroupedReport, { status, items }: Explanation): string[] {
  const { unchecked } = countItems(report, sortItems(report));
  const notes = [
    items.length === 0 && STATUSES[status],
    status === "found" &&
      unchecked > 0 &&
      `Unrecognised or unchecked: ${formatCounted(unchecked, "item")}, which the flaw may concern too. The whole report lists them.`,
    report.omitted > 0 && `Left out: ${formatCounted(report.omitted, "item")} that only development needs.`,
  ];
  return notes.flatMap((note) => note || []);
}

export function describeEvidence({ name, range, source }: Evidence): string {
  return `${name}: ${range ?? "versions not stated"} (${source})`;
}

/** Items that were judged alike stand under one heading, which keeps a fleet's short. */
export function formatExplanation(report: GroupedReport, explanation: Explanation, all: boolean): string {
  const { id, title, items, products } = explanation;
  const indent = (lines: string[]): string[] => {
    const more = all ? 0 : lines.length - MAX_LINES;
    const shown = more > 0 ? [...lines.slice(0, MAX_LINES), `and ${formatCount(more)} more (see --all)`] : lines;
    return shown.map((line) => `    ${line}`);
  };
  const verdicts = [...groupBy(items, (item) => describeVerdict(item, id))].map(([verdict, alike]) => [
    verdict,
    ...indent(alike.map(({ item, place }) => (place === null ? item : `${item} (${place})`))),
  ]);
  const named = products.map(describeEvidence);
  const blocks = [
    [title === null ? id : `${id}: ${title}`],
    ...verdicts,
    listExplanationNotes(report, explanation),
    items.length === 0 && named.length > 0 ? ["It names:", ...indent(named)] : [],
  ];
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

function describeVerdict(item: ExplainedItem, asked: string): string {
  const { id, verdict, reason, name, range, source, fixed_in, suppressed } = item;
  const remarks = [item.likely_fixed && "likely fixed", suppressed && "set aside", item.baseline && "in the baseline"];
  const heading = [verdict.toUpperCase(), ...remarks].filter(Boolean).join(", ");
  const lines = [
    `${heading}${id === asked ? "" : ` (${id})`}: ${reason}`,
    `name       ${name}`,
    `range      ${range ?? "not stated"}`,
    `source     ${source}`,
    fixed_in && `fixed in   ${fixed_in}`,
    suppressed && `set aside  by ${suppressed.rule}: ${suppressed.justification}`,
    "items",
  ];
  return lines.filter(Boolean).join("\n  ");
}
