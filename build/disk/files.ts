import { randomUUID } from "node:crypto";
import {
  closeSync,
  constants,
  copyFileSync,
  createWriteStream,
  fsync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { hasCode, SealfeedError } from "../errors.js";
import { inParallel } from "../parallel.js";

// The file primitives. They are synchronous: for small files that is several times faster than the thread pool.

export interface WriteOptions {
  /** Flush to the disk before the file takes its name, for what must survive a power cut. */
  durable?: boolean;
  mode?: number;
}

const FLUSHES_AT_ONCE = 16;

/** A name beside `path` that nobody else uses. A process id would not do: containers that share a folder repeat them. */
export function temporaryPath(path: string): string {
  return join(dirname(path), `.tmp-${randomUUID()}`);
}

export function isTemporaryName(name: string): boolean {
  return /^\.tmp-[\da-f]+(?:-[\da-f]+)+(?:-folder)?$/.test(name);
}

/** Writes through a temporary file and a rename, so a reader sees the old bytes or the new ones, never a part. */
export function replaceFile(
  path: string,
  data: string | Uint8Array | Iterable<Uint8Array>,
  options: WriteOptions = {},
): void {
  const temporary = temporaryPath(path);
  try {
    writeParts(temporary, typeof data === "string" || data instanceof Uint8Array ? [data] : data, options);
    renameSync(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
}

/** `replaceFile` for data that arrives in its own time. */
export async function replaceFileFrom(path: string, parts: AsyncIterable<string | Uint8Array>): Promise<void> {
  const temporary = temporaryPath(path);
  try {
    await pipeline(parts, createWriteStream(temporary, { fd: openNew(temporary) }));
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** A rename would replace a device or a pipe rather than write to it. */
export function requireFileName(path: string): void {
  if (statSync(path, { throwIfNoEntry: false })?.isFile() !== false) return;
  throw new SealfeedError("invalid_input", `${path} is a folder, a device or a pipe; give the name of a file to write`);
}

/** Like `replaceFile`, but fails with EEXIST rather than replace: a private key must never be overwritten. */
export function createFile(path: string, data: string, options: WriteOptions = {}): void {
  const temporary = temporaryPath(path);
  try {
    writeParts(temporary, [data], options);
    linkOrCopy(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Makes a folder that does not exist yet, whole: `fill` writes into a temporary one, which then takes its name. */
export async function createFolder(path: string, fill: (temporary: string) => Promise<void>): Promise<void> {
  const temporary = `${temporaryPath(path)}-folder`;
  mkdirSync(temporary, { recursive: true });
  try {
    await fill(temporary);
    renameSync(temporary, path);
  } finally {
    removeFile(temporary);
  }
}

/** Writes only if the bytes differ, so that an unchanged file keeps its time, and with it a static host's ETag. */
export function updateFile(path: string, data: Uint8Array, options: WriteOptions = {}): void {
  if (!readIfPresent(path)?.equals(data)) replaceFile(path, data, options);
}

/** Fails with EEXIST rather than replace. USB sticks and many network shares have no hard links. */
export function linkOrCopy(existing: string, path: string): void {
  try {
    linkSync(existing, path);
  } catch {
    copyFileSync(existing, path, constants.COPYFILE_EXCL);
  }
}

function writeParts(path: string, parts: Iterable<string | Uint8Array>, options: WriteOptions): void {
  const file = openNew(path, options.mode);
  try {
    for (const part of parts) writeFileSync(file, part);
    if (options.durable) fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** Opens a file that must not exist yet, making its folder if need be. */
export function openNew(path: string, mode = 0o644): number {
  try {
    return openSync(path, "wx", mode);
  } catch (error) {
    if (!hasCode(error, "ENOENT")) throw error;
    mkdirSync(dirname(path), { recursive: true });
    return openSync(path, "wx", mode);
  }
}

/** Makes the renames in a folder survive a power cut. */
export function flushFolder(folder: string): void {
  if (process.platform === "win32") return;
  const file = openSync(folder, "r");
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** Makes files and their names survive a power cut. After the writing and several at once, the disk can gather them. */
export async function flushFiles(paths: readonly string[]): Promise<void> {
  await inParallel(paths, FLUSHES_AT_ONCE, async (path) => {
    const file = openSync(path, process.platform === "win32" ? "r+" : "r");
    await promisify(fsync)(file).finally(() => closeSync(file));
  });
  const folders = [...new Set(paths.map((path) => dirname(path)))];
  // A folder may be new too.
  for (const folder of new Set([...folders, ...folders.map((path) => dirname(path))])) flushFolder(folder);
}

export function removeFile(path: string): void {
  rmSync(path, { force: true, recursive: true });
}

export function readIfPresent(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return undefined;
    throw error;
  }
}

/** The names in a folder, in no particular order; none if it does not exist. */
export function listFolder(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (hasCode(error, "ENOENT", "ENOTDIR")) return [];
    throw error;
  }
}
