import { LEGAL_FORMS } from "../records/legal-forms.js";
import { fold } from "../records/text.js";

// Wider than `organisationKey`, which cannot grow because ids are derived from it.

const words = (list: string): Set<string> => new Set(list.split(/\s+/));

/** Each as it is once its dots and spaces are gone: `S.A. de C.V.` is `sadecv`. */
const ALL_FORMS = words(
  `${LEGAL_FORMS.join(" ")} ltee pte private proprietary mbh kgaa ohg ug ev eg se sasu eurl snc slu sau sac lda
  eireli sadecv sderl sderldecv bvba sprl vof oyj asa aps ehf kft zrt nyrt sro doo spzoo ou sia uab jsc pjsc ojsc
  ooo kk sdn bhd berhad tbk pcl fze fzco fzllc wll san sanayi tic ticaret tas`,
);
const LEADING_FORMS = words("the pt ooo oao zao pao uab sia");
/** The most words that a legal form is written in: `S. de R.L. de C.V.` */
const MAX_FORM_WORDS = 8;
const CONJUNCTIONS = words("and und ve et");
/** A parent and its subsidiary often differ by no more. */
const GROUP_WORDS = words("group groupe grupo gruppo gruppe grubu holding holdings international global worldwide");
/** The letters that have no accent to take off. */
const PLAIN_LETTERS: Record<string, string> = { ß: "ss", ø: "o", æ: "ae", œ: "oe", ł: "l", đ: "d" };

export interface Name {
  /** Without the legal form. */
  words: string[];
  /** The words joined: with the whole legal form, with less and less of it, and last with none. */
  keys: string[];
  /** The last key, without words such as "Group". */
  core: string;
}

function readWords(text: string): string[] {
  const plain = fold(text)
    .replace(/[ßøæœłđ]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replace(/['’`´]/g, "");
  return plain.match(/[\p{L}\p{N}]+/gu) ?? [];
}

export function readName(text: string): Name {
  const all = readWords(text);
  const whole = all.filter((word, index) => index === 0 || !CONJUNCTIONS.has(word));
  let rest = whole.length > 1 && LEADING_FORMS.has(whole[0] ?? "") ? whole.slice(1) : whole;
  const spelt = readWords(text.replaceAll("&", " and ")).join("");
  const keys = [spelt, all.join(""), whole.join(""), rest.join("")];
  for (let length = findFormLength(rest); length > 0; length = findFormLength(rest)) {
    rest = rest.slice(0, -length);
    keys.push(rest.join(""));
  }
  const core = rest.filter((word) => !GROUP_WORDS.has(word)).join("");
  return { words: rest, keys: [...new Set(keys)].filter(Boolean), core };
}

/** The names that text may hold: two in `Acme, Initech`, and one in `Acme, Inc.` */
export function splitNames(text: string): string[] {
  const isLegalForm = (part: string) => findFormLength(["", ...readWords(part)]) === readWords(part).length;
  return text.split(/[,;\n]/).filter((part) => !isLegalForm(part));
}

/** A domain's label, and the same without a last word that was run into it: `acmegroup`, `acmeinc`. */
export function listLabelKeys(label: string): string[] {
  const endings = [...GROUP_WORDS, ...ALL_FORMS].filter((word) => word.length > 2 && label.endsWith(word));
  return [label, ...endings.map((word) => label.slice(0, -word.length))];
}

/** How many of the last words make a legal form. One word always stays. */
function findFormLength(name: string[]): number {
  for (let length = Math.min(MAX_FORM_WORDS, name.length - 1); length > 0; length--) {
    if (ALL_FORMS.has(name.slice(-length).join(""))) return length;
  }
  return 0;
}
