import { feedPaths } from "../disk/paths.js";
import { finishAsync } from "../index/work.js";
import { MATCH_TABLES } from "../match/entries.js";
import type { InventoryItem } from "../match/inventory/item.js";
import { type GroupedReport, listFindings, type Matches, type MatchSettings, matchRelease } from "../match/matches.js";
import { changedSince } from "../match/since.js";
import type { Unchecked } from "../match/unchecked.js";
import type { NameAliases } from "../records/aliases.js";
import { isGatedOn } from "../records/source-names.js";
import { isMirror } from "../release/read/state.js";
import type { OpenRelease } from "../replies/answers.js";
import { refuseStale } from "../trust/freshness.js";
import type { Gap } from "./fetch.js";
import type { GateOptions } from "./gate-data.js";
import type { Corrections, MatchFiles } from "./match-files.js";
import { type FeedSource, withFeedFor } from "./open.js";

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

type GatedOptions = MatchOptions & GateOptions;

const NO_UNATTRIBUTED =
  'with --from, records that only mention your products in their text are not counted; "sealfeed search" finds them';
const QUICK_REVEALS =
  "--quick shows the host which stretches of product and package names were looked up, though no version";

/** Not a registry's package, nor a local one, which a lock file names but nothing looks up. */
const isProduct = ({ product, cpe, purl, unchecked }: InventoryItem): boolean =>
  Boolean(product || cpe) && !unchecked && (!purl || purl.startsWith("pkg:generic/"));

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
  const { aliases, ask } = await prepareMatch(inventory, options);
  return withFeedFor({ inventory }, { ...options, aliases }, ask);
}

/** A match whose files have been read. It is asked of a release that was opened with its `aliases`. */
export interface MatchQuestion {
  aliases: NameAliases | undefined;
  ask(open: OpenRelease, gaps?: Gap[]): Promise<GroupedReport>;
}

export async function prepareMatch(inventory: readonly InventoryItem[], options: GatedOptions): Promise<MatchQuestion> {
  const { from, since, explain, unattributed = true, failOn, omit, onlyFixed } = options;
  const { aliases, ...corrections } = await readCorrections(options);
  const choices = { ...corrections, omit, onlyFixed, explain };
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
    const isUncounted = unattributed && isHosted && inventory.some(isProduct);
    const unfetched = judgeGaps(gaps, options);
    const ofGate = failOn ? await (await import("./gate-data.js")).checkGateData(open, inventory, report, options) : [];
    return {
      ...report,
      unchecked: [...unfetched.unchecked, ...report.unchecked, ...ofGate],
      warnings: [...unfetched.warnings, ...report.warnings, ...(isUncounted ? [NO_UNATTRIBUTED] : [])],
    };
  };
  return { aliases, ask };
}

/** Most runs have no such files, and their readers are slow to load. */
async function readCorrections(options: GatedOptions): Promise<Corrections> {
  const { folder = ".", from, fetch, vex, ignore, baseline, aliases } = options;
  const feed = feedPaths(folder);
  const mirror = from === undefined && !fetch && isMirror(feed) ? feed : undefined;
  if ([mirror, vex, ignore, baseline, aliases].every((given) => given === undefined)) return {};
  return (await import("./match-files.js")).readMatchFiles(options, mirror);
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
