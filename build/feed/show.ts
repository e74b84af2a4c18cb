import { hasCode } from "../errors.js";
import { normaliseCveId } from "../records/ids.js";
import { type AnyRecord, recordId } from "../records/schemas.js";
import { fold } from "../records/text.js";
import type { OpenRelease } from "../replies/answers.js";
import { askRelease } from "../replies/routes.js";
import { LIST_NAMES, type ListName } from "../trust/release.js";

export type RecordList = Exclude<ListName, "products">;
export const RECORD_LISTS = LIST_NAMES.filter((list) => list !== "products");

export interface FoundRecord {
  list: RecordList;
  record: AnyRecord;
}

/** A gang's route knows its aliases. These lists have theirs among their words. */
const ALIASED_LISTS: RecordList[] = ["advisories", "lifecycles"];
const MAX_MENTIONS = 50;

/** The records that have an id, in any case; or if none has, those that have it as an alias. */
export async function findRecords(open: OpenRelease, typed: string, lists = RECORD_LISTS): Promise<FoundRecord[]> {
  const id = normaliseCveId(typed) ?? typed.trim();
  const isSame = (other: string): boolean => fold(other) === fold(id);
  const named = (await Promise.all(lists.map((list) => readRecord(open, list, id)))).flat();
  const exact = named.filter(({ record }) => isSame(recordId(record)));
  if (exact.length > 0) return exact;
  const aliased = lists.filter((list) => ALIASED_LISTS.includes(list));
  const mentions = (await Promise.all(aliased.map((list) => readMentions(open, list, id)))).flat();
  const spelt = mentions.filter(({ record }) => isSame(recordId(record)));
  return spelt.length > 0 ? spelt : [...named, ...mentions.filter(({ record }) => listAliases(record).some(isSame))];
}

/** An advisory stands in for its CVE, in a feed that lacks the CVE's own record. */
function listAliases(record: AnyRecord): string[] {
  return [...(("aliases" in record && record.aliases) || []), ...("cves" in record ? record.cves : [])];
}

async function readRecord(open: OpenRelease, list: RecordList, id: string): Promise<FoundRecord[]> {
  try {
    return [
      { list, record: await askRelease(open, { route: list === "gangs" ? "gangs/{slug}" : `${list}/{id}`, id }) },
    ];
  } catch (error) {
    if (hasCode(error, "not_found")) return [];
    throw error;
  }
}

async function readMentions(open: OpenRelease, list: RecordList, id: string): Promise<FoundRecord[]> {
  if (!/^[\p{L}\p{N}][^"\\]{0,200}$/u.test(id)) return [];
  const { items } = await askRelease(open, { route: list, parameters: { q: `"${id}"` }, rows: MAX_MENTIONS });
  return (await Promise.all(items.map((row) => readRecord(open, list, "slug" in row ? row.slug : row.id)))).flat();
}
