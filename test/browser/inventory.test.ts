import { readFileSync } from "node:fs";
import { afterAll, afterEach, beforeEach, describe, expect, it } from "vitest";
import { readWebFiles } from "../../build/feed/web-files.js";
import { parseVersionRange } from "../../build/records/ranges.js";
import { makeZip } from "../support/archives.js";
import { launchBrowser, listAxeFaults, openPage, PHONE, scrollsSideways } from "../support/browser.js";
import { makeFeed } from "../support/feed.js";
import { makeEntry } from "../support/match.js";
import { click, staticHost, visit } from "../support/pages.js";
import { advisory, affected, cve, lifecycle } from "../support/records.js";

const inPackage = (product, purl, range, fields) =>
  affected(null, product, { purl, source: "osv", versionRange: range, ranges: parseVersionRange(range), ...fields });
const inDebian = (release, fix) =>
  inPackage("tlslib", `pkg:deb/debian/tlslib?distro=debian-${release}`, `<${fix}`, { fixed_in: [fix] });

const feed = await makeFeed(
  {
    cve: [cve("CVE-2024-1000", { affected: [makeEntry("Acme / Gateway", ">=2.0 <2.1", { fixed_in: ["2.1"] })] })],
    lifecycle: [lifecycle("acme-relay", { 6: false, 5: "2020-01-31" }, { name: "Acme Relay" })],
    advisory: [
      advisory("DSA-1", { affected: [inDebian(11, "1.5-1"), inDebian(12, "3.5-1")], sources: ["osv"] }),
      advisory("MAL-2024-1", { affected: [inPackage("chalky", "pkg:npm/chalky", "5.6.1")], sources: ["osv"] }),
      advisory("GHSA-aaaa-bbbb-cccc", {
        affected: [inPackage("leaf", "pkg:npm/leaf", "<1.1.0", { fixed_in: ["1.1.0"] })],
        severity: "CRITICAL",
        sources: ["osv"],
      }),
    ],
  },
  { webFiles: readWebFiles() },
);
const browser = await launchBrowser();
const { page, faults } = await openPage(browser, await staticHost(feed.paths.public), { viewport: PHONE });

const dpkgList = (version) => `Package: tlslib\nStatus: install ok installed\nVersion: ${version}\n`;
const osRelease = (number) => `NAME="Debian GNU/Linux"\nID=debian\nVERSION_ID="${number}"\n`;
const press = (name) => page.getByRole("button", { name, exact: true }).click();
const card = (title) => page.locator(".card", { has: page.getByRole("heading", { name: title, exact: true }) });
const alert = () => page.getByRole("alert").innerText();

/** Each file is a name and its text. */
function choose(...files) {
  const given = files.map(([name, text]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) }));
  return page.locator(".drop:visible input").setInputFiles(given);
}

async function report() {
  await card("The patch plan").waitFor();
  return page.locator("main").innerText();
}

async function inspect() {
  expect(await listAxeFaults(page)).toEqual([]);
  expect(await scrollsSideways(page)).toBe(false);
}

afterAll(() => browser.close());
beforeEach(() => visit(page, "inventory"));
afterEach(async () => {
  await inspect();
  expect(faults).toEqual([]);
});

