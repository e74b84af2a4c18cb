import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { withLock } from "../../../../build/disk/lock.js";
import { publishFeed } from "../../../../build/feed/publish.js";
import { SWEEP_GRACE_MS } from "../../../../build/limits.js";
import { chooseHeaders } from "../../../../build/transfer/publish/write.js";
import { expectPublished, TARGET, useBucket } from "../../../support/bucket.js";
import { s3Error } from "../../../support/mock-s3.js";
import {
  claim,
  filesNaming,
  INTEL,
  Mirror,
  Publisher,
  vulnerabilities,
  vulnerability,
} from "../../../support/publisher.js";

const cves = vulnerabilities(12);
const changed = (text) => ({ cves: [vulnerability(0, text), ...cves.slice(1)] });
const webFiles = new Map(["index.html", "assets/app.js"].map((path) => [path, Buffer.from(path)]));

async function published(content = { cves }, options = {}) {
  const [s3, publisher] = [await useBucket(), await Publisher.of(content, options)];
  await s3.publish(publisher);
  s3.calls.length = 0;
  return { s3, publisher };
}

describe("a first publish", () => {
  it("writes immutable files, the key, the release, the views and the checkpoint, in that order", async () => {
    const [s3, publisher] = [await useBucket(), await Publisher.of({ cves, incidents: [claim("Acme")] }, { webFiles })];
    const { written } = await s3.publish(publisher);
    expectPublished(s3, publisher);
    const keys = s3.writes().map(({ key }) => key);
    expect(keys.toSorted()).toEqual(written.toSorted());
    const stages = keys.map((key) =>
      /^(chunks|index)\//.test(key) ? "immutable" : (/(public-key|release|^views)$/.exec(key)?.[0] ?? "view"),
    );
    const order = stages.filter((stage, index) => stage !== stages[index - 1]);
    expect(order).toEqual(["immutable", "public-key", "release", "view", "views"]);
  });

  it("describes each kind of file", async () => {
    const { s3 } = await published({ cves }, { webFiles });
    const headers = (pattern) => [...s3.objects].find(([key]) => pattern.test(key))[1].headers;
    const json = (caching) => ({ "content-type": "application/json", "cache-control": caching });
    const immutable = json("public, max-age=86400, immutable");
    expect(headers(/^chunks/)).toEqual({ ...immutable, "content-encoding": "gzip" });
    expect(headers(/snapshot\.gz$/)).toEqual({ ...json("public, max-age=60"), "content-encoding": "gzip" });
    expect(headers(/^index\//)).toEqual({ ...immutable, "content-type": "application/octet-stream" });
    for (const path of [/release$/, /intel\/index$/, /public-key$/, /^views$/])
      expect(headers(path)).toEqual(json("no-cache"));
    for (const path of [/CVE-/, /^pages.*\d$/, /snapshot$/]) expect(headers(path)).toEqual(json("public, max-age=60"));
    expect(headers(/atom\.xml$/)["content-type"]).toBe("application/atom+xml; charset=utf-8");
    expect(headers(/html$/)["content-type"]).toBe("text/html; charset=utf-8");
    expect(headers(/js$/)["content-type"]).toBe("text/javascript; charset=utf-8");
  });

  it("declares no encoding for a record whose id ends in .gz", () => {
    expect(chooseHeaders(`${INTEL}/advisories/ACME-1.tar.gz`)).not.toHaveProperty("content-encoding");
  });

  it.each(["index.html", "assets/logo.png", "chunks/app.js", "views"])(
    "does not take over a site's %s",
    async (key) => {
      const [s3, publisher] = [await useBucket(), await Publisher.of({ cves })];
      s3.set(key, "somebody's own");
      await expect(s3.publish(publisher)).rejects.toMatchObject({
        code: "refused",
        message: expect.stringContaining(key),
      });
      expect(s3.writes()).toEqual([]);
    },
  );

  it("keeps what somebody has put among its files since", async () => {
    const [s3, publisher] = [await useBucket(), await Publisher.of({ cves })];
    await s3.publish(publisher);
    const others = ["assets/logo.png", "pages/about.html"];
    for (const key of others) s3.set(key, "somebody's own");
    await publisher.build();
    await s3.publish(publisher);
    expect(Object.keys(s3.tree())).toEqual(expect.arrayContaining(others));
  });

  it("keeps to its prefix and its own paths", async () => {
    const [s3, publisher] = [await useBucket(), await Publisher.of({ cves })];
    const others = [
      "pages/1",
      "a b+ç/robots.txt",
      "a b+ç/index.html.bak",
      "a b+ç2/pages/1",
      "a b+ç/pages/../robots.txt",
    ];
    for (const key of others) s3.set(key, "theirs");
    await publishFeed(publisher.folder, `${TARGET}/a b+ç/`, { endpoint: s3.url, replace: true });
    const own = Object.keys(publisher.tree).map((path) => `a b+ç/${path}`);
    expect([...s3.objects.keys()].sort()).toEqual([...others, ...own].sort());
  });
});

describe("a later publish", () => {
  it("writes nothing when nothing changed", async () => {
    const { s3, publisher } = await published();
    expect(await s3.publish(publisher)).toMatchObject({ written: [], deleted: [], bytes: 0 });
    expect(s3.writes()).toEqual([]);
  });

  it("writes only the release, the index packet and the checkpoint for a renewal", async () => {
    const { s3, publisher } = await published();
    await publisher.build();
    await s3.publish(publisher);
    expect(s3.writes().map(({ key }) => key)).toEqual([`${INTEL}/release`, `${INTEL}/index`, "views"]);
  });

  it("writes only the files that differ, without listing the details", async () => {
    const { s3, publisher } = await published();
    const before = s3.tree();
    await publisher.build({ cves: vulnerabilities(13) });
    await s3.publish(publisher);
    const differing = Object.entries(publisher.tree).filter(([path, bytes]) => !before[path]?.equals(bytes));
    expect(
      s3
        .writes()
        .map(({ key }) => key)
        .sort(),
    ).toEqual(differing.map(([path]) => path).sort());
    expect(s3.calls.filter(({ query }) => `${INTEL}/cves/CVE`.startsWith(query.prefix))).toEqual([]);
    expectPublished(s3, publisher);
  });

  it("takes a withdrawn name out of every object at once", async () => {
    const named = vulnerability(20, "Hit Withdrawn Ltd");
    const { s3, publisher } = await published({ cves: [...cves, named], incidents: [claim("Withdrawn Ltd")] });
    await publisher.build({ cves, incidents: [claim("Another Ltd")] });
    await publisher.build({ ...changed("Worse"), incidents: [claim("Another Ltd")] });
    await s3.publish(publisher);
    expect(filesNaming(s3.tree(), "Withdrawn Ltd")).toEqual([]);
    expectPublished(s3, publisher);
  });

  it("keeps replaced chunks for the grace period", async () => {
    const { s3, publisher } = await published();
    const chunk = [...s3.objects.keys()].find((key) => key.startsWith("chunks/"));
    await publisher.build({ cves: vulnerabilities(13) }, { at: Date.now() });
    await s3.publish(publisher);
    await s3.publish(publisher);
    expect(s3.objects.has(chunk)).toBe(true);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + SWEEP_GRACE_MS });
    onTestFinished(() => void vi.useRealTimers());
    expect((await s3.publish(publisher)).deleted).toContain(chunk);
    expect(s3.objects.has(chunk)).toBe(false);
  });

  it("signs everything anew after a rotation, and then refuses the old key", async () => {
    const { s3, publisher } = await published();
    const old = publisher.clone();
    await publisher.rotate();
    await publisher.build();
    await s3.publish(publisher);
    expect(s3.tree()).toEqual(publisher.tree);
    await old.build();
    await expect(s3.publish(old)).rejects.toMatchObject({ code: "old_epoch" });
  });

  it("carries a mirror's upstream packets", async () => {
    const [s3, publisher] = [await useBucket(), await Publisher.of({ cves })];
    const mirror = await Mirror.of(publisher);
    await s3.publish(mirror);
    await publisher.build(changed("Worse"));
    await mirror.sync(publisher.origin);
    await s3.publish(mirror);
    expectPublished(s3, mirror);
    expect(s3.tree()["upstream/release"]).toEqual(publisher.tree[`${INTEL}/release`]);
  });

  it("reports in a dry run exactly what it then does", async () => {
    const { s3, publisher } = await published();
    await publisher.build({ cves: cves.slice(1) });
    const planned = await s3.publish(publisher, { dryRun: true });
    expect(s3.writes()).toEqual([]);
    expect(planned.deleted).toContain(`${INTEL}/cves/CVE-2024-1000`);
    expect(await s3.publish(publisher)).toEqual(planned);
  });
});

