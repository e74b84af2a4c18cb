import * as z from "zod";
import { SealfeedError, withOption } from "../errors.js";
import { GROUPINGS } from "../index/documents.js";
import { DEFAULT_PAGE_LIMIT, MAX_CHANGES_LIMIT, MAX_GROUPS, MAX_PAGE_LIMIT } from "../limits.js";
import { didYouMean, quote } from "../records/text.js";
import type { ListName } from "../trust/release.js";

/** A request's parameters: text from a URL, or typed values from a tool call. */
export type Parameters = Readonly<Record<string, string | number | boolean | null | undefined>>;

export const SORTS = ["published", "modified", "cvss", "epss", "kev_added"] as const;
const MAX_VALUE_CHARACTERS = 2000;
const BOOLEANS = new Map(Object.entries({ true: true, 1: true, false: false, 0: false }));

const text = (description: string) => z.string().optional().describe(description);
const flag = (description: string) => z.boolean().optional().describe(description);
const limit = (usual: number, most: number) =>
  z.int().min(1).optional().describe(`How many items: ${usual} by default, and lowered to ${most} if higher`);

const paging = {
  page: z.int().min(1).max(1e9).optional().describe("The page, from 1. One past the end is empty."),
  limit: limit(DEFAULT_PAGE_LIMIT, MAX_PAGE_LIMIT),
};
const times = {
  since: text("Published after this ISO 8601 time (UTC unless it has an offset). A bare date includes its day."),
  until: text("Published at or before this time. A bare date includes its day."),
  changed_since: text("Like since, but on when the record last changed in this feed, so it finds updates too"),
};
const words = (fields: string) =>
  text(`Words to find in ${fields}. Takes "a phrase", prefix*, AND (or a space), OR, NOT (or -) and parentheses.`);
const vendor = text("A vendor's whole name, ignoring case, punctuation and company suffixes. End with * for a prefix.");
const purl = text("A package URL, such as pkg:npm/lodash. Every version is included, whichever one it names.");
const severity = text("CRITICAL, HIGH, MEDIUM, LOW, NONE or UNKNOWN, or several separated by commas");
const cve = text("Only those that name this CVE id, such as CVE-2024-3094");
const country = text("ISO 3166 codes or country names, separated by commas");
const domain = text("Domains, separated by commas. Subdomains match, and a URL or a www. form works too.");

export const LIST_PARAMETERS = {
  cves: z.strictObject({
    q: text(
      'A query: words, "a phrase", prefix*, AND (or a space), OR, NOT (or -), parentheses, and fields such as ' +
        "vendor:fortinet severity:high,critical cvss>=9 epss>0.5 published:2024-03 kev_added:>30d cvss:7..8.9. " +
        "The fields are id, vendor, product, severity, cvss, epss, kev, exploit, ransomware, patch, cwe, gang, " +
        "published, modified, kev_added, changed, status, title, description and source.",
    ),
    vendor,
    product: text(
      "A product's whole name, without a version; common aliases work. End with * for a prefix. " +
        "Read the reply's hints before you take an empty list for no vulnerabilities.",
    ),
    purl,
    severity,
    kev: flag("Whether it is in CISA's catalogue of known exploited vulnerabilities"),
    exploit: flag("Whether a public exploit is known"),
    ...times,
    sort: z.enum(SORTS).optional().describe("The order, newest or highest first; published by default"),
    with_advisories: flag("Also name the matching advisories that have no CVE"),
    ...paging,
  }),
  advisories: z.strictObject({
    q: words("the id, title, summary, publisher and products"),
    cve,
    vendor,
    product: text("A product's whole name, without a version; common aliases work. End with * for a prefix."),
    purl,
    severity,
    malicious: flag("Whether it is a report of a malicious package. Both kinds are listed by default."),
    ...times,
    ...paging,
  }),
  news: z.strictObject({ q: words("the title, summary and publisher"), cve, ...times, ...paging }),
  incidents: z.strictObject({
    q: words("the victim, gang, domain and sector"),
    gang: text("Gangs by slug, name or alias, separated by commas"),
    country,
    sector: text("The victim's sector, ignoring case and punctuation"),
    domain,
    ...times,
    ...paging,
  }),
  breaches: z.strictObject({
    q: words("the organisation, title, summary, domain and kinds of data"),
    source: text("Where the notice comes from (kvkk, sec, hibp or a curated name), separated by commas"),
    country,
    domain,
    ...times,
    ...paging,
  }),
  gangs: z.strictObject({
    q: words("the name, aliases and description"),
    changed_since: times.changed_since,
    ...paging,
  }),
  products: z.strictObject({ q: words("the vendor and product"), vendor, ...paging }),
  lifecycles: z.strictObject({
    q: words("the id, name, aliases and category"),
    changed_since: times.changed_since,
    ...paging,
  }),
} satisfies Record<ListName, z.ZodObject>;

