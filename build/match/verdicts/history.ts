import { DAY_MS } from "../../limits.js";
import { isSingleVersion } from "../../records/ranges.js";
import { remembering } from "../../records/remember.js";
import { compareWithBound } from "../../records/versions/contains.js";
import type { Order } from "../../records/versions/order.js";
import type { ComparedRange } from "../../records/versions/own-order.js";
import { groupAlike } from "../alike.js";
import { type Convention, leadingNumbers } from "../conventions/convention.js";
import type { Candidate, Flaw, MatchedEntry } from "../flaw.js";
import { readEntryEdition } from "../software/edition.js";
import { findBranchInName, isOnBranch } from "./branches.js";
import { isFarBelow, isWithinScale, readNumbers } from "./numbering.js";
import { Renumbering } from "./renumbering.js";

const YEAR = 365 * DAY_MS;
/** The records of one advisory are not all published on one day. */
const SAME_ADVISORY = 7 * DAY_MS;
/** So many records, a year later, must know nothing of a major version before it is taken for a mistake. */
const MIN_LATER_RECORDS = 3;
/** So many major versions, each first named after the one before, show one line of releases. */
const MIN_RUN_OF_MAJORS = 3;

/** A version at which a range ends, and when records first said so. */
interface End {
  version: string;
  isFix: boolean;
  time: number;
}

/** When a version came out at the earliest, as far as records show. */
export interface ReleaseEstimate {
  /** By the records of any branch. Where a feed lacks some years, this may be far too late. */
  rough?: number | undefined;
  /** By a fix on its own branch; or by any, if it is later than every version that records name. */
  sure?: number | undefined;
  /** No record knows of a later fix on its branch. */
  isNewest?: boolean;
  /** When records first named such a fix. The version is older than that. */
  replaced?: number;
}

/** Whether a version came out long after a flaw's record, which does not say that it stays unfixed. */
export function isMuchNewer(released: number | undefined, { published, isUnfixed }: Flaw, years = 1): boolean {
  return released !== undefined && published !== null && !isUnfixed && released - published >= years * YEAR;
}

/** Whether a version was replaced long before a flaw was known, and so cannot have its fix. */
export function isMuchOlder({ replaced }: ReleaseEstimate, { knownBy }: Flaw): boolean {
  return replaced !== undefined && knownBy !== null && knownBy - replaced >= YEAR;
}

const isDated = (flaw: Flaw): flaw is Flaw & Record<"published" | "knownBy", number> =>
  flaw.published !== null && flaw.knownBy !== null;
const findEarliest = (times: number[]): number => times.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);

const findMajor = leadingNumbers(1);
const findMinor = leadingNumbers(2);

/** A release that is named for a year comes out in that year, or in the months before it. */
function estimateByYear(version: string, editionYear: number | undefined): number | undefined {
  const year = Number(/^20[0-4]\d(?=\.|$)/.exec(version)?.[0] ?? editionYear);
  return year > 0 ? Date.UTC(year - 1, 6) : undefined;
}

/** What all of a product's records show about its versions: how they look, and roughly when each came out. */
export class VersionHistory {
  /** Every version that ends a range, the most recently named first. */
  readonly versions: string[];
  /** The numbers of the lowest such version of each flaw. */
  private readonly lowest: number[][] = [];
  /** Each of a version's verdicts may ask, and the answer takes a pass over all flaws. */
  readonly isFarBelow = remembering((version) => isFarBelow(version, this.lowest));
  readonly renumbering: Renumbering;
  /** Its names hold versions, and not models: "WinCC V17" ends at V17.7. */
  readonly namesBranches: boolean;
  /** Not all of its records are about the same platforms. */
  readonly hasSeveralPlatforms: boolean;
  private readonly ends = new Map<string, End>();
  /** When each branch was last named. */
  private readonly lastNamed = new Map<string | undefined, number>();
  /** When each major version was named, once for each record. */
  private readonly majors = new Map<number, number[]>();

  /** `distinct`: the entries of the candidates, each once. */
  constructor(
    candidates: readonly Candidate[],
    distinct: readonly MatchedEntry[],
    private readonly convention: Convention,
  ) {
    const versions = new Set<string>();
    const latestFirst = candidates.toSorted((a, b) => (b.flaw.published ?? 0) - (a.flaw.published ?? 0));
    for (const [entries, flaws] of groupAlike(latestFirst)) {
      const own = entries.filter(({ matchedBy }) => matchedBy === "name");
      const ranges = own.flatMap((entry) => entry.ranges).filter(({ scheme }) => scheme === "general");
      const named = ranges.flatMap(({ min, max }) => max ?? min ?? []);
      for (const version of [...named, ...own.flatMap((entry) => findBranchInName(entry) ?? [])]) versions.add(version);
      const [lowest] = named.map(readNumbers).sort(([a = 0], [b = 0]) => a - b);
      if (lowest) for (const _ of flaws) this.lowest.push(lowest);
      const dated = flaws.filter(isDated);
      if (dated.length === 0) continue;
      this.addNames(
        named,
        dated.map(({ published }) => published),
      );
      this.addEnds(ranges, findEarliest(dated.map(({ knownBy }) => knownBy)));
    }
    this.versions = [...versions];
    const products = distinct.filter(({ purl }) => purl === null);
    this.renumbering = new Renumbering(candidates, products);
    this.namesBranches = products.some((entry) => {
      const branch = findBranchInName(entry);
      return branch !== undefined && entry.ranges.some(({ max }) => isOnBranch(max, branch));
    });
    // Those who add to a record often leave out the platform of an app that has only one.
    const kinds = products.flatMap((entry) => {
      const kind = readEntryEdition(entry).platforms.join();
      return kind === "" && ["nvd", "adp", "kev"].includes(entry.source) ? [] : kind;
    });
    this.hasSeveralPlatforms = new Set(kinds).size > 1;
  }

