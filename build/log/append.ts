import { hashRecord } from "../disk/record-hash.js";
import type { RecordType } from "../records/schemas.js";
import { keepLatest } from "./base.js";
import { type Entry, NO_RECORD } from "./entry.js";
import type { Log } from "./log.js";
import { unpackEntries } from "./table.js";

/** A record as it is now, or its deletion, before it has a place in the log. */
export type Change = Omit<Entry, "seq" | "changedAt">;

const NO_RECORD_HASH = hashRecord(NO_RECORD);

export function makeDeletion(type: RecordType, id: string): Change {
  return { type, id, deleted: true, hash: NO_RECORD_HASH, file: -1, offset: 0, size: NO_RECORD.length };
}

/** Gives changes the next numbers of a log, and the release's time. */
export function numberChanges(log: Log, changes: readonly Change[], changedAt: number): Entry[] {
  return changes.map(({ type, id, deleted, hash, file, offset, size }, index) => {
    return { seq: log.head + index + 1, type, id, deleted, changedAt, hash, file, offset, size };
  });
}

/** The entries of a log once `appended` have joined it, under the base that it then has. Default: its new head. */
export function compact(log: Log, appended: readonly Entry[], base = Number.POSITIVE_INFINITY): Entry[] {
  return keepLatest([...unpackEntries(log.table), ...appended], base);
}
