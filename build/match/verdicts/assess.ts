import { formatVersionRange } from "../../records/ranges.js";
import type { ComparedRange } from "../../records/versions/own-order.js";
import { severityOfLabel } from "../../sources/advisories/severity.js";
import { countEntries } from "../alike.js";
import { type Convention, NO_CONVENTION, normaliseVersion } from "../conventions/convention.js";
import { type Assessment, compareUrgency, type Doubt } from "../finding.js";
import { type Candidate, type Flaw, isGuessed, type MatchedEntry } from "../flaw.js";
import { rememberingEach } from "../remember-each.js";
import type { Target } from "../software/targets.js";
import { judgeAlikeOnce } from "./alike.js";
import { checkCommitEnds } from "./commit-ends.js";
import { findFix } from "./fix.js";
import { isMuchNewer, type ReleaseEstimate, VersionHistory } from "./history.js";
import { type Clearance, findClearance } from "./judge.js";
import { findNumberingMismatch, isOnlyBranch } from "./numbering.js";
import type { Context, Verdict } from "./verdict.js";

/** The doubts that come of a record saying too little. Only these become `likely_fixed` as the record ages. */
const VAGUE_RECORD_DOUBTS: (Doubt | null)[] = ["no_range", "commits", "unreadable_range", "no_order", "other_release"];

/** The convention of most of the matched entries: the name "iOS" alone finds Apple's and Cisco's. */
function chooseConvention(entries: ReadonlyMap<MatchedEntry, number>): Convention {
  const counts = new Map<Convention, number>();
  for (const [{ convention, source }, count] of entries) {
    if (source !== "kev") counts.set(convention, (counts.get(convention) ?? 0) + count);
  }
  return [...counts].toSorted(([, a], [, b]) => b - a)[0]?.[0] ?? NO_CONVENTION;
}

/** Years by which a version must be newer than an exploited flaw, unless it has every known fix of its branch. */
const EXPLOITED_YEARS = 3;

function isLikelyFixed(flaw: Flaw, { doubt, range, entry }: Verdict, { sure, isNewest }: ReleaseEstimate): boolean {
  if (!VAGUE_RECORD_DOUBTS.includes(doubt)) return false;
  // A range that holds the version says more of an exploited flaw than its age does.
  if (flaw.facts.kev && doubt === "other_release" && range !== null) return false;
  if (!flaw.facts.kev || isNewest) return isMuchNewer(sure, flaw);
  // A flaw may be fixed and published years after it got its id. KEV's own date is only that of its listing.
  const isPastRecord = entry.source === "kev" || isMuchNewer(sure, flaw);
  return isPastRecord && isMuchNewer(sure, { ...flaw, published: flaw.knownBy }, EXPLOITED_YEARS);
}

const formatRange = rememberingEach((range: ComparedRange) => formatVersionRange([range]));

function toAssessment(flaw: Flaw, verdict: Verdict, released: ReleaseEstimate): Assessment {
  const { id, severity, malicious, kev, kev_due, ransomware, exploit, epss, title, advisories, aliases } = flaw.facts;
  return {
    id,
    verdict: verdict.verdict,
    reason: verdict.reason,
    doubt: verdict.doubt,
    likely_fixed: isLikelyFixed(flaw, verdict, released),
    severity,
    malicious,
    kev,
    kev_due,
    ransomware,
    exploit,
    epss,
    range: verdict.range && formatRange(verdict.range),
    fixed_in: findFix(verdict),
    title,
    advisories,
    aliases,
  };
}

interface Judged extends Candidate {
  verdict: Verdict;
}

