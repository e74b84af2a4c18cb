import { facetTerm } from "../catalogue/query/fields.js";
import { finishAsync } from "../index/work.js";
import type { InventoryItem } from "../match/inventory/item.js";
import type { GroupedReport } from "../match/matches.js";
import type { Unchecked } from "../match/unchecked.js";
import { isGatedOn } from "../records/source-names.js";
import type { OpenRelease } from "../replies/answers.js";
import { incompleteSources, oldSources } from "../trust/freshness.js";
import { listNeeds } from "./fetch-needs.js";
import type { FetchingSource } from "./open.js";

export interface GateOptions extends FetchingSource {
  /** The levels of the gate that will judge the report. */
  failOn?: readonly string[] | undefined;
}

/** What a gate would judge by, and the feed lacks. */
export async function checkGateData(
  open: OpenRelease,
  inventory: readonly InventoryItem[],
  report: GroupedReport,
  options: GateOptions,
): Promise<Unchecked[]> {
  const { failOn = [], fetch } = options;
  return [
    ...(failOn.includes("kev") ? await checkKevData(open, report) : []),
    ...(failOn.includes("eol") ? checkLifecycleData(open, report) : []),
    // `--fetch` tells of its own gaps.
    ...(fetch ? [] : checkSources(open, inventory, options)),
  ];
}

/**
 * A publisher whose import has broken still signs fresh releases, so a gate also looks at the sources that its answer
 * rests on. A part that failed only lately has its older copy, and does not count.
 */
function checkSources(
  { release }: OpenRelease,
  inventory: readonly InventoryItem[],
  options: GateOptions,
): Unchecked[] {
  const needs = listNeeds({ inventory }).filter(
    ({ source, enriches }) => !enriches || isGatedOn(source, options.failOn),
  );
  return release.sources.flatMap((source) => {
    const own = needs.filter((need) => need.source === source.name);
    // An ecosystem that never arrived is not covered, which is told already. The others are whole.
    const isPartial = source.updated_at === null && source.name !== "osv";
    const old = options.allowStale ? [] : oldSources({ sources: [source] }, Date.now());
    const [reason] = isPartial
      ? incompleteSources({ sources: [source] }).map((gap) => `${gap}; its publisher can import it again`)
      : old.map((age) => `${age}; its publisher can import it again, and --allow-stale accepts it`);
    if (reason === undefined || own[0] === undefined) return [];
    const count = own.reduce((sum, { items }) => sum + items, 0);
    return { code: own[0].enriches ? "no_gate_data" : "not_covered", place: release.feed, count, reason };
  });
}

/** A feed has such data from the `kev` source, or from its curator. */
async function checkKevData({ catalogue }: OpenRelease, report: GroupedReport): Promise<Unchecked[]> {
  if (report.sources.includes("kev")) return [];
  const marked = await finishAsync(catalogue.select("cve", facetTerm("kev", "true")));
  if (marked.count() > 0) return [];
  const count = report.recognised.length + report.unrecognised.length;
  const reason = "--fail-on kev needs KEV data, and the feed has none; its publisher can import kev";
  return [{ code: "no_gate_data", place: report.release.feed, count, reason }];
}

function checkLifecycleData({ catalogue }: OpenRelease, report: GroupedReport): Unchecked[] {
  if (catalogue.collections.lifecycle.count() > 0) return [];
  const count = report.recognised.length + report.unrecognised.length;
  const reason = "--fail-on eol needs life cycles, and the feed has none; its publisher can import endoflife";
  return [{ code: "no_gate_data", place: report.release.feed, count, reason }];
}
