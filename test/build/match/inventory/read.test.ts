import { gzipSync } from "node:zlib";
import { describe, expect, it } from "vitest";
import { formatLabel, normaliseItem } from "../../../../build/match/inventory/item.js";
import { describeSheet, listNotes } from "../../../../build/match/inventory/notes.js";
import { readInventory } from "../../../../build/match/inventory/read.js";
import { makeZip } from "../../../support/archives.js";

const bytesOf = (data) =>
  data instanceof Uint8Array ? data : Buffer.from(typeof data === "string" ? data : JSON.stringify(data));
const read = (data, options) => readInventory(bytesOf(data), "file", options).map(normaliseItem);
const labels = (data, options) => read(data, options).map(formatLabel);

describe("a CSV inventory", () => {
  const clean = "vendor,product,version\nAcme,Gate,1.10\n";

  it.each([
    ["as written", clean],
    ["gzipped", gzipSync(clean)],
    ["in UTF-16", Buffer.from(`\ufeff${clean}`, "utf16le")],
    ["from a spreadsheet", '\ufeffOur assets;;\r\n;;\r\n Vendor ;PRODUCT;Version\r\nAcme; Gate ;="1.10"\r\n;;\r\n'],
    ["from an asset tool", "Publisher\tDisplayName\tDisplayVersion\tOwner\nAcme\tGate\t'1.10\tIT\n"],
    ["with the version in a CPE", "cpe\ncpe:2.3:a:Acme:Gate:1.10:*:*:*:*:*:*:*\n"],
  ])("reads %s", (_, data) => expect(labels(data)).toEqual(["Acme Gate 1.10"]));

  it("reads tables one below another, and reports a row above the first header", () => {
    const items = read(`Acme,Door,3.1\n${clean}\nhost,vendor,product,version\nfw,Acme,Lock,2.0\n`);
    expect(items.map((item) => [item.place, formatLabel(item), item.problem])).toEqual([
      ["file:1", '"Acme, Door, 3.1"', "it stands above the header; move it below"],
      ["file:3", "Acme Gate 1.10", null],
      ["file:6", "fw: Acme Lock 2.0", null],
    ]);
    expect(() => read(`${clean}vendor,product\nAcme,Lock`)).toThrow("file:3: no column is called version");
  });

  it.each([
    ["3.0,pkg:npm/gate@1.5,", ["its version is 3.0, but its purl says 1.5; correct one"]],
    ["3.0,,cpe:/a:acme:gate:1.5", ["its version is 3.0, but its cpe says 1.5; correct one"]],
    ["9.7,,cpe:/a:acme:gate:9.7:p1", []],
    ["v1.5,pkg:npm/gate@1.5.0,", []],
  ])("says whether the versions in %s differ", (row, problems) => {
    expect(read(`version,purl,cpe\n${row}`).map(({ problem }) => problem)).toEqual([null, ...problems]);
  });

  it("takes name for the owner's label when there is a product or a purl", () => {
    expect(labels("name,product,version,purl\nfw-1,Gate,2,\napp,,1.0.0,pkg:npm/%40acme/ui\n")).toEqual([
      "fw-1: Gate 2",
      "app: pkg:npm/@acme/ui@1.0.0",
    ]);
  });

  it("is not taken for a package list if it has a header", () => {
    expect(labels("product\tversion\nopenssl\t3.0.2\nnginx\t1.24\n")).toEqual(["openssl 3.0.2", "nginx 1.24"]);
  });

  it("keeps a row's other columns", () => {
    expect(read("product,version,Owner,Site\nGate,2,IT,\n")[0].columns).toEqual({ Owner: "IT" });
  });

  it("keeps each row that cannot be read, with its line and the cause", () => {
    const rows = [
      "Acme, Inc.,Gate,1.0,,",
      "Acme,,1.0",
      ",,,npm/left-pad",
      ",,,,cpe:2.3:a:acme",
      `,${"x".repeat(2001)}`,
    ];
    expect(
      read(`vendor,product,version,purl,cpe\n${rows.join("x\n")}`).map(({ place, problem }) => `${place} ${problem}`),
    ).toEqual([
      expect.stringMatching(/^file:2 .*more cells/),
      expect.stringMatching(/^file:3 .*no product/),
      expect.stringMatching(/^file:4 .*not a package URL/),
      expect.stringMatching(/^file:5 .*not a CPE/),
      expect.stringMatching(/^file:6 .*longer than/),
    ]);
  });
});

