import { compareText, sortedSet } from "../records/text.js";
import { CURATED_SOURCE } from "./curated/affected.js";
import type { CuratedSet, Identified } from "./curated/identities.js";
import type { Imported } from "./imported.js";
import type { Report } from "./report.js";

interface Dated {
  id: string;
  published_at: string | null;
  sources: string[];
}

/** What a curator may give for a record: any of its fields but the derived ones. */
export type Overrides<Whole> = Partial<Omit<Whole, "sources" | "related_breaches">> & { withdrawn?: boolean };

/** Imported records by id in lower case. Of two with one id, the earlier source's stands, and names both sources. */
export function indexImported<Whole extends Dated>(imported: Imported<Whole>[]): Map<string, Whole> {
  const records = new Map<string, Whole>();
  for (const { source, line } of imported) {
    const first = records.get(line.id.toLowerCase()) ?? line;
    records.set(line.id.toLowerCase(), creditSource(first, source, ...line.sources));
  }
  return records;
}

export function creditSource<Whole extends Dated>(record: Whole, ...sources: string[]): Whole {
  return { ...record, sources: sortedSet([...record.sources, ...sources]) };
}

/** `base` with just the fields that the curator gave. It keeps its id, which the curator may have cased otherwise. */
export function override<Whole extends Dated>(base: Whole, given: Overrides<Whole>): Whole {
  const { withdrawn: _, ...fields } = given;
  return { ...base, ...fields, id: base.id, sources: sortedSet([...base.sources, CURATED_SOURCE]) };
}

export function checkDated(record: Identified<{ published_at?: string | null }>, report: Report): void {
  if (record.given.published_at || record.isFlawed) return;
  const message = "published_at is missing; only a record that overrides an imported one can do without it";
  report.problem(record.placeOf([]), message);
}

/** A withdrawal that misses leaves published what its curator believes to be gone. */
export function warnOfIdleWithdrawal(record: Identified<unknown>, report: Report): void {
  report.warn(record.placeOf([]), `withdraws nothing: there is no record ${record.id}`);
}

/** Lays curated records over `records`, which it changes, and gives the result in order of id. */
export function overlay<Whole extends Dated>(
  records: Map<string, Whole>,
  curated: CuratedSet<NoInfer<Overrides<Whole>>>,
  blank: (id: string) => Whole,
  report: Report,
): Whole[] {
  const hasImports = records.size > 0;
  for (const [key, record] of curated.records) {
    const base = records.get(key);
    if (!base) checkDated(record, report);
    records.set(key, override(base ?? blank(record.id), record.given));
  }
  for (const record of curated.withdrawals) {
    // A date is part of a derived identity, so it does not show that the withdrawal is a whole record.
    const mayMeanImport = hasImports && record.given.id === undefined;
    const isExpected = standsAlone(record.given) && !mayMeanImport;
    if (!records.has(record.id.toLowerCase()) && !isExpected) warnOfIdleWithdrawal(record, report);
  }
  for (const { id } of curated.withdrawals) records.delete(id.toLowerCase());
  return sortById([...records.values()]);
}

/** Whether `withdrawn: true` was added to a complete record, rather than to a stub that names an imported one. */
export function standsAlone(given: { published_at?: string | null }): boolean {
  return Boolean(given.published_at);
}

export function sortById<Whole extends { id: string }>(records: Whole[]): Whole[] {
  return records.sort((a, b) => compareText(a.id, b.id));
}
