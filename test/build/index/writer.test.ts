import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { unpackFile } from "../../../build/index/stored-files.js";
import { readBatch } from "../../../build/index/write/batch.js";
import { writeIndex } from "../../../build/index/write/writer.js";
import { describeForMatch } from "../../../build/match/entries.js";
import { silent } from "../../../build/progress.js";
import { tempFolder } from "../../support/folders.js";
import { history, replay } from "../../support/index-history.js";
import { makeLog } from "../../support/log.js";
import { makeEntry } from "../../support/match.js";
import { advisory, cve, incident } from "../../support/records.js";

const scratch = tempFolder();
const files = new Map();

/** The index, and the ids of the records that had to be read. */
async function write(log, { after, isIntact = async () => true, ...options } = {}) {
  const read = [];
  const run = (job) => {
    read.push(...job.slice.ids);
    return readBatch(job, describeForMatch);
  };
  const index = await writeIndex(log, {
    readBatch: { moduleUrl: import.meta.url, run },
    scratch,
    keep: ({ digest, packed }) => files.set(digest, packed),
    readFile: (file) => unpackFile(files.get(file.digest), file),
    previous: after && { index: after, isIntact },
    progress: silent,
    ...options,
  });
  return { index, read };
}

async function expectSameRoots(releases, constant = []) {
  let after = null;
  for (const log of replay(releases, constant)) {
    after = (await write(log, { after, recordsInBatch: 3 })).index;
    expect(after.named).toEqual((await write(log)).index.named);
  }
}

const cveId = (n) => `CVE-2024-${1000 + n}`;

describe("an index that reuses segments", () => {
  it("is the one that is made from nothing, through any history", async () => {
    await fc.assert(fc.asyncProperty(history, expectSameRoots), { seed: 19, numRuns: 15 });
  });

  it("is so too where tables are large, and made in several jobs", async () => {
    const large = [20, 21, 22].map((n) =>
      cve(cveId(n), {
        description: `${"in heap ".repeat(150_000)}${" ".repeat(4_500_000)}`,
        affected: [makeEntry("Acme / Gate", "<2.0")],
      }),
    );
    const [[first, second]] = fc.sample(history, { seed: 19, numRuns: 1 });
    await expectSameRoots([first, { ...second, keepBase: true }], large);
  });
});

describe("a later release", () => {
  const parser = [makeEntry("Acme / parser", "<4.0", { source: "osv", purl: "pkg:npm/parser" })];
  const advise = (numbers, fields) => [advisory("SA-1", { cves: numbers.map(cveId), affected: parser, ...fields })];
  const records = { cve: [0, 1, 2, 3].map((n) => cve(cveId(n))), advisory: advise([0, 1]), incident: [incident("a")] };
  const edited = { ...records, cve: records.cve.with(2, cve(cveId(2), { title: "Edited" })) };
  const first = makeLog(records);
  const next = (changed, previous = first) => makeLog(changed, { previous, keepBase: true });
  const readFor = async (log, earlier = first, options = {}) =>
    (await write(log, { after: (await write(earlier)).index, ...options })).read;

  it.each([
    ["nothing", records, []],
    ["a vulnerability", edited, [cveId(2)]],
    ["a claim", { ...records, incident: [incident("a"), incident("b")] }, ["a", "b"]],
    ["an advisory's title", { ...records, advisory: advise([0, 1], { title: "New" }) }, ["SA-1"]],
    ["an advisory's CVEs", { ...records, advisory: advise([1, 3]) }, [cveId(0), cveId(3), "SA-1"]],
  ])("that changes %s reads no more than it must", async (_, changed, read) => {
    expect(await readFor(next(changed))).toEqual(read);
  });

  it("keeps the recent segment's tables when only a claim leaves", async () => {
    const second = next(edited);
    expect(await readFor(next({ ...edited, incident: [] }, second), second)).toEqual([]);
  });

  it("has the same base root", async () => {
    const [before, after] = await Promise.all([first, next({ ...edited, incident: [] })].map((log) => write(log)));
    expect(after.index.base.digest).toBe(before.index.base.digest);
  });

  it.each([
    ["another record under the same seq", () => makeLog(edited)],
    ["other times", () => makeLog(records, { at: "2025-02-02T00:00:00.000Z" })],
    ["other seqs", () => makeLog(records, { previous: makeLog({ incident: [incident("z")] }) })],
  ])("takes no segment from a history with %s", async (_, fork) => {
    expect(await readFor(fork())).toEqual(expect.arrayContaining([cveId(0), "SA-1"]));
  });

  it("makes a damaged segment again, and no other", async () => {
    const isIntact = async ({ root }) => !root.gangs;
    expect(await readFor(next(records), first, { isIntact })).toEqual(["a"]);
  });
});
