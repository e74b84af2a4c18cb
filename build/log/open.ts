import { closeSync, mkdtempSync, openSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CacheFile } from "../disk/cache-file.js";
import { removeFile, replaceFile } from "../disk/files.js";
import { chunkPath, type FeedPaths, packedPath } from "../disk/paths.js";
import { hashRecord } from "../disk/record-hash.js";
import { readWhole } from "../disk/unpack.js";
import { hasCode, SealfeedError, UNWRITABLE } from "../errors.js";
import { PACKET_OVERHEAD_BYTES } from "../packet/frame.js";
import { gatherTasks } from "../threads.js";
import type { ChunkRef, Release } from "../trust/release.js";
import { aboutAsync } from "../trust/shape.js";
import { readChunk } from "./chunks.js";
import { type Entry, parseEntry } from "./entry.js";
import { Log } from "./log.js";
import { type EntryTable, joinTables, packEntries, valueAt } from "./table.js";

// public/ holds each chunk gzipped. Records are read from a plain copy in the cache, which has the table of its entries
// beside it. Either form of a chunk can mend the other. Unpacking a chunk takes 5 ms, too long for one record.

const THREADED_CHUNKS = 20;
const LOAD_CHUNK = { moduleUrl: import.meta.url, run: loadChunk };

type Folders = Pick<FeedPaths, "public" | "cache">;

export interface ChunkFiles {
  packed: string;
  copy: string;
}

export function locateChunk(folders: Folders, keyId: string, digest: string): ChunkFiles {
  const path = chunkPath(keyId, digest);
  return { packed: join(folders.public, packedPath(path)), copy: join(folders.cache, path) };
}

export const tablePath = (copy: string): string => `${copy}.table`;

/**
 * The table holds each record's hash, which every read is checked against, since a file can change under a server and
 * hashing its whole chunk would cost far more. Any write to the copy voids it.
 */
function tableCache(copy: string): CacheFile<EntryTable> {
  const stats = statSync(copy, { throwIfNoEntry: false });
  return new CacheFile(tablePath(copy), `${stats?.size} ${stats?.ctimeMs}`);
}

export function storeCopy(copy: string, packet: Uint8Array, table: EntryTable): void {
  replaceFile(copy, packet);
  tableCache(copy).write(table);
}

export interface OpenOptions {
  /** Write nothing to the feed folder. */
  readOnly?: boolean | undefined;
  /** Picks the chunks to check against their digests, whatever the cache says. */
  recheck?: ((files: ChunkFiles) => boolean) | undefined;
}

/** Opens the log of a feed folder's release. */
export async function openLog(
  folders: Folders,
  { key, release }: { key: { keyId: string }; release: LogListing },
  { readOnly = false, recheck }: OpenOptions = {},
): Promise<Log> {
  const chunks = release.chunks.map((listed) => ({ listed, ...locateChunk(folders, key.keyId, listed.digest) }));
  const cached = chunks.map((chunk) => (recheck?.(chunk) ? undefined : tableCache(chunk.copy).read()));
  const open = async (scratch?: string): Promise<Log> => {
    const lacking = chunks.filter((_, index) => !cached[index]).map((chunk) => ({ ...chunk, scratch }));
    const loaded = await gatherTasks(LOAD_CHUNK, lacking, { threaded: lacking.length >= THREADED_CHUNKS });
    const readable = chunks.map(({ copy }, index) => {
      const table = cached[index];
      return table ? { copy, table } : valueAt(loaded.splice(0, 1), 0);
    });
    return openCopies(release, readable);
  };
  try {
    if (!readOnly) return await open();
  } catch (error) {
    if (!hasCode(error, ...UNWRITABLE, "ENOSPC", "EDQUOT")) throw error;
  }
  // The cache cannot be written. Copies in a scratch folder stay readable for as long as they are open.
  const scratch = mkdtempSync(join(tmpdir(), "sealfeed-"));
  return open(scratch).finally(() => removeFile(scratch));
}

export type LogListing = Pick<Release, "feed" | "started_at" | "base" | "chunks">;

function openCopies(release: LogListing, chunks: { copy: string; table: EntryTable }[]): Log {
  const files: number[] = [];
  try {
    for (const { copy, table } of chunks) {
      const file = openSync(copy, "r");
      files.push(file);
      table.file.fill(file);
    }
    return new Log(release, joinTables(chunks.map(({ table }) => table)), files);
  } catch (error) {
    for (const file of files) closeSync(file);
    throw hasCode(error, "ENOENT") ? new SealfeedError("missing_file", "a chunk was swept while it was opened") : error;
  }
}

/** Writes a checked copy to the cache or to `scratch`, from whichever form of the chunk is sound. */
export async function loadChunk({
  listed,
  packed,
  copy,
  scratch,
}: ChunkFiles & { listed: ChunkRef; scratch?: string }) {
  const target = scratch ? join(scratch, listed.digest) : copy;
  const { packet, table } = await scanChunk(copy, listed).catch(() =>
    aboutAsync(packed, () => scanChunk(packed, listed)),
  );
  storeCopy(target, packet, table);
  return { copy: target, table };
}

async function scanChunk(file: string, listed: ChunkRef): Promise<{ packet: Buffer; table: EntryTable }> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile())
    throw new SealfeedError("missing_file", "the chunk is missing");
  const packet = await readWhole(file, listed.size + PACKET_OVERHEAD_BYTES);
  const toEntry = (bytes: Buffer): Entry => {
    const { header, record } = parseEntry(bytes);
    const offset = record.byteOffset - packet.byteOffset;
    return Object.assign(header, { hash: hashRecord(record), file: -1, offset, size: record.length });
  };
  return { packet, table: packEntries(readChunk(packet, listed).map(toEntry)) };
}
