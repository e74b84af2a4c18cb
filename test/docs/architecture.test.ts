import { readFileSync } from "node:fs";
import glob from "fast-glob";
import { expect, it } from "vitest";

const page = readFileSync("docs/architecture.md", "utf8");
const paths = [...page.matchAll(/`((?:build|scripts|test)\/[^`]*)`/g)].map(([, path]) => path);

it("docs/architecture.md names only files and folders that exist", () => {
  expect(paths.filter((path) => glob.sync(path.replace(/\/$/, "/**")).length === 0)).toEqual([]);
});

it("docs/architecture.md names every folder of the source", () => {
  const folders = glob.sync("{build,scripts}/*", { onlyDirectories: true, markDirectories: true });
  expect(folders).toContain("build/index/");
  expect(folders.filter((folder) => !paths.includes(folder))).toEqual([]);
});
