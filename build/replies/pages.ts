import type { Catalogue } from "../catalogue/catalogue.js";
import { describeError, SealfeedError } from "../errors.js";
import type { Item } from "../index/leaf.js";
import { finish, type Work } from "../index/work.js";
import type { Unsigned } from "../packet/frame.js";
import { quote } from "../records/text.js";
import type { PageSet } from "../trust/release.js";
import { type ListRequest, readListRequest } from "./filters.js";
import { answerList, findPage } from "./lists.js";
import { readParameters } from "./query-string.js";
import { LIST_TYPES } from "./schemas.js";

/** The pre-signed pages of each set: what `<list>?<query>&page=<n>` gets. An empty list has one. */
export function* pageReplies(
  catalogue: Catalogue,
  pageSets: readonly PageSet[],
): Generator<{ name: string; page: number; reply: Unsigned }> {
  for (const set of pageSets) {
    const request = makeRequest(set, catalogue.gangSlug);
    const total = finish(catalogue.select(LIST_TYPES[set.list], request.filter)).count();
    const last = Math.min(set.depth, Math.max(1, Math.ceil(total / request.limit)));
    for (let page = 1; page <= last; page++) {
      yield { name: set.name, page, reply: finish(answerList(catalogue, set.list, { ...request, page })) };
    }
  }
}

/** One of them, for a server whose build has not written it yet. */
export function pageReply(catalogue: Catalogue, set: PageSet, page: number): Work<Unsigned> {
  return answerList(catalogue, set.list, { ...makeRequest(set, catalogue.gangSlug), page });
}

/** The stored rows of a set's first page. */
export function* findFirstRows(catalogue: Catalogue, set: PageSet): Work<Item[]> {
  return (yield* findPage(catalogue, set.list, makeRequest(set, catalogue.gangSlug))).rows;
}

/** Throws invalid_content unless the set's query is sound and means the same on every day. */
export function checkPageSet(set: PageSet): void {
  makeRequest(set, (name) => name);
}

function makeRequest({ name, list, query }: PageSet, gangSlug: (name: string) => string): ListRequest {
  try {
    const parameters = readParameters(query);
    if ("page" in parameters) throw new Error("a set holds every page, so leave out the parameter page");
    return readListRequest(list, parameters, { now: null, gangSlug });
  } catch (error) {
    throw new SealfeedError("invalid_content", `the query of the pages ${quote(name)}: ${describeError(error)}`);
  }
}
