import { cpSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { replaceFile } from "../../../build/disk/files.js";
import { feedPaths } from "../../../build/disk/paths.js";
import { Signer } from "../../../build/disk/signer.js";
import { rotateKey } from "../../../build/release/write/rotate.js";
import { makeFeed } from "../../support/feed.js";
import { readTree, tempFolder, writeFiles } from "../../support/folders.js";
import { SERVED_RECORDS } from "../../support/served-records.js";
import { serveFeed } from "../../support/server.js";

const PATIENCE = { timeout: 60_000 };
const DETAIL = "api/v1/intel/cves/CVE-2021-44228";
const WITHDRAWN = "api/v1/intel/cves/CVE-2023-1000";
const FILES = {
  "cves/CVE-2021-44228": DETAIL,
  "cves/cve-2021-44228": DETAIL,
  "advisories/ACME-SA:2024-01": "api/v1/intel/advisories/ACME-SA:2024-01",
  "gangs/LockBit": "api/v1/intel/gangs/lockbit",
  "/pages/cves/1": "pages/cves/1",
  cves: "pages/cves/1",
  "cves?page=1&kev=true": "pages/cves-kev/1",
};

const CALL_GET_CVE = {
  method: "POST",
  headers: { "content-type": "application/json" },
  body: JSON.stringify({
    jsonrpc: "2.0",
    id: 1,
    method: "tools/call",
    params: { name: "get_cve", arguments: { id: "CVE-2021-44228" } },
  }),
};

const readViews = (folder) =>
  Object.fromEntries(Object.values(FILES).map((path) => [path, readFileSync(join(folder, path))]));

async function askAll(server) {
  const replies = await Promise.all(Object.keys(FILES).map((path) => server.get(path)));
  return replies.map(({ status, headers, bytes }) => [status, headers.etag, `${bytes}`]);
}

/** Writes files later than the checkpoint, even by a coarse clock. */
async function writeLater(folder, files) {
  await sleep(20);
  writeFiles(folder, files);
}

/** Writes files as a build does: the checkpoint comes last. */
function writeAsBuilt(folder, files) {
  writeFiles(folder, { ...files, views: readFileSync(join(folder, "views")) });
}

describe("a pre-signed file", () => {
  it("is what is sent, and only a reply without one is signed", async () => {
    const { paths } = await makeFeed(SERVED_RECORDS);
    // A signature that no key would make shows where the bytes came from.
    const mark = (bytes) => `${bytes}`.replace(/"signature":"[^"]{8}/, '"signature":"FromFile');
    const marked = Object.fromEntries(
      Object.entries(readViews(paths.public)).map(([path, bytes]) => [path, mark(bytes)]),
    );
    writeAsBuilt(paths.public, marked);
    const server = await serveFeed(paths);
    const signing = vi.spyOn(Signer.prototype, "signPacketAsync");
    onTestFinished(() => signing.mockRestore());

    expect((await askAll(server)).map(([, , text]) => text)).toEqual(Object.values(FILES).map((path) => marked[path]));
    expect(signing).not.toHaveBeenCalled();
    await server.data("cves?vendor=acme", "cve_list");
    expect(signing).toHaveBeenCalledTimes(1);
  });

  it("is sent again once a later build has finished", async () => {
    const feed = await makeFeed(SERVED_RECORDS);
    const server = await serveFeed(feed.paths);
    await rotateKey(feed.paths, { now: Date.now() });
    await feed.release(SERVED_RECORDS);
    const signing = vi.spyOn(Signer.prototype, "signPacketAsync");
    onTestFinished(() => signing.mockRestore());
    await vi.waitFor(async () => {
      signing.mockClear();
      expect((await server.get(`/${DETAIL}`)).bytes).toEqual(readFileSync(join(feed.paths.public, DETAIL)));
      expect(signing).not.toHaveBeenCalled();
    }, PATIENCE);
  });

  it.each([
    ["missing", (file) => rmSync(file, { force: true })],
    ["empty, as after a power cut", (file) => writeFileSync(file, "")],
    ["without its signature", (file) => writeFileSync(file, readFileSync(file).fill(0, statSync(file).size - 50))],
    ["changed in its data", (file) => writeFileSync(file, readFileSync(file, "utf8").replace('"id":', '"Id":'))],
    [
      "changed in its time",
      (file) => writeFileSync(file, readFileSync(file, "utf8").replace(/(?<="generated_at":")2/, "1")),
    ],
    ["followed by other bytes", (file) => writeFileSync(file, "\n", { flag: "a" })],
  ])("that is %s changes no reply and no ETag", async (_fault, spoil) => {
    const { paths } = await makeFeed(SERVED_RECORDS);
    const sound = await askAll(await serveFeed(paths));
    for (const path of Object.values(FILES)) spoil(join(paths.public, path));
    writeAsBuilt(paths.public, {});
    expect(await askAll(await serveFeed(paths))).toEqual(sound);
  });

  it("of an earlier release is not sent, even under a checkpoint that vouches for it", async () => {
    const feed = await makeFeed(SERVED_RECORDS);
    const old = { ...readViews(feed.paths.public), [WITHDRAWN]: readFileSync(join(feed.paths.public, WITHDRAWN)) };
    const [first, , ...rest] = SERVED_RECORDS.cve;
    await feed.release({ ...SERVED_RECORDS, cve: [{ ...first, title: first.title.replace("L", "H") }, ...rest] });
    const sound = await askAll(await serveFeed(feed.paths));
    writeAsBuilt(feed.paths.public, old);
    const server = await serveFeed(feed.paths);
    expect(await askAll(server)).toEqual(sound);
    expect((await server.get(`/${WITHDRAWN}`)).status).toBe(404);
  });

  it("of a new key is not sent while the old release is served, nor one of the old key afterwards", async () => {
    const feed = await makeFeed(SERVED_RECORDS);
    const before = makeCopy(feed.paths);
    const [oldViews, oldCheckpoint] = [readViews(before.public), readFileSync(join(before.public, "views"))];
    await rotateKey(feed.paths, { now: Date.now() });
    await feed.release(SERVED_RECORDS);

    const lagging = await serveFeed(before);
    const oldReplies = await askAll(lagging);
    await writeLater(before.public, readViews(feed.paths.public));
    expect(await askAll(lagging)).toEqual(oldReplies);

    const newReplies = await askAll(await serveFeed(feed.paths));
    writeFiles(feed.paths.public, { ...oldViews, views: oldCheckpoint });
    expect(await askAll(await serveFeed(feed.paths))).toEqual(newReplies);
  });
});

function makeCopy(paths) {
  const copy = feedPaths(tempFolder());
  for (const part of ["public", "keys"]) cpSync(paths[part], copy[part], { recursive: true });
  writeAsBuilt(copy.public, {});
  return copy;
}

it.each([
  ["REST", (server) => server.get(`/${DETAIL}`)],
  ["MCP", (server) => server.get("/api/v1/mcp", CALL_GET_CVE)],
])("a damaged record met by %s makes the server not ready until it is mended", async (_way, ask) => {
  const { paths } = await makeFeed(SERVED_RECORDS);
  const [name, sound] = Object.entries(readTree(paths.public)).find(([path]) => path.startsWith("chunks/"));
  const [chunk, copy] = [join(paths.public, name), join(paths.cache, name.replace(".gz", ""))];
  const server = await serveFeed(paths);
  // With either form sound, the server would mend the copy by itself.
  writeFileSync(copy, readFileSync(copy, "utf8").replace("Second line", "Sec0nd line"));
  writeFileSync(chunk, sound.subarray(0, -20));
  expect((await server.get(`/${DETAIL}`)).bytes).toEqual(readFileSync(join(paths.public, DETAIL)));
  rmSync(join(paths.public, DETAIL));

  expect((await ask(server)).bytes.toString()).toContain("internal_error");
  await vi.waitFor(() => expect(JSON.stringify(server.logs)).toContain("cannot be opened"), PATIENCE);
  const { status, json } = await server.get("/readyz");
  expect([status, json.error.message]).toEqual([503, expect.stringContaining('run "sealfeed sync"')]);
  expect(json.error.message).not.toContain("CVE");

  replaceFile(chunk, sound);
  replaceFile(join(paths.public, "api/v1/intel/release"), readFileSync(join(paths.public, "api/v1/intel/release")));
  await expect.poll(async () => (await server.get("/readyz")).status, PATIENCE).toBe(200);
  expect((await ask(server)).bytes.toString()).toContain("Second line");
});
