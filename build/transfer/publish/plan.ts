import { hash } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { CHECKPOINT_PATH, type FeedPaths, UPSTREAM_FOLDER } from "../../disk/paths.js";
import { SealfeedError } from "../../errors.js";
import type { Log } from "../../log/log.js";
import { formatCounted, type Progress } from "../../progress.js";
import { quote } from "../../records/text.js";
import { covers, FILE_KINDS, type FileKind, findKind, listKinds } from "../../release/file-kinds.js";
import type { HostedViews } from "../../release/read/checkpoint.js";
import { type Reached, readCheckpoint } from "../../release/read/checkpoint.js";
import { readHistory } from "../../release/read/state.js";
import { withLeaves } from "../../release/read/stored-index.js";
import { chunkPaths } from "../../release/write/chunk-files.js";
import { inGrace, isOwnFile, listTree } from "../../release/write/own-files.js";
import { SNAPSHOT_PATHS } from "../../release/write/snapshot.js";
import type { ReleaseFacts, SignedRelease } from "../../trust/presented.js";
import type { Bucket } from "../s3/bucket.js";
import { PART_BYTES, type UnfinishedUpload, unfinishedUploads } from "../s3/upload.js";
import { listPublishedIndex, publishedAncestor, type Remote, readRemote } from "./remote.js";

const SENT_IN_PARTS = [FILE_KINDS.formerSnapshot.path, FILE_KINDS.snapshot.path];

export interface Publication {
  paths: FeedPaths;
  local: SignedRelease;
  log: Log;
  views: HostedViews;
  /** The paths of the release's index files. */
  indexFiles: string[];
  bucket: Bucket;
  /** Rely on nothing that the bucket holds. */
  replace: boolean;
  now: number;
  progress: Progress;
}

/** What a publish has to do. Each list holds paths inside public/. */
export interface Plan {
  remote: Remote;
  /** How far the bucket's views are right, if any are. */
  reached: Reached | undefined;
  immutable: string[];
  /** The small ones that follow the release. */
  packets: string[];
  views: string[];
  deletions: string[];
  unfinished: UnfinishedUpload[];
}

/** ETags by path. */
type Listing = Map<string, string>;

/** Compares the bucket with the local release, and writes nothing. */
export async function planPublication(job: Publication): Promise<Plan> {
  const { paths, local, bucket, replace, progress } = job;
  const remote = await readRemote(bucket);
  const ancestor = replace ? undefined : publishedAncestor(bucket, remote, local, progress);
  const hasDetails = job.views.details !== false;
  const checkpoint = ancestor && readCheckpoint(remote.checkpoint?.bytes, local, local.key.keyId);
  const reached = checkpoint?.details === hasDetails ? checkpoint : undefined;
  // Details are too many to list while the checkpoint says which of them are right.
  const kinds = [
    ...listKinds("log", "index", "snapshot", "derived", "web"),
    ...(reached === undefined ? listKinds("detail") : []),
  ];
  const listing = await listObjects(job, [{ path: `${UPSTREAM_FOLDER}/` }, FILE_KINDS.index, ...kinds]);
  if (!remote.release && !replace) refuseForeignFiles(bucket, remote, listing);

  const tree = listTree(paths.public);
  const findFiles = (kind: FileKind): string[] => tree.filter((path) => findKind(path) === kind);
  const made = listKinds("derived", "web").flatMap(findFiles);
  // What is named by digest goes up first, before anything that names it.
  const immutable = [...chunkPaths(local.key.keyId, local.release), ...job.indexFiles, ...made.filter(isImmutable)];
  const packets = [...listKinds("upstream"), FILE_KINDS.index].flatMap(findFiles);
  const details = detailsAfter(job.log, hasDetails ? (reached?.seq ?? 0) : local.head);
  const snapshot = job.views.snapshot ? SNAPSHOT_PATHS : [];
  const views = [...snapshot, ...details.live, ...made.filter((path) => !isImmutable(path))];

  const kept = new Set([...immutable, ...packets, ...views, ...(await stillInGrace(job, ancestor, reached))]);
  const unlisted = [...listing.keys()].filter((path) => !kept.has(path) && (replace || isOwnFile(path)));
  const isDue = (path: string, index: number, all: string[]): boolean => {
    progress.step("Comparing files", index, all.length);
    // The snapshot is too large to compare, and may not be here at all.
    if (snapshot.includes(path)) return !listing.has(path) || reached?.snapshot !== job.views.snapshot?.digest;
    return !holds(listing.get(path), path, job);
  };
  return {
    remote,
    reached,
    immutable: immutable.filter(isDue),
    packets: packets.filter(isDue),
    views: views.filter(isDue),
    deletions: reached === undefined ? unlisted : [...details.deleted, ...unlisted],
    unfinished: (await Promise.all(SENT_IN_PARTS.map((start) => unfinishedUploads(bucket, start)))).flat(),
  };
}

