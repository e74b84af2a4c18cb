import { beforeAll, expect, it } from "vitest";
import { makeEntry, makeMatcher } from "../../../support/match.js";

const one = (name, range = "<9.0", fields = {}) => ({ entries: [makeEntry(name, range, fields)] });
const GO_MODULE = {
  vendor: null,
  purl: "pkg:golang/example.com/ash/ferry",
  ranges: [{ min: null, min_inclusive: false, max: null, max_inclusive: false, scheme: "go" }],
};

let match = null;
beforeAll(async () => {
  match = await makeMatcher([
    ...["Ash / Stencil", "Elm / Stencil", "getquill / Quill", "Anyware / Quill", "Fir / Lantern"].map((name) =>
      one(name),
    ),
    ...["Ash / K 3", "Elm / Relay y=J,K", "zq / zq", "seeker_project / seeker"].map((name) => one(name)),
    ...["A1", "B1", "C1", "D1", "E1"].map((product) => one(`Pear / ${product}`)),
    one("Adobe / Acrobat Reader"),
    one("Ash / Drift", "<1.0"),
    { ...one("Elm / Drift", null), kev: true },
    one(" / ferry", "*", GO_MODULE),
    one("Birch / Frame", "3.5.0 || 4.5.2"),
    one("Birch / Frame", ">=4.7.0 <4.7.04614.08"),
  ]);
});

it.each([
  [null, "Stencil", ["same_name", "same_name"]],
  ["Ash", "Stencil", ["affected"]],
  [null, "Lantern", ["affected"]],
  [null, "Quill", ["affected", "affected"]],
  [null, "K", []],
  [null, "ZQ", ["affected"]],
  [null, "ZQ Lite", ["same_name"]],
  ["Pear", "Seeker", ["same_name"]],
  ["Jo Author", "Seeker", ["affected"]],
  ["Adobe", "Adobe Reader 8", ["affected"]],
  ["Adobe", "Dictionaries for Adobe Reader 8", []],
  [null, "ferry", ["other_release"]],
])("%s's %s gives %j", (vendor, product, verdicts) => {
  const { findings } = match({ vendor, product, version: "8.1" });
  expect(findings.map(({ doubt, verdict }) => doubt ?? verdict)).toEqual(verdicts);
});

it("an exploited flaw of a namesake, with no versions, is a doubt that earns no row in the plan", () => {
  const { findings, plan } = match({ product: "Drift", version: "8.1" });
  expect(findings).toMatchObject([{ doubt: "same_name", kev: true, reason: expect.stringContaining("Elm / Drift") }]);
  expect(plan).toEqual([]);
});

it("the plan does not offer the number of a later line's file as an upgrade", () => {
  const { plan } = match({ vendor: "Birch", product: "Frame", version: "3.5.0" });
  expect(plan).toMatchObject([{ upgrade_to: null, upgrade_after: "4.5.2" }]);
});
