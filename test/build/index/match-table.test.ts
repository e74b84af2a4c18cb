import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Catalogue } from "../../../build/catalogue/catalogue.js";
import { ALL_KEYS } from "../../../build/index/format.js";
import { encodeKeys, KeyPage } from "../../../build/index/match-pages.js";
import { nearKey } from "../../../build/index/name-keys.js";
import { finish, finishAsync } from "../../../build/index/work.js";
import { findCandidates } from "../../../build/match/candidates.js";
import { MATCH_TABLES } from "../../../build/match/entries.js";
import { formatStatement, readStatement } from "../../../build/match/entry-lines.js";
import { listFindings, matchCatalogue } from "../../../build/match/matches.js";
import { silent } from "../../../build/progress.js";
import { makeIndexInMemory } from "../../../build/release/write/index-files.js";
import { unpackInBrowser } from "../../../build/transfer/hosted/unpack.js";
import { ALIASES, makeCatalogue } from "../../support/catalogue.js";
import { history, ITEMS, replay } from "../../support/index-history.js";
import { makeLog } from "../../support/log.js";
import { makeEntry, makeItem, makeMatcher, makeRecords, matchNow } from "../../support/match.js";
import { advisory } from "../../support/records.js";

const text = fc.string({ unit: fc.constantFrom("a", "b", "@", "/", "\t", "\n", '"', "𝒳", "𝒴"), maxLength: 5 });

/** The leaves that `match` downloads of one segment, in bytes. */
function measure({ files }, segment) {
  return finish(segment.listFiles(MATCH_TABLES)).reduce((sum, { digest }) => sum + files.get(digest).packed.length, 0);
}

it("gives a browser, from its own files alone, what a folder finds, through any history", async () => {
  let findings = 0;
  const property = fc.asyncProperty(history, async (releases) => {
    const { index, files } = await makeIndexInMemory(replay(releases).at(-1), undefined, silent);
    const own = index.segments.flatMap((segment) => finish(segment.listFiles(MATCH_TABLES)));
    const taken = new Map(own.map(({ digest }) => [digest, files.get(digest).packed]));
    const inBrowser = new Catalogue(
      index.withFiles((file) => unpackInBrowser(taken.get(file.digest), file)),
      ALIASES,
    );
    const settings = { withUnattributed: false };
    const local = listFindings(matchNow(new Catalogue(index, ALIASES), ITEMS, settings));
    expect(listFindings(await finishAsync(matchCatalogue(inBrowser, ITEMS, settings)))).toEqual(local);
    findings += local.findings.length;
  });
  await fc.assert(property, { seed: 26, numRuns: 8 });
  expect(findings).toBeGreaterThan(30);
});

it("reads back any keys", () => {
  const property = fc.property(fc.uniqueArray(text), fc.array(fc.nat(2 ** 30)), (keys, numbers) => {
    const rows = keys.sort().map((key, index) => ({ key, value: Int32Array.from(numbers.slice(index)) }));
    const page = new KeyPage(Buffer.from(encodeKeys(rows)));
    expect(page.within(ALL_KEYS)).toEqual(rows);
    expect(page.holding("ab")).toEqual(rows.filter(({ key }) => key.includes("ab")));
  });
  fc.assert(property, { seed: 26 });
});

it("reads back any statement", () => {
  const maybe = fc.option(text);
  const [flag, scheme] = [fc.boolean(), fc.constant("general")];
  const plain = { noNullPrototype: true };
  const range = fc.record({ min: maybe, min_inclusive: flag, max: maybe, max_inclusive: flag, scheme }, plain);
  const fields = { vendor: maybe, product: maybe, purl: maybe, versionRange: maybe, source: text };
  const entry = fc.record({ ...fields, ranges: fc.array(range), fixed_in: fc.array(text), cpes: fc.constant([]) });
  const property = fc.property(entry, text, (entry, description) => {
    const stored = JSON.parse(formatStatement({ entry, description }));
    expect(readStatement(stored, entry)).toEqual({ entry, description });
  });
  fc.assert(property, { seed: 26 });
});

it("has no half of a character in a key, which a root could not hold", () => {
  for (const way of ["start", "end"]) expect(nearKey("product", way, `a${"𠮷".repeat(20)}b`).isWellFormed()).toBe(true);
});

