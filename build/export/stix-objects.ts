import { isUsedByRansomware } from "../records/ransomware.js";
import type { AdvisoryRow, CveRow } from "../records/rows.js";
import type { Breach, Gang, Incident, News } from "../records/schemas.js";
import { describeBreach, describeClaim, nameBreached, nameVictim } from "../records/wording.js";
import { toUri } from "../release/identifiers.js";
import { describeAffected } from "./rows.js";
import type { RecordList, Row } from "./selection.js";

// What each record becomes in STIX 2.1. The `x_opencti_` properties are the ones that OpenCTI reads.
// The standard's schema of a bundle refuses every `incident` and `location`, so neither is used.

/** An object's type, and what tells it from the others of that type. Its id is derived from both. */
export type Name = readonly [type: string, key: string];

/** An object without what all have in common. Empty properties are left out when it is written. */
export interface Draft {
  name: Name;
  properties: Record<string, unknown>;
  /** The properties that hold the ids of other objects. */
  refs?: { source_ref: Name; target_ref: Name } | { object_refs: Name[] };
}

/** STIX's own values for low and high. */
const CLAIM_CONFIDENCE = { disputed: 0, claimed: 15, corroborated: 85 };

/** STIX allows an id of these forms only under this source's name. */
const RESERVED_IDS = [
  ["cve", /^CVE-\d{4}-(?:0\d{3}|[1-9]\d{3,})$/],
  ["capec", /^CAPEC-\d+$/],
] as const;

/** Where OpenCTI keeps each version of CVSS, and that version's base metrics. It refuses a vector with most others. */
const CVSS_FIELDS = {
  2: { prefix: "x_opencti_cvss_v2", metrics: /^(?:AV|AC|Au|C|I|A):/ },
  3: { prefix: "x_opencti_cvss", metrics: /^(?:CVSS|AV|AC|PR|UI|S|C|I|A):/ },
  4: { prefix: "x_opencti_cvss_v4", metrics: /^(?:CVSS|AV|AC|AT|PR|UI|[VS][CIA]):/ },
};

/** OpenCTI refuses a name of one character. */
export function lengthen(name: string, kind: string): string {
  return [...name.trim()].length < 2 ? `${name} (${kind})` : name;
}

export const FEED_IDENTITY: Name = ["identity", "feed"];
const vulnerability = (id: string): Name => ["vulnerability", id];
const intrusionSet = (slug: string): Name => ["intrusion-set", slug];

function relate(source: Name, type: string, target: Name, properties: Draft["properties"] = {}): Draft {
  return {
    name: ["relationship", JSON.stringify([source, type, target])],
    properties: { relationship_type: type, ...properties },
    refs: { source_ref: source, target_ref: target },
  };
}

function listReferences(id: string, links: (string | null)[]): object[] {
  const urls = new Set(links.flatMap((link) => (link && /^https?:/i.test(link) && toUri(link)) || []));
  const source_name = RESERVED_IDS.find(([, pattern]) => pattern.test(id))?.[0] ?? "sealfeed";
  return [{ source_name, external_id: id }, ...[...urls].map((url) => ({ source_name: new URL(url).host, url }))];
}

/** For what a record names, but the feed has no record of. */
export function draftPlaceholder(name: Name): Draft {
  const [, key] = name;
  return { name, properties: { name: lengthen(key, "gang"), external_references: listReferences(key, []) } };
}

function draftCvss({ cvss, severity }: CveRow): Draft["properties"] {
  const vector = cvss?.vector?.replace(/[()]/g, "") ?? "";
  const major = (/^CVSS:(\d)/.exec(vector)?.[1] ?? (vector.includes("/Au:") ? "2" : cvss?.version))?.[0];
  const { prefix, metrics } = CVSS_FIELDS[major === "2" || major === "4" ? major : 3];
  const base = vector.split("/").filter((metric) => metrics.test(metric));
  return {
    [`${prefix}_base_score`]: cvss?.score,
    [`${prefix}_vector_string`]: major === "2" || vector.startsWith("CVSS:") ? base.join("/") : null,
    // Version 2 has no such field.
    [`${prefix}_base_severity`]: severity === "UNKNOWN" || major === "2" ? null : severity,
  };
}

