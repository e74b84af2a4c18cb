import type { FeedPaths } from "../disk/paths.js";
import { SealfeedError } from "../errors.js";
import type { IndexReader } from "../index/reader.js";
import type { FileCache } from "../index/segment.js";
import { type Progress, silent } from "../progress.js";
import { storedRelease } from "../release/read/stored.js";
import {
  type BaseKeeper,
  findStoredIndex,
  holdStoredIndex,
  isIndexDamage,
  openStoredIndex,
} from "../release/read/stored-index.js";
import type { SignedRelease } from "../trust/presented.js";

export interface IndexOptions {
  /** For a reader that stays at this release. */
  keeper?: BaseKeeper | undefined;
  recheck?: boolean | undefined;
  cache?: FileCache | undefined;
  progress?: Progress | undefined;
}

/** The step before a folder is read. If its index is of an older format, missing or damaged, a new one is made. */
export async function ensureIndex(
  paths: FeedPaths,
  stored: SignedRelease,
  options: IndexOptions,
): Promise<IndexReader> {
  const usable = await findUsableIndex(paths, stored, options);
  if (usable) return usable;
  if (storedRelease(paths).digest !== stored.digest) throw new SealfeedError("missing_file", "the index was swept");
  // Loaded late: the writer would slow the start of every search.
  const { addIndex } = await import("../release/write/index-files.js");
  const inMemory = await addIndex(paths, stored, options.progress ?? silent);
  const index = inMemory ?? (await findUsableIndex(paths, stored, { ...options, recheck: false }));
  if (index) return index;
  throw new SealfeedError("missing_file", `the index in ${paths.public} was removed as soon as it was made`);
}

async function findUsableIndex(paths: FeedPaths, stored: SignedRelease, { keeper, recheck, cache }: IndexOptions) {
  const root = findStoredIndex(paths, stored)?.digest;
  if (root === undefined) return undefined;
  if (recheck) {
    const { isIndexIntact } = await import("../release/read/intact-index.js");
    if (!(await isIndexIntact(paths, root))) return undefined;
  }
  try {
    return keeper ? holdStoredIndex(paths.public, root, keeper) : openStoredIndex(paths.public, root, cache);
  } catch (error) {
    if (isIndexDamage(error)) return undefined;
    throw error;
  }
}
