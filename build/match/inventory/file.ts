import { accessSync, constants, createReadStream, readFileSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve, sep } from "node:path";
import type glob from "fast-glob";
import { FileError, hasCode } from "../../errors.js";
import { readLimited } from "../../read-limited.js";
import { adviseLocking } from "./commands.js";
import { findByName } from "./formats.js";
import type { InventoryItem } from "./item.js";
import { findManifest } from "./manifests.js";
import { ProjectCoverage } from "./projects.js";
import {
  ANY_BYTES,
  decode,
  type Inventory,
  identifyText,
  inventoryTooLarge,
  isGzip,
  isZip,
  MAX_INVENTORY_BYTES,
  refuseEmpty,
} from "./read-text.js";
import { type InventoryOptions, refuse, type TextFile } from "./reader.js";
import { describeCause, makeUnread } from "./unread.js";

export interface FileOptions extends InventoryOptions {
  /** What a search of a folder leaves out: globs from that folder, or from the current one. */
  exclude?: readonly string[] | undefined;
}

/** What these hold belongs to installed packages, or to tools. */
const SKIPPED_FOLDERS = [
  ["node_modules", "bower_components", "vendor", "venv", "site-packages", "__pycache__", "Pods", "Carthage"],
  [".git", ".hg", ".svn", ".venv", ".tox", ".yarn", ".pnpm-store", ".cargo", ".cache", ".terraform", ".sealfeed"],
  [".nox", ".pixi", ".bundle", ".gradle", ".build", ".dart_tool", ".stack-work", ".next", ".nuxt", ".output"],
].flat();

const NOTHING_FOUND = "found no project, lock file or SBOM that lists anything; give sheets and package lists by name";

function readBeside(name: string, relative: string): { name: string; bytes: Uint8Array } | undefined {
  const path = join(dirname(name), relative);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return undefined;
  if (stats.size > MAX_INVENTORY_BYTES) throw inventoryTooLarge(path);
  return { name: path, bytes: readFileSync(path) };
}

async function readBytes(name: string, stream: AsyncIterable<Uint8Array> = createReadStream(name)) {
  try {
    return await readLimited(stream, MAX_INVENTORY_BYTES, () => inventoryTooLarge(name));
  } catch (error) {
    if (hasCode(error, "EACCES")) refuse(name, "you may not read this file");
    if (!hasCode(error, "ENOENT")) throw error;
    throw new FileError("invalid_input", name, "does not exist; give the path of an inventory or a folder", " ");
  }
}

async function parseFile(name: string, bytes: Uint8Array, options: InventoryOptions): Promise<Inventory> {
  if (isGzip(bytes) || isZip(bytes)) return (await import("./read.js")).parseAnyInventory(name, bytes, options);
  const { format, file } = identifyText(name, bytes, options);
  const read =
    typeof format.read === "string" ? (await import("./slow-readers.js")).SLOW_READERS[format.read] : format.read;
  return { name, bytes, format: format.name, items: read(file) };
}

/** Only folders and workspaces need it, and the readers that ask for those cannot wait for an `import()`. */
const loadGlob = (): typeof glob => createRequire(import.meta.url)("fast-glob");

const isFolder = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

const isWanted = (name: string): boolean => (findByName(resolve(name)) ?? findManifest(resolve(name))) !== undefined;

/** Every path in a folder. Those of folders end in a separator. */
function search(folder: string, exclude: readonly string[]): string[] {
  const fromHere = exclude.map((pattern) => relative(folder, pattern).replaceAll(sep, "/") || "**");
  const excluded = [...exclude, ...fromHere].map((pattern) => pattern.replace(/^\.\/|\/$/g, ""));
  const ignore = [
    ...SKIPPED_FOLDERS.map((name) => `**/${name}`),
    ...excluded.flatMap((pattern) => (pattern ? [pattern, `${pattern}/**`] : [])),
  ];
  // Links to folders are not followed, since they may loop; links to files are.
  const settings = { dot: true, followSymbolicLinks: false, onlyFiles: false, markDirectories: true };
  const paths = loadGlob().sync("**", { cwd: folder, ignore, suppressErrors: true, ...settings });
  return ["./", ...paths.sort()].map((path) => join(folder, path));
}

