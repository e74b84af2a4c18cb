import { createHash } from "node:crypto";
import { RECORD_HASH_BYTES } from "../../disk/record-hash.js";
import { MIB } from "../../limits.js";
import { SETTLING_TYPES } from "../../log/base.js";
import { type Log, livePositions, settledPositions } from "../../log/log.js";
import { Spool } from "../../log/spool.js";
import { valueAt } from "../../log/table.js";
import { canonicalBytes } from "../../packet/canonical.js";
import { RECORD_TYPES, type RecordType } from "../../records/schemas.js";
import { formatCursor } from "../../trust/cursor.js";
import { byRecordType } from "../../trust/release.js";
import type { BaseRoot, RecentRoot, SegmentRoot, SmallRoot } from "../format.js";
import { IndexReader } from "../reader.js";
import { FileCache, Segment } from "../segment.js";
import { writeBase } from "./base.js";
import { writeRecent } from "./recent.js";
import { keepFile, SegmentWriter, type Selection, type WriterOptions } from "./segment-writer.js";
import { writeSmall } from "./small.js";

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
  const writer = new IndexWriter(log, options);
  const base = await writer.base();
  const small = await writer.small();
  return new IndexReader(base, await writer.recent(base, small), small);
}

class IndexWriter {
  constructor(
    private readonly log: Log,
    private readonly options: WriteIndexOptions,
  ) {}

  async base(): Promise<Segment<BaseRoot>> {
    const settled = select(SETTLING_TYPES, (type) => settledPositions(this.log, type));
    const source = digestEntries(this.log, settled);
    const held = await this.reuse(this.options.previous?.index.base, source);
    return this.keepRoot(held ?? { ...(await this.write(settled, writeBase)), source });
  }

  async small(): Promise<Segment<SmallRoot>> {
    const live = select(SMALL_TYPES, (type) => livePositions(this.log, type));
    const source = digestEntries(this.log, live);
    const held = await this.reuse(this.options.previous?.index.small, source);
    return this.keepRoot(held ?? { ...(await this.write(live, writeSmall)), source });
  }

  async recent(base: Segment<BaseRoot>, small: Segment): Promise<Segment<RecentRoot>> {
    const { log } = this;
    const changed = select(SETTLING_TYPES, (type) => [
      ...settledPositions(log, type).filter((position) => log.superseded[position]),
      ...livePositions(log, type, log.base),
    ]);
    const source = digestEntries(log, changed, base.digest);
    const held = await this.reuse(this.options.previous?.index.recent, source);
    return this.keepRoot({
      ...(held ?? (await this.write([], (writer) => writeRecent(writer, base), RECENT_SECTIONED_BYTES))),
      source,
      cursor: formatCursor({ logId: log.id, seq: log.head }),
      base: log.base,
      segments: { base: base.digest, small: small.digest },
      changed_at: listNewestChanges(log),
    });
  }

  private async reuse<Root extends SegmentRoot>(held: Segment<Root> | undefined, source: string) {
    return held?.root.source === source && (await this.options.previous?.isIntact(held)) ? held.root : undefined;
  }

  private async write<Made>(
    selections: readonly Selection[],
    finish: (writer: SegmentWriter) => Promise<Made>,
    sectionedBytes = SECTIONED_BYTES,
  ): Promise<Made> {
    const spool = new Spool(this.options.scratch);
    try {
      const writer = new SegmentWriter(this.log, spool, this.options, sectionedBytes);
      await writer.readRecords(selections);
      return await finish(writer);
    } finally {
      spool.close();
    }
  }

  private keepRoot<Root extends SegmentRoot>(root: Root): Segment<Root> {
    const { digest } = keepFile(canonicalBytes(root), this.options);
    return new Segment(digest, root, this.options.readFile, new FileCache());
  }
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

function listNewestChanges(log: Log): RecentRoot["changed_at"] {
  return byRecordType((type) => log.newestChange([type]));
}
