import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { withLockIn } from "../../../../build/disk/lock.js";
import { finish } from "../../../../build/index/work.js";
import { matchInventory, openFeed } from "../../../../build/index.js";
import { openStoredIndex } from "../../../../build/release/read/stored-index.js";
import { unpackInBrowser } from "../../../../build/transfer/hosted/unpack.js";
import { rememberRelease } from "../../../../build/transfer/pin-memory.js";
import { intercept } from "../../../support/built-ins.js";
import { sealfeed } from "../../../support/cli-in-process.js";
import { readTree, tempFolder, writeFiles } from "../../../support/folders.js";
import {
  claim,
  flipped,
  INTEL,
  Mirror,
  Publisher,
  vulnerabilities,
  vulnerability,
} from "../../../support/publisher.js";
import { newKey, serveFeed } from "../../../support/server.js";
import { staticHost } from "../../../support/static-host.js";

const at = Date.now();
const KEEP_BASE = { smallLogEntries: 0, recentShare: 1 };
const ROOTS = 3;
const PACKET = `${INTEL}/index`;
let cache = "";
let unreadable = "";
intercept("node:fs", "readdirSync", (read, path, ...rest) => {
  if (path === unreadable) throw Object.assign(new Error("permission denied"), { code: "EACCES" });
  return read(path, ...rest);
});
beforeEach(() => {
  cache = tempFolder();
  vi.stubEnv("SEALFEED_CACHE", cache);
});

async function hosting(content) {
  const publisher = await Publisher.of(content, { at });
  return { publisher, host: await staticHost(publisher.paths.public) };
}

async function ask(from, pin, question = (feed) => feed.list("cves", { q: "flaw" }), options = {}) {
  const feed = await openFeed({ from, pin, ...options });
  return question(feed).finally(feed.close);
}

describe("a host that alters the index", () => {
  let [publisher, host, earlier, index, needed] = [null, null, null, null, []];
  beforeAll(async () => {
    ({ publisher, host } = await hosting({ cves: vulnerabilities(300).slice(1) }));
    earlier = { tree: publisher.tree, files: publisher.indexFiles };
    await publisher.build({ cves: vulnerabilities(300) }, { at, schedule: KEEP_BASE });
    index = openStoredIndex(publisher.paths.public, publisher.stored.release.index.digest);
    vi.stubEnv("SEALFEED_CACHE", tempFolder());
    expect((await ask(host.url, publisher.pin)).total).toBe(300);
    needed = host.take().filter((path) => path.startsWith("index/"));
  });
  beforeEach(() => {
    host.files = {};
  });

  const stored = (path) => readFileSync(join(publisher.paths.public, path));
  const lacksFromEarlier = (path) => earlier.files.find((old) => old !== path && !publisher.indexFiles.includes(old));
  const TRICKS = {
    changed: [(path) => gzipSync(flipped(gunzipSync(stored(path)))), /digest_mismatch/],
    "cut short": [(path) => stored(path).subarray(0, -9), /digest_mismatch/],
    missing: [() => null, /missing_file/],
    swapped: [(path) => stored(needed.find((other) => other !== path)), /digest_mismatch|too_large/],
    oversized: [() => gzipSync(Buffer.alloc(20_000_000)), /too_large/],
    stale: [(path) => earlier.tree[lacksFromEarlier(path)], /digest_mismatch|too_large/],
  };
  const neededOf = (segment) =>
    finish(segment.listFiles())
      .map(({ digest }) => `index/${digest}`)
      .filter((path) => needed.includes(path));

  describe.each([
    ["root", () => index.segments.map(({ digest }) => `index/${digest}`)],
    ["leaf of the base", () => neededOf(index.base)],
    ["leaf of the recent segment", () => neededOf(index.recent)],
  ])("is refused for a %s", (_, choose) => {
    it.each(Object.entries(TRICKS))("that is %s", async (_name, [alter, code]) => {
      expect(choose().length).toBeGreaterThan(0);
      for (const path of choose()) {
        vi.stubEnv("SEALFEED_CACHE", tempFolder());
        host.files = { [path]: alter(path) };
        await expect(ask(host.url, publisher.pin)).rejects.toMatchObject({
          code: expect.stringMatching(code),
          message: expect.stringContaining(path),
        });
      }
    });
  });

  it("gains nothing by an earlier release's index packet, or by withholding it", async () => {
    for (const packet of [earlier.tree[PACKET], null]) {
      host.files = { [PACKET]: packet };
      expect((await ask(host.url, publisher.pin)).total).toBe(300);
    }
  });

  it("cannot roll a reader back, until the reader forgets", async () => {
    await ask(host.url, publisher.pin);
    host.files = earlier.tree;
    await expect(ask(host.url, publisher.pin)).rejects.toMatchObject({ code: "rollback" });
    expect((await ask(host.url, publisher.pin, undefined, { reset: true })).total).toBe(299);
  });

  it("cannot pass off another record's detail, or an altered one", async () => {
    const path = `${INTEL}/cves/CVE-2024-1001`;
    for (const other of [
      stored(`${INTEL}/cves/CVE-2024-1002`),
      Buffer.from(`${stored(path)}`.replace("Flaw", "Fine")),
    ]) {
      host.files = { [path]: other };
      await expect(ask(host.url, publisher.pin, (feed) => feed.cve("CVE-2024-1001"))).rejects.toMatchObject({
        code: "wrong_answer",
      });
    }
  });

  it("is refused in a browser's way of unpacking too", async () => {
    const [path] = needed;
    const file = { digest: path.slice("index/".length), size: gunzipSync(stored(path)).length };
    expect(Buffer.from(await unpackInBrowser(stored(path), file))).toEqual(gunzipSync(stored(path)));
    for (const name of ["changed", "cut short", "oversized"]) {
      const [alter, code] = TRICKS[name];
      await expect(unpackInBrowser(alter(path), file)).rejects.toMatchObject({ code: expect.stringMatching(code) });
    }
  });

  it("makes the command exit with 1, as do a wrong pin and none", async () => {
    const search = (...flags) =>
      sealfeed(tempFolder(), ["search", "flaw", "--limit", "50", "--from", host.url, ...flags]);
    expect(await search("--pin", publisher.pin)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("CVE-2024-1000"),
    });
    expect(await search()).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("--pin") });
    expect(await search("--pin", new Publisher().pin)).toMatchObject({ status: 1, stdout: "" });
    rmSync(join(cache, "leaves"), { recursive: true });
    host.files = { [needed.at(-1)]: null };
    expect(await search("--pin", publisher.pin)).toMatchObject({ status: 1, stdout: "" });
  });
});

