import { CHECKPOINT_PATH, INDEX_PACKET_PATH, indexPath, PUBLIC_KEY_PATH, RELEASE_PATH } from "../../disk/paths.js";
import { hasCode, SealfeedError } from "../../errors.js";
import { type FileRef, indexPacketSchema } from "../../index/format.js";
import { IndexReader } from "../../index/reader.js";
import { readStoredFile, unpackFile } from "../../index/stored-files.js";
import { finishAsync } from "../../index/work.js";
import { readPacket } from "../../packet/verify.js";
import type { Progress } from "../../progress.js";
import { tryReading } from "../../release/read/stored-index.js";
import { type CertifiedKey, readPublicKey } from "../../trust/certificate.js";
import { findAncestry } from "../../trust/history.js";
import type { ReleaseFacts, SignedRelease } from "../../trust/presented.js";
import { describeRelease } from "../../trust/presented.js";
import { about, parseShape } from "../../trust/shape.js";
import type { Bucket } from "../s3/bucket.js";

/** The files that say where a bucket stands, as they were first seen. Later writes are conditional on that. */
export type Remote = Awaited<ReturnType<typeof readRemote>>;

export async function readRemote(bucket: Bucket) {
  // `release` comes first: whatever another publisher commits from here on fails our conditional write.
  const release = await bucket.get(RELEASE_PATH);
  const [publicKey, checkpoint] = await Promise.all([bucket.get(PUBLIC_KEY_PATH), bucket.get(CHECKPOINT_PATH)]);
  return { release, publicKey, checkpoint };
}

/** The published release, if there is one. Throws unless the local one goes on from it. */
export function publishedAncestor(
  bucket: Bucket,
  { release, publicKey }: Remote,
  local: SignedRelease,
  progress: Progress,
): ReleaseFacts | undefined {
  if (!release) return undefined;
  try {
    // Its signature is not checked. A publish may have died between a new key and its release, and our own signed list
    // of earlier digests is the better proof.
    const published = about(RELEASE_PATH, () => describeRelease(readPacket(release.bytes).manifest));
    const ancestry = findAncestry(published, local);
    if (ancestry instanceof SealfeedError) throw ancestry;
    if (ancestry === "unchecked") {
      progress.warn(
        `ancestry is unchecked: release ${local.release.number} no longer lists the published release ${published.release.number}`,
      );
    }
    const publishedKey = publicKey && about(PUBLIC_KEY_PATH, () => readPublicKey(publicKey.bytes));
    if (publishedKey) checkKey(publishedKey, local.key);
    return published;
  } catch (error) {
    if (!(error instanceof SealfeedError)) throw error;
    throw new SealfeedError(error.code, `${bucket.name}: ${error.message}; ${adviceFor(error, bucket)}`);
  }
}

/** The paths of the index that the bucket's readers are using. None if it has none, or one that cannot be read. */
export async function listPublishedIndex(bucket: Bucket, folder: string): Promise<string[]> {
  const packet = await bucket.get(INDEX_PACKET_PATH);
  if (!packet) return [];
  // The public/ folder has most of its directory pages, which are the base's.
  const readFile = async (file: FileRef) =>
    tryReading(() => readStoredFile(folder, file)) ??
    unpackFile((await bucket.get(indexPath(file.digest)))?.bytes ?? new Uint8Array(), file);
  try {
    const named = parseShape(indexPacketSchema, readPacket(packet.bytes).manifest.data, INDEX_PACKET_PATH);
    const index = await finishAsync(IndexReader.open(named, readFile));
    return (await finishAsync(index.listFiles())).map((file) => indexPath(file.digest));
  } catch (error) {
    if (hasCode(error, "malformed", "digest_mismatch", "too_large", "newer_format")) return [];
    throw error;
  }
}

function checkKey(published: CertifiedKey, own: CertifiedKey): void {
  if (published.pin !== own.pin) {
    throw new SealfeedError("wrong_pin", `its release belongs to ${published.pin}, and this one to ${own.pin}`);
  }
  if (published.epoch > own.epoch) {
    throw new SealfeedError(
      "old_epoch",
      `its key has epoch ${published.epoch}, and this release's has epoch ${own.epoch}`,
    );
  }
}

function adviceFor(error: SealfeedError, { name }: Bucket): string {
  if (hasCode(error, "newer_format")) return "nothing was written";
  const remedy = hasCode(error, "fork", "rollback")
    ? `Go on from the published release with "sealfeed build --previous ${name}" (on a mirror, "sealfeed sync")`
    : "Check the address and the signing key";
  return `nothing was written. ${remedy}, or pass --replace to discard what is published`;
}
