import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterEach, describe, expect, it, vi } from "vitest";
import { fetchFeed } from "../../build/feed/fetch.js";
import { listNeeds } from "../../build/feed/fetch-needs.js";
import { withFeedFor } from "../../build/feed/open.js";
import { DAY_MS } from "../../build/limits.js";
import { makeReader } from "../../build/replies/reader.js";
import { askRelease } from "../../build/replies/routes.js";
import { makeTar, makeZip } from "../support/archives.js";
import { CLI, sealfeed as spawn } from "../support/cli.js";
import { mustRun, sealfeed } from "../support/cli-in-process.js";
import { tempFolder, writeFiles } from "../support/folders.js";
import { osvRecord } from "../support/osv-feed.js";
import { CVE_ARCHIVE, ENDOFLIFE, EPSS, KEV, mockFetching, OSV, RAW } from "../support/upstreams.js";

const [EXPLOITED, SCORED] = ["CVE-2024-1001", "CVE-2024-1002"];
const [NPM, PYPI, DEBIAN, WITHDRAWN] = ["npm", "PyPI", "Debian", "[EMPTY]"].map((name) => `${OSV}/${name}/all.zip`);
const ONE_RECORD = `${RAW}/CVEProject/cvelistV5/main/cves/2024/1xxx/${SCORED}.json`;

const zip = (...records) => makeZip(Object.fromEntries(records.map((record) => [`${record.id}.json`, record])));
const CVE_RECORD = JSON.stringify({
  cveMetadata: { cveId: SCORED, state: "PUBLISHED" },
  containers: { cna: { title: "A flaw", affected: [{ vendor: "Acme", product: "Gate", defaultStatus: "affected" }] } },
});
const FILES = {
  [NPM]: zip(
    { ...osvRecord("GHSA-aaaa-aaaa-aaaa", "npm/left"), aliases: [EXPLOITED] },
    { ...osvRecord("GHSA-bbbb-bbbb-bbbb", "npm/left"), aliases: [SCORED] },
  ),
  [PYPI]: zip(osvRecord("PYSEC-2024-1", "PyPI/snake")),
  [DEBIAN]: zip(osvRecord("DSA-1-1", "Debian:11/tar", "Debian:12/tar")),
  [KEV]: JSON.stringify({
    catalogVersion: "2024.01.01",
    count: 1,
    vulnerabilities: [{ cveID: EXPLOITED, vendorProject: "Acme", product: "Box", dateAdded: "2024-01-01" }],
  }),
  [EPSS]: `cve,epss,percentile\n${EXPLOITED},0.9,0.99\n${SCORED},0.25,0.5\nCVE-2024-1003,0.1,0.2\n`,
  [CVE_ARCHIVE]: gzipSync(makeTar({ [`${SCORED}.json`]: CVE_RECORD })),
  [ENDOFLIFE]: JSON.stringify({
    result: [{ name: "gate", label: "Acme Gate", releases: [{ name: "1", isEol: true }] }],
  }),
  [ONE_RECORD]: CVE_RECORD,
};

const project = tempFolder({
  "npm.csv": "purl\npkg:npm/left@1.0.0\n",
  "clean.csv": "purl\npkg:npm/left@2.0.0\n",
  "pypi.csv": "purl\npkg:pypi/snake@1.0.0\n",
  "debian-11.csv": "purl\npkg:deb/debian/tar@1.0?distro=debian-11\n",
  "debian-12.csv": "purl\npkg:deb/debian/tar@1.0?distro=debian-12\n",
  "centos.csv": "purl\npkg:rpm/centos/tar@1.0\n",
  "products.csv": "vendor,product,version\nAcme,Gate,1.0\n",
});

