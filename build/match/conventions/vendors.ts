import { isSingleVersion, parseVersionRange } from "../../records/ranges.js";
import { readUnranged } from "../../records/unranged.js";
import type { ComparedEntry } from "../../records/versions/own-order.js";
import { before, type Correction, leadingNumbers, unlessEmpty, upTo } from "./convention.js";

// The `correctRanges` of most vendors. Many read a sentence that the vendor itself words the same way in every record.

const listMatches = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map(([whole, part]) => part ?? whole);
const findSentence = (description: string, pattern: RegExp): string =>
  pattern.exec(description.replace(/\s+/g, " "))?.[1] ?? "";

const APPLE_PRODUCTS = ["macOS", "iOS", "iPadOS", "tvOS", "watchOS", "visionOS", "Safari", "Xcode"];

/** Apple's ranges drop the third number, so that a fix in 18.1.1 reads `<18.1`. Its text has the true fixes. */
export function correctApple({ product }: ComparedEntry, description: string): Correction {
  const name = (product ?? "")
    .replace(/iphone.os/i, "iOS")
    .replace(/_os(?:_x)?$/, "os")
    .replaceAll("_", " ");
  const own = APPLE_PRODUCTS.filter((candidate) => new RegExp(`\\b${candidate}\\b`, "i").test(name));
  if (own.length === 0) return undefined;
  const sentence = findSentence(description, /\bissues? (?:is|was|are|were) fixed in (.*?)(?:\. |$)/i);
  const fixes = listMatches(sentence, new RegExp(`\\b(?:${own.join("|")})(?: [A-Z][a-z]+)* (\\d+(?:\\.\\d+)*)`, "g"));
  return unlessEmpty(
    [...new Set(fixes)].toSorted((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10)).map((fix) => before(fix)),
  );
}

/** "This vulnerability affects Firefox < 131, Firefox ESR < 128.3, Firefox ESR < 115.16", where ranges run together. */
export function correctMozilla({ product, source }: ComparedEntry, description: string): Correction {
  const name = /^(?:firefox(?: esr)?|thunderbird)$/i.exec(product?.replace("_", " ") ?? "")?.[0];
  if (name === undefined) return undefined;
  // The NVD has one name for every platform and channel, so its ranges do not show a flaw to be only the app's.
  if (source === "nvd") return /affects Firefox for (?:iOS|Android) < [\d.]+\.?$/.test(description) ? [] : undefined;
  const fixes = listMatches(description, new RegExp(`\\b${name} < (\\d+(?:\\.\\d+)*)`, "gi"));
  return unlessEmpty(fixes.toReversed().map((fix) => before(fix)));
}

/** Adobe's range names one of the branches in "versions 2.4.7-p2, 2.4.6-p7 and earlier are affected". */
export function correctAdobe({ source }: ComparedEntry, description: string): Correction {
  const sentence = findSentence(description, /^[^.]*? versions? (\d.*?) (?:are|is) (?:affected|impacted)\b/);
  if (source !== "cna" || !/and (?:earlier|below|prior)/.test(sentence)) return undefined;
  const lasts = listMatches(sentence, /\d+(?:(?:\.\d+)+(?:-[a-z]+-?\d+)*|u\d+| update \d+)/gi);
  return unlessEmpty(lasts.map((last) => upTo(last)));
}

/** Acrobat's Classic releases (24.001.30123) branch off its Continuous line (24.002.20991), and start at 30000. */
export function findAcrobatBranch(version: string): string | undefined {
  const year = /^(\d\d)\.\d+\.3\d{4}/.exec(version)?.[1];
  return year && `${year}.001.30000`;
}

export function correctAcrobat(entry: ComparedEntry, description: string): Correction {
  return startAtBranch(findAcrobatBranch)({ ...entry, ranges: correctAdobe(entry, description) ?? entry.ranges });
}

/** Oracle names only the newest update of each line of Java. Those before it have the flaw too. */
export function correctJava({ ranges, source }: ComparedEntry, description: string): Correction {
  const sentence = findSentence(description, /\baffected (?:are|is) .*?\bJava SE: ?(.*?)(?:;|\. |$)/);
  const named = listMatches(sentence, /\b\d+(?:u\d+|(?:\.\d+)*)(?![\w.]*-perf)(?!\w|\.\d)/g);
  const listed = ranges.every(isSingleVersion) ? ranges.flatMap(({ max }) => max ?? []) : [];
  const lasts = source !== "nvd" && sentence !== "" ? named : listed.filter((version) => !version.endsWith("-perf"));
  // CISA's bare 1.8.0 names no update.
  if (source === "adp" && lasts.some((last) => /^[5-8]$/.test(last))) return [];
  return unlessEmpty(lasts.map((last) => upTo(last, leadingNumbers(1)(last))));
}

