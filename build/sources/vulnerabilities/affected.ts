import { groupBy } from "../../group.js";
import { keepFixes } from "../../records/fixes.js";
import { formatVersionRange } from "../../records/ranges.js";
import type { Affected, VersionRange } from "../../records/schemas.js";
import { sortedSet } from "../../records/text.js";
import { formatCommits } from "../../records/unranged.js";
import { rangeContains } from "../../records/versions/contains.js";
import { isBefore } from "../../records/versions/range-sets.js";

/** What a source says about the versions of one product. All are empty if it names none. */
export interface Versions {
  ranges: VersionRange[];
  /** Statements that could not be read, as written. */
  unread: string[];
  commits: string[];
  fixed: string[];
  unaffected: VersionRange[];
}

export type Product = Pick<Affected, "vendor" | "product" | "purl" | "cpes"> & {
  /** Keeps apart the packages of one product, whose versions have nothing to do with each other. */
  part?: string;
  versions: Versions;
};

type Author = Pick<Affected, "source" | "provider">;

export interface AffectedProducts {
  affected: Affected[];
  fixed_versions: string[];
}

export function makeVersions(known: Partial<Versions> = {}): Versions {
  return { ranges: [], unread: [], commits: [], fixed: [], unaffected: [], ...known };
}

/** One entry for each product, and a second one for whatever could not be read. */
export function makeAffected(products: Product[], author: Author): AffectedProducts {
  const groups = [
    ...groupBy(products, ({ vendor, product, purl, part }) => [vendor, product, purl, part].join("\n")).values(),
  ];
  const affected = groups.flatMap((group) => makeEntries(group, author));
  return { affected: distinctEntries(affected), fixed_versions: listFixes(affected) };
}

/** The fixes of all these products in one list. */
export function listFixes(entries: Affected[]): string[] {
  return [...new Set(entries.flatMap(({ fixed_in = [] }) => fixed_in))];
}

/** Of entries that say the same, the first, with the CPEs and fixes of them all. */
export function distinctEntries(entries: Affected[]): Affected[] {
  if (entries.length < 2) return entries;
  const keyOf = ({ vendor, product, purl, versionRange }: Affected): string =>
    `${vendor}\n${product}\n${purl}\n${versionRange}`.toLowerCase();
  return [...groupBy(entries, keyOf).values()].map((group) => {
    if (group.length === 1) return group[0];
    const fixes = group.some(({ fixed_in }) => fixed_in) && { fixed_in: listFixes(group) };
    return { ...group[0], cpes: sortedSet(group.flatMap((entry) => entry.cpes)), ...fixes };
  });
}

function makeEntries(group: [Product, ...Product[]], { source, provider }: Author): Affected[] {
  const [{ vendor, product, purl }] = group;
  const cpes = sortedSet(group.flatMap((member) => member.cpes));
  const named = group.flatMap(({ versions }) => versions.fixed);
  const ranges = distinctRanges(
    group.flatMap(({ versions }) => versions.ranges.map((range) => endAtFixedBuild(range, versions.fixed))),
  );
  const entry = (versionRange: string | null, own: VersionRange[] = []): Affected => {
    const fixed_in = own.length > 0 ? keepFixes(named, own) : [];
    return { vendor, product, versionRange, ranges: own, purl, cpes, source, provider, fixed_in };
  };
  const unread = [...new Set(group.flatMap(({ versions }) => versions.unread))];
  const commits = [...new Set(group.flatMap(({ versions }) => versions.commits))];
  const entries = ranges.length > 0 ? [entry(formatVersionRange(ranges), ranges)] : [];
  const unaffected = group.flatMap(({ versions }) => versions.unaffected);
  // Another platform's entry may call affected what this one clears, and then `ranges` decide.
  if (entries[0] && unaffected.length > 0) entries[0].unaffected = distinctRanges(unaffected);
  if (unread.length > 0 && entries[0]?.versionRange !== "*") entries.push(entry(unread.join("; ")));
  // Release ranges say the same as the commits, in a form that can be matched.
  if (commits.length > 0 && ranges.length === 0) entries.push(entry(formatCommits(` ${commits.join(" || ")}`)));
  return entries.length > 0 ? entries : [entry(null)];
}

/** "Up to 7.14.3" takes in every build of 7.14.3, but not from the one that the source calls fixed. */
function endAtFixedBuild(range: VersionRange, fixes: string[]): VersionRange {
  const { max, max_inclusive, scheme } = range;
  const build = max_inclusive && fixes.find((fix) => isBefore(max, fix, scheme) && rangeContains(range, fix));
  return build ? { ...range, max: build, max_inclusive: false } : range;
}

function distinctRanges(ranges: VersionRange[]): VersionRange[] {
  const byText = new Map(ranges.map((range) => [formatVersionRange([range]), range]));
  const all = byText.get("*");
  return all ? [all] : joinTouching([...byText.values()]);
}

/** `>=8.0.0 <8.0.1 || >=8.0.1 <8.0.2` is `>=8.0.0 <8.0.2`. */
function joinTouching(ranges: VersionRange[]): VersionRange[] {
  const joined: VersionRange[] = [];
  for (const range of ranges) {
    const last = joined.at(-1);
    const touches = range.min !== null && range.min === last?.max && range.min_inclusive && !last.max_inclusive;
    if (touches && range.min !== range.max)
      joined.splice(-1, 1, { ...last, max: range.max, max_inclusive: range.max_inclusive });
    else joined.push(range);
  }
  return joined;
}
