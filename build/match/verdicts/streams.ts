import { isTrackerId } from "../../records/coverage.js";
import { type Distro, formatDistro, readPurlDistro } from "../../records/distributions.js";
import { compareVersions } from "../../records/versions/compare.js";
import { dropEpoch } from "../../records/versions/distributions.js";
import { type EntryVerdict, unknown } from "./verdict.js";

// Within one release, a distribution fixes a flaw once for each stream (line of builds): the main one, paid extended
// support, FIPS, each version of a module, and each product that ships its own copy. A build is judged only by its own
// stream's fix: nodejs 18.19 by that of the module nodejs:18, and not by the 20.11 of nodejs:20.

/** Paid support that continues the main line, such as Ubuntu Pro and RHEL EUS. Its fixes apply to ordinary builds. */
const EXTENSION = /^(?:pro|ltss|espos|bcl|eus|aus|e4s|tus|els|mission-critical)$/;
/** Streams whose builds are marked in their versions, as `3.0.2-0ubuntu1.10+Fips1` is. They say nothing of other builds. */
const SPECIAL = /fips|^sig$/;

/**
 * Why an entry may be about a build, the surest reason first. Only the entries with the best reason are used.
 * - `named`: the item's distro names the entry's stream.
 * - `special`: the build and the fix have the same mark, such as FIPS.
 * - `product`: both have the mark of a product that ships its own copy, such as OpenShift's `rhaos`. Only a doubt.
 * - `main`: the entry is for the main line or its paid support.
 * - `possible`: it is for another module, or for a product whose builds have no mark. Only a doubt.
 */
const RELEVANCES = ["named", "special", "product", "main", "possible"] as const;
type Relevance = (typeof RELEVANCES)[number];

interface Build {
  version: string;
  distro: Distro;
}

const findFix = ({ entry }: EntryVerdict): string => entry.ranges.at(-1)?.max ?? "";
const findDistro = ({ entry }: EntryVerdict): Distro | undefined => readPurlDistro(entry.purl);

/** What marks a build as not the main line's: `+Fips1`, `.cloud`, OpenShift's `rhaos`, or the `eap` of `el8eap`. */
function findFlavour(text: string): string | undefined {
  return /fips|cloud$|rhaos|jbcs|\.ep\d|(?<=\.el\d\d?)[a-z]+/i.exec(text)?.[0].toLowerCase();
}

/** The 4 of `el9_4` or `module+el9.4.0`. */
const findMinor = (version: string): string | undefined => /(?:\.el\d+_|module[+_]el\d+\.)(\d+)/.exec(version)?.[1];

/** Whether a fix and a build are of the same module stream, as 18.20.1 and 18.19.0 are of nodejs:18, or both of none. */
function isSameModule(judged: EntryVerdict, { version }: Build): boolean {
  const fix = findFix(judged);
  const [fixIsModule, isModule] = [fix.includes(".module"), version.includes(".module")];
  if (!fixIsModule || !isModule) return fix === "" || fixIsModule === isModule;
  const stream = judged.entry.module?.split(":")[1];
  // A stream such as container-tools:rhel8 moves on from version to version.
  if (stream !== undefined && !/^\d/.test(stream)) return true;
  const isOn = (own: string, start: string): boolean => `${dropEpoch(own).replace("-", ".")}.`.startsWith(`${start}.`);
  return isOn(version, stream !== undefined && isOn(fix, stream) ? stream : (/\d+/.exec(dropEpoch(fix))?.[0] ?? ""));
}

const isMainLine = (stream: string | undefined): boolean => stream === undefined || EXTENSION.test(stream);

/** Undefined if the entry is surely for other builds, as EUS 9.2 is for an `el9_4` build. */
function findRelevance(judged: EntryVerdict, build: Build): Relevance | undefined {
  const { stream, minor } = findDistro(judged) ?? {};
  const isOwnMinor = minor === undefined || minor === (build.distro.minor ?? findMinor(build.version));
  if (stream !== undefined && !isOwnMinor) return undefined;
  if (stream !== undefined && stream === build.distro.stream && isSameModule(judged, build)) return "named";
  if (stream === undefined || isMainLine(stream)) return isSameModule(judged, build) ? "main" : "possible";
  const flavour = findFlavour(build.version);
  if (flavour !== (stream.includes("fips") ? "fips" : findFlavour(findFix(judged)))) return undefined;
  if (SPECIAL.test(stream)) return flavour === undefined ? undefined : "special";
  if (!isMainLine(build.distro.stream)) return undefined;
  return flavour === undefined ? "possible" : "product";
}

/** Turns a hit in a stream that may not be the build's into a doubt that names the stream. */
function toDoubt(judged: EntryVerdict): EntryVerdict {
  if (judged.verdict !== "affected") return judged;
  const { entry, range } = judged;
  const { module, versionRange } = entry;
  const distro = findDistro(judged);
  const subject = isMainLine(distro?.stream)
    ? `${module ?? "another stream"}, not for this build's`
    : `${distro && formatDistro(distro)}; if that is yours, give it as the distro`;
  const reason = `${entry.advisory ?? "the record"} lists ${versionRange} for ${subject}`;
  return { ...unknown("other_release", reason, range), entry };
}

/** Puts first the fix to recommend: a free one before a paid one, then one for the build's minor release, then the highest. */
function compareFixes(a: EntryVerdict, b: EntryVerdict, { version }: Build): number {
  const rank = (judged: EntryVerdict): number =>
    2 * Number(findDistro(judged)?.stream !== undefined) + Number(findMinor(findFix(judged)) !== findMinor(version));
  const order = compareVersions(findFix(b), findFix(a), a.entry.ranges[0]?.scheme ?? "general");
  // Fixes that have no order keep the record's.
  return rank(a) - rank(b) || (order ?? 0);
}

function chooseOwn(own: EntryVerdict[], build: Build): EntryVerdict[] {
  // A build at `-5.el9_2` that has the backport for 9.2 is fixed, although the main line's fix, `-8.el9_4`, is higher.
  const minor = findMinor(build.version);
  const backports = own.filter(
    (one) =>
      minor !== undefined &&
      findMinor(findFix(one)) === minor &&
      isMainLine(findDistro(one)?.stream) &&
      isSameModule(one, build),
  );
  if (backports.length > 0 && backports.every(({ verdict }) => verdict === "clear")) return backports;

  const relevances = own.map((one) => findRelevance(one, build));
  const best = RELEVANCES.find((relevance) => relevances.includes(relevance));
  const chosen = own.filter((_, at) => best !== undefined && relevances[at] === best);
  const agree = new Set(chosen.map(({ verdict }) => verdict)).size === 1;
  if (best === "product" || best === "possible" || (best === "special" && !agree)) return chosen.map(toDoubt);
  // An announcement (USN-…) gives one version for several flaws. The tracker (UBUNTU-CVE-…) has this flaw's own.
  const tracked = chosen.filter((one) => isTrackerId(one.entry.advisory ?? "") && findFix(one) !== "");
  return (tracked.length > 0 ? tracked : chosen).toSorted((a, b) => compareFixes(a, b, build));
}

/** Of the entries by the distribution that built an item, keeps those of its stream. */
export function chooseStreams(
  judged: EntryVerdict[],
  version: string | null,
  distro: Distro | undefined,
): EntryVerdict[] {
  const own = distro ? judged.filter(findDistro) : [];
  if (distro === undefined || own.length === 0) return judged;
  return [...judged.filter((one) => !own.includes(one)), ...chooseOwn(own, { version: version ?? "", distro })];
}
