import { isEveryVersion } from "../../records/ranges.js";
import type { VersionRange } from "../../records/schemas.js";
import { inOrder, isBefore, subtract } from "../../records/versions/range-sets.js";

// The Go database splits a module's events in two: versions that the module proxy knows go in `ranges`, and the others,
// such as Grafana's 11.2.2, in `custom_ranges`. A list that lacks a start is given "introduced 0".

/** One list of ranges from the two. */
export function joinCustomRanges(standard: VersionRange[], custom: VersionRange[]): VersionRange[] {
  if (custom.length === 0) return standard;
  if (standard.every(isEveryVersion)) return custom;
  const closed = standard.map((range) => closeAtFix(range, custom));
  const further = custom.flatMap((range) => {
    if (range.min !== null) return closeAtFix(range, standard);
    if (closed.some(({ max }) => max === range.max)) return [];
    return subtract(range, listCleared(closed)) ?? range;
  });
  return [...closed, ...further];
}

/** A range with no end stops at the other list's next fix. */
function closeAtFix(range: VersionRange, others: VersionRange[]): VersionRange {
  if (range.max !== null) return range;
  const later = others.filter(({ max }) => isBefore(range.min, max, "go"));
  const next = inOrder(later, ({ max }) => max ?? "", "go")?.[0];
  return next ? { ...range, max: next.max, max_inclusive: next.max_inclusive } : range;
}

/** A fix holds up to the next range, and the last one to the end of its numbering: Vitess 19.0.4 is the module's 0.19.4. */
function listCleared(ranges: VersionRange[]): VersionRange[] {
  return ranges.flatMap(({ max: fix, max_inclusive, scheme }, index) => {
    if (fix === null) return [];
    const nextNumbering = fix.startsWith("0.0.0-") ? "0.0.1" : `${Number.parseInt(fix, 10) + 1}.0.0`;
    const end = ranges[index + 1]?.min ?? nextNumbering;
    return { min: fix, min_inclusive: !max_inclusive, max: end, max_inclusive: false, scheme };
  });
}
