import type { Cell } from "../../build/formats/csv-writer.js";
import { groupBy } from "../../build/group.js";
import { type Assessment, DOUBTS, isAffected, isExploited, isUrgent } from "../../build/match/finding.js";
import type { FindingGroup, ItemGroup } from "../../build/match/groups.js";
import * as words from "../../build/match/report/wording.js";
import type { Suppression } from "../../build/match/suppression/suppressor.js";
import { formatCount, formatCounted } from "../../build/progress.js";
import { formatTable } from "./tables.js";

// One product's findings, in the report for people.

export const MAX_ROWS = 20;
const MAX_EXAMPLES = 4;
export const TITLE_WIDTH = 60;
const RANGE_WIDTH = 36;

export const indent = (text: string): string => text.replace(/^/gm, "  ");
export const examples = (texts: string[], limit = MAX_EXAMPLES): string => words.listExamples(texts, limit);

export function shorten(text: string | null, width: number): string {
  return text !== null && text.length > width ? `${text.slice(0, width - 1).trimEnd()}…` : (text ?? "");
}

/** `CRITICAL, KEV, ransomware` */
function describeSigns(finding: Assessment): string {
  return words.describeRating(finding) + (isUrgent(finding) ? `, ${words.describeExploitation(finding)}` : "");
}

function affectedTable(findings: Assessment[], all: boolean): string[] {
  if (findings.length === 0) return [];
  const shown = all ? findings : findings.filter((finding, index) => index < MAX_ROWS || isUrgent(finding));
  const rows = shown.map((finding): Cell[] => [
    finding.baseline ? `${finding.id} (baseline)` : finding.id,
    words.describeRating(finding),
    words.describeExploitation(finding),
    words.describeEpss(finding),
    finding.range === "*" ? "every version" : shorten(finding.range, RANGE_WIDTH),
    words.describeFix(finding),
    shorten(finding.title, TITLE_WIDTH),
  ]);
  const rest = [...groupBy(findings.slice(shown.length), words.describeRating)];
  const counts = rest.map(([severity, group]) => `${formatCount(group.length)} ${severity}`);
  return [
    formatTable([["ID", "SEVERITY", "EXPLOITED", "EPSS", "AFFECTED", "FIXED IN", "TITLE"], ...rows]),
    ...(counts.length > 0 ? [`Also affected: ${counts.join(", ")}. --all lists them.`] : []),
  ];
}

/** Unknowns are summed up by their cause. Each exploited one is named, with its reason if that says more. */
function unknownLines(allUnknown: Assessment[], all: boolean): string[] {
  // A mismatch of numbering has one reason for all of an item's findings, which says what to correct.
  const causeOf = ({ doubt, reason, range }: Assessment): string =>
    doubt === "other_numbering" && range === null ? reason : DOUBTS[doubt ?? "no_range"];
  const saysMore = ({ doubt }: Assessment): boolean =>
    !["no_range", "commits", "no_version", "other_numbering"].includes(doubt ?? "");
  const isListed = (finding: Assessment): boolean =>
    all || finding.malicious || (isExploited(finding) && saysMore(finding));
  const likelyFixed = all ? [] : allUnknown.filter((finding) => finding.likely_fixed);
  const findings = all ? allUnknown : allUnknown.filter((finding) => !finding.likely_fixed);
  const listed = findings.filter(isListed).map((finding) => {
    const signs = describeSigns(finding) + (finding.likely_fixed ? ", likely fixed" : "");
    return `Unknown: ${finding.id} (${signs}): ${finding.reason}`;
  });
  const summed = (group: Assessment[], heading: string, limit: number): string[] =>
    [...groupBy(group, causeOf)].map(([cause, members]) => {
      const ids = members.map(({ id }) => id);
      return `${heading}: ${formatCount(ids.length)} where ${cause}: ${examples(ids, limit)}`;
    });
  const rest = findings.filter((finding) => !isListed(finding));
  const unexploited = rest.filter((finding) => !isExploited(finding));
  return [
    ...listed,
    ...summed(rest.filter(isExploited), "Unknown, exploited", MAX_ROWS),
    ...summed(unexploited, "Unknown", MAX_EXAMPLES),
    ...likelyFixedLines(likelyFixed),
  ];
}

