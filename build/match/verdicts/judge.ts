import { readPurlDistro } from "../../records/distributions.js";
import { formatVersionRange, isEveryVersion, isSingleVersion, isWholeMajor } from "../../records/ranges.js";
import { quote } from "../../records/text.js";
import type { ComparedRange } from "../../records/versions/own-order.js";
import type { Doubt } from "../finding.js";
import { type Candidate, isGuess, isSureMatch, type MatchedEntry, nameAuthor, rankSource } from "../flaw.js";
import { dropOtherBranches, isOnBranch } from "./branches.js";
import { fitToEdition, mayBeOtherEdition } from "./editions.js";
import { judgeEntry } from "./entry-verdict.js";
import { checkAgainstHistory } from "./evidence.js";
import { judgeGuesses, makeDoubt } from "./guesses.js";
import { readNumbers } from "./numbering.js";
import { readProse } from "./prose.js";
import { chooseStreams } from "./streams.js";
import { findInText } from "./text-bounds.js";
import type { Context, EntryVerdict, Verdict } from "./verdict.js";

// One verdict from everything that a CVE and its advisories say about an item. docs/verdicts.md states these rules.

type Hit = Extract<EntryVerdict, { verdict: "affected" }>;
type Unsure = Extract<EntryVerdict, { verdict: "unknown" }>;

export interface Clearance {
  entry: MatchedEntry;
  /** Every entry is for another edition, branch or release, so no range was compared. */
  isOtherRelease: boolean;
  /** The entries that did not clear the item, and gave way. */
  overruled: MatchedEntry[];
}

/** The entry gives no version to compare with. */
const hasNoVersions = (judged: EntryVerdict | Verdict): boolean =>
  "doubt" in judged && (judged.doubt === "no_range" || judged.doubt === "commits");
const isCuratedAddition = (entry: MatchedEntry): boolean => entry.source === "curated" && !entry.replace;

/** Only the preferred entries, provided that they have a range to go by. */
function prefer(entries: MatchedEntry[], isPreferred: (entry: MatchedEntry) => boolean): MatchedEntry[] {
  const preferred = entries.filter(isPreferred);
  return preferred.some((entry) => entry.ranges.length > 0) ? preferred : entries;
}

/** A purl is more exact than a name, and an entry about one flaw more exact than one about several. */
function keepMostExact(entries: MatchedEntry[]): MatchedEntry[] {
  const byPackage = prefer(entries, ({ matchedBy }) => matchedBy === "purl");
  const byName = prefer(byPackage, isSureMatch);
  return prefer(byName, ({ coversSeveralFlaws }) => !coversSeveralFlaws);
}

function judgeEntries(context: Context, entries: MatchedEntry[]): EntryVerdict[] {
  const { installed, convention } = context;
  const own = dropOtherBranches(keepMostExact(entries), installed.version, convention);
  const judged = own.map((entry) => ({ ...judgeEntry(entry, context), entry }));
  return chooseStreams(judged, installed.version, installed.distro);
}

/** An author clears a product only if all of its entries do: one with ranges may stand beside an unreadable one. */
function listClearing(judged: EntryVerdict[]): EntryVerdict[] {
  const keyOf = ({ entry }: EntryVerdict): string => `${nameAuthor(entry)} ${entry.product}`;
  const open = new Set(judged.filter((one) => one.verdict !== "clear" && !hasNoVersions(one)).map(keyOf));
  return judged.filter((one) => one.verdict === "clear" && !open.has(keyOf(one)));
}

/** Why a version inside a range may not be affected after all, and what would settle it. */
function findCaveat({ entry, range }: Hit, context: Context): { doubt: Doubt; advice: string } | undefined {
  const { installed } = context;
  if (!isSureMatch(entry)) return { doubt: "same_name", advice: "give the item's vendor or purl" };
  const isProduct = entry.matchedBy === "name" && entry.purl === null;
  if (isProduct && mayBeOtherEdition(entry, range, context)) {
    return { doubt: "other_release", advice: "give the platform or edition in the item's product" };
  }
  if (readPurlDistro(entry.purl)?.release !== undefined && installed.distro?.release === undefined) {
    return { doubt: "other_release", advice: "give the item's purl a qualifier such as ?distro=debian-12" };
  }
  if (entry.source === "adp" && isEveryVersion(range)) {
    return { doubt: "no_range", advice: "it also says so where it knows of no range" };
  }
  // From 2.0 on, each major version of a Go module has a path of its own.
  const isLaterModule = range.scheme === "go" && (readNumbers(installed.version ?? "")[0] ?? 0) > 1;
  if (isLaterModule && entry.matchedBy === "name" && isEveryVersion(range) && !/\/v\d+$/.test(entry.purl ?? "")) {
    return { doubt: "other_release", advice: "give the item's purl, since that path may be only for 0.x and 1.x" };
  }
  return undefined;
}

