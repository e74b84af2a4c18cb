// The worker of "Check my inventory": the readers, verdicts and reports of `sealfeed match`.

import type { Catalogue } from "../../../build/catalogue/catalogue.js";
import { SealfeedError } from "../../../build/errors.js";
import { finishAsync } from "../../../build/index/work.js";
import { describeCheckedRelease } from "../../../build/match/coverage.js";
import { MATCH_TABLES } from "../../../build/match/entries.js";
import { type Assessment, isAffected, isExploited, isSureMalware } from "../../../build/match/finding.js";
import type { FindingGroup } from "../../../build/match/groups.js";
import type { InventoryItem } from "../../../build/match/inventory/item.js";
import { describeSheet } from "../../../build/match/inventory/notes.js";
import { type GroupedReport, matchRelease } from "../../../build/match/matches.js";
import { formatReportCsv, formatReportJson } from "../../../build/match/report/data.js";
import { listExplanationNotes } from "../../../build/match/report/explanation.js";
import { formatReportHtml } from "../../../build/match/report/html.js";
import { formatPlanCsv } from "../../../build/match/report/plan-csv.js";
import {
  countItems,
  groupUnnamed,
  listHosts,
  sortItems,
  summarisePlan,
  warnOfMalware,
} from "../../../build/match/report/wording.js";
import { formatCounted, type Progress, silent } from "../../../build/progress.js";
import type {
  CheckOutcome,
  Explained,
  GivenFile,
  GroupSummary,
  ReportFormat,
  ReportSummary,
} from "../inventory-protocol.js";
import type { HostAddress, InventoryCheck } from "../protocol.js";
import { answerWith, type ReportStep } from "./answer.js";
import { readGivenFiles } from "./given-files.js";
import { openSite } from "./site.js";

interface Checked {
  report: GroupedReport;
  /** Matches the same items with the same release again, and takes down what is decided about one flaw. */
  explain(id: string): Promise<GroupedReport>;
}

const FORMATS: Record<ReportFormat, { type: string; write(report: GroupedReport): Iterable<string> }> = {
  html: { type: "text/html", write: (report) => formatReportHtml(report, { now: Date.now() }) },
  "plan-csv": { type: "text/csv", write: formatPlanCsv },
  csv: { type: "text/csv", write: formatReportCsv },
  json: { type: "application/json", write: formatReportJson },
};

/** Kept for the next check, since fetching the tables is most of the wait. */
let taken: { release: string; catalogue: Catalogue } | undefined;
let checked: Checked | undefined;

answerWith({ check, listFindings, explain, formatReport } satisfies Record<keyof InventoryCheck, unknown>);

async function check(host: HostAddress, given: GivenFile[], report: ReportStep): Promise<CheckOutcome> {
  report({ label: "Reading your files" });
  const { readings, items } = await readGivenFiles(given);
  if (items.length === 0 || readings.some(({ refusal }) => refusal)) return { readings };
  checked = await match(host, items, { ...silent, step: (label, done, total) => report({ label, done, total }) });
  return { readings, summary: summarise(checked.report) };
}

function listFindings(group: number): Assessment[] {
  return requireChecked().report.groups[group]?.list() ?? [];
}

async function explain(id: string): Promise<Explained> {
  const { explanation, ...report } = await requireChecked().explain(id);
  if (!explanation) throw new Error(`the match did not explain ${id}`);
  return { ...explanation, notes: listExplanationNotes(report, explanation) };
}

function formatReport(format: ReportFormat): Blob {
  const { type, write } = FORMATS[format];
  return new Blob(
    Array.from(write(requireChecked().report), (piece) => `${piece}\n`),
    { type },
  );
}

/** It takes whole tables, so the host cannot tell from its log what the inventory holds. */
async function match(host: HostAddress, items: InventoryItem[], progress: Progress): Promise<Checked> {
  const feed = await openSite(host, progress);
  return feed.use(async (open) => {
    if (taken?.release !== open.digest) taken = { release: open.digest, catalogue: await open.takeWhole(MATCH_TABLES) };
    const { catalogue } = taken;
    progress.step(`Checking ${formatCounted(items.length, "item")}`);
    const settings = { withUnattributed: false, now: Date.now() };
    const run = (explain?: string) =>
      finishAsync(matchRelease({ ...open, catalogue }, items, { ...settings, explain }));
    return { report: await run(), explain: run };
  });
}

function requireChecked(): Checked {
  if (!checked) throw new SealfeedError("usage", "no inventory has been checked yet");
  return checked;
}

function summarise(report: GroupedReport): ReportSummary {
  const { plan, groups, suppressedGroups, release } = report;
  const items = sortItems(report);
  return {
    releaseNumber: release.number,
    counts: countItems(report, items),
    malware: warnOfMalware(report, Number.POSITIVE_INFINITY),
    plan,
    endOfLife: report.end_of_life,
    planNotes: summarisePlan(report),
    groups: groups.map(summariseGroup),
    setAside: suppressedGroups.flatMap(({ product, list }) =>
      list().map(({ id, justification }) => `${product}: ${id}, ${justification}`),
    ),
    quiet: items.quiet,
    unchecked: report.unchecked,
    basis: [...report.sheets.map(describeSheet), ...report.distributions.map(describeCheckedRelease)],
    unnamed: groupUnnamed(items),
    warnings: report.warnings,
  };
}

function summariseGroup(group: FindingGroup): GroupSummary {
  const findings = group.list();
  const affected = findings.filter(isAffected);
  return {
    product: group.product,
    hosts: listHosts(group),
    known: group.known,
    isMalware: isSureMalware(group.worst),
    affected: affected.length,
    exploited: affected.filter(isExploited).length,
    unknown: findings.length - affected.length,
  };
}
