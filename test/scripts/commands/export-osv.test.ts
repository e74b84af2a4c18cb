import { readdirSync } from "node:fs";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { expect, it } from "vitest";
import { toOsvRecord } from "../../../build/export/osv-record.js";
import { advisoryOfOsv } from "../../../build/sources/advisories/osv-record.js";
import { sealfeed } from "../../support/cli-in-process.js";
import { makeFeed } from "../../support/feed.js";
import { readTree, tempFolder, writeFiles } from "../../support/folders.js";
import { makeEntry } from "../../support/match.js";
import { osvRecord } from "../../support/osv-feed.js";
import { advisory } from "../../support/records.js";

const imported = (id, ...packages) => advisoryOfOsv(osvRecord(id, ...packages));
const ADVISORIES = [
  imported("GHSA-1", "npm/pad"),
  imported("GHSA-2", "npm/pad", "Pub/pad"),
  imported("GO-1", "Go/kit"),
  advisory("ACME-1", { affected: [makeEntry("Acme / Kit", "<2", { purl: "pkg:gem/kit", source: "curated" })] }),
  advisory("ACME-2", { affected: [makeEntry("Acme / Gate", "<2", { source: "curated" })] }),
];
const feed = await makeFeed({ advisory: ADVISORIES });
const run = (out, { folder } = feed) => sealfeed(folder, ["export", "advisories", "--format", "osv", "--out", out]);
const readDatabase = (out) => readTree(join(out, "osv-scanner"));

it("gives no archive to an ecosystem that is only named in passing, and says what a scanner will miss", async () => {
  const out = tempFolder();
  const { stderr } = await run(out);
  const tree = readDatabase(out);
  expect(String(tree["ecosystems.txt"])).toBe("Go\nRubyGems\nnpm\n");
  expect(Object.keys(unzipSync(tree["RubyGems/all.zip"]))).toEqual(["x_ACME-1.json"]);
  expect(stderr).toMatch(/left out of ACME-2\n.*a scan of RubyGems finds little but/);
});

it("drops what was withdrawn, dates what changed by the release, and keeps others' files", async () => {
  const [out, own] = [tempFolder(), await makeFeed({ advisory: [...ADVISORIES, imported("GHSA-3", "npm/pad")] })];
  await run(out, own);
  const copy = readDatabase(out)["npm/GHSA-1.json"];
  const mine = { "Android/all.zip": "mine", "Go/notes.txt": "mine", "npm/copy.json": copy, "npm/mine.json": "{}" };
  writeFiles(join(out, "osv-scanner"), mine);
  const at = new Date(Date.now() + 1000).toISOString();
  const [first, second] = ADVISORIES;
  const changed = { ...imported("GHSA-3", "npm/pad"), title: "Corrected" };
  await own.release({ advisory: [{ ...first, status: "withdrawn" }, second, changed] }, { at });
  await run(out, own);
  const tree = readDatabase(out);
  const ours = ["ecosystems.txt", "sealfeed-credits.txt", "npm/all.zip", "npm/modified_id.csv"];
  expect(Object.keys(tree)).toEqual([...Object.keys(mine), ...ours, "npm/GHSA-2.json", "npm/GHSA-3.json"].sort());
  expect(Object.keys(unzipSync(tree["npm/all.zip"])).sort()).toEqual(["GHSA-2.json", "GHSA-3.json"]);
  expect(String(tree["npm/modified_id.csv"])).toBe(`${at},GHSA-3\n2024-01-01T00:00:00.000Z,GHSA-2\n`);
  await run(out, own);
  expect([readDatabase(out), readdirSync(out)]).toEqual([tree, ["osv-scanner"]]);
});

it.each(["npm/all.zip", "npm/modified_id.csv", "npm/GHSA-1.json", "ecosystems.txt"])(
  "does not replace somebody's %s",
  async (name) => {
    const out = tempFolder({ [`osv-scanner/${name}`]: "mine" });
    expect(await run(out)).toMatchObject({ status: 1, stderr: expect.stringContaining("sealfeed did not write") });
    expect(String(readDatabase(out)[name])).toBe("mine");
  },
);

it("makes no folder of an ecosystem's name that is a path", async () => {
  const record = osvRecord("GHSA-1", "npm/pad");
  record.affected[0].package.ecosystem = "../../up";
  const out = tempFolder();
  await run(join(out, "a/b"), await makeFeed({ advisory: [advisoryOfOsv(record)] }));
  expect(Object.keys(readTree(out))).toEqual([
    "a/b/osv-scanner/ecosystems.txt",
    "a/b/osv-scanner/sealfeed-credits.txt",
  ]);
});

it("stores an ecosystem only where the purl does not tell it, and gives each back", () => {
  const ecosystems = [
    "Alpine:v3.19",
    "GitHub Actions",
    "Red Hat:enterprise_linux:9::appstream",
    "Red Hat:enterprise_linux:9::baseos",
    "Ubuntu:22.04:LTS",
  ];
  const record = imported("OSV-1", ...ecosystems.map((ecosystem) => `${ecosystem}/kit`));
  expect(record.affected.map((entry) => entry.ecosystems?.length)).toEqual([undefined, 1, 2, undefined]);
  expect(toOsvRecord(record, "").affected.map((entry) => entry.package.ecosystem)).toEqual(ecosystems);
});
