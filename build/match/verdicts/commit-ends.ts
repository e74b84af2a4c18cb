import { compareVersions } from "../../records/versions/compare.js";
import { type Candidate, isGuess } from "../flaw.js";
import { readNumbers } from "./numbering.js";
import type { Verdict } from "./verdict.js";

// Where a Go program's releases are not its module's versions, advisories give the fix as a pseudo-version, which holds a
// commit's date and hash: 0.0.0-20250521183405-c7a69034. Go sorts that before every release, so "before that commit" would
// clear Grafana 11.0.0, which is a year older. Such a release stays in doubt until another record shows it to be newer.

const COMMIT = /^0\.0\.0-(\d{4})(\d\d)(\d\d)\d{6}-/;

/** The day in a pseudo-version; undefined for any other version. */
function findCommitTime(version: string | null): number | undefined {
  const [, year, month, day] = COMMIT.exec(version ?? "") ?? [];
  return year === undefined ? undefined : Date.parse(`${year}-${month}-${day}`);
}

/**
 * Whether the version came out after `time`. If a record of July 2025 is fixed in 11.6.3 and 12.0.2, then 12.0.2 has every
 * commit of May 2025. So it must be at or past all the fixes of some record that is no older than `time`.
 */
function isReleasedSince(version: string, time: number, all: readonly Candidate[]): boolean {
  return all.some(({ flaw, entries }) => {
    const fixes = entries.flatMap(({ fixed_in = [] }) => fixed_in);
    const releases = fixes.filter((fix) => !COMMIT.test(fix));
    // A record may have no date, and then a commit among its fixes gives one.
    const isLater = [flaw.knownBy, ...fixes.map(findCommitTime)].some((known) => (known ?? 0) >= time);
    return isLater && releases.length > 0 && releases.every((fix) => (compareVersions(version, fix, "go") ?? -1) >= 0);
  });
}

/** For a flaw whose ranges clear the version: the doubt `commits` if they all end at commits that it may lack, else null. */
export function checkCommitEnds(
  version: string | null,
  { entries }: Candidate,
  all: readonly Candidate[],
): Verdict | null {
  const entry = entries.find((one) => !isGuess(one) && one.ranges[0]?.scheme === "go");
  // A 0.x or 1.x is most likely the module's own tag, made after its untagged commits, so Go's order is right for it.
  if (entry === undefined || version === null || (readNumbers(version)[0] ?? 0) < 2) return null;
  const stated = entry.matchedBy === "purl" ? entries.filter(({ matchedBy }) => matchedBy === "purl") : entries;
  const times = stated.flatMap(({ ranges }) => ranges).map(({ max }) => findCommitTime(max));
  if (!times.every((time) => time !== undefined) || isReleasedSince(version, Math.max(...times), all)) return null;
  const reason = `the record names its fix only as a commit, ${entry.ranges.at(-1)?.max}, which ${version} may lack`;
  return { verdict: "unknown", doubt: "commits", reason, range: null, entry };
}
