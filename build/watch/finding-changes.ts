import { type Assessment, isUrgent } from "../match/finding.js";
import { describeRating, MALWARE_ADVICE } from "../match/report/wording.js";
import { SEVERITIES } from "../records/severities.js";
import type { Change } from "./events.js";
import type { KnownFinding } from "./state.js";

// Which differences in one finding are news, and how each is told.

export type FindingChange = Omit<Change, "subjects">;

interface Rule {
  kind: Change["kind"];
  applies(before: KnownFinding, now: Assessment): boolean;
  explain(before: KnownFinding, now: Assessment): string;
}

const isNowSure = (before: KnownFinding, now: Assessment): boolean =>
  before.verdict === "unknown" && now.verdict === "affected";

const RULES: Rule[] = [
  {
    kind: "now_exploited",
    applies: (before, now) => (now.kev && !before.kev) || (now.ransomware && !before.ransomware),
    explain: (before, now) =>
      now.kev && !before.kev ? "It has entered CISA's KEV catalogue." : "Ransomware is now known to use it.",
  },
  {
    kind: "new_finding",
    applies: (before, now) => isNowSure(before, now) || (now.malicious && !before.malicious),
    explain: (before, now) =>
      isNowSure(before, now) ? "It was in doubt, and is now certain." : "It is now known to be malware.",
  },
  {
    kind: "severity_raised",
    applies: (before, now) => SEVERITIES.indexOf(now.severity) < SEVERITIES.indexOf(before.severity),
    explain: (before, now) =>
      before.severity === "UNKNOWN"
        ? `It is now rated ${now.severity}.`
        : `It rose from ${before.severity} to ${now.severity}.`,
  },
  {
    kind: "fix_available",
    applies: (before, now) => before.fixed_in === null && now.fixed_in !== null,
    explain: () => "The records now name a fix.",
  },
];

export function compareFinding(before: KnownFinding | undefined, now: Assessment): FindingChange[] {
  if (before === undefined) return [describe("new_finding", [], now)];
  const rules = RULES.filter(({ applies }) => applies(before, now));
  return rules.map(({ kind, explain }) => describe(kind, [explain(before, now)], now));
}

function describe(kind: Change["kind"], news: string[], finding: Assessment): FindingChange {
  const { id, title, verdict, reason, malicious, kev, ransomware, kev_due } = finding;
  const facts = [
    malicious ? "MALWARE" : describeRating(finding),
    kev && `exploited${kev_due ? `, KEV due ${kev_due.slice(0, 10)}` : ""}`,
    ransomware && "used by ransomware",
  ];
  const standing = `${verdict === "affected" ? "Affected" : "May be affected"} (${facts.filter(Boolean).join(", ")}): ${reason}`;
  const summary = [...news, standing, advise(finding), ...(title ? [title] : [])].map(endSentence).join(" ");
  return { kind, id, summary, urgency: findUrgency(kind, finding) };
}

export const endSentence = (text: string): string => (/[.!?…]$/.test(text) ? text : `${text}.`);

function advise({ verdict, malicious, fixed_in, likely_fixed }: Assessment): string {
  if (malicious) return verdict === "affected" ? MALWARE_ADVICE : "Check whether you have this package and version";
  if (likely_fixed) return "The record is much older than this version, so it is likely fixed";
  if (verdict === "unknown") return `Check the vendor's advisory${fixed_in ? `; ${fixed_in} has the fix` : ""}`;
  return fixed_in ? `Upgrade to ${fixed_in}` : "The records name no fixed version; see the vendor's advisory";
}

function findUrgency(kind: Change["kind"], finding: Assessment): Change["urgency"] {
  if (kind === "now_exploited") return finding.likely_fixed ? "high" : "critical";
  if (finding.likely_fixed) return "low";
  if (finding.verdict === "unknown") return isUrgent(finding) ? "high" : "low";
  if (isUrgent(finding)) return "critical";
  return finding.severity === "CRITICAL" || finding.severity === "HIGH" ? "high" : "medium";
}
