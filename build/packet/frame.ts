import { canonicalText } from "./canonical.js";

export const ALGORITHM = "Ed25519";

/** What is signed. */
export interface Manifest<Data = unknown> {
  data: Data;
  generated_at: string;
  kind: string;
}

export interface Packet<Data = unknown> {
  algorithm: typeof ALGORITHM;
  manifest: Manifest<Data>;
  signature: string;
}

// Canonical JSON sorts keys, so the text around a value is fixed, and bytes that are already canonical can be
// spliced into it. A packet is PACKET_HEAD, MANIFEST_HEAD, the data, manifestTail and packetTail.
// So a record is canonicalised only once, which is a build's slowest step, and the snapshot need not fit in a string.

export const PACKET_HEAD = `{"algorithm":"${ALGORITHM}","manifest":`;
export const MANIFEST_HEAD = '{"data":';

export function manifestTail(kind: string, generatedAt: string): string {
  return `,"generated_at":${canonicalText(generatedAt)},"kind":${canonicalText(kind)}}`;
}

export function packetTail(signature: string): string {
  return `,"signature":"${signature}"}`;
}

/** A signature is 64 bytes, which is 88 characters of base64. */
export const PACKET_TAIL_BYTES = packetTail("").length + 88;
/** How much larger a packet is than its manifest. */
export const PACKET_OVERHEAD_BYTES = PACKET_HEAD.length + PACKET_TAIL_BYTES;

/** A manifest whose data is already canonical bytes, possibly in pieces. */
export interface Unsigned {
  kind: string;
  generatedAt: string;
  data: readonly Uint8Array[];
}