function counting<const By extends readonly [string, ...string[]]>(groupings: By) {
  return {
    by: z.enum(groupings).optional().describe("What to count by. It must be given."),
    limit: z
      .int()
      .min(1)
      .optional()
      .describe(`How many groups: ${DEFAULT_PAGE_LIMIT} by default, or all periods, and ${MAX_GROUPS} at most`),
  };
}

/** A count takes its list's filters. */
export const STATS_PARAMETERS = {
  cves: LIST_PARAMETERS.cves.omit({ page: true, sort: true, with_advisories: true }).extend(counting(GROUPINGS.cve)),
  advisories: LIST_PARAMETERS.advisories.omit({ page: true }).extend(counting(GROUPINGS.advisory)),
  news: LIST_PARAMETERS.news.omit({ page: true }).extend(counting(GROUPINGS.news)),
  incidents: LIST_PARAMETERS.incidents.omit({ page: true }).extend(counting(GROUPINGS.incident)),
  breaches: LIST_PARAMETERS.breaches.omit({ page: true }).extend(counting(GROUPINGS.breach)),
};
export type CountedList = keyof typeof STATS_PARAMETERS;

export const changesParametersSchema = z.strictObject({
  cursor: text(
    "The next_cursor of the last reply, or a snapshot's cursor. Without one the feed starts at its beginning.",
  ),
  limit: limit(MAX_CHANGES_LIMIT, MAX_CHANGES_LIMIT),
});

/** Of the routes that take no parameter. */
export const noParametersSchema = z.strictObject({});

/** A query string, without its `?`. */
export function formatParameters(parameters: Parameters): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(parameters)) {
    if (value !== undefined && value !== null) query.set(name, String(value));
  }
  return query.toString();
}

/** Checks parameters against a route's schema, and throws invalid_parameter for the first that is wrong. */
export function checkParameters<Schema extends z.ZodObject>(schema: Schema, parameters: Parameters): z.infer<Schema> {
  const values: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(parameters)) {
    const given = String(value ?? "");
    if (name === "_" || given.trim() === "") continue;
    if (!Object.hasOwn(schema.shape, name)) throw unknownParameter(name, Object.keys(schema.shape));
    values[name] = typedValue(name, given, schema.shape[name].unwrap());
  }
  const result = schema.safeParse(values);
  if (result.success) return result.data;
  const name = String(result.error.issues[0]?.path[0]);
  throw badParameter(name, String(parameters[name]), "is out of range; give a whole number from 1 to 1000000000");
}

export function badParameter(name: string, value: string, problem: string): SealfeedError {
  return withOption(new SealfeedError("invalid_parameter", `${name}: ${quote(value)} ${problem}`), name);
}

function typedValue(name: string, given: string, type: z.ZodType): unknown {
  const word = given.trim().toLowerCase();
  if (type instanceof z.ZodBoolean) {
    if (BOOLEANS.has(word)) return BOOLEANS.get(word);
    throw badParameter(name, given, "is not true, false, 1 or 0");
  }
  if (type instanceof z.ZodNumber) {
    if (/^\d+$/.test(word)) return Math.min(Number(word), Number.MAX_SAFE_INTEGER);
    throw badParameter(name, given, "is not a whole number; give one from 1 up");
  }
  if (type instanceof z.ZodEnum) {
    const options = type.options.map(String);
    if (options.includes(word)) return word;
    throw badParameter(name, given, `is not one of ${options.join(", ")}${didYouMean(word, options)}`);
  }
  // The query language has a limit and an error of its own.
  if (name === "q" || given.length <= MAX_VALUE_CHARACTERS) return given.toWellFormed();
  throw badParameter(name, given, `is longer than ${MAX_VALUE_CHARACTERS} characters`);
}

function unknownParameter(name: string, known: string[]): SealfeedError {
  const advice = known.length === 0 ? "takes none" : `takes ${known.join(", ")}${didYouMean(name, known)}`;
  return new SealfeedError("invalid_parameter", `${quote(name)} is not a parameter of this route, which ${advice}`);
}
