import { isMapping } from "../../../formats/shapes.js";
import type { InventoryItem } from "../item.js";
import { listEntries, readJson } from "../manifests.js";
import { makeLocal, makePackage, type TextFile } from "../reader.js";
import { type Declared, type Manifest, readManifest } from "./declared.js";

// What the lock files of npm, Bun, pnpm and Yarn share.

export const LOCAL = /^(?:file|link|portal|workspace|exec):/;
const EXACT_VERSION = /^\d+\.\d+\.\d+(?:[-+]\S*)?$/;

/** `@scope/name@rest` */
export function splitName(specifier: string): [name: string, rest: string] {
  const at = specifier.indexOf("@", 1);
  return at < 0 ? [specifier, ""] : [specifier.slice(0, at), specifier.slice(at + 1)];
}

/** `source` is what the package was resolved to, or asked for by. */
export function makeItem(name: string, version: string | undefined, source: string, place: string): InventoryItem {
  const exact = EXACT_VERSION.test(version ?? "") ? version : undefined;
  // A tarball on the disk is most often a registry's package, kept for offline installs.
  if (LOCAL.test(source) && !(exact && source.endsWith(".tgz"))) return makeLocal(name, exact, place);
  return makePackage("npm", name, exact, place);
}

/** Gives the id of the entry that a dependency leads to. */
export type Resolve = (name: string, range: string) => string;

const KINDS = ["dependencies", "optionalDependencies", "peerDependencies"];

/** Of a package.json, or of a lock file's entry with the same keys. pnpm has the version in a table. */
export function listDeclared(value: unknown, resolve: Resolve, kinds = [...KINDS, "devDependencies"]): Declared[] {
  return kinds.flatMap((kind) =>
    listEntries(value, kind).map(([name, given]) => {
      const range = String(isMapping(given) ? given.version : given);
      const mayLack = /^(?:optional|peer)/.test(kind) || LOCAL.test(range) || name === "//";
      return { name, id: resolve(name, range), dev: kind === "devDependencies", mayLack };
    }),
  );
}

export function listNeeds(entry: unknown, resolve: Resolve): string[] {
  const tables = isMapping(entry) ? KINDS.map((kind) => entry[kind]).filter(isMapping) : [];
  return tables.flatMap((table) => Object.keys(table).map((name) => resolve(name, String(table[name]))));
}

export const readPackageJson = (lock: TextFile, folder: string, resolve: Resolve): Manifest<Declared[]> | undefined =>
  readManifest(lock, `./${folder}/package.json`, (file) => listDeclared(readJson(file), resolve));