function listFolders(patterns: string[], cwd: string): string[] {
  const settings = { cwd, onlyDirectories: true, suppressErrors: true, ignore: ["**/node_modules"] };
  return patterns.some(Boolean) ? loadGlob().sync(patterns.filter(Boolean), settings) : [];
}

/** What the files of a run give, by their absolute paths. A fault in a file that a search found spoils no other. */
class InventoryCollector {
  private readonly inventories = new Map<string, Inventory>();
  private readonly manifests = new Map<string, TextFile>();

  constructor(private readonly options: FileOptions) {}

  async add(path: string): Promise<void> {
    if (path === "-") {
      const name = "standard input";
      const bytes = await readBytes(name, process.stdin);
      this.keep(refuseEmpty(await parseFile(name, bytes, { ...this.options, readBeside: undefined })));
    } else if (isFolder(path)) {
      const { exclude = [] } = this.options;
      const found = search(path, exclude);
      if (exclude.length === 0 && !found.some(isWanted)) refuse(path, NOTHING_FOUND);
      for (const name of found) await this.addFound(name);
    } else this.keep(refuseEmpty(await parseFile(path, await readBytes(path), this.options)));
  }

  /** The files that were read, and the files and projects that were not and that nothing else accounts for. */
  finish(): Inventory[] {
    const coverage = new ProjectCoverage([...this.inventories.values()], this.manifests, listFolders);
    for (const file of this.manifests.values()) {
      try {
        const manifest = findManifest(resolve(file.name));
        if (manifest === undefined || coverage.covers(file, manifest) || !manifest.declares(file)) continue;
        this.keepUnread(makeUnread(file.name, "unread_project", adviseLocking(manifest.command, file.name)));
      } catch (error) {
        this.keepFailure(file.name, error);
      }
    }
    return [...this.inventories.values()].filter((inventory) => !coverage.hasSubstitute(inventory));
  }

  /** Projects that declare no dependency count, since having nothing to match is then the right answer. */
  hasProjects(): boolean {
    return this.manifests.size > 0;
  }

  private async addFound(name: string): Promise<void> {
    const path = resolve(name);
    const format = findByName(path);
    try {
      if (name.endsWith(sep)) return accessSync(name, constants.R_OK | constants.X_OK);
      if (!isWanted(name) || isFolder(name)) return;
      const bytes = await readBytes(name);
      if (format) this.keep(await parseFile(name, bytes, this.options));
      else
        this.manifests.set(
          path,
          decode(bytes, name, { ...this.options, encoding: this.options.encoding ?? ANY_BYTES }),
        );
    } catch (error) {
      this.keepFailure(name, error, format?.name);
    }
  }

  private keep(inventory: Inventory): void {
    this.inventories.set(resolve(inventory.name), inventory);
  }

  private keepFailure(name: string, error: unknown, format?: string): void {
    if (!hasCode(error, "invalid_input", "too_large", "EACCES", "ELOOP")) throw error;
    const cause = hasCode(error, "EACCES") ? "you may not read this" : describeCause(error, name);
    this.keepUnread(makeUnread(name, "unreadable_file", cause), format);
  }

  private keepUnread(item: InventoryItem, format = "unread"): void {
    this.keep({ name: item.place ?? "", format, bytes: new Uint8Array(), items: [item] });
  }
}

/** Reads files, the lock files and SBOMs in folders, and standard input for `-`. Each file is read once. */
export async function readInventoryFiles(paths: readonly string[], options: FileOptions = {}): Promise<Inventory[]> {
  const collector = new InventoryCollector({
    readBeside,
    listFolders: (name, patterns) => listFolders(patterns, dirname(name)),
    ...options,
  });
  for (const path of new Set(paths)) await collector.add(path);
  const inventories = collector.finish();
  // An empty report would read as good news.
  if (inventories.some(({ items }) => items.length > 0) || collector.hasProjects()) return inventories;
  refuse(paths.join(", "), NOTHING_FOUND);
}
