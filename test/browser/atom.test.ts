import { parseAtomFeed } from "feedsmith";
import { afterAll, expect, it } from "vitest";
import { launchBrowser, openPage } from "../support/browser.js";
import { makePagesFeed, shownText, staticHost, visit } from "../support/pages.js";

const browser = await launchBrowser();
afterAll(() => browser.close());

const site = await staticHost((await makePagesFeed()).paths.public);
const { page } = await openPage(browser, site);
const listLinks = (selector) => page.locator(selector).evaluateAll((links) => links.map(({ href }) => href));

it("offers feeds whose entries lead back to their records, under a sub-path", async () => {
  await visit(page, "");
  const feeds = await listLinks('link[rel=alternate][type="application/atom+xml"]');
  expect(feeds).toHaveLength(6);
  for (const feed of feeds) {
    const [{ title, links }] = parseAtomFeed(await (await fetch(feed)).text()).entries;
    await page.goto(new URL(links[0].href, feed).href);
    await shownText(page);
    expect(title.value).toContain((await page.locator("h1").innerText()).split(" ")[0]);
  }
});

it.each([
  ["cves?page=2", ["cves"]],
  ["cves?kev=true", ["cves-kev-added"]],
  ["cves?severity=critical", ["cves-critical"]],
  ["advisories", ["advisories"]],
  ["cves?vendor=acme", []],
])("links %s to the feeds %j", async (route, names) => {
  await visit(page, route);
  expect(await listLinks('main a:text("Atom feed")')).toEqual(names.map((name) => `${site}pages/${name}/atom.xml`));
});
