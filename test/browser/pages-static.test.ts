// What only a static host has: an index that the browser checks, and files that anybody on the way may change.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { readWebFiles } from "../../build/feed/web-files.js";
import { storedRelease } from "../../build/release/read/stored.js";
import { launchBrowser, listAxeFaults, openPage } from "../support/browser.js";
import { mustRun } from "../support/cli.js";
import { makeFeed } from "../support/feed.js";
import { tempFolder, writeFiles } from "../support/folders.js";
import { INVENTORY, PAGE_SOURCES } from "../support/page-records.js";
import { click, makePagesFeed, moveTo, shownText, staticHost, visit } from "../support/pages.js";
import { cve } from "../support/records.js";

const VERIFIED = "Verified in your browser";
const REFUSED = "Data from this host failed verification";
const DETAIL = "api/v1/intel/cves/CVE-2024-1000";
const KEY = "api/v1/intel/public-key";
const RELEASE = "api/v1/intel/release";

const browser = await launchBrowser();
const feed = await makePagesFeed();
const stranger = await makeFeed({ cve: [cve("CVE-2024-1000", { title: "Nothing to see" })] });
const stored = (path, from = feed) => readFileSync(join(from.paths.public, path), "utf8");

afterAll(() => browser.close());

async function open(folder = feed.paths.public, hostOptions = {}) {
  const { page, faults } = await openPage(browser, await staticHost(folder, hostOptions));
  onTestFinished(async () => {
    await page.context().close();
    expect(faults).toEqual([]);
  });
  return page;
}

/** The paths of the index's files that a page fetches for an action. */
async function listLeaves(page, action) {
  const paths = new Set();
  page.context().on("request", (request) => paths.add(/index\/\w{64}$/.exec(request.url())?.[0]));
  await action();
  return [...paths].filter(Boolean);
}

const unpack = (path) => gunzipSync(readFileSync(join(feed.paths.public, path))).toString("latin1");
const alter = (path, from, to) => gzipSync(Buffer.from(unpack(path).replace(from, to), "latin1"));

const readDetail = (page) => page.getByRole("alert").locator("details").textContent();

async function tryAgain(page) {
  await page.getByRole("button", { name: "Try again" }).first().click();
  return shownText(page);
}

describe("the pages on a static host", () => {
  it.each([404, 403])("prove that a record is absent, where a missing file is a %i", async (missingStatus) => {
    const page = await open(undefined, { missingStatus });
    expect(await visit(page, "cves/CVE-2024-9999")).toMatch(
      /Not found.*against the release's signed index.*no sign of safety/s,
    );
  });

  it("say that verify samples the details, and how to check them all", async () => {
    expect(await visit(await open(), "trust")).toMatch(/only a sample.*every one.*verify \S+prefix --pin PIN --all/s);
  });

  it.each([false, true])(
    "show a record from its chunk where there are no details (unpacked: %s)",
    async (isUnpacked) => {
      const small = await makeFeed({ cve: [cve("CVE-2024-1000")] });
      writeFiles(small.paths.content, {
        "feed.yaml": `name: ${storedRelease(small.paths).release.feed}\ndetails: false\n`,
      });
      const records = { cve: [cve("CVE-2024-1000", { description: `${"Long. ".repeat(50)}Only in the chunk` })] };
      await small.release(records, { webFiles: readWebFiles(), schedule: { smallLogEntries: 0, recentShare: 1 } });
      expect(existsSync(join(small.paths.public, DETAIL))).toBe(false);
      const page = await open(small.paths.public);
      if (isUnpacked) {
        await page.context().route(/\/chunks\//, async (route) => {
          await route.fulfill({ body: gunzipSync(await (await route.fetch()).body()) });
        });
      }
      expect(await visit(page, "cves/CVE-2024-1000")).toContain("Only in the chunk");
    },
  );

  it("follow a new release while they are open", async () => {
    const moving = await makeFeed({ cve: [cve("CVE-2024-1000"), cve("CVE-2024-1001")] }, { webFiles: readWebFiles() });
    const page = await open(moving.paths.public);
    await visit(page, "cves");
    await moving.release({ cve: [cve("CVE-2024-1000", { title: "Changed since" })] }, { webFiles: readWebFiles() });
    expect(await moveTo(page, "cves/CVE-2024-1000")).toMatch(/Release 2.*Changed since/s);
  });

  it("warn of an expired release and of old sources", async () => {
    const at = "2020-01-01T00:00:00.000Z";
    const old = await makeFeed({}, { at, webFiles: readWebFiles(), sources: [{ ...PAGE_SOURCES[0], updated_at: at }] });
    const page = await open(old.paths.public);
    expect(await visit(page, "")).toMatch(
      /This release expired \d+ days ago.*out of date.*exploited list \(\d+ days ago\)/s,
    );
    expect(await visit(page, "cves")).toMatch(/0 vulnerabilities.*does not mean that you are safe/s);
  });

  it("show a mirror's publisher only if it signed the same release", async () => {
    const mirror = tempFolder();
    await mustRun(mirror, ["sync", feed.paths.public, "--pin", feed.pin]);
    const replaced = new Map();
    const page = await open(join(mirror, "public"), { replaced });
    expect(await visit(page, "cves?q=gateway")).toContain("Gateway login");
    expect(await moveTo(page, "trust")).toMatch(new RegExp(`signed by its publisher, whose pin is:\\s+${feed.pin}`));
    for (const name of ["release", "public-key"])
      replaced.set(`upstream/${name}`, stored(`api/v1/intel/${name}`, stranger));
    await visit(page, "trust");
    expect(await readDetail(page)).toContain("not the one that its publisher signed");
  });
});

