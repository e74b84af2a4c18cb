import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../build/disk/files.js";
import { feedPaths, SNAPSHOT_PATH } from "../../build/disk/paths.js";
import { groupBy } from "../../build/group.js";
import { GIB, MIB } from "../../build/limits.js";
import { cveShard } from "../../build/records/ids.js";
import { SHARD_SUFFIX } from "../../build/sources/store.js";
import type { CveLine } from "../../build/sources/vulnerabilities/lines.js";
import { formatBytes } from "./amounts.js";
import { readPin, sealfeed } from "./processes.js";
import { type Result, timed } from "./results.js";

// A snapshot larger than Node can read or sign in one piece. The bulk is in links, which the index leaves out.

const RECORD_BYTES = MIB;
const RECORDS = (2 * GIB) / RECORD_BYTES + 50;
/** Ids this far apart put ten records in a shard. */
const ID_STEP = 100;

function makeLine(id: string): CveLine {
  const time = "2020-01-01T00:00:00.000Z";
  return {
    id,
    status: "published",
    published_at: time,
    modified_at: time,
    title: null,
    description: "A record with a very long link.",
    cvss: null,
    cwes: [],
    affected: [],
    fixed_versions: [],
    references: [{ url: `https://links.example/${"a".repeat(RECORD_BYTES)}`, tags: [] }],
    remedies: [],
  };
}

export async function measureLargeSnapshot(scratch: string): Promise<Result[]> {
  const [paths, mirror] = [feedPaths(join(scratch, "large-snapshot")), feedPaths(join(scratch, "its-mirror"))];
  await sealfeed(paths.root, "init");
  appendFileSync(paths.settings, "\ndetails: false\n");
  const ids = Array.from({ length: RECORDS }, (_, index) => `CVE-2020-${10_000 + index * ID_STEP}`);
  for (const [shard, inside] of groupBy(ids, cveShard)) {
    const lines = inside.map((id) => `${JSON.stringify(makeLine(id))}\n`);
    replaceFile(join(paths.imported, "cve", shard + SHARD_SUFFIX), lines.join(""));
  }
  const build = await sealfeed(paths.root, "build");
  const sync = await sealfeed(mirror.root, "sync", paths.public, "--pin", readPin(paths.root), "--no-details");
  const verify = await sealfeed(paths.root, "verify");
  const size = Math.min(...[paths, mirror].map((feed) => statSync(join(feed.public, SNAPSHOT_PATH)).size));
  if (size <= 2 * GIB) throw new Error(`the snapshot has only ${size} bytes`);
  return Object.entries({ build, sync, verify }).map(([command, cost]) =>
    timed(`\`${command}\` with a snapshot of ${formatBytes(size)}`, cost, ["its build", build]),
  );
}
