import type * as z from "zod";
import { describeError, FileError, withOption } from "../../errors.js";
import { describeProblem } from "../../formats/shapes.js";
import { makePurl } from "../../records/packages.js";
import type { InventoryItem } from "./item.js";

// What every reader is given, and what several of them share.

export interface InventoryOptions {
  /** For a sheet: the heading of a column, by its role. `{ product: "Software / OS" }` */
  columns?: Record<string, string> | undefined;
  /** Of a file that has no byte order mark, such as `windows-1254`. Default: UTF-8. */
  encoding?: string | undefined;
  /** The release that a package list is from, such as `debian-12`. */
  distro?: string | undefined;
  /** Gives the file at a path relative to the named one, if there is one: an `os-release`, or an included file. */
  readBeside?: ((name: string, path: string) => { name: string; bytes: Uint8Array } | undefined) | undefined;
  /** Hears each sheet's headings, even if it is then refused, for callers that let people choose among them. */
  onHeadings?: ((place: string, headings: string[]) => void) | undefined;
  /** Gives the folders that globs match, both relative to the named file: the members of a workspace. */
  listFolders?: ((name: string, patterns: string[]) => string[]) | undefined;
}

export interface TextFile {
  name: string;
  /** Its lines end in line feeds. */
  text: string;
  /** The value of a file that is JSON. */
  json?: unknown;
  /** It is named as its tool names it, so a manifest beside it is its own. */
  hasUsualName?: boolean;
  options: InventoryOptions;
}

/** `option` is the one that would mend it. */
export function refuse(place: string, problem: string, option?: keyof InventoryOptions): never {
  throw withOption(new FileError("invalid_input", place, problem), option);
}

export function notAnInventory(place: string, found: string, option?: keyof InventoryOptions): never {
  const expected = "a lock file, a package list, an SBOM, or a sheet with a header such as vendor,product,version";
  refuse(place, `${found}; expected ${expected}`, option);
}

/** The first row whose `files` matches a file's name. One with a slash may match its folder's name too: `a/b.txt`. */
export function findByFileName<Row extends { files?: RegExp }>(rows: Row[], path: string): Row | undefined {
  const parts = path.split(/[/\\]/).slice(-2);
  const [name, withFolder] = [parts.at(-1) ?? "", parts.join("/")];
  return rows.find(({ files }) => files?.test(name) || (files?.source.includes("\\/") && files.test(withFolder)));
}

/** Runs a library's parser. */
export function parseAs<Value>(language: string, { name }: TextFile, parse: () => Value): Value {
  try {
    return parse();
  } catch (error) {
    const line = error instanceof Error && "line" in error ? `:${error.line}` : "";
    const cause = describeError(error).split("\n")[0]?.slice(0, 200);
    refuse(name + line, `this is not valid ${language} (${cause}); make the file again`);
  }
}

export function checkShape<Value>(schema: z.ZodType<Value>, value: unknown, file: TextFile): Value {
  // Endless nesting makes the check throw.
  const result = parseAs("data", file, () => schema.safeParse(value));
  return result.success ? result.data : refuse(file.name, `${describeProblem(result.error)}; make the file again`);
}

const MAX_MISSES = 20;

/** Gives the place of each entry of a parsed file, by a text that starts it. Ask in the file's order. */
export function placeFinder({ name, text }: TextFile): (start: string) => string {
  let [offset, line] = [0, 1];
  let misses = 0;
  return (start) => {
    // Each miss reads the rest of the file, so a file that is laid out in another way is soon given up on.
    const found = misses < MAX_MISSES ? text.indexOf(start, offset) : -1;
    if (found < 0) misses++;
    else for (const end = found + start.length; offset < end - 1; offset++) if (text[offset] === "\n") line++;
    return `${name}:${line}`;
  };
}

/** What matters in a line is at its start, and patterns are slow on a very long one. */
export const MAX_LINE_LENGTH = 1000;

export interface Line {
  /** Without blanks at its end. */
  text: string;
  place: string;
}

/** The lines that hold anything. */
export function listLines({ name, text }: Pick<TextFile, "name" | "text">, maxLength = MAX_LINE_LENGTH): Line[] {
  const lines = text
    .split("\n")
    .map((line, index) => ({ text: line.slice(0, maxLength).trimEnd(), place: `${name}:${index + 1}` }));
  return lines.filter((line) => line.text !== "");
}

const escapePart = (text: string): string => encodeURIComponent(text.toWellFormed());

/** An item with a purl. `path` is a name such as `@scope/name`. */
export function makePackage(type: string, path: string, version: string | undefined, place: string): InventoryItem {
  const purl = `pkg:${type}/${path.split("/").map(escapePart).join("/")}`;
  return { purl: version ? `${purl}@${escapePart(version)}` : purl, place };
}

/** A registry's package of the same name would be something else, so it is not looked up. */
export function makeLocal(product: string, version: string | undefined, place: string): InventoryItem {
  return { product, version, place, unchecked: "it is a local dependency, which no registry's advisories are about" };
}

export function withWarnings(items: InventoryItem[], warnings: string[]): InventoryItem[] {
  const notes = { warnings };
  return warnings.length === 0 ? items : items.map((item) => ({ ...item, notes }));
}

/** Marks items as the dependencies of a project, so that VEX about another project is not applied to them. */
export function withProject(items: InventoryItem[], type: string, path?: string, version?: string): InventoryItem[] {
  if (path === undefined) return items;
  const origin = { product: { purl: makePurl(type, path), name: path, version } };
  return items.map((item) => ({ ...item, origin }));
}
