import type { KeyObject } from "node:crypto";
import { dirname, join } from "node:path";
import type { Checksums } from "../../disk/checksums.js";
import { flushFolder, listFolder, removeFile, replaceFile } from "../../disk/files.js";
import { CHUNKS_FOLDER, chunkPath, type FeedPaths, packedPath } from "../../disk/paths.js";
import type { SigningKey } from "../../disk/private-keys.js";
import { finishPacket, Signer } from "../../disk/signer.js";
import { readWhole } from "../../disk/unpack.js";
import { gzipWhole } from "../../formats/gzip.js";
import { areMany, assembleChunk, type PendingChunk } from "../../log/assemble.js";
import type { Log } from "../../log/log.js";
import { type ChunkFiles, locateChunk, openLog, storeCopy, tablePath } from "../../log/open.js";
import { PACKET_HEAD, PACKET_TAIL_BYTES } from "../../packet/frame.js";
import type { Progress } from "../../progress.js";
import { gatherTasks } from "../../threads.js";
import type { SignedRelease } from "../../trust/presented.js";
import type { ChunkRef, Release } from "../../trust/release.js";

/** What each step of a commit works with. */
export interface Writer {
  paths: FeedPaths;
  key: SigningKey;
  checksums: Checksums;
  progress: Progress;
}

/** The chunk files of a release, by their paths inside public/. */
export function chunkPaths(keyId: string, { chunks }: Pick<Release, "chunks">): string[] {
  return chunks.map(({ digest }) => packedPath(chunkPath(keyId, digest)));
}

function isIntact(checksums: Checksums, { packed, copy }: ChunkFiles): boolean {
  return [packed, copy].map((file) => checksums.isUnchanged(file)).every(Boolean);
}

/** Opens the log that a build or sync goes on from. Throws if both forms of a chunk are damaged. */
export function openCheckedLog(held: SignedRelease, { paths, checksums, progress }: Omit<Writer, "key">): Promise<Log> {
  progress.step("Checking the stored files");
  return openLog(paths, held, { recheck: (files) => !isIntact(checksums, files) });
}

/** Writes the chunks that are new or damaged, and flushes them. Gives all that the release must list. */
export async function writeChunks(
  pending: readonly PendingChunk[],
  { paths, key, checksums, progress }: Writer,
): Promise<{ chunks: ChunkRef[]; written: number }> {
  const locate = ({ digest }: ChunkRef): ChunkFiles => locateChunk(paths, key.keyId, digest);
  const kept = new Set(pending.filter(({ unchanged }) => unchanged && isIntact(checksums, locate(unchanged))));
  const due = pending.filter((chunk) => !kept.has(chunk));
  const jobs = due.map((chunk) => ({ chunk, paths, keyId: key.keyId, privateKey: key.signer.privateKey }));
  const written = await gatherTasks({ moduleUrl: import.meta.url, run: writeChunk }, jobs, {
    threaded: areMany(due),
    onProgress: (done) => progress.step("Signing chunks", done, due.length),
  });
  for (const file of written.map(locate).flatMap(Object.values)) checksums.add(file);
  const folders = new Set(written.map((listed) => dirname(locate(listed).packed)));
  for (const keyFolder of folders) for (const each of [keyFolder, dirname(keyFolder), paths.public]) flushFolder(each);

  const chunks = [...[...kept].flatMap(({ unchanged }) => unchanged ?? []), ...written];
  return { chunks: chunks.sort((a, b) => a.after - b.after), written: written.length };
}

type ChunkJob = { chunk: PendingChunk; paths: FeedPaths; keyId: string; privateKey: KeyObject };

export async function writeChunk({ chunk, paths, keyId, privateKey }: ChunkJob): Promise<ChunkRef> {
  const { listed, packet, table } = assembleChunk(chunk);
  finishPacket(packet, new Signer(privateKey).sign(packet.subarray(PACKET_HEAD.length, -PACKET_TAIL_BYTES)));
  const { packed, copy } = locateChunk(paths, keyId, listed.digest);
  // A sound file is left alone: compressing is the slow step, and a host's ETag follows the file's time.
  const found = await readWhole(packed, packet.length).catch(() => undefined);
  if (!found?.equals(packet)) replaceFile(packed, gzipWhole(packet), { durable: true });
  storeCopy(copy, packet, table);
  return listed;
}

/** Removes the plain copies of chunks that are no longer listed. A reader that has one open can go on with it. */
export function sweepCopies(paths: FeedPaths, keyId: string, { chunks }: Pick<Release, "chunks">): void {
  const kept = new Set(
    chunks.map(({ digest }) => locateChunk(paths, keyId, digest).copy).flatMap((copy) => [copy, tablePath(copy)]),
  );
  const list = (folder: string): string[] => listFolder(folder).map((name) => join(folder, name));
  // Earlier versions kept these, and a private index would go on holding withdrawn names.
  for (const name of ["segments", "log-table"]) removeFile(join(paths.cache, name));
  for (const file of list(join(paths.cache, CHUNKS_FOLDER)).flatMap(list)) if (!kept.has(file)) removeFile(file);
}
