import type { Catalogue } from "../catalogue/catalogue.js";
import { countGroups, type Groups } from "../catalogue/groups.js";
import { facetTerm } from "../catalogue/query/fields.js";
import { combine, type Query } from "../catalogue/query/tree.js";
import { SealfeedError } from "../errors.js";
import { GROUPINGS, type Grouping } from "../index/documents.js";
import { together, type Work } from "../index/work.js";
import { DEFAULT_PAGE_LIMIT, MAX_GROUPS } from "../limits.js";
import { canonicalBytes } from "../packet/canonical.js";
import type { Unsigned } from "../packet/frame.js";
import { nameKey } from "../records/names.js";
import { compareText } from "../records/text.js";
import { type ListRequest, type RequestContext, readListRequest } from "./filters.js";
import { findMissing } from "./lists.js";
import { type CountedList, checkParameters, type Parameters, STATS_PARAMETERS } from "./parameters.js";
import { LIST_TYPES } from "./schemas.js";
import { findWarnings } from "./warnings.js";

const PERIODS: Grouping[] = ["month", "year", "kev_month"];

export function readStatsRequest(
  list: CountedList,
  parameters: Parameters,
  context: RequestContext,
): ListRequest & { by: Grouping } {
  const { by, limit, ...filters } = checkParameters(STATS_PARAMETERS[list], parameters);
  if (by === undefined) {
    throw new SealfeedError(
      "invalid_parameter",
      `by is missing; give one of ${GROUPINGS[LIST_TYPES[list]].join(", ")}`,
    );
  }
  const usual = PERIODS.includes(by) ? MAX_GROUPS : DEFAULT_PAGE_LIMIT;
  return { ...readListRequest(list, filters, context), by, limit: Math.min(limit ?? usual, MAX_GROUPS) };
}

/** How many of a list's records have each value of a field. */
export function* statsReply(
  catalogue: Catalogue,
  list: CountedList,
  parameters: Parameters,
  now: number,
): Work<Unsigned> {
  const { gangSlug, correctGang } = catalogue;
  const request = readStatsRequest(list, parameters, { now, gangSlug, correctGang });
  const { by, limit, filter, understood } = request;
  const collection = catalogue.collections[LIST_TYPES[list]];
  const count = (query: Query): Work<Groups> => countGroups(collection, by, catalogue.select(collection.type, query));
  const [{ groups: all, ...counts }, hints, warnings] = yield* together([
    by === "country" ? countWithGuesses(count, filter) : count(filter),
    findMissing(catalogue, list, request),
    findWarnings(catalogue, list, request),
  ]);
  const byValue = all.sort((a, b) => compareText(a.value, b.value));
  const chosen = PERIODS.includes(by)
    ? byValue.slice(-limit)
    : byValue.sort((a, b) => b.count - a.count).slice(0, limit);
  const groups = by === "vendor" ? yield* recountVendors(catalogue, filter, chosen) : chosen;
  const data = { list, by, query: understood, limit, ...counts, groups, groups_total: all.length, hints, warnings };
  return { kind: "stats", generatedAt: collection.changedAt, data: [canonicalBytes(data)] };
}

/** The filter finds a vendor under its aliases and in products' names too, and a count must be of what it finds. */
function* recountVendors(catalogue: Catalogue, filter: Query, vendors: Groups["groups"]): Work<Groups["groups"]> {
  function* recount(vendor: string): Work<Groups["groups"][number]> {
    const found = yield* catalogue.select(
      "cve",
      combine("and", [filter, { kind: "name", name: { vendor }, label: "" }]),
    );
    return { value: vendor, count: found.count() };
  }
  const recounted = yield* together(
    vendors.filter(({ value }) => nameKey(value) !== "").map(({ value }) => recount(value)),
  );
  return recounted.sort((a, b) => b.count - a.count);
}

/** Also says how many countries are guesses, in all and in each group that has any. */
function* countWithGuesses(count: (query: Query) => Work<Groups>, filter: Query): Work<Groups & { guessed: number }> {
  const [all, guesses] = yield* together([
    count(filter),
    count(combine("and", [filter, facetTerm("has", "country_from")])),
  ]);
  const guessed = new Map(guesses.groups.map((group) => [group.value, { guessed: group.count }]));
  const groups = all.groups.map((group) => ({ ...group, ...guessed.get(group.value) }));
  return { ...all, groups, guessed: guesses.total };
}
