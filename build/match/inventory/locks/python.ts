import * as z from "zod";
import { groupBy } from "../../../group.js";
import { type GraphNode, traceGraph } from "../graph.js";
import type { InventoryItem } from "../item.js";
import { listEntries, listStrings, readToml } from "../manifests.js";
import { checkShape, makeLocal, makePackage, placeFinder, type TextFile } from "../reader.js";
import { checkLocked, type Declared, type Manifest, readManifest } from "./declared.js";
import { isDevGroup, listPipfile, listPyproject, toPythonId } from "./pyproject.js";

// The lock files of Poetry, PDM, uv and Pipenv, and the standard pylock.toml.

const text = z.string().optional();
const packageSchema = z.looseObject({
  name: z.string(),
  version: text,
  /** PDM's mark of a local package. */
  path: text,
  source: z.record(z.string(), z.unknown()).catch({}),
});
type Package = z.infer<typeof packageSchema>;

const isFolder = (path: string | undefined): boolean => path !== undefined && !/\.(?:whl|gz|zip)$/.test(path);

function makeItem({ name, version, path, source, directory }: Package, place: string): InventoryItem {
  // Poetry writes `type = "directory"`, uv `editable = "."`, and pylock.toml has a table `directory`.
  const hasLocalSource = [source.type, ...Object.keys(source)].some((word) =>
    /^(?:directory|editable|virtual)$/.test(String(word)),
  );
  return hasLocalSource || directory || isFolder(path)
    ? makeLocal(name, version, place)
    : makePackage("pypi", name, version, place);
}

function readPackages<Entry extends Package>(
  file: TextFile,
  schema: z.ZodType<Entry>,
  lock = readToml(file),
  key = "package",
) {
  const find = placeFinder(file);
  const entries = checkShape(z.object({ [key]: z.array(schema).default([]) }), lock, file)[key] ?? [];
  return entries.map((entry) => ({
    entry,
    item: makeItem(entry, find(`\nname = "${entry.name}"`)),
    ids: [toPythonId(entry.name)],
  }));
}

function traceProject(file: TextFile, nodes: GraphNode[], manifest: Manifest<Declared[]> | undefined): InventoryItem[] {
  const locked = new Set(nodes.flatMap(({ ids }) => ids ?? []));
  // Where a build backend supplies the dependencies, the manifest shows only those of development.
  const declares = manifest?.value.some(({ dev }) => dev === false)
    ? manifest.value
    : manifest?.value.map((one) => ({ ...one, dev: undefined }));
  return [...traceGraph([{ declares }, ...nodes]), ...checkLocked(file, manifest, ({ id }) => locked.has(id))];
}

function areDevGroups(groups: string[]): boolean | undefined {
  const kinds = groups.map(isDevGroup);
  return kinds.includes(false) ? false : (kinds.length > 0 && kinds.every(Boolean)) || undefined;
}

/** Poetry and PDM. Poetry wrote a `category` until 1.5, and `groups` from 2.0. */
export function readPythonLock(file: TextFile): InventoryItem[] {
  const nodes = readPackages(file, packageSchema.extend({ category: text })).map(({ entry, item, ids }) => {
    const needs = [...listStrings(entry, "dependencies"), ...listEntries(entry, "dependencies").map(([name]) => name)];
    const dev = areDevGroups(entry.category ? [entry.category] : listStrings(entry, "groups"));
    return { item: { ...item, dev }, ids, needs: needs.map(toPythonId) };
  });
  const tool = file.name.includes("poetry.lock") ? "poetry" : undefined;
  return traceProject(
    file,
    nodes,
    readManifest(file, "pyproject.toml", (manifest) => listPyproject(manifest, tool)),
  );
}

const links = z
  .array(z.object({ name: z.string(), version: text, extra: z.array(z.string()).default([]) }))
  .default([]);
const groupedLinks = z.record(z.string(), links).default({});
const uvSchema = packageSchema.extend({
  dependencies: links,
  "optional-dependencies": groupedLinks,
  "dev-dependencies": groupedLinks,
});

/** A link has a version only where the lock file has several. Each extra is a node of its own. */
function listUvLinks(list: z.infer<typeof links>, dev?: boolean): Declared[] {
  return list.flatMap(({ name, version, extra }) => {
    const id = version ? `${name} ${version}` : name;
    return [id, ...extra.map((one) => `${id}[${one}]`)].map((id) => ({ name, id, dev }));
  });
}

