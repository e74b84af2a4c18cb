import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Random } from "./random.js";

const COUNT = 5000;
const PRODUCTS: [string, string][] = [
  ["Fortinet", "FortiOS"],
  ["Microsoft", "Windows 10"],
  ["Linux", "Linux"],
  ["Google", "Chrome"],
  ["Apache", "Tomcat"],
];
const FLAWS = [
  "buffer overflow",
  "heap overflow",
  "SQL injection",
  "cross-site scripting (XSS)",
  "use after free",
  "deserialization",
  "path traversal",
  "CSRF",
];
const IMPACTS = [
  "remote code execution",
  "denial of service",
  "privilege escalation",
  "authentication bypass",
  "information disclosure",
];

/** Writes made-up NVD records, for a run without real data. Gives the file's path. */
export function writeMadeUpRecords(folder: string): string {
  const random = new Random(1);
  const vocabulary = Array.from({ length: 3000 }, () => random.word());
  const ids = Array.from({ length: COUNT }, (_, index) => `CVE-2020-${10_000 + index}`);
  const vulnerabilities = ids.map((id) => ({ cve: makeRecord(id, random, vocabulary) }));
  const path = join(folder, "made-up.json");
  writeFileSync(path, JSON.stringify({ format: "NVD_CVE", version: "2.0", vulnerabilities }));
  return path;
}

function makeRecord(id: string, random: Random, vocabulary: readonly string[]): object {
  const [vendor, product] = random.below(4) === 0 ? random.pick(PRODUCTS) : [random.pick(vocabulary), random.word()];
  const filler = Array.from({ length: 30 }, () => random.pick(vocabulary)).join(" ");
  const description = `A ${random.pick(FLAWS)} in ${vendor} ${product} allows ${random.pick(IMPACTS)} through ${filler}.`;
  const published = new Date(Date.UTC(2020 + random.below(5), random.below(12), 1 + random.below(28))).toISOString();
  const criteria = `cpe:2.3:a:${vendor}:${product}:*:*:*:*:*:*:*:*`.toLowerCase().replaceAll(" ", "_");
  const cpeMatch = [{ vulnerable: true, criteria, versionEndExcluding: `${1 + random.below(9)}.1` }];
  const cvssData = { version: "3.1", baseScore: (10 + random.below(91)) / 10 };
  return {
    id,
    published,
    lastModified: published,
    vulnStatus: "Analyzed",
    descriptions: [{ lang: "en", value: description }],
    configurations: [{ nodes: [{ operator: "OR", cpeMatch }] }],
    metrics: { cvssMetricV31: [{ source: "nvd@nist.gov", type: "Primary", cvssData }] },
    references: [1, 2, 3].map(() => ({ url: `https://${random.word()}.example/advisories/${id}` })),
  };
}
