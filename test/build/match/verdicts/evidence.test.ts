import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { isSameNumbering } from "../../../../build/match/verdicts/numbering.js";
import { judgeFirst, makeEntry, makeItem, makeMatcher } from "../../../support/match.js";

// These rules protect products that no convention covers.

const GATE = "Acme / Gate";
const flaw = (ranges, fields = {}) => ({
  entries: [makeEntry(GATE, ranges, { source: fields.source ?? "cna" })],
  ...fields,
});
const judge = (flaws, version) => judgeFirst(flaws, makeItem(GATE, version));

describe("a version that is not numbered like the records'", () => {
  it.each([
    [">=10.0.0 <10.0.17763.5576", "17763.5329", "other_numbering"],
    [">=7.2.0 <7.2.7", "2.4", "other_numbering"],
    [">=7.2.0 <7.2.7", "7.24", "other_numbering"],
    [">=7.2.0 <7.2.7", "724", "other_numbering"],
    [">=7.2.0 <7.2.7", "07.02.2001", "other_numbering"],
    [">=7.2.0 <7.2.7", "7.2.2001", "other_numbering"],
    [">=7.2.0 <7.2.7", "2-Jul", "other_numbering"],
    [">=7.0 <7.0 U3r", "7.0.3.01400", "no_order"],
    ["9.16.3.19", "9.16(3)19", "affected"],
    ["<7.2.7", "2.4", "affected"],
    [">=7.2.0 <7.2.7", "8.0.0", "clear"],
    ["<15.1", "26.3", "clear"],
    ["<7.00", "1.0.0.2", "other_numbering"],
    ["<7.0.1", "1.0.2", "affected"],
    [">=3.0.0.0 <10.0.14393.6167", "3.5.30729", "other_numbering"],
    [">=3.5.0 <3.5.30729.8973", "3.5.30729", "other_numbering"],
    [">=3.5.0 <3.5.30729.8973", "3.5.30729.4926", "affected"],
    ["<2024-03-05", "2024-04-05", "clear"],
  ])("%s: %s is %s", async (ranges, version, verdict) => expect(await judge([flaw(ranges)], version)).toBe(verdict));

  it("is a 1.x that hardly any of many flaws is near", async () => {
    const many = Array.from({ length: 25 }, (_, at) => flaw(`<17.${at}.1`));
    expect(await judge(many, "1.2.5")).toBe("other_numbering");
    expect(await judge([...many, flaw("<2.0.1")], "1.2.5")).toBe("affected");
  });

  it("is told what became of it", async () => {
    const match = await makeMatcher([flaw(">=7.2.0 <7.2.7")]);
    expect(match(makeItem(GATE, "07.02.2001")).findings[0].reason).toMatch(/a date that a spreadsheet made/);
    expect(match(makeItem(GATE, "2.4")).findings[0].reason).toMatch(/2\.4 has fewer numbers than .* 7\.2\.7/);
  });

  it("is never clear when it is an affected one, respelt", async () => {
    const pad = (number) => String(number).padStart(2, "0");
    const respellings = (numbers) => {
      const [first, second, third] = numbers;
      const separated = ["-", "_", ",", " ", "/", ""].map((separator) => numbers.join(separator));
      const oneChanged = numbers
        .slice(1)
        .map((_, at) => `${numbers.slice(0, at + 1).join(".")}-${numbers.slice(at + 1).join(".")}`);
      const year = 2000 + third;
      const serial = (Date.UTC(year, second - 1, first) - Date.UTC(1899, 11, 30)) / 86_400_000;
      const dates = [
        `${pad(first)}.${pad(second)}.${year}`,
        `${first}.${second}.${year}`,
        `${first}/${second}/${year}`,
        `${year}-${pad(second)}-${pad(first)}`,
        `${first}-Feb-${pad(third)}`,
        String(serial),
      ];
      return [
        ...numbers.slice(1).map((_, at) => numbers.slice(at + 1).join(".")),
        ...separated,
        ...oneChanged,
        ...dates,
      ];
    };
    const small = fc.integer({ min: 1, max: 12 });
    const versions = fc
      .tuple(small, small, fc.nat(29), fc.array(fc.nat(9000), { maxLength: 1 }))
      .map((parts) => parts.flat());
    await fc.assert(
      fc.asyncProperty(versions, fc.constantFrom("branch", "open", "single"), async (numbers, form) => {
        const head = numbers.slice(0, -1).join(".");
        const fix = `${head}.${numbers.at(-1) + 1}`;
        const ranges = { branch: `>=${head}.0 <${fix}`, open: `<${fix}`, single: numbers.join(".") }[form];
        const match = await makeMatcher([flaw(ranges)]);
        expect(match(makeItem(GATE, numbers.join("."))).findings).toMatchObject([{ verdict: "affected" }]);
        // A tail that is also the version's own start, as 3.3 is of 3.3.3, is read as its branch.
        const texts = respellings(numbers).filter((text) => !`${fix}.`.startsWith(`${text}.`));
        expect(texts.filter((text) => match(makeItem(GATE, text)).findings.length === 0)).toEqual([]);
      }),
      { seed: 12, numRuns: 150 },
    );
  });
});

