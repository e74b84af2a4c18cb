import { closeSync } from "node:fs";
import { MAX_CHUNK_BYTES, MAX_CHUNK_ENTRIES } from "../limits.js";
import { RECORD_TYPES, type RecordType } from "../records/schemas.js";
import { formatTime } from "../records/time.js";
import { computeLogId } from "../trust/cursor.js";
import type { Counts } from "../trust/release.js";
import { byRecordType } from "../trust/release.js";
import { SETTLING_TYPES } from "./base.js";
import { type Entry, entryHead, entryTail } from "./entry.js";
import { type EntryTable, entryAt, packEntries, readRecord, unpackEntries, valueAt } from "./table.js";

/** Some entries of an open log, in a form that can be sent to a worker thread. */
export type LogSlice = EntryTable;

/**
 * An open log: an entry for each record or deletion, and the settled entries that later ones supersede. Records stay
 * on disk, and their files stay open, so a sweep cannot take them from under a reader.
 */
export class Log {
  readonly id: string;
  readonly startedAt: string;
  /** The last `seq`, or 0. */
  readonly head: number;
  /** The `seq` up to which vulnerabilities and advisories are settled. */
  readonly base: number;
  /** By position: 1 for a settled entry whose record has a later one. */
  readonly superseded: Uint8Array;
  private readonly newest = RECORD_TYPES.map(() => Number.NEGATIVE_INFINITY);
  private readonly positions = new Map<RecordType, Map<string, number>>();

  /** The log owns `files`, and closes them. */
  constructor(
    name: { feed: string; started_at: string; base?: number },
    readonly table: EntryTable,
    private files: number[] = [],
  ) {
    this.id = computeLogId(name);
    this.startedAt = name.started_at;
    this.head = table.seq.at(-1) ?? 0;
    this.base = name.base ?? this.head;
    this.superseded = markSuperseded(table, this.positionAfter(this.base));
    table.type.forEach((type, position) => {
      this.newest[type] = Math.max(valueAt(this.newest, type), valueAt(table.changedAt, position));
    });
  }

  /** The position of a record, unless it is unknown or deleted. */
  find(type: RecordType, id: string): number | undefined {
    const position = this.findEntry(type, id);
    return position === undefined || this.table.deleted[position] ? undefined : position;
  }

  /** The position of a record's latest entry, which may be its deletion. */
  findEntry(type: RecordType, id: string): number | undefined {
    return this.indexPositions(type).get(id);
  }

  /** Whether an entry holds a record as it is now. */
  isLive(position: number): boolean {
    return !this.table.deleted[position] && !this.superseded[position];
  }

  /** The first position past `seq`; `table.length` if there is none. */
  positionAfter(seq: number): number {
    let [low, high] = [0, this.table.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (valueAt(this.table.seq, middle) <= seq) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  entry(position: number): Entry {
    return entryAt(this.table, position);
  }

  /** The canonical bytes of a whole entry. */
  entryBytes(position: number): Buffer {
    return entryBytes(this.entry(position));
  }

  /** The canonical bytes of a record. */
  recordBytes(position: number): Buffer {
    return readRecord(this.entry(position));
  }

  /** The newest `changed_at` among these types, or else the log's start: the `generated_at` of what draws on them. */
  newestChange(types: readonly RecordType[]): string {
    const newest = Math.max(...types.map((type) => valueAt(this.newest, RECORD_TYPES.indexOf(type))));
    return Number.isFinite(newest) ? formatTime(newest) : this.startedAt;
  }

  counts(): Counts {
    return byRecordType((type) => livePositions(this, type).length);
  }

  /** Valid until the log is closed. */
  slice(positions: Iterable<number>): LogSlice {
    return packEntries(Array.from(positions, (position) => this.entry(position)));
  }

  close(): void {
    // The system reuses descriptors, so a late read must fail rather than find some other file.
    if (this.files.length > 0) this.table.file.fill(-1);
    for (const file of this.files) closeSync(file);
    this.files = [];
  }

  private indexPositions(type: RecordType): Map<string, number> {
    let positions = this.positions.get(type);
    if (!positions) {
      positions = new Map();
      for (const position of listPositions(this.table, type))
        positions.set(valueAt(this.table.ids, position), position);
      this.positions.set(type, positions);
    }
    return positions;
  }
}

export function emptyLog({ feed, started_at }: { feed: string; started_at: string }): Log {
  return new Log({ feed, started_at }, packEntries([]));
}

function markSuperseded(table: EntryTable, firstRecent: number): Uint8Array {
  const superseded = new Uint8Array(table.length);
  for (const type of SETTLING_TYPES) {
    const recent = new Set(listPositions(table, type, firstRecent).map((position) => table.ids[position]));
    if (recent.size === 0) continue;
    for (const position of listPositions(table, type, 0, firstRecent)) {
      if (recent.has(table.ids[position])) superseded[position] = 1;
    }
  }
  return superseded;
}

function listPositions(table: EntryTable, type: RecordType, start = 0, end = table.length): number[] {
  const index = RECORD_TYPES.indexOf(type);
  const positions: number[] = [];
  for (let position = start; position < end; position++) if (table.type[position] === index) positions.push(position);
  return positions;
}

/** The positions of a type's records as they are now; or of those that changed after `seq`. */
export function livePositions(log: Log, type: RecordType, seq = 0): number[] {
  return listPositions(log.table, type, log.positionAfter(seq)).filter((position) => log.isLive(position));
}

/** The positions of the vulnerabilities or advisories as they were at the base, superseded ones included. */
export function settledPositions(log: Log, type: RecordType): number[] {
  const positions = listPositions(log.table, type, 0, log.positionAfter(log.base));
  return positions.filter((position) => !log.table.deleted[position]);
}

/** Some entries of a log, in slices of a size that suits a worker thread. */
export function sliceLog(log: Log, positions: readonly number[]): Generator<LogSlice> {
  function* entries(): Generator<Entry> {
    for (const position of positions) yield log.entry(position);
  }
  return sliceEntries(entries());
}

export function* sliceEntries(entries: Iterable<Entry>): Generator<LogSlice> {
  let [slice, bytes]: [Entry[], number] = [[], 0];
  for (const entry of entries) {
    slice.push(entry);
    bytes += entry.size;
    if (slice.length < MAX_CHUNK_ENTRIES && bytes < MAX_CHUNK_BYTES) continue;
    yield packEntries(slice);
    [slice, bytes] = [[], 0];
  }
  if (slice.length > 0) yield packEntries(slice);
}

/** Each entry of a slice with its record's canonical bytes. */
export function* readSlice(slice: LogSlice): Generator<Entry & { record: Buffer }> {
  for (const entry of unpackEntries(slice)) yield { record: readRecord(entry), ...entry };
}

/** The canonical bytes of whole entries. */
export function readEntries(slice: LogSlice): Buffer[] {
  return unpackEntries(slice).map(entryBytes);
}

function entryBytes(entry: Entry): Buffer {
  const [head, tail] = [entryHead(entry), entryTail(entry)];
  const bytes = Buffer.allocUnsafe(head.length + entry.size + tail.length);
  bytes.write(head, "latin1");
  readRecord(entry, bytes.subarray(head.length));
  bytes.write(tail, head.length + entry.size, "latin1");
  return bytes;
}
