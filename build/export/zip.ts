import { crc32, deflateRawSync } from "node:zlib";

// A zip writer that keeps only each member's entry in the directory. fflate's keeps its stream objects too.

type Field = [bytes: 2 | 4 | 8, value: number];

const ZIP64_VERSION = 45;
const UTF8_NAMES = 0x800;
const DEFLATED = 8;
/** 1980-01-01 00:00, the first time that a zip can hold. */
const FIXED_TIME = 0x21_0000;
const ENTRIES_PER_PIECE = 1000;

function pack(...fields: Field[]): Buffer {
  const packed = Buffer.alloc(fields.reduce((sum, [bytes]) => sum + bytes, 0));
  let at = 0;
  for (const [bytes, value] of fields) {
    at = bytes === 8 ? packed.writeBigUInt64LE(BigInt(value), at) : packed.writeUIntLE(value, at, bytes);
  }
  return packed;
}

/** The same members always give the same bytes. There may be any number, in up to 4 GiB. */
export async function* formatZip(
  members: AsyncIterable<[name: string, data: Buffer]>,
  comment: string,
): AsyncGenerator<Buffer> {
  const directory: Buffer[] = [];
  let entries: Buffer[] = [];
  let [count, offset] = [0, 0];
  for await (const [text, data] of members) {
    const [name, packed] = [Buffer.from(text), deflateRawSync(data)];
    const method = pack([2, 20], [2, UTF8_NAMES], [2, DEFLATED], [4, FIXED_TIME]);
    const sizes = pack([4, crc32(data)], [4, packed.length], [4, data.length], [2, name.length], [2, 0]);
    const member = Buffer.concat([pack([4, 0x04034b50]), method, sizes, name, packed]);
    entries.push(pack([4, 0x02014b50], [2, 20]), method, sizes, pack([8, 0], [2, 0], [4, offset]), name);
    if (++count % ENTRIES_PER_PIECE === 0) {
      directory.push(Buffer.concat(entries));
      entries = [];
    }
    offset += member.length;
    yield member;
  }
  directory.push(Buffer.concat(entries));
  yield* directory;
  const size = directory.reduce((sum, piece) => sum + piece.length, 0);
  if (count >= 0xffff) {
    yield pack([4, 0x06064b50], [8, 44], [2, ZIP64_VERSION], [2, ZIP64_VERSION], [8, 0]);
    yield pack([8, count], [8, count], [8, size], [8, offset]);
    yield pack([4, 0x07064b50], [4, 0], [8, offset + size], [4, 1]);
  }
  const counted = Math.min(count, 0xffff);
  yield pack([4, 0x06054b50], [4, 0], [2, counted], [2, counted], [4, size], [4, offset], [2, comment.length]);
  yield Buffer.from(comment, "ascii");
}
