import { type Cell, formatCsv } from "../../formats/csv-writer.js";
import { formatCounted } from "../../progress.js";
import type { Assessment } from "../finding.js";
import { type ItemGroup, withMalwareFirst } from "../groups.js";
import { describeEndOfLife } from "../lifecycle/wording.js";
import type { GroupedReport } from "../matches.js";
import type { PlanRow } from "../plan/plan.js";

// The reports for programs, in pieces that each end a line. A group's findings are formatted once for all its items.

const FINDING_COLUMNS = [
  "id",
  "verdict",
  "reason",
  "severity",
  "kev",
  "fixed_in",
  "ransomware",
  "exploit",
  "epss",
  "range",
  "title",
] as const;
const LATER_COLUMNS = ["likely_fixed", "kev_due", "upgrade_to", "upgrade_after", "malicious", "baseline"];
const USE_COLUMNS = ["dev", "direct", "via"];

const formatCells = (cells: readonly Cell[]): string => formatCsv([cells]);
const formatFinding = (finding: Partial<Record<(typeof FINDING_COLUMNS)[number], Cell>>): string =>
  formatCells(FINDING_COLUMNS.map((column) => finding[column] ?? null));

/** Small pieces die young, where one for each item would keep the garbage collector a long way behind. */
const FINDINGS_PER_PIECE = 50;

function inBatches<Value>(values: Value[]): Value[][] {
  const count = Math.ceil(values.length / FINDINGS_PER_PIECE);
  return Array.from({ length: count }, (_, at) => values.slice(at * FINDINGS_PER_PIECE, (at + 1) * FINDINGS_PER_PIECE));
}

type CsvFinding = Omit<Assessment, "verdict"> & { verdict: string };

/** The headings of the inventories' own columns. */
export function listOwnHeadings(groups: { items: { columns: Record<string, string> }[] }[]): string[] {
  return [...new Set(groups.flatMap(({ items }) => items.flatMap(({ columns }) => Object.keys(columns))))];
}

export const renameClashes = (headings: string[], ours: string[]): string[] =>
  headings.map((heading) => (ours.includes(heading) ? `inventory ${heading}` : heading));

/** `headings` are those of the inventories' own columns. */
function* formatGroupCsv(
  { items, list }: ItemGroup<CsvFinding>,
  headings: string[],
  plan?: PlanRow,
): Generator<string> {
  const remaining = new Set(plan?.remaining);
  const batches = inBatches(
    list().map((finding) => {
      const advice = finding.verdict === "affected" && !remaining.has(finding.id) ? plan : undefined;
      const later = [finding.likely_fixed, finding.kev_due, advice?.upgrade_to ?? null, advice?.upgrade_after ?? null];
      return [formatFinding(finding), formatCells([...later, finding.malicious, finding.baseline ?? false])];
    }),
  );
  for (const { item, place, columns, dev, direct, via } of items) {
    const [first, where] = [formatCells([item]), formatCells([place])];
    const cells = new Map(Object.entries(columns));
    const own = formatCells([
      dev,
      direct,
      via?.join("; ") ?? null,
      ...headings.map((heading) => cells.get(heading) ?? null),
    ]);
    for (const batch of batches)
      yield batch.map(([early, later]) => `${first},${early},${where},${later},${own}`).join("\n");
  }
}

/** A row for each finding, open or set aside, each unrecognised item and all that is unchecked, so that no absence reads as good news. */
export function* formatReportCsv({
  groups,
  suppressedGroups,
  unrecognised,
  unchecked,
  end_of_life,
}: GroupedReport): Generator<string> {
  const headings = listOwnHeadings([...groups, ...suppressedGroups]);
  const ours = ["item", ...FINDING_COLUMNS, "place", ...LATER_COLUMNS, ...USE_COLUMNS];
  yield formatCells([...ours, ...renameClashes(headings, ours)]);
  for (const group of withMalwareFirst(groups)) yield* formatGroupCsv(group, headings, group.plan);
  for (const group of suppressedGroups) {
    const list = () => group.list().map((one) => ({ ...one, verdict: "suppressed", reason: one.justification }));
    yield* formatGroupCsv({ ...group, list }, headings);
  }
  const blanks = [...LATER_COLUMNS, ...USE_COLUMNS, ...headings].map(() => null);
  const formatRow = (item: string, place: string | null, verdict: string, reason: string): string =>
    `${formatCells([item])},${formatFinding({ verdict, reason })},${formatCells([place, ...blanks])}`;
  for (const entry of end_of_life) {
    for (const item of entry.items) yield formatRow(item, null, "end_of_life", describeEndOfLife(entry));
  }
  for (const { place, count, reason } of unchecked)
    yield formatRow(formatCounted(count, "item"), place, "unchecked", reason);
  for (const { item, place, reason, near_names } of unrecognised) {
    const near = near_names.length > 0 ? `; near names: ${near_names.join("; ")}` : "";
    yield formatRow(item, place, "unrecognised", reason + near);
  }
}

/** An object's lines without its braces, moved right by `indent`. */
function formatFields(value: object, indent = ""): string {
  return JSON.stringify(value, null, 2).slice(2, -2).replace(/^/gm, indent);
}

function* formatGroupJson({ items, list }: ItemGroup, isLast: boolean): Generator<string> {
  const batches = inBatches(list().map((finding) => formatFields(finding, "    ")));
  for (const item of items) {
    const about = formatFields(item, "    ");
    for (const batch of batches) {
      const comma = isLast && item === items.at(-1) && batch === batches.at(-1) ? "" : ",";
      yield batch.map((fields) => `    {\n${about},\n${fields}\n    }`).join(",\n") + comma;
    }
  }
}

function* formatListJson(name: string, groups: ItemGroup[]): Generator<string> {
  yield `  "${name}": [`;
  for (const group of groups) yield* formatGroupJson(group, group === groups.at(-1));
  yield "  ],";
}

export function* formatReportJson(report: GroupedReport): Generator<string> {
  const { plan, groups, suppressedGroups, unchecked, unrecognised, recognised, distributions, warnings, release } =
    report;
  yield `{\n${formatFields({ plan, end_of_life: report.end_of_life })},`;
  yield* formatListJson("findings", withMalwareFirst(groups));
  yield* formatListJson("suppressed", suppressedGroups);
  yield `${formatFields({ unchecked, unrecognised, recognised, omitted: report.omitted, sheets: report.sheets, distributions, warnings, release })}\n}`;
}
