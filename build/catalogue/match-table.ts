import { ALL_KEYS, type Child, exactly, firstFailing, type KeyRange, parseDocIdKey } from "../index/format.js";
import {
  cveKey,
  decodeColumns,
  decodeSpellings,
  KeyPage,
  type KeyRow,
  MATCH_TABLE,
  type RecordRef,
  type RowPage,
  type SpellingRow,
  type StatementRow,
  TOMBSTONES_KEY,
  toRecordNumber,
} from "../index/match-pages.js";
import type { IndexReader } from "../index/reader.js";
import type { Table } from "../index/table.js";
import { together, type Work } from "../index/work.js";
import { MIB } from "../limits.js";

/** One way in which records spell a vendor and a product. */
export interface Spelling {
  number: number;
  vendor: string | null;
  product: string | null;
  /** The records that have it and still count, each once. */
  refs: RecordRef[];
}

/** An entry of a record's `affected`. `statement` is its number among its spelling's distinct statements. */
export interface StatementUse {
  ref: RecordRef;
  place: number;
  statement: number;
}

/**
 * A match comes back to keys and spellings many times, but asks for all its statements and records at once. Leaves of
 * those that stayed longer would outlive the young generation, and pile up until a full collection.
 */
const CACHED_BYTES = { names: 32 * MIB, facts: MIB / 2 };

/** Rows by number, in the base's leaves and then the recent segment's. */
class NumberedRows<Row> {
  private leaves: { table: Table<RowPage<Row>>; child: Child; first: number }[] | undefined;

  constructor(private readonly tables: Table<RowPage<Row>>[]) {}

  /** Reads each leaf once, and all in one round trip. */
  *visit(numbers: Iterable<number>, use: (row: Row, number: number) => void): Work {
    const leaves = yield* this.listLeaves();
    const wanted = new Map<number, number[]>();
    for (const number of numbers) {
      const leaf = firstFailing(leaves.length, (index) => (leaves[index]?.first ?? 0) <= number) - 1;
      if (!wanted.get(leaf)?.push(number)) wanted.set(leaf, [number]);
    }
    const visits = Array.from(wanted, ([index, own]) => {
      const leaf = leaves[index];
      if (!leaf) throw new RangeError(`the matching table has no row ${own[0]}`);
      return leaf.table.visit([leaf.child], ({ rowAt }) => {
        for (const number of own) use(rowAt(number - leaf.first), number);
      });
    });
    yield* together(visits);
  }

  *visitAll(use: (row: Row, number: number) => void): Work {
    // One leaf at a time, so that they are not all in memory at once.
    for (const { table, child, first } of yield* this.listLeaves()) {
      const { count, rowAt } = yield* table.read(child);
      for (let index = 0; index < count; index++) use(rowAt(index), first + index);
    }
  }

  private *listLeaves() {
    function* listOwn(table: Table<RowPage<Row>>) {
      return (yield* table.locate(ALL_KEYS)).map((child) => ({ table, child, first: parseDocIdKey(child.key) }));
    }
    this.leaves ??= (yield* together(this.tables.map(listOwn))).flat();
    return this.leaves;
  }
}

/** The matching table, across segments. What its statements and records hold is the business of `match`. */
export class MatchTable {
  private readonly keys: Table<KeyPage>[];
  private readonly spellings;
  private readonly statements: NumberedRows<string>;
  private readonly records: NumberedRows<string>;
  private tombstones: ReadonlySet<number> | undefined;

  constructor({ base, recent }: IndexReader) {
    const open = <Page extends {}>(name: string, decode: (bytes: Uint8Array) => Page, budget: number) =>
      [base, recent].map((segment) => segment.pages(name, decode, budget));
    this.keys = open(MATCH_TABLE.keys, (bytes) => new KeyPage(bytes), CACHED_BYTES.names);
    this.spellings = new NumberedRows(open(MATCH_TABLE.spellings, decodeSpellings, CACHED_BYTES.names));
    this.statements = new NumberedRows(open(MATCH_TABLE.statements, decodeColumns, CACHED_BYTES.facts));
    this.records = new NumberedRows(open(MATCH_TABLE.records, decodeColumns, CACHED_BYTES.facts));
  }

