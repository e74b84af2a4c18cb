import type { NameSearch } from "../../catalogue/name-search.js";
import { findCanonicalKey, ownKey, type Product, vendorPart } from "../../index/name-keys.js";
import { together, type Work } from "../../index/work.js";
import { type AskedName, listWordings, productWords } from "../../records/name-question.js";
import { joinWords, vendorKey, withoutTagline } from "../../records/names.js";
import { isSingleVersion } from "../../records/ranges.js";
import type { Affected } from "../../records/schemas.js";
import { NO_CONVENTION } from "../conventions/convention.js";
import { findConvention } from "../conventions/table.js";
import { type Candidate, isGuess, isGuessed, isSureMatch, nameAuthor } from "../flaw.js";
import { isExcluded, matchProduct } from "./name-match.js";
import type { Software } from "./software.js";

// The names that other sources may have for a product. They give only doubts, as docs/verdicts.md explains.

/** By canonical key, the rule that gave each. */
export type OtherNames = Map<string, "other_vendor" | "longer_or_shorter" | "paired">;

/** A name that more vendors use is a plain word. */
const MAX_OTHER_VENDORS = 2;
/** Bounds the work for an item that has no vendor, and for a "name" that is really a paragraph. */
const MAX_VENDORS = 3;
const MAX_WORDS = 8;
const ADD_ON = /\b(?:plug ?in|module|theme|extension|add ?on)s?\b/;

export function* findOtherNames(search: NameSearch, software: Software): Work<OtherNames> {
  // A package is known by its purl.
  const names = software.system ? [] : software.names;
  const [matched, elsewhere] = yield* together([
    findAll(search, names),
    together(names.map((name) => findUnderOtherVendors(search, name))),
  ]);
  const own = matched.filter(
    ([, , vendor, product]) => matchProduct({ vendor, product }, software, search.reader) === "name",
  );
  const [paired, related] = yield* together([
    search.source.findPaired(own.map(([canonical]) => canonical)),
    together(withVendors(names, own).map((name) => findLongerOrShorter(search, name))),
  ]);
  const listKeys = (products: Product[]): string[] =>
    products.flatMap(([canonical, , , product]) => (isExcluded(product, software) ? [] : canonical));
  return new Map([
    ...listKeys(elsewhere.flat()).map((key) => [key, "other_vendor"] as const),
    ...listKeys(related.flat()).map((key) => [key, "longer_or_shorter"] as const),
    ...paired.map((key) => [key, "paired"] as const),
  ]);
}

function* findAll(search: NameSearch, names: AskedName[]): Work<Product[]> {
  const lists = yield* together(names.map((name) => search.findProducts(name)));
  return lists.flatMap((list) => list.take(list.length));
}

/** Each name under its own vendor, and under the commonest that records give it. */
function withVendors(names: AskedName[], own: Product[]): AskedName[] {
  const known = [...new Set(own.flatMap(([, , vendor]) => vendor ?? []))].slice(0, MAX_VENDORS);
  return names.flatMap(({ vendor, product }) => {
    const vendors = new Map([...known, ...(vendor ? [vendor] : [])].map((one) => [vendorKey(one), one]));
    return [...vendors.values()].map((one) => ({ vendor: one, product }));
  });
}

function* findUnderOtherVendors(search: NameSearch, { vendor, product = "" }: AskedName): Work<Product[]> {
  if (vendor === undefined) return [];
  const words = productWords(withoutTagline(product));
  const found = yield* findAll(search, [{ product: words.join(" ") }]);
  const others = found.filter(([canonical, , owner, name]) => {
    if (owner === null || vendorPart(canonical) === vendorKey(vendor)) return false;
    const whole = productWords(withoutTagline(name ?? ""));
    return [joinWords(whole), joinWords([vendorPart(canonical), ...whole])].includes(joinWords(words));
  });
  return new Set(others.map(([canonical]) => vendorPart(canonical))).size > MAX_OTHER_VENDORS ? [] : others;
}

/** A product that has a convention is well known, and its longer names are other products: Jira Align is not Jira. */
function* findLongerOrShorter(search: NameSearch, asked: AskedName): Work<Product[]> {
  const { vendor = "", product } = asked;
  if (findConvention(vendor, product) !== NO_CONVENTION) return [];
  const wordings = listWordings(asked);
  const wanted = wordings.flatMap((words) => [...listStarts(words), `${words.join(" ")}*`]);
  const found = yield* findAll(
    search,
    wanted.map((name) => ({ vendor, product: name })),
  );
  return found.filter(([canonical, , owner, name]) => {
    if (owner === null && !ownKey(canonical).startsWith(vendorKey(vendor))) return false;
    if (findConvention(owner, name) !== NO_CONVENTION) return false;
    // Of "Acme Core" and "Core", which are one product, the index keeps one spelling.
    const spelt = listWordings({ vendor: owner ?? vendor, product: name ?? "" });
    const key = vendorKey(owner ?? vendor);
    const others = ownKey(canonical).startsWith(key) ? spelt : [...spelt, [key, ...(spelt.at(-1) ?? [])]];
    return wordings.some((own) => others.some((other) => goesOn(own, other) || goesOn(other, own)));
  });
}

/** "a" and "a b", of "a b c". */
function listStarts(words: string[]): string[] {
  return words.slice(1, MAX_WORDS).map((_, last) => words.slice(0, last + 1).join(" "));
}

/** Whether one name is the other and more words, which do not make an add-on of it. */
function goesOn(short: string[], long: string[]): boolean {
  const count = long.findIndex((_, index) => joinWords(long.slice(0, index)) === joinWords(short));
  return count > 0 && !ADD_ON.test(long.slice(count).join(" "));
}

/** Undefined unless the entry has one of the names. Under another vendor, an equal version is too often chance. */
export function readAsOtherName(entry: Affected, names: OtherNames): Affected | undefined {
  if (names.size === 0) return undefined;
  const canonical = findCanonicalKey(entry);
  const rule = names.get(canonical);
  // A CPE makes a vendor of the product's name where it knows of none, as in `gate_project`.
  const hasVendor = vendorPart(canonical) !== ownKey(canonical);
  if (rule === "other_vendor" && hasVendor)
    return { ...entry, ranges: entry.ranges.filter((range) => !isSingleVersion(range)) };
  return rule && entry;
}

/**
 * Keeps a guess only where the record has no entry under the item's own name, and no source lists the two names side
 * by side, as Juniper does Junos and Junos Evolved.
 */
export function keepGuesses(candidates: Candidate[]): Candidate[] {
  const distinct = new Set(
    candidates.filter(isGuessed).flatMap(({ entries }) => {
      const others = entries.filter(({ matchedBy }) => matchedBy === "other_name");
      const authors = others.length > 0 ? entries.filter(isSureMatch).map(nameAuthor) : [];
      return others.filter((entry) => authors.includes(nameAuthor(entry))).map(findCanonicalKey);
    }),
  );
  return candidates.flatMap((candidate) => {
    if (!isGuessed(candidate)) return candidate;
    const { flaw, entries } = candidate;
    const own = entries.filter((entry) => !isGuess(entry));
    const kept = own.length > 0 ? own : entries.filter((entry) => !distinct.has(findCanonicalKey(entry)));
    return kept.length > 0 ? { flaw, entries: kept } : [];
  });
}
