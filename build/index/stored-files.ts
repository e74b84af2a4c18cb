import { hash } from "node:crypto";
import { statSync } from "node:fs";
import { readIfPresent } from "../disk/files.js";
import { SealfeedError } from "../errors.js";
import { gunzip, isGzipDamage } from "../formats/gzip.js";
import { indexPath } from "../packet/paths.js";
import { about } from "../trust/shape.js";
import { alteredFile, maxPackedSize, oversizeFile } from "./file-faults.js";
import type { FileRef } from "./format.js";

// An index file is stored gzipped, so that any host sends it small. Its name is the digest of what it unpacks to.

/** Unpacks a file, and checks it against its name. */
export function unpackFile(packed: Uint8Array, { digest, size }: FileRef): Uint8Array {
  try {
    const bytes = gunzip(packed, size, oversizeFile);
    if (hash("sha256", bytes) !== digest) throw alteredFile();
    // zlib may hand back a view of a much larger buffer, which a cache would then keep whole.
    return bytes.buffer.byteLength > bytes.length + 1
      ? new Uint8Array(bytes)
      : new Uint8Array(bytes.buffer, 0, bytes.length);
  } catch (error) {
    throw isGzipDamage(error) ? alteredFile() : error;
  }
}

/** A file as it is stored below a public/ folder, unchecked. */
export function readPackedFile(folder: string, { digest, size }: FileRef): Uint8Array {
  const path = `${folder}/${indexPath(digest)}`;
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats && stats.size > maxPackedSize(size)) throw oversizeFile();
  const packed = stats?.isFile() ? readIfPresent(path) : undefined;
  if (!packed) throw new SealfeedError("missing_file", "the file is missing");
  return packed;
}

export function readStoredFile(folder: string, file: FileRef): Uint8Array {
  return about(indexPath(file.digest), () => unpackFile(readPackedFile(folder, file), file));
}

/** What is wrong with a stored file, if anything. */
export function findStoredFault(folder: string, file: FileRef): SealfeedError | undefined {
  try {
    unpackFile(readPackedFile(folder, file), file);
    return undefined;
  } catch (error) {
    if (error instanceof SealfeedError) return error;
    throw error;
  }
}