describe("a mirror", () => {
  let [publisher, mirror, host] = [null, null, null];
  const ownPin = () => mirror.stored.key.pin;
  beforeEach(async () => {
    publisher = await Publisher.of({ cves: vulnerabilities(3) }, { at });
    mirror = new Mirror(publisher.pin);
    await mirror.sync(publisher.origin, { now: at });
    host = await staticHost(mirror.paths.public);
  });

  it("makes the publisher's very index, which either pin covers", async () => {
    expect(mirror.indexFiles).toEqual(publisher.indexFiles);
    for (const pin of [publisher.pin, ownPin()]) expect((await ask(host.url, pin)).total).toBe(3);
  });

  it("cannot put a forged index beside a genuine upstream/", async () => {
    const forger = await Publisher.of({ cves: vulnerabilities(1) }, { at });
    const signer = new Publisher(mirror.folder);
    const packet = signer.resign(mirror.tree[PACKET], ({ data }) =>
      Object.assign(data, { digest: forger.stored.release.index.digest }),
    );
    const leaves = Object.entries(forger.tree).filter(([path]) => path.startsWith("index/"));
    writeFiles(mirror.paths.public, { ...Object.fromEntries(leaves), [PACKET]: packet });
    await expect(ask(host.url, publisher.pin)).rejects.toThrow(/the publisher's pin does not cover it/);
    expect((await mirror.verify({ now: at })).faults).toMatchObject([{ subject: PACKET, code: "digest_mismatch" }]);
  });

  it("with no index is told to sync, and gets one when it is next opened", async () => {
    for (const path of ["index", PACKET]) rmSync(join(mirror.paths.public, path), { recursive: true });
    await expect(ask(host.url, publisher.pin)).rejects.toThrow(/has no index.*sealfeed sync/);
    expect(await sealfeed(mirror.folder, ["search", "flaw"])).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("made now"),
    });
    expect((await ask(host.url, publisher.pin)).total).toBe(3);
    expect((await mirror.verify({ now: at })).faults).toEqual([]);
  });

  it("has a damaged leaf named by verify, refused by search and mended by sync", async () => {
    const damaged = mirror.indexFiles.slice(ROOTS);
    writeFiles(mirror.paths.public, Object.fromEntries(damaged.map((path) => [path, gzipSync("{}")])));
    expect((await mirror.verify({ now: at })).faults.map(({ subject }) => subject).sort()).toEqual(damaged.sort());
    expect(await sealfeed(mirror.folder, ["search", "flaw"])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("sealfeed sync"),
    });
    await mirror.sync(publisher.origin, { now: at });
    expect((await mirror.verify({ now: at })).faults).toEqual([]);
  });
});

