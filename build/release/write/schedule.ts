import { INDEX_FORMAT } from "../../index/format.js";
import { DAY_MS, MIB } from "../../limits.js";
import { SETTLING_TYPES } from "../../log/base.js";
import type { Entry } from "../../log/entry.js";
import { parseCursor } from "../../trust/cursor.js";
import type { ReleaseFacts } from "../../trust/presented.js";
import type { SnapshotRef } from "../../trust/release.js";

// When the two costly things happen: a move of the base, which rewrites the chunks and the index, and a new snapshot.

export interface Schedule {
  /** The base moves when more than this share of the entries are vulnerabilities and advisories that follow it. */
  recentShare: number;
  /** The base moves when it is this old, by the release's time. */
  baseAgeMs: number;
  /** A log with fewer entries is all base. */
  smallLogEntries: number;
  /** A smaller snapshot is made for every change. */
  smallSnapshotBytes: number;
  /** A larger one is made when its newest change is this old. */
  snapshotAgeMs: number;
}

export const SCHEDULE: Schedule = {
  recentShare: 0.05,
  baseAgeMs: 30 * DAY_MS,
  smallLogEntries: 20_000,
  smallSnapshotBytes: 64 * MIB,
  snapshotAgeMs: DAY_MS,
};

/** `entries` are those that the next log would have if the base stayed. */
export function isBaseDue(parent: ReleaseFacts, entries: readonly Entry[], at: number, schedule: Schedule): boolean {
  const { index, base_at = parent.generatedAt } = parent.release;
  const recent = entries.filter(({ seq, type }) => seq > parent.base && SETTLING_TYPES.includes(type));
  return (
    index?.format !== INDEX_FORMAT ||
    entries.length < schedule.smallLogEntries ||
    recent.length > entries.length * schedule.recentShare ||
    at - Date.parse(base_at) >= schedule.baseAgeMs
  );
}

/** The held snapshot, if it will do for the next release. */
export function keepSnapshot(
  held: Partial<SnapshotRef> | null | undefined,
  next: Pick<ReleaseFacts, "logId" | "head" | "erased"> & { at: number },
  schedule: Schedule,
): SnapshotRef | undefined {
  const { digest, size, cursor, generated_at } = held ?? {};
  if (!digest || !size || !cursor || !generated_at) return undefined;
  const { logId, seq = 0 } = parseCursor(cursor) ?? {};
  if (logId !== next.logId || seq > next.head || seq < next.erased) return undefined;
  const isDue = size < schedule.smallSnapshotBytes || next.at - Date.parse(generated_at) >= schedule.snapshotAgeMs;
  return seq < next.head && isDue ? undefined : { digest, size, cursor, generated_at };
}
