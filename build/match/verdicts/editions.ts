import { nameWords } from "../../records/names.js";
import { isEveryVersion } from "../../records/ranges.js";
import { remembering } from "../../records/remember.js";
import { makeInterval } from "../../records/versions/intervals.js";
import type { ComparedEntry, ComparedRange } from "../../records/versions/own-order.js";
import type { MatchedEntry } from "../flaw.js";
import { readEntryEdition } from "../software/edition.js";
import { findBranchInName, guessBranch, isOnBranch } from "./branches.js";
import { isSameNumbering } from "./numbering.js";
import type { Context } from "./verdict.js";

// One name finds all of a product's kinds: "Office" finds Office 2016 and Office for Mac, and "WinCC" finds "WinCC V7.2
// and earlier". What an entry's name adds is a part of its range.

/** "Version 21H1", "6", "V2", "22h2" or "1809", but not an update, whose ranges take in earlier ones. */
const NUMBERED_EDITION = / (?:version (\w+)|(?<!update |pack )v?(\d{1,2}(?:\.\d+)*|\d\dh[12]|1[5-9][01]\d))$/i;
const VERSION_IN_NAME =
  / (v|versions? )?(\d+(?:\.\d+)*)(\.x)?(?: (?:and|or) (?:(earlier|prior|older|below|before)|(later|newer|above|higher)))?$/i;

const spaced = (text: string): string => ` ${nameWords(text).join(" ")} `;
const isNamedByItem = (words: string, { names }: Context): boolean =>
  names.some(({ product = "" }) => spaced(product).includes(spaced(words)));

/** The versions that a product's name stands for. `isSure`: the number cannot be a model's, as in "Router V2.0". */
const readNamedVersions = remembering((product) => {
  const [, mark, number, wildcard, earlier, later] = VERSION_IN_NAME.exec(product.replaceAll("_", " ")) ?? [];
  if (number === undefined) return null;
  const branch = { operator: null, version: `${number}.x` };
  const range = makeInterval(earlier ? null : branch, later ? null : branch, "general");
  const dots = number.split(".").length - 1;
  const isDotted = dots > 1 || (mark !== undefined && dots === 1 && !number.endsWith(".0"));
  return range && { range, number, isSure: isDotted || Boolean(earlier ?? later ?? wildcard) };
});

/** Every version of "WinCC V7.4" is every 7.4.x, and "Teamcenter V14.0: before V14.0.1" says nothing of 13.3. */
function boundByName(entry: MatchedEntry, context: Context): MatchedEntry {
  const named = readNamedVersions(entry.product ?? "");
  if (named === null) return entry;
  // An item that is itself named "Gate V2.0", and runs 5.1, shows the number to be a model's.
  const isModel = isNamedByItem(named.number, context) || isNamedByItem(`v${named.number}`, context);
  const isVersion = !isModel && (named.isSure || (context.history.namesBranches && findBranchInName(entry)));
  const bound = (range: ComparedRange): ComparedRange => {
    if (isEveryVersion(range)) return isVersion ? named.range : range;
    const isWithin = range.min === null && findBranchInName(entry) !== undefined && isOnBranch(range.max, named.number);
    return isWithin ? { ...range, min: named.number, min_inclusive: true } : range;
  };
  return { ...entry, ranges: entry.ranges.map(bound) };
}

/** Whether the range is the "V7.3 and newer" of a name. */
export function isOpenByName({ product }: ComparedEntry, range: ComparedRange): boolean {
  return range.max === null && range === readNamedVersions(product ?? "")?.range;
}

/** The item's year, unless its vendor's branches tell the editions apart. */
const findYear = ({ installed, convention }: Context): number | undefined =>
  convention.branch ? undefined : installed.edition.year;

/** Whether an entry is surely about another platform, or about an edition that the item's has replaced. */
function isForAnother(entry: ComparedEntry, context: Context): boolean {
  const { platforms, year } = readEntryEdition(entry);
  const { edition, version } = context.installed;
  if (year !== undefined && year < (findYear(context) ?? year)) return true;
  if (platforms.length === 0) return false;
  if (edition.platforms.length > 0) return !platforms.some((platform) => edition.platforms.includes(platform));
  // Office for Mac has a numbering of its own.
  const isOtherNumbering = ({ max }: ComparedRange): boolean =>
    max !== null && guessMajor(max) === guessMajor(version) && !isSameNumbering(max, version ?? "");
  return !platforms.includes("windows") && entry.ranges.length > 0 && entry.ranges.every(isOtherNumbering);
}

const guessMajor = (version: string | null): number => Number.parseInt(version ?? "", 10);

/** The entries that may be about the item's own edition, each bounded by the version in its name. */
export function fitToEdition(entries: MatchedEntry[], context: Context): MatchedEntry[] {
  const yearOf = (entry: ComparedEntry): number | undefined => readEntryEdition(entry).year;
  const year = findYear(context);
  const listsOwnYear = year !== undefined && entries.some((entry) => yearOf(entry) === year);
  return entries.flatMap((entry) => {
    if (entry.purl !== null || entry.source === "kev") return entry;
    const isOtherYear = listsOwnYear && (yearOf(entry) ?? year) !== year;
    return isOtherYear || isForAnother(entry, context) ? [] : boundByName(entry, context);
  });
}

/** The name "Office" also finds Office Online Server, whose `<16.0.10417` says nothing of Office 2010, at 14.0. */
function isOtherRole({ product }: ComparedEntry, { max }: ComparedRange, context: Context): boolean {
  const { edition, version } = context.installed;
  const role = / (server|viewer|client|agent) $/.exec(spaced(product ?? ""))?.[1];
  if (role === undefined || edition.year === undefined || isNamedByItem(role, context)) return false;
  return guessMajor(max) !== guessMajor(version);
}

/** Whether a range that holds the item's version is for a platform or an edition that the item does not show to be its own. */
export function mayBeOtherEdition(entry: ComparedEntry, range: ComparedRange, context: Context): boolean {
  const { version, edition } = context.installed;
  const { product } = entry;
  const { platforms, year } = readEntryEdition(entry);
  // Lists of software seldom say "for Windows".
  const isPlatformOpen = platforms.length > 0 && !platforms.includes("windows") && edition.platforms.length !== 1;
  if (isPlatformOpen && context.history.hasSeveralPlatforms) return true;
  if (year !== undefined && year > (findYear(context) ?? year)) return true;
  const branch = guessBranch(version);
  if (branch !== undefined && branch === guessBranch(range.max)) return false;
  if (isOtherRole(entry, range, context)) return true;
  if (range === readNamedVersions(product ?? "")?.range) return false;
  const [whole = "", named, numbered] = NUMBERED_EDITION.exec(product?.replaceAll("_", " ") ?? "") ?? [];
  const number = named ?? numbered;
  if (number === undefined || isOnBranch(version, number)) return false;
  // "Gate V2: before 3.4" is about a model.
  if (/^ v\d/i.test(whole) && !isEveryVersion(range)) return false;
  return !isNamedByItem(number, context) && !isNamedByItem(whole, context);
}
