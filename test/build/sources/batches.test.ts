import { availableParallelism } from "node:os";
import { gzipSync } from "node:zlib";
import { expect, it, onTestFinished } from "vitest";
import { osv } from "../../../build/sources/advisories/osv.js";
import { cve } from "../../../build/sources/vulnerabilities/cve.js";
import { makeTar } from "../../support/archives.js";
import { readTree } from "../../support/folders.js";
import { importFeed, tempFile } from "../../support/import.js";
import { cveRecord } from "../../support/upstream-cves.js";

// Only compiled code starts threads, so the source is the plain path and dist/ the threaded one.
const compiled = (path) => import(new URL(`../../../dist/build/sources/${path}.js`, import.meta.url).href);

/** Records of 40 kB. Ids come twice with one date, so that only their order decides, and a few files are faulty. */
function makeFiles(count) {
  const files = {};
  for (let index = 0; index < count; index++) {
    const id = `CVE-2024-${1000 + (index % 290) * 10}`;
    const record = cveRecord(id, { title: `Café ${index}`, x_padding: "x".repeat(40_000) });
    const faulty = {
      3: cveRecord(id, { affected: "everything" }),
      5: cveRecord(id, {}, { dateUpdated: "2024-02-30" }),
      7: '{"cveMetadata": {"cve',
    };
    files[`${index}/${id}.json`] = faulty[index % 80] ?? record;
    if (index % 100 === 50) files[`${index}/README.md`] = "Not a record";
  }
  return files;
}

async function importBothWays(inputs, source = cve, path = "vulnerabilities/cve") {
  let threads = 0;
  const countThread = () => threads++;
  process.on("worker", countThread);
  onTestFinished(() => void process.off("worker", countThread));
  const attempt = async (feed, own) => {
    const result = await feed.run(own, inputs).catch(({ code, message }) => ({ code, message }));
    return { result, warnings: feed.warnings, files: readTree(feed.paths.imported) };
  };
  const plain = await attempt(importFeed(), source);
  const { importSource } = await compiled("import");
  const threaded = await attempt(importFeed(undefined, importSource), (await compiled(path))[source.name]);
  expect(threaded).toEqual(plain);
  return { ...plain, threads };
}

const ARCHIVE = makeTar(makeFiles(380));

it("stores and reports the same with threads as without", async () => {
  const large = cveRecord("CVE-2023-1000", { x_padding: "x".repeat(5_000_000) });
  const others = [tempFile({ numberOfChanges: 0 }), tempFile(large), tempFile("Notes")];
  const { result, warnings, threads } = await importBothWays([tempFile(gzipSync(ARCHIVE)), ...others]);
  expect(result).toMatchObject({ records: 285, skipped: 15, passed_over: 5 });
  expect(warnings.slice(-2)).toEqual([
    expect.stringMatching(/lists changed ids/),
    expect.stringMatching(/passed over/),
  ]);
  expect(threads > 0).toBe(availableParallelism() > 1);
});

it.each([
  ["an archive that is cut short", () => [tempFile(ARCHIVE.subarray(0, -10_000))], /cut short or damaged/, 16],
  ["a broken file before a missing one", () => [tempFile(ARCHIVE), tempFile("{"), "absent"], /not JSON/, 15],
])("gives the earlier warnings, and then the same error, for %s", async (_, makeInputs, message, skips) => {
  const { result, warnings } = await importBothWays(makeInputs());
  expect(result).toMatchObject({ code: "invalid_input", message: expect.stringMatching(message) });
  expect(warnings).toHaveLength(skips);
});

it("does so for OSV's records too", async () => {
  const record = (index) => ({ id: `MAL-2025-${index}`, modified: "2025-01-01T00:00:00Z", x: "x".repeat(40_000) });
  const files = Array.from({ length: 200 }, (_, index) => [`${index}.json`, record(index)]);
  const archive = makeTar({ ...Object.fromEntries(files), "bad.json": { id: "MAL-2025-999", affected: 1 } });
  const { result, threads } = await importBothWays([tempFile(archive)], osv, "advisories/osv");
  expect(result).toMatchObject({ records: 200, skipped: 1 });
  expect(threads > 0).toBe(availableParallelism() > 1);
});

it("starts no thread for a small import", async () => {
  expect(await importBothWays([tempFile(makeTar(makeFiles(3)))])).toMatchObject({ result: { records: 3 }, threads: 0 });
});
