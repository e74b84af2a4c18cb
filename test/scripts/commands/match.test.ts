import { spawn } from "node:child_process";
import { once } from "node:events";
import { beforeAll, describe, expect, it } from "vitest";
import * as spawned from "../../support/cli.js";
import { mustRun, sealfeed } from "../../support/cli-in-process.js";
import { tempFolder, writeFiles } from "../../support/folders.js";

// From CVE records in the shapes that their authors use, through import and build, to the report.

const recordOf = (number, product, entries, extra = {}) => ({
  dataType: "CVE_RECORD",
  dataVersion: "5.1",
  cveMetadata: { cveId: `CVE-2024-000${number}`, state: "PUBLISHED", datePublished: "2024-01-01T00:00:00Z" },
  containers: {
    cna: {
      descriptions: [{ lang: "en", value: `=A flaw in ${product}.` }],
      affected: entries.map((entry) => ({ vendor: "Acme", product, ...entry })),
      ...extra,
    },
  },
});
const hit = (version, fields = {}) => ({ status: "affected", version, ...fields });
const safe = (version, fields = {}) => ({ status: "unaffected", version, ...fields });
const commits = { versions: [hit("1da177e4c3f4", { lessThan: "9f2c4b7e01aa", versionType: "git" })] };
const fixesAt = (...versions) => versions.map((at) => ({ at, status: "unaffected" }));
const rated = { metrics: [{ cvssV3_1: { version: "3.1", baseScore: 8.8, baseSeverity: "HIGH" } }] };

const RECORDS = [
  recordOf(1, "Tool", [commits]),
  recordOf(2, "Router", [{ versions: [hit("units made before the spring bulletin")] }]),
  recordOf(3, "Kernel", [
    { defaultStatus: "unaffected", ...commits },
    {
      defaultStatus: "affected",
      versions: [
        hit("5.10"),
        safe("0", { lessThan: "5.10", versionType: "semver" }),
        safe("5.15.149", { lessThanOrEqual: "5.15.*", versionType: "semver" }),
        safe("6.1.77", { lessThanOrEqual: "6.1.*", versionType: "semver" }),
        safe("6.8", { lessThanOrEqual: "*", versionType: "original_commit_for_fix" }),
      ],
    },
  ]),
  recordOf(4, "Browser", [{ versions: [hit("131.0.6778.69", { lessThan: "131.0.6778.69" })] }], rated),
  recordOf(5, "Plugin", [{ versions: [hit("n/a", { lessThanOrEqual: "4.1", changes: fixesAt("4.2") })] }]),
  recordOf(6, "Firewall", [
    { versions: [hit("10.2.0", { lessThan: "10.2.4-h5", changes: fixesAt("10.2.4-h5", "10.2.7") })] },
  ]),
];

const folder = tempFolder();
const match = (...args) => sealfeed(folder, ["match", ...args]);
const report = async (...args) => JSON.parse(await mustRun(folder, ["match", "--json", ...args]));

async function release(records) {
  const files = tempFolder(Object.fromEntries(records.map((record) => [`${record.cveMetadata.cveId}.json`, record])));
  await mustRun(folder, ["import", "cve", files]);
  await mustRun(folder, ["build"]);
}

beforeAll(async () => {
  await mustRun(folder, ["init"]);
  await release(RECORDS);
  const rows = "Browser,130.0\nTool,1.0\nFirewal,1.0\nPlugin,4.2\n,1.0";
  writeFiles(folder, { "mixed.csv": `product,version\n${rows}\n`, "tool.csv": "product,version\nTool,1.0\n" });
  writeFiles(folder, { "package.csv": "purl\npkg:npm/quiet@1.0.0\n" });
});

