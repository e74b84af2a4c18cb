import { gzipSync } from "node:zlib";
import { describe, expect, it, vi } from "vitest";
import { currentSigningKey } from "../../../../build/disk/private-keys.js";
import { createClient, openFeed } from "../../../../build/index.js";
import { MAX_VIEW_BYTES } from "../../../../build/limits.js";
import { rotateKey } from "../../../../build/release/write/rotate.js";
import { makeFeed } from "../../../support/feed.js";
import { mockServer } from "../../../support/mock-server.js";
import { cve, gang } from "../../../support/records.js";
import { SERVED_RECORDS } from "../../../support/served-records.js";
import { serveFeed } from "../../../support/server.js";

vi.stubEnv("no_proxy", "*");

const RECORDS = { ...SERVED_RECORDS, gang: [...SERVED_RECORDS.gang, gang("night-owl", { aliases: ["Strix"] })] };
const aliases = { vendors: [], products: [], gangs: [{ slug: "lockbit", names: ["Bitwise Spider"] }] };
const feed = await makeFeed(RECORDS, { aliases });
const server = await serveFeed(feed.paths);
const ids = ({ items }) => items.map(({ id }) => id);

async function collect(pages) {
  const all = [];
  for await (const page of pages) all.push(page);
  return all;
}

/** A client whose questions pass through `tamper(route, ask)`, which gives the bytes to reply with. */
async function through(tamper, options = { pin: feed.pin }) {
  const ask = async (route) => (await server.get(route)).bytes;
  const relay = await mockServer(async (req, res) => res.end(await tamper(req.url.replace("/api/v1/intel/", ""), ask)));
  return Object.assign(createClient(relay.url, options), { requests: relay.requests });
}

/** A client that gets the reply to `other` for its first question. */
function swapped(other) {
  let asked = 0;
  return through((route, ask) => ask(!["public-key", "release"].includes(route) && asked++ === 0 ? other : route));
}

describe.each([
  ["a client", async () => createClient(`${server.url}/api/v1/`, { apiKey: server.key, pin: feed.pin })],
  ["an open feed", () => openFeed(feed.folder)],
])("%s", (_, open) => {
  it("answers questions in any spelling", async () => {
    const reader = await open();
    const asked = {
      vendor: "FORTINET",
      severity: "high, critical",
      kev: true,
      since: "2023-01-01T03:00+03:00",
      limit: 999,
    };
    expect(ids(await reader.list("cves", asked))).toEqual(["CVE-2023-1000"]);
    expect(ids(await reader.list("cves", { q: "heap published:>9000d", product: "" }))).toEqual(["CVE-2023-1000"]);
    expect(ids(await reader.list("incidents", { gang: "Bitwise Spider,strix", country: "Turkey" }))).toEqual(["i1"]);
    expect((await reader.list("cves", { product: "Log4k" })).hints.matched_names).toEqual([]);
    expect(await reader.cve("cve-2021-44228")).toEqual(RECORDS.cve[0]);
    expect(await reader.advisory("acme-sa:2024-01")).toEqual(RECORDS.advisory[0]);
    expect((await reader.gang("Strix")).slug).toBe("night-owl");
    expect((await reader.release()).counts.cve).toBe(4);
    await expect(reader.cve("CVE-2000-0001")).rejects.toMatchObject({ code: "not_found" });
    await expect(reader.list("cves", { vendr: "x" })).rejects.toMatchObject({ code: "invalid_parameter" });
  });

  it("iterates over pages and changes", async () => {
    const reader = await open();
    const pages = await collect(reader.pages("cves", { limit: 2 }));
    expect(pages.map(ids)).toEqual([["CVE-2024-2000", "CVE-2023-1000"], ["CVE-2021-44228"]]);
    const changes = await collect(reader.changes({ limit: 4 }));
    expect(changes.flatMap(({ items }) => items.map(({ record }) => record))).toEqual(
      expect.arrayContaining(Object.values(RECORDS).flat()),
    );
    const cursor = changes.at(-1).next_cursor;
    expect(await collect(reader.changes({ cursor }))).toMatchObject([{ items: [], next_cursor: cursor }]);
  });
});

