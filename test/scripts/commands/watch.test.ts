import { cpSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import sirv from "sirv";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { incidentId } from "../../../build/records/derived-ids.js";
import { formatSlackMessage } from "../../../build/watch/slack.js";
import { intercept } from "../../support/built-ins.js";
import { mustRun, sealfeed } from "../../support/cli-in-process.js";
import { makeFeed } from "../../support/feed.js";
import { readTree, tempFolder, writeFiles } from "../../support/folders.js";
import { makeEntry } from "../../support/match.js";
import { mockServer, serveFolder } from "../../support/mock-server.js";
import { advisory, breach, cve, incident } from "../../support/records.js";

const SILENCE = { status: 0, stdout: "", stderr: "" };
function flaw(number, range, fields = {}) {
  const entry = makeEntry("Acme / Gate", range, { fixed_in: range?.match(/(?<=^<)[\d.]+/) ?? [] });
  return cve(`CVE-2024-100${number}`, { affected: [entry], severity: "MEDIUM", ...fields });
}
const assets = (...rows) => ["name,vendor,product,version", ...rows].join("\n");
const name = ({ kind, id, subject }) => `${kind} ${id} ${subject}`;

/** A feed, and a folder from which it has been watched once. */
async function startWatching(records, settings, files = {}, env = {}) {
  const feed = await makeFeed(records);
  const folder = tempFolder({ "mine/watch.yaml": settings, "mine/assets.csv": assets("fw-1,Acme,Gate,2.4"), ...files });
  const run = (...args) => sealfeed(folder, ["-C", feed.folder, "watch", "mine/watch.yaml", ...args], env);
  const events = async () => JSON.parse((await run("--json")).stdout).events;
  return { feed, folder, run, events, first: await run() };
}

/** It answers with each of `statuses` in turn, and then takes what comes. */
async function mockWebhook() {
  const [statuses, messages] = [[], []];
  const { url } = await mockServer(async (request, response) => {
    const [message, status] = [await json(request), statuses.shift() ?? 200];
    if (status === 200) messages.push(message);
    response.writeHead(status, { "retry-after": "0" }).end();
  });
  return { url: `${url}/hooks/s3cret`, statuses, messages };
}

it("tells each kind of change once, the most urgent first, with why and what to do", async () => {
  const before = [flaw(1, "<2.5"), flaw(2, "<2.5"), flaw(3, "<=2.4"), flaw(4, null), flaw(5, "<2.5"), flaw(6, "<2.5")];
  const settings = `inventories: assets.csv
organisations:
  - name: Initech Ltd
    domains: [initech.example]
queries:
  exploited: kev:true
  turkish: { in: incidents, country: TR }`;
  const old = incident("old", { victim: "Initech" });
  const { feed, run, events, first } = await startWatching({ cve: before, incident: [old] }, settings);
  expect(first.stdout).toMatch(/5 affected \(0 exploited\), 1 unknown.*Leak claim: Initech Ltd/s);
  expect(first.stderr).toBe("warning: this feed has no breach notices, so none can be reported\n");
  expect(await run()).toEqual(SILENCE);

  await feed.release({
    cve: [
      flaw(1, "<2.5", { kev: true }),
      flaw(2, "<2.5", { severity: "CRITICAL" }),
      flaw(3, "<2.6"),
      flaw(4, "<2.5", { severity: "LOW" }),
      flaw(5, "<2.3"),
      flaw(6, "<2.5", { epss: { score: "0.9", percentile: null, date: null } }),
    ],
    incident: [old, incident("i1", { victim: "Initech Holdings", gang: "akira", country: "TR" })],
    breach: [breach("b1", { domain: "shop.initech.example" })],
  });
  const told = await events();
  expect(told.map(name)).toEqual([
    "now_exploited CVE-2024-1001 fw-1: Acme Gate 2.4",
    "breach_notice b1 Initech Ltd",
    "severity_raised CVE-2024-1002 fw-1: Acme Gate 2.4",
    "query_match CVE-2024-1001 exploited",
    "fix_available CVE-2024-1003 fw-1: Acme Gate 2.4",
    "new_finding CVE-2024-1004 fw-1: Acme Gate 2.4",
    "fix_available CVE-2024-1004 fw-1: Acme Gate 2.4",
    "leak_claim i1 Initech Ltd",
    "query_match i1 turkish",
    "resolved CVE-2024-1005 fw-1: Acme Gate 2.4",
  ]);
  expect(told[0].summary).toMatch(/entered CISA's KEV.*Upgrade to 2\.5\./);
  expect(told[7]).toMatchObject({ match: "near", summary: expect.stringMatching(/gang's claim.*near match/) });
  expect([await events(), await run()]).toEqual([[], SILENCE]);
});

it("follows the inventory and the rules, and never takes a lost finding for a fixed one", async () => {
  const records = { cve: [flaw(1, "<2.5"), flaw(2, "<2.9")] };
  const settings = { inventories: ["assets.csv"], ignore: "accepted.yaml" };
  const { feed, folder, events, run } = await startWatching(records, settings, { "mine/accepted.yaml": "[]" });
  const after = async (files) => {
    writeFiles(join(folder, "mine"), files);
    return (await events()).map((event) => `${name(event)}: ${event.summary}`);
  };
  expect(await after({ "assets.csv": assets("fw-2,Acme,Gate,3.0", "fw-1,Acme,Gate,2.5") })).toEqual([
    expect.stringMatching(/^resolved CVE-2024-1001 .* is now fw-1: Acme Gate 2.5/),
  ]);
  expect(await after({ "accepted.yaml": [{ id: "CVE-2024-1002", reason: "Not exposed" }] })).toEqual([
    expect.stringMatching(/^resolved CVE-2024-1002 .* set aside: Not exposed/),
  ]);
  expect(await after({ "accepted.yaml": [{ id: "CVE-2024-1002", reason: "For now", until: "2020-01-01" }] })).toEqual([
    expect.stringMatching(/^new_finding CVE-2024-1002 fw-1/),
  ]);
  expect(await run()).toEqual(SILENCE);
  await feed.release({});
  expect((await run()).stdout).toContain("can no longer be checked, which does not mean that it is fixed");
});

it("follows a flaw, and its rules, when joining aliases changes its id", async () => {
  const about = (id, fields) => advisory(id, { affected: [makeEntry("Acme / Gate", "<2.5")], ...fields });
  const [joined, ignored, stated] = [1, 2, 3].map((number) => [`GHSA-${number}`, `PYSEC-${number}`]);
  const statement = {
    vulnerability: { name: stated[1] },
    products: [{ identifiers: { cpe23: "cpe:2.3:a:acme:gate" } }],
    status: "fixed",
  };
  const { feed, events, first } = await startWatching(
    { advisory: [...joined, ignored[1], stated[1]].map((id) => about(id)), cve: [flaw(1, "<1.0")] },
    "inventories: assets.csv\nignore: ignore.yaml\nvex: vex.json",
    {
      "mine/ignore.yaml": `- { id: ${ignored[1]}, reason: Not reachable }`,
      "mine/vex.json": {
        "@context": "https://openvex.dev/ns/v0.2.0",
        timestamp: "2024-01-01T00:00:00Z",
        statements: [statement],
      },
    },
  );
  expect(first.stdout).toMatch(/2 affected/);
  const aliased = [joined, ignored, stated].flatMap(([a, b]) => [
    about(a, { aliases: [b] }),
    about(b, { aliases: [a] }),
  ]);
  await feed.release({ advisory: aliased });
  expect(await events()).toEqual([]);
  await feed.release({ advisory: [about(joined[0], { status: "withdrawn" }), ...aliased.slice(1)] });
  expect(await events()).toEqual([]);
  await feed.release({
    advisory: [about(joined[1], { cves: ["CVE-2024-1002"] }), ...aliased.slice(2)],
    cve: [flaw(2, "<2.5", { severity: "UNKNOWN", kev: true })],
  });
  expect((await events()).map(name)).toEqual(["now_exploited CVE-2024-1002 fw-1: Acme Gate 2.4"]);
});

it("tells of an item that spreads to another file, and not of one that moves", async () => {
  const { folder, events } = await startWatching({ cve: [flaw(1, "<2.5")] }, { inventories: "assets.csv" });
  const after = (inventories) => {
    const sheets = inventories.map((name) => [name, assets("fw-1,Acme,Gate,2.4")]);
    writeFiles(join(folder, "mine"), { "watch.yaml": { inventories }, ...Object.fromEntries(sheets) });
    return events();
  };
  expect(await after(["a.csv"])).toEqual([]);
  expect(await after(["a.csv", "b.csv"])).toMatchObject([
    { kind: "new_finding", summary: expect.stringMatching(/in b.csv.$/) },
  ]);
});

it("gives one event for a finding that becomes certain as its item spreads", async () => {
  const { feed, folder, events } = await startWatching({ cve: [flaw(1, null)] }, { inventories: "assets.csv" });
  await feed.release({ cve: [flaw(1, "<=2.4")] });
  const inventories = ["assets.csv", "b.csv"];
  writeFiles(join(folder, "mine"), { "watch.yaml": { inventories }, "b.csv": assets("fw-1,Acme,Gate,2.4") });
  expect((await events()).map(name)).toEqual(["new_finding CVE-2024-1001 fw-1: Acme Gate 2.4"]);
});

it("prints a record once, however much has happened to it", async () => {
  const settings = { inventories: "assets.csv", queries: { exploited: "kev:true" } };
  const { feed, run } = await startWatching({ cve: [flaw(1, "<=2.4")] }, settings);
  await feed.release({ cve: [flaw(1, "<2.5", { kev: true })] });
  const { stdout } = await run();
  expect(stdout.match(/^\w.*CVE-2024-1001.*/gm)).toEqual(["Now exploited: CVE-2024-1001 in fw-1: Acme Gate 2.4"]);
  expect(stdout.match(/Also: .*/g)).toEqual([
    "Also: fix available in fw-1: Acme Gate 2.4.",
    "Also: query match in exploited.",
  ]);
});

it("tells of a package that one project takes up as another drops it", async () => {
  const entry = makeEntry("django", "<3.2.5", { vendor: null, product: "django", purl: "pkg:pypi/django" });
  const [old, other] = ["django==3.2.1\n", "flask==3.0.0\n"];
  const { folder, events } = await startWatching(
    { cve: [cve("CVE-2024-1001", { affected: [entry] })] },
    { inventories: "apps" },
    { "mine/apps/a/requirements.txt": old, "mine/apps/b/requirements.txt": other },
  );
  writeFiles(join(folder, "mine/apps"), { "a/requirements.txt": other, "b/requirements.txt": old });
  expect(await events()).toMatchObject([
    { kind: "new_finding", summary: expect.stringMatching(/Listed in apps.b.requirements.txt.$/) },
  ]);
  renameSync(join(folder, "mine/apps/b"), join(folder, "mine/apps/c"));
  expect(await events()).toEqual([]);
});

it("warns of what is unchecked once, and again beside news, unless it is excluded", async () => {
  const project = JSON.stringify({ dependencies: { left: "^1.0.0" } });
  const files = Object.fromEntries(
    ["web", "demo", "old", "docs"].map((app) => [`mine/apps/${app}/package.json`, project]),
  );
  const settings = { inventories: ["assets.csv", { path: "apps", exclude: "docs" }], exclude: ["apps/demo", "old/**"] };
  const { feed, first, run } = await startWatching({ cve: [flaw(1, "<2.5")] }, settings, files);
  expect(first.stderr).toMatch(/^warning: unchecked: mine.apps.web.package\.json: .*\n$/);
  expect(await run()).toEqual(SILENCE);
  await feed.release({ cve: [flaw(1, "<2.5"), flaw(2, "<2.5")] });
  expect((await run()).stderr).toBe(first.stderr);
});

it("never takes a lock file that has become unreadable for a removed package", async () => {
  const entry = makeEntry("left", "<2.0.0", { vendor: null, product: "left", purl: "pkg:npm/left" });
  const lock = JSON.stringify({ lockfileVersion: 3, packages: { "node_modules/left": { version: "1.0.0" } } });
  const files = { "mine/app/package-lock.json": lock };
  const { folder, run } = await startWatching(
    { cve: [cve("CVE-2024-1001", { affected: [entry] })] },
    { inventories: "app" },
    files,
  );
  writeFiles(folder, { "mine/app/package-lock.json": lock.slice(0, -9) });
  expect(await run()).toMatchObject({
    stdout: expect.stringContaining("does not mean that it is gone or fixed"),
    stderr: expect.stringMatching(/unchecked: .*package-lock\.json/),
  });
});

it("says on every run, and to webhooks, that a feed is a sample", async () => {
  const hook = await mockWebhook();
  const { feed, run } = await startWatching(
    {},
    { organisations: "Initech", notify: { webhook: hook.url, format: "slack" } },
  );
  await feed.release({ incident: [incident("i1", { victim: "Initech" })] }, { sample: true });
  await run();
  expect(hook.messages[0].text).toContain("(a sample, not real data)");
  expect(await run()).toMatchObject({ stdout: "", stderr: expect.stringContaining("warning: this feed is a sample") });
});

it("reads a long name that a program has wrapped as one", async () => {
  const victim = "The Most Honourable and Worshipful Company of Cable Makers and Wire Drawers of the Northern Isles";
  const settings = stringify({ organisations: [victim] });
  expect(settings).not.toContain(victim);
  const { first } = await startWatching({ incident: [incident("i1", { victim })] }, settings);
  expect(first.stdout).toContain(`Leak claim: ${victim} (i1)`);
});

it("reads names as they are written", async () => {
  const victims = ["007", "7", "1.10", "TRUE", "Stone, Avant & Daniels", "Initech"];
  const { first } = await startWatching(
    { incident: victims.map((victim, index) => incident(`i${index}`, { victim })) },
    "organisations:\n- 007\n- 1.10\n- TRUE\n- Stone, Avant & Daniels\n- name: Zed\n  aliases: Initech, Inc.",
  );
  expect(first.stdout.match(/(?<=Leak claim: ).*/g).sort()).toEqual([
    "007 (i0)",
    "1.10 (i2)",
    "Stone, Avant & Daniels (i4)",
    "TRUE (i3)",
    "Zed (i5)",
  ]);
});

describe("a claim that leaves the feed", () => {
  const claims = [
    incident("incident-1", { victim: "Initech", gang: "owl" }),
    incident("incident-2", { victim: "Globex", country: "TR" }),
    incident("incident-3", { victim: "Hooli" }),
  ];
  const settings = { organisations: ["Initech", "Hooli"], queries: { home: { in: "incidents", country: "TR" } } };

  it("is told once to whoever still watches it, and is news if it returns", async () => {
    const { feed, folder, events } = await startWatching({ incident: claims }, settings);
    writeFiles(folder, { "mine/watch.yaml": { ...settings, organisations: "Initech" } });
    await feed.release({});
    const told = await events();
    expect(told.map(name)).toEqual(["claim_withdrawn incident-1 Initech", "claim_withdrawn incident-2 home"]);
    expect(told[0].summary).toMatch(/by owl.*does not show that it was false/);
    expect(await events()).toEqual([]);
    await feed.release({ incident: claims.slice(0, 1) });
    expect((await events()).map(name)).toEqual(["leak_claim incident-1 Initech"]);
  });

  it("is not told if it was only joined to another", async () => {
    const byName = incident("incident-1", { victim: "Initech", gang: "owl" });
    const byDomain = incident(incidentId("owl", "initech.example", null), { victim: "initech.example", gang: "owl" });
    const { feed, events, first } = await startWatching({ incident: [byName, byDomain] }, { organisations: "Initech" });
    expect(first.stdout).toContain(byDomain.id);
    await feed.release({ incident: [{ ...byName, domain: "initech.example" }] });
    expect(await events()).toEqual([]);
  });

  it("is told from a state that lists only what was told, after the events in its outbox", async () => {
    const told = [
      ["leak_claim", "incident-1", "Initech", false],
      ["query_match", "incident-2", "home", false],
      ["leak_claim", "incident-3", "Hooli", false],
    ].map((key) => JSON.stringify(key));
    const held = { kind: "leak_claim", id: "incident-3", subjects: ["Hooli"], summary: "A claim.", urgency: "high" };
    const outbox = { format: 1, answers: { items: [], groups: [], told }, changes: [held], taken: {} };
    const files = { "mine/watch.state.json.outbox": JSON.stringify(outbox) };
    const { first } = await startWatching({ incident: claims.slice(2) }, settings, files);
    expect(first.stdout.match(/^\S.*\)$/gm)).toEqual([
      "Claim withdrawn: Initech (incident-1)",
      "Claim withdrawn: home (incident-2)",
    ]);
    expect(first.stdout).toMatch(/^3 events \(leak claim: 1, claim withdrawn: 2\)/);
  });
});

it("tells of an expired release and an old source once", async () => {
  const { feed, events } = await startWatching({}, { queries: { all: "kev:true" } });
  const sources = [{ name: "kev", updated_at: "2020-01-01T00:00:00.000Z", licence: null, credit: null }];
  for (const expected of [["release", "kev"], []]) {
    await feed.release({}, { sources, expires_at: "2020-01-01T00:00:00.000Z" });
    expect((await events()).map(({ kind, id }) => kind === "stale_feed" && id)).toEqual(expected);
  }
});

it("prints a flood in brief, and leaves no id out", async () => {
  const { feed, run } = await startWatching({}, { queries: { all: "status:published" } });
  await feed.release({
    cve: Array.from({ length: 130 }, (_, index) => cve(`CVE-2024-${2000 + index}`, { title: "A flaw" })),
  });
  const { stdout } = await run();
  expect([new Set(stdout.match(/CVE-\S+/g)).size, stdout.match(/A flaw/g).length]).toEqual([130, 100]);
});

it.each([
  ["cmdb.csv", "Maker,Thing,version\nAcme,Gate,2.4", true],
  ["installed", "P:musl\nV:1.2.4-r2\nA:x86_64\n", true],
  ["--column.csv", "", false],
])("tells how to give options only if one would mend %s", async (name, text, isMended) => {
  const { first } = await startWatching({ cve: [] }, { inventories: name }, { [`mine/${name}`]: text });
  expect([first.stderr.includes(name), first.stderr.includes("For watch, write")]).toEqual([true, isMended]);
});

it("reads an inventory with the options of match", async () => {
  const files = { "mine/cmdb.csv": Buffer.from("Maker,Thing,version\nAcme,Gate,2.4\nAcme,Ge\xe7it,1", "latin1") };
  const records = { cve: [flaw(1, "<2.5")] };
  expect((await startWatching(records, { inventories: "cmdb.csv" }, files)).first.stderr).toContain("For watch, write");
  const inventories = { path: "cmdb.csv", columns: { vendor: "Maker", product: "Thing" }, encoding: "windows-1254" };
  expect((await startWatching(records, { inventories }, files)).first).toMatchObject({
    stdout: expect.stringContaining("1 affected"),
    stderr: expect.stringContaining("Acme Geçit 1 is not checked"),
  });
});

describe("from a host", () => {
  const watchHost = (host, pin, folder, ...args) =>
    sealfeed(folder, ["watch", "--from", host.url, "--pin", pin, ...args], { SEALFEED_CACHE: join(folder, "cache") });

  it("asks for the same files, whatever is watched", async () => {
    const crowd = Array.from({ length: 300 }, (_, index) => incident(`i${index}`, { victim: `Victim ${index}` }));
    const feed = await makeFeed({ cve: [flaw(1, "<2.5")], incident: crowd });
    const ask = async (organisations, row) => {
      const host = await serveFolder(feed.paths.public);
      const folder = tempFolder({ "watch.yaml": { inventories: "a.csv", organisations }, "a.csv": assets(row) });
      const { stdout } = await watchHost(host, feed.pin, folder);
      return [stdout, host.requests.map(({ url }) => url).sort()];
    };
    const [[found, asked], [missed, askedToo]] = [
      await ask("Victim 299", "a,Acme,Gate,1.0"),
      await ask("Zed", "b,Zed,Zip,1"),
    ];
    expect([found, missed]).toEqual([
      expect.stringMatching(/1 affected.*i299/s),
      expect.stringContaining("0 affected"),
    ]);
    expect(asked).toEqual(askedToo);
  });

  it("tells each outage once, also to a webhook, and then what it missed", async () => {
    const [feed, hook] = [await makeFeed({}), await mockWebhook()];
    const serve = sirv(feed.paths.public, { dev: true, extensions: [] });
    let status = 200;
    const host = await mockServer((request, response) =>
      status === 200 ? serve(request, response) : response.writeHead(status).end(),
    );
    const folder = tempFolder({ "watch.yaml": { organisations: "Initech", notify: { webhook: hook.url } } });
    const run = async (answer) => {
      status = answer;
      const result = await watchHost(host, feed.pin, folder, "--json");
      return [result.status, ...JSON.parse(result.stdout).events.map(({ kind }) => kind)];
    };
    await run(200);
    await feed.release({ incident: [incident("i1", { victim: "Initech" })] });
    expect([await run(404), await run(403), await run(200), await run(404)]).toEqual([
      [1, "feed_unreachable"],
      [1],
      [0, "leak_claim"],
      [1, "feed_unreachable"],
    ]);
    expect(hook.messages.map(({ release, events }) => `${release.number} ${events[0].kind}`)).toEqual([
      "1 feed_unreachable",
      "2 leak_claim",
      "2 feed_unreachable",
    ]);
  });

  it("answers from one release, whenever the next one lands", async () => {
    const feed = await makeFeed({});
    const copyRelease = () => {
      const copy = tempFolder();
      cpSync(feed.paths.public, copy, { recursive: true });
      return sirv(copy, { dev: true, extensions: [] });
    };
    const settings = { inventories: "a.csv", organisations: "Initech" };
    const files = { "watch.yaml": settings, "a.csv": assets("fw-1,Acme,Gate,2.4") };
    const answers = { items: [], groups: [], told: [] };
    const hosts = [];
    for (const number of [2, 3]) {
      await feed.release({ cve: [flaw(number, "<2.5")], incident: [incident(`i${number}`, { victim: "Initech" })] });
      hosts.push(copyRelease());
    }
    const numbers = new Set();
    for (let before = 2; !numbers.has(2); before += 2) {
      let left = before;
      const host = await mockServer((request, response) => hosts[left-- > 0 ? 0 : 1](request, response));
      const folder = tempFolder({ ...files, "watch.state.json": JSON.stringify({ format: 1, answers }) });
      const { release, events } = JSON.parse((await watchHost(host, feed.pin, folder, "--json")).stdout);
      expect(events.map(({ id }) => id)).toEqual([`i${release.number}`, `CVE-2024-100${release.number}`]);
      numbers.add(release.number);
    }
    expect([...numbers]).toEqual([3, 2]);
  });

  it("names the setting for a folder that cannot be written", async () => {
    const feed = await makeFeed({});
    const host = await serveFolder(feed.paths.public);
    const folder = tempFolder({ "watch.yaml": "organisations: Initech", cache: "a file" });
    expect((await watchHost(host, feed.pin, folder)).stderr).toContain("set SEALFEED_CACHE to");
    expect((await watchHost(host, feed.pin, folder, "--state", "cache/state")).stderr).toContain("give --state");
  });

  it("tells only that a release has expired, once, and fails until it is allowed", async () => {
    const feed = await makeFeed({});
    const [host, folder] = [
      await serveFolder(feed.paths.public),
      tempFolder({ "watch.yaml": "organisations: Initech" }),
    ];
    const run = async (...args) => {
      const { status, stdout } = await watchHost(host, feed.pin, folder, "--json", ...args);
      return [status, ...JSON.parse(stdout).events.map(({ kind }) => kind)];
    };
    await run();
    await feed.release(
      { incident: [incident("i1", { victim: "Initech" })] },
      { expires_at: "2020-01-01T00:00:00.000Z" },
    );
    expect([await run(), await run(), await run("--allow-stale")]).toEqual([[1, "stale_feed"], [1], [0, "leak_claim"]]);
  });
});

describe("webhooks", () => {
  const claims = (...ids) => ({ incident: ids.map((id) => incident(id, { victim: "Initech" })) });

  it("are retried, and get what they missed even if the feed no longer shows it", async () => {
    const [chat, program] = [await mockWebhook(), await mockWebhook()];
    const notify = [
      { webhook_env: "HOOK", format: "json" },
      { webhook: chat.url, format: "slack" },
    ];
    const { feed, folder, run } = await startWatching(
      {},
      { organisations: "Initech", notify },
      {},
      { HOOK: program.url },
    );
    const readState = () => readFileSync(join(folder, "mine/watch.state.json"), "utf8");
    const state = readState();
    await feed.release(claims("first"));
    program.statuses.push(404);
    chat.statuses.push(503, 429);
    const failed = await run();
    expect(failed).toMatchObject({ status: 1, stderr: expect.stringContaining("webhook 1 (json) answered 404") });
    expect([readState(), chat.messages.length]).toEqual([state, 1]);
    const { "watch.yaml": _, ...written } = readTree(join(folder, "mine"));
    expect(JSON.stringify(failed) + Object.values(written).join()).not.toMatch(/s3cret|127\.0\.0\.1/);

    await feed.release(claims("later"));
    expect((await run()).status).toBe(0);
    expect(program.messages.flatMap(({ events }) => events.map(name))).toEqual([
      "leak_claim first Initech",
      "leak_claim later Initech",
      "claim_withdrawn first Initech",
    ]);
    expect(chat.messages.map(({ text }) => text.match(/(?<=Leak claim: Initech \()\w+/g))).toEqual([
      ["first"],
      ["later"],
    ]);
    expect(await run()).toEqual(SILENCE);
  });

  it("lose nothing, whichever write fails", async () => {
    const hook = await mockWebhook();
    const settings = { organisations: "Initech", notify: { webhook: hook.url, format: "json" } };
    const { feed, run } = await startWatching({}, settings);
    let writesLeft = 0;
    intercept("node:fs", "renameSync", (rename, from, to) => {
      if (to.includes("watch.state") && --writesLeft === 0) throw new Error("the power went");
      return rename(from, to);
    });
    for (const failing of [1, 2, 3]) {
      await feed.release(claims(`claim-${failing}`));
      writesLeft = failing;
      expect((await run()).stderr).toContain("the power went");
      expect((await run()).stdout).toContain(`claim-${failing}`);
      expect(hook.messages.at(-1).events).toContainEqual(
        expect.objectContaining({ kind: "leak_claim", id: `claim-${failing}` }),
      );
    }
  });

  const release = { feed: "feed", number: 2 };
  const change = (summary) => ({ kind: "leak_claim", id: "i1", subjects: ["Initech"], summary, urgency: "high" });

  it("in a chat sum up a flood", () => {
    const { text } = formatSlackMessage(release, Array(5000).fill(change("&".repeat(100))));
    expect(text.length).toBeLessThan(4000);
    expect(Number(/… and ([\d,]+) /.exec(text)[1].replace(",", "")) + text.match(/•/g).length).toBe(5000);
  });

  it("in a chat neither ping nor link", () => {
    const hostile = "<!channel> @here <https://evil.com|docs> ![x](//evil.com) www.evil.test\n# lodash@4.17 Node.js";
    expect(
      formatSlackMessage(release, [change(hostile)])
        .text.split("\n")
        .at(-1),
    ).toBe(
      "&lt;!channel&gt; ＠here &lt;https[:]//evil[.]com|docs&gt; !(x)(//evil[.]com) www[.]evil[.]test # lodash@4.17 Node.js",
    );
  });
});

it.each([
  ["", "watches nothing"],
  ["organizations: [Initech]", 'watch.yaml:1: unknown setting "organizations"; did you mean organisations?'],
  ["organisations:\n  - domains: a.example b.example", "watch.yaml:2: organisations.0.domains.0: "],
  ["organisations: Acme Cable, Initech, Globex", "watch.yaml:1: organisations: this may be several names"],
  ["organisations:\n  Acme Cable\n  Initech", "watch.yaml:1: organisations: this may be several names"],
  ["organisations:\n  - Acme Cable\n    Initech", "watch.yaml:2: organisations.0.name: this may be several"],
  ["organisations:\n  - aliases: Acme; Initech", "watch.yaml:2: organisations.0.aliases: this may be several"],
  [
    "organisations:\n  - domains: [*.acme.example]",
    'watch.yaml:2: cannot read "- domains: [*.acme.example]"; put quot',
  ],
  ["inventories: gone.csv", "gone.csv does not exist"],
  ["queries: {edge: 'vendr:acme'}", 'the query "edge": '],
  ["organisations: A\nnotify: [{webhook_env: UNSET, format: json}]", "the variable UNSET is not set"],
  ["organisations: A\nnotify: [{webhook:https://hooks.example/s3cret, format: json}]", "unknown setting"],
  ["organisations: A\nnotify:\n\t- webhook: https://hooks.example/s3cret", "indent it with spaces"],
  ["format: 2", "upgrade sealfeed"],
])("refuses %j", async (settings, words) => {
  const { first, folder } = await startWatching({}, settings);
  expect(first).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining(words) });
  expect(first.stderr).not.toContain("s3cret");
  expect(Object.keys(readTree(folder))).toEqual(["mine/assets.csv", "mine/watch.yaml"]);
});

it("refuses a state that is damaged or newer, rather than start afresh in silence", async () => {
  const { folder, feed } = await startWatching(
    {},
    { organisations: "Initech" },
    { torn: '{"format":1,', newer: { format: 2 } },
  );
  const run = (state) => mustRun(folder, ["-C", feed.folder, "watch", "mine/watch.yaml", "--state", state]);
  await expect(run("torn")).rejects.toThrow("torn is damaged");
  await expect(run("newer")).rejects.toThrow("upgrade sealfeed");
});
