import * as z from "zod";
import { traceGraph } from "../graph.js";
import type { InventoryItem } from "../item.js";
import { listEntries, readJson } from "../manifests.js";
import { checkShape, makeLocal, makePackage, placeFinder, type TextFile } from "../reader.js";
import { checkLocked, type Declared, readManifest } from "./declared.js";

const packages = z
  .array(z.looseObject({ name: z.string(), version: z.string(), dist: z.object({ type: z.string() }).nullish() }))
  .nullish();
const lockSchema = z.object({ packages, "packages-dev": packages });

const listNames = (value: unknown, ...keys: string[]): string[] =>
  listEntries(value, ...keys).map(([name]) => name.toLowerCase());

/** PHP and its extensions have no slash. */
function listDeclared(file: TextFile): Declared[] {
  const manifest = readJson(file);
  const own = new Set(listNames(manifest, "replace", "provide"));
  const list = (key: string, dev: boolean) =>
    listNames(manifest, key).map((name) => ({ name, id: name, dev, mayLack: !name.includes("/") || own.has(name) }));
  return [...list("require", false), ...list("require-dev", true)];
}

export function readComposerLock(file: TextFile): InventoryItem[] {
  const find = placeFinder(file);
  const lists = Object.entries(checkShape(lockSchema, file.json, file));
  const entries = lists.flatMap(([key, list]) => (list ?? []).map((entry) => ({ entry, dev: key !== "packages" })));
  const nodes = entries.map(({ entry, dev }) => {
    const { name, version, dist } = entry;
    const place = find(`"name": "${name}"`);
    // `dev-main` and `2.x-dev` are branches.
    const release = /^dev-|x-dev$/.test(version) ? undefined : version;
    const item =
      dist?.type === "path" ? makeLocal(name, version, place) : makePackage("composer", name, release, place);
    const ids = [name.toLowerCase(), ...listNames(entry, "replace")];
    return { item: { ...item, dev }, ids, needs: listNames(entry, "require") };
  });
  const project = readManifest(file, "composer.json", listDeclared);
  const locked = new Set([
    ...nodes.flatMap(({ ids }) => ids),
    ...entries.flatMap(({ entry }) => listNames(entry, "provide")),
  ]);
  return [
    ...traceGraph([{ declares: project?.value }, ...nodes]),
    ...checkLocked(file, project, ({ id }) => locked.has(id)),
  ];
}
