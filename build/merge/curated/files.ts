import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { extname, join, relative } from "node:path";
import glob from "fast-glob";
import { describeError, SealfeedError } from "../../errors.js";
import { decodeText } from "../../formats/text.js";
import { MIB } from "../../limits.js";
import { RECORD_TYPES, type RecordType } from "../../records/schemas.js";
import { compareText, didYouMean } from "../../records/text.js";
import type { Report } from "../report.js";

/** Life cycles are only imported. */
const CURATED_TYPES = RECORD_TYPES.filter((type) => type !== "lifecycle");

export const CONTENT_FOLDERS = {
  cve: "cves",
  advisory: "advisories",
  news: "news",
  incident: "incidents",
  breach: "breaches",
  gang: "gangs",
} satisfies Record<(typeof CURATED_TYPES)[number], string>;

const WHERE_RECORDS_LIE = `records belong in the folders ${Object.values(CONTENT_FOLDERS).join(", ")}`;

export const ALIASES_FILE = "aliases.yaml";

export type Format = "yaml" | "json" | "ndjson" | "csv";

const FORMATS = new Map<string, Format>([
  [".yaml", "yaml"],
  [".yml", "yaml"],
  [".json", "json"],
  [".ndjson", "ndjson"],
  [".jsonl", "ndjson"],
  [".csv", "csv"],
  [".tsv", "csv"],
]);
/** A document is parsed whole, and its syntax tree takes some fifty times its size. */
const MAX_BYTES: Record<Format, number> = { yaml: 32 * MIB, json: 32 * MIB, ndjson: 256 * MIB, csv: 256 * MIB };
const SETTINGS_FILES = ["feed.yaml", ALIASES_FILE];
/** Notes for people, and what editors and file managers leave behind. */
const NOT_CONTENT = /(?:^|\/)(?:(?:readme|licen[cs]e)(?:\.md|\.txt)?|thumbs\.db|desktop\.ini|~\$[^/]*|[^/]*~)$/i;

export interface ContentFile {
  path: string;
  /** Relative to the current folder, for messages. */
  name: string;
  format: Format;
}

/** The curated files of each type, in a fixed order. Warns of every other file, which would silently do nothing. */
export function findContentFiles(content: string, report: Report): (ContentFile & { type: RecordType })[] {
  const files = listFiles(content, new Set()).filter(
    (file) => !NOT_CONTENT.test(file) && !SETTINGS_FILES.includes(file),
  );
  const strayFolders = new Set<string>();
  const warn = (file: string, message: string): [] => {
    report.warn({ file: relative(process.cwd(), join(content, file)) }, `not read: ${message}`);
    return [];
  };
  return files.sort(compareText).flatMap((file) => {
    const [top = "", ...below] = file.split("/");
    const type = CURATED_TYPES.find((each) => CONTENT_FOLDERS[each] === top.toLowerCase());
    const format = FORMATS.get(extname(file).toLowerCase());
    if (below.length === 0) return warn(file, `${WHERE_RECORDS_LIE}${didYouMean(top, SETTINGS_FILES)}`);
    if (type === undefined) {
      if (strayFolders.has(top)) return [];
      strayFolders.add(top);
      return warn(top, `${WHERE_RECORDS_LIE}${suggestFolder(top)}`);
    }
    if (format === undefined) return warn(file, `save it as one of ${[...FORMATS.keys()].join(", ")}`);
    return { ...contentFile(join(content, file), format), type };
  });
}

/** Follows each linked folder once, where fast-glob would go round a loop of links. */
function listFiles(folder: string, seen: Set<string>): string[] {
  if (!existsSync(folder) || seen.has(realpathSync(folder))) return [];
  const ignore = seen.size === 0 ? ["imported", "imported/**"] : [];
  seen.add(realpathSync(folder));
  const entries = glob.sync("**", {
    cwd: folder,
    ignore,
    onlyFiles: false,
    followSymbolicLinks: false,
    objectMode: true,
  });
  return entries
    .sort((a, b) => compareText(a.path, b.path))
    .flatMap(({ path, dirent }) => {
      if (dirent.isDirectory()) return [];
      const target = join(folder, path);
      const isLinkedFolder = dirent.isSymbolicLink() && existsSync(target) && statSync(target).isDirectory();
      return isLinkedFolder ? listFiles(target, seen).map((file) => `${path}/${file}`) : path;
    });
}

function suggestFolder(name: string): string {
  const type = CURATED_TYPES.find((each) => each === name.toLowerCase());
  return type ? `; did you mean ${CONTENT_FOLDERS[type]}?` : didYouMean(name, Object.values(CONTENT_FOLDERS));
}

export function contentFile(path: string, format: Format): ContentFile {
  return { path, name: relative(process.cwd(), path), format };
}

export function readContentFile({ path, name, format }: ContentFile): string {
  let bytes: Buffer | undefined;
  try {
    if (statSync(path).size <= MAX_BYTES[format]) bytes = readFileSync(path);
  } catch (error) {
    throw new SealfeedError("invalid_content", `${name}: cannot be read (${describeError(error)})`);
  }
  if (bytes) return decodeText(bytes, name);
  throw new SealfeedError("too_large", `${name}: is over ${MAX_BYTES[format] / MIB} MiB; split it into several files`);
}
