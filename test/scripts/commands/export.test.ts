import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { describe, expect, it } from "vitest";
import { toUri } from "../../../build/release/identifiers.js";
import { SOURCES } from "../../../build/sources/registry.js";
import { mustRun, sealfeed } from "../../support/cli-in-process.js";
import { makeFeed } from "../../support/feed.js";
import { readTree, tempFolder, writeFiles } from "../../support/folders.js";
import { serveFolder } from "../../support/mock-server.js";
import { advisory, cve, incident, news } from "../../support/records.js";
import { SERVED_RECORDS } from "../../support/served-records.js";

const source = (name, fields = {}) => ({
  name,
  updated_at: null,
  licence: "CC-BY-4.0",
  credit: `By ${name}`,
  ...fields,
});
const sources = [source("cve", { licence_text: "The whole terms." }), source("ransomlook"), source("hibp")];
const CROWD = Array.from({ length: 230 }, (_, index) =>
  incident(`crowd-${index}`, { victim: `=Victim, "${index}"`, gang: "akira", sources: ["ransomlook"] }),
);
const RECORDS = {
  ...SERVED_RECORDS,
  incident: [...SERVED_RECORDS.incident, ...CROWD],
  news: [...SERVED_RECORDS.news, news("n3", { cves: ["CVE-2021-44228", "CVE-2030-0001"], published_at: null })],
};
const feed = await makeFeed(RECORDS, { sources });
const run = (args, { folder } = feed) => mustRun(folder, ["export", ...args.split(" ")]);
const stix = async (args, from) => JSON.parse(await run(`${args} --format stix`, from)).objects;

describe("CSV and NDJSON", () => {
  it("give every page, with text that stays text", async () => {
    const rows = parse(await run("incidents gang=akira limit=5 --format csv"), { columns: true });
    expect(new Set(rows.map(({ id }) => id)).size).toBe(231);
    expect(rows.find(({ id }) => id === "crowd-7")).toMatchObject({ victim: `'=Victim, "7"`, claim_status: "claimed" });
    const lines = (await run("incidents --format ndjson")).trimEnd().split("\n");
    expect(lines.map((line) => JSON.parse(line))).toEqual(expect.arrayContaining(RECORDS.incident));
  });

  it("give whole records with --whole", async () => {
    const read = async (list) =>
      (await run(`${list} --whole`))
        .trimEnd()
        .split("\n")
        .map((line) => JSON.parse(line));
    const published = (records) => records.filter(({ status }) => status === "published");
    expect(new Set(await read("cves"))).toEqual(new Set(published(RECORDS.cve)));
    expect(new Set(await read("advisories"))).toEqual(new Set(published(RECORDS.advisory)));
    expect(new Set(await read("breaches"))).toEqual(new Set(RECORDS.breach));
  });

  it("flatten a vulnerability, and keep the order asked for", async () => {
    expect(parse(await run("cves kev=true sort=cvss"), { columns: true })).toMatchObject([
      { id: "CVE-2021-44228", cvss: "10", epss: "0.00005", gangs: "lockbit", affected: "Apache Log4j <2.15.0" },
      { id: "CVE-2023-1000", affected_total: "3" },
    ]);
    expect(await run("products vendor=nobody")).toBe("vendor,product,count\n");
  });

  it("come with the credits of that list's sources", async () => {
    const out = join(tempFolder(), "cves.csv");
    await run(`cves --out ${out}`);
    expect(readFileSync(out, "utf8")).toBe(await run("cves"));
    expect(readFileSync(`${out}.credits.txt`, "utf8")).toMatch(/\ncve: By cve .*CC-BY-4.0.*\n\nThe whole terms.\n$/);
    expect((await sealfeed(feed.folder, ["export", "breaches"])).stderr).toMatch(
      /^credit: By hibp .*\nexported 2 rows/,
    );
  });

  it("know which lists each source goes into", async () => {
    const all = await makeFeed({}, { sources: [...SOURCES.map(({ name }) => source(name)), source("later")] });
    const { stderr } = await sealfeed(all.folder, ["export", "news"]);
    expect(stderr.match(/By [\w-]+/g)).toEqual(["By news", "By later"]);
  });
});

it("gives the same bytes from a host, and says what a filter could not judge", async () => {
  const [{ url }, folder] = [await serveFolder(feed.paths.public), tempFolder()];
  const args = ["export", "incidents", "country=TR", "--format", "stix"];
  const hosted = await sealfeed(folder, [...args, "--from", url, "--pin", feed.pin], { SEALFEED_CACHE: folder });
  expect(hosted).toEqual(await sealfeed(feed.folder, args));
  expect(hosted.stderr).toContain("Left out for having no country: 230 records.");
});

