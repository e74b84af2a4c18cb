import { compareVersions } from "../../records/versions/compare.js";
import { leadingNumbers, normaliseVersion } from "../conventions/convention.js";
import { leaveEnded } from "../lifecycle/leave-ended.js";
import type { Support } from "../lifecycle/support.js";
import { readInstalled } from "../software/builds.js";
import { asSourcePackage } from "../software/system-package.js";
import type { Target } from "../software/targets.js";
import type { Assessor } from "../verdicts/assess.js";
import { isWithinScale, readNumbers } from "../verdicts/numbering.js";
import { findMajor } from "./named-versions.js";
import { FlawFinder, type OpenFlaw, type RangeEnd } from "./open-flaws.js";

// A fix may lie in the range of another flaw. So each version that is proposed is judged as if it were installed, and
// the search goes on from there. A flaw is closed only if it is not even `unknown` there, but a range in another
// numbering has no say: NGINX Plus's `>=r33 <r35` does not keep a flaw open in nginx 1.28.2.

export interface Step {
  to: string | null;
  after: string | null;
  isPreRelease?: boolean;
  /** The flaws that are still open there, sure or not. */
  left: OpenFlaw[];
}

export interface Upgrade extends Step {
  /** Those of them that do not affect the installed version. */
  introduced: string[];
  /** The best that can be done on the installed branch, if this leaves it. */
  sameBranch: Step | undefined;
  component: string | undefined;
}

interface Search {
  installed: Target["installed"];
  listOpen(version: string): OpenFlaw[];
  /** The fixes of other flaws, for a range that names none. */
  fixes: string[];
  isAllowed(version: string): boolean;
}

/** How a range can be left. Thousands of flaws may end at one version, so it is worked out once for each end. */
interface Ways {
  fixes: string[];
  canGoPast: boolean;
}

type EndingFlaw = OpenFlaw & { end: RangeEnd };

const hasEnd = (flaw: OpenFlaw): flaw is EndingFlaw => flaw.end !== undefined;

const MAX_TRIED_FIXES = 25;
const MAX_REMEMBERED_VERSIONS = 50;

/** Whether a version comes before the release that its numbers name, as 3.14.0a2 does. */
function isPreRelease(version: string, { scheme }: RangeEnd): boolean {
  const release = /^v?\d+(?:\.\d+)*/.exec(version)?.[0];
  return release !== undefined && !["deb", "rpm"].includes(scheme) && compareVersions(version, release, scheme) === -1;
}

/** Finds where the versions of one piece of software should go. */
export class UpgradeFinder {
  /** Many installed versions lead to the same few fixes. */
  private readonly judged = new Map<string, OpenFlaw[]>();
  private finder: FlawFinder | undefined;

  constructor(
    readonly assessor: Assessor,
    private readonly support: Support,
  ) {}

  /** Most software needs no upgrade, so this is made only when asked for. */
  private get flaws(): FlawFinder {
    this.finder ??= new FlawFinder(this.assessor);
    return this.finder;
  }

