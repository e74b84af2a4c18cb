import type { Catalogue } from "../catalogue/catalogue.js";
import { findHints } from "../catalogue/hints.js";
import { facetTerm } from "../catalogue/query/fields.js";
import { combine, listConditions, type Query, termsIn } from "../catalogue/query/tree.js";
import type { Item } from "../index/leaf.js";
import { readRowJson } from "../index/row.js";
import { given, together, type Work } from "../index/work.js";
import { toBytes, toText } from "../packet/bytes.js";
import { canonicalText } from "../packet/canonical.js";
import type { Unsigned } from "../packet/frame.js";
import type { AskedName } from "../records/name-question.js";
import type { AdvisoryRow, Hints } from "../records/rows.js";
import type { ListName } from "../trust/release.js";
import { type ListRequest, readListRequest } from "./filters.js";
import type { Parameters } from "./parameters.js";
import { joinRows } from "./rows.js";
import { LIST_TYPES, NAMED_ADVISORIES } from "./schemas.js";
import { findWarnings, withoutCve } from "./warnings.js";

/** Filters on fields that many records lack. */
const OFTEN_MISSING = ["country", "domain", "sector"];

/** One page of a list. `now` is for relative dates, and `rows` overrides the page's length. */
export function listReply(catalogue: Catalogue, list: ListName, parameters: Parameters, now: number, rows?: number) {
  const { gangSlug, correctGang } = catalogue;
  const request = readListRequest(list, parameters, { now, gangSlug, correctGang });
  return answerList(catalogue, list, rows === undefined ? request : { ...request, limit: rows });
}

export function* answerList(catalogue: Catalogue, list: ListName, request: ListRequest): Work<Unsigned> {
  const { page, limit, understood } = request;
  const names =
    list === "cves" ? termsIn(request.filter, true).flatMap((term) => (term.kind === "name" ? [term.name] : [])) : [];
  const asked = names.length > 0 ? firstNames(names) : undefined;
  // In a query, a vendor alone is only a filter, until it finds nothing.
  const isHinted = asked && (request.name !== undefined || asked.product !== undefined);
  const [{ total, rows }, early, warnings, advisories] = yield* together([
    findPage(catalogue, list, request),
    isHinted ? findNameHints(catalogue, asked, request) : findMissing(catalogue, list, request),
    findWarnings(catalogue, list, request),
    request.withAdvisories ? nameAdvisories(catalogue, request.filter) : given(undefined),
  ]);
  const hints = early ?? (asked && total === 0 ? yield* findNameHints(catalogue, asked, request) : undefined);
  const shown = list !== "products" && request.name ? [request.name] : narrowest(names);
  // The rows are spliced in at their key's place in the canonical order.
  const before = canonicalText({ advisories_without_cve: advisories, has_next: page * limit < total, hints });
  const after = canonicalText({ limit, page, query: understood, total, warnings });
  const [head, tail] = [`${before.slice(0, -1)},"items":[`, `],${after.slice(1)}`];
  return {
    kind: `${LIST_TYPES[list]}_list`,
    generatedAt: catalogue.collections[LIST_TYPES[list]].changedAt,
    data: [toBytes(head), ...joinRows(catalogue, LIST_TYPES[list], rows, shown), toBytes(tail)],
  };
}

export function* findPage(
  catalogue: Catalogue,
  list: ListName,
  request: ListRequest,
): Work<{ total: number; rows: Item[] }> {
  const { filter, sort, page, limit } = request;
  const collection = catalogue.collections[LIST_TYPES[list]];
  const [set] = yield* together([catalogue.select(collection.type, filter), collection.prepareSort(sort)]);
  const [total, skip] = [set.count(), (page - 1) * limit];
  return { total, rows: skip < total ? yield* collection.rows(yield* collection.page(set, sort, skip, limit)) : [] };
}

/** The newest malware reports and the newest others, so that neither kind crowds the other out. */
function* nameAdvisories(catalogue: Catalogue, filter: Query) {
  const advisories = catalogue.collections.advisory;
  const [set, malware] = yield* together([
    catalogue.select("advisory", withoutCve(filter)),
    advisories.withFacet("malicious", "true"),
  ]);
  if (set.isEmpty()) return undefined;
  const parts = [set.clone().keep(malware), set.clone().removeAll(malware)];
  const docIds = parts.flatMap((part) => advisories.newest(part, 0, NAMED_ADVISORIES));
  const items = (yield* advisories.rows(docIds)).map(({ value }, index) => {
    const { id, title, severity }: AdvisoryRow = JSON.parse(toText(readRowJson(value)));
    return { id, title, severity, malicious: malware.has(docIds[index] ?? -1) };
  });
  return { total: set.count(), items };
}

function findNameHints(catalogue: Catalogue, asked: AskedName, { filter }: ListRequest): Work<Hints> {
  const isName = (part: Query): boolean => termsIn(part, true).some(({ kind }) => kind === "name");
  const others = listConditions(filter).filter((part) => !isName(part));
  return findHints(catalogue, asked, others);
}

/** For each filter on a field that is often missing, how many records it could not judge, or took by a guess. */
export function* findMissing(
  catalogue: Catalogue,
  list: ListName,
  { conditions, filter }: ListRequest,
): Work<{ missing: Record<string, number>; guessed?: number } | undefined> {
  const fields = OFTEN_MISSING.filter((field) => conditions.has(field));
  if (fields.length === 0) return undefined;
  const sets = yield* together(
    fields.map((field) => {
      const others = [...conditions].flatMap(([parameter, query]) => (parameter === field ? [] : [query]));
      return catalogue.select(
        LIST_TYPES[list],
        combine("and", [...others, { kind: "not", part: facetTerm("has", field) }]),
      );
    }),
  );
  const missing = Object.fromEntries(fields.map((field, index) => [field, sets[index]?.count() ?? 0]));
  if (!conditions.has("country")) return { missing };
  const guesses = yield* catalogue.select(LIST_TYPES[list], combine("and", [filter, facetTerm("has", "country_from")]));
  return guesses.isEmpty() ? { missing } : { missing, guessed: guesses.count() };
}

/** Hints are about the first vendor and the first product that are asked for, in the parameters or else in `q`. */
function firstNames(names: readonly AskedName[]): AskedName {
  return { vendor: names.find(({ vendor }) => vendor)?.vendor, product: names.find(({ product }) => product)?.product };
}

/** A row puts a query's products first, or its vendors if it names no product. */
function narrowest(names: readonly AskedName[]): readonly AskedName[] {
  const products = names.filter(({ product }) => product);
  return products.length > 0 ? products : names;
}
