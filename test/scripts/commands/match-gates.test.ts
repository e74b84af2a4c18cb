import { readFileSync } from "node:fs";
import { join } from "node:path";
import { zipSync } from "fflate";
import { beforeAll, describe, expect, it } from "vitest";
import { matchInGroups, matchInventory } from "../../../build/feed/match.js";
import { makeMatchTool } from "../../../scripts/server/mcp/match-tool.js";
import { mustRun, sealfeed } from "../../support/cli-in-process.js";
import { tempFolder, writeFiles } from "../../support/folders.js";
import { mockServer } from "../../support/mock-server.js";
import { makeOsvFeed, osvRecord } from "../../support/osv-feed.js";

const RECORDS = [
  { ...osvRecord("GHSA-aaaa-aaaa-aaaa", "npm/holed"), summary: "Leak in holed", aliases: ["CVE-2024-0009"] },
  osvRecord("GHSA-bbbb-bbbb-bbbb", "npm/twin", "PyPI/twin"),
  osvRecord("DSA-1-1", "Debian:12/bash"),
  { ...osvRecord("GHSA-cccc-cccc-cccc", "npm/first", "npm/later"), summary: "Leak in first and later" },
];
const sheet = (...purls) => `purl\n${purls.join("\n")}\n`;
const sbom = (component, ...components) => ({ bomFormat: "CycloneDX", metadata: { component }, components });
const QUIET = "pkg:npm/quiet@1.0.0";
const FILES = {
  "npm.csv": sheet(QUIET, "pkg:npm/holed@2.0.0"),
  "pypi.csv": sheet("pkg:pypi/twin@2.0.0", "pkg:pypi/other@1.0"),
  "holed.csv": sheet("pkg:npm/holed@1.0.0", "pkg:npm/later@1.0.0", "pkg:pypi/twin@1.0.0", "pkg:pypi/other@1.0"),
  "unpinned.csv": sheet("pkg:npm/holed"),
  "Cargo.lock": 'version = 3\n\n[[package]]\nname = "app"\nversion = "0.1.0"\n',
  "debian.csv": sheet("pkg:deb/debian/bash@3.0-1?distro=debian-12"),
  "centos.csv": sheet("pkg:rpm/centos/bash@3.0-1?distro=centos-7"),
  "products.csv": "vendor,product,version\nAcme,Router,1.0\n",
  "go.mod": "module example.com/app\n\ngo 1.22\n\nrequire (\n\texample.com/a v1.0.0\n\texample.com/b v1.0.0\n)\n",
  "image.json": sbom({ name: "app", purl: "pkg:oci/app@sha256%3A00" }, { purl: QUIET }),
  "image.spdx.json": {
    spdxVersion: "SPDX-2.3",
    relationships: [{ relationshipType: "DESCRIBE", relatedSpdxElement: "SPDXRef-0" }],
    packages: ["pkg:oci/app@sha256%3A00", "pkg:oci/app@sha256%3A01?arch=arm64", QUIET].map((purl, at) => ({
      SPDXID: `SPDXRef-${at}`,
      externalRefs: [{ referenceType: "purl", referenceLocator: purl }],
    })),
  },
  "appliance.json": sbom({ name: "Router", version: "1.0" }),
  "tree/good/bom.cdx.json": sbom(undefined, { purl: QUIET }),
  "tree/bad/package-lock.json": "{ not JSON",
};

let folder = "";
const match = (args, at = folder) => sealfeed(at, ["match", ...args.split(" ")]);
const listUnchecked = async (args, at = folder) => JSON.parse((await match(`${args} --json`, at)).stdout).unchecked;

beforeAll(async () => {
  folder = await makeOsvFeed(RECORDS, FILES);
});

