import { feedPaths, SNAPSHOT_PATH } from "../../build/disk/paths.js";
import { DAY_MS, HOUR_MS } from "../../build/limits.js";
import { SCHEDULE } from "../../build/release/write/schedule.js";
import { type Amount, formatAmount, formatByFolder, measureFiles, sumAmounts } from "./amounts.js";
import type { MockBucket, Upload } from "./bucket.js";
import { CHANGES_A_DAY, CHANGES_AN_HOUR } from "./corpus.js";
import { sealfeed } from "./processes.js";
import { type Built, readRelease } from "./releases.js";
import { type Result, sized, timed } from "./results.js";

export const MONTH_DAYS = 30;
const MONTH_MS = MONTH_DAYS * DAY_MS;
const HOURS = MONTH_MS / HOUR_MS;
const MONTH_ROW = "30 days of hourly releases";
const MOST = { hour: { bytes: 20e6, files: 2000 }, month: { bytes: 70e9, files: 1_300_000 } };

const amountOf = ({ bytes, written }: Upload): Amount => ({ bytes, files: written.length });

function limited(name: string, amount: Amount, most: Amount, detail: string): Result {
  const met = amount.bytes <= most.bytes && amount.files <= most.files;
  return sized(name, amount, { detail, target: formatAmount(most), met });
}

export function describeHourlyUpload({ corpus }: Built, upload: Upload): Result {
  const folders = formatByFolder(feedPaths(corpus.folder).public, upload.written);
  return limited("An hour's upload", amountOf(upload), MOST.hour, folders);
}

/** In a month of ordinary days. */
export function countBaseMoves(records: number): number {
  const fillMs = ((records * SCHEDULE.recentShare) / CHANGES_A_DAY) * DAY_MS;
  return MONTH_MS / Math.min(fillMs, SCHEDULE.baseAgeMs);
}

/** Moves the base, and sums a month from that release and an hour's. */
export async function measureMonth({ corpus, fullBuild }: Built, bucket: MockBucket, hour: Upload): Promise<Result[]> {
  const { records, recent } = readRelease(corpus.folder);
  // A small feed has no recent part: every release rewrites the chunks, the index and the snapshot.
  if (recent === 0) return [limited(MONTH_ROW, sumAmounts([HOURS, amountOf(hour)]), MOST.month, `${HOURS} such hours`)];

  await bucket.publish(corpus.folder);
  corpus.change(CHANGES_AN_HOUR, Date.now());
  const cost = await sealfeed(corpus.folder, "build", "--compact");
  const compacted = await bucket.plan(corpus.folder);
  const isSnapshot = (path: string): boolean => path.startsWith(SNAPSHOT_PATH);
  const snapshot = measureFiles(feedPaths(corpus.folder).public, compacted.written.filter(isSnapshot));
  const move = sumAmounts([1, amountOf(compacted)], [-1, snapshot]);

  const moves = countBaseMoves(records);
  // A snapshot that is small enough comes with each hour's upload.
  const snapshots = hour.written.some(isSnapshot) ? moves : MONTH_MS / SCHEDULE.snapshotAgeMs;
  const month = sumAmounts([HOURS - moves, amountOf(hour)], [moves, move], [snapshots, snapshot]);
  const parts = [
    `${(HOURS - moves).toFixed(1)} such hours`,
    `${moves.toFixed(1)} base moves of ${formatAmount(move)}`,
    `${Math.round(snapshots)} snapshots of ${formatAmount(snapshot)}`,
  ];
  return [timed("Build that moves the base", cost, fullBuild), limited(MONTH_ROW, month, MOST.month, parts.join("; "))];
}
