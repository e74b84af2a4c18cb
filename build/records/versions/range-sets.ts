import type { VersionRange, VersionScheme } from "../schemas.js";
import { compareVersions } from "./compare.js";
import type { ComparedRange } from "./own-order.js";

// Arithmetic on version ranges. Two versions may have no order, so most answers may be null: cannot tell.

export function everyVersion(scheme: VersionScheme): VersionRange {
  return { min: null, min_inclusive: false, max: null, max_inclusive: false, scheme };
}

export function isBefore(a: string | null, b: string | null, scheme: VersionScheme): boolean {
  return a !== null && b !== null && compareVersions(a, b, scheme) === -1;
}

/** The versions in order, or null if two of them have none. */
export function inOrder<Item>(items: Item[], versionOf: (item: Item) => string, scheme: VersionScheme): Item[] | null {
  let comparable = true;
  const sorted = items.toSorted((a, b) => {
    const order = compareVersions(versionOf(a), versionOf(b), scheme);
    comparable &&= order !== null;
    return order ?? 0;
  });
  return comparable ? sorted : null;
}

/** Whether `a` ends before `b` begins. */
function endsBefore(a: ComparedRange, b: ComparedRange): boolean | null {
  if (a.max === null || b.min === null) return false;
  const order = compareVersions(a.max, b.min, a.scheme);
  return order === null ? null : order < 0 || (order === 0 && !(a.max_inclusive && b.min_inclusive));
}

export function isEmpty(range: ComparedRange): boolean | null {
  return endsBefore(range, range);
}

function cutFrom<Range extends ComparedRange>(range: Range, cut: ComparedRange): Range[] | null {
  const apart = [endsBefore(range, cut), endsBefore(cut, range)];
  if (apart.includes(true)) return [range];
  const below = cut.min === null ? [] : [{ ...range, max: cut.min, max_inclusive: !cut.min_inclusive }];
  const above = cut.max === null ? [] : [{ ...range, min: cut.max, min_inclusive: !cut.max_inclusive }];
  const parts = [...below, ...above];
  const empty = parts.map(isEmpty);
  return [...apart, ...empty].includes(null) ? null : parts.filter((_, index) => !empty[index]);
}

/** What is left of `range` without `cuts`. */
export function subtract<Range extends ComparedRange>(range: Range, cuts: readonly ComparedRange[]): Range[] | null {
  let left = [range];
  for (const cut of cuts) {
    const parts = left.map((part) => cutFrom(part, cut));
    if (!parts.every((part) => part !== null)) return null;
    left = parts.flat();
  }
  return left;
}

/** Whether every version of `range` is sure to lie in one of `others`. One that has no order with it covers nothing. */
export function isCovered(range: ComparedRange, others: readonly ComparedRange[]): boolean {
  return (
    subtract(
      range,
      others.filter((other) => cutFrom(range, other) !== null),
    )?.length === 0
  );
}

/**
 * The first version that a fix does not reach, because it was made on a branch: 8.6 for 8.5.19, and 10.2.10 for the
 * hotfix 10.2.9-h11. Null where the version shows no branch.
 */
export function nextBranch(fix: string): string | null {
  const [, release = "", suffix] = /^v?(\d{1,9}(?:\.\d{1,9})+)(.*)$/i.exec(fix) ?? [];
  const numbers = release.split(".");
  // What follows in parentheses is a build number or a date, not a hotfix.
  if (!suffix || /^ ?\(/.test(suffix)) numbers.pop();
  if (numbers.length < 2) return null;
  const last = numbers.pop() ?? "";
  return [...numbers, String(Number(last) + 1).padStart(last.length, "0")].join(".");
}
