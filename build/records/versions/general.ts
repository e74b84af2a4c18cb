import { remembering } from "../remember.js";
import { compareDigits, compareLists, compareValues, MAX_VERSION_LENGTH, type Order } from "./order.js";

// Vendors' own spellings. A version is a release number followed by labelled parts: 22.7R2.4 is 22.7, then R 2.4.
// Wherever two readings would give different orders, the answer is null. Libraries take 1.1.1k for 1.1.1.

type PartKind = "release" | "preview" | "letter" | "patch" | "build" | "other";

export interface VersionPart {
  kind: PartKind;
  label: string;
  numbers: string[];
}

const PREVIEW_STAGES = ["dev", "alpha", "beta", "milestone", "pre", "rc"];
const PATCH_LABELS = new Set("- p h sp u r s cu su mr fp rev post cp ru pl sr ifix fix".split(" "));
/** Words that say nothing about order: 5.3.1.RELEASE is 5.3.1. */
const SILENT_LABELS = new Set(["final", "ga", "release", "stable", "lts"]);
const LABEL_SPELLINGS = new Map([
  ["snapshot", "dev"],
  ["nightly", "dev"],
  ["preview", "pre"],
  ["cr", "rc"],
  ["patch", "p"],
  ["hf", "h"],
  ["hotfix", "h"],
  ["update", "u"],
  ["upd", "u"],
  ["revision", "rev"],
]);
/** These mean a preview only directly before a number: 1.0b2, but not 1.0b. */
const SHORT_STAGES = new Map([
  ["a", "alpha"],
  ["b", "beta"],
  ["m", "milestone"],
]);

const COMMIT = /^(?=.*[a-f])[0-9a-f]{7,64}$/;
const SHAPE = /^[a-z]{0,8}[-_.]?\d[a-z0-9 ._~,()-]*$/;
const WILDCARD = /\.x(?![a-z0-9])/;
const PART = /([^a-z0-9]*)([a-z]*)([^a-z0-9]*)(\d+(?:\.\d+)*)?/g;

function normalise(version: string): string {
  return version
    .trim()
    .toLowerCase()
    .replace(/^(?:version|ver|v)[ .]*(?=\d)/, "")
    .replace(/\+security-(?=\d)/, "p")
    .replace(/\+[a-z0-9.-]+$/, "")
    .replace(/service pack/g, "sp")
    .replace(/cumulative update/g, "cu")
    .replace(/(?<=\d)\((\d[\d.]*)\)(?=\d)/g, ".$1.")
    .replace(/(?<=\d)\((\d[\d.]*)([a-z]*)\)/g, ".$1$2");
}

function labelledPart(word: string, numbers: string[], attached: boolean, hasTrains: boolean): VersionPart {
  const [first] = numbers;
  if (first === undefined && attached && /^z*[a-z]$/.test(word)) return { kind: "letter", label: word, numbers };
  const isBuild = word === "build" || (word === "b" && /^(?:0\d|\d{3})/.test(first ?? ""));
  if (isBuild) return { kind: "build", label: "build", numbers };
  const stage = first === undefined || hasTrains ? undefined : SHORT_STAGES.get(word);
  const label = stage ?? LABEL_SPELLINGS.get(word) ?? (word || "-");
  if (PREVIEW_STAGES.includes(label)) return { kind: "preview", label, numbers };
  return { kind: PATCH_LABELS.has(label) ? "patch" : "other", label, numbers };
}

