import { isDeepStrictEqual } from "node:util";
import { canonicalText } from "../../packet/canonical.js";
import type { Affected } from "../../records/schemas.js";
import { formatLocation, type Report } from "../report.js";
import type { Curated } from "./records.js";

export interface Identified<Fields> extends Curated<Fields> {
  id: string;
}

export interface CuratedSet<Fields> {
  /** By id in lower case: ids that differ only in case are one file on Windows and macOS, and so one record. */
  records: Map<string, Identified<Fields>>;
  /** These may repeat the id of one of `records`, so that withdrawals can be kept in a file of their own. */
  withdrawals: Identified<Fields>[];
}

interface Common {
  id?: string;
  withdrawn?: boolean;
  affected?: Affected[];
}

/**
 * Gives each record its id, and reports those that have none or share one. `idOf` gives nothing for a record
 * that says too little, and `needs` is what to give then.
 */
export function identify<Fields extends Common>(
  curated: Curated<Fields>[],
  identity: { idOf(given: Fields): string | undefined; needs: string },
  report: Report,
): CuratedSet<Fields> {
  const set: CuratedSet<Fields> = { records: new Map(), withdrawals: [] };
  const products = new Map<Common, Map<string, Affected>>();
  for (const record of curated) {
    const id = identity.idOf(record.given);
    if (id === undefined) {
      if (!record.isFlawed)
        report.problem(record.placeOf([]), `nothing identifies this record; give ${identity.needs}`);
      continue;
    }
    const first = set.records.get(id.toLowerCase());
    if (record.given.withdrawn) set.withdrawals.push({ ...record, id });
    else if (!first) set.records.set(id.toLowerCase(), { ...record, id });
    else if (addsProduct(first, record)) joinRows(first.given, record.given, products);
    else report.problem(record.placeOf(["id"]), describeRepeat(first, record, id));
  }
  for (const [given, entries] of products) given.affected = [...entries.values()];
  return set;
}

/** A table gives a record's products as a row each, with its other cells repeated or left empty. */
function addsProduct<Fields extends Common>(first: Curated<Fields>, next: Curated<Fields>): boolean {
  if (!next.isTableRow || !next.given.affected || first.placeOf([]).file !== next.placeOf([]).file) return false;
  const earlier = new Map(Object.entries(first.given));
  return Object.entries(next.given).every(
    ([field, value]) => field === "affected" || !earlier.has(field) || isDeepStrictEqual(earlier.get(field), value),
  );
}

/** Gathers each joined record's products by their canonical text, so that a repeat is found without a search. */
function joinRows(first: Common, next: Common, products: Map<Common, Map<string, Affected>>): void {
  const known = products.get(first);
  const entries = known ?? new Map<string, Affected>();
  const added = [known ? [] : (first.affected ?? []), next.affected ?? []].flat();
  for (const entry of added) entries.set(canonicalText(entry), entry);
  products.set(first, entries);
  Object.assign(first, next);
}

function describeRepeat(first: Identified<Common>, next: Curated<Common>, id: string): string {
  const place = formatLocation(first.placeOf(["id"]));
  if (first.id !== id) return `id ${id} differs only in case from ${first.id} at ${place}; keep one, or rename one`;
  if (next.given.id !== undefined) return `id ${id} is also at ${place}; join the two records into one`;
  return `this is the same record as the one at ${place}; join the two, or tell them apart with an id or slug`;
}
