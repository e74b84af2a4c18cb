import { beforeAll, describe, expect, it } from "vitest";
import { DAY_MS } from "../../../build/limits.js";
import { RECORD_TYPES, recordId } from "../../../build/records/schemas.js";
import { sealfeed } from "../../support/cli-in-process.js";
import { makeFeed } from "../../support/feed.js";
import { tempFolder } from "../../support/folders.js";
import { makeEntry } from "../../support/match.js";
import { advisory, breach, cve, gang, incident, lifecycle, news } from "../../support/records.js";
import { staticHost } from "../../support/static-host.js";

const daysAgo = (days) => new Date(Date.now() - days * DAY_MS).toISOString();
const RECORDS = {
  cve: [
    cve("CVE-2024-0001", {
      description: `\u001b[31m${"A long text. ".repeat(30)}`,
      affected: [makeEntry("Acme / Gate", "<2.5", { fixed_in: ["2.5"] })],
      references: [{ url: "https://acme.example/1", tags: ["patch"] }],
    }),
  ],
  advisory: [
    advisory("GHSA-aaaa-bbbb-cccc", { aliases: ["PYSEC-2024-1"], cves: ["CVE-2024-0009"] }),
    advisory("openSUSE-SU-2024:1", { summary: "Like PYSEC-2024-2." }),
  ],
  news: [news("news-1")],
  incident: [
    incident("claim-1", { gang: "mole", country: "TR", published_at: daysAgo(2) }),
    incident("claim-2", { gang: "mole", country: "DE", published_at: daysAgo(20) }),
    incident("claim-3", { gang: "hive", published_at: daysAgo(3) }),
  ],
  breach: [breach("notice-1")],
  gang: [gang("mole", { aliases: ["Velvet Mole"] }), gang("hive")],
  lifecycle: [lifecycle("acme-gate", { 2: "2020-01-01" }, { aliases: ["gateway"] }), lifecycle("hive", [])],
};

let feed = null;
const run = (...args) => sealfeed(feed.folder, args);
const runJson = async (...args) => JSON.parse((await run(...args, "--json")).stdout);
beforeAll(async () => {
  feed = await makeFeed(RECORDS);
});

describe("show", () => {
  it.each(RECORD_TYPES)("prints a whole %s, whatever the case of its id", async (type) => {
    const [record] = RECORDS[type];
    expect(await runJson("show", recordId(record).toUpperCase())).toMatchObject(record);
    expect((await run("show", recordId(record).toLowerCase())).stdout).toContain(recordId(record));
  });

  it.each([
    ["pysec-2024-1", "GHSA-aaaa-bbbb-cccc"],
    ["CVE-2024-0009", "GHSA-aaaa-bbbb-cccc"],
    ["opensuse-su-2024:1", "openSUSE-SU-2024:1"],
    ["Gateway", "acme-gate"],
  ])("finds %s as %s", async (typed, id) => {
    expect(recordId(await runJson("show", typed))).toBe(id);
  });

  it("fits a terminal, and sends it no escapes", async () => {
    const { stdout } = await run("show", "CVE-2024-0001");
    expect(stdout).toContain("Acme / Gate: <2.5 (source: cna; fixed_in: 2.5)");
    expect(stdout).toContain("https://acme.example/1 (patch)");
    expect(stdout).not.toContain("\u001b");
    expect(stdout.split("\n").filter(({ length }) => length > 120)).toEqual([]);
  });

  it.each(["CVE-2024-0002", "PYSEC-2024-2"])("does not let the missing %s pass for safe", async (id) => {
    expect(await run("show", id)).toMatchObject({ status: 1, stderr: expect.stringContaining("no proof of safety") });
  });

  it.each(["", '"', "../x", "*"])("has no record %j", async (id) => {
    expect(await run("show", id)).toMatchObject({ status: 1, stderr: expect.stringContaining("has no record") });
  });

  it("asks which list is meant", async () => {
    expect((await run("show", "hive")).stderr).toContain("give hive --in gangs, or hive --in lifecycles");
    expect(await runJson("show", "hive", "--in", "gangs")).toMatchObject({ slug: "hive" });
  });

  it("reads a host", async () => {
    const { url } = await staticHost(feed.paths.public);
    const args = ["show", "pysec-2024-1", "--json", "--from", url, "--pin", feed.pin];
    const { stdout } = await sealfeed(tempFolder(), args, { SEALFEED_CACHE: tempFolder() });
    expect(JSON.parse(stdout)).toEqual(RECORDS.advisory[0]);
  });
});

describe("stats", () => {
  it("prints the counts, and says what is in no group", async () => {
    const { stdout, stderr } = await run("stats", "incidents", "--by", "country");
    expect(stdout).toMatch(/^COUNTRY +COUNT\nDE +1\nTR +1\n$/);
    expect(stderr).toContain("3 records, of which 1 with no country");
  });

  it("names the fields that a list has", async () => {
    const refusal = { status: 2, stderr: expect.stringContaining("is not one of month, year") };
    expect(await run("stats", "news", "--by", "gang")).toMatchObject(refusal);
  });
});

it.each([
  ["since=7d", 2],
  ["since=60h", 1],
  ["until=1w", 1],
  ["changed_since=1d", 3],
])("takes the age in %s in each command", async (pair, count) => {
  expect((await runJson("stats", "incidents", "--by", "gang", pair)).total).toBe(count);
  expect((await runJson("search", "--in", "incidents", pair)).total).toBe(count);
  expect((await run("export", "incidents", pair, "--format", "ndjson")).stdout.trim().split("\n")).toHaveLength(count);
});
