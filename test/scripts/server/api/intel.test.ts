import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { formatCursor, parseCursor } from "../../../../build/trust/cursor.js";
import { makeFeed } from "../../../support/feed.js";
import { fetchPublicKey, verifiedManifest } from "../../../support/independent-verifier.js";
import { cve } from "../../../support/records.js";
import { SERVED_RECORDS, SERVED_ROUTES } from "../../../support/served-records.js";
import { serveFeed } from "../../../support/server.js";

const feed = await makeFeed(SERVED_RECORDS, { at: "2025-06-01T00:00:00.000Z" });
const server = await serveFeed(feed.paths);
const { get, data } = server;
const KINDS = new Map(SERVED_ROUTES);
const [LOG4J, VPN, CONSOLE] = ["CVE-2021-44228", "CVE-2023-1000", "CVE-2024-2000"];

describe.each(SERVED_ROUTES)("%s", (path, kind, access) => {
  it("is a signed packet that fails to verify once changed", async () => {
    const { status, headers, json } = await get(path);
    expect([status, headers["content-type"]]).toEqual([200, "application/json"]);
    expect(headers["cache-control"]).toBe(access === "open" ? "no-cache" : "private");
    const publicKey = await fetchPublicKey(server.url);
    expect(Object.keys(verifiedManifest(json, publicKey, kind))).toEqual(["data", "generated_at", "kind"]);
    json.manifest.data.added = 1;
    expect(() => verifiedManifest(json, publicKey, kind)).toThrow("does not verify");
  });

  it("honours If-None-Match, HEAD and gzip", async () => {
    const plain = await get(path);
    const { etag } = plain.headers;
    const unchanged = await get(path, { headers: { "if-none-match": `"other", ${etag}` } });
    expect([unchanged.status, unchanged.headers.etag]).toEqual([304, etag]);
    expect((await get(path, { headers: { "if-none-match": '"other"' } })).bytes).toEqual(plain.bytes);

    const head = await get(path, { method: "HEAD" });
    expect([head.status, head.headers.etag, head.headers["content-length"]]).toEqual([
      200,
      etag,
      `${plain.bytes.length}`,
    ]);

    const zipped = await get(path, { headers: { "accept-encoding": "gzip" } });
    expect([zipped.headers["content-encoding"], gunzipSync(zipped.bytes)]).toEqual(["gzip", plain.bytes]);
    expect(zipped.headers.etag === etag && !etag.startsWith("W/")).toBe(false);
    const again = await get(path, { headers: { "accept-encoding": "gzip", "if-none-match": zipped.headers.etag } });
    expect(again.status).toBe(304);
  });

  it("refuses other methods and unknown parameters", async () => {
    const withParameter = (pair) => `${path}${path.includes("?") ? "&" : "?"}${pair}`;
    const { status, headers, json } = await get(path, { method: "DELETE" });
    expect([status, headers.allow, json.error.code]).toEqual([405, "GET, HEAD", "method_not_allowed"]);
    expect((await get(withParameter("colour=red"))).json.error).toMatchObject({
      code: "invalid_parameter",
      message: expect.stringContaining("colour"),
    });
    expect((await get(withParameter("_=1"))).status).toBe(200);
  });
});

