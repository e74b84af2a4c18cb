// What only a server has: sign-in, quotas, and signed replies.
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { readWebFiles } from "../../build/feed/web-files.js";
import { launchBrowser, listAxeFaults, openPage, signUp } from "../support/browser.js";
import { makeFeed } from "../support/feed.js";
import { INVENTORY } from "../support/page-records.js";
import { click, follow, makePagesFeed, moveTo, servePages, shownText, visit } from "../support/pages.js";
import { cve } from "../support/records.js";

const browser = await launchBrowser();
const feed = await makePagesFeed();
const server = await servePages(feed);
const { page, faults } = await openPage(browser, server.url);
const counted = [];
page.context().on("request", (request) => request.url().includes("/account/intel/") && counted.push(request.url()));

beforeAll(() => signUp(page, "reader"));
afterAll(() => browser.close());
afterEach(() => {
  counted.length = 0;
  expect(faults).toEqual([]);
});

const answerOnce = (address, reply) => page.context().route(address, (route) => route.fulfill(reply), { times: 1 });
const BAD_GATEWAY = { status: 502, contentType: "text/html", body: "<h1>Bad Gateway</h1>" };

describe("the pages under serve", () => {
  it("show a stranger no record, and lead back to the shared link after sign-up", async () => {
    const stranger = await openPage(browser, server.url);
    for (const route of ["", "inventory", "cves/CVE-2024-1000", "cves?q=gateway+login&kev=true"]) {
      const text = await moveTo(stranger.page, route);
      expect(text).toContain("Sign in to browse");
      expect(text).toContain(feed.pin);
      expect(text).not.toMatch(/CVE-2024|Gateway|Verified/);
    }
    expect(await listAxeFaults(stranger.page)).toEqual([]);
    const shared = stranger.page.url();
    await stranger.page.getByRole("link", { name: "Create an account" }).click();
    await stranger.page.getByLabel("Name or e-mail address").fill("stranger");
    await stranger.page.getByLabel("Password", { exact: true }).fill("plum kettle orbit");
    await stranger.page.getByRole("button", { name: "Create account" }).click();
    await stranger.page.waitForURL(shared);
    expect(await shownText(stranger.page)).toMatch(/1 vulnerability.*Gateway login/s);
    expect(stranger.faults).toEqual([]);
  });

  it("refuse the answer to another search", async () => {
    const { body } = await server.get("cves?q=nothing");
    await answerOnce("**/intel/cves?q=gateway", { body });
    const text = await visit(page, "cves?q=gateway");
    expect(text).toContain("failed verification");
    expect(text).not.toMatch(/Verified in your browser|0 vulnerabilities/);
    expect(await listAxeFaults(page)).toEqual([]);
  });

  it("ask nothing twice, so that Back costs no quota", async () => {
    await visit(page, "");
    expect(counted.length).toBeLessThanOrEqual(12);
    await click(page, "CVE-2024-1000");
    await follow(page, () => page.goBack());
    expect(counted.length).toBeLessThanOrEqual(14);
    expect(new Set(counted).size).toBe(counted.length);
  });

  it("lose only the part that fails, say why, and try again", async () => {
    await answerOnce("**/intel/news?*", BAD_GATEWAY);
    expect(await visit(page, "cves/CVE-2024-1000")).toMatch(
      /could not be loaded.*What to do.*In the news\s+Not shown/s,
    );
    await page.getByRole("button", { name: "Try again" }).click();
    await page.getByRole("link", { name: "Gateways under attack" }).waitFor();
  });

  it("do not take a failing proxy for a static host", async () => {
    await answerOnce("**/account/session", BAD_GATEWAY);
    const text = await visit(page, "cves");
    expect(text).toContain("could not be loaded");
    expect(await page.getByRole("alert").textContent()).toContain("answered 502");
    expect(text).not.toContain("x-api-key");
    expect(await listAxeFaults(page)).toEqual([]);
  });

  it("say when the account's limit is reached", async () => {
    await answerOnce("**/intel/gangs", {
      status: 429,
      json: { error: { code: "rate_limited", message: "try again in 9 seconds" } },
    });
    expect(await visit(page, "gangs")).toMatch(/reached its limit.*9 seconds/s);
  });

  it("do not call a server's “not found” proved", async () => {
    expect(await visit(page, "cves/CVE-2024-9999")).toMatch(/Not found.*not signed.*no sign of safety/s);
  });

  it("do not take an error of the server for “not found”", async () => {
    await answerOnce("**/cves/CVE-2024-1000", { status: 500, json: { error: { code: "not_found", message: "none" } } });
    expect(await visit(page, "cves/CVE-2024-1000")).not.toMatch(/Not found|Verified/);
  });

  it("name the release that the replies come from", async () => {
    const moving = await makeFeed({ cve: [cve("CVE-2024-1000")] }, { webFiles: readWebFiles() });
    const other = await servePages(moving);
    const reader = await openPage(browser, other.url);
    await signUp(reader.page, "reader");
    expect(await visit(reader.page, "news")).toContain("Release 1");
    await moving.release({ cve: [cve("CVE-2024-1000", { title: "Changed since" })] }, { webFiles: readWebFiles() });
    await expect.poll(async () => (await other.data("release", "release")).number, { timeout: 30_000 }).toBe(2);
    expect(await moveTo(reader.page, "cves")).toMatch(/Release 2.*Changed since/s);
  });

  it("offer to sign in when the session ends during a check, and go on once another tab has", async () => {
    const { page: tab } = await openPage(browser, server.url);
    await signUp(tab, "checker");
    await visit(tab, "inventory");
    await tab.context().clearCookies();
    await tab
      .locator("input[type=file]")
      .setInputFiles({ name: "a.csv", mimeType: "text/csv", buffer: Buffer.from(INVENTORY) });
    await tab.getByRole("heading", { name: "Sign in to browse" }).waitFor();
    await signUp(await tab.context().newPage(), "checker-again");
    await tab.evaluate(() => dispatchEvent(new Event("focus")));
    await tab.getByRole("heading", { name: "The patch plan" }).waitFor();
  });

  it("lead back to a shared link from a form that another tab has outdated", async () => {
    const { page: tab } = await openPage(browser, server.url);
    await visit(tab, "cves/CVE-2024-1000");
    const shared = tab.url();
    await tab.getByRole("link", { name: "Sign in" }).first().click();
    await tab.getByLabel("Name or e-mail address").fill("two-tabs");
    await tab.getByLabel("Password", { exact: true }).fill("plum kettle orbit");
    await signUp(await tab.context().newPage(), "two-tabs");
    await tab.getByRole("button", { name: "Sign in" }).click();
    await tab.waitForURL(shared, { timeout: 10_000 });
  });

  it("go back to the invitation when the session ends", async () => {
    await visit(page, "gangs");
    await page.context().clearCookies();
    expect(await click(page, "NightJar Crew")).toContain("Sign in to browse");
  });
});