  /** `isSuppressed` picks the flaws that are set aside, and so ask for no upgrade. */
  find(target: Target, isSuppressed: (id: string) => boolean): Upgrade {
    const { installed } = target;
    const left = this.flaws.listOpen(target).filter(({ id, isAffected }) => isAffected && !isSuppressed(id));
    const own = new Map(left.map((flaw) => [flaw.id, flaw]));
    const isOpen = ({ id, isAffected, isForeign }: OpenFlaw): boolean => {
      const present = own.get(id);
      return present ? !isForeign || present.isForeign : isAffected && !isForeign && !isSuppressed(id);
    };
    // Where the item and its own flaws have releases, such as 3.5 and 4.5.2, a later 4.7.4101.02 numbers only a file.
    const spellings = [installed.version, ...left.map(({ end }) => end?.version)];
    const hasBuilds = spellings.some((version) => readNumbers(version ?? "").length > 3);
    const isFileNumber = (version: string): boolean => !hasBuilds && /^(?:\d+\.){2,}\d{4,}\.\d+$/.test(version);
    const search: Search = {
      installed,
      listOpen: (version) => this.judgeAt(target, version).filter(isOpen),
      // A distribution's other fixes may be for other releases.
      fixes: installed.upstream === null ? [...this.flaws.named.fixes] : [],
      isAllowed: (version) => this.flaws.isInNumbering(version, installed) && !isFileNumber(version),
    };
    const start: Step = { to: null, after: null, left };
    const resume = (to: string, isSupported: Search["isAllowed"]): Step => {
      const isAllowed = (version: string): boolean => isSupported(version) && search.isAllowed(version);
      return this.searchUpwards({ to, after: null, left: search.listOpen(to) }, { ...search, isAllowed });
    };
    const chosen = this.chooseBranch(target, start, search);
    const { step, sameBranch } = leaveEnded(chosen, target, this.support, { start, resume });
    // Only as a Go module is a program's version written 29.35.1+incompatible.
    const to = target.software.packages.length > 0 ? step.to : (step.to?.replace(/\+incompatible$/, "") ?? null);
    const component = this.assessor.convention.component?.(installed.version ?? "");
    return { ...step, to, component, introduced: step.left.flatMap(({ id }) => (own.has(id) ? [] : id)), sameBranch };
  }

  /** A vendor's branch is left only if that closes more. A guessed one is only offered beside the upgrade. */
  private chooseBranch(target: Target, start: Step, search: Search): { step: Step; sameBranch?: Step } {
    const { version, upstream } = target.installed;
    const searchUpwards = (isWanted: Search["isAllowed"]): Step => {
      const isAllowed = (other: string): boolean => isWanted(other) && search.isAllowed(other);
      return this.searchUpwards(start, { ...search, fixes: search.fixes.filter(isWanted), isAllowed });
    };
    const branch = this.flaws.findBranch(version);
    if (branch === undefined) {
      const step = this.searchUpwards(start, search);
      const findLine = leadingNumbers(target.software.packages.length > 0 ? 1 : 2);
      const isOwnLine = (other: string): boolean => findLine(other) === findLine(version ?? "");
      const reached = step.to ?? step.after;
      return reached === null || upstream !== null || isOwnLine(reached)
        ? { step }
        : { step, sameBranch: searchUpwards(isOwnLine) };
    }
    const isOwn = (other: string): boolean => this.flaws.findBranch(other) === branch;
    const staying = searchUpwards(isOwn);
    if (!staying.left.some(({ end }) => end)) return { step: staying };
    // A version on no branch is a record's slip, such as 15.4460.4 for 15.0.4460.4.
    const { hasMainLine = false } = this.assessor.convention;
    const leaving = searchUpwards((other) => hasMainLine || this.flaws.findBranch(other) !== undefined);
    const own = new Set(start.left.map(({ id }) => id));
    const countOwn = ({ left }: Step): number => left.filter(({ id }) => own.has(id)).length;
    const isBetter = (countOwn(leaving) - countOwn(staying) || leaving.left.length - staying.left.length) < 0;
    return isBetter ? { step: leaving, sameBranch: staying } : { step: staying };
  }

  /** Moves to the highest allowed version that ends an open flaw's range, and again from there, until none is left. */
  private searchUpwards(start: Step, search: Search): Step {
    const tried = new Set<string>();
    const ways = new Map<string, Ways>();
    const findWays = (end: RangeEnd): Ways => {
      const key = `${end.kind} ${end.scheme} ${end.isUnfixed} ${end.version}`;
      const found = ways.get(key) ?? this.findWays(end, search);
      ways.set(key, found);
      return found;
    };
    const advance = ({ to, after, left }: Step): Step | undefined => {
      const from = to ?? after;
      const ahead = left
        .filter(hasEnd)
        .filter(({ end }) => from === null || this.flaws.order(end.version, from, end) >= 0);
      for (const flaw of ahead.sort((a, b) => this.compareEnds(b.end, a.end))) {
        const key = `${flaw.end.kind} ${flaw.end.version} ${flaw.id}`;
        const next = tried.has(key) ? undefined : this.stepPast(flaw, findWays(flaw.end), search);
        tried.add(key);
        if (next) return next;
      }
      return undefined;
    };
    let reached = start;
    for (let next = advance(start); next; next = advance(next)) reached = next;
    return reached;
  }

