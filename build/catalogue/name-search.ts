import { Memo } from "../index/memo.js";
import { type NearField, ownKey, type Product } from "../index/name-keys.js";
import type { Work } from "../index/work.js";
import { MIB } from "../limits.js";
import type { AskedName, NameReader, NameReading } from "../records/name-question.js";
import { ProductList } from "./product-list.js";

const READING_BYTES = 1000;

export function askedKey({ vendor, product, isVendorGuessed }: AskedName): string {
  return JSON.stringify([vendor, product, isVendorGuessed]);
}

/** Asks for the names that have `key` in them, start with `start`, end with `end`, or are one of `whole`. */
export interface NearName {
  field: NearField;
  key: string;
  start: string;
  end: string | undefined;
  whole: string[];
}

/** Knows the products that listed vulnerabilities name, and gives them commonest first. */
export interface NameSource {
  find(readings: readonly NameReading[]): Work<Product[]>;
  /** The canonical keys of the products that sources take for some of these, by what the base has learnt. */
  findPaired(canonicalKeys: readonly string[]): Work<string[]>;
  findNear(near: NearName): Work<Product[]>;
}

/** Finds the products that answer to a vendor and a product. */
export class NameSearch<Source extends NameSource = NameSource> {
  private readonly readings = new Memo<NameReading[]>(4 * MIB, ({ length }) => READING_BYTES * length);
  private readonly products = new Memo<ProductList>(24 * MIB, ({ byteLength }) => byteLength);

  constructor(
    readonly source: Source,
    readonly reader: NameReader,
  ) {}

  read(asked: AskedName): NameReading[] {
    const key = askedKey(asked);
    return this.readings.get(key) ?? this.readings.set(key, this.reader.read(asked));
  }

  /** Those that listed vulnerabilities name, commonest first. */
  findProducts(asked: AskedName): Work<ProductList> {
    return this.products.recall(askedKey(asked), () => this.list(asked));
  }

  /** The products that have these canonical keys, if listed vulnerabilities name them. */
  *findByKeys(canonicalKeys: readonly string[]): Work<Product[]> {
    const products = canonicalKeys.map((key) => ({ key: ownKey(key), prefix: false }));
    const found = yield* this.source.find([{ vendors: null, products, orNoVendor: true }]);
    return found.filter(([canonical]) => canonicalKeys.includes(canonical));
  }

  private *list(asked: AskedName): Work<ProductList> {
    return new ProductList(yield* this.source.find(this.read(asked)));
  }
}
