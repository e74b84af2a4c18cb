import { groupBy } from "../../group.js";
import type { RecordPlace } from "../../log/entry.js";
import { encodeColumnLeaf } from "../column-leaf.js";
import { docIdKey, firstFailing, LEAF_BYTES, numberKey, PART_MARK, VALUES_IN_COLUMN_LEAF } from "../format.js";
import { encodeLeaf, type Item } from "../leaf.js";
import { encodeDocIds } from "../numbers.js";
import { encodeOccurrences, type Occurrences } from "../positions.js";
import { encodeWordLeaf } from "../word-leaf.js";
import { cutByContent } from "./cut.js";
import { type Made, makeLeaf, makeRowLeaves } from "./files.js";
import { mergeLines, mergeNumbers, type NumberItem, type RunPart, readScratch } from "./merge.js";
import { listProducts, readListed, tallyProducts } from "./products.js";
import { findSection } from "./run.js";

// The second pass: runs in, leaves out.

type LeafTable = keyof typeof LEAF_BYTES;

/** A leaf before it is packed: its table, without the collection's name, its first key, and its bytes. */
type Draft = [table: string, key: string, bytes: Uint8Array];

/**
 * With `bySection`, each section starts a new leaf. So a large table can be made in any number of jobs, and its leaves
 * do not show how many.
 */
interface Stretch {
  parts: RunPart[];
  bySection: boolean;
}

function drafting<Merged extends { key: string }>(
  merge: (parts: RunPart[]) => Merged[],
  draft: (items: Merged[]) => Draft[],
): (stretch: Stretch) => Draft[] {
  return ({ parts, bySection }) => {
    const sections = groupBy(merge(parts), ({ key }) => (bySection ? findSection(key) : ""));
    return [...sections.values()].flatMap(draft);
  };
}

const draftingSets = (table: LeafTable) => drafting(mergeNumbers, (items) => draftLeaves(table, items.map(toDocIdSet)));

/** How the runs of each kind become leaves. The runs of `words` hold occurrences, and so make two tables. */
const MAKERS = {
  words: drafting((parts) => mergeNumbers(parts, 2), draftWords),
  sets: draftingSets("sets"),
  named: draftingSets("named"),
  spellings: draftingSets("spellings"),
  names: drafting(mergeLines, (items) => draftLeaves("names", items)),
  near: drafting(mergeLines, (items) => draftLeaves("near", items)),
  links: drafting(mergeLines, (items) => draftLeaves("links", items)),
};

/** The run `products` only leads to others. */
export type RunKind = keyof typeof MAKERS | "products";

export type TableWork =
  | ({ kind: RunKind } & Stretch)
  | { kind: "rows"; rowStarts: number[]; rows: (RecordPlace & { id: string })[] }
  | { kind: "column"; name: string; firstDocId: number; byDocId: Float64Array };

/** `prefix` opens the names of its tables, as in `cve.`. */
export type TableJob = TableWork & { prefix: string; held: string | undefined };

export const MAKE_TABLE = { moduleUrl: import.meta.url, run: makeTable };

/** About what one takes in an export of FlexSearch. */
const POSTING_BYTES = 4;
const OCCURRENCES_IN_PART = 32_768;

export function makeTable(job: TableJob): Made {
  if (job.kind === "products") return listProducts(readListed(mergeLines(job.parts)), 0, job.held);
  if (job.kind === "rows") {
    const rows = job.rows.map((row) => ({ key: row.id, value: readScratch(row) }));
    return { leaves: makeRowLeaves(job.prefix, job.rowStarts, rows, job.held), runs: {} };
  }
  const drafts = job.kind === "column" ? draftColumn(job.name, job.firstDocId, job.byDocId) : MAKERS[job.kind](job);
  return {
    leaves: drafts.map(([table, key, bytes]) => makeLeaf(job.prefix + table, key, bytes, job.held)),
    runs: job.kind === "spellings" ? tallyProducts(mergeNumbers(job.parts)) : {},
  };
}

