import type { Log } from "../../log/log.js";
import { valueAt } from "../../log/table.js";
import type { RecordType } from "../../records/schemas.js";
import { COLUMNS } from "../documents.js";
import { cutRows, type HeldBatch, type IndexedRecord, locatePiece, oldestFirst } from "./doc-ids.js";
import type { Listing } from "./names.js";
import type { TableWork } from "./tables.js";

const ROW_LEAVES_IN_JOB = 256;

/** A segment's records of one type, as their batches have them. */
export class SegmentRecords {
  /** By document id, once `assignDocIds` has run. */
  readonly all: IndexedRecord[] = [];

  /** The recent segment's document ids go on from the base's, at `firstDocId`. */
  constructor(
    private readonly log: Log,
    readonly type: RecordType,
    private readonly firstDocId: number,
  ) {}

  add(positions: readonly number[], batch: HeldBatch): void {
    const dates = batch.columns.get("published") ?? [];
    for (const [number, position] of positions.entries()) {
      const id = valueAt(this.log.table.ids, position);
      this.all.push({ id, position, published: valueAt(dates, number), batch, number });
    }
  }

  assignDocIds(): void {
    this.all.sort(oldestFirst(this.type));
    for (const [index, { batch, number }] of this.all.entries()) batch.docIds[number] = this.firstDocId + index;
  }

  /** The records' size in the log. */
  measure(): number {
    return this.all.reduce((sum, { position }) => sum + valueAt(this.log.table.size, position), 0);
  }

  /** Those that are neither rejected nor withdrawn. */
  listListed(): { id: string; docId: number; listing: Listing }[] {
    return this.all.flatMap(({ id, batch, number }, index) => {
      const listing = batch.listings[number];
      return listing ? { id, docId: this.firstDocId + index, listing } : [];
    });
  }

  *listRowsAndColumns(): Generator<TableWork> {
    const starts = cutRows(this.all);
    for (let first = 0; first < starts.length; first += ROW_LEAVES_IN_JOB) {
      const end = first + ROW_LEAVES_IN_JOB;
      const rows = this.all
        .slice(starts[first], starts[end])
        .map(({ id, batch, number }) => ({ id, ...locatePiece(batch.rows, number) }));
      yield { kind: "rows", rowStarts: starts.slice(first, end).map((start) => this.firstDocId + start), rows };
    }
    for (const name of COLUMNS) {
      yield this.makeColumn(name, ({ batch, number }) => valueAt(batch.columns.get(name) ?? [], number));
    }
  }

  makeColumn(name: string, read: (record: IndexedRecord) => number): TableWork {
    return { kind: "column", name, firstDocId: this.firstDocId, byDocId: Float64Array.from(this.all, read) };
  }
}
