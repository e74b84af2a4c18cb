// What a list shows is what its address says, and each of its numbers leads to just that many rows.
import { afterAll, afterEach, describe, expect, it } from "vitest";
import { readWebFiles } from "../../build/feed/web-files.js";
import { launchBrowser, openPage, PHONE } from "../support/browser.js";
import { makeFeed } from "../support/feed.js";
import {
  click,
  enter,
  follow,
  followCounts,
  hostOnNginx,
  moveTo,
  shownText,
  staticHost,
  visit,
} from "../support/pages.js";
import { advisory, affected, cve, gang, incident } from "../support/records.js";

const day = (month, year = 2024) => new Date(Date.UTC(year, month % 12, 9)).toISOString();
const NAMES = [
  [affected("Acme", "Browser"), affected("Distro Project", "Distro Linux")],
  [affected("Acme", "Browser")],
  [affected("Acme", "Browser and Mailer"), affected("Bolt", "Router")],
  // The filter takes this for Bolt's too.
  [affected(null, "Bolt Switch")],
];
const records = {
  cve: Array.from({ length: 24 }, (_, index) =>
    cve(`CVE-2024-${1000 + index}`, {
      affected: NAMES[index % 4],
      severity: ["HIGH", "LOW", "CRITICAL"][index % 3],
      published_at: day(index % 3),
      ...(index < 12 && {
        kev: true,
        kev_details: { added: day(index % 2, 2025), due: null, ransomware: false, action: null },
      }),
    }),
  ),
  advisory: [advisory("GHSA-jfh8-c2jp-5v3q", { title: "Lookups run code" })],
  incident: [
    incident("incident-1", { victim: "ASMFC: Atlantic States", country: "FR", gang: "padlockbit" }),
    incident("incident-2", { victim: "Viva Gliders", country: "DE", gang: "lockjaw" }),
    incident("incident-3", { victim: "Viva", domain: "vivagliders.de", country: "DE", country_from: "domain" }),
    incident("incident-4", { victim: "Elsewhere", country: "IT" }),
  ],
  gang: [gang("lockjaw", { name: "LockJaw" })],
};

const browser = await launchBrowser();
const feed = await makeFeed(records, { webFiles: readWebFiles(), sample: true });
const { page, faults } = await openPage(browser, await staticHost(feed.paths.public));
const outcome = () => page.locator("#outcome").innerText();
const chips = () => page.locator(".chips .removable").allTextContents();
const search = (text) => enter(page, "Search everything", text);

afterAll(() => browser.close());
afterEach(() => expect(faults).toEqual([]));

describe("a count", () => {
  it.each([
    "cves",
    "cves?product=browser&severity=high",
    "cves?vendor=acme&kev=true",
    "cves?q=product:browsr+severity:low",
    "cves?until=2024-03-31T00:00:00Z&q=acme+OR+bolt",
    "incidents?country=Germany",
  ])("on %s leads to just that many rows", async (route) => {
    const followed = await followCounts(page, route);
    expect(followed.length).toBeGreaterThan(2);
    expect(followed.filter(({ shown, found }) => shown !== found)).toEqual([]);
  });

  it("of a name keeps the other filters", async () => {
    await moveTo(page, "cves?q=product:browsr+severity:low&kev=true");
    await click(page, "Acme Browser (3)");
    expect(await chips()).toEqual(["Remove Known exploited", "Remove Vendor: Acme", "Remove Product: Browser"]);
    expect(await page.getByLabel("Search vulnerabilities").inputValue()).toBe("severity:low");
  });

  it("has a second link that adds its value to the chosen one", async () => {
    await moveTo(page, "cves?severity=high");
    await click(page, "Add severity: LOW");
    expect(await outcome()).toBe("16 vulnerabilities");
  });

  it("says how many countries are guesses", async () => {
    expect(await moveTo(page, "incidents?country=DE")).toMatch(
      /guessed from the domain for 1 of these.*Germany \(guessed from the domain\).*Germany\s+1 guessed/s,
    );
  });
});

