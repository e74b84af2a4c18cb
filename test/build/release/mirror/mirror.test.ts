import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DAY_MS } from "../../../../build/limits.js";
import { dropOrigin } from "../../../../build/release/mirror/drop.js";
import { verifyRelease } from "../../../../build/release/verify/verify.js";
import { parsePin } from "../../../../build/trust/certificate.js";
import { parseCursor } from "../../../../build/trust/cursor.js";
import { writeFiles } from "../../../support/folders.js";
import {
  claim,
  flipped,
  INTEL,
  Mirror,
  memoryHost,
  NOW,
  Publisher,
  vulnerabilities,
  vulnerability,
} from "../../../support/publisher.js";

const cursorOf = (site) => parseCursor(site.stored.release.cursor);

describe("a mirror", () => {
  it("holds the publisher's manifests under its own key, and the publisher's packets unchanged", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(3), incidents: [claim("Acme")] });
    const far = new Mirror(publisher.pin);
    await far.sync((await Mirror.of(publisher)).origin);
    const [ours, theirs] = [far.tree, publisher.tree];
    for (const path of Object.keys(theirs).filter(
      (name) => /^(api|pages)/.test(name) && !/(public-key|\.gz|\.xml)$/.test(name),
    )) {
      expect(JSON.parse(ours[path]).manifest).toEqual(JSON.parse(theirs[path]).manifest);
      expect(JSON.parse(ours[path]).signature).not.toBe(JSON.parse(theirs[path]).signature);
    }
    expect(ours["pages/incidents/atom.xml"]).toEqual(theirs["pages/incidents/atom.xml"]);
    expect(String(ours["pages/incidents/atom.xml"])).toContain("Acme");
    expect([ours["upstream/release"], ours["upstream/public-key"]]).toEqual([
      theirs[`${INTEL}/release`],
      theirs[`${INTEL}/public-key`],
    ]);
    for (const pin of [publisher.pin, far.stored.key.pin])
      expect((await far.verify({ pin: parsePin(pin) })).faults).toEqual([]);
  });

  it("takes every chunk first, and then only those past its cursor", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(1010) });
    const mirror = new Mirror(publisher.pin);
    const fetched = async () => {
      const host = memoryHost(publisher.tree);
      await mirror.sync(host);
      return host.asked.filter((path) => /^chunks|snapshot/.test(path)).map((path) => path.split(/[/.]/)[2]);
    };
    expect(await fetched()).toEqual(publisher.stored.release.chunks.map(({ digest }) => digest));
    await publisher.build({ cves: [vulnerability(0, "Worse"), ...vulnerabilities(1010).slice(1)] });
    expect(await fetched()).toEqual([publisher.stored.release.chunks[1].digest]);
    await publisher.build();
    expect(await fetched()).toEqual([]);
    expect((await mirror.verify()).faults).toEqual([]);
  });

  it("signs everything again after its own rotation, and mends a lost chunk", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(3) });
    const mirror = await Mirror.of(publisher);
    const { keyId } = await mirror.rotate();
    await mirror.sync(publisher.origin);
    expect(mirror.stored.key.keyId).toBe(keyId);
    rmSync(join(mirror.paths.public, "chunks"), { recursive: true });
    await mirror.sync(publisher.origin);
    expect(await mirror.verify()).toMatchObject({ faults: [], notes: [] });
  });

  it("ends with the publisher's digests over any history, gaps and two hops", async () => {
    const content = fc.uniqueArray(fc.tuple(fc.nat(9), fc.nat(2)), { selector: ([n]) => n });
    const route = fc.constantFrom("skip", "host", "drop");
    const steps = fc.array(fc.record({ content, near: route, far: route }), { minLength: 1, maxLength: 5 });
    const hop = async (mirror, from, by) => {
      if (by !== "skip") await mirror.sync(by === "host" ? from.origin : dropOrigin(await from.drop(cursorOf(mirror))));
    };
    const converges = async (history) => {
      const publisher = await Publisher.of({});
      const [near, far] = [await Mirror.of(publisher), await Mirror.of(publisher)];
      for (const step of [...history, { content: null, near: "drop", far: "drop" }]) {
        if (step.content)
          await publisher.build({ cves: step.content.map(([n, version]) => vulnerability(n, `Version ${version}`)) });
        await hop(near, publisher, step.near);
        await hop(far, near, step.far);
      }
      expect([near.stored.digest, far.stored.digest]).toEqual([publisher.stored.digest, publisher.stored.digest]);
      expect((await far.verify({ content: publisher.paths.content })).faults).toEqual([]);
    };
    await fc.assert(fc.asyncProperty(steps, converges), { seed: 5, numRuns: 12 });
  });
});

