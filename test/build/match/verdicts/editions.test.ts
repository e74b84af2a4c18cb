import { describe, expect, it } from "vitest";
import { before } from "../../../../build/match/conventions/convention.js";
import { judgeFirst, makeEntry, makeItem, makeMatcher } from "../../../support/match.js";

/** `products` gives each of Acme's products its ranges. */
const flaw = (products, fields = {}) => ({
  entries: Object.entries(products).map(([product, ranges]) => makeEntry(`Acme / ${product}`, ranges)),
  ...fields,
});
const judge = (flaws, product, version) => judgeFirst(flaws, makeItem(`Acme / ${product}`, version));
const PLAIN = flaw({ Gate: "<1.0.1" });

describe("another platform's or edition's range", () => {
  it.each([
    [{ "Gate for Mac": "<5.2.0" }, "Gate", "5.1.0", "other_release"],
    [{ "Gate for Mac": "<5.2.0" }, "Gate for Mac", "5.1.0", "affected"],
    [{ "Gate for Mac": "<5.2.0" }, "Gate (Windows)", "5.1.0", "clear"],
    [{ "Gate for Windows": "<5.2.0" }, "Gate", "5.1.0", "affected"],
    [{ "Gate for Android": "<5.1.2" }, "Gate", "5.1.0", "other_release"],
    [{ "Gate for Android": "<5.2.0" }, "Gate (x64)", "5.1.0", "clear"],
    [{ "Gate for Mac 2021": "<16.91.24111020" }, "Gate 2021", "16.0.14334.20570", "clear"],
    [{ "Gate for Mac": "<5.0.0", Gate: "see the bulletin" }, "Gate (Windows)", "5.1.0", "unreadable_range"],
    [{ Gate: "<5381.1000" }, "Gate", "16.79.2", "other_numbering"],
  ])("%j makes %s %s %s", async (products, product, version, verdict) => {
    expect(await judge([flaw(products), PLAIN], product, version)).toBe(verdict);
  });

  it.each([
    [{ "Office 2016": "*" }, "clear"],
    [{ "Microsoft Office 2016 and later": "*" }, "no_order"],
    [{ "Office 2024": "<18.0.1" }, "other_release"],
    [{ "Office 2024": "<18.0.1", "Office LTSC 2021": "<16.0.4" }, "clear"],
    [{ "Microsoft Office for Universal": "<16.0.6" }, "other_release"],
    [{ "Office LTSC 2021": "<16.0.6" }, "affected"],
    [{ "Office Online Server": "<18.0.1" }, "other_release"],
  ])("%j makes the edition of 2021 %s", async (products, verdict) => {
    const entries = Object.entries(products).map(([product, ranges]) => makeEntry(`Microsoft / ${product}`, ranges));
    const item = makeItem("Microsoft / Office LTSC Professional Plus 2021", "16.0.5");
    expect(await judgeFirst([{ entries }, { entries: [makeEntry("Microsoft / Office", "<1.0.1")] }], item)).toBe(
      verdict,
    );
  });
});

it("reads the platform from the NVD's CPEs", async () => {
  const cpes = ["cpe:2.3:a:acme:gate:*:*:*:*:*:android:*:*"];
  const flaws = [{ entries: [makeEntry("acme / gate", "<5.2.0", { source: "nvd", cpes })] }, PLAIN];
  expect(await judge(flaws, "Gate", "5.1.0")).toBe("other_release");
  expect(await judge(flaws, "Gate (x64)", "5.1.0")).toBe("clear");
  expect(await judge(flaws.slice(0, 1), "Gate", "5.1.0")).toBe("affected");
});