function likelyFixedLines(findings: Assessment[]): string[] {
  if (findings.length === 0) return [];
  const count = words.describeCount(findings.length, findings.filter(isExploited).length);
  return [`Unknown, likely fixed: ${count} whose records are over a year older than this version. --all lists them.`];
}

/** Which name was taken, and which like ones were not. */
export function nameNotes(known: FindingGroup["known"]): string[] {
  const near = known.near_names.slice(0, MAX_EXAMPLES).map((name) => shorten(name, TITLE_WIDTH));
  return [
    ...(known.taken_as === null ? [] : [`Taken as: ${known.taken_as}`]),
    ...(near.length > 0 ? [`Not matched: ${near.join("; ")}`] : []),
  ];
}

/** One item goes by its label. Several go by their product, and are named below it. */
export function introduce(group: ItemGroup<unknown>, all: boolean): { title: string; lines: string[] } {
  const { product, items } = group;
  const hosts = words.listHosts(group);
  const hasCells = items.some(({ columns }) => Object.values(columns).some(Boolean));
  const lines = items.length > 1 || hasCells ? [`On: ${examples(hosts, all ? hosts.length : MAX_ROWS)}`] : [];
  return {
    title: items.length > 1 ? `${product}, ${formatCounted(items.length, "item")}` : (items[0]?.item ?? product),
    lines,
  };
}

export function groupSection(group: FindingGroup, all: boolean): string {
  const { items, known, plan } = group;
  const findings = group.list();
  const affected = findings.filter(isAffected);
  const unknown = findings.filter((finding) => !isAffected(finding));
  const exploited = affected.filter(isExploited).length;
  const counts = `${formatCount(affected.length)} affected${exploited > 0 ? ` (${exploited} exploited)` : ""}`;
  const names = known.matched_names.filter((name) => !items[0]?.item.includes(name.replace("%40", "@")));
  const shortNames = names.slice(0, MAX_EXAMPLES).map((name) => shorten(name, TITLE_WIDTH));
  const { title, lines: hosts } = introduce(group, all);
  const isShown = (finding: Assessment): boolean => all || !finding.baseline || finding.malicious;
  const old = findings.flatMap((finding) => (isShown(finding) ? [] : finding.id));
  const lines = [
    ...hosts,
    ...nameNotes(known),
    ...(names.length > 0 ? [`Matched as: ${shortNames.join("; ")}`] : []),
    ...(plan ? words.listPlanNotes(plan, all ? Number.POSITIVE_INFINITY : MAX_EXAMPLES) : []),
    ...affectedTable(affected.filter(isShown), all),
    ...unknownLines(unknown.filter(isShown), all),
    ...(old.length > 0 ? [`In the baseline: ${examples(old)}. --all lists them.`] : []),
  ];
  const heading = `${counts}, ${formatCount(unknown.length)} unknown, of ${formatCount(known.checked)} checked`;
  return `${title}: ${heading}\n${indent(lines.join("\n"))}`;
}

/** The first findings and the urgent ones have a line each. The rest are summed up by their rule. */
export function suppressedLines(findings: (Assessment & Suppression)[], all: boolean): string[] {
  const isListed = (finding: Assessment, index: number): boolean => all || index < MAX_ROWS || isUrgent(finding);
  const explain = ({ justification, rule, until }: Suppression): string =>
    `${justification} [${rule}${until === null ? "" : `, until ${until}`}]`;
  const rest = findings.filter((finding, index) => !isListed(finding, index));
  return [
    ...findings.filter(isListed).map((finding) => `${finding.id} (${describeSigns(finding)}): ${explain(finding)}`),
    ...[...groupBy(rest, explain)].map(([why, { length }]) => `${formatCount(length)} more: ${why}`),
  ];
}