function draftLeaves(table: LeafTable, items: readonly Item[]): Draft[] {
  const leaves = cutByContent(items, LEAF_BYTES[table], ({ value }) => value.length);
  return leaves.map((leaf) => [table, leaf[0].key, encodeLeaf(leaf)]);
}

function draftWords(items: NumberItem[]): Draft[] {
  const words = items.map(({ key, value }) => ({ key, ...sortOccurrences(value) }));
  const postings = words.map(({ key, docIds }) => ({ key, docIds: dropRepeats(docIds) }));
  const leaves = cutByContent(postings, LEAF_BYTES.words, ({ docIds }) => POSTING_BYTES * docIds.length);
  return [
    ...leaves.map((leaf): Draft => ["words", leaf[0].key, encodeWordLeaf(leaf)]),
    ...draftLeaves("positions", words.flatMap(cutOccurrences)),
  ];
}

/** Takes document ids and positions in turn. Those of one record keep their order. */
function sortOccurrences(pairs: Uint32Array): Occurrences {
  const count = pairs.length / 2;
  // A native sort of bare numbers, each a document id and a place, is several times faster than a comparator.
  const order = new Float64Array(count);
  for (let index = 0; index < count; index++) order[index] = (pairs[2 * index] ?? 0) * count + index;
  order.sort();
  const [docIds, positions] = [new Uint32Array(count), new Uint32Array(count)];
  for (let index = 0; index < count; index++) {
    const from = 2 * ((order[index] ?? 0) % count);
    docIds[index] = pairs[from] ?? 0;
    positions[index] = pairs[from + 1] ?? 0;
  }
  return { docIds, positions };
}

function dropRepeats(rising: Uint32Array): Uint32Array {
  const distinct = new Uint32Array(rising.length);
  let count = 0;
  for (const docId of rising) if (count === 0 || distinct[count - 1] !== docId) distinct[count++] = docId;
  return distinct.slice(0, count);
}

function toDocIdSet({ key, value }: NumberItem): Item {
  return { key, value: encodeDocIds(dropRepeats(value.sort())) };
}

function cutOccurrences({ key, docIds, positions }: Occurrences & { key: string }): Item[] {
  const parts: Uint8Array[] = [];
  for (let start = 0; start < docIds.length; start += OCCURRENCES_IN_PART) {
    const end = start + OCCURRENCES_IN_PART;
    parts.push(encodeOccurrences({ docIds: docIds.slice(start, end), positions: positions.slice(start, end) }));
  }
  return parts.map((value, part) => ({ key: part === 0 ? key : key + PART_MARK + docIdKey(part), value }));
}

/** A record with no value has NaN, and is left out. */
function draftColumn(name: string, firstDocId: number, byDocId: Float64Array): Draft[] {
  // A native sort of bare numbers, then a search for each one's place: several times faster than a comparator.
  const values = byDocId.filter((value) => !Number.isNaN(value)).sort();
  const [docIds, taken] = [new Int32Array(values.length), new Uint32Array(values.length)];
  byDocId.forEach((value, docId) => {
    if (Number.isNaN(value)) return;
    const first = firstFailing(values.length, (place) => (values[place] ?? 0) < value);
    docIds[first + (taken[first] ?? 0)] = firstDocId + docId;
    taken[first] = (taken[first] ?? 0) + 1;
  });
  const drafts: Draft[] = [];
  for (let start = 0; start < values.length; start += VALUES_IN_COLUMN_LEAF) {
    const end = start + VALUES_IN_COLUMN_LEAF;
    const leaf = encodeColumnLeaf({ values: values.subarray(start, end), docIds: docIds.subarray(start, end) });
    drafts.push([name, numberKey(values[start] ?? 0) + docIdKey(drafts.length), leaf]);
  }
  return drafts;
}
