import { describe, expect, it } from "vitest";
import { formatLabel, normaliseItem } from "../../../../build/match/inventory/item.js";
import { listNotes } from "../../../../build/match/inventory/notes.js";
import { readInventory } from "../../../../build/match/inventory/read.js";

/** As Windows PowerShell's `>` saves it. */
const read = (lines) => readInventory(Buffer.from(`\ufeff${lines.join("\r\n")}\r\n`, "utf16le"), "list.txt");
const labels = (lines) =>
  read(lines)
    .map(normaliseItem)
    .map((item) => (item.problem ? `! ${item.place}` : formatLabel(item)));

const HEADER = ["Name            Id           Version  Available Source", "-".repeat(54)];
const GATE = "Acme Gate       Acme.Gate    1.2.3    1.3       winget";

describe("the output of winget", () => {
  it.each([
    ["full cells", "Acme Gate Agent ARP\\A B\\Gate 10.2.3.4 10.3      winget", "Acme Gate Agent 10.2.3.4"],
    ["a version with a space", "Gate            Gate         8 SP1", "Gate 8 SP1"],
    ["an unknown version", "Gate            Gate         Unknown", "Gate"],
    ["a bound for a version", "Gate            Gate         < 1.3    1.3       winget", "Gate"],
    ["a cut version", "Gate            Gate         10.2.30… 11        winget", "Gate"],
    ["wide characters", "微信 开发者工具 Acme.Tools   3.9", "微信 开发者工具 3.9"],
    ["wide characters that were padded as narrow", "微信              Acme.Chat    3.9", "微信 3.9"],
    ["a garbled ellipsis", "Acme Gate ServΓÇª Acme.GateSeΓÇª 1.2", "Acme Gate Serv… 1.2"],
    ["garbled letters", "S├⌐curit├⌐ Acme 2 Acme.Safe    1.2      1.3", "S├⌐curit├⌐ Acme 2 1.2"],
    ["a row out of line", "Acme Gate Acme.Gate 1.2.3", "! list.txt:3"],
    ["rows that winget left out", "<additional entries truncated due to result limit>", "! list.txt:3"],
  ])("is read with %s", (_, row, label) => expect(labels([...HEADER, row])).toEqual([label]));

  it.each([
    [
      "a spinner and progress",
      ["   - \r   \\ \r", "  ██████▒▒▒  1024 KB / 2.1 MB", `\b-\b\\\b ${HEADER[0]}`, HEADER[1]],
    ],
    ["a prompt", ["PS C:\\> winget list", ...HEADER]],
    ["coloured headings", HEADER.map((line) => `\x1b[32;1m${line}\x1b[0m`)],
    ["German", ["Name            ID           Version  Verfügbar Quelle", HEADER[1]]],
    ["Japanese", ["名前            ID           バージョン 利用可能", HEADER[1]]],
    ["Korean", ["이름            장치 ID      버전     사용 가능 원본", HEADER[1]]],
    ["PowerShell's rules", ["", HEADER[0], "----            --           -------  --------- ------"]],
  ])("is read below %s", (_, top) => {
    expect(labels([...top, GATE, "1 upgrades available.", "PS C:\\>"])).toEqual(["Acme Gate 1.2.3"]);
  });

  it("is read by each table's own header", () => {
    const second = ["These need explicit targeting:", "Name Id Version", "---------------", "Door D  2.0"];
    expect(labels([...HEADER, GATE, ...second])).toEqual(["Acme Gate 1.2.3", "Door 2.0"]);
  });

  it("warns of names that are cut", () => {
    const { warnings } = listNotes(read([...HEADER, "Acme Gate Serv… Acme.Gate    1.2"]));
    expect(warnings).toEqual([expect.stringMatching(/cut short.*Export-Csv/)]);
  });
});

it.each([
  [
    "PowerShell",
    "#TYPE Selected.System.Management.Automation.PSCustomObject",
    '"DisplayName","DisplayVersion","Publisher","PSComputerName"',
    '"Gate","1.2","Acme","pc"',
    "pc: Acme Gate 1.2",
  ],
  [
    "Get-WinGetPackage",
    "#TYPE Microsoft.WinGet.Client.Engine.PSObjects.PSInstalledCatalogPackage",
    "InstalledVersion,Name,Id,IsUpdateAvailable,Source,AvailableVersions",
    "1.2,Gate,Acme.Gate,False,winget,System.String[]",
    "Gate 1.2",
  ],
  [
    "Intune's totals",
    "",
    "ApplicationId,ApplicationName,ApplicationPublisher,ApplicationShortVersion,ApplicationVersion,DeviceCount,Platform",
    "7,Gate,Acme,,1.2,3,Windows",
    "Acme Gate 1.2",
  ],
  [
    "Intune",
    "",
    "ApplicationName,ApplicationPublisher,ApplicationShortVersion,ApplicationVersion,DeviceName,OSDescription,OSVersion,UserName",
    "Gate,Acme,,1.2,pc,Windows,10.0,u",
    "pc: Acme Gate 1.2",
  ],
  [
    "Defender",
    "",
    "DeviceId,DeviceName,OSPlatform,SoftwareName,SoftwareVendor,SoftwareVersion",
    "7,pc,Windows10,gate,acme,1.2",
    "pc: acme gate 1.2",
  ],
  [
    "Lansweeper",
    "",
    "AssetID,AssetUnique,Domain,software,version,publisher,icon",
    "7,pc,corp,Gate,1.2,Acme,a.png",
    "pc: Acme Gate 1.2",
  ],
  ["Lansweeper's totals", "", "Software,Version,Publisher,Total", "Gate,1.2,Acme,3", "Acme Gate 1.2"],
  [
    "osquery's programs",
    "",
    "name,version,install_location,language,publisher,package_family_name",
    "Gate,1.2,C:\\G,1033,Acme,",
    "Acme Gate 1.2",
  ],
  [
    "osquery's apps",
    "",
    "name,path,bundle_name,bundle_short_version,bundle_version,display_name",
    "Gate.app,/Applications/Gate.app,Gate,1.2,4567,",
    "Gate 1.2",
  ],
])("reads the headings of %s", (_, title, header, row, label) => expect(labels([title, header, row])).toEqual([label]));

it.each(["product,version\nGate,1.2", "version,product\n1.2,Gate"])(
  "leaves out Markdown's fences around %j",
  (table) => {
    expect(labels(["```csv", table, "```"])).toEqual(["Gate 1.2"]);
  },
);
