import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { ALL_KEYS } from "../../../build/index/format.js";
import { encodeLeaf, Leaf } from "../../../build/index/leaf.js";
import { Memo } from "../../../build/index/memo.js";
import { finish } from "../../../build/index/work.js";
import { BaseCopy } from "../../../scripts/server/base-copy.js";
import { tempFolder } from "../../support/folders.js";

const FILES = Object.fromEntries(
  ["first", "second"].map((name) => {
    const items = ["a", "empty", "é"].map((key) => ({ key, value: Buffer.from(key === "empty" ? "" : name + key) }));
    return [name, encodeLeaf(items, Buffer.from(`after ${name}`))];
  }),
);
const describeLeaf = (leaf) => [
  leaf.items(ALL_KEYS).map(({ key, value }) => [key, [...value]]),
  [...leaf.value(2)],
  [...leaf.tail],
];

function makeCopy(folder = tempFolder()) {
  const [copy, originals] = [new BaseCopy(folder), []];
  onTestFinished(() => copy.close());
  copy.follow("base");
  const readOriginal = ({ digest }) => {
    originals.push(digest);
    return FILES[digest];
  };
  return { copy, folder, originals, read: (digest) => finish(copy.read({ digest }, readOriginal)) };
}

it("reads each original once, even if memory keeps nothing, and leaves no file to be seen", () => {
  const forgetting = vi.spyOn(Memo.prototype, "get").mockReturnValue(undefined);
  onTestFinished(() => forgetting.mockRestore());
  const { folder, originals, read } = makeCopy();
  for (const name of ["first", "second", "first", "second"]) {
    expect(describeLeaf(read(name))).toEqual(describeLeaf(Leaf.of(FILES[name])));
  }
  expect([originals, readdirSync(folder)]).toEqual([["first", "second"], []]);
});

it("lasts as long as its base, and a leaf of an earlier base never gives another's bytes", () => {
  const { copy, originals, read } = makeCopy();
  const earlier = read("first");
  copy.follow("base");
  read("first");
  copy.follow("next base");
  read("second");
  expect(() => earlier.value(0)).toThrow(expect.objectContaining({ code: "missing_file" }));
  expect(describeLeaf(read("first"))).toEqual(describeLeaf(Leaf.of(FILES.first)));
  expect(originals).toEqual(["first", "second", "first"]);
});

it("stands for no base where it cannot write", () => {
  expect(makeCopy(join(tempFolder(), "absent")).copy.segment).toBeUndefined();
});
