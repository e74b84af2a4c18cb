import { type LogSlice, readSlice } from "../../log/log.js";
import { joinBytes } from "../../packet/bytes.js";
import type { AnyRecord, RecordType } from "../../records/schemas.js";
import { COLUMNS, type Column, idKey, listSetKeys } from "../documents.js";
import { fromDifferences } from "../numbers.js";
import { CLOSED_UP, packPosition, TEXT_FIELDS, type Texts } from "../positions.js";
import { encodeRow } from "../row.js";
import { closesUp, TEXT_BREAK, visitTokens } from "../tokens.js";
import { describeRecord } from "./describe.js";
import { type Listing, NameGatherer, readListing } from "./names.js";
import { LineRun, NumberRun, type SortedRun } from "./run.js";
import { type DescribeForMatch, fileStatements } from "./statements.js";

// The first pass: some records of one type become a run for each table. A batch knows its records only by *number*,
// their place in it, so nothing in it depends on any other record.

export interface Batch {
  /** By table. */
  runs: Record<string, SortedRun>;
  rows: Pieces;
  /** The rows of the matching table. */
  summaries: Pieces;
  /** NaN for a record with no value. */
  columns: Map<Column, Float64Array>;
  /** For each record that names products. */
  listings: (Listing | null)[];
}

/** One for each record, end to end. */
export interface Pieces {
  bytes: Uint8Array;
  ends: Uint32Array;
}

export interface BatchJob {
  type: RecordType;
  slice: LogSlice;
}

export function readBatch({ slice, type }: BatchJob, describeForMatch: DescribeForMatch): Batch {
  const [words, sets, statements] = [new NumberRun(), new NumberRun(), new LineRun()];
  const names = new NameGatherer();
  const columns = new Map(COLUMNS.map((column) => [column, new Float64Array(slice.length)]));
  const [rows, summaries, listings]: [Uint8Array[], Uint8Array[], Batch["listings"]] = [[], [], []];
  for (const entry of readSlice(slice)) {
    const number = rows.length;
    const json = entry.record.toString();
    const record: AnyRecord = JSON.parse(json);
    const document = describeRecord(entry.type, record);
    const numbers = { published: readDate(record), changed: entry.changedAt, ...document.columns };
    for (const [column, values] of columns) values[number] = numbers[column] ?? Number.NaN;
    addTexts(words, document.texts, number);
    for (const key of [idKey(entry.id), ...listSetKeys(document)]) sets.add(key, number);
    if ("affected" in record) {
      names.add(record, number);
      listings.push(readListing(record));
      const described = describeForMatch(record, entry);
      fileStatements(statements, entry.seq, described);
      summaries.push(Buffer.from(described.summary));
    }
    const row = document.row ? JSON.stringify(document.row) : json;
    rows.push(encodeRow(entry, row, "affected" in record ? record.affected.length : 0));
  }
  const { named, ...byName } = names.file(sets, type === "cve");
  const own = { [`${type}.words`]: words.finish(), [`${type}.sets`]: sets.finish(), [`${type}.named`]: named };
  return {
    runs: { ...own, ...byName, statements: statements.finish() },
    rows: joinPieces(rows),
    summaries: joinPieces(summaries),
    columns,
    listings,
  };
}

function joinPieces(pieces: Uint8Array[]): Pieces {
  return { bytes: joinBytes(pieces), ends: fromDifferences(Uint32Array.from(pieces, ({ length }) => length)) };
}

function readDate(record: AnyRecord): number {
  // Rows are cut afresh each month, and every match fetches all life cycles, so these have no date.
  if ("cycles" in record) return Number.NaN;
  return Date.parse(("published_at" in record ? record.published_at : record.last_seen_at) ?? "");
}

export function addTexts(run: NumberRun, texts: Texts, record: number): void {
  for (const [field, name] of TEXT_FIELDS.entries()) {
    let [place, lastStart] = [-1, 0];
    const add = (word: number, joint: number): void => {
      run.addUnder(word, record);
      run.addUnder(word, packPosition(place, field, joint));
    };
    visitTokens(texts[name] ?? "", (folded, start, end, joint) => {
      place++;
      if (folded[start] === TEXT_BREAK) return;
      add(run.keys.numberOf(folded, start, end), joint);
      if (closesUp(folded, start, joint)) {
        add(run.keys.numberOf(folded.slice(lastStart, start - 1) + folded.slice(start, end)), CLOSED_UP);
      }
      lastStart = start;
    });
  }
}
