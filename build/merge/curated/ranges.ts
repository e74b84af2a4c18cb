import { groupBy } from "../../group.js";
import { productKey, vendorKey } from "../../records/names.js";
import { formatVersionRange } from "../../records/ranges.js";
import type { Affected } from "../../records/schemas.js";
import { quote } from "../../records/text.js";
import { readUnranged } from "../../records/unranged.js";
import { inOwnOrder } from "../../records/versions/own-order.js";
import { isCovered } from "../../records/versions/range-sets.js";
import type { Report } from "../report.js";
import type { Identified } from "./identities.js";

// A curated entry adds to what the sources say of its product, so that a slip cannot clear a vulnerable version.

/** The imported entries that no curated one replaces. */
export function keepUnreplaced(imported: Affected[], curated: Affected[]): Affected[] {
  const replacing = curated.filter(({ replace }) => replace);
  if (replacing.length === 0) return imported;
  const findReplacing = sameProductFinder(replacing);
  return imported.filter((entry) => findReplacing(entry).length === 0);
}

/** Whether the curator has not said if this entry adds or replaces. */
export function isUndecided({ replace }: Affected): boolean {
  return replace === undefined;
}

/** Names each entry that leaves out imported versions, since its curator may believe them to be cleared. */
export function warnOfVersionsLeftOut(
  { id, given: { affected = [] }, placeOf }: Identified<{ affected?: Affected[] }>,
  imported: Affected[],
  report: Report,
): void {
  const findOwn = sameProductFinder(affected);
  const leftOutBy = new Map<Affected, string[]>();
  for (const entry of keepUnreplaced(imported, affected)) {
    const own = findOwn(entry);
    const versions = own.length > 0 ? listLeftOut(entry, own) : [];
    for (const each of own) leftOutBy.set(each, [...(leftOutBy.get(each) ?? []), ...versions]);
  }
  for (const [index, entry] of affected.entries()) {
    const leftOut = leftOutBy.get(entry) ?? [];
    if (!isUndecided(entry) || leftOut.length === 0) continue;
    report.warn(
      placeOf(["affected", index]),
      `${id}: the entry for ${entry.product} leaves out imported versions (${quote([...new Set(leftOut)].join(" || "))}), ` +
        "which still count; set replace: true to drop them, or replace: false to keep them",
    );
  }
}

function listLeftOut(imported: Affected, own: Affected[]): string[] {
  const { ranges, versionRange } = inOwnOrder(imported);
  if (own.some((entry) => entry.versionRange === versionRange)) return [];
  if (ranges.length === 0) return versionRange && readUnranged(imported).kind === "text" ? [versionRange] : [];
  const ownRanges = own.flatMap((entry) => entry.ranges);
  return ranges.filter((range) => !isCovered(range, ownRanges)).map((range) => formatVersionRange([range]));
}

/** Gives those of `entries` that are about an entry's product: by purl where both have one, or else by name. */
function sameProductFinder(entries: Affected[]): (entry: Affected) => Affected[] {
  const byPurl = groupBy(entries, ({ purl }) => purl?.toLowerCase() ?? []);
  const byName = groupBy(entries, ({ vendor, product }) => (product === null ? [] : productKey(vendor, product)));
  return ({ vendor, product, purl }) => {
    const namesakes = product === null ? [] : (byName.get(productKey(vendor, product)) ?? []);
    const isSameVendor = (other: Affected): boolean =>
      vendor === null || other.vendor === null || vendorKey(vendor) === vendorKey(other.vendor);
    return [
      ...(purl === null ? [] : (byPurl.get(purl.toLowerCase()) ?? [])),
      ...namesakes.filter((other) => (purl === null || other.purl === null) && isSameVendor(other)),
    ];
  };
}