describe("a sheet's columns", () => {
  it.each([
    ["DeviceName,ApplicationPublisher,ApplicationName,ApplicationVersion,OSVersion,ApplicationShortVersion", ",10.0,1"],
    ["AssetName,SoftwarePublisher,SoftwareName,SoftwareVersion", ""],
    ["DeviceName,SoftwareVendor,SoftwareName,SoftwareVersion,OSPlatform", ",Linux"],
    ["Host,Vendor,Operating System,Version", ""],
    ["Name,Vendor,OS,OS Version", ""],
    ["Host,Vendor,Name,Version,OS,OS Version,Device Name", ",Linux,6.1,other"],
  ])("are found in %s", (header, more) =>
    expect(labels(`${header}\nfw,Acme,Gate,1.10${more}`)).toEqual(["fw: Acme Gate 1.10"]),
  );

  it.each([
    ["Name,Vendor,Operating System,Version\nedge,Acme,GateOS,1.0", /--column product="Operating System"/],
    ["Name,Vendor,Firmware,Version\nedge,Acme,GateOS,1.0", /--column product="Firmware"/],
    ["Name,Vendor,Runs,Version\nfw-01,Acme,GateOS,1.0", /"Name" may hold machines/],
    ["ApplicationName,OSVersion\nGate,10.0", /--column version="HEADING"/],
  ])("are asked for in %j", (text, message) => expect(() => read(text)).toThrow(message));

  it("are told, and those that were not used stay with the row", () => {
    const items = read("Assets\nPublisher,Vendor,Name,Version,OS,Computer\nAcme,,Gate,1.0,Linux,pc");
    expect(listNotes(items).sheets.map(describeSheet)).toEqual([
      'Columns of file:2: vendor from "Vendor" or "Publisher", product from "Name", version from "Version", host from "Computer"',
    ]);
    expect(items[0].columns).toEqual({ OS: "Linux" });
  });
});

describe("a sheet's other rows", () => {
  const remarks = [
    "Total,18,",
    "Total,,18",
    "Total: 18",
    "Exported by Lister 10.2,29.03.2024,",
    "Page 1 of 2",
    "Report version,2.1,",
    "Acme Ltd,IT,29.03.2024",
  ];

  it.each(remarks.slice(0, -1))("are no items below it: %s", (row) => {
    for (const header of ["host,product,version", "product,host,version"]) {
      expect(read(`${header}\nGate,Gate,1.0\n${row}`).map(({ place }) => place)).toEqual(["file:2"]);
    }
  });

  it.each(remarks)("are no items above it: %s", (row) => {
    expect(labels(`${row}\nvendor,product,version\nAcme,Gate,1.0`)).toEqual(["Acme Gate 1.0"]);
  });

  it("are items if they only start like a remark", () => {
    const rows = ["Notes,12", "Total Commander,", "Source Insight,4", "Notes 12,"];
    expect(read(`product,version\n${rows.join("\n")}`)).toHaveLength(rows.length);
  });

  it("get a warning if they have neither product nor version", () => {
    const items = read("host,product,version\nspare,,\nfw,Gate,1.0");
    expect([items.length, listNotes(items).warnings]).toEqual([1, [expect.stringMatching(/^file:2: left out/)]]);
  });

  it.each(["7/2/2001", "2-Jul", "#N/A", "#REF!", "=B2"])(
    "are reported, and judged with no version, for %s",
    (version) => {
      expect(read(`product,version\nGate,${version}`)).toMatchObject([
        { version: null, problem: null },
        { problem: expect.any(String) },
      ]);
    },
  );
});

describe("a sheet with options", () => {
  const columns = { product: "Software / OS", host: "Name" };

  it("takes the named columns in place of the usual ones", () => {
    const [item] = read("Name,Product,Software / OS,Version\nfw,Appliance,Gate,2\n", { columns });
    expect([formatLabel(item), item.columns]).toEqual(["fw: Gate 2", { Product: "Appliance" }]);
  });

  it("is read by the usual headings if it has none of the named ones, but not after a slip", () => {
    expect(labels("host,product,version\nfw,Gate,2\n", { columns })).toEqual(["fw: Gate 2"]);
    const slip = () => read("Product,Softwares / OS,Version\na,b,1\n", { columns: { product: "Software / OS" } });
    expect(slip).toThrow('--column product="Softwares / OS"');
    expect(() => read("a,b", { columns: { prodcut: "a" } })).toThrow(/cannot name "prodcut"/);
  });

  it("is decoded as named, unless it is UTF-8", () => {
    const encoding = "windows-1254";
    for (const data of [Buffer.from("\xdcr\xfcn;S\xfcr\xfcm\nYaz\xfdl\xfdm;1", "latin1"), "Ürün;Sürüm\nYazılım;1"]) {
      expect(labels(data, { encoding })).toEqual(["Yazılım 1"]);
    }
  });
});

