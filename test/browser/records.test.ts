import { afterAll, afterEach, describe, expect, it } from "vitest";
import { readWebFiles } from "../../build/feed/web-files.js";
import { DESKTOP, launchBrowser, listAxeFaults, openPage, PHONE, scrollsSideways } from "../support/browser.js";
import { makeFeed } from "../support/feed.js";
import { makeEntry } from "../support/match.js";
import { click, follow, moveTo, staticHost } from "../support/pages.js";
import { advisory, affected, breach, cve, lifecycle } from "../support/records.js";

const LISTED = "2023-06-13T00:00:00.000Z";
const ids = (first, length) => Array.from({ length }, (_, index) => `CVE-2022-${first + index}`);
const assessed = (status, basis) => ({ patch_assessment: { status, basis, fixed_versions: [], urls: [] } });
const alpine = (release, fix) =>
  affected(null, "tlslib", { purl: `pkg:apk/alpine/tlslib?distro=alpine-${release}`, source: "osv", fixed_in: [fix] });
const LONG_VERSION = "10.0.19044.4046-rc.1";

const feed = await makeFeed(
  {
    cve: [
      cve("CVE-2024-1000", {
        affected: [
          makeEntry("Acme Software Ltd / Acme Mesh Driver", ">=3.4 <4.1", { fixed_in: ["4.1"] }),
          makeEntry("Acme Software Ltd / Mesh Driver LTS", `<${LONG_VERSION}`, { fixed_in: [LONG_VERSION] }),
          makeEntry("acme / mesh_driver_firmware", ">=3.4 <4.1", { source: "adp" }),
          makeEntry("acmeproject / meshdriver2", "<=3.4", { source: "nvd" }),
          affected("Acme", "Graphics Stack", { source: "kev" }),
        ],
        ...assessed("available", "fixed versions"),
      }),
      cve("CVE-2023-1001", {
        kev: true,
        kev_details: { added: LISTED, due: null, ransomware: false, action: null },
        published_at: LISTED,
        sources: ["kev"],
        ...assessed("unknown", "CISA says that the product could be end-of-life"),
      }),
      cve("CVE-2024-1003", {
        affected: [
          makeEntry("bob / loader", "2.3.6", { source: "adp", fixed_in: ["2.3.7"] }),
          makeEntry("bob / loader", "<2.3.7", { source: "GHSA-1", purl: "pkg:npm/loader", fixed_in: ["2.3.7"] }),
        ],
        ...assessed("available", "fixed versions"),
      }),
      cve("CVE-2023-1002", assessed("none", "the product is no longer supported")),
      ...ids(2000, 30).map((id) => cve(id, { title: `Flaw ${id}` })),
    ],
    advisory: [
      advisory("ALPINE-CVE-2023-1", {
        affected: [
          alpine("3.16", "1.1.1t-r0"),
          alpine("3.17", "3.0.8-r0"),
          { ...alpine("3.15"), fixed_in: [] },
          affected(null, "tlslib", { source: "osv" }),
        ],
      }),
      advisory("MAL-2024-1", {
        affected: [affected(null, "chalky", { purl: "pkg:npm/chalky", versionRange: "5.6.1" })],
      }),
      advisory("ICS-1", {
        cves: [...ids(1000, 40), ...ids(2000, 30)],
        affected: [
          makeEntry("Bolt / Panel", "<2.0", { source: "csaf", fixed_in: ["2.0"], cves: ["CVE-2022-2000"] }),
          makeEntry("Bolt / Panel", "<3.0", { source: "csaf", fixed_in: ["3.0"], cves: ["CVE-2022-2001"] }),
        ],
      }),
    ],
    lifecycle: [
      lifecycle("mesh", [{ name: "5" }, { name: "4", ends: "2999-01-01" }, { name: "3", ends: "2020-01-31" }], {
        name: "Mesh",
        cpes: ["cpe:2.3:a:acme:mesh_driver"],
      }),
    ],
    breach: [breach("guessed", { domain: "shop.example.de", country: "DE", country_from: "domain" })],
  },
  { webFiles: readWebFiles() },
);
const browser = await launchBrowser();
const { page, faults } = await openPage(browser, await staticHost(feed.paths.public));
const card = (title) => page.locator(".card", { has: page.getByRole("heading", { name: title, exact: true }) });
const rows = async (title) =>
  (await card(title).locator("tbody tr").allInnerTexts()).map((row) => row.replace(/\s+/g, " "));

afterAll(() => browser.close());
afterEach(async () => {
  expect(await listAxeFaults(page)).toEqual([]);
  await page.setViewportSize(DESKTOP);
  expect(faults).toEqual([]);
});

