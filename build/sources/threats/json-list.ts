import type * as z from "zod";
import { isMapping } from "../../formats/shapes.js";
import type { ImportRun, InputFile, InputFiles } from "../source.js";

export interface ListFormat<Item> {
  /** The key that holds the list, where it is not the whole file. */
  under?: string;
  /** An item has at least one of these keys. A list with no such item is in another format. */
  marks: string[];
  item: z.ZodType<Item>;
  /** The id of a malformed item, so that its stored version is kept. */
  makeId?(item: Record<string, unknown>): string;
}

export function looksLikeJson(file: InputFile): boolean {
  return /^\s*[[{]/.test(file.head);
}

/** The sound items of a JSON list; undefined if it is in another format. */
export function readList<Item>(
  json: unknown,
  name: string,
  format: ListFormat<Item>,
  run: ImportRun,
): Item[] | undefined {
  const list = isMapping(json) ? json[format.under ?? ""] : json;
  if (!Array.isArray(list)) return undefined;
  const objects = list.map((item) => (isMapping(item) ? item : {}));
  if (list.length > 0 && !objects.some((item) => format.marks.some((key) => key in item))) return undefined;
  return objects.flatMap((item, index) => {
    const result = format.item.safeParse(item);
    if (!result.success) run.skip(format.makeId?.(item) ?? `${name} item ${index + 1}`, result.error);
    return result.success ? [result.data] : [];
  });
}

/** The sound items of a file that is one JSON list. Any other file is passed over, as not what was `expected`. */
export async function readListFile<Item>(
  file: InputFile,
  format: ListFormat<Item> & { expected: string },
  run: ImportRun,
): Promise<Item[]> {
  const items = looksLikeJson(file) ? readList(await file.json(), file.baseName, format, run) : undefined;
  if (items === undefined) run.passOver(file, format.expected);
  return items ?? [];
}

/** A source's `read`, for files that are each one JSON list. */
export function listReader<Item, Line>(
  format: ListFormat<Item> & { expected: string },
  toLines: (items: Item[]) => Line[],
) {
  return async function* (files: InputFiles, run: ImportRun): AsyncIterable<Line> {
    for await (const file of files) yield* toLines(await readListFile(file, format, run));
  };
}
