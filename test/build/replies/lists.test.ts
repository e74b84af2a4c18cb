import { beforeAll, describe, expect, it } from "vitest";
import { finish } from "../../../build/index/work.js";
import { listReply } from "../../../build/replies/lists.js";
import { ROUTES } from "../../../build/replies/routes.js";
import { LIST_DATA } from "../../../build/replies/schemas.js";
import { LIST_NAMES } from "../../../build/trust/release.js";
import {
  ALIASES,
  ask,
  askIds,
  catchFailure,
  makeCatalogue,
  NOW,
  openCatalogue,
  readData,
} from "../../support/catalogue.js";
import { makeLog } from "../../support/log.js";
import { advisory, affected, breach, cve, gang, incident, lifecycle, news } from "../../support/records.js";

const at = (time) => ({ published_at: time === null ? null : new Date(`${time}Z`).toISOString() });
const score = (value) => ({ cvss: { score: value, version: "3.1", vector: null, source: null } });

const RECORDS = {
  cve: [
    cve("CVE-2023-0001", { ...at("2023-06-02T00:00"), severity: "HIGH", ...score(7.5), kev: true }),
    cve("CVE-2024-0002", { ...at("2024-11-21T08:00"), severity: "CRITICAL", ...score(9.8), exploit: true }),
    cve("CVE-2024-0003", { ...at("2024-11-21T08:00:01"), affected: [affected("Acme", "Anvil")] }),
    cve("CVE-2024-0004", { ...at(null), severity: "LOW", ...score(2), affected: [affected("acme", "anvil")] }),
    cve("CVE-2024-0005", { status: "rejected", affected: [affected("Acme", "Anvil"), affected("Acme", "Gone")] }),
    cve("CVE-2024-0006", { ...at("2020-01-01T00:00"), affected: [affected("Birch Inc.", "Bolt Cutter")] }),
  ],
  advisory: [
    advisory("ADV-1", { title: "Anvil update", cves: ["CVE-2024-0003"], affected: [affected("Acme", "Anvil")] }),
    advisory("ADV-2", { title: "Anvil mistake", status: "withdrawn" }),
  ],
  news: [news("n1", { title: "Anvil exploited", cves: ["CVE-2024-0003"] }), news("n2", { title: "Quiet week" })],
  incident: [
    incident("i1", { victim: "Yazılım A.Ş.", gang: "black-moth", country: "TR", sector: "Health Care" }),
    incident("i2", { victim: "Fjord AS", gang: "owl", country: "NO", domain: "fjord.example" }),
  ],
  breach: [
    breach("b1", { source: "kvkk", organisation: "Yazılım A.Ş.", country: "TR" }),
    breach("b2", { source: "sec", organisation: "Prairie Corp", country: "US" }),
  ],
  gang: [
    gang("black-moth", { name: "Black Moth", aliases: ["Nachtfalter"], last_seen_at: "2024-01-01T00:00:00.000Z" }),
    gang("owl", { last_seen_at: "2024-02-01T00:00:00.000Z" }),
    gang("asleep"),
  ],
  lifecycle: [lifecycle("anvil", { 1: true })],
};

let catalogue = null;
beforeAll(async () => {
  catalogue = await makeCatalogue(RECORDS);
});

const numbers = (query) => askIds(catalogue, query).map((id) => Number(id.slice(-1)));

