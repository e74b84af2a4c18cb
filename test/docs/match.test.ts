import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { DOUBTS } from "../../build/match/finding.js";
import { mustRun } from "../support/cli-in-process.js";
import { makeFeed } from "../support/feed.js";
import { writeFiles } from "../support/folders.js";
import { makeEntry } from "../support/match.js";
import { cve } from "../support/records.js";

const PAGE = readFileSync("docs/match.md", "utf8");
const findBlock = (language) => new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, "s").exec(PAGE)[1];
const listMissing = (names, text) => names.filter((name) => !text.includes(`\`${name}\``));

it("has a sheet and an ignore file that work, and names every field of their report", async () => {
  const { folder } = await makeFeed({
    cve: [
      cve("CVE-2024-21762", { affected: [makeEntry("Fortinet / FortiOS", "<7.2.7")] }),
      cve("CVE-2024-1000", { affected: [makeEntry("Apache / HTTP Server", "<2.4.60")] }),
    ],
  });
  const accepted = findBlock("yaml").replace(/until: \d{4}/, "until: 2999");
  writeFiles(folder, { "inventory.csv": findBlock("csv"), "accepted.yaml": accepted });
  const report = JSON.parse(await mustRun(folder, ["match", "inventory.csv", "--ignore", "accepted.yaml", "--json"]));
  expect([report.findings, report.suppressed]).toMatchObject([[{ id: "CVE-2024-1000" }], [{ id: "CVE-2024-21762" }]]);

  const parts = [report, report.release, report.plan[0], report.suppressed[0], report.recognised[0], report.sheets[0]];
  expect(listMissing(parts.flatMap(Object.keys), PAGE.split("\n### JSON\n")[1])).toEqual([]);
});

it("explains every doubt", () => {
  expect(listMissing(Object.keys(DOUBTS), readFileSync("docs/verdicts.md", "utf8"))).toEqual([]);
});
