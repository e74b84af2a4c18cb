import { SealfeedError } from "../errors.js";
import { quote } from "../records/text.js";
import { parseDuration, parseTime } from "../records/time.js";
import { parseCursor } from "../trust/cursor.js";
import type { ReleaseFacts } from "../trust/presented.js";
import type { Change } from "./entry-lines.js";

/** Tells whether a record changed after a cursor, a time, or an age such as `7d`. */
export function changedSince(
  { logId, head }: Pick<ReleaseFacts, "logId" | "head">,
  since: string,
  now: number,
): (change: Change) => boolean {
  const age = parseDuration(since);
  const time = age === null ? parseTime(since) : now - age;
  if (time !== null) return ({ changedAt }) => changedAt >= time;

  const cursor = parseCursor(since.trim());
  const subject = `--since ${quote(since)}`;
  if (cursor === null) {
    throw new SealfeedError("usage", `${subject}: give an earlier report's cursor, an age such as 7d, or a date`);
  }
  if (cursor.logId !== logId) {
    throw new SealfeedError("cursor_unknown", `${subject} is of another feed or history; match once without it`);
  }
  if (cursor.seq > head) throw new SealfeedError("cursor_ahead", `${subject} is ahead of this release; sync first`);
  return ({ seq }) => seq > cursor.seq;
}