  private stepPast({ id, isAffected, end }: EndingFlaw, ways: Ways, { listOpen }: Search): Step | undefined {
    // A version that is in a later range of the same flaw is still a step on the way. So is the flaw's own fix, even
    // if another part of its record leaves a doubt there.
    const helps = (version: string): boolean => {
      const open = listOpen(version).find((flaw) => flaw.id === id);
      return !open || open.end !== undefined || (end.kind === "fix" && isAffected && !open.isAffected);
    };
    const to = ways.fixes.find(helps);
    if (to !== undefined) return { to, after: null, isPreRelease: isPreRelease(to, end), left: listOpen(to) };
    return ways.canGoPast ? this.goPast(end, listOpen(end.version)) : undefined;
  }

  private findWays(end: RangeEnd, search: Search): Ways {
    const { isAllowed } = search;
    const installed = normaliseVersion(this.assessor.convention, search.installed.version ?? "");
    const isAhead = (version: string): boolean =>
      isAllowed(version) && !(this.flaws.order(installed, version, end) >= 0);
    return {
      fixes: this.listWaysOut(end, search.fixes).filter(isAhead).slice(0, MAX_TRIED_FIXES),
      canGoPast: end.kind === "last" && isAllowed(end.version) && this.hasLaterVersion(end, search),
    };
  }

  /** The named fixes that may end a range, the best first: a release comes before any pre-release. */
  private listWaysOut(end: RangeEnd, fixes: string[]): string[] {
    if (end.kind === "fix" && !isPreRelease(end.version, end)) return [end.version];
    const past = this.listPast(end, fixes);
    const releases = past.filter((fix) => !isPreRelease(fix, end));
    if (end.kind !== "fix") return [...new Set([...releases, ...past])];
    return [...releases.filter((fix) => findMajor(fix) === findMajor(end.version)), end.version];
  }

  /** A flaw that stays unfixed runs "up to" the final version, so only a record that names a later one shows otherwise. */
  private hasLaterVersion(last: RangeEnd, search: Search): boolean {
    const isLater = (other: string): boolean =>
      this.flaws.order(other, last.version, last) > 0 && search.isAllowed(other);
    return !last.isUnfixed || [...this.flaws.named.released].some(isLater);
  }

  /** No version past `last` is known, so it is judged itself, without the ranges that end there. */
  private goPast(last: RangeEnd, open: OpenFlaw[]): Step {
    const hasEnded = (end: RangeEnd): boolean =>
      end.kind === "last" && this.flaws.order(end.version, last.version, last) <= 0;
    return { to: null, after: last.version, left: open.filter(({ end }) => !end || !hasEnded(end)) };
  }

  /** Being past a version is further than being at it. */
  private compareEnds(a: RangeEnd, b: RangeEnd): number {
    return this.flaws.order(a.version, b.version, a) || Number(a.kind === "last") - Number(b.kind === "last");
  }

  private listPast(end: RangeEnd, fixes: string[]): string[] {
    return fixes
      .filter((fix) => this.flaws.order(fix, end.version, end) >= (end.kind === "last" ? 1 : 0))
      .filter((fix) => isWithinScale(findMajor(fix), findMajor(end.version)))
      .sort((a, b) => this.flaws.order(a, b, end));
  }

  private judgeAt(target: Target, version: string): OpenFlaw[] {
    const { upstream } = readInstalled({ ...asSourcePackage(target.items[0]), version });
    const installed = { ...target.installed, version, upstream };
    const key = JSON.stringify(installed);
    if (this.judged.size >= MAX_REMEMBERED_VERSIONS && !this.judged.has(key)) this.judged.clear();
    const open = this.judged.get(key) ?? this.flaws.listOpen({ ...target, installed });
    this.judged.set(key, open);
    return open;
  }
}
