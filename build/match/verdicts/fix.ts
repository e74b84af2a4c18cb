import { keepFixes, listExclusiveEnds } from "../../records/fixes.js";
import { isWholeMajor } from "../../records/ranges.js";
import type { Affected, Cve } from "../../records/schemas.js";
import { compareVersions } from "../../records/versions/compare.js";
import { rangeContains } from "../../records/versions/contains.js";
import type { ComparedRange } from "../../records/versions/own-order.js";
import type { MatchedEntry } from "../flaw.js";
import { rememberingEach } from "../remember-each.js";
import { dropOtherBranches, guessBranch } from "./branches.js";
import type { Verdict } from "./verdict.js";

/** The fixes that a record names for an entry's product. An entry stored without `fixed_in` shares the record's list. */
export function listFixes(entry: Affected, cve: Cve | undefined): string[] {
  const ends = listExclusiveEnds(entry.ranges);
  if (entry.fixed_in !== undefined) {
    // `fixed_in` leaves out a branch's fix that another branch's range overlaps.
    const apart = new Set(keepFixes(ends, entry.ranges));
    return [...entry.fixed_in, ...ends.filter((end) => !apart.has(end))];
  }
  if (cve === undefined) return ends;
  const listed = cve.patch_assessment.fixed_versions;
  // A CNA's range may end where its branch does (5.15.* is <5.16), which is no fix.
  const ownEnds = entry.source === "cna" ? ends.filter((end) => listed.includes(end)) : ends;
  // The list is for all of the record's products, so with several a fix must be on one of this one's branches.
  const hasOthers = cve.affected.some(({ source, product }) => source === entry.source && product !== entry.product);
  const branches = new Set(entry.ranges.flatMap(({ max }) => guessBranch(max) ?? []));
  return [...ownEnds, ...listed.filter((fix) => !hasOthers || branches.has(guessBranch(fix) ?? ""))];
}

/** Many flaws share an entry, and each version that is judged asks again. */
const knownFixes = rememberingEach((_: MatchedEntry) => new Map<ComparedRange, string | null>());

/** The first named fix at or after the range that matched. In `<=1.4 || >=2.0 <2.3`, 2.3 is no fix for 1.4. */
export function findFix({ verdict, range, entry }: Pick<Verdict, "verdict" | "range" | "entry">): string | null {
  if (verdict !== "affected" || range === null) return null;
  const known = knownFixes(entry);
  if (!known.has(range)) known.set(range, chooseFix(entry, range));
  return known.get(range) ?? null;
}

function chooseFix(entry: MatchedEntry, range: ComparedRange): string | null {
  const { convention, ranges, fixed_in = [] } = entry;
  if (!range.max || (entry.source === "adp" && isWholeMajor(range))) return null;
  const { max, max_inclusive, scheme } = range;
  // A distribution's streams overlap, and each has its own fix.
  if (scheme === "rpm") return max_inclusive ? null : max;
  const order = (a: string | null, b: string): number =>
    (convention.order ?? compareVersions)(a ?? "", b, scheme) ?? -1;
  const isAffected = (version: string): boolean =>
    dropOtherBranches([entry], version, convention).some((own) =>
      own.ranges.some((other) => rangeContains(other, version, convention.order) === true),
    );
  const fixes = fixed_in.filter((fix) => order(fix, max) >= 0);
  const fix = fixes.toSorted(order).find((version) => !isAffected(version));
  if (fix === undefined || (!max_inclusive && isAffected(max))) return fix ?? null;
  return ranges.some(({ min }) => order(min, max) > 0 && order(fix, min ?? "") > 0) ? null : fix;
}
