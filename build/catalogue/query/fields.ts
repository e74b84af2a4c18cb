import type { Column, Facet } from "../../index/documents.js";
import type { TextField } from "../../index/positions.js";
import { JOINTS, tokenise } from "../../index/tokens.js";
import { normaliseCveId } from "../../records/ids.js";
import { nameKey } from "../../records/names.js";
import { PATCH_STATUSES } from "../../records/schemas.js";
import { SEVERITIES } from "../../records/severities.js";
import { VULNERABILITY_SOURCES } from "../../records/source-names.js";
import { cleanLine, didYouMean, fold, nearest, quote } from "../../records/text.js";
import { dateInterval, type Interval, scoreInterval } from "./intervals.js";
import { combine, type Query, type QueryOptions, queryError, type Term } from "./tree.js";

// What each field of the query language makes of its value.

export interface Value {
  position: number;
  /** `<`, `<=`, `>`, `>=`, or empty. */
  comparison: string;
  text: string;
}

type Reader = (value: Value, options: QueryOptions) => Query;

const KNOWN_SOURCES = ["curated", ...VULNERABILITY_SOURCES];
const BOOLEANS = new Map(
  Object.entries({ true: "true", 1: "true", yes: "true", false: "false", 0: "false", no: "false" }),
);
/** From the least to the most severe. UNKNOWN is a missing score, and so satisfies no comparison. */
const SEVERITY_SCALE = SEVERITIES.filter((severity) => severity !== "UNKNOWN")
  .map(fold)
  .reverse();

const FIELDS: Record<string, Reader> = {
  id: plain(readId),
  vendor: plain((value) => readName("vendor", value)),
  product: plain((value) => readName("product", value)),
  severity: readSeverity,
  cvss: (value) => readRange("cvss", value, (text) => scoreInterval(text, 10)),
  epss: (value) => readRange("epss", value, (text) => scoreInterval(text, 1)),
  kev: flag("kev"),
  exploit: flag("exploit"),
  ransomware: flag("ransomware"),
  patch: plain((value) => facetTerm("patch", oneOf(value, PATCH_STATUSES))),
  cwe: plain(readCwe),
  gang: plain(readGang),
  published: date("published"),
  modified: date("modified"),
  kev_added: date("kev_added"),
  changed: date("changed"),
  status: plain((value) => facetTerm("status", oneOf(value, ["published", "rejected"]))),
  title: plain((value) => readText("title", value)),
  description: plain((value) => readText("description", value)),
  source: plain(readSource),
};

export const FIELD_NAMES = Object.keys(FIELDS);

export function readTerm(field: string | null, value: Value, options: QueryOptions): Query {
  const read = field === null ? undefined : FIELDS[field];
  if (read) return read(value, options);
  const id = options.fields ? normaliseCveId(value.text.replace(/[,;.]+$/, "")) : null;
  return id === null ? readText(null, value) : { kind: "id", id, label: id };
}

export function facetTerm(facet: Facet, value: string): Term {
  return { kind: "facet", facet, value, label: `${facet}:${quoted(value)}` };
}

/** A name or value in the one spelling that replies repeat. */
export function tidy(text: string): string {
  return cleanLine(fold(text));
}

