import { createHash } from "node:crypto";
import { RECORD_HASH_BYTES } from "../../disk/record-hash.js";
import { MIB } from "../../limits.js";
import { SETTLING_TYPES } from "../../log/base.js";
import { type Log, livePositions, settledPositions } from "../../log/log.js";
import { Spool } from "../../log/spool.js";
import { valueAt } from "../../log/table.js";
import { canonicalBytes } from "../../packet/canonical.js";
import { type Gang, RECORD_TYPES, type RecordType } from "../../records/schemas.js";
import { formatCursor } from "../../trust/cursor.js";
import { byRecordType } from "../../trust/release.js";
import type { SegmentRoot, SmallRoot } from "../format.js";
import { IndexReader } from "../reader.js";
import { FileCache, Segment } from "../segment.js";
import { writeBase } from "./base.js";
import { writeRecent } from "./recent.js";
import { keepFile, SegmentWriter, type Selection, type WriterOptions } from "./segment-writer.js";

export interface WriteIndexOptions extends WriterOptions {
  /** A folder with room for about the log's size. */
  scratch: string;
  /** An earlier index. Each of its segments is taken over if it is intact and was made from the same entries. */
  previous?: { index: IndexReader; isIntact(segment: Segment): Promise<boolean> } | undefined;
}

const SMALL_TYPES = RECORD_TYPES.filter((type) => !SETTLING_TYPES.includes(type));
const SECTIONED_BYTES = 16 * MIB;
/** Most of its leaves are written and uploaded again at each release, so fewer are worth more than threads. */
const RECENT_SECTIONED_BYTES = 256 * MIB;

/** Makes the index of a log. The same entries and base always give the same files. */
export async function writeIndex(log: Log, options: WriteIndexOptions): Promise<IndexReader> {
  const { previous } = options;
  const reuse = async <Root extends SegmentRoot>(held: Segment<Root> | undefined, source: string) =>
    held?.root.source === source && (await previous?.isIntact(held)) ? held.root : undefined;

  async function write<Made>(
    selections: readonly Selection[],
    finish: (writer: SegmentWriter) => Promise<Made>,
    sectionedBytes = SECTIONED_BYTES,
  ): Promise<Made> {
    const spool = new Spool(options.scratch);
    try {
      const writer = new SegmentWriter(log, spool, options, sectionedBytes);
      await writer.readRecords(selections);
      return await finish(writer);
    } finally {
      spool.close();
    }
  }

  async function makeSegment<Root extends SegmentRoot>(
    selections: readonly Selection[],
    held: Segment<Root> | undefined,
    finish: (writer: SegmentWriter) => Promise<Omit<Root, "source">>,
  ) {
    const source = digestEntries(log, selections);
    return { ...((await reuse(held, source)) ?? (await write(selections, finish))), source };
  }

  const settled = select(SETTLING_TYPES, (type) => settledPositions(log, type));
  const base = keepRoot(await makeSegment(settled, previous?.index.base, writeBase), options);
  const live = select(SMALL_TYPES, (type) => livePositions(log, type));
  const small = keepRoot(await makeSegment(live, previous?.index.small, writeSmall), options);

  const changed = select(SETTLING_TYPES, (type) => [
    ...settledPositions(log, type).filter((position) => log.superseded[position]),
    ...livePositions(log, type, log.base),
  ]);
  const source = digestEntries(log, changed, base.digest);
  const held = await reuse(previous?.index.recent, source);
  const recent = {
    ...(held ?? (await write([], (writer) => writeRecent(writer, base), RECENT_SECTIONED_BYTES))),
    source,
    cursor: formatCursor({ logId: log.id, seq: log.head }),
    base: log.base,
    segments: { base: base.digest, small: small.digest },
    changed_at: byRecordType((type) => log.newestChange([type])),
  };
  return new IndexReader(base, keepRoot(recent, options), small);
}

function keepRoot<Root extends SegmentRoot>(root: Root, options: WriterOptions): Segment<Root> {
  return new Segment(keepFile(canonicalBytes(root), options).digest, root, options.readFile, new FileCache());
}

/** Finishes the segment of the types that never settle. */
async function writeSmall(writer: SegmentWriter): Promise<Omit<SmallRoot, "source">> {
  await writer.makeTables([], writer.listRecordJobs());
  const newestFirst = writer.records("gang").all.toReversed();
  const gangs = newestFirst.map(({ position }) => {
    const { slug, name, aliases }: Gang = JSON.parse(writer.log.recordBytes(position).toString());
    return { slug, names: [name, ...aliases] };
  });
  return { ...writer.describe(), gangs };
}

function select(types: readonly RecordType[], listPositions: (type: RecordType) => number[]): Selection[] {
  return types.map((type) => ({ type, positions: listPositions(type), firstDocId: 0 }));
}

/** Covers all that a segment draws on: each entry's type, `seq`, time and record, and the segment that it lies `over`. */
function digestEntries({ table }: Log, selections: readonly Selection[], over = ""): string {
  const hash = createHash("sha256").update(over);
  const entryBytes = 2 * Float64Array.BYTES_PER_ELEMENT + RECORD_HASH_BYTES;
  for (const { type, positions } of selections) {
    const bytes = Buffer.alloc(entryBytes * positions.length);
    for (const [index, position] of positions.entries()) {
      const afterSeq = bytes.writeDoubleBE(valueAt(table.seq, position), entryBytes * index);
      const afterTime = bytes.writeDoubleBE(valueAt(table.changedAt, position), afterSeq);
      const start = RECORD_HASH_BYTES * position;
      bytes.set(table.recordHashes.subarray(start, start + RECORD_HASH_BYTES), afterTime);
    }
    hash.update(`${type} ${positions.length}\n`).update(bytes);
  }
  return hash.digest("hex");
}
