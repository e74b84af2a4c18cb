import { FAILSAFE_SCHEMA, loadAll } from "js-yaml";
import * as z from "zod";
import { groupBy } from "../../../group.js";
import { type GraphNode, traceGraph } from "../graph.js";
import type { InventoryItem } from "../item.js";
import { checkShape, makeLocal, parseAs, placeFinder, type TextFile } from "../reader.js";
import { checkLocked } from "./declared.js";
import { LOCAL, listDeclared, listNeeds, makeItem, type Resolve, readPackageJson, splitName } from "./package-json.js";

const text = z.string().optional();
const pnpmDependencies = z.record(z.string(), z.union([z.string(), z.object({ version: z.string() })])).catch({});
const importerSchema = z.object({
  dependencies: pnpmDependencies,
  devDependencies: pnpmDependencies,
  optionalDependencies: pnpmDependencies,
});
const pnpmSchema = importerSchema.extend({
  lockfileVersion: z.string().regex(/^\d/, "expected a number"),
  importers: z.record(z.string(), importerSchema).nullish(),
  packages: z.record(z.string(), z.looseObject({ name: text, version: text, dev: text })).nullish(),
  snapshots: z.record(z.string(), z.unknown()).nullish(),
});
type Lock = z.infer<typeof pnpmSchema>;

/** A key is `/name/1.0.0_peer` in version 5, `/name@1.0.0(peer)` in 6, and `name@1.0.0` in 9. */
function splitPnpmKey(key: string, lockfileVersion: string): [name: string, rest: string] {
  if (Number.parseFloat(lockfileVersion) >= 6) return splitName(key.replace(/^\/|\(.*/g, ""));
  const [, name = key, version = ""] = /^[^/]*\/((?:@[^/]+\/)?[^/]+)\/([^_/]+)/.exec(key) ?? [];
  return [name, version];
}

/** Links have no entry among the packages. Those to the workspace's own projects need none. */
function listPnpmLinks(lock: Lock): string[] {
  const importers = Object.entries({ ".": lock, ...lock.importers });
  const resolve = (path: string): string => new URL(`./${path}/`, "file:///a/b/c/").href;
  const projects = new Set(importers.map(([path]) => resolve(path)));
  return importers.flatMap(([path, { dependencies, devDependencies, optionalDependencies }]) =>
    Object.entries({ ...dependencies, ...devDependencies, ...optionalDependencies }).flatMap(([name, entry]) => {
      const target = /^link:(.*)/.exec(typeof entry === "string" ? entry : entry.version)?.[1];
      return target === undefined || projects.has(resolve(`${path}/${target}`)) ? [] : name;
    }),
  );
}

const withoutPeers = (key: string): string => key.replace(/\(.*/, "");

/** Version 9 has what a package needs under `snapshots`, once for each set of peers. Older ones mark `dev` themselves. */
function listPackages(lock: Lock, find: (start: string) => string): InventoryItem[] {
  const packages = lock.packages ?? {};
  const snapshots = groupBy(Object.entries(lock.snapshots ?? {}), ([key]) => withoutPeers(key));
  // An alias, or a package from elsewhere, has a whole key for its version.
  const resolve: Resolve = (name, version) =>
    [`${name}@${withoutPeers(version)}`, `/${name}@${version}`, `/${name}/${version}`, version].find(
      (key) => key in packages,
    ) ?? withoutPeers(version);
  if (lock.packages) find("\npackages:");
  const nodes = Object.entries(packages).map(([key, entry]): GraphNode => {
    const [name, rest] = splitPnpmKey(key, lock.lockfileVersion);
    const place = find(key.startsWith("@") ? `\n  '${key}'` : `${key}:`);
    const item = makeItem(entry.name ?? name, entry.version ?? rest, LOCAL.test(key) ? key : rest, place);
    const copies = snapshots.get(key)?.map(([, snapshot]) => snapshot);
    const needs = (copies ?? [entry]).flatMap((copy) => listNeeds(copy, resolve));
    return { item: { ...item, dev: entry.dev === undefined ? undefined : entry.dev === "true" }, ids: [key], needs };
  });
  const importers = Object.values({ ".": lock, ...lock.importers });
  return traceGraph([...importers.map((importer) => ({ declares: listDeclared(importer, resolve) })), ...nodes]);
}

function checkImporters(file: TextFile, lock: Lock): InventoryItem[] {
  return Object.entries({ ".": lock, ...lock.importers }).flatMap(([folder, importer]) => {
    const locked = new Set(listDeclared(importer, String).map(({ name }) => name));
    return checkLocked(file, readPackageJson(file, folder, String), ({ name }) => locked.has(name));
  });
}

export function readPnpmLock(file: TextFile): InventoryItem[] {
  const find = placeFinder(file);
  // Yarn's parser brings js-yaml along, which is several times faster than our usual one.
  const documents = parseAs("YAML", file, () => loadAll(file.text, null, { schema: FAILSAFE_SCHEMA }));
  // Newer versions lock pnpm's own packages in a first document.
  const locks = documents.flatMap((value) => (value === null ? [] : checkShape(pnpmSchema, value, file)));
  const items = locks.flatMap((lock) => [
    ...[...new Set(listPnpmLinks(lock))].map((name) => makeLocal(name, undefined, find("link:"))),
    ...listPackages(lock, find),
  ]);
  return [...items, ...locks.slice(-1).flatMap((lock) => checkImporters(file, lock))];
}