function quoted(text: string): string {
  const isPlain = /^[\p{L}\p{N}.][\p{L}\p{N}.+#_*-]*$/u.test(text) && !/^(?:and|or|not)$/.test(text);
  return isPlain ? text : `"${text}"`;
}

function wrong(value: Value, problem: string): Error {
  return queryError(`${quote(value.comparison + value.text)} ${problem}`, value.position);
}

function plain(read: Reader): Reader {
  return (value, options) => {
    if (value.comparison !== "") throw wrong(value, "is a comparison, which only scores, dates and severity take");
    return read(value, options);
  };
}

function oneOf(value: Value, choices: readonly string[]): string {
  const choice = fold(value.text.trim());
  if (choices.includes(choice)) return choice;
  throw wrong(value, `is not one of ${choices.join(", ")}${didYouMean(choice, choices)}`);
}

function flag(facet: Facet): Reader {
  return plain((value) => facetTerm(facet, BOOLEANS.get(fold(value.text)) ?? oneOf(value, ["true", "false"])));
}

function date(column: Column): Reader {
  return (value, { now }) => readRange(column, value, (text) => dateInterval(text, now));
}

function readText(field: TextField | null, value: Value): Term {
  const text = cleanLine(value.text);
  const tokens = tokenise(text);
  if (tokens.length === 0) throw wrong(value, "has no letter or digit to search for");
  if (/^[^\s]*\*[\p{L}\p{N}][^\s]*$/u.test(text)) throw wrong(value, "has a * that is not at the end of a word");
  // In `CVE-2024-*` the last word is whole, and anything may follow it.
  const prefix = /[\p{L}\p{N}\p{M}+#]\*+$/u.test(text);
  const spelt = tokens
    .map(({ word, joint }) => JOINTS[joint] + word)
    .join("")
    .trim();
  if (prefix && spelt.length < 2) throw wrong(value, "is too short; a prefix needs two characters or more");
  const label = `${field === null ? "" : `${field}:`}${quoted(spelt)}${prefix ? "*" : ""}`;
  return { kind: "text", tokens, prefix, field, label };
}

function readId(value: Value): Term {
  const id = normaliseCveId(value.text);
  if (id !== null) return { kind: "id", id, label: id };
  if (/^(?:cve|[\d*-])/i.test(value.text)) return readText("id", value);
  throw wrong(value, "is not a CVE id, such as CVE-2024-3094, or the start of one, such as CVE-2024-*");
}

function readName(field: "vendor" | "product", value: Value): Term {
  const name = tidy(value.text);
  if (name === "*") return { kind: "facet", facet: "has", value: field, label: `${field}:*` };
  if (nameKey(name) === "") throw wrong(value, `is no ${field}'s name: it has no letter or digit`);
  return { kind: "name", name: { [field]: name }, label: `${field}:${quoted(name)}` };
}

function readGang(value: Value, { correctGang }: QueryOptions): Term {
  const meant = correctGang?.(value.text);
  if (meant !== undefined) throw wrong(value, `is no gang of this feed; did you mean ${meant}?`);
  return facetTerm("gang", tidy(value.text));
}

function readCwe(value: Value): Term {
  const number = /^(?:cwe[-\s]?)?0*(\d{1,6})$/i.exec(value.text.trim())?.[1];
  if (number === undefined) throw wrong(value, "is not a weakness, such as CWE-79 or 79");
  return facetTerm("cwe", `cwe-${number}`);
}

/** A mirror may hold sources that this version does not know, so only a likely slip is refused. */
function readSource(value: Value): Term {
  const source = tidy(value.text);
  return facetTerm("source", nearest(source, KNOWN_SOURCES) === undefined ? source : oneOf(value, KNOWN_SOURCES));
}

function readSeverity(value: Value): Query {
  if (value.comparison === "" && !value.text.includes("..")) {
    return facetTerm("severity", oneOf(value, SEVERITIES.map(fold)));
  }
  const { min, max } = readBounds(value, (text) => {
    const step = SEVERITY_SCALE.indexOf(oneOf({ ...value, comparison: "", text }, SEVERITY_SCALE));
    return { first: step, last: step, step: 1, label: text };
  });
  const chosen = SEVERITY_SCALE.filter((_, step) => step >= min && step <= max);
  if (chosen.length === 0) throw wrong(value, "leaves no severity");
  return combine(
    "or",
    chosen.map((severity) => facetTerm("severity", severity)),
  );
}

/** A string in place of an interval says what is wrong with the text. */
type IntervalReader = (text: string) => Interval | string;

function readRange(column: Column, value: Value, read: IntervalReader): Term {
  const { min, max, label } = readBounds(value, read);
  return { kind: "range", column, min, max, label: `${column}:${label}` };
}

function readBounds(value: Value, read: IntervalReader): { min: number; max: number; label: string } {
  const intervalOf = (text: string): Interval => {
    const interval = read(text.trim());
    if (typeof interval === "string") throw wrong({ ...value, comparison: "", text }, interval);
    return interval;
  };
  const [from = "", to, ...rest] = value.text.split("..");
  if (to === undefined) return compared(value.comparison, intervalOf(from));
  if (value.comparison !== "" || rest.length > 0) throw wrong(value, "is not a range, such as 7..8.9");
  const [low, high] = [from, to].map((text) => (text === "" || text === "*" ? undefined : intervalOf(text)));
  const bounds = { min: low?.first ?? -Infinity, max: high?.last ?? Infinity };
  if (bounds.min > bounds.max) throw wrong(value, "ends before it starts; put the lower bound first");
  return { ...bounds, label: `${low?.label ?? "*"}..${high?.label ?? "*"}` };
}

function compared(comparison: string, interval: Interval): { min: number; max: number; label: string } {
  const { first, last, step, label, isRelative } = interval;
  // `30d` and `>30d` both mean within the last 30 days.
  const sign = isRelative && (comparison === "" || comparison === ">") ? ">=" : comparison;
  const min = { ">": last + step, ">=": first, "": first }[sign] ?? -Infinity;
  const max = { "<": first - step, "<=": last, "": last }[sign] ?? Infinity;
  return { min, max, label: sign + label };
}
