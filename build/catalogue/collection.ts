import { type Column, type Facet, facetKey, idKey, readCveColumns } from "../index/documents.js";
import { type CollectionType, exactly, type KeyRange } from "../index/format.js";
import type { Item, Leaf } from "../index/leaf.js";
import type { Memo } from "../index/memo.js";
import { keyAnswers, listRanges } from "../index/name-keys.js";
import { decodeDocIds, fromDifferences } from "../index/numbers.js";
import type { IndexReader } from "../index/reader.js";
import { readRowJson } from "../index/row.js";
import type { Segment } from "../index/segment.js";
import { scan, type Table } from "../index/table.js";
import { given, together, type Work } from "../index/work.js";
import { toText } from "../packet/bytes.js";
import type { NameReading } from "../records/name-question.js";
import { Bitset } from "./bitset.js";
import { findHighest, findSpan, findWithin, prefetchHighest, type Scored } from "./columns.js";
import { ListOrder } from "./list-order.js";
import { TextSearch } from "./text-search.js";

export type Sort = Exclude<Column, "changed">;

/** The records under one key of one segment. */
export interface PostingList {
  key: string;
  docIds: Uint32Array;
}

/** Up to this many matches are sorted by their rows, which is less to fetch than a scan of the whole column. */
const FEW_MATCHES = 128;

/**
 * The records of one type, in all segments. The recent segment's document ids follow the base's, so one set holds both.
 * No set that it gives has a tombstone. The sets may be shared, so callers must not change them.
 */
export class Collection {
  /** One more than the highest document id. */
  readonly size: number;
  /** The newest change to this type: the `generated_at` of what draws on it. */
  readonly changedAt: string;
  readonly text: TextSearch;
  /** The document ids of the base's records that have been superseded. */
  readonly tombstones: Bitset;
  private readonly order: ListOrder;
  /** Those that have records of this type, by document id. */
  private readonly segments: Segment[];

  constructor(
    private readonly index: IndexReader,
    readonly type: CollectionType,
    private readonly memo: Memo<Bitset>,
  ) {
    const { changed_at, overlays } = index.recent.root;
    const { tombstones = [], places = [] } = overlays[type] ?? {};
    this.segments = index.segments.filter(({ root }) => root.sizes[type]);
    this.size = this.segments.reduce((sum, { root }) => sum + (root.sizes[type] ?? 0), 0);
    this.changedAt = changed_at[type === "product" ? "cve" : type];
    this.tombstones = Bitset.of(this.size, [fromDifferences(Uint32Array.from(tombstones))]);
    this.order = new ListOrder(this.size - places.length, places);
    const tables = { words: this.tables("words"), positions: this.tables("positions") };
    this.text = new TextSearch(tables, this.size, (key, find) => this.recall(key, () => this.unite(find())));
  }

  /** How many records it has now. */
  count(): number {
    return this.size - this.tombstones.count();
  }

  /** The records that lists show: all but the rejected and the withdrawn. */
  listed(): Work<Bitset> {
    const keys = this.type === "cve" || this.type === "advisory" ? ["rejected", "withdrawn"] : [];
    return this.recall("listed", () => this.without(keys.map((status) => facetKey("status", status))));
  }

  withIds(ids: readonly string[]): Work<Bitset> {
    return this.withKeys(ids.map(idKey));
  }

  withFacet(facet: Facet, value: string): Work<Bitset> {
    const key = facetKey(facet, value);
    return this.recall(key, () => this.withKeys([key]));
  }

  /** Both bounds are inclusive. A missing value is in no range. */
  withinRange(name: Column, min: number, max: number): Work<Bitset> {
    const find = name === "published" ? findSpan : findWithin;
    return this.recall(`${name} ${min} ${max}`, () =>
      this.unite(this.columns(name).map((column) => find(column, this.size, min, max))),
    );
  }

  /** The records with an entry that answers any of the readings. `key` stands for them in the cache. */
  withName(key: string, read: () => NameReading[]): Work<Bitset> {
    return this.recall(`name ${key}`, () => this.findNamed(read()));
  }

  /** The posting lists of `sets` in some ranges. A key may have one in each segment, and they hold tombstones too. */
  *scanSets(ranges: readonly KeyRange[]): Work<PostingList[]> {
    const items = yield* together(this.tables("sets").map((table) => scan(table, ranges)));
    return items.flat().map(toPostingList);
  }

  *prepareSort(sort: Sort): Work {
    if (sort !== "published") yield* together(this.columns(sort).map(prefetchHighest));
  }

