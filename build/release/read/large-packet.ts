import { createHash } from "node:crypto";
import { readUnpacked } from "../../disk/unpack.js";
import { SealfeedError } from "../../errors.js";
import { checkListed, splitPacket } from "../../log/chunks.js";
import { PACKET_HEAD, PACKET_OVERHEAD_BYTES, PACKET_TAIL_BYTES } from "../../packet/frame.js";
import { fromBase64, rawPublicKey } from "../../packet/public-keys.js";
import { verifyStream } from "../../packet/verify-stream.js";
import type { Listed } from "../../trust/release.js";

// Checks a packet in a file, plain or gzipped, without holding it in memory.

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
