import { cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterEach, describe, expect, it, vi } from "vitest";
import { currentSigningKey, exportKey } from "../../../../build/disk/private-keys.js";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../../../build/limits.js";
import { canonicalText } from "../../../../build/packet/canonical.js";
import { computeDigest, verifyPacket } from "../../../../build/packet/verify.js";
import { silent } from "../../../../build/progress.js";
import { dropOrigin } from "../../../../build/release/mirror/drop.js";
import { checkContent } from "../../../../build/release/write/build.js";
import { readTree, tempFolder, writeFiles } from "../../../support/folders.js";
import {
  claim,
  filesNaming,
  firstCopyFile,
  flipped,
  INTEL,
  Mirror,
  NOW,
  Publisher,
  vulnerabilities,
  vulnerability,
} from "../../../support/publisher.js";

afterEach(() => vi.unstubAllEnvs());

const dataOf = (bytes) => JSON.parse(bytes).manifest.data;
const snapshotOf = (site) => dataOf(site.tree[`${INTEL}/snapshot`]).items;
const chunksOf = (tree) => Object.keys(tree).filter((path) => path.startsWith("chunks/"));
const listen = () => {
  const warnings = [];
  return { warnings, progress: { ...silent, warn: (text) => warnings.push(text) } };
};

describe("a release", () => {
  it("is canonical packets, each with the digest and size that it lists", async () => {
    const { tree, stored } = await Publisher.of({ cves: vulnerabilities(1001), incidents: [claim("Acme")] });
    const { key, release } = stored;
    const listed = [...release.chunks.map((chunk) => ["chunk", chunk]), ["snapshot", release.snapshot]];
    const items = listed.map(([kind, { digest, size }]) => {
      const packet = gunzipSync(tree[kind === "chunk" ? `chunks/${key.keyId}/${digest}.gz` : `${INTEL}/snapshot.gz`]);
      const manifest = verifyPacket(packet, key.publicKey, kind);
      expect(packet.toString()).toBe(canonicalText(JSON.parse(packet)));
      expect([computeDigest(manifest), Buffer.byteLength(canonicalText(manifest))]).toEqual([digest, size]);
      expect(Object.keys(manifest.data)).toEqual(
        kind === "chunk" ? ["after", "items", "through"] : ["cursor", "items"],
      );
      return manifest.data.items;
    });
    expect(items.map(({ length }) => length)).toEqual([1000, 3, 1003]);
    expect([...items[0], ...items[1]]).toEqual(items[2]);
    expect(gunzipSync(tree[`${INTEL}/snapshot.gz`]).equals(tree[`${INTEL}/snapshot`])).toBe(true);
    expect(chunksOf(tree)).toHaveLength(2);
    expect(release.counts).toEqual({ cve: 1001, advisory: 0, news: 0, incident: 1, breach: 0, gang: 1, lifecycle: 0 });
    expect(filesNaming(tree, "PRIVATE KEY")).toEqual([]);
    expect(["cves", "changes", "gangs"].filter((path) => `${INTEL}/${path}` in tree)).toEqual([]);
  });

  it("can be empty", async () => {
    const publisher = await Publisher.of({});
    expect(snapshotOf(publisher)).toEqual([]);
    expect((await publisher.verify()).faults).toEqual([]);
    expect((await Mirror.of(publisher)).stored.digest).toBe(publisher.stored.digest);
  });

  it("moves a changed record to the end, and keeps a deletion", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(3) });
    const untouched = publisher.tree[`${INTEL}/cves/CVE-2024-1002`];
    const { changes } = await publisher.build(
      { cves: [vulnerability(0, "Worse"), vulnerability(2), vulnerability(3)] },
      { at: NOW + HOUR_MS },
    );
    expect(changes.cve).toEqual({ added: 1, changed: 1, deleted: 1, total: 3 });
    expect(
      snapshotOf(publisher).map(({ seq, id, op, changed_at }) => `${seq} ${id} ${op} ${changed_at.slice(11, 13)}`),
    ).toEqual([
      "3 CVE-2024-1002 upsert 12",
      "4 CVE-2024-1000 upsert 13",
      "5 CVE-2024-1003 upsert 13",
      "6 CVE-2024-1001 delete 13",
    ]);
    expect(publisher.tree[`${INTEL}/cves/CVE-2024-1002`]).toEqual(untouched);
    expect(publisher.tree[`${INTEL}/cves/CVE-2024-1001`]).toBeUndefined();
  });

  it("with no changes is renewed, and rewrites nothing else", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(3), incidents: [claim("Acme")] });
    const stamps = () =>
      Object.keys(publisher.tree).map(
        (path) => `${path} ${statSync(join(publisher.paths.public, path), { bigint: true }).ctimeNs}`,
      );
    const [before, first] = [stamps(), publisher.stored];
    await publisher.build(undefined, { at: NOW + DAY_MS });
    expect(
      stamps()
        .filter((stamp) => !before.includes(stamp))
        .map((stamp) => stamp.split(" ")[0]),
    ).toEqual([`${INTEL}/index`, `${INTEL}/release`, "views"]);
    expect(publisher.stored.release).toMatchObject({
      number: 2,
      previous: [first.digest],
      cursor: first.release.cursor,
      expires_at: "2026-04-01T12:00:00.000Z",
    });
  });

  it("has the pages that feed.yaml asks for, and loses those that it no longer does", async () => {
    const publisher = new Publisher();
    publisher.write({ cves: vulnerabilities(120) });
    const pages = () => Object.keys(publisher.tree).filter((path) => /^pages\/(cves|flaw)\//.test(path));
    writeFileSync(publisher.paths.settings, "page_depth: 2\npages: [{ name: flaw, query: q=flaw, depth: 5 }]");
    await publisher.build();
    expect(pages()).toEqual(
      ["cves/1", "cves/2", "cves/atom.xml", "flaw/1", "flaw/2", "flaw/3", "flaw/atom.xml"].map(
        (name) => `pages/${name}`,
      ),
    );
    expect((await publisher.verify()).faults).toEqual([]);
    writeFileSync(publisher.paths.settings, "page_depth: 1");
    await publisher.build();
    expect(pages()).toEqual(["pages/cves/1", "pages/cves/atom.xml"]);
    writeFileSync(publisher.paths.settings, "pages: [{ name: recent, query: 'q=published:>30d' }]");
    await expect(publisher.build()).rejects.toThrow(/feed.yaml: pages: recent/);
  });
});

