// Apart from the parameters' schemas, since the web pages read their addresses with it.
import { SealfeedError } from "../errors.js";
import { quote } from "../records/text.js";

/** These take a comma list, so repeating one adds to it. */
export const COMMA_LISTS = new Set(["severity", "country", "source", "gang", "domain"]);

/** Reads a query string, with or without its `?`. Leaves out empty values and the cache-buster `_`. */
export function readParameters(queryString: string): Record<string, string> {
  const values = new Map<string, string>();
  for (const [name, raw] of new URLSearchParams(queryString)) {
    const value = raw.trim();
    if (name === "_" || value === "") continue;
    const earlier = values.get(name);
    if (earlier !== undefined && earlier !== value && !COMMA_LISTS.has(name)) {
      throw new SealfeedError("invalid_parameter", `the parameter ${quote(name)} is given twice; give it once`);
    }
    values.set(name, earlier === undefined || earlier === value ? raw : `${earlier},${value}`);
  }
  return Object.fromEntries(values);
}
