import { groupBy } from "../group.js";
import { blankAdvisory, blankBreach, blankNews } from "../records/blanks.js";
import { breachId, newsIdOfLink, newsIdOfTitle } from "../records/derived-ids.js";
import { countryOfDomain, domainInName } from "../records/domains.js";
import { compareCveIds, findCveIds } from "../records/ids.js";
import type { Advisory, Breach, News } from "../records/schemas.js";
import { BREACH_SOURCES } from "../records/source-names.js";
import { sortedSet } from "../records/text.js";
import { CURATED_SOURCE } from "./curated/affected.js";
import { identify } from "./curated/identities.js";
import { gatherProducts } from "./curated/products.js";
import { keepUnreplaced, warnOfVersionsLeftOut } from "./curated/ranges.js";
import type { Curated } from "./curated/records.js";
import type { Given } from "./curated/schemas.js";
import type { Imported } from "./imported.js";
import { indexImported, overlay } from "./overlay.js";
import { addCuratedFixes } from "./patch-assessment.js";
import type { Report } from "./report.js";

// Advisories, news and breach notices: the types whose sources store whole records.

export function mergeAdvisories(
  imported: Imported<Advisory>[],
  curated: Curated<Given<"advisory">>[],
  report: Report,
): Advisory[] {
  const records = indexImported(imported);
  const gathered = curated.map((record) => gatherProducts(record, report));
  const set = identify(gathered, { idOf: (given) => given.id, needs: "its id" }, report);
  const replacingAll = new Set(
    curated.flatMap(({ given }) => (given.affected && given.replace ? (given.id?.toLowerCase() ?? []) : [])),
  );
  for (const [key, record] of set.records) {
    const { affected, severity } = record.given;
    // Readers of an OSV export would rate by the imported vectors, and not by the curator's word.
    if (severity && records.get(key)?.cvss_vectors) record.given.cvss_vectors ??= [];
    if (!affected?.length) continue;
    const entries = replacingAll.has(key) ? [] : (records.get(key)?.affected ?? []);
    warnOfVersionsLeftOut(record, entries, report);
    record.given.affected = [...addCuratedFixes({ affected }), ...keepUnreplaced(entries, affected)];
  }
  return overlay(records, set, blankAdvisory, report).map(withSortedCves);
}

export function mergeNews(imported: Imported<News>[], curated: Curated<Given<"news">>[], report: Report): News[] {
  const records = indexImported(imported);
  const importedIdOf = namesakeFinder(records, ({ title, published_at }) =>
    title && published_at ? [newsIdOfTitle(title, published_at)] : [],
  );
  const idOf = ({ id, url, title, published_at }: Given<"news">): string | undefined => {
    if (id !== undefined) return id;
    if (url) return newsIdOfLink(url);
    return title && published_at ? importedIdOf(newsIdOfTitle(title, published_at)) : undefined;
  };
  const set = identify(curated, { idOf, needs: "its url, its title and published_at, or an id" }, report);
  for (const [key, { given }] of set.records) {
    given.cves ??= [...(records.get(key)?.cves ?? []), ...findCveIds(`${given.title}\n${given.summary}`)];
  }
  return overlay(records, set, blankNews, report).map(withSortedCves);
}

export function mergeBreaches(
  imported: Imported<Breach>[],
  curated: Curated<Given<"breach">>[],
  report: Report,
): Breach[] {
  const records = indexImported(imported);
  const importedIdOf = namesakeFinder(records, ({ source, organisation, published_at }) =>
    organisation && published_at ? [breachId(source, organisation, published_at)] : [],
  );
  const idOf = ({ id, source = CURATED_SOURCE, organisation, title, published_at }: Given<"breach">) => {
    const subject = organisation ?? title;
    return id ?? (subject && published_at ? importedIdOf(breachId(source, subject, published_at)) : undefined);
  };
  const set = identify(curated, { idOf, needs: "its organisation and published_at, or an id" }, report);
  for (const { given } of set.records.values()) {
    const known = BREACH_SOURCES.find((name) => name === given.source?.toLowerCase());
    if (known) given.source = known;
  }
  const blank = (id: string): Breach => blankBreach(id, CURATED_SOURCE);
  return overlay(records, set, blank, report).map((breach) =>
    locate(breach, breach.organisation, set.records.get(breach.id.toLowerCase())?.given),
  );
}

/** Finds an imported record by the id that its name and date would give, where its source has ids of its own. */
function namesakeFinder<Whole extends { id: string }>(
  records: Map<string, Whole>,
  derive: (record: Whole) => string[],
) {
  let namesakes: Map<string, { id: string }[]> | undefined;
  return (derived: string): string => {
    namesakes ??= groupBy(records.values(), derive);
    const [only, ...others] = namesakes.get(derived) ?? [];
    return only !== undefined && others.length === 0 ? only.id : derived;
  };
}

interface Located {
  domain: string | null;
  country: string | null;
  country_from?: "domain";
}

/** Fills in the domain from a name that is one, and guesses the country from it, unless the curator cleared them. */
export function locate<Whole extends Located>(record: Whole, name: string | null, given?: Partial<Located>): Whole {
  const domain = record.domain ?? (name === null || given?.domain === null ? null : domainInName(name));
  const mayGuess = domain !== null && record.country === null && given?.country !== null;
  const guess = mayGuess ? countryOfDomain(domain) : null;
  return guess === null ? { ...record, domain } : { ...record, domain, country: guess, country_from: "domain" };
}

function withSortedCves<Whole extends { cves: string[] }>(record: Whole): Whole {
  return { ...record, cves: sortedSet(record.cves, compareCveIds) };
}
