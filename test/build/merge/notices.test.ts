import { describe, expect, it } from "vitest";
import { loadFiles, stored } from "../../support/content.js";

const PUBLISHED = "2024-03-10T09:30:00.000Z";
const wholeRecord = (folder, type, fields) =>
  loadFiles({ [`${folder}/a.json`]: { published_at: PUBLISHED, ...fields } }).records[type][0];

describe.each([
  ["breaches", "breach", "hibp", { source: "HIBP", organisation: "Okapi" }, { source: "hibp", organisation: "Okapy" }],
  ["news", "news", "news", { title: "Okapi leaks" }, { title: "Okapy leaks" }],
])("an imported record of %s, named without its id", (folder, type, source, identity, misspelt) => {
  const beside = (fields, ids = ["upstream-1"]) =>
    loadFiles({
      ...stored(source, ...ids.map((id) => wholeRecord(folder, type, { id, ...identity }))),
      [`${folder}/a.json`]: { published_at: "2024-03-10", ...fields },
    });

  it("is overridden", () => {
    expect(beside({ ...identity, summary: "Ours" }).records[type]).toMatchObject([
      { id: "upstream-1", summary: "Ours" },
    ]);
  });

  it("is withdrawn", () => {
    expect(beside({ ...identity, withdrawn: true })).toMatchObject({ records: { [type]: [] }, warnings: [] });
  });

  it("stays, with a warning, if the withdrawal is misspelt or fits two records", () => {
    const idle = [expect.stringMatching(/withdraws nothing/)];
    expect(beside({ ...misspelt, withdrawn: true }).warnings).toEqual(idle);
    expect(beside({ ...identity, withdrawn: true }, ["upstream-1", "upstream-2"]).warnings).toEqual(idle);
  });
});

it("joins the lines of an advisory with no CVE, and lets a curator change it", () => {
  const line = (id, title) => ({ ...wholeRecord("advisories", "advisory", { id, title }), sources: [] });
  const { records, packedAdvisories } = loadFiles({
    ...stored("csaf", line("MAL-1", "First")),
    ...stored("osv", line("mal-1", "Second"), line("MAL-2", "Theirs"), line("MAL-3", "Alone")),
    "advisories/a.json": { id: "mal-2", title: "Ours" },
  });
  expect(records.advisory).toMatchObject([
    { id: "MAL-1", title: "First", sources: ["csaf", "osv"] },
    { id: "MAL-2", title: "Ours" },
    { id: "MAL-3", title: "Alone", sources: ["osv"] },
  ]);
  expect(packedAdvisories).toMatchObject([{ id: "MAL-3" }]);
});
