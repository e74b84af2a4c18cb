import { expect, it } from "vitest";
import { listProblems, loadFiles } from "../../../support/content.js";

const CVE = "id: CVE-2024-0001\n";
const INCIDENT = "victim: Acme\ngang: akira\ndate: 2024-01-01\n";

it.each([
  ["cves/a.yaml", "id: ACME-2027-1", /is not a CVE id.*goes in advisories\/$/],
  ["advisories/a.yaml", "id: ACME-1\ndate: 2024-01-01\ncvss: 9.1", /^3: .*give severity or cvss_vectors$/],
  ["cves/a.yaml", `${CVE}severity: Critcal`, /^2: severity "Critcal" is not one of .*; did you mean CRITICAL\?$/],
  ["cves/a.yaml", `${CVE}severty: high`, /^2: unknown field "severty"; did you mean severity\?$/],
  ["cves/a.yaml", `${CVE}Title: a\ntitle: b`, /^2: "Title" gives the field title a second time/],
  [
    "cves/a.yaml",
    `${CVE}affected:\n  - product: a\n  - product: b\n    vendr: c`,
    /^5: affected\[1\]: unknown field "vendr"/,
  ],
  ["cves/a.yaml", `${CVE}affected:\n  - versionRange: "<2"`, /^3: affected\[0\] names no product/],
  ["cves/a.yaml", `${CVE}cvss:\n  vector: AV:N`, /^2: cvss.score is missing/],
  ["cves/a.yaml", `${CVE}cvss: 11`, /^2: cvss.score "11" is not a score from 0 to 10/],
  ["cves/a.yaml", `${CVE}references:\n  - javascript:alert(1)`, /^3: references\[0\].url .* is not a link/],
  ["cves/a.yaml", `${CVE}product: a\nversionRange: >=1.0`, /^3: .*put quotation marks/],
  ["cves/a.yaml", `${CVE}title: a\ntitle: b`, /^3: cannot read "title: b": Map keys must be unique/],
  ["cves/a.yaml", `${CVE}title: [a, b]`, /^2: title must be a single value/],
  ["cves/a.yaml", `- ${CVE}\ttitle: a`, /^2: .*indent it with spaces/],
  ["cves/a.yaml", `${CVE}title:\u00a0a\nkev: true`, /^2: .*no-break space/],
  ["cves/a.json", '// Ours\n[{"id": "CVE-2024-0001"}]', /^1: cannot read "\/\/ Ours": remove this line/],
  ["cves/a.yaml", "title: a", /^1: nothing identifies this record; give its id/],
  ["cves/a.yaml", "- just words", /^1: a record must be a set of fields/],
  [
    "cves/a.json",
    '[\n{"id": "CVE-2024-0001"},\n{"id": "CVE-2024-0002",\n "Kev": "maybe"}]',
    /^4: kev "maybe" is neither/,
  ],
  ["cves/a.json", '[\n{"id": "CVE-2024-0001"', /^2: /],
  ["cves/a.json", '{"id": "CVE-2024-0001", "__proto__": {"kev": true}}', /^1: unknown field "__proto__"/],
  ["cves/a.ndjson", '{"id": "CVE-2024-0001"}\n\n{"id": ', /^3: this line is not JSON/],
  ["cves/a.csv", "Title\nid,Severty\nCVE-2024-0001,high", /^2: unknown field "Severty"; did you mean severity/],
  ["cves/a.csv", "id,title\nCVE-2024-0001,One, two", /^2: the cell "two" is under no heading/],
  [
    "cves/a.csv",
    "id,title,product\nCVE-2024-0001,a,b\nCVE-2024-0001,c,d",
    /^3: id CVE-2024-0001 is also at cves\/a.csv:2/,
  ],
  ["cves/a.csv", Buffer.from("id,title\nCVE-2024-0001,caf\xe9", "latin1"), /^2: this is not UTF-8 text/],
  ["advisories/a.yaml", "id: ../../release\ndate: 2024-01-01", /^1: id "..\/..\/release" is not an id/],
  ["advisories/a.yaml", "id: NUL\ndate: 2024-01-01", /^1: id "NUL" cannot be a file's name/],
  ["advisories/a.yaml", "id: A-1", /^1: published_at is missing/],
  ["advisories/a.yaml", "id: A-1\ndate: 2024-02-30", /^2: published_at "2024-02-30" is not a date/],
  ["advisories/a.csv", "id,date\nA-1,2024-01-01\na-1,2024-01-01", /^3: id a-1 differs only in case from A-1/],
  ["incidents/a.yaml", `${INCIDENT}country: Germny`, /^4: country "Germny" is not a country; did you mean Germany/],
  ["incidents/a.yaml", `${INCIDENT}claim_status: corroborated`, /^4: claim_status corroborated needs evidence/],
  ["incidents/a.yaml", `${INCIDENT}evidence: [sec-1]`, /^4: evidence "sec-1" is neither a link nor the id of a breach/],
  ["incidents/a.yaml", `${INCIDENT}evidence: http://abc.onion/acme`, /^4: evidence\[0\] .* names a hidden service/],
  [
    "aliases.yaml",
    "vendors:\n  - name: a\n    mean: [b]",
    /^3: vendors\[0\]: unknown field "mean"; did you mean means/,
  ],
  [
    "aliases.yaml",
    "gangs:\n  one: [Heron]\n  two: [heron]",
    /^3: "heron" already names the gang one \(aliases.yaml:2\)/,
  ],
])("names the place of a problem in %s (%#)", (name, data, message) => {
  const [first] = listProblems({ [name]: data });
  expect(first.startsWith(`${name}:`)).toBe(true);
  expect(first.slice(name.length + 1)).toMatch(message);
});

it("tells every problem at once, in order", () => {
  const problems = listProblems({
    "cves/b.yaml": `${CVE}kev: maybe\ntitel: a`,
    "cves/a.json": { id: "cve-2024-0001" },
    "news/a.yaml": "title: [",
    "imported/hibp/all.ndjson": '{"id": "hibp-a"}\n',
  });
  expect(problems.map((problem) => problem.split(" ", 2).join(" "))).toEqual([
    "cves/b.yaml:1: id",
    "cves/b.yaml:2: kev",
    "cves/b.yaml:3: unknown",
    "imported/hibp/all.ndjson:1: source:",
    "news/a.yaml:1: cannot",
  ]);
});

it("warns of what would silently do nothing", () => {
  const { warnings } = loadFiles({
    "advisory/a.yaml": "",
    "advisory/b.yaml": "",
    "alias.yaml": "",
    "cves/a.xlsx": "",
    "cves/README.md": "",
    "cves/b.csv": "id,Remarks\nCVE-2024-0002,ask Legal",
    "cves/c.json": "",
    "cves/a.yaml": `${CVE}gangs: [akira]\nproduct: a\nversionRange: some builds`,
    "news/a.yaml": "id: gone\nwithdrawn: true",
    "incidents/a.yaml": `id: akira-acme\n${INCIDENT}`,
  });
  expect(warnings).toEqual([
    expect.stringMatching(/^advisory: not read: .*did you mean advisories\?/),
    expect.stringMatching(/^alias.yaml: not read: .*did you mean aliases.yaml\?/),
    expect.stringMatching(/^cves\/a.xlsx: not read: save it as one of .yaml/),
    expect.stringMatching(/^cves\/a.yaml:1: overrides nothing/),
    expect.stringMatching(/^cves\/a.yaml:2: gangs is derived/),
    expect.stringMatching(/^cves\/a.yaml:4: versionRange "some builds" cannot be read/),
    expect.stringMatching(/^cves\/b.csv:1: not read: unknown field "Remarks"/),
    expect.stringMatching(/^cves\/b.csv:2: overrides nothing/),
    expect.stringMatching(/^cves\/c.json: the file is empty/),
    expect.stringMatching(/^incidents\/a.yaml:1: id akira-acme names the victim/),
    "news/a.yaml:1: withdraws nothing: there is no record gone",
  ]);
});

it("refuses aliases of a newer format", () => {
  expect(() => loadFiles({ "aliases.yaml": "format: 2" })).toThrow("upgrade sealfeed");
});

it("reports a misspelt field once, where a required one is missing because of it", () => {
  expect(listProblems({ "cves/a.yaml": `${CVE}references:\n  - ulr: https://a.example\ncvss: {scor: 5}` })).toEqual([
    'cves/a.yaml:3: references[0]: unknown field "ulr"; did you mean url?',
    'cves/a.yaml:4: cvss: unknown field "scor"; did you mean score?',
  ]);
});
