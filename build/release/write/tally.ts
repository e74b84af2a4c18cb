import { SealfeedError } from "../../errors.js";
import { SHRINK_GUARD_RECORDS, SHRINK_GUARD_SHARE } from "../../limits.js";
import type { Change } from "../../log/append.js";
import type { Log } from "../../log/log.js";
import { formatCount } from "../../progress.js";
import { RECORD_TYPES, type RecordType } from "../../records/schemas.js";
import type { Counts } from "../../trust/release.js";
import { byRecordType } from "../../trust/release.js";

/** What a release did to each type, and how many records it has afterwards. */
export type ChangeTally = Record<RecordType, Record<"added" | "changed" | "deleted" | "total", number>>;

export function tallyChanges(log: Log, changes: readonly Change[]): ChangeTally {
  const before = log.counts();
  const tally = byRecordType((type) => ({ added: 0, changed: 0, deleted: 0, total: before[type] ?? 0 }));
  for (const { type, id, deleted } of changes) {
    const existed = log.find(type, id) !== undefined;
    if (existed) tally[type][deleted ? "deleted" : "changed"]++;
    else if (!deleted) tally[type].added++;
    tally[type].total += Number(!deleted) - Number(existed);
  }
  return tally;
}

export function countRecords(tally: ChangeTally): Counts {
  return byRecordType((type) => tally[type].total);
}

/** Missing content must not tell every mirror that its threats are gone. */
export function refuseShrink(tally: ChangeTally): void {
  const shrunk = RECORD_TYPES.flatMap((type) => {
    const { added, deleted, total } = tally[type];
    const before = total + deleted - added;
    const sharp = deleted > SHRINK_GUARD_RECORDS && deleted > before * SHRINK_GUARD_SHARE;
    return sharp ? `${formatCount(deleted)} of ${formatCount(before)} ${type} records` : [];
  });
  if (shrunk.length > 0) {
    throw new SealfeedError(
      "shrink",
      `this build would delete ${shrunk.join(" and ")}; check that content/ is whole, or pass --allow-shrink`,
    );
  }
}
