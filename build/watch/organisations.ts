import { distance } from "fastest-levenshtein";
import { getDomain, getDomainWithoutSuffix } from "tldts";
import { groupBy } from "../group.js";
import { domainInName } from "../records/domains.js";
import { normaliseDomain } from "../records/host-names.js";
import { isMasked, listDomainsIn } from "../records/organisations.js";
import { fold } from "../records/text.js";
import type { Change } from "./events.js";
import { listLabelKeys, type Name, readName, splitNames } from "./organisation-names.js";
import type { Organisation } from "./settings.js";

export type MatchKind = NonNullable<Change["match"]>;

/** Shorter names and domain labels are shared by too many unrelated organisations to be called near. */
const MIN_NEAR_LETTERS = 3;
/** One slip is allowed for each so many letters, up to two. */
const LETTERS_PER_SLIP = 7;
const MAX_SLIPS = 2;
const MAX_SPAN_WORDS = 16;
const MIN_UNMASKED_LETTERS = 3;
const MIN_CUT_LETTERS = 8;
const CUT_MARK = /(?:\.{3}|…)$/;
const MASK = /[*?#]/;
/** Stars that hide nothing, as in `Acme *UPDATE*`. */
const STARRED_REMARK = / \*+\p{L}{3}[^*]*\**$/u;

interface Known {
  organisation: Organisation;
  /** A domain, or a name's key. */
  key: string;
}

/** Finds the watched organisations that a record is about, by looking its names up among theirs. */
export class OrganisationFinder {
  private readonly byDomain: Index;
  private readonly byParentDomain: Index;
  private readonly byTitle: Index;
  private readonly byName: Index;
  private readonly byLabel: Index;
  private readonly byPart: Index;
  private readonly byCore: Index;
  private readonly byStart: Index;
  private readonly spellings: Known[];

  constructor(organisations: readonly Organisation[]) {
    const list = (findKeys: (organisation: Organisation) => string[]): Known[] =>
      organisations.flatMap((organisation) => findKeys(organisation).map((key) => ({ organisation, key })));
    const ofNames = (findKeys: (name: Name) => string[]) => list(({ names }) => names.map(readName).flatMap(findKeys));
    const domains = list((organisation) => organisation.domains);
    const labels = list((organisation) => organisation.domains.map(findLabel));
    this.byDomain = index(domains);
    this.byParentDomain = index(list((organisation) => organisation.domains.flatMap(listParents)));
    this.byTitle = index(list(({ names }) => names.map(fold)));
    this.byName = index(ofNames(({ keys }) => keys));
    this.byLabel = index(labels.flatMap((known) => listLabelKeys(known.key).map((key) => ({ ...known, key }))));
    this.byPart = index(list(({ names }) => names.flatMap(splitNames).flatMap((part) => readName(part).keys)));
    this.byCore = index([...ofNames(({ core }) => [core]), ...labels].filter(isLongEnough));
    this.byStart = index(ofNames(({ words }) => listStarts(words)));
    this.spellings = [...ofNames(({ keys }) => keys), ...domains];
  }

  /** Each organisation with the surest way in which it was found. */
  find(title: string | null, domain: string | null): Map<Organisation, MatchKind> {
    const text = (title ?? "").replace(/^\*\.(?=[\w-]+\.)/, "").replace(STARRED_REMARK, "");
    // "acme.example" is no name, and "Acme (acme.example)" is both.
    const domains = [...listDomainsIn(text), ...[normaliseDomain(domain ?? "") ?? []].flat()];
    const name = readName(domainInName(text) !== null || isMasked(text) ? "" : text);
    const ways: [MatchKind, Organisation[]][] = [
      ["domain", this.byDomain(domains)],
      ["subdomain", this.byDomain(domains.flatMap(listParents))],
      ["name", this.byName(name.keys)],
      ["near", [...this.byTitle([fold(title ?? "")]), ...this.findNear(name, domains)]],
      ["near", isMasked(text) ? this.findMasked(text) : []],
      ["near", CUT_MARK.test(text) ? this.findCut(text) : []],
    ];
    const found = new Map<Organisation, MatchKind>();
    for (const [kind, organisations] of ways) {
      for (const organisation of organisations) if (!found.has(organisation)) found.set(organisation, kind);
    }
    return found;
  }

  private findNear({ words, keys, core }: Name, domains: string[]): Organisation[] {
    const labels = domains.map(findLabel).flatMap(listLabelKeys);
    const key = words.join("");
    return [
      ...this.byParentDomain(domains),
      // A whole name may be as short as it likes: HP at hp.com.
      ...this.byLabel(keys),
      ...this.byPart([...keys, ...domains.map(findLabel)]),
      ...this.byCore([core, ...listSpans(words), ...labels]),
      ...this.byName([...listSpans(words), ...labels].filter(({ length }) => length >= MIN_NEAR_LETTERS)),
      ...this.byStart([key]),
      ...this.spellings.filter((known) => isSlip(known.key, key)).map(({ organisation }) => organisation),
    ];
  }

  /** Gangs hide some letters until a deadline passes, `Ac** C***e`; or only stress a name, `*** Acme ***`. */
  private findMasked(text: string): Organisation[] {
    const spans = listSpans(readName(text).words).filter(({ length }) => length > MIN_UNMASKED_LETTERS);
    const shown = [...this.byName(spans), ...this.byCore(spans)];
    const mask = squeeze(text);
    // Nearly every domain ends in one of a few suffixes, so its letters tell nothing.
    const letters = squeeze(text.replace(/(?:\.[a-z]{2,3})+$/i, "")).replace(/[*?#]/g, "");
    if (letters.length < MIN_UNMASKED_LETTERS) return shown;
    const fits = (key: string) =>
      key.length === mask.length && [...mask].every((letter, at) => letter === key[at] || MASK.test(letter));
    return [...shown, ...this.findSpelt(fits)];
  }

  /** Some sites show only the start of a title: `acmecablesys...`. */
  private findCut(text: string): Organisation[] {
    const start = squeeze(text);
    return start.length < MIN_CUT_LETTERS ? [] : this.findSpelt((key) => key.startsWith(start));
  }

  private findSpelt(fits: (letters: string) => boolean): Organisation[] {
    return this.spellings.filter(({ key }) => fits(key.replace(/[.-]/g, ""))).map(({ organisation }) => organisation);
  }
}

/** Keeps letters, digits and the signs that mask them. */
function squeeze(name: string): string {
  return fold(name)
    .replace(/^www\./, "")
    .replace(/[^\p{L}\p{N}*?#]/gu, "");
}

type Index = (keys: string[]) => Organisation[];

function index(known: Known[]): Index {
  const byKey = groupBy(known, ({ key }) => key || []);
  return (keys) => keys.flatMap((key) => byKey.get(key) ?? []).map(({ organisation }) => organisation);
}

const isLongEnough = ({ key }: Known): boolean => key.length >= MIN_NEAR_LETTERS;

/** `a.b.acme.co.uk` has `b.acme.co.uk` and `acme.co.uk`. */
function listParents(domain: string): string[] {
  const registered = getDomain(domain, { allowPrivateDomains: true }) ?? domain;
  const labels = domain.split(".");
  return labels.map((_, at) => labels.slice(at + 1).join(".")).filter(({ length }) => length >= registered.length);
}

/** `shop.acme-cable.co.uk` has `acmecable`. */
function findLabel(domain: string): string {
  return (getDomainWithoutSuffix(domain, { allowPrivateDomains: true }) ?? "").replaceAll("-", "");
}

/** Every run of whole words, joined: "Acme Cable" is within "Acme Cable UK", and not within "Acme Cablevision". */
function listSpans(words: string[]): string[] {
  return words.flatMap((_, from) =>
    words.slice(from, from + MAX_SPAN_WORDS).map((_, more) => words.slice(from, from + more + 1).join("")),
  );
}

/** "Acme Cable Systems" may be posted as "Acme Cable". A first word alone says too little. */
function listStarts(words: string[]): string[] {
  return words.slice(2).map((_, at) => words.slice(0, at + 2).join(""));
}

function isSlip(known: string, key: string): boolean {
  const slips = Math.min(MAX_SLIPS, Math.floor(known.length / LETTERS_PER_SLIP));
  if (slips === 0 || Math.abs(known.length - key.length) > slips) return false;
  const edits = distance(known, key);
  // Two swapped letters are two edits, but one slip.
  return edits <= slips || (edits === 2 && [...known].sort().join() === [...key].sort().join());
}
