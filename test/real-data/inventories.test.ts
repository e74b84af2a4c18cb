import { basename } from "node:path";
import glob from "fast-glob";
import { beforeAll, describe, expect, it } from "vitest";
import { matchInventory } from "../../build/feed/match.js";
import { readInventoryFiles } from "../../build/match/inventory/file.js";
import { normaliseItem } from "../../build/match/inventory/item.js";
import { mustRun } from "../support/cli.js";
import { realData, tempFolder } from "../support/folders.js";

const find = (start) => glob.sync(realData("inventories", `${start}*`))[0];
const read = async (start) => (await readInventoryFiles([find(start)]))[0].items;

describe("a real inventory", () => {
  it.each(
    Object.entries({
      "lock/npm-v1/": 638,
      "lock/npm-v3/": 878,
      "lock/pnpm-5/": 318,
      "lock/pnpm-6/": 234,
      "lock/pnpm-9/": 461,
      "lock/yarn-berry-4/": 1090,
      "lock/yarn-berry-8/": 861,
      "lock/yarn-classic/": 167,
      "lock/pip/": 75,
      "lock/pip-hashes/": 377,
      "lock/poetry-1/": 32,
      "lock/poetry-2/": 90,
      "lock/uv/": 63,
      "lock/go-2021/": 40,
      "lock/go-2022/": 377,
      "lock/cargo-1/": 225,
      "lock/cargo-3/": 658,
      "lock/bundler-a/": 182,
      "lock/bundler-b/": 139,
      "lock/composer/": 73,
      "lock/bun/": 1152,
      "lock/gradle/": 482,
      "lock/nuget-a/": 275,
      "lock/nuget-b/": 34,
      "lock/pipenv/": 46,
      "lock/pylock/": 40,
      "software/get-wingetpackage": 359,
      "software/uninstall-windows-11": 17,
      "software/uninstall-windows-xp": 418,
      "hosts/debian-12/status": 92,
      "hosts/alpine-3.14/installed": 26,
      "hosts/rocky-8.7/": 148,
      "hosts/rocky-9.1/": 133,
      "hosts/almalinux-9.0/": 150,
    }),
  )("%s has %i entries, each on a line of its own", async (path, count) => {
    const items = await read(path);
    expect(items.filter(({ problem }) => problem)).toEqual([]);
    expect([items.length, new Set(items.map(({ place }) => place)).size]).toEqual([count, count]);
  });

  it.each(
    Object.entries({
      "syft-debian-11-nginx": 143,
      "syft-debian-11-plone": 610,
      "syft-ubuntu-22.04.cdx": 101,
      "syft-ubuntu-22.04.spdx": 101,
      "syft-alpine-3.16": 14,
      "syft-ubi-8.7": 103,
      "syft-alpine-python": 71,
      "trivy-ubi-8.7": 104,
      "trivy-alpine-python": 73,
      "trivy-ubuntu-nginx": 146,
      "trivy-alpine-3.17": 16,
      "trivy-debian-10": 160,
      "trivy-centos-7-excerpt.cdx": 2,
      "github-kubernetes": 425,
    }),
  )("%s has %i packages with a purl", async (name, count) => {
    const items = await read(`sbom/${name}`);
    expect(new Set(items.flatMap(({ purl, place }) => (purl ? place : []))).size).toBe(count);
  });

  it.each([
    ["npm-v3", 28, 668],
    ["pnpm-9", 4, 458],
    ["bun", 24, 1152],
    ["poetry-2", null, 57],
    ["uv", 16, 0],
    ["pylock", null, 21],
    ["pipenv", null, 0],
    ["composer", null, 45],
    ["cargo-3", 85, null],
    ["gradle", null, 53],
    ["nuget-a", 2, null],
    ["nuget-b", 3, null],
  ])("%s has %s direct packages, and %s only for development", async (name, direct, dev) => {
    const items = await read(`lock/${name}/`);
    const count = (field) =>
      items.some((item) => item[field] !== undefined) ? items.filter((item) => item[field]).length : null;
    expect([count("direct"), count("dev")]).toEqual([direct, dev]);
    expect(items.filter((item) => item.direct === false && item.via.length === 0)).toEqual([]);
  });

  it("of Get-WinGetPackage has a version in all rows but the 17 unknown and the 2 inexact", async () => {
    const items = (await read("software/get-wingetpackage")).map(normaliseItem);
    expect(items.filter(({ version }) => version === null)).toHaveLength(19);
    expect(items.at(-1)).toMatchObject({ product: "Local AI Manager for Microsoft® 365", version: "0.20.35.0" });
  });

  const others = ["lock/{mix,pubspec,swift}/*", "sbom/*.{xml,xml.gz,spdx,spdx3.json}"];
  it.each(glob.sync(others.map((path) => realData("inventories", path))).map((path) => [basename(path), path]))(
    "%s gets a command that converts it",
    (_, path) => expect(readInventoryFiles([path])).rejects.toThrow(/not supported; .* > \S+$/),
  );
});

describe("real system packages", () => {
  const folder = tempFolder();
  const outcomes = async (items) => {
    const { findings } = await matchInventory(items, { folder });
    const own = findings.filter(({ item }) => /^pkg:(?:deb|rpm|apk|alpine)\//.test(item));
    return own
      .map(({ item, id, verdict, fixed_in }) => `${item.replace(/.*\/|@.*/g, "")} ${id} ${verdict} ${fixed_in}`)
      .sort();
  };

  beforeAll(async () => {
    const archives = ["Alpine", "Red-Hat", "Rocky-Linux", "Ubuntu"].map((name) =>
      realData(`distributions/${name}.tar.gz`),
    );
    await mustRun(folder, ["init"]);
    await mustRun(folder, ["import", "osv", ...archives]);
    await mustRun(folder, ["build"]);
  });

  it.each([
    ["syft-ubi-8.7", "trivy-ubi-8.7", "openssl-libs CVE-2023-0286 affected 1:1.1.1k-9.el8_7"],
    ["syft-alpine-python", "trivy-alpine-python", "libcrypto3 CVE-2023-0286 affected 3.0.8-r0"],
    ["syft-ubuntu-22.04.cdx", "syft-ubuntu-22.04.spdx", "libc6 CVE-2023-4911 affected 2.35-0ubuntu3.4"],
  ])("have the same findings in %s and %s", async (one, other, example) => {
    const found = await outcomes(await read(`sbom/${one}`));
    expect(found).toContain(example);
    expect(await outcomes(await read(`sbom/${other}`))).toEqual(found);
  });

  it("meet their source's advisories from a list with neither sources nor epochs", async () => {
    const found = await outcomes(await read("hosts/rocky-8.7/"));
    expect(found).toContain("openssl-libs CVE-2023-0286 affected 1:1.1.1k-9.el8_7");
    // Fixed in the very build that it has.
    expect(found.filter((line) => line.startsWith("openssl-libs CVE-2022-2068"))).toEqual([]);
  });
});