async function listObjects({ bucket, progress }: Publication, kinds: { path: string }[]): Promise<Listing> {
  const listing: Listing = new Map();
  // Kinds may share a folder.
  for (const start of new Set(kinds.map(({ path }) => path))) {
    for await (const [path, etag] of bucket.list(start)) {
      if (covers({ path: start }, path)) listing.set(path, etag);
      progress.step("Listing the bucket:", listing.size);
    }
  }
  return listing;
}

/** Before its release, a first publish writes only immutable files and the key. Anything else is somebody's own. */
function refuseForeignFiles(bucket: Bucket, { checkpoint }: Remote, listing: Listing): void {
  const foreign = [...listing.keys(), ...(checkpoint ? [CHECKPOINT_PATH] : [])].filter((path) => !isImmutable(path));
  if (foreign[0] === undefined) return;
  throw new SealfeedError(
    "refused",
    `${bucket.name} holds no release, but ${formatCounted(foreign.length, "file")} in paths that a feed overwrites, such as ${quote(foreign[0])}; publish under a prefix of its own, or pass --replace`,
  );
}

function isImmutable(path: string): boolean {
  return findKind(path)?.caching === "immutable";
}

/** The plain details that entries past `seq` wrote or removed. */
function detailsAfter(log: Log, seq: number): { live: string[]; deleted: string[] } {
  const [live, deleted]: [string[], string[]] = [[], []];
  const folders = new Map<string, string>(listKinds("detail").map(({ record, path }) => [record, path]));
  for (let position = log.positionAfter(seq); position < log.table.length; position++) {
    const entry = log.entry(position);
    const folder = folders.get(entry.type);
    if (folder && !log.superseded[position]) (entry.deleted ? deleted : live).push(folder + entry.id);
  }
  return { live, deleted };
}

/** Older files that somebody may still be downloading: none if they may hold what was erased. */
async function stillInGrace(
  job: Publication,
  ancestor: ReleaseFacts | undefined,
  reached: Reached | undefined,
): Promise<string[]> {
  const { paths, local, now } = job;
  if (!ancestor || !reached || reached.seq < local.erased) return [];
  const retired = inGrace(readHistory(paths)?.retired ?? [], new Set(), now).map(({ path }) => path);
  // The bucket's release is current until this publish, however long ago the feed folder retired it.
  const published = [
    ...chunkPaths(local.key.keyId, ancestor.release),
    ...(await listPublishedIndex(job.bucket, paths.public)),
  ];
  return [...retired.flatMap((path) => withLeaves(paths.public, path)), ...published];
}

function holds(etag: string | undefined, path: string, { paths, replace }: Publication): boolean {
  if (etag === undefined) return false;
  const file = join(paths.public, path);
  // The name says what such a file holds. Its compressed form differs between machines, and any one will do.
  if (isImmutable(path) && !replace) return true;
  return statSync(file).size <= PART_BYTES && etag === hash("md5", readFileSync(file));
}
