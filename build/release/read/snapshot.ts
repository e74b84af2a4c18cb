import { createHash } from "node:crypto";
import { readPart, readUnpacked } from "../../disk/unpack.js";
import { SealfeedError } from "../../errors.js";
import { MAX_CHUNK_BYTES } from "../../limits.js";
import { checkListed, splitPacket } from "../../log/chunks.js";
import { splitEntries } from "../../log/entry.js";
import {
  MANIFEST_HEAD,
  manifestTail,
  PACKET_HEAD,
  PACKET_OVERHEAD_BYTES,
  PACKET_TAIL_BYTES,
} from "../../packet/frame.js";
import { fromBase64, rawPublicKey } from "../../packet/public-keys.js";
import { verifyStream } from "../../packet/verify-stream.js";
import { formatTime } from "../../records/time.js";
import { type Cursor, parseCursor } from "../../trust/cursor.js";
import type { Listed } from "../../trust/release.js";

// The snapshot can be larger than any string, so it is only ever handled as a stream of bytes. The checks
// here take any packet in a file, plain or gzipped.

/** The text of the snapshot's manifest before its entries. */
export function snapshotHead(cursor: string): string {
  return `${MANIFEST_HEAD}{"cursor":"${cursor}","items":[`;
}

export function snapshotTail(generatedAt: string): string {
  return `]}${manifestTail("snapshot", generatedAt)}`;
}

/** The cursor that a plain snapshot file starts with. */
export function readSnapshotCursor(file: string): Cursor | null {
  const start = readPart(file, PACKET_HEAD.length, 100).toString("latin1");
  return parseCursor(/"cursor":"([^"]*)"/.exec(start)?.[1] ?? "");
}

/** The entries of a snapshot's manifest, in batches. */
export async function* splitSnapshot(manifest: AsyncIterable<Buffer>, cursor: string): AsyncGenerator<Buffer[]> {
  const head = snapshotHead(cursor);
  let [unfinished, isOpened]: [Buffer, boolean] = [Buffer.alloc(0), false];
  for await (const part of manifest) {
    unfinished = Buffer.concat([unfinished, part]);
    if (!isOpened && unfinished.length < head.length) continue;
    if (!isOpened && unfinished.toString("latin1", 0, head.length) !== head) throw notASnapshot(cursor);
    const entries = splitEntries(unfinished.subarray(isOpened ? 0 : head.length));
    [unfinished, isOpened] = [entries.pop() ?? Buffer.alloc(0), true];
    if (unfinished.length > MAX_CHUNK_BYTES) throw notASnapshot(cursor);
    yield entries;
  }
  const tailSize = snapshotTail(formatTime(0)).length;
  const tail = unfinished.subarray(-tailSize).toString("latin1");
  if (tail !== snapshotTail(/"generated_at":"([^"]*)"/.exec(tail)?.[1] ?? "")) throw notASnapshot(cursor);
  if (unfinished.length > tailSize) yield [unfinished.subarray(0, -tailSize)];
}

function notASnapshot(cursor: string): SealfeedError {
  return new SealfeedError("malformed", `it is not a snapshot at cursor ${cursor}`);
}

/** The manifest's bytes, unchecked. */
export async function* readManifest(path: string, { size }: Listed): AsyncGenerator<Buffer> {
  let at = -PACKET_HEAD.length;
  for await (const part of readUnpacked(path, size + PACKET_OVERHEAD_BYTES)) {
    yield part.subarray(Math.max(0, -at), Math.max(0, size - at));
    at += part.length;
  }
}

/** Checks that a file is the packet with this digest and size, and gives its signature. */
export async function checkDigest(path: string, { digest, size }: Listed): Promise<string> {
  const hash = createHash("sha256");
  const frame: Buffer[] = [];
  let at = -PACKET_HEAD.length;
  for await (const part of readUnpacked(path, size + PACKET_OVERHEAD_BYTES)) {
    const [start, end] = [Math.max(0, -at), Math.max(0, size - at)];
    hash.update(part.subarray(start, end));
    frame.push(Buffer.concat([part.subarray(0, start), part.subarray(end)]));
    at += part.length;
  }
  checkListed({ digest: hash.digest("hex"), size: at - PACKET_TAIL_BYTES }, { digest, size });
  return splitPacket(Buffer.concat(frame)).signature;
}

/** Checks and gives the signature, after the digest. That takes two passes: it ends the file, and its check starts with it. */
export async function checkLargePacket(path: string, listed: Listed, publicKey: string): Promise<string> {
  const signature = await checkDigest(path, listed);
  const manifest = readManifest(path, listed);
  if (!(await verifyStream(manifest, fromBase64(signature), rawPublicKey(publicKey), createHash("sha512")))) {
    throw new SealfeedError("bad_signature", "the signature does not match");
  }
  return signature;
}
