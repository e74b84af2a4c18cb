import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Corpus } from "./corpus.js";
import { writeInventory } from "./inventory.js";
import { type Cost, sealfeed, startProgram, startSealfeed, takeMedian } from "./processes.js";
import type { Built } from "./releases.js";
import { type Result, timed } from "./results.js";

// The commands that read a feed folder, the local MCP server and the library. Each is timed from its start to its exit.

const QUERY = "remote code execution";
/** The corpus's scores are cubes of evenly spread numbers. */
const A_TENTH = `q=epss>=${(0.9 ** 3).toFixed(3)}`;
const EXPORTS = {
  "`export` of all, CSV": ["cves"],
  "`export` of a tenth, NDJSON": ["cves", A_TENTH, "--format", "ndjson"],
  "`export` of a tenth, `--whole`": ["cves", A_TENTH, "--whole"],
  "`export` of a tenth, STIX": ["cves", A_TENTH, "--format", "stix"],
  "`export` of a tenth, MISP": ["cves", A_TENTH, "--format", "misp"],
  "`export` of the advisories, OSV": ["advisories", "--format", "osv"],
};

export async function measureCommands(built: Built): Promise<Result[]> {
  return [...(await measureQuestions(built.corpus)), ...(await measureExports(built)), await measureWatch(built)];
}

async function measureQuestions({ folder, ids, products }: Corpus): Promise<Result[]> {
  const [id = "", [product]] = [ids[0], products];
  const calls = {
    search_cves: { q: QUERY },
    get_cve: { id },
    list_ransomware_incidents: {},
    match_inventory: { items: [{ ...product, version: "1.0" }] },
  };
  const questions = {
    "`search`, three words": () => sealfeed(folder, "search", QUERY),
    "`show`": () => sealfeed(folder, "show", id),
    "`stats`, by vendor": () => sealfeed(folder, "stats", "cves", "--by", "vendor"),
    "`mcp`: a search, a record, leak claims and a match": () => callTools(folder, calls),
    "The library: open, search and read a page's records": () => startProgram("library", folder, QUERY).finish(),
  };
  const start = await takeMedian(() => sealfeed(folder, "--version"));
  const results = [];
  for (const [name, run] of Object.entries(questions)) {
    results.push(timed(name, await takeMedian(run), ["`--version`", start]));
  }
  return results;
}

async function callTools(folder: string, calls: Record<string, object>): Promise<Cost> {
  const server = startSealfeed(folder, ["mcp"]);
  const send = (id: number | string, method: string, params: object) =>
    server.exchange(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  const clientInfo = { name: "bench", version: "1" };
  await send(0, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
  const replies = [];
  for (const [name, given] of Object.entries(calls)) {
    replies.push(await send(name, "tools/call", { name, arguments: given }));
  }
  const cost = await server.finish();
  const failure = replies.find((reply) => !reply.includes('\\"manifest\\"'));
  if (failure !== undefined) throw new Error(`a tool failed: ${failure}`);
  return cost;
}

async function measureExports({ corpus, scratch, oneThread }: Built): Promise<Result[]> {
  const out = join(scratch, "export");
  const results = [];
  for (const [name, args] of Object.entries(EXPORTS)) {
    results.push(timed(name, await sealfeed(corpus.folder, "export", ...args, "--out", out), oneThread));
    rmSync(out, { recursive: true });
  }
  return results;
}

/** A run after the first, which also reads the state and compares. */
async function measureWatch({ corpus, scratch }: Built): Promise<Result> {
  const [inventory, file] = [writeInventory(corpus, scratch), join(scratch, "watch.yaml")];
  const settings = { inventories: [inventory], organisations: ["Acme Cable Ltd"], queries: { exploited: "kev:true" } };
  writeFileSync(file, JSON.stringify(settings));
  await sealfeed(corpus.folder, "watch", file);
  const cost = await sealfeed(corpus.folder, "watch", file);
  const match = await sealfeed(corpus.folder, "match", inventory);
  return timed("`watch`: 1,000 components, an organisation and a query", cost, ["`match`", match]);
}