describe("a gate", () => {
  it.each([
    ["go.mod", { code: "not_covered", place: "go.mod", count: 2 }, /does not cover golang/],
    ["pypi.csv", { code: "not_covered", place: "pypi.csv", count: 2 }, /does not cover pypi/],
    ["centos.csv", { code: "not_covered", count: 1 }, /does not cover centos-7/],
    ["products.csv", { code: "not_covered", count: 1 }, /no vulnerability records/],
    ["appliance.json", { code: "not_covered", count: 1 }, /no vulnerability records/],
    ["tree", { code: "unreadable_file", place: join("tree/bad/package-lock.json") }, /JSON/],
    ["npm.csv --fail-on kev", { code: "no_gate_data", count: 2 }, /needs KEV data/],
  ])("fails on %s, unless unchecked input is allowed", async (input, entry, reason) => {
    const args = `--fail-on critical ${input}`;
    expect(await listUnchecked(args)).toMatchObject([{ ...entry, reason: expect.stringMatching(reason) }]);
    expect(await match(args)).toMatchObject({ status: 3, stderr: expect.stringContaining("--allow-unchecked") });
    expect((await match(`${args} --allow-unchecked --strict`)).status).toBe(0);
  });

  it.each(["npm.csv", "debian.csv", "image.json", "image.spdx.json", "tree --exclude bad --exclude none"])(
    "passes %s",
    async (input) => {
      expect(await listUnchecked(input)).toEqual([]);
      expect((await match(`${input} --fail-on any --strict`)).status).toBe(0);
    },
  );

  it("takes a curator's marks for KEV data, and says so", async () => {
    const marked = await makeOsvFeed(RECORDS, { ...FILES, "content/cves/a.yaml": "id: CVE-2024-0001\nkev: true\n" });
    const { status, stderr } = await match("npm.csv --fail-on kev", marked);
    expect([status, stderr]).toEqual([0, expect.stringContaining("sees only what its curator has marked")]);
  });

  it("refuses an expired release, unless that is allowed", async () => {
    const old = await makeOsvFeed(RECORDS, FILES, ["--at", "2020-01-01T00:00:00Z"]);
    const refusal = { status: 1, stdout: "", stderr: expect.stringMatching(/expired .*--allow-stale/) };
    const warning = { status: 0, stderr: expect.stringContaining("expired") };
    expect(await match("npm.csv --fail-on any --allow-unchecked", old)).toMatchObject(refusal);
    expect(await match("npm.csv --fail-on any --allow-stale", old)).toMatchObject(warning);
    expect(await match("npm.csv", old)).toMatchObject(warning);
  });

  it("fails on a Linux release whose advisories ended years before the others'", async () => {
    const older = { ...osvRecord("DSA-2-1", "Debian:12/bash"), aliases: ["CVE-2020-0001"] };
    const newer = { ...osvRecord("DSA-3-1", "Debian:13/bash"), aliases: ["CVE-2024-0001"] };
    const { status, stdout } = await match("debian.csv --fail-on any", await makeOsvFeed([older, newer], FILES));
    expect([status, stdout]).toEqual([3, expect.stringContaining("no longer covers debian-12")]);
  });
});

it.each([
  ["--explain CVE-2024-0009", "CVE-2024-0009: Leak in holed\n"],
  ["--explain GHSA-aaaa-aaaa-aaaa", "GHSA-aaaa-aaaa-aaaa: Leak in holed\n"],
  ["--json", '"title": "Leak in first and later"'],
])("a title keeps its products' names with %s", async (args, title) => {
  expect((await match(`holed.csv ${args}`)).stdout).toContain(title);
});

it.each([
  ["holed.csv --explain CVE-2024-9999", "the gate judges the whole report"],
  ["unpinned.csv --strict", "the gate fails, because --strict counts them"],
])("a gate says why it fails %s", async (args, reason) => {
  expect(await match(`${args} --fail-on high`)).toMatchObject({ status: 3, stderr: expect.stringContaining(reason) });
});

it("--from warns of uncounted mentions only for products", async () => {
  const { pin } = JSON.parse(await mustRun(folder, ["status", "--json"]));
  const warns = async (file) => (await match(`${file} --from public --pin ${pin}`)).stderr.includes("only mention");
  expect([await warns("products.csv"), await warns("Cargo.lock")]).toEqual([true, false]);
});

