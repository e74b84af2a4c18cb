import { hash } from "node:crypto";
import { SealfeedError } from "../errors.js";
import { MAX_CHUNK_BYTES, MAX_CHUNK_ENTRIES } from "../limits.js";
import {
  MANIFEST_HEAD,
  manifestTail,
  PACKET_HEAD,
  PACKET_OVERHEAD_BYTES,
  PACKET_TAIL_BYTES,
  packetTail,
} from "../packet/frame.js";
import { SIGNATURE } from "../packet/verify.js";
import { formatTime } from "../records/time.js";
import type { ChunkRef, Listed } from "../trust/release.js";
import { type Entry, type EntryHeader, entrySize, splitEntries } from "./entry.js";

/** A chunk holds the entries with `after < seq <= through`. */
export interface Boundary {
  after: number;
  through: number;
}

/** More than the head and tail of any chunk. */
const FRAME_BYTES = 256;

/** The text of a chunk's manifest before its entries. */
export function chunkHead({ after }: Boundary): string {
  return `${MANIFEST_HEAD}{"after":${after},"items":[`;
}

export function chunkTail({ through }: Boundary, entries: readonly EntryHeader[]): string {
  const newestChange = entries.reduce((newest, entry) => Math.max(newest, entry.changedAt), entries[0]?.changedAt ?? 0);
  return `],"through":${through}}${manifestTail("chunk", formatTime(newestChange))}`;
}

/** The entries of each chunk. Entries past the last boundary are left out. */
export function cutAt(entries: readonly Entry[], boundaries: readonly Boundary[]): (Boundary & { entries: Entry[] })[] {
  let end = 0;
  return boundaries.map(({ after, through }) => {
    const start = end;
    while ((entries[end]?.seq ?? Number.POSITIVE_INFINITY) <= through) end++;
    return { after, through, entries: entries.slice(start, end) };
  });
}

interface Span {
  through: number;
  count: number;
  bytes: number;
}

/**
 * The boundaries of the next release. Old ones stay, so that an untouched chunk keeps its digest. Neighbours that fit
 * in one chunk are joined, or years of small releases would leave thousands of small chunks.
 */
export function planChunks(entries: readonly Entry[], old: readonly Boundary[]): Boundary[] {
  const kept = cutAt(entries, old).map((cut) => measureSpan(cut.through, cut.entries));
  const keptCount = kept.reduce((sum, span) => sum + span.count, 0);
  const appended = joinSpans(entries.slice(keptCount).map((entry) => measureSpan(entry.seq, [entry])));
  const spans = joinSpans([...kept, ...appended]);
  return spans.map(({ through }, index) => ({ after: spans[index - 1]?.through ?? 0, through }));
}

function measureSpan(through: number, entries: readonly Entry[]): Span {
  return { through, count: entries.length, bytes: entries.reduce((sum, entry) => sum + entrySize(entry) + 1, 0) };
}

function joinSpans(spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  // An emptied span's numbers pass to the next one.
  for (const span of spans.filter(({ count }) => count > 0)) {
    const last = joined.at(-1);
    if (
      last &&
      last.count + span.count <= MAX_CHUNK_ENTRIES &&
      last.bytes + span.bytes + FRAME_BYTES <= MAX_CHUNK_BYTES
    ) {
      last.through = span.through;
      last.count += span.count;
      last.bytes += span.bytes;
    } else joined.push({ ...span });
  }
  return joined;
}

/** The signature in the last bytes of a canonical packet. */
export function signatureIn(packetEnd: Buffer): string | undefined {
  const tail = packetEnd.toString("latin1", Math.max(0, packetEnd.length - PACKET_TAIL_BYTES));
  const signature = tail.slice(-90, -2);
  return SIGNATURE.test(signature) && tail === packetTail(signature) ? signature : undefined;
}

/** The two parts of a packet in canonical form, without parsing it. */
export function splitPacket(packet: Buffer): { manifest: Buffer; signature: string } {
  const signature = signatureIn(packet);
  if (signature === undefined || packet.toString("latin1", 0, PACKET_HEAD.length) !== PACKET_HEAD) {
    throw new SealfeedError("malformed", "this is not a packet in canonical form: it is cut short or altered");
  }
  return { manifest: packet.subarray(PACKET_HEAD.length, -PACKET_TAIL_BYTES), signature };
}

/** Checks a manifest's size and digest against what the release lists. */
export function checkListed(found: Listed, listed: Listed): void {
  if (found.size !== listed.size) {
    const [has, lists] = [found, listed].map(({ size }) => size + PACKET_OVERHEAD_BYTES);
    throw new SealfeedError("digest_mismatch", `it has ${has} bytes, where the release lists ${lists}`);
  }
  if (found.digest !== listed.digest)
    throw new SealfeedError("digest_mismatch", `its digest is ${found.digest}, not the one that the release lists`);
}

/** The entries of a chunk that is what the release lists, as views of its packet. */
export function readChunk(packet: Buffer, listed: ChunkRef): Buffer[] {
  const digest = hash("sha256", packet.subarray(PACKET_HEAD.length, -PACKET_TAIL_BYTES));
  checkListed({ digest, size: packet.length - PACKET_OVERHEAD_BYTES }, listed);
  return splitEntries(splitPacket(packet).manifest.subarray(chunkHead(listed).length, -chunkTail(listed, []).length));
}
