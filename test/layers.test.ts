import { readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";
import glob from "fast-glob";
import { describe, expect, it } from "vitest";
import { VERSION } from "../build/version.js";

const folders = (root, names) => names.split(" ").map((name) => new RegExp(`^${root}/${name}/`));

// A module imports only its own layer and those above it.
const LAYERS = [
  /^build\/(?!index\.|verifier\.)[^/]+$/,
  ...folders(
    "build",
    "packet records trust formats disk sources merge log index catalogue replies match release transfer",
  ),
  ...folders("build", "watch export feed"),
  /^build\/[^/]+$/,
  ...folders("scripts", "web accounts terminal server commands"),
  /^scripts\/[^/]+$/,
  ...folders("scripts", "bench"),
];
const PURE = /^build\/(packet|records|trust|catalogue|replies|transfer\/hosted|index(?!\/write|\/stored-files))\//;

const layerOf = (file) => LAYERS.findIndex((layer) => layer.test(file));
const importsOf = (file) =>
  [...readFileSync(file, "utf8").matchAll(/(?:from|import)\s*\(?"((?:\.|node:)[^"]+)"/g)].map(([, target]) =>
    target.startsWith(".") ? join(dirname(file), target) : target,
  );

describe("the source", () => {
  const files = glob.sync("{build,scripts}/**/*.{ts,tsx}");
  const imports = files.flatMap((file) => importsOf(file).map((target) => ({ file, target })));

  it("lies in known layers", () => {
    expect(imports.length).toBeGreaterThan(0);
    expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
  });

  it("imports only from the layers above", () => {
    expect(imports.filter(({ file, target }) => layerOf(target) > layerOf(file))).toEqual([]);
  });

  it("has no circle of imports, even of types", () => {
    const toModule = (path) => path.replace(/\.(?:js|tsx?)$/, "");
    const targets = new Map(files.map((file) => [toModule(file), importsOf(file).map(toModule)]));
    const importsItself = (module) => {
      const reached = new Set(targets.get(module));
      for (const other of reached) for (const next of targets.get(other) ?? []) reached.add(next);
      return reached.has(module);
    };
    expect([...targets.keys()].filter(importsItself)).toEqual([]);
  });

  it("keeps the writers out of the code that reads a release", () => {
    const readers = imports.filter(({ file }) => /^build\/(release\/read|replies|transfer\/hosted)\//.test(file));
    expect(readers.filter(({ target }) => target.includes("/write/"))).toEqual([]);
  });

  it("keeps Node out of the layers that run in a browser", () => {
    const needsNode = (target) => target.startsWith("node:") || target === "build/threads.js";
    expect(imports.filter(({ file, target }) => PURE.test(file) && needsNode(target))).toEqual([]);
  });

  it("ships nothing that imports what the package leaves out", () => {
    const { files: patterns } = JSON.parse(readFileSync("package.json", "utf8"));
    const leftOut = patterns.flatMap((pattern) => /^!dist\/([^*]+)/.exec(pattern)?.[1] ?? []);
    const isLeftOut = (path) => leftOut.some((start) => path.startsWith(start));
    expect(leftOut).toContain("scripts/web/app");
    expect(imports.filter(({ file, target }) => !isLeftOut(file) && isLeftOut(target))).toEqual([]);
  });

  it("knows its own version", () => {
    expect(VERSION).toBe(JSON.parse(readFileSync("package.json", "utf8")).version);
  });
});
