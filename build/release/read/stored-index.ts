import { join } from "node:path";
import { readIfPresent } from "../../disk/files.js";
import { type FeedPaths, INDEX_FOLDER, INDEX_PACKET_PATH, indexPath } from "../../disk/paths.js";
import { hasCode, SealfeedError } from "../../errors.js";
import { chooseIndex } from "../../index/choose-root.js";
import { type FileRef, INDEX_FORMAT } from "../../index/format.js";
import { IndexReader } from "../../index/reader.js";
import type { FileCache, ReadFile, Segment } from "../../index/segment.js";
import { readPackedFile, readStoredFile, unpackFile } from "../../index/stored-files.js";
import { finish } from "../../index/work.js";
import { MEND_ADVICE } from "../../log/table.js";
import type { SignedRelease } from "../../trust/presented.js";
import type { NamedIndex } from "../../trust/release.js";
import { about } from "../../trust/shape.js";

/** The index that a feed folder should hold for its release, if that is of this version's format. */
export function findStoredIndex(paths: FeedPaths, stored: SignedRelease): NamedIndex | undefined {
  const index = chooseIndex(stored, readIfPresent(join(paths.public, INDEX_PACKET_PATH)));
  return index?.format === INDEX_FORMAT ? index : undefined;
}

export function openStoredIndex(folder: string, root: string, cache?: FileCache): IndexReader {
  const readFile = (file: FileRef): Uint8Array => explainDamage(folder, () => readStoredFile(folder, file));
  return finish(IndexReader.open({ digest: root }, readFile, cache));
}

/** How a reader that stays at one release keeps the base, which is too large to read at the start. */
export interface BaseKeeper {
  /** Runs a task if the reader proves to be long-lived. */
  later(task: () => void): void;
  /** Gives a file that was swept before then. */
  remake: ReadFile;
}

/** An index that outlives a sweep. The two small segments, which most releases replace, are read into memory at once. */
export function holdStoredIndex(folder: string, root: string, { later, remake }: BaseKeeper): IndexReader {
  const index = openStoredIndex(folder, root);
  const held = new Map<string, Uint8Array>();
  const hold = (segment: Segment): void => {
    for (const file of finish(segment.listFiles())) held.set(file.digest, readPackedFile(folder, file));
  };
  hold(index.recent);
  hold(index.small);
  later(() => hold(index.base));
  const read = (file: FileRef) => unpackFile(held.get(file.digest) ?? readPackedFile(folder, file), file);
  return index.withFiles((file, segment) => {
    try {
      return explainDamage(folder, () => about(indexPath(file.digest), () => read(file)));
    } catch (error) {
      if (hasCode(error, "missing_file")) return remake(file, segment);
      throw error;
    }
  });
}

function explainDamage(folder: string, read: () => Uint8Array): Uint8Array {
  try {
    return read();
  } catch (error) {
    throw isIndexDamage(error) ? new SealfeedError(error.code, `${folder}/${error.message}; ${MEND_ADVICE}`) : error;
  }
}

export function isIndexDamage(error: unknown): error is SealfeedError {
  return hasCode(error, "missing_file", "digest_mismatch", "too_large");
}

/** Nothing if its files are too damaged to be read, or of another format. */
export function tryReading<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof SealfeedError) return undefined;
    throw error;
  }
}

/** A path inside public/; and if it is an index's root, all the files of that index, in every segment. */
export function withLeaves(folder: string, path: string): string[] {
  if (!path.startsWith(`${INDEX_FOLDER}/`)) return [path];
  const files = tryReading(() => finish(openStoredIndex(folder, path.slice(INDEX_FOLDER.length + 1)).listFiles()));
  return files?.map(({ digest }) => indexPath(digest)) ?? [];
}