it("a release that lands in the middle of a query gives a whole answer of that release", async () => {
  const { publisher, host } = await hosting({ cves: vulnerabilities(40) });
  const feed = await openFeed({ from: host.url, pin: publisher.pin });
  let [leaves, building] = [0, undefined];
  // The deletion sweeps the old leaves at once. The words have been read by then, and the rows have not.
  const next = {
    cves: vulnerabilities(40)
      .slice(1)
      .map(({ id }) => ({ ...vulnerability(0, "Newer flaw"), id })),
  };
  host.before = () => {
    if (++leaves > 2) building ??= publisher.build(next, { at });
    return building;
  };
  const { total, items } = await feed.list("cves", { q: "flaw" });
  feed.close();
  expect([total, new Set(items.map(({ summary }) => summary))]).toEqual([39, new Set(["Newer flaw"])]);
});

it("a server whose leaves are swept by a newer release answers from that one", async () => {
  const publisher = await Publisher.of({ cves: vulnerabilities(40) }, { at });
  vi.useFakeTimers({ toFake: ["setInterval"] });
  const server = await serveFeed(publisher.paths);
  vi.useRealTimers();
  await publisher.build({ cves: vulnerabilities(40).slice(1) }, { at });
  expect((await server.data("cves?q=flaw", "cve_list")).total).toBe(39);
});

it("a folder whose keys cannot be read still opens, with its index in memory", async () => {
  const publisher = await Publisher.of({ cves: vulnerabilities(2) }, { at });
  rmSync(join(publisher.paths.public, "index"), { recursive: true });
  unreadable = publisher.paths.keys;
  const feed = await openFeed(publisher.folder);
  expect((await feed.list("cves").finally(feed.close)).total).toBe(2);
  expect(Object.keys(publisher.tree).filter((path) => path.startsWith("index/"))).toEqual([]);
});

it("an expired release is refused, unless that is allowed", async () => {
  const publisher = await Publisher.of({ cves: vulnerabilities(1) }, { at: Date.parse("2020-01-01") });
  await expect(ask(publisher.paths.public, publisher.pin)).rejects.toMatchObject({ code: "expired" });
  expect((await ask(publisher.paths.public, publisher.pin, undefined, { allowStale: true })).total).toBe(1);
});

it("a reader refuses a fork and a replaced key, and lets a newer key overrule", async () => {
  const publisher = await Publisher.of({ cves: vulnerabilities(1) }, { at });
  const thief = publisher.clone();
  await publisher.build({ cves: vulnerabilities(2) }, { at });
  await thief.build({ cves: vulnerabilities(3) }, { at });
  await ask(thief.paths.public, publisher.pin);
  await expect(ask(publisher.paths.public, publisher.pin)).rejects.toMatchObject({ code: "fork" });
  await publisher.rotate();
  await publisher.build(undefined, { at });
  expect((await ask(publisher.paths.public, publisher.pin)).total).toBe(2);
  await expect(ask(thief.paths.public, publisher.pin)).rejects.toMatchObject({ code: "old_epoch" });
});