describe("a workbook", () => {
  const text = (address, value) => `<c r="${address}" t="inlineStr"><is><t>${value}</t></is></c>`;
  const number = (address, value, style = 0) => `<c r="${address}" s="${style}"><v>${value}</v></c>`;
  const sheet = (rows, rest = "") =>
    `<worksheet><sheetData>${rows.map((row) => `<row>${row}</row>`).join("")}</sheetData>${rest}</worksheet>`;
  const workbook = (sheets, strings = "xl/sharedStrings.xml") =>
    makeZip({
      "xl/workbook.xml": Object.keys(sheets)
        .map((name) => `<sheet name="${name}" r:id="${name}"/>`)
        .join(""),
      "xl/_rels/workbook.xml.rels": Object.keys(sheets)
        .map((name) => `<Relationship Id="${name}" Target="${name}.xml"/>`)
        .join(""),
      [strings]: "<sst><si><r><t>Ga</t></r><r><t>te &amp; Co</t></r><rPh><t>x</t></rPh></si></sst>",
      "xl/styles.xml": '<cellXfs><xf numFmtId="0"/><xf numFmtId="2"/><xf numFmtId="14"/></cellXfs>',
      ...Object.fromEntries(Object.entries(sheets).map(([name, xml]) => [`xl/${name}.xml`, xml])),
    });
  const rows = [
    text("B2", "Host") + text("C2", "Product") + text("D2", "Version"),
    `${text("B4", "fw")}<c r="C4" t="s"><v>0</v></c>${number("D4", "7.0999999999999996")}`,
    text("C5", "Door") + number("D5", 7.1, 1),
    text("C6", "Lock") + number("D6", 36929, 2),
  ];
  const assets = sheet(rows, '<mergeCells><mergeCell ref="B4:B5"/></mergeCells>');

  it("gives its cells as they are shown, by row", () => {
    expect(read(workbook({ Assets: assets })).map((item) => `${item.place} ${formatLabel(item)}`)).toEqual([
      "file:4 fw: Gate & Co 7.1",
      "file:5 fw: Door 7.10",
      "file:6 Lock",
      "file:6 Lock 2001-02-07",
    ]);
  });

  it("reports a version that was saved as a date, and warns of one saved as a number", () => {
    const items = read(workbook({ Assets: assets }));
    expect(items.filter(({ problem }) => problem)).toMatchObject([
      { place: "file:6", problem: expect.stringContaining("the date") },
    ]);
    expect(listNotes(items).warnings).toEqual([expect.stringMatching(/^file:4: the version was saved as a number/)]);
  });

  it("reports a row of formulas with no saved values, but not one whose values are empty", () => {
    const formulas = (row, type, value) =>
      ["C", "D"].map((column) => `<c r="${column}${row}"${type}><f>X1</f>${value}</c>`).join("");
    const more = [formulas(3, "", ""), formulas(4, "", "<v/>"), formulas(5, ' t="str"', "<v></v>")];
    const items = read(workbook({ Assets: sheet([rows[0], ...more]) }));
    expect(items).toMatchObject(
      [3, 4].map((row) => ({ place: `file:${row}`, problem: expect.stringContaining("formula") })),
    );
  });

  it("finds its texts under a name in any case, and is refused without them", () => {
    expect(labels(workbook({ Assets: assets }, "xl/SharedStrings.xml"))[0]).toBe("fw: Gate & Co 7.1");
    expect(() => read(workbook({ Assets: assets }, "xl/other.xml"))).toThrow(/damaged .the text of a cell is missing/);
  });

  it("is refused if few bytes stand for a vast sheet", () => {
    const wide = sheet(Array.from({ length: 5000 }, (_, row) => number(`XFD${row + 1}`, 1)));
    expect(() => read(workbook({ Wide: wide }))).toThrow(/too large once unpacked/);
  });

  it("reports each sheet that is not read", () => {
    const other = sheet([text("A1", "What") + text("B1", "Build"), text("A2", "Gate") + text("B2", "1.2")]);
    const items = read(
      workbook({
        Cover: sheet([
          text("A1", "Our assets"),
          text("A2", "Version") + text("B2", "1.2"),
          text("A3", "As of") + text("B3", "29.03.2024"),
        ]),
        Other: other,
        Assets: assets,
      }),
    );
    expect(listNotes(items).warnings[0]).toMatch(/^file:Cover: left out/);
    expect(items.slice(0, 2)).toMatchObject([
      { place: "file:Other", problem: expect.stringContaining("--column") },
      { place: "file:Assets:4" },
    ]);
    expect(() => read(workbook({ Other: other }))).toThrow(/"What", "Build"/);
    expect(() => read(workbook({ Assets: assets.slice(0, -30) }))).toThrow(/damaged/);
  });
});

