import type { FeedPaths } from "../../disk/paths.js";
import type { Settings } from "../../disk/settings.js";
import { DAY_MS, MAX_PREVIOUS_RELEASES, RELEASE_FORMAT } from "../../limits.js";
import { type Change, compact, numberChanges } from "../../log/append.js";
import { splitIntoChunks } from "../../log/assemble.js";
import { keepLatest } from "../../log/base.js";
import { planChunks } from "../../log/chunks.js";
import { type Progress, silent } from "../../progress.js";
import { RECORD_TYPES } from "../../records/schemas.js";
import { formatTime } from "../../records/time.js";
import { formatCursor } from "../../trust/cursor.js";
import type { ReleaseFacts } from "../../trust/presented.js";
import { describeRelease } from "../../trust/presented.js";
import type { Counts, NamedIndex, Release } from "../../trust/release.js";
import type { WebFiles } from "../file-kinds.js";
import { findStoredIndex } from "../read/stored-index.js";
import type { Writer } from "./chunk-files.js";
import { commit } from "./commit.js";
import { findErasure } from "./erasure.js";
import { fetchIndex } from "./fetch-index.js";
import type { Predecessor } from "./predecessor.js";
import { isBaseDue, keepSnapshot, SCHEDULE, type Schedule } from "./schedule.js";

/** What the content gives a release. */
export interface Draft {
  changes: Change[];
  counts: Counts;
  fields: Pick<Release, "aliases" | "pages" | "sources" | "curated" | "sample" | "frozen">;
}

export interface AppendOptions {
  /** The release's time, in milliseconds. */
  at: number;
  /** Move the base, and make the snapshot, now. */
  compact?: boolean;
  schedule?: Partial<Schedule>;
  webFiles?: WebFiles;
  progress?: Progress;
}

type AppendJob = AppendOptions & Omit<Writer, "progress"> & { settings: Settings };

/** Appends a publisher's changes to its log, and commits the release that follows. It empties `changes`, to free their memory. */
export async function appendRelease(before: Predecessor, draft: Draft, job: AppendJob): Promise<ReleaseFacts> {
  const { at, settings, progress = silent } = job;
  const { name, log, parent } = before;
  const schedule = { ...SCHEDULE, ...job.schedule, ...(job.compact && { snapshotAgeMs: Number.NEGATIVE_INFINITY }) };
  const { pending, head, ...marks } = planLog(before, draft, { ...job, schedule, progress });
  draft.changes.length = 0;
  const fields: Omit<Release, "chunks" | "snapshot" | "index"> = {
    format: RELEASE_FORMAT,
    feed: name.feed,
    started_at: name.started_at,
    number: (parent?.release.number ?? 0) + 1,
    expires_at: formatTime(at + settings.valid_days * DAY_MS),
    cursor: formatCursor({ logId: log.id, seq: head }),
    previous: parent ? [parent.digest, ...parent.release.previous].slice(0, MAX_PREVIOUS_RELEASES) : [],
    counts: draft.counts,
    ...draft.fields,
    ...marks,
  };
  if (before.published) progress.note(PUBLISHED_NOTE);
  return commit({
    ...job,
    ...before,
    name: fields,
    pending,
    describe: (made) =>
      describeRelease({ kind: "release", generated_at: formatTime(at), data: { ...fields, ...made } }),
    earlierIndex: await findEarlierIndex(before, marks.base, job.paths, progress),
    wanted: settings,
    keptSnapshot: keepSnapshot(parent?.release.snapshot, { logId: log.id, head, erased: marks.erased, at }, schedule),
    rewrite: false,
    now: at,
    progress,
  });
}

const PUBLISHED_NOTE =
  'Details and a snapshot that the bucket has already are left out of public/; a plain "sealfeed build" writes them all';

/** The chunks and the head of the next log, and the fields of the release that describe it. */
function planLog(
  before: Predecessor,
  { changes, fields }: Draft,
  job: AppendOptions & { schedule: Schedule; progress: Progress },
) {
  const { log, parent, held } = before;
  const latest = findLaterTime(before, job.at, job.progress);
  const head = log.head + changes.length;
  const erasure = findErasure(log, changes, fields.curated !== parent?.release.curated);
  const onOldBase = compact(log, numberChanges(log, changes, latest === undefined ? job.at : latest + 1), log.base);
  const movesBase = !parent || job.compact || erasure.isSettled || isBaseDue(parent, onOldBase, job.at, job.schedule);
  const entries = movesBase ? keepLatest(onOldBase, head) : onOldBase;
  const chunks = parent?.release.chunks ?? [];
  return {
    pending: splitIntoChunks(entries, planChunks(entries, chunks), parent === held ? { log, chunks } : undefined),
    head,
    base: movesBase ? head : log.base,
    base_at: (!movesBase && parent.release.base_at) || formatTime(job.at),
    erased: erasure.isNeeded ? head : (parent?.erased ?? 0),
    ...(latest !== undefined && { latest_at: formatTime(latest) }),
  };
}

/**
 * The latest time that the history has shown, if it is after this build's. A client that has read up to then would
 * never see a change dated before it. The release itself keeps its own date, or one build with the clock years ahead
 * would leave every later release in the future, where no mirror takes it.
 */
function findLaterTime({ parent, log }: Predecessor, at: number, progress: Progress): number | undefined {
  if (!parent) return undefined;
  const times = [parent.release.latest_at ?? parent.generatedAt, log.newestChange(RECORD_TYPES)];
  const latest = Math.max(...times.map((time) => Date.parse(time)));
  if (latest <= at) return undefined;
  progress.warn(
    `this release is dated before the last one (${formatTime(latest)}), so its changes are dated just after that; check the clock, --at and SOURCE_DATE_EPOCH`,
  );
  return latest;
}

/** The last release's index. If that release came from a host, and its base stays, its files are downloaded. */
async function findEarlierIndex(
  { parent, held, host }: Predecessor,
  base: number,
  paths: FeedPaths,
  progress: Progress,
): Promise<NamedIndex | undefined> {
  if (parent === held) return parent && findStoredIndex(paths, parent);
  const index = parent?.release.index;
  if (host && index && parent.base === base) await fetchIndex(host, paths, index, progress);
  return index;
}
