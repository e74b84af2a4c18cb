import type { Catalogue } from "../catalogue/catalogue.js";
import type { Spelling, StatementUse } from "../catalogue/match-table.js";
import { groupBy } from "../group.js";
import { exactly } from "../index/format.js";
import { isAdvisoryRef, type RecordRef, toRecordNumber } from "../index/match-pages.js";
import { nameAnswers, packageFilingKey } from "../index/name-keys.js";
import { together, type Work } from "../index/work.js";
import type { NameReader, NameReading } from "../records/name-question.js";
import { artifactKey, packageKey } from "../records/packages.js";
import { remembering } from "../records/remember.js";
import type { Affected } from "../records/schemas.js";
import { inOwnOrder } from "../records/versions/own-order.js";
import { shareEntries } from "./alike.js";
import { applyConvention, NO_CONVENTION } from "./conventions/convention.js";
import { findConvention } from "./conventions/table.js";
import {
  type RecordSummary,
  readStatement,
  readSummary,
  type Statement,
  type StoredStatement,
  type StoredSummary,
} from "./entry-lines.js";
import { joinFacts } from "./finding.js";
import type { Candidate, Flaw, MatchedBy, MatchedEntry } from "./flaw.js";
import { joinAliases } from "./flaw-aliases.js";
import { IN_TEXT, listMentionRanges, readMention } from "./software/mentions.js";
import { matchOtherVendor, matchPackage, matchProduct } from "./software/name-match.js";
import { findOtherNames, keepGuesses, type OtherNames, readAsOtherName } from "./software/other-names.js";
import type { Software } from "./software/software.js";

/** What to look for in the index, for one piece of software. */
interface Query {
  software: Software;
  names: NameReading[];
  namesakes: NameReading[];
  /** Set for a jar whose group is a guess. */
  artifact: string | undefined;
  otherNames: OtherNames;
  /** The spellings that may be about it. */
  spellings: Spelling[];
  reader: NameReader;
}

interface Match {
  software: Software;
  /** In the record's `affected`. */
  place: number;
  entry: MatchedEntry;
}

interface MatchedRecord {
  record: RecordSummary;
  matches: Match[];
}

/** By record number. `product` is one of the names under which the record was found. */
type Found = Map<number, { ref: RecordRef; product: string | null; matches: Match[] }>;

/** For a jar that has no Maven metadata, SBOM tools make a group of its name, or end one with it. */
const GUESSED_GROUP = /^maven\/(?:[^./]+\/[^/]+|(?:[^/]+\.)?([^/]+)\/\1)$/;

const NO_TEXT: Flaw["text"] = { bounds: [], reachesOlderBranches: false };

const findPackageKey = remembering(packageKey);
const isAdvisory = ({ cves }: RecordSummary): boolean => cves !== undefined;

/** Every flaw whose records name each piece of software. */
export function* findCandidates(catalogue: Catalogue, all: Software[]): Work<Map<Software, Candidate[]>> {
  const records = yield* findRecords(catalogue, all);
  const byFlaw = groupBy(records.flatMap(splitByFlaw), ({ id }) => id);
  // An advisory may name a product that its CVE's own record does not.
  const lacking = [...byFlaw].filter(([, group]) => group.every(({ record }) => isAdvisory(record)));
  const otherCves = new Map<string, RecordSummary>();
  const refs = yield* catalogue.matchTable.findCves(lacking.map(([id]) => id));
  yield* catalogue.matchTable.visitRecords<StoredSummary>(refs, (row) => {
    const cve = readSummary(row, null);
    otherCves.set(cve.facts.id, cve);
  });

  const candidates = new Map(all.map((software): [Software, Candidate[]] => [software, []]));
  for (const [id, group] of byFlaw) {
    const summaries = group.map(({ record }) => record);
    const cve = summaries.find((record) => !isAdvisory(record)) ?? otherCves.get(id);
    const flaw = makeFlaw(id, cve, summaries.filter(isAdvisory));
    if (flaw === undefined) continue;
    for (const { matches } of group) for (const match of matches) addEntry(candidates, flaw, match);
  }
  return new Map(
    Array.from(candidates, ([software, found]) => [software, shareEntries(keepGuesses(joinAliases(found)))]),
  );
}

