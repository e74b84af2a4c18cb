import type { KeyObject } from "node:crypto";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createFolder, flushFiles, listFolder, removeFile, replaceFile, updateFile } from "../../disk/files.js";
import { DETAIL_FOLDERS, type FiledType } from "../../disk/paths.js";
import { framePacket, Signer } from "../../disk/signer.js";
import { THREADED_RECORDS } from "../../limits.js";
import { type Log, type LogSlice, livePositions, readSlice, sliceLog } from "../../log/log.js";
import { replyWithDetail } from "../../replies/detail.js";
import { runTasks } from "../../threads.js";
import type { Writer } from "./chunk-files.js";

interface DetailsJob extends Writer {
  log: Log;
  /** The `seq` up to which the details on disk are right, if any are. */
  reached: number | undefined;
  /** When they had reached it, by the file system's clock. */
  reachedAt: number;
  /** The `seq` up to which a bucket has them, so that a missing one need not be written. */
  published: number;
}

/** Writes and flushes the details that have changed, are missing or were altered, and removes those of records that are gone. */
export async function updateDetails(job: DetailsJob, type: FiledType): Promise<void> {
  const { log, reached = 0 } = job;
  const folder = join(job.paths.public, DETAIL_FOLDERS[type]);
  const current = new Uint8Array(log.table.length);
  const firstChanged = log.positionAfter(reached);
  const altered = new Set<string>();
  current.fill(1, 0, log.positionAfter(job.published));
  for (const name of listFolder(folder)) {
    const position = log.find(type, name);
    if (position === undefined) {
      removeFile(join(folder, name));
      continue;
    }
    if (position < firstChanged && isAltered(job, type, position, `${folder}/${name}`)) altered.add(name);
    current[position] = Number(position < firstChanged && !altered.has(name));
  }
  const due = livePositions(log, type).filter((position) => !current[position]);
  if (due.length === 0) return;
  if (existsSync(folder)) {
    await signDetails(job, type, due, (id, packet) =>
      (altered.has(id) ? updateFile : replaceFile)(`${folder}/${id}`, packet),
    );
  } else {
    // One rename for a whole new folder takes half the time of one for each file.
    await createFolder(folder, (temporary) =>
      signDetails(job, type, due, (id, packet) => writeFileSync(`${temporary}/${id}`, packet, { mode: 0o644 })),
    );
  }
  await flushFiles(Array.from(due, (position) => `${folder}/${log.entry(position).id}`));
}

/**
 * Reading every detail would take too long. Any write moves a file's ctime, which no tool can set back. A file that
 * never reached the disk, or that was copied with its damage, shows in its size.
 */
function isAltered({ log, reachedAt }: DetailsJob, type: FiledType, position: number, path: string): boolean {
  const { ctimeMs, size } = statSync(path);
  const entry = log.entry(position);
  const frame = framePacket(replyWithDetail(type, entry.changedAt, new Uint8Array())).packet;
  return ctimeMs >= reachedAt || size !== frame.length + entry.size;
}

/** Threads sign, and this one alone writes: two that write to one folder spend most of their time waiting for it. */
async function signDetails(
  { key, log, progress }: DetailsJob,
  type: FiledType,
  positions: readonly number[],
  write: (id: string, packet: Uint8Array) => void,
): Promise<void> {
  function* batches(): Generator<Batch> {
    for (const slice of sliceLog(log, positions)) yield { type, slice, privateKey: key.signer.privateKey };
  }
  const threaded = positions.length >= THREADED_RECORDS;
  let done = 0;
  for await (const signed of runTasks({ moduleUrl: import.meta.url, run: signBatch }, batches(), { threaded })) {
    for (const { id, packet } of signed) write(id, packet);
    done += signed.length;
    progress.step("Signing details", done, positions.length);
  }
}

interface Batch {
  type: FiledType;
  slice: LogSlice;
  privateKey: KeyObject;
}

export function signBatch({ type, slice, privateKey }: Batch): { id: string; packet: Uint8Array }[] {
  const signer = new Signer(privateKey);
  return Array.from(readSlice(slice), ({ id, changedAt, record }) => ({
    id,
    packet: signer.signPacket(replyWithDetail(type, changedAt, record)),
  }));
}