/** Addresses that start with one of `down` are refused. */
async function start(fault = undefined) {
  const down = [];
  const refuse = (address, res) => down.some((prefix) => address.startsWith(prefix)) && res.writeHead(403).end();
  const mocks = await mockFetching(FILES, fault ?? refuse);
  async function match(file, ...args) {
    const run = await sealfeed(project, ["match", file, "--fetch", "--json", ...args], mocks.env);
    const report = run.stdout ? JSON.parse(run.stdout) : undefined;
    return { ...run, ...report, ids: report?.findings.map(({ id }) => id) };
  }
  return { ...mocks, down, match };
}

const passDays = (days) => vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + days * DAY_MS });
afterEach(() => void vi.useRealTimers().unstubAllEnvs());

describe("match --fetch", () => {
  it("takes only what an inventory needs, once, and gives its findings KEV and EPSS", async () => {
    const { match, takeAsked, feed } = await start();
    const settings = readFileSync(join(feed, "content/feed.yaml"));
    const first = await match("npm.csv");
    expect(first.findings).toMatchObject([
      { id: EXPLOITED, verdict: "affected", severity: "CRITICAL", kev: true, epss: 0.9 },
      { id: SCORED, verdict: "affected", severity: "CRITICAL", kev: false, epss: 0.25 },
    ]);
    expect(first.unchecked).toEqual([]);
    expect(first.stderr).toMatch(/^Fetching osv npm \(about 200 MB\), kev, epss, endoflife into /);
    expect(takeAsked()).toEqual([NPM, WITHDRAWN, KEV, EPSS, ENDOFLIFE]);

    expect(await match("npm.csv")).toMatchObject({ stdout: first.stdout, stderr: "" });
    expect(takeAsked()).toEqual([]);
    expect(readFileSync(join(feed, "content/feed.yaml"))).toEqual(settings);
    for (const path of ["snapshot", `cves/${SCORED}`]) {
      expect(existsSync(join(feed, "public/api/v1/intel", path))).toBe(false);
    }
    expect(JSON.parse(await mustRun(feed, ["status", "--json"])).counts).toMatchObject({ cve: 2, advisory: 2 });
  });

  it("keeps what other projects needed, and renews only what is asked for", async () => {
    const { match, takeAsked } = await start();
    for (const file of ["debian-11.csv", "pypi.csv", "debian-12.csv"]) await match(file);
    expect(takeAsked().filter((address) => [KEV, PYPI, NPM].includes(address))).toEqual([KEV, PYPI]);
    const expected = { "debian-11.csv": "DSA-1-1", "debian-12.csv": "DSA-1-1", "pypi.csv": "PYSEC-2024-1" };
    for (const [file, id] of Object.entries(expected)) {
      expect(await match(file)).toMatchObject({ ids: [id], unchecked: [] });
    }
    expect(takeAsked()).toEqual([]);

    passDays(1.1);
    expect((await match("pypi.csv")).release.number).toBe(4);
    expect(takeAsked().filter((address) => [KEV, PYPI, DEBIAN].includes(address))).toEqual([PYPI, KEV]);
  });

  it("leaves unchecked what did not arrive, though KEV names products, and takes it next time", async () => {
    const { match, down, feed } = await start();
    const { sources } = JSON.parse(readFileSync(join(feed, "content/feed.yaml"), "utf8"));
    writeFiles(feed, { "content/feed.yaml": { sources: { ...sources, nvd: { ...sources.nvd, enabled: false } } } });
    down.push(CVE_ARCHIVE, NPM);
    const products = await match("products.csv", "--fail-on", "any");
    expect(products).toMatchObject({ status: 3, ids: [] });
    expect(products.unchecked.map(({ reason }) => reason)).toEqual([
      expect.stringMatching(/^cve could not be fetched: .*403/),
      expect.stringMatching(/^nvd could not be fetched: .*feed.yaml turns it off/),
    ]);
    const both = await match("clean.csv", "pypi.csv");
    expect(both.ids).toEqual(["PYSEC-2024-1"]);
    expect(both.unchecked[0]).toMatchObject({ count: 1, reason: expect.stringMatching(/^osv \(npm\) could not be/) });

    down.length = 0;
    expect(await match("clean.csv", "--fail-on", "any")).toMatchObject({ status: 0, unchecked: [] });
    expect((await match("products.csv")).ids).toEqual([SCORED]);
  });

  it("fails with nothing to answer from, and offline answers from what it has, but passes no gate", async () => {
    const { match, down } = await start();
    down.push("");
    expect(await match("npm.csv")).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("403") });
    down.pop();
    await match("npm.csv");

    down.push("");
    passDays(3.1);
    const offline = await match("npm.csv");
    expect(offline).toMatchObject({ status: 0, ids: [EXPLOITED, SCORED], unchecked: [], release: { number: 1 } });
    expect(offline.stderr).toContain("osv (npm) is 3 days old");
    const gated = await match("clean.csv", "--fail-on", "kev");
    expect([gated.status, ...gated.unchecked.map(({ code }) => code)]).toEqual([3, "not_covered", "no_gate_data"]);
    expect((await match("clean.csv", "--fail-on", "kev", "--allow-stale")).status).toBe(0);

    passDays(30);
    expect((await match("npm.csv")).stderr).toContain("release 1 expired");
  });

  it("recovers from a run that was killed, and lets the second of two runs wait", async () => {
    let child = null;
    const { env, takeAsked, feed, match } = await start((address) => address === EPSS && child?.kill("SIGKILL"));
    const args = ["match", "npm.csv", "--fetch", "--json"];
    child = execFile(process.execPath, [CLI, ...args], { cwd: project, env: { ...process.env, ...env } });
    expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
    child = null;
    takeAsked();

    const runs = await Promise.all([spawn(project, args, env), spawn(project, args, env)]);
    expect(runs.map(({ stdout }) => JSON.parse(stdout).findings[1].epss)).toEqual([0.25, 0.25]);
    expect(takeAsked()).toEqual([EPSS, ENDOFLIFE]);

    rmSync(join(feed, "public"), { recursive: true });
    expect((await match("npm.csv")).ids).toEqual([EXPLOITED, SCORED]);
    writeFiles(feed, { "public/api/v1/intel/release": "damaged" });
    expect((await match("npm.csv")).ids).toEqual([EXPLOITED, SCORED]);
    expect(takeAsked()).toEqual([]);
  });

  it("makes its own settings in an empty cache, and goes on when they are replaced", async () => {
    const { env, feed, match, takeAsked } = await start();
    const path = join(feed, "content/feed.yaml");
    const mocked = readFileSync(path);
    rmSync(feed, { recursive: true });
    // No source covers CentOS without its release, so nothing is asked.
    expect((await match("centos.csv")).unchecked).toMatchObject([{ code: "not_covered" }]);
    expect(readFileSync(path, "utf8")).toContain("\ndetails: false\nsnapshot: false\n");
    expect(takeAsked()).toEqual([]);
    writeFiles(feed, { "content/feed.yaml": mocked });
    expect((await match("pypi.csv")).ids).toEqual(["PYSEC-2024-1"]);

    const blocked = await sealfeed(project, ["match", "centos.csv", "--fetch"], { ...env, SEALFEED_CACHE: path });
    expect(blocked.stderr).toContain("set SEALFEED_CACHE to");
  });

  it("wins over SEALFEED_FROM, does not sign with a publisher's key, and refuses another feed", async () => {
    const { env, feed, match } = await start();
    const publisher = tempFolder();
    const { pin } = JSON.parse(await mustRun(publisher, ["init", "--json"]));
    const key = (await mustRun(publisher, ["export-key"])).trim();
    const given = { ...env, SEALFEED_SIGNING_KEY: key, SEALFEED_FROM: publisher, SEALFEED_PIN: pin };
    expect(await mustRun(project, ["match", "pypi.csv", "--fetch"], given)).toContain("PYSEC-2024-1");
    expect(JSON.parse(await mustRun(feed, ["status", "--json"])).pin).not.toBe(pin);
    for (const flag of ["--from", "-C"]) expect((await match("npm.csv", flag, publisher)).status).toBe(2);
  });
});

