import { groupBy } from "../group.js";
import { exactly, KEY_JOINT, type KeyRange, startingWith } from "../index/format.js";
import { isAdvisoryRef, type KeyRow } from "../index/match-pages.js";
import {
  bestSpelling,
  commonestFirst,
  findCanonicalKey,
  isVendorKey,
  keyAnswers,
  listRanges,
  listVendorKeys,
  type NearField,
  ownKey,
  type Product,
  pairedKey,
  vendorPart,
} from "../index/name-keys.js";
import { together, type Work } from "../index/work.js";
import type { NameReading } from "../records/name-question.js";
import { findLikeness } from "./likeness.js";
import type { MatchTable, Spelling } from "./match-table.js";
import type { NameSource, NearName } from "./name-search.js";

/** Products and vendors as the matching table shows them. It stores no counts, so they are taken from the spellings. */
export class MatchNames implements NameSource {
  constructor(private readonly table: MatchTable) {}

  /** The spellings that answer any of the readings. */
  *findSpellings(readings: readonly NameReading[]): Work<Spelling[]> {
    const keys = yield* this.table.scanKeys(listRanges(readings));
    const spellings = yield* this.table.readSpellings(keys);
    const found = new Set<Spelling>();
    for (const row of keys) {
      for (const spelling of Array.from(row.value, (number) => spellings.get(number))) {
        if (!spelling?.refs.length) continue;
        const key = isVendorKey(row.key) ? row.key : row.key + listVendorKeys(spelling).join(KEY_JOINT);
        if (readings.some((reading) => keyAnswers(key, reading))) found.add(spelling);
      }
    }
    return [...found];
  }

  /** Every spelling of some products. */
  *findByKeys(canonicalKeys: readonly string[]): Work<Spelling[]> {
    const wanted = new Set(canonicalKeys);
    const ranges = [...new Set(canonicalKeys.map(ownKey))].map((key) => exactly(`product:${key}${KEY_JOINT}`));
    return (yield* this.table.findSpellings(ranges)).filter((spelling) => wanted.has(findCanonicalKey(spelling)));
  }

  *find(readings: readonly NameReading[]): Work<Product[]> {
    const found = yield* this.findSpellings(readings);
    if (readings.every(({ products }) => products === null)) return toProducts(found);
    // A product is counted by all of its spellings, though only one of them answers.
    return toProducts(yield* this.findByKeys(found.filter(isCounted).map(findCanonicalKey)));
  }

  *findPaired(canonicalKeys: readonly string[]): Work<string[]> {
    const keys = yield* this.table.scanKeys(canonicalKeys.map(pairedKey).map(exactly));
    return [...new Set(Array.from((yield* this.table.readSpellings(keys)).values(), findCanonicalKey))].sort();
  }

  /** The keys are sorted only by how they start, so the rest is found by a search through all of a field's. */
  *findNear({ field, key, start, end, whole }: NearName): Work<Product[]> {
    const joint = field === "product" ? KEY_JOINT : "";
    const ranges: KeyRange[] = [
      startingWith(`${field}:${start}`),
      ...whole.map((own) => exactly(`${field}:${own}${joint}`)),
    ];
    const scanned = yield* together([
      this.table.scanKeys(ranges),
      this.table.scanKeys([startingWith(`${field}:`)], end ?? key),
    ]);
    const nameOf = (row: KeyRow): string => row.key.slice(field.length + 1).trimEnd();
    const keys = scanned.flat().filter((row) => row.key.startsWith(`${field}:`) && findLikeness(key, nameOf(row)));
    const names = new Set(keys.map(nameOf));
    const spellings = [...(yield* this.table.readSpellings(keys)).values()];
    const own = spellings.filter((spelling) => names.has(PART_OF[field](findCanonicalKey(spelling))));
    return field === "product" ? toProducts(own) : toVendors(own);
  }
}

const PART_OF: Record<NearField, (canonical: string) => string> = { product: ownKey, vendor: vendorPart };

/** As in the list of products, only vulnerabilities count. */
const isCounted = ({ refs }: Spelling): boolean => !refs.every(isAdvisoryRef);

function countCves(spellings: readonly Spelling[]): number {
  const cves = new Set<number>();
  for (const { refs } of spellings) for (const ref of refs) if (!isAdvisoryRef(ref)) cves.add(ref);
  return cves.size;
}

function toProducts(spellings: readonly Spelling[]): Product[] {
  const products = Array.from(groupBy(spellings.filter(isCounted), findCanonicalKey), ([canonical, own]): Product => {
    const choose = (field: NearField) => bestSpelling(own.map((spelling) => spelling[field] ?? ""));
    return [canonical, countCves(own), choose("vendor"), choose("product")];
  });
  return products.sort(commonestFirst);
}

/** A vendor is spelt as it is for its commonest product. */
function toVendors(spellings: readonly Spelling[]): Product[] {
  const byVendor = groupBy(spellings.filter(isCounted), (spelling) => vendorPart(findCanonicalKey(spelling)));
  const vendors = Array.from(
    byVendor,
    ([vendor, own]): Product => [vendor, countCves(own), toProducts(own)[0]?.[2] ?? null, null],
  );
  return vendors.sort(commonestFirst);
}
