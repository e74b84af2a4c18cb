import * as z from "zod";
import { traceGraph } from "../graph.js";
import type { InventoryItem } from "../item.js";
import { listCrates, listEntries, listStrings, readToml } from "../manifests.js";
import { checkShape, makeLocal, makePackage, placeFinder, type TextFile } from "../reader.js";
import { checkLocked, type Declared, readManifest } from "./declared.js";

const packageSchema = z.object({
  name: z.string(),
  version: z.string().optional(),
  source: z.string().optional(),
  /** Each is `name`, with its version and source where those are needed to tell it from another. */
  dependencies: z.array(z.string()).default([]),
});
const lockSchema = z.object({ package: z.array(packageSchema).default([]) });

const renameSchema = z.object({ package: z.string().optional(), workspace: z.boolean().optional() }).catch({});

/** One that is inherited from the workspace may be renamed there, so its key may be no crate's name. */
function listDeclared(file: TextFile, renamed: Set<string>): Declared[] {
  return listCrates(file).map(([key, source]) => {
    const { package: name = key, workspace } = renameSchema.parse(source);
    return { name, id: name, mayLack: workspace && renamed.has(key) };
  });
}

/** The root's manifest, and those of its workspace's members. */
function checkManifests(file: TextFile, locked: Set<string>): InventoryItem[] {
  const root = readManifest(file, "Cargo.toml", readToml)?.value;
  const shared = listEntries(root, "workspace.dependencies");
  const renamed = new Set(shared.flatMap(([key, source]) => (renameSchema.parse(source).package ? key : [])));
  const excluded = listStrings(root, "workspace.exclude").map((path) => `!${path}`);
  const members = file.options.listFolders?.(file.name, [...listStrings(root, "workspace.members"), ...excluded]) ?? [];
  return [".", ...members].flatMap((folder) => {
    const project = readManifest(file, `${folder}/Cargo.toml`, (manifest) => listDeclared(manifest, renamed));
    return checkLocked(file, project, ({ name }) => locked.has(name));
  });
}

export function readCargoLock(file: TextFile): InventoryItem[] {
  const find = placeFinder(file);
  const crates = checkShape(lockSchema, readToml(file), file).package;
  const nodes = crates.map(({ name, version, source, dependencies }) => {
    const place = find(`\nname = "${name}"`);
    const needs = dependencies.map((dependency) => dependency.split(" ", 2).join(" "));
    if (source === undefined || source.startsWith("path+")) {
      return {
        item: makeLocal(name, version, place),
        declares: needs.map((id) => ({ name: id.replace(/ .*/, ""), id })),
      };
    }
    return { item: makePackage("cargo", name, version, place), ids: [name, `${name} ${version}`], needs };
  });
  return [...traceGraph(nodes), ...checkManifests(file, new Set(crates.map(({ name }) => name)))];
}
