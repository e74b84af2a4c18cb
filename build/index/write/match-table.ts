import { setImmediate as nextTurn } from "node:timers/promises";
import { valueAt } from "../../log/table.js";
import { toBytes, toText } from "../../packet/bytes.js";
import { docIdKey, KEY_JOINT, LEAF_BYTES } from "../format.js";
import type { Item } from "../leaf.js";
import {
  cveKey,
  encodeColumns,
  encodeKeys,
  encodeSpellings,
  FIELD_JOINT,
  type KeyRow,
  MATCH_TABLE,
  type SpellingRow,
  toRecordRef,
} from "../match-pages.js";
import { pairedKey } from "../name-keys.js";
import { type IndexedRecord, locatePiece } from "./doc-ids.js";
import { makeLeaf } from "./files.js";
import { mergeLines, mergeNumbers, readScratch } from "./merge.js";
import { NumberRun } from "./run.js";
import type { SegmentWriter } from "./segment-writer.js";
import type { FiledSpelling } from "./statements.js";

// Spellings are numbered by vendor and product, and records as the spellings first name them. So a product's records
// lie together, and so do texts that are alike.

/** Every reader downloads these leaves, so they are packed harder than the others. */
const GZIP_LEVEL = 7;
const KEYS_IN_RUN = 50_000;

/** Cuts one table's rows into leaves as they come. */
class LeafCutter<Row> {
  private rows: Row[] = [];
  private first = "";
  private bytes = 0;

  constructor(
    private readonly writer: SegmentWriter,
    private readonly table: string,
    private readonly encode: (rows: Row[]) => string,
  ) {}

  add(key: string, row: Row, bytes: number): void {
    if (this.bytes + bytes > LEAF_BYTES.match) this.flush();
    if (this.rows.length === 0) this.first = key;
    this.rows.push(row);
    this.bytes += bytes;
  }

  flush(): void {
    if (this.rows.length === 0) return;
    const leaf = makeLeaf(
      this.table,
      this.first,
      toBytes(this.encode(this.rows)),
      this.writer.options.held,
      GZIP_LEVEL,
    );
    this.writer.take({ leaves: [leaf], runs: {} });
    this.rows = [];
    this.bytes = 0;
  }
}

/** The second pass, for one segment. It numbers rows as it goes, so it stays on this thread, and pauses to serve the others. */
export class MatchTableWriter {
  /** The `seq` of each record that has a row, by its number from the segment's first. */
  readonly seqs: number[] = [];
  private readonly bySeq = new Map<
    number,
    { record: IndexedRecord; isAdvisory: boolean; docId: number; ref?: number }
  >();
  private readonly spellings: LeafCutter<SpellingRow>;
  private readonly statements: LeafCutter<string>;
  private readonly records: LeafCutter<string>;
  private keys = new NumberRun();
  private nextSpelling: number;

  constructor(
    private readonly writer: SegmentWriter,
    private readonly firstNumber: number,
  ) {
    this.nextSpelling = firstNumber;
    this.spellings = new LeafCutter(writer, MATCH_TABLE.spellings, encodeSpellings);
    this.statements = new LeafCutter(writer, MATCH_TABLE.statements, encodeColumns);
    this.records = new LeafCutter(writer, MATCH_TABLE.records, encodeColumns);
    for (const type of ["cve", "advisory"] as const) {
      for (const [docId, record] of writer.records(type).all.entries()) {
        this.bySeq.set(this.seqOf(record), { record, isAdvisory: type === "advisory", docId });
      }
    }
  }

  /** `pairs` has, for a product's canonical key, those of the products that sources take for it. */
  async addProducts(pairs: ReadonlyMap<string, string[]>): Promise<void> {
    for (const parts of this.writer.runs.split("statements")) {
      await nextTurn();
      for (const item of mergeLines(parts)) {
        // A pair holds both ways.
        const canonical = item.key.slice(1, item.key.indexOf(KEY_JOINT));
        for (const other of pairs.get(canonical) ?? []) this.addKey(pairedKey(other), [this.nextSpelling]);
        this.addSpelling(item);
      }
    }
  }

