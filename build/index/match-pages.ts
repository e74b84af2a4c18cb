import { toText } from "../packet/bytes.js";
import { firstFailing, KEY_JOINT, type KeyRange } from "./format.js";
import { fromDifferences, toDifferences } from "./numbers.js";

// The leaves of the matching table. A reader downloads all of it, so each is stored by column, which gzip packs best.
// Keys lead to spellings of a product's name, and a spelling has its records and what each of them states.
// `names` and `near` repeat a product under each key, so that a hint costs one small leaf. This table stores everything
// once instead, and its reader works out counts and near names.

export const MATCH_TABLE = {
  keys: "match.keys",
  spellings: "match.spellings",
  statements: "match.statements",
  records: "match.records",
};

/** Only in the base, and only for making the recent segment: the `seq` of each of the table's records. */
export const MATCH_SEQS = "match.seqs";

/** The recent segment numbers its spellings and records from here, so that a number also tells its segment. */
export const FIRST_RECENT_NUMBER = 100_000_000;

/** In the recent segment: the base's records that no longer count. */
export const TOMBSTONES_KEY = "tombstones";
/** The record of a CVE that advisories name, whatever its own products are. */
export const cveKey = (id: string): string => `cve:${id}`;
/** A filing key without the vendors after it, since the spelling shows those. */
export const withoutVendors = (key: string): string => key.slice(0, key.indexOf(KEY_JOINT) + 1 || key.length);

/** A record's number, doubled, and one more for an advisory. */
export type RecordRef = number;
export const toRecordRef = (number: number, isAdvisory: boolean): RecordRef => 2 * number + Number(isAdvisory);
export const toRecordNumber = (ref: RecordRef): number => ref >> 1;
export const isAdvisoryRef = (ref: RecordRef): boolean => ref % 2 === 1;

/** JSON never holds one of these unescaped. */
export const FIELD_JOINT = "\t";

type StoredLists = [lengths: number[], differences: number[]];

function storeLists(lists: readonly ArrayLike<number>[]): StoredLists {
  return [lists.map(({ length }) => length), toDifferences(lists.flatMap((list) => Array.from(list)))];
}

function readLists([lengths, differences]: StoredLists): (index: number) => Int32Array {
  const [ends, numbers] = [fromDifferences(new Int32Array(lengths)), fromDifferences(new Int32Array(differences))];
  return (index) => numbers.subarray(ends[index - 1] ?? 0, ends[index]);
}

export interface KeyRow {
  key: string;
  value: ArrayLike<number>;
}

/** Each key is stored as how much it shares with the one before, and the rest. */
export function encodeKeys(rows: readonly KeyRow[]): string {
  const shared = rows.map(({ key }, index) => {
    const before = rows[index - 1]?.key ?? "";
    let length = 0;
    while (length < before.length && key[length] === before[length]) length++;
    return length;
  });
  const rests = rows.map(({ key }, index) => key.slice(shared[index]));
  return JSON.stringify([shared, rests, storeLists(rows.map(({ value }) => value))]);
}

export class KeyPage {
  /** The keys end to end, which is compact and quick to search. */
  private readonly text: string;
  private readonly ends: Uint32Array;
  private readonly valueAt: (index: number) => Int32Array;

  constructor(bytes: Uint8Array) {
    const [shared, rests, lists]: [number[], string[], StoredLists] = JSON.parse(toText(bytes));
    let key = "";
    const keys = rests.map((rest, index) => {
      key = key.slice(0, shared[index]) + rest;
      return key;
    });
    this.text = keys.join("");
    this.ends = fromDifferences(new Uint32Array(keys.map(({ length }) => length)));
    this.valueAt = readLists(lists);
  }

  within([from, to]: KeyRange): KeyRow[] {
    const first = firstFailing(this.ends.length, (index) => this.keyAt(index) < from);
    const rows: KeyRow[] = [];
    for (let index = first; index < this.ends.length && this.keyAt(index) < to; index++) rows.push(this.rowAt(index));
    return rows;
  }

  holding(part: string): KeyRow[] {
    const rows: KeyRow[] = [];
    for (let at = this.text.indexOf(part); at >= 0; ) {
      const index = firstFailing(this.ends.length, (other) => (this.ends[other] ?? 0) <= at);
      if (this.keyAt(index).includes(part)) rows.push(this.rowAt(index));
      at = this.text.indexOf(part, this.ends[index]);
    }
    return rows;
  }

  private keyAt(index: number): string {
    return this.text.slice(this.ends[index - 1] ?? 0, this.ends[index]);
  }

  private rowAt(index: number): KeyRow {
    return { key: this.keyAt(index), value: this.valueAt(index) };
  }
}

export interface SpellingRow {
  vendor: string | null;
  product: string | null;
  /** A `RecordRef` for each entry that has this spelling, rising. */
  refs: ArrayLike<RecordRef>;
}

export function encodeSpellings(rows: readonly SpellingRow[]): string {
  const refs = storeLists(rows.map((row) => row.refs));
  return JSON.stringify([rows.map(({ vendor }) => vendor), rows.map(({ product }) => product), refs]);
}

/** A leaf's rows, each decoded when it is asked for. */
export interface RowPage<Row> {
  count: number;
  rowAt(index: number): Row;
}

export function decodeSpellings(bytes: Uint8Array): RowPage<SpellingRow & { refs: Int32Array }> {
  const [vendors, products, lists]: [(string | null)[], (string | null)[], StoredLists] = JSON.parse(toText(bytes));
  const refsAt = readLists(lists);
  return {
    count: vendors.length,
    rowAt: (index) => ({ vendor: vendors[index] ?? null, product: products[index] ?? null, refs: refsAt(index) }),
  };
}

/**
 * A spelling's distinct statements. Then for each of its `refs`: 0 for the next statement that is new, or else one more
 * than the number of the one that it repeats; and the entry's place in its record.
 */
export type StatementRow<Statement> = [statements: Statement[], uses: number[], places: number[]];

/** Each row is fields of JSON, with `FIELD_JOINT` between them. A line of the leaf has one field of every row. */
export function encodeColumns(rows: readonly string[]): string {
  const split = rows.map((row) => row.split(FIELD_JOINT));
  return (split[0] ?? []).map((_, column) => split.map((fields) => fields[column]).join(FIELD_JOINT)).join("\n");
}

/** Gives each row as a JSON list, so that only those that are wanted need be parsed. */
export function decodeColumns(bytes: Uint8Array): RowPage<string> {
  // Splitting would make a string of every field, and most rows are not wanted.
  const columns = toText(bytes)
    .split("\n")
    .map((line) => ({ line, ends: findFieldEnds(line) }));
  const fieldsAt = (index: number) =>
    columns.map(({ line, ends }) => line.slice((ends[index - 1] ?? -1) + 1, ends[index]));
  return { count: columns[0]?.ends.length ?? 0, rowAt: (index) => `[${fieldsAt(index).join()}]` };
}

function findFieldEnds(line: string): number[] {
  const ends: number[] = [];
  for (let at = line.indexOf(FIELD_JOINT); at >= 0; at = line.indexOf(FIELD_JOINT, at + 1)) ends.push(at);
  ends.push(line.length);
  return ends;
}
