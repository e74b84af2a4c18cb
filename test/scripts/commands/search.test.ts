import { parse } from "csv-parse/sync";
import { beforeAll, expect, it } from "vitest";
import { sealfeed } from "../../support/cli-in-process.js";
import { makeFeed } from "../../support/feed.js";
import { affected, cve } from "../../support/records.js";

let search = null;
beforeAll(async () => {
  const { folder } = await makeFeed({
    cve: [
      cve("CVE-2024-0001", { title: '=HYPERLINK("x"), heap', kev: true, affected: [affected("Acme", "Anvil")] }),
      cve("CVE-2024-0002", { description: "Anvill drops." }),
      ...Array.from({ length: 250 }, (_, n) => cve(`CVE-2023-${1000 + n}`, { description: "A plain heap overflow." })),
    ],
  });
  search = (...args) => sealfeed(folder, ["search", ...args]);
});

it("prints a table, and says how many more there are", async () => {
  const { stdout, stderr } = await search("heap", "overflow", "--limit", "2");
  expect(stdout.trim().split("\n")).toHaveLength(3);
  expect(stdout).toMatch(/^ID +SEVERITY.*\nCVE-2023-1000 +UNKNOWN +2024-01-01 +A plain heap overflow/);
  expect(stderr).toContain("250 vulnerabilities match; the first 2 are shown");
});

it("prints JSON past the API's page size", async () => {
  const found = JSON.parse((await search("heap", "--limit", "1000", "--json")).stdout);
  expect([found.total, found.items.length, found.has_next]).toEqual([251, 251, false]);
});

it("prints CSV that a spreadsheet will not run", async () => {
  const rows = parse((await search("kev:true", "--format", "csv")).stdout, { columns: true });
  expect(rows).toMatchObject([
    { id: "CVE-2024-0001", kev: "true", products: "Anvil", title: `'=HYPERLINK("x"), heap` },
  ]);
});

it("does not let a misspelt product pass for a safe one", async () => {
  const { status, stdout, stderr } = await search("--product", "anvill");
  expect([status, stdout]).toEqual([0, ""]);
  expect(stderr).toMatch(/does not mean that the product is safe.*Acme \/ Anvil \(1\).*1 record names no product/s);
});

it("refuses a wrong query as wrong usage", async () => {
  const { status, stderr } = await search("severty:high");
  expect([status, stderr]).toEqual([2, expect.stringMatching(/position 1: .*did you mean severity/)]);
});

it.each([
  [["heap", "kev=true"], { q: "heap", kev: true }],
  [["product=Anvil Pro", "cvss>=9", "cwe=79"], { product: "anvil pro", q: "cvss:>=9 AND cwe:cwe-79" }],
  [["vendor=acme", "OR", "vendor=other"], { q: "vendor:acme OR vendor:other" }],
  [["vendor=acme cvss>=9"], { q: "vendor:acme AND cvss:>=9" }],
  [["--in", "incidents", "country=TR", "country=de", "acme"], { country: ["DE", "TR"], q: "acme" }],
  [
    ["--in", "news", "since=2024-01-01", "autorun=true"],
    { since: "2024-01-01", q: expect.stringContaining("autorun") },
  ],
])("tells parameters from the query in %j", async (args, query) => {
  expect(JSON.parse((await search(...args, "--json")).stdout).query).toEqual(query);
});

it("takes page and limit as parameters", async () => {
  const found = JSON.parse((await search("limit=3", "page=2", "--json")).stdout);
  expect([found.page, found.items.length]).toEqual([2, 3]);
});

it.each([
  [["--in", "incidents", "contry=TR"], "did you mean country?"],
  [["since=1y"], "is not a date, time or age"],
  [["kev="], "is not NAME=VALUE"],
  [["vendor=a", "--vendor", "b"], "given twice"],
])("refuses %j", async (args, message) => {
  expect(await search(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