it("watch --fetch tells what is new, and what it could not fetch", async () => {
  const { env, down } = await start();
  const folder = tempFolder({ "watch.yaml": "inventories: [a.csv]", "a.csv": "purl\npkg:pypi/snake@2.0.0\n" });
  await mustRun(folder, ["watch", "--fetch"], env);
  writeFiles(folder, { "a.csv": "purl\npkg:pypi/snake@1.0.0\npkg:npm/left@1.0.0\n" });
  down.push(NPM);
  const { stdout, stderr } = await sealfeed(folder, ["watch", "--fetch"], env);
  expect(stdout).toContain("PYSEC-2024-1");
  expect(stderr).toContain("unchecked: --fetch: osv (npm) could not be fetched");
});

it("fetches one vulnerability by its id, which does not pass for the whole list", async () => {
  const { env, takeAsked, down } = await start();
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const record = await withFeedFor({ id: SCORED.toLowerCase() }, { fetch: true }, (open) =>
    makeReader((question) => askRelease(open, question)).cve(SCORED),
  );
  expect(record).toMatchObject({ title: "A flaw", epss: { score: "0.25" } });
  expect(takeAsked()).toEqual([ONE_RECORD, KEV, EPSS]);
  down.push("");
  const { gaps } = await fetchFeed({ inventory: [{ product: "Gate" }] });
  expect(gaps[0]).toMatchObject({ source: "cve", isHeld: false });
});

