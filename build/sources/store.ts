import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import * as z from "zod";
import { listFolder, readIfPresent } from "../disk/files.js";
import { describeError, refuseNewerFormat, SealfeedError } from "../errors.js";
import { describeProblem } from "../formats/shapes.js";
import { decodeText } from "../formats/text.js";
import { sortedSet } from "../records/text.js";
import { type SourceStatus, sourceStatusSchema } from "../trust/release.js";
import type { ImportedLine, Source } from "./source.js";

// Reads content/imported/. Each source has a folder of shards and a source.json.

export const IMPORTED_FORMAT = 1;
export const FIRST_REVISION = 1;
export const SHARD_SUFFIX = ".ndjson";
export const SOURCE_FILE = "source.json";
/** While an import swaps folders, the source's earlier one has this prefix. */
export const PREVIOUS_PREFIX = ".previous-";

const validatorSchema = z.object({ etag: z.string().optional(), last_modified: z.string().optional() });

const sourceFileSchema = z.object({
  format: z.literal(IMPORTED_FORMAT),
  ...sourceStatusSchema.shape,
  /** Of the importer that wrote the oldest of the lines. */
  revision: z.int().min(1).default(FIRST_REVISION),
  records: z.int().min(0).default(0),
  state: z.record(z.string(), z.string()).default({}),
  /** For conditional requests, by a digest of the address and the settings. */
  validators: z.record(z.string(), validatorSchema).default({}),
});

export type SourceFile = z.infer<typeof sourceFileSchema>;

/** A source's folder. After a crash between the two renames of an import, that is still the earlier one. */
export function sourceFolder(importedFolder: string, source: string): string {
  const folder = join(importedFolder, source);
  const previous = join(importedFolder, PREVIOUS_PREFIX + source);
  return !existsSync(folder) && existsSync(previous) ? previous : folder;
}

/** The path of each of a source's shards, by name and in order. */
export function listShards(importedFolder: string, source: string): Map<string, string> {
  readSourceFile(importedFolder, source);
  const folder = sourceFolder(importedFolder, source);
  const files = listFolder(folder).filter((file) => file.endsWith(SHARD_SUFFIX) && !file.startsWith("."));
  const shards = sortedSet(files.map((file) => file.slice(0, -SHARD_SUFFIX.length)));
  return new Map(shards.map((shard) => [shard, join(folder, shard + SHARD_SUFFIX)]));
}

/** Each line, parsed but not yet checked against its schema, with its place for messages. */
export function* readShard(path: string) {
  const file = relative(process.cwd(), path);
  for (const [index, text] of decodeText(readFileSync(path), file).split("\n").entries()) {
    if (text.trim() !== "") yield { value: parseStored(text, `${file}:${index + 1}`), file, line: index + 1 };
  }
}

export function lineText({ id, ...rest }: ImportedLine): string {
  return JSON.stringify({ id, ...rest });
}

/** The id of a line that `lineText` wrote, without parsing the rest. */
export function readLineId(text: string): string {
  const quoted = /^\{"id":("(?:[^"\\]|\\.)*")/.exec(text)?.[1];
  if (quoted === undefined) throw new Error("a line does not begin with its id");
  return JSON.parse(quoted);
}

/** How many records a shard holds, without parsing them. */
export function countLines(path: string): number {
  return readFileSync(path, "latin1").match(/^\S/gm)?.length ?? 0;
}

/** Every line that a source has stored; none if it was never imported. */
export function* readImported(importedFolder: string, source: string) {
  for (const path of listShards(importedFolder, source).values()) yield* readShard(path);
}

export function readSourceFile(importedFolder: string, source: string): SourceFile | undefined {
  const path = join(sourceFolder(importedFolder, source), SOURCE_FILE);
  const bytes = readIfPresent(path);
  if (!bytes) return undefined;
  const name = relative(process.cwd(), path);
  const value = parseStored(decodeText(bytes, name), name);
  refuseNewerFormat(name, z.object({ format: z.number() }).safeParse(value).data?.format, IMPORTED_FORMAT);
  const result = sourceFileSchema.safeParse(value);
  if (!result.success) throw damagedStore(name, describeProblem(result.error));
  return result.data;
}

/** Whether an earlier revision of the source's importer wrote what is stored. */
export function isOutdated(file: SourceFile | undefined, { revision = FIRST_REVISION }: Source): boolean {
  return file !== undefined && file.revision < revision;
}

/** The terms and age of every source that has been imported, in order of name. */
export function readSourceStatuses(importedFolder: string): SourceStatus[] {
  const names = listFolder(importedFolder).map((name) => name.replace(PREVIOUS_PREFIX, ""));
  return sortedSet(names.filter((name) => !name.startsWith("."))).flatMap((name) => {
    const file = readSourceFile(importedFolder, name);
    return file ? sourceStatusSchema.parse({ ...file, name }) : [];
  });
}

export function damagedStore(place: string, problem: string): SealfeedError {
  const advice = "restore the file, or remove its folder and import that source again";
  return new SealfeedError("invalid_content", `${place}: ${problem}; ${advice}`);
}

function parseStored(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw damagedStore(place, `this is not JSON (${describeError(error)})`);
  }
}
