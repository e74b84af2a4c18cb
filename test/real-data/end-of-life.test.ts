import { expect, it } from "vitest";
import { endoflife } from "../../build/sources/endoflife.js";
import { makeCatalogue } from "../support/catalogue.js";
import { realData } from "../support/folders.js";
import { importFeed } from "../support/import.js";
import { matchNow } from "../support/match.js";

async function read(file) {
  const feed = importFeed();
  await feed.run(endoflife, [realData(`end-of-life/${file}`)]);
  expect(feed.warnings).toEqual([]);
  return feed.lines(endoflife);
}

const lifecycles = await read("products-full.REBUILT.json.gz");
const catalogue = await makeCatalogue({ lifecycle: lifecycles });
const listEnded = (items, from = catalogue) => matchNow(from, items, { now: Date.parse("2026-09-01") }).end_of_life;

it("reads every product and cycle, and a real reply", async () => {
  expect([lifecycles.length, lifecycles.flatMap(({ cycles }) => cycles).length]).toEqual([464, 8351]);
  expect(await read("api-v1-full.excerpt.json")).toHaveLength(2);
});

it.each([
  ["Microsoft", "Windows", "10.0.19045.5247", "10-22h2", "2025-10-14"],
  ["Microsoft", "Windows 11 Pro", "10.0.22631.4602", "11-23h2-w", "2025-11-11"],
  ["Microsoft", "Windows Server", "6.3.9600", "2012-r2", "2023-10-10"],
  ["Microsoft", "SQL Server", "13.0.5026.0", "13.0-sp2", "2022-10-11"],
  ["Microsoft", "Exchange Server", "Version 15.1 (Build 2507.6)", "2016", "2025-10-14"],
  ["Microsoft", "Office", "14.0.6029.1000", "2010", "2020-10-13"],
  ["Canonical", "Ubuntu", "20.04.6 LTS", "20.04", "2025-05-31"],
  ["Oracle", "JDK", "1.8.0_401", "8", "2022-03-31"],
  [null, "Node.js", "v20.20.2", "20", "2026-04-30"],
  ["Fortinet", "FortiOS", "v7.0.12,build0523", "7.0", "2025-09-30"],
  [null, "Windows Server 2008 R2", null, "2008-r2-sp1", "2020-01-14"],
  [null, "Windows 2008 R2 Standard", null, "2008-r2-sp1", "2020-01-14"],
  ["F5", "BIG-IP", "14.1.2", "14.1", "2023-12-31"],
  ["Atlassian", "Confluence Data Center", "8.5.3", "8.5", "2025-12-15"],
])("%s %s %s is in %s, which ended on %s", (vendor, product, version, cycle, ends) => {
  expect(listEnded([{ vendor, product, version }])).toMatchObject([{ status: "ended", cycle, ends }]);
});

it.each([
  ["Windows 11", "10.0.22631.4602"],
  ["Exchange Server", "15.2.1748.10"],
  ["Microsoft Office", "16.0.17928.20114"],
])("does not guess the edition of %s %s", (product, version) => {
  expect(listEnded([{ product, version }])).toMatchObject([{ status: "unknown", cycle: null, ends: null }]);
});

it.each([
  ["Microsoft SQL Server 2012 Native Client", "11.4.7001.0"],
  ["Microsoft Office 365 ProPlus", "16.0.17928.20114"],
  ["OpenJDK", "1.8.0_401"],
  ["QT Lite 4.1.0", "4.1.0"],
  ["Notepad++", "1.0.0.0"],
])("says nothing of %s %s", (product, version) => {
  expect(listEnded([{ product, version }])).toEqual([]);
});

it("finds over 90% of the cycles from their latest version, under each of their CPEs and purls", async () => {
  // Only what has ended is reported, so each cycle is given a past day of its own.
  const end = (cycle, index) => ({ ...cycle, ends: `${1000 + index}-01-01` });
  const ended = lifecycles.map((lifecycle) => ({ ...lifecycle, cycles: lifecycle.cycles.map(end) }));
  const cases = ended.flatMap(({ id, cpes, purls, cycles }) => {
    const names = [...cpes.map((cpe) => ({ cpe })), ...purls.map((purl) => ({ purl }))];
    return cycles.flatMap(({ name, latest }) => (latest && names.length > 0 ? { id, name, latest, names } : []));
  });
  const items = cases.flatMap(({ names, latest }, index) =>
    names.map((name, at) => ({ ...name, version: latest, name: `${index}/${at}` })),
  );
  const entries = listEnded(items, await makeCatalogue({ lifecycle: ended }));
  const told = new Map(
    entries.flatMap(({ hosts, lifecycle, cycle }) => hosts.map((host) => [host, `${lifecycle} ${cycle}`])),
  );
  const found = cases.filter(({ id, name, names }, index) =>
    names.every((_, at) => told.get(`${index}/${at}`) === `${id} ${name}`),
  );
  expect(found.length / cases.length).toBeGreaterThan(0.9);
});
