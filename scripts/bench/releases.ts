import { appendFileSync, cpSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { feedPaths, RELEASE_PATH } from "../../build/disk/paths.js";
import { DAY_MS, HOUR_MS } from "../../build/limits.js";
import { formatCount } from "../../build/progress.js";
import { formatTime } from "../../build/records/time.js";
import { storedRelease } from "../../build/release/read/stored.js";
import { SCHEDULE } from "../../build/release/write/schedule.js";
import { formatByFolder, formatBytes, measureFiles } from "./amounts.js";
import { BUCKET_ADDRESS, type MockBucket } from "./bucket.js";
import { CHANGES_AN_HOUR, type Corpus } from "./corpus.js";
import { type Cost, readPin, sealfeed, settle, startProgram } from "./processes.js";
import { type Result, sized, timed } from "./results.js";

// A feed's releases, in order. They are dated in the past, and so that the hour's has no snapshot due.

const NOW = Date.now();
const AT = { full: NOW - 5 * DAY_MS, halfFull: NOW - 2 * HOUR_MS, hour: NOW - HOUR_MS };
const MOST_LEAN = { bytes: 700e6, fileBytes: 25e6 };

/** A feed that has had its full build. */
export interface Built {
  corpus: Corpus;
  scratch: string;
  oneThread: [string, Cost];
  fullBuild: [string, Cost];
}

const readPacket = (folder: string): Buffer => readFileSync(join(feedPaths(folder).public, RELEASE_PATH));

/** `recent` is how many changes follow the base. */
export function readRelease(folder: string): { cursor: string; head: number; records: number; recent: number } {
  const { release, head, base } = storedRelease(feedPaths(folder));
  const records = Object.values(release.counts).reduce((sum, count) => sum + count);
  return { cursor: release.cursor, head, records, recent: head - base };
}

export function warm(folder: string): Promise<void> {
  const paths = feedPaths(folder);
  return settle(paths.cache, join(paths.public, "chunks"), join(paths.public, "index"));
}

async function buildWarm(folder: string, at: number): Promise<Cost> {
  await settle(feedPaths(folder).content);
  await warm(folder);
  return sealfeed(folder, "build", "--at", formatTime(at));
}

export async function measureFullBuild(corpus: Corpus, scratch: string): Promise<{ built: Built; result: Result }> {
  const { content, imported } = feedPaths(corpus.folder);
  await settle(content);
  const baseline = await startProgram("baselines/build", imported, join(scratch, "baseline")).finish();
  await settle(content);
  const cost = await sealfeed(corpus.folder, "build", "--at", formatTime(AT.full));
  const built: Built = { corpus, scratch, oneThread: ["one thread", baseline], fullBuild: ["full build", cost] };
  return { built, result: timed("Full build, index included", cost, built.oneThread, { ratio: 2.5, megabytes: 1500 }) };
}

/** Makes half of the changes that would move the base, in one release. */
export async function fillRecentPart({ corpus }: Built): Promise<void> {
  const { records } = readRelease(corpus.folder);
  corpus.change(Math.round((records * SCHEDULE.recentShare) / 2), AT.halfFull);
  await sealfeed(corpus.folder, "build", "--at", formatTime(AT.halfFull));
}

export function describeRelease({ corpus }: Built): string {
  const { records, recent } = readRelease(corpus.folder);
  return `With the other types, the release has ${formatCount(records)} records, and ${formatCount(recent)} changes follow its base.`;
}

export async function measureFirstSync({ corpus, scratch }: Built): Promise<Cost> {
  const drop = join(scratch, "whole.drop");
  await sealfeed(corpus.folder, "drop", "--out", drop);
  await settle(drop);
  return sealfeed(join(scratch, "mirror"), "sync", drop, "--pin", readPin(corpus.folder));
}

export async function measureHourlyBuild({ corpus, fullBuild }: Built): Promise<Result> {
  const before = readRelease(corpus.folder).head;
  corpus.change(CHANGES_AN_HOUR, AT.hour);
  const cost = await buildWarm(corpus.folder, AT.hour);
  const changes = readRelease(corpus.folder).head - before;
  if (changes !== CHANGES_AN_HOUR) throw new Error(`the hour's release has ${changes} changes, not ${CHANGES_AN_HOUR}`);
  return timed("An hour's build", cost, fullBuild, { ratio: 0.15 });
}

export async function measureHourlySync({ corpus, scratch, fullBuild }: Built): Promise<Result> {
  const [mirror, drop] = [join(scratch, "mirror"), join(scratch, "hour.drop")];
  await sealfeed(corpus.folder, "drop", "--out", drop, "--since", readRelease(mirror).cursor);
  await warm(mirror);
  return timed("An hour's `sync`, of a drop", await sealfeed(mirror, "sync", drop), fullBuild, { ratio: 0.15 });
}

/** Makes the hour's release again, from the content, the key and a bucket that holds the release before it. */
export async function measureRunner({ corpus, scratch, fullBuild }: Built, bucket: MockBucket): Promise<Result> {
  const [own, runner] = [feedPaths(corpus.folder), feedPaths(join(scratch, "runner"))];
  cpSync(own.keys, runner.keys, { recursive: true });
  cpSync(own.settings, runner.settings);
  symlinkSync(own.imported, runner.imported);
  await settle(own.content, join(own.public, "chunks"), join(own.public, "index"));
  const cost = await bucket.run(runner.root, "build", "--previous", BUCKET_ADDRESS, "--at", formatTime(AT.hour));
  if (!readPacket(runner.root).equals(readPacket(own.root))) throw new Error("the runner made a different release");
  return timed("An hour's release on a fresh runner, with `--previous`", cost, fullBuild, { ratio: 0.5 });
}

/** Uses the runner's feed, so that the publisher's keeps its details. */
export async function measureLean({ scratch }: Built): Promise<Result> {
  const paths = feedPaths(join(scratch, "runner"));
  appendFileSync(paths.settings, "\ndetails: false\nsnapshot: false\n");
  await sealfeed(paths.root, "build");
  const files = glob.sync("**", { cwd: paths.public });
  const amount = measureFiles(paths.public, files);
  const largest = files.reduce((most, path) => Math.max(most, statSync(join(paths.public, path)).size), 0);
  return sized("`public/` with no details or snapshot", amount, {
    detail: `the largest is ${formatBytes(largest)}; ${formatByFolder(paths.public, files)}`,
    target: `${formatBytes(MOST_LEAN.bytes)}; no file over ${formatBytes(MOST_LEAN.fileBytes)}`,
    met: amount.bytes <= MOST_LEAN.bytes && largest <= MOST_LEAN.fileBytes,
  });
}

export async function measureChecks({ corpus, fullBuild }: Built): Promise<Result[]> {
  const unchanged = await buildWarm(corpus.folder, Date.now());
  await settle(feedPaths(corpus.folder).public);
  return [
    timed("Build with no change", unchanged, fullBuild, { ratio: 0.1 }),
    timed("`verify`", await sealfeed(corpus.folder, "verify"), fullBuild, { ratio: 0.9, megabytes: 1200 }),
  ];
}