describe("STIX", () => {
  it("holds all that it refers to, once, and the same in every list", async () => {
    const everywhere = new Map();
    for (const list of ["cves", "advisories", "news", "incidents", "breaches", "gangs", "news q=nothing"]) {
      const objects = await stix(list);
      const ids = objects.map(({ id }) => id);
      expect(new Set(ids).size, list).toBe(ids.length);
      expect(ids, list).toEqual(expect.arrayContaining(JSON.stringify(objects).match(/[a-z-]+--[0-9a-f-]{36}/g)));
      for (const object of objects) {
        expect(object).toEqual(everywhere.get(object.id) ?? object);
        everywhere.set(object.id, object);
      }
    }
  });

  it("calls a claim a claim, and links gang, victim and credit", async () => {
    const objects = await stix("incidents country=TR");
    const nameOf = (ref) => objects.find(({ id }) => id === ref).name;
    const links = objects.filter(({ type }) => type === "relationship");
    expect(links.map((link) => [nameOf(link.source_ref), link.relationship_type, nameOf(link.target_ref)])).toEqual([
      ["lockbit", "targets", "Örnek Kargo"],
    ]);
    expect(links[0]).toMatchObject({ confidence: 15, description: expect.stringContaining("only the gang's claim") });
    expect(objects.find(({ type }) => type === "report").name).toMatch(/^Leak claim by lockbit: Örnek Kargo \(/);
    const crowd = await stix("incidents q=victim");
    const report = crowd.find(({ type }) => type === "report");
    expect(report.x_sealfeed_sources).toEqual(["ransomlook"]);
    expect(crowd.find(({ id }) => id === report.created_by_ref).description).toMatch(/The whole terms.*By ransomlook/s);
    // In OpenCTI, a marking hides an object from whoever has not been granted it.
    expect(JSON.stringify(crowd)).not.toContain("marking");
  });

  it("gives OpenCTI names that it takes and tells apart, and each CVSS version's own fields", async () => {
    const v4 = "CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N";
    const v3 = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H";
    const v2 = "AV:N/AC:L/Au:N/C:C/I:C/A:C";
    const scored = (number, version, vector) =>
      cve(`CVE-2024-000${number}`, { cvss: { score: 9.3, version, vector, source: null }, cwes: ["CWE-79"] });
    const own = await makeFeed({
      cve: [scored(2, "2.0", `(${v2})`), scored(3, "3.1", `${v3}/CR:H`), scored(4, "4.0", `${v4}/E:X/MAV:X`)],
      advisory: ["A-1", "A-2"].map((id) => advisory(id, { title: "Same title" })),
      incident: [incident("i1", { victim: "X", gang: "j" })],
    });
    const names = async (list) => (await stix(list, own)).flatMap(({ name }) => name ?? []);
    expect(await names("advisories")).toEqual(expect.arrayContaining(["Same title (A-1)", "Same title (A-2)"]));
    expect(await names("incidents")).toEqual(expect.arrayContaining(["X (i1)", "j (gang)"]));
    const objects = await stix("cves", own);
    const fields = (number) =>
      Object.entries(objects.find(({ name }) => name === `CVE-2024-000${number}`)).filter(([key]) =>
        /^x_opencti_c[vw]/.test(key),
      );
    for (const [number, infix, vector] of [
      [2, "_v2", v2],
      [3, "", v3],
      [4, "_v4", v4],
    ]) {
      expect(Object.fromEntries(fields(number))).toEqual({
        [`x_opencti_cvss${infix}_base_score`]: 9.3,
        [`x_opencti_cvss${infix}_vector_string`]: vector,
        x_opencti_cwe: ["CWE-79"],
      });
    }
  });

  it("keeps an object's id in the next release, as a newer version", async () => {
    const own = await makeFeed(SERVED_RECORDS, { at: "2025-06-01T00:00:00.000Z" });
    const read = async () => (await stix("cves q=CVE-2024-2000", own)).find(({ type }) => type === "vulnerability");
    const before = await read();
    await own.release(
      { cve: SERVED_RECORDS.cve.map((cve) => ({ ...cve, kev: true })) },
      { at: "2025-06-02T00:00:00.000Z" },
    );
    expect(await read()).toEqual({
      ...before,
      modified: "2025-06-02T00:00:00.000Z",
      labels: ["known-exploited"],
      x_opencti_cisa_kev: true,
    });
  });

  it("encodes what a URI may not hold", () => {
    expect(toUri("https://a.example/ç|%?a[]=%41#b#c")).toBe("https://a.example/%C3%A7%7C%25?a%5B%5D=%41#b%23c");
  });
});

describe("a MISP feed", () => {
  it("lists each event and its values, and drops those that are no longer selected", async () => {
    const out = tempFolder({ "notes.txt": "mine" });
    await run(`incidents --format misp --out ${out}`);
    expect(Object.keys(JSON.parse(readTree(out)["manifest.json"]))).toHaveLength(232);
    await run(`incidents domain=mill.example --format misp --out ${out}`);
    const all = Object.entries(readTree(out));
    expect(all.filter(([, bytes]) => bytes.includes("=Victim"))).toEqual([]);
    const tree = Object.fromEntries(all.filter(([name]) => !name.startsWith("sealfeed-unselected")));
    const [[uuid, head], ...others] = Object.entries(JSON.parse(tree["manifest.json"]));
    expect([others, Object.keys(tree).length, String(tree["notes.txt"])]).toEqual([[], 5, "mine"]);
    const { Event } = JSON.parse(tree[`${uuid}.json`]);
    expect(Event).toMatchObject({ ...head, uuid, info: "Leak claim by akira: Sample Mill", date: "2024-03-01" });
    expect(Event.Attribute.filter(({ to_ids }) => to_ids)).toEqual([]);
    expect(String(tree["hashes.csv"])).toContain(`${createHash("md5").update("mill.example").digest("hex")},${uuid}\n`);
  });

  it("moves only the events that changed, and erases a withdrawn victim, selected or not", async () => {
    const claim = (victim, fields) => incident(victim.slice(0, 3), { victim, country: "TR", ...fields });
    const [same, moved] = [claim("Initech"), claim("Globex", { country: "DE" })];
    const first = [same, claim("Umbrella"), claim("Hooli", { domain: "wrong.example" }), claim("Globex")];
    const [own, out] = [await makeFeed({ incident: first }, { at: "2025-06-01T00:00:00.000Z" }), tempFolder()];
    // As MISP pulls: it takes what has a later timestamp, and removes nothing.
    const misp = new Map();
    const takeNewer = (item) =>
      Number(item.timestamp) > Number(misp.get(item.uuid)?.timestamp ?? 0) && misp.set(item.uuid, item);
    const pull = async (incident, day) => {
      if (day) await own.release({ incident }, { at: `2025-06-0${day}T00:00:00.000Z` });
      await run(`incidents country=TR --format misp --out ${out}`, own);
      const tree = readTree(out);
      const heads = Object.entries(JSON.parse(tree["manifest.json"])).map(([uuid, head]) => ({ uuid, ...head }));
      const fetched = heads.filter(takeNewer);
      for (const { uuid } of fetched) JSON.parse(tree[`${uuid}.json`]).Event.Attribute.forEach(takeNewer);
      return fetched.length;
    };
    const held = () => JSON.stringify([...misp.values()]).match(/Initech|Umbrella|Hooli|Globex|wrong\.example/g);
    expect([await pull(), await pull(first, 2)]).toEqual([4, 0]);
    expect(await pull([same, claim("Hooli"), moved], 3)).toBe(2);
    expect(new Set(held())).toEqual(new Set(["Initech", "Hooli", "Globex"]));
    expect([await pull([same, claim("Hooli")], 4), await pull([same, claim("Hooli")], 5)]).toEqual([1, 0]);
    expect(new Set(held())).toEqual(new Set(["Initech", "Hooli"]));
    const erased = [...misp.values()].filter(({ value }) => value?.startsWith("Withdrawn"));
    expect(new Set(erased.map(({ deleted }) => deleted))).toEqual(new Set([true]));
    expect(await pull(first, 6)).toBe(3);
    expect([...misp.values()].filter(({ deleted }) => deleted)).toEqual([]);
  });

  it("keeps an event that somebody has added to its folder", async () => {
    const out = tempFolder();
    const name = "5e4f0c1a-1111-4222-8333-444455556666.json";
    await run(`gangs --format misp --out ${out}`);
    writeFiles(out, { [name]: "{}" });
    await run(`gangs --format misp --out ${out}`);
    expect(String(readTree(out)[name])).toBe("{}");
  });

  it("does not take over another feed's folder", async () => {
    const out = tempFolder({ "manifest.json": "{}" });
    await expect(run(`cves --format misp --out ${out}`)).rejects.toThrow("that sealfeed did not write");
    expect(Object.keys(readTree(out))).toEqual(["manifest.json"]);
  });
});

it.each([
  ["cves vendr=acme --out x", "did you mean vendor?"],
  ["cves fortinet --out x", "is not NAME=VALUE"],
  ["cves vendor= --out x", "is not NAME=VALUE"],
  ["cves q=( --out x", "a word is missing"],
  ["cves --format misp", "name it with --out"],
  ["advisories --format osv", "name it with --out"],
  ["cves --format osv --out x", "export advisories"],
  ["cves --whole --format csv --out x", "--whole is for NDJSON"],
  ["products --format stix --out x", "give --format csv"],
])("export %s is refused, and writes nothing", async (args, words) => {
  const result = await sealfeed(feed.folder, ["export", ...args.split(" ")]);
  expect(result).toMatchObject({ status: 2, stdout: "", stderr: expect.stringContaining(words) });
  expect(existsSync(join(feed.folder, "x"))).toBe(false);
});
