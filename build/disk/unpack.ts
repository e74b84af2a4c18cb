import { closeSync, createReadStream, openSync, readSync, renameSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { SealfeedError } from "../errors.js";
import { gunzipStream, isGzip, isGzipDamage } from "../formats/gzip.js";
import { MIB } from "../limits.js";
import { limitSize, readLimited } from "../read-limited.js";

export function oversizeFile(maxBytes: number): SealfeedError {
  return new SealfeedError("too_large", `it holds more than the ${maxBytes} bytes that are allowed`);
}

/** The bytes of a file, unpacked if it is gzip, and refused once they pass `maxBytes`. */
export async function* readUnpacked(path: string, maxBytes: number): AsyncGenerator<Buffer> {
  const isPacked = isGzip(readPart(path, 0, 2));
  const file = createReadStream(path, { highWaterMark: MIB });
  const gunzip = isPacked ? gunzipStream(file) : undefined;
  try {
    yield* limitSize<Buffer>(gunzip ?? file, maxBytes, () => oversizeFile(maxBytes));
  } catch (error) {
    if (!isGzipDamage(error)) throw error;
    throw new SealfeedError("malformed", "its compressed data is cut short or altered");
  }
  // zlib passes over whatever follows a zero byte, and no digest would cover it.
  if (gunzip && gunzip.bytesWritten !== statSync(path).size) {
    throw new SealfeedError("malformed", "other bytes follow its compressed data");
  }
}

export function readWhole(path: string, maxBytes: number): Promise<Buffer> {
  return readLimited(readUnpacked(path, maxBytes), maxBytes, () => oversizeFile(maxBytes));
}

/** Takes the outer layer off a file that is gzipped twice. The inner one may have `maxBytes`. */
export async function removeSecondGzip(path: string, maxBytes: number): Promise<void> {
  for await (const start of readUnpacked(path, maxBytes)) {
    if (!isGzip(start)) return;
    break;
  }
  await writeFile(`${path}.inner`, readUnpacked(path, maxBytes));
  renameSync(`${path}.inner`, path);
}

/** Up to `size` bytes of a file, from `start`. */
export function readPart(path: string, start: number, size: number): Buffer {
  const [file, part] = [openSync(path, "r"), Buffer.alloc(size)];
  try {
    return part.subarray(0, readSync(file, part, 0, size, start));
  } finally {
    closeSync(file);
  }
}

/** A file from `start` on, block by block. Each block is valid until the next is asked for. */
export function* readBlocks(path: string, start = 0): Generator<Buffer> {
  const [file, block] = [openSync(path, "r"), Buffer.allocUnsafe(MIB)];
  try {
    for (let at = start; ; ) {
      const size = readSync(file, block, 0, block.length, at);
      if (size === 0) return;
      yield block.subarray(0, size);
      at += size;
    }
  } finally {
    closeSync(file);
  }
}
