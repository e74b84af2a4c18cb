import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { afterAll, describe, expect, it } from "vitest";
import { HttpClient } from "../../build/transfer/http.js";
import { bucketAddress } from "../../build/transfer/s3/address.js";
import { Bucket } from "../../build/transfer/s3/bucket.js";
import { PART_BYTES, unfinishedUploads } from "../../build/transfer/s3/upload.js";
import { CLI, mustRun, sealfeed } from "../support/cli.js";
import { makeFeed } from "../support/feed.js";
import { tempFolder } from "../support/folders.js";
import { mockServer } from "../support/mock-server.js";
import { claim, filesNaming, INTEL, Mirror, Publisher, vulnerabilities, vulnerability } from "../support/publisher.js";
import { advisory, cve } from "../support/records.js";
import { startSeaweed } from "../support/seaweedfs.js";

const store = await startSeaweed();
afterAll(store.stop);

const now = () => ({ at: Date.now() });
const cves = vulnerabilities(1200);
const withChanges = (count) => cves.map((record, n) => (n < count ? vulnerability(n, "Changed") : record));

/** One prefix of the bucket, and what a publisher and a mirror do with it. */
function place(prefix) {
  const [target, url] = [`s3://feed/${prefix}`, `${store.url}/feed/${encodeURI(prefix)}`];
  const bucket = new Bucket(bucketAddress(target, store.url, store.env), new HttpClient({ env: {} }));
  return {
    target,
    url,
    bucket,
    publish: async (site, ...flags) =>
      JSON.parse(await mustRun(site.folder, ["publish", target, "--json", ...flags], store.env)),
    async sync(mirror) {
      await mustRun(mirror.folder, ["sync", url, "--pin", mirror.pin], { no_proxy: "*" });
      return mirror.stored.digest;
    },
    verify: (site) => mustRun(tempFolder(), ["verify", url, "--pin", site.pin], { no_proxy: "*" }),
    async tree() {
      const tree = {};
      for await (const [path] of bucket.list(""))
        tree[path] = Buffer.from(await (await fetch(`${url}/${path}`)).arrayBuffer());
      return tree;
    },
  };
}

/** Runs a publish through a relay, and kills it when a matching write comes by. */
async function killedAt(pattern, site, target) {
  const relay = await mockServer((req, res) => {
    if (req.method === "PUT" && pattern.test(req.url)) child.kill("SIGKILL");
    const onward = request(store.url + req.url, { method: req.method, headers: req.headers }, (reply) => {
      reply.pipe(res.writeHead(reply.statusCode, reply.headers));
    });
    req.on("error", () => onward.destroy()).pipe(onward.on("error", () => res.destroy()));
  });
  const options = { cwd: site.folder, env: { ...process.env, ...store.env }, stdio: "ignore" };
  const child = spawn(process.execPath, [CLI, "publish", target, "--endpoint", relay.url], options);
  expect(await once(child, "exit")).toEqual([null, "SIGKILL"]);
}

