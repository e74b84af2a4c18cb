import { remembering } from "../remember.js";
import { compareVersions } from "./compare.js";
import { parseGeneral, plainValue } from "./general.js";
import { compareDigits, compareValues, type Order } from "./order.js";
import type { ComparedRange, ComparedScheme } from "./own-order.js";
import { dropRemarks } from "./printed.js";

/** `7.2.4 build 1396`, `7.2.4,build1396`, `22.7R2 (build 3431)`, and the local part of `2.1.0+cpu`. */
const NAMED_BUILD = /(?:[ ,._(-]+|(?<=\d))(?:build[ ._:-]*\d|b0\d|b\d{3}).*$|\+.*$/i;
/** The 1396 of `7.2.4.1396` or `7.2.4-1396 HF1`. A single digit there is more often a fix, as in 3.1.2.1. */
const NUMBERED_BUILD = /^(v?\d+(?:\.\d+){2,}?)[.-]\d{2,}( [a-z].*)?$/i;
/** A bound that is only a build's number, and no year. */
const BARE_BUILD = /^(?:build ?)?(?!(?:199|20[0-4])\d$)(\d{4,})$/i;
/** A service pack or a maintenance release is the next number: 20.0 MR3 is 20.0.3, and 7.5 SP2 Update 13 is 7.5.2.13. */
const COUNTED_LABELS = /^(v?\d+\.\d+)[ _-]?(?:sp|mr)[ -]?(\d+)(?:[ _-](?:update|upd)[ _]?(\d+))?$/i;

const withoutNamedBuild = remembering((version) => version.replace(NAMED_BUILD, ""));

/** Java says 1.8.0_391 of itself, where Oracle's records say 8u391. */
function spellLike(bound: string, version: string): string {
  if (/^[5-8]u\d/i.test(bound)) return version.replace(/^1\.([5-8])\.0_(?=\d)/, "$1u");
  return /^1\.[5-8]\.0[_-](?:update_?)?\d/i.test(bound)
    ? version.replace(/^([5-8])u(?=\d)/i, "1.$1.0-update")
    : version;
}

/** Orders a version and a bound in a vendor's own way. */
export type OrderWithBound = (version: string, bound: string) => Order | null;

/** Whether `labelled` has a label where `dotted` goes on in numbers: 7.0.3 may or may not be 7.0 U3. */
function labelMayBeDot(labelled: string, dotted: string): boolean {
  const [release, label] = parseGeneral(labelled) ?? [];
  if (release === undefined || label?.kind !== "patch" || label.numbers.length === 0) return false;
  if (label.label === "-" && parseGeneral(dotted)?.[1]?.label === "-") return false;
  const [numbers, own] = [parseGeneral(dotted)?.[0]?.numbers.map(Number) ?? [], release.numbers.map(Number)];
  return own.every((number, index) => numbers[index] === number) && numbers.slice(own.length).some(Boolean);
}

/** Undefined unless the bound is a build's number alone, and the version ends in one like it: 16.0.37977 and 39169. */
function compareBuilds(version: string, bound: string): Order | undefined {
  const other = BARE_BUILD.exec(bound)?.[1];
  const own = other && /(?:\.\d+\.|build )(\d+)$/.exec(version)?.[1];
  return other && own?.length === other.length ? compareDigits(own, other) : undefined;
}

/** Where one of the two has a label in place of the other's number. */
function compareLabelWithNumber(a: string, b: string): Order | null {
  const [left = "", right = ""] = [a, b].map((text) => text.replace(COUNTED_LABELS, "$1.$2.0$3"));
  // The 30729 of 3.5.30729 is a build, and no service pack.
  return (left === a && right === b) || /\.\d{3}/.test(`${a} ${b}`) ? null : compareVersions(left, right, "general");
}

/** Compares a version with a bound. A bound that names no build stands for every build of its version. */
export function compareWithBound(version: string, stated: string, scheme: ComparedScheme = "general"): Order | null {
  if (scheme !== "general") {
    const dropsBuild = scheme === "pep440" && withoutNamedBuild(stated) === stated;
    return compareVersions(dropsBuild ? withoutNamedBuild(version) : version, stated, scheme);
  }
  // Most are plain, and with no fourth number neither can name a build.
  const [own, other] = [plainValue(version), plainValue(stated)];
  if (own !== null && other !== null && own % 1000 === 0) return compareValues(own, other);
  return version.includes("\n") ? compareSpelt(version, stated) : rememberedOrder(`${version}\n${stated}`);
}

/** A product's records repeat their bounds, so the same two are compared many times. */
const rememberedOrder = remembering((pair) => {
  const joint = pair.indexOf("\n");
  return compareSpelt(pair.slice(0, joint), pair.slice(joint + 1));
});

function compareSpelt(version: string, stated: string): Order | null {
  const bound = dropRemarks(stated);
  const byBuild = compareBuilds(version, bound);
  if (byBuild !== undefined) return byBuild;
  if (withoutNamedBuild(bound) !== bound) return compareVersions(dropRemarks(version), bound, "general");
  const whole = spellLike(bound, withoutNamedBuild(dropRemarks(version)));
  const [, numbers, labels = ""] = NUMBERED_BUILD.exec(whole) ?? [];
  const lacksBuild = numbers?.split(".").length === parseGeneral(bound)?.[0]?.numbers.length;
  const release = numbers !== undefined && lacksBuild && !/-\d/.test(bound) ? numbers + labels : whole;
  if (labelMayBeDot(release, bound) || labelMayBeDot(bound, release)) return compareLabelWithNumber(release, bound);
  return compareVersions(release, bound, "general");
}

/** Whether a version is the bound with a patch level added, as 9.3p1 is to 9.3. */
function addsPatchTo(version: string, bound: string): boolean {
  const parts = parseGeneral(version) ?? [];
  if (parts.length !== 2 || parts[1]?.kind !== "patch" || parseGeneral(bound)?.length !== 1) return false;
  return compareVersions(parts[0]?.numbers.join(".") ?? "", bound, "general") === 0;
}

function reachesMin(version: string, range: ComparedRange, compare: typeof compareWithBound): boolean | null {
  if (range.min === null) return true;
  const order = compare(version, range.min, range.scheme);
  return order === null ? null : order > 0 || (order === 0 && range.min_inclusive);
}

function withinMax(version: string, range: ComparedRange, compare: typeof compareWithBound): boolean | null {
  if (range.max === null) return true;
  const order = compare(version, range.max, range.scheme);
  if (order === null) return null;
  // "Through 9.3" is as often meant to include 9.3p1 as to be fixed by it.
  if (order > 0 && range.max_inclusive && range.scheme === "general" && addsPatchTo(version, range.max)) return null;
  return order < 0 || (order === 0 && range.max_inclusive);
}

/** Whether a version lies in a range. Null when that cannot be told; one bound that rules it out is enough. */
export function rangeContains(range: ComparedRange, version: string, order?: OrderWithBound): boolean | null {
  const fromBelow = reachesMin(version, range, order ?? compareWithBound);
  if (fromBelow === false) return false;
  const fromAbove = withinMax(version, range, order ?? compareWithBound);
  return fromAbove === true ? fromBelow : fromAbove;
}