it.each([
  ["16.0.14334.20570", "16.0.17928.20114", true],
  ["15.0.0.34", "16.0.2", true],
  ["15.1", "26.3.1", true],
  ["9.7p1", "9.8", true],
  ["16.0.14334.20570", "5381.1000", false],
  ["16.0.14334.20570", "16.91.24111020", false],
  ["23.006.20360", "126.0.2592.68", false],
  ["5.5.0", "12.3.0.6", false],
  ["1.26.2", "r35", false],
  ["15.0.1", "2023.0.2", false],
])("%s and %s are numbered alike: %s", (a, b, expected) => {
  expect([isSameNumbering(a, b), isSameNumbering(b, a)]).toEqual([expected, expected]);
});

describe("a record's own text", () => {
  it.each([
    ["<4.1", "This is fixed in Gate 4.1.1.", "4.1", "text_disagrees"],
    ["<4.1", "This is fixed in Gate 4.1.1.", "4.1.1", "clear"],
    ["<4.1.2", "Gate before 4.3.0 has a flaw.", "4.2.0", "text_disagrees"],
    ["<=2.4.4-p9", "Gate versions 2.4.6-p7, 2.4.4-p9 and earlier have a flaw.", "2.4.6-p3", "text_disagrees"],
    ["<=2.4.4-p9", "Gate versions 2.4.6-p7, 2.4.4-p9 and earlier have a flaw.", "2.4.4-p10", "clear"],
    [">=7.2.0 <=7.2.3", "Gate 7.2.0 through 7.2.4 has a flaw.", "7.2.4", "text_disagrees"],
    ["<1.5.7", "It is fixed in 1.6.1 and 1.5.7.", "1.5.9", "clear"],
    [">=3.4.0 <3.4.9", "It came with version 3.4.0 and is there before 3.4.9.", "3.3.0", "clear"],
    [">=3.4.0 <3.4.9", "Older, EOL versions may also be affected.", "2.9.0", "text_disagrees"],
    ["<7.0.3", "Zlib before 8.38, as used in Gate, has a flaw.", "8.2.20", "clear"],
    ["<1.2.0", "Zlib before 5.2.3, as used in Gate, has a flaw.", "1.3.0", "clear"],
  ])("%s and %j make %s %s", async (ranges, description, version, verdict) => {
    expect(await judge([flaw(ranges, { description })], version)).toBe(verdict);
  });

  it("is not held against a product when an entry gives the version to another", async () => {
    const entries = [makeEntry(GATE, "<4.1.2"), makeEntry("Acme / Hub", "<4.1.9")];
    expect(await judge([{ entries, description: "Gate before 4.1.2 and Hub before 4.1.9." }], "4.1.5")).toBe("clear");
  });
});