describe("every list", () => {
  it.each(LIST_NAMES)("%s has its kind and exactly the fields of its schema", (list) => {
    const reply = finish(listReply(catalogue, list, {}, NOW));
    expect(reply.kind).toBe(ROUTES[list].kind);
    expect(readData(reply).items.length).toBeGreaterThan(0);
    expect(LIST_DATA[list].parse(readData(reply))).toEqual(readData(reply));
  });

  it.each([
    ["advisories", "", ["ADV-1"]],
    ["advisories", "cve=cve-2024-0003&q=anvil", ["ADV-1"]],
    ["advisories", "cve=CVE-2024-0002", []],
    ["news", "cve=CVE-2024-0003", ["n1"]],
    ["news", "q=CVE-2024-0003", ["n1"]],
    ["news", "q=-anvil", ["n2"]],
    ["incidents", "gang=NACHTFALTER", ["i1"]],
    ["incidents", "gang=BlackMoth,owl", ["i1", "i2"]],
    ["incidents", "gang=owl&gang=black moth", ["i1", "i2"]],
    ["incidents", "country=Norway", ["i2"]],
    ["incidents", "country=tr,no&sector=healthcare", ["i1"]],
    ["incidents", "domain=https://www.Fjord.example/about", ["i2"]],
    ["incidents", "q=YAZILIM", ["i1"]],
    ["breaches", "source=SEC", ["b2"]],
    ["breaches", "source=sec,kvkk&country=Türkiye", ["b1"]],
    ["breaches", "q=prair*", ["b2"]],
    ["gangs", "", ["owl", "black-moth", "asleep"]],
    ["gangs", "q=nachtfalter", ["black-moth"]],
  ])("%s?%s", (list, query, ids) => {
    expect(askIds(catalogue, query, list)).toEqual(ids);
  });

  it("counts a product's spellings together, and rejected records not at all", () => {
    const bolt = { vendor: "Birch Inc.", product: "Bolt Cutter", count: 1 };
    expect(ask(catalogue, "", "products").items).toEqual([{ vendor: "Acme", product: "Anvil", count: 2 }, bolt]);
    expect(ask(catalogue, "vendor=birch", "products").items).toEqual([bolt]);
    expect(ask(catalogue, { q: '"bolt cut"* OR nothing' }, "products").items).toEqual([bolt]);
    expect(ask(catalogue, "vendor=acme&q=bolt", "products").total).toBe(0);
  });

  it("answers on an empty log", async () => {
    const empty = await makeCatalogue({});
    for (const list of LIST_NAMES) expect(ask(empty, "q=a", list)).toMatchObject({ items: [], total: 0 });
    expect(ask(empty, "vendor=a&product=b&sort=cvss").hints.related_names).toEqual([]);
  });
});

describe("the list of vulnerabilities", () => {
  it.each([
    ["", [3, 2, 1, 6, 4]],
    ["sort=CVSS", [2, 1, 4, 3, 6]],
    ["severity=high,Critical", [2, 1]],
    ["kev=1", [1]],
    ["kev=FALSE&exploit=true", [2]],
    ["since=2023-06-02", [3, 2, 1]],
    ["since=2023-06-02T00:00:00", [3, 2]],
    ["since=2024-11-21T08:00:00Z", [3]],
    ["since=2024-11-21T11:00:00+03:00", [3]],
    ["since=2024-11-21T10:59:59%2B0300", [3, 2]],
    ["since=2024-11-21 07:00", [3, 2]],
    ["kev=&vendor=&_=123", [3, 2, 1, 6, 4]],
    ["q=status:rejected", [5]],
    ["q=CVE-2024-0005", []],
    ["limit=2&page=3", [4]],
    ["limit=2&page=4", []],
  ])("?%s", (query, expected) => {
    expect(numbers(query)).toEqual(expected);
  });

  it("pages through records of one instant in the numeric order of their ids", async () => {
    const ids = Array.from({ length: 250 }, (_, index) => `CVE-2024-${9900 + index}`);
    const same = await makeCatalogue({ cve: ids.toReversed().map((id) => cve(id)) });
    const pages = [1, 2, 3].map((page) => ask(same, { page, limit: 100 }));
    expect(pages.map(({ items, total, has_next }) => [items.length, total, has_next])).toEqual([
      [100, 250, true],
      [100, 250, true],
      [50, 250, false],
    ]);
    expect(pages.flatMap(({ items }) => items.map(({ id }) => id))).toEqual(ids);
    expect(ask(same, "limit=99999999999999999999").limit).toBe(200);
  });

  it("sorts many matches as it sorts few", async () => {
    const many = Array.from({ length: 700 }, (_, index) =>
      cve(`CVE-2024-${1000 + index}`, index % 7 ? score(index % 11) : {}),
    );
    const expected = many.toSorted((a, b) => (b.cvss?.score ?? -1) - (a.cvss?.score ?? -1)).map(({ id }) => id);
    const sorted = await makeCatalogue({ cve: many });
    expect([1, 2, 3, 4].flatMap((page) => askIds(sorted, { sort: "cvss", limit: 200, page }))).toEqual(expected);
  });

  it("finds by changed_since an old record that has just entered KEV", async () => {
    const [old, other] = [cve("CVE-2015-0001"), cve("CVE-2015-0002")];
    const log = makeLog(
      { cve: [{ ...old, kev: true }, other] },
      { previous: makeLog({ cve: [old, other] }), at: "2025-02-01" },
    );
    const changed = await openCatalogue(log, { aliases: ALIASES });
    expect(askIds(changed, "changed_since=2025-02-01")).toEqual([old.id]);
    expect(askIds(changed, "since=2025-02-01")).toEqual([]);
    expect(finish(listReply(changed, "cves", {}, NOW)).generatedAt).toBe("2025-02-01T00:00:00.000Z");
    expect(finish(listReply(changed, "news", {}, NOW)).generatedAt).toBe(log.startedAt);
  });

  it("gives one reply however a request is spelt", () => {
    const plain = ask(catalogue, "vendor=acme&severity=LOW,HIGH&kev=false&q=anvil -x");
    expect(
      ask(catalogue, "q=(ANVIL) and not X&kev=0&sort=published&page=1&limit=50&severity=high, low&vendor=ACME "),
    ).toEqual(plain);
    expect(plain.query).toEqual({ vendor: "acme", severity: ["HIGH", "LOW"], kev: false, q: "anvil AND NOT x" });
    expect(ask(catalogue, { vendor: "acme", severity: "low,high", kev: false, q: "anvil -x", limit: 50 })).toEqual(
      plain,
    );
  });
});

