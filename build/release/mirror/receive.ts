import { isUtf8 } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import { SealfeedError } from "../../errors.js";
import { parseIfJson } from "../../formats/shapes.js";
import { MAX_CHUNK_ENTRIES, THREADED_RECORDS } from "../../limits.js";
import { compact } from "../../log/append.js";
import type { PendingChunk } from "../../log/assemble.js";
import { areMany, DIGEST_CHUNK, type EarlierLog, splitIntoChunks } from "../../log/assemble.js";
import { keepLatest } from "../../log/base.js";
import type { Boundary } from "../../log/chunks.js";
import { readChunk } from "../../log/chunks.js";
import type { Entry } from "../../log/entry.js";
import { emptyLog, type LogSlice, readSlice, sliceEntries } from "../../log/log.js";
import type { Spool } from "../../log/spool.js";
import { isCanonical } from "../../packet/canonical.js";
import { chunkPath, packedPath } from "../../packet/paths.js";
import type { Progress } from "../../progress.js";
import type { AnyRecord } from "../../records/schemas.js";
import { RECORD_SCHEMAS, recordId } from "../../records/schemas.js";
import { gatherTasks } from "../../threads.js";
import type { PresentedPackets, ReleaseFacts, SignedRelease } from "../../trust/presented.js";
import { readCertifiedKey } from "../../trust/presented.js";
import type { ChunkRef } from "../../trust/release.js";
import { isSameCounts } from "../../trust/release.js";
import { aboutAsync, parseShape } from "../../trust/shape.js";
import type { Origin } from "../read/origin.js";
import { isDrop, withChunk } from "../read/origin.js";
import { countRecords, tallyChanges } from "../write/tally.js";

// Takes in entries that came from outside, and checks them, for `sync`, `verify` and `build --previous`.

export interface Delivery {
  origin: Origin;
  presented: PresentedPackets;
  /** The offered release, already accepted under a pin. */
  next: SignedRelease;
  spool: Spool;
  progress: Progress;
}

/**
 * Takes the entries that the earlier log lacks, drops those that they replace, and proves the result by its digests.
 * Gives the next log's chunks, and the entries that were new.
 */
export async function receiveLog({ origin, presented, next, spool, progress }: Delivery, earlier?: EarlierLog) {
  const log = earlier?.log ?? emptyLog(next.release);
  const { entries: appended, take } = makeIntake({ after: log.head, through: next.head }, spool, progress);
  if (isDrop(origin)) await origin.readEntries(presented, next.release, log.head, take);
  else {
    const { keyId } = readCertifiedKey(presented.own);
    for (const listed of next.release.chunks.filter(({ through }) => through > log.head)) {
      const path = packedPath(chunkPath(keyId, listed.digest));
      await aboutAsync(path, () => withChunk(origin, path, listed, (packet) => take(readChunk(packet, listed))));
    }
  }
  const pending = splitIntoChunks(compact(log, appended, next.base), next.release.chunks, earlier);
  const [wrong] = await findWrongChunks(pending, next.release);
  if (wrong) {
    const subject = `entries ${wrong.after + 1} to ${wrong.through}`;
    throw new SealfeedError("digest_mismatch", `${subject} do not match the digest in the signed release`);
  }
  const tally = tallyChanges(log, keepLatest(appended, next.head));
  if (!isSameCounts(countRecords(tally), next.release.counts)) {
    throw new SealfeedError("malformed", "the release's counts are not those of its log");
  }
  return { pending, appended, tally };
}

/** Gathers the entries that follow `after`, with their records in a spool. */
export function makeIntake({ after, through }: Boundary, spool: Spool, progress: Progress) {
  const entries: Entry[] = [];
  let last = 0;
  function take(batch: readonly Buffer[]): void {
    for (const entry of spool.appendEntries(batch)) {
      if (entry.seq <= last || entry.seq > through) {
        throw new SealfeedError("digest_mismatch", `entry ${entry.seq} is out of order, or past the release's end`);
      }
      last = entry.seq;
      if (entry.seq > after) entries.push(entry);
    }
    progress.step("Reading entries", entries.length);
  }
  return { entries, take };
}

/** Rebuilds the chunks. If none differs from the release's, the entries are the publisher's, whatever they came through. */
export async function findWrongChunks(
  pending: readonly PendingChunk[],
  { chunks }: { chunks: ChunkRef[] },
): Promise<ChunkRef[]> {
  const fitting = pending.filter(({ entries }) => entries.length > 0 && entries.length <= MAX_CHUNK_ENTRIES);
  const changed = fitting.filter(({ unchanged }) => !unchanged);
  const digested = await gatherTasks(DIGEST_CHUNK, changed, { threaded: areMany(changed) });
  const rebuilt = [...fitting.flatMap(({ unchanged }) => unchanged ?? []), ...digested];
  const byStart = new Map(rebuilt.map((listed) => [listed.after, listed]));
  const starts = new Set(pending.map(({ after }) => after));
  return chunks.filter((listed) => starts.has(listed.after) && !isDeepStrictEqual(listed, byStart.get(listed.after)));
}

/** A mirror puts its own signature on these bytes, so even the publisher's must be well-formed records. */
export async function checkRecords(
  entries: readonly Entry[],
  { base }: ReleaseFacts,
  progress: Progress,
): Promise<void> {
  const kept = keepLatest(entries, base);
  const stale = entries.find((entry, index) => entry !== kept[index]);
  if (stale) throw new SealfeedError("malformed", `the log holds ${stale.type} ${stale.id} twice`);
  await gatherTasks({ moduleUrl: import.meta.url, run: checkSlice }, sliceEntries(entries), {
    threaded: entries.length >= THREADED_RECORDS,
    onProgress: (done) => progress.step("Checking batches of records", done),
  });
}

export function checkSlice(slice: LogSlice): void {
  for (const { type, id, deleted, record } of readSlice(slice)) {
    if (deleted) continue;
    const subject = `${type} ${id}`;
    const text = record.toString();
    const value = parseIfJson(text);
    if (!isUtf8(record) || !isCanonical(text, value))
      throw new SealfeedError("malformed", `${subject} is not canonical JSON`);
    const parsed = parseShape<AnyRecord>(RECORD_SCHEMAS[type], value, subject);
    if (recordId(parsed) !== id)
      throw new SealfeedError("malformed", `${subject} holds the record of ${recordId(parsed)}`);
  }
}
