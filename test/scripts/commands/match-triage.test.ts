import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeAll, describe, expect, it, vi } from "vitest";
import { matchInGroups, matchInventory } from "../../../build/feed/match.js";
import { DAY_MS } from "../../../build/limits.js";
import { joinUses } from "../../../build/match/inventory/item.js";
import { formatPlanCsv } from "../../../build/match/report/plan-csv.js";
import { makeMatchTool } from "../../../scripts/server/mcp/match-tool.js";
import { mustRun, sealfeed } from "../../support/cli-in-process.js";
import { writeFiles } from "../../support/folders.js";
import { makeOsvFeed, npmLock, osvRecord } from "../../support/osv-feed.js";

// Baselines, development dependencies, malware, and the plan as a sheet.

const npmRecord = (id, name, versions, fields = {}) => ({
  id,
  modified: "2024-01-01T00:00:00Z",
  affected: [{ package: { ecosystem: "npm", name }, ...versions }],
  ...fields,
});
const range = (...ends) => ({ ranges: [{ type: "ECOSYSTEM", events: [{ introduced: "0" }, ...ends] }] });
const LOW = { database_specific: { severity: "LOW" } };
const RECORDS = [
  { ...osvRecord("GHSA-web", "npm/web"), aliases: ["CVE-2024-1001"] },
  osvRecord("GHSA-deep", "npm/deep", "npm/other"),
  osvRecord("GHSA-tool", "npm/tool"),
  osvRecord("GHSA-taken", "npm/taken"),
  osvRecord("DSA-1-1", "Debian:12/bash"),
  npmRecord("GHSA-stuck", "stuck", range({ last_affected: "1.0.0" }), LOW),
  npmRecord("GHSA-weak", "by-weakness", range(), { database_specific: { severity: "LOW", cwe_ids: ["CWE-506"] } }),
  npmRecord("GHSA-title", "by-title", range(), { ...LOW, summary: "Malicious Package in by-title" }),
  npmRecord("GHSA-guard", "guard", range(), { ...LOW, summary: "Malicious package may avoid detection in guard" }),
  npmRecord("MAL-2025-1", "taken", { versions: ["1.4.2"] }),
  npmRecord("MAL-2025-2", "squat", range()),
  npmRecord("MAL-2025-3", "cleared", range(), { withdrawn: "2025-01-01T00:00:00Z" }),
];
const CURATED = `
- id: CVE-2024-1001
  kev: true
  kev_details: { added: 2024-02-01, due: 2024-02-22 }
- id: CVE-2024-1002
  severity: HIGH
  affected: [{ vendor: Acme, product: Gate, versionRange: "<=7.2" }]
`;
const APP = { web: ["1.0.0", { deep: "1.0.0" }], stuck: "1.0.0" };
const laptops = Array.from({ length: 30 }, (_, at) => `pc-${at}`);
const FILES = {
  "content/cves/a.yaml": CURATED,
  "app/package-lock.json": npmLock(APP, { runner: ["1.0.0", { tool: "1.0.0" }] }),
  "bad/package-lock.json": npmLock({ web: "1.0.0", squat: "3.0.0", cleared: "1.0.0" }, { taken: "1.4.2" }),
  "taken.csv": "purl\npkg:npm/taken@1.4.2\n",
  "gate.csv": "name,vendor,product,version\nfw-1,Acme,Gate,7.1\n",
  "fleet.csv": `name,vendor,product,version,Owner\n${laptops.map((name, at) => `${name},Acme,Gate,7.1,${at ? "Ops" : "=cmd()"}\n${name},Acme,Clock,1.0,\n`).join("")}`,
};

let folder = "";
const match = (args) => sealfeed(folder, ["match", ...args.split(" ")]);
const report = async (args) => JSON.parse((await match(`${args} --json`)).stdout);
const listIds = (findings) => findings.map(({ id }) => id);

beforeAll(async () => {
  folder = await makeOsvFeed(RECORDS, FILES);
  writeFiles(folder, { "known.json": (await match("app gate.csv --json")).stdout });
});
afterEach(() => void vi.useRealTimers());

