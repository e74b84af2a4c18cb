import { once } from "node:events";
import { cpSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { feedPaths } from "../../../build/disk/paths.js";
import { rotateKey } from "../../../build/release/write/rotate.js";
import { makeFeed } from "../../support/feed.js";
import { tempFolder } from "../../support/folders.js";
import { fetchPublicKey, verifiedManifest } from "../../support/independent-verifier.js";
import { CAN_LIST_OPEN_FILES, openConnection, openFilesIn } from "../../support/raw-http.js";
import { affected, cve } from "../../support/records.js";
import { SERVED_RECORDS, SERVED_ROUTES } from "../../support/served-records.js";
import { serveFeed } from "../../support/server.js";

const PATIENCE = { timeout: 60_000 };
const numbered = (number, fields) => cve(`CVE-2024-${1000 + number}`, fields);
const numberOf = async (server) => (await server.get("release")).json.manifest?.data.number;
const reach = (server, number) => expect.poll(() => numberOf(server), PATIENCE).toBe(number);
const messages = (server, level) => server.logs.filter((line) => line.level === level).map(({ msg }) => msg);

async function serve(records, options) {
  const feed = await makeFeed(records, options);
  const server = await serveFeed(feed.paths);
  const publish = async (next, nextOptions) => reach(server, (await feed.release(next, nextOptions)).number);
  return { feed, server, publish };
}

describe("a new release", () => {
  it("is taken up without a failed request, though each one sweeps the files of the last", async () => {
    const recordsOf = (round) => ({ cve: [numbered(0, { title: `round ${round}` }), numbered(round)] });
    const { feed, server, publish } = await serve(recordsOf(1));
    const publicKey = await fetchPublicKey(server.url);
    let building = true;
    const routes = {
      "cves/CVE-2024-1000": "cve_detail",
      "cves?q=round": "cve_list",
      changes: "changes",
      snapshot: "snapshot",
    };
    const callers = Object.entries(routes).map(async ([path, kind]) => {
      while (building) verifiedManifest((await server.get(path)).json, publicKey, kind);
    });
    const builds = (async () => {
      for (const round of [2, 3, 4]) await publish(recordsOf(round));
    })().finally(() => {
      building = false;
    });
    await Promise.all([builds, ...callers]);
    expect((await server.data("cves/CVE-2024-1000", "cve_detail")).title).toBe("round 4");
    expect((await server.get("cves/CVE-2024-1003")).status).toBe(404);
    // The copy of the index's base, and the one chunk.
    const inUse = [expect.stringMatching(/\.tmp-.* \(deleted\)$/), expect.stringContaining("/chunks/")];
    if (CAN_LIST_OPEN_FILES) await expect.poll(() => openFilesIn(feed.paths.cache).sort(), PATIENCE).toEqual(inUse);
  });

  it("answers for the snapshot at once when the old one is already swept", async () => {
    const { feed, server } = await serve({ cve: [numbered(1), numbered(2)] });
    const { cursor } = await feed.release({ cve: [numbered(1)] });
    expect((await server.data("snapshot", "snapshot")).cursor).toBe(cursor);
  });

  it("lets a download of the old snapshot finish", async () => {
    const large = Array.from({ length: 8 }, (_, index) => numbered(index, { description: "word ".repeat(300_000) }));
    const { server, publish } = await serve({ cve: large });
    const whole = (await server.get("snapshot")).bytes;
    const request = `GET /api/v1/intel/snapshot HTTP/1.1\r\nHost: a\r\nx-api-key: ${server.key}\r\nConnection: close\r\n\r\n`;
    const socket = await openConnection(server.url, request);
    await once(socket, "readable");
    await publish({ cve: [numbered(1)] });
    expect(
      Buffer.concat(await socket.toArray())
        .subarray(-whole.length)
        .equals(whole),
    ).toBe(true);
  });

  it("keeps the ETags of the answers that it did not change", async () => {
    const of = (number, product, title) => numbered(number, { title, affected: [affected(product, product)] });
    const { server, publish } = await serve({ cve: [of(1, "Anvil", "a"), of(2, "Rocket", "b")] });
    const paths = ["cves?product=anvil", "cves/CVE-2024-1001", "cves?product=rocket", "cves/CVE-2024-1002"];
    const before = await Promise.all(paths.map((path) => server.get(path)));
    await publish({ cve: [of(1, "Anvil", "a"), of(2, "Rocket", "changed"), of(3, "Magnet", "c")] });
    const again = (path, index) => server.get(path, { headers: { "if-none-match": before[index].headers.etag } });
    expect((await Promise.all(paths.map(again))).map(({ status }) => status)).toEqual([304, 304, 200, 200]);
  });

  it("loses nothing for an old cursor, even when it lands between two pages of changes", async () => {
    const range = (from, to, title) =>
      Array.from({ length: to - from }, (_, index) => numbered(from + index, { title }));
    const { feed, server, publish } = await serve({ cve: range(0, 6, "first") });
    const start = await server.data("snapshot", "snapshot");
    const copy = new Map(start.items.map((entry) => [entry.id, entry]));
    for (let round = 1; round < 5; round++) await feed.release({ cve: range(round, 6 + round, `round ${round}`) });
    await reach(server, 5);

    let page = { next_cursor: start.cursor, has_next: true };
    for (let count = 0; page.has_next; count++) {
      page = await server.data(`changes?limit=3&cursor=${page.next_cursor}`, "changes");
      for (const entry of page.items) copy.set(entry.id, entry);
      if (count === 1) await publish({ cve: range(2, 7, "last") });
    }
    const end = await server.data("snapshot", "snapshot");
    expect([...copy.values()].sort((a, b) => a.seq - b.seq)).toEqual(end.items);
    expect(page.next_cursor).toBe(end.cursor);
  });

  it("that cannot be opened leaves the old one served, says so once, and is taken up when mended", async () => {
    const { feed, server, publish } = await serve({ cve: [numbered(1)] });
    const path = join(feed.paths.public, "api/v1/intel/release");
    const sound = readFileSync(path);
    writeFileSync(`${path}.new`, sound.toString().replace('"number":1', '"number":7'));
    renameSync(`${path}.new`, path);
    await expect
      .poll(() => messages(server, "error"), PATIENCE)
      .toEqual([expect.stringContaining("still serving release 1")]);
    expect([await numberOf(server), (await server.get("/readyz")).status]).toEqual([1, 200]);
    writeFileSync(path, sound);
    await publish({ cve: [numbered(2)] });
  });
});

describe("a server", () => {
  it("is unavailable until there is a release, and takes up the first", async () => {
    const [feed, paths] = [await makeFeed({ cve: [numbered(1)] }), feedPaths(tempFolder())];
    const server = await serveFeed(paths);
    for (const path of ["cves", "cves/CVE-2024-1001", "snapshot", "public-key", "/readyz"]) {
      const { status, headers, json } = await server.get(path);
      expect([status, json.error.code, headers["retry-after"]]).toEqual([503, "unavailable", "5"]);
    }
    expect((await server.get("/healthz")).json).toEqual({ status: "ok" });
    expect(messages(server, "warn")).toEqual([expect.stringContaining("sealfeed build")]);

    cpSync(feed.paths.keys, paths.keys, { recursive: true });
    cpSync(feed.paths.public, paths.public, { recursive: true });
    await reach(server, 1);
    expect((await server.get("/readyz", { key: null })).json).toEqual({ status: "ready" });
  });

  it("does not start without the key of its release, and leaves nothing open", async () => {
    const feed = await makeFeed({ cve: [numbered(1)] });
    rmSync(feed.paths.keys, { recursive: true });
    await expect(serveFeed(feed.paths)).rejects.toMatchObject({ code: "no_key" });
    if (CAN_LIST_OPEN_FILES) expect(openFilesIn(feed.paths.cache)).toEqual([]);
  });

  it("says that it is unavailable when its snapshot file is lost", async () => {
    const { feed, server } = await serve({ cve: [numbered(1)] });
    rmSync(join(feed.paths.public, "api/v1/intel/snapshot"));
    expect((await server.get("snapshot")).json.error.code).toBe("unavailable");
  });

  it("warns of an expired release and serves it", async () => {
    const { server } = await serve({ cve: [numbered(1)] }, { at: "2020-01-01T00:00:00.000Z" });
    expect(messages(server, "warn")).toEqual([expect.stringContaining("release 1 expired")]);
    expect((await server.data("cves", "cve_list")).total).toBe(1);
  });
});

it("every reply verifies with the served key at each stage of a rotation", async () => {
  const keyAfterVerifying = async (server) => {
    for (const [path, kind] of [...SERVED_ROUTES, ["/pages/cves/1", "cve_list"]]) await server.data(path, kind);
    return fetchPublicKey(server.url);
  };
  const { feed, server, publish } = await serve(SERVED_RECORDS);
  const oldKey = await keyAfterVerifying(server);
  const oldEtag = (await server.get("cves")).headers.etag;
  const oldFiles = tempFolder();
  cpSync(feed.paths.public, oldFiles, { recursive: true });

  await rotateKey(feed.paths, { now: Date.now() });
  expect(await keyAfterVerifying(await serveFeed(feed.paths))).toBe(oldKey);
  await publish(SERVED_RECORDS);
  const newKey = await keyAfterVerifying(server);
  expect([newKey === oldKey, (await server.get("cves")).headers.etag === oldEtag]).toEqual([false, false]);

  // As a crash after the commit leaves it: views under the old key, and no checkpoint.
  for (const views of ["pages", "api/v1/intel/cves", "api/v1/intel/gangs", "api/v1/intel/advisories"]) {
    cpSync(join(oldFiles, views), join(feed.paths.public, views), { recursive: true });
  }
  rmSync(join(feed.paths.public, "views"));
  expect(await keyAfterVerifying(await serveFeed(feed.paths))).toBe(newKey);
});
