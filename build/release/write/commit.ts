import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { localCatalogue } from "../../catalogue/local.js";
import { flushFiles, flushFolder, readIfPresent, removeFile, replaceFile, updateFile } from "../../disk/files.js";
import {
  API_PATH,
  CHECKPOINT_PATH,
  INDEX_PACKET_PATH,
  PUBLIC_KEY_PATH,
  RELEASE_PATH,
  UPSTREAM_FOLDER,
  UPSTREAM_PUBLIC_KEY_PATH,
  UPSTREAM_RELEASE_PATH,
} from "../../disk/paths.js";
import { publicKeyPacket } from "../../disk/private-keys.js";
import type { IndexReader } from "../../index/reader.js";
import type { PendingChunk } from "../../log/assemble.js";
import type { Log } from "../../log/log.js";
import { type LogListing, openLog } from "../../log/open.js";
import { indexPath } from "../../packet/paths.js";
import type { Packets, ReleaseFacts, SignedRelease } from "../../trust/presented.js";
import type { NamedIndex, Release, SnapshotRef } from "../../trust/release.js";
import { deriveFiles, listKinds, type WebFiles } from "../file-kinds.js";
import type { HostedViews } from "../read/checkpoint.js";
import { formatCheckpoint, type Reached, readCheckpoint, readCheckpointTime } from "../read/checkpoint.js";
import type { Host } from "../read/host.js";
import type { Retired } from "../read/state.js";
import { readHistory, writeState } from "../read/state.js";
import { findStoredIndex, withLeaves } from "../read/stored-index.js";
import type { Writer } from "./chunk-files.js";
import { chunkPaths, sweepCopies, writeChunks } from "./chunk-files.js";
import { updateDetails } from "./details.js";
import { signIndexPacket, updateIndex } from "./index-files.js";
import { inGrace, sweep } from "./own-files.js";
import { NO_SNAPSHOT, type PreparedSnapshot, prepareSnapshot } from "./snapshot.js";

const DURABLE = { durable: true };

/** The optional views that a feed folder writes. */
export interface WantedViews {
  details: boolean;
  snapshot: boolean;
}

export interface Commit extends Writer {
  /** The release in public/ that is being replaced. */
  held: SignedRelease | undefined;
  /** The next log. */
  name: Omit<LogListing, "chunks">;
  /** The commit empties it, so that the index has the memory of its entries. */
  pending: PendingChunk[];
  /** Gives the next release, once the files that it lists are made. */
  describe(made: Pick<Release, "chunks" | "snapshot" | "index">): ReleaseFacts;
  /** An index of an earlier release of this log, whose files may be in public/. */
  earlierIndex: NamedIndex | undefined;
  wanted: WantedViews;
  /** An earlier snapshot that will still do. */
  keptSnapshot: SnapshotRef | undefined;
  /** The host that the last release was fetched from. */
  host?: Host | undefined;
  /** After `build --previous` from a bucket: how far its views have got. Those need not be written locally. */
  published?: Reached | undefined;
  /** On a mirror, the publisher's packets. */
  upstream?: Packets | undefined;
  /** Trust no view that is there already. */
  rewrite: boolean;
  webFiles?: WebFiles | undefined;
  now: number;
}

/** What is in place before the commit point. */
interface Prepared {
  next: ReleaseFacts;
  log: Log;
  hasNewChunks: boolean;
  index: IndexReader;
  snapshot: PreparedSnapshot;
  views: HostedViews;
}

/**
 * Writes a feed's next release, for `build` and `sync` alike. Wherever it is interrupted, public/ holds a whole
 * release, and the next commit finishes what this one left. The caller holds the lock.
 */
export async function commit(job: Commit): Promise<ReleaseFacts> {
  const { paths, key, checksums, progress } = job;
  mkdirSync(paths.public, { recursive: true });
  const { chunks, written } = await writeChunks(job.pending.splice(0), job);
  const log = await openLog(paths, { key, release: { ...job.name, chunks } });
  const source = { ...job, log, kept: job.keptSnapshot, published: job.published?.snapshot };
  const preparing = job.wanted.snapshot ? prepareSnapshot(source) : Promise.resolve(NO_SNAPSHOT);
  const indexing = updateIndex(paths, log, job.earlierIndex, progress);
  // Nothing may still be writing once a failure has released the lock.
  const [prepared] = await Promise.allSettled([preparing, indexing]);
  try {
    const [snapshot, index] = await Promise.all([preparing, indexing]);
    for (const file of job.held ? checksums.damaged : []) progress.warn(`${file} is damaged or missing; replacing it`);
    const next = job.describe({ chunks, snapshot: snapshot.listed, index: index.named });
    const views = { details: job.wanted.details, snapshot: snapshot.listed };
    await announce(job, { next, log, hasNewChunks: written > 0, index, snapshot, views });
    return next;
  } finally {
    if (prepared.status === "fulfilled") prepared.value.discard();
    log.close();
  }
}

