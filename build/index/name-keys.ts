import type { KeyPattern, NameReading } from "../records/name-question.js";
import { joinWords, nameKey, nameWords, productKey, productKeys, vendorKeys } from "../records/names.js";
import { remembering } from "../records/remember.js";
import type { ProductRow } from "../records/rows.js";
import { compareText } from "../records/text.js";
import { exactly, KEY_JOINT, type KeyRange, startingWith } from "./format.js";
import { TEXT_BREAK } from "./tokens.js";

// How vendors and products are filed. `<type>.named` gives the records for these keys, and `names` the products.

/** One spelling of a vendor and a product, as the keys that it answers to. */
export interface NameKeys {
  /** What it shares with the product's other spellings: `cisco/iosxe`. */
  canonical: string;
  vendors: string[];
  products: string[];
}

/** A product with its spellings counted together, or else a vendor. */
export type Product = [canonical: string, count: number, vendor: string | null, product: string | null];

/** Stands between the vendor's and the product's part of a canonical key. */
export const VENDOR_JOINT = "/";
/** The vendor of a package that only a vulnerability's advisories name. No vendor that is asked for matches it. */
export const OF_ADVISORY = "@";
const NO_VENDOR = "";
const MAX_NEAR_WORDS = 8;
const MIN_VENDOR_START = 3;
const MIN_PROJECT_NAME = 5;
export const MAX_NEAR_KEY_CHARACTERS = 32;

const findVendorKeys = remembering(vendorKeys);

interface Name {
  vendor: string | null;
  product: string | null;
}

/** Memoises a function of a vendor and a product. */
function rememberingName<Answer>(compute: (vendor: string, product: string) => Answer): (name: Name) => Answer {
  const find = remembering((spelling) => {
    const [vendor = "", product = ""] = spelling.split(TEXT_BREAK);
    return compute(vendor, product);
  });
  return ({ vendor, product }) => find((vendor ?? "") + TEXT_BREAK + (product ?? ""));
}

export const findCanonicalKey = rememberingName((vendor, product) => {
  const own = findVendorKeys(vendor);
  return (own[0] ?? "") + VENDOR_JOINT + productKey(vendor, product, own);
});

/** Where the vendor is missing, the product's first word stands in for it: "Cisco IOS" is Cisco's. */
export function listVendorKeys({ vendor, product }: Name): string[] {
  const own = findVendorKeys(vendor ?? "");
  if (own.length > 0) return own;
  const standIn = !vendor && product?.includes(" ") ? nameKey(product.slice(0, product.indexOf(" "))) : "";
  return [...new Set([NO_VENDOR, standIn])];
}

export const findNameKeys = rememberingName(
  (vendor, product): NameKeys => ({
    canonical: findCanonicalKey({ vendor, product }),
    vendors: listVendorKeys({ vendor, product }),
    products: productKeys(findVendorKeys(vendor), product),
  }),
);

/** The keys under which a spelling is filed. A product's key lists its vendor's, so one scan answers for both. */
export function listFilingKeys({ vendors, products }: NameKeys): string[] {
  return [
    ...vendors.filter((key) => key !== NO_VENDOR && key !== OF_ADVISORY).map((key) => `vendor:${key}`),
    ...products.map((key) => [`product:${key}`, ...vendors].join(KEY_JOINT)),
  ];
}

export const isVendorKey = (key: string): boolean => key.startsWith("vendor:");
/** In the base: the products that sources take for this one. */
export const pairedKey = (canonical: string): string => `paired:${canonical}`;
export const packageFilingKey = (packageKey: string): string => `package:${encodeURI(packageKey.toWellFormed())}`;

/** Where to look for some readings, which may repeat each other. Not every key there answers: see `keyAnswers`. */
export function listRanges(readings: readonly NameReading[]): KeyRange[] {
  return [...new Map(readings.flatMap(listOwnRanges).map((range) => [range.join(), range])).values()];
}

function listOwnRanges({ vendors, products }: NameReading): KeyRange[] {
  if (products === null)
    return (vendors ?? []).map(({ key, prefix }) => (prefix ? startingWith : exactly)(`vendor:${key}`));
  return products.map(({ key, prefix }) => startingWith(`product:${key}${prefix ? "" : KEY_JOINT}`));
}

