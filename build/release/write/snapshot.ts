import type { KeyObject } from "node:crypto";
import { closeSync, fsyncSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openNew, removeFile, replaceFile, temporaryPath } from "../../disk/files.js";
import { packedPath, SNAPSHOT_PATH } from "../../disk/paths.js";
import { type Stream, signStream } from "../../disk/sign-stream.js";
import { readBlocks } from "../../disk/unpack.js";
import { hasCode, SealfeedError } from "../../errors.js";
import { gzipStream } from "../../formats/gzip.js";
import { THREADED_RECORDS } from "../../limits.js";
import { type Log, type LogSlice, readEntries, sliceLog } from "../../log/log.js";
import { valueAt } from "../../log/table.js";
import { PACKET_HEAD, PACKET_OVERHEAD_BYTES, packetTail } from "../../packet/frame.js";
import { RECORD_TYPES } from "../../records/schemas.js";
import { gatherTasks } from "../../threads.js";
import { formatCursor } from "../../trust/cursor.js";
import type { Listed, SnapshotRef } from "../../trust/release.js";
import { folderHost, type Host } from "../read/host.js";
import { readManifest, snapshotHead, snapshotTail } from "../read/snapshot.js";
import { isDamage } from "../read/stored.js";
import type { Writer } from "./chunk-files.js";

export const SNAPSHOT_PATHS = [SNAPSHOT_PATH, packedPath(SNAPSHOT_PATH)];
const COMMA = Buffer.from(",");

export interface SnapshotJob extends Writer {
  log: Log;
  /** An earlier snapshot that will still do. */
  kept: SnapshotRef | undefined;
  /** Where that can be had, if not in the feed folder. */
  host?: Host | undefined;
  /** The digest of the snapshot that the bucket has already. */
  published: string | null | undefined;
}

/** The snapshot of the next release. It takes its name only after the commit point, or its cursor would be ahead. */
export interface PreparedSnapshot {
  listed: SnapshotRef | null;
  /** Gives the paths that public/ then has for it. */
  install(): string[];
  discard(): void;
}

export const NO_SNAPSHOT: PreparedSnapshot = { listed: null, install: () => [], discard() {} };

/** Nobody can make an earlier snapshot again, so if no sound copy of the kept one is found, a new one is made. */
export async function prepareSnapshot(job: SnapshotJob): Promise<PreparedSnapshot> {
  const { paths, log, kept, host } = job;
  if (kept && isInPlace(job, kept)) return { ...NO_SNAPSHOT, listed: kept, install: () => SNAPSHOT_PATHS };
  if (kept && kept.digest === job.published) return { ...NO_SNAPSHOT, listed: kept };
  const cursor = formatCursor({ logId: log.id, seq: log.head });
  if (kept && kept.cursor !== cursor) {
    for (const source of [folderHost(paths.public), ...(host ? [host] : [])]) {
      const copied = await copyFrom(source, kept, job);
      if (copied) return copied;
    }
  }
  const current = Array.from(log.superseded.keys()).filter((position) => !log.superseded[position]);
  const generated_at = log.newestChange(RECORD_TYPES);
  return stage(job, { cursor, generated_at }, { slices: [...sliceLog(log, current)] });
}

/** Tells apart the contents of the snapshot's files, for `Checksums`. */
export function snapshotVersion(keyId: string, { digest }: Listed): string {
  return `${keyId} ${digest}`;
}

function isInPlace({ paths, key, checksums }: SnapshotJob, listed: Listed): boolean {
  const version = snapshotVersion(key.keyId, listed);
  return SNAPSHOT_PATHS.map((path) => checksums.isUnchanged(join(paths.public, path), version)).every(Boolean);
}

/** Signs a copy again, since the key may be a new one, or the copy a mirror's. */
async function copyFrom(host: Host, listed: SnapshotRef, job: SnapshotJob): Promise<PreparedSnapshot | undefined> {
  for (const path of SNAPSHOT_PATHS.toReversed()) {
    try {
      const maxBytes = listed.size + PACKET_OVERHEAD_BYTES;
      return await host.withFile(path, maxBytes, (file) => stage(job, listed, { file, listed }));
    } catch (error) {
      if (!isDamage(error) && !hasCode(error, "too_large", "missing_permission")) throw error;
    }
  }
  return undefined;
}

type Frame = Pick<SnapshotRef, "cursor" | "generated_at">;
type Source = { slices: LogSlice[] } | { file: string; listed: Listed };

async function stage(job: SnapshotJob, frame: Frame, source: Source): Promise<PreparedSnapshot> {
  const { paths, key, log, checksums } = job;
  const target = join(paths.public, SNAPSHOT_PATH);
  const [plain, packed] = [temporaryPath(target), temporaryPath(target)];
  const discard = (): void => {
    removeFile(plain);
    removeFile(packed);
  };
  try {
    const work = { plain, packed, frame, source, privateKey: key.signer.privateKey };
    const task = { moduleUrl: import.meta.url, run: writeSnapshot };
    const listed = valueAt(await gatherTasks(task, [work], { threaded: log.table.length >= THREADED_RECORDS }), 0);
    const install = (): string[] => {
      renameSync(plain, target);
      renameSync(packed, packedPath(target));
      for (const file of [target, packedPath(target)]) checksums.add(file, snapshotVersion(key.keyId, listed));
      return SNAPSHOT_PATHS;
    };
    return { listed, install, discard };
  } catch (error) {
    discard();
    throw error;
  }
}

interface SnapshotWork {
  plain: string;
  packed: string;
  frame: Frame;
  source: Source;
  privateKey: KeyObject;
}

/** The first pass of the signature writes the manifest, and the second reads it back. */
export async function writeSnapshot({ plain, packed, frame, source, privateKey }: SnapshotWork): Promise<SnapshotRef> {
  const manifest = "file" in source ? readManifest(source.file, source.listed) : joinEntries(frame, source.slices);
  const file = openNew(plain);
  try {
    writeFileSync(file, PACKET_HEAD);
    const passes = [writing(file, manifest), readBlocks(plain, PACKET_HEAD.length)] as const;
    const { signature, digest, size } = await signStream(privateKey, ...passes);
    if ("listed" in source && digest !== source.listed.digest) {
      throw new SealfeedError("digest_mismatch", "it is not the snapshot that the release lists");
    }
    writeFileSync(file, packetTail(signature));
    fsyncSync(file);
    replaceFile(packed, gzipStream(readBlocks(plain)), { durable: true });
    return { cursor: frame.cursor, generated_at: frame.generated_at, digest, size };
  } finally {
    closeSync(file);
  }
}

function* joinEntries({ cursor, generated_at }: Frame, slices: readonly LogSlice[]): Generator<Buffer> {
  yield Buffer.from(snapshotHead(cursor));
  for (const [index, slice] of slices.entries()) {
    const items = Buffer.concat(readEntries(slice).flatMap((entry) => [COMMA, entry]));
    yield index === 0 ? items.subarray(COMMA.length) : items;
  }
  yield Buffer.from(snapshotTail(generated_at));
}

async function* writing(file: number, parts: Stream): AsyncGenerator<Uint8Array> {
  for await (const part of parts) {
    writeFileSync(file, part);
    yield part;
  }
}