function draftCve(cve: CveRow): Draft[] {
  const { id, cvss, epss } = cve;
  const properties = {
    name: id,
    description: [...new Set([cve.title, cve.summary])].filter(Boolean).join("\n\n"),
    labels: [cve.kev && "known-exploited", isUsedByRansomware(cve) && "ransomware", cve.exploit && "public-exploit"],
    external_references: listReferences(id, []),
    ...draftCvss(cve),
    x_opencti_cwe: cve.cwes,
    x_opencti_cisa_kev: cve.kev,
    x_opencti_epss_score: epss && Number(epss.score),
    x_opencti_epss_percentile: epss?.percentile && Number(epss.percentile),
    x_sealfeed_status: cve.status,
    x_sealfeed_cvss_vector: cvss?.vector,
    x_sealfeed_severity: cve.severity,
    x_sealfeed_kev_added: cve.kev_details?.added,
    x_sealfeed_kev_due: cve.kev_details?.due,
    x_sealfeed_affected: cve.affected.map(describeAffected),
    x_sealfeed_affected_total: cve.affected_total,
  };
  const uses = cve.gangs.map((slug) => relate(intrusionSet(slug), "targets", vulnerability(id)));
  return [{ name: vulnerability(id), properties }, ...uses];
}

function draftGang(gang: Gang): Draft[] {
  const name = intrusionSet(gang.slug);
  const properties = {
    name: lengthen(gang.name, "gang"),
    aliases: gang.aliases,
    description: gang.description,
    last_seen: gang.last_seen_at,
    labels: ["ransomware"],
    external_references: listReferences(
      gang.slug,
      gang.references.map(({ url }) => url),
    ),
  };
  return [{ name, properties }, ...gang.cves.map((id) => relate(name, "targets", vulnerability(id)))];
}

/** OpenCTI takes reports of one name and date for one report. */
const nameReport = (title: string | null, id: string): string => `${title ?? "Untitled"} (${id})`;

function draftReport(list: string, type: string, record: AdvisoryRow | News, link: string | null): Draft[] {
  const properties = {
    name: nameReport(record.title, record.id),
    description: record.summary,
    report_types: [type],
    external_references: listReferences(record.id, [link]),
    x_sealfeed_publisher: record.publisher,
    x_sealfeed_affected: "affected" in record ? record.affected.map(describeAffected) : null,
  };
  // A report must refer to something.
  const object_refs = record.cves.length > 0 ? record.cves.map(vulnerability) : [FEED_IDENTITY];
  return [{ name: ["report", `${list}/${record.id}`], properties, refs: { object_refs } }];
}

/** Each record has an identity of its own, since two organisations may share a name. */
function draftOrganisation(list: string, record: Incident | Breach, name: string): Draft {
  const properties = {
    name: lengthen(name, record.domain ?? record.id),
    identity_class: "organization",
    sectors: "sector" in record ? [record.sector] : null,
    x_sealfeed_domain: record.domain,
    x_sealfeed_country: record.country,
    x_sealfeed_country_from: record.country_from ?? null,
  };
  return { name: ["identity", `${list}/${record.id}`], properties };
}

/** A report, since an `incident` would assert what the gang only claims. */
function draftClaim(claim: Incident): Draft[] {
  const victim = draftOrganisation("incidents", claim, nameVictim(claim));
  const standing = { description: describeClaim(claim), confidence: CLAIM_CONFIDENCE[claim.claim_status] };
  const properties = {
    name: nameReport(`Leak claim by ${claim.gang ?? "an unknown gang"}: ${nameVictim(claim)}`, claim.id),
    ...standing,
    report_types: ["threat-report"],
    labels: ["ransomware", claim.claim_status],
    external_references: listReferences(claim.id, claim.evidence),
    x_sealfeed_claim_status: claim.claim_status,
  };
  const gangs = claim.gang === null ? [] : [intrusionSet(claim.gang)];
  const parts = [victim, ...gangs.map((gang) => relate(gang, "targets", victim.name, standing))];
  const object_refs = [...gangs, ...parts.map(({ name }) => name)];
  return [...parts, { name: ["report", `incidents/${claim.id}`], properties, refs: { object_refs } }];
}

function draftBreach(breach: Breach): Draft[] {
  const organisation = draftOrganisation("breaches", breach, nameBreached(breach));
  const properties = {
    name: nameReport(`Breach notice: ${nameBreached(breach)}`, breach.id),
    description: [describeBreach(breach), breach.summary].filter(Boolean).join("\n\n"),
    report_types: ["identity"],
    labels: ["data-breach"],
    external_references: listReferences(breach.id, [breach.url]),
    x_sealfeed_occurred_at: breach.occurred_at,
    x_sealfeed_records_affected: breach.records_affected,
    x_sealfeed_data_classes: breach.data_classes,
  };
  const refs = { object_refs: [organisation.name] };
  return [organisation, { name: ["report", `breaches/${breach.id}`], properties, refs }];
}

/** A vulnerability or gang comes before its relationships. */
export const STIX_DRAFTS: { [List in RecordList]: (row: Row<List>) => Draft[] } = {
  cves: draftCve,
  advisories: (advisory) => draftReport("advisories", "vulnerability", advisory, null),
  news: (item) => draftReport("news", "threat-report", item, item.url),
  incidents: draftClaim,
  breaches: draftBreach,
  gangs: draftGang,
};