function readParts(version: string): VersionPart[] | null {
  const text = normalise(version);
  if (!SHAPE.test(text) || COMMIT.test(text) || WILDCARD.test(text)) return null;
  // In Cisco's 15.2(4)M3 the letter names a train, not a milestone.
  const hasTrains = /\d\(\d/.test(version);
  const parts: VersionPart[] = [];
  for (const [, before, word = "", , digits] of text.matchAll(PART)) {
    const numbers = digits?.split(".") ?? [];
    if (numbers.length === 0 && (word === "" || SILENT_LABELS.has(word))) continue;
    if (parts.length === 0) parts.push({ kind: "release", label: word, numbers });
    else parts.push(labelledPart(word, numbers, before === "", hasTrains));
  }
  return parts;
}

const rememberedParts = remembering(readParts);

/** The parts of a version, or null for a commit, a wildcard or prose. */
export function parseGeneral(version: string): readonly VersionPart[] | null {
  return version.length > MAX_VERSION_LENGTH ? null : rememberedParts(version);
}

function compareNumbers(a: string[], b: string[]): Order {
  return compareLists(a, b, (left = "0", right = "0") => compareDigits(left, right));
}

/** Whether a version is counted, or named after a year or a day. Exchange 2019 and Exchange 15.2 have no order. */
function numbering({ numbers: [first = ""] }: VersionPart): "count" | "year" | "day" {
  if (/^(?:199|20[0-4])\d$/.test(first)) return "year";
  return first.length >= 6 ? "day" : "count";
}

/** 1.05 is after 1.1 as two numbers, and before it as a decimal. */
function decimalsDisagree(a: string[], b: string[]): boolean {
  if (a.length !== 2 || b.length !== 2 || a[0] !== b[0]) return false;
  const [left = "", right = ""] = [a[1], b[1]];
  if (!/^0\d/.test(left) && !/^0\d/.test(right)) return false;
  return compareDigits(left, right) * compareValues(Number(`0.${left}`), Number(`0.${right}`)) < 0;
}

/** The 20 of 7.1.0-20 may be a fourth number or a revision, so it has no order with 7.1.0.10. */
function dashMayBeDot([release, next]: readonly VersionPart[], [other, otherNext]: readonly VersionPart[]): boolean {
  if (release === undefined || other === undefined || next?.label !== "-" || otherNext?.label === "-") return false;
  const shared = other.numbers.slice(0, release.numbers.length);
  return compareNumbers(release.numbers, shared) === 0 && compareNumbers(shared, other.numbers) !== 0;
}

/** Build 19045 is not after 10.0.19041, nor is the 45292 that a spreadsheet makes of a date. */
function isBareBuild({ numbers }: VersionPart, { numbers: other }: VersionPart): boolean {
  const digits = ([first = ""]: string[]): number => first.length;
  return numbers.length === 1 && digits(numbers) >= 4 && other.length > 1 && digits(other) <= 2;
}

function releasesAreComparable(a: readonly VersionPart[], b: readonly VersionPart[]): boolean {
  const [left] = a;
  const [right] = b;
  if (left === undefined || right === undefined) return false;
  if (left.label !== right.label || numbering(left) !== numbering(right)) return false;
  if (isBareBuild(left, right) || isBareBuild(right, left)) return false;
  return !decimalsDisagree(left.numbers, right.numbers) && !dashMayBeDot(a, b) && !dashMayBeDot(b, a);
}

/** Where a part puts a version, against the same version without it. */
function side(part: VersionPart | undefined): Order | null {
  if (part === undefined) return 0;
  if (part.kind === "preview") return -1;
  return part.kind === "letter" || part.kind === "patch" ? 1 : null;
}

function compareParts(a: VersionPart | undefined, b: VersionPart | undefined): Order | null {
  if (a !== undefined && b !== undefined && a.kind === b.kind) {
    if (a.label === b.label) return compareNumbers(a.numbers, b.numbers);
    if (a.kind === "letter") return compareValues(a.label, b.label);
    return a.kind === "preview"
      ? compareValues(PREVIEW_STAGES.indexOf(a.label), PREVIEW_STAGES.indexOf(b.label))
      : null;
  }
  const [left, right] = [side(a), side(b)];
  return left === null || right === null || left === right ? null : compareValues(left, right);
}

function isZero(parts: readonly VersionPart[]): boolean {
  return parts.length === 1 && parts.every((part) => compareNumbers(part.numbers, []) === 0);
}

/** Up to four small numbers with no leading zero, as most versions are. None of the doubts above can apply to them. */
const PLAIN = /^(?:0|[1-9]\d{0,2})(?:\.(?:0|[1-9]\d{0,2})){0,3}$/;

/** A number that sorts as a plain version does. Null for any other version. */
export const plainValue = remembering((version) =>
  PLAIN.test(version)
    ? version.split(".").reduce((sum, part, index) => sum + Number(part) * 1000 ** (3 - index), 0)
    : null,
);

export function compareGeneral(a: string, b: string): Order | null {
  const [first, second] = [plainValue(a), plainValue(b)];
  return first !== null && second !== null ? compareValues(first, second) : compareSpellings(a, b);
}

function compareSpellings(a: string, b: string): Order | null {
  const left = parseGeneral(a);
  const right = parseGeneral(b);
  if (left === null || right === null) return null;
  // Zero is the start of every numbering.
  if (!isZero(left) && !isZero(right) && !releasesAreComparable(left, right)) return null;
  const release = compareNumbers(left[0]?.numbers ?? [], right[0]?.numbers ?? []);
  return release || compareLists(left.slice(1), right.slice(1), compareParts);
}