describe("a list's filters", () => {
  const vendor = page.getByLabel("Vendor", { exact: true });

  it("show nothing that is not in force", async () => {
    await moveTo(page, "cves?severity=high");
    for (const link of ["Known exploited 4", "Clear all"]) {
      await vendor.fill("bolt");
      await click(page, link);
      expect(await vendor.inputValue()).toBe("");
    }
    await vendor.fill("bolt");
    await enter(page, "Search vulnerabilities", "severity:low");
    expect([await vendor.inputValue(), await outcome()]).toEqual(["bolt", "4 vulnerabilities"]);
  });

  it("have one chip for a country, and take every value of a repeated parameter", async () => {
    await moveTo(page, "incidents?country=Germany,de&country=FR");
    expect(await chips()).toEqual(["Remove Country: Germany", "Remove Country: France"]);
    expect(await outcome()).toBe("3 leak claims");
    await click(page, "Remove Country: Germany");
    expect(await outcome()).toBe("1 leak claim");
  });

  it.each([
    ["cves?vendor=acme&vendor=bolt", /Nothing was searched.*"vendor" is given twice/s],
    ["cves?since=2024-03-02&until=2024-03-01", /Nothing was searched. To: "2024-03-01" is before “From”/],
    ["cves?since=2024-03-09&until=2024-03-09", /8 vulnerabilities/],
    ["gangs?q=lock", /1 gang\s+LockJaw/],
    ["cves?kev=true", /By month of listing as exploited. The most is 6, in January 2025/],
  ])("answer %s", async (route, expected) => expect(await moveTo(page, route)).toMatch(expected));
});

describe("the search box", () => {
  it.each([
    ["severity >= high", /^Search: severity >= high\s+Vulnerabilities 16/m],
    ["cvss ≥ 9", /Nothing was searched.*write "cvss>=9"/],
    ["product:browsr", /Near names, not included: Acme Browser \(18\)/],
    ["ASMFC: Atlantic States", /Leak claims\s+ASMFC: Atlantic States/],
    ["lock", /Ransomware gangs\s+LockJaw/],
  ])("answers %s", async (typed, expected) => {
    await moveTo(page, "trust");
    const text = await search(typed);
    expect(text).toMatch(expected);
    expect(text).not.toContain("not searched");
  });

  it.each([
    ["https://nvd.nist.gov/vuln/detail/CVE-2024-1003", "cves/CVE-2024-1003"],
    ["https://github.com/advisories/GHSA-jfh8-c2jp-5v3q", "advisories/GHSA-jfh8-c2jp-5v3q"],
  ])("opens the record at %s", async (typed, route) => {
    await moveTo(page, "trust");
    await search(typed);
    await page.waitForURL(`**/#/${route}`);
  });

  it("marks a claim that has a domain's name and not the domain", async () => {
    await moveTo(page, "incidents?domain=vivagliders.de");
    await click(page, "Search by name as well");
    expect(await outcome()).toBe("2 leak claims");
    expect(await page.locator(".rows li", { hasText: "Near match" }).locator(".name").allInnerTexts()).toEqual([
      "Viva Gliders",
    ]);
  });
});

it("a shared link works without the slash that ends the host's prefix", async () => {
  const url = await hostOnNginx(feed);
  const { page: shared } = await openPage(browser, url);
  await shared.goto(`${url.slice(0, -1)}#/incidents?country=FR`);
  expect(await shownText(shared)).toContain("1 leak claim");
});

it("a sample says so on every page", async () => {
  const routes = ["", "trust", "inventory", "cves", "search?q=acme", "cves/CVE-2024-1000", "cves/CVE-2000-0001", "x"];
  for (const route of routes) expect(await moveTo(page, route), route).toContain("This feed is a sample");
});

it("the first result is a few keys away, and the filters come after the results", async () => {
  await visit(page, "cves");
  const focused = page.locator(":focus");
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  let presses = 0;
  for (; presses < 10 && (await page.locator(".rows :focus").count()) === 0; presses++)
    await page.keyboard.press("Tab");
  expect(presses).toBeLessThan(10);
  await page.getByRole("button", { name: "Skip to the filters" }).press("Enter");
  expect(await focused.getAttribute("aria-label")).toBe("Filters");
});

it("a phone shows a result on its first screen, and a chart whole", async () => {
  const real = await makeFeed(records, { webFiles: readWebFiles() });
  const phone = await openPage(browser, await staticHost(real.paths.public), { viewport: PHONE, hasTouch: true });
  for (const route of ["cves?kev=true", "cves?product=browser", "search?q=acme", "cves"]) {
    await visit(phone.page, route);
    const { y, height } = await phone.page.locator(".rows .name").first().boundingBox();
    expect(y + height, route).toBeLessThan(PHONE.height - 100);
  }
  await phone.page.getByText("Chart by date").tap();
  await follow(phone.page, () => phone.page.getByRole("link", { name: "January 2024: 8" }).tap());
  expect(await phone.page.locator("#outcome").innerText()).toBe("8 vulnerabilities");
});