export function readUvLock(file: TextFile): InventoryItem[] {
  const packages = readPackages(file, uvSchema);
  const locked = new Set(packages.flatMap(({ ids }) => ids));
  const nodes = packages.flatMap(({ entry, item }): GraphNode[] => {
    const extras = Object.entries(entry["optional-dependencies"]);
    if (entry.source.editable ?? entry.source.virtual) {
      const main = listUvLinks([...entry.dependencies, ...extras.flatMap(([, list]) => list)], false);
      const groups = Object.entries(entry["dev-dependencies"]).flatMap(([name, list]) =>
        listUvLinks(list, isDevGroup(name)),
      );
      return [{ item, declares: [...main, ...groups] }];
    }
    const makeNode = (suffix: string, list: z.infer<typeof links>) => ({
      ids: [entry.name + suffix, `${entry.name} ${entry.version}${suffix}`],
      needs: listUvLinks(list).map(({ id }) => id),
    });
    return [
      { item, ...makeNode("", entry.dependencies) },
      ...extras.map(([name, list]) => makeNode(`[${name}]`, list)),
    ];
  });
  const folders = packages.flatMap(({ entry }) => entry.source.editable ?? entry.source.virtual ?? []);
  const manifests = folders.map((folder) =>
    readManifest(file, `${folder}/pyproject.toml`, (manifest) =>
      listPyproject(manifest, folder === "." ? "uv" : undefined),
    ),
  );
  return [
    ...traceGraph(nodes),
    ...manifests.flatMap((manifest) => checkLocked(file, manifest, ({ id }) => locked.has(id))),
  ];
}

const MAX_MARKER_LENGTH = 5000;

/** Whether each alternative of a marker asks for a group of development, as `"test" in dependency_groups` does. */
function needsDevGroup(marker: string): boolean {
  const DEV = "\0";
  const needsDev = (terms: string): boolean => terms.split(/\bor\b/).every((term) => term.includes(DEV));
  let rest = marker.replace(/["']([^"']*)["'](\s*in\s+dependency_groups)?/g, (_, name, isGroup) =>
    isGroup && isDevGroup(name) ? DEV : " ",
  );
  const innermost = /\(([^()]*)\)/;
  while (innermost.test(rest)) rest = rest.replace(innermost, (_, terms) => (needsDev(terms) ? DEV : " "));
  return needsDev(rest);
}

const pylockSchema = packageSchema.extend({
  marker: z.string().max(MAX_MARKER_LENGTH).catch(""),
  dependencies: z.array(z.object({ name: z.string() })).catch([]),
});

export function readPylock(file: TextFile): InventoryItem[] {
  const lock = readToml(file);
  checkShape(z.object({ "lock-version": z.string().regex(/^1(?:\.|$)/, "only version 1 is known") }), lock, file);
  const hasGroups = listStrings(lock, "dependency-groups").length > 0;
  const nodes = readPackages(file, pylockSchema, lock, "packages").map(({ entry, item, ids }) => ({
    item: { ...item, dev: needsDevGroup(entry.marker) || (hasGroups ? false : undefined) },
    ids,
    needs: [...entry.dependencies.map(({ name }) => name), ...listStrings(entry, "tool.pdm.dependencies")].map(
      toPythonId,
    ),
  }));
  // A file such as pylock.docs.toml is for a part of the project.
  const manifest = file.name.endsWith("pylock.toml") ? readManifest(file, "pyproject.toml", listPyproject) : undefined;
  // Tools need not write what a package needs, so the graph proves nothing to be for development.
  const value = manifest?.value.map((one) => (one.dev ? { ...one, dev: undefined } : one)) ?? [];
  const hasEdges = nodes.some(({ needs }) => needs.length > 0);
  return traceProject(
    file,
    hasEdges ? nodes : nodes.map(({ needs, ...node }) => node),
    manifest && { ...manifest, value },
  );
}

const pipenvSchema = z.record(z.string(), z.record(z.string(), z.object({ version: text, path: text, file: text })));

/** Each category lists all that it needs, so a package may be in several. */
export function readPipfileLock(file: TextFile): InventoryItem[] {
  const find = placeFinder(file);
  const { _meta, ...categories } = checkShape(z.looseObject({ default: z.looseObject({}) }), file.json, file);
  const entries = Object.entries(checkShape(pipenvSchema, categories, file)).flatMap(([category, packages]) =>
    Object.entries(packages).map(([name, entry]) => ({ ...entry, name, category })),
  );
  const nodes = [...groupBy(entries, ({ name, version }) => `${toPythonId(name)} ${version}`).values()].map(
    (copies) => {
      const [{ name, version, path, file: address }] = copies;
      const entry = {
        name,
        version: version?.replace(/^=+/, ""),
        path: path ?? /^(?:file:|\.).*/.exec(address ?? "")?.[0],
        source: {},
      };
      const dev = areDevGroups(copies.map(({ category }) => category));
      return { item: { ...makeItem(entry, find(`"${name}": {`)), dev }, ids: [toPythonId(name)] };
    },
  );
  return traceProject(file, nodes, readManifest(file, "Pipfile", listPipfile));
}
