import { joinBytes, toBytes, toText } from "../packet/bytes.js";
import { firstFailing, type KeyRange, PART_MARK } from "./format.js";
import { fromDifferences } from "./numbers.js";

// A leaf is a line of JSON with its keys and the size of each one's value, and then the values.
// A leaf of words has more after them.

export interface Item {
  key: string;
  value: Uint8Array;
}

interface Head {
  keys: string[];
  sizes: number[];
}

const NEWLINE = 10;
/** What a key costs in memory besides its characters. */
const KEY_BYTES = 40;
/** And a leaf, besides its keys and values. */
const LEAF_BYTES = 500;

export function encodeLeaf(items: readonly Item[], tail: Uint8Array = new Uint8Array()): Uint8Array {
  const head: Head = { keys: items.map(({ key }) => key), sizes: items.map(({ value }) => value.length) };
  return joinBytes([toBytes(`${JSON.stringify(head)}\n`), ...items.map(({ value }) => value), tail]);
}

/** Gives some of a leaf's bytes; with no `end`, all that follow. */
export type Slice = (start: number, end?: number) => Uint8Array;

export const headOf = (bytes: Uint8Array): Uint8Array => bytes.subarray(0, bytes.indexOf(NEWLINE) + 1);

export class Leaf {
  readonly keys: readonly string[];
  /** Roughly what it takes in memory. */
  readonly byteLength: number;
  private readonly starts: Uint32Array;

  static of(bytes: Uint8Array): Leaf {
    return new Leaf(headOf(bytes), (start, end) => bytes.subarray(start, end), bytes.buffer.byteLength);
  }

  /** `heldBytes` is the memory that `slice` ties up. */
  constructor(
    head: Uint8Array,
    private readonly slice: Slice,
    heldBytes = 0,
  ) {
    const { keys, sizes }: Head = JSON.parse(toText(head));
    this.keys = keys;
    this.starts = fromDifferences(new Uint32Array([head.length].concat(sizes)));
    this.byteLength = LEAF_BYTES + heldBytes + head.length + KEY_BYTES * keys.length;
  }

  /** What follows the values. */
  get tail(): Uint8Array {
    return this.slice(this.startOf(this.keys.length));
  }

  value(index: number): Uint8Array {
    if (index >= this.keys.length) throw new RangeError(`the leaf has no item ${index}`);
    return this.slice(this.startOf(index), this.startOf(index + 1));
  }

  /** The parts of a large value all come under its plain key. */
  items([from, to]: KeyRange): Item[] {
    const countBefore = (key: string): number => firstFailing(this.keys.length, (at) => (this.keys[at] ?? "") < key);
    const [first, end] = [countBefore(from), countBefore(to)];
    if (first >= end) return [];
    const start = this.startOf(first);
    const values = this.slice(start, this.startOf(end));
    return this.keys.slice(first, end).map((key, index) => {
      const mark = key.indexOf(PART_MARK);
      const value = values.subarray(this.startOf(first + index) - start, this.startOf(first + index + 1) - start);
      return { key: mark < 0 ? key : key.slice(0, mark), value };
    });
  }

  private startOf(index: number): number {
    return this.starts[index] ?? 0;
  }
}

/** The values of some tables are lines of JSON. */
export function parseLines<Line>(value: Uint8Array): Line[] {
  return JSON.parse(`[${toText(value).trimEnd().replaceAll("\n", ",")}]`);
}
