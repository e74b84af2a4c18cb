import { groupBy } from "../group.js";
import { formatCounted } from "../progress.js";
import { type Coverage, soleKey, trackerKey } from "../records/coverage.js";
import { type Distro, findDistribution, formatRelease } from "../records/distributions.js";
import { findFile, type Item, isSubject } from "./inventory/item.js";
import { NAMED_PURL_TYPES } from "./software/identify.js";
import type { Software } from "./software/software.js";
import type { Target } from "./software/targets.js";
import type { Unchecked } from "./unchecked.js";

// Which distributions and ecosystems the feed has no data for, so that its silence is not taken for safety.

/** A release of a Linux distribution that an inventory has packages of. */
export interface CheckedRelease {
  /** Such as `debian-12`. */
  release: string;
  packages: number;
  /** How many the feed has for it. With none, it is not covered. */
  advisories: number;
  /** How many of the packages have no known source package, by which the advisories go. Their flaws may be missed. */
  without_source: number;
}

const countItems = (targets: Target[]): number => targets.reduce((sum, { items }) => sum + items.length, 0);

/** A release whose advisories stop so many years before its distribution's is taken for retired. */
const RETIRED_YEARS = 2;

const LIST_COMMANDS: Record<string, string> = {
  deb: "match /var/lib/dpkg/status instead",
  apk: "match /lib/apk/db/installed instead",
  rpm: "list them with rpm -qa --qf '%{NAME}-%{EPOCHNUM}:%{VERSION}-%{RELEASE} %{SOURCERPM}\\n'",
};

export function describeUncovered(distro: Distro): string {
  const isRolling = findDistribution(distro.name)?.numbers === 0;
  if (distro.release === undefined && !isRolling)
    return `the inventory does not say which release of ${distro.name || "which distribution"} this is`;
  return `the feed does not cover ${formatRelease(distro)}`;
}

function adviseUncovered(distro: Distro): string {
  const distribution = findDistribution(distro.name);
  if (distribution === undefined) return "sealfeed has no advisories for this distribution";
  if (distro.release === undefined && distribution.numbers > 0)
    return "give the purls a qualifier such as ?distro=debian-12";
  return "its publisher can add it to sources.osv.distributions";
}

/** Why a release that has advisories may still lack many. */
function findRetirement(distro: Distro, coverage: Coverage): string | undefined {
  const keys = [...coverage.keys()].filter((key) => key.startsWith(`${distro.name}-`));
  // A key such as `debian-10/2022` says that the release has advisories for CVEs of that year.
  const findLastYear = (start: string): number =>
    Math.max(0, ...keys.filter((key) => key.startsWith(start)).map((key) => Number(key.split("/")[1]) || 0));
  const [ownYear, lastYear] = [findLastYear(`${formatRelease(distro)}/`), findLastYear("")];
  if (ownYear > 0 && lastYear - ownYear >= RETIRED_YEARS) {
    return `its advisories end with flaws of ${ownYear}, where other releases' go on to ${lastYear}`;
  }
  const isDropped = !coverage.has(trackerKey(distro)) && keys.some((key) => key.endsWith("/tracker"));
  return isDropped ? "its security tracker lists other releases but not this one" : undefined;
}

const listSourceless = (targets: Target[], unmatched: ReadonlySet<Target>): Target[] =>
  targets.filter(
    (target) => target.software.system?.isCovered && target.software.system.guess && unmatched.has(target),
  );

function* warnOfRelease(targets: [Target, ...Target[]], unmatched: ReadonlySet<Target>, coverage: Coverage) {
  const { system } = targets[0].software;
  if (system === undefined) return;
  const { distro, isCovered } = system;
  const count = (own: Target[]): string => formatCounted(countItems(own), "package");
  if (!isCovered) {
    yield `NOT CHECKED: ${count(targets)}, since ${describeUncovered(distro)}. No finding does not mean safe; ${adviseUncovered(distro)}`;
    return;
  }
  const release = formatRelease(distro);
  const gap = findRetirement(distro, coverage);
  if (gap) yield `${release} seems to be retired: ${gap}. Newer flaws in its ${count(targets)} are not found`;
  const sourceless = listSourceless(targets, unmatched);
  if (sourceless.length === 0) return;
  const command = LIST_COMMANDS[findDistribution(distro.name)?.type ?? ""];
  yield `${release}'s advisories name source packages, which the inventory lacks, so flaws in ${count(sourceless)} may be missed; ${command}`;
}

/** `unmatched` are the targets that no record names. */
export function checkCoverage(targets: Target[], unmatched: ReadonlySet<Target>, coverage: Coverage) {
  const byRelease = groupBy(targets, ({ software: { system } }) => (system ? formatRelease(system.distro) : []));
  return {
    distributions: [...byRelease].map(([release, own]) => ({
      release,
      packages: countItems(own),
      advisories: coverage.get(release) ?? 0,
      without_source: countItems(listSourceless(own, unmatched)),
    })),
    warnings: [...byRelease.values()].flatMap((own) => [...warnOfRelease(own, unmatched, coverage)]),
  };
}

/** A sentence for a report. */
export function describeCheckedRelease({ release, packages, advisories }: CheckedRelease): string {
  const outcome =
    advisories > 0
      ? `checked against the feed's ${formatCounted(advisories, "advisory", "advisories")} for it`
      : "NOT CHECKED, since the feed does not cover it";
  return `${release}: ${formatCounted(packages, "package")} ${outcome}.`;
}

interface FeedData {
  coverage: Coverage;
  /** Whether any vulnerability names a product. */
  hasProducts: boolean;
}

function explainUncovered({ system, packages: [key] }: Software, feed: FeedData): string | undefined {
  if (system?.isCovered === false) return `${describeUncovered(system.distro)}; ${adviseUncovered(system.distro)}`;
  if (system) {
    const signs = findRetirement(system.distro, feed.coverage);
    return signs && `the feed no longer covers ${formatRelease(system.distro)}: ${signs}`;
  }
  const ecosystem = key?.replace(/\/.*/, "");
  if (ecosystem !== undefined && feed.coverage.has(soleKey(ecosystem))) return undefined;
  if (ecosystem !== undefined && !NAMED_PURL_TYPES.includes(ecosystem)) {
    return `the feed does not cover ${ecosystem} packages; if OSV has them, its publisher can name them in sources.osv.ecosystems and import osv`;
  }
  return feed.hasProducts
    ? undefined
    : "the feed has no vulnerability records of products; its publisher can import cve";
}

/** The items that the feed does not cover, each with the reason. An SBOM's subject is checked by its parts. */
export function findUncovered(targets: Target[], feed: FeedData): Map<Item, string> {
  const parts = targets.flatMap(({ items }) => items).filter((item) => !isSubject(item));
  const withParts = new Set(parts.map(findFile));
  return new Map(
    targets.flatMap(({ software, items }) => {
      const reason = explainUncovered(software, feed);
      if (reason === undefined) return [];
      return items.filter((item) => !(isSubject(item) && withParts.has(findFile(item)))).map((item) => [item, reason]);
    }),
  );
}

/** One entry for each file and reason. */
export function listUncovered(uncovered: Map<Item, string>): Unchecked[] {
  const entries = [...uncovered].map(([item, reason]) => ({ place: findFile(item) ?? "the inventory", reason }));
  const groups = groupBy(entries, ({ place, reason }) => `${place}\n${reason}`);
  return [...groups.values()].map((group) => {
    const [{ place, reason }] = group;
    return { code: "not_covered", place, count: group.length, reason };
  });
}
