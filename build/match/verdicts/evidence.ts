import { formatVersionRange, isEveryVersion, isSingleVersion } from "../../records/ranges.js";
import { quote } from "../../records/text.js";
import { compareVersions } from "../../records/versions/compare.js";
import { rangeContains } from "../../records/versions/contains.js";
import type { ComparedEntry } from "../../records/versions/own-order.js";
import { type Flaw, nameAuthor } from "../flaw.js";
import { isOpenByName } from "./editions.js";
import { isMuchNewer, isMuchOlder } from "./history.js";
import { readNumbers } from "./numbering.js";
import { checkSupport } from "./support.js";
import { type Context, type EntryVerdict, type RangeVerdict, unknown } from "./verdict.js";

// Where a version lies against one record's ranges is not yet a verdict. The product's other records show whether
// the two are numbered alike, whether its branch was supported, and whether it is much newer than the record.

/** A build's number and its revision, as in 10.0.14393.6167. */
const REVISED_BUILD = /^\d+\.\d+\.\d{5}\.\d+$/;
/** In a record from before then, the NVD's "every version" may mean only that it was told of none. */
const OLD_RECORDS_END = Date.UTC(2017, 0);

function checkNumbering(
  judged: EntryVerdict,
  { mismatch, history, installed, convention }: Context,
  flaw: Flaw,
): RangeVerdict | undefined {
  const { entry } = judged;
  if (entry.matchedBy === "purl" || entry.ranges.every(isEveryVersion)) return undefined;
  if (judged.verdict === "unknown") {
    return mismatch?.kind === "date" ? unknown("other_numbering", mismatch.reason) : undefined;
  }
  if (mismatch && !(mismatch.kind === "short" && judged.verdict === "affected"))
    return unknown("other_numbering", mismatch.reason);
  if (judged.verdict === "clear") return undefined;
  const { min, max } = judged.range;
  const isOtherMajor = max !== null && readNumbers(max)[0] !== readNumbers(installed.version ?? "")[0];
  // "Before 5381.1000" has lost the start of its version, and is not after 16.79.
  const [end = 0, own = 0] = [max, installed.version].map((version) => readNumbers(version ?? "")[0]);
  if (end >= 1000 && max?.includes(".") && own > 0 && own < 100) {
    return unknown("other_numbering", `${max} is not numbered like ${installed.version}`, judged.range);
  }
  const version = installed.version ?? "";
  // .NET Framework 3.5.30729 lacks the revision by which `>=3.5.0 <3.5.30729.8973` tells a patched build.
  const lacksRevision = min !== null && REVISED_BUILD.test(max ?? "") && readNumbers(version).length < 4;
  if ((lacksRevision && !convention.branch) || (min === null && history.isFarBelow(version))) {
    return unknown("other_numbering", `${version} is not numbered like ${max}`, judged.range);
  }
  if (min !== null || !isOtherMajor || !history.isOutlier(max, flaw)) return undefined;
  const reason = `the record lists ${formatVersionRange([judged.range])}, but later ones know of no such version`;
  return unknown("other_numbering", reason, judged.range);
}

/** The NVD and CISA leave a range open where they know of no fix, and do not come back to close it. */
function checkOpenRange(judged: EntryVerdict, context: Context, flaw: Flaw): RangeVerdict | undefined {
  const { entry } = judged;
  if (judged.verdict !== "affected" || judged.range.max !== null || flaw.isUnfixed) return undefined;
  const { range } = judged;
  const isLater = isMuchNewer(context.released.rough, flaw);
  if (isLater && isOpenByName(entry, range)) {
    return unknown("whole_branch", `${quote(entry.product ?? "")} may or may not mean a much later version`, range);
  }
  if (isLater && ["nvd", "adp"].includes(entry.source)) {
    return unknown("no_range", `${nameAuthor(entry)} knew of no fix, long before this version came out`, range);
  }
  const isOld = entry.source === "nvd" && isEveryVersion(range) && (flaw.published ?? Infinity) < OLD_RECORDS_END;
  const reason = "the NVD gives this old record no versions";
  return isOld ? { verdict: "unknown", doubt: "no_range", reason, range, isFirm: true } : undefined;
}

