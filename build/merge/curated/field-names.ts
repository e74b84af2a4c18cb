import { headingKey } from "../../formats/csv.js";
import { nearest, quote } from "../../records/text.js";

/** Other names that people give a field. One counts only where the record has no field of that very name. */
const SYNONYMS = new Map<string, string[]>([
  ["id", ["cve", "cve id", "advisory id"]],
  ["cves", ["cve", "cve id", "cve ids"]],
  ["cwes", ["cwe"]],
  ["cpes", ["cpe"]],
  ["published_at", ["published", "date", "date published", "published date", "publication date"]],
  ["modified_at", ["modified", "updated", "updated at", "last modified"]],
  ["occurred_at", ["occurred", "breach date"]],
  ["organisation", ["organization", "company"]],
  ["victim", ["organisation", "organization", "company"]],
  ["gang", ["group"]],
  ["sector", ["industry"]],
  ["domain", ["website"]],
  ["url", ["link"]],
  ["references", ["reference", "links", "url", "link"]],
  ["versionRange", ["version", "versions", "affected versions"]],
  ["summary", ["description"]],
  ["description", ["summary"]],
  ["aliases", ["alias"]],
]);

export function listSynonyms(field: string): string[] {
  return SYNONYMS.get(field) ?? [];
}

export function namesField(written: string, field: string): boolean {
  return [field, ...listSynonyms(field)].some((name) => headingKey(name) === headingKey(written));
}

/** Gives the field that a key names, in any case or spacing. */
export function fieldFinder(fields: string[]): (written: string) => string | undefined {
  const byKey = new Map<string, string>();
  for (const field of fields) for (const name of listSynonyms(field)) byKey.set(headingKey(name), field);
  for (const field of fields) byKey.set(headingKey(field), field).set(field, field);
  return (written) => byKey.get(written) ?? byKey.get(headingKey(written));
}

export function describeUnknownField(written: string, fields: string[]): string {
  const repeated = fieldFinder(fields)(written);
  if (repeated !== undefined) return `${quote(written)} gives the field ${repeated} a second time; keep one`;
  if (/^cvss/i.test(written) && fields.includes("cvss_vectors")) {
    return `unknown field ${quote(written)}; an advisory takes no score, so give severity or cvss_vectors`;
  }
  const suggestion = nearest(written, fields);
  const advice = suggestion === undefined ? `the fields are ${fields.join(", ")}` : `did you mean ${suggestion}?`;
  return `unknown field ${quote(written)}; ${advice}`;
}
