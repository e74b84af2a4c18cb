import type { Query } from "../protocol.js";

/** An address such as `#/cves?kev=true` or `#/cves/CVE-2024-3094`. The front page has an empty section. */
export interface Route {
  section: string;
  id: string;
  query: Query;
}

export function parseRoute(hash: string): Route {
  const [, section = "", id = "", query = ""] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  return { section, id: decode(id).trim(), query: parseQuery(query) };
}

/** Leaves out empty values, as the API does. */
export function parseQuery(text: string): Query {
  const pairs = [...new URLSearchParams(text)].map(([name, value]): [string, string] => [name, value.trim()]);
  return Object.fromEntries(pairs.filter(([name, value]) => name !== "_" && value !== ""));
}

/** Leaves out the empty values. */
export function withQuery(path: string, query: Query): string {
  const text = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== "")).toString();
  return text === "" ? path : `${path}?${text}`;
}

export function listHref(list: string, query: Query = {}): string {
  return withQuery(`#/${list}`, query);
}

export function recordHref(list: string, id: string): string {
  return `#/${list}/${encodeURIComponent(id)}`;
}

/** An account page that leads back to the view at `hash`. */
export function accountHref(page: "sign-in" | "sign-up", hash: string): string {
  return withQuery(`account/${page}`, { next: `/${hash}` });
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
