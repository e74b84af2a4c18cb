import { createHash } from "node:crypto";
import { isAbsolute, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { GroupedReport } from "../../build/feed/match.js";
import { type Assessment, compareUrgency, isAffected, isExploited, isUrgent } from "../../build/match/finding.js";
import type { FindingGroup, GroupedItem } from "../../build/match/groups.js";
import { describeSheet } from "../../build/match/inventory/notes.js";
import { describeEndOfLife, nameEnded } from "../../build/match/lifecycle/wording.js";
import {
  adviseOnUse,
  describeExploitation,
  describeFix,
  describeUpgrade,
  MALWARE_ADVICE,
} from "../../build/match/report/wording.js";
import { describeUnchecked, type Unchecked } from "../../build/match/unchecked.js";
import { formatCount, formatCounted } from "../../build/progress.js";
import { CVE_ID } from "../../build/records/ids.js";
import type { Severity } from "../../build/records/schemas.js";
import { VERSION } from "../../build/version.js";

// SARIF 2.1.0, with the properties that GitHub's code scanning asks for.

/** GitHub drops the rest, by its own idea of urgency. */
const MAX_SARIF_RESULTS = 5000;
const MAX_PARENTS = 5;
/** GitHub turns a score back into a severity, so each is one from within its band. */
const SCORES: Partial<Record<Severity, string>> = { CRITICAL: "9.5", HIGH: "8.0", MEDIUM: "5.5", LOW: "2.0" };

export interface SarifOptions {
  /** Also give the unknown findings that are likely fixed. */
  all: boolean;
  /** The paths of the inventories, with which items' places begin. */
  files: string[];
  warn(message: string): void;
}

interface Listed {
  group: FindingGroup;
  finding: Assessment;
}

/** In a message, brackets make a link. */
const toMessage = (text: string) => ({ text: text.replace(/[\\[\]]/g, "\\$&") });

/** GitHub shows a rule's score in place of a result's level, so a doubt has a rule of its own, with no score. */
const nameRule = (finding: Assessment): string => (isAffected(finding) ? finding.id : `${finding.id}/unknown`);

function chooseLevel(finding: Assessment): string {
  if (!isAffected(finding)) return "note";
  if (isUrgent(finding) || finding.severity === "CRITICAL" || finding.severity === "HIGH") return "error";
  return finding.severity === "LOW" || finding.severity === "NONE" ? "note" : "warning";
}

function makeRule(finding: Assessment) {
  const { id, title, severity, advisories } = finding;
  const signs = isExploited(finding) ? [`Exploited: ${describeExploitation(finding)}.`] : [];
  const sources = advisories.length > 0 ? [`Advisories: ${advisories.join(", ")}.`] : [];
  const heading = isAffected(finding) ? id : `May be affected by ${id}`;
  return {
    id: nameRule(finding),
    shortDescription: { text: title === null ? heading : `${heading}: ${title}` },
    fullDescription: { text: title ?? id },
    help: { text: [title ?? id, ...signs, ...sources].join("\n") },
    helpUri: CVE_ID.test(id) ? `https://www.cve.org/CVERecord?id=${id}` : undefined,
    defaultConfiguration: { level: chooseLevel(finding) },
    properties: {
      tags: [
        "security",
        "vulnerability",
        ...(isExploited(finding) ? ["exploited"] : []),
        ...(finding.malicious ? ["malware"] : []),
      ],
      "security-severity": isAffected(finding) ? SCORES[severity] : undefined,
    },
  };
}

/** A path within the current folder is relative, which is how GitHub finds it in the repository. */
function toUri(file: string): string {
  const path = relative(process.cwd(), file);
  if (path.split(sep)[0] === ".." || isAbsolute(path)) return pathToFileURL(file).href;
  return path.split(sep).map(encodeURIComponent).join("/");
}

function locate(place: string | null, files: string[]) {
  const file = files.find((name) => `${place}:`.startsWith(`${name}:`)) ?? place?.replace(/:\d+$/, "") ?? "inventory";
  // An SBOM's places are paths in its JSON, and have no line.
  const line = Number(/^:(\d+)$/.exec(place?.slice(file.length) ?? "")?.[1]);
  const region = line ? { startLine: line, startColumn: 1, endLine: line, endColumn: 1 } : undefined;
  return { artifactLocation: { uri: toUri(file) }, region };
}

function describeFinding(item: string, { finding, group: { plan } }: Listed): string {
  if (!isAffected(finding)) return `${item} may be affected by ${finding.id}: ${finding.reason}.`;
  if (finding.malicious) return `${item} is malware (${finding.id}): ${finding.reason}. ${MALWARE_ADVICE}.`;
  const isClosed = plan !== undefined && plan.action !== "remove" && !plan.remaining.includes(finding.id);
  const advice = isClosed
    ? ` Upgrade to ${describeUpgrade(plan)}, which closes ${formatCounted(plan.closes, "finding")}.`
    : "";
  return `${item} is affected by ${finding.id}: ${finding.reason}. Fix: ${describeFix(finding)}.${advice}`;
}

function makeResult({ item, place, columns, dev, direct, via }: GroupedItem, listed: Listed, files: string[]) {
  const { id, verdict, malicious, baseline, kev, kev_due, epss, fixed_in } = listed.finding;
  const physicalLocation = locate(place, files);
  const identity = JSON.stringify([physicalLocation.artifactLocation.uri, item, id]);
  // GitHub's uploader hashes a result's line itself, and warns if that key is taken. With no line, it does neither.
  const key = physicalLocation.region ? "sealfeedFinding/v1" : "primaryLocationLineHash";
  return {
    ruleId: nameRule(listed.finding),
    level: chooseLevel(listed.finding),
    message: toMessage([describeFinding(item, listed), ...adviseOnUse({ dev, direct, via }, MAX_PARENTS)].join(" ")),
    baselineState: baseline === undefined ? undefined : baseline ? "unchanged" : "new",
    locations: [{ physicalLocation }],
    partialFingerprints: { [key]: createHash("sha256").update(identity).digest("hex").slice(0, 32) },
    properties: { item, verdict, malicious, baseline, kev, kev_due, epss, fixed_in, dev, direct, via, columns },
  };
}

function notifyUnchecked(entry: Unchecked) {
  return { level: "error", message: toMessage(`unchecked: ${describeUnchecked(entry)}`) };
}

/** The most urgent findings that fit in a run, and how many results there would be in all. */
function chooseFindings(groups: FindingGroup[], all: boolean): { chosen: Listed[]; total: number } {
  let [chosen, total]: [Listed[], number] = [[], 0];
  const trim = (): Listed[] => chosen.sort((a, b) => compareUrgency(a.finding, b.finding)).slice(0, MAX_SARIF_RESULTS);
  for (const group of groups) {
    const findings = group.list().filter((finding) => all || !finding.likely_fixed);
    total += findings.length * group.items.length;
    for (const finding of findings) chosen.push({ group, finding });
    if (chosen.length > 2 * MAX_SARIF_RESULTS) chosen = trim();
  }
  return { chosen: trim(), total };
}

export function formatReportSarif(report: GroupedReport, { all, files, warn }: SarifOptions): string[] {
  const { chosen, total } = chooseFindings(report.groups, all);
  const rules = new Map<string, object>();
  const results: object[] = [];
  for (const listed of chosen) {
    const items = listed.group.items.slice(0, MAX_SARIF_RESULTS - results.length);
    const rule = nameRule(listed.finding);
    // Distributions rate one flaw differently, and the most urgent finding comes first.
    if (items.length > 0 && !rules.has(rule)) rules.set(rule, makeRule(listed.finding));
    results.push(...items.map((item) => makeResult(item, listed, files)));
  }
  const cut = `SARIF holds the ${formatCount(results.length)} most urgent of ${formatCount(total)} findings; --json has them all`;
  if (total > results.length) warn(cut);
  const notes = [
    ...(total > results.length ? [cut] : []),
    ...report.release.warnings,
    ...report.warnings,
    ...report.end_of_life.map((entry) => `${nameEnded(entry)}: ${describeEndOfLife(entry)}`),
    ...report.unrecognised.flatMap(({ kind, item, reason }) => (kind === "name" ? `${item}: ${reason}` : [])),
  ];
  // GitHub does not read a result's `suppressions`, and would open an alert for each.
  const suppressed = report.suppressedGroups.flatMap(({ items, list }) =>
    list().map(({ id, justification, rule }) => ({ id, items: items.map(({ item }) => item), justification, rule })),
  );
  const toolExecutionNotifications = [
    ...report.unchecked.map(notifyUnchecked),
    ...notes.map((note) => ({ level: "warning", message: toMessage(note) })),
    ...report.sheets.map((sheet) => ({ level: "note", message: toMessage(describeSheet(sheet)) })),
  ];
  const run = {
    tool: { driver: { name: "sealfeed", semanticVersion: VERSION, rules: [...rules.values()] } },
    invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
    results,
    properties: {
      release: report.release,
      plan: report.plan,
      end_of_life: report.end_of_life,
      suppressed,
      unchecked: report.unchecked,
    },
  };
  const log = { $schema: "https://json.schemastore.org/sarif-2.1.0.json", version: "2.1.0", runs: [run] };
  return [JSON.stringify(log, null, 2)];
}
