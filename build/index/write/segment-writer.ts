import { THREADED_RECORDS } from "../../limits.js";
import type { Log } from "../../log/log.js";
import type { Spool } from "../../log/spool.js";
import { valueAt } from "../../log/table.js";
import { toBytes } from "../../packet/bytes.js";
import type { Progress } from "../../progress.js";
import type { RecordType } from "../../records/schemas.js";
import { runTasks, type Task } from "../../threads.js";
import { type Child, type FileRef, INDEX_FORMAT, type SegmentRoot } from "../format.js";
import type { Batch, BatchJob, Pieces } from "./batch.js";
import { makeDocIds } from "./doc-ids.js";
import { type Made, type MadeFile, makeFile } from "./files.js";
import { mergeNumbers, type NumberItem } from "./merge.js";
import { describeTables } from "./root.js";
import type { SortedRun } from "./run.js";
import { RunStore } from "./run-store.js";
import { SegmentRecords } from "./segment-records.js";
import { MAKE_TABLE, type RunKind, type TableJob, type TableWork } from "./tables.js";

export interface WriterOptions {
  /** Runs `readBatch` in a thread. */
  readBatch: Task<BatchJob, Batch>;
  /** A public/ folder that may hold some of the files already. */
  held?: string | undefined;
  /** It changes no file of the index. */
  recordsInBatch?: number;
  /** Takes every file that is made, and each root after the files under it. */
  keep(file: MadeFile): void;
  /** Reads back a file that was kept, or that `held` has. */
  readFile(file: FileRef): Uint8Array;
  progress: Progress;
}

/** What goes into a segment, for one type. */
export interface Selection {
  type: RecordType;
  /** In the log's order. */
  positions: number[];
  firstDocId: number;
}

/** Enough that few words are new to a run, and little enough to copy between threads. */
const RECORDS_IN_BATCH = 4096;

/**
 * The steps that all segments share, both in threads. Each batch of records becomes a sorted run for each table, which
 * waits in a scratch file. The runs are then merged by key and cut into leaves.
 */
export class SegmentWriter {
  private readonly leaves = new Map<string, Child[]>();
  private readonly byType = new Map<RecordType, SegmentRecords>();
  readonly runs: RunStore;
  private readonly sizes: SegmentRoot["sizes"] = {};
  private isThreaded = false;
  private files = 0;

  /** The tables of records that take less than `sectionedBytes` are each made in one job, and have fewer small leaves. */
  constructor(
    readonly log: Log,
    private readonly spool: Spool,
    readonly options: WriterOptions,
    private readonly sectionedBytes: number,
  ) {
    this.runs = new RunStore(spool);
  }

  /** The first pass. */
  async readRecords(selections: readonly Selection[]): Promise<void> {
    const { log, options } = this;
    const { readBatch, recordsInBatch = RECORDS_IN_BATCH, progress } = options;
    const batches: { records: SegmentRecords; positions: number[] }[] = [];
    for (const { type, positions, firstDocId } of selections) {
      const records = new SegmentRecords(log, type, firstDocId);
      this.byType.set(type, records);
      this.sizes[type] = positions.length;
      for (let start = 0; start < positions.length; start += recordsInBatch) {
        batches.push({ records, positions: positions.slice(start, start + recordsInBatch) });
      }
    }
    function* listJobs(): Generator<BatchJob> {
      for (const { records, positions } of batches) yield { type: records.type, slice: log.slice(positions) };
    }
    const total = selections.reduce((sum, { positions }) => sum + positions.length, 0);
    this.isThreaded = total >= THREADED_RECORDS;
    let [index, done] = [0, 0];
    for await (const batch of runTasks(readBatch, listJobs(), { threaded: this.isThreaded })) {
      const { records, positions } = valueAt(batches, index++);
      this.takeBatch(records, positions, batch);
      done += positions.length;
      progress.step("Indexing records", done, total);
    }
    for (const records of this.byType.values()) records.assignDocIds();
  }

  records(type: RecordType): SegmentRecords {
    const records = this.byType.get(type);
    if (!records) throw new RangeError(`the segment has no records of type ${type}`);
    return records;
  }

  /** `runs` is by table. */
  addRuns(runs: Record<string, SortedRun>): void {
    for (const [table, run] of Object.entries(runs)) this.runs.add(table, run);
  }

  /** A whole run of document ids, for work that no thread does. */
  readRun(table: string): NumberItem[] {
    return mergeNumbers(this.runs.split(table).flat());
  }

  /** The jobs that turn some runs into tables. They are sized by the records of `types`. */
  listJobs(prefix: string, kinds: readonly RunKind[], types: readonly RecordType[]): TableJob[] {
    const bySection = types.reduce((sum, type) => sum + this.records(type).measure(), 0) >= this.sectionedBytes;
    return kinds.flatMap((kind) => {
      const stretches = this.runs.split(prefix + kind);
      const jobs = bySection || stretches.length === 0 ? stretches : [stretches.flat()];
      return jobs.map((parts) => this.toJob(prefix, { kind, parts, bySection }));
    });
  }

  /** The jobs of every type's own tables. */
  *listRecordJobs(): Generator<TableJob> {
    for (const [type, records] of this.byType) {
      yield* this.listJobs(`${type}.`, ["words", "sets", "named"], [type]);
      for (const work of records.listRowsAndColumns()) yield this.toJob(`${type}.`, work);
    }
  }

  toJob(prefix: string, work: TableWork): TableJob {
    return { ...work, prefix, held: this.options.held };
  }

  /** One round of the second pass. It may add runs for the next. */
  async makeTables(jobs: readonly TableJob[], more?: Iterable<TableJob>): Promise<void> {
    function* listAll(): Generator<TableJob> {
      yield* jobs;
      yield* more ?? [];
    }
    const threaded = this.isThreaded && (jobs.length > 2 || more !== undefined);
    for await (const made of runTasks(MAKE_TABLE, listAll(), { threaded })) {
      this.take(made);
      this.options.progress.step("Writing the index", this.files);
    }
  }

  take({ leaves, runs, products }: Made): void {
    this.addRuns(runs);
    for (const leaf of leaves) {
      const { table, key, digest, size } = leaf;
      this.options.keep(leaf);
      if (!this.leaves.get(table)?.push({ key, digest, size })) this.leaves.set(table, [{ key, digest, size }]);
    }
    this.files += leaves.length;
    if (products !== undefined) this.sizes.product = products;
  }

  /** What every root has, but for its `source`. */
  describe(): Omit<SegmentRoot, "source"> {
    const keepDirectory = (page: Child[]) => keepFile(toBytes(JSON.stringify(page)), this.options);
    return { format: INDEX_FORMAT, sizes: this.sizes, tables: describeTables(this.leaves, keepDirectory) };
  }

  private takeBatch(records: SegmentRecords, positions: readonly number[], batch: Batch): void {
    const { runs, rows, summaries, ...rest } = batch;
    const docIds = makeDocIds(positions.length);
    for (const [table, run] of Object.entries(runs)) this.runs.add(table, run, docIds);
    const hold = ({ bytes, ends }: Pieces) => ({ place: this.spool.append(bytes), ends });
    records.add(positions, { ...rest, rows: hold(rows), summaries: hold(summaries), docIds });
  }
}

export function keepFile(bytes: Uint8Array, { held, keep }: WriterOptions): FileRef {
  const file = makeFile(bytes, held);
  keep(file);
  return file;
}
