import { beforeAll, expect, it } from "vitest";
import { matchInventory } from "../../build/feed/match.js";
import { WHOLE_FEED } from "../support/imported.js";

const MICROSOFT = "Microsoft Corporation";
const VERDICTS = [
  [MICROSOFT, "Microsoft ASP.NET Core 6.0.16 - Shared Framework (x64)", "6.0.16.23174", "CVE-2024-21386", "affected"],
  [MICROSOFT, "Microsoft .NET Runtime - 6.0.16 (x64)", "48.67.58427", "CVE-2024-38095", "affected"],
  [MICROSOFT, "Microsoft .NET SDK 7.0.302 (x64)", "7.3.223.22005", "CVE-2024-21409", "affected"],
  [MICROSOFT, "Microsoft .NET SDK 7.0.302 (x64)", "7.3.223.22005", "CVE-2023-38180", "unknown"],
  ["Siemens", "SIMATIC WinCC", "V8.0 Update 6", "CVE-2024-35783", "clear"],
  // Beside "V7.2 and earlier", the advisory lists every version of "V7.3 and newer".
  ["Siemens", "SIMATIC WinCC", "V8.0 Update 6", "CVE-2019-10922", "unknown"],
  ["Siemens", "SIMATIC WinCC", "V7.3", "CVE-2019-10922", "affected"],
  ["Siemens", "SIMATIC WinCC", "V7.2", "CVE-2019-10922", "affected"],
  ["Sophos", "Sophos Firewall", "SFOS 20.0.2 MR-2-Build378", "CVE-2024-12728", "affected"],
  ["Sophos", "Sophos Firewall", "20.0.3", "CVE-2024-12728", "clear"],
  ["Progress", "MOVEit Transfer", "15.0.0.34", "CVE-2023-34362", "affected"],
  ["Progress", "MOVEit Transfer", "15.0.2.49", "CVE-2023-34362", "clear"],
];
const OFFICE = { vendor: "Microsoft", product: "Office LTSC Professional Plus 2021", version: "16.0.14334.20570" };

let report = null;
const findingsOf = (row) => report.findings.filter(({ item }) => item.startsWith(`${row}: `));

beforeAll(async () => {
  const items = VERDICTS.map(([vendor, product, version], at) => ({ name: `row${at}`, vendor, product, version }));
  report = await matchInventory([...items, { name: "office", ...OFFICE }], { folder: WHOLE_FEED.folder });
});

it("recognises them all", () => expect(report.unrecognised).toEqual([]));

it.each(VERDICTS.map((row, at) => [...row.slice(1), at]))("%s %s and %s: %s", (_, __, id, expected, at) => {
  expect(findingsOf(`row${at}`).find((finding) => finding.id === id)?.verdict ?? "clear").toBe(expected);
});

it("holds no other platform's range against Office", () => {
  const affected = findingsOf("office").filter(({ verdict }) => verdict === "affected");
  expect(findingsOf("office")).not.toEqual([]);
  expect(affected).toEqual([]);
});
