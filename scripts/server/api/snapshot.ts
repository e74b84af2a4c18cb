import { existsSync } from "node:fs";
import { join } from "node:path";
import { SNAPSHOT_PATH } from "../../../build/disk/paths.js";
import { SealfeedError } from "../../../build/errors.js";
import { FILE_KINDS } from "../../../build/release/file-kinds.js";
import { readStoredViews } from "../../../build/release/read/checkpoint.js";
import { readSnapshotCursor } from "../../../build/release/read/snapshot.js";
import { type Context, stateRelease } from "../context.js";
import type { Exchange } from "../http/exchange.js";

/** Sends the snapshot, or its `.gz` form. */
export async function sendSnapshot({ releases, download }: Context, exchange: Exchange, path: string): Promise<void> {
  // A new snapshot follows its release at once, and the caller will ask for the changes after its cursor.
  await releases.catchUp();
  const served = releases.current();
  stateRelease(exchange, served);
  const { logId, erased, key } = served.open;
  const file = join(releases.paths.public, SNAPSHOT_PATH);
  const cursor = existsSync(file) ? readSnapshotCursor(file) : null;
  // An interrupted build may have left one that holds a withdrawn name.
  const isFit = cursor?.logId === logId && cursor.seq >= erased;
  if (isFit && (await download(exchange, path, FILE_KINDS.snapshot))) return;
  if (readStoredViews(releases.paths, key).snapshot === null) {
    throw new SealfeedError("not_found", "this feed has no snapshot; /intel/changes with no cursor gives every record");
  }
  throw new SealfeedError("unavailable", "this server's snapshot file is missing; try again shortly");
}
