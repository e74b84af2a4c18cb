import {
  ADVISORY_SOURCES,
  BREACH_SOURCES,
  KNOWN_SOURCES,
  LEAK_SOURCES,
  VULNERABILITY_SOURCES,
} from "../records/source-names.js";
import type { ListName, Release, ReleaseSource } from "../trust/release.js";

const CVE_SOURCES = [...VULNERABILITY_SOURCES, "gang-cves", ...ADVISORY_SOURCES];

const LIST_SOURCES: Record<ListName, string[]> = {
  cves: CVE_SOURCES,
  products: CVE_SOURCES,
  advisories: ADVISORY_SOURCES,
  news: ["news"],
  incidents: LEAK_SOURCES,
  breaches: BREACH_SOURCES,
  gangs: ["misp", "gang-cves", ...LEAK_SOURCES],
  lifecycles: ["endoflife"],
};

/**
 * The sources to credit for a row that names its own, or else for a whole list. One that this version does not know
 * may have gone into any list.
 */
export function findCredited(release: Release, list: ListName, row: object = {}): ReleaseSource[] {
  const named = "sources" in row && Array.isArray(row.sources) ? row.sources : undefined;
  return release.sources.filter(({ name }) =>
    named ? named.includes(name) : LIST_SOURCES[list].includes(name) || !KNOWN_SOURCES.includes(name),
  );
}

export function formatCredit({ name, credit, licence }: ReleaseSource): string {
  return `${credit ?? name}${licence === null ? "" : ` [licence: ${licence}]`}`;
}

/** With the text of a licence that must go with every copy. */
export function formatFullCredit(source: ReleaseSource): string {
  return [formatCredit(source), source.licence_text].filter(Boolean).join("\n\n");
}
