import { readFileSync } from "node:fs";
import { parseIfJson } from "../formats/shapes.js";
import { compareCveIds, cveShard } from "../records/ids.js";
import type { Advisory, Affected, Cve, Gang } from "../records/schemas.js";
import { RECORD_SOURCES } from "../records/source-names.js";
import { listShards } from "../sources/store.js";
import { nvdLineSchema } from "../sources/vulnerabilities/lines.js";
import { CURATED_SOURCE } from "./curated/affected.js";
import { type CuratedSet, identify } from "./curated/identities.js";
import { gatherProducts } from "./curated/products.js";
import { isUndecided, warnOfVersionsLeftOut } from "./curated/ranges.js";
import type { Curated } from "./curated/records.js";
import type { Given } from "./curated/schemas.js";
import { type FromAdvisories, gatherFromAdvisories } from "./from-advisories.js";
import { standsAlone, warnOfIdleWithdrawal } from "./overlay.js";
import type { Report } from "./report.js";

export type CuratedCve = Partial<Cve> & { id: string; withdrawn?: boolean };

/** What the rest of the content says about one vulnerability. */
export interface CveExtras {
  curated?: CuratedCve;
  gangs: string[];
  advisories: string[];
  fromAdvisories?: FromAdvisories;
  /** An EPSS score alone makes its record. */
  scoreSuffices?: boolean;
}

type CveFields = Omit<Partial<CuratedCve>, "gangs" | "advisories" | "sources" | "severity_from">;

/** The curated vulnerabilities by id, with only the fields that their curator gave. */
export function collectCuratedCves(
  curated: Curated<Given<"cve">>[],
  { importedFolder, advisories }: { importedFolder: string; advisories: Advisory[] },
  report: Report,
): Map<string, CuratedCve> {
  const nested = curated.map((record) => nestFields(record, report));
  const { records, withdrawals } = identify(nested, { idOf: (given) => given.id, needs: "its id" }, report);
  const compared = [...records.values(), ...withdrawals].filter(
    ({ given }) => !standsAlone(given) || given.affected?.some(isUndecided),
  );
  const imported = readImportedEntries(importedFolder, new Set(compared.map(({ id }) => id)));
  warnOfUnknownIds({ records, withdrawals }, imported, report);
  const advised = gatherFromAdvisories(
    advisories.filter(({ status, cves }) => status === "published" && cves.some((id) => records.has(id.toLowerCase()))),
  );
  for (const record of records.values()) {
    const entries = [imported.get(record.id), advised.get(record.id)?.affected].flatMap((list) => list ?? []);
    warnOfVersionsLeftOut(record, entries, report);
  }
  const cves = new Map<string, CuratedCve>();
  for (const { id, given } of records.values()) cves.set(id, { ...given, id });
  for (const { id } of withdrawals) cves.set(id, { id, withdrawn: true });
  return cves;
}

/** A record with no date is meant to change another. With a mistyped id it would leave that one as it was. */
function warnOfUnknownIds(
  { records, withdrawals }: CuratedSet<CveFields>,
  imported: ReadonlyMap<string, unknown>,
  report: Report,
): void {
  const overrides = [...records.values()].filter(({ given }) => !standsAlone(given));
  const removals = withdrawals.filter(({ id, given }) => !standsAlone(given) && !records.has(id.toLowerCase()));
  for (const record of removals) if (!imported.has(record.id)) warnOfIdleWithdrawal(record, report);
  for (const { id, placeOf } of overrides.filter(({ id }) => !imported.has(id))) {
    const message = `overrides nothing: no source has ${id}, so this is a new record; check the id, or give its published_at`;
    report.warn(placeOf([]), message);
  }
}