it("leaves are cached, and those of an earlier release are dropped", async () => {
  const { publisher, host } = await hosting({ incidents: [claim("Quillfeather"), claim("Acme")] });
  const list = () => ask(host.url, publisher.pin, (feed) => feed.list("incidents"));
  const cached = () =>
    Object.values(readTree(join(cache, "leaves")))
      .map((packed) => `${gunzipSync(packed)}`)
      .join();
  await list();
  host.take();
  await list();
  expect(host.take().filter((path) => path.startsWith("index/"))).toEqual([]);
  expect(cached()).toContain("Quillfeather");
  await publisher.build({ incidents: [claim("Acme")] }, { at });
  await list();
  expect(cached()).not.toContain("Quillfeather");
  expect(readdirSync(join(cache, "pins"))).toHaveLength(1);
});

it("two different inventories fetch the same files, unless quick is asked for, and none again for the next release", async () => {
  const products = Array.from({ length: 60 }, (_, n) => `Product${n}x`);
  // Long enough that the statements fill several leaves.
  const versionRange = ["<2.0", ...Array.from({ length: 200 }, (_, n) => `3.0.${n}`)].join(" || ");
  const cves = products.map((product, n) => ({
    ...vulnerability(n),
    affected: [{ vendor: "Acme", product, versionRange }],
  }));
  const { publisher, host } = await hosting({ cves });
  const fetched = async (inventory, options) => {
    vi.stubEnv("SEALFEED_CACHE", tempFolder());
    const { findings } = await matchInventory(inventory, { from: host.url, pin: publisher.pin, ...options });
    expect(findings).toHaveLength(1);
    return host.take().sort();
  };
  const one = [{ vendor: "Acme", product: products[0], version: "1.0" }];
  const other = [
    { product: products[59], version: "1.5" },
    { product: "Unheard of", version: "1" },
    { purl: "pkg:npm/a@1" },
  ];
  const whole = await fetched(one);
  expect(await fetched(other)).toEqual(whole);
  expect((await fetched(one, { quick: true })).length).toBeLessThan(whole.length);
  // Nor does a second host learn from the cache what the first was asked.
  const second = await staticHost(publisher.paths.public);
  await matchInventory(one, { from: second.url, pin: publisher.pin });
  expect(second.take().sort()).toEqual(whole);

  const added = { ...vulnerability(60), affected: cves[0].affected };
  await publisher.build({ cves: [...cves, added] }, { at, schedule: KEEP_BASE });
  expect((await matchInventory(one, { from: second.url, pin: publisher.pin })).findings).toHaveLength(2);
  const again = second.take().filter((path) => path.startsWith("index/"));
  expect(again).not.toEqual([]);
  expect(again.filter((path) => whole.includes(path))).toEqual([]);
});

it("serve gives the index's files to a key with Tam kopya, and counts them towards no quota", async () => {
  const publisher = await Publisher.of({ cves: vulnerabilities(40) }, { at });
  const { url } = await serveFeed(publisher.paths);
  const apiKey = await newKey(publisher.paths, { daily: 2 });
  expect((await ask(url, publisher.pin, undefined, { apiKey })).total).toBe(40);
  vi.stubEnv("SEALFEED_CACHE", tempFolder());
  const lesser = await newKey(publisher.paths, { permissions: ["Akış"] });
  await expect(ask(url, publisher.pin, undefined, { apiKey: lesser })).rejects.toMatchObject({
    code: "missing_permission",
  });
});

describe("jobs that share a cache", () => {
  it("ask again when another has seen the next release first", async () => {
    const { publisher, host } = await hosting({ cves: vulnerabilities(1) });
    const slow = await staticHost(publisher.paths.public);
    slow.files = publisher.tree;
    let overtaken = null;
    let asked = 0;
    slow.before = async (path) => {
      overtaken ??= publisher.build({ cves: vulnerabilities(2) }, { at }).then(() => ask(host.url, publisher.pin));
      if (path.startsWith(INTEL) && ++asked > 3) slow.files = {};
      await overtaken;
    };
    expect((await ask(slow.url, publisher.pin)).total).toBe(2);
  });

  it("never put an older release back", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(1) });
    const older = publisher.stored;
    await publisher.build();
    const pins = join(cache, "pins");
    let late = null;
    await withLockIn(`${pins}.lock`, pins, async () => {
      late = rememberRelease(pins, older);
      const other = tempFolder();
      await rememberRelease(join(other, "pins"), publisher.stored);
      writeFiles(cache, readTree(other));
    });
    await expect(late).rejects.toMatchObject({ code: "rollback" });
  });
});
