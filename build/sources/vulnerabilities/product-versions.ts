import { isSingleVersion } from "../../records/ranges.js";
import type { VersionRange, VersionScheme } from "../../records/schemas.js";
import { isVersion } from "../../records/versions/compare.js";
import { makeInterval } from "../../records/versions/intervals.js";
import { everyVersion, inOrder, isBefore, isEmpty, nextBranch, subtract } from "../../records/versions/range-sets.js";
import type { Versions } from "./affected.js";
import {
  chooseScheme,
  type ItemReading,
  isPlaceholder,
  readItem,
  upperBound,
  type VersionItem,
} from "./version-item.js";

// All the `versions` of one product in a CVE record. docs/sources.md gives the main rules with examples.

/** Beyond this many items, those of one product are not compared with each other: the cost is quadratic. */
const MAX_COMPARED_ITEMS = 200;

type Status = VersionItem["status"];
type Read = ItemReading & { status: Status };

/** Null if the product is listed only to say that it is not affected. */
export function readVersions(stated: VersionItem[], defaultStatus: Status, names: string[]): Versions | null {
  const items = joinSplitBounds(stated);
  const scheme = chooseScheme(items);
  // The spread comes last: a key added after it gives each object its own hidden class in Node 20, which is slow.
  const read = items.map((item): Read => ({ status: item.status, ...readItem(item, names, scheme) }));
  const textsOf = (status: Status, ...kinds: Read["kind"][]): string[] =>
    read.filter((item) => item.status === status && kinds.includes(item.kind)).map((item) => item.text);
  const unread = [
    ...textsOf("affected", "unread"),
    ...textsOf("unknown", "unread", "ranges").map((text) => `${text} (status unknown)`),
  ];
  const commits = textsOf("affected", "commits");
  let ranges = separateBranches(statedRanges(read), scheme);

  const saysNothing = read.every((item) => item.kind === "silent");
  if (defaultStatus === "affected" && read.length === 0) ranges = [everyVersion(scheme)];
  else if (defaultStatus === "affected" && !saysNothing) {
    const exceptions = textsOf("unaffected", "ranges", "unread");
    const isReadable =
      textsOf("unaffected", "unread").length === 0 && read.length + ranges.length <= 2 * MAX_COMPARED_ITEMS;
    const all = isReadable ? withDefault(ranges, listUnaffected(read), scheme) : null;
    if (all?.length === 0 && read.every((item) => item.status === "unaffected")) return null;
    if (all !== null) ranges = all;
    else if (exceptions.length > 0) unread.push(`all but ${exceptions.join(", ")}`);
    else if (ranges.length > 0) unread.push("other versions too, by the record's default");
  } else if (ranges.length === 0 && read.every((item) => item.status === "unaffected")) {
    if (read.length > 0 || defaultStatus === "unaffected") return null;
  }
  const fixed = fixedVersions(ranges, items, read, scheme);
  // With the default `affected`, the exceptions have shaped the ranges already.
  const cleared = defaultStatus === "affected" ? [] : listUnaffected(read);
  return { ranges, unread, commits, fixed, unaffected: cleared.filter(({ min }) => !fixed.includes(min ?? "")) };
}

/** Records converted from format 4 give "from 8.6.0" and "before 8.13.11" as two items, each with one bound. */
function joinSplitBounds(items: VersionItem[]): VersionItem[] {
  const join = (from: VersionItem | undefined, to: VersionItem | undefined): VersionItem | undefined => {
    if (!from || !to || from.status !== to.status || !isPlaceholder(to.version)) return undefined;
    const [ownEnd, end] = [upperBound(from), upperBound(to)];
    if (ownEnd === undefined || !isPlaceholder(ownEnd) || end === undefined || isPlaceholder(end)) return undefined;
    return isBefore(end, from.version, "general") ? undefined : { ...to, version: from.version };
  };
  const joined: VersionItem[] = [];
  for (let index = 0; index < items.length; index++) {
    const [item, next] = [items[index], items[index + 1]];
    const pair = join(item, next) ?? (join(next, items[index + 2]) ? undefined : join(next, item));
    if (pair) index += 1;
    joined.push(...[pair ?? item].filter((one) => one !== undefined));
  }
  return joined;
}

function listUnaffected(read: Read[]): VersionRange[] {
  return read.flatMap((item) => (item.kind === "ranges" ? item.unaffected : []));
}

/** The first item that holds a version decides. A later one counts where it marks a fix inside a range. */
function statedRanges(read: Read[]): VersionRange[] {
  const stated = read.flatMap((item) => (item.kind === "ranges" ? item.affected : []));
  if (stated.length > MAX_COMPARED_ITEMS || read.length > MAX_COMPARED_ITEMS) return stated;
  if (listUnaffected(read).length === 0) return stated.map((range) => endAtNextBranch(range, stated));
  return read.flatMap((item, index) => {
    if (item.kind !== "ranges") return [];
    const [earlier, later] = [listUnaffected(read.slice(0, index)), listUnaffected(read.slice(index + 1))];
    return item.affected.flatMap((own) => {
      const range = endAtNextBranch(own, stated);
      const left = subtract(range, [...earlier, ...later.filter((cut) => startsInside(cut, range))]);
      // Where a record contradicts itself, "affected" stands.
      return left?.length ? left : [range];
    });
  });
}

