import type { CollectionType } from "../index/format.js";
import { Memo } from "../index/memo.js";
import type { IndexReader } from "../index/reader.js";
import { given, together, type Work, waitFor } from "../index/work.js";
import { MIB } from "../limits.js";
import type { Aliases } from "../records/aliases.js";
import type { Coverage } from "../records/coverage.js";
import { gangResolver } from "../records/gangs.js";
import { type AskedName, NameReader } from "../records/name-question.js";
import type { Hints } from "../records/rows.js";
import { byRecordType } from "../trust/release.js";
import { Bitset } from "./bitset.js";
import { Collection } from "./collection.js";
import { MatchNames } from "./match-names.js";
import { MatchTable } from "./match-table.js";
import { askedKey, NameSearch } from "./name-search.js";
import { NameTables } from "./name-tables.js";
import { findPackageCves } from "./package-cves.js";
import { ProductCounts } from "./product-counts.js";
import { gangCorrector } from "./query/slips.js";
import { combine, listedIds, type Query, type Term, termsIn } from "./query/tree.js";
import { RelatedNames } from "./related-names.js";
import { Budget } from "./text-search.js";

/** It needs the public suffix list, which is slow to load, and only a search for a victim uses it. */
function* loadOrganisations(query: Query): Work<Query> {
  return (yield* waitFor(import("./query/organisations.js"))).withOrganisations(query);
}

/** The query engine: an index's records by filter, by name and by word. */
export class Catalogue {
  readonly collections: Record<CollectionType, Collection>;
  readonly names: NameSearch;
  readonly related: RelatedNames;
  /** All that `match` reads, so that a host's reader need fetch no more. */
  readonly matchTable: MatchTable;
  readonly matchNames: NameSearch<MatchNames>;
  readonly matchRelated: RelatedNames;
  readonly coverage: Coverage;
  /** The slug for any name of a gang, whether or not the feed has that gang. */
  readonly gangSlug: (name: string) => string;
  readonly correctGang: (name: string) => string | undefined;
  /** For `findHints`. */
  readonly knownHints = new Memo<Hints>(8 * MIB, (hints) => 2 * JSON.stringify(hints).length);
  readonly knownMentions = new Memo<Bitset>(8 * MIB, ({ byteLength }) => byteLength);
  /** For `joinRows`: a row as it is shown for some names, if that differs from the stored one. */
  readonly pickedRows = new Memo<{ json: Uint8Array | undefined }>(10 * MIB, ({ json }) => json?.length ?? 0);
  private readonly knownCounts = new Memo<ProductCounts>(8 * MIB, ({ byteLength }) => byteLength);

  constructor(
    readonly index: IndexReader,
    aliases: Aliases,
    /** What the release lists as `frozen`. */
    readonly frozen: readonly string[] = [],
    private readonly withOrganisations = loadOrganisations,
  ) {
    const sets = new Memo<Bitset>(16 * MIB, ({ byteLength }) => byteLength);
    const open = (type: CollectionType): Collection => new Collection(index, type, sets);
    this.collections = { ...byRecordType(open), product: open("product") };
    const { recent, small } = index;
    this.names = new NameSearch(new NameTables(index), new NameReader(aliases));
    this.related = new RelatedNames(this.names);
    this.matchTable = new MatchTable(index);
    this.matchNames = new NameSearch(new MatchNames(this.matchTable), this.names.reader);
    this.matchRelated = new RelatedNames(this.matchNames);
    this.coverage = new Map(Object.entries(recent.root.coverage));
    this.gangSlug = gangResolver([...small.root.gangs, ...aliases.gangs]);
    this.correctGang = gangCorrector([...small.root.gangs, ...aliases.gangs]);
  }

  /** The document ids of the records that match. Rejected ones are left out unless the query asks about `status`. */
  *select(type: CollectionType, query: Query): Work<Bitset> {
    const collection = this.collections[type];
    const asksStatus = termsIn(query).some((term) => term.kind === "facet" && term.facet === "status");
    const [set, listed] = yield* together([
      this.selectAnyStatus(type, query),
      asksStatus ? given(undefined) : collection.listed(),
    ]);
    return listed ? set.keep(listed) : set.removeAll(collection.tombstones);
  }

  /** With rejected records, and perhaps tombstones: it is for narrowing by a set that `select` gave. */
  *selectAnyStatus(type: CollectionType, query: Query): Work<Bitset> {
    const collection = this.collections[type];
    const mayNameVictim =
      (type === "incident" || type === "breach") && termsIn(query).some(({ kind }) => kind === "text");
    const asked = mayNameVictim ? yield* this.withOrganisations(query) : query;
    const budget = new Budget();
    return yield* evaluate(asked, collection.size, (term) => this.find(collection, term, budget));
  }

  withName(type: CollectionType, asked: AskedName): Work<Bitset> {
    return this.collections[type].withName(askedKey(asked), () => this.names.read(asked));
  }

  /** The records of each product that `names.findProducts` gives. */
  *countProducts(asked: AskedName): Work<ProductCounts> {
    const products = yield* this.names.findProducts(asked);
    return yield* this.knownCounts.recall(askedKey(asked), () =>
      ProductCounts.read(this.collections.cve, products.listKeys()),
    );
  }

  private find(collection: Collection, term: Term, budget: Budget): Work<Bitset> {
    if (term.kind === "text") return collection.text.find(term, budget);
    if (term.kind === "name") return this.withName(collection.type, term.name);
    if (term.kind === "id") return collection.withIds([term.id]);
    if (term.kind === "range") return collection.withinRange(term.column, term.min, term.max);
    if (term.facet === "purl" && collection.type === "cve") {
      return findPackageCves(collection, this.collections.advisory, term.value);
    }
    return collection.withFacet(term.facet, term.facet === "gang" ? this.gangSlug(term.value) : term.value);
  }
}

/**
 * The document ids below `size` that match, in a set of the caller's own, though those of `find` may be shared. All
 * terms' leaves are fetched side by side.
 */
function* evaluate(query: Query, size: number, find: (term: Term) => Work<Bitset>): Work<Bitset> {
  if ("label" in query) return (yield* find(query)).clone();
  if (query.kind === "not") return Bitset.full(size).removeAll(yield* evaluate(query.part, size, find));
  const ids = listedIds(query);
  const parts =
    ids.length > 1 ? [combine("or", ids), ...query.parts.filter((part) => !ids.includes(part))] : query.parts;
  const evaluateAll = (queries: Query[]) => together(queries.map((part) => evaluate(part, size, find)));
  if (query.kind === "or")
    return (yield* evaluateAll(parts)).reduce((set, other) => set.addAll(other), Bitset.empty(size));
  // To take a negated part's records out of a small set costs far less than to list all the others.
  const [[first = Bitset.full(size), ...others], negated] = yield* together([
    evaluateAll(parts.filter((part) => part.kind !== "not")),
    evaluateAll(parts.flatMap((part) => (part.kind === "not" ? [part.part] : []))),
  ]);
  for (const other of others) first.keep(other);
  return negated.reduce((set, other) => set.removeAll(other), first);
}