async function announce(job: Commit, prepared: Prepared): Promise<void> {
  const { paths, key } = job;
  const { next, index } = prepared;
  const checkpoint = join(paths.public, CHECKPOINT_PATH);
  const reached = job.rewrite ? undefined : readCheckpoint(readIfPresent(checkpoint), next, key.keyId)?.seq;
  if (reached === undefined) {
    // The views are about to be rewritten, so invalidate their checkpoint.
    removeFile(checkpoint);
    flushFolder(paths.public);
  }
  const retiring = listRetiring(job);

  const packets = writePackets(job, prepared);
  const snapshotPaths = prepared.snapshot.install();
  job.checksums.save();
  const listed = new Set([...packets, ...snapshotPaths, ...listImmutable(key.keyId, next.release, index.named)]);
  // Older files get no grace if they may hold what was erased, or are of another key or history.
  const retired = reached === undefined || reached < next.erased ? [] : inGrace(retiring, listed, job.now);
  writeState(paths.history, { log: next.logId, number: next.release.number, retired });

  const views = await writeViews(job, prepared, reached);
  const kept = [...listed, ...retired.map(({ path }) => path)].flatMap((path) => withLeaves(paths.public, path));
  sweep(paths.public, new Set([...kept, ...views, CHECKPOINT_PATH]));
  sweepCopies(paths, key.keyId, next.release);
  // Flush the views first, or a power cut could leave the checkpoint without them.
  await flushFiles([...snapshotPaths, ...views].map((path) => join(paths.public, path)));
  updateFile(checkpoint, formatCheckpoint(next, key.keyId, prepared.views), DURABLE);
}

/** Writes the small packets, `release` last: that is the commit point. */
function writePackets(
  { paths, key, held, upstream }: Commit,
  { next, index, views, hasNewChunks }: Prepared,
): string[] {
  if (held && held.key.keyId !== key.keyId) updateFile(paths.outgoingKey, held.packets.publicKey, DURABLE);
  const packets = new Map<string, Uint8Array>([[PUBLIC_KEY_PATH, publicKeyPacket(key)]]);
  if (upstream) packets.set(UPSTREAM_PUBLIC_KEY_PATH, upstream.publicKey).set(UPSTREAM_RELEASE_PATH, upstream.release);
  packets.set(INDEX_PACKET_PATH, signIndexPacket(key, next, { ...index.named, ...views }));
  packets.set(RELEASE_PATH, key.signer.signManifest(next.manifest));
  for (const [path, packet] of packets) {
    // After a repair the release is the same. Replacing its file makes a server let go of the damaged chunks.
    const write = hasNewChunks && path === RELEASE_PATH ? replaceFile : updateFile;
    write(join(paths.public, path), packet, DURABLE);
  }
  if (upstream) flushFolder(join(paths.public, UPSTREAM_FOLDER));
  flushFolder(join(paths.public, API_PATH));
  return [...packets.keys()];
}

/** An index's root stands for all its files. */
function listImmutable(keyId: string, release: Release, index: NamedIndex | undefined): string[] {
  return [...chunkPaths(keyId, release), ...(index ? [indexPath(index.digest)] : [])];
}

/** The undamaged files of earlier releases, which somebody may still be downloading. */
function listRetiring({ paths, held, key, checksums, now }: Commit): Retired[] {
  const ofHeld = held ? listImmutable(key.keyId, held.release, findStoredIndex(paths, held)) : [];
  const sound = ofHeld.filter((path) => !checksums.isDamaged(join(paths.public, path)));
  return [...(readHistory(paths)?.retired ?? []), ...sound.map((path) => ({ path, at: now }))];
}

/** Brings the views up to the release, and gives the paths of those that are not plain details. */
async function writeViews(job: Commit, { next, log, index }: Prepared, reached: number | undefined): Promise<string[]> {
  const { key, webFiles = new Map(), progress } = job;
  const folder = job.paths.public;
  const published = job.published?.details ? job.published.seq : 0;
  const details = { ...job, log, reached, reachedAt: readCheckpointTime(folder), published };
  for (const { record, path } of listKinds("detail")) {
    if (job.wanted.details) await updateDetails(details, record);
    else removeFile(join(folder, path));
  }

  const written: string[] = [];
  const catalogue = localCatalogue(index, next.release.aliases, next.release.frozen);
  for (const [path, content] of deriveFiles(catalogue, next.release)) {
    updateFile(join(folder, path), content instanceof Uint8Array ? content : key.signer.signPacket(content));
    progress.step("Writing pages", written.push(path));
  }
  for (const [path, bytes] of webFiles) updateFile(join(folder, path), bytes);
  return [...written, ...webFiles.keys()];
}
