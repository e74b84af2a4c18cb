import { facetTerm, tidy } from "../catalogue/query/fields.js";
import { parseQuery } from "../catalogue/query/parser.js";
import { combine, formatQuery, type Query } from "../catalogue/query/tree.js";
import type { Facet } from "../index/documents.js";
import { DAY_MS, DEFAULT_PAGE_LIMIT, MAX_PAGE_LIMIT } from "../limits.js";
import { countryCode, nearestCountry } from "../records/countries.js";
import { findDistribution, readPurlDistro } from "../records/distributions.js";
import { normaliseDomain } from "../records/host-names.js";
import { normaliseCveId } from "../records/ids.js";
import type { AskedName } from "../records/name-question.js";
import { nameKey } from "../records/names.js";
import { normalisePurl, parsePurl } from "../records/packages.js";
import { SEVERITIES } from "../records/severities.js";
import { didYouMean, sortedSet } from "../records/text.js";
import { formatTime, parseTime } from "../records/time.js";
import type { ListName } from "../trust/release.js";
import { badParameter, checkParameters, LIST_PARAMETERS, type Parameters, SORTS } from "./parameters.js";

/** A request for a page of a list. Every spelling of one request gives the same value. */
export interface ListRequest {
  filter: Query;
  /** What each parameter other than `vendor` and `product` adds to the filter. */
  conditions: ReadonlyMap<string, Query>;
  /** The `vendor` and `product` parameters, if either was given. */
  name: AskedName | undefined;
  purl: AskedPackage | undefined;
  /** Whether to name the matching advisories that have no CVE. */
  withAdvisories: boolean;
  sort: (typeof SORTS)[number];
  page: number;
  limit: number;
  /** The filters as understood, for the reply to repeat. */
  understood: Record<string, Understood>;
}

export interface AskedPackage {
  typed: string;
  normal: string;
}

export interface RequestContext {
  /** Null where relative dates are not allowed. */
  now: number | null;
  gangSlug: (name: string) => string;
  /** Only for a live request: whether a page set is sound must not depend on the records. */
  correctGang?: (name: string) => string | undefined;
}

type Understood = string | boolean | string[];
type Filter = { understood: Understood; query?: Query };
type FilterReader = (text: string, context: RequestContext & { list: ListName }) => Filter;

const FILTERS: Record<string, FilterReader> = {
  q: (text, { list, now, correctGang }) => {
    const parameters = Object.keys(LIST_PARAMETERS[list].shape).filter((name) => name !== "q" && name in FILTERS);
    const query = parseQuery(text, { fields: list === "cves", now, parameters, correctGang });
    return { understood: formatQuery(query), query };
  },
  vendor: (text) => ({ understood: readName("vendor", text) }),
  product: (text) => ({ understood: readName("product", text) }),
  purl: (text) => exactly("purl", text, readPurl(text), "is not a package URL, such as pkg:npm/lodash"),
  malicious: (text) => ({ understood: text === "true", query: facetTerm("malicious", text) }),
  severity: (text) => anyOf("severity", text, readSeverity),
  kev: (text) => ({ understood: text === "true", query: facetTerm("kev", text) }),
  exploit: (text) => ({ understood: text === "true", query: facetTerm("exploit", text) }),
  since: (text) => after("since", "published", text),
  until: readUntil,
  changed_since: (text) => after("changed_since", "changed", text),
  cve: (text) => exactly("cve", text, normaliseCveId(text), "is not a CVE id, such as CVE-2024-3094"),
  gang: readGangs,
  country: (text) => anyOf("country", countryCode(text) ?? text, readCountry),
  sector: (text) => exactly("sector", text, nameKey(text) ? tidy(text) : null, "has no letter or digit"),
  domain: readDomains,
  source: (text) => anyOf("source", text, tidy),
};

/** Throws invalid_parameter or invalid_query for a request that has no answer. */
export function readListRequest(list: ListName, parameters: Parameters, context: RequestContext): ListRequest {
  const { page = 1, limit = DEFAULT_PAGE_LIMIT, ...given } = checkParameters(LIST_PARAMETERS[list], parameters);
  const understood: Record<string, Understood> = {};
  const conditions = new Map<string, Query>();
  for (const [parameter, value] of Object.entries(given)) {
    const filter = FILTERS[parameter]?.(String(value), { ...context, list });
    if (filter) understood[parameter] = filter.understood;
    if (filter?.query) conditions.set(parameter, filter.query);
  }
  const sort = SORTS.find((name) => "sort" in given && name === given.sort) ?? "published";
  if (sort !== "published") understood.sort = sort;
  const [vendor, product] = [understood.vendor?.toString(), understood.product?.toString()];
  const name = vendor === undefined && product === undefined ? undefined : { vendor, product };
  const named: Query[] = name ? [{ kind: "name", name, label: "" }] : [];
  const filter = combine("and", [...named, ...conditions.values()]);
  const purl = "purl" in given && given.purl ? { typed: given.purl, normal: String(understood.purl) } : undefined;
  const withAdvisories = "with_advisories" in given && given.with_advisories === true;
  return {
    filter,
    conditions,
    name,
    purl,
    withAdvisories,
    sort,
    page,
    limit: Math.min(limit, MAX_PAGE_LIMIT),
    understood,
  };
}

