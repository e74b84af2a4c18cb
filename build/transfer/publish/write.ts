import { join } from "node:path";
import { CHECKPOINT_PATH, PUBLIC_KEY_PATH, RELEASE_PATH } from "../../disk/paths.js";
import { SealfeedError } from "../../errors.js";
import { MIB } from "../../limits.js";
import { canonicalBytes } from "../../packet/canonical.js";
import { inParallel } from "../../parallel.js";
import { formatCount } from "../../progress.js";
import { CACHE_CONTROL, findKind, JSON_TYPE } from "../../release/file-kinds.js";
import { formatCheckpoint } from "../../release/read/checkpoint.js";
import { tryReading } from "../../release/read/stored-index.js";
import { readSigned } from "../../trust/presented.js";
import type { ObjectHeaders, StoredObject } from "../s3/bucket.js";
import { abort, uploadFile } from "../s3/upload.js";
import type { Plan, Publication } from "./plan.js";

const PARALLEL_REQUESTS = 16;

/** How a static host should describe a file of public/. */
export function chooseHeaders(path: string): ObjectHeaders {
  const kind = findKind(path);
  if (!kind) throw new Error(`${path} is no kind of public file`);
  const headers = { "content-type": kind.type?.(path) ?? JSON_TYPE, "cache-control": CACHE_CONTROL[kind.caching] };
  // A record's id may end in .gz too.
  return path.endsWith(".gz") && (kind.role === "log" || kind.role === "snapshot")
    ? { ...headers, "content-encoding": "gzip" }
    : headers;
}

/** Every path that `writePublication` writes for a plan, in order. */
export function pathsWritten({ local, views }: Publication, plan: Plan): string[] {
  const { remote } = plan;
  return [
    ...plan.immutable,
    ...(holds(remote.publicKey, local.packets.publicKey) ? [] : [PUBLIC_KEY_PATH]),
    ...(holds(remote.release, local.packets.release) ? [] : [RELEASE_PATH]),
    ...plan.packets,
    ...plan.views,
    ...(holds(keptCheckpoint(plan), formatCheckpoint(local, local.key.keyId, views)) ? [] : [CHECKPOINT_PATH]),
  ];
}

/** Writes what the release names, then the release, then the rest, so that the next publish finishes this one wherever it is interrupted. */
export async function writePublication(job: Publication, plan: Plan): Promise<void> {
  await uploadAll(job, "chunks and the index", plan.immutable);
  await commitRelease(job, plan);

  // After the commit, so that a publisher who loses it has not touched them. Until then the old ones still sync.
  for (const path of plan.packets) await uploadAll(job, "packets", [path]);
  await uploadAll(job, "views", plan.views);
  await checkNotOvertaken(job);
  await sweep(job, plan);
  await writeCheckpoint(job, plan);
}

function uploadAll({ bucket, paths, progress }: Publication, subject: string, list: string[]): Promise<void> {
  let [files, bytes] = [0, 0];
  const onSent = (size: number): void => {
    bytes += size;
    progress.step(`Uploading ${subject} (${formatCount(Math.floor(bytes / MIB))} MiB):`, files, list.length);
  };
  return inParallel(list, PARALLEL_REQUESTS, async (path) => {
    await uploadFile(bucket, { path, file: join(paths.public, path), headers: chooseHeaders(path), onSent });
    files++;
  });
}

async function commitRelease(job: Publication, { remote, reached }: Plan): Promise<void> {
  const { bucket, local } = job;
  // Uploading took time. Looking again keeps a publisher who has already lost away from the checkpoint and the key.
  const current = await bucket.get(RELEASE_PATH);
  if (current?.etag !== remote.release?.etag) throw conflict(job);
  // The views are about to be rewritten, so invalidate their checkpoint.
  if (reached === undefined && remote.checkpoint) await bucket.remove(CHECKPOINT_PATH);

  if (!(await replace(job, PUBLIC_KEY_PATH, local.packets.publicKey, remote.publicKey))) throw conflict(job);
  if (await replace(job, RELEASE_PATH, local.packets.release, remote.release)) return;
  await restoreKey(job, remote.publicKey);
  throw conflict(job);
}

/** Puts back the key that we replaced, if it is the one that the winner of the commit signed with. */
async function restoreKey({ bucket, local }: Publication, replaced: StoredObject | undefined): Promise<void> {
  if (!replaced || holds(replaced, local.packets.publicKey)) return;
  const [release, key] = await Promise.all([bucket.get(RELEASE_PATH), bucket.get(PUBLIC_KEY_PATH)]);
  if (!release || !tryReading(() => readSigned({ release: release.bytes, publicKey: replaced.bytes }))) return;
  await bucket.putIfUnchanged(PUBLIC_KEY_PATH, replaced.bytes, chooseHeaders(PUBLIC_KEY_PATH), key);
}

/** If a later release was committed meanwhile, our views may lie on top of its views, and no checkpoint may vouch for them. */
async function checkNotOvertaken(job: Publication): Promise<void> {
  const { bucket, local } = job;
  if (holds(await bucket.get(RELEASE_PATH), local.packets.release)) return;
  // Overwritten rather than removed, so that the other publisher's conditional write of the checkpoint fails too.
  await bucket.put(CHECKPOINT_PATH, canonicalBytes({ overtaken: local.digest }), chooseHeaders(CHECKPOINT_PATH));
  throw conflict(job);
}

async function sweep({ bucket, progress }: Publication, { deletions, unfinished }: Plan): Promise<void> {
  await inParallel(deletions, PARALLEL_REQUESTS, (path, index) => {
    progress.step("Deleting", index, deletions.length);
    return bucket.remove(path);
  });
  await inParallel(unfinished, PARALLEL_REQUESTS, ({ path, uploadId }) => abort(bucket, path, uploadId));
}

async function writeCheckpoint(job: Publication, plan: Plan): Promise<void> {
  const checkpoint = formatCheckpoint(job.local, job.local.key.keyId, job.views);
  if (!(await replace(job, CHECKPOINT_PATH, checkpoint, keptCheckpoint(plan)))) throw conflict(job);
}

/** The bucket's checkpoint, unless the commit removes it. */
function keptCheckpoint({ remote, reached }: Plan): StoredObject | undefined {
  return reached === undefined ? undefined : remote.checkpoint;
}

/** Writes a file if it differs. Gives false if somebody else has changed it since it was seen. */
async function replace({ bucket }: Publication, path: string, bytes: Uint8Array, seen?: StoredObject) {
  return holds(seen, bytes) || bucket.putIfUnchanged(path, bytes, chooseHeaders(path), seen);
}

function holds(object: StoredObject | undefined, bytes: Uint8Array): boolean {
  return object?.bytes.equals(bytes) ?? false;
}

function conflict({ bucket }: Publication): SealfeedError {
  return new SealfeedError(
    "conflict",
    `${bucket.name}: another publish wrote to it during this one; when that has ended, publish the newest release again`,
  );
}
