import { isUsedByRansomware } from "../records/ransomware.js";
import type { CveRow } from "../records/rows.js";
import type { Severity } from "../records/schemas.js";
import { describeBreach, describeClaim, nameBreached, nameVictim } from "../records/wording.js";
import { toUri } from "../release/identifiers.js";
import { describeAffected } from "./rows.js";
import type { RecordList, Row } from "./selection.js";

// What each record becomes in MISP: one event.

/** A MISP attribute type, its value if there is one, and a comment. */
export type AttributeDraft = [type: keyof typeof CATEGORIES, value: string | null | undefined, comment: string];

export interface EventDraft {
  info: string;
  /** MISP's: 1 is high, 2 medium, 3 low and 4 undefined. */
  threatLevel: number;
  /** False for one that does not apply. */
  tags: (string | false)[];
  attributes: AttributeDraft[];
}

/** MISP drops an attribute whose category does not take its type. */
export const CATEGORIES = {
  vulnerability: "External analysis",
  weakness: "External analysis",
  link: "External analysis",
  text: "Other",
  comment: "Other",
  "threat-actor": "Attribution",
  "target-org": "Targeting data",
  "target-location": "Targeting data",
  "target-external": "Targeting data",
};

const GUESSED_COUNTRY = "Its country, guessed from its domain";
const UNDEFINED_LEVEL = 4;
const THREAT_LEVELS: Record<Severity, number> = { CRITICAL: 1, HIGH: 1, MEDIUM: 2, LOW: 3, NONE: 3, UNKNOWN: 4 };

const tag = (name: string, value: string): string => `sealfeed:${name}="${value}"`;
const each = (type: AttributeDraft[0], values: string[], comment: string): AttributeDraft[] =>
  values.map((value) => [type, value, comment]);
const links = (values: (string | null)[], comment: string): AttributeDraft[] =>
  values.map((value) => ["link", value && toUri(value), comment]);
const affected = (entries: CveRow["affected"]) => each("text", entries.map(describeAffected), "Affected");

export const MISP_DRAFTS: { [List in RecordList]: (row: Row<List>) => EventDraft } = {
  cves: (cve) => ({
    info: [cve.id, cve.title ?? cve.summary].filter(Boolean).join(": "),
    threatLevel: cve.kev ? 1 : THREAT_LEVELS[cve.severity],
    tags: [
      tag("severity", cve.severity),
      cve.status === "rejected" && "sealfeed:rejected",
      cve.kev && "sealfeed:known-exploited",
      isUsedByRansomware(cve) && "sealfeed:ransomware",
      cve.exploit && "sealfeed:public-exploit",
    ],
    attributes: [
      ["vulnerability", cve.id, ""],
      ["text", cve.summary, "Summary"],
      ["text", cve.cvss && `${cve.cvss.score} ${cve.cvss.vector ?? ""}`.trim(), "CVSS"],
      ["text", cve.epss?.score, "EPSS"],
      ["text", cve.kev_details?.added?.slice(0, 10), "Added to KEV"],
      ["text", cve.kev_details?.due?.slice(0, 10), "KEV due date"],
      ...each("weakness", cve.cwes, ""),
      ...each("threat-actor", cve.gangs, "Known to use it"),
      ...affected(cve.affected),
    ],
  }),
  advisories: (advisory) => ({
    info: [advisory.id, advisory.title].filter(Boolean).join(": "),
    threatLevel: THREAT_LEVELS[advisory.severity],
    tags: [tag("severity", advisory.severity)],
    attributes: [
      ["text", advisory.summary, "Summary"],
      ["text", advisory.publisher, "Publisher"],
      ...each("vulnerability", advisory.cves, ""),
      ...affected(advisory.affected),
    ],
  }),
  news: (item) => ({
    info: item.title ?? item.id,
    threatLevel: UNDEFINED_LEVEL,
    tags: [],
    attributes: [
      ["text", item.summary, "Summary"],
      ["text", item.publisher, "Publisher"],
      ...links([item.url], ""),
      ...each("vulnerability", item.cves, ""),
    ],
  }),
  // A victim's domain is no indicator, so it does not get the type `domain`, which block lists are made of.
  incidents: (claim) => ({
    info: `Leak claim by ${claim.gang ?? "an unknown gang"}: ${nameVictim(claim)}`,
    threatLevel: UNDEFINED_LEVEL,
    tags: ["sealfeed:ransomware", tag("claim-status", claim.claim_status)],
    attributes: [
      ["text", describeClaim(claim), "Claim"],
      ["threat-actor", claim.gang, "Made the claim"],
      ["target-org", claim.victim, "Claimed victim"],
      ["target-external", claim.domain, "Its domain"],
      ["target-location", claim.country, claim.country_from ? GUESSED_COUNTRY : "Its country"],
      ["text", claim.sector, "Its sector"],
      ...links(claim.evidence, "Evidence"),
    ],
  }),
  breaches: (breach) => ({
    info: `Breach notice: ${nameBreached(breach)}`,
    threatLevel: UNDEFINED_LEVEL,
    tags: [],
    attributes: [
      ["text", describeBreach(breach), "Notice"],
      ["text", breach.summary, "Summary"],
      ["target-org", breach.organisation, ""],
      ["target-external", breach.domain, "Its domain"],
      ["target-location", breach.country, breach.country_from ? GUESSED_COUNTRY : "Its country"],
      ...links([breach.url], ""),
    ],
  }),
  gangs: (gang) => ({
    info: `Ransomware gang: ${gang.name}`,
    threatLevel: UNDEFINED_LEVEL,
    tags: ["sealfeed:ransomware"],
    attributes: [
      ...each("threat-actor", [gang.slug, gang.name, ...gang.aliases], ""),
      ["text", gang.description, "Description"],
      ...each("vulnerability", gang.cves, "Known to be used by it"),
      ...links(
        gang.references.map(({ url }) => url),
        "",
      ),
    ],
  }),
};
