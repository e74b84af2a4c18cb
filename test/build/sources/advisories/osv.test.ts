import { describe, expect, it } from "vitest";
import { rangeContains } from "../../../../build/records/versions/contains.js";
import { osv } from "../../../../build/sources/advisories/osv.js";
import { advisoryOfOsv, osvRecordSchema } from "../../../../build/sources/advisories/osv-record.js";
import { readSourceFile } from "../../../../build/sources/store.js";
import { makeZip } from "../../../support/archives.js";
import { tempFolder } from "../../../support/folders.js";
import { importFeed } from "../../../support/import.js";
import { mockServer } from "../../../support/mock-server.js";

const record = (id, fields = {}) => ({ id, modified: "2025-03-01T10:00:00.123456Z", ...fields });
const convert = (fields, id = "GHSA-aaaa") => advisoryOfOsv(osvRecordSchema.parse(record(id, fields)));
const entryOf = (entry) =>
  convert({ affected: [{ package: { ecosystem: "PyPI", name: "acme" }, ...entry }] }).affected[0];
/** `events("introduced 0, fixed 1.2")` */
const events = (text) => text.split(", ").map((event) => Object.fromEntries([event.split(" ")]));

describe("an OSV record", () => {
  it("becomes an advisory", () => {
    const advisory = convert({
      published: "2025-02-01T00:00:00Z",
      summary: "Path  traversal",
      details: "Reads any file.\r\n",
      aliases: ["PYSEC-1", "CVE-2025-10000", "CVE-2025-9999"],
      related: ["CVE-2020-1111"],
      database_specific: { severity: "MODERATE" },
      references: [
        { type: "FIX", url: "https://example.com/fix" },
        { type: "WEB", url: "https://example.com/fix" },
        { type: "WEB", url: "javascript:alert(1)" },
      ],
    });
    expect(advisory).toEqual({
      id: "GHSA-aaaa",
      status: "published",
      title: "Path traversal",
      summary: "Reads any file.",
      publisher: "GitHub Advisory Database",
      severity: "MEDIUM",
      published_at: "2025-02-01T00:00:00.000Z",
      modified_at: "2025-03-01T10:00:00.123Z",
      cves: ["CVE-2025-9999", "CVE-2025-10000"],
      aliases: ["CVE-2025-10000", "CVE-2025-9999", "PYSEC-1"],
      affected: [],
      references: [{ url: "https://example.com/fix", tags: ["patch"] }],
      sources: ["osv"],
    });
  });

  it("takes its severity from a vector when it has no label, and rates malware critical", () => {
    const severity = [{ type: "CVSS_V3", score: "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:H" }];
    expect([convert({ severity }), convert({}), convert({}, "MAL-2025-1")].map((a) => a.severity)).toEqual([
      "HIGH",
      "UNKNOWN",
      "CRITICAL",
    ]);
  });

  it("may be withdrawn, and has no date in the year 1", () => {
    const advisory = convert({ withdrawn: "2025-03-01T00:00:00Z", modified: "0001-01-01T00:00:00Z" });
    expect(advisory).toMatchObject({ status: "withdrawn", published_at: null, modified_at: null });
  });

  it.each([
    ["npm", "@acme/widget", "pkg:npm/%40acme/widget", "semver"],
    ["Maven", "org.acme:core", "pkg:maven/org.acme/core", "maven"],
    ["Go", "stdlib", "pkg:golang/stdlib", "go"],
    ["Debian:12", "curl", "pkg:deb/debian/curl?distro=debian-12", "deb"],
    ["Elsewhere", "thing", null, "general"],
  ])("names a package of %s", (ecosystem, name, purl, scheme) => {
    const entry = entryOf({ package: { ecosystem, name }, versions: ["1.0.0"] });
    expect(entry).toMatchObject({ product: name, purl, ranges: [{ scheme }] });
  });

  it.each([
    ["introduced 0, fixed 1.8.7, introduced 1.9, last_affected 1.9.2", "<1.8.7 || >=1.9 <=1.9.2"],
    ["introduced 2.0", ">=2.0"],
    ["introduced 0", "*"],
    ["introduced 1.0, introduced 2.0, fixed 1.5, fixed 2.5", ">=1.0 <1.5 || >=2.0 <2.5"],
    ["fixed 1.5, introduced 0", "<1.5"],
    ["introduced 2.0, fixed 2.5, introduced 0, fixed 2.2", ">=2.0 <2.5 || <2.2"],
    ["introduced 1.0, limit 3.0", ">=1.0 <3.0"],
  ])("reads the events %s", (text, versionRange) => {
    expect(entryOf({ ranges: [{ type: "ECOSYSTEM", events: events(text) }] }).versionRange).toBe(versionRange);
  });

  it("adds the listed versions that its ranges leave out, and keeps commits only when it has nothing else", () => {
    const commits = { type: "GIT", events: events("introduced 0, fixed abc1234") };
    const ranges = [commits, { type: "ECOSYSTEM", events: events("introduced 1.0, fixed 1.2") }];
    expect(entryOf({ ranges, versions: ["0.9", "1.1"] }).versionRange).toBe(">=1.0 <1.2 || 0.9");
    expect(entryOf({ ranges: [commits] })).toMatchObject({ versionRange: "git:<abc1234", ranges: [] });
  });
});

