import { type Cell, formatCsv } from "../../formats/csv-writer.js";
import { groupBy } from "../../group.js";
import { formatCount } from "../../progress.js";
import type { GroupedReport } from "../matches.js";
import type { PlanRow } from "../plan/plan.js";
import { listOwnHeadings, renameClashes } from "./data.js";
import { describeAction, describeUpgrade, hasUpgrade, listPlanNotes } from "./wording.js";

// The plan as a sheet, from which tickets are made.

/** Excel spills a cell of over 32,767 characters into the rows below. */
const MAX_CELL_LENGTH = 32_000;
const MAX_IDS_IN_NOTE = 20;

function joinDistinct(texts: string[]): string {
  const distinct = [...new Set(texts)].filter(Boolean);
  let length = 0;
  const fitting = distinct.filter((text) => {
    length += text.length + 2;
    return length <= MAX_CELL_LENGTH;
  });
  const more = distinct.length - fitting.length;
  return fitting.join("; ") + (more > 0 ? ` and ${formatCount(more)} more` : "");
}

function describeTask(row: PlanRow): string {
  if (row.action === "remove") return "It is malware.";
  if (row.action === "replace")
    return `It is past its end of life. Move to ${hasUpgrade(row) ? describeUpgrade(row) : "a supported release"}.`;
  return `${row.action === "upgrade" ? "Upgrade to" : "No upgrade"}: ${describeAction(row)}.`;
}

const COLUMNS: Record<string, (row: PlanRow) => Cell> = {
  product: (row) => row.product,
  version: (row) => row.version,
  action: (row) => row.action,
  upgrade_to: (row) => row.upgrade_to,
  upgrade_after: (row) => row.upgrade_after,
  advice: (row) => [describeTask(row), ...listPlanNotes(row, MAX_IDS_IN_NOTE)].join(" "),
  severity: (row) => row.severity,
  kev_due: (row) => row.kev_due?.slice(0, 10) ?? null,
  closes: (row) => row.closes,
  closes_exploited: (row) => row.closes_exploited,
  remaining: (row) => row.remaining.length,
  remaining_exploited: (row) => row.remaining_exploited,
  to_verify: (row) => row.to_verify,
  to_verify_exploited: (row) => row.to_verify_exploited,
  dev: (row) => row.dev,
  direct: (row) => row.direct,
  via: (row) => joinDistinct(row.via ?? []),
  baseline: (row) => row.baseline,
  hosts: (row) => joinDistinct(row.hosts),
};

/** A row for each of the plan's. What is unchecked follows, so that a short plan does not read as good news. */
export function* formatPlanCsv({ plan, groups, replacements, unchecked }: GroupedReport): Generator<string> {
  const planned = [...groups.filter((group) => group.plan), ...replacements];
  const positions = new Map(plan.map((row, position) => [row, position]));
  const byRow = groupBy(planned, (group) => String(group.plan && positions.get(group.plan)));
  const ours = Object.keys(COLUMNS);
  const headings = listOwnHeadings(planned);
  yield formatCsv([[...ours, ...renameClashes(headings, ours)]]);
  for (const [position, row] of plan.entries()) {
    const items = byRow.get(String(position))?.flatMap((group) => group.items) ?? [];
    const cells = groupBy(
      items.flatMap(({ columns }) => Object.entries(columns)),
      ([heading]) => heading,
    );
    const own = headings.map((heading) => joinDistinct(cells.get(heading)?.map(([, cell]) => cell) ?? []));
    yield formatCsv([[...Object.values(COLUMNS).map((read) => read(row)), ...own]]);
  }
  for (const { place, reason } of unchecked) {
    const cells: Record<string, Cell> = { action: "unchecked", advice: reason, hosts: place };
    yield formatCsv([[...ours.map((column) => cells[column] ?? null), ...headings.map(() => null)]]);
  }
}
