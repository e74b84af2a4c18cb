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

/** The parts of a FlexSearch export, by the names that it gave them. */
type SearchExport = Record<string, unknown>;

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
    if (!name.endsWith(".reg")) parts[name] = mapNumberLists(JSON.parse(json), toDifferences);
  });
  return parts;
}

/** The records that hold each of some of a leaf's words. */
export function findPostings(leaf: Leaf, words: readonly Item[]): ArrayLike<number>[] {
  let index: Index | undefined;
  return words.map(({ key, value }) => {
    if (value.length > 0) return decodeDocIds(value);
    index ??= importWords(JSON.parse(toText(leaf.tail)));
    return index.search(key, { limit: COMMON_WORD_RECORDS }).map(Number);
  });
}

function importWords(parts: SearchExport): Index {
  const index = makeIndex();
  for (const [name, part] of Object.entries(parts)) {
    index.import(name, JSON.stringify(mapNumberLists(part, fromDifferences)));
  }
  return index;
}

/** A copy of some JSON, with `change` applied to each list of numbers in it. */
function mapNumberLists(json: unknown, change: (numbers: number[]) => number[]): unknown {
  if (!Array.isArray(json)) return json;
  if (json.every((item) => typeof item === "number")) return change([...json]);
  return json.map((item) => mapNumberLists(item, change));
}
