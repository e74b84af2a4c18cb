import { readSync } from "node:fs";
import { hashRecord, RECORD_HASH_BYTES } from "../disk/record-hash.js";
import { SealfeedError } from "../errors.js";
import { RECORD_TYPES } from "../records/schemas.js";
import { type Entry, NO_RECORD } from "./entry.js";

/** Entries as columns, in `seq` order: small, quick to cache, and cheap to send to a thread. An index is a position. */
export interface EntryTable {
  length: number;
  seq: Float64Array;
  /** An index into RECORD_TYPES. */
  type: Uint8Array;
  deleted: Uint8Array;
  changedAt: Float64Array;
  ids: string[];
  /** RECORD_HASH_BYTES for each entry. */
  recordHashes: Uint8Array;
  file: Int32Array;
  offset: Float64Array;
  size: Uint32Array;
}

function makeTable(ids: string[]): EntryTable & { recordHashes: Buffer } {
  const { length } = ids;
  return {
    length,
    seq: new Float64Array(length),
    type: new Uint8Array(length),
    deleted: new Uint8Array(length),
    changedAt: new Float64Array(length),
    ids,
    recordHashes: Buffer.alloc(length * RECORD_HASH_BYTES),
    file: new Int32Array(length),
    offset: new Float64Array(length),
    size: new Uint32Array(length),
  };
}

export function joinTables(tables: readonly EntryTable[]): EntryTable {
  const joined = makeTable(tables.flatMap(({ ids }) => ids));
  let position = 0;
  for (const table of tables) {
    for (const column of ["seq", "type", "deleted", "changedAt", "file", "offset", "size"] as const) {
      joined[column].set(table[column], position);
    }
    joined.recordHashes.set(table.recordHashes, position * RECORD_HASH_BYTES);
    position += table.length;
  }
  return joined;
}

export function packEntries(entries: readonly Entry[]): EntryTable {
  const table = makeTable(entries.map((entry) => entry.id));
  entries.forEach((entry, position) => {
    table.seq[position] = entry.seq;
    table.type[position] = RECORD_TYPES.indexOf(entry.type);
    table.deleted[position] = Number(entry.deleted);
    table.changedAt[position] = entry.changedAt;
    table.recordHashes.write(entry.hash, position * RECORD_HASH_BYTES, "hex");
    table.file[position] = entry.file;
    table.offset[position] = entry.offset;
    table.size[position] = entry.size;
  });
  return table;
}

/** A column's value. A position outside the table is a mix-up of record numbers, and must not read as zero. */
export function valueAt<Value>(column: ArrayLike<Value>, position: number): Value {
  const value = column[position];
  if (value === undefined) throw new RangeError(`the log has no position ${position}`);
  return value;
}

export function entryAt(table: EntryTable, position: number): Entry {
  return {
    seq: valueAt(table.seq, position),
    type: valueAt(RECORD_TYPES, valueAt(table.type, position)),
    id: valueAt(table.ids, position),
    deleted: table.deleted[position] === 1,
    changedAt: valueAt(table.changedAt, position),
    hash: hashAt(table, position),
    file: valueAt(table.file, position),
    offset: valueAt(table.offset, position),
    size: valueAt(table.size, position),
  };
}

export function hashAt({ recordHashes }: EntryTable, position: number): string {
  return Buffer.from(
    recordHashes.buffer,
    recordHashes.byteOffset + position * RECORD_HASH_BYTES,
    RECORD_HASH_BYTES,
  ).toString("hex");
}

export function unpackEntries(table: EntryTable): Entry[] {
  return Array.from({ length: table.length }, (_, position) => entryAt(table, position));
}

export const MEND_ADVICE =
  'to mend it, run "sealfeed sync" on a mirror, or "sealfeed build" in a publisher\'s feed folder';

/**
 * Reads a record's canonical bytes, into `target` if given. A deletion's are `null`. Every read of a log comes through
 * here and is checked against the hash taken when the chunk's digest held, so a file that has changed since, whatever
 * its size and time, is never signed or matched.
 */
export function readRecord(
  entry: Omit<Entry, "seq" | "changedAt">,
  target: Buffer = Buffer.allocUnsafe(entry.size),
): Buffer {
  if (entry.deleted) {
    NO_RECORD.copy(target);
    return target;
  }
  const size = readSync(entry.file, target, 0, entry.size, entry.offset);
  if (size === entry.size && hashRecord(target.subarray(0, size)) === entry.hash) return target;
  throw new SealfeedError("digest_mismatch", `the stored copy of ${entry.type} ${entry.id} is damaged; ${MEND_ADVICE}`);
}
