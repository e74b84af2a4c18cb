import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { parseAtomFeed } from "feedsmith";
import { expect, inject, it } from "vitest";
import { HOSTILE_RECORDS } from "../support/atom.js";
import { makeFeed } from "../support/feed.js";
import { findProgram } from "../support/programs.js";

const SCHEMA = join(process.env.SEALFEED_TEST_DATA, "standards/atom/atom.rng");
const WITH_ZONE = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/;

it.each([
  ["the real feed", () => inject("wholeFeed"), 500],
  ["hostile and bare records", () => makeFeed(HOSTILE_RECORDS), 12],
  ["an empty feed", () => makeFeed(), 0],
])("makes valid Atom of %s, with an entry for each row of a set's first page", async (_, open, fewestEntries) => {
  const files = glob.sync("public/pages/*/atom.xml", { cwd: (await open()).folder, absolute: true });
  expect(files.length).toBeGreaterThanOrEqual(12);
  const { status, stderr } = spawnSync(findProgram("xmllint"), ["--noout", "--nonet", "--relaxng", SCHEMA, ...files]);
  expect(status, String(stderr)).toBe(0);

  const ids = [];
  for (const file of files) {
    const { authors, updated, entries = [] } = parseAtomFeed(readFileSync(file, "utf8"));
    const { items } = JSON.parse(readFileSync(join(file, "../1"), "utf8")).manifest.data;
    expect(entries).toHaveLength(items.length);
    // The schema misses an absent author, an entry with no link, and a date with no zone.
    expect([authors[0].name, updated]).toEqual([expect.stringMatching(/\S/), expect.stringMatching(WITH_ZONE)]);
    for (const [index, entry] of entries.entries()) {
      const { id, slug } = items[index];
      const href = expect.stringContaining(encodeURIComponent(id ?? slug ?? "cves"));
      expect(entry.links.filter(({ rel }) => rel === "alternate")).toEqual([expect.objectContaining({ href })]);
      for (const time of [entry.updated, entry.published ?? entry.updated]) expect(time).toMatch(WITH_ZONE);
      ids.push(entry.id);
    }
  }
  expect(ids.length).toBeGreaterThanOrEqual(fewestEntries);
  expect(new Set(ids).size).toBe(ids.length);
});
