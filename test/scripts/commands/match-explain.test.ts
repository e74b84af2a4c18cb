import { beforeAll, expect, it } from "vitest";
import { matchInventory } from "../../../build/feed/match.js";
import { sealfeed } from "../../support/cli-in-process.js";
import { makeFeed } from "../../support/feed.js";
import { tempFolder } from "../../support/folders.js";
import { makeEntry } from "../../support/match.js";
import { advisory, cve } from "../../support/records.js";
import { staticHost } from "../../support/static-host.js";

const inPackage = (range) => makeEntry(" / latch", range, { vendor: null, purl: "pkg:npm/latch", source: "osv" });
const RECORDS = {
  cve: [
    cve("CVE-2024-0001", {
      title: "Gate opens",
      affected: [
        makeEntry("Acme / Gate", "<2.5", { fixed_in: ["2.5"] }),
        makeEntry("acme / gate", "*", { source: "nvd" }),
      ],
    }),
    cve("CVE-2024-0002", { affected: [makeEntry("Initech / Stapler", "<9")] }),
    cve("CVE-2024-0003"),
    cve("CVE-2024-0004", { status: "rejected", affected: [makeEntry("Acme / Gate", "*")] }),
    cve("CVE-2024-0005"),
    cve("CVE-2024-0007", { affected: [">=1.0 <1.9", ">=2.0 <2.3"].map((range) => makeEntry("Acme / Gate", range)) }),
    cve("CVE-2024-0006", { affected: [makeEntry(" / hinge", "<1", { vendor: null, purl: "pkg:pypi/hinge" })] }),
  ],
  advisory: [
    advisory("GHSA-aaaa-bbbb-cccc", {
      cves: ["CVE-2024-0005"],
      aliases: ["SNYK-JS-1"],
      affected: [inPackage("<1.2.0")],
      sources: ["osv"],
    }),
    advisory("GHSA-gggg-hhhh-jjjj", { cves: ["CVE-2024-0004"], affected: [inPackage("*")] }),
    advisory("GHSA-dddd-eeee-ffff", { status: "withdrawn", affected: [inPackage("*")] }),
  ],
};
const FILES = {
  "in.csv": [
    "name,vendor,product,version,purl",
    ...["fw-1,Acme,Gate,2.4,", "fw-2,Acme,Gate,2.4,", "fw-3,Acme,Gate,2.5,", "fw-4,Acme,Gate,,", "pc,Hooli,Chat,1,"],
    ...["old,,,,pkg:npm/latch@1.0.0", "new,,,,pkg:npm/latch@1.2.0", "py,,,,pkg:pypi/hinge@2.0"],
  ].join("\n"),
  "ignore.yaml": "- { id: CVE-2024-0001, item: fw-2, reason: Switched off }",
};

let [feed, folder] = [null, null];
const match = (...args) => sealfeed(folder, ["-C", feed.folder, "match", "in.csv", "--ignore", "ignore.yaml", ...args]);
const explain = async (id, ...args) => JSON.parse((await match("--explain", id, "--json", ...args)).stdout).explanation;
beforeAll(async () => {
  [feed, folder] = [await makeFeed(RECORDS), tempFolder(FILES)];
});

it("gives each item's verdict with its evidence, and what set it aside", async () => {
  const evidence = { name: "Acme / Gate", range: "<2.5", source: "the CNA" };
  const { items } = await explain("cve-2024-0001");
  expect(items.toSorted((a, b) => a.item.localeCompare(b.item))).toMatchObject([
    { item: "fw-1: Acme Gate 2.4", verdict: "affected", ...evidence, fixed_in: "2.5", suppressed: null },
    { verdict: "affected", suppressed: { suppressed_by: "ignore", justification: "Switched off" } },
    { verdict: "clear", ...evidence, reason: expect.stringContaining("the NVD") },
    { item: "fw-4: Acme Gate", name: expect.stringMatching(/acme/i) },
  ]);
});

