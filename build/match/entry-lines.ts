import { FIELD_JOINT } from "../index/match-pages.js";
import { readCpeTarget } from "../records/cpe.js";
import { listExclusiveEnds } from "../records/fixes.js";
import { formatVersionRange } from "../records/ranges.js";
import type { Affected, Severity, VersionRange, VersionScheme } from "../records/schemas.js";
import type { FlawFacts } from "./finding.js";
import type { RecordText } from "./verdicts/text-bounds.js";

// The records and statements of the matching table. They are tuples, and leave out what follows from their other fields.

/** A record's latest entry in the log. */
export interface Change {
  seq: number;
  changedAt: number;
}

/** Stored by name, since most records have none of these. */
interface OptionalFacts {
  /** Set for an advisory, even if empty. */
  cves?: string[];
  isRejected?: true;
  /** Its record says that no fix will come. */
  isUnfixed?: true;
  text?: RecordText;
}

/** What the table says of a record. */
export interface RecordSummary extends Change, OptionalFacts {
  facts: FlawFacts;
  published: number | null;
}

/** What an entry says of a product's versions. It has all its fixes, and CPEs only if those name a platform. */
export interface Statement {
  entry: Affected;
  /** Empty unless a vendor's convention acts on it. */
  description: string;
}

type Text = string | null;
/** Stands for what follows from the ranges. */
const USUAL = 0;
/** `ends` has 1 if `min` is inclusive, and 2 if `max` is. A single version has only itself and its scheme. */
type StoredRange = [scheme: VersionScheme, min: Text, max: Text, ends: number] | [scheme: VersionScheme, only: string];
export type StoredStatement =
  | null
  | [
      source: string,
      ranges: StoredRange[],
      versionRange: Text | typeof USUAL,
      fixes: string[] | typeof USUAL,
      purl: Text | AroundName,
      rest: Partial<Affected> & { description?: string },
    ];
/** A text that holds the product's name, as what stands before and after it. Malware reports differ in little else. */
type AroundName = string[];
export type StoredSummary = [
  id: string,
  seq: number,
  changedAt: number,
  published: number | null,
  severity: Severity,
  flags: number,
  due: Text,
  epss: number | null,
  title: Text | AroundName,
  optional: OptionalFacts & { aliases?: string[] },
];

const [KEV, RANSOMWARE, EXPLOIT, MALICIOUS] = [1, 2, 4, 8];

export const NO_STATEMENT = "null";

const cutAround = (text: Text, name: Text): Text | AroundName =>
  name && text?.includes(name) ? text.split(name) : text;
const joinAround = (text: Text | AroundName, name: Text): Text => (Array.isArray(text) ? text.join(name ?? "") : text);
/** As a purl spells an npm package's scope. */
const inPurl = (product: Text): Text => product?.replace("@", "%40") ?? null;

/** `soleProduct` is for a record that can be reached under no other name. */
export function formatSummary(
  { seq, changedAt, published, facts, ...optional }: RecordSummary,
  soleProduct: Text,
): string {
  const { id, severity, malicious, kev, ransomware, exploit, kev_due, epss, aliases } = facts;
  const flags = (kev ? KEV : 0) | (ransomware ? RANSOMWARE : 0) | (exploit ? EXPLOIT : 0) | (malicious ? MALICIOUS : 0);
  const title = cutAround(facts.title, soleProduct);
  const rest = aliases.length > 0 ? { ...optional, aliases } : optional;
  const stored: StoredSummary = [id, seq, changedAt, published, severity, flags, kev_due, epss, title, rest];
  return stored.map((field) => JSON.stringify(field)).join(FIELD_JOINT);
}

/** `product` is the name under which the record was reached. */
export function readSummary(stored: StoredSummary, product: Text): RecordSummary {
  const [id, seq, changedAt, published, severity, flags, kev_due, epss, title, { aliases = [], ...optional }] = stored;
  const facts = {
    id,
    severity,
    malicious: (flags & MALICIOUS) > 0,
    kev: (flags & KEV) > 0,
    kev_due,
    ransomware: (flags & RANSOMWARE) > 0,
    exploit: (flags & EXPLOIT) > 0,
    epss,
    title: joinAround(title, product),
    advisories: optional.cves ? [id] : [],
    aliases,
  };
  return { seq, changedAt, published, facts, ...optional };
}

export function formatStatement({ entry, description }: Statement): string {
  const { vendor, product, purl, source, versionRange, ranges, fixed_in = [], cpes, ecosystems: _, ...rest } = entry;
  const hasUsualFixes = JSON.stringify(fixed_in) === JSON.stringify(listExclusiveEnds(ranges));
  return JSON.stringify([
    source,
    ranges.map(storeRange),
    versionRange === formatVersionRange(ranges) ? USUAL : versionRange,
    hasUsualFixes ? USUAL : fixed_in,
    cutAround(purl, inPurl(product)),
    { ...rest, ...(cpes.length > 0 && cpes.every(readCpeTarget) && { cpes }), ...(description && { description }) },
  ] satisfies StoredStatement);
}

export function readStatement(
  stored: StoredStatement,
  name: Pick<Affected, "vendor" | "product">,
): Statement | undefined {
  if (stored === null) return undefined;
  const [source, storedRanges, versionRange, fixes, purl, { description = "", ...rest }] = stored;
  const ranges = storedRanges.map(readRange);
  const entry = {
    vendor: name.vendor,
    product: name.product,
    purl: joinAround(purl, inPurl(name.product)),
    source,
    versionRange: versionRange === USUAL ? formatVersionRange(ranges) : versionRange,
    ranges,
    fixed_in: fixes === USUAL ? listExclusiveEnds(ranges) : fixes,
    cpes: [],
    ...rest,
  };
  return { entry, description };
}

function storeRange({ min, min_inclusive, max, max_inclusive, scheme }: VersionRange): StoredRange {
  if (min !== null && min === max && min_inclusive && max_inclusive) return [scheme, min];
  return [scheme, min, max, Number(min_inclusive) + 2 * Number(max_inclusive)];
}

function readRange([scheme, min, max = min, ends = 3]: StoredRange): VersionRange {
  return { min, min_inclusive: (ends & 1) > 0, max, max_inclusive: (ends & 2) > 0, scheme };
}
