import { createHash } from "node:crypto";
import * as z from "zod";
import { parseVersioned } from "../../disk/json-file.js";
import { readUnpacked } from "../../disk/unpack.js";
import { SealfeedError } from "../../errors.js";
import { MAX_KEY_PACKET_BYTES, MAX_RELEASE_BYTES } from "../../limits.js";
import { ENTRY_START } from "../../log/entry.js";
import { readPacket, signedBytes, verifyPacket } from "../../packet/verify.js";
import { computeLogId, formatCursor, parseCursor } from "../../trust/cursor.js";
import { type Packets, type PresentedPackets, readCertifiedKey } from "../../trust/presented.js";
import type { Release } from "../../trust/release.js";
import { about } from "../../trust/shape.js";
import type { Drop } from "../read/origin.js";

// A drop is gzipped lines: a header with the signed packets, one entry on each line, and a seal by which its writer
// signs all the lines before. It names no path, and nothing in it is used before the release's digests have matched.

export const DROP_FORMAT = 1;
export const DROP_KIND = "sealfeed_drop";
/** A header holds up to two releases and two keys. No entry is longer. */
const MAX_LINE_BYTES = 2 * (MAX_RELEASE_BYTES + MAX_KEY_PACKET_BYTES);

const packetsSchema = z.object({ public_key: z.unknown(), release: z.unknown() });
const headerSchema = packetsSchema.extend({
  format: z.literal(DROP_FORMAT),
  kind: z.literal(DROP_KIND),
  after: z.string(),
  upstream: packetsSchema.nullable(),
});

export function dropOrigin(file: string): Drop {
  return {
    name: file,
    readHeader: () => readHeader(file),
    async readEntries(presented, release, after, take) {
      const header = await readHeader(file);
      if (header.after > after) throw gapError(release, after, header.after);
      const logSize = release.chunks.reduce((sum, { size }) => sum + size, 0);
      await readBody(file, presented, header.size + logSize + MAX_KEY_PACKET_BYTES, take);
    },
  };
}

function gapError(release: Release, held: number, needed: number): SealfeedError {
  const cursorAt = (seq: number): string => formatCursor({ logId: computeLogId(release), seq });
  const ask = held === 0 ? 'a whole drop ("sealfeed drop --out FILE")' : `"sealfeed drop --since ${cursorAt(held)}"`;
  const found = held === 0 ? "this mirror needs the whole log" : `this mirror is only at ${cursorAt(held)}`;
  return new SealfeedError(
    "gap",
    `this drop holds only what follows cursor ${cursorAt(needed)}, and ${found}; ask for ${ask}`,
  );
}

async function readHeader(file: string): Promise<{ presented: PresentedPackets; after: number; size: number }> {
  for await (const [line] of readLines(file, Number.POSITIVE_INFINITY)) {
    if (!line) continue;
    if (!line.includes(DROP_KIND)) break;
    const header = parseVersioned(line.toString(), "the drop", headerSchema, DROP_FORMAT, "copy it again");
    const cursor = parseCursor(header.after);
    if (!cursor) break;
    const presented = {
      own: packetBytes(header),
      upstream: header.upstream ? packetBytes(header.upstream) : undefined,
    };
    return { presented, after: cursor.seq, size: line.length };
  }
  throw new SealfeedError("malformed", 'this is not a drop, or its start is damaged; "sealfeed drop" writes one');
}

function packetBytes({ public_key, release }: z.infer<typeof packetsSchema>): Packets {
  return { publicKey: signedBytes(readPacket(public_key)), release: signedBytes(readPacket(release)) };
}

async function readBody(
  file: string,
  presented: PresentedPackets,
  maxBytes: number,
  take: (entries: Buffer[]) => void,
): Promise<void> {
  const hash = createHash("sha256");
  let isHeader = true;
  let seal: Buffer | undefined;
  for await (const lines of readLines(file, maxBytes)) {
    const entries: Buffer[] = [];
    for (const line of lines) {
      if (seal) throw new SealfeedError("malformed", "the drop holds a line that is no entry");
      if (!isHeader && line.toString("latin1", 0, ENTRY_START.length) !== ENTRY_START) seal = line;
      else hash.update(line).update("\n");
      if (!isHeader && !seal) entries.push(line);
      isHeader = false;
    }
    take(entries);
  }
  if (!seal) throw new SealfeedError("malformed", "the drop is cut short: its seal is missing");
  const { data } = about("the drop's seal", () =>
    verifyPacket(seal, readCertifiedKey(presented.own).publicKey, "drop"),
  );
  if (z.object({ sha256: z.string() }).safeParse(data).data?.sha256 !== hash.digest("hex")) {
    throw new SealfeedError("digest_mismatch", "the drop does not match its seal: it was altered");
  }
}

async function* readLines(file: string, maxBytes: number): AsyncGenerator<Buffer[]> {
  let rest: Buffer = Buffer.alloc(0);
  for await (const part of readUnpacked(file, maxBytes)) {
    rest = Buffer.concat([rest, part]);
    const lines: Buffer[] = [];
    for (let end = rest.indexOf(10); end >= 0; end = rest.indexOf(10)) {
      lines.push(rest.subarray(0, end));
      rest = rest.subarray(end + 1);
    }
    if (rest.length > MAX_LINE_BYTES)
      throw new SealfeedError("too_large", "a line is longer than any that a drop holds");
    yield lines;
  }
  if (rest.length > 0)
    throw new SealfeedError("malformed", "this is not a whole drop: it ends in the middle of a line");
}