  /** Whether records still named a branch at that time, or later. */
  wasSupported(branch: string, time: number | null): boolean {
    return time !== null && (this.lastNamed.get(branch) ?? Number.NEGATIVE_INFINITY) >= time - SAME_ADVISORY;
  }

  hasMajor(major: number): boolean {
    return this.majors.has(major);
  }

  /** Whether one record alone names so high a major version: it then numbers something else, such as a plug-in. */
  isOutlier(version: string, flaw: Flaw): boolean {
    const major = Number(findMajor(version));
    // The date is read last, since a verdict that draws on it cannot be shared.
    if (this.majors.get(major)?.length !== 1 || flaw.published === null) return false;
    const [groups, time] = [[...this.majors], flaw.published];
    if (groups.some(([other]) => other > major && isWithinScale(other, major))) return false;
    return groups.some(([, times]) => times.filter((other) => other > time + YEAR).length >= MIN_LATER_RECORDS);
  }

  /**
   * The earliest that a version can have come out. If a record of May 2023 first names the fix 7.2.5, then 7.2.6 is no
   * older. An old branch gets fixes long after newer ones began, so its own records are asked first.
   */
  estimateRelease(version: string, editionYear: number | undefined): ReleaseEstimate {
    // Some records list a vendor's internal builds, such as 100.13 beside 9.3.
    const ends = [...this.ends.values()].filter((end) =>
      isWithinScale(Number(findMajor(end.version)), Number(findMajor(version))),
    );
    const branch = this.findBranch(version);
    const own = branch === undefined ? [] : ends.filter((end) => this.findBranch(end.version) === branch);
    const isAhead = (end: End): boolean => (this.order(version, end.version) ?? 1) < (end.isFix ? 0 : 1);
    const [byAll, byOwn] = [this.estimateAmong(ends, version), this.estimateAmong(own, version)];
    const byRecords = byOwn ?? (ends.some(isAhead) ? undefined : byAll);
    const sure = byRecords ?? this.estimateByMajors(version) ?? estimateByYear(version, editionYear);
    const later = own.filter(isAhead);
    const replaced = findEarliest(later.map(({ time }) => time));
    return {
      rough: byRecords ?? byAll ?? sure,
      sure,
      isNewest: byRecords !== undefined && later.length === 0,
      replaced,
    };
  }

  /** Where records have moved from major to major, as a browser's do, a version is no older than the major before it. */
  private estimateByMajors(version: string): number | undefined {
    const own = Number(findMajor(version));
    const firstNamed = [...this.majors]
      .filter(([major]) => isWithinScale(major, own))
      .map(([major, times]) => ({ major, time: findEarliest(times) }))
      .sort((a, b) => a.major - b.major);
    const run = firstNamed.filter(({ major }) => major < own).slice(-MIN_RUN_OF_MAJORS);
    const last = run[MIN_RUN_OF_MAJORS - 1]?.time;
    if (last === undefined || firstNamed.some(({ major, time }) => major >= own && time <= last)) return undefined;
    return run.every(({ time }, at) => time > (run[at - 1]?.time ?? 0)) ? last : undefined;
  }

  private estimateAmong(ends: End[], version: string): number | undefined {
    const passed = ends.filter((end) => (this.order(version, end.version) ?? -1) >= (end.isFix ? 0 : 1));
    if (passed.length === 0) return undefined;
    const last = passed.reduce((most, end) => (this.order(end.version, most.version) === 1 ? end : most));
    const since = ends.filter((end) => (this.order(end.version, last.version) ?? -1) >= 0);
    return since.reduce((earliest, { time }) => Math.min(earliest, time), last.time);
  }

  /** `times`: when records named these versions, the latest first. */
  private addNames(versions: string[], times: number[]): void {
    const [time = 0] = times;
    const branches = versions.flatMap((version) => [
      this.findBranch(version),
      this.convention.branch ? undefined : findMajor(version),
    ]);
    for (const branch of new Set(branches)) {
      this.lastNamed.set(branch, Math.max(time, this.lastNamed.get(branch) ?? time));
    }
    for (const major of new Set(versions.flatMap((version) => findMajor(version) ?? []))) {
      const all = this.majors.get(Number(major)) ?? [];
      this.majors.set(Number(major), all);
      for (const one of times) all.push(one);
    }
  }

  private addEnds(ranges: ComparedRange[], time: number): void {
    // A single version is often only the one that somebody tried, and may be years older than the record.
    const lastListed = new Map<string | undefined, string>();
    for (const range of ranges) {
      if (range.max === null) continue;
      if (!isSingleVersion(range)) this.addEnd({ version: range.max, isFix: !range.max_inclusive, time });
      else if (this.convention.listsExactly) {
        const branch = this.findBranch(range.max);
        if (this.order(range.max, lastListed.get(branch) ?? range.max) !== -1) lastListed.set(branch, range.max);
      }
    }
    for (const version of lastListed.values()) this.addEnd({ version, isFix: false, time });
  }

  private addEnd(end: End): void {
    const key = `${end.isFix} ${end.version}`;
    if (end.time <= (this.ends.get(key)?.time ?? end.time)) this.ends.set(key, end);
  }

  private findBranch(version: string): string | undefined {
    return this.convention.branch?.(version) ?? findMinor(version);
  }

  private order(a: string, b: string): Order | null {
    return (this.convention.order ?? compareWithBound)(a, b);
  }
}