describe("versions in prose", () => {
  it.each([
    ["Fixed in gate 4.15.11, gate 4.16.6", "4.18.6", "clear"],
    ["Fixed in gate 4.15.11, gate 4.16.6", "4.16.2", "unreadable_range"],
    ["Gate Server >= 4.1.0, < 4.1.7; Gate Hub >= 4.2.0, < 4.2.2", "4.3.0", "clear"],
    ["4.2 LTS, 4.3 CD", "4.3.1", "unreadable_range"],
    ["gate 4.1.0 and later", "4.3.0", "unreadable_range"],
    [">=4.1.0 <unspecified", "4.3.0", "unreadable_range"],
    [">=4.7.0 <4.6.9", "4.7.3", "unreadable_range"],
    ["all but 4.1.0", "4.3.0", "unreadable_range"],
    ["Acme Gate versions before v2.4.1b, and v2.3.1d", "4.3.0", "clear"],
    ["<4.2 (status unknown)", "4.3.0", "clear"],
    ["* (status unknown)", "4.3.0", "unreadable_range"],
    [">=4.3.0 <4.3.0b8", "4.3.0p2", "clear"],
    ["Gate 4.1 LTS, Gate 4.2 CD", "4.3.0", "clear"],
    ["4.1.0 und neuer", "4.3.0", "unreadable_range"],
    ["4.1.0 以降", "4.3.0", "unreadable_range"],
    ["up to 4.1.0 and subsequent builds", "4.3.0", "unreadable_range"],
    ["partially fixed in 4.1.0", "4.3.0", "unreadable_range"],
    ["after Acme Gate v4.1.0 and before Acme Gate v4.1.4", "4.1.2", "affected"],
    ["before Acme Gate v4.1.3 and v4.2.1", "4.1.2", "affected"],
    ["before Acme Gate v4.1.3 and v4.2.1", "4.1.3", "clear"],
    ["before Acme Gate v4.1.3 and v4.2.1", "4.0.9", "unreadable_range"],
    ["gate_runtime = 0.114.0", "4.3.0", "unreadable_range"],
  ])("%j makes %s %s", async (text, version, verdict) => expect(await judge([flaw(text)], version)).toBe(verdict));
});

describe("a version that a record leaves out", () => {
  const branches = flaw(">=8.1.0 <8.1.30 || >=8.2.0 <8.2.24");

  it.each([
    ["before the one version that was tried", [flaw("24.6.0")], "23.1.0", "unlisted"],
    ["before the newest of its branch", [flaw("11.0.24 || 17.0.12")], "17.0.2", "unlisted"],
    ["after the newest of its branch", [flaw("11.0.24 || 17.0.12")], "11.0.25", "clear"],
    ["between two that are counted out", [flaw("2.0.1 || 2.0.3")], "2.0.2", "unlisted"],
    ["before those that are counted out", [flaw("2.0.1 || 2.0.3")], "1.9.0", "clear"],
    ["on a branch that nobody names any more", [branches], "7.4.33", "unsupported"],
    ["on a branch that was named later", [branches, flaw("<7.4.30", { date: "2024-05-01" })], "7.4.33", "clear"],
    ["before the version that brought the flaw", [flaw(">=8.1.4 <8.1.30 || >=8.2.0 <8.2.24")], "7.4.33", "clear"],
  ])("%s", async (_, flaws, version, verdict) => expect(await judge(flaws, version)).toBe(verdict));
});

it.each([
  [">=9.0 <9.0.3", "clear"],
  ["<8.5", "whole_branch"],
])("a branch that its author names whole, beside CISA's %s, is %s", async (ranges, verdict) => {
  const entries = [makeEntry(GATE, "9.0"), makeEntry(GATE, ranges, { source: "adp" })];
  expect(await judge([{ entries }], "9.0.5")).toBe(verdict);
});

