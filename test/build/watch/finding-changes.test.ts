import { expect, it } from "vitest";
import { compareFinding } from "../../../build/watch/finding-changes.js";

const FINDING = { id: "CVE-2024-0001", reason: "in range", severity: "HIGH", fixed_in: null, kev: false };

it.each([
  [{ verdict: "unknown" }, { ransomware: true }, "now_exploited", /^Ransomware is now/],
  [{ verdict: "unknown", kev: true }, { ransomware: true }, "now_exploited", /^Ransomware is now/],
  [{ verdict: "affected", kev: true }, { ransomware: true }, "now_exploited", /^Ransomware is now/],
  [{ verdict: "unknown" }, { malicious: true }, "new_finding", /^It is now known to be malware/],
])("tells what a baseline counts as new: %j gains %j", (known, gained, kind, summary) => {
  const [before, now] = [
    { ...FINDING, ...known },
    { ...FINDING, ...known, ...gained },
  ];
  expect(compareFinding(before, now)).toMatchObject([{ kind, summary: expect.stringMatching(summary) }]);
  expect(compareFinding(now, now)).toEqual([]);
});
