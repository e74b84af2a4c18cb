import { CVE_ID, compareCveIds } from "../records/ids.js";
import { isMalwareReport } from "../records/malware.js";
import { isUsedByRansomware } from "../records/ransomware.js";
import type { Advisory, Cve, Severity } from "../records/schemas.js";
import { SEVERITIES } from "../records/severities.js";
import { cleanLine, sortedSet } from "../records/text.js";
import { mostSevere } from "../sources/advisories/severity.js";

/** What a report says of a flaw, whichever item has it. */
export interface FlawFacts {
  /** The CVE's id, or the advisory's if it has no CVE. */
  id: string;
  severity: Severity;
  /** The package is malware, or a hijacked release. */
  malicious: boolean;
  kev: boolean;
  /** CISA's deadline for fixing it. */
  kev_due: string | null;
  ransomware: boolean;
  exploit: boolean;
  epss: number | null;
  title: string | null;
  advisories: string[];
  /** The other ids that its advisories give it, but for CVEs. */
  aliases: string[];
}

/** Every id by which a person, or an earlier run, may know the flaw. */
export const listIds = ({ id, advisories, aliases }: Pick<FlawFacts, "id" | "advisories" | "aliases">): string[] => [
  ...new Set([id, ...advisories, ...aliases]),
];

/** Why a verdict is `unknown`, in words that sum up many findings. */
export const DOUBTS = {
  no_version: "the inventory gives no version that can be read",
  no_range: "the record names no versions",
  commits: "the record names only git commits",
  unreadable_range: "the record's versions are text that cannot be read",
  no_order: "the version cannot be placed against the record's",
  other_numbering: "the version is not written like those in the records",
  unlisted: "the record lists single versions, and may have left this one out",
  text_disagrees: "the record's text takes in more versions than its ranges do",
  whole_branch: "the record names a branch, which may or may not mean all of it",
  patched_build: "the upstream version is affected, but this build may have the fix",
  other_release: "the range may be for another edition or release",
  unsupported: "the vendor lists only the branches that it still supports",
  sources_disagree: "the record's sources disagree",
  same_name: "something of this name is affected, which may be another product",
  other_name: "the record is about a name that may be this product's",
};
export type Doubt = keyof typeof DOUBTS;

/** A finding without its item: what one flaw means for one version of a product. */
export interface Assessment extends FlawFacts {
  verdict: "affected" | "unknown";
  reason: string;
  /** The kind of reason, if the verdict is `unknown`. */
  doubt: Doubt | null;
  /** The verdict is `unknown`, and the feed shows the record to be much older than the version. */
  likely_fixed: boolean;
  /** The range that decided the verdict. */
  range: string | null;
  fixed_in: string | null;
  /** Whether the baseline has it. Absent where none was given. */
  baseline?: boolean;
}

const MAX_TITLE_LENGTH = 200;

/** What one record says of its flaw. A CVE that only an advisory rates counts as unrated. */
export function describeFlaw(record: Cve | Advisory): FlawFacts {
  const cve = "cves" in record ? undefined : record;
  const title = record.title ?? ("cves" in record ? record.summary : record.description);
  return {
    id: record.id,
    severity: cve?.severity_from === undefined ? record.severity : "UNKNOWN",
    malicious: "cves" in record && isMalwareReport(record),
    kev: cve?.kev ?? false,
    kev_due: cve?.kev_details?.due ?? null,
    ransomware: cve !== undefined && isUsedByRansomware(cve),
    exploit: cve?.exploit ?? false,
    epss: cve?.epss ? Number(cve.epss.score) : null,
    title: title ? cleanLine(title.slice(0, MAX_TITLE_LENGTH)) : null,
    advisories: "cves" in record ? [record.id] : [],
    // With several CVEs, an alias may be of any one of them.
    aliases: "cves" in record && record.cves.length < 2 ? (record.aliases ?? []).filter((id) => !CVE_ID.test(id)) : [],
  };
}

/** The first record's facts, filled in from the advisories. */
export function joinFacts(id: string, first: FlawFacts, advisories: readonly FlawFacts[]): FlawFacts {
  const isRated = first.severity !== "UNKNOWN" && !advisories.includes(first);
  const all = [first, ...advisories];
  const records = sortedSet(all.flatMap((facts) => facts.advisories));
  return {
    ...first,
    id,
    severity: isRated ? first.severity : mostSevere(advisories.map(({ severity }) => severity)),
    malicious: all.some(({ malicious }) => malicious),
    title: first.title ?? advisories[0]?.title ?? null,
    advisories: records,
    aliases: sortedSet(all.flatMap(({ aliases }) => aliases).filter((alias) => !records.includes(alias))),
  };
}

export const isAffected = ({ verdict }: Pick<Assessment, "verdict">): boolean => verdict === "affected";
export const isExploited = ({ kev, ransomware }: FlawFacts): boolean => kev || ransomware;
export const isSureMalware = (finding: Pick<Assessment, "malicious" | "verdict">): boolean =>
  finding.malicious && isAffected(finding);
/** Such a finding is never summed up with others. */
export const isUrgent = (finding: FlawFacts): boolean => finding.malicious || isExploited(finding);

/** What to act on first: sure before unsure, malware, then the exploited, then by severity and EPSS, then the newest. */
export function compareUrgency(a: Assessment, b: Assessment): number {
  return (
    Number(a.verdict === "unknown") - Number(b.verdict === "unknown") ||
    Number(a.likely_fixed) - Number(b.likely_fixed) ||
    Number(b.malicious) - Number(a.malicious) ||
    Number(isExploited(b)) - Number(isExploited(a)) ||
    Number(b.ransomware) - Number(a.ransomware) ||
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    (b.epss ?? -1) - (a.epss ?? -1) ||
    compareCveIds(b.id, a.id)
  );
}
