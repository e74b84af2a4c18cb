// Questions that take several of the feed's answers.
import { hasCode } from "../../../../build/errors.js";
import type { Grouping } from "../../../../build/index/documents.js";
import { MAX_PAGE_LIMIT } from "../../../../build/limits.js";
import type { CveRow } from "../../../../build/records/rows.js";
import type { Gang } from "../../../../build/records/schemas.js";
import type { CountedList } from "../../../../build/replies/parameters.js";
import type { Query } from "../../protocol.js";
import { fillPeriods, foldIntoYears, type Period } from "../periods.js";
import { feed, remembered } from "./feed.js";

/** So many ids stay within a query's limits. */
const IDS_IN_A_QUERY = 30;
/** A longer span is counted by year. A phone has room for fewer bars. */
const MAX_YEARS_BY_MONTH = matchMedia("(max-width: 48rem)").matches ? 2 : 8;

/** Undefined in place of "not found". */
export function ifFound<Value>(answer: Promise<Value>): Promise<Value | undefined> {
  return answer.catch((error) => (hasCode(error, "not_found") ? undefined : Promise.reject(error)));
}

export function isFaultyQuestion(error: unknown): boolean {
  return hasCode(error, "invalid_parameter", "invalid_query");
}

/** The parameter that made a question faulty, if that is known. */
export function findFaultyParameter(error: unknown): string | undefined {
  if (hasCode(error, "invalid_query")) return "q";
  return error instanceof Error && "option" in error && typeof error.option === "string" ? error.option : undefined;
}

/** By slug, which is all that other records say of a gang. */
export const listGangs = remembered(async (): Promise<Map<string, Gang>> => {
  const gangs = new Map<string, Gang>();
  for await (const { items } of feed.pages("gangs", { limit: MAX_PAGE_LIMIT })) {
    for (const gang of items) gangs.set(gang.slug, gang);
  }
  return gangs;
});

/** The rows of those that the feed has, rejected ones too, and the ids of the others. */
export const lookUpCves = remembered(async (ids: string[]): Promise<{ rows: CveRow[]; absent: string[] }> => {
  const asked = [];
  for (let start = 0; start < ids.length; start += IDS_IN_A_QUERY) {
    const q = `id:${ids.slice(start, start + IDS_IN_A_QUERY).join(",")} status:published,rejected`;
    asked.push(feed.list("cves", { q }));
  }
  const found = new Map((await Promise.all(asked)).flatMap(({ items }) => items.map((row) => [row.id, row])));
  return { rows: ids.flatMap((id) => found.get(id) ?? []), absent: ids.filter((id) => !found.has(id)) };
});

export interface Counted {
  periods: Period[];
  /** Records without a date. */
  missing: number;
}

/** By month, or by year if they span many. */
export const countByDate = remembered(async (list: CountedList, by: Grouping, filters: Query): Promise<Counted> => {
  const { groups, missing } = await feed.stats(list, by, filters);
  const years = fillPeriods(foldIntoYears(groups));
  return { periods: years.length > MAX_YEARS_BY_MONTH ? years : fillPeriods(groups), missing };
});
