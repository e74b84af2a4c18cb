import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, it } from "vitest";

const bench = (...args) =>
  promisify(execFile)(process.execPath, ["dist/scripts/bench/main.js", "--no-growth", ...args], {
    env: { ...process.env, SEALFEED_TEST_DATA: "" },
  });

// Only that the benchmark still runs: what it measures is never judged by a test.
it("measures a small made-up corpus", async () => {
  const parts = ["upload", "sync", "runner", "verify", "cold", "answers", "commands", "fetch", "queries"];
  const { stdout } = await bench("--size", "2000", "--only", ...parts);
  expect(stdout).toContain("2,000 records, grown from 5,000 made-up ones");
  expect(stdout).toContain("the release has 2,020 records");
  expect(stdout.match(/^\| [^-|].*\| \d+\.\d\d \|/gm)).toHaveLength(22);
  expect(stdout.match(/^\| .*`match --from.* \| [\d.]+ MB in [1-9][\d,]* files/gm)).toHaveLength(4);
  expect(stdout).toMatch(/An hour's upload \| [\d.]+ MB in [\d,]+ files: `api\/`/);
  expect(stdout).toMatch(/30 days of hourly releases \| [\d.]+ GB in [\d,]+ files/);
  expect(stdout).toMatch(/no details or snapshot \| [\d.]+ MB in [\d,]+ files: the largest is/);
  expect(stdout).toMatch(/First `match --fetch`, of 1,150 npm records \| [\d.]+ s/);
  expect(stdout.match(/^\| Cold list.* round trips/gm)).toHaveLength(4);
}, 300_000);