function makeVerdict(judged: Hit | Unsure, context: Context): Verdict {
  const { entry, range = null } = judged;
  if (judged.verdict === "unknown") {
    if (judged.doubt === "no_range" && range === null && !isSureMatch(entry)) return makeDoubt(entry, null);
    return { verdict: "unknown", doubt: judged.doubt, reason: judged.reason, range, entry };
  }
  const subject = entry.purl ?? entry.product ?? "the product";
  const versions = isEveryVersion(judged.range) ? "in every version" : formatVersionRange([judged.range]);
  const reason = `${nameAuthor(entry)} lists ${subject} ${versions}`;
  const caveat = findCaveat(judged, context);
  if (caveat === undefined) return { verdict: "affected", doubt: null, reason, range, entry };
  return { verdict: "unknown", doubt: caveat.doubt, reason: `${reason}; ${caveat.advice}`, range, entry };
}

/** A list of single versions is often only those that were tried, so being absent from it proves little. */
const listsOnlySingles = ({ entry }: EntryVerdict): boolean => entry.ranges.every(isSingleVersion);
const outranks = (a: EntryVerdict, b: EntryVerdict): boolean => rankSource(a.entry) < rankSource(b.entry);

/**
 * If the CNA says `<22.4`, a less trusted source's `*` or "22.x" has not heard of the fix, and its single version 22.4
 * has mistaken the fix for the flaw.
 */
function isOverruled({ range }: Hit, objection: EntryVerdict): boolean {
  if (range.max === null || isWholeMajor(range)) return !listsOnlySingles(objection);
  const isThatVersion = ({ max }: ComparedRange): boolean => max?.toLowerCase() === range.max?.toLowerCase();
  return isSingleVersion(range) && objection.entry.ranges.some((own) => !own.max_inclusive && isThatVersion(own));
}

/** A better source that clears the version turns a hit into a doubt, or overrules it. */
function verdictOnHit(hit: Hit, cleared: EntryVerdict[], context: Context): Verdict[] {
  const verdict = makeVerdict(hit, context);
  const objection = cleared.find(
    (other) => outranks(other, hit) && (!listsOnlySingles(other) || isEveryVersion(hit.range)),
  );
  if (objection === undefined) return [verdict];
  if (isOverruled(hit, objection)) return [];
  const { entry } = objection;
  const reason = `${verdict.reason}, but ${nameAuthor(entry)} lists only ${quote(entry.versionRange ?? "")}`;
  return [{ ...verdict, verdict: "unknown", doubt: "sources_disagree", reason }];
}

/** Whether one source's "clear" removes another's doubt. */
function settles(clearing: EntryVerdict, unsure: Unsure): boolean {
  if (unsure.isFirm) return outranks(clearing, unsure);
  if (hasNoVersions(unsure) || outranks(clearing, unsure)) return true;
  // What an author says of one edition does not settle its doubt about another.
  if (nameAuthor(clearing.entry) === nameAuthor(unsure.entry)) return false;
  // A fix on the very branch that was named only adds to it.
  const branch = unsure.doubt === "whole_branch" ? unsure.range?.max : undefined;
  if (branch && clearing.entry.ranges.some((own) => !own.max_inclusive && isOnBranch(own.max, branch))) return true;
  // These come of a range that was read, which no lesser source can undo.
  if (["patched_build", "whole_branch", "unsupported"].includes(unsure.doubt)) return false;
  return !listsOnlySingles(clearing);
}