describe("a vulnerability's page", () => {
  it("has one row for each product, with what each source says of it", async () => {
    expect(await moveTo(page, "cves/CVE-2024-1000")).not.toContain("No fixed version");
    expect(await rows("What to do")).toHaveLength(2);
    expect(await rows("Affected versions")).toEqual([
      expect.stringMatching(
        /^Acme Mesh Driver Also named .* from 3.4, before 4.1 The CVE's issuer · CISA up to 3.4 NVD$/,
      ),
      expect.stringContaining("Mesh Driver LTS"),
    ]);
    expect(await card("Affected versions").innerText()).toContain("exploited list names Acme Graphics Stack");
  });

  it("gives a fix that only an advisory names, on that advisory's word", async () => {
    await moveTo(page, "cves/CVE-2024-1003");
    expect(await rows("What to do")).toEqual(["bob loader pkg:npm/loader 2.3.7 GHSA-1"]);
  });

  it("speaks only for this feed where it has nothing but a listing", async () => {
    const text = await moveTo(page, "cves/CVE-2023-1001");
    expect(text).toMatch(/this feed knows of no fix\.\s+CISA says that the product could be end-of-life\./);
    expect(text).toMatch(/This feed has no rating.*Published\s+Not known/s);
  });

  it("does not take the end of support for the want of a fix", async () => {
    const text = await moveTo(page, "cves/CVE-2023-1002");
    expect(text).toContain("The product is no longer supported.");
    expect(text).not.toMatch(/There is no fix|Replace/);
  });

  it("breaks no version across lines on a phone", async () => {
    await page.setViewportSize(PHONE);
    await moveTo(page, "cves/CVE-2024-1000");
    const lines = await page.getByText(LONG_VERSION).evaluateAll((all) =>
      all.map((element) => {
        const range = document.createRange();
        range.selectNodeContents(element);
        return new Set([...range.getClientRects()].map(({ top }) => top)).size;
      }),
    );
    expect(lines).toEqual([1, 1]);
    expect(await scrollsSideways(page)).toBe(false);
  });
});

describe("an advisory's page", () => {
  it("names the distribution of each fix", async () => {
    await moveTo(page, "advisories/ALPINE-CVE-2023-1");
    expect(await rows("What to do")).toEqual(["tlslib Alpine 3.16 1.1.1t-r0 OSV", "tlslib Alpine 3.17 3.0.8-r0 OSV"]);
    expect(await page.locator(".unfixed").innerText()).toBe("No fixed version is named for tlslib on Alpine 3.15");
  });

  it("says plainly that a malware report is one", async () => {
    const text = await moveTo(page, "advisories/MAL-2024-1");
    expect(text).toMatch(/Malware.*This is malware.*Remove it, and change every password.*chalky.*5\.6\.1/s);
    expect(text).not.toContain("Not rated");
  });

  it("says which CVEs each statement is for", async () => {
    await moveTo(page, "advisories/ICS-1");
    for (const title of ["What to do", "Affected versions"])
      expect(await rows(title)).toEqual([expect.stringMatching(/2\.0 .*for CVE-2022-2000 .*3\.0 .*for CVE-2022-2001/)]);
  });

  it("puts first the CVEs that can be opened, and keeps the place among them", async () => {
    await moveTo(page, "advisories/ICS-1");
    expect(await card("Vulnerabilities").innerText()).toMatch(/CVE-2022-2000.*Not in this feed: CVE-2022-1000/s);
    await page.getByRole("button", { name: "Show all 30" }).click();
    await page.getByRole("link", { name: "CVE-2022-2025" }).scrollIntoViewIfNeeded();
    const top = await page.evaluate(() => scrollY);
    await click(page, "CVE-2022-2025");
    await follow(page, () => page.goBack());
    expect(await page.evaluate(() => scrollY)).toBe(top);
    expect(await page.locator(":focus").innerText()).toBe("CVE-2022-2025");
  });
});

it("a breach's page calls a guessed country a guess", async () => {
  expect(await moveTo(page, "breaches/guessed")).toMatch(/Country\s+Germany \(guessed from the domain\)/);
});

it("a product's list shows its own life cycle alone, which has a page", async () => {
  expect(await moveTo(page, "cves?vendor=Bolt&product=Mesh+Driver")).not.toContain("Life cycle");
  expect(await moveTo(page, "cves?vendor=Acme+Software+Ltd&product=Acme+Mesh+Driver")).toContain(
    "Supported: 5, 4 until 2999-01-01. The newest that has ended is 3.",
  );
  expect(await click(page, "Life cycle of Mesh")).toMatch(/5\s+No date yet\s+4\s+2999-01-01\s+3\s+2020-01-31 Ended/);
});