describe("a drop", () => {
  it("is the same file every time, verifies, and makes a mirror", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(3) });
    const file = await publisher.drop();
    expect(readFileSync(await publisher.drop())).toEqual(readFileSync(file));
    const report = await verifyRelease(dropOrigin(file), {
      pin: parsePin(publisher.pin),
      now: NOW,
      content: publisher.paths.content,
    });
    expect(report).toMatchObject({ faults: [], checked: { chunks: 1, snapshot: false, entries: 3 } });
    expect((await new Mirror(publisher.pin).sync(dropOrigin(file))).digest).toBe(publisher.stored.digest);
  });

  it("does nothing the second time, and tells a mirror that is too far behind what to ask for", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(1) });
    const behind = await Mirror.of(publisher);
    await publisher.build({ cves: vulnerabilities(2) });
    const current = await Mirror.of(publisher);
    await publisher.build({ cves: vulnerabilities(3) });
    const origin = dropOrigin(await publisher.drop(cursorOf(current)));
    expect((await current.sync(origin)).changes.cve.added).toBe(1);
    const before = current.tree;
    expect((await current.sync(origin)).updated).toBe(false);
    expect(current.tree).toEqual(before);
    await expect(behind.sync(origin)).rejects.toThrow(`--since ${behind.stored.release.cursor}`);
    await expect(new Mirror(publisher.pin).sync(origin)).rejects.toThrow(/a whole drop/);
  });

  it("by age serves every mirror that is no older", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(2) }, { at: NOW - 20 * DAY_MS });
    const mirror = await Mirror.of(publisher);
    await publisher.build({ cves: vulnerabilities(3) }, { at: NOW - 5 * DAY_MS });
    await publisher.build({ cves: [...vulnerabilities(2), vulnerability(2, "Worse")] });
    const drop = dropOrigin(await publisher.drop({ time: NOW - 7 * DAY_MS }));
    expect((await drop.readHeader()).after).toBe(2);
    expect((await mirror.sync(drop)).number).toBe(3);
  });

  it("is refused for a cursor of another log, or one ahead", async () => {
    const publisher = await Publisher.of({});
    await expect(publisher.drop({ logId: "0".repeat(16), seq: 0 })).rejects.toMatchObject({ code: "cursor_unknown" });
    await expect(publisher.drop({ ...cursorOf(publisher), seq: 1 })).rejects.toMatchObject({ code: "cursor_ahead" });
  });
});

