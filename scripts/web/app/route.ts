import { describeError } from "../../../build/errors.js";
import { readParameters } from "../../../build/replies/query-string.js";
import type { Query } from "../protocol.js";
import { withQuery } from "../shared/address.js";

/** An address such as `#/cves?kev=true` or `#/cves/CVE-2024-3094`. The front page has an empty section. */
export interface Route {
  section: string;
  id: string;
  query: Query;
  /** Why the parameters cannot be read. `query` is then empty. */
  fault?: string;
}

export function parseRoute(hash: string): Route {
  const [, section = "", id = "", query = ""] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(hash) ?? [];
  const place = { section, id: decode(id).trim() };
  try {
    return { ...place, query: readParameters(query) };
  } catch (error) {
    return { ...place, query: {}, fault: describeError(error) };
  }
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