/** One domain is repeated as a string, and a URL may hold a comma of its own. */
function readDomains(text: string): Filter {
  const problem = "is not a domain or a URL, such as example.com";
  const items = text.split(",").filter((item) => item.trim() !== "");
  const isOne = normaliseDomain(text) !== null && (items.length === 1 || items.some((item) => !normaliseDomain(item)));
  if (isOne || !text.includes(",")) return exactly("domain", text, normaliseDomain(text), problem);
  const { understood, query } = anyOf("domain", text, (item) =>
    String(exactly("domain", item, normaliseDomain(item), problem).understood),
  );
  return { understood: Array.isArray(understood) && understood.length === 1 ? String(understood) : understood, query };
}

/** A distribution's package is asked for as advisories name it: `rhel` is `redhat`, and Debian's go by their source. */
function readPurl(text: string): string | null {
  const purl = parsePurl(text);
  const distribution = findDistribution(readPurlDistro(text.trim())?.name ?? "");
  if (!purl || !distribution) return normalisePurl(text);
  const source =
    distribution.namesSources && /^[\w.+-]+?(?=@|$|-[^-]+-[^-]+\.src\.rpm$)/.exec(purl.qualifiers?.upstream ?? "");
  return normalisePurl(
    `pkg:${distribution.type}/${distribution.name}/${encodeURIComponent(source ? source[0] : purl.name)}`,
  );
}

function readName(parameter: string, text: string): string {
  const name = tidy(text);
  if (nameKey(name) === "") throw badParameter(parameter, text, "has no letter or digit; give a name or leave it out");
  return name;
}

/** A list may watch for gangs that have not appeared yet, so only a lone name is taken for a typo. */
function readGangs(text: string, { gangSlug, correctGang }: RequestContext): Filter {
  const meant = text.includes(",") ? undefined : correctGang?.(text);
  if (meant !== undefined) throw badParameter("gang", text, `is no gang of this feed; did you mean ${meant}?`);
  return anyOf("gang", text, gangSlug);
}

function readSeverity(text: string): string {
  const severity = SEVERITIES.find((name) => tidy(name) === tidy(text));
  if (severity) return severity;
  throw badParameter("severity", text, `is not one of ${SEVERITIES.join(", ")}${didYouMean(text, SEVERITIES)}`);
}

function readCountry(text: string): string {
  const code = countryCode(text);
  if (code !== null) return code;
  const near = nearestCountry(text);
  throw badParameter("country", text, `is not a country's code or name${near ? `; did you mean ${near}?` : ""}`);
}

function anyOf(facet: Facet, text: string, read: (item: string) => string): Filter {
  const items = text.split(",").filter((item) => item.trim() !== "");
  if (items.length === 0) throw badParameter(facet, text, "lists nothing; give a value or leave it out");
  const values = sortedSet(items.map((item) => read(item.trim())));
  return {
    understood: values,
    query: combine(
      "or",
      values.map((value) => facetTerm(facet, value)),
    ),
  };
}

function exactly(facet: Facet, text: string, value: string | null, problem: string): Filter {
  if (value === null) throw badParameter(facet, text, problem);
  return { understood: value, query: facetTerm(facet, value) };
}

function after(parameter: string, column: "published" | "changed", given: string): Filter {
  const { time, isDate, understood } = readTime(parameter, given);
  const label = `${column}:${isDate ? ">=" : ">"}${understood}`;
  return { understood, query: { kind: "range", column, min: isDate ? time : time + 1, max: Infinity, label } };
}

function readUntil(given: string): Filter {
  const { time, isDate, understood } = readTime("until", given);
  const max = isDate ? time + DAY_MS - 1 : time;
  return {
    understood,
    query: { kind: "range", column: "published", min: -Infinity, max, label: `published:<=${understood}` },
  };
}

function readTime(parameter: string, given: string): { time: number; isDate: boolean; understood: string } {
  // A plus that was not escaped in the URL arrives as a space.
  const text = given.trim().replace(/(?<=[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?) (?=\d\d(?::?\d\d)?$)/i, "+");
  const time = parseTime(text);
  if (time === null) {
    throw badParameter(parameter, given, "is not a date or time, such as 2024-03-29 or 2024-03-29T12:00:00Z");
  }
  const isDate = /^\d{4}-\d\d-\d\d$/.test(text);
  return { time, isDate, understood: isDate ? text : formatTime(time) };
}