describe("a row", () => {
  const entries = Array.from({ length: 60 }, (_, index) => affected(index < 20 ? "Öther" : "Acme", `Modèl ${index}x`));
  const products = (data) => data.items[0].affected.map(({ product }) => Number(/\d+/.exec(product)));
  const upTo = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);

  it.each([true, false])("holds every matched entry, then others up to 25 (text: %s)", async (text) => {
    const wide = await makeCatalogue({ cve: [cve("CVE-2024-1000", { affected: entries })] }, { text });
    expect(ask(wide).items[0].affected_total).toBe(60);
    expect(products(ask(wide))).toEqual(upTo(25));
    expect(products(ask(wide, "product=model 59x"))).toEqual([59, ...upTo(24)]);
    expect(products(ask(wide, "product=model 1x"))).toEqual([1, 0, ...upTo(23, 2)]);
    expect(products(ask(wide, "vendor=acme"))).toEqual(upTo(40, 20));
    expect(products(ask(wide, { q: 'vendor:acme product:"model 40x"' }))).toEqual([40, ...upTo(24)]);
  });

  it("cuts a long description at a word, and never inside a character", async () => {
    const cves = ["word\n".repeat(100), "😀".repeat(300)].map((description, n) =>
      cve(`CVE-2024-100${n}`, { description }),
    );
    const [words, faces] = ask(await makeCatalogue({ cve: cves })).items.map(({ summary }) => summary);
    expect(words).toBe(`${"word ".repeat(39)}word…`);
    expect(faces).toBe(`${"😀".repeat(99)}…`);
  });
});

describe("a bad parameter", () => {
  it.each([
    ["cves", "vendr=acme", /"vendr" is not a parameter.*did you mean vendor\?/],
    ["cves", "__proto__=1", /"__proto__" is not a parameter/],
    ["news", "severity=high", /"severity" is not a parameter/],
    ["cves", "severity=critcal", /severity: "critcal".*did you mean CRITICAL\?/],
    ["cves", "severity=,", /severity: .*lists nothing/],
    ["cves", "kev=maybe", /kev: "maybe" is not true, false/],
    ["cves", "kev=1&kev=0", /"kev" is given twice/],
    ["cves", "page=0", /page: "0"/],
    ["cves", "page=1e3", /page: "1e3" is not a whole number/],
    ["cves", "limit=-1", /limit: "-1"/],
    ["cves", "sort=newest", /sort: "newest" is not one of published/],
    ["cves", "since=2024-02-30", /since: "2024-02-30" is not a date/],
    ["cves", "product=*", /product: "\*" has no letter/],
    ["cves", `product=${"a".repeat(2001)}`, /product: .* is longer than 2000/],
    ["news", "cve=log4shell", /cve: "log4shell" is not a CVE id/],
    ["incidents", "country=Germny", /country: "Germny".*did you mean Germany\?/],
    ["incidents", "domain=not a domain", /domain: /],
  ])("%s?%s is named", (list, query, message) => {
    const failure = catchFailure(() => ask(catalogue, query, list));
    expect(failure).toMatch(/^invalid_parameter: /);
    expect(failure).toMatch(message);
  });
});
