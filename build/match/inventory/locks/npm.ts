import * as z from "zod";
import { isMapping } from "../../../formats/shapes.js";
import { type GraphNode, traceGraph } from "../graph.js";
import type { InventoryItem } from "../item.js";
import { checkShape, placeFinder, type TextFile, withProject } from "../reader.js";
import { checkLocked } from "./declared.js";
import { listDeclared, listNeeds, makeItem, type Resolve, readPackageJson, splitName } from "./package-json.js";

// The lock files of npm and Bun, which list packages by where they are installed.

interface Installed {
  item?: InventoryItem | undefined;
  path: string;
  /** Has `dependencies` and the like, as package.json does. A project without one is read from its package.json. */
  entry?: unknown;
  /** Only a project has one. */
  folder?: string | undefined;
}

/** A dependency is the nearest package of its name, as Node finds it. `listPlaces` gives a path's prefixes, nearest first. */
function traceInstalled(
  file: TextFile,
  installed: Installed[],
  listPlaces: (path: string) => string[],
): InventoryItem[] {
  const paths = new Set(installed.map(({ path }) => path));
  const stale: InventoryItem[] = [];
  const nodes = installed.map(({ item, path, entry, folder }): GraphNode => {
    const places = listPlaces(path);
    const resolve: Resolve = (name) => (places.find((place) => paths.has(place + name)) ?? "?") + name;
    if (folder === undefined) return { item, ids: [path], needs: listNeeds(entry, resolve) };
    const manifest = readPackageJson(file, folder, resolve);
    // A linked folder outside the project installs its dependencies itself.
    if (!folder.startsWith("..")) stale.push(...checkLocked(file, manifest, ({ id }) => paths.has(id)));
    return { item, declares: entry ? listDeclared(entry, resolve) : manifest?.value };
  });
  return [...traceGraph(nodes), ...stale];
}

/** Paths are short, and the list grows with the square of their length. */
const MAX_DEPTH = 100;

/** `a/b/`, `a/` and the empty prefix, for the parts `a` and `b`. */
function listPrefixes(path: string, part: RegExp): string[] {
  const parts = (path.match(part) ?? []).slice(0, MAX_DEPTH);
  return [...parts.map((_, index) => `${parts.slice(0, parts.length - index).join("/")}/`), ""];
}

const text = z.string().optional();
const flag = z.boolean().default(false);
const treeSchema = z.object({
  version: text,
  dev: flag,
  requires: z.unknown().optional(),
  get dependencies() {
    return z.record(z.string(), treeSchema).optional();
  },
});
const flatSchema = z.object({
  packages: z.record(
    z.string(),
    z.looseObject({ name: text, version: text, resolved: z.string().catch(""), link: flag, dev: flag }),
  ),
});

/** Version 1 nests its packages, and writes an alias as the version `npm:name@1.0.0`. */
function listTree(
  { dependencies = {} }: z.infer<typeof treeSchema>,
  parent: string,
  find: (start: string) => string,
): Installed[] {
  return Object.entries(dependencies).flatMap(([key, entry]) => {
    const [name, version = ""] = entry.version?.startsWith("npm:")
      ? splitName(entry.version.slice(4))
      : [key, entry.version];
    const item = { ...makeItem(name, version, version, find(`"${key}": {`)), dev: entry.dev };
    const path = `${parent}node_modules/${key}`;
    return [{ item, path, entry: { dependencies: entry.requires } }, ...listTree(entry, `${path}/`, find)];
  });
}

function listInstalled(file: TextFile): Installed[] {
  const find = placeFinder(file);
  const isFlat = z.object({ packages: z.object({}) }).safeParse(file.json).success;
  if (!isFlat) return [{ path: "", folder: "" }, ...listTree(checkShape(treeSchema, file.json, file), "", find)];
  const { packages } = checkShape(flatSchema, file.json, file);
  return Object.entries(packages).map(([path, entry]) => {
    const folder = path.includes("node_modules/") || entry.extraneous ? undefined : path;
    // The empty path is the project itself. A link's target has an entry of its own.
    if (path === "" || (entry.link && entry.resolved in packages)) return { path, entry, folder };
    const name = entry.name ?? path.replace(/^(?:.*\/)?node_modules\//, "");
    const item = makeItem(
      name,
      entry.version,
      entry.link || !path.includes("node_modules/") ? "link:" : entry.resolved,
      find(`"${path}": {`),
    );
    return { item: { ...item, dev: entry.dev }, path, entry, folder };
  });
}

export function readNpmLock(file: TextFile): InventoryItem[] {
  const project = z.object({ name: text, version: text }).safeParse(file.json).data;
  const listPlaces = (path: string) => listPrefixes(path, /[^/]+/g).map((prefix) => `${prefix}node_modules/`);
  return withProject(traceInstalled(file, listInstalled(file), listPlaces), "npm", project?.name, project?.version);
}

const bunSchema = z.object({
  workspaces: z.record(z.string(), z.looseObject({ name: text })),
  packages: z.record(z.string(), z.tuple([z.string()], z.unknown())).default({}),
});

/** A key is a path of names, such as `@scope/a/b`. Its entry starts with `name@version`, and has one table. */
export function readBunLock(file: TextFile): InventoryItem[] {
  const find = placeFinder(file);
  const { workspaces, packages } = checkShape(bunSchema, file.json, file);
  const projects = Object.entries(workspaces).map(([folder, entry]) => ({
    path: folder && (entry.name ?? folder),
    entry,
    folder,
  }));
  const installed = Object.entries(packages).map(([path, [specifier, ...rest]]) => {
    const [name, source] = splitName(specifier);
    const item = makeItem(name, source, source.replace(/^root:/, "link:"), find(`"${path}": [`));
    return { item, path, entry: rest.find(isMapping) };
  });
  const listPlaces = (path: string) => listPrefixes(path, /(?:@[^/]+\/)?[^/]+/g);
  return withProject(traceInstalled(file, [...projects, ...installed], listPlaces), "npm", workspaces[""]?.name);
}