describe("verify", () => {
  const faultsOf = ({ faults }) => faults.map(({ code, subject }) => `${code} ${subject}`).sort();

  it("names every fault, and a repair clears them", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(3) });
    const old = publisher.tree;
    await publisher.build({ cves: [vulnerability(0, "Worse"), vulnerability(1), vulnerability(2)] });
    const { tree } = publisher;
    const [snapshot, packed] = [`${INTEL}/snapshot`, `${INTEL}/snapshot.gz`];
    const detail = (n) => `${INTEL}/cves/CVE-2024-100${n}`;
    rmSync(join(publisher.paths.public, detail(1)));
    writeFiles(publisher.paths.public, {
      [snapshot]: flipped(tree[snapshot]),
      [packed]: tree[packed].subarray(0, -20),
      [detail(0)]: old[detail(0)],
      [detail(2)]: tree[detail(2)].toString().replace("Flaw", "Fine"),
      [detail(9)]: tree[detail(2)],
      "pages/cves-kev/1": tree["pages/cves/1"],
      [`${INTEL}/changes`]: "{}",
    });
    expect(faultsOf(await publisher.verify())).toEqual([
      `bad_signature ${detail(2)}`,
      `digest_mismatch ${snapshot}`,
      `malformed ${packed}`,
      `missing_file ${detail(1)}`,
      `stray_file ${INTEL}/changes`,
      `stray_file ${detail(9)}`,
      `wrong_answer ${detail(0)}`,
      "wrong_answer pages/cves-kev/1",
    ]);
    await publisher.build(undefined, { previous: publisher.origin });
    expect((await publisher.verify()).faults).toEqual([]);
  });

  it("finds a snapshot whose signature alone is wrong", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(1) });
    const snapshot = publisher.tree[`${INTEL}/snapshot`].toString();
    writeFiles(publisher.paths.public, {
      [`${INTEL}/snapshot`]: snapshot.replace(/.{88}"}$/, `${JSON.parse(publisher.tree["pages/cves/1"]).signature}"}`),
    });
    expect(faultsOf(await publisher.verify())).toContain(`bad_signature ${INTEL}/snapshot`);
  });

  it("refuses a signed view that says more than the log", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(1) });
    const page = publisher.resign(publisher.tree["pages/cves/1"], ({ data }) =>
      Object.assign(data.items[0], { later: true }),
    );
    writeFiles(publisher.paths.public, { "pages/cves/1": page });
    expect(faultsOf(await publisher.verify())).toEqual(["wrong_answer pages/cves/1"]);
  });

  it("shows whether content yields a release, record by record", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(3) });
    publisher.write({ cves: [vulnerability(0), vulnerability(1, "Other"), vulnerability(3)] });
    const { faults } = await publisher.verify({ content: publisher.paths.content });
    expect(faults.map(({ subject, message }) => `${subject}: ${message}`)).toEqual([
      "cve CVE-2024-1001: the content yields another record than the release holds",
      "cve CVE-2024-1003: it is in the content, and not in the release",
      "cve CVE-2024-1002: it is in the release, and not in the content",
    ]);
  });

  it("samples the views of a remote host, and says so", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(60) });
    const report = await verifyRelease(memoryHost(publisher.tree), { pin: parsePin(publisher.pin), now: NOW });
    expect(report).toMatchObject({
      ok: true,
      sampled: true,
      notes: [expect.stringContaining("sampled (20 of 60 details")],
    });
  });

  it("finds the one changed detail of a remote host when asked for all", async () => {
    const publisher = await Publisher.of({ cves: vulnerabilities(60) });
    const [changed, other] = ["CVE-2024-1037", "CVE-2024-1038"].map((id) => `${INTEL}/cves/${id}`);
    const host = memoryHost({ ...publisher.tree, [changed]: publisher.tree[other] });
    const report = await verifyRelease(host, { pin: parsePin(publisher.pin), now: NOW, all: true });
    expect(report).toMatchObject({
      ok: false,
      sampled: false,
      checked: { details: 60 },
      faults: [{ subject: changed }],
    });
  });

  it("fails without a pin, and on an expired release", async () => {
    const publisher = await Publisher.of({});
    expect((await publisher.verify({ pin: undefined })).faults).toMatchObject([{ code: "no_pin" }]);
    expect((await publisher.verify({ now: NOW + 31 * DAY_MS })).faults).toMatchObject([{ code: "expired" }]);
    expect((await publisher.verify({ now: NOW + 31 * DAY_MS, allowStale: true })).ok).toBe(true);
  });
});