describe("a build is refused, and the release stays as it was,", () => {
  const refused = async (publisher, attempt, message) => {
    const before = publisher.tree;
    await expect(attempt()).rejects.toThrow(message);
    expect(publisher.tree).toEqual(before);
  };

  it("when it would delete over 10% of a type and over 100 records", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(300) });
    await refused(
      publisher,
      () => publisher.build({ cves: vulnerabilities(199) }, { allowShrink: false }),
      /101 of 300 cve records.*--allow-shrink/,
    );
    expect((await publisher.build({ cves: vulnerabilities(200) }, { allowShrink: false })).changes.cve.deleted).toBe(
      100,
    );
    expect((await publisher.build({ cves: [] }, { allowShrink: true })).changes.cve.deleted).toBe(200);
  });

  it("when content is invalid", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(1) });
    await refused(
      publisher,
      () => publisher.build({ cves: [{ ...vulnerability(0), severity: "Critcal" }] }),
      /all.json:1.*severity/,
    );
    publisher.write({});
    writeFiles(publisher.paths.imported, { "kev/2024-001.ndjson": '\n{"id":"CVE-2024-1000",\n{"id":"CVE-2020-1000"}' });
    await refused(
      publisher,
      () => publisher.build(),
      /2024-001.ndjson:3: id: .* belongs in 2020-001.*\n.*2024-001.ndjson:2: this is not JSON/,
    );
  });

  it("when the feed is renamed, or the folder is a mirror", async () => {
    const publisher = await Publisher.of({});
    const mirror = await Mirror.of(publisher);
    await refused(mirror, () => new Publisher(mirror.folder).build({}), /is a mirror/);
    writeFileSync(publisher.paths.settings, "name: other");
    await refused(publisher, () => publisher.build(), /part of every cursor/);
  });

  it("when a chunk is damaged and has no plain copy, until the release is restored from a drop", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(5) });
    const [[chunk], drop] = [chunksOf(publisher.tree), await publisher.drop()];
    writeFiles(publisher.paths.public, { [chunk]: flipped(publisher.tree[chunk]) });
    rmSync(firstCopyFile(publisher));
    await refused(publisher, () => publisher.build({ cves: vulnerabilities(6) }), /damaged.*--previous/);
    expect((await publisher.build(undefined, { previous: dropOrigin(drop) })).changes.cve).toMatchObject({
      added: 1,
      changed: 0,
    });
    expect((await publisher.verify()).faults).toEqual([]);
  });
});

