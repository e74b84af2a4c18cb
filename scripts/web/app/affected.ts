// A record's `affected` entries by product. This only arranges a page: no verdict rests on it.
import { groupBy } from "../../../build/group.js";
import { findDistribution, readPurlDistro } from "../../../build/records/distributions.js";
import { nameKey, nameWords, productKey, vendorKey, withoutGenericEnding } from "../../../build/records/names.js";
import type { Affected } from "../../../build/records/schemas.js";

/** The entries about one product, under any of its names. The first names it. */
export type Product = [Affected, ...Affected[]];

interface Spelling {
  entries: Product;
  vendor: string;
  name: string;
  /** With the vendor's name, if it starts with that. */
  whole: string;
  /** Its fixes and the ends of its ranges. Two like names that share one are one product. */
  versions: string[];
}

export function listProducts(affected: readonly Affected[]): Product[] {
  const byName = groupBy(affected, (entry) => `${entry.purl ?? keyName(entry).join("/")} ${entry.module}`);
  const products: Spelling[] = [];
  for (const spelling of [...byName.values()].map(toSpelling)) {
    const [same, ...others] = products.filter((known) => isSameProduct(known, spelling));
    if (same && others.length === 0) same.entries.push(...spelling.entries);
    else products.push(spelling);
  }
  return products.map(({ entries }) => entries);
}

function keyName({ vendor, product }: Affected): [vendor: string, name: string] {
  const words = withoutGenericEnding(nameWords(product ?? "")).filter((word) => word !== "version");
  return [vendorKey(vendor ?? ""), productKey(vendor, words.join(" "))];
}

function toSpelling(entries: Product): Spelling {
  const [vendor, name] = keyName(entries[0]);
  const ends = entries.flatMap(({ ranges }) => ranges.flatMap(({ min, max }) => [min ?? [], max ?? []].flat()));
  const fixes = entries.flatMap(({ fixed_in = [] }) => fixed_in);
  return { entries, vendor, name, whole: nameKey(entries[0].product ?? ""), versions: [...ends, ...fixes] };
}

const overlap = (a: string, b: string): boolean => a.includes(b) || b.includes(a);
const hasPackage = ({ entries }: Spelling): boolean => entries.some(({ purl }) => purl !== null);

function isSameProduct(a: Spelling, b: Spelling): boolean {
  const isAlike = a.name !== "" && b.name !== "" && (overlap(a.name, b.name) || overlap(a.whole, b.whole));
  if (!isAlike || (hasPackage(a) && hasPackage(b))) return false;
  // A source that lists both means two products, as with Firefox and Firefox ESR.
  if (a.entries.some(({ source }) => b.entries.some((entry) => entry.source === source))) return false;
  if (a.versions.some((version) => b.versions.includes(version))) return true;
  return a.name === b.name && overlap(a.vendor, b.vendor) && !hasPackage(a) && !hasPackage(b);
}

/** Those of the first source that names fixes. Sources are never mixed: one's fix may be vulnerable by another. */
export function listFixing(product: Product): Affected[] {
  const fixing = product.filter(({ fixed_in }) => fixed_in?.length);
  return fixing.filter(({ source }) => source === fixing[0]?.source).map((entry) => creditFixes(entry, fixing));
}

/** The build lends one source's fixes to another's entry. The credit goes to a source whose ranges end at them. */
function creditFixes(entry: Affected, others: Affected[]): Affected {
  const endsAtThem = ({ ranges }: Affected) =>
    entry.fixed_in?.every((fix) => ranges.some(({ max, max_inclusive }) => max === fix && !max_inclusive));
  const { source, provider } = [entry, ...others].find(endsAtThem) ?? entry;
  return { ...entry, source, provider };
}

/** CISA's list words its names loosely and gives no versions, so a name that only it has is no further product. */
export function partByKev(products: Product[]): { exact: Product[]; loose: Product[] } {
  const exact = products.filter((product) => product.some(({ source }) => source !== "kev"));
  if (exact.length === 0) return { exact: products, loose: [] };
  return { exact, loose: products.filter((product) => !exact.includes(product)) };
}

/** Such as `Alpine 3.17`, for a distribution's package. */
export function nameDistribution({ purl, module }: Affected): string | undefined {
  const distro = readPurlDistro(purl);
  if (!distro) return undefined;
  const release = [distro.release, distro.minor].filter(Boolean).join(".");
  const name = findDistribution(distro.name)?.ecosystem ?? distro.name;
  return [name, release, distro.stream, module && `(module ${module})`].filter(Boolean).join(" ");
}