describe("what is unchecked", () => {
  it("includes an uncovered item that has findings", async () => {
    expect((await match("holed.csv")).stdout).toContain("3 affected, 2 unchecked (1 of them with findings).");
    expect((await match("holed.csv --format html")).stdout).toContain("<b>2</b> that could not be checked");
  });

  it.each([
    ["table", /Unchecked: .*\n {2}go.mod \(2 items\): the feed does not cover golang.*2 unchecked\./s],
    ["csv", /\n2 items,,unchecked,.*does not cover golang.*,go.mod,/],
    ["sarif", /"level": "error",\s+"message": \{\s+"text": "unchecked: go.mod \(2 items\): the feed does not/],
    ["html", /<b>2<\/b> that could not be checked.*<h2>Unchecked<\/h2>.*go.mod.*does not cover golang/s],
  ])("shows in the format %s", async (format, shown) => {
    const { status, stdout, stderr } = await match(`go.mod --format ${format} --since 1d`);
    expect([status, stdout]).toEqual([0, expect.stringMatching(shown)]);
    expect(stderr).toContain("unchecked: go.mod (2 items)");
  });

  it("reaches programs and assistants", async () => {
    const items = [{ purl: "pkg:gem/rack@1.0" }, { purl: QUIET }, { purl: "no purl" }];
    const expected = [{ code: "not_covered", count: 1 }, { code: "unreadable_row" }];
    expect((await matchInventory(items, { folder })).unchecked).toMatchObject(expected);
    const { data } = await makeMatchTool((given) => matchInGroups(given, { folder })).answer({ items });
    expect(data.unchecked).toMatchObject(expected);
  });

  it("is not a covered package that has no advisory", async () => {
    const { stdout } = await match("npm.csv");
    expect(stdout).toContain("2 items: 0 affected, 1 with no finding, 1 with no advisory.");
    for (const text of [stdout, (await match("npm.csv --format html")).stdout]) {
      expect(text).toContain("No advisory");
      expect(text).not.toMatch(/unrecognised|unchecked/i);
    }
    expect(JSON.parse((await match("npm.csv --json")).stdout).unrecognised).toMatchObject([{ kind: "package" }]);
  });

  it("is an item that only a stray advisory clears", async () => {
    expect((await match("pypi.csv")).stdout).toContain("2 items: 0 affected, 2 unchecked.");
  });
});

describe("what is taken out of feed.yaml", () => {
  const choose = (feed, osv) => writeFiles(feed, { "content/feed.yaml": { sources: { osv } } });
  async function gateAfter(feed, osv, files) {
    choose(feed, osv);
    await mustRun(feed, ["build"]);
    const results = [];
    for (const file of files) results.push((await match(`${file} --fail-on any`, feed)).status);
    return results;
  }

  it("is not covered until it is put back, though its findings stay", async () => {
    const settings = { "content/feed.yaml": { sources: { osv: { distributions: ["debian-12"] } } } };
    const feed = await makeOsvFeed(RECORDS, {
      ...FILES,
      ...settings,
      "old.csv": FILES["debian.csv"].replace("3.0", "1.0"),
    });
    expect(await gateAfter(feed, {}, ["debian.csv", "npm.csv"])).toEqual([3, 0]);
    expect(JSON.parse((await match("old.csv --json", feed)).stdout)).toMatchObject({
      findings: [{ id: "DSA-1-1", verdict: "affected" }],
      distributions: [{ release: "debian-12", advisories: 0 }],
    });
    expect(await gateAfter(feed, { distributions: ["debian-11"] }, ["debian.csv"])).toEqual([3]);
    expect(await gateAfter(feed, { distributions: ["debian"] }, ["debian.csv"])).toEqual([0]);
  });

  it("stays uncovered after a full import from the upstream", async () => {
    const zip = (record) => zipSync({ "a.json": Buffer.from(JSON.stringify(record)) });
    const pypi = osvRecord("PYSEC-2024-1", "PyPI/twin");
    const { url } = await mockServer({
      "/npm/all.zip": zip(RECORDS[0]),
      "/PyPI/all.zip": zip(pypi),
      "/Debian/all.zip": zip(RECORDS[2]),
    });
    const [feed, files] = [tempFolder(FILES), ["npm.csv", "pypi.csv", "debian.csv"]];
    const [wide, narrow] = [
      { url, ecosystems: ["npm", "PyPI"], distributions: ["debian"] },
      { url, ecosystems: ["npm"] },
    ];
    await mustRun(feed, ["init"]);
    choose(feed, wide);
    await mustRun(feed, ["import", "osv"]);
    expect(await gateAfter(feed, wide, files)).toEqual([0, 0, 0]);
    choose(feed, narrow);
    await mustRun(feed, ["import", "osv", "--full"]);
    expect(await gateAfter(feed, narrow, files)).toEqual([0, 3, 3]);
  });
});

describe("a sample", () => {
  it("says so in every answer, on a mirror too, and passes no gate", async () => {
    const [sample, mirror] = [tempFolder(FILES), tempFolder(FILES)];
    const pin = (await mustRun(sample, ["init", "--sample"])).trim();
    await mustRun(sample, ["import", "osv", join(folder, "osv.json")]);
    await mustRun(sample, ["build"]);
    await mustRun(mirror, ["sync", join(sample, "public"), "--pin", pin]);
    for (const feed of [sample, mirror]) {
      expect(await listUnchecked("npm.csv", feed)).toMatchObject([{ code: "sample", count: 2 }]);
      const { status, stdout } = await match("npm.csv --fail-on critical --allow-unchecked --allow-stale", feed);
      expect([status, stdout]).toEqual([3, expect.stringContaining("2 items, against a sample: 0 affected")]);
    }
    for (const args of [["search", "log4j"], ["export", "cves"], ["status"], ["match", "npm.csv"]]) {
      expect((await sealfeed(mirror, args)).stderr).toContain("this feed is a sample");
    }
  });

  it("marks a feed.yaml that was there already, and keeps its comments", async () => {
    const feed = tempFolder({ "content/feed.yaml": "# Ours\nname: ours\n" });
    await mustRun(feed, ["init", "--sample"]);
    expect(readFileSync(join(feed, "content/feed.yaml"), "utf8")).toBe("# Ours\nname: ours\nsample: true\n");
  });
});