describe("the osv source", () => {
  it("skips a malformed record, ignores other files, and never goes back to an older copy", async () => {
    const feed = importFeed();
    const files = {
      "a.json": record("GO-1", { summary: "new" }),
      "b.json": record("GO-2", { aliases: 1 }),
      README: "x",
    };
    expect(await feed.run(osv, [tempFolder(files)])).toMatchObject({ added: 1, skipped: 1 });
    await feed.run(osv, [tempFolder({ "a.json": record("GO-1", { modified: "2020-01-01T00:00:00Z" }) })]);
    expect(feed.lines(osv)).toMatchObject([{ title: "new" }]);
    await expect(feed.run(osv, [tempFolder({ "a.json": {} })])).rejects.toThrow(/not an OSV record/);
  });

  async function pulledOnce(first = {}) {
    const files = { "/npm/all.zip": makeZip({ "a.json": record("GHSA-aaaa"), "m.json": record("MAL-2025-1") }) };
    const { url, requests } = await mockServer(files);
    const feed = importFeed();
    const pull = async (settings) => {
      requests.length = 0;
      await feed.run(osv, [], { settings: { url, ecosystems: ["npm"], ...settings } });
      return requests.map((request) => request.url).filter((path) => path.startsWith("/npm/"));
    };
    expect(await pull(first)).toEqual(["/npm/all.zip"]);
    return {
      files,
      pull,
      feed,
      ids: () =>
        feed
          .lines(osv)
          .map(({ id }) => id)
          .sort(),
    };
  }

  it.each([
    [{}, ["MAL-2025-2", "GHSA-bbbb"], ["GHSA-aaaa", "GHSA-bbbb", "MAL-2025-1", "MAL-2025-2"]],
    [{ malware: false }, ["GHSA-bbbb"], ["GHSA-aaaa", "GHSA-bbbb"]],
  ])("takes the archive first, and then only what changed, with the settings %j", async (settings, fetched, held) => {
    const { files, pull, ids } = await pulledOnce(settings);
    files["/npm/MAL-2025-2.json"] = record("MAL-2025-2", { modified: "2025-04-02T00:00:00Z" });
    files["/npm/GHSA-bbbb.json"] = record("GHSA-bbbb", { modified: "2025-04-01T00:00:00Z" });
    files["/npm/modified_id.csv"] =
      "2025-04-02T00:00:00Z,MAL-2025-2\n2025-04-01T00:00:00Z,GHSA-bbbb\n2025-01-01T00:00:00Z,GHSA-old\n";
    expect(await pull(settings)).toEqual(["/npm/modified_id.csv", ...fetched.map((id) => `/npm/${id}.json`)]);
    expect(ids()).toEqual(held);
  });

  it("withdraws a record that has moved to [EMPTY], and takes no stranger from there", async () => {
    const { files, pull, ids, feed } = await pulledOnce();
    const withdrawn = (id, day) => record(id, { modified: `${day}T00:00:00Z`, withdrawn: `${day}T00:00:00Z` });
    const statuses = () => feed.lines(osv).map(({ id, status }) => `${id} ${status}`);
    files["/npm/all.zip"] = makeZip({ "a.json": record("GHSA-aaaa"), "b.json": record("GHSA-bbbb") });
    files["/[EMPTY]/all.zip"] = makeZip({
      "a.json": withdrawn("GHSA-aaaa", "2025-04-01"),
      "u.json": withdrawn("USN-1-1", "2025-04-01"),
    });
    await pull();
    expect(statuses().sort()).toEqual(["GHSA-aaaa withdrawn", "GHSA-bbbb published", "MAL-2025-1 published"]);
    files["/[EMPTY]/modified_id.csv"] = "2025-05-01T00:00:00Z,GHSA-bbbb\n";
    files["/[EMPTY]/GHSA-bbbb.json"] = withdrawn("GHSA-bbbb", "2025-05-01");
    await pull();
    expect(statuses().sort()).toEqual(["GHSA-aaaa withdrawn", "GHSA-bbbb withdrawn", "MAL-2025-1 published"]);
    expect(ids()).toHaveLength(3);
    expect(JSON.stringify(feed.lines(osv))).not.toContain("update_only");
  });

  it("keeps the ecosystems that arrived, and names the one that did not", async () => {
    const { url } = await mockServer({ "/npm/all.zip": makeZip({ "a.json": record("GHSA-aaaa") }) });
    const feed = importFeed();
    await feed.run(osv, [], { settings: { url, ecosystems: ["PyPI", "npm"] } });
    expect(feed.lines(osv)).toMatchObject([{ id: "GHSA-aaaa" }]);
    expect(readSourceFile(feed.paths.imported, "osv").missing.parts).toEqual(["PyPI"]);
    await expect(importFeed().run(osv, [], { settings: { url, ecosystems: ["PyPI"] } })).rejects.toThrow("404");
  });

  it("takes the archive again when much changed, and when there is no list", async () => {
    const { files, pull } = await pulledOnce();
    expect(await pull()).toEqual(["/npm/modified_id.csv", "/npm/all.zip"]);
    files["/npm/modified_id.csv"] = "2025-04-01T00:00:00Z,GHSA-bbbb\n".repeat(301);
    expect(await pull()).toEqual(["/npm/modified_id.csv", "/npm/all.zip"]);
  });

  it("leaves out the text of malware reports alone, if told to", async () => {
    const { files, pull, feed } = await pulledOnce();
    const [malware, flaw] = ["MAL-2025-1", "GHSA-aaaa"].map((id) => record(id, { details: "Words" }));
    files["/npm/all.zip"] = makeZip({ "m.json": malware, "a.json": flaw });
    await pull({ malware_text: false });
    const texts = Object.fromEntries(feed.lines(osv).map(({ id, summary }) => [id, summary]));
    expect(texts).toEqual({ "MAL-2025-1": null, "GHSA-aaaa": "Words" });
  });

  it("gives a feed that left malware out its reports at the next import", async () => {
    const { files, pull, ids } = await pulledOnce({ malware: false });
    files["/npm/modified_id.csv"] = "2020-01-01T00:00:00Z,GHSA-old\n";
    expect(await pull()).toEqual(["/npm/all.zip"]);
    expect(ids()).toEqual(["GHSA-aaaa", "MAL-2025-1"]);
  });
});