describe("the pages refuse", () => {
  it.each([
    ["changed", (path) => alter(path, "Gateway login", "Gateway LOGIN"), "altered or damaged"],
    ["missing", () => "", "would not be whole"],
  ])("a %s leaf, show no shorter list, and recover when it is put right", async (_, damage, reason) => {
    const replaced = new Map();
    const page = await open(undefined, { replaced });
    const leaves = await listLeaves(page, () => visit(page, "cves?kev=true"));
    const leaf = leaves.find((path) => unpack(path).includes("Gateway login"));
    replaced.set(leaf, damage(leaf));
    const text = await visit(page, "cves?kev=true");
    expect(text).toContain(REFUSED);
    expect(await readDetail(page)).toContain(reason);
    expect(text).not.toMatch(/Verified in your browser|CVE-20|\d vulnerabilit/);
    replaced.clear();
    expect(await tryAgain(page)).toMatch(/Verified in your browser.*89 vulnerabilities/s);
  });

  it("to give a plan from a changed leaf", async () => {
    const replaced = new Map();
    const page = await open(undefined, { replaced });
    async function check(awaited) {
      await visit(page, "inventory");
      await page
        .locator("input[type=file]")
        .setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from(INVENTORY) });
      await page.getByText(awaited).waitFor();
    }
    const leaf = (await listLeaves(page, () => check("The patch plan"))).findLast((path) =>
      unpack(path).includes("CVE-2024-1000"),
    );
    replaced.set(leaf, alter(leaf, "CVE-2024-1000", "CVE-2024-1009"));
    await check(REFUSED);
    expect(await shownText(page)).not.toContain("The patch plan");
  });

  it.each([
    [
      "an altered record",
      "cves/CVE-2024-1000",
      DETAIL,
      () => stored(DETAIL).replace("CRITICAL", "LOW"),
      "not the record",
    ],
    ["another release's record", "cves/CVE-2024-1000", DETAIL, () => stored(DETAIL, stranger), "not the record"],
    ["a file cut short", "cves/CVE-2024-1000", DETAIL, () => stored(DETAIL).slice(0, -9), "not JSON"],
    ["to call a removed record not found", "cves/CVE-2024-1000", DETAIL, () => "", "its file is missing"],
    ["an altered release", "", RELEASE, () => stored(RELEASE).replace('"number":1', '"number":2'), "signature"],
    ["an altered pin", "", KEY, () => stored(KEY).replace(feed.pin, stranger.pin), "signature"],
  ])("%s, and recover when it is put right", async (_, route, path, bytes, reason) => {
    const replaced = new Map([[path, bytes()]]);
    const page = await open(undefined, { replaced });
    const text = await visit(page, route);
    expect(text).toContain(REFUSED);
    expect(await readDetail(page)).toContain(reason);
    expect(text).not.toMatch(/Verified in your browser|Gateway|Filler|Nothing to see/);
    replaced.clear();
    expect(await tryAgain(page)).toContain(VERIFIED);
  });
});

