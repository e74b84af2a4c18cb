import { expect, it } from "vitest";
import { localCatalogue } from "../../../build/catalogue/local.js";
import { Memo } from "../../../build/index/memo.js";
import { IndexReader } from "../../../build/index/reader.js";
import { FileCache } from "../../../build/index/segment.js";
import { unpackFile } from "../../../build/index/stored-files.js";
import { finish } from "../../../build/index/work.js";
import { silent } from "../../../build/progress.js";
import { makeIndexInMemory } from "../../../build/release/write/index-files.js";
import { ALIASES, ask } from "../../support/catalogue.js";
import { makeLog } from "../../support/log.js";
import { SERVED_RECORDS } from "../../support/served-records.js";

const [CVE] = SERVED_RECORDS.cve;

/** Gives a function that makes a new catalogue over one record's index, and lists the titles. */
async function makeLister(title, cache, reads = []) {
  const { index, files } = await makeIndexInMemory(makeLog({ cve: [{ ...CVE, title }] }), undefined, silent);
  const readFile = (file) => {
    reads.push(file.digest);
    return unpackFile(files.get(file.digest).packed, file);
  };
  const reader = finish(IndexReader.open(index.named, readFile, cache));
  return () => ask(localCatalogue(reader, ALIASES)).items.map((item) => item.title);
}

it("keeps a row when its leaf has left the cache", async () => {
  const reads = [];
  const cache = Object.assign(new FileCache(), { rowLeaves: new Memo(1, () => 1) });
  const list = await makeLister("First", cache, reads);
  list();
  reads.length = 0;
  expect(list()).toEqual(["First"]);
  expect(reads).toEqual([]);
});

it("never gives another segment's row for the same document id", async () => {
  const cache = new FileCache();
  const [earlier, later] = [await makeLister("First", cache), await makeLister("Second", cache)];
  expect([earlier(), later(), earlier()]).toEqual([["First"], ["Second"], ["First"]]);
});
