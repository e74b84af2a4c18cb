import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { FIELD_NAMES } from "../../build/catalogue/query/fields.js";
import { ask, askIds, makeCatalogue } from "../support/catalogue.js";
import { mustRun } from "../support/cli-in-process.js";
import { makeFeed } from "../support/feed.js";
import { makeEntry } from "../support/match.js";
import { advisory, affected, cve, gang, incident } from "../support/records.js";

const PAGE = readFileSync("docs/search.md", "utf8");
const codeIn = (cell) => [...cell.matchAll(/`([^`]+)`/g)].map(([, code]) => code);

/** The rows of the table whose heading starts so. */
function table(heading) {
  const lines = PAGE.slice(PAGE.indexOf(`| ${heading}`))
    .split("\n\n")[0]
    .split("\n");
  return lines.slice(2).map((line) => line.slice(2, -2).split(" | "));
}

const scored = (score, epss) => ({
  cvss: { score, version: "3.1", vector: null, source: null },
  epss: { score: epss, percentile: null, date: null },
});
const NOW = new Date().toISOString();
const RECORDS = [
  cve("CVE-2024-1000", {
    ...scored(9.8, "0.95"),
    title: "Heap overflow",
    description: "Deserialization and XSS allow remote code execution, as with CVE-2021-44228.",
    severity: "CRITICAL",
    kev: true,
    kev_details: { added: NOW, due: null, ransomware: true, action: null },
    cwes: ["CWE-787"],
    published_at: "2024-03-15T00:00:00.000Z",
    modified_at: "2024-04-01T00:00:00.000Z",
    affected: [affected("Fortinet", "FortiOS"), affected("Cisco", "IOS XE"), affected("Google", "Chrome")],
    patch_assessment: { status: "available", fixed_versions: [], urls: [], basis: null },
    gangs: ["lockbit"],
    sources: ["kev"],
  }),
  cve("CVE-2024-1001", { ...scored(7.5, "0.01"), severity: "HIGH" }),
  cve("CVE-2024-1002", scored(3, "0.01")),
  cve("CVE-2024-1003", { status: "rejected" }),
];
let catalogue = null;
beforeAll(async () => {
  catalogue = await makeCatalogue({ cve: RECORDS });
});

it.each(table("Rule"))("names: %s", async (_, query, entry) => {
  const [vendor, product] = entry.split(/ ?\/ /);
  const named = await makeCatalogue({ cve: [cve("CVE-2024-1000", { affected: [affected(vendor || null, product)] })] });
  expect(ask(named, codeIn(query)[0]).total).toBe(1);
});

it.each(table("This | Finds | But"))("words: %s", async (query, ...descriptions) => {
  const worded = await makeCatalogue({
    cve: descriptions.map((description, n) => cve(`CVE-2024-100${n}`, { description })),
  });
  expect(askIds(worded, { q: codeIn(query)[0] })).toEqual(["CVE-2024-1000"]);
});

const QUERIES = [...table("Form"), ...table("Field | Takes")].flatMap((row) => codeIn(row.at(-1)));

it.each([...QUERIES, "description:CVE-2021-44228", "-cvss<7"])("%s finds something", (q) => {
  expect(PAGE).toContain(q);
  expect(ask(catalogue, { q }).total).toBeGreaterThan(0);
});

it("lists every field", () => {
  const listed = table("Field | Takes").flatMap(([names]) => codeIn(names));
  expect(listed.toSorted()).toEqual(FIELD_NAMES.toSorted());
});

it("has commands that run", async () => {
  const lodash = makeEntry("npm / lodash", "<4.17.21", { purl: "pkg:npm/lodash" });
  const { folder } = await makeFeed({
    cve: [...RECORDS, cve("CVE-2021-44228")],
    advisory: [advisory("GHSA-jfh8-c2jp-5v3q", { affected: [lodash], sources: ["osv"] })],
    incident: [incident("a", { victim: "Hospital", gang: "lockbit", country: "TR", published_at: NOW })],
    gang: [gang("lockbit")],
  });
  // What each command prints, or else writes to a file.
  const results = [
    ...Array(3).fill(["CVE-2024-1000"]),
    ["Hospital"],
    ["lockbit"],
    ["Fortinet"],
    ["44228"],
    ["GHSA-jfh8"],
    ["lockbit"],
    ["CVE-2024-1000"],
    ["GHSA-jfh8", "advisories.ndjson"],
    ["CVE-2024-1000", "fortinet.json"],
    ["Hospital", "misp-feed/manifest.json"],
    ["GHSA-jfh8", "osv-database/osv-scanner/npm/modified_id.csv"],
  ];
  const commands = PAGE.match(/^sealfeed .*/gm);
  expect(commands).toHaveLength(results.length);
  for (const [index, command] of commands.entries()) {
    const words = [...command.matchAll(/'([^']*)'|"([^"]*)"|(\S+)/g)].map(([, a, b, c]) => a ?? b ?? c);
    const [text, file] = results[index];
    const printed = await mustRun(folder, words.slice(1));
    expect(file ? readFileSync(join(folder, file), "utf8") : printed, command).toContain(text);
  }
});
