import { LEGAL_FORMS } from "./legal-forms.js";
import { fold } from "./text.js";

// Sources spell one product in many ways. A name is compared by its key, and an entry answers to several keys.

const WORD = /[\p{L}\p{N}\p{M}]+(?:\+\+|[+#](?![\p{L}\p{N}]))?/gu;
const MARKS = /[®™©]|\((?:r|tm)\)/gi;
const PARENTHESES = /\([^()]*\)/g;
/** A plug-in's title often runs on: "Acme Forms – Drag and Drop Builder". */
const TAGLINE = / [–—|-] .*/;
/** Such a tail lists what a plug-in works with, where one after a plain hyphen may list models. */
const TITLE_TAIL = / [–—|] .*/;
const LIST_SEPARATOR = /[,;/&]|\band\b/;

const COMPANY_WORDS = new Set([...LEGAL_FORMS, ..."com group international io lab labs org pte se team".split(" ")]);
/** Long enough to be told at the end of a name that has no spaces, such as CPE's `paloaltonetworks`. */
const COMPANY_ENDINGS = "electronics foundation networks project software systems technologies technology".split(" ");
const JOINED_COMPANY_ENDING = new RegExp(`(?<=.{2})(?:${COMPANY_ENDINGS.join("|")})$`);

const GENERIC_ENDINGS = ["software", "firmware", "series"];
/** What a product's name may end in and still be that product. */
const PRODUCT_ENDING = new RegExp(
  ` (?:${[
    ...GENERIC_ENDINGS,
    "appliances?|devices?|routers?|unknown",
    "(?:cumulative update|service pack|update|versions?|release) v?\\d\\S*",
    "for(?: (?:32-bit|x64-based|arm64-based|itanium-based) systems| windows| linux| mac| macos| android| ios)?",
    "(?:sp|cu)\\d{1,2}|\\d\\dh\\d|lts[bc]?",
    "v?\\d+(?:\\.\\w+)*(?: r2)?",
  ].join("|")})$`,
);
/** Bounds the work for a "name" that is really a paragraph. */
const MAX_ENDINGS = 8;
const MAX_VENDOR_WORDS = 5;

/** The words of a name, without case, accents or punctuation. `c++` and `c#` keep their signs. */
export function nameWords(name: string): string[] {
  return plain(name).match(WORD) ?? [];
}

/** Joins words, so that `D-Link` is `dlink`. Numbers stay apart: 8.1 is not 81. */
export function joinWords(words: readonly string[]): string {
  return words
    .map((word, index) => (isDigit(word[0]) && isDigit(words[index - 1]?.at(-1)) ? `.${word}` : word))
    .join("");
}

export function isDigit(character = ""): boolean {
  return character >= "0" && character <= "9";
}

export function nameKey(name: string): string {
  return joinWords(nameWords(name));
}

/** A name without its parentheses, unless they are all of it. */
export function withoutParentheses(name: string): string {
  const rest = plain(name).replace(PARENTHESES, " ");
  return /[\p{L}\p{N}]/u.test(rest) ? rest : name;
}

/** `E3-Series` is `E3`. Questions and entries both go through this, so a name always finds itself. */
export function withoutGenericEnding(words: readonly string[]): string[] {
  return words.slice(0, Math.max(1, words.findLastIndex((word) => !GENERIC_ENDINGS.includes(word)) + 1));
}

export const withoutTagline = (name: string): string => name.replace(TAGLINE, "");

/** The key of a vendor without its company suffixes: `Cisco Systems, Inc.` is `cisco`. */
export function vendorKey(vendor: string): string {
  return keyOfVendorWords(nameWords(withoutParentheses(vendor).replace(/\b([a-z])\.(?=[a-z]\b)/g, "$1")));
}

function keyOfVendorWords(words: readonly string[]): string {
  const isSuffix = (word = ""): boolean => COMPANY_WORDS.has(word) || COMPANY_ENDINGS.includes(word);
  const first = words.length > 1 && words[0] === "the" ? 1 : 0;
  let end = words.length;
  while (end > first + 1 && isSuffix(words[end - 1])) end--;
  return joinWords(words.slice(first, end)).replace(JOINED_COMPANY_ENDING, "");
}

/** Every key that an entry's vendor answers to. */
export function vendorKeys(vendor: string): string[] {
  const keys = [vendorKey(vendor), nameKey(vendor), ...abbreviations(plain(vendor), "")];
  return [...new Set(keys)].filter(Boolean);
}

/** The ways to read a product's words as a vendor's key and the rest, shortest vendor first. */
export function leadingVendors(words: readonly string[]): { vendor: string; rest: string[] }[] {
  const count = Math.max(0, Math.min(words.length - 1, MAX_VENDOR_WORDS));
  return Array.from({ length: count }, (_, index) => ({
    vendor: keyOfVendorWords(words.slice(0, index + 1)),
    rest: words.slice(index + 1),
  }));
}

/** The key under which spellings of one product are counted together: its whole name, less a leading vendor. */
export function productKey(vendor: string | null, product: string, vendors = vendorKeys(vendor ?? "")): string {
  return withAndWithoutVendor(product, vendors).at(-1) ?? "";
}

/** Every key that a product answers to, given its vendor's: the whole, each part of a list, and each less its endings. */
export function productKeys(vendors: readonly string[], product: string, { withParts = true } = {}): string[] {
  const whole = plain(product);
  // In a version such as 12.2(15)B, the parentheses are part of the number.
  const bare = whole.replace(/(?<=\.\d+)\((\w+)\)/g, ".$1").replace(PARENTHESES, " ");
  const forms = new Set([
    whole,
    bare,
    bare.replace(TAGLINE, ""),
    ...(withParts ? listedNames(bare.replace(TITLE_TAIL, ""), vendors) : []),
  ]);
  const names = new Set([...forms].flatMap(withoutEndings));
  names.add(withoutGenericEnding(nameWords(bare)).join(" "));
  const keys = [...names].flatMap((name) => withAndWithoutVendor(name, vendors));
  return [...new Set([...keys, ...abbreviations(whole, vendors[0] ?? "")])].filter(Boolean);
}

/** Whether an entry says which product it is. KEV's "Multiple Products" does not. */
export function namesAProduct(product: string | null): boolean {
  return product !== null && !/^multiple\b.*\b(?:products|devices|routers|firewalls|chipsets)$/i.test(product);
}

function plain(name: string): string {
  return fold(name.replace(MARKS, " ")).replaceAll("_", " ");
}

function withAndWithoutVendor(name: string, vendors: readonly string[]): string[] {
  const words = nameWords(name);
  const key = joinWords(words);
  if (!vendors.some((vendor) => key.startsWith(vendor))) return [key];
  const splits = leadingVendors(words).filter(({ vendor }) => vendors.includes(vendor));
  return [key, ...splits.map(({ rest }) => joinWords(rest))];
}

/** The parts of a list. A later part may lean on the first: `Jira Server and Data Center` has Jira Data Center. */
function listedNames(name: string, vendors: readonly string[]): string[] {
  const [first = "", ...others] = name.split(LIST_SEPARATOR).filter((part) => part.trim() !== "");
  if (others.length === 0) return [first];
  const family = first.split(" ").find((word) => word !== "" && !vendors.includes(nameKey(word))) ?? "";
  return [first, ...others, ...others.map((part) => `${family} ${part}`)];
}

function withoutEndings(name: string): string[] {
  let rest = name.replace(/\s+/g, " ").trim();
  const names = [rest];
  while (names.length <= MAX_ENDINGS && PRODUCT_ENDING.test(rest)) {
    rest = rest.replace(PRODUCT_ENDING, "");
    names.push(rest);
  }
  return names;
}

/** Words in parentheses whose letters come, in order, from the name before them: `(ASA)`, but not `(Linux)`. */
function abbreviations(name: string, vendor: string): string[] {
  return [...name.matchAll(/\(([a-z][a-z0-9-]{1,7})\)/g)].flatMap((match) => {
    const short = nameKey(match[1] ?? "");
    return isSubsequence(short, vendor + name.slice(0, match.index)) ? [short] : [];
  });
}

export function isSubsequence(short: string, long: string): boolean {
  let found = 0;
  for (const letter of long) if (letter === short[found]) found++;
  return found === short.length;
}
