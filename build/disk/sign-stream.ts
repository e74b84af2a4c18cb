import { createHash, type Hash, type KeyObject } from "node:crypto";
import { Point, utils } from "@noble/ed25519";
import { SealfeedError } from "../errors.js";
import { fromLittleEndian } from "../packet/verify-stream.js";

export type Stream = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/**
 * Signs a message too large to hold, by RFC 8032, section 5.1.6, to the same bytes as Node's own signer. Ed25519 reads
 * the message twice, so the caller gives two streams of it. Gives the signature in base64, and the message's SHA-256
 * in hex and its size.
 */
export async function signStream(privateKey: KeyObject, first: Stream, second: Stream) {
  const seed = Buffer.from(privateKey.export({ format: "jwk" }).d ?? "", "base64url");
  const { prefix, scalar, pointBytes } = await utils.getExtendedPublicKeyAsync(seed);
  const nonce = await hashPass(createHash("sha512").update(prefix), first);
  const encodedR = Point.BASE.multiply(nonce.scalar).toBytes();
  const challenge = await hashPass(createHash("sha512").update(encodedR).update(pointBytes), second);
  // Two signatures with one nonce and different messages give away the private key.
  if (challenge.digest !== nonce.digest) {
    throw new SealfeedError("digest_mismatch", "a file changed while it was being signed; try again");
  }
  const s = (nonce.scalar + challenge.scalar * scalar) % Point.CURVE().n;
  const encodedS = Buffer.from(s.toString(16).padStart(64, "0"), "hex").reverse();
  return { signature: Buffer.concat([encodedR, encodedS]).toString("base64"), digest: nonce.digest, size: nonce.size };
}

async function hashPass(sha512: Hash, message: Stream): Promise<{ scalar: bigint; digest: string; size: number }> {
  const sha256 = createHash("sha256");
  let size = 0;
  for await (const part of message) {
    sha512.update(part);
    sha256.update(part);
    size += part.length;
  }
  return { scalar: fromLittleEndian(sha512.digest()) % Point.CURVE().n, digest: sha256.digest("hex"), size };
}
