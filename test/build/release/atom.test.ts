import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseAtomFeed } from "feedsmith";
import { describe, expect, it } from "vitest";
import { finish } from "../../../build/index/work.js";
import { formatAtom } from "../../../build/release/atom/feed.js";
import { deriveFiles } from "../../../build/release/file-kinds.js";
import { readPageSets } from "../../../build/release/read/page-sets.js";
import { SUBSCRIPTIONS } from "../../../build/replies/subscriptions.js";
import { chooseHeaders } from "../../../build/transfer/publish/write.js";
import { HOSTILE, HOSTILE_RECORDS } from "../../support/atom.js";
import { makeCatalogue } from "../../support/catalogue.js";
import { makeFeed } from "../../support/feed.js";
import { advisory, cve, incident } from "../../support/records.js";
import { serveFeed } from "../../support/server.js";

const day = (date) => `${date}T00:00:00.000Z`;
const exploited = (id, published, added) =>
  cve(id, {
    published_at: day(published),
    kev: true,
    kev_details: { added: day(added), due: null, ransomware: false, action: null },
  });
const RECORDS = {
  cve: [exploited("CVE-2015-1001", "2015-01-01", "2024-06-01"), exploited("CVE-2024-1002", "2024-02-01", "2024-03-01")],
  advisory: [advisory("GHSA-1", { sources: ["osv"] }), advisory("MAL-2024-1")],
  incident: [
    incident("a", { victim: "Sample Mill", gang: "egret", published_at: day("2024-03-02") }),
    incident("b", { victim: "Sample Bank", gang: "egret", claim_status: "disputed", published_at: day("2024-03-01") }),
  ],
};
const sources = ["osv", "kev", "news"].map((name) => ({
  name,
  updated_at: null,
  licence: "CC0",
  credit: `By ${name}`,
}));
const pages = readPageSets({ pages: [], page_depth: 1 });
const RELEASE = { format: 2, feed: "acme", sources, pages };

const catalogue = await makeCatalogue(RECORDS);
const format = (name, from = catalogue, release = RELEASE) =>
  Buffer.from(
    finish(
      formatAtom(
        from,
        release,
        pages.find((set) => set.name === name),
      ),
    ),
  ).toString();
const read = (...given) => parseAtomFeed(format(...given));
const titles = ({ entries }) => entries.map(({ title }) => title.value);

// `verify` makes these files again. If this fails, those of earlier releases no longer pass it.
it("gives the same records the same bytes", () => {
  const all = pages.map(({ name }) => format(name)).join("");
  expect(createHash("sha256").update(all).digest("hex")).toBe(
    "e48ada3022619bb4308d62a2e45db216ae1adc2ff3c04074e82500b17ce3a249",
  );
});

it("has a page set for each feed that the pages offer, and no feed in a release of format 1", () => {
  const list = (release) =>
    [...deriveFiles(catalogue, release)].map(([path]) => path).filter((path) => /xml$/.test(path));
  expect(list(RELEASE)).toEqual(
    expect.arrayContaining([...SUBSCRIPTIONS.keys()].map((name) => `pages/${name}/atom.xml`)),
  );
  expect(list({ ...RELEASE, format: 1 })).toEqual([]);
});

it("leaves a publisher its own list by the name of the newly exploited", () => {
  const own = { name: "cves-kev-added", list: "cves", query: "kev=true&vendor=acme", depth: 1 };
  expect(readPageSets({ pages: [own], page_depth: 1 }).filter(({ name }) => name === own.name)).toEqual([own]);
});

it("dates an old flaw by the day that it was found exploited, under an id that a reader has not seen", () => {
  const [first] = read("cves-kev-added").entries;
  expect(first).toMatchObject({ title: { value: "CVE-2015-1001" }, published: day("2024-06-01") });
  expect(read("cves").entries.map(({ id }) => id)).not.toContain(first.id);
});

