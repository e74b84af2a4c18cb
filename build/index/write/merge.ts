import { readSync } from "node:fs";
import type { RecordPlace } from "../../log/entry.js";
import { valueAt } from "../../log/table.js";
import type { Item } from "../leaf.js";
import { readNumbers } from "../numbers.js";

// Each key of some runs, in order, with its pieces joined. The result does not depend on how records were batched.

/** Some sections of a run, in the scratch file. */
export interface RunPart extends RecordPlace {
  /** The document id for each record's number, if the run is a batch's. Any other has document ids already. */
  docIds: Int32Array | undefined;
}

export interface NumberItem {
  key: string;
  value: Uint32Array;
}

interface Section extends Pick<RunPart, "docIds"> {
  keys: string[];
  sizes: number[];
  values: Buffer;
}

/** Copies one piece of a section, `start` to `end`, to `at`, and gives where the copy ends. */
type Copy = (section: Section, start: number, end: number, at: number) => number;

const NEWLINE = 10;

export function mergeLines(parts: readonly RunPart[]): Item[] {
  const merged = Buffer.allocUnsafeSlow(measure(parts));
  const copy: Copy = ({ values }, start, end, at) => at + values.copy(merged, at, start, end);
  return merge(parts, copy).map(({ key, start, end }) => ({ key, value: merged.subarray(start, end) }));
}

/** The numbers come in groups of `width`, each led by a record. Its document ids do not rise. */
export function mergeNumbers(parts: readonly RunPart[], width = 1): NumberItem[] {
  const merged = new Uint32Array(measure(parts));
  const copy: Copy = ({ values, docIds }, start, end, at) => {
    const read = readNumbers(values, start, end, merged, at);
    if (!docIds) return read;
    for (let group = at; group < read; group += width) merged[group] = valueAt(docIds, merged[group] ?? 0);
    return read;
  };
  return merge(parts, copy).map(({ key, start, end }) => ({ key, value: merged.subarray(start, end) }));
}

function measure(parts: readonly RunPart[]): number {
  return parts.reduce((sum, { size }) => sum + size, 0);
}

/** Each key first gets room for as many lines or numbers as its pieces have bytes, so that one array takes them all. */
function merge(parts: readonly RunPart[], copy: Copy): { key: string; start: number; end: number }[] {
  const rooms = new Map<string, { key: string; size: number; start: number; end: number }>();
  const sections = parts.flatMap(readSections).map((section) => {
    const own = section.keys.map((key, index) => {
      const room = rooms.get(key) ?? { key, size: 0, start: 0, end: 0 };
      if (room.size === 0) rooms.set(key, room);
      room.size += section.sizes[index] ?? 0;
      return room;
    });
    return { section, own };
  });
  let total = 0;
  for (const room of rooms.values()) {
    room.start = room.end = total;
    total += room.size;
  }
  for (const { section, own } of sections) {
    let start = 0;
    own.forEach((room, index) => {
      const end = start + (section.sizes[index] ?? 0);
      room.end = copy(section, start, end, room.end);
      start = end;
    });
  }
  return [...rooms.values()].filter(({ start, end }) => end > start).sort((a, b) => (a.key < b.key ? -1 : 1));
}

export function readScratch({ file, offset, size }: RecordPlace): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  if (readSync(file, bytes, 0, size, offset) < size) throw new Error("a scratch file of the index was cut short");
  return bytes;
}

function readSections(part: RunPart): Section[] {
  const bytes = readScratch(part);
  const sections: Section[] = [];
  for (let at = 0; at < bytes.length; ) {
    const start = bytes.indexOf(NEWLINE, at) + 1;
    const [keys, sizes]: [string[], number[]] = JSON.parse(bytes.toString("utf8", at, start));
    at = sizes.reduce((sum, own) => sum + own, start);
    sections.push({ keys, sizes, values: bytes.subarray(start, at), docIds: part.docIds });
  }
  return sections;
}
