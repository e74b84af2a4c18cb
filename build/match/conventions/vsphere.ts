import { isSingleVersion } from "../../records/ranges.js";
import { compareValues, type Order } from "../../records/versions/order.js";
import type { ComparedEntry } from "../../records/versions/own-order.js";
import { before, type Correction } from "./convention.js";

// One vSphere release has three names: 7.0 U3l in advisories, 7.0.3.01400 on vCenter's appliance, and a build number.

/** To `7.0 U3p build 23307199`, or `7.0 U3 patch 01400`. */
export const VSPHERE_REWRITES: [RegExp, string][] = [
  [/^esxi?(\d)(\d)(?:(u\d[a-z]*))?-(\d{7,})$/i, "$1.$2 $3 build $4"],
  [/[ ,(-]+(?:(?:release)?build[ :-]*)?(\d{7,})\)?$/i, " build $1"],
  [/^(\d\.\d)\.(\d)\.(\d{5})\b/, "$1.$2 patch $3"],
  [/^([78]\.0)\.([1-9])(?= |$|[a-z])/, "$1 U$2"],
  [/^(\d\.\d)\.0(?= )/, "$1"],
  [/^(\d\.\d)[ _-]*(?:update[ _]?|u|-)(?=\d)/i, "$1 U"],
];

const RELEASE = /^(\d+(?:\.\d)?)(?:\.0)?(?: U(\d))?([a-z]*)(?: patch (\d+))?(?: build (\d+))?$/i;

/** The letter of each vCenter patch number, by hundreds: 7.0.3.00500 is 7.0 U3d. A dash is a number never used. */
const PATCH_LETTERS: Record<string, string> = {
  "7.0 U2": "ab-cd",
  "7.0 U3": "abc-defg-hijklmnopqrst",
  "8.0 U1": "abcd",
  "8.0 U2": "abcd",
  "8.0 U3": "abcd",
};

interface Release {
  version: number;
  /** Undefined for 6.x, whose number does not show its update. */
  update: number | undefined;
  /** The patch's letter; empty for the update itself, and undefined if only a number is given. */
  letter: string | undefined;
  /** A letter that the patch is known to come after. */
  after: string | undefined;
  build: number | undefined;
}

function readRelease(text: string): Release | null {
  const [, version, update, written = "", patch, build] = RELEASE.exec(text) ?? [];
  if (version === undefined) return null;
  const isNumbered = patch !== undefined || build !== undefined;
  const letters = PATCH_LETTERS[`${version} U${update}`] ?? "";
  const hundreds = Math.floor(Number(patch) / 100);
  const known = hundreds === 0 ? "" : /[a-z]/.exec(letters.charAt(hundreds - 1) || "-")?.[0];
  return {
    version: Number(version),
    update: update === undefined && isNumbered && Number(version) < 7 ? undefined : Number(update ?? 0),
    // ESXi's security-only patch U3sq is the twin of U3q.
    letter: written.toLowerCase().replace(/^s(?=[a-z])/, "") || (isNumbered ? patch && known : ""),
    after: hundreds > letters.length ? letters.at(-1) : undefined,
    build: build === undefined ? undefined : Number(build),
  };
}

export function orderVsphere(version: string, bound: string): Order | null {
  const [own, other] = [readRelease(version), readRelease(bound)];
  if (own === null || other === null) return null;
  if (own.version !== other.version) return compareValues(own.version, other.version);
  const isFirstOfUpdate = other.letter === "" && other.build === undefined;
  if (own.update === undefined || other.update === undefined) return other.update === 0 && isFirstOfUpdate ? 1 : null;
  if (own.update !== other.update) return compareValues(own.update, other.update);
  if (own.build !== undefined && other.build !== undefined) return compareValues(own.build, other.build);
  if (own.letter !== undefined && other.letter !== undefined) return compareValues(own.letter, other.letter);
  if (isFirstOfUpdate || (own.after && other.letter && other.letter <= own.after)) return 1;
  // A build with no letter, such as ESXi80U3-24022510, is its update's first release.
  return own.letter === undefined ? null : compareValues(own.letter, "");
}

export function findVsphereBranch(version: string): string | undefined {
  const release = readRelease(version);
  if (release === null) return undefined;
  return release.version < 7 ? release.version.toFixed(1) : `${release.version.toFixed(1)} U${release.update}`;
}

/** A bare 7.0 is a line that gets no fix. */
export function correctVsphere({ ranges, source }: ComparedEntry): Correction {
  if (source === "nvd" || ranges.length === 0) return undefined;
  return ranges.map((range) => {
    const [, major, minor] = (isSingleVersion(range) && /^(\d)\.(\d)$/.exec(range.min ?? "")) || [];
    return major === undefined ? range : before(`${major}.${Number(minor) + 1}`, range.min);
  });
}