  addCves(isWanted: (id: string) => boolean): void {
    for (const record of this.writer.records("cve").all) {
      if (isWanted(record.id)) this.addKey(cveKey(record.id), [this.findRef(this.seqOf(record))]);
    }
  }

  addKey(key: string, numbers: readonly number[]): void {
    this.keys.addAll(key, numbers);
    if (this.keys.keys.words.length >= KEYS_IN_RUN) this.storeKeys();
  }

  async finish(): Promise<void> {
    this.storeKeys();
    const keys = new LeafCutter<KeyRow>(this.writer, MATCH_TABLE.keys, encodeKeys);
    for (const parts of this.writer.runs.split(MATCH_TABLE.keys)) {
      await nextTurn();
      for (const row of mergeNumbers(parts)) keys.add(row.key, row, row.key.length + 2 * row.value.length);
    }
    for (const table of [keys, this.spellings, this.statements, this.records]) table.flush();
  }

  private addSpelling({ key, value }: Item): void {
    const number = this.nextSpelling++;
    const [vendor, product, filed]: FiledSpelling = JSON.parse(key.slice(key.indexOf(KEY_JOINT)));
    const entries = this.readEntries(value);
    const packages = [...new Set(entries.map((entry) => entry.packages))].flatMap((json): string[] => JSON.parse(json));
    for (const own of new Set([...filed, ...packages])) this.addKey(own, [number]);

    const refs = entries.map(({ ref }) => ref);
    const bytes = `${vendor}${product}`.length + 4 * refs.length;
    this.spellings.add(docIdKey(number), { vendor, product, refs }, bytes);
    const row = formatStatements(entries);
    this.statements.add(docIdKey(number), row, row.length);
  }

  /** A spelling's lines, by their records' numbers. Those that are new get theirs from the oldest. */
  private readEntries(lines: Uint8Array) {
    const entries = toText(lines.subarray(0, -1))
      .split("\n")
      .map((line) => {
        const [seq, place, packages = "", json = ""] = line.split(FIELD_JOINT);
        return { seq: Number(seq), place: Number(place), packages, json, ref: 0 };
      });
    const docIdOf = ({ seq }: { seq: number }): number => this.find(seq).docId;
    for (const entry of entries.sort((a, b) => docIdOf(a) - docIdOf(b))) entry.ref = this.findRef(entry.seq);
    return entries.sort((a, b) => a.ref - b.ref || a.place - b.place);
  }

  /** A record gets its row when it is first named. */
  private findRef(seq: number): number {
    const found = this.find(seq);
    if (found.ref !== undefined) return found.ref;
    const number = this.firstNumber + this.seqs.push(seq) - 1;
    const summary = toText(readScratch(locatePiece(found.record.batch.summaries, found.record.number)));
    this.records.add(docIdKey(number), summary, summary.length);
    found.ref = toRecordRef(number, found.isAdvisory);
    return found.ref;
  }

  private find(seq: number) {
    const found = this.bySeq.get(seq);
    if (!found) throw new RangeError(`the segment has no record of seq ${seq}`);
    return found;
  }

  private seqOf({ position }: IndexedRecord): number {
    return valueAt(this.writer.log.table.seq, position);
  }

  private storeKeys(): void {
    this.writer.addRuns({ [MATCH_TABLE.keys]: this.keys.finish() });
    this.keys = new NumberRun();
  }
}

/** The fields of a `StatementRow`. */
function formatStatements(entries: readonly { json: string; place: number }[]): string {
  const distinct = new Map<string, number>();
  const uses = entries.map(({ json }) => {
    const use = distinct.get(json) ?? 0;
    if (use === 0) distinct.set(json, distinct.size + 1);
    return use;
  });
  const fields = [[...distinct.keys()], uses, entries.map(({ place }) => place)];
  return fields.map((values) => `[${values.join()}]`).join(FIELD_JOINT);
}
