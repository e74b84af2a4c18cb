import { describe, expect, it } from "vitest";
import { listFixing, listProducts, partByKev } from "../../../scripts/web/app/affected.js";
import { addTerm, dropNames, narrowDates, toggle } from "../../../scripts/web/app/filters.js";
import { fillPeriods, foldIntoYears, spanPeriod } from "../../../scripts/web/app/periods.js";
import { describeAttack, describeRange, nameSource } from "../../../scripts/web/app/plain-words.js";
import { recognise } from "../../../scripts/web/app/recognise.js";
import { affected } from "../../support/records.js";

describe("the search box recognises", () => {
  it.each([
    ["cve‑2024‑3094", { cve: "CVE-2024-3094", advisory: undefined, name: undefined }],
    ["GHSA-jfh8-c2jp-5v3q", { advisory: "GHSA-jfh8-c2jp-5v3q" }],
    ["RHSA-2024:1234", { advisory: "RHSA-2024:1234", hasFields: false }],
    ["https://WWW.Acme.example:8443/a?b=c", { domain: "acme.example", hasFields: false }],
    ["ayse@acme.example", { domain: "acme.example" }],
    ["acme[.]example", { domain: "acme.example" }],
    ["7.2.4", { domain: undefined }],
    ["Acme Kablo A.Ş.", { name: "Acme Kablo", words: "Acme Kablo" }],
    ["Cisco", { name: "Cisco", advisory: undefined }],
    ['"black basta" -akira', { name: undefined, hasFields: false, words: '"black basta" -akira' }],
    ["fortios cvss>=9", { hasFields: true }],
    ["cvss >= 9", { hasFields: true, name: undefined }],
    ["https://www.cve.org/CVERecord?id=CVE-2024-3094", { cve: "CVE-2024-3094" }],
    ["https://github.com/a/b-12/security/advisories/GHSA-jfh8-c2jp-5v3q#x", { advisory: "GHSA-jfh8-c2jp-5v3q" }],
    ["access.redhat.com/errata/RHSA-2024:1234/", { advisory: "RHSA-2024:1234" }],
    ["https://acme.example/about-us", { advisory: undefined, domain: "acme.example" }],
  ])("%s", (typed, meaning) => expect(recognise(typed)).toMatchObject(meaning));
});

describe("a click on a count", () => {
  it("keeps the other filters, and leads to the first page", () => {
    expect(toggle({ q: "vpn", sort: "cvss", page: "3" }, "kev", "true")).toEqual({
      q: "vpn",
      sort: "cvss",
      kev: "true",
    });
  });

  it("adds to a comma list, or takes from it in any case", () => {
    expect(toggle({ severity: "high" }, "severity", "LOW")).toEqual({ severity: "high,LOW" });
    expect(toggle({ severity: "high" }, "severity", "HIGH")).toEqual({});
    expect(toggle({ vendor: "Acme, Inc." }, "vendor", "Bolt")).toEqual({ vendor: "Bolt" });
  });

  it("narrows the whole of a query with OR", () => {
    expect(addTerm({ q: "xss or csrf" }, "cwe:CWE-79").q).toBe("(xss or csrf) cwe:CWE-79");
    expect(addTerm({ q: "forum cwe:CWE-79" }, "cwe:CWE-79").q).toBe("forum cwe:CWE-79");
  });

  it("on a name replaces the names, and nothing else", () => {
    const understood = '(product:a OR product:b) AND "x AND y" AND (xss OR (a AND b)) AND vendor:"c d"';
    expect(dropNames({ product: "e", kev: "1" }, understood)).toEqual({ kev: "1", q: '"x AND y" (xss OR (a AND b))' });
  });

  it("never widens the dates", () => {
    expect(narrowDates({ until: "2024-02-29T10:00:00Z" }, spanPeriod("2024-02")).until).toBe("2024-02-29T10:00:00Z");
    expect(narrowDates({ since: "2024-02-10" }, spanPeriod("2024-02"))).toEqual({
      since: "2024-02-10",
      until: "2024-02-29",
    });
    expect(narrowDates({ until: "2024-03-01" }, spanPeriod("2024"))).toEqual({
      since: "2024-01-01",
      until: "2024-03-01",
    });
  });
});

