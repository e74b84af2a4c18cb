import { gunzipSync, gzipSync } from "node:zlib";
import { beforeAll, describe, expect, it, vi } from "vitest";
import { openFeed } from "../../../build/index.js";
import { verifyRelease } from "../../../build/release/verify/verify.js";
import { HttpClient } from "../../../build/transfer/http.js";
import { RemoteHost } from "../../../build/transfer/remote-host.js";
import { parsePin } from "../../../build/trust/certificate.js";
import { tempFolder } from "../../support/folders.js";
import { mockServer } from "../../support/mock-server.js";
import { flipped, Mirror, NOW, Publisher, vulnerabilities } from "../../support/publisher.js";
import { newKey, serveFeed } from "../../support/server.js";

let publisher = null;
let tree = null;
beforeAll(async () => {
  publisher = await Publisher.of({ cves: vulnerabilities(30) });
  tree = publisher.tree;
});

function hostAt(url, { key, downloads = tempFolder(), sleep = async () => {} } = {}) {
  const authorise = () => (key ? { "x-api-key": key } : {});
  return new RemoteHost(url, { client: new HttpClient({ sleep, env: {} }), downloads, authorise });
}

async function syncFrom(url, options, mirror = new Mirror(publisher.pin)) {
  return (await mirror.sync(hostAt(url, options))).digest;
}

/** A static host. `special(path, req, res)` may answer instead, by returning true. */
function staticHost(special = () => false, files = tree) {
  return mockServer((req, res) => {
    const path = req.url.replace(/^\/(prefix\/)?/, "");
    if (special(path, req, res)) return;
    const [bytes, from] = [files[path], Number(/bytes=(\d+)-/.exec(req.headers.range)?.[1] ?? 0)];
    if (!bytes) res.writeHead(404).end();
    else if (from === 0) res.end(bytes);
    else
      res
        .writeHead(206, { "content-range": `bytes ${from}-${bytes.length - 1}/${bytes.length}` })
        .end(bytes.subarray(from));
  });
}

const isChunk = (path) => path.startsWith("chunks/");
const cutShort = (res, bytes) => {
  res.writeHead(200, { "content-length": bytes.length }).write(bytes.subarray(0, 200));
  setTimeout(() => res.destroy(), 200);
  return true;
};

describe("a sync from a static host", () => {
  it.each([
    ["under a path prefix", "/prefix/", () => false],
    ["given by the API's address", "/api/v1", () => false],
    ["that unpacks .gz files", "", (path, _, res) => isChunk(path) && res.end(gunzipSync(tree[path]))],
    ["that answers 403 for what it lacks", "", (path, _, res) => !tree[path] && res.writeHead(403).end("<Error/>")],
    ["that answers a page for what it lacks", "", (path, _, res) => !tree[path] && res.end("<!DOCTYPE html>")],
    [
      "that compresses small files",
      "",
      (path, _, res) =>
        path.startsWith("api/") && res.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync(tree[path])),
    ],
  ])("works %s", async (_, suffix, special) => {
    expect(await syncFrom((await staticHost(special)).url + suffix)).toBe(publisher.stored.digest);
  });

  it.each([
    ["declares the gzip of .gz files", (path) => (path.endsWith(".gz") ? tree[path] : gzipSync(tree[path]))],
    ["gzips everything, .gz files again", (path) => gzipSync(tree[path])],
  ])("works, as verify does, from one that %s", async (_, encode) => {
    const { url } = await staticHost(
      (path, _, res) => tree[path] && res.writeHead(200, { "content-encoding": "gzip" }).end(encode(path)),
    );
    expect(await syncFrom(url)).toBe(publisher.stored.digest);
    const report = await verifyRelease(hostAt(url), { pin: parsePin(publisher.pin), now: NOW });
    expect(report).toMatchObject({ faults: [], checked: { chunks: 1, snapshot: true } });
  });

  it("stops unpacking a second layer of gzip at the chunk's size", async () => {
    const bomb = gzipSync(Buffer.concat([gzipSync(""), Buffer.alloc(20 << 20)]));
    const { url } = await staticHost(
      (path, _, res) => isChunk(path) && res.writeHead(200, { "content-encoding": "gzip" }).end(bomb),
    );
    await expect(syncFrom(url)).rejects.toMatchObject({ code: "too_large" });
  });

  it.each([
    ["", "download_failed"],
    ["api/v1/intel/public-key", "download_failed"],
    ["chunks/", "missing_file"],
  ])("names a 403 for /%s", async (start, code) => {
    const { url } = await staticHost((path, _, res) => path.startsWith(start) && res.writeHead(403).end("Blocked"));
    await expect(syncFrom(url)).rejects.toMatchObject({ code, message: expect.stringContaining("answered 403") });
  });

  it.each(["index/", "api/v1/intel/cves/"])("names a 403 for /%s to a reader and to verify", async (start) => {
    const { url } = await staticHost((path, _, res) => path.startsWith(start) && res.writeHead(403).end("Blocked"));
    const forbidden = { code: "missing_file", message: expect.stringContaining("answered 403") };
    const { faults } = await verifyRelease(hostAt(url), { pin: parsePin(publisher.pin), now: NOW });
    expect(faults.find(({ subject }) => subject.startsWith(start))).toMatchObject(forbidden);

    const id = Object.keys(tree)
      .find((path) => path.startsWith("api/v1/intel/cves/"))
      .split("/")
      .at(-1);
    vi.stubEnv("SEALFEED_CACHE", tempFolder());
    const asking = openFeed({ from: url, pin: publisher.pin, allowStale: true }).then((feed) => feed.cve(id));
    await expect(asking).rejects.toMatchObject(forbidden);
  });

  it("resumes a download that was cut short", async () => {
    const { url, requests } = await staticHost(
      (path, req, res) => isChunk(path) && !req.headers.range && cutShort(res, tree[path]),
    );
    expect(await syncFrom(url)).toBe(publisher.stored.digest);
    expect(requests.filter((request) => isChunk(request.url.slice(1))).map(({ headers }) => headers.range)).toEqual([
      undefined,
      "bytes=200-",
    ]);
  });

  it("resumes in a later run, and starts again if the pieces do not fit", async () => {
    const [downloads, mirror] = [tempFolder(), new Mirror(publisher.pin)];
    const failing = await staticHost(
      (path, req, res) =>
        isChunk(path) && (req.headers.range ? res.writeHead(503).end() : cutShort(res, flipped(tree[path], 100))),
    );
    await expect(syncFrom(failing.url, { downloads }, mirror)).rejects.toThrow(/answered 503/);
    const { url, requests } = await staticHost();
    expect(await syncFrom(url, { downloads }, mirror)).toBe(publisher.stored.digest);
    expect(requests.filter((request) => isChunk(request.url.slice(1))).map(({ headers }) => headers.range)).toEqual([
      "bytes=200-",
      undefined,
    ]);
  });

  it.each(["chunks/", "api/v1/intel/release"])("stops reading %s when it does not end", async (endless) => {
    const { url } = await staticHost((path, _, res) => {
      if (!path.startsWith(endless)) return false;
      const pour = () => res.write(Buffer.alloc(1 << 20, "x"));
      res.on("drain", pour);
      pour();
      return true;
    });
    await expect(syncFrom(url)).rejects.toMatchObject({ code: "too_large" });
  });

  it("says so when there is no release", async () => {
    await expect(syncFrom((await mockServer({})).url)).rejects.toThrow(/there is no api\/v1\/intel\/release/);
  });
});

