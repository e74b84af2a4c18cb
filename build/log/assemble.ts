import { hash } from "node:crypto";
import { THREADED_RECORDS } from "../limits.js";
import { PACKET_HEAD, PACKET_TAIL_BYTES } from "../packet/frame.js";
import type { ChunkRef } from "../trust/release.js";
import { type Boundary, chunkHead, chunkTail, cutAt } from "./chunks.js";
import { type Entry, entryHead, entrySize, entryTail } from "./entry.js";
import type { Log } from "./log.js";
import { packEntries, readRecord } from "./table.js";

/** A chunk of the next release, before its bytes are put together. */
export interface PendingChunk extends Boundary {
  entries: Entry[];
  /** How the last release listed this chunk, if it had the very same one. */
  unchanged: ChunkRef | undefined;
}

/** A log that the next one goes on from. */
export interface EarlierLog {
  log: Log;
  chunks: readonly ChunkRef[];
}

/** Entries only ever leave a range of `seq`, so a chunk with the same range and as many entries is the same chunk. */
export function splitIntoChunks(
  entries: readonly Entry[],
  boundaries: readonly Boundary[],
  earlier?: EarlierLog,
): PendingChunk[] {
  const describe = ({ after, through }: Boundary, count: number): string => `${after} ${through} ${count}`;
  const known = new Map(
    earlier?.chunks.map((listed) => {
      const count = earlier.log.positionAfter(listed.through) - earlier.log.positionAfter(listed.after);
      return [describe(listed, count), listed];
    }),
  );
  return cutAt(entries, boundaries).map(({ after, through, entries }) => {
    return { after, through, entries, unchanged: known.get(describe({ after, through }, entries.length)) };
  });
}

export function areMany(pending: readonly PendingChunk[]): boolean {
  return pending.reduce((count, { entries }) => count + entries.length, 0) >= THREADED_RECORDS;
}

/** Gives the packet, with room for its signature, and the table of its entries with their offsets in it. */
export function assembleChunk({ after, through, entries }: PendingChunk) {
  const boundary = { after, through };
  const [head, tail] = [PACKET_HEAD + chunkHead(boundary), chunkTail(boundary, entries)];
  const itemsSize = entries.reduce((sum, entry) => sum + entrySize(entry) + 1, -1);
  const packet = Buffer.allocUnsafe(head.length + itemsSize + tail.length + PACKET_TAIL_BYTES);
  const offset = new Float64Array(entries.length);
  let at = packet.write(head);
  for (const [position, entry] of entries.entries()) {
    at += packet.write(position === 0 ? entryHead(entry) : `,${entryHead(entry)}`, at, "latin1");
    readRecord(entry, packet.subarray(at, at + entry.size));
    offset[position] = at;
    at += entry.size;
    at += packet.write(entryTail(entry), at, "latin1");
  }
  at += packet.write(tail, at);
  const manifest = packet.subarray(PACKET_HEAD.length, at);
  const listed = { ...boundary, digest: hash("sha256", manifest), size: manifest.length };
  return { listed, packet, table: { ...packEntries(entries), offset } };
}

export const DIGEST_CHUNK = { moduleUrl: import.meta.url, run: digestChunk };

/** What a release would list for a chunk. */
export function digestChunk(chunk: PendingChunk): ChunkRef {
  return assembleChunk(chunk).listed;
}
