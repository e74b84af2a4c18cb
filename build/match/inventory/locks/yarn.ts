import { parseSyml } from "@yarnpkg/parsers";
import * as z from "zod";
import { groupBy } from "../../../group.js";
import { type GraphNode, traceGraph } from "../graph.js";
import type { InventoryItem } from "../item.js";
import { listWorkspaces, readJson } from "../manifests.js";
import { checkShape, parseAs, placeFinder, type TextFile } from "../reader.js";
import { checkLocked, readManifest } from "./declared.js";
import { listDeclared, makeItem, type Resolve, readPackageJson, splitName } from "./package-json.js";

const text = z.string().optional();
const yarnSchema = z.record(z.string(), z.looseObject({ version: z.string(), resolution: text, resolved: text }));

/** Berry writes `npm:` before a range in some places, and lists a patched package beside its original. */
function toId(name: string, range: string): string {
  const original = /^patch:@?[^@]+@([^#]*)/.exec(range)?.[1]?.replaceAll("%3A", ":");
  return `${name}@${(original ?? range).replace(/^npm:/, "")}`;
}

function parseEntries(file: TextFile) {
  // The parser knows Yarn 1's syntax only by this comment, and takes no blanks at the end of a line.
  const heading = /^"?__metadata"?:/m.test(file.text) ? "" : "# yarn lockfile v1\n";
  const lines = file.text.split("\n").map((line) => line.trimEnd());
  const source = `${heading}${lines.join("\n")}\n`;
  const parsed = parseAs("yarn.lock syntax", file, () => parseSyml(source));
  const { __metadata, ...entries } = checkShape(yarnSchema, parsed, file);
  return { isBerry: __metadata !== undefined, entries: Object.entries(entries) };
}

const readName = (file: TextFile) => z.object({ name: text }).safeParse(readJson(file)).data?.name;

/** Yarn 1 does not list a workspace's projects, so package.json is asked. With one of them missing, none is given. */
function findProjects(file: TextFile): { folder: string; name?: string | undefined }[] {
  const { listFolders, readBeside } = file.options;
  const patterns = readManifest(file, "package.json", listWorkspaces)?.value ?? [];
  const members = (listFolders?.(file.name, patterns) ?? [])
    .filter((folder) => readBeside?.(file.name, `${folder}/package.json`))
    .map((folder) => ({ folder, manifest: readManifest(file, `${folder}/package.json`, readName) }));
  const isWhole = members.every(({ manifest }) => manifest) && (patterns.length === 0 || members.length > 0);
  return isWhole
    ? [{ folder: "." }, ...members.map(({ folder, manifest }) => ({ folder, name: manifest?.value }))]
    : [];
}

export function readYarnLock(file: TextFile): InventoryItem[] {
  const find = placeFinder(file);
  const { isBerry, entries } = parseEntries(file);
  // An entry is also known by its bare name, since `resolutions` leave ranges that no key has.
  const listIds = (key: string) =>
    key
      .split(/, */)
      .map(splitName)
      .flatMap(([name, range]) => [toId(name, range), name]);
  const known = new Set(entries.flatMap(([key]) => listIds(key)));
  const resolve: Resolve = (name, range) => (known.has(toId(name, range)) ? toId(name, range) : name);
  const members = isBerry ? [] : findProjects(file);
  const manifests = members.map(({ folder }) => readPackageJson(file, folder, resolve));
  const projects = manifests.map((manifest) => ({ declares: manifest?.value }));
  const nodes = new Map<string, GraphNode>();
  for (const [key, entry] of entries) {
    const { version, resolution, resolved } = entry;
    const [alias, range] = splitName(resolution ?? key);
    const name = /^npm:(@?[^@]+)@/.exec(range)?.[1] ?? alias;
    // The parser repeats one of Yarn 1's entries for each range that leads to it.
    const identity = `${name} ${version} ${resolution ?? resolved ?? key}`;
    const same = nodes.get(identity);
    if (same) {
      same.ids?.push(...listIds(key));
      continue;
    }
    const item = makeItem(
      name,
      version,
      range.replace(/#.*/, ""),
      find(resolution ? `resolution: "${resolution}"` : key),
    );
    const needs = listDeclared(entry, resolve, ["dependencies", "optionalDependencies"]);
    if (range.startsWith("workspace:")) {
      // Berry lists a project's dependencies of both kinds as one.
      const manifest = readPackageJson(file, range.replace("workspace:", ""), resolve);
      const kinds = groupBy(manifest?.value ?? [], (wanted) => wanted.name);
      manifests.push(manifest);
      nodes.set(identity, {
        item,
        declares: needs.map((need) => ({ ...need, dev: kinds.get(need.name)?.every(({ dev }) => dev) })),
      });
    } else nodes.set(identity, { item, ids: listIds(key), needs: needs.map(({ id }) => id) });
  }
  const own = new Set(members.map(({ name }) => name));
  const stale = manifests.flatMap((manifest) =>
    checkLocked(file, manifest, ({ name }) => known.has(name) || own.has(name)),
  );
  return [...traceGraph([...projects, ...nodes.values()]), ...stale];
}