describe("an SBOM", () => {
  it("in CycloneDX gives its subject and every nested component", () => {
    const inner = { name: "zip", purl: "pkg:rpm/redhat/zip@3.0-2.el9?epoch=1" };
    const components = [
      { name: "outer", purl: "pkg:npm/outer@1.0.0", components: [inner, { name: 5 }] },
      { name: "Gate", version: "2", supplier: { name: "Acme" } },
      { type: "file", name: "/etc/motd" },
    ];
    const items = read({ bomFormat: "CycloneDX", metadata: { component: { name: "app", version: "1" } }, components });
    expect(items.map(formatLabel)).toEqual([
      "app 1",
      "pkg:npm/outer@1.0.0",
      "pkg:rpm/redhat/zip@1:3.0-2.el9",
      "file:components[0].components[1]",
      "Acme Gate 2",
    ]);
    expect(items[3].problem).toMatch(/^name: /);
  });

  it("in SPDX 2 gives each package by its purl, CPE or name", () => {
    const link = (referenceType, referenceLocator) => ({ externalRefs: [{ referenceType, referenceLocator }] });
    const packages = [
      { name: "a", versionInfo: "1.0", ...link("purl", "pkg:pypi/a") },
      { name: "b", ...link("cpe22Type", "cpe:/a:acme:b:2.0") },
      { name: "c", versionInfo: "NOASSERTION", supplier: "Organization: Acme (x@example.com)" },
    ];
    expect(labels({ spdxVersion: "SPDX-2.3", packages })).toEqual(["pkg:pypi/a@1.0", "acme b 2.0", "Acme c"]);
  });
});

describe("a file that is no inventory", () => {
  it.each([
    ["", /is empty; expected a lock file/],
    ["Dear all,\nplease patch.\n", /no header row; expected/],
    ["name,prodcut,version\na,b,1\n", /file:1: no column is called product \(is "prodcut"/],
    ["Name,Software / OS,Version\nfw,Gate,1\n", /--column product="Software \/ OS"/],
    ["vendor,product,verison\na,b,1\n", /no column is called version/],
    ["vendor,product,version\n", /lists nothing/],
    ['<?xml version="1.0"?><bom/>', /XML/],
    ["PK\x03\x04", /workbook is damaged/],
    [makeZip({ "a.txt": "a" }), /no .xlsx workbook/],
    [Buffer.from([0xd0, 0xcf, 0x11, 0xe0]), /save it as .xlsx/],
    [Buffer.from("product,version\nYaz\xfdl\xfdm,1", "latin1"), /file:2: .*--encoding windows-1254/],
    ["Asset;Software / OS;Build\nfw;Gate;1", /headings are "Asset", "Software \/ OS", "Build"; .*--column product=/],
    ["SPDXVersion: SPDX-2.2\n", /SPDX tag-value.*: syft convert file -o cyclonedx-json/],
    [{ _meta: {}, default: {} }, /lists nothing to match/],
    ['{"bomFormat": "Cyc', /not valid JSON/],
    [{ name: "my-package" }, /no SBOM/],
    [{ bomFormat: "CycloneDX", components: [] }, /lists nothing/],
    [{ "@graph": [] }, /SPDX 3, which is not supported/],
    [gzipSync("product,version\na,1\n").subarray(0, 20), /gzip data is damaged/],
  ])("is refused with the cause (%#)", (data, message) => expect(() => read(data)).toThrow(message));
});
