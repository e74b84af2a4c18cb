import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import Ajv2020 from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import glob from "fast-glob";
import { unzipSync, zipSync } from "fflate";
import { extract } from "tar";
import { beforeAll, expect, it } from "vitest";
import { formatZip } from "../../build/export/zip.js";
import { groupBy } from "../../build/group.js";
import { mustRun } from "../support/cli-in-process.js";
import { readTree, realData, tempFolder, writeFiles } from "../support/folders.js";
import { osvRecord } from "../support/osv-feed.js";
import { findProgram } from "../support/programs.js";

// The real osv-scanner, offline, on our export and on the files that the export was made from.

const SCANNER = findProgram("osv-scanner");
const ARCHIVES = glob.sync("{osv,distributions,malware}/*.tar.gz", { cwd: realData(), absolute: true });
// It cannot read pylock.toml or Package.resolved, and the data has no advisories for pubspec.lock.
const LOCK_FILES = glob.sync("inventories/lock/!(pylock|swift|pubspec)/**", { cwd: realData(), absolute: true });
const OWN = `id: ACME-2024-1
published_at: 2024-05-01
severity: MEDIUM
affected:
  - { product: Acme Kit, purl: "pkg:pypi/Acme.Kit", versionRange: "1.0 || >=2.0 <2.3" }
  - { purl: "pkg:golang/example.com/Acme/kit", versionRange: "<v1.4.0" }
  - { purl: "pkg:deb/debian/acme-kit?distro=bookworm", versionRange: "<1.2-3" }
`;

const [original, exported] = [tempFolder(), tempFolder()];
const feed = tempFolder({
  "content/feed.yaml": "name: test\ndetails: false\nsnapshot: false\n",
  "content/advisories/own.yaml": OWN,
});
const exportTo = (out) => mustRun(feed, ["export", "advisories", "--format", "osv", "--out", out]);
let records = [];

/** The newest copy of each record, as the importer keeps it. */
function readOriginals() {
  const all = ARCHIVES.flatMap((file) => {
    const cwd = tempFolder();
    extract({ file, cwd, sync: true });
    return Object.entries(readTree(cwd)).flatMap(([name, bytes]) => (name.endsWith(".json") ? JSON.parse(bytes) : []));
  });
  all.sort((a, b) => Date.parse(a.modified) - Date.parse(b.modified));
  return [...new Map(all.map((record) => [record.id, record])).values()];
}

beforeAll(async () => {
  records = readOriginals();
  const listFolders = ({ affected }) => [
    ...new Set(affected?.flatMap((it) => it.package?.ecosystem?.split(":")[0] || [])),
  ];
  for (const [name, group] of groupBy(records, listFolders)) {
    const members = group.map((record) => [`${record.id}.json`, Buffer.from(JSON.stringify(record))]);
    writeFiles(original, { [`osv-scanner/${name}/all.zip`]: zipSync(Object.fromEntries(members), { level: 0 }) });
  }
  for (const args of [["init"], ["import", "osv", ...ARCHIVES], ["build"]]) await mustRun(feed, args);
  await exportTo(exported);
}, 600_000);

function scan(database, lockFiles) {
  const args = ["scan", "source", "--offline", "--no-resolve", "--all-vulns", "--format", "json"];
  const { status, stdout, stderr } = spawnSync(SCANNER, [...args, ...lockFiles.flatMap((file) => ["-L", file])], {
    env: { ...process.env, OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY: database },
    encoding: "utf8",
    maxBuffer: 500e6,
  });
  expect(status, stderr).toBe(1);
  const findings = JSON.parse(stdout).results.flatMap(({ source, packages }) =>
    packages.flatMap(({ package: { ecosystem, name, version }, vulnerabilities = [], groups }) =>
      vulnerabilities.map(({ id }) => {
        const { max_severity } = groups.find(({ ids }) => ids.includes(id));
        return `${source.path}: ${ecosystem} ${name} ${version} ${id} ${max_severity}`.trim();
      }),
    ),
  );
  return findings.sort();
}

/** The scanner's own format of inventory, which can name any ecosystem. */
function listPackages(packages) {
  const results = [
    { packages: packages.map(([ecosystem, name, version]) => ({ package: { ecosystem, name, version } })) },
  ];
  return `osv-scanner:${join(tempFolder({ "list.json": { results } }), "list.json")}`;
}

it("finds on the real lock files what it finds in the original files, with the same scores", () => {
  const expected = scan(original, LOCK_FILES);
  expect(expected.length).toBeGreaterThan(500);
  expect(scan(exported, LOCK_FILES)).toEqual(expected);
}, 600_000);

