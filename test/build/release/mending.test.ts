import { readFileSync, rmSync, statSync, truncateSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { beforeEach, describe, expect, it } from "vitest";
import { matchInventory } from "../../../build/index.js";
import { changesReply } from "../../../build/replies/changes.js";
import { openRelease } from "../../support/feed.js";
import {
  firstChunkPath,
  firstCopyFile,
  flipped,
  INTEL,
  Mirror,
  Publisher,
  vulnerabilities,
  vulnerability,
} from "../../support/publisher.js";
import { serveFeed } from "../../support/server.js";

const FLAW = { ...vulnerability(9), affected: [{ vendor: "Acme", product: "Gate", versionRange: "<7.4.3" }] };
const CONTENT = { cves: [...vulnerabilities(2), FLAW] };
const inPublic = (path) => (site) => join(site.paths.public, path);
const chunkFile = (site) => join(site.paths.public, firstChunkPath(site));
const [snapshotFile, packedSnapshotFile] = [inPublic(`${INTEL}/snapshot`), inPublic(`${INTEL}/snapshot.gz`)];
const changeDigit = (bytes) => Buffer.from(bytes.toString().replaceAll("7.4.3", "7.4.1"));
const repacked = (change) => (bytes) => gzipSync(change(gunzipSync(bytes)));
const WHOLE_SECOND = new Date("2026-01-01T00:00:00Z");

/** Changes a file in place and keeps its time, once the cache has seen it with that time. */
async function alter(site, fileOf, change) {
  const file = fileOf(site);
  utimesSync(file, WHOLE_SECOND, WHOLE_SECOND);
  (await openRelease(site.paths)).close();
  writeFileSync(file, change(readFileSync(file)));
  utimesSync(file, WHOLE_SECOND, WHOLE_SECOND);
}

async function alterBoth(site) {
  await alter(site, chunkFile, repacked(changeDigit));
  await alter(site, firstCopyFile, changeDigit);
}

let publisher = null;
beforeEach(async () => {
  publisher = await Publisher.of(CONTENT);
});

const readCve = (log, id) => JSON.parse(log.recordBytes(log.find("cve", id)));

describe("a digit that changes in a chunk's plain copy", () => {
  it("is in no record or change that an open log gives, while the other records still are", async () => {
    const { log, close } = await openRelease(publisher.paths);
    const copy = firstCopyFile(publisher);
    writeFileSync(copy, changeDigit(readFileSync(copy)));
    const damaged = /cve CVE-2024-1009 is damaged; to mend it, run "sealfeed sync"/;
    expect(() => readCve(log, FLAW.id)).toThrow(damaged);
    expect(() => changesReply(log, {})).toThrow(damaged);
    expect(readCve(log, "CVE-2024-1000").description).toBe("Flaw 0");
    close();
  });

  it("is mended when the log is next opened, though its size and time were kept", async () => {
    await alter(publisher, firstCopyFile, changeDigit);
    const { log, close } = await openRelease(publisher.paths);
    expect(readCve(log, FLAW.id).affected[0].versionRange).toBe("<7.4.3");
    close();
  });
});

describe("a digit that changes in both forms of a chunk, with their times kept", () => {
  const DAMAGED = /chunks.*\.gz: .*digest.*; to mend it, run "sealfeed sync"/;
  let host = null;
  beforeEach(() => {
    host = publisher.clone();
    return alterBoth(publisher);
  });

  it("does not reach a match, which reads the index", async () => {
    const inventory = [{ vendor: "Acme", product: "Gate", version: "7.4.2" }];
    const { findings } = await matchInventory(inventory, { folder: publisher.folder });
    expect(findings).toMatchObject([{ verdict: "affected", range: "<7.4.3" }]);
  });

  it("is not indexed", async () => {
    rmSync(join(publisher.paths.public, "index"), { recursive: true });
    await expect(openRelease(publisher.paths)).rejects.toThrow(DAMAGED);
  });

  it("is not written to a drop", async () => {
    await expect(publisher.drop()).rejects.toThrow(DAMAGED);
  });

  it("stops a build, whose advice mends it", async () => {
    await expect(publisher.build()).rejects.toThrow(/damaged.*build --previous/);
    await publisher.build(undefined, { previous: host.origin });
    expect((await publisher.verify()).faults).toEqual([]);
  });
});

it("a running server signs nothing from a changed chunk, and recovers once sync has mended it", async () => {
  const mirror = await Mirror.of(publisher);
  const server = await serveFeed(mirror.paths);
  const detail = () => server.get(`cves/${FLAW.id}`);
  const sound = await detail();
  writeFileSync(chunkFile(mirror), repacked(changeDigit)(readFileSync(chunkFile(mirror))));
  writeFileSync(firstCopyFile(mirror), changeDigit(readFileSync(firstCopyFile(mirror))));
  expect((await detail()).json).toEqual(sound.json);
  // A detail that is changed to agree with the chunk is not sent either.
  const file = join(mirror.paths.public, INTEL, "cves", FLAW.id);
  writeFileSync(file, changeDigit(readFileSync(file)));
  for (const reply of [await detail(), await server.get("changes")]) expect(reply.status).toBeGreaterThanOrEqual(500);
  expect(JSON.stringify(server.logs)).toContain("sealfeed sync");
  await mirror.sync(publisher.origin);
  await expect.poll(async () => (await detail()).json, { timeout: 30_000 }).toEqual(sound.json);
  await server.close();
});

const cut = (bytes) => bytes.subarray(0, -20);
const changeSignature = (bytes) => Buffer.from(bytes.toString().replace(/(?<="signature":").{6}/, "AAAAAA"));
const SPARE_FILES = [
  ["a cut chunk", chunkFile, cut],
  ["a chunk that is a sound .gz of other bytes", chunkFile, repacked(changeDigit)],
  ["a chunk's signature", chunkFile, repacked(changeSignature)],
  ["the snapshot", snapshotFile, changeDigit],
  ["the snapshot's .gz", packedSnapshotFile, (bytes) => flipped(bytes)],
  ["a detail", inPublic(`${INTEL}/cves/${FLAW.id}`), changeDigit],
  ["a page", inPublic("pages/cves/1"), cut],
];

describe("sync", () => {
  it.each(SPARE_FILES)("mends %s", async (_, fileOf, change) => {
    const mirror = await Mirror.of(publisher);
    const sound = mirror.tree;
    await alter(mirror, fileOf, change);
    expect(mirror.tree).not.toEqual(sound);
    await mirror.sync(publisher.origin);
    expect(mirror.tree).toEqual(sound);
  });

  it.each([false, true])("mends both forms of a chunk (with a new release: %s)", async (isNew) => {
    const mirror = await Mirror.of(publisher);
    await alterBoth(mirror);
    if (isNew) await publisher.build({ cves: [...CONTENT.cves, vulnerability(3)] });
    await mirror.sync(publisher.origin);
    expect((await mirror.verify()).faults).toEqual([]);
  });

  it("finds damage without its cache, and leaves sound files alone", async () => {
    const mirror = await Mirror.of(publisher);
    const chunk = chunkFile(mirror);
    const { ino } = statSync(chunk);
    rmSync(mirror.paths.cache, { recursive: true });
    truncateSync(packedSnapshotFile(mirror), 100);
    await mirror.sync(publisher.origin);
    expect((await mirror.verify()).faults).toEqual([]);
    expect(statSync(chunk).ino).toBe(ino);
  });
});

it.each(SPARE_FILES)("a build mends %s", async (_, fileOf, change) => {
  await alter(publisher, fileOf, change);
  expect((await publisher.verify()).ok).toBe(false);
  await publisher.build();
  expect((await publisher.verify()).faults).toEqual([]);
});
