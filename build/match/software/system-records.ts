import type { Coverage } from "../../records/coverage.js";
import { formatRelease, readPurlDistro } from "../../records/distributions.js";
import { packageKey } from "../../records/packages.js";
import type { Candidate, MatchedEntry } from "../flaw.js";
import { findUpstreamVersion } from "./builds.js";
import { markNamesakes } from "./owners.js";
import type { DistroPackage, Software, SourceGuess } from "./software.js";
import { guessSources } from "./source-names.js";
import type { SystemPackage } from "./system-package.js";

// Which records are about a package of a Linux distribution.

/** A release keeps a package at one upstream version, or at least on one branch such as 3.0. */
const findLine = (version: string): string => /^\d+(?:\.\d+)?/.exec(findUpstreamVersion(version))?.[0] ?? "";

export function identifySystem(
  found: SystemPackage,
  version: string | null,
  coverage: Coverage,
): { system: DistroPackage; packages: string[] } {
  const { distro, prefix, name, source, sourceVersion, namesSources } = found;
  const toKey = (own: string): string => `${prefix}/${own}`.toLowerCase();
  const line = findLine(version ?? "");
  const isGuessed = namesSources && source === undefined;
  const guess = isGuessed ? { binary: name, line, packages: guessSources(name, line).map(toKey) } : undefined;
  // Where binaries are named, the source's entry counts too if the two are numbered alike.
  const names = namesSources ? [source ?? name] : [name, sourceVersion === undefined ? (source ?? name) : name];
  return {
    system: {
      distro: { name: distro.name, release: distro.release },
      isCovered: coverage.has(formatRelease(distro)),
      guess,
    },
    packages: [...names.map(toKey), ...(guess?.packages ?? [])],
  };
}

function filterEntries(candidates: Candidate[], isKept: (entry: MatchedEntry) => boolean): Candidate[] {
  return candidates
    .map((one) => (one.entries.every(isKept) ? one : { flaw: one.flaw, entries: one.entries.filter(isKept) }))
    .filter(({ entries }) => entries.length > 0);
}

function confirms(entry: MatchedEntry, { binary, line }: SourceGuess): boolean {
  if (entry.binaries) return entry.binaries.includes(binary);
  return entry.ranges.some(({ max }) => max !== null && findLine(max) === line);
}

/** Whether a distribution's entry is about the software. Any other entry passes. */
function isOwnRelease(entry: MatchedEntry, { system, builtFor }: Software): boolean {
  const own = readPurlDistro(entry.purl);
  if (own === undefined) return true;
  const distro = system?.distro ?? builtFor;
  // By name alone, a vendor's CSAF document may be all that tells of a flaw. A distribution's whole export is noise.
  if (distro === undefined) return entry.source !== "osv";
  const isOwn = system ? entry.matchedBy === "purl" : own.name === distro.name;
  return isOwn && (own.release === undefined || distro.release === undefined || own.release === distro.release);
}

/** Whether the feed does not cover a package's Linux release, and only upstream's records name the package. */
export function lacksDistroAdvisories({ system }: Software, candidates: readonly Candidate[]): boolean {
  return (
    system?.isCovered === false &&
    !candidates.some(({ entries }) => entries.some(({ matchedBy }) => matchedBy === "purl"))
  );
}

/** Leaves out what is said of other distributions and releases, and of sources that were wrongly guessed. */
export function selectCandidates(candidates: Candidate[], software: Software): Candidate[] {
  const guess = software.system?.guess;
  const inRelease = filterEntries(candidates, (entry) => isOwnRelease(entry, software));
  if (guess === undefined) return markNamesakes(inRelease, software);
  const findKey = (entry: MatchedEntry): string => packageKey(entry.purl ?? "") ?? "";
  const evidence = inRelease.flatMap(({ entries }) => entries).filter((entry) => confirms(entry, guess));
  const confirmed = new Set(evidence.map(findKey));
  return filterEntries(inRelease, (entry) => !guess.packages.includes(findKey(entry)) || confirmed.has(findKey(entry)));
}
