import { execFile } from "node:child_process";
import { createHash, createPublicKey, verify } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { feedPaths } from "../../build/disk/paths.js";
import { storedRelease } from "../../build/release/read/stored.js";
import { makeShellPath } from "../support/cli-in-process.js";
import { tempFolder } from "../support/folders.js";
import { INTEL, Publisher, vulnerabilities } from "../support/publisher.js";

it("runs every example on mirrors, then those on a fresh checkout and a new key", async () => {
  const [, publishing] = readFileSync("docs/publish.md", "utf8").split(/^### From a fresh checkout$/m);
  const pages = readFileSync("docs/mirrors.md", "utf8") + publishing;
  const blocks = [...pages.matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block);
  // The mirror follows the new key with the pin that it has.
  blocks.push("sealfeed -C mirror sync\n");
  const folder = tempFolder();
  const env = { ...process.env, PATH: await makeShellPath() };
  await promisify(execFile)("sh", ["-ec", blocks.join("")], { cwd: folder, env });
  const numbers = ["feed", "mirror", "inside", "checkout"].map(
    (name) => storedRelease(feedPaths(join(folder, name))).release.number,
  );
  expect(numbers).toEqual([4, 4, 2, 4]);
}, 300_000);

it("describes the formats well enough to verify them with nothing of ours", async () => {
  const publisher = await Publisher.of({ cves: vulnerabilities(3) });
  const { tree } = publisher;
  const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
  const fingerprint = (pem) => sha256(createPublicKey(pem).export({ type: "spki", format: "der" }));
  const open = (packet, key) => {
    const manifest = Buffer.from(packet).subarray(34, -104);
    expect(verify(null, manifest, key, Buffer.from(JSON.parse(packet).signature, "base64"))).toBe(true);
    return { ...JSON.parse(manifest), digest: sha256(manifest), size: manifest.length };
  };

  const { certificate } = JSON.parse(tree[`${INTEL}/public-key`]).manifest.data;
  expect(`sha256:${fingerprint(certificate.manifest.data.root_key)}`).toBe(publisher.pin);
  const key = open(JSON.stringify(certificate), certificate.manifest.data.root_key).data.public_key;
  const release = open(tree[`${INTEL}/release`], key).data;
  expect(release.cursor).toBe(`${sha256(JSON.stringify([release.feed, release.started_at])).slice(0, 16)}-3`);
  const [{ digest, size }] = release.chunks;
  const chunk = gunzipSync(tree[`chunks/${fingerprint(key).slice(0, 16)}/${digest}.gz`]);
  expect([open(chunk, key), chunk.length]).toMatchObject([{ kind: "chunk", digest, size }, size + 138]);

  const lines = gunzipSync(readFileSync(await publisher.drop()))
    .toString()
    .split(/(?<=\n)/);
  expect(JSON.parse(lines[0])).toMatchObject({
    kind: "sealfeed_drop",
    format: 1,
    upstream: null,
    after: release.cursor.replace(/3$/, "0"),
  });
  expect(lines.slice(1, -1).map((line) => JSON.parse(line))).toEqual(open(chunk, key).data.items);
  expect(open(lines.at(-1).trimEnd(), key)).toMatchObject({
    kind: "drop",
    data: { sha256: sha256(lines.slice(0, -1).join("")) },
  });
});
