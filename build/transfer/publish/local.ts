import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { Checksums } from "../../disk/checksums.js";
import { readIfPresent } from "../../disk/files.js";
import { CHECKPOINT_PATH, type FeedPaths, INDEX_PACKET_PATH } from "../../disk/paths.js";
import { hasCode, SealfeedError } from "../../errors.js";
import { readStoredFile } from "../../index/stored-files.js";
import { MAX_VIEW_BYTES, RELEASE_FORMAT } from "../../limits.js";
import { indexPath } from "../../packet/paths.js";
import { findKind } from "../../release/file-kinds.js";
import { formatCheckpoint, readHostedViews } from "../../release/read/checkpoint.js";
import { checkLargePacket } from "../../release/read/snapshot.js";
import { isDamage, storedRelease } from "../../release/read/stored.js";
import { findStoredIndex, withLeaves } from "../../release/read/stored-index.js";
import { snapshotVersion } from "../../release/write/snapshot.js";
import type { SignedRelease } from "../../trust/presented.js";
import type { Publication } from "./plan.js";

// Nothing is published that is unfinished or damaged.

export function readPublishable(paths: FeedPaths): Pick<Publication, "local" | "views" | "indexFiles"> {
  const local = storedRelease(paths);
  const views = readHostedViews(readIfPresent(join(paths.public, INDEX_PACKET_PATH)), local.key.publicKey);
  if (views.details === undefined) throw refusal(paths, local, `has no index packet of format ${RELEASE_FORMAT}`);
  const index = findStoredIndex(paths, local);
  const indexFiles = index && withLeaves(paths.public, indexPath(index.digest));
  const isFinished = readIfPresent(join(paths.public, CHECKPOINT_PATH))?.equals(
    formatCheckpoint(local, local.key.keyId, views),
  );
  if (!isFinished || indexFiles?.length === 0) throw refusal(paths, local, "is incomplete or damaged");
  return { local, views, indexFiles: [...new Set(indexFiles)] };
}

/** Checks the files that are about to be uploaded, and gives their size. */
export async function checkUploads(job: Publication, uploads: readonly string[]): Promise<number> {
  const checksums = new Checksums(job.paths);
  let bytes = 0;
  for (const path of uploads) {
    const file = join(job.paths.public, path);
    try {
      bytes += statSync(file).size;
      await checkFile(job, path, checksums);
    } catch (error) {
      if (hasCode(error, "ENOENT"))
        throw new SealfeedError(
          "missing_file",
          `${file} is missing; "sealfeed build" or "sealfeed sync" writes it again`,
        );
      if (!isDamage(error) && !hasCode(error, "too_large")) throw error;
      throw refusal(job.paths, job.local, `is incomplete or damaged at ${path}`);
    }
  }
  return bytes;
}

async function checkFile({ paths, local, views }: Publication, path: string, checksums: Checksums): Promise<void> {
  const [file, role, digest] = [join(paths.public, path), findKind(path)?.role, basename(path, ".gz")];
  if (role === "index") readStoredFile(paths.public, { digest, size: MAX_VIEW_BYTES });
  const listed = role === "snapshot" ? views.snapshot : local.release.chunks.find((chunk) => chunk.digest === digest);
  if (!listed) return;
  const version = role === "snapshot" ? snapshotVersion(local.key.keyId, listed) : "";
  if (!checksums.isUnchanged(file, version)) await checkLargePacket(file, listed, local.key.publicKey);
}

function refusal(paths: FeedPaths, local: SignedRelease, found: string): SealfeedError {
  return new SealfeedError(
    "refused",
    `release ${local.release.number} in ${paths.public} ${found}; run "sealfeed build" first, or "sealfeed sync" on a mirror`,
  );
}
