import type { RecordPlace } from "../../log/entry.js";
import { valueAt } from "../../log/table.js";
import { compareCveIds } from "../../records/ids.js";
import type { RecordType } from "../../records/schemas.js";
import { compareText } from "../../records/text.js";
import { ROWS_IN_LEAF } from "../format.js";
import type { Batch } from "./batch.js";

/** One piece for each record of a batch, end to end in the scratch file. */
export interface HeldPieces {
  place: RecordPlace;
  ends: Uint32Array;
}

export function locatePiece({ place, ends }: HeldPieces, number: number): RecordPlace {
  const start = ends[number - 1] ?? 0;
  return { file: place.file, offset: place.offset + start, size: valueAt(ends, number) - start };
}

/** What is held of a batch while its runs wait on disk. */
export interface HeldBatch extends Pick<Batch, "columns" | "listings"> {
  rows: HeldPieces;
  summaries: HeldPieces;
  /** Each record's document id, by its place in the batch. Filled in when all the batches are known. */
  docIds: Int32Array;
}

export interface IndexedRecord {
  id: string;
  /** In the log. */
  position: number;
  published: number;
  batch: HeldBatch;
  number: number;
}

/** Threads share these, so that a job need not carry a copy. */
export function makeDocIds(length: number): Int32Array {
  return new Int32Array(new SharedArrayBuffer(length * Int32Array.BYTES_PER_ELEMENT));
}

export type Sortable = Pick<IndexedRecord, "id" | "published">;

/**
 * The order of one type's documents in a segment: a list's order, read from its end. So a range of dates is a span of
 * document ids, and a new record leaves the older ones' as they were. Those with no date come first.
 */
export function oldestFirst(type: RecordType): (a: Sortable, b: Sortable) => number {
  const compareIds = type === "cve" ? compareCveIds : compareText;
  const time = ({ published }: Sortable): number => (Number.isNaN(published) ? -Number.MAX_VALUE : published);
  return (a, b) => time(a) - time(b) || compareIds(b.id, a.id);
}

/** The first document id of each leaf of rows. Leaves start afresh each month, so a late record disturbs only its own. */
export function cutRows(records: readonly IndexedRecord[]): number[] {
  const starts: number[] = [];
  let month: number | undefined;
  records.forEach(({ published }, docId) => {
    const date = new Date(published);
    const own = 12 * date.getUTCFullYear() + date.getUTCMonth();
    if (!Object.is(own, month) || docId - (starts.at(-1) ?? 0) === ROWS_IN_LEAF) starts.push(docId);
    month = own;
  });
  return starts;
}
