import { beforeAll, describe, expect, it } from "vitest";
import { localCatalogue } from "../../../build/catalogue/local.js";
import { finish } from "../../../build/index/work.js";
import { listReply } from "../../../build/replies/lists.js";
import { statsReply } from "../../../build/replies/stats.js";
import { TOOLS } from "../../../scripts/server/mcp/tools.js";
import { ALIASES, ask, askIds, catchFailure, makeCatalogue, NOW, readData } from "../../support/catalogue.js";
import { advisory, affected, cve } from "../../support/records.js";

const entry = (product, purl, fields = {}) => affected(null, product, { purl, source: "osv", ...fields });
const ZOPE = entry("zope.interface", "pkg:pypi/zope.interface");
const KIT = entry("@acme/kit", "pkg:npm/%40acme/kit");
const inDebian = (name, cves) => entry(name, `pkg:deb/debian/${name}?distro=debian-12`, { cves });

const RECORDS = {
  cve: [
    cve("CVE-2024-1001"),
    cve("CVE-2024-1002", { affected: [affected("Acme", "Kit", { purl: KIT.purl })] }),
    ...["CVE-2024-1003", "CVE-2024-1004", "CVE-2024-1005"].map((id) => cve(id)),
  ],
  advisory: [
    advisory("PYSEC-1", { cves: ["CVE-2024-1001"], severity: "HIGH", affected: [ZOPE] }),
    advisory("PYSEC-2", { cves: ["CVE-2024-1005"], status: "withdrawn", affected: [ZOPE] }),
    advisory("GHSA-1", { title: "Prototype pollution", severity: "LOW", affected: [KIT] }),
    advisory("GHSA-2", { cves: ["CVE-2024-9999"], affected: [KIT] }),
    advisory("GHSA-3", { aliases: ["MAL-2024-2"], affected: [entry("kti", "pkg:npm/kti")] }),
    advisory("MAL-2024-1", { severity: "CRITICAL", affected: [KIT] }),
    advisory("DSA-1", {
      cves: ["CVE-2024-1003", "CVE-2024-1004"],
      affected: [inDebian("curl", ["CVE-2024-1003"]), inDebian("curl-extra", ["CVE-2024-1004"])],
    }),
    advisory("ICSA-1", { affected: [affected("Initech, Inc.", "Gate Hub")] }),
  ],
};

let catalogue = null;
beforeAll(async () => {
  catalogue = await makeCatalogue(RECORDS);
});

const ids = (parameters, list) => askIds(catalogue, parameters, list).sort();
const codes = (page) => (page.warnings ?? []).map(({ code }) => code);

describe("purl", () => {
  it.each([
    ["pkg:pypi/zope.interface", ["CVE-2024-1001"], ["PYSEC-1"]],
    [" PKG:PyPI/Zope_Interface@5.0 ", ["CVE-2024-1001"], ["PYSEC-1"]],
    ["pkg:npm/@acme/kit", ["CVE-2024-1002"], ["GHSA-1", "GHSA-2", "MAL-2024-1"]],
    ["pkg:npm/%40Acme/kit@1.0.0#lib", ["CVE-2024-1002"], ["GHSA-1", "GHSA-2", "MAL-2024-1"]],
    ["pkg:npm/kit", [], []],
    ["pkg:deb/debian/curl", ["CVE-2024-1003"], ["DSA-1"]],
    ["pkg:deb/debian/libcurl4@7.88?upstream=curl&distro=debian-12", ["CVE-2024-1003"], ["DSA-1"]],
  ])("%s finds its package's records", (purl, cves, advisories) => {
    expect([ids({ purl }), ids({ purl }, "advisories")]).toEqual([cves, advisories]);
  });

  it("is repeated in its normal form, and must be a purl", () => {
    expect(ask(catalogue, "purl=pkg:npm/@Acme/kit@1.0.0").query).toEqual({ purl: "pkg:npm/%40acme/kit" });
    expect(catchFailure(() => ask(catalogue, "purl=lodash"))).toMatch(/^invalid_parameter: purl: "lodash" is not a/);
  });

  it.each([
    ["pkg:pypi/zope-interface", []],
    ["pkg:pypi/zope-interface@9", ["all_versions"]],
    ["pkg:pypi/zope", ["unknown_name"]],
    ["pkg:cargo/serde", ["not_covered"]],
    ["pkg:deb/debian/curl", []],
    ["pkg:deb/debian/curl?distro=debian-11", ["not_covered", "all_versions"]],
    ["pkg:deb/ubuntu/curl", ["not_covered"]],
  ])("%s is warned of as %j, in lists and counts", (purl, expected) => {
    const counts = readData(finish(statsReply(catalogue, "cves", { purl, by: "year" }, NOW)));
    for (const page of [ask(catalogue, { purl }), ask(catalogue, { purl }, "advisories"), counts]) {
      expect(codes(page)).toEqual(expected);
    }
  });

  it("does not take an ecosystem that is no longer updated for covered", () => {
    const frozen = localCatalogue(catalogue.index, ALIASES, ["pypi"]);
    expect(codes(ask(frozen, "purl=pkg:pypi/zope-interface"))).toEqual(["not_covered"]);
  });

  it("says on cves what only the advisories have", () => {
    expect(ask(catalogue, "purl=pkg:npm/kti")).toMatchObject({ total: 0, warnings: [{ code: "more_in_advisories" }] });
    expect(ask(catalogue, { purl: KIT.purl }).warnings[0].message).toContain("2 advisories with no CVE, and 1 CVE of");
  });
});

it.each([
  ["malicious=true", ["GHSA-3", "MAL-2024-1"]],
  ["malicious=0", ["DSA-1", "GHSA-1", "GHSA-2", "ICSA-1", "PYSEC-1"]],
  ["severity=high,low", ["GHSA-1", "PYSEC-1"]],
  ["vendor=initech", ["ICSA-1"]],
  ["vendor=initech&product=gate*", ["ICSA-1"]],
  ["product=zope.interface", ["PYSEC-1"]],
])("filters advisories by %s", (query, expected) => {
  expect(ids(query, "advisories")).toEqual(expected);
});

it("warns of a name that no advisory has, but not of one that other filters leave out", () => {
  expect(codes(ask(catalogue, "vendor=initrode", "advisories"))).toEqual(["unknown_name"]);
  expect(codes(ask(catalogue, "vendor=initech&severity=low", "advisories"))).toEqual([]);
});

it.each([
  [{ purl: "pkg:npm/@acme/kit" }, ["MAL-2024-1", "GHSA-1"]],
  [{ q: "pollution severity<=medium kev:false" }, ["GHSA-1"]],
  [{ q: "vendor:initech" }, ["ICSA-1"]],
  [{ q: "pollution cvss>=9" }, undefined],
  [{ product: "@acme/kit", kev: true }, undefined],
  [{ severity: "low" }, undefined],
])("search_cves names the advisories with no CVE for %j", async (given, expected) => {
  const askRoute = async ({ route, parameters }) => finish(listReply(catalogue, route, parameters, NOW));
  const { data } = await TOOLS.get("search_cves").answer(given, askRoute);
  const named = data.advisories_without_cve?.items;
  expect(named).toEqual(expected?.map((id) => expect.objectContaining({ id, malicious: id.startsWith("MAL-") })));
});