describe("sealfeed match", () => {
  it("follows what each kind of record means", async () => {
    const expected = {
      "Tool 1.0": "unknown: the record names only git commits",
      "Router 1.0": `unknown: the record's versions cannot be read: "units made before the spring bulletin"`,
      "Kernel 5.4.1": undefined,
      "Kernel 5.15.148": "fixed in 5.15.149",
      "Kernel 5.15.150": undefined,
      "Kernel 6.1.50": "fixed in 6.1.77",
      "Kernel 6.1.77": undefined,
      "Kernel 6.5": "fixed in 6.8",
      "Kernel 6.9": undefined,
      "Browser 99.0.1": "fixed in 131.0.6778.69",
      "Browser 131.0.6778.69": undefined,
      "Plugin 4.1": "fixed in 4.2",
      "Plugin 4.2": undefined,
      "Firewall 10.2.4": "fixed in 10.2.4-h5",
      "Firewall 10.2.4-h5": undefined,
      "Firewall 10.2.7": undefined,
    };
    writeFiles(folder, { "all.csv": `product,version\n${Object.keys(expected).join("\n").replaceAll(" ", ",")}` });
    const { findings, unrecognised } = await report("all.csv");
    const said = findings.map(({ item, verdict, reason, fixed_in }) => {
      return [item, verdict === "unknown" ? `unknown: ${reason}` : `fixed in ${fixed_in}`];
    });
    expect(Object.fromEntries(said)).toEqual(expected);
    expect(unrecognised).toEqual([]);
  });

  it("accounts for every row in its table", async () => {
    const { status, stdout, stderr } = await match("mixed.csv");
    expect(status).toBe(0);
    expect(stdout).toMatch(/^PRODUCT .*\nBrowser +130.0 +131.0.6778.69 +1 +0 +0 +mixed.csv:2\n/);
    expect(stdout).toMatch(/\nBrowser 130.0: 1 affected.*CVE-2024-0004 +HIGH .*<131.0.6778.69 +131.0.6778.69/s);
    expect(stdout).toContain("Unknown: 1 where the record names only git commits: CVE-2024-0001");
    expect(stdout).toContain("Firewal 1.0 (near names: Acme / Firewall)");
    expect(stdout).toContain("mixed.csv:6: it has no product");
    expect(stdout).toContain(
      "5 items: 1 affected, 1 with only unknown verdicts, 1 with no finding, 1 unrecognised, 1 unchecked.",
    );
    expect(stdout).toMatch(/Release 1 of .*, built \d+ minutes? ago/);
    expect(stderr).toContain("unchecked: mixed.csv:6: it has no product");
  });

  it("says in every format which columns it used", async () => {
    for (const format of ["table", "html", "sarif", "csv"]) {
      const { stdout, stderr } = await match("mixed.csv", "--format", format);
      expect(format === "csv" ? stderr : stdout).toMatch(/Columns of mixed.csv:1: .*product from \S+product/);
    }
    expect((await report("mixed.csv")).sheets).toMatchObject([
      { place: "mixed.csv:1", columns: { product: ["product"] } },
    ]);
  });

  it("writes CSV that a spreadsheet will not run", async () => {
    const { stdout } = await match("mixed.csv", "--format", "csv");
    const lines = stdout.trim().split("\n");
    expect(lines[1]).toMatch(
      /^Browser 130.0,CVE-2024-0004,affected,.*,'=A flaw in Browser.,mixed.csv:2,false,,131.0.6778.69,,false,false,,,$/,
    );
    expect(lines.map((line) => line.split(",")[2])).toEqual([
      "verdict",
      "affected",
      "unknown",
      "unchecked",
      "unrecognised",
      "unrecognised",
    ]);
  });

  it.each([
    ["mixed.csv --fail-on HIGH --allow-unchecked", 3],
    ["mixed.csv --fail-on kev,low --allow-unchecked", 3],
    ["mixed.csv --fail-on critical", 3],
    ["mixed.csv --fail-on critical,kev --allow-unchecked", 0],
    ["tool.csv --fail-on any", 0],
    ["tool.csv --fail-on high --strict", 3],
    ["mixed.csv --fail-on critical,unrecognised --allow-unchecked", 3],
    ["tool.csv --fail-on unrecognised --strict", 0],
    ["package.csv --fail-on unrecognised --allow-unchecked", 0],
    ["tool.csv --fail-on severe", 2],
    ["tool.csv --strict", 2],
    ["tool.csv --since yesterday", 2],
    ["tool.csv --since 0123456789abcdef-1", 1],
    ["missing.csv", 1],
    ["tool.csv --vex missing.json", 1],
    ["tool.csv --aliases missing.yaml", 1],
    ["tool.csv --ignore a.yaml --ignore b.yaml", 2],
  ])("%s exits %i", async (args, status) => expect((await match(...args.split(" "))).status).toBe(status));

  it.each([
    ["match mixed.csv --fail-on any", 3],
    ["match mixed.csv", 0],
    [`verify --pin sha256:${"0".repeat(64)}`, 1],
  ])("%s exits %i though nobody reads its output", async (args, status) => {
    const child = spawn(process.execPath, [spawned.CLI, ...args.split(" ")], { cwd: folder });
    child.stdout.destroy();
    child.stderr.destroy();
    expect(await once(child, "exit")).toEqual([status, null]);
  });

  it("sets aside an accepted risk, which stays visible and trips nothing", async () => {
    writeFiles(folder, {
      "accepted.yaml": "- {id: CVE-2024-0004, reason: Kiosk only}\n- {id: CVE-2024-9999, reason: Old}",
    });
    const args = ["mixed.csv", "--ignore", "accepted.yaml"];
    const { status, stdout, stderr } = await match(...args, "--fail-on", "any", "--allow-unchecked");
    expect(status).toBe(0);
    expect(stdout).toContain("CVE-2024-0004 (HIGH): Kiosk only [accepted.yaml:1]");
    expect(stdout).toContain(
      "0 affected, 1 with only unknown verdicts, 1 with every finding set aside, 1 with no finding",
    );
    expect(stderr).toContain("accepted.yaml:2: the rule for CVE-2024-9999 is unused");
    expect((await report(...args)).suppressed).toMatchObject([{ id: "CVE-2024-0004", justification: "Kiosk only" }]);
    expect((await match(...args, "--format", "csv")).stdout).toContain("CVE-2024-0004,suppressed,Kiosk only");
  });

  it("names like hosts once, each with its row's other cells", async () => {
    writeFiles(folder, { "owners.csv": "name,product,version,Owner\na,Browser,130.0,Ayşe\nb,Browser,130.0,<b>Bo\n" });
    const { stdout } = await match("owners.csv");
    expect(stdout).toContain("On: a (Owner: Ayşe), b (Owner: <b>Bo)");
    expect(stdout.match(/CVE-2024-0004/g)).toHaveLength(1);
    expect((await match("owners.csv", "--format", "csv")).stdout).toMatch(/,Owner\n.*,Ayşe\n.*,<b>Bo\n$/);
    const page = (await match("owners.csv", "--format", "html")).stdout;
    expect(page).toMatch(/The plan.*131.0.6778.69.*Release.*Ayşe.*&lt;b>Bo.*CVE-2024-0004/s);
    expect(page).not.toMatch(/<script|src=|href=/);
  });

  it("gives SARIF a result at the row of each finding", async () => {
    const [run] = JSON.parse((await match("./mixed.csv", "--format", "sarif")).stdout).runs;
    const at = (startLine) => [{ physicalLocation: { artifactLocation: { uri: "mixed.csv" }, region: { startLine } } }];
    expect(run.results).toMatchObject([
      { ruleId: "CVE-2024-0004", level: "error", locations: at(2) },
      { ruleId: "CVE-2024-0001/unknown", level: "note", locations: at(3) },
    ]);
    expect(run.tool.driver.rules.map(({ properties }) => properties["security-severity"])).toEqual(["8.0", undefined]);
  });

  it("takes local aliases from a file, and from a mirror's content", async () => {
    const aliases = "products:\n  - {name: Kiosk Shell, means: [Browser]}\n";
    const files = { "local.csv": "product,version\nKiosk Shell,130.0\n", "names.yaml": aliases };
    writeFiles(folder, files);
    expect((await report("local.csv")).findings).toEqual([]);
    expect((await report("local.csv", "--aliases", "names.yaml")).findings).toMatchObject([{ id: "CVE-2024-0004" }]);
    const mirror = tempFolder({ ...files, "content/aliases.yaml": aliases });
    const { pin } = JSON.parse(await mustRun(folder, ["status", "--json"]));
    await mustRun(mirror, ["sync", `${folder}/public`, "--pin", pin]);
    expect(await mustRun(mirror, ["match", "local.csv"])).toContain("CVE-2024-0004");
  });

  it("reads several inventories by its options, and fails a gate for a system that is not covered", async () => {
    const sheet = Buffer.from("Yaz\xfdl\xfdm;Version\nTool;1.0\n", "latin1");
    writeFiles(folder, { "sheet.csv": sheet, "list.txt": "bash\t5.2-1\n" });
    const args = ["sheet.csv", "list.txt", "--column", "product=Yazılım", "--encoding", "cp1254"];
    expect(await match(...args)).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(/list.txt: .*--distro/),
    });
    args.push("--distro", "debian-12");
    expect(await report(...args)).toMatchObject({
      findings: [{ place: "sheet.csv:2" }],
      distributions: [{ release: "debian-12", packages: 1, advisories: 0 }],
    });
    expect(await match(...args, "--fail-on", "critical")).toMatchObject({
      status: 3,
      stderr: expect.stringContaining("NOT CHECKED"),
    });
  });

  it("shows only what changed since a cursor or a time", async () => {
    const { cursor } = (await report("mixed.csv")).release;
    await release([recordOf(7, "Browser", [{ versions: [hit("130.0")] }])]);
    const idsSince = async (since) => (await report("mixed.csv", "--since", since)).findings.map(({ id }) => id);
    expect(await idsSince(cursor)).toEqual(["CVE-2024-0007"]);
    expect(await idsSince("7d")).toHaveLength(3);
    expect(await idsSince("2999-01-01")).toEqual([]);
  });
});
