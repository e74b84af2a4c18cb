import { remembering } from "../../records/remember.js";
import { compareVersions } from "../../records/versions/compare.js";
import { compareWithBound } from "../../records/versions/contains.js";
import { parseGeneral } from "../../records/versions/general.js";
import type { Candidate, MatchedEntry } from "../flaw.js";
import { readNumbers } from "./numbering.js";

// Some products have two names for each release, and records give both: "2023.0.1 (15.0.1)", "20.0 MR3 (20.0.3)". An
// inventory has only one. This picks that one from a pair, and translates a bound that a record gives only in the other:
// having seen the first pair, it reads "before 2023.0.2" as "before 15.0.2" for an item at 15.0.1.

const TWO_NAMES = /^(\S.*) \((v?\d+(?:\.\d+)+)\)$/i;

/** The year less the major version: 2008 for 2023.0.1 and 15.0.1. Undefined unless the two differ only in that way. */
function measureOffset(a: string, b: string): number | undefined {
  const [[year = 0, ...rest], [count = 0, ...otherRest]] = [readNumbers(a), readNumbers(b)];
  const isSameRelease = compareVersions([0, ...rest].join("."), [0, ...otherRest].join("."), "general") === 0;
  return isSameRelease && year > 1990 && year < 2050 && count > 0 && count < 100 ? year - count : undefined;
}

/** Puts the ranges of one product's records into the numbering that an item uses. */
export class Renumbering {
  /** The years that were seen with each offset: 2008 has 2022 and 2023, from "2022.1 (14.1)" and "2023.0 (15.0)". */
  private readonly years = new Map<number, Set<number>>();
  private hasTwoNames = false;

  /** `products`: the distinct entries that are not about packages. */
  constructor(candidates: readonly Candidate[], products: readonly MatchedEntry[]) {
    for (const { ranges } of products) {
      for (const { min, max } of ranges) for (const bound of [min, max]) if (bound?.endsWith(")")) this.addBound(bound);
    }
    for (const { flaw } of candidates) {
      const { bounds } = flaw.text;
      for (const [at, { version }] of bounds.entries()) this.addPair(version, bounds[at + 1]?.version ?? "");
    }
  }

  /** Gives the function that puts an entry into this version's numbering. */
  to(version: string | null): (entry: MatchedEntry) => MatchedEntry {
    if (version === null || (!this.hasTwoNames && this.years.size === 0)) return (entry) => entry;
    const convert = remembering((bound) => this.convert(chooseName(bound, version), version));
    const stays = (bound: string | null): boolean => !bound || convert(bound) === bound;
    return (entry) => {
      const { ranges, fixed_in } = entry;
      if (ranges.every(({ min, max }) => stays(min) && stays(max)) && (fixed_in?.every(stays) ?? true)) return entry;
      const converted = ranges.map((range) => ({
        ...range,
        min: range.min && convert(range.min),
        max: range.max && convert(range.max),
      }));
      return { ...entry, ranges: converted, fixed_in: fixed_in?.map(convert) };
    };
  }

  /**
   * Translates a bound that cannot be compared with the version as it stands. Knowing that 2023 is 15 translates only 2023.
   * Knowing also that 2022 is 14, and no other offset, makes it a rule, so that 2024 is 16.
   */
  private convert(bound: string, version: string): string {
    const [first] = readNumbers(bound);
    if (first === undefined || compareWithBound(version, bound) !== null) return bound;
    const converted = [...this.years].flatMap(([offset, years]) => {
      const other = first > offset ? first - offset : first + offset;
      const isKnown = years.has(Math.max(first, other)) || (years.size > 1 && this.years.size === 1);
      return isKnown ? bound.replace(/\d+/, String(other)) : [];
    });
    const [only] = converted;
    return only !== undefined && converted.length === 1 && compareWithBound(version, only) !== null ? only : bound;
  }

  private addBound(bound: string): void {
    const [, first, second] = TWO_NAMES.exec(bound) ?? [];
    if (first === undefined || second === undefined) return;
    this.hasTwoNames = true;
    this.addPair(first, second);
  }

  private addPair(a: string, b: string): void {
    const offset = measureOffset(a, b);
    if (offset !== undefined)
      this.years.set(offset, new Set([...(this.years.get(offset) ?? []), readNumbers(a)[0] ?? 0]));
  }
}

/**
 * Of a bound's two names, the one that is written like the version: "20.0 MR3 (20.0.3)" is 20.0 MR3 for 20.0 MR2, and 20.0.3
 * for 20.0.2. Cisco's "7.0 (2.1)" is a single name, and stays whole.
 */
function chooseName(bound: string, version: string): string {
  const [, first, second] = TWO_NAMES.exec(bound) ?? [];
  if (first === undefined || second === undefined) return bound;
  const isOneRelease = readNumbers(first)[0] === readNumbers(second)[0];
  if (!isOneRelease && compareVersions(first, second, "general") !== null) return bound;
  const hasLabel = parseGeneral(version)?.[1]?.kind === "patch";
  return (
    (hasLabel ? [first, second] : [second, first]).find((name) => compareWithBound(version, name) !== null) ?? bound
  );
}
