import { expect, it } from "vitest";
import { describeRecord } from "../../../build/index/write/describe.js";
import { cve } from "../../support/records.js";

it.each([
  [{ gangs: ["akira"], kev_details: { ransomware: false } }, true],
  [{ gangs: [], kev_details: { ransomware: true } }, true],
  [{ gangs: [], kev_details: null }, false],
])("indexes %j as ransomware:%s", (fields, isUsed) => {
  const { facets } = describeRecord("cve", cve("CVE-2024-0001", fields));
  expect(facets.ransomware).toBe(isUsed);
});
