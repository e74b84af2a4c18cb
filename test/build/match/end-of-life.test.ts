import { describe, expect, it } from "vitest";
import { listFindings } from "../../../build/match/matches.js";
import { makeCatalogue } from "../../support/catalogue.js";
import { mustRun, sealfeed } from "../../support/cli-in-process.js";
import { makeFeed } from "../../support/feed.js";
import { tempFolder, writeFiles } from "../../support/folders.js";
import { makeEntry, makeRecords, matchNow } from "../../support/match.js";
import { serveFolder } from "../../support/mock-server.js";
import { lifecycle } from "../../support/records.js";

const [PAST, FAR] = ["2020-01-01", "2999-01-01"];
const cycles = (...rows) => rows.map(([name, ends, latest = null, label = name]) => ({ name, ends, latest, label }));
const RECORDS = {
  lifecycle: [
    lifecycle("gate", cycles(["4.0", FAR], ["3.0", "2025-06-01"], ["2.10", PAST], ["2.1", true]), {
      name: "Acme Gate",
      cpes: ["cpe:2.3:a:acme:gate"],
    }),
    lifecycle("left", cycles(["3", false, "3.2.0"], ["2", PAST, "2.9.0"], ["1", PAST, "1.4.0"]), {
      purls: ["pkg:npm/left", "pkg:deb/debian/left"],
    }),
    lifecycle("debian", cycles(["12", FAR], ["10", PAST]), { name: "Debian", category: "os" }),
    lifecycle(
      "windows",
      cycles(
        ["11-1-e", FAR, "10.0.500"],
        ["11-1-w", PAST, "10.0.500"],
        ["10-2", PAST, "10.0.400"],
        ["10-1", PAST, "10.0.300"],
      ),
      { name: "Microsoft Windows" },
    ),
    lifecycle("store", cycles(["5.0-sp1", FAR, "5.0.900.1", "2015 SP1"], ["5.0", PAST, "5.0.200.1", "2015"]), {
      name: "Acme Store",
    }),
    lifecycle("post", cycles(["2019", FAR, "15.2.1.1"], ["2016", PAST, "15.1.9.9"]), { name: "Acme Post" }),
    lifecycle("brew", cycles(["11", FAR], ["8", PAST]), { category: "lang" }),
  ],
  cve: makeRecords(
    [
      ["Acme / Gate", ">=2.10 <2.10.5"],
      ["Acme / Gate", ">=4.0 <4.0.3"],
      ["Acme / Post", ">=15.1 <15.1.9.9"],
    ].map(([name, range]) => ({ entries: [makeEntry(name, range, { fixed_in: range.match(/(?<=<).*/) })] })),
  ),
};
const catalogue = await makeCatalogue(RECORDS);
const match = (items, day = "2025-01-01") => listFindings(matchNow(catalogue, items, { now: Date.parse(day) }));

it.each([
  [{ vendor: "Acme Inc.", product: "Gate Enterprise (x64)", version: "v2.10.3,build7" }, "ended 2.10"],
  [{ product: "Acme Gate 2.1" }, "ended 2.1"],
  [{ cpe: "cpe:/a:acme:gate:3.0.1" }, "ending 3.0"],
  [{ product: "Gate", version: "4.0.1" }, ""],
  [{ product: "Gate", version: "1.5" }, "ended null"],
  [{ product: "Gate", version: "5.0" }, ""],
  [{ product: "Gate" }, ""],
  [{ vendor: "Initech", product: "Gate", version: "2.1" }, ""],
  [{ product: "Acme Gate Client", version: "2.1" }, ""],
  [{ purl: "pkg:npm/gate@2.1.0" }, ""],
  [{ purl: "pkg:npm/left@1.0.0" }, "ended 1"],
  [{ purl: "pkg:deb/debian/left@1.0.0-1?distro=debian-12" }, ""],
  [{ purl: "pkg:deb/debian/left@3.0.0-1?distro=buster" }, "ended 10"],
  [{ product: "left", version: "1.0.0-4.el8" }, ""],
  [{ product: "Windows 11 Pro", version: "10.0.500.7" }, "ended 11-1-w"],
  [{ product: "Windows 11 Enterprise", version: "10.0.500.7" }, ""],
  [{ product: "Windows 10", version: "10.0.500.7" }, "unknown null"],
  [{ product: "Windows", version: "10.0.600.1" }, ""],
  [{ product: "Acme Store", version: "5.0.100.0" }, "ended 5.0"],
  [{ product: "Acme Store", version: "5.0.300.0" }, ""],
  [{ product: "Acme Store 2015" }, "unknown null"],
  [{ product: "Acme Post", version: "Version 15.1 (Build 3.1)" }, "ended 2016"],
  [{ product: "brew", version: "1.8.0_401" }, "ended 8"],
])("%j: %s", (item, expected) => {
  const told = match([item]).end_of_life.map(({ status, cycle }) => `${status} ${cycle}`);
  expect(told.join()).toBe(expected);
});

it("goes by the day of asking", () => {
  const on = (day) => match([{ product: "Gate", version: "3.0.1" }], day).end_of_life[0]?.status;
  const days = ["2024-12-02", "2024-12-03", "2025-05-31", "2025-06-01"];
  expect(days.map(on)).toEqual([undefined, "ending", "ending", "ended"]);
});