/** MySQL has long-term lines (5.7, 8.0), and innovation releases that lead up to the next one (8.1 to 8.4). */
export function findMysqlBranch(version: string): string | undefined {
  const [major, minor] = leadingNumbers(2)(version)?.split(".").map(Number) ?? [];
  if (major === undefined) return undefined;
  if (major > 8) return `${major}.0`;
  return major === 8 && minor !== 0 ? "8.1" : `${major}.${minor}`;
}

/** For ranges, such as Oracle's "8.4.2 and prior", that reach back to the start of their branch and no further. */
export function startAtBranch(branch: (version: string) => string | undefined): (entry: ComparedEntry) => Correction {
  return ({ ranges }) =>
    unlessEmpty(
      ranges.map((range) => {
        const start = range.min === null && range.max !== null ? branch(range.max) : undefined;
        return start === undefined ? range : { ...range, min: start, min_inclusive: true };
      }),
    );
}

/** FIPS and NDcPP appliances have builds of their own, from 13.1-37.100 and 12.1-55.100 on. */
export function findNetscalerBranch(version: string): string | undefined {
  return /^(13\.1-37|12\.1-55)\.\d{3}/.exec(version)?.[1] ?? leadingNumbers(2)(version);
}

/** Citrix writes "13.1, less than 49.13" for "13.1 before 13.1-49.13". */
export function correctNetscaler({ versionRange }: ComparedEntry): Correction {
  const parts = (versionRange ?? "")
    .split(/ \|\| |; /)
    .map((part) => /^>=(\d\d\.\d)\D* <(?:\1-)?(\d+\.\d+)$/.exec(part));
  if (!parts.every((part) => part !== null)) return undefined;
  return parts.map(([, release = "", build]) => {
    const fix = `${release}-${build}`;
    const branch = findNetscalerBranch(fix);
    return before(fix, branch === release ? release : `${branch}.100`);
  });
}

/** Reads each clause of a list alone, for a vendor who is known to give one clause to a branch. */
function readClauses(text: string, separator: RegExp): Correction {
  const clauses = text.split(separator).map((clause) => parseVersionRange(clause));
  return clauses.every((clause) => clause !== null) ? clauses.flat() : undefined;
}

/** Before 2023 Fortinet wrote prose: "FortiOS 6.0.10 and below, 5.6 and below". There, 5.6 is all of 5.6.x. */
export function correctFortinet({ product, ranges, versionRange, source }: ComparedEntry): Correction {
  const name = /\bforti\w+$/i.exec(product ?? "")?.[0];
  if (source === "nvd" || name === undefined || versionRange === null) return undefined;
  const prose = versionRange.replace(new RegExp(`^(?:fortinet )?${name} `, "i"), "");
  return (ranges.length > 0 ? ranges : readClauses(prose, /[,;] (?:and )?/))?.map((range) => {
    const [, major, minor] = (range.max_inclusive && /^(\d+)\.(\d+)$/.exec(range.max ?? "")) || [];
    return major === undefined ? range : before(`${major}.${Number(minor) + 1}`, range.min);
  });
}

/** Junos OS Evolved ends a branch that gets no fix with `21.1*-EVO`. */
export function correctJunos({ ranges, versionRange }: ComparedEntry): Correction {
  if (ranges.length > 0 || !versionRange?.includes("*")) return undefined;
  return readClauses(versionRange.replace(/-evo/gi, "").replaceAll("*", ".*"), /; /);
}

/** Ivanti's "22.6R2 up to 22.6R2" means that release and all before it. */
export function correctIvanti(entry: ComparedEntry): Correction {
  if (entry.ranges.length > 0 || entry.source !== "cna") return undefined;
  const stated = readUnranged(entry);
  return stated.kind === "text" ? stated.possibleEnds?.map((last) => upTo(last)) : undefined;
}

/** Atlassian's closing sentence is right where a range has a typo, such as 8.20.0 for 8.2.0. */
export function correctAtlassian({ source }: ComparedEntry, description: string): Correction {
  const sentence = findSentence(description, /The affected versions are (.*?)(?:\. |\.?$)/);
  return source === "cna" && sentence !== "" ? readClauses(sentence, /, (?:and )?| and /) : undefined;
}
