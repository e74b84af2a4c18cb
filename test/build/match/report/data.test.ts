import { parse } from "csv-parse/sync";
import { beforeAll, describe, expect, it } from "vitest";
import { listFindings } from "../../../../build/match/matches.js";
import { formatReportCsv, formatReportJson } from "../../../../build/match/report/data.js";
import { formatReportSarif } from "../../../../scripts/terminal/match-report-sarif.js";
import { makeCatalogue } from "../../../support/catalogue.js";
import { makeEntry, makeItem, makeRecords, matchNow } from "../../../support/match.js";

const FLAWS = 120;
let catalogue = null;
beforeAll(async () => {
  const flaws = Array.from({ length: FLAWS }, (_, at) => ({
    entries: [makeEntry("Acme / Gate", `<9.${at}.0`)],
    title: 'A "b",\u2028c',
  }));
  catalogue = await makeCatalogue({ cve: makeRecords(flaws) });
});
const hosts = (count, versionOf) =>
  Array.from({ length: count }, (_, at) => ({ name: `h${at}`, ...makeItem("Acme / Gate", versionOf(at)) }));
const textOf = (pieces) => [...pieces].join("\n");

describe("a streamed report", () => {
  it.each([0, 1, 5])("on %i hosts holds what the library gives", (count) => {
    const grouped = matchNow(catalogue, [...hosts(count, (at) => `9.${at % 2}.1`), { product: "nothing" }]);
    const whole = listFindings(grouped);
    expect(JSON.parse(textOf(formatReportJson(grouped)))).toEqual(whole);
    const rows = parse(textOf(formatReportCsv(grouped)), { columns: true });
    const expected = [...whole.findings.map(({ item, id, title }) => [item, id, title]), ["nothing", "", ""]];
    expect(rows.map(({ item, id, title }) => [item, id, title])).toEqual(expected);
  });

  it("judges like hosts once, and comes in pieces that do not grow with them", () => {
    const grouped = matchNow(
      catalogue,
      hosts(300, () => "1.0.0"),
    );
    expect(grouped.groups).toHaveLength(1);
    const longest = Math.max(...[...formatReportJson({ ...grouped, recognised: [] })].map(({ length }) => length));
    expect(longest).toBeLessThan(50_000);
  });

  it("as SARIF keeps the most urgent of more results than GitHub takes, and says so", () => {
    const grouped = matchNow(
      catalogue,
      hosts(42, () => "1.0.0"),
    );
    const warnings = [];
    const options = { files: [], warn: (text) => warnings.push(text) };
    const [{ results }] = JSON.parse(
      textOf(formatReportSarif({ ...grouped, release: { warnings: [] } }, options)),
    ).runs;
    expect([results.length, results[0].ruleId]).toEqual([5000, `${grouped.groups[0].worst.id}/unknown`]);
    expect(warnings).toEqual([expect.stringContaining("5,000 most urgent of 5,040")]);
  });

  it("as SARIF scores only what is sure, and leaves the hash of a line to GitHub", async () => {
    const flaws = [{ entries: [makeEntry("Acme / Gate", "<9.0.0")], severity: "CRITICAL" }];
    const items = [
      { ...makeItem("Acme / Gate", "1.0.0"), place: "hosts.csv:2" },
      { ...makeItem("Acme / Gate", null), place: "bom.json:components.0" },
    ];
    const grouped = matchNow(await makeCatalogue({ cve: makeRecords(flaws) }), items);
    const sarif = formatReportSarif({ ...grouped, release: { warnings: [] } }, { files: ["hosts.csv", "bom.json"] });
    const [{ results, tool }] = JSON.parse(textOf(sarif)).runs;
    const described = results.map(({ ruleId, locations, partialFingerprints }) => {
      const { defaultConfiguration, properties } = tool.driver.rules.find(({ id }) => id === ruleId);
      const line = locations[0].physicalLocation.region?.startLine;
      return [defaultConfiguration.level, properties["security-severity"], line, ...Object.keys(partialFingerprints)];
    });
    expect(described).toEqual([
      ["error", "9.5", 2, "sealfeedFinding/v1"],
      ["note", undefined, undefined, "primaryLocationLineHash"],
    ]);
  });

  it("lists every finding of the groups that are too many to keep", () => {
    const { groups } = matchNow(
      catalogue,
      hosts(900, (at) => `1.${at}.0`),
    );
    expect(groups.at(-1).list()).not.toBe(groups.at(-1).list());
    expect(groups.at(-1).list()).toHaveLength(FLAWS);
  });
});
