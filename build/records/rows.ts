import * as z from "zod";
import { MAX_ROW_AFFECTED } from "../limits.js";
import { type Advisory, advisorySchema, affectedSchema, type Cve, cveSchema, PATCH_STATUSES } from "./schemas.js";

// A row is a record as a list shows it: without its long parts. Keys are written in alphabetical order, so that
// JSON.stringify gives the canonical form, several times faster than the general serialiser.

const SUMMARY_CHARACTERS = 200;

const rowParts = {
  summary: z.string().nullable().describe(`The description, cut to ${SUMMARY_CHARACTERS} characters`),
  affected: z
    .array(affectedSchema.pick({ vendor: true, product: true, versionRange: true }))
    .describe(`Every entry that the request's vendor and product matched, then others up to ${MAX_ROW_AFFECTED}`),
  affected_total: z.int().min(0).describe("How many entries the whole record has"),
};

export const cveRowSchema = cveSchema
  .omit({
    description: true,
    severity_from: true,
    exploits: true,
    references: true,
    patch_assessment: true,
    advisories: true,
    sources: true,
  })
  .extend({ ...rowParts, patch_status: z.enum(PATCH_STATUSES) });

export const advisoryRowSchema = advisorySchema
  .omit({ aliases: true, cvss_vectors: true, malicious: true, references: true })
  .extend(rowParts);

const count = z.int().min(0);

export const productRowSchema = z.object({
  vendor: z.string().nullable(),
  product: z.string().nullable(),
  count: count.describe("How many vulnerabilities name it"),
});

export const hintsSchema = z.object({
  matched_names: z.array(productRowSchema).describe("The commonest names that the vendor and product matched"),
  related_names: z.array(productRowSchema).describe("Near names that were not matched; ask for any that you meant"),
  unattributed: z
    .object({ count, q: z.string().describe("The query that lists them") })
    .describe("Records that name no product but mention this one. They are not in the list."),
});

export type ProductRow = z.infer<typeof productRowSchema>;
export type Hints = z.infer<typeof hintsSchema>;
export type CveRow = z.infer<typeof cveRowSchema>;
export type AdvisoryRow = z.infer<typeof advisoryRowSchema>;

/** With every affected entry; a reply picks among them. The record must have been parsed from canonical bytes. */
export function cveRow(cve: Cve): CveRow {
  return {
    affected: affectedRows(cve),
    affected_total: cve.affected.length,
    cvss: cve.cvss,
    cwes: cve.cwes,
    epss: cve.epss,
    exploit: cve.exploit,
    gangs: cve.gangs,
    id: cve.id,
    kev: cve.kev,
    kev_details: cve.kev_details,
    modified_at: cve.modified_at,
    patch_status: cve.patch_assessment.status,
    published_at: cve.published_at,
    severity: cve.severity,
    status: cve.status,
    summary: summarise(cve.description),
    title: cve.title,
  };
}

export function advisoryRow(advisory: Advisory): AdvisoryRow {
  return {
    affected: affectedRows(advisory),
    affected_total: advisory.affected.length,
    cves: advisory.cves,
    id: advisory.id,
    modified_at: advisory.modified_at,
    published_at: advisory.published_at,
    publisher: advisory.publisher,
    severity: advisory.severity,
    sources: advisory.sources,
    status: advisory.status,
    summary: summarise(advisory.summary),
    title: advisory.title,
  };
}

function affectedRows(record: Cve | Advisory): CveRow["affected"] {
  return record.affected.map(({ product, vendor, versionRange }) => ({ product, vendor, versionRange }));
}

function summarise(text: string | null): string | null {
  if (text === null) return null;
  const line = text.slice(0, 2 * SUMMARY_CHARACTERS).replace(/\s{2,}|[\n\t]/g, " ");
  if (line.length <= SUMMARY_CHARACTERS && text.length <= 2 * SUMMARY_CHARACTERS) return line;
  const space = line.lastIndexOf(" ", SUMMARY_CHARACTERS - 1);
  const cut = line.slice(0, space > SUMMARY_CHARACTERS / 2 ? space : SUMMARY_CHARACTERS - 1);
  return `${cut.isWellFormed() ? cut : cut.slice(0, -1)}…`;
}
