import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { replaceFile } from "../../../../build/disk/files.js";
import { sweep } from "../../../../build/release/write/own-files.js";
import { intercept } from "../../../support/built-ins.js";
import { tempFolder } from "../../../support/folders.js";

it("removes the folders that it empties, without listing one again for each of its files", () => {
  const folder = tempFolder();
  const leaves = Array.from({ length: 100 }, (_, n) => `index/${String(n).padStart(64, "0")}`);
  for (const path of [...leaves, "pages/old/1", "pages/old/2"]) replaceFile(join(folder, path), "x");
  const listed = [];
  intercept("node:fs", "readdirSync", (original, path, ...rest) => {
    listed.push(String(path));
    return original(path, ...rest);
  });
  sweep(folder, new Set([leaves[7]]));
  expect(listed.filter((path) => path.startsWith(join(folder, "index")))).toHaveLength(2);
  expect(readdirSync(folder, { recursive: true })).toEqual(["index", leaves[7]]);
});
