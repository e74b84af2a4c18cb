// Whole, made-up records. A test gives only the fields that it is about.

const DATE = "2024-01-01T00:00:00.000Z";

export const affected = (vendor, product, fields = {}) => ({
  vendor,
  product,
  versionRange: null,
  ranges: [],
  purl: null,
  cpes: [],
  source: "curated",
  ...fields,
});

export const cve = (id, fields = {}) => ({
  id,
  status: "published",
  title: null,
  description: null,
  severity: "UNKNOWN",
  cvss: null,
  epss: null,
  kev: false,
  kev_details: null,
  exploit: false,
  exploits: [],
  cwes: [],
  published_at: DATE,
  modified_at: null,
  affected: [],
  references: [],
  patch_assessment: { status: "unknown", fixed_versions: [], urls: [], basis: null },
  gangs: [],
  advisories: [],
  sources: ["curated"],
  ...fields,
});

export const advisory = (id, fields = {}) => ({
  id,
  status: "published",
  title: null,
  summary: null,
  publisher: null,
  severity: "UNKNOWN",
  published_at: DATE,
  modified_at: null,
  cves: [],
  affected: [],
  references: [],
  sources: ["curated"],
  ...fields,
});

export const news = (id, fields = {}) => ({
  id,
  title: id,
  url: null,
  publisher: null,
  summary: null,
  published_at: DATE,
  cves: [],
  sources: ["curated"],
  ...fields,
});

export const incident = (id, fields = {}) => ({
  id,
  victim: null,
  gang: null,
  country: null,
  sector: null,
  domain: null,
  published_at: DATE,
  claim_status: "claimed",
  evidence: [],
  related_breaches: [],
  sources: ["curated"],
  ...fields,
});

export const breach = (id, fields = {}) => ({
  id,
  source: "curated",
  organisation: null,
  title: null,
  summary: null,
  country: null,
  domain: null,
  url: null,
  published_at: DATE,
  occurred_at: null,
  records_affected: null,
  data_classes: [],
  sources: ["curated"],
  ...fields,
});

export const gang = (slug, fields = {}) => ({
  slug,
  name: slug,
  aliases: [],
  description: null,
  cves: [],
  references: [],
  incident_count: 0,
  last_seen_at: null,
  sources: ["curated"],
  ...fields,
});

/** `cycles` is a list, or has each one's end by its name. */
export function lifecycle(id, cycles, fields = {}) {
  const listed = Array.isArray(cycles) ? cycles : Object.entries(cycles).map(([name, ends]) => ({ name, ends }));
  const blank = { released: null, ends: false, extended_until: null, latest: null };
  return {
    ...{ id, name: id, aliases: [], category: null, cpes: [], purls: [], url: null },
    ...{ support: null, extended_support: null, sources: ["endoflife"] },
    cycles: listed.map((cycle) => ({ ...blank, label: cycle.name, ...cycle })),
    ...fields,
  };
}
