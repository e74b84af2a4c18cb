import type { Catalogue } from "../catalogue/catalogue.js";
import { SealfeedError } from "../errors.js";
import { readRowJson } from "../index/row.js";
import { together, type Work } from "../index/work.js";
import { joinBytes, toText } from "../packet/bytes.js";
import { canonicalBytes } from "../packet/canonical.js";
import { detailPath } from "../packet/paths.js";
import type { Gang } from "../records/schemas.js";
import { didYouMean, quote, sortedSet } from "../records/text.js";
import type { Reply } from "./answers.js";
import { findRow } from "./detail.js";
import { joinRows } from "./rows.js";
import { LATEST_INCIDENTS } from "./schemas.js";

export function listGangSlugs({ index }: Catalogue): string[] {
  return index.small.root.gangs.map(({ slug }) => slug);
}

/** One gang, by its slug or any of its names, with the vulnerabilities that it uses and its latest leaks. */
export function* gangReply(catalogue: Catalogue, name: string): Work<Reply> {
  const { cve, gang: gangs, incident } = catalogue.collections;
  const slugs = listGangSlugs(catalogue);
  const row = yield* findRow(gangs, [slugs.includes(name) ? name : catalogue.gangSlug(name)]);
  if (!row) {
    const advice = didYouMean(name, slugs) || "; the list of gangs has those that it knows";
    throw new SealfeedError("not_found", `This feed has no gang ${quote(name)}${advice}`);
  }
  const gang: Gang = JSON.parse(toText(readRowJson(row.value)));
  const [used, listed, claims] = yield* together([
    cve.withIds(gang.cves),
    cve.listed(),
    incident.withFacet("gang", gang.slug),
  ]);
  const [vulnerabilities, incidents] = yield* together([
    cve.rows(cve.newest(used.keep(listed))),
    incident.rows(incident.newest(claims, 0, LATEST_INCIDENTS)),
  ]);
  const detail = {
    ...gang,
    vulnerabilities: parseRows(joinRows(catalogue, "cve", vulnerabilities)),
    latest_incidents: parseRows(joinRows(catalogue, "incident", incidents)),
  };
  const generatedAt = sortedSet([gangs, cve, incident].map(({ changedAt }) => changedAt)).at(-1) ?? gangs.changedAt;
  return { kind: "gang_detail", generatedAt, data: [canonicalBytes(detail)], path: detailPath("gang", gang.slug) };
}

function parseRows(joined: readonly Uint8Array[]): unknown {
  return JSON.parse(`[${toText(joinBytes(joined))}]`);
}
