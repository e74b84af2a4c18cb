import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { feedPaths, indexPath } from "../../build/disk/paths.js";
import { currentSigningKey, ensureKeys } from "../../build/disk/private-keys.js";
import { oversizeFile } from "../../build/disk/unpack.js";
import { writeDrop } from "../../build/release/mirror/drop-writer.js";
import { syncMirror } from "../../build/release/mirror/sync.js";
import { folderHost, missingFile } from "../../build/release/read/host.js";
import { storedRelease } from "../../build/release/read/stored.js";
import { findStoredIndex, withLeaves } from "../../build/release/read/stored-index.js";
import { verifyRelease } from "../../build/release/verify/verify.js";
import { buildRelease } from "../../build/release/write/build.js";
import { rotateKey } from "../../build/release/write/rotate.js";
import { parsePin } from "../../build/trust/certificate.js";
import { readTree, tempFolder, writeFiles } from "./folders.js";

export const NOW = Date.parse("2026-03-01T12:00:00Z");
export const INTEL = "api/v1/intel";

/** Curated vulnerabilities CVE-2024-<1000 + n>. */
export const vulnerability = (n, description = `Flaw ${n}`) => ({
  id: `CVE-2024-${1000 + n}`,
  published_at: "2024-05-01",
  description,
});
export const vulnerabilities = (count) => Array.from({ length: count }, (_, n) => vulnerability(n));
export const firstChunkPath = ({ stored }) => `chunks/${stored.key.keyId}/${stored.release.chunks[0].digest}.gz`;
/** The plain copy that the first chunk's records are read from. */
export const firstCopyFile = (site) => join(site.paths.cache, firstChunkPath(site).replace(/\.gz$/, ""));
export const claim = (victim) => ({ victim, gang: "examplelock", published_at: "2025-06-01" });

class Site {
  constructor(folder = tempFolder()) {
    this.folder = folder;
    this.paths = feedPaths(folder);
  }

  get stored() {
    return storedRelease(this.paths);
  }

  get tree() {
    return readTree(this.paths.public);
  }

  /** The paths of its index's files, the root first. */
  get indexFiles() {
    const index = findStoredIndex(this.paths, this.stored);
    return index ? withLeaves(this.paths.public, indexPath(index.digest)) : [];
  }

  get origin() {
    return folderHost(this.paths.public);
  }

  verify(options = {}) {
    return verifyRelease(folderHost(this.paths.public), { pin: parsePin(this.pin), now: NOW, ...options });
  }

  async drop(since) {
    const file = join(tempFolder(), "feed.drop");
    await writeDrop(this.paths, file, { since });
    return file;
  }

  copyFolder() {
    const folder = tempFolder();
    cpSync(this.folder, folder, { recursive: true });
    return folder;
  }

  rotate() {
    return rotateKey(this.paths, { now: NOW });
  }
}

/** A feed that builds from curated content. */
export class Publisher extends Site {
  constructor(folder) {
    super(folder);
    this.pin = ensureKeys(this.paths, NOW).pin;
  }

  static async of(content, options) {
    const publisher = new Publisher();
    await publisher.build(content, options);
    return publisher;
  }

  /** Builds from exactly this content: `{ cves: [...], incidents: [...] }`. */
  build(content, options = {}) {
    if (content) this.write(content);
    return buildRelease(this.paths, { at: NOW, allowShrink: true, ...options });
  }

  write(content) {
    rmSync(this.paths.content, { recursive: true, force: true });
    const files = Object.entries(content).map(([type, records]) => [`${type}/all.json`, records]);
    writeFiles(this.paths.content, { "feed.yaml": "name: test\n", ...Object.fromEntries(files) });
  }

  /** The same feed, keys and all, free to go its own way. */
  clone() {
    return new Publisher(this.copyFolder());
  }

  /** Changes a packet's manifest and signs it again, as whoever holds the key could. */
  resign(packet, change) {
    const { manifest } = JSON.parse(packet);
    change(manifest);
    return currentSigningKey(this.paths).signer.signManifest(manifest);
  }
}

export class Mirror extends Site {
  constructor(pin, folder) {
    super(folder);
    this.pin = pin;
  }

  static async of(publisher) {
    const mirror = new Mirror(publisher.pin);
    await mirror.sync(publisher.origin);
    return mirror;
  }

  clone() {
    return new Mirror(this.pin, this.copyFolder());
  }

  sync(origin, options = {}) {
    return syncMirror(this.paths, origin, { pin: parsePin(this.pin), now: NOW, ...options });
  }
}

/** A host that serves `{ path: bytes }`, and notes what it was asked for in `asked`. */
export function memoryHost(files) {
  const asked = [];
  const scratch = join(tempFolder(), "download");
  const read = async (path, maxBytes) => {
    asked.push(path);
    if (files[path]?.length > maxBytes) throw oversizeFile(maxBytes);
    return files[path];
  };
  const withFile = async (path, _maxBytes, use) => {
    asked.push(path);
    if (!files[path]) throw missingFile();
    writeFileSync(scratch, files[path]);
    return use(scratch);
  };
  return { name: "memory", asked, read, withFile };
}

/** The paths whose bytes hold a text, gzipped files included. */
export function filesNaming(tree, text) {
  const holds = ([path, bytes]) => (/^index\/|\.gz$/.test(path) ? gunzipSync(bytes) : bytes).includes(text);
  return Object.entries(tree)
    .filter(holds)
    .map(([path]) => path);
}

/** A copy of bytes with one bit changed. */
export function flipped(bytes, at = bytes.length >> 1) {
  const copy = Buffer.from(bytes);
  copy[at] ^= 1;
  return copy;
}
