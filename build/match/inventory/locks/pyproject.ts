import { isMapping } from "../../../formats/shapes.js";
import { listEntries, listStrings, readToml } from "../manifests.js";
import type { TextFile } from "../reader.js";
import type { Declared } from "./declared.js";

// What Python's manifests declare.

/** A group may as well be `prod` or `gpu`, so only these names prove that it is for development. */
const DEV_GROUP =
  /(?:^|[-_.])(?:dev|develop|development|(?:py)?test(?:s|ing)?|lint(?:ers?|ing)?|typ(?:es?|ing|echeck)|mypy|docs?|documentation|format(?:ting)?|style|checks?|coverage|bench(?:marks?)?|ci|qa)(?:$|[-_.])/i;

export function isDevGroup(group: string): boolean | undefined {
  return group === "main" || group === "default" ? false : DEV_GROUP.test(group) || undefined;
}

/** The name in a requirement such as `Flask_Login[x]>=2`, in the form in which names are compared. */
export const toPythonId = (requirement: string): string =>
  (/^[\w.-]*/.exec(requirement.trim())?.[0] ?? "").replace(/[-_.]+/g, "-").toLowerCase();

/** Some tools never lock these. */
const INSTALLERS = ["python", "pip", "setuptools", "wheel", "distribute"];

function declare(requirement: string, dev: boolean | undefined, isConditional: boolean): Declared {
  const id = toPythonId(requirement);
  return { name: id, id, dev, mayLack: isConditional || id === "" || INSTALLERS.includes(id) };
}

/** Poetry's and Pipenv's `name = "^1"`. A table with more than a version may hold a condition or a path. */
function listTable(value: unknown, path: string, dev: boolean | undefined): Declared[] {
  return listEntries(value, path).map(([name, source]) => {
    const isPlain = isMapping(source) && Object.keys(source).every((key) => ["version", "extras"].includes(key));
    return declare(name, dev, typeof source !== "string" && !isPlain);
  });
}

/**
 * `locksAll` names the tool if the lock file is sure to have all of that tool's groups. Others may be made for only
 * some extras and groups, and a project may keep the tables of a tool that it has left.
 */
export function listPyproject(file: TextFile, locksAll?: "poetry" | "uv"): Declared[] {
  const manifest = readToml(file);
  const list = (value: unknown, path: string, dev: boolean | undefined) =>
    listStrings(value, path).map((text) => declare(text, dev, text.includes(";")));
  const listGroups = (path: string) =>
    listEntries(manifest, path).flatMap(([name, group]) => list({ group }, "group", isDevGroup(name)));
  const lockedIf = (isLocked: boolean, all: Declared[]) =>
    isLocked ? all : all.map((one) => ({ ...one, mayLack: true }));
  const poetry = [
    ...listTable(manifest, "tool.poetry.dependencies", false),
    ...listTable(manifest, "tool.poetry.dev-dependencies", true),
    ...listEntries(manifest, "tool.poetry.group").flatMap(([name, group]) =>
      listTable(group, "dependencies", isDevGroup(name)),
    ),
  ];
  const dropped = new Set(
    listStrings(manifest, "tool.uv.exclude-dependencies", "tool.uv.override-dependencies").map(toPythonId),
  );
  return [
    ...list(manifest, "project.dependencies", false),
    ...lockedIf(locksAll === "uv", list(manifest, "project.optional-dependencies.*", false)),
    ...lockedIf(locksAll === "uv", [
      ...listGroups("dependency-groups"),
      ...list(manifest, "tool.uv.dev-dependencies", true),
    ]),
    ...lockedIf(locksAll === "poetry", poetry),
    ...lockedIf(false, listGroups("tool.pdm.dev-dependencies")),
  ].map((one) => (dropped.has(one.id) ? { ...one, mayLack: true } : one));
}

export function listPipfile(file: TextFile): Declared[] {
  const manifest = readToml(file);
  const categories = Object.keys(isMapping(manifest) ? manifest : {}).filter(
    (key) => !/^(?:requires|scripts|pipenv)$/.test(key),
  );
  return categories.flatMap((key) => listTable(manifest, key, key === "packages" ? false : undefined));
}