it.each([
  [{ inventory: [{ purl: "pkg:golang/example.com/a@v1.0.0" }] }, "Go kev epss endoflife"],
  [
    { inventory: [{ purl: "pkg:rpm/rhel/tar@1-1.el9" }, { purl: "pkg:apk/wolfi/tar@1" }] },
    "redhat-9 wolfi kev epss endoflife",
  ],
  [{ inventory: [{ purl: "pkg:rpm/centos/tar@1" }, { purl: "pkg:deb/debian/tar@1" }, { purl: "x" }] }, ""],
  [{ inventory: [{ product: "tar", version: "1.34-1+deb12u1" }] }, "debian-12 cve nvd kev epss endoflife"],
  [{ inventory: [{ purl: "pkg:generic/zlib@1.2" }] }, "cve nvd kev epss endoflife"],
  [{ inventory: [{ purl: "pkg:rpm/centos/tar@1?distro=centos-7" }] }, "endoflife"],
  [{ lists: ["incidents", "breaches"] }, "ransomlook ransomwatch hibp kvkk"],
  [{ id: "RUSTSEC-2024-0001" }, "crates.io"],
])("%j needs: %s", (question, expected) => {
  const names = listNeeds(question).map(({ source, part }) => part ?? source);
  expect(names.join(" ")).toBe(expected);
});

it.each(["match npm.csv", "search x", "export cves", "status", "verify", "build", "import", "keys list"])(
  "with no feed, %s names the ways to get one",
  async (command) => {
    const { status, stderr } = await sealfeed(project, command.split(" "));
    expect([status, stderr]).toEqual([1, expect.stringMatching(/--fetch.*--from.*sealfeed init/s)]);
  },
);

it("shows a record with no feed, and says where it cannot tell what to download", async () => {
  const { env, takeAsked } = await start();
  const show = (...args) => sealfeed(project, ["show", ...args, "--fetch", "--json"], env);
  expect(await show("gate")).toMatchObject({ status: 2, stderr: expect.stringContaining("--in") });
  expect(takeAsked()).toEqual([]);
  expect(JSON.parse((await show("gate", "--in", "lifecycles")).stdout)).toMatchObject({ name: "Acme Gate" });
  expect(JSON.parse((await show("pysec-2024-1")).stdout)).toMatchObject({ id: "PYSEC-2024-1" });
});
