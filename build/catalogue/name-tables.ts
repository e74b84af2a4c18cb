import { exactly, startingWith, TOMBSTONE_COUNT } from "../index/format.js";
import { type Item, type Leaf, parseLines } from "../index/leaf.js";
import { commonestFirst, nearKey, OF_ADVISORY, type Product, pairedKey, vendorPart } from "../index/name-keys.js";
import type { IndexReader } from "../index/reader.js";
import { scan, type Table } from "../index/table.js";
import { together, type Work } from "../index/work.js";
import type { NameReading } from "../records/name-question.js";
import { scanNames } from "./collection.js";
import type { NameSource, NearName } from "./name-search.js";

/** The tables `names` and `near`. They repeat a product under each of its keys, so that a hint costs one small leaf. */
export class NameTables implements NameSource {
  constructor(private readonly index: IndexReader) {}

  *find(readings: readonly NameReading[]): Work<Product[]> {
    const products = yield* this.read("names", (table) => scanNames(table, readings));
    // A package that vulnerabilities name themselves is filed for their advisories too, there with all its records.
    const packages = new Set(
      products.flatMap(([canonical, , , name]) => (vendorPart(canonical) === OF_ADVISORY ? [name] : [])),
    );
    return products.filter(([canonical, , , name]) => vendorPart(canonical) !== "" || !packages.has(name));
  }

  *findPaired(canonicalKeys: readonly string[]): Work<string[]> {
    const ranges = canonicalKeys.map(pairedKey).map(exactly);
    return (yield* this.read("names", (table) => scan(table, ranges))).map(([canonical]) => canonical);
  }

  findNear({ field, key, start, end, whole }: NearName): Work<Product[]> {
    const ranges = [
      startingWith(nearKey(field, "word", key)),
      startingWith(nearKey(field, "start", start)),
      ...(end === undefined ? [] : [startingWith(nearKey(field, "end", end))]),
      ...whole.map((own) => exactly(nearKey(field, "start", own))),
    ];
    return this.read("near", (table) => scan(table, ranges));
  }

  /** The distinct products that a scan finds. What the recent segment says of one replaces the base's line. */
  private *read(name: string, scanTable: (table: Table<Leaf>) => Work<Item[]>): Work<Product[]> {
    const found = yield* together(
      [this.index.base, this.index.recent].map((segment) => scanTable(segment.table(name))),
    );
    const [settled = [], recent = []] = found.map((items) => items.flatMap(({ value }) => parseLines<Product>(value)));
    const revised = new Set(recent.map(([canonical]) => canonical));
    const current = settled.filter(([canonical]) => !revised.has(canonical)).concat(recent);
    const products = new Map(
      current.flatMap((product) => (product[1] === TOMBSTONE_COUNT ? [] : [[product[0], product]])),
    );
    return [...products.values()].sort(commonestFirst);
  }
}