/** "SharePoint Server 2019" names no build, but takes in each one that is too old to have the fix. */
function checkYear(
  judged: EntryVerdict,
  { installed, released, convention }: Context,
  flaw: Flaw,
): RangeVerdict | undefined {
  // A guessed branch shows no build's age: every Office since 2016 is 16.0.
  if (!convention.branch) return undefined;
  if (judged.verdict !== "unknown" || !["no_order", "whole_branch"].includes(judged.doubt)) return undefined;
  const range = judged.entry.ranges.find((one) => isSingleVersion(one) && one.max === String(installed.edition.year));
  return range && isMuchOlder(released, flaw) ? { verdict: "affected", range } : undefined;
}

/** Prose names the versions of its day. Where no fix is to come, the later ones have the flaw too. */
function checkUnfixed({ verdict, entry }: EntryVerdict, flaw: Flaw): RangeVerdict | undefined {
  return verdict === "clear" && entry.ranges.length === 0 && flaw.isUnfixed ? unknown("unreadable_range") : undefined;
}

function checkUnlisted(
  { verdict, entry }: EntryVerdict,
  { convention, installed, isPackage }: Context,
): RangeVerdict | undefined {
  if (verdict !== "clear" || convention.listsExactly || isPackage) return undefined;
  const reason = findUnlistedDoubt(entry, installed.upstream ?? installed.version);
  return reason === undefined ? undefined : unknown("unlisted", reason);
}

export function checkAgainstHistory(literal: EntryVerdict[], context: Context, flaw: Flaw): EntryVerdict[] {
  const checkBranch = checkSupport(literal, context, flaw);
  return literal.map((first) => {
    const judged = replaceVerdict(first, checkBranch(first));
    const corrected =
      checkNumbering(judged, context, flaw) ??
      checkUnlisted(judged, context) ??
      checkOpenRange(judged, context, flaw) ??
      checkUnfixed(judged, flaw) ??
      checkYear(judged, context, flaw);
    return replaceVerdict(judged, corrected);
  });
}

function replaceVerdict(judged: EntryVerdict, verdict: RangeVerdict | undefined): EntryVerdict {
  return verdict === undefined ? judged : { ...verdict, entry: judged.entry };
}

/** 7.2 for 7.2.4 and 7.2.4.1; 7 for 7.2. */
function findLine(version: string): string {
  const numbers = readNumbers(version);
  return numbers.slice(0, numbers.length > 2 ? 2 : 1).join(".");
}

/**
 * Why being absent from a list of single versions does not clear this one. "7.1.3, 7.2.4" holds only what was tested,
 * so 7.2.1 stays in doubt. "7.2.1, 7.2.3" is an enumeration, so only the 7.2.2 between them does.
 */
function findUnlistedDoubt(
  { ranges, unaffected, source, versionRange }: ComparedEntry,
  version: string | null,
): string | undefined {
  if (version === null || ["osv", "curated"].includes(source) || !ranges.every(isSingleVersion)) return undefined;
  if (unaffected?.some((range) => rangeContains(range, version))) return undefined;
  const listed = ranges.flatMap(({ max, scheme }) => (scheme === "general" && max !== null ? max : []));
  const own = listed.filter((other) => findLine(other) === findLine(version));
  const has = (group: string[], order: number): boolean =>
    group.some((other) => compareVersions(other, version, "general") === order);
  const listsEveryBuild = new Set(listed.map(findLine)).size < listed.length;
  const isOpen = listsEveryBuild ? has(own, -1) && has(own, 1) : has(own.length > 0 ? own : listed, 1);
  if (!isOpen) return undefined;
  return `the record lists only ${quote(versionRange ?? "")}, which does not show that the earlier ${version} is free of the flaw`;
}
