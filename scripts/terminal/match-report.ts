import type { GroupedReport } from "../../build/feed/match.js";
import type { Cell } from "../../build/formats/csv-writer.js";
import { describeCheckedRelease } from "../../build/match/coverage.js";
import { describeSheet } from "../../build/match/inventory/notes.js";
import { describeEndOfLife, nameEnded } from "../../build/match/lifecycle/wording.js";
import * as words from "../../build/match/report/wording.js";
import { describeUnchecked } from "../../build/match/unchecked.js";
import { formatCount, formatCounted } from "../../build/progress.js";
import { formatDuration } from "../../build/records/time.js";
import {
  examples,
  groupSection,
  indent,
  introduce,
  MAX_ROWS,
  nameNotes,
  shorten,
  suppressedLines,
  TITLE_WIDTH,
} from "./match-findings.js";
import { formatTable } from "./tables.js";

// The report for people.

function planTable({ plan }: GroupedReport, all: boolean): string[] {
  if (plan.length === 0) return [];
  const notes = plan.map((row) => [row.baseline && "baseline", words.describeUse(row)].filter(Boolean).join(", "));
  const hasNotes = notes.some(Boolean);
  const rows = plan.map((row, index): Cell[] => [
    all ? row.product : shorten(row.product, TITLE_WIDTH),
    row.version,
    words.describeAction(row),
    words.describeCount(row.closes, row.closes_exploited),
    words.describeCount(row.remaining.length, row.remaining_exploited),
    words.describeCount(row.to_verify, row.to_verify_exploited),
    ...(hasNotes ? [notes[index] ?? null] : []),
    examples(row.hosts),
  ]);
  const headings = ["PRODUCT", "VERSION", "UPGRADE TO", "CLOSES", "REMAINS", "TO VERIFY"];
  return [formatTable([[...headings, ...(hasNotes ? ["NOTE"] : []), "WHERE"], ...rows])];
}

function endOfLifeSection({ end_of_life }: GroupedReport, all: boolean): string[] {
  const lines = end_of_life.map((entry) => `${nameEnded(entry)}: ${describeEndOfLife(entry)}`);
  return section("End of life", limitLines(lines, all));
}

function suppressedSections({ suppressedGroups }: GroupedReport, all: boolean): string[] {
  const lines = suppressedGroups.flatMap((group) => {
    const { title, lines: hosts } = introduce(group, all);
    return section(title, [...hosts, ...suppressedLines(group.list(), all)]);
  });
  return section("Set aside", lines);
}

function section(heading: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [`${heading}\n${indent(lines.join("\n"))}`];
}

function unnamedSections(report: GroupedReport, kinds: words.SortedItems, all: boolean): string[] {
  return words.groupUnnamed(kinds).flatMap(([heading, group]) => {
    const labels = words.joinLike(group, report).map(({ item, near_names }) => {
      return near_names.length === 0 ? item : `${item} (near names: ${near_names.join("; ")})`;
    });
    // Each unrecognised product needs a look, and the packages do not.
    const isWhole = all || labels.length <= MAX_ROWS || group[0] === kinds.unnamed[0];
    return section(heading, isWhole ? labels : [`${examples(labels)}. --all lists them.`]);
  });
}

function uncheckedSection({ unchecked }: GroupedReport, all: boolean): string[] {
  const lines = limitLines(unchecked.map(describeUnchecked), all);
  return section("Unchecked: having no finding does not show that these are safe", lines);
}

function mentionLines({ recognised, unrecognised }: GroupedReport, all: boolean): string[] {
  const lines = [...recognised, ...unrecognised].flatMap(({ unattributed }) => {
    return unattributed ? `${formatCounted(unattributed.count, "record")}: sealfeed search '${unattributed.q}'` : [];
  });
  return limitLines([...new Set(lines)], all);
}

function limitLines(lines: string[], all: boolean): string[] {
  const more = all ? 0 : lines.length - MAX_ROWS;
  return more > 0 ? [...lines.slice(0, MAX_ROWS), `${formatCount(more)} more. --all lists them.`] : lines;
}

function summary({ unrecognised, recognised, unchecked }: GroupedReport, kinds: words.SortedItems): string {
  const overlap = kinds.uncheckedWithFindings;
  const parts: [number, string][] = [
    [kinds.unsure, "with only unknown verdicts"],
    [kinds.setAside, "with every finding set aside"],
    [kinds.quiet.length, "with no finding"],
    [kinds.unadvised.length, "with no advisory"],
    [kinds.exempt.length, "not looked up"],
    [kinds.unnamed.length, "unrecognised"],
    [kinds.unchecked, overlap > 0 ? `unchecked (${formatCount(overlap)} of them with findings)` : "unchecked"],
  ];
  const basis = unchecked.some(({ code }) => code === "sample") ? ", against a sample" : "";
  const others = parts.filter(([count]) => count > 0).map(([count, what]) => `, ${formatCount(count)} ${what}`);
  return `${formatCounted(recognised.length + unrecognised.length, "item")}${basis}: ${formatCount(kinds.affected)} affected${others.join("")}.`;
}

function closingSections(report: GroupedReport, { all = false, since, now }: words.ReportOptions): string[] {
  const { feed, number, generated_at, cursor } = report.release;
  const kinds = words.sortItems(report);
  const quiet = words.joinLike(kinds.quiet, report);
  const quietLines = quiet.map((entry) =>
    [`${entry.item} (${formatCount(entry.checked)} checked)`, ...nameNotes(entry)].join(". "),
  );
  const age = formatDuration(now - Date.parse(generated_at));
  return [
    ...suppressedSections(report, all),
    ...section(
      since === undefined ? "No finding among the records that name these" : "No new or changed finding",
      all || quiet.length <= MAX_ROWS ? quietLines : [`${examples(quietLines)}. --all lists them.`],
    ),
    ...unnamedSections(report, kinds, all),
    ...section("Records that mention an item but name no product, so were not matched", mentionLines(report, all)),
    ...uncheckedSection(report, all),
    [
      summary(report, kinds),
      ...limitLines(report.sheets.map(describeSheet), all),
      ...report.distributions.map(describeCheckedRelease),
      ...words.describeSince(since),
      `Release ${number} of ${feed}, built ${age} ago. Next time, --since ${cursor} shows what changed.`,
    ].join("\n"),
  ];
}

/** The report, in pieces that each end a line. */
export function* formatReport(report: GroupedReport, options: words.ReportOptions): Generator<string> {
  const { all = false } = options;
  const opening = [
    words.warnOfMalware(report, MAX_ROWS),
    planTable(report, all),
    words.summarisePlan(report),
    endOfLifeSection(report, all),
  ];
  for (const lines of opening) if (lines.length > 0) yield `${lines.join("\n")}\n`;
  for (const group of report.groups) yield `${groupSection(group, all)}\n`;
  yield closingSections(report, options).join("\n\n");
}
