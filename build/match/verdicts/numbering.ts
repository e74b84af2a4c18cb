import { remembering } from "../../records/remember.js";
import { quote } from "../../records/text.js";
import { compareVersions } from "../../records/versions/compare.js";
import { parseGeneral } from "../../records/versions/general.js";
import type { ComparedScheme } from "../../records/versions/own-order.js";
import { looksLikeSpreadsheetDate } from "../../records/versions/spreadsheet.js";

// Any two numbers have an order, so a version outside the ranges may only be written in another way: 17763.5329 is
// "after" 10.0.17763.5576. A version can be cleared only if it is numbered like those that the records give.

/** Why a version cannot be placed among its product's. */
export interface NumberingMismatch {
  reason: string;
  /** A `short` one may be an old version just as it stands, so a range that holds it still counts. */
  kind: "date" | "scale" | "short";
}

/** How far a product's first number may leap past those in its records, as macOS did from 15 to 26. */
export const isWithinScale = (number: number, known: number): boolean => number <= 5 * known + 30;
/** The share of its neighbours that must be as short as a version, for that to be a way of writing them. */
const MIN_SHORT_SHARE = 0.25;
/** Versions of different lengths that lie further apart than this are taken for two products'. */
const MAX_MAJORS_APART = 3;
/** Where fewer than one flaw in so many is near a version, it is a stray. */
const FLAWS_TO_EACH_NEAR = 25;

/** The list is shared. */
export const readNumbers = remembering((version) => parseGeneral(version)?.[0]?.numbers.map(Number) ?? []);

/**
 * Whether two versions may be of one product's numbering, by their shapes alone. 16.0.14334.20570 is not numbered like
 * 5381.1000 or 16.91.24111020, nor 5.5.0 like 12.3.0.6.
 */
export function isSameNumbering(a: string, b: string, scheme: ComparedScheme = "general"): boolean {
  if (scheme !== "general") return compareVersions(a, b, scheme) !== null;
  const [left, right] = [parseGeneral(a)?.[0], parseGeneral(b)?.[0]];
  if (left === undefined || right === undefined || left.label !== right.label) return false;
  const [low = 0, high = 0] = [left, right].map(({ numbers }) => Number(numbers[0])).sort((x, y) => x - y);
  const lengths = [left.numbers.length, right.numbers.length];
  const isOtherLength = lengths[0] !== lengths[1] && Math.min(...lengths) > 2;
  if (!isWithinScale(high, low) || (isOtherLength && high - low > MAX_MAJORS_APART)) return false;
  const widths = left.numbers.map((digits, at) => [digits.length, right.numbers[at]?.length ?? 0]);
  return !widths.some(([own = 0, other = 0]) => Math.min(own, other) > 3 && Math.abs(own - other) > 1);
}

/**
 * Whether a 0.x or 1.x is too far below its product's flaws to be taken for an old release. Any young program or wrapper
 * has such a version: beside WinRAR 5.30 and 7.00, 1.0.0.2 is its context menu's. Many flaws show that, or its length does.
 */
export function isFarBelow(version: string, lowest: number[][]): boolean {
  const numbers = readNumbers(version);
  const [major = 2] = numbers;
  if (major > 1 || lowest.length === 0) return false;
  const near = lowest.filter(([other = 0]) => other - major <= MAX_MAJORS_APART).length;
  return (
    (near + 1) * FLAWS_TO_EACH_NEAR <= lowest.length ||
    (near === 0 && lowest.every(({ length }) => length < numbers.length))
  );
}

/** Whether it has thousands where no known version has even hundreds, like the year in 7.2.2001. */
function isOutOfScale(numbers: number[], known: number[][]): boolean {
  const [first = 0] = numbers;
  if (!known.some(([other = 0]) => isWithinScale(first, other))) return true;
  return numbers.some((number, index) => {
    const others = number >= 1000 ? known.flatMap((other) => other[index] ?? []) : [];
    return others.length > 0 && others.every((other) => other < 100);
  });
}

/** Whether it may have lost some of its numbers, as 2.4 has if it stands for 7.2.4. */
function isCutShort(numbers: number[], known: number[][]): boolean {
  const share = (group: number[][]): number =>
    group.filter((other) => other.length <= numbers.length).length / group.length;
  const begins = (other: number[]): boolean => numbers.every((number, index) => other[index] === number);
  if (share(known) > 0.5 || known.some(begins)) return false;
  const [first = 0] = numbers;
  const highest = known.reduce((most, [other = 0]) => Math.max(most, other), 0);
  const distance = ([other = 0]: number[]): number => Math.abs(other - Math.min(first, highest));
  const sameMajor = known.filter((other) => distance(other) === 0);
  const neighbours = sameMajor.length > 0 ? sameMajor : known.filter((other) => distance(other) === 1);
  return neighbours.length === 0 || share(neighbours) < MIN_SHORT_SHARE;
}

/** Whether a name's two numbers are a branch or a model, as in "MySQL Server 8.0", and not a whole version like 7-Zip's. */
export function isOnlyBranch(version: string, known: readonly string[]): boolean {
  const longer = known.filter((other) => readNumbers(other).slice(2).some(Boolean));
  return /^\d+\.\d+$/.test(version) && 2 * longer.length > known.length;
}

/** `known`: the versions that the records give for the product, the most telling first. */
export function findNumberingMismatch(version: string, known: readonly string[]): NumberingMismatch | undefined {
  if (looksLikeSpreadsheetDate(version) && !known.some(looksLikeSpreadsheetDate)) {
    const reason = `${quote(version)} looks like a date that a spreadsheet made of a version; keep that column as text`;
    return { reason, kind: "date" };
  }
  const numbers = readNumbers(version);
  const others = known.map(readNumbers).filter((other) => other.length > 0);
  if (numbers.length === 0 || others.length === 0) return undefined;
  const advice = `this product's versions, such as ${known[0]}; give it as the product prints it`;
  if (isOutOfScale(numbers, others)) return { reason: `${version} is not numbered like ${advice}`, kind: "scale" };
  if (isCutShort(numbers, others)) return { reason: `${version} has fewer numbers than ${advice}`, kind: "short" };
  return undefined;
}