describe("a history", () => {
  it("does not fork when public/ is lost or old", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(2) });
    const old = publisher.clone();
    await publisher.build({ cves: vulnerabilities(3) });
    const host = publisher.clone();
    rmSync(publisher.paths.public, { recursive: true });
    await expect(publisher.build()).rejects.toThrow(/has built release 2.*--previous.*--new-log/);
    cpSync(old.paths.public, publisher.paths.public, { recursive: true });
    await expect(publisher.build()).rejects.toThrow(/holds the older release 1/);
    await publisher.build({ cves: vulnerabilities(4) }, { previous: host.origin });
    await host.build({ cves: vulnerabilities(4) });
    expect(publisher.stored.digest).toBe(host.stored.digest);
  });

  it("goes on in a fresh checkout with the key in the environment", async () => {
    const host = await Publisher.of({ cves: vulnerabilities(2) });
    const stranger = await Publisher.of({});
    vi.stubEnv("SEALFEED_SIGNING_KEY", exportKey(currentSigningKey(host.paths)));
    const checkout = new Publisher();
    await expect(checkout.build({ cves: vulnerabilities(3) })).rejects.toThrow(/SEALFEED_SIGNING_KEY.*--previous/);
    await expect(checkout.build(undefined, { previous: stranger.origin })).rejects.toMatchObject({ code: "wrong_pin" });
    await checkout.build(undefined, { previous: host.origin });
    await host.build({ cves: vulnerabilities(3) });
    // The host also keeps the files of its last release for a while.
    expect(host.tree).toMatchObject(checkout.tree);
    expect(await checkout.verify()).toMatchObject({ faults: [], notes: [] });
    expect(existsSync(checkout.paths.keys)).toBe(false);
  });

  it("keeps a local release that has not been published yet", async () => {
    const publisher = await Publisher.of({});
    const host = publisher.clone();
    await publisher.build({ cves: vulnerabilities(1) });
    expect((await publisher.build(undefined, { previous: host.origin })).number).toBe(3);
  });

  it("starts again with --new-log", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(2) });
    const { logId } = publisher.stored;
    await publisher.build({ cves: vulnerabilities(1) }, { newLog: true, at: NOW + 1 });
    expect(publisher.stored.release).toMatchObject({ number: 1, previous: [] });
    expect(publisher.stored.logId).not.toBe(logId);
    expect(await publisher.verify()).toMatchObject({ faults: [], notes: [] });
  });
});

describe("the sweep", () => {
  it("lets downloads of the last release finish, then removes its files", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(1) });
    writeFiles(publisher.paths.public, { CNAME: "feed.example", ".git/HEAD": "kept" });
    await publisher.build({ cves: vulnerabilities(2) }, { at: NOW + MINUTE_MS });
    expect(chunksOf(publisher.tree)).toHaveLength(2);
    expect((await publisher.verify()).faults).toEqual([]);
    await publisher.build(undefined, { at: NOW + HOUR_MS });
    expect(chunksOf(publisher.tree)).toHaveLength(1);
    expect(Object.keys(publisher.tree)).toEqual(expect.arrayContaining(["CNAME", ".git/HEAD"]));
  });

  it("takes a withdrawn name out of every file at once, on a mirror too", async () => {
    const publisher = await Publisher.of({ incidents: [claim("Wrongly Named Ltd")] });
    await publisher.build({ incidents: [claim("Wrongly Named Ltd"), claim("Acme")] });
    const mirror = await Mirror.of(publisher);
    expect(filesNaming(publisher.tree, "Wrongly")).toContain(`${INTEL}/gangs/examplelock`);
    await publisher.build({ incidents: [claim("Acme"), claim("Globex")] });
    await mirror.sync(publisher.origin);
    expect([...filesNaming(publisher.tree, "Wrongly"), ...filesNaming(mirror.tree, "Wrongly")]).toEqual([]);
  });
});

it("checks content without writing anything", async () => {
  const publisher = await Publisher.of({ cves: vulnerabilities(2) });
  rmSync(publisher.paths.cache, { recursive: true });
  publisher.write({ cves: vulnerabilities(3) });
  const before = readTree(publisher.folder);
  expect((await checkContent(publisher.paths, { at: NOW })).cve.added).toBe(1);
  expect(readTree(publisher.folder)).toEqual(before);
});

it("warns of a source that has stopped updating, and signs its age", async () => {
  const publisher = new Publisher();
  publisher.write({});
  const kev = { name: "kev", updated_at: "2026-01-20T12:00:00.000Z", licence: "CC0-1.0", credit: "CISA" };
  writeFiles(publisher.paths.imported, { "kev/source.json": { format: 1, ...kev } });
  const { warnings, progress } = listen();
  await publisher.build(undefined, { progress });
  expect(warnings).toEqual([expect.stringContaining("source kev was last updated 40 days ago")]);
  expect(publisher.stored.release.sources).toEqual([kev]);
  expect((await publisher.verify({ maxAge: 2 * DAY_MS })).faults).toMatchObject([{ code: "too_old" }]);
});

it.each([
  ["deleted", (cache) => rmSync(cache, { recursive: true })],
  ["behind", (cache, other) => cpSync(other.behind, cache, { recursive: true })],
  ["ahead", (cache, other) => cpSync(other.ahead, cache, { recursive: true })],
  [
    "corrupt",
    (cache) =>
      Object.keys(readTree(cache)).map((name) =>
        writeFileSync(join(cache, name), flipped(readFileSync(join(cache, name)))),
      ),
  ],
])("gives the same tree with a cache that is %s", async (_, spoil) => {
  const plain = await Publisher.of({ cves: vulnerabilities(3) });
  const behind = tempFolder(readTree(plain.paths.cache));
  await plain.build({ cves: [vulnerability(0, "Second"), vulnerability(1)] });
  const spoilt = plain.clone();
  const content = { cves: [vulnerability(0), vulnerability(1, "Third"), vulnerability(5)] };
  await plain.build(content);
  spoil(spoilt.paths.cache, { behind, ahead: plain.paths.cache });
  await spoilt.build(content);
  expect(spoilt.tree).toEqual(plain.tree);
});
