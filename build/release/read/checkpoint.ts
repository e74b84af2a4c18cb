import { statSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { readIfPresent } from "../../disk/files.js";
import { CHECKPOINT_PATH, type FeedPaths, INDEX_PACKET_PATH } from "../../disk/paths.js";
import { parseIfJson } from "../../formats/shapes.js";
import { readIndexPacket } from "../../index/choose-root.js";
import type { IndexPacket } from "../../index/format.js";
import { toText } from "../../packet/bytes.js";
import { canonicalBytes } from "../../packet/canonical.js";
import { parseCursor } from "../../trust/cursor.js";
import type { ReleaseFacts } from "../../trust/presented.js";
import { listedSnapshotSchema } from "../../trust/release.js";

// The checkpoint, the file `views`, names the release and key that the views have reached. It is written last, so
// whoever finds it behind the release knows which views an interrupted run left undone.

const CHECKPOINT_FORMAT = 1;

const checkpointSchema = z.object({
  format: z.literal(CHECKPOINT_FORMAT),
  key: z.string(),
  release: z.string(),
  cursor: z.string(),
  details: z.boolean().optional(),
  snapshot: listedSnapshotSchema.optional(),
});
type Checkpoint = z.infer<typeof checkpointSchema>;

export interface Reached {
  /** The views are right up to here. */
  seq: number;
  /** Whether there is a file for each record. */
  details: boolean;
  /** The snapshot's digest. */
  snapshot?: string | undefined;
}

export function formatCheckpoint(
  { digest, release }: ReleaseFacts,
  keyId: string,
  { details, snapshot }: Pick<Checkpoint, "details" | "snapshot">,
): Uint8Array {
  const place = { key: keyId, release: digest, cursor: release.cursor };
  return canonicalBytes({ format: CHECKPOINT_FORMAT, ...place, details, snapshot });
}

/** The checkpoint's ctime, or 0. A view with a later one was written since, so the checkpoint does not cover it. */
export function readCheckpointTime(folder: string): number {
  return statSync(join(folder, CHECKPOINT_PATH), { throwIfNoEntry: false })?.ctimeMs ?? 0;
}

/** Nothing if no view can be relied on: the checkpoint is absent or unreadable, or of another key or history. */
export function readCheckpoint(
  checkpoint: Uint8Array | undefined,
  { digest, release }: Pick<ReleaseFacts, "digest" | "release">,
  keyId: string,
): Reached | undefined {
  const found = parseCheckpoint(checkpoint);
  if (!found) return undefined;
  const inHistory = found.release === digest || release.previous.includes(found.release);
  const cursor = parseCursor(found.cursor);
  if (!inHistory || found.key !== keyId || !cursor) return undefined;
  return { seq: cursor.seq, details: found.details ?? true, snapshot: found.snapshot?.digest };
}

function parseCheckpoint(checkpoint: Uint8Array | undefined): Checkpoint | undefined {
  return checkpoint && checkpointSchema.safeParse(parseIfJson(toText(checkpoint))).data;
}

/** Whether a host has details and a snapshot, as its `index` packet says. Format 1 has both, and omits the fields. */
export type HostedViews = Pick<IndexPacket, "details" | "snapshot">;

export function readHostedViews(packet: Uint8Array | undefined, publicKey: string): HostedViews {
  const { details, snapshot } = readIndexPacket(packet, publicKey) ?? {};
  return { details, snapshot };
}

/** Falls back on the checkpoint, which repeats both fields, if the `index` packet is missing or damaged. */
export function readStoredViews(paths: FeedPaths, { publicKey }: { publicKey: string }): HostedViews {
  const read = (path: string) => readIfPresent(join(paths.public, path));
  const { details, snapshot } =
    readIndexPacket(read(INDEX_PACKET_PATH), publicKey) ?? parseCheckpoint(read(CHECKPOINT_PATH)) ?? {};
  return { details, snapshot };
}
