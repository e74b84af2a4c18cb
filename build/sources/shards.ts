import { describeProblem } from "../formats/shapes.js";
import { CVE_ID, compareCveIds } from "../records/ids.js";
import { compareText, sortedSet } from "../records/text.js";
import type { Run } from "./run.js";
import type { ImportedLine, Source } from "./source.js";
import type { Staging } from "./staging.js";
import { countLines, damagedStore, lineText, readLineId, readShard } from "./store.js";

export interface ImportCounts {
  /** How many the source holds after the import. */
  records: number;
  added: number;
  changed: number;
  removed: number;
}

type Lines = Map<string, ImportedLine>;

/** Joins what was spooled with what is stored, one shard at a time, and stages the result. */
export function stageShards(source: Source, run: Run, staging: Staging, stored: Map<string, string>) {
  const counts = { records: 0, added: 0, changed: 0, removed: 0 };
  // How many stored records stay although this import did not hold them.
  let carriedOver = 0;
  const shards = sortedSet([...stored.keys(), ...staging.spooledShards()]);
  for (const [index, shard] of shards.entries()) {
    run.progress.step(`${source.name}: storing shard`, index + 1, shards.length);
    const path = stored.get(shard);
    const spooled = staging.spooled(shard);
    if (path !== undefined && spooled.length === 0 && run.coverage === "window") {
      const lines = countLines(path);
      counts.records += lines;
      carriedOver += lines;
      staging.keep(shard);
      continue;
    }
    if (path === undefined && !source.reconcile) {
      const texts = joinRepeated(source, run, spooled);
      if (tally(counts, new Map(), texts) > 0) staging.write(shard, shardText(texts));
      continue;
    }
    const before: Lines = path === undefined ? new Map() : readStored(source, path);
    // Taken first, because a source may change a stored line in place.
    const textsBefore = readLines(before);
    const { lines, incoming } = nextLines(source, run, before, spooled);
    const textsAfter = readLines(lines);
    carriedOver += [...before.keys()].filter((id) => lines.has(id) && !incoming.has(id)).length;
    if (tally(counts, textsBefore, textsAfter) === 0 && path !== undefined) staging.keep(shard);
    else if (textsAfter.size > 0) staging.write(shard, shardText(textsAfter));
  }
  return { counts, carriedOver };
}

/** The lines of a new shard, as they were spooled. Only those of an id that came twice are parsed. */
function joinRepeated(source: Source, run: Run, spooled: string[]): Map<string, string> {
  const texts = new Map<string, string>();
  for (const text of spooled) {
    const id = readLineId(text);
    const earlier = texts.get(id);
    const joined = earlier && source.combine?.(JSON.parse(earlier), JSON.parse(text), run);
    texts.set(id, joined ? lineText(joined) : text);
  }
  return texts;
}

function nextLines(source: Source, run: Run, stored: Lines, spooled: string[]): Record<"lines" | "incoming", Lines> {
  const combine = (earlier: ImportedLine | undefined, later: ImportedLine): ImportedLine =>
    earlier && source.combine ? source.combine(earlier, later, run) : later;
  const incoming: Lines = new Map();
  for (const text of spooled) {
    const line: ImportedLine = JSON.parse(text);
    incoming.set(line.id, combine(incoming.get(line.id), line));
  }
  const lines = new Map([...stored].filter(([id]) => run.coverage === "window" || run.skipped.has(id)));
  for (const [id, line] of incoming) lines.set(id, combine(stored.get(id), line));
  source.reconcile?.(lines, { stored, incoming }, run);
  // What the source has put together gets the schema's order of keys, as every other line has.
  const isKnown = (line: ImportedLine): boolean => line === stored.get(line.id) || line === incoming.get(line.id);
  const ordered = [...lines.values()].map((line) => (isKnown(line) ? line : source.line.parse(line)));
  return { lines: new Map(ordered.map((line) => [line.id, line])), incoming };
}

function readStored(source: Source, path: string): Lines {
  const lines: Lines = new Map();
  for (const { value, file, line } of readShard(path)) {
    const result = source.line.safeParse(value);
    if (!result.success) throw damagedStore(`${file}:${line}`, describeProblem(result.error));
    lines.set(result.data.id, result.data);
  }
  return lines;
}

function readLines(lines: Lines): Map<string, string> {
  return new Map([...lines].map(([id, line]) => [id, lineText(line)]));
}

/** Adds one shard to the counts, and gives the number of its differences. */
function tally(counts: ImportCounts, before: Map<string, string>, after: Map<string, string>): number {
  const added = [...after.keys()].filter((id) => !before.has(id)).length;
  const changed = [...after].filter(([id, text]) => before.get(id) !== text).length - added;
  const removed = before.size + added - after.size;
  counts.records += after.size;
  counts.added += added;
  counts.changed += changed;
  counts.removed += removed;
  return added + changed + removed;
}

function shardText(texts: Map<string, string>): string {
  const ids = [...texts.keys()];
  ids.sort(ids.every((id) => CVE_ID.test(id)) ? compareCveIds : compareText);
  return ids.map((id) => `${texts.get(id)}\n`).join("");
}
