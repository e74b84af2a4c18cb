import { groupBy } from "../../group.js";
import { nameKey, nameWords, vendorKey } from "../../records/names.js";
import { packageKey } from "../../records/packages.js";
import type { Candidate, MatchedEntry } from "../flaw.js";
import type { Software } from "./software.js";

// Anybody may call a product "Template" or "Warp". An item that gives only such a word does not say whose it is.

/** So many flaws, or this share of all that have the name, show that a vendor's product is the one known by it. */
const MIN_FLAWS = 5;
const MIN_SHARE = 2 / 3;

const findOwner = ({ vendor, purl }: MatchedEntry): string => vendorKey(vendor ?? "") || (packageKey(purl ?? "") ?? "");

/** The entries of vendors that only share the item's name with others. */
function listContested(candidates: Candidate[], { names, packages }: Software): MatchedEntry[] {
  const isOneWord = names.every(({ vendor, product = "" }) => vendor === undefined && nameWords(product).length === 1);
  if (!isOneWord || packages.length > 0) return [];
  const keys = names.map(({ product = "" }) => nameKey(product));
  const named = candidates.map(({ entries }) => entries.filter((one) => one.matchedBy === "name" && findOwner(one)));
  const flaws = named.filter((entries) => entries.length > 0);
  const byOwner = groupBy(flaws, (entries) => [...new Set(entries.map(findOwner))]);
  // Deno is denoland's, and the other vendors of such a name are mostly its company or those who ship it.
  if (flaws.flat().some(({ vendor }) => keys.some((key) => vendorKey(vendor ?? "").includes(key)))) return [];
  const known = [...byOwner.values()].filter(({ length }) => length >= MIN_FLAWS || length > MIN_SHARE * flaws.length);
  // Vendors that one record gives side by side are the same.
  const sure = new Set(known.flat(2).map(findOwner));
  return flaws.flat().filter((entry) => !sure.has(findOwner(entry)));
}

/** Takes an entry for a namesake if nothing but a common name ties it to the item. */
export function markNamesakes(candidates: Candidate[], software: Software): Candidate[] {
  const all = (): MatchedEntry[] => candidates.flatMap(({ entries }) => entries);
  const unsure = new Set(software.isUnsure ? all() : listContested(candidates, software));
  const mark = (entry: MatchedEntry): MatchedEntry =>
    entry.matchedBy === "name" && unsure.has(entry) ? { ...entry, matchedBy: "namesake" } : entry;
  return unsure.size === 0 ? candidates : candidates.map(({ flaw, entries }) => ({ flaw, entries: entries.map(mark) }));
}
