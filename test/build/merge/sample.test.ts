import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { mergeVulnerability } from "../../../build/merge/vulnerability.js";
import { cveSchema } from "../../../build/records/schemas.js";
import { loadFeed } from "../../support/content.js";
import { tempFolder } from "../../support/folders.js";

const folder = tempFolder();
cpSync("content", join(folder, "content"), { recursive: true, filter: (path) => !path.endsWith("imported") });
const { records, cveExtras, warnings } = loadFeed(folder);
const cves = [...cveExtras].map(([id, extras]) => mergeVulnerability({ id, imported: {}, ...extras }));

it("loads with no warning, and has records of every type that a curator writes", () => {
  expect(warnings).toEqual([]);
  expect(Object.values(records).map((list) => list.length)).toEqual([4, 5, 10, 4, 6, 0]);
});

it("holds every vulnerability that it links to, each scored and with readable ranges", () => {
  expect(cves).toHaveLength(25);
  for (const cve of cves) {
    expect(cveSchema.parse(cve).severity).not.toBe("UNKNOWN");
    expect(cve.affected.every(({ ranges }) => ranges.length > 0)).toBe(true);
  }
  expect(records.news.flatMap((item) => item.cves).filter((id) => !cveExtras.has(id))).toEqual([]);
});

it("names no real victim, notice or article", () => {
  const hosts = [
    ...records.incident.map(({ domain }) => domain),
    ...[...records.breach, ...records.news].map(({ url }) => new URL(url).host),
  ];
  expect(hosts.filter((host) => !host.endsWith(".example"))).toEqual([]);
});

it("shows each claim status, and a related notice", () => {
  expect(new Set(records.incident.map(({ claim_status }) => claim_status)).size).toBe(3);
  expect(records.incident.find(({ victim }) => victim === "Örnek Tekstil A.Ş.").related_breaches).toEqual([
    "ornek-tekstil-2024",
  ]);
});
