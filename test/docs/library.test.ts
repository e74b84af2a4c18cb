import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { runInNewContext } from "node:vm";
import { build } from "esbuild";
import { describe, expect, it } from "vitest";
import * as library from "../../build/index.js";
import { makeFeed } from "../support/feed.js";
import { readTree, tempFolder } from "../support/folders.js";
import { mockServer } from "../support/mock-server.js";
import { SERVED_RECORDS } from "../support/served-records.js";
import { serveFeed } from "../support/server.js";

const [, page] = readFileSync("docs/api.md", "utf8").split("\n## The library\n");
const snippets = [...page.matchAll(/```js\n(.*?)```/gs)].map(([, code]) => code);
const feed = await makeFeed(SERVED_RECORDS);
const files = readTree(feed.paths.public);

describe("the library's part of docs/api.md", async () => {
  const server = await serveFeed(feed.paths);
  const host = await mockServer((req, res) => res.end(files[req.url.slice(1)]));
  const env = {
    ...process.env,
    SEALFEED_URL: server.url,
    SEALFEED_STATIC_URL: host.url,
    SEALFEED_API_KEY: server.key,
    SEALFEED_PIN: feed.pin,
    SEALFEED_CACHE: tempFolder(),
    no_proxy: "*",
  };

  it.each([0, 1, 2, 3, 4])("has a snippet %i that prints what its comments say", async (index) => {
    expect(snippets).toHaveLength(5);
    const cwd = tempFolder({ "snippet.mjs": snippets[index] });
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(process.cwd(), join(cwd, "node_modules", "sealfeed"));
    const { stdout } = await promisify(execFile)(process.execPath, ["snippet.mjs"], { cwd, env });
    expect(stdout).toBe([...snippets[index].matchAll(/^\/\/ (.*\n)/gm)].map(([, line]) => line).join(""));
  });

  it("lists exactly the exports", () => {
    const [, table] = /\| Export \|(.*?)\n\n/s.exec(page);
    const names = table.split("\n").flatMap((row) => row.split("|")[1]?.match(/(?<=`)\w+/g) ?? []);
    expect(names.sort()).toEqual(Object.keys(library).sort());
  });
});

it("sealfeed/verify bundles for a browser, and runs without Node or WebCrypto", async () => {
  const stdin = { contents: 'export * from "sealfeed/verify"', resolveDir: process.cwd() };
  const { outputFiles } = await build({
    stdin,
    bundle: true,
    platform: "browser",
    globalName: "verifier",
    write: false,
  });
  const globals = { TextEncoder, TextDecoder, atob, Uint8Array, URL };
  const { verifyPacket, verifyPublicKey } = runInNewContext(`${outputFiles[0].text}; verifier`, globals);
  const text = (path) => files[`api/v1/intel/${path}`].toString();
  expect(verifyPacket(text("release"), verifyPublicKey(text("public-key"), feed.pin), "release").data.number).toBe(1);
  expect(() => verifyPublicKey(text("public-key"), `${feed.pin}@2`)).toThrow(/old key/);
});
