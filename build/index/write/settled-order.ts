import { type Log, settledPositions } from "../../log/log.js";
import { valueAt } from "../../log/table.js";
import { ALL_KEYS, firstFailing, type Overlay } from "../format.js";
import type { Segment } from "../segment.js";
import { finish } from "../work.js";
import { oldestFirst, type Sortable } from "./doc-ids.js";
import type { SegmentRecords } from "./segment-records.js";

/**
 * How one type's `recent` records lie over the base's, whose order is read back from its columns. `replaced` has the
 * positions in the log of those that no longer count.
 */
export function findOverlay(log: Log, base: Segment, recent: SegmentRecords, replaced: ReadonlySet<number>): Overlay {
  const bySeq = settledPositions(log, recent.type);
  // Both by document id.
  const positions = new Int32Array(bySeq.length);
  const dates = new Float64Array(bySeq.length).fill(Number.NaN);
  let next = 0;
  visitColumn(base, `${recent.type}.seq`, (docId) => {
    positions[docId] = valueAt(bySeq, next++);
  });
  visitColumn(base, `${recent.type}.published`, (docId, value) => {
    dates[docId] = value;
  });
  const compare = oldestFirst(recent.type);
  const settledAt = (docId: number): Sortable => ({
    id: valueAt(log.table.ids, valueAt(positions, docId)),
    published: valueAt(dates, docId),
  });
  return {
    tombstones: [...positions.keys()].filter((docId) => replaced.has(valueAt(positions, docId))),
    places: recent.all.map((own) => firstFailing(positions.length, (docId) => compare(settledAt(docId), own) < 0)),
  };
}

/** By rising value. */
function visitColumn(base: Segment, name: string, visit: (docId: number, value: number) => void): void {
  const column = base.column(name);
  for (const leaf of finish(column.locate(ALL_KEYS))) {
    const { docIds, values } = finish(column.read(leaf));
    for (const [index, docId] of docIds.entries()) visit(docId, valueAt(values, index));
  }
}
