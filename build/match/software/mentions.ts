import { type KeyRange, startingWith } from "../../index/format.js";
import { backwards, listWordTails } from "../../index/name-keys.js";
import { type AskedName, listWordings } from "../../records/name-question.js";
import { joinWords, nameKey, namesAProduct, nameWords, vendorKey } from "../../records/names.js";
import type { Affected, Cve, VersionRange } from "../../records/schemas.js";
import type { Software } from "./software.js";

// Many records name their product only in text: "A flaw in Acme Gate before 2.4 allows…". The index files each by the
// words before its first version, from the last, since nothing shows at which of them the name starts.

/** The `source` of such an entry, which only the index has. */
export const IN_TEXT = "text";

const MAX_SENTENCE_LENGTH = 400;
const MAX_NAME_WORDS = 8;
/** Enough to tell most names apart. `readMention` checks the rest. */
const MAX_KEY_CHARACTERS = 12;
const FIRST_VERSION = /(?<![\w.])v?\.?\d+\.[\dx]/i;
const VERSION = /(\b(?:before|prior to) (?:version )?|< ?)?(?<![\w.])v?\.?(\d+(?:\.\d+)+)(?!\.?[\dx*])/gi;
const FILLER =
  /^(?:before|prior|to|through|thru|up|until|from|in|and|including|versions?|ver|v|release|firmware|software)$/;

/** The entry that the first sentence of a record amounts to, if the record has none with a product. */
export function findMention({ affected, description }: Cve): Affected | undefined {
  if (affected.some(({ product }) => namesAProduct(product))) return undefined;
  const [sentence = ""] = (description ?? "").slice(0, MAX_SENTENCE_LENGTH).split(/(?<!\b(?:Inc|Ltd|Co))\.\s/, 1);
  const words = nameWords(sentence.slice(0, Math.max(0, sentence.search(FIRST_VERSION))));
  const name = words.slice(0, words.findLastIndex((word) => !FILLER.test(word)) + 1).slice(-MAX_NAME_WORDS);
  const ranges = [...sentence.matchAll(VERSION)].map(
    ([, before, max = null]): VersionRange => ({
      min: null,
      min_inclusive: false,
      max,
      max_inclusive: !before,
      scheme: "general",
    }),
  );
  if (name.length < 2 || ranges.length === 0) return undefined;
  return { vendor: null, product: name.join(" "), versionRange: null, ranges, purl: null, cpes: [], source: IN_TEXT };
}

const toTableKey = (key: string): string => `mention:${backwards(key).slice(0, MAX_KEY_CHARACTERS)}`;

export const mentionKey = ({ product }: Affected): string => toTableKey(nameKey(product ?? ""));

/** The product after its vendor. A name of one word is too often a plain word, or the end of another name. */
function listPhrases(name: AskedName): string[][] {
  const vendor = vendorKey(name.vendor ?? "");
  const phrases = listWordings(name).map((words) => (joinWords(words).startsWith(vendor) ? words : [vendor, ...words]));
  return phrases.filter(({ length }) => length > 1);
}

const listOwnPhrases = ({ system, names }: Software): string[][] => (system ? [] : names.flatMap(listPhrases));

export function listMentionRanges(software: Software): KeyRange[] {
  return [...new Set(listOwnPhrases(software).map(joinWords))].map((key) => startingWith(toTableKey(key)));
}

/** The entry under just the words that name the software. Undefined if they start within a word. */
export function readMention(entry: Affected, software: Software): Affected | undefined {
  const tails = listWordTails(entry.product ?? "");
  const phrase = listOwnPhrases(software).find((words) => tails.includes(joinWords(words)));
  return phrase && { ...entry, product: phrase.join(" ") };
}
