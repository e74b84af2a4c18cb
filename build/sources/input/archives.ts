import { closeSync, createReadStream, fstatSync, openSync, readSync } from "node:fs";
import type { Readable } from "node:stream";
import { constants, crc32, inflateRawSync } from "node:zlib";
import { Parser, type ReadEntry } from "tar";
import yauzl from "yauzl";
import { isGzip } from "../../formats/gzip.js";
import { KIB } from "../../limits.js";

// Archive entries are read as streams and never extracted, so their paths and links cannot touch the disk.

export type Chunks = AsyncIterable<Uint8Array>;

export interface ArchiveEntry {
  path: string;
  chunks: Chunks;
}

export function detectFormat(head: Buffer): "gzip" | "zip" | "tar" | "plain" {
  if (isGzip(head)) return "gzip";
  if (["504b0304", "504b0506"].includes(head.toString("hex", 0, 4))) return "zip";
  return ["ustar\0", "ustar "].includes(head.toString("latin1", 257, 263)) ? "tar" : "plain";
}

/** An entry up to this size is unpacked at once. A stream for each takes five times as long. */
const SMALL_ENTRY_BYTES = 256 * KIB;
const STORED = 0;

/** Reads in place, where yauzl's own reader would wait for the thread pool four times for each entry. */
class ZipReader extends yauzl.RandomAccessReader {
  readonly file: number;

  constructor(private readonly path: string) {
    super();
    this.file = openSync(path, "r");
  }

  override _readStreamForRange(start: number, end: number): Readable {
    return createReadStream(this.path, { start, end: end - 1 });
  }

  override read(...[buffer, offset, length, position, done]: ReadArguments): void {
    done(null, readSync(this.file, buffer, offset, length, position));
  }
}
type ReadArguments = [Buffer, number, number, number, (error: Error | null, bytesRead: number) => void];

export async function* zipEntries(path: string): AsyncGenerator<ArchiveEntry> {
  const reader = new ZipReader(path);
  try {
    const zip = await yauzl.fromRandomAccessReaderPromise(reader, fstatSync(reader.file).size, { autoClose: false });
    for await (const entry of zip.eachEntry()) {
      if (!entry.fileName.endsWith("/")) yield { path: entry.fileName, chunks: checkedContent(zip, reader, entry) };
    }
  } finally {
    closeSync(reader.file);
  }
}

async function* checkedContent(zip: yauzl.ZipFile, reader: ZipReader, entry: yauzl.Entry): Chunks {
  const isSmall =
    entry.canDecodeFileData() && Math.max(entry.compressedSize, entry.uncompressedSize) <= SMALL_ENTRY_BYTES;
  let checksum = 0;
  for await (const chunk of isSmall ? [await readSmall(zip, reader, entry)] : await zip.openReadStreamPromise(entry)) {
    checksum = crc32(chunk, checksum);
    yield chunk;
  }
  if (checksum !== entry.crc32) throw new Error("its checksum does not match");
}

async function readSmall(zip: yauzl.ZipFile, { file }: ZipReader, entry: yauzl.Entry): Promise<Buffer> {
  const { fileDataStart } = await zip.readLocalFileHeaderPromise(entry, { minimal: true });
  const buffer = Buffer.allocUnsafe(entry.compressedSize);
  const packed = buffer.subarray(0, readSync(file, buffer, 0, buffer.length, fileDataStart));
  const size = Math.max(entry.uncompressedSize + 1, constants.Z_MIN_CHUNK);
  return entry.compressionMethod === STORED
    ? packed
    : inflateRawSync(packed, { chunkSize: size, maxOutputLength: size });
}

/** A file's path, some of its bytes, or null at its end. */
type TarEvent = string | Uint8Array | null;

export async function* tarEntries(chunks: Chunks): AsyncGenerator<ArchiveEntry> {
  const events = tarEvents(chunks);
  async function* content(): Chunks {
    // Not `for await`, which would close the whole archive when a reader stops early.
    for (let next = await events.next(); next.value instanceof Uint8Array; next = await events.next()) yield next.value;
  }
  for await (const event of events) {
    if (typeof event === "string") yield { path: event, chunks: content() };
  }
}

async function* tarEvents(chunks: Chunks): AsyncGenerator<TarEvent, void> {
  const events: TarEvent[] = [];
  let failure: Error | undefined;
  let complete = false;
  const parser = new Parser({ strict: true, filter: (_, entry) => "type" in entry && /File$/.test(entry.type) });
  parser.on("entry", (entry: ReadEntry) => {
    events.push(entry.path);
    entry.on("end", () => events.push(null));
    entry.on("data", (data) => events.push(data));
  });
  parser.on("eof", () => {
    complete = true;
  });
  parser.on("error", (error) => {
    failure ??= error;
  });
  for await (const chunk of chunks) {
    if (!complete) parser.write(Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length));
    if (failure) throw failure;
    yield* events.splice(0);
  }
  if (!complete) throw new Error("the archive has no end");
}