it("calls a claim a claim, leaves malware out, and says that a sample is one", () => {
  const claims = read("incidents");
  expect(titles(claims)).toEqual(["Leak claim by egret: Sample Mill", "Disputed leak claim by egret: Sample Bank"]);
  expect(claims.entries[0].summary.value).toContain("only the gang's claim");
  expect(titles(read("advisories"))).toEqual(["GHSA-1"]);
  expect(read("cves", catalogue, { ...RELEASE, sample: true }).title.value).toContain("only a sample");
});

it("credits the sources of its entries", () => {
  expect(read("advisories").entries[0].rights.value).toBe("By osv [licence: CC0]");
  expect(read("cves").rights.value).toBe("By osv [licence: CC0]\n\nBy kev [licence: CC0]");
});

it("links to the web pages under any path", () => {
  const { links, entries } = read("cves-kev");
  const resolve = ({ href }) => new URL(href, "https://feed.example/intel/pages/cves-kev/atom.xml").href;
  expect([...links, entries[0].links[0]].map(resolve)).toEqual([
    "https://feed.example/intel/pages/cves-kev/atom.xml",
    "https://feed.example/intel/index.html#/cves?kev=true",
    "https://feed.example/intel/index.html#/cves/CVE-2024-1002",
  ]);
});

it("keeps record text as text, and takes only web links", async () => {
  const hostile = await makeCatalogue(HOSTILE_RECORDS);
  for (const name of ["cves", "advisories", "news", "incidents", "breaches", "gangs", "products"]) {
    const xml = format(name, hostile);
    expect(xml).not.toMatch(/<script|<!|\]\]>|javascript:|[^\n\P{Cc}]|[\ufffe\uffff]/u);
    const { title } = parseAtomFeed(xml).entries.find((entry) => entry.title.value.includes("script"));
    expect(title).toEqual({ type: "text", value: expect.stringContaining(HOSTILE) });
  }
  const related = read("news", hostile).entries.flatMap(({ links }) => links.filter(({ rel }) => rel === "related"));
  expect(related.map(({ href }) => href)).toEqual(["https://news.example/?a=%22%3E%3Cb%3E&c=%C3%A7"]);
});

describe("in a release", async () => {
  const feed = await makeFeed(RECORDS);
  const server = await serveFeed(feed.paths);
  const PATH = "pages/incidents/atom.xml";
  const file = join(feed.paths.public, PATH);
  const TYPE = "application/atom+xml; charset=utf-8";
  const withPassword = (path, password) =>
    server.get(path, { key: null, headers: { authorization: `Basic ${btoa(`me:${password}`)}` } });

  it("is served and published with its type, and served from the release whatever the file holds", async () => {
    const built = readFileSync(file, "utf8");
    writeFileSync(file, "stale");
    const { bytes, headers } = await server.get(`/${PATH}`);
    expect([String(bytes), headers["content-type"], chooseHeaders(PATH)["content-type"]]).toEqual([built, TYPE, TYPE]);
    expect((await server.get(`/${PATH}`, { headers: { "if-none-match": headers.etag } })).status).toBe(304);
    expect((await server.get("/pages/none/atom.xml")).status).toBe(404);
    writeFileSync(file, built);
  });

  it("needs a key, which only here may be a password", async () => {
    for (const { status, headers } of [
      await server.get(`/${PATH}`, { key: null }),
      await withPassword(`/${PATH}`, "x"),
    ]) {
      expect([status, headers["www-authenticate"]]).toEqual([401, 'Basic realm="sealfeed"']);
    }
    expect((await withPassword(`/${PATH}`, server.key)).status).toBe(200);
    expect((await withPassword("/pages/incidents/1", server.key)).status).toBe(401);
  });

  it("loses a withdrawn claim with the next release, and keeps the others' ids", async () => {
    const [, kept] = parseAtomFeed(readFileSync(file, "utf8")).entries;
    await feed.release({ ...RECORDS, incident: RECORDS.incident.slice(1) });
    expect(parseAtomFeed(readFileSync(file, "utf8")).entries).toEqual([kept]);
  });
});