  /** The keys in some ranges; or with `part`, at least those of them that hold it. A key may come once for each segment. */
  *scanKeys(ranges: readonly KeyRange[], part?: string): Work<KeyRow[]> {
    function* scanOne(table: Table<KeyPage>, range: KeyRange): Work<KeyRow[]> {
      const read = (page: KeyPage) => (part === undefined ? page.within(range) : page.holding(part));
      return (yield* table.visit(yield* table.locate(range), read)).flat();
    }
    return (yield* together(this.keys.flatMap((table) => ranges.map((range) => scanOne(table, range))))).flat();
  }

  /** The spellings that some keys lead to, by number. Their records may all have been superseded. */
  *readSpellings(keys: readonly KeyRow[]): Work<Map<number, Spelling>> {
    const spellings = new Map<number, Spelling>();
    if (keys.length === 0) return spellings;
    const tombstones = yield* this.readTombstones();
    yield* this.spellings.visit(new Set(listNumbers(keys)), ({ vendor, product, refs: all }, number) => {
      const refs: RecordRef[] = [];
      for (const ref of all) if (ref !== refs.at(-1) && !tombstones.has(toRecordNumber(ref))) refs.push(ref);
      spellings.set(number, { number, vendor, product, refs });
    });
    return spellings;
  }

  /** Those under some ranges of keys that a record still has. */
  *findSpellings(ranges: readonly KeyRange[]): Work<Spelling[]> {
    const spellings = yield* this.readSpellings(yield* this.scanKeys(ranges));
    return [...spellings.values()].filter(({ refs }) => refs.length > 0);
  }

  /** Calls `use` with each spelling's distinct statements, and where records that still count make them. */
  *visitStatements<Statement>(
    numbers: readonly number[],
    use: (number: number, statements: Statement[], uses: StatementUse[]) => void,
  ): Work {
    const tombstones = yield* this.readTombstones();
    const refsOf = new Map<number, Int32Array>();
    yield* this.spellings.visit(numbers, ({ refs }, number) => refsOf.set(number, refs));
    yield* this.statements.visit(numbers, (json, number) => {
      const [statements, stored, places]: StatementRow<Statement> = JSON.parse(json);
      const uses: StatementUse[] = [];
      let next = 0;
      refsOf.get(number)?.forEach((ref, index) => {
        const repeated = stored[index];
        const statement = repeated ? repeated - 1 : next++;
        if (!tombstones.has(toRecordNumber(ref))) uses.push({ ref, place: places[index] ?? 0, statement });
      });
      use(number, statements, uses);
    });
  }

  /** `use` gets each record's row, and its number. */
  visitRecords<Row>(refs: readonly RecordRef[], use: (row: Row, number: number) => void): Work {
    return this.records.visit(refs.map(toRecordNumber), (json, number) => use(JSON.parse(json), number));
  }

  /** Reads every record that still counts, and gives `use` those whose row holds a text, in any case. */
  *searchRecords<Row>(text: string, use: (row: Row, number: number) => void): Work {
    const [tombstones, wanted] = [yield* this.readTombstones(), text.toLowerCase()];
    yield* this.records.visitAll((json, number) => {
      if (json.toLowerCase().includes(wanted) && !tombstones.has(number)) use(JSON.parse(json), number);
    });
  }

  /** Reads every spelling, and gives those that a wanted record has, by number. */
  *searchSpellings(isWanted: (ref: RecordRef) => boolean): Work<Map<number, SpellingRow>> {
    const found = new Map<number, SpellingRow>();
    yield* this.spellings.visitAll((spelling, number) => {
      if (spelling.refs.some(isWanted)) found.set(number, spelling);
    });
    return found;
  }

  /** Finds only CVEs that advisories name. */
  *findCves(ids: readonly string[]): Work<RecordRef[]> {
    const [keys, tombstones] = yield* together([this.scanKeys(ids.map(cveKey).map(exactly)), this.readTombstones()]);
    return listNumbers(keys).filter((ref) => !tombstones.has(toRecordNumber(ref)));
  }

  private *readTombstones(): Work<ReadonlySet<number>> {
    if (this.tombstones) return this.tombstones;
    const keys = yield* this.scanKeys([exactly(TOMBSTONES_KEY)]);
    this.tombstones ??= new Set(listNumbers(keys));
    return this.tombstones;
  }
}

const listNumbers = (keys: readonly KeyRow[]): number[] => keys.flatMap(({ value }) => Array.from(value));
