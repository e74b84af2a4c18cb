import { headingKey } from "../../formats/csv.js";
import { namesHiddenService } from "../../records/contacts.js";
import { countryCode, nearestCountry } from "../../records/countries.js";
import { readDate } from "../../records/dates.js";
import { normaliseDomain } from "../../records/host-names.js";
import { GANG_SLUG, normaliseCveId, RECORD_ID } from "../../records/ids.js";
import { SEVERITIES } from "../../records/severities.js";
import { cleanLine, cleanLink } from "../../records/text.js";
import { choice, listField, Refusal, scalar } from "./shapes.js";

// The kinds of single value that curated records hold, each read as people write it.

const YES = ["true", "yes", "y", "1", "x", "on", "evet", "dogru"];
const NO = ["false", "no", "n", "0", "off", "hayir", "yanlis"];
const UNKNOWN = /^(?:unknown|none|tbd|bilinmiyor|\?)$/i;
const WINDOWS_DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)/i;
const MAX_COUNT = 1e14;
const HIDDEN_SERVICE = new Refusal("names a hidden service; leak-site links are never published, so take it out");

/** A separator that a link may also hold counts only before the next link. */
export const LINK_SEPARATOR = /[,;|]?\s+[,;|]?|[,;|](?=https?:|$)/i;

function readText(value: string): string | Refusal {
  if (value === "") return new Refusal("is empty");
  return namesHiddenService(value) ? HIDDEN_SERVICE : value;
}

export const text = scalar(readText);
export const line = scalar((value) => readText(cleanLine(value)));
/** Editors see an unquoted 1.10 as a number. */
export const version = line.meta({ type: ["string", "number"] });

export const flag = scalar(
  (value) => {
    const word = headingKey(value);
    return YES.includes(word) || NO.includes(word) ? YES.includes(word) : new Refusal("is neither true nor false");
  },
  { type: "boolean" },
);

export const date = scalar((value) => {
  const time = readDate(value);
  if (time !== null) return time;
  const [dayFirst, monthFirst] = [readDate(value, "day-first"), readDate(value, "month-first")];
  if (dayFirst === null || monthFirst === null) return new Refusal("is not a date; write it as 2024-03-29");
  return new Refusal(`could be ${dayFirst.slice(0, 10)} or ${monthFirst.slice(0, 10)}; write the one that you mean`);
});

export const severity = choice(SEVERITIES, {
  moderate: "MEDIUM",
  important: "HIGH",
  info: "NONE",
  informational: "NONE",
  kritik: "CRITICAL",
  yuksek: "HIGH",
  orta: "MEDIUM",
  dusuk: "LOW",
});

export const country = scalar((value) => {
  if (UNKNOWN.test(value)) return null;
  const code = countryCode(value);
  if (code !== null) return code;
  const near = nearestCountry(value);
  return new Refusal(`is not a country; ${near ? `did you mean ${near}?` : "give its name, or a code such as TR"}`);
});

export const domain = scalar((value) => {
  if (UNKNOWN.test(value)) return null;
  const host = normaliseDomain(value);
  if (host === null) return new Refusal("is not a domain such as acme.example");
  return host.endsWith(".onion") ? HIDDEN_SERVICE : host;
});

function readLink(value: string): string | Refusal {
  if (namesHiddenService(value)) return HIDDEN_SERVICE;
  return cleanLink(value) ?? new Refusal("is not a link that starts with https:// or http://");
}

function readId(value: string): string | Refusal {
  if (WINDOWS_DEVICE.test(value)) return new Refusal("cannot be a file's name on Windows; choose another");
  if (RECORD_ID.test(value)) return value;
  return new Refusal("is not an id: use up to 128 letters and digits, with . _ : or - between them");
}

export const link = scalar(readLink, { type: "string", pattern: "^https?://" });
export const id = scalar(readId, { type: ["string", "integer"], pattern: RECORD_ID.source });
export const linkOrId = scalar((value) => (value.includes("/") ? readLink(value) : readId(value)));

export const slug = scalar(
  (value) => {
    const plain = value.toLowerCase().replace(/[\s_]+/g, "-");
    return GANG_SLUG.test(plain) ? readId(plain) : new Refusal("is not a slug: use up to 80 of a-z, 0-9 and -");
  },
  { type: "string", pattern: GANG_SLUG.source },
);

const cveIdField = (advice: string) =>
  scalar((value) => normaliseCveId(value) ?? new Refusal(`is not a CVE id such as CVE-2024-3094${advice}`), {
    type: "string",
    pattern: "^CVE-\\d{4}-\\d{4,}$",
  });
export const cveId = cveIdField("; a record with another kind of id goes in advisories/");
export const cveIds = listField(cveIdField(""), /[,;|\n]|\s(?=cve)/i);

export const cwe = scalar(
  (value) => {
    const number = /^(?:cwe[-\u2010-\u2015 ]?)?(\d{1,5})(?:$|:? )/i.exec(value)?.[1];
    return number === undefined ? new Refusal("is not a CWE id such as CWE-79") : `CWE-${Number(number)}`;
  },
  { type: ["string", "integer"] },
);

function readDecimal(text: string): number {
  const value = text.normalize("NFKC");
  return /^\d*[.,]?\d+(?:e[+-]?\d+)?$/i.test(value) ? Number(value.replace(",", ".")) : Number.NaN;
}

export const score = scalar(
  (value) => {
    const number = readDecimal(value);
    return number <= 10 ? Math.round(number * 10) / 10 : new Refusal("is not a score from 0 to 10");
  },
  { type: "number", minimum: 0, maximum: 10 },
);

export const cvssVector = scalar((value) =>
  /^CVSS:(?:3\.[01]|4\.0)(?:\/[A-Z]+:\w+){8,}$/.test(value) ? value : new Refusal("is not a vector of CVSS 3 or 4"),
);

export const probability = scalar(
  (value) => {
    const number = value.includes("%") ? readDecimal(value.replace(/ ?%/, "")) / 100 : readDecimal(value);
    return number <= 1 ? number.toFixed(9).replace(/\.?0+$/, "") : new Refusal("is not a probability from 0 to 1");
  },
  { type: ["number", "string"] },
);

/** A count has no fraction, so in `1.234` and `1,234` alike the mark parts thousands. */
export const count = scalar(
  (value) => {
    if (UNKNOWN.test(value)) return null;
    const grouped = /^([1-9]\d{0,2}([,.'’_\s])\d{3}(?:\2\d{3})*)(?:[.,]00?)?$/.exec(value)?.[1];
    const number = grouped === undefined ? readDecimal(value) : Number(grouped.replace(/\D/g, ""));
    return Number.isInteger(number) && number <= MAX_COUNT ? number : new Refusal("is not a whole number");
  },
  { type: "integer", minimum: 0 },
);
