import { facetKey, packageCve } from "../index/documents.js";
import { startingWith } from "../index/format.js";
import { together, type Work } from "../index/work.js";
import type { Bitset } from "./bitset.js";
import type { Collection } from "./collection.js";

/** The CVE ids that listed advisories give for a package. The feed may have no record of some. */
export function* listAdvisedCves(advisories: Collection, purl: string): Work<string[]> {
  const prefix = facetKey("purl_cve", packageCve(purl, ""));
  const [lists, listed] = yield* together([advisories.scanSets([startingWith(prefix)]), advisories.listed()]);
  const current = lists.filter(({ docIds }) => docIds.some((docId) => listed.has(docId)));
  return [...new Set(current.map(({ key }) => key.slice(prefix.length).toUpperCase()))];
}

/** Few CVE records have purls of their own, so their advisories are asked too. */
export function* findPackageCves(cves: Collection, advisories: Collection, purl: string): Work<Bitset> {
  const [own, ids] = yield* together([cves.withFacet("purl", purl), listAdvisedCves(advisories, purl)]);
  return (yield* cves.withIds(ids)).addAll(own);
}