describe("a release in SeaweedFS", () => {
  it("is synced and verified over HTTP, and ten changes upload only what they touch", async () => {
    const { publish, sync, verify, url } = place("main");
    const publisher = await Publisher.of({ cves }, now());
    const mirror = new Mirror(publisher.pin);
    await publish(publisher);
    expect(await sync(mirror)).toBe(publisher.stored.digest);
    await verify(publisher);
    const { headers } = await fetch(`${url}/${INTEL}/snapshot`, { method: "HEAD" });
    expect([headers.get("content-type"), headers.get("cache-control")]).toEqual([
      "application/json",
      "public, max-age=60",
    ]);

    const before = publisher.tree;
    await publisher.build({ cves: withChanges(10) }, now());
    const { written } = await publish(publisher);
    const differing = Object.entries(publisher.tree).filter(([path, bytes]) => !before[path]?.equals(bytes));
    expect(written.sort()).toEqual(differing.map(([path]) => path).sort());
    expect(written.filter((path) => path.includes("CVE-"))).toHaveLength(10);
    expect(await sync(mirror)).toBe(publisher.stored.digest);
    await verify(publisher);
    expect((await publish(publisher, "--replace")).written.sort()).toEqual([
      `${INTEL}/snapshot`,
      `${INTEL}/snapshot.gz`,
      "views",
    ]);
  });

  it("can be synced after a publish was killed, and the next one finishes", async () => {
    const { publish, sync, verify, target, bucket } = place("killed");
    const publisher = await Publisher.of({ cves: cves.slice(0, 300) }, now());
    const mirror = new Mirror(publisher.pin);
    await killedAt(/CVE-2024-1150/, publisher, target);
    const first = await sync(mirror);
    expect((await publish(publisher)).written.filter((path) => path.includes("CVE-")).length).toBeLessThan(300);

    await publisher.build({ cves: withChanges(100).slice(0, 300) }, now());
    await killedAt(/chunks\//, publisher, target);
    expect(await sync(mirror)).toBe(first);
    await killedAt(/CVE-2024-1050/, publisher, target);
    expect(await sync(mirror)).toBe(publisher.stored.digest);
    await publish(publisher);
    await verify(publisher);
    const details = Object.entries(publisher.tree).filter(([path]) => path.includes("CVE-"));
    for (const [path, bytes] of details) expect((await bucket.get(path)).bytes.toString()).toBe(bytes.toString());
  });

  it("loses a withdrawn name, and is not replaced by a fork", async () => {
    const { publish, target, tree, bucket } = place("a b+c/fork");
    const publisher = await Publisher.of({ cves: cves.slice(0, 5), incidents: [claim("Withdrawn Ltd")] }, now());
    await publish(publisher);
    const fork = publisher.clone();
    await publisher.build({ cves: cves.slice(0, 4) }, now());
    await publish(publisher);
    const published = await tree();
    expect(Object.keys(published).sort()).toEqual(Object.keys(publisher.tree).sort());
    // fetch has undone the compression.
    expect(filesNaming({ all: Buffer.concat(Object.values(published)) }, "Withdrawn Ltd")).toEqual([]);

    await fork.build({ cves: cves.slice(0, 6) }, now());
    const refused = await sealfeed(fork.folder, ["publish", target], store.env);
    expect(refused).toMatchObject({ status: 1, stderr: expect.stringContaining("fork") });
    expect((await bucket.get(`${INTEL}/release`)).bytes).toEqual(publisher.stored.packets.release);
    await mustRun(fork.folder, ["build", "--previous", target], store.env);
    expect((await publish(fork)).number).toBe(3);
  });

  it("has its large snapshot sent in parts, and the parts of a killed upload removed", async () => {
    const { publish, verify, target, bucket, url } = place("large");
    const large = (n) => cve(`CVE-2024-${1000 + n}`, { description: randomBytes(PART_BYTES / 16).toString("hex") });
    const feed = await makeFeed({
      cve: Array.from({ length: 12 }, (_, n) => large(n)),
      advisory: [advisory("A-SA:1")],
    });
    await killedAt(/partNumber=2/, feed, target);
    expect(await unfinishedUploads(bucket, `${INTEL}/snapshot`)).not.toEqual([]);
    await publish(feed);
    expect(await unfinishedUploads(bucket, `${INTEL}/snapshot`)).toEqual([]);
    await verify(feed);
    const snapshot = await (await fetch(`${url}/${INTEL}/snapshot`)).json();
    expect(snapshot.manifest.data.items).toHaveLength(13);
  });

  it("is guarded by a conditional write that the store honours", async () => {
    const { bucket } = place("conditions");
    const put = (text, seen) => bucket.putIfUnchanged("release", Buffer.from(text), {}, seen);
    expect(await put("one")).toBe(true);
    const seen = await bucket.get("release");
    expect([await put("two"), await put("two", seen), await put("three", seen)]).toEqual([false, true, false]);
  });

  it("is not written with a wrong secret", async () => {
    const publisher = await Publisher.of({ cves: cves.slice(0, 1) }, now());
    const env = { ...store.env, AWS_SECRET_ACCESS_KEY: "wrong" };
    const { status, stderr } = await sealfeed(publisher.folder, ["publish", "s3://feed/denied"], env);
    expect([status, stderr]).toEqual([1, expect.stringContaining("check AWS_ACCESS_KEY_ID")]);
  });
});
