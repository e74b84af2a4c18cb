import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv-draft-04";
import addFormats from "ajv-formats";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { matchInventory } from "../../build/feed/match.js";
import { readInventory } from "../../build/match/inventory/read.js";
import { listFindings } from "../../build/match/matches.js";
import { readVex } from "../../build/match/suppression/vex.js";
import { makeCatalogue } from "../support/catalogue.js";
import { mustRun } from "../support/cli-in-process.js";
import { realData, tempFolder } from "../support/folders.js";
import { WHOLE_FEED } from "../support/imported.js";
import { makeEntry, matchNow } from "../support/match.js";
import { cve } from "../support/records.js";

const ESTATE = new URL("fixtures/estate.csv", import.meta.url).pathname;
const SBOM = realData("sbom/cyclonedx/juice-shop_via_npm_bare_bom.1.4.json.gz");
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const standard = (path) => realData(`standards/${path}`);
const match = (items) => matchInventory(items, { folder: WHOLE_FEED.folder });

describe("the plan for a real estate and a real SBOM", () => {
  // Before any product's end of life, so that the calendar moves no upgrade.
  beforeEach(() => void vi.setSystemTime("2000-01-01"));
  afterEach(() => void vi.useRealTimers());

  it("leaves none of the findings that it claims to close", async () => {
    const items = [ESTATE, SBOM].flatMap((path) => readInventory(readFileSync(path), path));
    const { plan, findings } = await match(items);
    const rows = plan.filter(({ upgrade_to }) => upgrade_to !== null);
    const upgraded = rows.map(({ product, upgrade_to: version, hosts }, index) => {
      const item = product.startsWith("pkg:") ? { purl: product } : items.find(({ name }) => name === hosts[0]);
      return { ...item, version, place: String(index) };
    });
    const again = (await match(upgraded.map((item) => ({ ...item, name: item.place })))).findings;
    for (const [index, row] of rows.entries()) {
      const before = findings.filter(({ item, verdict }) => item === row.items[0] && verdict === "affected");
      const after = new Set(again.flatMap(({ place, id }) => (place === String(index) ? id : [])));
      expect(
        [...new Set(before.map(({ id }) => id))].filter((id) => after.has(id)),
        row.product,
      ).toEqual(row.remaining);
    }
    expect(rows.length).toBeGreaterThan(30);
    expect(plan.find(({ hosts }) => hosts.includes("winserver-old"))).toMatchObject({ upgrade_to: "10.0.17763.8511" });
  });

  const product = (vendor, product, version) => ({ vendor, product, version });
  it.each([
    [product("F5", "nginx", "1.26.2"), { upgrade_to: "1.28.2", remaining: [] }],
    [product("Adobe", "Acrobat", "23.006.20360"), { upgrade_to: "25.001.21288" }],
    [{ purl: "pkg:npm/angular@1.8.3" }, { action: "none", upgrade_after: null, closes: 0 }],
    [{ purl: "pkg:golang/github.com/kataras/iris/v12@v12.1.8" }, { upgrade_to: "12.2.0-alpha8", pre_release: true }],
    [product("RARLAB", "WinRAR", "6.22"), { action: "upgrade", to_verify_exploited: 4 }],
    [product("Microsoft", "Windows Server 2008 R2", "6.1.7601"), { action: "none", remaining: [] }],
  ])("has a row that can be acted on for %j", async (item, row) => {
    expect((await match([item])).plan).toMatchObject([row]);
  });

  it("sends no product to another's version", async () => {
    const { plan } = await match([
      product("Microsoft", "Office LTSC Professional Plus 2021", "16.0.14334.20570"),
      product("Dell", "Command | Update", "5.5.0"),
    ]);
    const targets = plan.flatMap(({ upgrade_to, upgrade_after }) => upgrade_to ?? upgrade_after ?? []);
    expect(targets.filter((version) => !/^(?:16\.0\.\d{5}\.\d{5}|5\.\d\.\d)$/.test(version))).toEqual([]);
  });

  it("is the one that the README shows", async () => {
    vi.setSystemTime("2027-01-02");
    const [, inventory, plan] = /\$ cat inventory.csv\n(.*?)\$ sealfeed match inventory.csv\n(.*?)```/s.exec(
      readFileSync("README.md", "utf8"),
    );
    const file = join(tempFolder({ "inventory.csv": inventory }), "inventory.csv");
    expect((await mustRun(WHOLE_FEED.folder, ["match", file])).slice(0, plan.length)).toBe(plan);
  });

  it("is valid as SARIF", async () => {
    const log = JSON.parse(await mustRun(WHOLE_FEED.folder, ["match", ESTATE, SBOM, "--format", "sarif"]));
    const validate = addFormats(new Ajv({ strict: false })).compile(
      readJson(standard("sarif/sarif-schema-2.1.0.json")),
    );
    validate(log);
    expect(validate.errors).toBeNull();
    expect(log.runs[0].results.length).toBeGreaterThan(2500);
  });
});

describe("real VEX", () => {
  /** The flaws that are set aside, where each of `ids` and one more affects every version of every component. */
  async function listSetAside(bom, vexPath, ids, name = null) {
    const items = readInventory(Buffer.from(JSON.stringify(bom)));
    const purls = new Set(bom.components?.map(({ purl }) => purl.replace(/@.*/, "")));
    const affected = name
      ? [makeEntry(`Acme / ${name}`, "*")]
      : [...purls].map((purl) => makeEntry(" / ", "*", { purl }));
    const records = [...new Set(ids), "CVE-2000-0001"].map((id) => cve(id, { affected }));
    const vex = vexPath ? readVex(readFileSync(vexPath, "utf8"), "vex") : [];
    const { suppressed } = listFindings(matchNow(await makeCatalogue({ cve: records }), items, { vex }));
    return suppressed.map(({ id, item }) => `${id} ${item}`).sort();
  }
  const bomOf = (component, purls = []) => ({
    bomFormat: "CycloneDX",
    metadata: { component },
    components: purls.map((purl) => ({ purl })),
  });

  it.each([
    ["trivy", "pkg:golang/github.com/aquasecurity/trivy@v0.50.0"],
    ["harvester-cloud-provider", "pkg:golang/github.com/harvester/harvester-cloud-provider@v0.2.1"],
  ])("of %s sets aside what it says of that product, and of no other", async (name, product) => {
    const path = standard(`openvex/${name}.openvex.json`);
    const stated = readJson(path).statements.flatMap(({ vulnerability, products: [{ "@id": of, subcomponents }] }) =>
      [vulnerability.name, ...(vulnerability.aliases ?? [])]
        .filter((id) => id.startsWith("CVE-"))
        .flatMap((id) => subcomponents.map(({ "@id": part }) => ({ id, of, part }))),
    );
    const purls = [...new Set(stated.map(({ part }) => (part.includes("@") ? part : `${part}@v1.0.0`)))];
    const covers = (named, purl) => `${purl}@`.startsWith(`${named}@`);
    const expected = stated.flatMap(({ id, of, part }) =>
      purls.flatMap((purl) => (covers(of, product) && covers(part, purl) ? `${id} ${purl}` : [])),
    );
    const ids = stated.map(({ id }) => id);
    expect(expected.length).toBeGreaterThan(10);
    expect(await listSetAside(bomOf({ purl: product }, purls), path, ids)).toEqual([...new Set(expected)].sort());
    expect(await listSetAside(bomOf({ purl: "pkg:golang/shop.example/app" }, purls), path, ids)).toEqual([]);
  });

  it("of trivy applies to trivy's own go.mod, where another product's does not", async () => {
    const items = readInventory(readFileSync(realData("inventories/lock/go-2022/go.mod")), "go.mod");
    const catalogue = await makeCatalogue({
      cve: [cve("CVE-2024-26147", { affected: [makeEntry(" / ", "*", { purl: "pkg:golang/helm.sh/helm/v3" })] })],
    });
    const text = readFileSync(standard("openvex/trivy.openvex.json"), "utf8");
    const countSetAside = (json) => matchNow(catalogue, items, { vex: readVex(json, "vex") }).suppressedGroups.length;
    expect([text, text.replaceAll("aquasecurity/trivy", "acme/other")].map(countSetAside)).toEqual([1, 0]);
  });

  it("about an image covers what is in that image alone", async () => {
    const path = standard("openvex/sample-history.openvex.json");
    const digest = decodeURIComponent(readJson(path).statements[0].products[0]["@id"].split("@")[1]);
    const inImage = (version) =>
      listSetAside(bomOf({ name: "nginx:1.25", version }, ["pkg:npm/codec@1.0.0"]), path, ["CVE-2023-27103"]);
    expect(await inImage(digest)).toEqual(["CVE-2023-27103 pkg:npm/codec@1.0.0"]);
    expect(await inImage("sha256:00")).toEqual([]);
  });

  it("in CycloneDX's examples covers the one component", async () => {
    const databind = "pkg:maven/com.fasterxml.jackson.core/jackson-databind";
    const [bom, vex] = ["bom", "vex"].map((kind) => standard(`cyclonedx/example.${kind}.json`));
    expect(await listSetAside(readJson(bom), vex, ["CVE-2020-25649"])).toEqual([`CVE-2020-25649 ${databind}@2.10.0`]);
    const own = readJson(standard("cyclonedx/valid-vulnerability-1.6.json"));
    expect(await listSetAside(own, null, ["CVE-2018-7489"])).toEqual([`CVE-2018-7489 ${databind}@2.9.4`]);
  });

  const cases = tempFolder();
  execFileSync("tar", ["xzf", standard("cyclonedx/vex-cisa-use-cases.tar.gz"), "-C", cases]);
  const JKL = "urn:uuid:e4c3eedc-4978-470c-ad02-6ffff63738ff";
  it.each([
    ["1/vex-affected", "DEF", "1.0", []],
    ["1/vex-fixed", "DEF", "1.1", ["CVE-2021-44228"]],
    ["1/vex-fixed", "DEF", "1.0", []],
    ["1/vex-not_affected", "ABC", "4.2", ["CVE-2021-44228"]],
    ["1/vex-under_investigation", "GHI", "17.4", []],
    ["2/vex", "ABC", "4.2", ["CVE-2020-11897", "CVE-2020-11898"]],
    ["3/vex", "GHI", "17.4", ["CVE-2020-11897"]],
    ["4/vex", "ABC", "2.5", []],
    ["5/vex", "XYZ", "1.0", []],
    ["6/vex", "ABC", "2.2", ["CVE-2021-44228"]],
    ["6/vex", "ABC", "2.4", []],
    ["6/vex", "ABC", "2.5", ["CVE-2021-44228"]],
    ["6/vex", "ABC", "3.0", []],
    ["7/vex", "JKL", "4.6", []],
    ["7/vex", "JKL", "4.4", ["CVE-2021-44228"]],
    ["8/vex", "JKL", "5.1", ["CVE-2021-44228"]],
    ["8/vex", "JKL", "5.2", ["CVE-2021-44228", "CVE-2021-45105"]],
  ])("in CISA's case %s, for %s %s, sets aside %j", async (file, name, version, expected) => {
    const bom = { ...bomOf({ "bom-ref": `product-${name}`, name, version }), serialNumber: JKL };
    const ids = ["CVE-2021-44228", "CVE-2021-45105", "CVE-2020-11897", "CVE-2020-11898"];
    const found = await listSetAside(bom, join(cases, `VEX/CISA-Use-Cases/Case-${file}.json`), ids, name);
    expect(found).toEqual(expected.map((id) => `${id} ${name} ${version}`));
  });
});