function addEntry(candidates: Map<Software, Candidate[]>, flaw: Flaw, { software, entry: found }: Match): void {
  const entry = flaw.facts.malicious ? doubtSquatter(found) : found;
  if (entry === undefined) return;
  const own = candidates.get(software);
  const last = own?.at(-1);
  if (last?.flaw === flaw) last.entries.push(entry);
  else own?.push({ flaw, entries: [entry] });
}

/** Malware squats on the names of well-known products, in every version. So without a purl that is at most a doubt. */
function doubtSquatter(entry: MatchedEntry): MatchedEntry | undefined {
  const { purl, matchedBy, ranges } = entry;
  if (purl === null || matchedBy === "purl" || ranges.some(({ max }) => max !== null)) return entry;
  return matchedBy === "name" ? { ...entry, matchedBy: "namesake" } : undefined;
}

/** A record once for each of its flaws, with the entries that are for that one. */
function splitByFlaw({ record, matches }: MatchedRecord): (MatchedRecord & { id: string })[] {
  const { cves = [], facts } = record;
  if (cves.length === 0) return [{ id: facts.id, record, matches }];
  const split = cves.map((id) => ({
    id,
    record,
    matches: matches.filter(({ entry }) => entry.cves?.includes(id) ?? true),
  }));
  const withoutCve = matches.filter(({ entry }) => entry.cves?.length === 0);
  return withoutCve.length > 0 ? [...split, { id: facts.id, record, matches: withoutCve }] : split;
}

/** The records that name any of the software: first the advisories and then the CVEs, each in the log's order. */
function* findRecords(catalogue: Catalogue, all: Software[]): Work<MatchedRecord[]> {
  const queries = yield* together(all.map((software) => makeQuery(catalogue, software)));
  const asking = new Map<number, { spelling: Spelling; queries: Set<Query> }>();
  for (const query of queries) {
    for (const spelling of query.spellings) {
      const own = asking.get(spelling.number) ?? { spelling, queries: new Set() };
      asking.set(spelling.number, own);
      own.queries.add(query);
    }
  }
  const found: Found = new Map();
  yield* catalogue.matchTable.visitStatements<StoredStatement>([...asking.keys()], (number, stored, uses) => {
    const { spelling, queries } = asking.get(number) ?? {};
    if (!spelling || !queries) return;
    const statements = stored.map((statement) => readStatement(statement, spelling));
    for (const query of queries) addMatches(found, statements, uses, query);
  });
  const records: MatchedRecord[] = [];
  const refs = Array.from(found.values(), ({ ref }) => ref);
  yield* catalogue.matchTable.visitRecords<StoredSummary>(refs, (row, number) => {
    const { product = null, matches = [] } = found.get(number) ?? {};
    const record = readSummary(row, product);
    matches.sort((a, b) => a.place - b.place);
    records.push({ record, matches: isAdvisory(record) ? matches.map((match) => inAdvisory(match, record)) : matches });
  });
  return records.sort(({ record: a }, { record: b }) => Number(isAdvisory(b)) - Number(isAdvisory(a)) || a.seq - b.seq);
}

function* makeQuery({ matchTable, matchNames }: Catalogue, software: Software): Work<Query> {
  const artifact = software.packages.flatMap((key) => (GUESSED_GROUP.test(key) && artifactKey(key)) || [])[0];
  const findPackages = (keys: string[]) => matchTable.findSpellings(keys.map(packageFilingKey).map(exactly));
  const [names = [], namesakes = []] = [software.names, software.namesakes].map((own) =>
    own.flatMap((name) => matchNames.read(name)),
  );
  const [otherNames, byName, byPackage, byMention] = yield* together([
    findOtherNames(matchNames, software),
    matchNames.source.findSpellings([...names, ...namesakes]),
    findPackages(software.packages),
    matchTable.findSpellings(listMentionRanges(software)),
  ]);
  // junit/junit is no guess, which its own advisories show.
  const guessed = byPackage.length === 0 ? artifact : undefined;
  const [byArtifact, byOtherName] = yield* together([
    findPackages(guessed ? [guessed] : []),
    matchNames.source.findByKeys([...otherNames.keys()]),
  ]);
  const spellings = [...byName, ...byPackage, ...byArtifact, ...byOtherName, ...byMention];
  return { software, names, namesakes, artifact: guessed, otherNames, spellings, reader: matchNames.reader };
}

