import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { SOURCES } from "../../build/sources/registry.js";
import { mustRun, sealfeed } from "../support/cli.js";
import { realData, tempFolder, writeFiles } from "../support/folders.js";
import { mockServer } from "../support/mock-server.js";
import {
  CISA_DOCUMENTS,
  CSAF_ARCHIVE,
  CVE_ARCHIVE,
  KEV_COPY,
  makeEtag,
  mockUpstreams,
  NVD_FEEDS,
  OSV,
  RAW,
  upstreamFiles,
} from "../support/upstreams.js";

// A new user's first day: three imports from upstreams that fail as the real ones do, against one that meets no fault.

const NOW = Date.parse("2026-08-20T12:00:00Z");
const DEFAULTS = SOURCES.filter(({ enabledByDefault }) => enabledByDefault).map(({ name }) => name);
const files = upstreamFiles(new Date(NOW).getUTCFullYear());

/** A post that the tracker takes down after the first run. */
const REMOVED = { post_title: "Removed Widgets Ltd", group_name: "akira", discovered: "2026-08-19 10:00:00.000000" };

const answer = (status, headers) => (res) => res.writeHead(status, headers).end();
const send = (bytes) => (res) => res.end(bytes);
const blocked = answer(429, { "retry-after": "1800" });
const after = (count, fault) => {
  let left = count;
  return (...request) => left-- <= 0 && fault(...request);
};
const cutInHalf = (res, bytes, { headers }) => {
  if (headers.range) return false;
  res.writeHead(200, { etag: makeEtag(bytes), "content-length": bytes.length });
  res.write(bytes.subarray(0, bytes.length / 2));
  return setTimeout(() => res.destroy(), 500);
};

/** For each run, what goes wrong at the addresses that start so. */
const FAULTS = [
  {
    [CVE_ARCHIVE]: cutInHalf,
    [`${NVD_FEEDS}-2003.json.gz`]: answer(524),
    [`${NVD_FEEDS}-2011.meta`]: answer(404),
    [`${NVD_FEEDS}-2026.json.gz`]: send(""),
    [`${NVD_FEEDS}-modified.json.gz`]: send(readFileSync(realData("nvd/feeds-2026-03-11/nvdcve-2.0-modified.json.gz"))),
    "www.cisa.gov/": answer(403),
    [`${RAW}/`]: after(3, blocked),
    [CSAF_ARCHIVE]: blocked,
    [`${OSV}/Maven/`]: answer(403),
    "www.ransomlook.io/api/posts/period/2025": answer(403),
    "www.ransomlook.io/api/posts/period/2026": (res, bytes) => res.end(JSON.stringify([...JSON.parse(bytes), REMOVED])),
    "haveibeenpwned.com/": send(readFileSync(realData("leaks/ransomwarelive-v2-error-504.html"))),
    "www.kvkk.gov.tr/": after(1, answer(403)),
  },
  {
    [`${NVD_FEEDS}-2011.json.gz`]: answer(403),
    "www.cisa.gov/sites/default/files/feeds/": answer(403),
    [KEV_COPY]: send(readFileSync(realData("kev/2025.08.25/known_exploited_vulnerabilities.json"))),
    [CSAF_ARCHIVE]: blocked,
    [`${CISA_DOCUMENTS}/`]: after(20, blocked),
  },
  { "www.cisa.gov/sites/": answer(403) },
];

async function newFeed(fault) {
  const folder = tempFolder();
  const { sources, asked } = await mockUpstreams(files, fault);
  // Should an address be left that is not a mock's, it ends here.
  const proxy = await mockServer({});
  const env = { SOURCE_DATE_EPOCH: String(NOW / 1000), https_proxy: proxy.url, no_proxy: "127.0.0.1" };
  await mustRun(folder, ["init"], env);
  writeFiles(folder, { "content/feed.yaml": { sources } });
  return {
    folder,
    asked,
    run: (...args) => sealfeed(folder, args, env),
    must: (...args) => mustRun(folder, args, env),
  };
}

const snapshotPath = ({ folder }) => join(folder, "public/api/v1/intel/snapshot");

function releasedRecords(feed) {
  const { items } = JSON.parse(readFileSync(snapshotPath(feed))).manifest.data;
  const kept = items.filter(({ op }) => op !== "delete");
  return kept.map(({ type, id, record }) => `${type} ${id} ${hash("sha256", JSON.stringify(record))}`).sort();
}

