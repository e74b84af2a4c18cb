import { pipeline, Readable } from "node:stream";
import { constants, crc32, createGunzip, deflateRawSync, type Gunzip, gunzipSync, gzipSync } from "node:zlib";
import { hasCode } from "../errors.js";
import { KIB } from "../limits.js";

export function isGzip(start: Uint8Array): boolean {
  return start[0] === 0x1f && start[1] === 0x8b;
}

/** Unpacks bytes in memory. It stops, and throws `tooLarge()`, as soon as they pass `maxBytes`. */
export function gunzip(bytes: Uint8Array, maxBytes: number, tooLarge: () => Error): Buffer {
  // With room for all of it and a byte more, zlib fills one buffer and copies nothing.
  const chunkSize = Math.max(constants.Z_MIN_CHUNK, Math.min(maxBytes + 1, 256 * KIB));
  try {
    return gunzipSync(bytes, { maxOutputLength: maxBytes, chunkSize });
  } catch (error) {
    throw hasCode(error, "ERR_BUFFER_TOO_LARGE") ? tooLarge() : error;
  }
}

/** Unpacks as it is read. A failure of the source or of zlib reaches the reader through the returned stream. */
export function gunzipStream(chunks: AsyncIterable<Uint8Array>): Gunzip {
  return pipeline(Readable.from(chunks), createGunzip({ chunkSize: 256 * KIB }), () => {});
}

/** Whether either gunzip failed because its data is cut short or altered. */
export function isGzipDamage(error: unknown): boolean {
  return hasCode(error, "Z_BUF_ERROR", "Z_DATA_ERROR");
}

/** No time, name or system, so that the same data gives the same file everywhere. */
const HEADER = Buffer.from([0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 255]);
const LAST_BLOCK = Buffer.from([3, 0]);
const LEVEL = 3;

export function gzipWhole(bytes: Uint8Array, level = LEVEL): Uint8Array {
  const packed = gzipSync(bytes, { level });
  packed.set(HEADER);
  return packed;
}

/** zlib's own stream is asynchronous. Here each piece is deflated by itself, and they join into one gzip member. */
export function* gzipStream(pieces: Iterable<Uint8Array>): Generator<Uint8Array> {
  let [crc, size] = [0, 0];
  yield HEADER;
  for (const piece of pieces) {
    crc = crc32(piece, crc);
    size += piece.length;
    yield deflateRawSync(piece, { level: LEVEL, finishFlush: constants.Z_SYNC_FLUSH, chunkSize: 256 * KIB });
  }
  const trailer = Buffer.alloc(8);
  trailer.writeUInt32LE(crc, 0);
  trailer.writeUInt32LE(size % 2 ** 32, 4);
  yield Buffer.concat([LAST_BLOCK, trailer]);
}