it("prints the same as text, and counts the items that it cannot speak for", async () => {
  const { stdout } = await match("--explain", "CVE-2024-0001");
  expect(stdout).toMatch(/^CVE-2024-0001: Gate opens\n\nAFFECTED: the CNA lists Gate <2.5\n/);
  expect(stdout).toMatch(/set aside +by ignore.yaml:1: Switched off\n.*\n +fw-2/);
  expect(stdout).toMatch(/CLEAR: .*\n +name +Acme \/ Gate\n +range +<2.5\n +source +the CNA\n.*\n +fw-3/);
  expect(stdout).toContain("Unrecognised or unchecked: 2 items");
});

it.each(["CVE-2024-0005", "ghsa-aaaa-bbbb-cccc", "snyk-js-1"])("knows a flaw as %s", async (id) => {
  const evidence = { id: "CVE-2024-0005", name: "pkg:npm/latch", source: "GHSA-aaaa-bbbb-cccc" };
  expect((await explain(id)).items).toMatchObject(["affected", "clear"].map((verdict) => ({ verdict, ...evidence })));
});

it.each([
  ["CVE-2024-0002", "found", "It names:\n    Initech / Stapler: <9 (the CNA)"],
  ["CVE-2024-0003", "no_product", "no product for it"],
  ["CVE-2024-0004", "withdrawn", "rejected or withdrawn"],
  ["GHSA-gggg-hhhh-jjjj", "withdrawn", "rejected or withdrawn"],
  ["ghsa-dddd-eeee-ffff", "withdrawn", "rejected or withdrawn"],
  ["CVE-2024-00011", "missing", "lacks this id. That is no proof of safety"],
])("says why %s concerns no item", async (id, status, text) => {
  expect(await explain(id)).toMatchObject({ status, items: [] });
  expect((await match("--explain", id)).stdout).toContain(text);
});

it("does not clear a package of an ecosystem that the feed does not cover", async () => {
  expect((await explain("CVE-2024-0006")).items).toMatchObject([{ verdict: "unchecked" }]);
});

it("does not let --since clear an item, nor --explain pass a gate", async () => {
  expect((await explain("CVE-2024-0005", "--since", "2999-01-01")).items[0].verdict).toBe("affected");
  expect((await match("--explain", "CVE-2024-0002", "--fail-on", "any", "--allow-unchecked")).status).toBe(3);
});

it.each([["--format=csv"], ["--explain=CVE-2024-0002"]])("refuses %s", async (option) => {
  expect((await match("--explain", "CVE-2024-0001", option)).status).toBe(2);
});

it("shows a host neither the id nor the inventory", async () => {
  const host = await staticHost(feed.paths.public);
  const listRequests = async (...args) => {
    const command = ["match", "in.csv", "--from", host.url, "--pin", feed.pin, ...args];
    expect((await sealfeed(folder, command, { SEALFEED_CACHE: tempFolder() })).status).toBe(0);
    return host.take().sort();
  };
  expect(await listRequests("--explain", "snyk-js-1", "--quick")).toEqual(await listRequests());
  expect(await listRequests("--explain", "CVE-2024-0003")).toEqual(await listRequests("--explain", "GHSA-none"));
});

it("follows a record that a later release changes or drops, in the library too", async () => {
  const [first, , ...rest] = RECORDS.cve;
  const own = await makeFeed(RECORDS);
  await own.release({ ...RECORDS, cve: [{ ...first, affected: [makeEntry("Acme / Gate", "<2.6")] }, ...rest] });
  const items = [{ vendor: "Acme", product: "Gate", version: "2.5" }];
  const ask = async (id) => (await matchInventory(items, { folder: own.folder, explain: id })).explanation;
  expect(await ask(first.id)).toMatchObject({ items: [{ verdict: "affected" }], products: [{ range: "<2.6" }] });
  expect((await ask("CVE-2024-0002")).status).toBe("missing");
});

it("shows the entry of the item's own branch", async () => {
  const { items } = await explain("CVE-2024-0007");
  expect(items.find(({ item }) => item.startsWith("fw-3"))).toMatchObject({ verdict: "clear", range: ">=2.0 <2.3" });
});
