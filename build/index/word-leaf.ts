import { Index } from "flexsearch";
import { toBytes, toText } from "../packet/bytes.js";
import { encodeLeaf, type Item, type Leaf } from "./leaf.js";
import { decodeDocIds, encodeDocIds, fromDifferences, toDifferences } from "./numbers.js";

// A leaf of words holds a small FlexSearch index of them. FlexSearch cannot list its terms, so the leaf's keys do.
// Its export follows the leaf's values as JSON, and is part of the format, so package.json pins its version.

export interface WordPostings {
  key: string;
  docIds: Uint32Array;
}

/** The parts of a FlexSearch export, by the names that it gave them. Each lists words, with their document ids. */
type SearchExport = Record<string, [word: string, docIds: number[][]][]>;

/** A word in this many records is stored as a plain set, which is several times quicker to make and to read. */
const COMMON_WORD_RECORDS = 1000;
const NO_VALUE = new Uint8Array();

/** Our tokenizer has run already: FlexSearch's own would confuse `c++` with `c`. */
const makeIndex = (): Index => new Index({ resolution: 1, encode: (words) => words.split(" ") });

export function encodeWordLeaf(words: readonly WordPostings[]): Uint8Array {
  const isCommon = ({ docIds }: WordPostings): boolean => docIds.length >= COMMON_WORD_RECORDS;
  const items = words.map((word) => ({ key: word.key, value: isCommon(word) ? encodeDocIds(word.docIds) : NO_VALUE }));
  const rare = words.filter((word) => !isCommon(word));
  return encodeLeaf(items, rare.length > 0 ? toBytes(JSON.stringify(exportWords(rare))) : undefined);
}

function exportWords(words: readonly WordPostings[]): SearchExport {
  const texts = new Map<number, string>();
  for (const { key, docIds } of words) {
    for (const docId of docIds) texts.set(docId, texts.has(docId) ? `${texts.get(docId)} ${key}` : key);
  }
  const index = makeIndex();
  // In document id order, into a fresh index: anything else would reorder the export.
  for (const docId of Uint32Array.from(texts.keys()).sort()) index.add(docId, texts.get(docId) ?? "");
  const parts: SearchExport = {};
  index.export((name, json) => {
    // The register of ids is only for updates, and would double the size.
    if (!name.endsWith(".reg")) parts[name] = mapDocIds(JSON.parse(json), toDifferences);
  });
  return parts;
}

/** The records that hold each of some of a leaf's words. */
export function findPostings(leaf: Leaf, words: readonly Item[]): ArrayLike<number>[] {
  let index: Index | undefined;
  return words.map(({ key, value }) => {
    if (value.length > 0) return decodeDocIds(value);
    index ??= importWords(JSON.parse(toText(leaf.tail)), new Set(words.map((word) => word.key)));
    return index.search(key, { limit: COMMON_WORD_RECORDS }).map(Number);
  });
}

/** Only the wanted words are imported: a leaf has hundreds, and a query mostly needs one. */
function importWords(parts: SearchExport, wanted: ReadonlySet<string>): Index {
  const index = makeIndex();
  for (const [name, part] of Object.entries(parts)) {
    const own = part.filter(([word]) => wanted.has(word));
    index.import(name, JSON.stringify(mapDocIds(own, fromDifferences)));
  }
  return index;
}

function mapDocIds(part: SearchExport[string], change: (docIds: number[]) => number[]): SearchExport[string] {
  return part.map(([word, lists]) => [word, lists.map(change)]);
}
