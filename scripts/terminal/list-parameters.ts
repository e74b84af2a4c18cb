import { FIELD_NAMES } from "../../build/catalogue/query/fields.js";
import { dateInterval } from "../../build/catalogue/query/intervals.js";
import { SealfeedError } from "../../build/errors.js";
import { nearest, quote } from "../../build/records/text.js";
import { formatTime, parseDuration, parseTime } from "../../build/records/time.js";
import { badParameter, formatParameters, LIST_PARAMETERS, type Parameters } from "../../build/replies/parameters.js";
import { readParameters } from "../../build/replies/query-string.js";
import type { ListName } from "../../build/trust/release.js";
import { note } from "./output.js";

// The NAME=VALUE arguments of `search`, `stats` and `export`.

const PAIR = /^(\w+)=(.*\S.*)$/s;
const TIMES = ["since", "until", "changed_since"];
const OPERATOR = /^(?:and|or|not|&&|\|\||[()])$/i;
/** As in `vendor=fortinet cvss>=9`, given as one argument. */
const FURTHER_FIELD = /\s\S*\w[:<>=]/;

/** The API's parameters, from arguments and from the options that stand for some. */
export function readPairs(pairs: readonly string[], options: Parameters = {}): Record<string, string> {
  const given = new URLSearchParams(formatParameters(options));
  for (const pair of pairs) {
    const [, name, value] = PAIR.exec(pair) ?? [];
    if (name === undefined || value === undefined) {
      throw new SealfeedError("usage", `${quote(pair)} is not NAME=VALUE, such as kev=true; a query goes after q=`);
    }
    given.append(name, TIMES.includes(name) ? resolveAge(name, value.trim()) : value);
  }
  return readParameters(given.toString());
}

/** Tells a search's parameters from the words of its query, which may hold `=` too. */
export function splitSearch(list: ListName, args: readonly string[]): { words: string[]; pairs: string[] } {
  const known = Object.keys(LIST_PARAMETERS[list].shape);
  const isPair = (arg: string, at: number): boolean => {
    const [, name] = /^(\w+)=/.exec(arg) ?? [];
    if (name === undefined) return false;
    if (list === "cves" && FIELD_NAMES.includes(name)) {
      const isOperand = [args[at - 1], args[at + 1]].some((word) => OPERATOR.test(word ?? ""));
      return known.includes(name) && !isOperand && !FURTHER_FIELD.test(arg);
    }
    // A misspelt parameter gets its error. As a word, it would find nothing.
    return known.includes(name) || (name.length > 3 && nearest(name, known) !== undefined);
  };
  return { words: args.filter((arg, at) => !isPair(arg, at)), pairs: args.filter(isPair) };
}

/** Days and weeks go back to the start of a day, as they do in a query. */
function resolveAge(name: string, text: string): string {
  if (parseTime(text) !== null) return text;
  const age = parseDuration(text);
  if (age === null) throw badParameter(name, text, "is not a date, time or age, such as 2024-03-29, 12h, 7d or 4w");
  if (/m$/i.test(text)) note(`${name}=${text} is in minutes; for months, give days or weeks`);
  const day = dateInterval(text, Date.now());
  return typeof day === "string" ? formatTime(Date.now() - age) : day.label;
}