/** Turns the flat and short forms into the record's own. */
function nestFields(record: Curated<Given<"cve">>, report: Report): Curated<CveFields> {
  const { given } = gatherProducts(record, report);
  const { cvss, cvss_score, cvss_vector, cvss_version, epss, kev_details, exploits, ...others } = given;
  const { patch_assessment, patch_status, fixed_versions, ...plain } = others;
  const fields: CveFields = plain;

  const scored =
    cvss === null ? null : nestCvss({ score: cvss_score, vector: cvss_vector, version: cvss_version, ...cvss });
  if (scored !== undefined) fields.cvss = scored;
  if (epss === null) fields.epss = null;
  if (epss?.score !== undefined) fields.epss = { percentile: null, date: null, ...epss, score: epss.score };
  const unscored = { cvss: !scored && (cvss?.vector ?? cvss_vector), epss: !fields.epss && epss?.percentile };
  for (const [field, isUnscored] of Object.entries(unscored)) {
    if (isUnscored && !record.isFlawed) report.problem(record.placeOf([field]), `${field}.score is missing`);
  }
  if (kev_details !== undefined) {
    fields.kev_details = kev_details && { added: null, due: null, ransomware: false, action: null, ...kev_details };
  }
  if (exploits) fields.exploits = exploits.map(({ source = CURATED_SOURCE, ...rest }) => ({ source, ...rest }));
  if (patch_assessment ?? patch_status ?? fixed_versions) {
    const fixed = patch_assessment?.fixed_versions ?? fixed_versions ?? [];
    const status = patch_status ?? (fixed.length > 0 ? "available" : "unknown");
    fields.patch_assessment = { status, fixed_versions: fixed, urls: [], basis: CURATED_SOURCE, ...patch_assessment };
  }
  return { ...record, given: fields };
}

function nestCvss({
  score,
  vector = null,
  version,
  source,
}: NonNullable<Given<"cve">["cvss"]>): Cve["cvss"] | undefined {
  if (score === undefined) return undefined;
  const stated = version?.replace(/^\d$/, "$&.0") ?? /^CVSS:(\d\.\d)\//i.exec(vector ?? "")?.[1];
  return { score, version: stated ?? null, vector, source: source ?? CURATED_SOURCE };
}

/** Links each vulnerability back to the gangs and the standing advisories that name it. Both must be in order of id. */
export function linkCves(
  curated: Map<string, CuratedCve>,
  gangs: Gang[],
  advisories: Advisory[],
): Map<string, CveExtras> {
  const extras = new Map<string, CveExtras>();
  const extrasOf = (id: string): CveExtras => {
    const found = extras.get(id) ?? { gangs: [], advisories: [] };
    extras.set(id, found);
    return found;
  };
  for (const [id, cve] of curated) extrasOf(id).curated = cve;
  for (const gang of gangs) for (const id of gang.cves) extrasOf(id).gangs.push(gang.slug);
  const standing = advisories.filter(({ status }) => status === "published");
  for (const advisory of standing) for (const id of advisory.cves) extrasOf(id).advisories.push(advisory.id);
  for (const [id, said] of gatherFromAdvisories(standing)) extrasOf(id).fromAdvisories = said;
  return new Map([...extras].sort(([a], [b]) => compareCveIds(a, b)));
}

const storedEntries = nvdLineSchema.pick({ affected: true });

/** The `affected` entries of those of `ids` for which a source holds a record. It parses only their lines. */
function readImportedEntries(importedFolder: string, ids: Set<string>): Map<string, Affected[]> {
  const shards = new Set([...ids].map(cveShard));
  const found = new Map<string, Affected[]>();
  for (const source of RECORD_SOURCES) {
    for (const [shard, path] of listShards(importedFolder, source)) {
      for (const line of shards.has(shard) ? readFileSync(path, "utf8").split("\n") : []) {
        const id = /"id": ?"(CVE-[\d-]+)"/.exec(line)?.[1];
        if (id !== undefined && ids.has(id)) found.set(id, [...(found.get(id) ?? []), ...parseEntries(line)]);
      }
    }
  }
  return found;
}

/** KEV's lines have none. A damaged line is reported when its shard is merged. */
function parseEntries(line: string): Affected[] {
  return storedEntries.safeParse(parseIfJson(line)).data?.affected ?? [];
}
