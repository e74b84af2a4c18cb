import { join } from "node:path";
import Database from "libsql";
import { openFeed } from "../../build/feed/open.js";
import { FileCache } from "../../build/index/segment.js";
import { finish } from "../../build/index/work.js";
import { type Log, livePositions } from "../../build/log/log.js";
import type { Unsigned } from "../../build/packet/frame.js";
import { cveSchema } from "../../build/records/schemas.js";
import type { OpenRelease } from "../../build/replies/answers.js";
import { listReply } from "../../build/replies/lists.js";
import { note } from "../terminal/output.js";
import { type Result, report } from "./results.js";

const ROUNDS = 5;
/** As in `serve`, decoded leaves outlive a release. */
const cache = new FileCache();
const vendorIs = (name: string): string => `n IN (SELECT n FROM vendors WHERE vendor = '${name}')`;

/** Each query in our language, and as an FTS5 expression and an SQL filter. */
const QUERIES: { q: string; match?: string; where?: string }[] = [
  { q: "overflow", match: "overflow" },
  { q: "log4j", match: "log4j" },
  { q: "sql injection", match: "sql injection" },
  { q: "fortios heap overflow", match: "fortios heap overflow" },
  { q: "linux kernel memory leak", match: "linux kernel memory leak" },
  { q: "xss OR csrf", match: "xss OR csrf" },
  { q: "(xss OR csrf) -wordpress", match: "(xss OR csrf) NOT wordpress" },
  { q: "authentication bypass -cisco -oracle", match: "authentication bypass NOT cisco NOT oracle" },
  { q: "severity:critical", where: "severity = 'CRITICAL'" },
  { q: "kev:true cvss:>=9", where: "kev = 1 AND cvss >= 9" },
  { q: "epss>0.5 published:2024", where: "epss > 0.5 AND published >= '2024' AND published < '2025'" },
  {
    q: "vendor:fortinet severity:high,critical",
    where: `${vendorIs("fortinet")} AND severity IN ('HIGH', 'CRITICAL')`,
  },
  { q: "vendor:microsoft privilege", match: "privilege", where: vendorIs("microsoft") },
  { q: "title:injection cvss:7..8.9", match: "title:injection", where: "cvss BETWEEN 7 AND 8.9" },
  { q: "deserializ*", match: "deserializ*" },
  { q: "auth* bypass", match: "auth* bypass" },
  { q: '"remote code execution"', match: '"remote code execution"' },
  { q: '"denial of service"', match: '"denial of service"' },
  { q: '"use after free" chrome', match: '"use after free" chrome' },
  { q: '"path traversal" severity>=high', match: '"path traversal"', where: "severity IN ('HIGH', 'CRITICAL')" },
];

interface Times {
  first: number;
  again: number;
  theirs: number;
}

/**
 * Times the exact total and the first page, in one process. A catalogue remembers the terms that it has looked up, so
 * each query is timed as the first that a newly opened release answers, and then again.
 */
export async function measureQueries(folder: string, scratch: string): Promise<Result[]> {
  let open = await reopen(folder);
  const database = fillDatabase(join(scratch, "fts.db"), finish(open.readLog()));
  const askOurs = (q: string): Unsigned => finish(listReply(open.catalogue, "cves", { q }, 0));
  const queries = QUERIES.map((query) => ({ q: query.q, askTheirs: prepareQuery(database, query) }));
  // Both sides are measured warm: code compiled, pages read.
  for (let round = 0; round < ROUNDS; round++) {
    open = await reopen(folder, open);
    for (const { q } of queries) askOurs(q);
    for (const { askTheirs } of queries) askTheirs();
  }
  const medians: Times[] = [];
  for (const { q, askTheirs } of queries) {
    const rounds: Times[] = [];
    for (let round = 0; round < ROUNDS; round++) {
      open = await reopen(folder, open);
      const ours = (): number => timeCall(() => askOurs(q));
      rounds.push({ first: ours(), again: ours(), theirs: timeCall(askTheirs) });
    }
    const times = combined(rounds, median);
    medians.push(times);
    const total = JSON.parse(Buffer.concat(askOurs(q).data).toString()).total;
    const [first, again, theirs] = [times.first, times.again, times.theirs].map((time) => time.toFixed(2));
    note(`    ${q}: ${first} ms, then ${again} ms, for ${total}; FTS5 ${theirs} ms for ${askTheirs()}`);
  }
  open.close();
  database.close();
  return [
    summarise("20 queries, each the first after a release is opened", medians, "first"),
    summarise("The same queries again", medians, "again"),
  ];
}

