import { isWholeMajor } from "../../records/ranges.js";
import { compareVersions } from "../../records/versions/compare.js";
import { groupAlike } from "../alike.js";
import { type Candidate, type Flaw, isSureMatch } from "../flaw.js";
import { isSameNumbering, isWithinScale, readNumbers } from "../verdicts/numbering.js";

/** Over a longer way than this, a product may well have changed how it writes its versions. */
const NEAR_MAJORS = 3;
/** With so many major versions past a gap, it is only that the feed lacks some years. */
const MIN_MAJORS_PAST_GAP = 5;

/** A version without numbers, such as `latest`, counts as the lowest. */
export const findMajor = (version: string): number => readNumbers(version)[0] ?? 0;

/** What the records say of one major version. */
interface Major {
  /** The flaws whose ranges end in it, as groups that are alike, and one such end. */
  flaws: Set<Flaw[]>;
  example: string;
  /** Others than CISA name it. CISA may copy a component's version to the products that hold it. */
  isAttested: boolean;
  lastNamed: number;
}

/** The versions that the records of one piece of software name. No others are known to exist. */
export class NamedVersions {
  readonly fixes = new Set<string>();
  /** The fixes and the last affected versions. */
  readonly released = new Set<string>();
  /** A package's own advisories name only that package's versions. */
  private readonly ofPackage = new Set<string>();
  private readonly majors = new Map<number, Major>();
  private readonly ascending: number[];

  constructor(candidates: readonly Candidate[]) {
    for (const [entries, flaws] of groupAlike(candidates)) {
      const latest = flaws.reduce((time, { published }) => Math.max(time, published ?? 0), 0);
      for (const { source, purl, ranges, fixed_in = [] } of entries.filter(isSureMatch)) {
        const fixes = source === "adp" && ranges.some(isWholeMajor) ? [] : fixed_in;
        const lasts = ranges.flatMap(({ max, max_inclusive }) => (max_inclusive && max) || []);
        for (const fix of fixes) this.fixes.add(fix);
        for (const version of [...fixes, ...lasts]) this.released.add(version);
        for (const version of [...fixes, ...ranges.flatMap(({ min, max }) => max ?? min ?? [])]) {
          this.addMajor(version, flaws, latest, source);
          if (purl !== null) this.ofPackage.add(version);
        }
      }
    }
    this.ascending = [...this.majors.keys()].sort((a, b) => a - b);
  }

  /**
   * Whether a version continues the numbering of the installed one. Firefox 148.0 does that of 2.0.0.20, since records
   * name the releases between them. Acrobat for Edge's 126.0.2592.68 does not continue Acrobat 23.
   */
  continues(installed: string, version: string): boolean {
    if (this.ofPackage.has(version)) return true;
    const [from, to] = [findMajor(installed), findMajor(version)];
    const isAlike = isSameNumbering(installed, version);
    if (to - from <= NEAR_MAJORS || compareVersions(installed, version, "general") === null) return isAlike;
    const between = this.ascending.filter((major) => major > from && major < to);
    if ([...between, to].some((major, at) => this.isLeap(between[at - 1] ?? from, major))) {
      return isAlike && this.succeeds(to, [from, ...between]);
    }
    return isAlike || between.some((major) => isSameNumbering(this.majors.get(major)?.example ?? "", version));
  }

  /** A numbering that still gets fixes was not replaced: .NET Framework 4.8 runs on beside Windows' 10.0.14393. */
  private succeeds(major: number, earlier: number[]): boolean {
    const named = this.majors.get(major);
    if (named === undefined || (!named.isAttested && [...named.flaws].flat().length < 2)) return false;
    const older = earlier.filter((other) => this.isLeap(other, major)).flatMap((other) => this.majors.get(other) ?? []);
    return older.every(({ lastNamed }) => lastNamed < named.lastNamed);
  }

  private addMajor(version: string, flaws: Flaw[], latest: number, source: string): void {
    const major = this.majors.get(findMajor(version)) ?? {
      flaws: new Set<Flaw[]>(),
      example: version,
      isAttested: false,
      lastNamed: 0,
    };
    this.majors.set(findMajor(version), major);
    major.flaws.add(flaws);
    major.isAttested ||= source !== "adp";
    major.lastNamed = Math.max(major.lastNamed, latest);
  }

  /** Apple's move from 18 to 26 is no leap. One from 5 to 12 is. */
  private isLeap(from: number, to: number): boolean {
    if (to <= 1.5 * from + NEAR_MAJORS) return false;
    return !isWithinScale(to, from) || this.ascending.filter((major) => major >= to).length < MIN_MAJORS_PAST_GAP;
  }
}