describe("a package list", () => {
  it("is not judged by the release of the one before", async () => {
    await choose(["status", dpkgList("1.0-1")]);
    await page.getByLabel("Linux release").fill("debian-11");
    await press("Check again");
    expect(await report()).toMatch(/debian-11: 1 package checked against the feed's 1 advisory.*1\.5-1/s);
    await press("Check another");
    await choose(["status", dpkgList("3.0-1")], ["os-release", osRelease(12)]);
    expect(await report()).toMatch(/debian-12: 1 package checked.*3\.5-1/s);
  });

  it.each([
    ["after", ["status", dpkgList("3.0-1")], ["os-release.txt", osRelease(12)]],
    ["before", ["web-1.txt", osRelease(12)], ["status", dpkgList("3.0-1")]],
  ])("takes an os-release of any name that comes %s it", async (_, first, second) => {
    await choose(first);
    expect(await alert()).not.toContain("--");
    await choose(second);
    expect(await report()).toMatch(/debian-12: 1 package checked.*3\.5-1/s);
  });

  it.each([[[11, 12]], [[11]]])("is asked about when two come with the os-release files of %j", async (numbers) => {
    const lists = ["1.0-1", "3.0-1"].map((version) => ["status", dpkgList(version)]);
    await choose(...lists, ...numbers.map((number) => ["os-release", osRelease(number)]));
    expect(await alert()).toMatch(/Nothing has been checked.*status: .*which release.*2\/status: .*which release/s);
    await inspect();
    await page.getByLabel("Linux release").first().fill("debian-11");
    await page.getByLabel("Linux release").last().fill("debian-12");
    await press("Check again");
    await report();
    const plan = await card("The patch plan").locator("tbody tr").allInnerTexts();
    expect(plan.sort()).toEqual([expect.stringMatching(/1\.0-1.*1\.5-1/s), expect.stringMatching(/3\.0-1.*3\.5-1/s)]);
  });
});

describe("a sheet", () => {
  const hosts = Array.from({ length: 30 }, (_, index) => `box${index + 1}`);
  const SHEET = ["Kasten;Hersteller;Programm;Stand", ...hosts.map((host) => `${host};Acme;Gateway;2.0.3`)].join("\n");

  it("has its columns chosen from its own headings, and shows every host", async () => {
    await choose(["bestand.csv", SHEET]);
    expect(await alert()).not.toContain("--");
    await inspect();
    const columns = { Product: "Programm", Version: "Stand", Vendor: "Hersteller", Host: "Kasten" };
    for (const [name, heading] of Object.entries(columns))
      await page.getByRole("combobox", { name }).selectOption(heading);
    await press("Check again");
    expect(await report()).toMatch(/30\s+of 30 items affected.*product from "Programm".*host from "Kasten"/s);
    await page.locator(".finding-group summary").click();
    for (const title of ["The patch plan", "Findings"]) {
      await card(title).getByRole("button", { name: "Show all 30" }).click();
      expect(await card(title).innerText()).toContain(hosts.join(", "));
    }
  });

  it("says why each item is or is not affected by any id, and does not tell the host which", async () => {
    await choose(["a.csv", "Host,Vendor,Product,Version\nold,Acme,Gateway,2.0.3\nnew,Acme,Gateway,2.1"]);
    async function explain(typed, id) {
      await page.getByLabel("Id of a flaw").fill(typed);
      await press("Explain");
      await page.getByRole("heading", { level: 3, name: id }).waitFor();
      return page.locator(".explain").innerText();
    }
    await report();
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    expect(await explain(" cve-2024-1000", "CVE-2024-1000")).toMatch(
      /old: Acme Gateway 2.0.3\s+Affected.*fixed in 2.1.*new: Acme Gateway 2.1\s+Not affected The version is outside/s,
    );
    await inspect();
    expect(await explain("DSA-1", "DSA-1")).toMatch(/name none of the items.*It names.*tlslib/s);
    expect(requests).toEqual([]);
    expect(await explain("CVE-2024-9999", "CVE-2024-9999")).toContain("The feed lacks this id. That is no proof");
  });

  it("tells of an end of life that no finding shows, and leads to the life cycle", async () => {
    await choose(["a.csv", "Host,Vendor,Product,Version\nrelay-1,Acme,Relay,5.2"]);
    expect(await report()).toMatch(/Acme Relay 5.2 End of life\s+relay-1/);
    expect(await card("End of life").innerText()).toContain("Support for 5 ended on 2020-01-31");
    await inspect();
    expect(await click(page, "Acme Relay 5.2")).toContain("Life cycle of Acme Relay");
  });

  it("names a product once, though its vendor has the same name", async () => {
    await choose(["a.csv", "Vendor,Product,Version\nTeapot,Teapot,1.0"]);
    expect(await report()).toMatch(/(?<!Teapot )Teapot 1\.0/);
  });

  it("may be a workbook with headings of its own, whose cover counts as no item", async () => {
    const cell = (text, column, row) => `<c r="${"ABC"[column]}${row}" t="inlineStr"><is><t>${text}</t></is></c>`;
    const row = (cells, at) =>
      `<row r="${at + 1}">${cells.map((text, column) => cell(text, column, at + 1)).join("")}</row>`;
    const sheet = (...rows) => `<worksheet><sheetData>${rows.map(row).join("")}</sheetData></worksheet>`;
    const workbook = makeZip({
      "xl/workbook.xml": '<sheet name="Cover" r:id="a"/><sheet name="Stock" r:id="b"/>',
      "xl/_rels/workbook.xml.rels": '<Relationship Id="a" Target="a.xml"/><Relationship Id="b" Target="b.xml"/>',
      "xl/a.xml": sheet(["Our stock"], ["Do not share"]),
      "xl/b.xml": sheet(["Programm", "Stand"], ["Acme Gateway", "2.0.3"]),
    });
    await choose(["stock.xlsx", workbook]);
    await page.getByRole("combobox", { name: "Product" }).selectOption("Programm");
    await page.getByRole("combobox", { name: "Version" }).selectOption("Stand");
    await press("Check again");
    expect(await report()).toMatch(/1\s+of 1 item affected.*\n0\s+that could not be checked/s);
  });

  it("may be given a host column after it was read without one", async () => {
    await choose(["a.csv", "Kasten,Vendor,Product,Version\nbox1,Acme,Gateway,2.0.3"]);
    expect(await report()).not.toContain("host from");
    await page.getByText("Change the columns").click();
    await page.getByRole("combobox", { name: "Host" }).selectOption("Kasten");
    await press("Check again");
    await page.getByText('host from "Kasten"').waitFor();
  });
});

describe("a lock file", () => {
  const manifest = { dependencies: { chalky: "^5.0.0" }, devDependencies: { runner: "^1.0.0" } };
  const packages = {
    "": manifest,
    "node_modules/runner": { version: "1.0.0", dev: true, dependencies: { leaf: "^1.0.0" } },
    "node_modules/leaf": { version: "1.0.0", dev: true },
    "node_modules/chalky": { version: "5.6.1" },
  };

  beforeEach(() =>
    choose(
      ["package-lock.json", JSON.stringify({ lockfileVersion: 3, packages })],
      ["package.json", JSON.stringify(manifest)],
    ),
  );

  it("leads with malware, and says what is for development and which parent to bump", async () => {
    expect(await report()).toMatch(/Only for development: 1 of 1 upgrade.*remove: malware.*1\.1\.0.*bump runner/s);
    expect(await alert()).toMatch(/^MALWARE: pkg:npm\/chalky@5.6.1. Remove it/);
    expect(await page.locator(".finding-group").first().innerText()).toMatch(/chalky.*Malware/);
  });

  it("gives its plan as CSV", async () => {
    const [file] = await Promise.all([page.waitForEvent("download"), press("Plan as CSV")]);
    expect(file.suggestedFilename()).toBe("patch-plan.csv");
    expect(readFileSync(await file.path(), "utf8")).toMatch(/^.*upgrade_to.*\n.*chalky.*remove.*\n.*leaf.*1\.1\.0/);
  });
});

it("brings the seal to the release that a check has used", async () => {
  await feed.release({ cve: [cve("CVE-2024-1001")] }, { webFiles: readWebFiles() });
  await choose(["a.csv", "Product,Version\nTeapot,1.0"]);
  await expect.poll(report, { timeout: 30_000 }).toMatch(/Release 2,.*Checked against release 2/s);
});
