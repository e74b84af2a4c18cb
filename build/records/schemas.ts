import * as z from "zod";
import { CVE_ID, GANG_SLUG, RECORD_ID } from "./ids.js";
import { SEVERITIES } from "./severities.js";

// The seven record types as a release holds them. Every field is always present, and null or empty when unknown.
// Unknown fields pass, so that a mirror can carry records to which a later version has added one. For the same reason
// an added field is optional: what an earlier version stored lacks it.

export const RECORD_TYPES = ["cve", "advisory", "news", "incident", "breach", "gang", "lifecycle"] as const;
export type RecordType = (typeof RECORD_TYPES)[number];

/** From the most to the least severe. */
export type Severity = (typeof SEVERITIES)[number];

export const VERSION_SCHEMES = ["semver", "pep440", "maven", "go", "rpm", "deb", "general"] as const;
export type VersionScheme = (typeof VERSION_SCHEMES)[number];

export const PATCH_STATUSES = ["available", "workaround", "none", "unknown"] as const;
export const CLAIM_STATUSES = ["claimed", "corroborated", "disputed"] as const;

export const timeSchema = z.string().regex(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
export const linkSchema = z.string().regex(/^https?:\/\/\S+$/i);
export const cveIdSchema = z.string().regex(CVE_ID);
export const severitySchema = z.enum(SEVERITIES);

const idSchema = z.string().regex(RECORD_ID);
const slugSchema = z.string().regex(GANG_SLUG);
const text = z.string().nullable();
const names = z.array(z.string());
const country = z.string().regex(/^[A-Z]{2}$/);
const countryFrom = z
  .literal("domain")
  .optional()
  .describe("Present if `country` is only a guess from the domain's suffix");
// A string, because serialisers disagree on how to write 0.00005.
const probability = z.string().regex(/^(?:0|1)(?:\.\d+)?$/);

/** One interval. A null bound is open; a single version has equal, inclusive bounds. */
export const versionRangeSchema = z.object({
  min: text,
  min_inclusive: z.boolean(),
  max: text,
  max_inclusive: z.boolean(),
  scheme: z
    .enum(VERSION_SCHEMES)
    .describe("How the versions are ordered, unless the purl's ecosystem has an order of its own"),
});

export const affectedSchema = z.object({
  vendor: text,
  product: text,
  versionRange: text.describe("The affected versions, for people; null when the source names none"),
  ranges: z.array(versionRangeSchema).describe("The same for programs; empty where the text cannot be read"),
  purl: text.describe("The package URL, without a version"),
  cpes: names,
  source: z.string(),
  provider: z.string().optional().describe("Who wrote an `adp` entry, if it was not CISA"),
  from_advisory: z
    .boolean()
    .optional()
    .describe("True in a CVE's entry that is a copy from the advisory named in `source`"),
  fixed_in: names.optional().describe("The fixes that the source names for this product. None lies in its ranges."),
  unaffected: z
    .array(versionRangeSchema)
    .optional()
    .describe("Versions that the source calls unaffected, other than its fixes and what follows them"),
  cves: z
    .array(cveIdSchema)
    .optional()
    .describe("In an advisory's entry that is for only some of its CVEs, those. Empty for a flaw with no CVE."),
  replace: z
    .boolean()
    .optional()
    .describe("True in a curated entry that overrules what the sources say of its product"),
  ecosystems: names.optional().describe("As OSV names them, where the purl does not tell"),
  binaries: names.optional().describe("The other packages that a distribution builds from this source package"),
  module: z.string().optional().describe("The RPM module and stream that the fix is for, such as `nodejs:18`"),
  urgency: z.string().optional().describe("The distribution's own rating of the flaw, such as `negligible`"),
});

export const referenceSchema = z.object({ url: linkSchema, tags: names });

export const cvssSchema = z.object({ score: z.number().min(0).max(10), version: text, vector: text, source: text });
export const epssSchema = z.object({
  score: probability,
  percentile: probability.nullable(),
  date: timeSchema.nullable(),
});

export const kevDetailsSchema = z.object({
  added: timeSchema.nullable(),
  due: timeSchema.nullable(),
  ransomware: z.boolean().describe("KEV knows of its use by ransomware. `gangs` may know more."),
  action: text,
});

export const patchAssessmentSchema = z.object({
  status: z.enum(PATCH_STATUSES),
  fixed_versions: names.describe("Of all the products together; `affected[].fixed_in` has each one's own"),
  urls: z.array(linkSchema),
  basis: text.describe("What the status was derived from"),
});

export const cveSchema = z.object({
  id: cveIdSchema,
  status: z.enum(["published", "rejected"]),
  title: text,
  description: text,
  severity: severitySchema,
  severity_from: idSchema.optional().describe("The advisory whose severity this is, if no source of the CVE rates it"),
  cvss: cvssSchema.nullable(),
  epss: epssSchema.nullable(),
  kev: z.boolean().describe("Known to be exploited"),
  kev_details: kevDetailsSchema.nullable(),
  exploit: z.boolean().describe("A public exploit is known"),
  exploits: z.array(
    z.object({
      source: z.string(),
      url: linkSchema,
      note: z.string().optional().describe("What the evidence is, where the link leads to no exploit"),
    }),
  ),
  cwes: names,
  published_at: timeSchema.nullable(),
  modified_at: timeSchema.nullable(),
  affected: z.array(affectedSchema),
  references: z.array(referenceSchema),
  patch_assessment: patchAssessmentSchema,
  gangs: z.array(slugSchema),
  advisories: z.array(idSchema),
  sources: names,
});

export const advisorySchema = z.object({
  id: idSchema,
  status: z.enum(["published", "withdrawn"]),
  title: text,
  summary: text,
  publisher: text,
  severity: severitySchema,
  published_at: timeSchema.nullable(),
  modified_at: timeSchema.nullable(),
  cves: z.array(cveIdSchema),
  aliases: names.optional().describe("The ids of the same flaw in other databases"),
  malicious: z.literal(true).optional().describe("It tells of malware, though neither its id nor an alias shows that"),
  cvss_vectors: names.optional().describe("Of CVSS 3 and 4"),
  affected: z.array(affectedSchema),
  references: z.array(referenceSchema),
  sources: names,
});

export const newsSchema = z.object({
  id: idSchema,
  title: text,
  url: linkSchema.nullable(),
  publisher: text,
  summary: text,
  published_at: timeSchema.nullable(),
  cves: z.array(cveIdSchema),
  sources: names,
});

export const incidentSchema = z.object({
  id: idSchema,
  victim: text,
  gang: slugSchema.nullable(),
  country: country.nullable(),
  country_from: countryFrom,
  sector: text,
  domain: text,
  published_at: timeSchema.nullable(),
  claim_status: z.enum(CLAIM_STATUSES).describe("`claimed` is only the gang's word"),
  evidence: names.describe("Links or breach ids"),
  related_breaches: z.array(idSchema),
  sources: names,
});

export const breachSchema = z.object({
  id: idSchema,
  source: z.string(),
  organisation: text,
  title: text,
  summary: text,
  country: country.nullable(),
  country_from: countryFrom,
  domain: text,
  url: linkSchema.nullable(),
  published_at: timeSchema.nullable(),
  occurred_at: timeSchema.nullable(),
  records_affected: z.int().min(0).max(1e14).nullable(),
  data_classes: names,
  sources: names,
});

export const gangSchema = z.object({
  slug: slugSchema,
  name: z.string(),
  aliases: names,
  description: text,
  cves: z.array(cveIdSchema),
  references: z.array(referenceSchema),
  incident_count: z.int().min(0),
  last_seen_at: timeSchema.nullable(),
  sources: names,
});

const daySchema = z.string().regex(/^\d{4}-\d\d-\d\d$/);

const cycleSchema = z.object({
  name: z.string(),
  label: z.string(),
  released: daySchema.nullable(),
  ends: z
    .union([daySchema, z.boolean()])
    .describe("The day on which support ends. With no known day: true if it has ended, and false if not"),
  extended_until: daySchema.nullable().describe("The end of extended support, which is often paid for"),
  latest: text.describe("Its newest version"),
});

export const lifecycleSchema = z.object({
  id: idSchema.describe("endoflife.date's name for the product"),
  name: z.string(),
  aliases: names,
  category: text,
  cpes: names,
  purls: names,
  url: linkSchema.nullable(),
  support: text.describe("What the vendor calls the support that `ends` is about"),
  extended_support: text.describe("What it calls extended support"),
  cycles: z.array(cycleSchema).describe("The lines of releases, newest first"),
  sources: names,
});

export const RECORD_SCHEMAS = {
  cve: cveSchema,
  advisory: advisorySchema,
  news: newsSchema,
  incident: incidentSchema,
  breach: breachSchema,
  gang: gangSchema,
  lifecycle: lifecycleSchema,
};

export type VersionRange = z.infer<typeof versionRangeSchema>;
export type Affected = z.infer<typeof affectedSchema>;
export type Reference = z.infer<typeof referenceSchema>;
export type Cve = z.infer<typeof cveSchema>;
export type Advisory = z.infer<typeof advisorySchema>;
export type News = z.infer<typeof newsSchema>;
export type Incident = z.infer<typeof incidentSchema>;
export type Breach = z.infer<typeof breachSchema>;
export type Gang = z.infer<typeof gangSchema>;
export type Lifecycle = z.infer<typeof lifecycleSchema>;
export type Cycle = z.infer<typeof cycleSchema>;

export type RecordOf<Type extends RecordType> = z.infer<(typeof RECORD_SCHEMAS)[Type]>;
export type AnyRecord = RecordOf<RecordType>;

/** A gang's id is its slug. */
export function recordId(record: AnyRecord): string {
  return "slug" in record ? record.slug : record.id;
}
