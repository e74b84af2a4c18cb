import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { expect, it } from "vitest";
import { openReader } from "../../build/feed/reader.js";
import { makeZip } from "../support/archives.js";
import { mustRun } from "../support/cli.js";
import { realData, tempFolder, writeFiles } from "../support/folders.js";
import { copyImports } from "../support/imported.js";
import { ENDOFLIFE, EPSS, KEV, mockFetching, OSV, unpack } from "../support/upstreams.js";

const EXPORTS = { npm: "osv/npm.tar.gz", PyPI: "osv/PyPI.tar.gz", Debian: "distributions/Debian.tar.gz" };

const zip = (path) =>
  makeZip(Object.fromEntries(Object.entries(unpack(path)).map(([name, bytes]) => [basename(name), bytes])));
const files = {
  ...Object.fromEntries(Object.entries(EXPORTS).map(([name, path]) => [`${OSV}/${name}/all.zip`, zip(path)])),
  [KEV]: readFileSync(realData("kev/2026.03.13/known_exploited_vulnerabilities.json")),
  [ENDOFLIFE]: readFileSync(realData("end-of-life/products-full.REBUILT.json.gz")),
  [EPSS]: readFileSync(realData("epss/epss_scores-2026-03-14.REBUILT.csv.gz")),
};

/** The shared feed has no Linux release, so this one adds Debian to its sources of vulnerabilities. */
const whole = tempFolder();
await mustRun(whole, ["init"]);
writeFiles(whole, { "content/feed.yaml": { details: false, snapshot: false } });
copyImports(whole, ["cve", "nvd", "kev", "epss", "osv", "csaf", "endoflife"]);
await mustRun(whole, ["import", "osv", realData(EXPORTS.Debian)]);
await mustRun(whole, ["build"]);

const listVerdicts = (findings) =>
  findings.map(({ item, id, verdict, kev }) => `${item} ${id} ${verdict} ${kev}`).sort();

it.each([
  ["npm", "lock/npm-v3/package-lock.json", []],
  ["PyPI", "lock/poetry-2/poetry.lock", []],
  // Debian still lists this one, and only the CVE List and the NVD say that it was rejected.
  ["Debian", "hosts/debian-12/status", ["CVE-2023-45918"]],
])("--fetch takes only %s for %s, and finds what the whole feed does", async (ecosystem, inventory, rejected) => {
  const { env, takeAsked } = await mockFetching(files);
  const args = ["match", realData("inventories", inventory), "--json"];
  const fetch = async () => JSON.parse(await mustRun(tempFolder(), [...args, "--fetch"], env));
  const [fetched, expected] = [await fetch(), JSON.parse(await mustRun(whole, args))];
  expect(expected.findings.length).toBeGreaterThan(0);
  const standing = fetched.findings.filter(({ id }) => !rejected.includes(id));
  expect(listVerdicts(standing)).toEqual(listVerdicts(expected.findings));
  const wholeFeed = await openReader({ folder: whole });
  for (const id of rejected) expect((await wholeFeed.cve(id)).status).toBe("rejected");
  await wholeFeed.close();
  expect(fetched.unchecked).toEqual([]);
  const scores = new Map(fetched.findings.map(({ id, epss }) => [id, epss]));
  expect(expected.findings.filter(({ id, epss }) => epss !== null && scores.get(id) !== epss)).toEqual([]);
  expect(takeAsked()).toEqual([`${OSV}/${ecosystem}/all.zip`, `${OSV}/[EMPTY]/all.zip`, KEV, EPSS, ENDOFLIFE]);

  expect(await fetch()).toEqual(fetched);
  expect(takeAsked()).toEqual([]);
});