/** Ranges alone cannot clear a version that the record's own text takes in. */
function checkText({ installed }: Context, { flaw, entries }: Candidate, [clearing]: EntryVerdict[]): Verdict | null {
  const version = installed.upstream ?? installed.version;
  if (clearing === undefined || version === null) return null;
  const { entry } = clearing;
  if (entry.matchedBy === "purl" || entry.source === "curated") return null;
  const own = entries.filter(({ matchedBy }) => matchedBy !== "other_vendor");
  const said = findInText(version, flaw.text, own);
  if (said === undefined) return null;
  const reason = `${nameAuthor(entry)} lists only ${quote(entry.versionRange ?? "")}, but the text names ${said}`;
  return { verdict: "unknown", doubt: "text_disagrees", reason, range: null, entry };
}

/** Null if the item is clear. A curated entry that only adds versions cannot soften what the sources say. */
export function judge(context: Context, stated: Candidate): Verdict | null {
  if (stated.entries.some(isGuess)) return judgeGuesses(context, stated.entries);
  const candidate = fitToItem(context, stated);
  const verdict = judgeTogether(context, candidate);
  if (verdict?.verdict === "affected" || !candidate.entries.some(isCuratedAddition)) return verdict;
  const entries = candidate.entries.filter((entry) => !isCuratedAddition(entry));
  const imported = judgeTogether(context, { ...candidate, entries });
  return imported === null || hasNoVersions(imported) ? verdict : imported;
}

/** What cleared an item for which `judge` gave null. Undefined if the entries were not about its product after all. */
export function findClearance(context: Context, candidate: Candidate): Clearance | undefined {
  const own = candidate.entries.find((entry) => !isGuess(entry) && entry.matchedBy !== "other_vendor");
  if (own === undefined) return undefined;
  const judged = judgeEach(context, fitToItem(context, candidate));
  const likeness = ({ entry }: EntryVerdict): number => countSharedNumbers(entry, context.installed.version ?? "");
  // Each of an author's entries clears the item, but that of its own branch shows why.
  const [clearing] = listClearing(judged).sort(
    (a, b) => rankSource(a.entry) - rankSource(b.entry) || likeness(b) - likeness(a),
  );
  const overruled = judged.filter((one) => one.verdict !== "clear" && !hasNoVersions(one)).map(({ entry }) => entry);
  return { entry: clearing?.entry ?? own, isOtherRelease: clearing === undefined, overruled };
}

/** The most leading numbers that an end of a range has in common with a version. */
function countSharedNumbers({ ranges }: MatchedEntry, version: string): number {
  const own = readNumbers(version);
  const ends = ranges.map(({ min, max }) => readNumbers(max ?? min ?? ""));
  return own.filter((_, last) => ends.some((end) => own.slice(0, last + 1).every((n, at) => n === end[at]))).length;
}

function fitToItem(context: Context, { flaw, entries }: Candidate): Candidate {
  const { version } = context.installed;
  const renumbered = entries.map((entry) => context.renumber(readProse(entry, version)));
  return { flaw, entries: fitToEdition(renumbered, context) };
}

/** The verdict of each entry that counts, the most trusted first. */
function judgeEach(context: Context, candidate: Candidate): EntryVerdict[] {
  const counts = ({ entry, verdict }: EntryVerdict): boolean =>
    entry.matchedBy !== "other_vendor" || verdict === "affected";
  const literal = judgeEntries(context, candidate.entries).filter(counts);
  const judged = checkAgainstHistory(literal, context, candidate.flaw);
  return judged.sort((a, b) => rankSource(a.entry) - rankSource(b.entry));
}

function judgeTogether(context: Context, candidate: Candidate): Verdict | null {
  const judged = judgeEach(context, candidate);
  const cleared = listClearing(judged);
  const hits = judged.filter((one) => one.verdict === "affected").flatMap((hit) => verdictOnHit(hit, cleared, context));
  const surest = hits.find(({ verdict }) => verdict === "affected") ?? hits[0];
  if (surest) return surest;
  const doubts = judged.filter((one) => one.verdict === "unknown");
  const open = doubts.filter((unsure) => !cleared.some((clearing) => settles(clearing, unsure)));
  const doubt = open.find((one) => !hasNoVersions(one)) ?? open[0];
  return doubt ? makeVerdict(doubt, context) : checkText(context, candidate, cleared);
}
