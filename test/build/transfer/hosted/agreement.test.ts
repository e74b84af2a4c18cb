import fc from "fast-check";
import { beforeEach, expect, it, vi } from "vitest";
import { createClient, openFeed } from "../../../../build/index.js";
import { sealfeed } from "../../../support/cli-in-process.js";
import { makeFeed } from "../../../support/feed.js";
import { tempFolder } from "../../../support/folders.js";
import { makeEntry } from "../../../support/match.js";
import { advisory, cve } from "../../../support/records.js";
import { SERVED_RECORDS } from "../../../support/served-records.js";
import { serveFeed } from "../../../support/server.js";
import { randomRequest, slowAnswer, someCves } from "../../../support/slow-search.js";
import { staticHost } from "../../../support/static-host.js";

const SEED = Number(process.env.SEALFEED_TEST_SEED ?? 1);
beforeEach(() => void vi.stubEnv("SEALFEED_CACHE", tempFolder()));

/** A folder, a server and a static host, on the same release. */
async function openAll(feed, host) {
  const server = await serveFeed(feed.paths);
  const readers = [await openFeed(feed.folder), await openFeed({ from: host.url, pin: feed.pin })];
  return {
    ask: (question) => Promise.all([createClient(server.url, { apiKey: server.key }), ...readers].map(question)),
    close: () => Promise.all([server, ...readers].map((open) => open.close())),
  };
}

it("a server, a folder and a static host answer as the slow search does, through any history", async () => {
  const release = fc.record({
    upserts: someCves(5, 20),
    deletions: fc.array(fc.nat(), { minLength: 1, maxLength: 4 }),
    requests: fc.array(randomRequest, { minLength: 8, maxLength: 8 }),
  });
  const property = fc.asyncProperty(fc.array(release, { minLength: 3, maxLength: 3 }), async (releases) => {
    const feed = await makeFeed();
    const host = await staticHost(feed.paths.public);
    let records = [];
    for (const { upserts, deletions, requests } of releases) {
      const gone = [...upserts, ...deletions.map((index) => records[index % records.length])].map(
        (record) => record?.id,
      );
      records = [...records.filter(({ id }) => !gone.includes(id)), ...upserts];
      await feed.release({ cve: records });
      const all = await openAll(feed, host);
      for (const request of requests) {
        const { parameters, ids } = slowAnswer(records, request);
        const [served, ...others] = await all.ask((reader) => reader.list("cves", parameters));
        expect([served.total, served.items.map(({ id }) => id)], parameters.q).toEqual([ids.length, ids]);
        expect(others).toEqual([served, served]);
      }
      await all.close();
    }
  });
  await fc.assert(property, { seed: SEED, numRuns: 2, endOnFailure: true });
});

it("they agree on every other list, on counts and on records, and on what is absent", async () => {
  const feed = await makeFeed(SERVED_RECORDS);
  const all = await openAll(feed, await staticHost(feed.paths.public));
  const questions = [
    ...["advisories", "news", "incidents", "breaches", "gangs", "products", "lifecycles"].map(
      (list) => (reader) => reader.list(list),
    ),
    (reader) => reader.list("incidents", { q: "ornek", sector: "transport" }),
    (reader) => reader.stats("cves", { by: "vendor", kev: true }),
    (reader) => reader.cve("cve-2024-3000"),
    (reader) => reader.advisory("acme-sa:2024-01"),
    (reader) => reader.incident("i2"),
    (reader) => reader.gang("LockBit"),
  ];
  for (const question of questions) {
    const [served, ...others] = await all.ask(question);
    expect(served.total ?? served.id ?? served.slug).toBeTruthy();
    expect(others).toEqual([served, served]);
  }
  expect(await all.ask((reader) => reader.cve("CVE-2024-9999").catch(({ code }) => code))).toEqual(
    Array(3).fill("not_found"),
  );
  await all.close();
});

it("match finds the same from a folder, a host and --quick, and exits alike", async () => {
  const version = fc.tuple(fc.nat(3), fc.nat(3)).map(([major, minor]) => `${major + 1}.${minor}.0`);
  const name = fc.constantFrom("Gate", "Hub", "Gate Pro");
  const flaw = fc.record({ name, fix: version, kev: fc.boolean(), isPackage: fc.boolean() });
  const row = fc.tuple(fc.constantFrom("Gate", "Hub 100F", "Gaet", "pkg"), version);
  const property = fc.asyncProperty(
    fc.array(flaw, { minLength: 8 }),
    fc.array(row, { minLength: 4 }),
    async (flaws, rows) => {
      const records = { cve: [], advisory: [] };
      for (const [index, { name, fix, kev, isPackage }] of flaws.entries()) {
        const id = `CVE-2024-${1000 + index}`;
        const inPackage = { vendor: null, product: "left", purl: "pkg:npm/left", source: "osv" };
        const affected = [makeEntry(`Acme / ${name}`, `<${fix}`, isPackage ? inPackage : {})];
        records.cve.push(cve(id, { kev, affected: isPackage ? [] : affected }));
        if (isPackage) records.advisory.push(advisory(`A-${index}`, { cves: [id], affected }));
      }
      const feed = await makeFeed(records);
      const { url } = await staticHost(feed.paths.public);
      const lines = rows.map(([name, at]) => (name === "pkg" ? `,,,pkg:npm/left@${at}` : `Acme,${name},${at},`));
      const empty = tempFolder({ "items.csv": `vendor,product,version,purl\n${lines.join("\n")}\n` });
      const run = async (...flags) => {
        const { status, stdout } = await sealfeed(empty, [
          "match",
          "items.csv",
          "--json",
          "--fail-on",
          "kev",
          ...flags,
        ]);
        return { status, ...JSON.parse(stdout), warnings: undefined };
      };
      const local = await run("-C", feed.folder);
      expect(local.recognised.length + local.unrecognised.length).toBeGreaterThan(0);
      expect(await run("--from", url, "--pin", feed.pin)).toEqual(local);
      expect(await run("--from", url, "--pin", feed.pin, "--quick")).toEqual(local);
      statuses.add(local.status);
    },
  );
  const statuses = new Set();
  await fc.assert(property, { seed: SEED, numRuns: 5, endOnFailure: true });
  expect(statuses).toContain(3);
});
