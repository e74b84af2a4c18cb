import { distance } from "fastest-levenshtein";
import type { Aliases } from "../../records/aliases.js";
import { gangKey } from "../../records/gangs.js";
import { didYouMean, quote } from "../../records/text.js";
import { FIELD_NAMES, readTerm } from "./fields.js";
import type { QueryOptions } from "./tree.js";

// Text that was plainly meant as a filter. Searching for its words would give a wrong list and no error. It is
// refused, with the spelling that was probably meant.

/** What people call each field, without `_`, `-` and `.`. */
const OTHER_NAMES: Record<string, string[]> = {
  id: ["cve", "cveid"],
  vendor: ["manufacturer", "vendorproject", "vendorname"],
  product: ["software", "productname"],
  severity: ["sev", "baseseverity"],
  cvss: ["score", "cvssscore", "basescore"],
  epss: ["epssscore"],
  kev: ["exploited", "knownexploited", "isexploited", "iskev", "cisa", "cisakev"],
  exploit: ["poc", "hasexploit"],
  patch: ["fix", "fixed", "patched", "patchstatus"],
  cwe: ["weakness", "cweid"],
  gang: ["group", "actor"],
  published: ["date", "year", "since", "publishedat"],
  modified: ["updated", "modifiedat", "lastmodified"],
  kev_added: ["added", "dateadded", "kevdate"],
  description: ["desc", "summary"],
};
const FIELDS_BY_NAME = new Map(
  FIELD_NAMES.flatMap((field) => [nameKey(field), ...(OTHER_NAMES[field] ?? [])].map((name) => [name, field] as const)),
);
/** These take any text, so a value is no sign that the field was meant: `group=admin` is a piece of a URL. */
const FREE_TEXT_FIELDS = ["vendor", "product", "gang", "title", "description", "source"];

