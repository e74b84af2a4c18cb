import * as z from "zod";
import { KIB, MIB } from "../limits.js";
import { aliasesSchema } from "../records/aliases.js";
import { RECORD_TYPES, timeSchema } from "../records/schemas.js";
import { digestSchema, listedSnapshotSchema, namedIndexSchema } from "../trust/release.js";

// The published index: three segments, each of sorted tables, cut into leaves that are named by digest.
//
// A root is JSON, as in the schemas below, and a directory page is a JSON list of children. leaf.ts has a leaf's bytes.
// A segment numbers each type's records from the oldest. Those are document ids, and the recent segment's go on from
// the base's. Tables that start with a dot exist for each type, as in `cve.words`. An empty table is left out.
//
//   .words       a word -> document ids (word-leaf.ts)
//   .positions   a word -> where it occurs (positions.ts)
//   .sets        a facet's value, an id, a product or a group of `stats` -> document ids
//   .named       a vendor's key, or a product's with its vendor's -> document ids
//   .rows        an id -> its row (row.ts). The directory goes by document id
//   .published, .changed, .modified, .kev_added, .cvss, .epss: sorted columns (column-leaf.ts)
//   names        a key of `.named`, or a paired product -> a line of JSON for each product, for hints
//   near         a name's start, end or later words -> the same
//   match.*      the matching table (match-pages.ts)
//
// The base also has `spellings`, `links`, `.seq` and `match.seqs`, which only the making of a recent segment reads.

/** Raise it with any change to the bytes that a log yields: the tokenizer and the name rules are part of them. */
export const INDEX_FORMAT = 2;
export const MAX_ROOT_BYTES = 16 * MIB;
/** A table with no more leaves than this lists them in the root, and a larger one lists directory pages. */
export const MAX_LEAVES_IN_ROOT = 16;
export const LEAVES_IN_DIRECTORY = 128;
/** A longer first key is cut to this in a directory, so that no word or name can swell the root. */
export const MAX_CHILD_KEY_CHARACTERS = 256;
export const ROWS_IN_LEAF = 16;
export const VALUES_IN_COLUMN_LEAF = 4096;

/** About how much a leaf of each table holds. */
export const LEAF_BYTES = {
  words: 6 * KIB,
  positions: 24 * KIB,
  sets: 16 * KIB,
  named: 16 * KIB,
  names: 64 * KIB,
  near: 64 * KIB,
  match: 192 * KIB,
  spellings: 512 * KIB,
  links: 512 * KIB,
};

/** What has rows: each type of record, and the products that vulnerabilities name. */
export const COLLECTION_TYPES = [...RECORD_TYPES, "product"] as const;
export type CollectionType = (typeof COLLECTION_TYPES)[number];

/** A file's digest and size, both of its unpacked bytes. */
export interface FileRef {
  digest: string;
  size: number;
}

/** A leaf or a directory page. It holds every key from its own up to its neighbour's, which proves an answer whole. */
export const childSchema = z.object({ key: z.string(), digest: digestSchema, size: z.int().min(1) });
export type Child = z.infer<typeof childSchema>;

const tableSchema = z.object({ hasDirectory: z.boolean(), children: z.array(childSchema) });
export type TableTop = z.infer<typeof tableSchema>;

const count = z.int().min(0);

const segmentRootSchema = z.object({
  format: z.literal(INDEX_FORMAT),
  /** A digest of the entries that its tables were made from. */
  source: digestSchema,
  /** How many documents it has of each type. */
  sizes: z.partialRecord(z.enum(COLLECTION_TYPES), count),
  tables: z.record(z.string(), tableSchema),
});
export type SegmentRoot = z.infer<typeof segmentRootSchema>;

/** How many listed advisories there are for each ecosystem and release. */
const coverageSchema = z.record(z.string(), z.int());

/** The settled vulnerabilities and advisories. */
export const baseRootSchema = segmentRootSchema.extend({ coverage: coverageSchema });
export type BaseRoot = z.infer<typeof baseRootSchema>;

/** The records of all other types. */
export const smallRootSchema = segmentRootSchema.extend({
  /** Every gang's names, which reading a query needs. */
  gangs: aliasesSchema.shape.gangs,
});
export type SmallRoot = z.infer<typeof smallRootSchema>;

/** How one type's recent documents lie over the base's. Both lists rise, and are stored as differences. */
const overlaySchema = z.object({
  /** The base's documents that no longer count. */
  tombstones: z.array(count),
  /** For each recent document, how many of the base's sort before it. */
  places: z.array(count),
});
export type Overlay = z.infer<typeof overlaySchema>;

/** What has changed since the base. It names the other two roots, so its digest stands for the whole index. */
export const recentRootSchema = segmentRootSchema.extend({
  /** Of the log that it was made from. */
  cursor: z.string(),
  base: count,
  segments: namedIndexSchema.shape.segments.unwrap(),
  changed_at: z.record(z.enum(RECORD_TYPES), timeSchema),
  overlays: z.partialRecord(z.enum(COLLECTION_TYPES), overlaySchema),
  /** Of the whole index. */
  coverage: coverageSchema,
});
export type RecentRoot = z.infer<typeof recentRootSchema>;

/** As a product's count in the recent segment's `names` or `near`: the base's line for it no longer counts. */
export const TOMBSTONE_COUNT = -1;

/** The `data` of the packet in which a host says which index it has for a release. */
export const indexPacketSchema = namedIndexSchema.extend({
  release: digestSchema.describe("The digest of the release that it indexes"),
  details: z.boolean().optional().describe("False if the host has no file for each record; they are in the chunks"),
  snapshot: listedSnapshotSchema.optional().describe("The snapshot that this host has, or null"),
});
export type IndexPacket = z.infer<typeof indexPacketSchema>;

/** The keys from `from` up to, but not including, `to`, by UTF-16 code unit. */
export type KeyRange = readonly [from: string, to: string];

/** A large value is cut into parts. Each after the first has this and a number after its key. */
export const PART_MARK = "\0";
/** Stands between the pieces of a key. */
export const KEY_JOINT = "\n";

export const exactly = (key: string): KeyRange => [key, `${key}\u0001`];
export const startingWith = (prefix: string): KeyRange => [prefix, `${prefix}\uffff`];
export const ALL_KEYS = startingWith("");

/** A key that sorts as its document id does. */
export function docIdKey(docId: number): string {
  return docId.toString(36).padStart(6, "0");
}

export function parseDocIdKey(key: string): number {
  return Number.parseInt(key, 36);
}

/** A key that sorts as its number does: the bits of the double, flipped so that negative ones come first. */
export function numberKey(value: number): string {
  const view = new DataView(new ArrayBuffer(8));
  view.setFloat64(0, value === 0 ? 0 : value);
  const flipped = view.getBigUint64(0) ^ (value < 0 ? 2n ** 64n - 1n : 2n ** 63n);
  return flipped.toString(16).padStart(16, "0");
}

/** The first index that fails a test, where all that pass come before all that fail. */
export function firstFailing(length: number, passes: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
