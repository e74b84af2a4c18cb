import { domainInName } from "./domains.js";
import { LEGAL_FORMS } from "./legal-forms.js";
import { fold } from "./text.js";

const ENDINGS = new Set([...LEGAL_FORMS, "and"]);

/** Whether a gang hid part of the name, as in `ac**e.example` or `A??? Ltd`. */
export function isMasked(name: string): boolean {
  return /\*|\?\?|#{2}|\p{L}\?\p{L}/u.test(name);
}

/** What spellings of one organisation share: its domain if the name is one, else its words without the legal form. */
export function organisationKey(name: string): string {
  const domain = domainInName(name);
  if (domain !== null) return domain;
  const plain = fold(name).replaceAll("&", " and ").replace(/[.'’]/g, "");
  const words: string[] = plain.match(/[\p{L}\p{N}]+/gu) ?? [plain];
  while (words.length > 1 && ENDINGS.has(words.at(-1) ?? "")) words.pop();
  if (words.length > 1 && words[0] === "the") words.shift();
  return words.join("");
}

/** The domains that stand anywhere in a name: `Acme | acme.example`, `*.acme.example`, `acme.example&acme.test`. */
export function listDomainsIn(name: string): string[] {
  const words = name.replaceAll("[.]", ".").split(/[^\p{L}\p{N}\p{M}.*?#-]+|\.{2,}/u);
  return words.flatMap((word) => {
    const host = word.replace(/^\*\.|^[.-]+|[.?-]+$/g, "");
    return (host.includes(".") && !/[*?#]/.test(host) && domainInName(host)) || [];
  });
}

/** One gang's site breaks a title after every 20 characters, and trackers store a space there: `Unive rsity`. */
export function closeLineBreaks(title: string): string {
  return title[20] === " " ? title.replace(/(.{20}) ?/g, "$1") : title;
}

/** What people may call a victim: `Acme Cable (AC) | Fibre` is also Acme Cable, and AT&T is `att` in its domain. */
export function listSpellings(title: string): string[] {
  const whole = closeLineBreaks(title);
  const [lead = ""] = whole.split(/[(|]| [-–/*]/);
  return [title, whole, lead].flatMap((name) => (name.trim() === "" ? [] : [name, name.replaceAll("&", " ")]));
}
