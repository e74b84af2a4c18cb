import { groupBy } from "../../group.js";
import { formatCount, formatCounted } from "../../progress.js";
import { type Assessment, isAffected, isSureMalware, isUrgent } from "../finding.js";
import type { AboutItem, FindingGroup, GroupedItem, ItemGroup } from "../groups.js";
import type { Use } from "../inventory/item.js";
import type { GroupedMatches, Recognised, Unrecognised } from "../matches.js";
import type { PlanRow, PlanStep } from "../plan/plan.js";

// The words that every report for people uses.

export interface ReportOptions {
  /** List everything, where a summary would otherwise stand. */
  all?: boolean;
  since?: string | undefined;
  now: number;
}

export const MALWARE_ADVICE =
  "Remove it, and change every password, token and key that was on a machine where it was installed";

const MAX_PARENTS = 3;

export function describeRating({ severity }: Pick<Assessment, "severity">): string {
  return severity === "UNKNOWN" ? "unrated" : severity;
}

export function listExamples(texts: string[], limit: number): string {
  const more = texts.length > limit ? ` and ${formatCount(texts.length - limit)} more` : "";
  return texts.slice(0, limit).join(", ") + more;
}

export function describeExploitation({ malicious, kev, ransomware, exploit }: Assessment): string {
  const signs = [malicious && "MALWARE", kev && "KEV", ransomware && "ransomware"].filter(Boolean);
  return signs.join(", ") || (exploit ? "public exploit" : "-");
}

export function describeEpss({ epss }: Assessment): string {
  return epss === null ? "-" : `${(epss * 100).toFixed(1)}%`;
}

/** Where a record gives only the last affected version, that at least says how far to go. */
export function describeFix({ malicious, fixed_in, range }: Assessment): string {
  if (malicious) return fixed_in === null ? "remove it" : `remove it (fixed in ${fixed_in})`;
  const last = /<=(.+)$/.exec(range ?? "")?.[1];
  return fixed_in ?? (last === undefined ? "not stated" : `after ${last}`);
}

export function describeUpgrade({ upgrade_to, upgrade_after, upgrade_part, pre_release }: PlanStep): string {
  const version = upgrade_to ?? (upgrade_part && `one with ${upgrade_part}`);
  if (version !== null) return pre_release ? `${version} (pre-release)` : version;
  return upgrade_after === null ? "no fix known" : `later than ${upgrade_after}`;
}

export const hasUpgrade = (step: PlanStep): boolean =>
  (step.upgrade_to ?? step.upgrade_after ?? step.upgrade_part) !== null;

/** A row with no finding that surely applies asks for a check, and says nothing of fixes. */
export function describeAction(row: PlanRow): string {
  if (row.action === "remove") return "remove: malware";
  if (row.action === "replace")
    return hasUpgrade(row) ? `replace with ${describeUpgrade(row)}` : "replace: end of life";
  return row.action === "none" && row.remaining.length === row.other_numbering.length
    ? "verify first"
    : describeUpgrade(row);
}

/** `dev, via jest`. Empty where the file cannot tell. */
export function describeUse({ dev, direct, via }: Use): string {
  const parents = via?.length ? `via ${listExamples(via, MAX_PARENTS)}` : direct === false && "indirect";
  return [dev && "dev", direct && "direct", parents].filter(Boolean).join(", ");
}

/** Who asks for a package, and so where it is changed. */
export function adviseOnUse({ dev, direct, via }: Use, limit: number): string[] {
  const parents = via?.length ? listExamples(via, limit) : undefined;
  const advice = direct
    ? `It is a direct dependency, and also comes with ${parents}.`
    : `It is an indirect dependency: update it in the lock file, or else bump ${parents}.`;
  return [...(dev ? ["Only development needs it."] : []), ...(parents ? [advice] : [])];
}

/** How much of the plan is for development or known already, and what it leaves out. */
export function summarisePlan({ plan, omitted }: GroupedMatches): string[] {
  const upgrades = plan.filter(({ action }) => action === "upgrade");
  const [forDev, known] = [upgrades.filter(({ dev }) => dev), plan.filter(({ baseline }) => baseline)];
  const notes = [
    forDev.length > 0 &&
      `Only for development: ${formatCount(forDev.length)} of ${formatCounted(upgrades.length, "upgrade")}.`,
    omitted > 0 && `Left out: ${formatCounted(omitted, "item")} that only development needs.`,
    known.length > 0 &&
      `In the baseline: ${formatCount(known.length)} of the plan's ${formatCounted(plan.length, "row")}.`,
  ];
  return notes.flatMap((note) => note || []);
}

/** The line with which a report opens, if it finds malware. */
export function warnOfMalware({ groups }: GroupedMatches, limit: number): string[] {
  const names = new Set(groups.flatMap(({ worst, product }) => (isSureMalware(worst) ? product : [])));
  return names.size === 0 ? [] : [`MALWARE: ${listExamples([...names], limit)}. ${MALWARE_ADVICE}.`];
}

/** A fleet's like entries as one, without their hosts: `Acme Agent 2.1, 300 items`. */
export function joinLike<Entry extends AboutItem>(entries: Entry[], { unnamedLabels }: GroupedMatches): Entry[] {
  return [...groupBy(entries, (entry) => unnamedLabels.get(entry) ?? entry.item)].map(([label, like]) =>
    like.length === 1 ? like[0] : { ...like[0], item: `${label}, ${formatCounted(like.length, "item")}` },
  );
}

