import { afterAll, expect, it } from "vitest";
import { feedPaths } from "../../build/disk/paths.js";
import { launchBrowser, openPage } from "../support/browser.js";
import { WHOLE_FEED } from "../support/imported.js";
import { followCounts, staticHost } from "../support/pages.js";

const browser = await launchBrowser();
const { page, faults } = await openPage(browser, await staticHost(feedPaths(WHOLE_FEED.folder).public));
afterAll(() => browser.close());

it.each([
  "cves",
  "cves?product=chrome&since=2024-01-01",
  "cves?vendor=apache",
  "cves?kev=true&severity=critical",
  "cves?q=product:fortos+cvss>=7",
  "cves?q=xss+OR+csrf&since=2024-02-10&until=2024-06-30T12:00:00Z",
  "incidents?country=Germany,FR&since=2024-06-01",
  "incidents?gang=Black+Basta&until=2023-03-15",
  "breaches?source=hibp",
  "advisories?q=siemens",
])("every count and bar on %s leads to just that many rows", async (route) => {
  const followed = await followCounts(page, route);
  expect(followed.length).toBeGreaterThan(2);
  expect(followed.filter(({ shown, found }) => shown !== found)).toEqual([]);
  expect(faults).toEqual([]);
});
