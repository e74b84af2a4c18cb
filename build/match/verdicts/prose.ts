import { listExclusiveEnds } from "../../records/fixes.js";
import { nameWords } from "../../records/names.js";
import { parseVersionRange } from "../../records/ranges.js";
import { readUnranged } from "../../records/unranged.js";
import { compareWithBound } from "../../records/versions/contains.js";
import { before, leadingNumbers } from "../conventions/convention.js";
import type { MatchedEntry } from "../flaw.js";
import { readNumbers } from "./numbering.js";
import type { Context } from "./verdict.js";

// Text that cannot be read as ranges may still show where they end. Whatever "Fixed in gate 4.15.11, gate 4.16.6" says
// of 4.16.2, it leaves out 4.18.

/** "From 2.0 before 2.4". It may end at a preview of its start: `>=2.2.0 <2.2.0b8`. */
const SPAN = /(?:>=?|\bfrom|\bsince) ?v?(\d[\w.-]*),? (?:<=?|before|to|through|until|up to|prior to) ?v?(\d[\w.-]*)/gi;
/** Phrases that leave no end open, despite their words. */
const HARMLESS = /\ball (?:versions )?(?=before|prior|below|<)|\(status unknown\)/gi;
/** With any of these, the versions may go on past the last that is named. */
const OPEN_END =
  /[>≥≧*+…]|\.\.\.|<=? ?(?!v?\d)[^ =]|\b(?:from|since|starting|after|later|above|newer|higher|greater|onwards?|forward|beyond|subsequent|following|more|still|no|un(?:fixed|patched)|partial\w*|incomplete\w*|and up|all|any|every|other|not|except|latest|current|master|main|unspecified|unknown|see|etc|possibl\w+|probabl\w+|least|tested|introduced)\b/i;

/** With none of these, any word that is not understood may leave the end open. */
const CLOSED_END =
  /[<≤≦]|\b(?:before|prior|earlier|older|below|lower|less|previous|to|upto|through|thru|until|fix\w*|patched)\b/i;
/** "Before 9.1.1c and 9.2.0" gives a fix for each branch. */
const LIST_OF_FIXES =
  /^(?:all )?(?:versions )?(?:before|prior to) (?:versions? )?(v?\d[\w.-]*(?:(?:,| and|, and) v?\d[\w.-]*)+)$/i;

const findLine = leadingNumbers(2);

/** The entry with the ranges that its text has for this version, once the product's own name is out of the way. */
export function readProse(entry: MatchedEntry, version: string | null): MatchedEntry {
  const stated = entry.ranges.length === 0 && entry.purl === null ? readUnranged(entry) : undefined;
  if (stated?.kind !== "text" || version === null) return entry;
  const names = [entry.product, entry.vendor].flatMap((name) => (name && !/\d/.test(name) ? `${name} ` : []));
  const text = names.reduce((rest, name) => rest.replaceAll(name, ""), stated.text).replace(/\.$/, "");
  const fixes = LIST_OF_FIXES.exec(text)?.[1]?.split(/,? and |, /) ?? [];
  const own = fixes.filter((fix) => findLine(fix) === findLine(version)).map((fix) => before(fix));
  const ranges = own.length === 1 ? own : text !== stated.text && parseVersionRange(text);
  return ranges ? { ...entry, ranges, fixed_in: [...(entry.fixed_in ?? []), ...listExclusiveEnds(ranges)] } : entry;
}

/** Whether the item's name stands before a version, as in "Gate versions before 2.1". */
function namesProduct(text: string, { names }: Context): boolean {
  const words = ` ${nameWords(text).join(" ")}`
    .replace(/ (?:versions?|before|prior|to)(?= )/g, "")
    .replace(/ v?\d+/g, " #");
  return names.some(({ product = "" }) => words.includes(` ${nameWords(product).join(" ")} #`));
}

/** Whether it has only versions, the item's name and labels: "Gate 4.2 LTS, Gate 4.3 CD". */
function isBareList(text: string, { names }: Context): boolean {
  const own = names.flatMap(({ vendor = "", product = "" }) => nameWords(`${vendor} ${product} and version versions`));
  return nameWords(text.replace(/\bv?\d[\w.-]*(?: [A-Z]{2,3}\b)?/g, " ")).every((word) => own.includes(word));
}

/** Whether the item is past every version that an entry's text names, and they are its product's, not some library's. */
export function isPastProse(text: string, context: Context): boolean {
  const { version, upstream } = context.installed;
  if (version === null || upstream !== null || context.mismatch !== undefined) return false;
  const closed = text.replace(SPAN, (whole, start, end) =>
    compareWithBound(start, end) === -1 || end.startsWith(start) ? end : whole,
  );
  if (!CLOSED_END.test(text) && !isBareList(text, context)) return false;
  if (OPEN_END.test(closed.replace(HARMLESS, ""))) return false;
  const words = closed.split(/[^\w.-]+/).filter((word) => /\d/.test(word));
  const named = words.map((word) => word.replace(/(?:\.x){0,3}\.?$/i, ""));
  const own = readNumbers(version);
  const isPassed = (other: string): boolean => {
    const numbers = readNumbers(other);
    // 4.0 may stand for all of 4.0.x.
    return compareWithBound(version, other) === 1 && (numbers.length > 2 || numbers.some((one, at) => one !== own[at]));
  };
  const isOwn = (other: string): boolean => {
    const [major = 0, ...rest] = readNumbers(other);
    return rest.length > 0 && (major === own[0] || context.history.hasMajor(major));
  };
  return named.length > 0 && named.every(isPassed) && (named.some(isOwn) || namesProduct(text, context));
}
