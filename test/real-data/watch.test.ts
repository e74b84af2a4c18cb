import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { json, text } from "node:stream/consumers";
import { beforeAll, expect, it } from "vitest";
import { CLI } from "../support/cli.js";
import { mustRun, sealfeed } from "../support/cli-in-process.js";
import { realData, tempFolder, writeFiles } from "../support/folders.js";
import { mockServer } from "../support/mock-server.js";

const DAYS = [
  {
    nvd: "nvd/feeds-2026-03-11/nvdcve-2.0-modified.json.gz",
    kev: "kev/2025.08.25/known_exploited_vulnerabilities.json",
    epss: "epss/epss_scores-2026-03-07.REBUILT.csv.gz",
    hibp: "breaches/hibp-breaches-2025-03.json",
  },
  {
    nvd: "nvd/feeds-2026-03-15/nvdcve-2.0-modified.json.gz",
    kev: "kev/2026.03.13/known_exploited_vulnerabilities.json",
    epss: "epss/epss_scores-2026-03-14.REBUILT.csv.gz",
    hibp: "breaches/hibp-breaches-2025-11.json",
  },
];
const RANKS = ["UNKNOWN", "NONE", "LOW", "MEDIUM", "HIGH", "CRITICAL"];

const folder = tempFolder();
const statePath = join(folder, "watch.state.json");
const received = [];
let onRequest = () => {};
const hook = await mockServer(async (request, response) => {
  const { events } = await json(request);
  if (onRequest() === "killed") return response.destroy();
  received.push(...events);
  response.end();
});
const nameEvents = (events) => events.map(({ kind, id, subject }) => `${kind} ${id} ${subject}`).sort();
const readBreaches = (day) => JSON.parse(readFileSync(realData(day.hibp)));

async function release(day) {
  for (const [source, file] of Object.entries(day)) await mustRun(folder, ["import", source, realData(file)]);
  await mustRun(folder, ["build"]);
}

async function listFindings() {
  const { findings } = JSON.parse(await mustRun(folder, ["match", "assets.csv", "--json"]));
  return new Map(findings.map((finding) => [`${finding.id} ${finding.item}`, finding]));
}

function compareReports(before, after) {
  const changed = [...after].flatMap(([key, now]) => {
    const then = before.get(key);
    const kinds = {
      new_finding: !then || (then.verdict === "unknown" && now.verdict === "affected"),
      now_exploited: then && ((!then.kev && now.kev) || (!then.ransomware && now.ransomware)),
      severity_raised: then && RANKS.indexOf(now.severity) > RANKS.indexOf(then.severity),
      fix_available: then && !then.fixed_in && now.fixed_in,
    };
    return Object.keys(kinds).flatMap((kind) => (kinds[kind] ? `${kind} ${key}` : []));
  });
  return [...changed, ...[...before.keys()].flatMap((key) => (after.has(key) ? [] : `resolved ${key}`))];
}

let expected = null;
beforeAll(async () => {
  await mustRun(folder, ["init"]);
  await release(DAYS[0]);
  const products = (await mustRun(folder, ["export", "products"]))
    .trimEnd()
    .split("\n")
    .filter((_, row) => row % 6 === 5);
  const old = new Set(readBreaches(DAYS[0]).map(({ Domain }) => Domain));
  const supplier = readBreaches(DAYS[1]).find(({ Domain }) => Domain && !old.has(Domain));
  const settings = {
    inventories: "assets.csv",
    organisations: [{ name: "A supplier", domains: [supplier.Domain] }, "adobe.com"],
    notify: [{ webhook: hook.url, format: "json" }],
  };
  // Every sixth product that the first day names, with its count of flaws for a version.
  writeFiles(folder, { "assets.csv": ["vendor,product,version", ...products].join("\n"), "watch.yaml": settings });
  const before = await listFindings();
  expect(await mustRun(folder, ["watch"])).toContain("Breach notice: adobe.com");
  copyFileSync(statePath, join(folder, "first-state"));
  await release(DAYS[1]);
  const notices = JSON.parse(
    await mustRun(folder, ["export", "breaches", `q="${supplier.Domain}"`, "--format", "ndjson"]),
  );
  expected = [...compareReports(before, await listFindings()), `breach_notice ${notices.id} A supplier`].sort();
});

it("reports exactly what two days' match reports differ in, and then nothing", async () => {
  const { events } = JSON.parse(await mustRun(folder, ["watch", "--json"]));
  expect(nameEvents(events)).toEqual(expected);
  expect(nameEvents(received)).toEqual(expected);
  expect(events.map(({ kind }) => kind)).toContain("new_finding");
  expect(events[0].kind).toBe("now_exploited");
  expect(await sealfeed(folder, ["watch"])).toEqual({ status: 0, stdout: "", stderr: "" });
});

it.each(["as it prints", "as it delivers"])("loses no event when it is killed %s", async (moment) => {
  copyFileSync(join(folder, "first-state"), statePath);
  rmSync(`${statePath}.outbox`, { force: true });
  received.length = 0;
  const child = spawn(process.execPath, [CLI, "watch"], { cwd: folder });
  const kill = () => child.kill("SIGKILL") && "killed";
  if (moment === "as it prints") child.stdout.once("data", kill);
  onRequest = kill;
  const [[, signal]] = await Promise.all([once(child, "close"), text(child.stdout)]);
  onRequest = () => {};
  expect(signal).toBe("SIGKILL");
  expect(nameEvents(JSON.parse(await mustRun(folder, ["watch", "--json"])).events)).toEqual(expected);
  expect(nameEvents(received)).toEqual(expected);
});
