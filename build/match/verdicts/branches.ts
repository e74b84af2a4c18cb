import { remembering } from "../../records/remember.js";
import { rangeContains } from "../../records/versions/contains.js";
import { parseGeneral } from "../../records/versions/general.js";
import type { ComparedEntry, ComparedRange } from "../../records/versions/own-order.js";
import type { Convention } from "../conventions/convention.js";
import { type MatchedEntry, rankSource } from "../flaw.js";

// Vendors give one fix for each branch, and often start every range at the same place: Windows 10 1809 is affected
// "from 10.0.0 to 10.0.17763.5576" and 22H2 "from 10.0.0 to 10.0.19045.4170". The second range is not about 1809.

/** A version without its last number: what 22.7R2.4 and 22.7R2.5 share. Undefined if that is only a major number. */
export function guessBranch(version: string | null): string | undefined {
  return version === null ? undefined : rememberedBranch(version);
}

const rememberedBranch = remembering((version) => {
  const words = parseGeneral(version)?.flatMap(({ label, numbers }) => [label, ...numbers.map(Number)]) ?? [];
  return words.length > 3 ? words.slice(0, -1).join(" ") : undefined;
});

/** The 14.0 of "Teamcenter V14.0". */
export function findBranchInName({ product }: ComparedEntry): string | undefined {
  return / V(\d+(?:\.\d+)*)$/.exec(product ?? "")?.[1];
}

/** Whether a version is 14.0.1 or "V14.0 Update 2", for the branch 14.0. */
export function isOnBranch(version: string | null, branch: string): boolean {
  return `${version}.`.replace(/^v/i, "").replace(/[ _]/, ".").startsWith(`${branch}.`);
}

/** Whether an entry's product is named for another branch, as "Windows 10 Version 1607" is beside build 17763. */
export function isNamedForAnother({ product }: ComparedEntry, branch: string, convention: Convention): boolean {
  const named = convention.branchInName?.(product ?? "");
  return named !== undefined && !`${branch}.`.startsWith(`${named}.`);
}

/** Leaves out the ranges of other branches that overlap the end of this version's own. */
export function dropOtherBranches(
  entries: MatchedEntry[],
  version: string | null,
  convention: Convention,
): MatchedEntry[] {
  const findBranch = convention.branch ?? guessBranch;
  const branch = version === null ? undefined : findBranch(version);
  if (branch === undefined) return entries;
  const isOwn = ({ max }: ComparedRange): boolean => max !== null && findBranch(max) === branch;
  // With no convention, a branch is guessed only from a fix, and applies only to the same author's ranges.
  const isOwnEnd = (range: ComparedRange): boolean =>
    (convention.branch !== undefined || !range.max_inclusive) && range.scheme === "general" && isOwn(range);
  const speaksFor = (a: MatchedEntry, b: MatchedEntry): boolean =>
    convention.branch ? rankSource(a) <= rankSource(b) : a.source === b.source && a.advisory === b.advisory;

  const ends = entries.flatMap((from) => from.ranges.filter(isOwnEnd).map(({ max }) => ({ from, max })));
  if (ends.length === 0) return entries;
  return entries.flatMap((entry) => {
    const own = [...new Set(ends.filter(({ from }) => speaksFor(from, entry)).map(({ max }) => max))];
    // OSV's ranges and a curator's mean exactly what they say.
    if (own.length === 0 || entry.ranges.length === 0 || ["osv", "curated"].includes(entry.source)) return entry;
    const isForAnother = (range: ComparedRange): boolean =>
      range.max !== null && !isOwn(range) && own.some((max) => rangeContains(range, max ?? "", convention.order));
    const ranges = entry.ranges.filter((range) => !isForAnother(range));
    return ranges.length === 0 ? [] : { ...entry, ranges };
  });
}