describe("development and indirect dependencies", () => {
  it("are told in findings, the plan and every format", async () => {
    const { findings, plan } = await report("app");
    for (const rows of [findings, plan]) {
      expect(Object.fromEntries(rows.map(({ product, dev, direct, via }) => [product, [dev, direct, via]]))).toEqual({
        "pkg:npm/web": [false, true, []],
        "pkg:npm/stuck": [false, true, []],
        "pkg:npm/deep": [false, false, ["web"]],
        "pkg:npm/tool": [true, false, ["runner"]],
      });
    }
    expect((await report("gate.csv")).findings).toMatchObject([{ dev: null, direct: null, via: null }]);
    for (const format of ["table", "html", "sarif", "plan-csv"]) {
      expect((await match(`app --format ${format}`)).stdout).toMatch(/Only development needs it.*or else bump runner/s);
    }
    expect((await match("app")).stdout).toContain("Only for development: 1 of 3 upgrades.");
    expect((await match("app --format csv")).stdout).toMatch(/^pkg:npm\/tool.*,true,false,runner$/m);
  });

  it("are joined over a package's copies", async () => {
    const copies = [
      { dev: true, direct: true, via: ["a"] },
      { dev: false, direct: false, via: ["b", "a"] },
    ];
    const items = copies.map((use) => ({ purl: "pkg:npm/tool@1.0.0", ...use }));
    const { findings } = await matchInventory(items, { folder });
    expect(findings).toMatchObject([{ dev: false, direct: true, via: ["a", "b"] }]);
    expect(joinUses([copies[0], { dev: null, direct: null, via: null }]).dev).toBe(null);
  });

  it("are left out by --omit dev, but for malware", async () => {
    const { findings, omitted } = await report("app gate.csv --omit dev");
    expect([listIds(findings).sort(), omitted]).toEqual([
      ["CVE-2024-1001", "CVE-2024-1002", "GHSA-deep", "GHSA-stuck"],
      2,
    ]);
    expect(listIds((await report("bad --omit dev")).findings)).toContain("MAL-2025-1");
  });
});

describe("malware", () => {
  it("comes first, is to be removed, and is no finding once withdrawn", async () => {
    const { findings, plan } = await report("bad");
    expect(findings.map(({ id, malicious }) => [id, malicious])).toEqual([
      ["MAL-2025-2", true],
      ["MAL-2025-1", true],
      ["GHSA-taken", false],
      ["CVE-2024-1001", false],
    ]);
    const removal = { action: "remove", upgrade_to: null, upgrade_after: null, remaining: [] };
    expect(plan).toMatchObject([removal, removal, { action: "upgrade" }]);
  });

  it.each(["table", "html", "sarif", "plan-csv"])("has its own advice in %s", async (format) => {
    const { stdout } = await match(`taken.csv --format ${format}`);
    expect(stdout).toContain("change every password");
    expect(stdout).not.toMatch(/later than|after 1\.4\.2|Upgrade to \d/);
  });

  it("is told to an assistant", async () => {
    const tool = makeMatchTool((items) => matchInGroups(items, { folder }));
    const { data } = await tool.answer({ items: [{ purl: "pkg:npm/web@1.0.0" }, { purl: "pkg:npm/squat" }] });
    expect(data).toMatchObject({ malware: expect.stringContaining("Remove it"), findings: [{ malicious: true }, {}] });
  });

  it.each(["kev", "critical"])("trips --fail-on %s, even with --only-fixed", async (level) => {
    writeFiles(folder, { "squat.csv": "purl\npkg:npm/squat@1.0.0\n" });
    expect((await match(`squat.csv --only-fixed --fail-on ${level}`)).status).toBe(3);
  });

  it.each([
    ["by-weakness", 3],
    ["by-title", 3],
    ["guard", 0],
  ])("is known from GitHub's own advisory: %s exits %i", async (name, status) => {
    writeFiles(folder, { "one.csv": `purl\npkg:npm/${name}@1.0.0\n` });
    expect((await match("one.csv --fail-on critical")).status).toBe(status);
  });

  it("is told by watch, though it omits development and what has no fix", async () => {
    const lock = (tools) => ({ "watched/package-lock.json": npmLock({ web: "1.0.0", ...tools.used }, tools.dev) });
    writeFiles(folder, { ...lock({}), "watch.yaml": "inventories: watched\nomit: dev\nonly_fixed: true\n" });
    await mustRun(folder, ["watch"]);
    writeFiles(folder, lock({ used: { stuck: "1.0.0" }, dev: { tool: "1.0.0", squat: "1.0.0" } }));
    const { events } = JSON.parse((await sealfeed(folder, ["watch", "--json"])).stdout);
    expect(events).toMatchObject([{ id: "MAL-2025-2", summary: expect.stringMatching(/MALWARE.*Remove it/) }]);
  });

  it("is not taken for a product of the same name", async () => {
    const judge = async (item) => (await matchInventory([{ version: "1.4.2", ...item }], { folder })).findings[0];
    expect(await judge({ product: "Squat" })).toMatchObject({ verdict: "unknown", doubt: "same_name" });
    expect(await judge({ vendor: "Acme", product: "Squat" })).toBeUndefined();
    expect(await judge({ product: "taken" })).toMatchObject({ verdict: "affected", malicious: true });
  });
});

