import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { feedPaths } from "../../build/disk/paths.js";
import { makeZip } from "../support/archives.js";
import { makeShellPath, mustRun } from "../support/cli-in-process.js";
import { tempFolder, writeFiles } from "../support/folders.js";
import { npmLock, osvRecord } from "../support/osv-feed.js";
import { staticHost } from "../support/static-host.js";
import { KEV, mockFetching, OSV } from "../support/upstreams.js";

const [, section] = readFileSync("docs/match.md", "utf8").split(/^## A gate for CI$/m);
const [makeBaseline, ...gates] = [...section.split(/^## /m)[0].matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block);

const RECORDS = ["old", "new", "tool"].map((name) => osvRecord(`GHSA-${name}`, `npm/${name}`));
const CATALOGUE = JSON.stringify({
  catalogVersion: "2024.01.01",
  count: 1,
  vulnerabilities: [{ cveID: "CVE-2024-1001", vendorProject: "Acme", product: "Box", dateAdded: "2024-01-01" }],
});

async function startHost() {
  const folder = tempFolder({ "osv.json": RECORDS, "kev.json": CATALOGUE });
  const [pin] = /sha256:\w+/.exec(await mustRun(folder, ["init"]));
  for (const args of ["import osv osv.json", "import kev kev.json", "build"]) await mustRun(folder, args.split(" "));
  return { FEED_URL: (await staticHost(feedPaths(folder).public)).url, FEED_PIN: pin };
}

it("has gates, for --fetch and for a host, that pass what is known and fail on what is new", async () => {
  const archive = makeZip(Object.fromEntries(RECORDS.map((record) => [`${record.id}.json`, record])));
  const mocks = await mockFetching({ [`${OSV}/npm/all.zip`]: archive, [KEV]: CATALOGUE });
  const env = { ...process.env, ...mocks.env, ...(await startHost()), PATH: await makeShellPath() };
  const cwd = tempFolder({ "package-lock.json": npmLock({ old: "1.0.0" }) });
  const run = (script) =>
    new Promise((resolve) => {
      execFile("sh", ["-ec", script], { cwd, env }, (error, _, stderr) =>
        resolve({ status: error?.code ?? 0, stderr }),
      );
    });

  expect(gates.map((gate) => /--fetch|--from/.exec(gate)[0])).toEqual(["--fetch", "--from"]);
  expect(await run(makeBaseline)).toMatchObject({ status: 0 });
  expect(JSON.parse(readFileSync(join(cwd, "sealfeed-baseline.json"), "utf8")).findings).toHaveLength(1);
  writeFiles(cwd, { "package-lock.json": npmLock({ old: "1.0.0" }, { tool: "1.0.0" }) });
  for (const gate of gates) expect(await run(gate)).toMatchObject({ status: 0 });
  writeFiles(cwd, { "package-lock.json": npmLock({ old: "1.0.0", new: "1.0.0" }) });
  for (const gate of gates) {
    expect(await run(gate)).toMatchObject({ status: 3, stderr: expect.stringContaining("baseline: GHSA-new in") });
  }
}, 60_000);