describe("a chart's periods", () => {
  const fill = (...values) => fillPeriods(values.map((value) => ({ value, count: 1 })));

  it("keep the empty ones, across a year's end", () => {
    const months = fill("2024-02", "2023-11");
    expect(months.map(({ value, count }) => `${value} ${count}`)).toEqual([
      "2023-11 1",
      "2023-12 0",
      "2024-01 0",
      "2024-02 1",
    ]);
    expect(foldIntoYears(months)).toEqual(fill("2023", "2024"));
  });

  it("are not stretched by a date that is centuries off", () => {
    expect(fill("0001", "2022", "2024").map(({ value }) => value)).toEqual(["0001", "2022", "2023", "2024"]);
  });
});

describe("fixes by product", () => {
  const entries = [
    affected("Acme", "Web Gate", { source: "cna" }),
    affected("Acme", "Relay", { source: "cna" }),
    affected("acme", "web_gate", { source: "adp", fixed_in: ["2.10", "2.9"] }),
    affected("acme", "web_gate", { source: "nvd", fixed_in: ["2.8"] }),
    affected("Acme", "Multiple Products", { source: "kev" }),
  ];

  it("join spellings, and never mix two sources", () => {
    const { exact, loose } = partByKev(listProducts(entries));
    expect(exact).toEqual([[entries[0], entries[2], entries[3]], [entries[1]]]);
    expect(exact.map(listFixing)).toEqual([[entries[2]], []]);
    expect(loose).toEqual([[entries[4]]]);
  });

  const fixed = (vendor, product, source, fields) => affected(vendor, product, { source, fixed_in: ["2"], ...fields });

  it.each([
    [1, "a longer name with the same fix", fixed("Acme", "Gate2", "cna"), fixed("acme", "gate", "nvd")],
    [
      1,
      "a package with the same fix",
      fixed("bob", "gate", "adp"),
      fixed(null, "gate", "osv", { purl: "pkg:npm/gate" }),
    ],
    [1, "a name with no vendor", affected(null, "gate", { source: "cna" }), fixed("acme", "gate", "nvd")],
    [2, "names that one source lists side by side", fixed("Acme", "Gate", "cna"), fixed("Acme", "Gate LTS", "cna")],
    [2, "a longer name with other versions", affected("Acme", "OS", { source: "cna" }), fixed("acme", "os_xe", "nvd")],
    [
      2,
      "two vendors' products of one name",
      affected("Acme", "Server", { source: "cna" }),
      fixed("bolt", "server", "nvd"),
    ],
    [
      2,
      "two ecosystems' packages",
      fixed(null, "gate", "a", { purl: "pkg:npm/gate" }),
      fixed(null, "gate", "b", { purl: "pkg:gem/gate" }),
    ],
  ])("stand in %i rows for %s", (count, _, ...pair) => expect(listProducts(pair)).toHaveLength(count));
});

it("codes are put in plain words, and unknown ones stay", () => {
  const sources = ["134c704f-9b21-4f2e-91b3-4a467353bcc0", "psirt@acme.example", "constructor"];
  expect(sources.map(nameSource)).toEqual(["CISA", "acme.example", "constructor"]);
  expect([">=1 <=2", ">=1 <2", "<=2", ">1 <2"].map(describeRange)).toEqual([
    "1 to 2",
    "from 1, before 2",
    "up to 2",
    ">1 <2",
  ]);
  expect(describeAttack("AV:L/AC:L/Au:N/C:P/I:P/A:P")).toBe("An attack needs local access and needs no account.");
  expect(describeAttack("nonsense")).toBeUndefined();
});
