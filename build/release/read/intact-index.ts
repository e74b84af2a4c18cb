import { join } from "node:path";
import { crc32 } from "node:zlib";
import { CacheFile } from "../../disk/cache-file.js";
import type { FeedPaths } from "../../disk/paths.js";
import type { FileRef } from "../../index/format.js";
import type { IndexReader } from "../../index/reader.js";
import type { Segment } from "../../index/segment.js";
import { findStoredFault, readPackedFile } from "../../index/stored-files.js";
import { finish } from "../../index/work.js";
import { openStoredIndex, tryReading } from "./stored-index.js";

// Every file is read: they are not flushed one by one, so their times prove nothing after a power cut. The base's are
// too many to unpack each hour, so they pass on the CRC-32 that they had when they were written or last verified. That
// decides only what is mended: a reader checks each file against its digest.

export async function isIndexIntact(paths: FeedPaths, root: string): Promise<boolean> {
  const index = tryReading(() => openStoredIndex(paths.public, root));
  if (!index) return false;
  for (const segment of index.segments) if (!(await isSegmentIntact(paths, index, segment))) return false;
  return true;
}

export async function isSegmentIntact(paths: FeedPaths, { base }: IndexReader, segment: Segment): Promise<boolean> {
  const files = tryReading(() => finish(segment.listFiles()));
  if (!files) return false;
  const areIntact = (): boolean => files.every((file) => findStoredFault(paths.public, file) === undefined);
  if (segment !== base) return areIntact();
  const checksum = checksumFiles(paths.public, files);
  if (checksum === undefined) return false;
  if (checksum === checksumCache(paths, base).read()) return true;
  if (!areIntact()) return false;
  checksumCache(paths, base).write(checksum);
  return true;
}

/** For a base whose files have just been written or verified. */
export function rememberIntact(paths: FeedPaths, base: Segment): void {
  const cache = checksumCache(paths, base);
  if (cache.read() === undefined) cache.write(checksumFiles(paths.public, finish(base.listFiles())));
}

function checksumCache(paths: FeedPaths, { digest }: Segment): CacheFile<number | undefined> {
  return new CacheFile(join(paths.cache, "index-checksum"), digest);
}

function checksumFiles(folder: string, files: readonly FileRef[]): number | undefined {
  return tryReading(() => files.reduce((checksum, file) => crc32(readPackedFile(folder, file), checksum), 0));
}
