import { expect, it } from "vitest";
import { sealfeed } from "../../support/cli-in-process.js";
import { makeFeed } from "../../support/feed.js";
import { tempFolder } from "../../support/folders.js";
import { makeEntry, makeRecords } from "../../support/match.js";
import { connectMcp, NEWEST_REVISION, spawnMcp } from "../../support/mcp.js";
import { SERVED_RECORDS } from "../../support/served-records.js";
import { serveFeed } from "../../support/server.js";

const flaws = makeRecords([
  { entries: [makeEntry("Acme / Gate", "<2.5", { fixed_in: ["2.5"] })], kev: true },
  { entries: [makeEntry("Acme / Gate", null)] },
]);
const RECORDS = { ...SERVED_RECORDS, cve: [...SERVED_RECORDS.cve, ...flaws] };

it("serves the tools of HTTP over stdio, with match_inventory, and follows the feed's releases", async () => {
  const feed = await makeFeed(RECORDS);
  const local = await spawnMcp(["-C", feed.folder, "mcp"], {}, NEWEST_REVISION);
  const served = await connectMcp(await serveFeed(feed.paths));
  const describeInputs = ({ tools }) => tools.map(({ name, inputSchema }) => ({ name, inputSchema }));
  expect(describeInputs(local)).toMatchObject([...describeInputs(served), { name: "match_inventory" }]);
  expect(Buffer.byteLength(JSON.stringify({ tools: local.tools }))).toBeLessThan(15_000);

  for (const [name, given] of [
    ["search_cves", { vendor: "fortinet", severity: ["high"] }],
    ["get_cve", { id: "acme-sa:2024-01" }],
    ["search_cves", { by: "year", sort: "cvss", page: 1 }],
    ["get_gang", { slug: "LockBit" }],
    ["list_ransomware_incidents", { country: "TR" }],
  ]) {
    expect({ ...(await local.data(name, given)), release: 0 }).toEqual({
      ...(await served.data(name, given)),
      release: 0,
    });
  }
  expect(await local.call("search_cves", { vendr: "acme" })).toMatchObject(
    await served.call("search_cves", { vendr: "acme" }),
  );

  const gate = (version) => ({ vendor: "Acme", product: "Gate", version, purl: null });
  expect(await local.data("match_inventory", { items: [gate("2.4"), gate("2.5"), { product: "Gaet" }] })).toMatchObject(
    {
      plan: [{ product: "Acme Gate", version: "2.4", upgrade_to: "2.5", closes_exploited: 1 }],
      recognised: [
        { item: "Acme Gate 2.4", affected: 1, unknown: 1 },
        { item: "Acme Gate 2.5", affected: 0, unknown: 1 },
      ],
      unrecognised: [{ item: "Gaet" }],
    },
  );
  expect(await local.data("match_inventory", { items: [gate("2.5")], explain: flaws[0].id })).toMatchObject({
    explanation: { items: [{ verdict: "clear", name: "Acme / Gate", range: "<2.5" }] },
  });
  // As a number, 2.10 would have become 2.1.
  await expect(local.data("match_inventory", { items: [gate(2.1)] })).rejects.toThrow("items.0.version");

  await feed.release(RECORDS, { expires_at: "2020-01-01T00:00:00.000Z" });
  expect(await local.data("search_gangs")).toMatchObject({
    release: { number: 2 },
    warning: expect.stringContaining("expired"),
  });
  await expect(local.data("get_cve", { id: "CVE-2030-0001" })).rejects.toThrow(
    /^not_found: .*\nwarning: release 2 expired/,
  );
});

it("does not start in a folder that has no release", async () => {
  expect(await sealfeed(tempFolder(), ["mcp"])).toMatchObject({ status: 1, stdout: "" });
});
