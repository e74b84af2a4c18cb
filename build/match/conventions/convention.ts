import { listExclusiveEnds } from "../../records/fixes.js";
import { formatVersionRange } from "../../records/ranges.js";
import { remembering } from "../../records/remember.js";
import type { Order } from "../../records/versions/order.js";
import type { ComparedEntry, ComparedRange } from "../../records/versions/own-order.js";

/** Undefined leaves an entry's ranges as they are. */
export type Correction = ComparedRange[] | undefined;

/** How one vendor spells versions and states ranges. docs/verdicts.md says how to add one. */
export interface Convention {
  /** Tested on "vendor product", in lower case and with spaces for underscores. The vendor may be missing. */
  products: RegExp;
  /** The names under which records list what an inventory calls `product`, where no alias can say so. */
  listedAs?: (product: string, version: string) => string[] | undefined;
  /** Other products that its name also finds. They count only for an item that is named so. */
  otherProducts?: RegExp;
  /** Replacements, applied in order, that normalise a version: Windows' `17763.5329` becomes `10.0.17763.5329`. */
  versionRewrites?: [RegExp, string][];
  /** Orders two normalised versions, where the general order cannot. */
  order?: (version: string, bound: string) => Order | null;
  /** The part of an installed version that records number instead of it, as they do the runtime in an SDK. */
  component?: (version: string) => string | undefined;
  /** The branch of a normalised version. Each branch gets its own fix, so a range that ends on it outweighs the others. */
  branch?: (version: string) => string | undefined;
  /** The branch that a product's name stands for, or the start of several branches' names. */
  branchInName?: (product: string) => string | undefined;
  /** What an entry really means, if that is not what its ranges say. Its ranges come already normalised. */
  correctRanges?: (entry: ComparedEntry, description: string) => Correction;
  /** Whether records name all affected branches, or only the supported ones. Left out, each record has to show it. */
  listedBranches?: "all" | "supported";
  /** Versions with no `branch` are a main line, whose ranges are not about the branches: Firefox's `<131`. */
  hasMainLine?: true;
  /** A listed version means that release alone, and lists leave none out. */
  listsExactly?: true;
  /** 18.1 is the release 18.1.0, and never short for a later 18.1.x. */
  dropsTrailingZero?: true;
}

export const NO_CONVENTION: Convention = { products: /^$/ };

export function normaliseVersion({ versionRewrites = [] }: Convention, version: string): string {
  return versionRewrites.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), version);
}

const leadingReaders: ((version: string) => string | undefined)[] = [];

/** A `branch` made of a version's first numbers: with 2, that of 7.2.4 and of 7.2R1 is 7.2. */
export function leadingNumbers(count: number): (version: string) => string | undefined {
  leadingReaders[count] ??= remembering((version) => {
    const numbers = /^v?(\d+(?:\.\d+)*)/i.exec(version)?.[1]?.split(".").map(Number);
    return numbers && Array.from({ length: count }, (_, index) => numbers[index] ?? 0).join(".");
  });
  return leadingReaders[count];
}

export function before(fix: string, from: string | null = null): ComparedRange {
  return { min: from, min_inclusive: from !== null, max: fix, max_inclusive: false, scheme: "general" };
}

export function upTo(last: string, from: string | null = null): ComparedRange {
  return { ...before(last, from), max_inclusive: true };
}

export function unlessEmpty(ranges: ComparedRange[]): Correction {
  return ranges.length > 0 ? ranges : undefined;
}

function normaliseRanges(convention: Convention, ranges: ComparedRange[]): ComparedRange[] {
  const normaliseBound = (bound: string | null): string | null => bound && normaliseVersion(convention, bound);
  return ranges.map((range) =>
    range.scheme === "general" ? { ...range, min: normaliseBound(range.min), max: normaliseBound(range.max) } : range,
  );
}

/** An entry as its vendor means it, with each version in one spelling. */
export function applyConvention(entry: ComparedEntry, convention: Convention, description: string): ComparedEntry {
  if (convention === NO_CONVENTION) return entry;
  const fixes = entry.fixed_in?.map((fix) => normaliseVersion(convention, fix));
  const normalised = { ...entry, ranges: normaliseRanges(convention, entry.ranges), fixed_in: fixes };
  // A curator's ranges mean what they say, and KEV's entry only names the product.
  const corrected = ["cna", "adp", "nvd"].includes(entry.source)
    ? convention.correctRanges?.(normalised, description)
    : undefined;
  if (corrected === undefined) return normalised;
  const ranges = normaliseRanges(convention, corrected);
  const named = listExclusiveEnds(ranges).filter((end) => !isSeriesEnd(end, entry, description));
  const versionRange = ranges.length > 0 ? formatVersionRange(ranges) : null;
  return { ...normalised, ranges, versionRange, fixed_in: [...new Set([...named, ...(fixes ?? [])])] };
}

/** The 7.1 that ends "all of 7.0" is no fix, and may not exist. */
function isSeriesEnd(end: string, { versionRange }: ComparedEntry, description: string): boolean {
  return /^\d+(?:\.\d+)?$/.test(end) && !versionRange?.includes(`<${end}`) && !description.includes(end);
}
