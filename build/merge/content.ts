import { hash } from "node:crypto";
import { join } from "node:path";
import type { FeedPaths } from "../disk/paths.js";
import { canonicalText } from "../packet/canonical.js";
import type { Aliases } from "../records/aliases.js";
import { gangResolver } from "../records/gangs.js";
import { BUILT_IN_NAME_ALIASES } from "../records/name-aliases.js";
import { breachSchema, lifecycleSchema, newsSchema, type RecordOf, type RecordType } from "../records/schemas.js";
import { BREACH_SOURCES, KNOWN_SOURCES, LEAK_SOURCES, NEWS_SOURCES } from "../records/source-names.js";
import { gangCvesLineSchema, gangProfileSchema, leakLineSchema } from "../sources/threats/lines.js";
import { loadAdvisories, type PackedRecord } from "./advisories.js";
import { joinClaims } from "./claims.js";
import { aliasesOfCpes } from "./cpe-aliases.js";
import { CURATED_SOURCE } from "./curated/affected.js";
import { readAliasesFile } from "./curated/aliases.js";
import { ALIASES_FILE } from "./curated/files.js";
import { loadCurated } from "./curated/records.js";
import { type CveExtras, collectCuratedCves, linkCves } from "./cves.js";
import { combineGangNames } from "./gang-names.js";
import { mergeGangs } from "./gangs.js";
import { loadImported, warnOfUnknownSources } from "./imported.js";
import { describeGaps, mergeIncidents } from "./incidents.js";
import { mergeAdvisories, mergeBreaches, mergeNews } from "./notices.js";
import { Report } from "./report.js";

/** All of `content/` but the sources keyed by CVE id, which are too large to hold and are merged shard by shard. */
export interface MergedContent {
  aliases: Aliases;
  /** Whole, linked, and in order of id. */
  records: { [Type in Exclude<RecordType, "cve">]: RecordOf<Type>[] };
  /** The advisories that `records` leaves out, in no order. */
  packedAdvisories: PackedRecord[];
  cveExtras: Map<string, CveExtras>;
  /** Changes when any curated record does, and not with their order or files. */
  curatedDigest: string;
  notes: string[];
  warnings: string[];
}

/** Reads, merges and links the content. It never looks at the time. One error lists every problem. */
export function loadContent(paths: Pick<FeedPaths, "content" | "imported">): MergedContent {
  const report = new Report();
  const own = readAliasesFile(join(paths.content, ALIASES_FILE), report);
  const curated = loadCurated(paths.content, report);
  const curatedDigest = digestCurated(Object.values(curated).flat());
  warnOfUnknownSources(paths.imported, KNOWN_SOURCES, report);
  const imported = {
    advisory: loadAdvisories(paths.imported, curated.advisory, report),
    news: loadImported(paths.imported, NEWS_SOURCES, newsSchema, report),
    breach: loadImported(paths.imported, BREACH_SOURCES, breachSchema, report),
    leaks: loadImported(paths.imported, LEAK_SOURCES, leakLineSchema, report),
    exploits: loadImported(paths.imported, ["gang-cves"], gangCvesLineSchema, report),
    profiles: loadImported(paths.imported, ["misp"], gangProfileSchema, report),
    lifecycles: loadImported(paths.imported, ["endoflife"], lifecycleSchema, report),
  };

  const advisory = mergeAdvisories(imported.advisory.open, curated.advisory, report);
  const cves = collectCuratedCves(curated.cve, { importedFolder: paths.imported, advisories: advisory }, report);
  const news = mergeNews(imported.news, curated.news, report);
  const breach = mergeBreaches(imported.breach, curated.breach, report);

  const names = combineGangNames(curated.gang, own.gangs, report);
  const slugOf = gangResolver(names);
  const claims = joinClaims(imported.leaks, slugOf);
  const incident = mergeIncidents(claims, curated.incident, { slugOf, breaches: breach, report });
  const spellings = [
    ...imported.leaks.flatMap(({ line }) => ("victim" in line ? line.gang : [])),
    ...curated.incident.flatMap(({ given }) => given.gang ?? []),
  ];
  const profiles = [
    ...imported.profiles,
    ...imported.leaks.flatMap(({ source, line }) => ("synonyms" in line ? { source, line } : [])),
  ];
  const { gangs, table } = mergeGangs(
    { table: names, incidents: incident, spellings, exploits: imported.exploits, profiles, curated: curated.gang },
    report,
  );
  report.throwProblems();

  const curatedProducts = [...cves.values(), ...advisory]
    .flatMap(({ affected = [] }) => affected)
    .filter(({ source }) => source === CURATED_SOURCE);
  return {
    aliases: {
      vendors: [...BUILT_IN_NAME_ALIASES.vendors, ...own.vendors],
      products: [...BUILT_IN_NAME_ALIASES.products, ...own.products, ...aliasesOfCpes(curatedProducts)],
      gangs: table,
    },
    records: { advisory, news, incident, breach, gang: gangs, lifecycle: imported.lifecycles.map(({ line }) => line) },
    packedAdvisories: imported.advisory.packed,
    cveExtras: linkCves(cves, gangs, advisory),
    curatedDigest,
    notes: describeGaps(incident),
    warnings: report.warnings(),
  };
}

function digestCurated(records: readonly { given: object }[]): string {
  const texts = records.map(({ given }) => canonicalText(given));
  return hash("sha256", texts.sort().join("\n"));
}