describe("a list", () => {
  it.each([
    ["cves", [CONSOLE, VPN, LOG4J]],
    ["cves?q=heap+overflow", [VPN]],
    ["cves?q=%22remote%20code%22+OR+cvss%3C4", [CONSOLE, LOG4J]],
    ["cves?q=%C4%B0STANBUL", [LOG4J]],
    ["cves?vendor=acme", [CONSOLE, VPN]],
    ["cves?vendor=fortinet&product=fortios", [VPN]],
    ["cves?vendor=acme&product=fortios", []],
    ["cves?severity=critical,LOW", [CONSOLE, LOG4J]],
    ["cves?kev=true", [VPN, LOG4J]],
    ["cves?kev=0", [CONSOLE]],
    ["cves?exploit=1&severity=", [LOG4J]],
    ["cves?since=2023-06-02", [CONSOLE, VPN]],
    ["cves?since=2023-06-03", [CONSOLE]],
    ["cves?since=2024-11-21T11:00:00+03:00", [CONSOLE]],
    ["cves?since=2024-11-21T11:00:00Z", []],
    ["cves?changed_since=2025-06-01", [CONSOLE, VPN, LOG4J]],
    ["cves?changed_since=2025-06-02", []],
    ["cves?sort=cvss", [LOG4J, VPN, CONSOLE]],
    ["cves?sort=epss", [VPN, LOG4J, CONSOLE]],
    ["cves?sort=modified&limit=1", [LOG4J]],
    ["cves?limit=2&page=2", [LOG4J]],
    ["cves?limit=2&page=3", []],
    ["products?vendor=acme&q=rocket", ["Rocket"]],
    ["advisories?q=firmware", ["ACME-SA-2022-09"]],
    [`advisories?cve=${LOG4J}`, ["ACME-SA:2024-01"]],
    ["advisories?since=2023-01-01", ["ACME-SA:2024-01"]],
    [`news?cve=${LOG4J}`, ["n1"]],
    ["news?q=patch", ["n2"]],
    ["news?since=2022-01-01", ["n2"]],
    ["news?limit=1&page=2", ["n1"]],
    ["incidents?gang=LockBit", ["i1"]],
    ["incidents?country=Germany", ["i2"]],
    ["incidents?sector=transport", ["i1"]],
    ["incidents?domain=https://www.mill.example/", ["i2"]],
    ["incidents?q=ornek", ["i1"]],
    ["incidents?since=2024-01-01", ["i2"]],
    ["incidents?limit=1&page=2", ["i1"]],
    ["breaches?source=kvkk", ["b1"]],
    ["breaches?country=us", ["b2"]],
    ["breaches?q=sample", ["b2"]],
    ["breaches?since=2024-01-01", ["b2"]],
    ["breaches?limit=1&page=2", ["b1"]],
    ["gangs?q=lockbit", ["lockbit"]],
    ["gangs?limit=1", ["akira"]],
    ["gangs?limit=1&page=2", ["lockbit"]],
  ])("%s", async (path, ids) => {
    const { items } = await data(path, KINDS.get(path.split("?")[0]));
    expect(items.map((item) => item.id ?? item.slug ?? item.product)).toEqual(ids);
  });

  it("reads a raw plus in a time as its offset", async () => {
    const [raw, utc] = [
      await get("cves?since=2024-11-21T11:00:00+03:00"),
      await get("cves?since=2024-11-21T08:00:00Z"),
    ];
    expect(raw.bytes).toEqual(utc.bytes);
  });

  it("pages through records of one timestamp without a gap or a repeat", async () => {
    const many = await makeFeed({ cve: Array.from({ length: 250 }, (_, index) => cve(`CVE-2024-${9900 + index}`)) });
    const client = await serveFeed(many.paths);
    const pages = await Promise.all([1, 2, 3].map((page) => client.data(`cves?limit=100&page=${page}`, "cve_list")));
    expect(pages.map(({ items, total, has_next }) => [items.length, total, has_next])).toEqual([
      [100, 250, true],
      [100, 250, true],
      [50, 250, false],
    ]);
    expect(new Set(pages.flatMap(({ items }) => items.map(({ id }) => id))).size).toBe(250);
    expect((await client.data("cves?limit=999", "cve_list")).limit).toBe(200);
  });
});

it("names the canonical form beside the public key", async () => {
  expect(JSON.parse((await get("public-key")).bytes).manifest.data.canonical).toBe("RFC 8785");
});

describe("a reply that is also pre-signed", () => {
  it.each([
    ...[`cves/${LOG4J}`, "cves/CVE-2024-3000", "advisories/ACME-SA:2024-01", "gangs/lockbit"].map((path) => [
      path,
      path,
    ]),
    ...["snapshot", "release", "public-key"].map((path) => [path, path]),
    ["cves/cve-2021-44228", `cves/${LOG4J}`],
    ["advisories/ACME-SA%3A2024-01", "advisories/ACME-SA:2024-01"],
    ["cves", "../../../pages/cves/1"],
    ["cves?kev=true", "../../../pages/cves-kev/1"],
    ["/pages/incidents/1", "../../../pages/incidents/1"],
  ])("%s has the bytes of its file, the second time too", async (path, file) => {
    const stored = readFileSync(join(feed.paths.public, "api/v1/intel", file));
    expect([(await get(path)).bytes, (await get(path)).bytes]).toEqual([stored, stored]);
  });

  it("has the same ETag on another replica", async () => {
    const replica = await serveFeed(feed.paths);
    for (const [path] of SERVED_ROUTES)
      expect((await replica.get(path)).headers.etag).toBe((await get(path)).headers.etag);
  });
});