async function reopen(folder: string, previous?: OpenRelease): Promise<OpenRelease> {
  const open = (await openFeed({ folder, cache, withLog: true })).current;
  previous?.close();
  return open;
}

function combined(all: readonly Times[], average: (values: number[]) => number): Times {
  const of = (side: keyof Times): number => average(all.map((times) => times[side]));
  return { first: of("first"), again: of("again"), theirs: of("theirs") };
}

function summarise(name: string, medians: readonly Times[], side: "first" | "again"): Result {
  const { [side]: ours, theirs } = combined(medians, geometricMean);
  const worst = Math.max(...medians.map((times) => times[side] / times.theirs));
  return report({
    name,
    measured: `${ours.toFixed(2)} ms; the worst takes ${worst.toFixed(2)} of FTS5's time`,
    baseline: `SQLite FTS5: ${theirs.toFixed(1)} ms`,
    ratio: theirs / ours,
    target: side === "again" ? "5 times faster; none slower" : "",
    met: side === "again" ? theirs / ours >= 5 && worst <= 1 : undefined,
    cost: { seconds: ours / 1000 },
  });
}

/** Rows are numbered newest first, so that SQLite needs no sort for a page, and no join for words alone. */
function fillDatabase(path: string, log: Log): Database.Database {
  const database = new Database(path);
  database.exec(`PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -1000000;
    CREATE TABLE cves (n INTEGER PRIMARY KEY, id, severity, cvss, epss, kev, published);
    CREATE TABLE vendors (vendor, n, PRIMARY KEY (vendor, n)) WITHOUT ROWID;
    CREATE VIRTUAL TABLE words USING fts5(title, description, names, content = ''); BEGIN`);
  const addRow = database.prepare("INSERT INTO cves VALUES (?, ?, ?, ?, ?, ?, ?)");
  const addVendor = database.prepare("INSERT OR IGNORE INTO vendors VALUES (?, ?)");
  const addWords = database.prepare("INSERT INTO words (rowid, title, description, names) VALUES (?, ?, ?, ?)");
  const read = (position: number): unknown => JSON.parse(log.recordBytes(position).toString());
  const dated = livePositions(log, "cve").map((position) => ({
    position,
    time: Date.parse(cveSchema.parse(read(position)).published_at ?? "1970"),
  }));
  for (const [n, { position }] of dated.sort((a, b) => b.time - a.time).entries()) {
    const cve = cveSchema.parse(read(position));
    if (cve.status === "rejected") continue;
    addRow.run(
      n,
      cve.id,
      cve.severity,
      cve.cvss?.score ?? null,
      Number(cve.epss?.score ?? 0),
      Number(cve.kev),
      cve.published_at,
    );
    for (const vendor of new Set(cve.affected.map((entry) => entry.vendor?.toLowerCase().split(/[ ,]/)[0] ?? "")))
      addVendor.run(vendor, n);
    addWords.run(
      n,
      cve.title,
      cve.description,
      cve.affected.map(({ vendor, product }) => `${vendor ?? ""} ${product ?? ""}`).join(" "),
    );
  }
  const indexes = ["severity", "cvss", "epss", "kev", "published"].map(
    (column) => `CREATE INDEX by_${column} ON cves (${column});`,
  );
  database.exec(`${indexes.join(" ")} INSERT INTO words (words) VALUES ('optimize'); COMMIT; ANALYZE`);
  return database;
}

/** A function that fetches the first page's ids and gives the total. */
function prepareQuery(database: Database.Database, { match, where }: (typeof QUERIES)[number]): () => string {
  const words = `words MATCH '${match}'`;
  const filtered = match
    ? `words CROSS JOIN cves ON n = words.rowid WHERE ${words} AND ${where}`
    : `cves WHERE ${where}`;
  const from = where ? filtered : `words WHERE ${words}`;
  const order = match ? "words.rowid" : "n";
  const count = database.prepare(`SELECT count(*) FROM ${from}`).raw();
  const page = database
    .prepare(`SELECT id FROM cves WHERE n IN (SELECT ${order} FROM ${from} ORDER BY ${order} LIMIT 50)`)
    .raw();
  return () => {
    page.all();
    return String(count.get());
  };
}

function timeCall(work: () => unknown): number {
  const start = performance.now();
  work();
  return performance.now() - start;
}

function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}
