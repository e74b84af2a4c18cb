import { formatCsv } from "../formats/csv-writer.js";
import type { AdvisoryRow, CveRow } from "../records/rows.js";
import type { ListName } from "../trust/release.js";
import { type Column, fields, listCells, listHeadings } from "./columns.js";
import { type Row, readRows, readWhole, type Selection } from "./selection.js";

// CSV and NDJSON: one line for each row of the list.

const AFFECTED_COLUMNS: Column<CveRow | AdvisoryRow>[] = [
  ["affected", ({ affected }) => affected.map((entry) => describeAffected(entry))],
  ...fields("affected_total"),
];

const COLUMNS: { [Name in ListName]: Column<Row<Name>>[] } = {
  cves: [
    ...fields("id", "status", "severity"),
    ["cvss", ({ cvss }) => cvss?.score],
    ["cvss_vector", ({ cvss }) => cvss?.vector],
    ["epss", ({ epss }) => epss?.score],
    ...fields("kev"),
    ["kev_added", ({ kev_details }) => kev_details?.added],
    ["kev_due", ({ kev_details }) => kev_details?.due],
    ["kev_ransomware", ({ kev_details }) => kev_details?.ransomware],
    ...fields("exploit", "gangs", "cwes", "patch_status", "published_at", "modified_at", "title", "summary"),
    ...AFFECTED_COLUMNS,
  ],
  advisories: [
    ...fields("id", "status", "severity", "publisher", "cves", "published_at", "modified_at", "title", "summary"),
    ...AFFECTED_COLUMNS,
    ...fields("sources"),
  ],
  news: fields("id", "published_at", "publisher", "title", "summary", "url", "cves", "sources"),
  incidents: [
    ...fields("id", "published_at", "victim", "domain", "gang", "claim_status", "country", "sector"),
    ...fields("evidence", "related_breaches", "sources"),
    ["country_from", ({ country_from }) => country_from],
  ],
  breaches: [
    ...fields("id", "published_at", "occurred_at", "source", "organisation", "domain", "country"),
    ...fields("records_affected", "data_classes", "title", "summary", "url", "sources"),
    ["country_from", ({ country_from }) => country_from],
  ],
  gangs: [
    ...fields("slug", "name", "aliases", "incident_count", "last_seen_at", "cves", "description"),
    ["references", ({ references }) => references.map(({ url }) => url)],
    ...fields("sources"),
  ],
  products: fields("vendor", "product", "count"),
  lifecycles: [
    ...fields("id", "name", "aliases", "category", "cpes", "purls", "url"),
    ["cycles", ({ cycles }) => cycles.map(({ name, ends }) => `${name}: ${describeEnd(ends)}`)],
    ...fields("sources"),
  ],
};

/** `Fortinet FortiOS >=7.2.0 <7.2.5`. */
export function describeAffected({ vendor, product, versionRange }: CveRow["affected"][number]): string {
  return [vendor, product, versionRange].filter(Boolean).join(" ");
}

export async function* formatCsvExport<Name extends ListName>(selection: Selection<Name>): AsyncGenerator<string> {
  const columns: Column<Row<Name>>[] = COLUMNS[selection.list];
  yield formatCsv([listHeadings(columns)]);
  for await (const rows of readRows(selection)) {
    yield formatCsv(rows.map((row) => listCells(columns, row)));
  }
}

export async function* formatNdjsonExport(selection: Selection): AsyncGenerator<string> {
  for await (const rows of readRows(selection)) yield rows.map((row) => JSON.stringify(row)).join("\n");
}

function describeEnd(ends: string | boolean): string {
  if (typeof ends === "string") return ends;
  return ends ? "ended" : "no end announced";
}

/** Only the rows of vulnerabilities and advisories are cut short. */
export async function* formatWholeExport(selection: Selection): AsyncGenerator<string> {
  const { ask, list } = selection;
  if (list !== "cves" && list !== "advisories") return yield* formatNdjsonExport(selection);
  const pages = readWhole({ ...selection, list }, (id) => ask({ route: `${list}/{id}`, id }));
  for await (const records of pages) yield records.map((record) => JSON.stringify(record)).join("\n");
}
