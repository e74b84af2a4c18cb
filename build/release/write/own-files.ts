import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isTemporaryName, listFolder, removeFile } from "../../disk/files.js";
import { API_PATH, PUBLIC_KEY_PATH, RELEASE_PATH } from "../../disk/paths.js";
import { SealfeedError } from "../../errors.js";
import { SWEEP_GRACE_MS } from "../../limits.js";
import { formatCount } from "../../progress.js";
import { compareText } from "../../records/text.js";
import { FILE_KINDS, findKind, listKinds } from "../file-kinds.js";
import type { Retired } from "../read/state.js";

// public/ is a common name, so the folder may be a web project's, or be shared with one.

const MAX_NAMED = 10;
/** The web pages' files that an upgrade leaves over: esbuild's chunks, and the modules from before there was a bundle. */
const WEB_SCRIPT = /^(?:[a-z]+-[A-Z2-7]{8}|(?:app|build|libraries)\/[\w/-]+)\.js$/;

/** Whether a path in a release's folder has a name that sealfeed gives, and so may be removed once it is out of use. */
export function isOwnFile(path: string): boolean {
  const kind = findKind(path);
  if (!kind) return path.startsWith(`${API_PATH}/`) || isTemporaryName(basename(path));
  return kind.role !== "web" || WEB_SCRIPT.test(path.slice(kind.path.length));
}

/** Refuses a folder that holds no release, but has files where one would be written. */
export function refuseForeignFolder(folder: string): void {
  const stats = statSync(folder, { throwIfNoEntry: false });
  if (!stats) return;
  const advice = "Nothing was changed; use another folder, with -C";
  if (!stats.isDirectory()) throw new SealfeedError("refused", `${folder} is a file, not a folder. ${advice}`);
  const foreign = findForeignFiles(folder);
  if (foreign.length === 0) return;
  const more = foreign.length > MAX_NAMED ? ` and ${formatCount(foreign.length - MAX_NAMED)} more` : "";
  throw new SealfeedError(
    "refused",
    `${folder} holds no release, but files that sealfeed did not write, where a release would go: ${foreign.slice(0, MAX_NAMED).join(", ")}${more}. ${advice}, or move them`,
  );
}

function findForeignFiles(folder: string): string[] {
  if ([RELEASE_PATH, PUBLIC_KEY_PATH].some((path) => existsSync(join(folder, path)))) return [];
  const tree = listTree(folder);
  // A damaged release, or a first one that was interrupted, still has chunks.
  if (tree.some((path) => findKind(path)?.role === "log")) return [];
  const details = listKinds("detail").flatMap(({ path }) => listFolder(join(folder, path)).map((name) => path + name));
  return [...tree, ...details].filter(
    (path) => isInTheWay(path) && !isTemporaryName(basename(path)) && findKind(path)?.role !== "index",
  );
}

/** Also a file or link where a release has a folder, and the other way round. Many file systems ignore case. */
function isInTheWay(path: string): boolean {
  const found = `${path.toLowerCase()}/`;
  return Object.values(FILE_KINDS).some((kind) => {
    const own = kind.path.replace(/\/?$/, "/");
    return found.startsWith(own) || own.startsWith(found);
  });
}

/** Those of `retired` that somebody may still be downloading. */
export function inGrace(retired: readonly Retired[], listed: ReadonlySet<string>, now: number): Retired[] {
  return retired.filter(({ path, at }) => !listed.has(path) && Math.abs(now - at) < SWEEP_GRACE_MS);
}

/** Removes every file of ours but these. That takes the orphans of a crash too, which may hold a withdrawn name. */
export function sweep(folder: string, keep: ReadonlySet<string>): void {
  const touched = new Set<string>();
  for (const path of listTree(folder)) {
    if (keep.has(path) || !isOwnFile(path)) continue;
    removeFile(join(folder, path));
    touched.add(dirname(path));
  }
  // Once for each folder: the index's has tens of thousands of names to list.
  for (const path of touched) removeIfEmpty(folder, path);
}

function removeIfEmpty(folder: string, path: string): void {
  if (path === "." || listFolder(join(folder, path)).length > 0) return;
  removeFile(join(folder, path));
  removeIfEmpty(folder, dirname(path));
}

/**
 * The files of a public/ folder, except plain details and what a top-level dot hides, such as `.git`.
 * A temporary folder counts as one file.
 */
export function listTree(folder: string, below = ""): string[] {
  const entries = readdirSync(join(folder, below), { withFileTypes: true }).sort((a, b) => compareText(a.name, b.name));
  return entries.flatMap((entry) => {
    const path = below + entry.name;
    if (path.startsWith(".") && !isTemporaryName(path)) return [];
    if (!entry.isDirectory() || isTemporaryName(entry.name)) return path;
    return listKinds("detail").some((kind) => kind.path === `${path}/`) ? [] : listTree(folder, `${path}/`);
  });
}