describe("malware reports", () => {
  const name = (n) => `${n % 2 ? "@scope/" : ""}kit-${(n * 2_654_435_761).toString(36)}`;
  const purl = (n) => `pkg:npm/${name(n).replace("@", "%40")}`;
  const report = (n, id = `MAL-2025-${1000 + n}`) =>
    advisory(id, {
      title: `Malicious code in ${name(n)} (npm)`,
      cves: [],
      affected: [makeEntry("x / x", "*", { vendor: null, product: name(n), purl: purl(n), source: "osv" })],
    });

  it("cost little more than their names, and read back whole", async () => {
    const reports = Array.from({ length: 500 }, (_, n) => report(n));
    const made = await makeIndexInMemory(makeLog({ advisory: reports }), undefined, silent);
    expect(measure(made, made.index.base) / reports.length).toBeLessThan(45);
    const { findings } = listFindings(matchNow(new Catalogue(made.index, ALIASES), [{ purl: `${purl(7)}@1.0.0` }]));
    expect(findings).toMatchObject([{ id: "MAL-2025-1007", title: reports[7].title }]);
    expect(findings[0].reason).toContain(purl(7));
  });

  it("mark a flaw as malicious, also where another advisory gives their id as an alias", async () => {
    const others = [report(1, "GHSA-aaaa"), { ...report(2, "GHSA-bbbb"), aliases: ["MAL-2025-2"] }];
    const catalogue = await makeCatalogue({ advisory: [report(0), ...others] });
    const all = [0, 1, 2].map((n) => ({ names: [], namesakes: [], excluded: null, packages: [`npm/${name(n)}`] }));
    const found = [...finish(findCandidates(catalogue, all)).values()];
    expect(found.map(([{ flaw }]) => flaw.facts.malicious)).toEqual([true, false, true]);
  });
});

it("makes a second release cost only what changed", async () => {
  const flaws = Array.from({ length: 400 }, (_, n) => ({ entries: [makeEntry(`Acme / Gate${n}x`, `<2.${n}`)] }));
  const previous = makeLog({ cve: makeRecords(flaws) });
  const changed = makeRecords(flaws.with(3, { entries: [makeEntry("Acme / Hub", "<3")] }));
  const before = await makeIndexInMemory(previous, undefined, silent);
  const after = await makeIndexInMemory(makeLog({ cve: changed }, { previous, keepBase: true }), undefined, silent);
  expect(after.index.base.digest).toBe(before.index.base.digest);
  expect(measure(after, after.index.recent)).toBeLessThan(measure(after, after.index.base) / 10);
  const items = ["Gate3x", "Hub"].map((product) => makeItem(`Acme / ${product}`, "2.0"));
  const { findings } = listFindings(matchNow(new Catalogue(after.index, ALIASES), items));
  expect(findings).toMatchObject([{ item: "Acme Hub 2.0", id: "CVE-2024-1003" }]);
});

describe("flaws that make the same statement", () => {
  const stating = (range, fields, source = "cna") => ({
    entries: [makeEntry("Acme / Gate", range, { source })],
    ...fields,
  });
  const judge = async (flaws, version) => {
    const { findings } = (await makeMatcher(flaws))(makeItem("Acme / Gate", version));
    return Object.fromEntries(findings.map(({ id, doubt }) => [id, doubt ?? "affected"]));
  };

  it("are each judged by their own dates", async () => {
    const open = ["2011-01-01", "2024-01-01", "2012-01-01"].map((date) => stating("*", { date }, "nvd"));
    expect(await judge([...open, stating("<3.1.5", { date: "2023-06-01" })], "3.1.9")).toEqual({
      "CVE-2011-1000": "no_range",
      "CVE-2024-1001": "affected",
      "CVE-2012-1002": "no_range",
    });
  });

  it("are each judged by their own texts", async () => {
    const texts = ["A flaw.", "A flaw before 2.1.0 and 3.x before 3.0.4.", "Another flaw."];
    const flaws = texts.map((description) => stating("<2.1.0", { description }));
    expect(await judge(flaws, "3.0.1")).toEqual({ "CVE-2024-1001": "text_disagrees" });
  });
});