/** A distribution knows how it builds and runs a package, so its own rating leads, and the reason gives its word. */
function rateByDistribution({ flaw, entries }: Candidate, verdict: Verdict): Judged {
  const { purl, matchedBy } = verdict.entry;
  // The rating may be in the distribution's tracker, and the range that decided in its announcement.
  const urgency = matchedBy === "purl" && entries.find((entry) => entry.purl === purl && entry.urgency)?.urgency;
  if (!urgency) return { flaw, entries, verdict };
  const severity = severityOfLabel(urgency);
  return {
    flaw: severity === "UNKNOWN" ? flaw : { ...flaw, facts: { ...flaw.facts, severity } },
    entries,
    verdict: { ...verdict, reason: `${verdict.reason} (urgency: ${urgency})` },
  };
}

interface Judgement {
  target: Target;
  context: Context;
  verdicts: Judged[];
}

/** Judges the versions of one piece of software, by all that its records say. */
export class Assessor {
  readonly convention: Convention;
  /** The candidates that show something of the software: those that rest on no guess. */
  readonly named: readonly Candidate[];
  /** Their distinct entries, and how many flaws have each. */
  readonly entries: ReadonlyMap<MatchedEntry, number>;
  readonly history: VersionHistory;
  /** The plan asks about a target right after its findings are listed. */
  private last: Judgement | undefined;

  constructor(
    readonly candidates: readonly Candidate[],
    private readonly isWanted: (flaw: Flaw) => boolean,
  ) {
    this.named = candidates.filter((candidate) => !isGuessed(candidate));
    this.entries = countEntries(this.named);
    this.convention = chooseConvention(this.entries);
    this.history = new VersionHistory(this.named, [...this.entries.keys()], this.convention);
  }

  /** The findings among the wanted flaws, the most urgent first. */
  assess(target: Target): Assessment[] {
    const { verdicts, context } = this.judgeAll(target);
    return verdicts
      .filter(({ flaw }) => this.isWanted(flaw))
      .map(({ flaw, verdict }) => toAssessment(flaw, verdict, context.released))
      .sort(compareUrgency);
  }

  /** One flaw's finding, wanted or not, with the entry that decided it; or else what cleared the target. */
  explain(target: Target, candidate: Candidate): { finding: Assessment; entry: MatchedEntry } | Clearance | undefined {
    const { verdicts, context } = this.judgeAll(target);
    const found = verdicts.find(({ flaw }) => flaw.facts.id === candidate.flaw.facts.id);
    if (found === undefined) return findClearance(context, candidate);
    return { finding: toAssessment(found.flaw, found.verdict, context.released), entry: found.verdict.entry };
  }

  /** The verdicts on every flaw that is not cleared, wanted or not. */
  judgeAll(target: Target): Judgement {
    if (this.last?.target === target) return this.last;
    const context = this.prepare(target);
    const judge = judgeAlikeOnce(context);
    const verdicts: Judged[] = [];
    for (const candidate of this.candidates) {
      const verdict = judge(candidate) ?? checkCommitEnds(context.installed.version, candidate, this.named);
      if (verdict !== null) verdicts.push(rateByDistribution(candidate, verdict));
    }
    this.last = { target, context, verdicts };
    return this.last;
  }

  private prepare({ installed, software }: Target): Context {
    const { convention, history } = this;
    const given = installed.version && normaliseVersion(convention, installed.version);
    const version = installed.isFromName && given !== null && isOnlyBranch(given, history.versions) ? null : given;
    const isPackage = software.packages.length > 0;
    const found =
      version === null || isPackage
        ? undefined
        : findNumberingMismatch(installed.upstream ?? version, history.versions);
    // To Apple, 18.2 is a whole version, even where every record has three numbers.
    const isWhole = found?.kind === "short" && convention.dropsTrailingZero && version?.includes(".");
    const mismatch = isWhole ? undefined : found;
    // A distribution's build keeps its upstream version for years, so that says nothing of its age.
    const isDatable = version !== null && installed.upstream === null && mismatch === undefined;
    const released = isDatable ? history.estimateRelease(version, installed.edition.year) : {};
    return {
      installed: { ...installed, version },
      names: software.names,
      isPackage,
      convention,
      history,
      renumber: history.renumbering.to(version),
      mismatch,
      released,
    };
  }
}