describe("the seal", () => {
  const tried = new Set([undefined]);

  it.each(["trust", "incidents/incident-first", "cves/CVE-2024-1000", "cves?vendor=acme", ""])(
    "never says Verified on #/%s while any file that it reads is changed",
    async (route) => {
      const replaced = new Map();
      const page = await open(undefined, { replaced });
      const paths = new Set();
      page
        .context()
        .on("response", (reply) => reply.ok() && paths.add(/prefix\/((?:api|index)\/.*)/.exec(reply.url())?.[1]));
      await page.addInitScript(() => {
        const look = () => {
          window.saidVerified ||= document.querySelector(".seal .passed")?.checkVisibility() ?? false;
        };
        new MutationObserver(look).observe(document, { subtree: true, childList: true, attributes: true });
      });
      await visit(page, route);
      expect(await page.evaluate(() => window.saidVerified)).toBe(true);
      const untried = [...paths].filter((path) => !tried.has(path));
      expect(untried).not.toEqual([]);
      for (const path of untried) {
        tried.add(path);
        replaced.clear();
        replaced.set(
          path,
          path.startsWith("index/") ? alter(path, /.$/s, "~~") : stored(path).replace(/"20(?=\d\d-)/, '"19'),
        );
        expect.soft(await visit(page, route), path).toContain(REFUSED);
        expect.soft(await page.evaluate(() => window.saidVerified), path).toBe(false);
      }
    },
    300_000,
  );

  it("keeps a failure that only cost a gang's name, on the trust page too", async () => {
    const replaced = new Map();
    const page = await open(undefined, { replaced });
    const leaves = await listLeaves(page, () => visit(page, "incidents?gang=nightjar"));
    const leaf = leaves.findLast((path) => unpack(path).includes("Goatsucker"));
    replaced.set(leaf, alter(leaf, "Goatsucker", "Goatsuckle"));
    expect(await visit(page, "incidents?gang=nightjar")).toMatch(/A check has failed.*Harbour Mills/s);
    expect(await click(page, "What this proves")).toMatch(/A check has failed.*failed verification.*How these pages/s);
  });

  it("gives way to the pin when the release fails", async () => {
    const replaced = new Map([[RELEASE, stored(RELEASE, stranger)]]);
    const page = await open(undefined, { replaced });
    expect(await visit(page, "trust")).toMatch(new RegExp(`${REFUSED}.*${feed.pin}`, "s"));
    expect(await listAxeFaults(page)).toEqual([]);
  });

  it("takes no host's word for it that a record is absent", async () => {
    const page = await open();
    const json = { error: { code: "not_found", message: "there is no such record" } };
    await page.context().route(`**/${DETAIL}`, (route) => route.fulfill({ status: 500, json }));
    const text = await visit(page, "cves/CVE-2024-1000");
    expect(text).toContain("could not be loaded");
    expect(text).not.toMatch(/Verified|Not found/);
  });
});

it.each([
  ["cves", "search?q=gateway", "Gateway login"],
  ["trust", "", "Newest vulnerabilities"],
  ["", "gangs", "NightJar Crew"],
])("a cut network between #/%s and #/%s gives one plain message, which goes by itself", async (from, to, expected) => {
  const page = await open();
  await visit(page, from);
  await page.context().route("**", (route) => route.abort());
  expect(await moveTo(page, to)).not.toMatch(/Verified|index\/|\.js/);
  expect(await page.getByRole("alert").allInnerTexts()).toEqual([expect.stringContaining("cannot be reached")]);
  expect(await listAxeFaults(page)).toEqual([]);
  await page.context().unroute("**");
  await page.getByText(VERIFIED).waitFor();
  expect(await shownText(page)).toContain(expected);
});