describe("publish refuses", () => {
  const rivals = {
    fork: async (copy) => copy.build(changed("Theirs")),
    rollback: async () => {},
    "another log": async (copy) => copy.build(undefined, { newLog: true, at: Date.now() }),
  };

  it.each(Object.keys(rivals))("%s, until told to replace", async (name) => {
    const { s3, publisher } = await published();
    const copy = publisher.clone();
    await publisher.build({ cves: vulnerabilities(13) });
    await s3.publish(publisher);
    await rivals[name](copy);
    s3.calls.length = 0;
    const code = name === "rollback" ? name : "fork";
    await expect(s3.publish(copy)).rejects.toMatchObject({ code, message: expect.stringContaining("--replace") });
    expect(s3.writes()).toEqual([]);
    await s3.publish(copy, { replace: true });
    expect(Object.keys(s3.tree()).filter((path) => !(path in copy.tree))).toEqual([]);
    expectPublished(s3, copy);
  });

  it("the same release under another root key", async () => {
    const { s3, publisher } = await published();
    await expect(s3.publish(await Mirror.of(publisher))).rejects.toMatchObject({ code: "wrong_pin" });
  });

  it.each([
    ["a newer format", (packet) => packet.replace('"format":2', '"format":3'), "newer_format"],
    ["an unreadable release", () => "<html>", "malformed"],
  ])("to overwrite %s", async (_, spoil, code) => {
    const { s3, publisher } = await published();
    s3.set(`${INTEL}/release`, spoil(s3.tree()[`${INTEL}/release`].toString()));
    await expect(s3.publish(publisher)).rejects.toMatchObject({ code });
    expect(s3.writes()).toEqual([]);
  });

  it.each([
    ["views", "refused"],
    [`${INTEL}/index`, "refused"],
    [`${INTEL}/cves/CVE-2024-1000`, "missing_file"],
  ])("a local release that lacks %s", async (path, code) => {
    const [s3, publisher] = [await useBucket(), await Publisher.of({ cves })];
    rmSync(join(publisher.paths.public, path));
    await expect(s3.publish(publisher)).rejects.toMatchObject({ code });
    expect(s3.writes()).toEqual([]);
  });

  it("while a build holds the lock", async () => {
    const { s3, publisher } = await published();
    await expect(withLock(publisher.paths, () => s3.publish(publisher))).rejects.toMatchObject({ code: "locked" });
  });
});

describe("a store that falters", () => {
  it("is asked again, even when only the reply to the commit was lost", async () => {
    const [s3, publisher] = [await useBucket(), await Publisher.of({ cves })];
    const seen = new Set();
    s3.intercept = (call, proceed) => {
      const name = JSON.stringify(call);
      if (seen.has(name)) return proceed();
      seen.add(name);
      if (call.method === "PUT") proceed();
      return { ...s3Error(503, "SlowDown"), headers: { "retry-after": "0" } };
    };
    await s3.publish(publisher);
    expectPublished(s3, publisher);
  });

  it("fails the publish with an error that follows a 200", async () => {
    const [s3, publisher] = [await useBucket(), await Publisher.of({ cves })];
    s3.intercept = ({ key }, proceed) => (key === `${INTEL}/snapshot` ? s3Error(200, "InvalidRequest") : proceed());
    await expect(s3.publish(publisher)).rejects.toMatchObject({ code: "upload_failed" });
    expect(s3.objects.has("views")).toBe(false);
  });
});
