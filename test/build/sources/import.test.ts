import { readdirSync, renameSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { Hosts } from "../../../build/sources/input/hosts.js";
import { listOutdatedSources, sourceNamed } from "../../../build/sources/registry.js";
import { addressSetting, defineSource } from "../../../build/sources/source.js";
import { readSourceFile, readSourceStatuses } from "../../../build/sources/store.js";
import { sourceWarnings } from "../../../build/trust/freshness.js";
import { makeTar, makeZip } from "../../support/archives.js";
import { readTree, tempFolder, writeFiles } from "../../support/folders.js";
import { IMPORT_TIME, importFeed, tempFile } from "../../support/import.js";
import { mockServer } from "../../support/mock-server.js";

const toy = defineSource({
  name: "toy",
  description: "Numbers",
  licence: "CC0-1.0",
  credit: "Toy",
  refresh: "daily",
  enabledByDefault: true,
  coverage: "whole",
  settings: z.strictObject({ url: addressSetting("toy.json", "The list") }),
  line: z.object({ value: z.unknown().refine((value) => value !== "bad"), id: z.string() }),
  shard: (id) => id.slice(-1),
  async *read(files, run) {
    for await (const file of files) {
      if (file.head.startsWith("[")) yield* await file.json();
      else run.passOver(file, "a list");
    }
  },
  pull: (run) => toy.read(run.fetch(run.settings.url, { conditional: true }), run),
});

const items = (count, value = 1) => Array.from({ length: count }, (_, index) => ({ id: `r${index}`, value }));
const json = (value) => JSON.stringify(value);

async function feedWith(count) {
  const feed = importFeed();
  await feed.run(toy, [tempFile(items(count))]);
  return feed;
}

describe("inputs", () => {
  const files = { "a/1.json": items(3).slice(0, 2), "README.md": "# Toy", "b/2.json": items(3).slice(2), empty: "" };
  const packed = {
    "a gzip file": gzipSync(json(items(3))),
    "a byte order mark": Buffer.from(`\ufeff${json(items(3))}`),
    "UTF-16": Buffer.from(`\ufeff${json(items(3))}`, "utf16le"),
    "a tar": makeTar(files),
    "a tar.gz": gzipSync(makeTar(files)),
    "a zip": makeZip({ ...files, "__MACOSX/._1.json": "[junk", "docs/index.html": "<html>" }),
    "a zip of large entries": makeZip({ unread: "x".repeat(2e6), "1.json": json(items(3)).padEnd(2e6) }),
    "a zip in a zip": makeZip({ "inner.zip": makeZip(files) }),
    "gzip files in a tar": makeTar({ "skipped.gz": gzipSync("x".repeat(2e6)), "1.json.gz": gzipSync(json(items(3))) }),
  };

  it.each(Object.keys(packed))("reads %s, from disk and from a URL", async (kind) => {
    const { url } = await mockServer({ "/data": packed[kind] });
    for (const address of [tempFile(packed[kind], "data"), `${url}/data`]) {
      const feed = importFeed();
      await feed.run(toy, [address]);
      expect(feed.lines(toy)).toEqual(items(3));
    }
  });

  it("refuses Windows-1252, even among other files", async () => {
    const bytes = Buffer.from(json([{ id: "caf\xe9", value: 1 }]), "latin1");
    const folder = tempFolder({ ...files, "c.json": bytes });
    await expect(importFeed().run(toy, [folder])).rejects.toThrow(/c.json:1: this is not UTF-8 text; save/);
  });

  it("reads a folder, past other files and a link that loops", async () => {
    const folder = tempFolder(files);
    symlinkSync(folder, join(folder, "loop"));
    expect(await importFeed().run(toy, [folder])).toMatchObject({ records: 3, passed_over: 2 });
  });
});

describe("a bad input leaves the earlier data", () => {
  const whole = gzipSync(makeTar({ "1.json": items(1000, 2) }));
  const flipped = makeZip({ "1.json": items(1000, 2) });
  flipped[flipped.indexOf("PK\x01\x02") + 16] ^= 1;
  const understated = makeZip({ "1.json": items(1000, 2) });
  understated.writeUInt32LE(100, understated.indexOf("PK\x01\x02") + 24);
  const bomb = gzipSync(Buffer.concat(Array(200).fill(gzipSync(Buffer.alloc(2 ** 20, "[")))));
  const nested = Array.from({ length: 8 }).reduce((inner) => gzipSync(inner), json(items(1000)));

  it.each([
    ["no records", [], /from 1,000 records to 0/],
    ["a third fewer records", items(680), /from 1,000 records to 680.*--allow-shrink/],
    ["an error page", "<!DOCTYPE html><title>504 Gateway Time-out</title>", /HTML page \("504 Gateway Time-out"\)/],
    ["an empty file", "", /is empty/],
    ["half of the JSON", json(items(1000)).slice(0, 9000), /cut short/],
    ["half of a tar.gz", whole.subarray(0, whole.length / 2), /cut short/],
    ["a tar.gz without its last bytes", whole.subarray(0, -4), /cut short/],
    ["a tar that stops after an entry", makeTar({ "1.json": items(1000, 2) }).subarray(0, -1024), /cut short/],
    ["a zip entry that is larger than it says", understated, /damaged/],
    ["half of a zip", flipped.subarray(0, 500), /cut short/],
    ["a zip with a wrong checksum", flipped, /checksum/],
    ["an archive that unpacks without end", bomb, /unpacks to over 64 MiB/],
    ["archives nested without end", nested, /levels deep/],
    ["many malformed records", [...items(100, "bad"), ...items(1000).slice(100)], /100 malformed records.*r0/],
  ])("%s", async (_, data, message) => {
    const feed = await feedWith(1000);
    const before = readTree(feed.paths.imported);
    await expect(feed.run(toy, [tempFile(data, "toy.json.gz")])).rejects.toThrow(message);
    expect(readTree(feed.paths.imported)).toEqual(before);
  });
});

describe("storing", () => {
  it("writes sorted shards with the id first, and the source's terms", async () => {
    const feed = importFeed();
    await feed.run(toy, [tempFile(items(12).reverse())]);
    expect(readTree(feed.paths.imported)["toy/1.ndjson"].toString()).toBe(
      '{"id":"r1","value":1}\n{"id":"r11","value":1}\n',
    );
    expect(readSourceStatuses(feed.paths.imported)).toEqual([
      { name: "toy", updated_at: "2026-01-15T12:00:00.000Z", licence: "CC0-1.0", credit: "Toy" },
    ]);
  });

  it("changes nothing when the same file comes again", async () => {
    const feed = await feedWith(20);
    const before = readTree(feed.paths.imported);
    expect(await feed.run(toy, [tempFile(items(20))], { now: IMPORT_TIME + 1 })).toMatchObject({
      added: 0,
      changed: 0,
    });
    expect(readTree(feed.paths.imported)).toEqual(before);
  });

  it("leaves the files of other shards alone", async () => {
    const feed = await feedWith(20);
    const inode = () => statSync(join(feed.paths.imported, "toy/5.ndjson")).ino;
    const before = inode();
    const result = await feed.run(toy, [
      tempFile([{ id: "r0", value: 2 }, ...items(19).slice(1), { id: "x1", value: 1 }]),
    ]);
    expect(result).toMatchObject({ records: 20, added: 1, changed: 1, removed: 1 });
    expect(inode()).toBe(before);
  });

  it("keeps the earlier version of a malformed record, and names it", async () => {
    const feed = await feedWith(3);
    await feed.run(toy, [tempFile([{ id: "r0", value: "bad" }, ...items(3, 2).slice(1)])]);
    expect(feed.lines(toy).map((line) => line.value)).toEqual([1, 2, 2]);
    expect(feed.warnings).toEqual([expect.stringContaining("toy: skipped r0: value")]);
  });

  it("deletes nothing for a window", async () => {
    const feed = await feedWith(100);
    expect(await feed.run({ ...toy, coverage: "window" }, [tempFile(items(1, 2))])).toMatchObject({ records: 100 });
  });

  it("accepts a real shrink when told to, and drops empty shards", async () => {
    const feed = await feedWith(100);
    expect(await feed.run(toy, [tempFile(items(1))], { allowShrink: true })).toMatchObject({ records: 1, removed: 99 });
    expect(Object.keys(readTree(feed.paths.imported))).toEqual(["toy/0.ndjson", "toy/source.json"]);
  });

  it("keeps the last of two versions, also past what memory buffers", async () => {
    const feed = importFeed();
    await feed.run(toy, [tempFile(items(30, "x".repeat(600_000))), tempFile(items(30, 2))]);
    expect(feed.lines(toy).map((line) => line.value)).toEqual(Array(30).fill(2));
  });

  it("lets a source delete stored lines", async () => {
    const feed = await feedWith(12);
    const reconcile = (lines) => lines.delete("r11");
    expect(await feed.run({ ...toy, reconcile }, [tempFile(items(12))])).toMatchObject({ records: 11, removed: 1 });
  });

  it("reads and recovers a source whose import was killed between its renames", async () => {
    const feed = await feedWith(3);
    renameSync(join(feed.paths.imported, "toy"), join(feed.paths.imported, ".previous-toy"));
    writeFiles(feed.paths.imported, { ".staging/next/7.ndjson": '{"id":"r7"' });
    expect(feed.lines(toy)).toEqual(items(3));
    expect(readSourceStatuses(feed.paths.imported)).toHaveLength(1);
    expect(await feed.run(toy, [tempFile(items(4))])).toMatchObject({ records: 4, added: 1 });
    expect(readdirSync(feed.paths.imported)).toEqual(["toy"]);
  });

  it("refuses a newer format, and names a damaged line", async () => {
    const feed = await feedWith(3);
    writeFileSync(join(feed.paths.imported, "toy/1.ndjson"), '{"id":"r1","value":1}\n<<<<<<< HEAD\n');
    await expect(feed.run(toy, [tempFile(items(3))])).rejects.toThrow(/1\.ndjson:2: this is not JSON/);
    writeFileSync(join(feed.paths.imported, "toy/source.json"), '{"format":2}');
    await expect(feed.run(toy, [tempFile(items(3))])).rejects.toThrow(/upgrade sealfeed/);
  });
});

describe("pulling", () => {
  it("asks conditionally, and on a 304 keeps the records and renews the date", async () => {
    const { url, requests } = await mockServer((req, res) => {
      if (req.headers["if-none-match"] === '"v1"') res.writeHead(304).end();
      else res.writeHead(200, { etag: '"v1"' }).end(json(items(20)));
    });
    const feed = importFeed();
    const pull = (options) => feed.run(toy, [], { settings: { url }, ...options });
    await pull();
    expect(await pull({ now: IMPORT_TIME + 1000 })).toMatchObject({ records: 20, removed: 0 });
    expect(readSourceStatuses(feed.paths.imported)[0].updated_at).toBe("2026-01-15T12:00:01.000Z");
    await pull({ full: true });
    await feed.run(toy, [tempFile(items(20, 2))]);
    expect(await pull()).toMatchObject({ changed: 20 });
    expect(requests.map(({ headers }) => headers["if-none-match"])).toEqual([undefined, '"v1"', undefined, undefined]);
  });

  it("takes a path, relative to the feed folder, for an address", async () => {
    expect(await importFeed(tempFolder({ "toy.json": items(2) })).run(toy)).toMatchObject({ records: 2 });
  });
});

describe("a source in parts", () => {
  const inParts = (url, names) => ({
    ...toy,
    async pull(run) {
      for (const name of names) {
        await run.part(name, () => {
          run.state[name] = "taken";
          return toy.read(run.fetch(`${url}/${name}`), run);
        });
      }
    },
  });
  const stored = (feed) => readSourceFile(feed.paths.imported, "toy");

  it("undoes a part that breaks off, deletes nothing, and is neither whole nor fresh until it comes", async () => {
    const large = items(100, "é".repeat(200_000));
    const files = {
      "/a": items(2, "ü"),
      "/b": makeTar({ "1.json": large, "2.json": "[{" }),
      "/c": [{ id: "c1", value: 2 }],
    };
    const source = inParts((await mockServer(files)).url, ["a", "b", "c"]);
    const feed = await feedWith(4);
    const later = { now: IMPORT_TIME + 1000 };
    expect(await feed.run(source, [], later)).toMatchObject({ records: 5, changed: 2, removed: 0 });
    expect(feed.lines(toy).map(({ value }) => value)).toEqual(["ü", 2, "ü", 1, 1]);
    expect(stored(feed).state).toEqual({ a: "taken", c: "taken" });
    const sources = readSourceStatuses(feed.paths.imported);
    expect(sources[0].updated_at).toBe("2026-01-15T12:00:00.000Z");
    expect(sourceWarnings({ sources }, IMPORT_TIME)).toEqual(["source toy is incomplete: its last import lacked b"]);

    await feed.run({ ...toy, coverage: "window" }, [tempFile(items(1, 3))], later);
    expect(stored(feed)).toMatchObject({ missing: { parts: ["b"] }, updated_at: "2026-01-15T12:00:00.000Z" });

    files["/b"] = [];
    expect(await feed.run(source, [], later)).toMatchObject({ records: 3, removed: 2 });
    expect(stored(feed).missing).toBeUndefined();
    expect(stored(feed).updated_at).toBe("2026-01-15T12:00:01.000Z");
  });

  it("changes nothing if no part comes, or if those that come trip the shrink guard", async () => {
    const { url } = await mockServer({ "/a": items(10) });
    const feed = await feedWith(100);
    const before = readTree(feed.paths.imported);
    await expect(feed.run(inParts(url, ["b", "c"]))).rejects.toThrow(/b answered 404.*c answered 404/);
    const reconcile = (lines) => lines.clear();
    await expect(feed.run({ ...inParts(url, ["a", "b"]), reconcile })).rejects.toThrow(/--allow-shrink/);
    expect(readTree(feed.paths.imported)).toEqual(before);
  });

  it.each([
    ["blocks it", 429, 5],
    ["is down", 503, 3 * 5 + 5],
  ])("soon leaves alone a host that %s, and the next source asks only once", async (_, status, count) => {
    const { url, requests } = await mockServer((_, res) => res.writeHead(status).end());
    const source = inParts(url, [..."abcdefghijklmnop"]);
    const hosts = new Hosts(async () => {});
    for (const total of [count, count + 1]) {
      await expect(importFeed().run(source, [], { hosts })).rejects.toThrow(String(status));
      expect(requests).toHaveLength(total);
    }
  });

  it("paces each host by itself", async () => {
    const waited = [];
    const hosts = new Hosts(async () => void waited.push(asking));
    let asking = 0;
    for (const url of ["http://a.example/1", "http://b.example/1", "http://a.example/2"]) {
      await hosts.ask(url, 60_000, async () => asking++);
    }
    expect(waited).toEqual([2]);
  });
});

describe("a revised importer", () => {
  const revised = { ...toy, revision: 2 };
  const revisionIn = (feed) => readSourceFile(feed.paths.imported, "toy").revision;

  it("reads its upstream whole, once", async () => {
    const { url, requests } = await mockServer((req, res) => {
      if (req.headers["if-none-match"]) res.writeHead(304).end();
      else res.writeHead(200, { etag: '"v1"' }).end(json(items(3)));
    });
    const feed = importFeed();
    for (const source of [toy, revised, revised]) await feed.run(source, [], { settings: { url } });
    expect(requests.map(({ headers }) => headers["if-none-match"])).toEqual([undefined, undefined, '"v1"']);
  });

  it("is recorded once files have renewed every record, though none changed", async () => {
    const feed = await feedWith(3);
    const window = { ...revised, coverage: "window" };
    await feed.run(window, [tempFile(items(2))]);
    expect(revisionIn(feed)).toBe(1);
    await feed.run(window, [tempFile(items(3))], { now: IMPORT_TIME + 1000 });
    expect(revisionIn(feed)).toBe(2);
    expect(readSourceStatuses(feed.paths.imported)[0].updated_at).toBe("2026-01-15T12:00:00.000Z");
  });

  it("is named while its source.json has no revision", () => {
    const file = (name, fields) => ({ format: 1, name, updated_at: null, licence: null, credit: null, ...fields });
    const folder = tempFolder({
      "cve/source.json": file("cve"),
      "kev/source.json": file("kev"),
      "nvd/source.json": file("nvd", { revision: sourceNamed("nvd").revision }),
    });
    expect(listOutdatedSources(folder)).toEqual(["cve"]);
  });
});
