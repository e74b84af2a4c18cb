import { isSingleVersion } from "../../records/ranges.js";
import { compareVersions } from "../../records/versions/compare.js";
import type { ComparedRange, ComparedScheme } from "../../records/versions/own-order.js";
import { type Convention, leadingNumbers, normaliseVersion } from "../conventions/convention.js";
import type { Candidate, Flaw } from "../flaw.js";
import type { Target } from "../software/targets.js";
import type { Assessor } from "../verdicts/assess.js";
import { findFix } from "../verdicts/fix.js";
import { judge } from "../verdicts/judge.js";
import type { Context, Verdict } from "../verdicts/verdict.js";
import { NamedVersions } from "./named-versions.js";

/** Where a range stops: at its fix, its last affected version, or an end that is neither, such as the 5.16 of 5.15.*. */
export interface RangeEnd {
  kind: "fix" | "last" | "end";
  version: string;
  scheme: ComparedScheme;
  /** Its record knows of no fix. A package's advisory gives a last affected version only then. */
  isUnfixed?: boolean;
}

/** A flaw that a version has, or may have. */
export interface OpenFlaw {
  id: string;
  isAffected: boolean;
  end: RangeEnd | undefined;
  /** Only a range in another numbering keeps it open, as NGINX Plus's `>=r33 <r35` does for nginx 1.28.2. */
  isForeign: boolean;
}

/** Says which flaws a version of one piece of software has, and how far it must move to leave each. */
export class FlawFinder {
  readonly named: NamedVersions;
  private readonly convention: Convention;

  constructor(private readonly assessor: Assessor) {
    this.named = new NamedVersions(assessor.candidates);
    this.convention = assessor.convention;
  }

  listOpen(target: Target): OpenFlaw[] {
    const { context, verdicts } = this.assessor.judgeAll(target);
    return verdicts.map(({ flaw, entries, verdict }) => {
      const own = this.judgeInOwnNumbering(verdict, { flaw, entries }, context);
      return {
        id: flaw.facts.id,
        isAffected: verdict.verdict === "affected",
        end: own ? this.findRangeEnd(own, flaw) : undefined,
        isForeign: own === null,
      };
    });
  }

  /** A distribution's builds, and versions that have an order of their own, cannot be told by their shapes. */
  isInNumbering(version: string, { version: installed, upstream }: Target["installed"]): boolean {
    if (installed === null || upstream !== null || this.convention.order) return true;
    return this.named.continues(normaliseVersion(this.convention, installed), version);
  }

  /** Undefined for software whose branches are not known, which is then taken for one line of versions. */
  findBranch(version: string | null): string | undefined {
    const { convention } = this;
    const findBranch = convention.branch ?? (convention.listsExactly ? leadingNumbers(2) : undefined);
    return version === null ? undefined : findBranch?.(normaliseVersion(convention, version));
  }

  /** NaN where two versions have no order, so that neither is ahead. */
  order(a: string, b: string, { scheme }: Pick<RangeEnd, "scheme">): number {
    return (this.convention.order ?? compareVersions)(a, b, scheme) ?? Number.NaN;
  }

  private judgeInOwnNumbering(verdict: Verdict, { flaw, entries }: Candidate, context: Context): Verdict | null {
    const isOwn = ({ min, max }: ComparedRange): boolean => {
      const bound = max ?? min;
      return bound === null || this.isInNumbering(bound, context.installed);
    };
    if (verdict.range === null || isOwn(verdict.range)) return verdict;
    const own = entries.flatMap((entry) => {
      const ranges = entry.ranges.filter(isOwn);
      return ranges.length === 0 && entry.ranges.length > 0 ? [] : { ...entry, ranges };
    });
    return judge(context, { flaw, entries: own });
  }

  private findRangeEnd(verdict: Verdict, flaw: Flaw): RangeEnd | undefined {
    const { range, entry, doubt } = verdict;
    // Going past a range also settles a doubt about where it ends.
    if (!range?.max || (doubt !== null && doubt !== "sources_disagree" && doubt !== "no_order")) return undefined;
    const { max, scheme } = range;
    const fix = findFix({ verdict: "affected", range, entry });
    if (fix !== null) return { kind: "fix", version: fix, scheme };
    if (!range.max_inclusive) return { kind: "end", version: max, scheme };
    const end: RangeEnd = { kind: "last", version: max, scheme, isUnfixed: flaw.isUnfixed || entry.purl !== null };
    if (!isSingleVersion(range)) return end;
    // A list of single versions is left at its last one.
    const listed = entry.ranges.flatMap((other) => (isSingleVersion(other) && other.max) || []);
    const version = listed
      .filter((other) => this.findBranch(other) === this.findBranch(max))
      .reduce((most, other) => (this.order(other, most, end) > 0 ? other : most), max);
    return { ...end, version };
  }
}
