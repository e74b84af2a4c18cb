import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { openFeed, withFeed } from "../../../build/feed/open.js";
import { openReader } from "../../../build/feed/reader.js";
import { MAX_CHUNK_ENTRIES } from "../../../build/limits.js";
import { askRelease } from "../../../build/replies/routes.js";
import { intercept } from "../../support/built-ins.js";
import { tempFolder } from "../../support/folders.js";
import { mockServer } from "../../support/mock-server.js";
import { Publisher, vulnerabilities } from "../../support/publisher.js";

const at = Date.now();
const ROOTS = 3;
const DETAIL = { route: "cves/{id}", id: "CVE-2024-1001" };
const LIST = { route: "cves", parameters: { q: "flaw" } };

const read = [];
for (const name of ["readFileSync", "openSync"]) {
  intercept("node:fs", name, (original, path, ...rest) => {
    read.push(String(path));
    return original(path, ...rest);
  });
}
const countRead = (folder) =>
  new Set(read.filter((path) => path.includes(`/${folder}/`) && /[0-9a-f]{64}/.test(path))).size;

it("opening a folder reads the index's roots, and the log only for a question that needs it", async () => {
  const { folder } = await Publisher.of({ cves: vulnerabilities(3) }, { at });
  read.length = 0;
  await withFeed({ folder }, async (open) => {
    expect([countRead("index"), countRead("chunks")]).toEqual([ROOTS, 0]);
    expect((await askRelease(open, LIST)).total).toBe(3);
    expect(countRead("chunks")).toBe(0);
    expect((await askRelease(open, DETAIL)).id).toBe(DETAIL.id);
    expect(countRead("chunks")).toBeGreaterThan(0);
  });
});

it("a few records are read from their own chunks, and many from the whole log", async () => {
  const { folder } = await Publisher.of({ cves: vulnerabilities(MAX_CHUNK_ENTRIES + 1) }, { at });
  await withFeed({ folder }, async (open) => {
    read.length = 0;
    const first = await askRelease(open, { ...DETAIL, id: DETAIL.id.toLowerCase() });
    // A copy, and its table.
    expect(countRead("chunks")).toBe(2);
    for (let asked = 0; asked < 300; asked++) expect(await askRelease(open, DETAIL)).toEqual(first);
    expect(countRead("chunks")).toBe(4);
  });
});

it("the library's reader leaves the base's files unread until a question needs them", async () => {
  const { folder } = await Publisher.of({ cves: vulnerabilities(100) }, { at });
  read.length = 0;
  const reader = await openReader(folder);
  const atFirst = countRead("index");
  expect((await reader.list("cves", LIST.parameters)).total).toBe(100);
  expect(countRead("index")).toBeGreaterThan(atFirst);
  reader.close();
});

it("a reader that stays open comes to hold the base, and a closed one does not", async () => {
  const { folder } = await Publisher.of({ cves: vulnerabilities(100) }, { at });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => vi.useRealTimers());
  const countLater = () => {
    read.length = 0;
    vi.runAllTimers();
    return countRead("index");
  };
  (await openReader(folder)).close();
  expect(countLater()).toBe(0);
  const reader = await openReader(folder);
  expect(countLater()).toBeGreaterThan(0);
  read.length = 0;
  expect([(await reader.list("cves", LIST.parameters)).total, countRead("index")]).toEqual([100, 0]);
  reader.close();
});

it("after a sweep, a feed goes on to the new release, and the library's reader stays at its own", async () => {
  const publisher = await Publisher.of({ cves: vulnerabilities(3) }, { at });
  const { folder } = publisher;
  const [forList, forDetail, reader] = [
    await openFeed({ folder }),
    await openFeed({ folder }),
    await openReader(folder),
  ];
  await publisher.build({ cves: vulnerabilities(1) }, { at });
  expect((await forList.use((open) => askRelease(open, LIST))).total).toBe(1);
  await expect(forDetail.use((open) => askRelease(open, DETAIL))).rejects.toMatchObject({ code: "not_found" });
  rmSync(join(folder, "public"), { recursive: true });
  expect([(await reader.list("cves", LIST.parameters)).total, (await reader.cve(DETAIL.id)).id]).toEqual([
    3,
    DETAIL.id,
  ]);
  for (const feed of [forList, forDetail, reader]) feed.close();
});

it("a host cannot pass a record off as absent by an error body", async () => {
  vi.stubEnv("SEALFEED_CACHE", tempFolder());
  const { tree, pin } = await Publisher.of({ cves: vulnerabilities(3) }, { at });
  const { url } = await mockServer((request, response) => {
    const file = !request.url.endsWith(DETAIL.id) && tree[request.url.slice(1)];
    response.writeHead(file ? 200 : 404).end(file || JSON.stringify({ error: { code: "not_found", message: "none" } }));
  });
  await expect(withFeed({ from: url, pin }, (open) => askRelease(open, DETAIL))).rejects.toMatchObject({
    code: "missing_file",
  });
});
