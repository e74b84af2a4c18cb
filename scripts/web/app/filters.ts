// How a click changes a list's parameters. Every change keeps the other filters, and leads to the first page.
import { compareText } from "../../../build/records/text.js";
import { COMMA_LISTS } from "../../../build/replies/query-string.js";
import type { Query } from "../protocol.js";

const NOT_FILTERS = ["page", "limit", "sort"];

export function omit(query: Query, ...names: string[]): Query {
  return Object.fromEntries(Object.entries(query).filter(([name]) => !names.includes(name)));
}

/** The parameters that decide which records are in a list. */
export function pickFilters(query: Query): Query {
  return omit(query, ...NOT_FILTERS);
}

/** An empty value removes its parameter. */
export function change(query: Query, changes: Query): Query {
  return Object.fromEntries(Object.entries({ ...omit(query, "page"), ...changes }).filter(([, value]) => value !== ""));
}

export function takesSeveral(name: string): boolean {
  return COMMA_LISTS.has(name);
}

export function listValues(query: Query, name: string): string[] {
  const given = query[name] ?? "";
  return (takesSeveral(name) ? given.split(",") : [given]).map((value) => value.trim()).filter(Boolean);
}

export function isChosen(query: Query, name: string, value: string): boolean {
  return listValues(query, name).some((chosen) => isSame(chosen, value));
}

/** Chooses a value, or lets go of one that is chosen. */
export function toggle(query: Query, name: string, value: string): Query {
  const others = takesSeveral(name) ? listValues(query, name).filter((chosen) => !isSame(chosen, value)) : [];
  return change(query, { [name]: (isChosen(query, name, value) ? others : [...others, value]).join(",") });
}

/** Adds a term to `q`. AND binds more tightly than OR, so `a OR b` is first put in parentheses. */
export function addTerm(query: Query, term: string): Query {
  const q = query.q ?? "";
  if (/\bor\b|\|\|/i.test(q)) return change(query, { q: `(${q}) ${term}` });
  return change(query, ` ${q}`.endsWith(` ${term}`) ? {} : { q: `${q} ${term}`.trim() });
}

/** The address's filters in the one spelling that a reply repeats, so that Germany and DE are one country. */
export function respell(query: Query, understood: Record<string, unknown>): Query {
  const names = ["country", "gang", "since", "until"].filter((name) => name in query && name in understood);
  return { ...query, ...Object.fromEntries(names.map((name) => [name, String(understood[name])])) };
}

/** The filters that are not about a vendor or a product. `understood` is `q` as a reply repeats it. */
export function dropNames(query: Query, understood: string): Query {
  const conditions = [""];
  let depth = 0;
  for (const token of understood.match(/"[^"]*"| AND |./g) ?? []) {
    depth += Number(token === "(") - Number(token === ")");
    conditions.push(token === " AND " && depth === 0 ? "" : conditions.pop() + token);
  }
  const others = conditions.filter((condition) => !/\b(?:vendor|product):/.test(condition));
  return change(query, { vendor: "", product: "", q: others.join(" ") });
}

/** The part of a span of days that the list's own dates allow. */
export function narrowDates(query: Query, span: { since: string; until: string }): Query {
  const { since = "", until = "" } = query;
  return change(query, {
    since: compareText(since, span.since) > 0 ? since : span.since,
    until: until !== "" && compareText(until.slice(0, 10), span.until) <= 0 ? until : span.until,
  });
}

function isSame(a: string, b: string): boolean {
  return a.toLowerCase() === b.toLowerCase();
}