describe("a distribution's record", () => {
  const fixedIn = (ecosystem, fix = "2.0-1", fields = {}) => ({
    package: { ecosystem, name: "acme" },
    ranges: [{ type: "ECOSYSTEM", events: events(`introduced 0, fixed ${fix}`) }],
    ...fields,
  });

  it.each([
    ["Alpine:v3.20", "alpine-3.20"],
    ["Ubuntu:22.04:LTS", "ubuntu-22.04"],
    ["Ubuntu:Pro:22.04:LTS", "ubuntu-22.04-pro"],
    ["Ubuntu:Pro:FIPS-updates:22.04:LTS", "ubuntu-22.04-fips-updates"],
    ["Red Hat:enterprise_linux:9::baseos", "redhat-9"],
    ["Red Hat:enterprise_linux:10.1", "redhat-10"],
    ["Red Hat:rhel_eus:9.2::appstream", "redhat-9.2-eus"],
    ["Red Hat:jboss_enterprise_application_platform:7.4::el8", "redhat-8-jboss-enterprise-application-platform-7.4"],
    ["SUSE:Linux Enterprise Module for Python 3 15 SP4", "suse-15.4"],
    ["SUSE:Linux Enterprise Server 15 SP6", "suse-15.6"],
    ["SUSE:Linux Enterprise Server 15 SP4-LTSS", "suse-15.4-ltss"],
    ["SUSE:Linux Enterprise Micro 5.3", "suse-5.3-micro"],
    ["openSUSE:Leap 15.5 NonFree", "opensuse-15.5"],
  ])("keeps %s apart, as %s", (ecosystem, distro) => {
    expect(entryOf(fixedIn(ecosystem)).purl.split("?distro=")[1]).toBe(distro);
  });

  it.each([
    ["DSA-1-1", { related: ["CVE-2024-1111", "USN-1-1"] }],
    ["USN-1-1", { upstream: ["UBUNTU-CVE-2024-1111"], related: ["CVE-2020-2222"] }],
    ["DEBIAN-CVE-2024-1111", { related: ["CVE-2020-2222"] }],
  ])("%s finds its own CVE", (id, fields) => expect(convert(fields, id).cves).toEqual(["CVE-2024-1111"]));

  it("takes a severity and a module from its title", () => {
    const affected = [fixedIn("AlmaLinux:8", "18.1-1.module_el8.7.0+1+a")];
    expect(convert({ summary: "Important: acme:18 security update", affected }, "ALSA-2024:1")).toMatchObject({
      publisher: "AlmaLinux",
      severity: "HIGH",
      affected: [{ module: "acme:18" }],
    });
  });

  it("names its binary packages", () => {
    const suse = fixedIn("SUSE:Linux Enterprise Server 15 SP6", "2-1", {
      ecosystem_specific: { binaries: [{ acme: "2-1", libacme1: "2-1" }] },
    });
    const binaries = ["libacme1", "libacme1-dbgsym"].map((name) => ({ binary_name: name, binary_version: "2-1" }));
    const ubuntu = fixedIn("Ubuntu:24.04:LTS", "2-1", { ecosystem_specific: { binaries } });
    expect(convert({ affected: [suse, ubuntu] }).affected.map((entry) => [entry.product, entry.binaries])).toEqual([
      ["acme", undefined],
      ["libacme1", undefined],
      ["acme", ["libacme1"]],
    ]);
  });

  it("is fetched and kept for the releases that the settings name, whenever they change", async () => {
    const { url } = await mockServer({
      "/Debian/modified_id.csv": "2020-01-01T00:00:00Z,DSA-1\n",
      "/Debian/all.zip": makeZip({
        "a.json": record("DSA-1", { affected: [fixedIn("Debian:11"), fixedIn("Debian:12")] }),
        "b.json": record("DSA-2", { affected: [fixedIn("Debian:11")] }),
      }),
    });
    const feed = importFeed();
    const pull = async (...distributions) => {
      await feed.run(osv, [], { settings: { url, ecosystems: [], distributions } });
      return feed.lines(osv).flatMap(({ id, affected }) => `${id} ${affected.map(({ purl }) => purl.slice(-2))}`);
    };
    expect(await pull("debian")).toEqual(["DSA-1 11,12", "DSA-2 11"]);
    expect(await pull("debian-12")).toEqual(["DSA-1 12"]);
    expect(await pull("debian")).toEqual(["DSA-1 11,12", "DSA-2 11"]);
    expect(osv.settings.safeParse({ distributions: ["debain-12"] }).error.message).toMatch(/such as debian-12/);
  });
});