describe("a version in a record's product name", () => {
  it.each([
    ["Gate V7.2 and earlier", "V8.0 Update 6", "clear"],
    ["Gate V7.2 and earlier", "V7.2 SP1", "affected"],
    ["Gate V7.2 and earlier", "6.0", "affected"],
    ["Gate V7.3 and newer", "8.0", "affected"],
    ["Gate V7.3 and newer", "7.2", "clear"],
    ["Gate V7.4", "7.4.1", "affected"],
    ["Gate V7.4", "7.5.0", "clear"],
    ["Gate V7.4", null, "no_version"],
    ["Gate V2.0", "15.3.6", "other_release"],
    ["Gate V2", "3.4.0", "other_release"],
  ])("%s in every version makes %s %s", async (name, version, verdict) => {
    const entries = [makeEntry(`Acme / ${name}`, "*")];
    expect(await judge([{ entries }, flaw({ Gate: "<1.1" })], "Gate", version)).toBe(verdict);
  });

  it("leaves a much later version in doubt by saying 'and newer', whatever its other names clear", async () => {
    const old = flaw({ "Gate V7.2 and earlier": "*", "Gate V7.3 and newer": "*" }, { date: "2019-05-01" });
    expect(await judge([old, flaw({ Gate: "<8.0.5" })], "Gate", "8.0.6")).toBe("whole_branch");
  });

  it("is a version without a dot too, where other records show it", async () => {
    expect(await judge([flaw({ "Gate V16": "*" }), flaw({ "Gate V17": "<V17.7" })], "Gate", "V18")).toBe("clear");
  });

  it("is a model where the item has it too", async () => {
    expect(await judge([flaw({ "Gate V2.1": "*" })], "Gate V2.1", "5.1.3")).toBe("affected");
  });
});

describe("a version in an item's name", () => {
  it.each([
    ["<1.14.6", "Gate 1.14.5.29465 (64 bit)", "1.14.29465", "affected"],
    ["<1.14.6", "Gate 1.14.6.29673 (64 bit)", "1.14.29673", "clear"],
    ["<22.02", "Gate 22.01 (x64)", null, "affected"],
    ["<8.0.35", "Gate 8.0", null, "no_version"],
  ])("%s makes %s at %s %s", async (ranges, product, version, verdict) => {
    expect(await judge([flaw({ Gate: ranges })], product, version)).toBe(verdict);
  });

  it.each([
    ["7.0.18", "affected"],
    ["7.0.9", "no_order"],
  ])("never lets an SDK's number clear a runtime's fix in %s", async (fix, verdict) => {
    const flaws = [{ entries: [makeEntry("Microsoft / .NET 7.0", `>=7.0.0 <${fix}`)] }];
    const item = makeItem("Microsoft Corporation / Microsoft .NET SDK 7.0.302 (x64)", "7.3.223.22005");
    expect(await judgeFirst(flaws, item)).toBe(verdict);
  });
});

describe("a release with two names", () => {
  it.each([
    [null, "20.0 MR3 (20.0.3)", "AGOS 20.0.2 MR-2-Build378", "affected"],
    [null, "20.0 MR3 (20.0.3)", "20.0 MR2", "affected"],
    [null, "20.0 MR3 (20.0.3)", "20.0.3", "clear"],
    ["2022.1", "2022.1.12 (14.1.12)", "14.1.11", "affected"],
    ["2022.1", "2022.1.12 (14.1.12)", "14.0.3", "clear"],
    ["2022.1", "2022.1.12 (14.1.12)", "2022.1.12", "clear"],
    ["2019 (14.0)", "14.0.0.12380", "14.0.0.11564", "affected"],
  ])("from %s before %s makes %s %s", async (start, fix, version, verdict) => {
    const entries = [makeEntry("Acme / Gate", `<${fix}`, { ranges: [before(fix, start)] })];
    expect(await judge([{ entries }], "Gate", version)).toBe(verdict);
  });

  it("is learned from the text, and the fix is in the item's numbering", async () => {
    const description = "Gate before 2022.1.5 (14.1.5) and 2023.0.1 (15.0.1) has a flaw.";
    const entries = [makeEntry("Acme / Gate", "<2020.0 || >=2023.0.0 <2023.0.2", { fixed_in: ["2023.0.2"] })];
    const match = await makeMatcher([{ entries, description }]);
    const find = (version) => match(makeItem("Acme / Gate", version)).findings;
    expect(find("15.0.0.34")).toMatchObject([{ verdict: "affected", fixed_in: "15.0.2" }]);
    expect(find("15.0.2.49")).toEqual([]);
  });
});

it.each([
  ["Microsoft / SharePoint Server", "2022-01-01", "affected"],
  ["Microsoft / SharePoint Server", "2023-09-01", "no_order"],
  ["Acme / Gate", "2022-01-01", "no_order"],
])("a record that names only the year of %s, for a build replaced on %s, is %s", async (name, date, verdict) => {
  const flaws = [{ entries: [makeEntry(name, "2016 || 2019")] }, { entries: [makeEntry(name, "<16.0.10409.2")], date }];
  expect(await judgeFirst(flaws, makeItem(`${name} 2019`, "16.0.10406.2"))).toBe(verdict);
});