it("resumes the snapshot from any byte", async () => {
  const whole = await get("snapshot");
  const rest = await get("snapshot", { headers: { range: "bytes=100-", "if-range": whole.headers.etag } });
  expect([rest.status, rest.bytes]).toEqual([206, whole.bytes.subarray(100)]);
});

describe("a refusal", () => {
  it.each([
    ["cves?limit=0", 400, "invalid_parameter", "limit"],
    ["cves?page=two", 400, "invalid_parameter", "page"],
    ["cves?severity=critcal", 400, "invalid_parameter", "CRITICAL"],
    ["cves?since=yesterday", 400, "invalid_parameter", "since"],
    ["cves?vendr=acme", 400, "invalid_parameter", "did you mean vendor"],
    ["cves?q=(heap", 400, "invalid_query", "("],
    ["changes?cursor=nonsense", 400, "invalid_cursor", "cursor"],
    ["cves/CVE-1999-0001", 404, "not_found", "CVE-1999-0001"],
    ["cves/", 404, "not_found", "vulnerability"],
    ["advisories/none", 404, "not_found", "none"],
    ["gangs/nobody", 404, "not_found", "nobody"],
    ["vulnerabilities", 404, "not_found", "openapi.json"],
    ["constructor", 404, "not_found", "openapi.json"],
  ])("of %s is %i %s", async (path, status, code, words) => {
    const reply = await get(path);
    expect([reply.status, reply.json]).toEqual([status, { error: { code, message: expect.stringContaining(words) } }]);
    expect(reply.headers).toMatchObject({ "content-type": "application/json", "cache-control": "no-store" });
  });

  it("tells a cursor of another log from one that is ahead", async () => {
    const { logId, seq } = parseCursor((await data("release", "release")).cursor);
    const ahead = await get(`changes?cursor=${formatCursor({ logId, seq: seq + 1 })}`);
    const foreign = await get(`changes?cursor=${formatCursor({ logId: "0".repeat(logId.length), seq })}`);
    expect([ahead.status, ahead.json.error.code]).toEqual([409, "cursor_ahead"]);
    expect([foreign.status, foreign.json.error.code]).toEqual([410, "cursor_unknown"]);
  });
});

it("answers any request with a packet or an error body, never a fault", async () => {
  const odd = [
    "%",
    "%00",
    "%ff",
    "%ed%a0%80",
    "%F0%9F%98%80",
    "/",
    "..",
    "*",
    '"',
    "(",
    "-",
    ":",
    "#",
    ",",
    "+",
    "\\",
    "9",
  ];
  const text = fc.string({ unit: fc.constantFrom(...odd, "a", "__proto__", "cvss", "2024"), maxLength: 6 });
  const names = "q vendor product severity since page limit cursor gang country domain sector source cve __proto__";
  const pair = fc.tuple(fc.constantFrom(...names.split(" ")), text).map((parts) => parts.join("="));
  const route = fc.constantFrom(...KINDS.keys(), "cves/", "gangs/", "advisories/", "/pages/", "/assets/", "/account/");
  const request = fc.tuple(route, fc.oneof(fc.constant(""), text), fc.array(pair, { maxLength: 2 }));
  for (const [start, rest, pairs] of fc.sample(request, { seed: 3, numRuns: 600 })) {
    const path = `${start}${start.endsWith("/") ? rest : ""}?${pairs.join("&")}`;
    expect((await get(path)).status, path).toBeOneOf([200, 303, 400, 404]);
  }
  expect(server.logs.filter(({ level }) => level === "error")).toEqual([]);
});
