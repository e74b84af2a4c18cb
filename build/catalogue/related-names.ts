import { Memo } from "../index/memo.js";
import {
  listWordTails,
  MAX_NEAR_KEY_CHARACTERS,
  type NearField,
  ownKey,
  type Product,
  vendorPart,
} from "../index/name-keys.js";
import { given, together, type Work } from "../index/work.js";
import { MIB } from "../limits.js";
import { type AskedName, listWordings, productPattern, vendorPattern } from "../records/name-question.js";
import { allowedSlips, findLikeness, isRelated, MIN_OVERLAP } from "./likeness.js";
import { askedKey, type NameSearch, type NearName } from "./name-search.js";
import { ProductList } from "./product-list.js";

const MOST = { product: 10, vendor: 5 };
/** Bounds the spellings that are compared for a name which is part of thousands. */
const MAX_CANDIDATES = 200;
const PRODUCT_BYTES = 250;
const NONE = new ProductList([]);

/** Names that a caller may have meant as well, or instead. */
export class RelatedNames {
  private readonly known = new Memo<Product[]>(4 * MIB, ({ length }) => PRODUCT_BYTES * length);

  constructor(private readonly names: NameSearch) {}

  /** The list may be shared. */
  find(asked: AskedName): Work<Product[]> {
    const { vendor = "", product } = asked;
    return this.known.recall(askedKey(asked), () =>
      product === undefined ? this.findForVendor(vendor) : this.findForProduct(vendor || undefined, product),
    );
  }

  private *findForVendor(vendor: string): Work<Product[]> {
    // What was typed as a vendor may be a product.
    const [matched, asProduct, vendors] = yield* together([
      this.names.findProducts({ vendor }),
      this.names.findProducts({ product: vendor }),
      this.scanNear("vendor", vendor),
    ]);
    return [...keepRelated("vendor", vendor, vendors, matched), ...except(asProduct, matched, MOST.product)].slice(
      0,
      MOST.product,
    );
  }

  private *findForProduct(vendor: string | undefined, product: string): Work<Product[]> {
    const [matched, ofVendor, ofAnyVendor] = yield* together([
      this.names.findProducts({ vendor, product }),
      vendor === undefined ? given(NONE) : this.names.findProducts({ vendor }),
      this.names.findProducts({ product }),
    ]);
    const isKnown = ofVendor.length > 0;
    const [paired, products, vendors] = yield* together([
      this.findPaired(matched),
      isKnown ? given(ofVendor) : this.scanNear("product", product),
      isKnown || vendor === undefined ? given(NONE) : this.scanNear("vendor", vendor),
    ]);
    const related = new Set([
      ...except(new ProductList(paired), matched, MOST.vendor),
      ...except(ofAnyVendor, matched, MOST.vendor),
      ...keepRelated("vendor", vendor ?? "", vendors, matched),
      ...keepRelated("product", product, products, matched),
    ]);
    const distinct = [...new Map([...related].map((found) => [found[0], found])).values()];
    if (distinct.length > 0 || matched.length > 0) return distinct.slice(0, MOST.product);
    // With nothing else to go on, show what this vendor does have: all of a few, or those that open with the same word.
    const [firstWord = ""] = listWordings({ vendor, product }).at(-1) ?? [];
    return ofVendor.take(MOST.product, (key) => ofVendor.length <= MOST.product || ownKey(key).startsWith(firstWord));
  }

  private *findPaired(matched: ProductList): Work<Product[]> {
    const commonest = matched.take(MOST.product).map(([canonical]) => canonical);
    return yield* this.names.findByKeys(yield* this.names.source.findPaired(commonest));
  }

  /** The names that may hold this one, be held in it, or be one slip from it. */
  private *scanNear(field: NearField, asked: string): Work<ProductList> {
    const key = findKey(field, asked);
    if (key.length < MIN_OVERLAP) return NONE;
    const near = describeSlips(field, key);
    const whole = [...near.whole, ...listWordTails(asked).flatMap(listStarts)];
    return new ProductList(yield* this.names.source.findNear({ ...near, whole }));
  }
}

function findKey(field: NearField, asked: string): string {
  return (field === "product" ? productPattern : vendorPattern)(asked).key;
}

function listStarts(key: string): string[] {
  const count = Math.min(key.length, MAX_NEAR_KEY_CHARACTERS) - MIN_OVERLAP + 1;
  return Array.from({ length: Math.max(0, count) }, (_, index) => key.slice(0, MIN_OVERLAP + index));
}

/** A slip leaves one half of a key whole, unless it swaps the two letters in the middle. */
function describeSlips(field: NearField, key: string): NearName {
  if (allowedSlips(key) === 0) return { field, key, start: key, end: undefined, whole: [] };
  const half = Math.floor(key.length / 2);
  const swapped = key.slice(0, half - 1) + key.charAt(half) + key.charAt(half - 1) + key.slice(half + 1);
  return { field, key, start: key.slice(0, half), end: key.slice(half), whole: [swapped] };
}

function except(products: ProductList, matched: ProductList, most: number): Product[] {
  const taken = new Set(matched.listKeys());
  return products.take(most, (canonical) => !taken.has(canonical));
}

/** Of some products or vendors, commonest first, the first that did not match and are related to the asked name. */
function keepRelated(field: NearField, asked: string, candidates: ProductList, matched: ProductList): Product[] {
  const key = findKey(field, asked);
  const taken = new Set(
    matched.listKeys().map((canonical) => (field === "product" ? canonical : vendorPart(canonical))),
  );
  const related: Product[] = [];
  for (let index = 0, compared = 0; index < candidates.length; index++) {
    const canonical = candidates.keyAt(index);
    const likeness = findLikeness(key, ownKey(canonical));
    if (likeness === undefined || taken.has(canonical)) continue;
    const candidate = candidates.at(index);
    const [, , vendor, product] = candidate;
    if (isRelated(asked, (field === "product" ? product : vendor) ?? "", likeness, taken.size > 0))
      related.push(candidate);
    if (related.length === MOST[field] || ++compared === MAX_CANDIDATES) break;
  }
  return related;
}