function startsInside({ min }: VersionRange, range: VersionRange): boolean {
  const afterStart = range.min === null || isBefore(range.min, min, range.scheme);
  return min !== null && afterStart && (range.max === null || isBefore(min, range.max, range.scheme));
}

/** "15.1.0 to *" beside "16.1.0 to 16.1.5" is a branch that gets no fix. It does not take in 16.1.5. */
function endAtNextBranch(range: VersionRange, others: VersionRange[]): VersionRange {
  if (range.max !== null) return range;
  const later = others.filter((other) => !isSingleVersion(other) && isBefore(range.min, other.min, range.scheme));
  const next = inOrder(later, ({ min }) => min ?? "", range.scheme)?.[0];
  return next ? { ...range, max: next.min, max_inclusive: false } : range;
}

/** "5.7.36 and prior" beside "8.0.27 and prior" speak of two branches: the second does not take in 5.7.37. */
function separateBranches(ranges: VersionRange[], scheme: VersionScheme): VersionRange[] {
  const isOpenBelow = (range: VersionRange): boolean => range.min === null && range.max !== null;
  const sorted = inOrder(ranges.filter(isOpenBelow), (range) => range.max ?? "", scheme) ?? [];
  if (sorted.length < 2) return ranges;
  const separated: VersionRange[] = [];
  for (const range of sorted) {
    const previous = separated.at(-1);
    const branch = { ...range, min: nextBranch(previous?.max ?? ""), min_inclusive: true };
    if (branch.min !== null && isEmpty(branch) === false) separated.push(branch);
    else if (previous) separated.splice(-1, 1, { ...previous, max: range.max, max_inclusive: range.max_inclusive });
    else separated.push(range);
  }
  return [...separated, ...ranges.filter((range) => !isOpenBelow(range))];
}

/**
 * With `defaultStatus: affected`, everything that is not excepted. A fix also clears the rest of its branch, and the
 * newest fix all that follows it, or the fixed versions themselves would count. Null where that cannot be worked out,
 * or nothing marks an end.
 */
function withDefault(
  affected: VersionRange[],
  unaffected: VersionRange[],
  scheme: VersionScheme,
): VersionRange[] | null {
  if (affected.some(({ min, max }) => min === null && max === null) && unaffected.length === 0) return affected;
  const ends = [
    ...unaffected.filter(isSingleVersion).map((range) => ({ at: range.min ?? "", isFix: true })),
    ...affected.flatMap((range) =>
      range.max === null || isSingleVersion(range) ? [] : { at: range.max, isFix: !range.max_inclusive },
    ),
  ];
  const sorted = inOrder(ends, ({ at }) => at, scheme);
  const newest = sorted?.at(-1);
  const isEnded = newest?.isFix || unaffected.some(({ min }) => !newest || isBefore(newest.at, min, scheme));
  if (sorted === null || !isEnded) return null;
  const cleared = sorted.flatMap(({ at, isFix }, index) => {
    const isNewest = index === sorted.length - 1 && isFix;
    const end = isNewest ? null : (nextBranch(at) ?? sorted[index + 1]?.at ?? at);
    const upper = end === null ? null : ({ operator: "<", version: end } as const);
    return makeInterval({ operator: isFix ? ">=" : ">", version: at }, upper, scheme) ?? [];
  });
  const rest = subtract(everyVersion(scheme), [...unaffected, ...cleared]);
  return rest && [...rest, ...affected.filter((range) => subtract(range, rest)?.length !== 0)];
}

/** The versions that the record itself names as the end of an affected range. */
function fixedVersions(ranges: VersionRange[], items: VersionItem[], read: Read[], scheme: VersionScheme): string[] {
  if (ranges.length > MAX_COMPARED_ITEMS) {
    const ends = new Set(items.map((item) => item.lessThan));
    return ranges.flatMap(({ max, max_inclusive }) => (max !== null && !max_inclusive && ends.has(max) ? max : []));
  }
  const texts = read.map((item) => item.text).join(" ");
  const changes = items.flatMap((item) => item.changes.filter(({ status }) => status === "unaffected"));
  const starts = [...changes.map(({ at }) => at), ...listUnaffected(read).map(({ min }) => min ?? "")];
  const candidates =
    inOrder(
      starts.filter((at) => isVersion(at, scheme)),
      (at) => at,
      scheme,
    ) ?? [];
  const fixes = ranges.flatMap(({ max, max_inclusive }) => {
    if (max === null) return [];
    if (max_inclusive) return candidates.find((at) => isBefore(max, at, scheme)) ?? [];
    // The end of `5.15.*` is 5.16, which nobody has called a fix.
    return candidates.includes(max) || /-p\d+$/.test(max) || isNamedIn(texts, max) ? max : [];
  });
  const final = listUnaffected(read).flatMap(({ min, max }) => (max === null ? (min ?? []) : []));
  const further = [...changes.map(({ at }) => at), ...final];
  return [...fixes, ...further.filter((at) => ranges.some(({ max }) => isBefore(max, at, scheme)))];
}

function isNamedIn(text: string, version: string): boolean {
  const pieces = text.split(version);
  return pieces.slice(1).some((after, index) => {
    const before = pieces[index] ?? "";
    return !/^(?:\d|\.[\dx*])/i.test(after) && !/(?:\d\.?|>=? ?)$/.test(before.slice(-3));
  });
}
