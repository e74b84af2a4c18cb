import { joinBytes } from "../../packet/bytes.js";
import { fromDifferences, roomForNumbers, writeNumber } from "../numbers.js";
import { Vocabulary } from "./vocabulary.js";

/**
 * What one job adds to a table: sorted keys with their values. It is cut into *sections* by the keys' first letters,
 * so that the same stretch of every run can be read back and merged.
 */
export interface SortedRun {
  sections: string[];
  /** Where each section ends in `bytes`. */
  ends: number[];
  bytes: Uint8Array;
}

/**
 * The lowest key of a key's section. That is its first letter and the third of the alphabet that its second is in, after
 * any label: `product:fi` for `product:fortios`, and `op` for the word `overflow`. All other scripts share one.
 */
export function findSection(key: string): string {
  const start = key.indexOf(":") + 1;
  if (key.charCodeAt(start) >= 0x7f) return `${key.slice(0, start)}\x7f`;
  const second = key.charAt(start + 1);
  return key.slice(0, start + 1) + (second >= "p" ? "p" : second >= "i" ? "i" : "");
}

/** A section is a line of JSON with its keys and their values' sizes, and then the values. */
function packRun(keys: readonly string[], valueEnds: ArrayLike<number>, values: Uint8Array): SortedRun {
  const run: Omit<SortedRun, "bytes"> = { sections: [], ends: [] };
  const pieces: Uint8Array[] = [];
  const startAt = (index: number): number => valueEnds[index - 1] ?? 0;
  for (let first = 0, end = 1; first < keys.length; first = end++) {
    const section = findSection(keys[first] ?? "");
    while (end < keys.length && findSection(keys[end] ?? "") === section) end++;
    const own = keys.slice(first, end);
    const sizes = own.map((_, index) => startAt(first + index + 1) - startAt(first + index));
    const head = Buffer.from(`${JSON.stringify([own, sizes])}\n`);
    pieces.push(head, values.subarray(startAt(first), startAt(end)));
    run.sections.push(section);
    run.ends.push((run.ends.at(-1) ?? 0) + head.length + startAt(end) - startAt(first));
  }
  return { ...run, bytes: joinBytes(pieces) };
}

/** Gathers numbers under keys. Each value becomes a list of varints, in the order in which they were added. */
export class NumberRun {
  readonly keys = new Vocabulary();
  /** A key's number and a value, in turn. */
  private pairs = new Uint32Array(1024);
  private length = 0;

  add(key: string, value: number): void {
    this.addUnder(this.keys.numberOf(key), value);
  }

  addAll(key: string, values: readonly number[]): void {
    const number = values.length > 0 ? this.keys.numberOf(key) : 0;
    for (const value of values) this.addUnder(number, value);
  }

  addUnder(key: number, value: number): void {
    if (this.length === this.pairs.length) {
      const larger = new Uint32Array(2 * this.length);
      larger.set(this.pairs);
      this.pairs = larger;
    }
    this.pairs[this.length++] = key;
    this.pairs[this.length++] = value;
  }

  finish(): SortedRun {
    const keys = this.keys.words.toSorted();
    const { values, ends } = this.sortByKey(keys.map((key) => this.keys.numberOf(key)));
    const bytes = roomForNumbers(values.length);
    let [next, size] = [0, 0];
    const byteEnds = ends.map((end) => {
      while (next < end) size = writeNumber(bytes, size, values[next++] ?? 0);
      return size;
    });
    return packRun(keys, byteEnds, bytes);
  }

  /** A counting sort. `order` lists the keys' numbers. */
  private sortByKey(order: readonly number[]): { values: Uint32Array; ends: Uint32Array } {
    const { pairs, length } = this;
    const cursors = new Uint32Array(order.length);
    for (let at = 0; at < length; at += 2) {
      const key = pairs[at] ?? 0;
      cursors[key] = (cursors[key] ?? 0) + 1;
    }
    let end = 0;
    const ends = Uint32Array.from(order, (key) => {
      const count = cursors[key] ?? 0;
      cursors[key] = end;
      end += count;
      return end;
    });
    const values = new Uint32Array(length / 2);
    for (let at = 0; at < length; at += 2) {
      const key = pairs[at] ?? 0;
      const cursor = cursors[key] ?? 0;
      values[cursor] = pairs[at + 1] ?? 0;
      cursors[key] = cursor + 1;
    }
    return { values, ends };
  }
}

/** Gathers lines of JSON under keys. */
export class LineRun {
  private readonly texts = new Map<string, string>();

  add(key: string, json: string): void {
    this.texts.set(key, `${this.texts.get(key) ?? ""}${json}\n`);
  }

  addToEach(keys: readonly string[], line: object): void {
    const json = JSON.stringify(line);
    for (const key of keys) this.add(key, json);
  }

  finish(): SortedRun {
    const keys = [...this.texts.keys()].sort();
    const texts = keys.map((key) => this.texts.get(key) ?? "");
    const ends = fromDifferences(Uint32Array.from(texts, (text) => Buffer.byteLength(text)));
    return packRun(keys, ends, Buffer.from(texts.join("")));
  }
}