it.each([/^chunks/, /snapshot$/, /snapshot\.gz$/])(
  "verify finds a flipped byte in %s of a static host",
  async (pattern) => {
    const path = Object.keys(tree).find((name) => pattern.test(name));
    const { url } = await staticHost(undefined, { ...tree, [path]: flipped(tree[path]) });
    const { faults } = await verifyRelease(hostAt(url), { pin: parsePin(publisher.pin), now: NOW });
    expect(faults.map(({ subject }) => subject)).toEqual([path]);
  },
);

describe("a keyed server", () => {
  it("is verified, but for its views, with a key that is enough for a mirror", async () => {
    const { url } = await serveFeed(publisher.paths);
    const key = await newKey(publisher.paths, { name: "mirror", permissions: ["Değişiklikler", "Tam kopya"] });
    const { ok, notes } = await verifyRelease(hostAt(url, { key }), { pin: parsePin(publisher.pin), now: NOW });
    expect([ok, notes.filter((note) => note.includes("no permission")).length]).toEqual([true, 2]);
  });

  it("is synced and verified with a key, and names the variable without one", async () => {
    const { url, key } = await serveFeed(publisher.paths);
    await expect(syncFrom(url)).rejects.toThrow(/401.*SEALFEED_API_KEY/);
    expect(await syncFrom(url, { key })).toBe(publisher.stored.digest);
    expect((await verifyRelease(hostAt(url, { key }), { pin: parsePin(publisher.pin), now: NOW })).faults).toEqual([]);
  });

  it.each(["Değişiklikler", "Tam kopya"])("is synced with a key that has only %s", async (permission) => {
    const { url } = await serveFeed(publisher.paths);
    const key = await newKey(publisher.paths, { name: permission, permissions: [permission] });
    expect(await syncFrom(url, { key })).toBe(publisher.stored.digest);
  });

  it("has its per-minute limit waited out", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: NOW });
    try {
      const { url } = await serveFeed(publisher.paths);
      const key = await newKey(publisher.paths, { name: "slow", perMinute: 1 });
      const sleep = vi.fn(async (ms) => vi.setSystemTime(Date.now() + ms));
      expect(await syncFrom(url, { key, sleep })).toBe(publisher.stored.digest);
      expect(sleep).toHaveBeenCalledWith(60_000);
    } finally {
      vi.useRealTimers();
    }
  });
});