describe("a record's parts", () => {
  it("are kept beside an empty package and a reference with no address", () => {
    const ranges = [
      { type: "GIT", repo: "https://git.example/acme.git", events: events("introduced 0, fixed a1b2c3d") },
    ];
    const references = [{ type: "WEB" }, { type: "WEB", url: "https://acme.example/" }];
    expect(convert({ affected: [{ package: {}, ranges }], references })).toMatchObject({
      affected: [{ product: "acme", purl: null, fixed_in: [] }],
      references: [{ url: "https://acme.example/" }],
    });
  });

  it("give a severity from a CVSS 4 vector alone", () => {
    const score = "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N";
    expect(convert({ severity: [{ type: "CVSS_V4", score }] }).severity).toBe("CRITICAL");
  });

  it.each([
    ["introduced 0, fixed 1.2, introduced 2.0, fixed 2.1", ["1.2", "2.1"]],
    ["introduced 0, fixed 1.2, introduced 1.0, fixed 2.1", ["2.1"]],
    ["introduced 0, last_affected 1.2", []],
    ["introduced 0, limit 3", []],
  ])("give the fixes of %s", (text, fixes) => {
    expect(entryOf({ ranges: [{ type: "ECOSYSTEM", events: events(text) }] }).fixed_in).toEqual(fixes);
  });

  it("are read in the ecosystem's order, and stored in a scheme that mirrors know", () => {
    const ranges = [{ type: "ECOSYSTEM", events: events("fixed 6.0.0, introduced 6.0.0a") }];
    const entry = entryOf({ package: { ecosystem: "RubyGems", name: "acme" }, ranges, versions: ["6.0.0a"] });
    expect(entry).toMatchObject({ versionRange: ">=6.0.0a <6.0.0 || 6.0.0a", fixed_in: ["6.0.0"] });
    expect(entry.ranges.map(({ scheme }) => scheme)).toEqual(["general", "general"]);
  });
});