describe("the plan", () => {
  it("goes past a cycle that is about to end, and past the flaws of the next", () => {
    expect(match([{ vendor: "Acme", product: "Gate", version: "2.10.1" }]).plan).toMatchObject([
      { action: "replace", upgrade_to: "4.0.3", closes: 1, same_branch: { upgrade_to: "2.10.5" } },
    ]);
  });

  it("names no version where the successor has another name", () => {
    expect(match([{ vendor: "Acme", product: "Post", version: "15.1.2.2" }]).plan).toMatchObject([
      { action: "replace", upgrade_to: null, same_branch: { upgrade_to: "15.1.9.9" } },
    ]);
  });

  it("counts the doubts of an item that has a row only for its end", () => {
    const { plan, findings } = match([{ vendor: "Acme", product: "Post 2016" }]);
    expect(findings).toMatchObject([{ verdict: "unknown" }]);
    expect(plan).toMatchObject([{ action: "replace", to_verify: 1 }]);
  });

  it("has one row for an ended Linux release, and none for a doubt", () => {
    const packages = ["a", "b"].map((name) => ({ purl: `pkg:deb/debian/${name}@1?distro=debian-10`, place: "dpkg:1" }));
    const { plan } = match([...packages, { product: "Acme Store 2015" }]);
    expect(plan).toMatchObject([{ product: "Debian", version: "10", action: "replace", hosts: ["dpkg"] }]);
  });
});

describe("the commands", async () => {
  const feed = await makeFeed(RECORDS);
  const sheet = (...rows) => ["name,product,version,owner", ...rows].join("\n");
  const folder = tempFolder({
    "old.csv": sheet("fw-1,Acme Gate,2.1.0,Ops"),
    "doubt.csv": sheet("db-1,Acme Store 2015,,Ops"),
    "new.csv": sheet("fw-1,Acme Gate,4.0.3,Ops"),
  });
  const run = (root, ...args) => sealfeed(folder, ["-C", root, ...args]);

  it.each([
    ["table", /End of life\n {2}Acme Gate 2.1.0: support for 2.1 has ended/],
    ["json", /"end_of_life": \[\n {4}\{\n {6}"product": "Acme Gate"/],
    ["csv", /fw-1: Acme Gate 2.1.0,,end_of_life,/],
    ["plan-csv", /Acme Gate,2.1.0,replace,.*,fw-1,Ops/],
    ["sarif", /"text": "Acme Gate 2.1.0: support for 2.1 has ended/],
    ["html", /End of life<\/h2>.*support for 2.1 has ended/],
  ])("tell it as %s", async (format, expected) => {
    expect((await run(feed.folder, "match", "old.csv", "--format", format)).stdout).toMatch(expected);
  });

  it("fail on eol for what has ended, a doubt with --strict, and a feed with no such data", async () => {
    const gate = async (root, ...args) => (await run(root, "match", "--fail-on", "eol", ...args)).status;
    const without = await makeFeed({ cve: RECORDS.cve });
    expect([
      await gate(feed.folder, "new.csv"),
      await gate(feed.folder, "old.csv"),
      await gate(feed.folder, "doubt.csv"),
      await gate(feed.folder, "doubt.csv", "--strict"),
      await gate(without.folder, "new.csv"),
    ]).toEqual([0, 3, 0, 3, 3]);
  });

  it.each([[[]], [["--quick"]]])("tell the same from a host %j", async (flags) => {
    const { url } = await serveFolder(feed.paths.public);
    const hosted = ["--from", url, "--pin", feed.pin, ...flags];
    const { end_of_life } = JSON.parse(await mustRun(folder, ["match", "old.csv", "--json", ...hosted]));
    expect(end_of_life).toMatchObject([{ cycle: "2.1", items: ["fw-1: Acme Gate 2.1.0"] }]);
  });

  it("watch tells an end once, and not again for an update within the cycle", async () => {
    const watch = async (...rows) => {
      writeFiles(folder, { "watch.yaml": "inventories: watched.csv", "watched.csv": sheet(...rows) });
      const { events } = JSON.parse((await run(feed.folder, "watch", "watch.yaml", "--json")).stdout);
      return events.map(({ kind, id, subject }) => `${kind} ${id} ${subject}`);
    };
    await watch("fw-1,Acme Gate,4.0.3,");
    expect(await watch("fw-1,Acme Gate,2.1.0,")).toEqual(["end_of_life gate 2.1 fw-1: Acme Gate 2.1.0"]);
    expect(await watch("fw-1,Acme Gate,2.1.0,")).toEqual([]);
    expect(await watch("fw-1,Acme Gate,2.1.7,")).toEqual([]);
    writeFiles(folder, { "watched.csv": sheet("fw-1,Acme Gate,2.10.5,") });
    const { stdout } = await run(feed.folder, "watch", "watch.yaml");
    expect(stdout).toContain("End of life: gate 2.10 in fw-1: Acme Gate 2.10.5\n  Its support for 2.10 ended");
  });
});

it("is not sure of an end for a version far below its product's cycles and flaws", async () => {
  const flaws = Array.from({ length: 40 }, (_, at) => ({
    entries: [makeEntry("Acme / Screen", `<${9 + (at % 9)}.1`)],
  }));
  const screen = lifecycle("screen", cycles(["18", FAR], ["9", PAST]), { name: "Acme Screen" });
  const catalogue = await makeCatalogue({ lifecycle: [screen], cve: makeRecords(flaws) });
  const findStatus = (version) =>
    matchNow(catalogue, [{ vendor: "Acme", product: "Screen", version }]).end_of_life.map(({ status }) => status);
  expect([findStatus("1.2.5"), findStatus("8.2")]).toEqual([["unknown"], ["ended"]]);
});