  /** Up to `limit` document ids of a set in the usual order, after the first `skip`. */
  newest(set: Bitset, skip = 0, limit = Number.POSITIVE_INFINITY): number[] {
    return this.order.page(set, skip, limit);
  }

  /** The same, with the highest in a column first, ties in the usual order, and those with no value last. */
  *page(set: Bitset, sort: Sort, skip: number, limit: number): Work<number[]> {
    if (sort === "published") return this.newest(set, skip, limit);
    const count = skip + limit;
    const scored = yield* this.score(set, sort, count);
    const valued = scored.sort((a, b) => b.score - a.score || this.order.newestFirst(a.docId, b.docId));
    const docIds = valued.map(({ docId }) => docId);
    if (docIds.length >= count) return docIds.slice(skip, count);
    return [...new Set([...docIds, ...this.newest(set, 0, count)])].slice(skip, count);
  }

  /** Each one's id and stored row. */
  *rows(docIds: readonly number[]): Work<Item[]> {
    const known = docIds.map((docId) => this.findSegment(docId).findRow(this.type, docId));
    if (known.every((row) => row !== undefined)) return known;
    return yield* together(
      docIds.map((docId, index) =>
        known[index] ? given(known[index]) : this.findSegment(docId).readRow(this.type, docId),
      ),
    );
  }

  /** Those of a set that have a value in a column: all of them, or at least the first `count` of each segment. */
  private *score(set: Bitset, sort: Exclude<Sort, "published">, count: number): Work<Scored[]> {
    const few = set.highest(0, FEW_MATCHES + 1);
    if (few.length > FEW_MATCHES) {
      const scans = this.segments.map((segment) => {
        // A scan can stop once it has found all of its segment's members.
        const wanted = set.highest(0, count, this.spanOf(segment)).length;
        return findHighest(segment.column(`${this.type}.${sort}`), set, wanted);
      });
      return (yield* together(scans)).flat();
    }
    return (yield* this.rows(few)).flatMap(({ value }, index) => {
      const score = readCveColumns(JSON.parse(toText(readRowJson(value))))[sort];
      return Number.isNaN(score) ? [] : { docId: few[index] ?? 0, score };
    });
  }

  private findSegment(docId: number): Segment {
    return this.segments.find((segment) => docId < this.spanOf(segment).end) ?? this.index.recent;
  }

  /** The document ids that a segment has. */
  private spanOf(segment: Segment): { start: number; end: number } {
    const size = segment.root.sizes[this.type] ?? 0;
    return segment === this.index.recent ? { start: this.size - size, end: this.size } : { start: 0, end: size };
  }

  private *withKeys(keys: readonly string[]): Work<Bitset> {
    return this.toSet(yield* this.scanSets(keys.map(exactly)));
  }

  private *without(keys: readonly string[]): Work<Bitset> {
    const excluded = yield* this.withKeys(keys);
    return Bitset.full(this.size).removeAll(this.tombstones).removeAll(excluded);
  }

  private *findNamed(readings: readonly NameReading[]): Work<Bitset> {
    const items = (yield* together(this.tables("named").map((table) => scanNames(table, readings)))).flat();
    return this.toSet(items.map(toPostingList));
  }

  private toSet(lists: readonly PostingList[]): Bitset {
    const members = lists.map(({ docIds }) => docIds);
    return Bitset.of(this.size, members).removeAll(this.tombstones);
  }

  /** Joins what each segment finds. */
  private *unite(works: Work<Bitset>[]): Work<Bitset> {
    const [first = Bitset.empty(this.size), ...others] = yield* together(works);
    return others.reduce((set, other) => set.addAll(other), first).removeAll(this.tombstones);
  }

  private tables(name: string): Table<Leaf>[] {
    return this.segments.map((segment) => segment.table(`${this.type}.${name}`));
  }

  private columns(name: Column) {
    return this.segments.map((segment) => segment.column(`${this.type}.${name}`));
  }

  private recall(key: string, make: () => Work<Bitset>): Work<Bitset> {
    return this.memo.recall(`${this.type} ${key}`, make);
  }
}

function toPostingList({ key, value }: Item): PostingList {
  return { key, docIds: decodeDocIds(value) };
}

/** The items of a table that is filed by name, under the keys that answer any of the readings. */
export function* scanNames(table: Table<Leaf>, readings: readonly NameReading[]): Work<Item[]> {
  const items = yield* scan(table, listRanges(readings));
  return items.filter(({ key }) => readings.some((reading) => keyAnswers(key, reading)));
}