export function keyAnswers(key: string, reading: NameReading): boolean {
  const [first = "", ...vendors] = key.split(KEY_JOINT);
  const own = [first.slice(first.indexOf(":") + 1)];
  if (isVendorKey(key)) return reading.products === null && vendorAnswers(own, reading);
  return reading.products !== null && matchesAny(own, reading.products) && vendorAnswers(vendors, reading);
}

/** A product's keys take far longer to make than its vendor's, so they are asked for last. */
export function nameAnswers(name: Name, readings: readonly NameReading[]): boolean {
  const vendors = listVendorKeys(name);
  return readings.some(
    (reading) =>
      vendorAnswers(vendors, reading) &&
      (reading.products === null || matchesAny(findNameKeys(name).products, reading.products)),
  );
}

function vendorAnswers(keys: readonly string[], reading: NameReading): boolean {
  if (reading.vendors === null || matchesAny(keys, reading.vendors)) return true;
  return keys.includes(NO_VENDOR) ? reading.orNoVendor : keys.some((key) => isLikeVendor(key, reading));
}

/**
 * Two vendors of one product are one if either name starts the other, as `axis` does `axiscommunications`. A project
 * that is its own vendor may stand anywhere in the other, as `greenshot` does in `getgreenshot`.
 */
function isLikeVendor(key: string, { likeVendor: asked = "", products }: NameReading): boolean {
  if (Math.min(key.length, asked.length) < MIN_VENDOR_START) return false;
  const isProject = asked.length >= MIN_PROJECT_NAME && products?.[0]?.key === asked;
  return key.startsWith(asked) || asked.startsWith(key) || (isProject && key.includes(asked));
}

function matchesAny(keys: readonly string[], patterns: readonly KeyPattern[]): boolean {
  return patterns.some(({ key, prefix }) => keys.some((own) => (prefix ? own.startsWith(key) : own === key)));
}

/** The product's own part of a canonical key. It is empty where only a vendor is named. */
export function ownKey(canonical: string): string {
  return canonical.slice(canonical.indexOf(VENDOR_JOINT) + 1);
}

export function vendorPart(canonical: string): string {
  const joint = canonical.indexOf(VENDOR_JOINT);
  return joint < 0 ? canonical : canonical.slice(0, joint);
}

export function toProductRow([, count, vendor, product]: Product): ProductRow {
  return { count, product, vendor };
}

export function commonestFirst([a, countOfA]: Product, [b, countOfB]: Product): number {
  return countOfB - countOfA || compareText(a, b);
}

/** Capitals show that a person wrote the name, rather than a CPE. Then the shortest. */
export function bestSpelling(spellings: Iterable<string>): string | null {
  const isPlain = (spelling: string): number => Number(spelling === spelling.toLowerCase());
  const sorted = [...spellings].sort((a, b) => isPlain(a) - isPlain(b) || a.length - b.length || compareText(a, b));
  return sorted[0] || null;
}

// The table `near` files each name three ways: by its start, by its end, and by each of its later words. One slip of
// the keys leaves either half of a name whole.

export type NearField = "vendor" | "product";

export function nearKey(field: NearField, way: "start" | "end" | "word", key: string): string {
  const read = way === "end" ? backwards(key) : key;
  return `${field} ${way}:${withoutSurrogates(read).slice(0, MAX_NEAR_KEY_CHARACTERS)}`;
}

/** For a key that is cut or reversed, which could split a character. Canonical JSON refuses half of one. */
const withoutSurrogates = (key: string): string => key.replace(/[\ud800-\udfff]/g, "?");

/** Filed like this, keys are found by how they end. */
export const backwards = (key: string): string => withoutSurrogates(key).split("").reverse().join("");

/** `ios xe software`, `xe software` and `software`, as keys. */
export function listWordTails(name: string): string[] {
  const words = nameWords(name);
  return words.slice(0, MAX_NEAR_WORDS).map((_, first) => joinWords(words.slice(first)));
}

export function listNearKeys(field: NearField, key: string, spelling: string): string[] {
  const tails = listWordTails(spelling).filter((tail) => tail !== key && key.endsWith(tail));
  const keys = [nearKey(field, "start", key), nearKey(field, "end", key)];
  return [...new Set([...keys, ...tails.map((tail) => nearKey(field, "word", tail))])];
}
