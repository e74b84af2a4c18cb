import * as ed25519 from "@noble/ed25519";
import { sha256, sha512 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { describeError, SealfeedError } from "../errors.js";
import { canonicalBytes } from "./canonical.js";
import type { Manifest, Packet } from "./frame.js";
import { ALGORITHM, PACKET_HEAD, PACKET_TAIL_BYTES } from "./frame.js";
import { fromBase64, rawPublicKey } from "./public-keys.js";

// Browsers offer WebCrypto only over TLS, and an offline site often has none.
ed25519.hashes.sha512 ??= sha512;

/** The one base64 spelling of 64 bytes. */
export const SIGNATURE = /^[A-Za-z0-9+/]{85}[AQgw]==$/;

/**
 * Checks that `packet` is of the expected kind and signed by `publicKey` (SPKI PEM), and gives its manifest.
 * The kind is demanded so that one valid packet cannot stand in for another.
 */
export function verifyPacket(packet: unknown, publicKey: string, kind: string): Manifest {
  const read = readPacket(packet);
  return checkSigned(read, signedBytes(read.manifest), publicKey, kind);
}

/** `checkCanonical` and `verifyPacket` of a stored packet, with its manifest's digest. It is canonicalised only once. */
export function verifyStored(
  stored: Uint8Array,
  publicKey: string,
  kind: string,
): { manifest: Manifest; digest: string } {
  const packet = checkCanonical(stored);
  const signed = stored.subarray(PACKET_HEAD.length, -PACKET_TAIL_BYTES);
  return { manifest: checkSigned(packet, signed, publicKey, kind), digest: bytesToHex(sha256(signed)) };
}

function checkSigned({ manifest, signature }: Packet, signed: Uint8Array, publicKey: string, kind: string): Manifest {
  // zip215 off is strict RFC 8032: a signature has one encoding, and weak keys are refused.
  if (!ed25519.verify(fromBase64(signature), signed, rawPublicKey(publicKey), { zip215: false })) {
    throw new SealfeedError(
      "bad_signature",
      "the signature does not match: the packet was altered, or another key signed it",
    );
  }
  if (manifest.kind !== kind) {
    throw new SealfeedError(
      "wrong_kind",
      `expected a packet of kind ${kind}, and found ${JSON.stringify(manifest.kind.slice(0, 40))}`,
    );
  }
  return manifest;
}

/** Checks only the shape of a packet, given as JSON text, its bytes or the parsed value. Nothing in it is trusted yet. */
export function readPacket(input: unknown): Packet {
  const packet = typeof input === "string" || input instanceof Uint8Array ? parseJson(input) : input;
  if (
    hasExactly(packet, ["algorithm", "manifest", "signature"]) &&
    hasExactly(packet.manifest, ["data", "generated_at", "kind"])
  ) {
    const { algorithm, signature } = packet;
    const { data, generated_at, kind } = packet.manifest;
    const isSignature = algorithm === ALGORITHM && typeof signature === "string" && SIGNATURE.test(signature);
    if (isSignature && typeof generated_at === "string" && typeof kind === "string") {
      return { algorithm, manifest: { data, generated_at, kind }, signature };
    }
  }
  throw new SealfeedError("malformed", `this is not a packet signed with ${ALGORITHM}`);
}

/** The hex SHA-256 of a manifest's canonical bytes. It is the same under every key. */
export function computeDigest(manifest: Manifest): string {
  return bytesToHex(sha256(signedBytes(manifest)));
}

/** The canonical bytes of what somebody sent, which may have none. */
export function signedBytes(value: Manifest | Packet): Uint8Array {
  try {
    return canonicalBytes(value);
  } catch (error) {
    throw new SealfeedError("malformed", `the manifest has no canonical form: ${describeError(error)}`);
  }
}

/** Refuses any other spelling of a stored packet. With a field given twice, two readers could see two manifests. */
export function checkCanonical(stored: Uint8Array): Packet {
  const packet = readPacket(stored);
  const canonical = signedBytes(packet);
  if (canonical.length === stored.length && canonical.every((byte, index) => byte === stored[index])) return packet;
  throw new SealfeedError("malformed", "this is not a packet in canonical form: it was altered after signing");
}

function parseJson(input: string | Uint8Array): unknown {
  try {
    return JSON.parse(typeof input === "string" ? input : new TextDecoder("utf-8", { fatal: true }).decode(input));
  } catch {
    throw new SealfeedError("malformed", "this is not JSON: it is cut short, altered, or an error page");
  }
}

function hasExactly<Key extends string>(value: unknown, keys: Key[]): value is Record<Key, unknown> {
  if (typeof value !== "object" || value === null) return false;
  return Object.keys(value).length === keys.length && keys.every((key) => Object.hasOwn(value, key));
}
