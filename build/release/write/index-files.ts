import { tmpdir } from "node:os";
import { join } from "node:path";
import { removeFile, replaceFile, updateFile } from "../../disk/files.js";
import { withLock } from "../../disk/lock.js";
import { type FeedPaths, INDEX_PACKET_PATH, indexPath } from "../../disk/paths.js";
import { findSigningKey, type SigningKey } from "../../disk/private-keys.js";
import { hasCode } from "../../errors.js";
import { INDEX_KIND } from "../../index/choose-root.js";
import type { FileRef } from "../../index/format.js";
import type { IndexReader } from "../../index/reader.js";
import { readStoredFile, unpackFile } from "../../index/stored-files.js";
import { type Batch, type BatchJob, readBatch } from "../../index/write/batch.js";
import type { MadeFile } from "../../index/write/files.js";
import { writeIndex } from "../../index/write/writer.js";
import type { Log } from "../../log/log.js";
import { describeForMatch } from "../../match/entries.js";
import type { Progress } from "../../progress.js";
import type { ReleaseFacts, SignedRelease } from "../../trust/presented.js";
import type { NamedIndex } from "../../trust/release.js";
import type { HostedViews } from "../read/checkpoint.js";
import { readStoredViews } from "../read/checkpoint.js";
import { isSegmentIntact, rememberIntact } from "../read/intact-index.js";
import { openStoredLog } from "../read/open.js";
import { storedRelease } from "../read/stored.js";
import { findStoredIndex, openStoredIndex, tryReading } from "../read/stored-index.js";

const READ_BATCH = { moduleUrl: import.meta.url, run: readBatchWithEntries };

export function readBatchWithEntries(job: BatchJob): Batch {
  return readBatch(job, describeForMatch);
}

/** Gives a public/ folder the index of a log. What still holds of an `earlier` index there is reused. */
export async function updateIndex(
  paths: FeedPaths,
  log: Log,
  earlier: NamedIndex | undefined,
  progress: Progress,
): Promise<IndexReader> {
  const folder = paths.public;
  // Format 1 kept these, and they may hold a withdrawn record.
  removeFile(join(paths.cache, "batches"));
  const held = earlier && tryReading(() => openStoredIndex(folder, earlier.digest));
  const { base, digest } = await writeIndex(log, {
    readBatch: READ_BATCH,
    held: folder,
    previous: held && { index: held, isIntact: (segment) => isSegmentIntact(paths, held, segment) },
    scratch: paths.private,
    keep: ({ digest, packed }) => packed && replaceFile(join(folder, indexPath(digest)), packed),
    readFile: (file) => readStoredFile(folder, file),
    progress,
  });
  rememberIntact(paths, base);
  return openStoredIndex(folder, digest);
}

/** Makes the index of a log and writes nothing. `files` has the bytes of those that the folder `held` lacks. */
export async function makeIndexInMemory(
  log: Log,
  held: string | undefined,
  progress: Progress,
): Promise<{ index: IndexReader; files: Map<string, MadeFile> }> {
  const files = new Map<string, MadeFile>();
  const keep = (file: MadeFile) => files.set(file.digest, file);
  const readFile = (file: FileRef): Uint8Array => {
    const packed = files.get(file.digest)?.packed;
    return packed ? unpackFile(packed, file) : readStoredFile(held ?? "", file);
  };
  const index = await writeIndex(log, { readBatch: READ_BATCH, held, scratch: tmpdir(), keep, readFile, progress });
  return { index: index.withFiles(readFile), files };
}

export function signIndexPacket(key: SigningKey, next: ReleaseFacts, hosted: NamedIndex & HostedViews): Buffer {
  const data = { ...hosted, release: next.digest };
  return key.signer.signManifest({ kind: INDEX_KIND, generated_at: next.generatedAt, data });
}

/**
 * Makes the index of a release that has none of this format, or a damaged one. Where the folder cannot take it, because
 * it is read-only, locked or without its key, the index is made in memory, and given.
 */
export async function addIndex(
  paths: FeedPaths,
  stored: SignedRelease,
  progress: Progress,
): Promise<IndexReader | undefined> {
  progress.note(`Release ${stored.release.number} lacks a usable index, so it is made now`);
  const log = await openStoredLog(paths, stored);
  try {
    if (await tryWriting(paths, stored, log, progress)) return undefined;
    progress.note(`The index cannot be kept in ${paths.public}; run "sealfeed sync" or "sealfeed build" there`);
    return (await makeIndexInMemory(log, undefined, progress)).index;
  } finally {
    log.close();
  }
}

async function tryWriting(paths: FeedPaths, stored: SignedRelease, log: Log, progress: Progress): Promise<boolean> {
  try {
    const key = findSigningKey(paths);
    if (key?.keyId !== stored.key.keyId) return false;
    return await withLock(paths, async () => {
      if (storedRelease(paths).digest !== stored.digest) return false;
      const { named } = await updateIndex(paths, log, findStoredIndex(paths, stored), progress);
      const packet = signIndexPacket(key, stored, { ...named, ...readStoredViews(paths, stored.key) });
      updateFile(join(paths.public, INDEX_PACKET_PATH), packet, { durable: true });
      return true;
    });
  } catch (error) {
    if (hasCode(error, "locked", "EROFS", "EACCES", "EPERM", "ENOSPC")) return false;
    throw error;
  }
}
