import { resolve } from "node:path";
import { afterAll, expect, it } from "vitest";
import { feedPaths } from "../../build/disk/paths.js";
import { storedRelease } from "../../build/release/read/stored.js";
import { mustRun } from "../support/cli.js";
import { tempFolder } from "../support/folders.js";
import { WHOLE_FEED } from "../support/imported.js";
import { startNginx } from "../support/nginx.js";

// A reader with no feed folder asks nginx, set up as the manual says, over every real record.

const paths = feedPaths(WHOLE_FEED.folder);
const nginx = await startNginx("nginx-static.conf", { "/var/lib/sealfeed/public": paths.public });
afterAll(nginx.stop);

async function askBoth(args, onHost = []) {
  const env = {
    ...nginx.env,
    SEALFEED_FROM: nginx.url,
    SEALFEED_PIN: storedRelease(paths).key.pin,
    SEALFEED_CACHE: tempFolder(),
  };
  const runs = [mustRun(paths.root, [...args, "--json"]), mustRun(tempFolder(), [...args, ...onHost, "--json"], env)];
  return (await Promise.all(runs)).map((output) => JSON.parse(output));
}

it.each([
  [["--product", "org.apache.logging.log4j:log4j-core", "kev:true"], { id: "CVE-2021-44228" }],
  [["GHSA-jfh8-c2jp-5v3q"], { id: "CVE-2021-44228" }],
  [["--vendor", "fortinet", "--product", "fortios", "--sort", "epss", "kev:true"], { id: "CVE-2024-21762" }],
  [["--in", "incidents", "Black Basta"], { gang: "blackbasta" }],
  [["--in", "incidents", "www.boeing.com"], { domain: "boeing.com" }],
  [["--in", "incidents", "The Boeing Company"], { domain: "boeing.com" }],
  [["--in", "incidents", "Bangkok Cable"], { victim: "BANGKOKCABLE" }],
  [["--in", "incidents", "fazenda.gov.br"], { domain: "nfe.fazenda.gov.br" }],
  [["--in", "breaches", "Adobe Inc."], { organisation: "Adobe" }],
])("search %j finds %j, as in the folder", async (args, row) => {
  const [local, hosted] = await askBoth(["search", ...args]);
  expect(hosted).toEqual(local);
  expect(hosted.items).toContainEqual(expect.objectContaining(row));
});

it.each([[[]], [["--quick"]]])("match %j has the folder's findings and plan", async (flags) => {
  const [local, hosted] = await askBoth(["match", resolve("test/real-data/fixtures/estate.csv")], flags);
  expect(local.findings.length).toBeGreaterThan(2000);
  expect([hosted.findings, hosted.plan]).toEqual([local.findings, local.plan]);
  expect(hosted.warnings.join()).toContain("only mention your products");
});