describe("an old record", () => {
  const history = ["<3.1.4", "<3.1.8", "<3.1.9"].map((ranges, at) => flaw(ranges, { date: `${2022 + 2 * at}-03-01` }));
  const vague = (fields = {}) => flaw("see the bulletin", { date: "2022-06-01", ...fields });
  const unfixed = { patch_assessment: { status: "none", fixed_versions: [], urls: [], basis: null } };

  it.each([
    ["is likely fixed in a much newer version", vague(), "3.1.8", "unreadable_range, likely fixed"],
    ["is likely fixed in one past all records", vague(), "4.0.0", "unreadable_range, likely fixed"],
    ["is not in a version of its own time", vague(), "3.1.4", "unreadable_range"],
    ["is not on a branch that no record dates", vague(), "3.0.9", "unreadable_range"],
    ["is not if it says that no fix will come", vague(unfixed), "3.1.9", "unreadable_range"],
    ["is not if it is exploited and a fix is lacking", vague({ kev: true }), "3.1.8", "unreadable_range"],
    [
      "is if it is exploited, and years older",
      vague({ kev: true, date: "2019-01-01" }),
      "3.1.8",
      "unreadable_range, likely fixed",
    ],
    ["is if it is exploited and none is", vague({ kev: true }), "3.1.9", "unreadable_range, likely fixed"],
    [
      "that the NVD left open is a doubt",
      flaw("*", { date: "2011-01-01", source: "nvd" }),
      "3.1.9",
      "no_range, likely fixed",
    ],
    ["is not if its prose ends, but no fix will come", flaw("gate 3.0.1", unfixed), "3.1.9", "unreadable_range"],
    [
      "is not if it is exploited, and only its id is years older",
      vague({ kev: true, id: "CVE-2018-1000", date: "2023-12-01" }),
      "3.1.8",
      "unreadable_range",
    ],
    ["that its author left open stands", flaw("*", { date: "2011-01-01" }), "3.1.9", "affected"],
  ])("%s", async (_, old, version, verdict) => expect(await judge([old, ...history], version)).toBe(verdict));

  it.each([
    [["<120.0.1", "<121.0.1", "<122.0.1", "<130.0.1"], "unreadable_range, likely fixed"],
    [["<130.0.1", "<120.0.1", "<121.0.1", "<122.0.1"], "unreadable_range"],
  ])("beside fixes %j, a year apart, is %s", async (fixes, verdict) => {
    const later = fixes.map((ranges, at) => flaw(ranges, { date: `${2022 + at}-03-01` }));
    expect(await judge([vague(), ...later], "125.0.1")).toBe(verdict);
  });

  it.each([
    [{ date: "2011-01-01" }, "no_range"],
    [{ date: "2011-01-01", ...unfixed }, "affected"],
    [{ date: "2023-01-01" }, "affected"],
  ])("that the NVD gives every version, with %j and nothing to date the item, is %s", async (fields, verdict) => {
    const entries = ["*", "<1.0"].map((ranges) => makeEntry(GATE, ranges, { source: "nvd" }));
    expect(await judge([{ entries, ...fields }], "2.12.7")).toBe(verdict);
  });

  it("is likely fixed in a release that is named for a later year", async () => {
    expect(await judge([vague()], "2025.2.1")).toBe("unreadable_range, likely fixed");
    expect(await judge([vague()], "2023.2.1")).toBe("unreadable_range");
  });

  it("whose numbers no later record knows convicts nobody", async () => {
    const stray = flaw("<=27.0.1", { date: "2020-01-01" });
    expect(await judge([stray, ...history], "3.1.9")).toBe("other_numbering");
    expect(await judge([stray], "3.1.9")).toBe("affected");
  });
});

it("an advisory's commits leave a doubt, until a source with versions clears the item", async () => {
  const commits = makeEntry(GATE, "git:<abc1234", { source: "osv", ranges: [] });
  expect(await judge([{ entries: [commits] }], "2.38.3")).toBe("commits");
  expect(await judge([{ entries: [commits, makeEntry(GATE, ">=2.38.0 <2.38.3")] }], "2.38.3")).toBe("clear");
});