/** Each distinct statement is matched once, and the CVEs that make it share the entry. */
function addMatches(found: Found, statements: (Statement | undefined)[], uses: StatementUse[], query: Query): void {
  const known = new Map<number, ReturnType<typeof matchStatement>>();
  for (const { ref, place, statement: number } of uses) {
    const statement = statements[number];
    if (!statement) continue;
    const key = 2 * number + Number(isAdvisoryRef(ref));
    if (!known.has(key)) known.set(key, matchStatement(statement, isAdvisoryRef(ref), query));
    const entry = known.get(key);
    if (entry === undefined) continue;
    const record = found.get(toRecordNumber(ref)) ?? { ref, product: statement.entry.product, matches: [] };
    found.set(toRecordNumber(ref), record);
    if (entry !== "other_product") record.matches.push({ software: query.software, place, entry });
  }
}

/** `other_product`: a search by the name finds the entry, but it is surely about something else. */
function matchStatement({ entry, description }: Statement, isOfAdvisory: boolean, query: Query) {
  const matchedBy = entry.source === IN_TEXT ? undefined : matchEntry(entry, isOfAdvisory, query);
  if (matchedBy) return matchedBy === "other_product" ? matchedBy : toMatchedEntry(entry, description, matchedBy);
  const guess =
    entry.source === IN_TEXT ? readMention(entry, query.software) : readAsOtherName(entry, query.otherNames);
  return guess && toMatchedEntry(guess, description, "other_name");
}

function matchEntry(entry: Affected, isOfAdvisory: boolean, query: Query): MatchedBy | "other_product" | undefined {
  const { software, names, namesakes, artifact, reader } = query;
  const key = entry.purl !== null && software.packages.length > 0 ? findPackageKey(entry.purl) : null;
  if (key !== null && software.packages.includes(key)) return "purl";
  if (key !== null && artifactKey(key) === artifact) return "namesake";
  const matchName = entry.purl !== null && isOfAdvisory ? matchPackage : matchProduct;
  if (nameAnswers(entry, names)) return matchName(entry, software, reader) ?? "other_product";
  return nameAnswers(entry, namesakes) ? (matchOtherVendor(entry, software) ?? "other_product") : undefined;
}

function toMatchedEntry(stated: Affected, description: string, matchedBy: MatchedBy): MatchedEntry {
  const convention = stated.purl === null ? findConvention(stated.vendor, stated.product) : NO_CONVENTION;
  const entry = applyConvention(inOwnOrder(stated), convention, description);
  // The spread comes last: a key added after it gives each object its own hidden class in Node 20, which is slow.
  return { matchedBy, convention, advisory: null, coversSeveralFlaws: false, ...entry };
}

function inAdvisory({ entry, ...match }: Match, { cves = [], facts }: RecordSummary): Match {
  // OSV lists the CVEs that are one flaw, where other advisories list several flaws.
  const coversSeveralFlaws = cves.length > 1 && entry.source !== "osv";
  return { ...match, entry: { ...entry, advisory: facts.id, coversSeveralFlaws } };
}

/** Undefined for a rejected CVE. */
function makeFlaw(id: string, cve: RecordSummary | undefined, advisories: RecordSummary[]): Flaw | undefined {
  const records = cve ? [cve, ...advisories] : advisories;
  const [first] = records;
  if (!first || first.isRejected) return undefined;
  const published = first.published ?? advisories[0]?.published ?? null;
  const year = Number(/^CVE-(\d{4})/.exec(id)?.[1]);
  const advised = advisories.map(({ facts }) => facts);
  return {
    facts: advised.length > 0 ? joinFacts(id, first.facts, advised) : first.facts,
    changes: records.map(({ seq, changedAt }) => ({ seq, changedAt })),
    published,
    knownBy: published !== null && year ? Math.min(published, Date.UTC(year + 1, 0)) : published,
    isUnfixed: first.isUnfixed ?? false,
    text: first.text ?? NO_TEXT,
  };
}