async function goodDay() {
  const feed = await newFeed();
  const { sources } = JSON.parse(await feed.must("import", "--json"));
  await feed.must("build");
  return { sources, records: releasedRecords(feed) };
}

async function badDay() {
  const runs = [];
  const feed = await newFeed((address, ...request) =>
    Object.entries(FAULTS[runs.length]).some(([start, fault]) => address.startsWith(start) && fault(...request)),
  );
  const runImport = async () => runs.push({ ...(await feed.run("import")), asked: feed.asked.splice(0) });
  await runImport();
  await feed.must("build");
  writeFiles(feed.folder, { "estate.csv": "vendor,product,version\nFortinet,FortiOS,7.2.1\n" });
  const early = {
    snapshot: readFileSync(snapshotPath(feed), "utf8"),
    status: JSON.parse(await feed.must("status", "--json")),
    search: await feed.run("search", "kev:true"),
    match: await feed.run("match", "estate.csv", "--json"),
  };
  await runImport();
  await runImport();
  await feed.must("build");
  return { runs, early, status: JSON.parse(await feed.must("status", "--json")), records: releasedRecords(feed) };
}

let good = null;
let bad = null;
beforeAll(async () => {
  [good, bad] = await Promise.all([goodDay(), badDay()]);
});

describe("a first day", () => {
  it("without faults takes records from every default source", () => {
    const taken = good.sources.filter(({ ok, missing, records }) => ok && !missing && records > 0);
    expect(taken.map(({ source }) => source)).toEqual(DEFAULTS);
    expect(new Set(good.records.map((record) => record.split(" ")[0])).size).toBe(7);
  });

  it("with faults ends, after three imports, with the same records", () => {
    expect(bad.runs.map(({ status }) => status)).toEqual([1, 1, 0]);
    expect(bad.early.snapshot.includes(REMOVED.post_title)).toBe(true);
    expect(bad.records).toEqual(good.records);
    expect(bad.status.sources.filter(({ missing, updated_at }) => missing || !updated_at)).toEqual([]);
  });

  it("is told what was taken, what was not, and what to run", () => {
    const [first, second, third] = bad.runs.map(({ stderr }) => stderr);
    expect(first).toMatch(/\nTaken: +cve, kev, epss/);
    expect(first).toMatch(/\nPartly taken: +nvd \(without the 2003 feed, the 2011 feed, the 2026 feed and 1 more\)/);
    expect(first).toMatch(/\nNot taken: .*csaf.*hibp\nNext: +`sealfeed build`.*`sealfeed import` later/);
    expect(second).toMatch(/kev failed, and its data is unchanged: .*older than the stored catalogue/);
    expect(third).toMatch(/\nTaken: .*\nNext: +`sealfeed build`\n$/);
  });

  it("does not pass the first release off as whole", () => {
    const { status, search, match } = bad.early;
    const nvd = status.sources.find(({ name }) => name === "nvd");
    expect(nvd).toMatchObject({ updated_at: null, missing: { count: 4 } });
    for (const warnings of [status.warnings.join(), search.stderr, JSON.parse(match.stdout).release.warnings.join()]) {
      expect(warnings).toContain("source nvd is incomplete");
    }
  });

  it("fetches nothing large twice, and leaves a host that blocks it alone", () => {
    const asked = (run, start) => bad.runs[run].asked.filter(({ address }) => address.startsWith(start));
    expect(asked(0, CVE_ARCHIVE).map(({ range }) => range)).toEqual([undefined, expect.stringMatching(/^bytes=/)]);
    const feeds = (run) => asked(run, NVD_FEEDS).flatMap(({ address }) => /(\w+)\.json\.gz$/.exec(address)?.[1] ?? []);
    expect([feeds(1), feeds(2)]).toEqual([["2003", "2011", "2026", "modified"], ["2011"]]);
    expect([asked(1, CVE_ARCHIVE), asked(2, CVE_ARCHIVE)]).toEqual([[], []]);
    expect(asked(1, CISA_DOCUMENTS)).toHaveLength(21);
    expect(bad.runs[1].stdout).toMatch(/\ncsaf +partial +19 /);
  });
});
