import { closeSync, openSync, readSync, unlinkSync, writeSync } from "node:fs";
import { join } from "node:path";
import { temporaryPath } from "../../build/disk/files.js";
import { SealfeedError } from "../../build/errors.js";
import type { FileRef } from "../../build/index/format.js";
import { headOf, Leaf } from "../../build/index/leaf.js";
import { Memo } from "../../build/index/memo.js";
import type { LeafCopies } from "../../build/index/segment.js";
import { type Work, waitFor } from "../../build/index/work.js";
import { MIB } from "../../build/limits.js";

interface Place {
  offset: number;
  headSize: number;
  size: number;
}

/**
 * The leaves of the index's base that queries have needed, unpacked and checked once. They are several times what memory
 * may hold, and a query wants a small part of each, so their values go to a scratch file. It has no name, so no other
 * program can change it, and it never outlives the server.
 */
export class BaseCopy implements LeafCopies {
  readonly #leaves = new Memo<Leaf>(32 * MIB, ({ byteLength }) => byteLength);
  readonly #places = new Map<string, Place>();
  #scratch: { segment: string; file: number; size: number } | undefined;

  constructor(private readonly folder: string) {}

  get segment(): string | undefined {
    return this.#scratch?.segment;
  }

  /** Starts afresh if this is another base. */
  follow(segment: string): void {
    if (segment === this.segment) return;
    this.close();
    try {
      const path = temporaryPath(join(this.folder, "leaves"));
      const file = openSync(path, "wx+", 0o600);
      this.#scratch = { segment, file, size: 0 };
      unlinkSync(path);
    } catch {
      // In a folder that cannot be written, queries read the packed files.
    }
  }

  close(): void {
    if (this.#scratch) closeSync(this.#scratch.file);
    this.#scratch = undefined;
    this.#places.clear();
    this.#leaves.clear();
  }

  *read(file: FileRef, readOriginal: (file: FileRef) => Uint8Array | Promise<Uint8Array>): Work<Leaf> {
    const known = this.#leaves.get(file.digest);
    if (known) return known;
    const place = this.#places.get(file.digest);
    const leaf = place ? this.#open(place) : this.#add(file, yield* waitFor(readOriginal(file)));
    return this.#leaves.set(file.digest, leaf);
  }

  #add({ digest }: FileRef, bytes: Uint8Array): Leaf {
    const scratch = this.#scratch;
    if (!scratch || !tryWriting(scratch.file, bytes, scratch.size)) return Leaf.of(bytes);
    const head = headOf(bytes);
    const place = { offset: scratch.size, headSize: head.length, size: bytes.length };
    scratch.size += bytes.length;
    this.#places.set(digest, place);
    return this.#open(place, head);
  }

  #open({ offset, headSize, size }: Place, head?: Uint8Array): Leaf {
    const scratch = this.#scratch;
    const slice = (start: number, end = size): Uint8Array => {
      // A query that was paused across a new base starts again, as it does when its files are swept.
      if (!scratch || scratch !== this.#scratch) throw new SealfeedError("missing_file", "the index was replaced");
      const bytes = Buffer.allocUnsafe(end - start);
      if (readSync(scratch.file, bytes, 0, bytes.length, offset + start) === bytes.length) return bytes;
      throw new Error("the server's copy of the index was cut short");
    };
    return new Leaf(head ?? slice(0, headSize), slice);
  }
}

/** A full disk only makes queries slower. */
function tryWriting(file: number, bytes: Uint8Array, offset: number): boolean {
  try {
    return writeSync(file, bytes, 0, bytes.length, offset) === bytes.length;
  } catch {
    return false;
  }
}