describe("a baseline", () => {
  const gate = (input, baseline = "known.json") => match(`${input} --fail-on any --strict --baseline ${baseline}`);
  const readKnown = () => JSON.parse(readFileSync(join(folder, "known.json"), "utf8"));

  it("survives moved lines, a renamed file, another version or host, and a new release", async () => {
    writeFiles(folder, {
      "moved/npm-shrinkwrap.json": npmLock({ first: "1.0.0", stuck: "1.0.0", deep: "1.1.0", web: "1.0.0" }),
      "moved.csv": "name,vendor,product,version\nfw-2,ACME,Gate,7.2\n",
      "osv.json": [{ ...RECORDS[1], modified: "2024-02-01T00:00:00Z", aliases: ["CVE-2024-1003"] }],
    });
    for (const args of [["import", "osv", "osv.json"], ["build"]]) await mustRun(folder, args);
    expect(await gate("moved moved.csv")).toMatchObject({ status: 0, stderr: expect.stringContaining("excuses 4") });
    const { findings, plan } = await report("moved --baseline known.json");
    expect(listIds(findings)).toContain("CVE-2024-1003");
    expect([...findings, ...plan].map(({ baseline }) => baseline)).toEqual(Array(6).fill(true));
  });

  it("fails on a new package, even with a known flaw", async () => {
    writeFiles(folder, { "more/package-lock.json": npmLock({ ...APP, other: "1.0.0" }) });
    expect(await gate("more")).toMatchObject({ status: 3, stderr: expect.stringContaining("in pkg:npm/other@1.0.0") });
    const { results } = JSON.parse((await match("more --baseline known.json --format sarif")).stdout).runs[0];
    expect(results.map(({ baselineState }) => baselineState).sort()).toEqual(["new", ...Array(3).fill("unchanged")]);
  });

  it.each([
    [{ verdict: "unknown" }, 3],
    [{ kev: false }, 3],
    [{ id: "CVE-2024-9999" }, 3],
    [{ severity: "LOW" }, 0],
  ])("that had %o for what is now a sure, exploited flaw exits %i", async (before, status) => {
    const findings = readKnown().findings.map((one) => (one.kev ? { ...one, ...before } : one));
    writeFiles(folder, { "edited.json": { findings } });
    expect((await gate("app", "edited.json")).status).toBe(status);
  });

  it("does not excuse what has turned out to be malware", async () => {
    const { findings } = await report("taken.csv");
    writeFiles(folder, { "edited.json": { findings: findings.map((one) => ({ ...one, malicious: false })) } });
    expect((await gate("taken.csv", "edited.json")).status).toBe(3);
  });

  it("is read as PowerShell saves it", async () => {
    const text = `\ufeff${JSON.stringify(readKnown(), null, 2).replaceAll("\n", "\r\n")}`;
    writeFiles(folder, { "utf16.json": Buffer.from(text, "utf16le") });
    expect((await gate("app", "utf16.json")).status).toBe(0);
  });

  it.each([
    ["", "is empty"],
    ["PRODUCT  VERSION", "not JSON"],
    ['{"runs": []}', "no list of findings"],
    ['{"findings": [{"id": "CVE-2024-1001"}]}', "findings[0].product is missing"],
    ['{"format": 2}', "upgrade sealfeed"],
  ])("that holds %j is refused", async (text, message) => {
    writeFiles(folder, { "odd.json": text });
    const { status, stderr } = await gate("app", "odd.json");
    expect([status, stderr.includes("odd.json"), stderr]).toEqual([1, true, expect.stringContaining(message)]);
  });
});