describe("a client refuses", () => {
  it.each([
    ["cves?product=none", (client) => client.list("cves", { product: "log4j" })],
    ["cves?kev=false", (client) => client.list("cves")],
    ["cves", (client) => client.list("cves", { kev: false })],
    ["cves?page=2", (client) => client.list("cves")],
    ["cves?limit=1", (client) => client.list("cves")],
    ["cves?sort=cvss", (client) => client.list("cves")],
    ["cves?q=published:>3d", (client) => client.list("cves", { q: "published:>30d" })],
    ["incidents?gang=akira", (client) => client.list("incidents", { gang: "Bitwise Spider" })],
    ["incidents?gang=akira", (client) => client.list("incidents", { gang: "akira,lockbit" })],
    ["cves/CVE-2023-1000", (client) => client.cve("CVE-2021-44228")],
    ["advisories/ACME-SA-2022-09", (client) => client.advisory("ACME-SA:2024-01")],
    ["gangs/akira", (client) => client.gang("Strix")],
    ["changes?limit=1", (client) => collect(client.changes())],
  ])("the valid reply to %s for another question", async (other, question) => {
    await expect(question(await swapped(other))).rejects.toMatchObject({ code: "wrong_answer" });
  });

  it("changes from another cursor", async () => {
    const { cursor } = await server.data("release", "release");
    await expect(collect((await swapped(`changes?cursor=${cursor}`)).changes())).rejects.toMatchObject({
      code: "wrong_answer",
    });
    await expect(collect((await swapped("changes")).changes({ cursor }))).rejects.toMatchObject({
      code: "wrong_answer",
    });
  });

  it("another kind", async () => {
    await expect((await swapped("news")).list("cves")).rejects.toMatchObject({ code: "wrong_kind" });
  });

  it("an altered reply, after one more look at the key", async () => {
    const client = await through(async (route, ask) =>
      (await ask(route)).toString().replace('"kev":true', '"kev":false'),
    );
    await expect(client.cve("CVE-2021-44228")).rejects.toMatchObject({ code: "bad_signature" });
    expect(client.requests.filter(({ url }) => url.endsWith("public-key"))).toHaveLength(2);
  });

  it("a host with another pin, before it asks anything", async () => {
    const client = await through((route, ask) => ask(route), { pin: `sha256:${"0".repeat(64)}`, apiKey: "secret" });
    await expect(client.list("cves")).rejects.toMatchObject({ code: "wrong_pin" });
    expect(client.requests.map(({ headers }) => headers["x-api-key"])).toEqual([undefined]);
  });

  it("pages that never end", async () => {
    const client = await through(async (route, ask) => {
      const bytes = await ask(route);
      if (route === "public-key") return bytes;
      const { manifest } = JSON.parse(bytes);
      return currentSigningKey(feed.paths).signer.signManifest({
        ...manifest,
        data: { ...manifest.data, has_next: true },
      });
    });
    await expect(collect(client.pages("cves"))).rejects.toMatchObject({ code: "malformed" });
    await expect(collect(client.changes())).rejects.toMatchObject({ code: "malformed" });
  });

  it("a reply that unpacks to too much", async () => {
    const bomb = gzipSync(Buffer.alloc(MAX_VIEW_BYTES + 1), { level: 1 });
    const { url } = await mockServer((_, res) => res.writeHead(200, { "content-encoding": "gzip" }).end(bomb));
    await expect(createClient(url).release()).rejects.toMatchObject({ code: "too_large" });
  });

  it("an expired release, unless allowed", async () => {
    const old = await serveFeed((await makeFeed({}, { at: "2020-01-01T00:00:00.000Z" })).paths);
    await expect(createClient(old.url, { apiKey: old.key }).release()).rejects.toMatchObject({ code: "expired" });
    expect((await createClient(old.url, { apiKey: old.key, allowStale: true }).release()).number).toBe(1);
    const client = createClient(old.url, { apiKey: old.key });
    for (const ask of [() => client.list("cves"), () => client.cve("CVE-2024-1000"), () => collect(client.changes())]) {
      await expect(ask()).rejects.toMatchObject({ code: "expired" });
    }
    expect((await createClient(old.url, { apiKey: old.key, allowStale: true }).list("cves")).items).toEqual([]);
  });

  it("a release that expires during its life, and until then reads it once", async () => {
    const client = await through((route, ask) => ask(route));
    await client.list("cves");
    await client.list("news");
    expect(client.requests.filter(({ url }) => url.endsWith("/release"))).toHaveLength(1);
    const now = vi.spyOn(Date, "now").mockReturnValue(Date.parse((await client.release()).expires_at));
    await expect(client.list("cves").finally(() => now.mockRestore())).rejects.toMatchObject({ code: "expired" });
  });

  it("to take a failed check from an error body, but passes on the API's own codes", async () => {
    const { url } = await mockServer((_, res) =>
      res.writeHead(400).end('{"error":{"code":"wrong_pin","message":"x"}}'),
    );
    await expect(createClient(url).release()).rejects.toMatchObject({ code: "download_failed" });
    await expect(createClient(server.url).release()).rejects.toMatchObject({ code: "missing_key" });
  });
});

it("a client follows a rotation, but never goes back to the old key or over to another root", async () => {
  const records = { cve: [cve("CVE-2024-1000")] };
  const packetsOf = async ({ paths }) => {
    const { get } = await serveFeed(paths);
    return {
      "public-key": (await get("public-key")).bytes,
      release: (await get("release")).bytes,
      "cves/CVE-2024-1000": (await get("cves/CVE-2024-1000")).bytes,
    };
  };
  const rotating = await makeFeed(records);
  const before = await packetsOf(rotating);
  await rotateKey(rotating.paths, { now: Date.now() });
  await rotating.release(records);
  const [after, stranger] = [await packetsOf(rotating), await packetsOf(await makeFeed(records))];

  let packets = before;
  const client = await through((route) => packets[route], {});
  const askWith = (served) => {
    packets = served;
    return client.cve("CVE-2024-1000");
  };
  await askWith(before);
  expect(await client.pin()).toBe(`${rotating.pin}@1`);
  await askWith(after);
  expect(await client.pin()).toBe(`${rotating.pin}@2`);
  await expect(askWith(before)).rejects.toMatchObject({ code: "old_epoch" });
  await expect(askWith(stranger)).rejects.toMatchObject({ code: "wrong_pin" });
  expect(await askWith(after)).toEqual(records.cve[0]);
});

it("pages() neither skips nor repeats a row when a release lands between two pages", async () => {
  const flaws = [0, 1, 2, 3, 4].map((n) => cve(`CVE-2024-100${n}`));
  const own = await makeFeed({ cve: flaws });
  const { url, key } = await serveFeed(own.paths);
  const client = createClient(url, { apiKey: key });
  const pages = client.pages("cves", { limit: 2 });
  const first = ids((await pages.next()).value);
  await own.release({ cve: flaws.filter(({ id }) => id !== first[0]) });
  await expect.poll(async () => (await client.release()).number, { timeout: 30_000, interval: 300 }).toBe(2);
  expect([...first, ...(await collect(pages)).flatMap(ids)].sort()).toEqual(flaws.map(({ id }) => id));
});
