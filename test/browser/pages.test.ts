// What must be the same on a server and on a static host.
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { afterAll, afterEach, describe, expect, it } from "vitest";
import { readWebFiles } from "../../build/feed/web-files.js";
import { DESKTOP, launchBrowser, listAxeFaults, openPage, PHONE, scrollsSideways, signUp } from "../support/browser.js";
import { mustRun } from "../support/cli.js";
import { tempFolder } from "../support/folders.js";
import { INVENTORY, MARKUP, PAGE_ROUTES, RECORD_ROUTES } from "../support/page-records.js";
import {
  click,
  enter,
  follow,
  hostOnNginx,
  makePagesFeed,
  moveTo,
  servePages,
  shownText,
  visit,
} from "../support/pages.js";

const browser = await launchBrowser();
const feed = await makePagesFeed();
const served = await openPage(browser, (await servePages(feed)).url);
await signUp(served.page, "reader");
const hosted = await openPage(browser, await hostOnNginx(feed));

afterAll(() => browser.close());

describe.each([
  ["serve", served],
  ["nginx, under a prefix", hosted],
])("on %s", (_, { page, faults }) => {
  const requests = [];
  page.context().on("request", (request) => requests.push(request));
  const card = (title) => page.locator(".card", { has: page.getByRole("heading", { name: title, exact: true }) });
  const names = (within = page) => within.locator(".rows .name").allInnerTexts();
  const outcome = () => page.locator("#outcome").innerText();
  const search = (text) => enter(page, "Search everything", text);
  const isInView = (locator) =>
    locator.evaluate(
      (element) => element.getBoundingClientRect().top >= 0 && element.getBoundingClientRect().bottom <= innerHeight,
    );

  afterEach(async () => {
    await page.setViewportSize(DESKTOP);
    requests.length = 0;
    expect(faults).toEqual([]);
  });

  describe("the front page", () => {
    it("says what is new in each stream, the exploited by the day of their listing", async () => {
      const text = await visit(page, "");
      for (const part of ["Verified in your browser", feed.pin, "The Exploited List", "CC-BY-4.0", "Licence text"])
        expect(text).toContain(part);
      expect((await names(card("Newest known to be exploited"))).slice(0, 2)).toEqual([
        "CVE-2019-1002",
        "CVE-2024-1000",
      ]);
      expect((await names(card("Newest vulnerabilities")))[0]).toBe("CVE-2024-1001");
      expect(text).toMatch(
        /Harbour Mills.*NightJar Crew.*Update the Gateway.*Harbour Mills Ltd.*Gateways under attack/s,
      );
    });

    it("loads at most 150 kB of script, gzipped", async () => {
      await visit(page, "");
      const paths = new Set(requests.flatMap((request) => /assets\/.*\.js$/.exec(request.url()) ?? []));
      expect([...paths]).toEqual(expect.arrayContaining(["assets/app.js", "assets/reading.js"]));
      const files = readWebFiles();
      expect([...paths].reduce((sum, path) => sum + gzipSync(files.get(path)).length, 0)).toBeLessThanOrEqual(150_000);
    });

    it("leaves out of that script no way of naming a victim", async () => {
      await visit(page, "incidents?q=The+Harbour+Mills+Company");
      expect(await names()).toEqual(["Harbour Mills"]);
    });

    it("charts the whole feed, and a bar leads to just its records", async () => {
      await moveTo(page, "");
      const labels = await card("Ransomware gangs' leak claims")
        .locator("ol a")
        .evaluateAll((bars) => bars.map((bar) => bar.ariaLabel));
      expect(labels.reduce((sum, label) => sum + Number(label.split(": ")[1]), 0)).toBe(1103);
      await click(page, "February 2024: 29");
      expect(await outcome()).toBe("29 leak claims");
      await moveTo(page, "");
      await click(page, "July 2024: 1");
      expect(await names()).toEqual(["CVE-2019-1002"]);
    });
  });

  describe("the search box", () => {
    it.each([
      [" cve–2024–1000 ", "Overflow in the Gateway login"],
      ["acme-sa:2024-1", "Update the Gateway"],
    ])("opens the record of %j, and Back skips the search", async (typed, title) => {
      await moveTo(page, "gangs");
      await search(typed);
      await page.getByRole("heading", { level: 1, name: title }).waitFor();
      await follow(page, () => page.goBack());
      expect(page.url()).toMatch(/#\/gangs$/);
    });

    it.each([
      ["gateway", /Products\s+Acme Gateway.*CVE-2024-1000.*Update the Gateway/s],
      ["Acme, Inc.", /Vulnerabilities of the vendor Acme\s+CVE-2024-1000/],
      ["Harbour Mills GmbH", /Leak claims\s+Harbour Mills.*Breach notices\s+Harbour Mills Ltd/s],
      [
        "hxxps://www.harbourmills[.]example/login",
        /Leak claims at harbourmills.example\s+Harbour Mills.*Harbour Mills Ltd.*No domain is known for 1,102/s,
      ],
      ["goatsucker", /another name of the gang NightJar Crew.*Old Foundry.*CVE-2024-1000/s],
      ["attack", /News\s+Gateways under attack/],
      ["severity:critical cvss>9", /Vulnerabilities\s+CVE-2024-1000/],
      ["CVE-2024-9999", /no record of CVE-2024-9999.*Advisories that name it\s+ACME-SA/s],
      ["severty:high", /Nothing was searched.*did you mean severity/s],
      ["zyzzyva", /Nothing found.*does not mean that you are safe/s],
    ])("finds what %j means", async (typed, expected) => {
      await moveTo(page, "trust");
      expect(await search(typed)).toMatch(expected);
    });
  });

  describe("a list", () => {
    it.each([
      ["cves?severity=low,Critical&kev=1&exploit=FALSE&sort=published&since=2024-06-29&limit=500", "1 vulnerability"],
      ["cves?sort=CVSS&page=2&limit=10&_=1", "Page 2 of 27"],
      ["cves?page=99", "past the end"],
      ["news?cve=cve-2024-1000", "1 news item"],
      ["incidents?gang=Night+Jar", "2 leak claims"],
      ["incidents?country=Germany&sector=Health++Care&domain=https://www.a.example/", "0 leak claims"],
      ["breaches?source=HIBP,sec&q=harbour", "1 breach notice"],
      ["products?vendor=acme", "2 products"],
      ["gangs?q=goatsucker", "1 gang"],
      ["cves?colour=red", "Nothing was searched"],
      ["incidents/incident-650?at=2022-09-18T00%3A00%3A00.000Z", "Victim 650"],
      ["gangs/Night Jar", "Harbour Mills"],
      ["advisories/..%2Frelease", "Not found"],
      ["constructor/%E0", "No such page"],
    ])("answers %s", async (route, expected) => {
      expect(await moveTo(page, route)).toContain(expected);
    });

    it("is narrowed by a click on a count, keeps its search, and is reordered at once", async () => {
      await moveTo(page, "cves");
      await enter(page, "Search vulnerabilities", "filler");
      await click(page, "Known exploited 86");
      await click(page, "High 43");
      expect(await outcome()).toBe("43 vulnerabilities");
      await follow(page, () => page.getByLabel("Order").selectOption("Highest CVSS"));
      expect((await names())[0]).toBe("CVE-2024-2201");
      await page.reload();
      await shownText(page);
      expect(await page.getByLabel("Search vulnerabilities").inputValue()).toBe("filler");
      await click(page, "Remove Known exploited");
      expect(await outcome()).toBe("129 vulnerabilities");
    });

    it("says how many records have no country", async () => {
      expect(await moveTo(page, "incidents")).toMatch(/No country is known for 1,102 of 1,103.*No sector is known/s);
      expect(await click(page, "Germany 1")).toMatch(/1 leak claim\s+No country is known for 1,102 leak claims/);
    });

    it("shows hints in place of a bare empty list", async () => {
      await moveTo(page, "cves?vendor=ACME");
      expect(await enter(page, "Product", "Gatway")).toMatch(
        /0 vulnerabilities.*No record uses this name.*Near names.*does not mean that you are safe/s,
      );
      expect(await click(page, "Acme Gateway (1)")).toMatch(/1 vulnerability.*Names matched.*CVE-2024-1000/s);
    });

    it("shows a query's error beside the form, and no rows", async () => {
      await moveTo(page, "cves");
      await enter(page, "Search vulnerabilities", "severty:high");
      expect(await page.getByRole("alert").innerText()).toMatch(/position 1.*did you mean severity/);
      expect(await names()).toEqual([]);
      expect(await page.locator("[aria-invalid]:focus").inputValue()).toBe("severty:high");
    });

    it("is at the same place after Back", async () => {
      await visit(page, "cves");
      const row = page.locator(".rows .name a").nth(35);
      await row.scrollIntoViewIfNeeded();
      const [top, name] = [await page.evaluate(() => scrollY), await row.innerText()];
      expect(top).toBeGreaterThan(1000);
      await follow(page, () => row.click());
      expect(await page.evaluate(() => scrollY)).toBe(0);
      await follow(page, () => page.goBack());
      expect(await page.evaluate(() => scrollY)).toBe(top);
      expect(await page.locator(":focus").innerText()).toBe(name);
    });

    it("brings its results into view on a phone", async () => {
      await page.setViewportSize(PHONE);
      await visit(page, "cves?kev=true");
      await enter(page, "Search vulnerabilities", "filler");
      expect(await isInView(page.locator(".rows .name").first())).toBe(true);
      await click(page, "Next");
      expect(await isInView(page.locator(".rows .name").first())).toBe(true);
    });
  });

  describe("a record's page", () => {
    it("leads with the fixes by product, then the evidence in plain words", async () => {
      const text = await moveTo(page, "cves/CVE-2024-1000");
      expect((await page.locator("main h2").allInnerTexts()).slice(0, 2)).toEqual(["What to do", "How urgent it is"]);
      expect(await card("What to do").innerText()).toMatch(
        /Acme Gateway\s+2.1\s+The CVE's issuer\s+Acme Relay\s+5.4\s+CISA.*Apply the update/s,
      );
      expect(text).toMatch(/Attackers have used it.*NightJar Crew.*works over the network, needs no account/s);
      expect(text).not.toMatch(/\b(?:cna|adp|nightjar)\b/);
    });

    it("folds 900 versions on a phone, and names no party by a UUID", async () => {
      await page.setViewportSize(PHONE);
      expect(await moveTo(page, "cves/CVE-2019-1002")).not.toMatch(/f23511db|12\.4\.899/);
      expect(await page.evaluate(() => document.body.scrollHeight)).toBeLessThan(2500);
      await page.getByRole("button", { name: "Show all 900" }).click();
      await page.getByText("12.4.899").waitFor();
    });

    it("does not pass off a day of listing as one of publication", async () => {
      expect(await moveTo(page, "cves/CVE-2021-1003")).toMatch(
        /listed as exploited on 2023-05-27.*Published\s+Not known/s,
      );
    });

    it("sets an advisory's Markdown, and marks a CVE that the feed lacks", async () => {
      const text = await moveTo(page, "advisories/ACME-SA:2024-1");
      expect(text).toContain("It is serious: see login() and the notes.");
      expect(text).not.toMatch(/##|```/);
      expect(await page.locator(".markdown li").allInnerTexts()).toEqual(["one", "two"]);
      expect(text).toMatch(/Not in this feed: CVE-2024-9999/);
      expect(await page.getByRole("link", { name: "CVE-2024-9999" }).count()).toBe(0);
    });

    it("links on to news, a gang, a claim and a notice, each by its name", async () => {
      await moveTo(page, "cves/CVE-2024-1000");
      await click(page, "Gateways under attack");
      await click(page, "CVE-2024-1000");
      await click(page, "NightJar Crew");
      expect(await click(page, "Harbour Mills")).toMatch(
        /Unconfirmed claim.*only the gang's word.*Sector\s+Not stated.*Leak Tracker/s,
      );
      expect(await click(page, "Harbour Mills Ltd")).toMatch(/Have I Been Pwned.*1,200/s);
    });

    it("of an old claim is there after a reload", async () => {
      await moveTo(page, "gangs/nightjar");
      await click(page, "Old Foundry");
      await page.reload();
      expect(await shownText(page)).toMatch(/Old Foundry.*only the gang's word/s);
    });

    it("keeps markup as text, and links only to http(s)", async () => {
      for (const route of RECORD_ROUTES) {
        expect(await moveTo(page, route), route).toContain(MARKUP);
        expect(await page.locator("main img, main script, a[href^=javascript]").count(), route).toBe(0);
      }
      await expect(page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>"))).rejects.toThrow(
        /TrustedHTML/,
      );
    });
  });

  describe("Check my inventory", () => {
    const choose = (name, text) =>
      page
        .locator("input[type=file]")
        .setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(text, "latin1") });
    const plan = () => card("The patch plan").innerText();

    async function download(name) {
      const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("button", { name }).click()]);
      return readFileSync(await file.path(), "utf8");
    }

    it("gives the plan and findings of match for a dropped file, and keeps them across Back", async () => {
      await visit(page, "inventory");
      const dataTransfer = await page.evaluateHandle((text) => {
        const dropped = new DataTransfer();
        dropped.items.add(new File([text], "assets.csv"));
        return dropped;
      }, INVENTORY);
      await page.locator(".drop").dispatchEvent("drop", { dataTransfer });
      expect(await plan()).toMatch(/Acme Gateway 2.0.3\s+fw-1\s+Critical\s+2.1\s+1 1 exploited/);
      expect(await shownText(page)).toMatch(/does not show that they are safe.*Teapot.*No finding.*Relay 6.0/s);

      const folder = tempFolder({ "assets.csv": INVENTORY });
      const expected = JSON.parse(await mustRun(folder, ["-C", feed.folder, "match", "assets.csv", "--json"]));
      expect(JSON.parse(await download("JSON"))).toMatchObject({ plan: expected.plan, findings: expected.findings });
      expect(await download("Download the report")).toMatch(/<h1>Patch plan.*CVE-2024-1000/s);

      await page.locator(".finding-group summary").click();
      await click(page, "CVE-2024-1000");
      expect(await follow(page, () => page.goBack())).toMatch(/The patch plan.*CVE-2024-1000/s);
    });

    it("shows what the feed does not cover", async () => {
      await visit(page, "inventory");
      await choose(
        "Gemfile.lock",
        "GEM\n  remote: https://rubygems.org/\n  specs:\n    rack (2.0.0)\n    rake (1.0.0)\n",
      );
      expect(await card("Unchecked").innerText()).toContain("Gemfile.lock (2 items): the feed does not cover gem");
      expect(await page.locator(".figures").innerText()).toMatch(/2\s+that could not be checked/);
    });

    it("asks the host for the same files, whatever it is given", async () => {
      async function listRequests(check) {
        await visit(page, "inventory");
        requests.length = 0;
        await check();
        await plan();
        return requests.map((request) => `${request.method()} ${request.url()}`).sort();
      }
      const pasted = await listRequests(async () => {
        await page.getByLabel("Or paste rows").fill(INVENTORY.replaceAll(",", "\t"));
        await page.getByRole("button", { name: "Check these rows" }).click();
      });
      const lock = { lockfileVersion: 3, packages: { "node_modules/left-pad": { version: "1.3.0" } } };
      const sbom = {
        bomFormat: "CycloneDX",
        specVersion: "1.5",
        components: [{ name: "zlib", version: "1", purl: "pkg:pypi/zlib@1" }],
      };
      expect(await listRequests(() => choose("package-lock.json", JSON.stringify(lock)))).toEqual(pasted);
      expect(await listRequests(() => choose("bom.json", JSON.stringify(sbom)))).toEqual(pasted);
      expect(pasted.filter((line) => /^GET .*\/index\/\w{64}$/.test(line)).length).toBeGreaterThan(1);
      expect(pasted.filter((line) => !line.startsWith("GET ") || line.includes("?"))).toEqual([]);
    });

    it("says why a file is refused, and reads it with an option", async () => {
      await visit(page, "inventory");
      await choose("stock.csv", INVENTORY.replace("fw-1", "köln-1"));
      expect(await page.getByRole("alert").innerText()).toMatch(/Nothing has been checked.*stock.csv.*not UTF-8/s);
      await page.getByLabel("Encoding").selectOption("windows-1252");
      await page.getByRole("button", { name: "Check again" }).click();
      expect(await plan()).toContain("köln-1");
    });

    it("checks a second inventory without fetching the tables again", async () => {
      await visit(page, "inventory");
      await choose("first.csv", INVENTORY);
      await page.getByRole("button", { name: "Check another" }).click();
      requests.length = 0;
      await choose("second.csv", INVENTORY.replace("2.0.3", "2.1"));
      expect(await plan()).toMatch(/No finding is sure.*does not show that the items are safe/s);
      // Only the roots are read again, with the release.
      expect(requests.filter((request) => /\/index\/\w{64}$/.test(request.url()))).toHaveLength(3);
    });

    it("shows its progress, and can be cancelled", async () => {
      await visit(page, "inventory");
      await page.context().route(/\/index\/\w{64}$/, () => {}, { times: 1 });
      await choose("assets.csv", INVENTORY);
      await page.getByRole("progressbar").waitFor();
      await page.getByRole("button", { name: "Cancel" }).click();
      await page.getByText("Drop files here").waitFor();
      await page.context().unroute(/\/index\/\w{64}$/);
    });
  });

  it("is usable by keyboard", async () => {
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await visit(page, "incidents");
    await press("Tab", "Enter");
    expect(await page.locator(":focus").getAttribute("id")).toBe("main");
    await page.getByRole("link", { name: "June 2024: 31" }).focus();
    await follow(page, () => press("ArrowLeft", "Enter"));
    expect(await page.locator("#outcome:focus").innerText()).toBe("31 leak claims");
    await follow(page, () => press("/", "o", "l", "d", "Enter"));
    await page.getByRole("link", { name: "Old Foundry" }).focus();
    await follow(page, () => press("Enter"));
    expect(await page.locator("h1:focus").innerText()).toBe("Old Foundry");
    expect(await page.locator("[aria-current=page]").innerText()).toBe("Leak claims");
  });

  // The two hosts show the same markup, so each takes one of the looks.
  const [viewport, colorScheme] = page === served.page ? [DESKTOP, "light"] : [PHONE, "dark"];

  it(`fits ${viewport.width} pixels, and has no fault that axe-core finds, in ${colorScheme}`, async () => {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await visit(page, "");
    async function inspect(name) {
      expect.soft(await listAxeFaults(page), name).toEqual([]);
      expect.soft(await scrollsSideways(page), name).toBe(false);
    }
    for (const route of PAGE_ROUTES) {
      await moveTo(page, route);
      await inspect(route);
    }
    await moveTo(page, "inventory");
    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from(INVENTORY) });
    await page.locator(".finding-group summary").click();
    await page.getByRole("link", { name: "CVE-2024-1000" }).waitFor();
    await inspect("the report");
  });
});
