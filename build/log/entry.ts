import { SealfeedError } from "../errors.js";
import { MAX_RECORD_BYTES } from "../limits.js";
import { CVE_ID, GANG_SLUG, RECORD_ID } from "../records/ids.js";
import { RECORD_TYPES, type RecordType } from "../records/schemas.js";
import { formatTime, parseTime } from "../records/time.js";

// An entry's canonical form is a fixed head, the record and a fixed tail, so it is written and read without parsing:
//   {"changed_at":"…","id":"…","op":"upsert","record":{…},"seq":7,"type":"cve"}

export const ENTRY_START = '{"changed_at":"';
export const NO_RECORD = Buffer.from("null");

export interface EntryHeader {
  seq: number;
  type: RecordType;
  id: string;
  deleted: boolean;
  /** Milliseconds. */
  changedAt: number;
}

/** Where a record's canonical bytes lie: `file` is an open descriptor, which every thread of the process can read. */
export interface RecordPlace {
  file: number;
  offset: number;
  size: number;
}

export interface Entry extends EntryHeader, RecordPlace {
  /** From `hashRecord`. */
  hash: string;
}

export function entryHead({ changedAt, id, deleted }: EntryHeader): string {
  return `${ENTRY_START}${formatTime(changedAt)}","id":"${id}","op":"${deleted ? "delete" : "upsert"}","record":`;
}

export function entryTail({ seq, type }: EntryHeader): string {
  return `,"seq":${seq},"type":"${type}"}`;
}

/** Every time has the same length, and so have the two operations. */
const HEAD_BYTES = entryHead({ changedAt: 0, id: "", deleted: false, seq: 0, type: "cve" }).length;

/** The bytes that an entry takes in a chunk. Heads and tails are ASCII. */
export function entrySize(entry: EntryHeader & { size: number }): number {
  return HEAD_BYTES + entry.id.length + entry.size + entryTail(entry).length;
}

const HEAD = /^\{"changed_at":"([^"]{24})","id":"([^"]{1,128})","op":"(upsert|delete)","record":/;
const ID_START = `${ENTRY_START}${formatTime(0)}","id":"`.length;
const TAIL = /,"seq":([1-9]\d{0,14}),"type":"([a-z]{1,9})"\}$/;
const ID_FORMS: Partial<Record<RecordType, RegExp>> = { cve: CVE_ID, gang: GANG_SLUG };

/** Takes an entry apart. The id is checked here because it becomes a file name; the record is not parsed. */
export function parseEntry(bytes: Buffer): { header: EntryHeader; record: Buffer } {
  const [head = "", time = "", id = "", op] = HEAD.exec(bytes.toString("latin1", 0, 210)) ?? [];
  const [tail = "", seq, typeName] = TAIL.exec(bytes.toString("latin1", Math.max(0, bytes.length - 42))) ?? [];
  const type = RECORD_TYPES.find((name) => name === typeName);
  const changedAt = parseTime(time);
  if (type === undefined || changedAt === null || !(ID_FORMS[type] ?? RECORD_ID).test(id)) throw malformed(bytes);

  // Read again, because a part of a string keeps all of it in memory, and a log keeps every id.
  const ownId = bytes.toString("latin1", ID_START, ID_START + id.length);
  const header = { seq: Number(seq), type, id: ownId, deleted: op === "delete", changedAt };
  const record = bytes.subarray(head.length, bytes.length - tail.length);
  const sound = entryHead(header) === head && header.deleted === record.equals(NO_RECORD);
  if (!sound || record.length === 0 || record.length > MAX_RECORD_BYTES) throw malformed(bytes);
  return { header, record };
}

function malformed(bytes: Buffer): SealfeedError {
  return new SealfeedError("malformed", `an entry is malformed: ${JSON.stringify(bytes.toString("latin1", 0, 100))}`);
}

const ENTRY_BOUNDARY = Buffer.from(`,${ENTRY_START}`);

/**
 * Cuts comma-separated entries apart. The boundary cannot occur inside an entry: a quote within a string is escaped,
 * and no record has a field `changed_at`.
 */
export function splitEntries(items: Buffer): Buffer[] {
  const entries: Buffer[] = [];
  for (let start = 0; start < items.length; ) {
    const boundary = items.indexOf(ENTRY_BOUNDARY, start);
    const end = boundary < 0 ? items.length : boundary;
    entries.push(items.subarray(start, end));
    start = end + 1;
  }
  return entries;
}
