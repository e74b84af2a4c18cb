import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { mergeVulnerability } from "../../../../build/merge/vulnerability.js";
import { cveShard } from "../../../../build/records/ids.js";
import { parseVersionRange } from "../../../../build/records/ranges.js";
import { rangeContains } from "../../../../build/records/versions/contains.js";
import { isCovered } from "../../../../build/records/versions/range-sets.js";
import { loadFiles, stored } from "../../../support/content.js";
import { judgeFirst, makeEntry, makeItem } from "../../../support/match.js";
import { advisory } from "../../../support/records.js";

const id = "CVE-2024-1000";
const GATE = "Acme / Gate";
const entry = makeEntry(GATE, ">=7.0.0 <7.0.14 || >=7.2.0 <7.2.7", { source: "nvd", fixed_in: ["7.0.14", "7.2.7"] });
const nvd = {
  id,
  status: "published",
  description: null,
  cvss: null,
  cwes: [],
  published_at: null,
  modified_at: null,
  references: [],
  affected: [entry],
  fixed_versions: entry.fixed_in,
};

async function curate(name, text) {
  const { cveExtras, warnings } = loadFiles({
    [`imported/nvd/${cveShard(id)}.ndjson`]: JSON.stringify(nvd),
    [`cves/${name}`]: text,
  });
  const record = mergeVulnerability({ id, imported: { nvd }, ...cveExtras.get(id) });
  const verdicts = [];
  for (const version of ["7.0.5", "7.2.3", "7.2.7"]) {
    verdicts.push(await judgeFirst([{ entries: record.affected }], makeItem(GATE, version)));
  }
  return { warnings, verdicts, fixes: record.patch_assessment.fixed_versions };
}

describe("curated versions", () => {
  const yaml = (range, more = "") => `id: ${id}\naffected:\n  - { product: Gate, versionRange: "${range}"${more} }`;
  const kept = { verdicts: ["affected", "affected", "clear"], fixes: ["7.2.7", "7.0.14"] };
  const replaced = { verdicts: ["clear", "affected", "clear"], fixes: ["7.2.7"], warnings: [] };

  it("add to the imported ones, and what they leave out is named", async () => {
    expect(await curate("a.yaml", yaml(">=7.2.0 <7.2.7"))).toEqual({
      ...kept,
      warnings: [expect.stringMatching(/^cves\/a.yaml:3: CVE-2024-1000: .* Gate leaves out .*>=7.0.0 <7.0.14"/)],
    });
    expect(await curate("a.yaml", yaml(">=7.2.0 <7.2.7", ", replace: false"))).toEqual({ ...kept, warnings: [] });
    expect((await curate("a.yaml", yaml("<7.2.7"))).warnings).toEqual([]);
  });

  it.each([
    ["a.yaml", yaml(">=7.2.0 <7.2.7", ", replace: true")],
    ["a.yaml", `${yaml(">=7.2.0 <7.2.7")}\nreplace: true`],
    ["a.csv", `id,product,version,replace\n${id},Gate,>=7.2.0 <7.2.7,yes`],
  ])("replace them when %s says so", async (name, text) => {
    expect(await curate(name, text)).toEqual(replaced);
  });

  it("clear nothing where a spreadsheet may have made a date of them", async () => {
    const { verdicts } = await curate("a.csv", `id,product,version,replace\n${id},Gate,07.02.2001,yes`);
    expect(verdicts).not.toContain("clear");
  });

  it("settle an imported entry that names no versions, but not an open range", async () => {
    const own = makeEntry(GATE, "<2.0.0", { source: "curated" });
    const judge = (range) => judgeFirst([{ entries: [own, makeEntry(GATE, range)] }], makeItem(GATE, "3.0.0"));
    expect([await judge(null), await judge(">=1.0.0")]).toEqual(["clear", "affected"]);
  });

  it.each([
    [yaml("7.2.1"), ["curated Gate", "nvd Gate", "cna Door"], 1],
    [yaml("7.2.1", ", replace: true"), ["curated Gate", "cna Door"], 0],
    [`${yaml("7.2.1")}\nreplace: true`, ["curated Gate"], 0],
  ])("do the same in an advisory: %j", (text, expected, warned) => {
    const imported = stored("csaf", advisory(id, { affected: [entry, makeEntry("Acme / Door", "<2")] }));
    const { records, warnings } = loadFiles({ ...imported, "advisories/a.yaml": text });
    expect(records.advisory[0].affected.map(({ source, product }) => `${source} ${product}`)).toEqual(expected);
    expect(warnings).toHaveLength(warned);
  });
});

it("finds a range covered just when each of its versions is", () => {
  const bound = (...operators) => fc.option(fc.tuple(fc.constantFrom(...operators), fc.integer({ min: 1, max: 5 })));
  const range = fc
    .tuple(bound(">", ">="), bound("<", "<="))
    .filter(([min, max]) => !min || !max || min[1] < max[1])
    .map(
      (bounds) => parseVersionRange(bounds.flatMap((each) => (each ? `${each.join("")}.0` : [])).join(" ") || "*")[0],
    );
  const versions = [0, 1, 2, 3, 4, 5].flatMap((major) => [`${major}.0`, `${major}.5`]);
  const property = fc.property(range, fc.array(range, { maxLength: 4 }), (one, others) => {
    const inside = versions.filter((version) => rangeContains(one, version));
    expect(isCovered(one, others)).toBe(inside.every((version) => others.some((each) => rangeContains(each, version))));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
