import { isMapping } from "../../formats/shapes.js";
import { BUILT_IN_GANG_ALIASES } from "../../records/gang-aliases.js";
import { gangResolver } from "../../records/gangs.js";

// Turns the ways in which people write a table of aliases into a list of entries, which is then checked.

type Entry = Record<string, unknown>;

const ENTRY_FIELDS = ["name", "means", "aliases", "vendors", "names", "slug", "vendor", "product"];
const isEntry = (value: Entry): boolean => Object.keys(value).some((key) => ENTRY_FIELDS.includes(key.toLowerCase()));

/** `expand` reads one pair of the short form `name: value`. `otherWords` name an entry's fields. */
function entriesReader(expand: (name: string, value: unknown) => Entry[], otherWords: Record<string, string>) {
  const renamed = new Map(Object.entries(otherWords));
  const rename = (entry: Entry): Entry => {
    const fieldOf = (key: string): string => {
      const field = renamed.get(key.toLowerCase());
      return field === undefined || field in entry ? key : field;
    };
    return Object.fromEntries(Object.entries(entry).map(([key, value]) => [fieldOf(key), value]));
  };
  const readItem = (item: unknown): unknown[] => {
    if (!isMapping(item)) return [item];
    return (isEntry(item) ? [item] : Object.entries(item).flatMap((pair) => expand(...pair))).map(rename);
  };
  return (input: unknown): unknown[] => [input].flat().flatMap(readItem);
}

function named(name: string, value: unknown): Entry[] {
  return [isMapping(value) ? { name, ...value } : { name, means: value }];
}

/** The short form may stand under a vendor, or have one before a slash. */
function namedProduct(name: string, value: unknown): Entry[] {
  if (isMapping(value) && !isEntry(value)) {
    return Object.entries(value).flatMap((pair) => named(...pair).map((entry) => ({ vendor: name, ...entry })));
  }
  const [, vendor, product] = /^([^/]+)\/(.+)$/.exec(name) ?? [];
  // z/OS has a slash of its own, so both readings stand.
  const underVendor = product === undefined ? [] : named(product, value).map((entry) => ({ vendor, ...entry }));
  return [...named(name, value), ...underVendor];
}

function namedGang(name: string, value: unknown): Entry[] {
  if (isMapping(value)) return [{ slug: name, ...value }];
  const isBuiltIn = (slug: unknown): boolean => BUILT_IN_GANG_ALIASES.some((gang) => gang.slug === slug);
  // `LB: lockbit` gives LockBit another name. Read the other way, it would change LockBit's slug.
  const isReversed = isBuiltIn(value) && !isBuiltIn(gangResolver(BUILT_IN_GANG_ALIASES)(name));
  return [isReversed ? { slug: value, names: name } : { slug: name, names: value }];
}

export const vendorEntries = entriesReader(named, { vendor: "name" });
export const productEntries = entriesReader(namedProduct, { product: "name" });
export const gangEntries = entriesReader(namedGang, { name: "slug", aliases: "names", means: "names" });