/** `12 (3 exploited)`. */
export function describeCount(count: number, exploited: number): string {
  return formatCount(count) + (exploited > 0 ? ` (${formatCount(exploited)} exploited)` : "");
}

/** What a row's figures leave out, in sentences. */
export function listPlanNotes(row: PlanRow, limit: number): string[] {
  const { remaining, other_numbering, introduces, same_branch: step } = row;
  const unclosed = remaining.filter((id) => !other_numbering.includes(id));
  const notes = [
    row.action === "remove" && `${MALWARE_ADVICE}.`,
    adviseOnUse(row, limit),
    row.upgrade_after !== null && "The records name no fix that late: take the vendor's newest version.",
    hasUpgrade(row) && unclosed.length > 0 && `Not known to be closed: ${listExamples(unclosed, limit)}.`,
    other_numbering.length > 0 &&
      `Check whether these apply, as their versions are not numbered like this one: ${listExamples(other_numbering, limit)}.`,
    introduces.length > 0 &&
      `The new version has flaws of its own, with no known fix: ${listExamples(introduces, limit)}.`,
    step && `On the same branch, ${describeUpgrade(step)} closes ${describeCount(step.closes, step.closes_exploited)}.`,
  ];
  return notes.flatMap((note) => note || []);
}

/** Each item's own name, or else its place, with its row's other cells: `fw-1 (Owner: Ayşe)`. */
export function listHosts({ product, items }: ItemGroup<unknown>): string[] {
  return items.map(({ item, place, columns }) => {
    const name = item === product ? (place ?? item) : item.replace(`: ${product}`, "");
    const cells = Object.entries(columns).flatMap(([heading, cell]) => (cell === "" ? [] : `${heading}: ${cell}`));
    return cells.length === 0 ? name : `${name} (${cells.join("; ")})`;
  });
}

export function describeSince(since: string | undefined): string[] {
  return since === undefined ? [] : [`Only findings that changed since ${since} are counted; older ones may stand.`];
}

/** Each item is of one kind, except that an unchecked one may have findings too. */
export function sortItems({ groups, suppressedGroups, recognised, unrecognised, skipped }: GroupedMatches) {
  const listKeys = (some: ItemGroup<unknown>[]): Set<string> => new Set(some.flatMap(({ items }) => items.map(toKey)));
  const [open, suppressed] = [listKeys(groups), listKeys(suppressedGroups)];
  const affected = listKeys(groups.filter(({ worst }) => isAffected(worst)));
  const count = (isOfKind: (key: string) => boolean): number => recognised.map(toKey).filter(isOfKind).length;
  const silent = recognised.filter((item) => !open.has(toKey(item)) && !suppressed.has(toKey(item)));
  const clear = silent.filter((item) => !skipped.has(item));
  const missed = (kind: Unrecognised["kind"]) =>
    unrecognised.filter((item) => item.kind === kind && !skipped.has(item));
  const countUnchecked = (items: AboutItem[]) => items.filter((item) => skipped.get(item) === "unchecked").length;
  return {
    affected: count((key) => affected.has(key)),
    unsure: count((key) => open.has(key) && !affected.has(key)),
    setAside: count((key) => suppressed.has(key) && !open.has(key)),
    /** Records name these, and none affects them. */
    quiet: clear.filter(({ checked }) => checked > 0),
    /** Covered packages that no advisory names, as is usual. */
    unadvised: [...clear.filter(({ checked }) => checked === 0), ...missed("package")],
    /** Products that no record names. */
    unnamed: missed("name"),
    /** Local packages and the like. */
    exempt: unrecognised.filter((item) => skipped.get(item) === "exempt"),
    unchecked: countUnchecked(recognised) + countUnchecked(unrecognised),
    uncheckedWithFindings: countUnchecked(recognised) - countUnchecked(silent),
  };
}

export type SortedItems = ReturnType<typeof sortItems>;

/** The checked or exempt items that no record names, under a heading for each cause. */
export function groupUnnamed({ unnamed, unadvised, exempt }: SortedItems): [string, (Recognised | Unrecognised)[]][] {
  const byReason = (heading: string, items: (Recognised | Unrecognised)[]) =>
    groupBy(items, (item) => ("reason" in item ? `${heading}: ${item.reason}` : heading));
  return [
    ...groupBy(unnamed, () => "Unrecognised: no record names these, which does not show that they are safe"),
    ...byReason("No advisory", unadvised),
    ...byReason("Not looked up", exempt),
  ];
}

/** The figures at the head of a report. On a sample, every item counts as unchecked. */
export function countItems({ groups, recognised, unrecognised, unchecked }: GroupedMatches, items: SortedItems) {
  const exploited = groups.filter(isOpenToAttack);
  return {
    all: recognised.length + unrecognised.length,
    affected: items.affected,
    exploited: exploited.flatMap((group) => group.items).length,
    unsure: items.unsure,
    unchecked: unchecked.find(({ code }) => code === "sample")?.count ?? items.unchecked + items.unnamed.length,
  };
}

const isOpenToAttack = ({ worst }: FindingGroup): boolean => isAffected(worst) && isUrgent(worst);

function toKey({ item, place }: Pick<GroupedItem, "item" | "place">): string {
  return `${item}\n${place}`;
}
