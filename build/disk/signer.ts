import { createPublicKey, type KeyObject, sign } from "node:crypto";
import { promisify } from "node:util";
import { canonicalBytes } from "../packet/canonical.js";
import type { Manifest } from "../packet/frame.js";
import {
  MANIFEST_HEAD,
  manifestTail,
  PACKET_HEAD,
  PACKET_TAIL_BYTES,
  packetTail,
  type Unsigned,
} from "../packet/frame.js";

const signInPool = promisify(sign);

/**
 * Turns manifests into packets. Ed25519 is deterministic: one key and manifest always give the same bytes. Node signs
 * much faster than noble, which is kept for browsers and for messages too large to hold.
 */
export class Signer {
  /** A KeyObject can be sent to a worker thread, where a Signer cannot. */
  constructor(readonly privateKey: KeyObject) {}

  get publicKey(): string {
    return createPublicKey(this.privateKey).export({ type: "spki", format: "pem" }).toString();
  }

  /** The base64 signature over a manifest's canonical bytes. */
  sign(manifest: Uint8Array): string {
    return sign(null, manifest, this.privateKey).toString("base64");
  }

  signPacket(unsigned: Unsigned): Buffer {
    const { packet, manifest } = framePacket(unsigned);
    return finishPacket(packet, this.sign(manifest));
  }

  /** `signPacket` in the thread pool, so that another core signs while this one goes on. */
  async signPacketAsync(unsigned: Unsigned): Promise<Buffer> {
    const { packet, manifest } = framePacket(unsigned);
    const signature = await signInPool(null, manifest, this.privateKey);
    return finishPacket(packet, signature.toString("base64"));
  }

  signManifest({ kind, generated_at, data }: Manifest): Buffer {
    return this.signPacket({ kind, generatedAt: generated_at, data: [canonicalBytes(data)] });
  }
}

/** A packet with room for its signature, and the part of it to sign. The data is copied once. */
export function framePacket({ kind, generatedAt, data }: Unsigned): { packet: Buffer; manifest: Buffer } {
  const head = PACKET_HEAD + MANIFEST_HEAD;
  const tail = manifestTail(kind, generatedAt);
  const dataSize = data.reduce((sum, part) => sum + part.length, 0);
  const packet = Buffer.allocUnsafe(head.length + dataSize + Buffer.byteLength(tail) + PACKET_TAIL_BYTES);
  let at = packet.write(head);
  for (const part of data) {
    packet.set(part, at);
    at += part.length;
  }
  at += packet.write(tail, at);
  return { packet, manifest: packet.subarray(PACKET_HEAD.length, at) };
}

/** Puts the signature into a packet from `framePacket`. */
export function finishPacket(packet: Buffer, signature: string): Buffer {
  packet.write(packetTail(signature), packet.length - PACKET_TAIL_BYTES);
  return packet;
}
