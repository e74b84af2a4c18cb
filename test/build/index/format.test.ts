import { beforeAll, describe, expect, it } from "vitest";
import { Budget } from "../../../build/catalogue/text-search.js";
import { INDEX_FORMAT, numberKey } from "../../../build/index/format.js";
import { finish } from "../../../build/index/work.js";
import { ask, askIds, makeCatalogue } from "../../support/catalogue.js";
import { makeEntry } from "../../support/match.js";
import { cve } from "../../support/records.js";
import { SERVED_RECORDS } from "../../support/served-records.js";
import { slowSearch } from "../../support/slow-search.js";

// A mirror must make the publisher's very bytes. If this fails after a change to the tokenizer, the name rules, what
// the matching table holds or FlexSearch, raise INDEX_FORMAT and put the new digest here.
it("gives the same records the same root, under every version of Node", async () => {
  const varied = cve("CVE-2024-4000", {
    title: "C++ and .NET in 7-Zip™: ﬁle Straße ΣΊΣΥΦΟΣ Ёж 漏洞 한국어 ١٢٣",
    description: "Fixed in 2.4.1 and 3.0.2. Older versions may also be affected.",
    affected: [makeEntry("The Ács Group, Inc. / Gate Software and Hub (GSH) 2019", ">=2.0 <2.4.1")],
  });
  const { index } = await makeCatalogue({ ...SERVED_RECORDS, cve: [...SERVED_RECORDS.cve, varied] });
  expect([INDEX_FORMAT, index.digest]).toEqual([2, "e15ffd4b98b9fb9edc2637676e359d0040e6a6145e1227174ca560536f9c3cee"]);
});

it("has keys that sort as their numbers do", () => {
  const keys = [-Infinity, -8e13, -1, -0.5, 0, 1e-9, 0.5, 10, 1.7e12, Infinity].map(numberKey);
  expect(keys.toSorted()).toEqual(keys);
  expect(numberKey(-0)).toBe(numberKey(0));
});

it("keeps a small root beside words of a megabyte, and tells apart long words that start alike", async () => {
  const stem = "a".repeat(300);
  const word = (n) => `${stem}${n + 1000}`;
  const records = Array.from({ length: 200 }, (_, n) =>
    cve(`CVE-2024-${1000 + n}`, { description: n < 10 ? `${word(n)} b${n}${"c".repeat(1_000_000)}` : word(n) }),
  );
  const catalogue = await makeCatalogue({ cve: records });
  expect(JSON.stringify(catalogue.index.base.root).length).toBeLessThan(50_000);
  for (const [n, { id }] of records.entries()) expect(askIds(catalogue, { q: word(n) })).toEqual([id]);
  expect(ask(catalogue, { q: `${stem}*` }).total).toBe(200);
  expect(ask(catalogue, { q: "b3c*" }).total).toBe(1);
});

describe("tables of many leaves", () => {
  const day = (n) => new Date(Date.UTC(2020, 0, 1 + n)).toISOString();
  const make = (n) =>
    cve(`CVE-2020-${10_000 + n}`, {
      published_at: n % 97 === 0 ? null : day(n % 1500),
      description: `common w${n % 700} ${n % 3 === 0 ? "heap overflow" : "overflow heap"} ${"to to ".repeat(2)}${n % 50 === 0 ? "rare" : ""}`,
      epss: n % 11 === 0 ? null : { score: (((n * 7919) % 1000) / 1000).toFixed(3), percentile: null, date: null },
    });
  const records = Array.from({ length: 9500 }, (_, n) => make(n));
  let catalogue = null;
  beforeAll(async () => {
    catalogue = await makeCatalogue({ cve: records });
  });

  const has = (text) => (record) => record.description.includes(text);
  it.each([
    ["common", () => true],
    ["rare", has("rare")],
    ["w69*", has(" w69")],
    ['"heap overflow"', has("heap overflow")],
    ['"heap to to"', has("heap to")],
    ['"common w1"*', has(" w1")],
    ["epss:0.25..0.75", ({ epss }) => epss?.score >= 0.25 && epss?.score <= 0.75],
    ["published:2021-02..2023", ({ published_at: time }) => time >= "2021-02" && time < "2024"],
    ["published<2019", () => false],
  ])("answer %s as the slow search does, in each order and on the last page", (q, test) => {
    for (const sort of ["published", "epss"]) {
      const expected = slowSearch(records, test, sort);
      const last = Math.max(1, Math.ceil(expected.length / 50));
      expect(ask(catalogue, { q }).total).toBe(expected.length);
      for (const page of [1, last])
        expect(askIds(catalogue, { q, sort, page })).toEqual(expected.slice(50 * (page - 1), 50 * page));
    }
  });

  it("refuse words that need more of the index than the budget, cached or not", () => {
    const query = { tokens: ["to", "to"].map((word) => ({ word, joint: 0 })), prefix: false, field: null };
    const find = (bytes) => finish(catalogue.collections.cve.text.find(query, new Budget(bytes))).count();
    expect(find(1_000_000)).toBe(records.length);
    expect(() => find(100_000)).toThrow(/too costly/);
  });
});
