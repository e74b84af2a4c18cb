import type { Catalogue } from "../catalogue/catalogue.js";
import { type RecordRef, toRecordNumber } from "../index/match-pages.js";
import { together, type Work, waitFor } from "../index/work.js";
import { CVE_ID } from "../records/ids.js";
import { sortedSet } from "../records/text.js";
import type { OpenRelease } from "../replies/answers.js";
import { listSpellings } from "../replies/detail.js";
import type { StoredStatement, StoredSummary } from "./entry-lines.js";
import { type RecordSummary, readStatement, readSummary } from "./entry-lines.js";
import { listIds } from "./finding.js";
import { type Evidence, toEvidence } from "./flaw.js";
import { IN_TEXT } from "./software/mentions.js";

// A flaw by its id. Only whole tables are read, so that a host cannot tell which id it is.

export interface KnownFlaw {
  /** As it was asked for. */
  id: string;
  /** `withdrawn` is also for a rejected CVE. */
  status: "found" | "no_product" | "withdrawn" | "missing";
  /** The ids under which a report may have it. */
  ids: string[];
  title: string | null;
  /** Everything that its records name. */
  products: Evidence[];
}

/** The matching table leaves out records that name no product, so `missing` is to be checked with `findStatus`. */
export function* findFlaw({ matchTable }: Catalogue, id: string): Work<KnownFlaw> {
  const records = new Map<number, RecordSummary>();
  const rows = new Map<number, StoredSummary>();
  const isAsked = (other: string): boolean => other.toLowerCase() === id.toLowerCase();
  yield* matchTable.searchRecords<StoredSummary>(id, (row, number) => {
    const record = readSummary(row, null);
    if (![...listIds(record.facts), ...(record.cves ?? [])].some(isAsked)) return;
    records.set(number, record);
    rows.set(number, row);
  });
  // An advisory's id stands for all of its CVEs, but a CVE's not for the others of its advisories.
  const ids = CVE_ID.test(id) ? [id] : [...records.values()].flatMap(({ facts, cves = [] }) => [facts.id, ...cves]);
  const cves = yield* matchTable.findCves(ids);
  yield* matchTable.visitRecords<StoredSummary>(cves, (row, number) => records.set(number, readSummary(row, null)));

  const { products, names } = yield* listProducts(matchTable, records, ids);
  // An advisory's title is stored without its product's name, which is known only now.
  for (const [number, row] of rows) records.set(number, readSummary(row, names.get(number) ?? null));
  const own = [...records.values()].find(({ facts }) => isAsked(facts.id));
  const status = records.size === 0 ? "missing" : products.length === 0 ? "no_product" : "found";
  const title = [own, ...records.values()].find((record) => record?.facts.title)?.facts.title ?? null;
  // A rejected CVE gives no finding, whatever its advisories say.
  const rejected = [...records.values()].filter(({ isRejected }) => isRejected);
  const isRejected = rejected.length > 0 && rejected.length === new Set(ids.filter((one) => CVE_ID.test(one))).size;
  return { id, status: isRejected ? "withdrawn" : status, ids: sortedSet(ids), title, products };
}

function* listProducts(table: Catalogue["matchTable"], records: Map<number, RecordSummary>, ids: string[]) {
  const findRecord = (ref: RecordRef) => records.get(toRecordNumber(ref));
  const spellings = yield* table.searchSpellings((ref) => records.has(toRecordNumber(ref)));
  const products = new Map<string, Evidence>();
  const names = new Map<number, string | null>();
  yield* table.visitStatements<StoredStatement>([...spellings.keys()], (number, stored, uses) => {
    for (const { ref, statement } of uses) {
      const [record, spelling] = [findRecord(ref), spellings.get(number)];
      const entry = record && spelling && readStatement(stored[statement] ?? null, spelling)?.entry;
      if (!entry || entry.source === IN_TEXT) continue;
      names.set(toRecordNumber(ref), entry.product);
      if (entry.cves && ![record.facts.id, ...entry.cves].some((other) => ids.includes(other))) continue;
      const evidence = toEvidence({ ...entry, advisory: record.cves ? record.facts.id : null });
      products.set(JSON.stringify(evidence), evidence);
    }
  });
  return { products: sortedSet(products.keys()).flatMap((key) => products.get(key) ?? []), names };
}

/** Whether the feed has a record at all, and whether it stands. */
export function* findStatus(open: Pick<OpenRelease, "takeWhole">, id: string): Work<KnownFlaw["status"]> {
  const types = ["cve", "advisory"] as const;
  const { collections } = yield* waitFor(open.takeWhole(types.map((type) => `${type}.sets`)));
  for (const type of types) {
    const collection = collections[type];
    const [own, listed] = yield* together([collection.withIds([id, ...listSpellings(type, id)]), collection.listed()]);
    if (own.count() > 0) return own.keep(listed).count() > 0 ? "no_product" : "withdrawn";
  }
  return "missing";
}
