import { existsSync } from "node:fs";
import type { FeedPaths } from "../../disk/paths.js";
import { hashRecord } from "../../disk/record-hash.js";
import { SealfeedError } from "../../errors.js";
import { MAX_RECORD_BYTES, MIB } from "../../limits.js";
import { type Change, makeDeletion } from "../../log/append.js";
import type { RecordPlace } from "../../log/entry.js";
import type { Log } from "../../log/log.js";
import type { Spool } from "../../log/spool.js";
import { hashAt, valueAt } from "../../log/table.js";
import type { PackedRecord } from "../../merge/advisories.js";
import { loadContent, type MergedContent } from "../../merge/content.js";
import { sortById } from "../../merge/overlay.js";
import {
  listVulnerabilityShards,
  MERGE_SHARD,
  type MergedShard,
  mergeShard,
  type Shard,
} from "../../merge/vulnerability-shards.js";
import { canonicalText } from "../../packet/canonical.js";
import { formatCounted, type Progress } from "../../progress.js";
import { RECORD_TYPES, type RecordType, recordId } from "../../records/schemas.js";
import { runTasks } from "../../threads.js";

const THREADED_SHARD_FILES = 24;
const MAX_LISTED_PROBLEMS = 200;

export interface DifferenceOptions {
  /** Takes the bytes of changed records. Without one the changes are only counted, and nothing is written. */
  spool?: Spool;
  cacheFolder?: string;
  /** Give a record to each CVE that only advisories and EPSS know, so that its findings have the score. */
  scoresAdvised?: boolean;
  progress: Progress;
}

/** Merges the content and compares each record with the log. Upstream dates miss changes, so it compares bytes. */
export async function findChanges(
  paths: Pick<FeedPaths, "content" | "imported">,
  log: Log,
  options: DifferenceOptions,
): Promise<{ content: MergedContent; changes: Change[] }> {
  if (!existsSync(paths.content)) {
    throw new SealfeedError(
      "invalid_content",
      `there is no folder ${paths.content}; run "sealfeed init", or name the feed folder with -C`,
    );
  }
  options.progress.step("Reading content");
  const content = loadContent(paths);
  if (options.scoresAdvised) {
    for (const extras of content.cveExtras.values()) extras.scoreSuffices = extras.advisories.length > 0;
  }
  const difference = new Difference(log, options.spool);
  await compareVulnerabilities(listVulnerabilityShards(paths.imported, content.cveExtras), difference, options);
  for (const type of RECORD_TYPES) {
    if (type === "cve") continue;
    for (const { id, bytes } of packRecords(content, type)) difference.addRecord(type, id, bytes);
  }
  return { content, changes: difference.finish() };
}

function packRecords(content: MergedContent, type: Exclude<RecordType, "cve">): PackedRecord[] {
  const own = content.records[type].map((record) => ({
    id: recordId(record),
    bytes: Buffer.from(canonicalText(record)),
  }));
  return type === "advisory" ? sortById([...own, ...content.packedAdvisories]) : own;
}

async function compareVulnerabilities(
  shards: Shard[],
  difference: Difference,
  { spool, cacheFolder, progress }: DifferenceOptions,
): Promise<void> {
  // With nothing in the log, every record's bytes are needed and the cache has only their hashes.
  const readCache = difference.log.head > 0;
  const jobs = shards.map((shard) => ({ shard, cacheFolder, readCache, writeCache: spool !== undefined }));
  const threaded = shards.flatMap(({ files }) => files).length >= THREADED_SHARD_FILES;
  const problems: string[] = [];
  let done = 0;
  for await (const merged of runTasks(MERGE_SHARD, jobs, { threaded })) {
    const job = jobs[done++];
    problems.push(...merged.problems);
    // The cache is ahead of the log when a build has failed, or public/ was restored.
    if (!difference.tryShard(merged) && job) difference.tryShard(mergeShard({ ...job, readCache: false }));
    progress.step("Merging shards", done, jobs.length);
  }
  if (problems.length > 0) {
    const heading = `${formatCounted(problems.length, "problem")} in the imported content; restore these files, or import their source again:`;
    throw new SealfeedError("invalid_content", [heading, ...problems.slice(0, MAX_LISTED_PROBLEMS)].join("\n"));
  }
}

const NOWHERE: RecordPlace = { file: -1, offset: 0, size: 0 };

class Difference {
  private readonly changes: Change[] = [];
  private readonly seen: Uint8Array;

  constructor(
    readonly log: Log,
    private readonly spool: Spool | undefined,
  ) {
    this.seen = new Uint8Array(log.table.length);
  }

  addRecord(type: RecordType, id: string, bytes: Buffer): void {
    if (bytes.length > MAX_RECORD_BYTES) {
      throw new SealfeedError(
        "too_large",
        `${type} ${id} is over ${Math.ceil(MAX_RECORD_BYTES / MIB)} MiB, the limit for one record; shorten it`,
      );
    }
    const hash = hashRecord(bytes);
    if (this.differs(type, id, hash))
      this.changes.push({ type, id, deleted: false, hash, ...(this.spool?.append(bytes) ?? NOWHERE) });
  }

  /** Returns false, and adds nothing, if a record has changed whose bytes the shard's cache left out. */
  tryShard({ ids, hashes, sizes, bytes }: MergedShard): boolean {
    const records = ids.map((id, index) => ({ id, hash: valueAt(hashes, index), size: valueAt(sizes, index) }));
    const changed = new Set(records.filter(({ id, hash }) => this.differs("cve", id, hash)));
    if (changed.size === 0) return true;
    if (this.spool && [...changed].some(({ size }) => size === 0)) return false;
    let { file, offset } = this.spool?.append(bytes) ?? NOWHERE;
    for (const record of records) {
      if (changed.has(record)) this.changes.push({ type: "cve", deleted: false, file, offset, ...record });
      offset += record.size;
    }
    return true;
  }

  /** The changes, and after them a deletion for each record of the log that was not seen. */
  finish(): Change[] {
    this.seen.forEach((seen, position) => {
      if (seen || !this.log.isLive(position)) return;
      const { type, id } = this.log.entry(position);
      this.changes.push(makeDeletion(type, id));
    });
    return this.changes;
  }

  private differs(type: RecordType, id: string, hash: string): boolean {
    const position = this.log.find(type, id);
    if (position === undefined) return true;
    this.seen[position] = 1;
    return hashAt(this.log.table, position) !== hash;
  }
}
