import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import glob from "fast-glob";
import { feedPaths } from "../../build/disk/paths.js";
import { mustRun } from "../support/cli.js";

// Imports every source and builds their feed once, through the real commands, for all the files of this suite.
// See support/imported.ts.

const OTHER_INPUTS = {
  nvd: ["nvd"],
  kev: ["kev"],
  epss: ["epss/*03-14*"],
  exploitdb: ["exploits"],
  metasploit: ["exploits"],
  nuclei: ["exploits"],
  osv: ["osv/*.tar.gz"],
  csaf: ["csaf/*.tar.gz", "csaf/redhat"],
  ransomlook: ["leaks/ransomlook*"],
  ransomwatch: ["leaks/ransomwatch*"],
  "ransomware-live": ["leaks/ransomwarelive-posts*"],
  misp: ["gangs/misp*"],
  "gang-cves": ["gangs/vulnerability-matrix"],
  endoflife: ["end-of-life/products-full*"],
  hibp: ["breaches/hibp*2025-11*"],
  sec: ["breaches/sec-submissions*"],
  kvkk: ["breaches/kvkk*"],
  news: ["news"],
};

export default async function setup(project) {
  const data = process.env.SEALFEED_TEST_DATA;
  if (!data) throw new Error("set SEALFEED_TEST_DATA to a folder of real upstream data");
  const scratch = mkdtempSync(join(tmpdir(), "sealfeed-"));
  const [whole, others] = [join(scratch, "whole"), join(scratch, "others")];
  const firstSnapshot = join(scratch, "first-snapshot");
  const imports = {};

  async function importInto(feed, source, patterns) {
    const inputs = patterns.flatMap((pattern) => glob.sync(join(data, pattern), { onlyFiles: false }));
    // With no input, the command would go to the source's upstream.
    if (inputs.length === 0) throw new Error(`${data} has no ${patterns}`);
    const [result] = JSON.parse(await mustRun(feed, ["import", source, ...inputs, "--json"])).sources;
    return { result, folder: join(feedPaths(feed).imported, source) };
  }

  async function importCves(feed) {
    await mustRun(scratch, ["init", feed]);
    const { folder } = await importInto(feed, "cve", ["cve5/*earlier-versions*"]);
    imports.earlierCves = { folder: join(scratch, "earlier", "cve") };
    cpSync(folder, imports.earlierCves.folder, { recursive: true });
    await mustRun(feed, ["build"]);
    cpSync(join(feedPaths(feed).public, "api/v1/intel/snapshot"), firstSnapshot);
    imports.cve = await importInto(feed, "cve", ["cve5"]);
  }

  async function importOthers(feed) {
    for (const [source, patterns] of Object.entries(OTHER_INPUTS)) {
      imports[source] = await importInto(feed, source, patterns);
    }
  }

  // A feed takes one import at a time, so two feeds use both cores.
  await Promise.all([importCves(whole), importOthers(newFeed(others))]);
  for (const source of Object.keys(OTHER_INPUTS)) {
    cpSync(imports[source].folder, join(feedPaths(whole).imported, source), { recursive: true });
  }
  const { changes } = JSON.parse(await mustRun(whole, ["build", "--json"]));
  project.provide("imports", imports);
  project.provide("wholeFeed", { folder: whole, firstSnapshot, changes });
  return () => rmSync(scratch, { recursive: true, force: true });
}

function newFeed(folder) {
  const { content, settings } = feedPaths(folder);
  mkdirSync(content, { recursive: true });
  writeFileSync(settings, "sources: { ransomware-live: { permission: true } }");
  return folder;
}
