import { truncateSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import { describe, expect, it } from "vitest";
import { feedPaths } from "../../../build/disk/paths.js";
import { makeFeed } from "../../support/feed.js";
import { tempFolder } from "../../support/folders.js";
import { SERVED_RECORDS } from "../../support/served-records.js";
import { serveFeed } from "../../support/server.js";

const BUILT = "2025-06-01T00:00:00.000Z";
const sources = [{ name: "kev", updated_at: "2025-05-31T00:00:00.000Z", licence: null, credit: null }];

async function serveWithTraffic() {
  const feed = await makeFeed(SERVED_RECORDS, { at: BUILT, sources });
  const server = await serveFeed(feed.paths, { metricsPort: 0, now: () => Date.parse(BUILT) + 60_000 });
  await server.get("cves?vendor=privatevendor");
  await server.get("cves/CVE-2020-4242");
  await server.get("cves?q=privatefield:x");
  await server.get("/private-path?key=privatevalue", { key: "privatekey" });
  await server.get("cves", { key: "privatekey" });
  await expect.poll(() => server.logs.filter(({ msg }) => msg === "request")).toHaveLength(5);
  return { feed, server };
}

const scrape = async ({ metricsUrl }) => (await (await fetch(metricsUrl)).text()).split("\n");

describe("metrics", () => {
  it("count requests, refusals and ages, on their own port only", async () => {
    const { server } = await serveWithTraffic();
    expect(await scrape(server)).toEqual(
      expect.arrayContaining([
        'sealfeed_requests_total{route="/api/v1/intel/cves",status="200"} 1',
        'sealfeed_requests_total{route="/api/v1/intel/cves/{id}",status="404"} 1',
        'sealfeed_requests_total{route="unknown",status="404"} 1',
        'sealfeed_request_duration_seconds_count{route="/api/v1/intel/cves"} 3',
        'sealfeed_refusals_total{code="invalid_key"} 1',
        "sealfeed_release_number 1",
        "sealfeed_release_age_seconds 60",
        "sealfeed_release_expires_in_seconds 2591940",
        "sealfeed_release_reload_failing 0",
        'sealfeed_source_age_seconds{source="kev"} 86460',
        'sealfeed_records{type="cve"} 4',
      ]),
    );
    expect((await server.get("/metrics")).status).toBe(404);
    expect((await fetch(new URL("/api/v1/intel/public-key", server.metricsUrl))).status).toBe(404);
  });

  it("give no age while there is no release", async () => {
    const lines = await scrape(await serveFeed(feedPaths(tempFolder()), { metricsPort: 0 }));
    expect(lines.filter((line) => line.startsWith("sealfeed_release"))).toEqual([]);
  });
});

describe("the log", () => {
  it("names the route and the key's id, and nothing that the caller sent", async () => {
    const { server } = await serveWithTraffic();
    expect(server.logs).toContainEqual({
      level: "info",
      time: expect.any(Number),
      msg: "request",
      method: "GET",
      route: "/api/v1/intel/cves/{id}",
      status: 404,
      code: "not_found",
      caller: server.key.split("_", 2).join("_"),
      ms: expect.any(Number),
    });
    const written = JSON.stringify(server.logs) + (await scrape(server));
    for (const secret of ["private", "CVE-2020", server.key]) expect(written).not.toContain(secret);
  });

  it("holds the cause of a fault, which the caller is not told", async () => {
    const { feed, server } = await serveWithTraffic();
    for (const chunk of glob.sync("chunks/*/*", { cwd: feed.paths.cache })) truncateSync(join(feed.paths.cache, chunk));
    truncateSync(join(feed.paths.public, "api/v1/intel/cves/CVE-2021-44228"));
    const { status, json } = await server.get("cves/CVE-2021-44228");
    expect([status, json.error.code]).toEqual([500, "internal_error"]);
    const [fault] = server.logs.filter(({ level }) => level === "error");
    expect(fault).toMatchObject({ route: "/api/v1/intel/cves/{id}", err: { stack: expect.any(String) } });
    expect(json.error.message).not.toContain(fault.err.message);
    expect((await server.get("/healthz")).status).toBe(200);
  });
});