// Not AlmaLinux or Rocky Linux, whose versions the scanner cannot compare offline.
it.each(["Debian", "Ubuntu", "Alpine", "Red Hat", "MAL-"])(
  "finds the same at the edges of the ranges of %s",
  (name) => {
    const edges = records.flatMap(({ id, affected }) =>
      (affected ?? []).flatMap(({ package: named, ranges = [], versions = [] }) => {
        if (!(name === "MAL-" ? id.startsWith(name) : named?.ecosystem?.startsWith(`${name}:`))) return [];
        const bounds = ranges.flatMap(({ events }) => events.flatMap(Object.values));
        return [...bounds, ...versions.slice(0, 1)].map((version) => [named.ecosystem, named.name, version]);
      }),
    );
    const list = [listPackages(edges.filter((_, index) => index % Math.ceil(edges.length / 60) === 0))];
    // A score is that of a group, and we group an old announcement with its CVEs, as OSV now does.
    const find = (database) => scan(database, list).map((line) => line.replace(/ \d+\.\d$/, ""));
    expect(find(exported)).toEqual(find(original));
  },
);

it("names each package that has versions as the original does, in every ecosystem", () => {
  const listNames = ({ id, affected }) =>
    (affected ?? []).flatMap(({ package: named, ranges, versions }) =>
      named?.ecosystem && (versions?.length || ranges?.some(({ type }) => type !== "GIT"))
        ? `${id} ${named.ecosystem} ${named.name}`
        : [],
    );
  const singles = Object.entries(readTree(exported)).filter(([name]) => name.endsWith(".json"));
  const ours = new Set(singles.flatMap(([, bytes]) => listNames(JSON.parse(bytes))));
  const theirs = records.filter(({ withdrawn }) => !withdrawn).flatMap(listNames);
  expect(theirs.filter((name) => !ours.has(name))).toEqual([]);
});

it("finds the publisher's own advisory", () => {
  const affected = [
    ["Debian:12", "acme-kit", "1.2-2"],
    ["Go", "example.com/Acme/kit", "1.3.9"],
    ["PyPI", "acme-kit", "1.0.0"],
    ["PyPI", "acme-kit", "2.2"],
  ];
  const clean = [
    ["Debian:11", "acme-kit", "1.2-2"],
    ["Go", "example.com/Acme/kit", "1.4.0"],
    ["PyPI", "acme-kit", "2.3"],
  ];
  const findings = scan(exported, [listPackages([...affected, ...clean])]).map((line) => line.replace(/.*: /, ""));
  expect(findings).toEqual(affected.map((parts) => `${parts.join(" ")} x_ACME-2024-1`));
});

it("reads the last of more members than a plain zip can count", async () => {
  async function* members() {
    for (let index = 0; index < 65_600; index++) yield [`${index}.txt`, Buffer.from("a")];
    yield ["OSV-1.json", Buffer.from(JSON.stringify(osvRecord("OSV-1", "npm/pad")))];
  }
  const zip = await buffer(formatZip(members(), ""));
  const findings = scan(tempFolder({ "osv-scanner/npm/all.zip": zip }), [listPackages([["npm", "pad", "1.0.0"]])]);
  expect(findings).toEqual([expect.stringContaining("npm pad 1.0.0 OSV-1")]);
  expect(Object.keys(unzipSync(zip, { filter: ({ name }) => name.endsWith(".json") }))).toEqual(["OSV-1.json"]);
});

it("passes OSV's schema, has the same records in and beside each archive, and is the same twice", async () => {
  const check = addFormats(new Ajv2020({ strict: false })).compile(
    JSON.parse(readFileSync(realData("osv/osv-schema.json"))),
  );
  const [tree, again] = [readTree(exported), tempFolder()];
  const singles = Object.keys(tree).filter((name) => name.endsWith(".json"));
  expect(singles.length).toBeGreaterThan(10_000);
  const faults = singles.flatMap((name) => (check(JSON.parse(tree[name])) ? [] : { name, errors: check.errors }));
  expect(faults.slice(0, 3)).toEqual([]);
  const members = Object.keys(tree)
    .filter((name) => name.endsWith("all.zip"))
    .flatMap((zip) => Object.entries(unzipSync(tree[zip])).map(([name, data]) => [zip.replace("all.zip", name), data]));
  expect(members.flatMap(([name, data]) => (tree[name].equals(data) ? name : [])).sort()).toEqual(singles);
  await exportTo(again);
  const second = readTree(again);
  expect(Object.keys(second).filter((name) => tree[name]?.equals(second[name]))).toEqual(Object.keys(tree));
});
