import * as z from "zod";
import { CLAIM_STATUSES, PATCH_STATUSES } from "../../records/schemas.js";
import { affectedEntry, PRODUCT_FIELDS } from "./affected.js";
import { choice, listField, needs, objectField } from "./shapes.js";
import * as value from "./values.js";

// The fields of each type of curated record. All are optional here: what a record needs depends on whether it
// overrides another.

const line = value.line.nullable();
const text = value.text.nullable();
const date = value.date.nullable();
const country = value.country.nullable().describe("An ISO 3166 code, or a name in English or Turkish");
const countryFrom = choice(["domain"]).describe("Marks the country as a guess");
const domain = value.domain.nullable();
const names = listField(value.line);
const withdrawn = value.flag.describe("Removes the record from the feed");
const derivedId = value.id.describe("Derived when absent. Give an imported record's id to override it.");
/** Accepted, so that a record copied from a reply is valid content. */
const derived = z.unknown().describe("Derived by the build, which ignores this");

const reference = objectField({ url: value.link, tags: names }, "url")
  .transform(needs("url"))
  .transform(({ url, tags = [] }) => ({ url, tags }));
const references = listField(reference, value.LINK_SEPARATOR);

const exploit = objectField({ url: value.link, source: value.line, note: value.line }, "url").transform(needs("url"));
const cvssVersion = value.version.nullable();
const cvss = objectField({ score: value.score, version: cvssVersion, vector: line, source: line }, "score");
const epss = objectField({ score: value.probability, percentile: value.probability.nullable(), date }, "score");
const patchStatus = choice(PATCH_STATUSES, { fixed: "available", patched: "available" });
const fixedVersions = listField(value.version);

export const CURATED_FIELDS = {
  cve: {
    id: value.cveId,
    status: choice(["published", "rejected"]),
    title: line,
    description: text,
    severity: value.severity,
    cvss: cvss.nullable(),
    epss: epss.nullable(),
    kev: value.flag.describe("Known to be exploited"),
    kev_details: objectField({ added: date, due: date, ransomware: value.flag, action: text }).nullable(),
    exploit: value.flag.describe("A public exploit is known"),
    exploits: listField(exploit, value.LINK_SEPARATOR),
    cwes: listField(value.cwe),
    published_at: date,
    modified_at: date,
    affected: listField(affectedEntry),
    references,
    patch_assessment: objectField(
      {
        status: patchStatus,
        fixed_versions: fixedVersions,
        urls: listField(value.link, value.LINK_SEPARATOR),
        basis: text,
      },
      "status",
    ),
    // The flat forms, for tables.
    ...PRODUCT_FIELDS,
    cvss_score: value.score,
    cvss_vector: value.line,
    cvss_version: value.version,
    patch_status: patchStatus,
    fixed_versions: fixedVersions,
    withdrawn,
    gangs: derived,
    advisories: derived,
    severity_from: derived,
    sources: derived,
  },
  advisory: {
    id: value.id,
    status: choice(["published", "withdrawn"]),
    title: line,
    summary: text,
    publisher: line,
    severity: value.severity,
    published_at: date,
    modified_at: date,
    cves: value.cveIds,
    aliases: names,
    cvss_vectors: listField(value.cvssVector),
    affected: listField(affectedEntry),
    references,
    ...PRODUCT_FIELDS,
    withdrawn,
    sources: derived,
  },
  news: {
    id: derivedId,
    title: line,
    url: value.link.nullable(),
    publisher: line,
    summary: text,
    published_at: date,
    cves: value.cveIds.describe("By default, those that the title and the summary name"),
    withdrawn,
    sources: derived,
  },
  incident: {
    id: derivedId,
    victim: line,
    gang: line.describe("The gang's slug, or any of its names"),
    country,
    country_from: countryFrom,
    sector: line,
    domain,
    published_at: date,
    claim_status: choice(CLAIM_STATUSES),
    evidence: listField(value.linkOrId, /[,;|]?\s+[,;|]?|[;|]|,(?=https?:|[\w.-]+(?:,|$))/i).describe(
      "Links or breach ids",
    ),
    withdrawn,
    related_breaches: derived,
    sources: derived,
  },
  breach: {
    id: derivedId,
    source: value.line.describe("Who published the notice: kvkk, sec, hibp or a name of your own"),
    organisation: line,
    title: line,
    summary: text,
    country,
    country_from: countryFrom,
    domain,
    url: value.link.nullable(),
    published_at: date,
    occurred_at: date,
    records_affected: value.count.nullable(),
    data_classes: names,
    withdrawn,
    sources: derived,
  },
  gang: {
    slug: value.slug.describe("Derived from the name when absent"),
    name: value.line,
    aliases: names,
    description: text,
    cves: value.cveIds,
    references,
    withdrawn,
    incident_count: derived,
    last_seen_at: derived,
    sources: derived,
  },
};

export function isDerivedField(schema: z.ZodType | undefined): boolean {
  return schema === derived;
}

/** The fields that a curator gave for a record of this type, each in the form that a release holds. */
export type Given<Type extends keyof typeof CURATED_FIELDS> = z.output<
  ReturnType<typeof objectField<(typeof CURATED_FIELDS)[Type]>>
>;