describe("setting findings aside", () => {
  it("with --only-fixed takes those with no fix, but not a product's last affected version", async () => {
    const { findings, suppressed } = await report("app gate.csv --only-fixed");
    expect(suppressed).toMatchObject([{ id: "GHSA-stuck", suppressed_by: "only_fixed" }]);
    expect(listIds(findings)).toContain("CVE-2024-1002");
  });

  it("by a rule with no id takes all of an item's, and warns of malware among them", async () => {
    writeFiles(folder, { "rules.yaml": "- { item: taken, reason: A sample }\n- { item: gone, reason: Old }\n" });
    const { findings, suppressed, warnings } = await report("bad --ignore rules.yaml");
    expect([listIds(suppressed), findings.length]).toEqual([["MAL-2025-1", "GHSA-taken"], 2]);
    expect(warnings.join("\n")).toMatch(/yaml:2: the rule for every flaw is unused.*\n.*yaml:1: .* aside malware/);
  });

  it.each([
    ["- { reason: All }", "id is missing"],
    ["- id:\n  item: web\n  reason: Later", "id names nothing"],
  ])("refuses the rule %j", async (text, message) => {
    writeFiles(folder, { "rules.yaml": text });
    expect(await match("app --ignore rules.yaml")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining(message),
    });
  });
});

describe("a fleet", () => {
  it("has one row of plan-csv for each of the plan's, and one for what is unchecked", async () => {
    writeFiles(folder, { "lost/package.json": { dependencies: { web: "1" } } });
    const lines = (await match("fleet.csv app lost --format plan-csv")).stdout.trim().split("\n");
    expect(lines).toHaveLength(1 + (await report("fleet.csv app")).plan.length + 1);
    expect(lines[0]).toMatch(/^product,version,action,.*,kev_due,.*,hosts,Owner$/);
    expect(lines[1]).toMatch(/^pkg:npm\/web,1.0.0,upgrade,2.0.0,.*,2024-02-22,/);
    expect(lines.find((line) => line.startsWith("Acme Gate"))).toContain(`,"${laptops.join("; ")}","'=cmd(); Ops"`);
    expect(lines.at(-1)).toMatch(/^,,unchecked,/);
  });

  it("has no cell that is too long for a spreadsheet", async () => {
    const names = Array.from({ length: 40 }, (_, at) => `${at}`.padEnd(1000, "x"));
    const items = names.map((name) => ({ name, purl: "pkg:npm/web@1.0.0" }));
    const [, row] = formatPlanCsv(await matchInGroups(items, { folder }));
    expect([row.length < 32_767, row.endsWith(' and 9 more"')]).toEqual([true, true]);
  });

  it("has one line of the table for a program that no record names", async () => {
    expect((await match("fleet.csv")).stdout.match(/.*Clock.*/g)).toEqual([
      expect.stringContaining("Acme Clock 1.0, 30 items"),
    ]);
  });
});

describe("a gate", () => {
  it("counts packages of unknown source with --strict", async () => {
    writeFiles(folder, { "dpkg.txt": "bash\t3.0-1\nlibodd1\t1.0-1\n" });
    const args = "dpkg.txt --distro debian-12 --fail-on low";
    expect(await match(args)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("1 package of unknown source"),
    });
    expect((await match(`${args} --strict`)).status).toBe(3);
  });

  it("fails on a fresh release whose advisories are old, if the inventory needs them", async () => {
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 40 * DAY_MS });
    await mustRun(folder, ["build"]);
    writeFiles(folder, { "clean.csv": "purl\npkg:npm/web@2.0.0\n" });
    const { unchecked } = await report("clean.csv --fail-on high");
    expect(unchecked).toMatchObject([{ code: "not_covered", reason: expect.stringContaining("osv was last updated") }]);
    expect((await match("clean.csv --fail-on high --allow-stale")).status).toBe(0);
    expect((await match("gate.csv --fail-on critical")).status).toBe(0);
  });
});
