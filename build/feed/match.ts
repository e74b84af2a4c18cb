import { facetTerm } from "../catalogue/query/fields.js";
import { feedPaths } from "../disk/paths.js";
import { finishAsync } from "../index/work.js";
import { MATCH_TABLES } from "../match/entries.js";
import type { InventoryItem } from "../match/inventory/item.js";
import { type GroupedReport, listFindings, type Matches, type MatchSettings, matchRelease } from "../match/matches.js";
import { changedSince } from "../match/since.js";
import type { Unchecked } from "../match/unchecked.js";
import type { NameAliases } from "../records/aliases.js";
import type { OpenRelease } from "../replies/answers.js";
import { incompleteSources, oldSources, refuseStale } from "../trust/freshness.js";
import type { Gap } from "./fetch.js";
import { listNeeds } from "./fetch-needs.js";
import { type MatchFiles, readBaselineFile, readLocalAliases, readSuppressions } from "./match-files.js";
import { type FeedSource, type FetchingSource, withFeedFor } from "./open.js";

export interface MatchReport extends Matches, Pick<GroupedReport, "release"> {}

export type { GroupedReport };

export interface MatchOptions extends MatchFiles, FeedSource, Pick<MatchSettings, "omit" | "onlyFixed" | "explain"> {
  /** Only findings whose records changed after this cursor, date or age (`7d`). */
  since?: string | undefined;
  /** With `from`, fetch only the leaves that this inventory needs, which shows the host roughly what it holds. */
  quick?: boolean | undefined;
  /** False spares the search for records that name no product, for a caller that does not show them. */
  unattributed?: boolean | undefined;
}

interface GatedOptions extends MatchOptions, FetchingSource {
  /** The levels of the gate that will judge the report. */
  failOn?: readonly string[] | undefined;
}

const NO_UNATTRIBUTED =
  'unattributed is not counted on a host: records that mention a product without naming it as affected were not searched; a mirror or "sealfeed search" shows them';
const QUICK_REVEALS =
  "--quick shows the host which stretches of product and package names were looked up, though no version";

/** Which vulnerabilities in a release affect an inventory. It uses the network only with `from`. */
export async function matchInventory(
  inventory: readonly InventoryItem[],
  options: MatchOptions = {},
): Promise<MatchReport> {
  const { release, sources, ...matches } = await matchInGroups(inventory, options);
  return { ...listFindings(matches), release };
}

/** The same, for a report that is written as a stream. */
export async function matchInGroups(
  inventory: readonly InventoryItem[],
  options: GatedOptions,
): Promise<GroupedReport> {
  const { aliases, ask } = prepareMatch(inventory, options);
  return withFeedFor({ inventory }, { ...options, aliases }, ask);
}

/** A match whose files have been read. It is asked of a release that was opened with its `aliases`. */
export interface MatchQuestion {
  aliases: NameAliases;
  ask(open: OpenRelease, gaps?: Gap[]): Promise<GroupedReport>;
}

export function prepareMatch(inventory: readonly InventoryItem[], options: GatedOptions): MatchQuestion {
  const { folder = ".", from, since, explain, unattributed = true, failOn, omit, onlyFixed } = options;
  const choices = { ...readSuppressions(options), baseline: readBaselineFile(options), omit, onlyFixed, explain };
  const aliases = readLocalAliases(options, from === undefined && !options.fetch ? feedPaths(folder) : undefined);
  // The leaves that one flaw needs would give its id away.
  const quick = options.quick && explain === undefined;
  const isHosted = from !== undefined;
  if (quick && isHosted) options.progress?.note(QUICK_REVEALS);
  const ask: MatchQuestion["ask"] = async (open, gaps = []) => {
    const now = Date.now();
    if (failOn && !options.allowStale) refuseStale(open, now);
    const isNew = since === undefined ? undefined : changedSince(open, since, now);
    const catalogue = quick ? open.catalogue : await open.takeWhole(MATCH_TABLES);
    const settings = { ...choices, isNew, now, withUnattributed: unattributed && !isHosted };
    const report = await finishAsync(matchRelease({ ...open, catalogue }, inventory, settings));
    const isUncounted = unattributed && isHosted && inventory.some(({ product, cpe }) => product || cpe);
    const unfetched = judgeGaps(gaps, options);
    const ofKev = failOn?.includes("kev") ? await checkKevData(open, report) : [];
    const ofEnds = failOn?.includes("eol") ? checkLifecycleData(open, report) : [];
    const ofSources = failOn && !options.fetch ? checkSources(open, inventory, options) : [];
    return {
      ...report,
      unchecked: [...unfetched.unchecked, ...report.unchecked, ...ofKev, ...ofEnds, ...ofSources],
      warnings: [...unfetched.warnings, ...report.warnings, ...(isUncounted ? [NO_UNATTRIBUTED] : [])],
    };
  };
  return { aliases, ask };
}

/** A source that only adds facts matters to the gate's level that asks for them. */
function isGatedOn(source: string, failOn: readonly string[] = []): boolean {
  return failOn.includes(source === "endoflife" ? "eol" : source);
}

/** What did not arrive is unchecked, if the answer rests on it. An older copy will do, but for a gate. */
export function judgeGaps(gaps: Gap[], { failOn, allowStale }: Pick<GatedOptions, "failOn" | "allowStale">) {
  const isUnchecked = ({ source, enriches, isHeld }: Gap): boolean =>
    (!enriches || isGatedOn(source, failOn)) && (!isHeld || (failOn !== undefined && !allowStale));
  const toUnchecked = ({ enriches, isHeld, items, reason }: Gap): Unchecked => ({
    code: enriches ? "no_gate_data" : "not_covered",
    place: "--fetch",
    count: Math.max(items, 1),
    reason: isHeld ? `${reason}; --allow-stale accepts the older data` : reason,
  });
  return {
    unchecked: gaps.filter(isUnchecked).map(toUnchecked),
    warnings: gaps.filter((gap) => !isUnchecked(gap)).map(({ reason }) => reason),
  };
}

/**
 * A publisher whose import has broken still signs fresh releases, so a gate also looks at the sources that its answer
 * rests on. A part that failed only lately has its older copy, and does not count.
 */
function checkSources(
  { release }: OpenRelease,
  inventory: readonly InventoryItem[],
  options: GatedOptions,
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