describe("the Go database's custom ranges", () => {
  const ranges = (type, text) => [
    { type, events: events(text.replaceAll("i ", "introduced ").replaceAll("f ", "fixed ")) },
  ];
  const read = (standard, custom) =>
    entryOf({
      package: { ecosystem: "Go", name: "example.com/acme" },
      ranges: ranges("SEMVER", standard),
      ecosystem_specific: { custom_ranges: ranges("ECOSYSTEM", custom) },
    });

  it.each([
    ["i 0", "i 8.0.0, f 8.3.10, i 9.0.0, f 9.0.3", ">=8.0.0 <8.3.10 || >=9.0.0 <9.0.3"],
    ["i 5.0.0", "i 0, f 8.5.14, i 9.0.0, f 9.1.8", ">=5.0.0 <8.5.14 || >=9.0.0 <9.1.8"],
    ["i 0, f 1.2.0", "i 1.0.0", "<1.2.0 || >=1.0.0 <1.2.0"],
    ["i 0, f 0.17.7", "i 0, f 17.0.7", "<0.17.7 || >=1.0.0 <17.0.7"],
    ["i 4.7.0, f 4.7.2", "i 0, f 4.6.3", ">=4.7.0 <4.7.2 || <4.6.3"],
  ])("join %s and %s", (standard, custom, expected) => {
    expect(read(standard, custom).versionRange).toBe(expected);
  });

  it("name fixes, even one that Go's order takes for the release before it", () => {
    const { ranges, fixed_in } = read("i 0", "i 11.0.0, f 11.0.6+security-01");
    expect(fixed_in).toEqual(["11.0.6+security-01"]);
    const versions = ["11.0.6", "v11.0.6", "11.0.6+security-01", "11.0.7"];
    expect(versions.map((version) => rangeContains(ranges[0], version))).toEqual([true, true, false, false]);
  });
});

it("takes a repository's tags for no versions", () => {
  const ranges = [{ type: "GIT", repo: "https://example.com/acme.git", events: events("introduced 0, fixed abc1234") }];
  const entry = entryOf({ package: {}, ranges, versions: ["BEFORE_engine", "v2.38.3"] });
  expect(entry).toMatchObject({ product: "acme", versionRange: "git:<abc1234", ranges: [] });
});
