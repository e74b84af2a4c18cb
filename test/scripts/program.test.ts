import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { beforeAll, describe, expect, it } from "vitest";
import { feedPaths } from "../../build/disk/paths.js";
import { readStatus } from "../../build/feed/status.js";
import { verifyFeed } from "../../build/feed/verify.js";
import * as spawned from "../support/cli.js";
import { mustRun, sealfeed } from "../support/cli-in-process.js";
import { openRelease } from "../support/feed.js";
import { readTree, tempFolder } from "../support/folders.js";
import { filesNaming, Mirror, Publisher, vulnerability } from "../support/publisher.js";

let sample = null;
let pin = null;
beforeAll(async () => {
  sample = tempFolder();
  pin = (await mustRun(sample, ["init", "--sample"])).trim();
});

function copyOfSample() {
  const folder = tempFolder();
  cpSync(sample, folder, { recursive: true });
  return folder;
}

describe("the command line", () => {
  it("builds identical trees in any time zone and locale", async () => {
    const [first, second] = [copyOfSample(), copyOfSample()];
    await Promise.all([
      spawned.mustRun(first, ["build", "--at", "2026-01-01T03:00:00+03:00"], { TZ: "UTC", LC_ALL: "C" }),
      spawned.mustRun(second, ["build"], {
        TZ: "Europe/Istanbul",
        LC_ALL: "tr_TR.UTF-8",
        SOURCE_DATE_EPOCH: "1767225600",
      }),
    ]);
    const tree = readTree(join(first, "public"));
    expect(Object.keys(tree).length).toBeGreaterThan(40);
    expect(readTree(join(second, "public"))).toEqual(tree);
    expect(filesNaming(tree, "PRIVATE KEY")).toEqual([]);
  });

  it("leaves no sentence open when the pin goes to a file", async () => {
    const folder = tempFolder();
    for (const _ of ["new", "again"]) expect((await sealfeed(folder, ["init"])).stderr).not.toMatch(/:$/m);
  });

  it("keeps keys and settings when init runs again", async () => {
    const folder = copyOfSample();
    writeFileSync(feedPaths(folder).settings, "name: mine\n");
    expect(JSON.parse(await mustRun(folder, ["init", "--json"]))).toMatchObject({ pin, new_keys: false });
    expect(readFileSync(feedPaths(folder).settings, "utf8")).toBe("name: mine\n");
  });

  it("reports status, and mirrors into a new folder that remembers source and pin", async () => {
    const [folder, mirror] = [copyOfSample(), join(tempFolder(), "mirror")];
    expect(await mustRun(folder, ["build"])).toMatch(/^Release 1[\s\S]*\d+ added, 0 changed, 0 deleted\n$/);
    const status = JSON.parse(await mustRun(folder, ["status", "--json"]));
    expect(status).toMatchObject({
      number: 1,
      pin,
      warnings: [expect.stringContaining("is a sample"), expect.stringContaining("root key")],
    });
    await mustRun(folder, ["-C", mirror, "sync", "public", "--pin", pin]);
    expect(await mustRun(mirror, ["sync"])).toContain(`Already up to date at release 1, cursor ${status.cursor}`);
    expect((await sealfeed(mirror, ["status"])).stderr).toMatch(/mirror's own root key.*if you serve others/);
    expect(await mustRun(mirror, ["verify"])).toContain(`Verified release 1 under ${pin}`);
    const unpinned = await spawned.sealfeed(tempFolder(), ["verify", join(mirror, "public")]);
    expect(unpinned).toMatchObject({ status: 1, stdout: expect.stringContaining(`${pin}, which is unconfirmed`) });
  });

  it("warns of a release that is expired or dated ahead as it is built", async () => {
    const folder = copyOfSample();
    expect((await sealfeed(folder, ["build", "--at", "2020-01-01"])).stderr).toContain("has expired already");
    expect((await sealfeed(folder, ["build", "--at", "2200-01-01"])).stderr).toContain("is dated in the future");
  });

  it("refuses a host that shows the key which this feed has replaced", async () => {
    const publisher = await Publisher.of({}, { at: Date.now() });
    const host = publisher.clone();
    await publisher.rotate();
    expect((await verifyFeed(publisher.folder, { target: host.paths.public })).ok).toBe(true);
    await publisher.build(undefined, { at: Date.now() });
    expect((await verifyFeed(publisher.folder, { target: host.paths.public })).faults).toMatchObject([
      { code: "old_epoch" },
    ]);
  });

  it("shows a copy of a mirror's public/ as a mirror, under the publisher's pin", async () => {
    const mirror = await Mirror.of(await Publisher.of({}));
    const copy = feedPaths(tempFolder());
    cpSync(mirror.paths.public, copy.public, { recursive: true });
    expect(readStatus(copy, Date.now())).toMatchObject({ role: "mirror", pin: mirror.pin });
  });

  it.each([
    [["build", "--at", "yesterday"], 2, /Give a time/],
    [["verify", "--pin", "abc"], 2, /is not a pin/],
    [["verify", "--content", "nowhere"], 1, /nowhere is no folder; give --content/],
    [["bild"], 2, /Did you mean build/],
    [["build"], 1, /is not a feed folder/],
    [["status"], 1, /is not a feed folder/],
    [["sync", "nowhere.drop", "--pin", `sha256:${"0".repeat(64)}`], 1, /nowhere.drop is no folder or file/],
  ])("answers %j in an empty folder with status %i and advice", async (args, status, advice) => {
    const folder = tempFolder();
    expect(await sealfeed(folder, args)).toMatchObject({
      status,
      stdout: "",
      stderr: expect.stringMatching(advice),
    });
    expect(readTree(folder)).toEqual({});
  });
});

describe("a SIGKILL at a random moment of writing", () => {
  const content = (round) => ({
    cves: Array.from({ length: 150 }, (_, n) => vulnerability(n + round, `Round ${round}`)),
  });

  /** Kills a command some milliseconds after it has begun to write chunks. */
  async function killWhileWriting(site, args, delay) {
    const chunks = () => readdirSync(join(site.paths.public, "chunks"), { recursive: true }).join();
    const before = chunks();
    const child = spawn(process.execPath, [spawned.CLI, "-C", site.folder, ...args], { stdio: "ignore" });
    const ended = once(child, "exit");
    while (
      child.exitCode === null &&
      (await Promise.resolve()
        .then(chunks)
        .catch(() => null)) === before
    )
      await sleep(5);
    await sleep(delay);
    child.kill("SIGKILL");
    await ended;
    const open = await openRelease(site.paths);
    expect(open.log.counts().cve).toBe(150);
    open.close();
  }

  it("leaves a whole release, and the next build or sync passes verify", async () => {
    const now = Date.now();
    const publisher = await Publisher.of(content(0), { at: now });
    const mirror = new Mirror(publisher.pin);
    await mirror.sync(publisher.origin, { now });
    let round = 0;
    for (const delay of fc.sample(fc.nat(250), { seed: 7, numRuns: 4, unbiased: true })) {
      publisher.write(content(++round));
      await killWhileWriting(publisher, ["build"], delay);
      await publisher.build(content(++round), { at: now });
      await killWhileWriting(mirror, ["sync", publisher.paths.public], delay);
      await publisher.build(content(++round), { at: now });
      await mirror.sync(publisher.origin, { now });
      for (const site of [publisher, mirror]) expect((await site.verify({ now })).faults).toEqual([]);
    }
    expect(existsSync(join(mirror.paths.public, "api/v1/intel/cves/CVE-2024-1000"))).toBe(false);
  });
});
