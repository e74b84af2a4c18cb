import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import { replaceFile } from "../disk/files.js";
import { readJsonFile } from "../disk/json-file.js";
import { withLockIn } from "../disk/lock.js";
import { type FeedPaths, feedPaths } from "../disk/paths.js";
import { KEY_VARIABLE } from "../disk/private-keys.js";
import { hasCode, SealfeedError, UNWRITABLE } from "../errors.js";
import { groupBy } from "../group.js";
import { CLOCK_SKEW_MS, DAY_MS } from "../limits.js";
import { type Progress, silent } from "../progress.js";
import { formatDuration, formatTime } from "../records/time.js";
import { findIntactRelease } from "../release/read/stored.js";
import { readSourceFile } from "../sources/store.js";
import { findReaderFolders } from "../transfer/pin-memory.js";
import { listNeeds, type Need, type Question } from "./fetch-needs.js";

// `--fetch`: init, import and build, in a feed folder in the cache. Its feed.yaml is the user's, so what projects have
// needed is remembered in a file beside the keys.

const STATE_FORMAT = 1;
const RENEW_AFTER_MS = DAY_MS;
const WAIT_MS = 500;

const stateSchema = z.object({
  format: z.literal(STATE_FORMAT),
  /** For each source, when each of its parts last arrived whole. */
  fetched: z.record(z.string(), z.record(z.string(), z.iso.datetime())),
  /** The digest of the release that holds all of that. Null until it is built. */
  built: z.string().nullable(),
});
type State = z.infer<typeof stateSchema>;

/** The part of a source that is taken whole. */
const WHOLE = "all";

/** Something that the question needs, and that did not arrive. */
export interface Gap extends Need {
  /** An older copy answers in its place. */
  isHeld: boolean;
  reason: string;
}

export interface Fetched {
  folder: string;
  gaps: Gap[];
}

/** Brings the cached feed up to date for a question. */
export async function fetchFeed(question: Question, progress: Progress = silent): Promise<Fetched> {
  const paths = feedPaths(findReaderFolders().feed);
  const needs = listNeeds(question);
  for (;;) {
    const state = readState(paths);
    if (listDue(needs, state).length === 0 && isBuilt(paths, state)) return { folder: paths.root, gaps: [] };
    try {
      const lock = `${paths.root}.lock`;
      return { folder: paths.root, gaps: await withLockIn(lock, paths.root, () => update(paths, needs, progress)) };
    } catch (error) {
      if (hasCode(error, ...UNWRITABLE)) {
        const advice = "set SEALFEED_CACHE to a folder that you may write to";
        throw new SealfeedError("usage", `cannot keep a feed in ${paths.root}; ${advice}`, { cause: error });
      }
      if (!hasCode(error, "locked")) throw error;
      progress.step(`Waiting for another run to finish with ${paths.root}`);
      await sleep(WAIT_MS);
    }
  }
}

async function update(paths: FeedPaths, needs: Need[], progress: Progress): Promise<Gap[]> {
  // Loaded late: most runs have nothing to fetch.
  const [{ initFeed }, { announce, importNeeds }, { buildFeed }] = await Promise.all([
    import("./init.js"),
    import("./fetch-import.js"),
    import("./build.js"),
  ]);
  // A publisher's key must not sign this feed, which would fork their history.
  delete process.env[KEY_VARIABLE];
  initFeed(paths.root, { onDemand: true });

  const state = readState(paths);
  const due = listDue(needs, state);
  const absent = due.filter((need) => findTime(need, state) === undefined);
  if (absent.length > 0) progress.note(announce(absent, paths));
  const gaps: Gap[] = [];
  for (const [source, own] of groupBy(due, (need) => need.source)) {
    const parts = state.fetched[source] ?? {};
    const time = formatTime(Date.now());
    const { failures, hasChanged } = await importNeeds(paths, own, Object.keys(parts), progress);
    for (const need of own) {
      const failure = failures.get(need);
      if (failure === undefined) parts[need.part ?? WHOLE] = time;
      else gaps.push(describeGap(need, failure, state));
    }
    state.fetched[source] = parts;
    // With nothing new there is no build, so a release that is never renewed expires.
    if (hasChanged || failures.size < own.length) writeState(paths, Object.assign(state, { built: null }));
  }
  if (isBuilt(paths, state)) return gaps;

  const newLog = findIntactRelease(paths) === undefined;
  if (newLog && gaps.length > 0 && gaps.length === needs.length) {
    throw new SealfeedError("download_failed", gaps.map(({ reason }) => reason).join("\n"));
  }
  // The imports have guarded against a shrink, and a build's advice is for publishers.
  const options = { onDemand: true, newLog, allowShrink: true, progress: { ...silent, step: progress.step } };
  writeState(paths, { ...state, built: (await buildFeed(paths.root, options)).digest });
  return gaps;
}

function describeGap(need: Need, failure: string, state: State): Gap {
  const name = need.part === undefined ? need.source : `${need.source} (${need.part})`;
  const time = findTime(need, state);
  if (time === undefined) return { ...need, isHeld: false, reason: `${name} could not be fetched: ${failure}` };
  const age = formatDuration(Date.now() - Date.parse(time));
  return { ...need, isHeld: true, reason: `${name} is ${age} old (${time}), and could not be renewed: ${failure}` };
}

function findTime({ source, part = WHOLE }: Need, { fetched }: State): string | undefined {
  const times = [fetched[source]?.[part], fetched[source]?.[WHOLE]];
  return times.filter(Boolean).sort().at(-1);
}

function listDue(needs: Need[], state: State): Need[] {
  return needs.filter((need) => {
    const time = findTime(need, state);
    const age = time === undefined ? Number.POSITIVE_INFINITY : Date.now() - Date.parse(time);
    return age > RENEW_AFTER_MS || age < -CLOCK_SKEW_MS;
  });
}

const isBuilt = (paths: FeedPaths, { built }: State): boolean => built === findIntactRelease(paths)?.digest;

const statePath = (paths: FeedPaths): string => join(paths.private, "fetched.json");

/** A source whose folder has been removed counts as never fetched. */
function readState(paths: FeedPaths): State {
  const stored = readJsonFile(statePath(paths), stateSchema, STATE_FORMAT, "remove it");
  const kept = Object.entries(stored?.fetched ?? {}).filter(([source]) => readSourceFile(paths.imported, source));
  return { format: STATE_FORMAT, fetched: Object.fromEntries(kept), built: stored?.built ?? null };
}

function writeState(paths: FeedPaths, state: State): void {
  replaceFile(statePath(paths), `${JSON.stringify(state, null, 2)}\n`, { durable: true });
}
