import { basename, dirname, join, resolve } from "node:path";
import { groupBy } from "../../group.js";
import { packageKey } from "../../records/packages.js";
import { findStem } from "./commands.js";
import { FORMATS } from "./formats.js";
import { listWorkspaces, type Manifest, readCrateName } from "./manifests.js";
import { ANY_BYTES, decode, type Inventory } from "./read-text.js";
import type { TextFile } from "./reader.js";

// Which projects the files of a run account for.

/** How a lock file names the folders of the other projects whose dependencies it holds. */
const MEMBER_FOLDERS: Record<string, RegExp> = {
  npm: /"(?!node_modules\/)([^"\n]+)"\s*:\s*\{\s*"(?:name|version|license|dev|hasInstallScript|\w*[dD]ependencies)"|"version":\s*"file:([^"]+)"/g,
  pnpm: /^ {2}['"]?([^\s'"][^'"\n]*?)['"]?:(?: \{\})?$|\bdirectory: ([^,}\n]+)/gm,
  yarn: /@(?:workspace|file|portal):([^"#:,\n]+)/g,
  bun: /@(?:workspace|file):([^"\n]+)/g,
  pylock: /^(?:directory = \{.*?|\[packages\.directory\]\n)path = "([^"]+)"/gm,
  pipenv: /"path":\s*"([^"]+)"/g,
  uv: /^source = \{ (?:editable|virtual|directory) = "([^"]+)"/gm,
  poetry: /^type = "directory"\nurl = "([^"]+)"/gm,
  pdm: /^path = "([^"]+)"/gm,
  bundler: /^PATH\n {2}remote: (.+)/gm,
  composer: /"type":\s*"path",\s*"url":\s*"([^"]+)"/g,
};

/** Where Maven and Gradle write a project's SBOM. */
const OUTPUT_FOLDER = /[/\\](?:target|build[/\\]reports(?:[/\\]cyclonedx)?)$/;

const folderOf = (name: string): string => dirname(resolve(name));
const listUpwards = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...listUpwards(dirname(folder))];

/** An SBOM of nothing but its subject says nothing of any project's dependencies. */
const isSbom = ({ format, items }: Inventory): boolean =>
  ["cyclonedx", "spdx"].includes(format) && items.some(({ isInMetadata, problem }) => !problem && !isInMetadata);

export class ProjectCoverage {
  private readonly byFolder: Map<string, Inventory[]>;
  private readonly sbomFolders: Set<string>;
  private readonly members = new Map<Inventory, Set<unknown>>();

  /** `glob` gives the folders that patterns match. */
  constructor(
    inventories: Inventory[],
    private readonly manifests: Map<string, TextFile>,
    private readonly glob: (patterns: string[], folder: string) => string[],
  ) {
    this.byFolder = groupBy(inventories, ({ name }) => folderOf(name));
    const folders = inventories.filter(isSbom).map(({ name }) => folderOf(name));
    this.sbomFolders = new Set(folders.map((folder) => folder.replace(OUTPUT_FOLDER, "")));
  }

  /** Whether a file in a format that is not read has a substitute: for an SBOM its converted copy, for a lock file any SBOM. */
  hasSubstitute({ name, format }: Inventory): boolean {
    const known = FORMATS.find((row) => row.name === format);
    if (known === undefined || "read" in known) return false;
    if (!known.isSbom) return this.hasSbom(name);
    return this.listIn(folderOf(name)).some((other) => isSbom(other) && findStem(other.name) === findStem(name));
  }

  /** A lock file that cannot be read counts too, since it is reported itself. */
  covers(file: TextFile, manifest: Manifest): boolean {
    const folder = folderOf(file.name);
    const locks = listUpwards(folder)
      .flatMap((above) => this.listIn(above))
      .filter(({ format, items }) => manifest.locks.includes(format) && items.length > 0);
    const isLocked = locks.some(
      (lock) =>
        folderOf(lock.name) === folder ||
        this.listMembers(lock).has(lock.format === "cargo" ? readCrateName(file) : folder),
    );
    return isLocked || this.hasSbom(file.name) || this.hasRequirements(file, manifest);
  }

  private listIn(folder: string): Inventory[] {
    return this.byFolder.get(folder) ?? [];
  }

  private hasSbom(name: string): boolean {
    return listUpwards(folderOf(name)).some((folder) => this.sbomFolders.has(folder));
  }

  private hasRequirements(file: TextFile, { listRequired }: Manifest): boolean {
    const folder = folderOf(file.name);
    const lists = [folder, join(folder, "requirements")]
      .flatMap((near) => this.listIn(near))
      .filter(({ format }) => format === "requirements");
    if (listRequired === undefined || lists.length === 0) return false;
    const required = listRequired(file);
    // Where the names cannot be told, a list for the docs or the tests must not pass for the project's own.
    if (required.length === 0) return lists.some(({ name }) => !/dev|test|doc|lint/.test(basename(name)));
    const purls = lists.flatMap(({ items }) => items).map(({ purl, product }) => purl ?? `pkg:pypi/${product}`);
    const listed = new Set(purls.map(packageKey));
    return required.every((name) => listed.has(packageKey(`pkg:pypi/${name}`)));
  }

  private listMembers(lock: Inventory): Set<unknown> {
    const members = this.members.get(lock) ?? new Set(this.findMembers(lock));
    this.members.set(lock, members);
    return members;
  }

  /** Folders; but Cargo's lock file has only its members' names. */
  private findMembers({ name, format, bytes, items }: Inventory): unknown[] {
    if (format === "cargo") return items.flatMap(({ product }) => product ?? []);
    const folder = folderOf(name);
    const text = decode(bytes, name, { encoding: ANY_BYTES }).text;
    // Yarn 1 does not name a workspace's members, and an unread file names nothing, so package.json is asked.
    const isSilent = items[0]?.unread || (format === "yarn" && !text.includes("__metadata"));
    const root = isSilent ? this.manifests.get(join(folder, "package.json")) : undefined;
    const pattern = MEMBER_FOLDERS[format];
    const named = pattern ? [...text.matchAll(pattern)].map(([, path, other]) => (path ?? other ?? "").trim()) : [];
    return [...named, ...(root ? this.glob(listWorkspaces(root), folder) : [])].map((path) => resolve(folder, path));
  }
}
