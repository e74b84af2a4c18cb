import { commonestFirst, type Product, toProductRow } from "../index/name-keys.js";
import { APART } from "../index/tokens.js";
import { given, together, type Work } from "../index/work.js";
import type { AskedName, NameReader } from "../records/name-question.js";
import { nameWords, withoutParentheses } from "../records/names.js";
import type { Hints } from "../records/rows.js";
import { Bitset } from "./bitset.js";
import type { Catalogue } from "./catalogue.js";
import { askedKey } from "./name-search.js";
import { ProductCounts } from "./product-counts.js";
import type { ProductList } from "./product-list.js";
import { parseQuery } from "./query/parser.js";
import { combine, formatQuery, type Query, termsIn } from "./query/tree.js";

const MAX_MATCHED_NAMES = 20;
const MAX_MENTION_CHARACTERS = 80;
const MAX_MENTIONED_ALIASES = 8;

/** What keeps a miss from looking like "no vulnerabilities". Every count is of the records that pass `filters` too. */
export function findHints(catalogue: Catalogue, asked: AskedName, filters: readonly Query[]): Work<Hints> {
  const key = JSON.stringify([askedKey(asked), ...filters.map(formatQuery)]);
  return catalogue.knownHints.recall(key, () => makeHints(catalogue, asked, filters));
}

function* makeHints(catalogue: Catalogue, asked: AskedName, filters: readonly Query[]): Work<Hints> {
  const [[matched, related], unattributed] = yield* together([
    findNames(catalogue, asked, filters),
    findUnattributed(catalogue, asked, filters),
  ]);
  return {
    matched_names: matched.map(toProductRow),
    related_names: related.map(toProductRow),
    unattributed,
  };
}

/** The records that name no product, but mention this one. */
export function* findUnattributed(
  catalogue: Catalogue,
  asked: AskedName,
  filters: readonly Query[] = [],
): Work<Hints["unattributed"]> {
  const mention = unattributedQuery(asked, catalogue.names.reader);
  const [mentioning, passing] = yield* together([
    catalogue.knownMentions.recall(mention, () => findMentioning(catalogue, mention)),
    catalogue.select("cve", combine("and", filters)),
  ]);
  const written = filters.map((part) => ("parts" in part ? `(${formatQuery(part)})` : formatQuery(part)));
  return { count: passing.keep(mentioning).count(), q: [mention, ...written].join(" ") };
}

function* findMentioning(catalogue: Catalogue, mention: string): Work<Bitset> {
  const query = parseQuery(mention, { fields: true, now: null });
  const loose = yield* catalogue.selectAnyStatus("cve", loosen(query));
  const hasPhrase = termsIn(query).some((term) => term.kind === "text" && term.tokens.length > 1);
  // Most names are in no such record even as loose words, and their positions then need not be read.
  const found = hasPhrase && !loose.isEmpty() ? yield* catalogue.selectAnyStatus("cve", query) : loose;
  // Listed afresh, a few records take far less to keep than the bits of the sets that they came from.
  return Bitset.of(catalogue.collections.cve.size, [found.highest()]);
}

/** A query that finds at least what this one does: each wanted phrase becomes its words, in any order. */
function loosen(query: Query): Query {
  if ("parts" in query) return combine(query.kind, query.parts.map(loosen));
  if (query.kind !== "text") return query;
  const words = query.tokens.map(({ word }, index): Query => {
    const prefix = query.prefix && index === query.tokens.length - 1;
    return { ...query, tokens: [{ word, joint: APART }], prefix };
  });
  return combine("and", words);
}

function* findNames(catalogue: Catalogue, asked: AskedName, filters: readonly Query[]): Work<[Product[], Product[]]> {
  const [matched, related, passing] = yield* together([
    catalogue.names.findProducts(asked),
    catalogue.related.find(asked),
    filters.length === 0 ? given(undefined) : catalogue.select("cve", combine("and", filters)),
  ]);
  if (!passing) return [matched.take(MAX_MATCHED_NAMES), related];
  // A name stays in the hints with a count of 0, which shows that it is known.
  const [ofMatched, ofRelated] = yield* together([
    catalogue.countProducts(asked),
    ProductCounts.read(
      catalogue.collections.cve,
      related.map(([canonical]) => canonical),
    ),
  ]);
  const relatedCounts = ofRelated.countIn(passing);
  return [
    takeCommonest(matched, ofMatched.countIn(passing)),
    related.map((product, index) => withCount(product, relatedCounts[index])),
  ];
}

/** Only the products that enter the best so far are unpacked, since a vendor may have tens of thousands. */
function takeCommonest(products: ProductList, counts: Uint32Array): Product[] {
  const best: Product[] = [];
  counts.forEach((count, index) => {
    const last = best[MAX_MATCHED_NAMES - 1];
    if (last && (count < last[1] || commonestFirst([products.keyAt(index), count, null, null], last) > 0)) return;
    best.push(withCount(products.at(index), count));
    best.sort(commonestFirst).splice(MAX_MATCHED_NAMES);
  });
  return best;
}

function withCount([canonical, , vendor, product]: Product, count = 0): Product {
  return [canonical, count, vendor, product];
}

/** The query for records that name no product but mention this one, or this vendor if no product is asked for. */
function unattributedQuery(asked: AskedName, reader: NameReader): string {
  const own = mention(asked.product ?? asked.vendor ?? "");
  // An alias such as "http server" is no mention by itself, so its vendor must be there too.
  const aliases = reader.aliasesOf(asked).flatMap(({ vendor, means }) => {
    return means.map((name) => (vendor === null ? mention(name) : `(${mention(vendor)} ${mention(name)})`));
  });
  const mentions = [own, ...aliases.filter((text) => text.length <= MAX_MENTION_CHARACTERS && !text.includes('""'))];
  const chosen = [...new Set(mentions)].slice(0, 1 + MAX_MENTIONED_ALIASES);
  const nameless = asked.product === undefined ? "-product:* -vendor:*" : "-product:*";
  return `${chosen.length > 1 ? `(${chosen.join(" OR ")})` : own} ${nameless}`;
}

function mention(name: string): string {
  const words = nameWords(withoutParentheses(name)).join(" ");
  const text = [...`${/^\s*\./.test(name) ? "." : ""}${words}`].slice(0, MAX_MENTION_CHARACTERS).join("");
  const goesOn = name.trimEnd().endsWith("*") || text.length < words.length;
  return goesOn && words.length > 1 ? `"${text}"*` : `"${text}"`;
}
