import { hash } from "node:crypto";
import { gzipWhole } from "../../formats/gzip.js";
import { type Child, docIdKey, type FileRef, MAX_CHILD_KEY_CHARACTERS } from "../format.js";
import { encodeLeaf, type Item } from "../leaf.js";
import { findStoredFault } from "../stored-files.js";
import type { SortedRun } from "./run.js";

export interface MadeFile extends FileRef {
  /** Absent if the file is in place already. */
  packed: Uint8Array | undefined;
}

/** A leaf, with the first key that it holds. */
export interface MadeLeaf extends MadeFile, Child {
  table: string;
}

/** What any job of the second pass gives. */
export interface Made {
  leaves: MadeLeaf[];
  /** By table. */
  runs: Record<string, SortedRun>;
  /** The size of the list of products, from the job that makes it. */
  products?: number;
}

/** Compressing is the slow step, so it is spared for a file that the public/ folder `held` has intact. */
export function makeFile(bytes: Uint8Array, held: string | undefined, level?: number): MadeFile {
  const file = { digest: hash("sha256", bytes), size: bytes.length };
  const isHeld = held !== undefined && findStoredFault(held, file) === undefined;
  return { ...file, packed: isHeld ? undefined : gzipWhole(bytes, level) };
}

export function makeLeaf(
  table: string,
  key: string,
  bytes: Uint8Array,
  held: string | undefined,
  level?: number,
): MadeLeaf {
  return { table, key: key.slice(0, MAX_CHILD_KEY_CHARACTERS), ...makeFile(bytes, held, level) };
}

/** `rowStarts` has the first document id of each leaf. */
export function makeRowLeaves(prefix: string, rowStarts: number[], rows: Item[], held: string | undefined): MadeLeaf[] {
  const [first = 0] = rowStarts;
  return rowStarts.map((start, index) => {
    const leaf = rows.slice(start - first, (rowStarts[index + 1] ?? Number.POSITIVE_INFINITY) - first);
    return makeLeaf(`${prefix}rows`, docIdKey(start), encodeLeaf(leaf), held);
  });
}