/** A name, an operator of any language, and a value. Neither `std::string` nor `https://` has an operator. */
export const FILTER_LIKE =
  /([!+]|--?)?([a-z][\w.-]*)(\s*)(!=|<>|[<>]=?|[≠≤≥~：]|==?|:(?![:/\\])(?:[<>]=?)?)\s*([^\s()"“”„,]*)/iy;
/** A filter run on to the value or word before it, as in `vendor=acme&product=gate`. */
const JOINED_FILTER = /([,;&|+])-?([a-z_]+)(?::(?![:/\\])|[<>=]|!=)/gi;
const OPERATORS: Record<string, string> = { "≤": "<=", "≥": ">=", "=": ":", "==": ":", "~": ":", "：": ":" };
const NEGATIONS = ["!=", "<>", "≠"];
const AS_TEXT = "To search for such text, put it in quotes";

function nameKey(name: string): string {
  return name.toLowerCase().replace(/[_.-]/g, "");
}

/** One letter wrong, or two swapped, but not the first: `lang` is not `gang`. */
function isMisspelling(typed: string, name: string): boolean {
  if (typed[0] !== name[0] || Math.min(typed.length, name.length) < 3) return false;
  const edits = distance(typed, name);
  return edits <= 1 || (edits === 2 && [...typed].sort().join() === [...name].sort().join());
}

/** The field that a name such as `kev-added`, `cvss3`, `exploited` or `vendr` stands for. */
function findField(typed: string): string | undefined {
  const name = nameKey(typed).replace(/^(cvss|epss)v?\d+/, "$1");
  return FIELDS_BY_NAME.get(name) ?? FIELD_NAMES.find((field) => isMisspelling(name, nameKey(field)));
}

/** The field at the end of `affected.vendor` or `cvss-severity`. `Session-Id` is a header. */
function findQualifiedField(typed: string): string | undefined {
  const last = /^\w+[.-](\w+)$/.exec(typed)?.[1]?.toLowerCase();
  return FIELD_NAMES.find((field) => field === last && field !== "id");
}

function takes(field: string, text: string): boolean {
  try {
    readTerm(field, { position: 0, comparison: "", text }, { fields: true, now: 0 });
    return true;
  } catch {
    return false;
  }
}

/** What is wrong with a match of FILTER_LIKE that does not open a field. Undefined if it is ordinary text. */
export function explainFilter(match: RegExpExecArray, options: QueryOptions): string | undefined {
  const [whole, sign = "", typed = "", , operator = "", value = ""] = match;
  const isWord = sign === "" && /^[a-z_]+$/i.test(typed);
  const compares = /[<>≤≥]/.test(operator);
  // `id=5` in a URL and `log4j:log4j-core` are text, but `colour:red` and `log4j<2.15` must not pass for no result.
  // A colon with a space after it is prose, as in "ASMFC: Atlantic States".
  const isSurelyFilter = isWord ? compares || whole === `${typed}:${value}` : compares && /^\d/.test(value);
  if (!options.fields) {
    const parameter = options.parameters?.find((name) => nameKey(name) === nameKey(typed));
    if (!isSurelyFilter && parameter === undefined) return undefined;
    const advice = parameter === undefined ? "" : `; give ${parameter} as a parameter of its own`;
    return `${quote(typed)} is not a field; this list's q takes only words, phrases and operators${advice}. ${AS_TEXT}`;
  }
  const field = findField(typed) ?? (operator.startsWith("=") ? undefined : findQualifiedField(typed));
  if (field === undefined) {
    const advice = didYouMean(typed, FIELD_NAMES) || `; the fields are ${FIELD_NAMES.join(", ")}.`;
    return isSurelyFilter ? `${quote(typed)} is not a field${advice} ${AS_TEXT}` : undefined;
  }
  const isExact = typed.toLowerCase() === field;
  const fitsField = FREE_TEXT_FIELDS.includes(field)
    ? isMisspelling(nameKey(typed), field)
    : takes(field, value) || value === "";
  if (operator.startsWith("=") && !isExact && !fitsField) return undefined;
  const negates = NEGATIONS.includes(operator) !== (sign === "!");
  const meantOperator = NEGATIONS.includes(operator) ? ":" : (OPERATORS[operator] ?? operator);
  const meant = quote(`${negates ? "-" : ""}${field}${meantOperator}${value}`);
  if (isExact) return `${quote(match[0])} is not how a filter is written; write ${meant}. ${AS_TEXT}`;
  return `${quote(typed)} is not a field; did you mean ${field}? Write ${meant}. ${AS_TEXT}`;
}

/** What is wrong with a word that has no quotes, be it a field's value or bare. Undefined if nothing is. */
export function explainWord(word: string, field: string | null): string | undefined {
  const mayBeUrl = (field === null ? /[/?=]/ : /[/?]/).test(word);
  for (const [, joint = "", name = ""] of mayBeUrl ? [] : word.matchAll(JOINED_FILTER)) {
    if (FIELD_NAMES.includes(name.toLowerCase())) {
      return `${quote(word)} runs on into the filter ${name}; put a space in place of the ${quote(joint)}. ${AS_TEXT}`;
    }
  }
  if (field === null) {
    const joinsIds = /^(?:cve-\d+-\d+[,;|]?){2,}$/i.test(word);
    return joinsIds ? `${quote(word)} is read as one word; put a space between the ids` : undefined;
  }
  if (!FREE_TEXT_FIELDS.includes(field)) return undefined;
  if (/^[!-]=?[\p{L}\p{N}]/u.test(word)) {
    return `${quote(word)} does not negate; write ${quote(`-${field}:${word.replace(/^[!-]=?/, "")}`)}. ${AS_TEXT}`;
  }
  if (/^['‘][^'’]*$/.test(word)) return `single quotes do not hold words together; write ${field}:"two words"`;
  if (/.\|./.test(word)) return `"|" does not mean OR; write ${quote(`${field}:${word.replaceAll("|", ",")}`)}`;
  return undefined;
}

/** Whether a match of FILTER_LIKE, found where a field's value should stand, is the next filter. */
export function opensFilter([, , typed = "", gap = ""]: RegExpExecArray): boolean {
  const field = findField(typed);
  return gap === "" && field !== undefined && (nameKey(typed) === nameKey(field) || isMisspelling(typed, field));
}

/** Gives the slug of the gang that a name misspells. A known name gives nothing, and so does one that is near none. */
export function gangCorrector(gangs: Aliases["gangs"]): (name: string) => string | undefined {
  const slugs = new Map(
    gangs.flatMap(({ slug, names }) => [slug, ...names].map((name) => [gangKey(name), slug] as const)),
  );
  return (name) => {
    const key = gangKey(name);
    return slugs.has(key) ? undefined : [...slugs].find(([known]) => isMisspelling(key, known))?.[1];
  };
}
