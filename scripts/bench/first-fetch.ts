import { createWriteStream, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { replaceFile } from "../../build/disk/files.js";
import { feedPaths, RELEASE_PATH } from "../../build/disk/paths.js";
import { formatZip } from "../../build/export/zip.js";
import { formatCount } from "../../build/progress.js";
import { SOURCES } from "../../build/sources/registry.js";
import { startSealfeed } from "./processes.js";
import { Random } from "./random.js";
import { formatCost, type Result, report } from "./results.js";
import { startNginx, withServer } from "./servers.js";

// A first `match --fetch`, from a made-up npm export on loopback. The other sources are switched off.

const MOST = { seconds: 60, megabytes: 1000 };
/** About as many as OSV's npm export has to each CVE of a full feed. */
const RECORDS_PER_CVE = 0.575;
const RECORDS_PER_FLAW = 40;
const PADDING_WORDS = 100;

async function* makeRecords(count: number): AsyncGenerator<[string, Buffer]> {
  const random = new Random(5);
  const words = Array.from({ length: 5000 }, () => random.word());
  for (let number = 0; number < count; number++) {
    const isFlaw = number % RECORDS_PER_FLAW === 0;
    const name = number === 0 ? "first" : `${random.word()}-${random.pick(words)}`;
    const time = new Date(Date.UTC(2022, 0, 1 + random.below(1500))).toISOString();
    const events = [{ introduced: "0" }, ...(isFlaw ? [{ fixed: "2.0.0" }] : [])];
    const record = {
      id: `${isFlaw ? "BENCH" : "MAL"}-2025-${number}`,
      published: time,
      modified: time,
      summary: `${isFlaw ? "Prototype pollution" : "Malicious code"} in ${name} (npm)`,
      details: Array.from({ length: PADDING_WORDS }, () => random.pick(words)).join(" "),
      affected: [{ package: { ecosystem: "npm", name }, ranges: [{ type: "SEMVER", events }] }],
      references: [{ type: "ADVISORY", url: `https://advisories.example/${name}` }],
    };
    yield [`${record.id}.json`, Buffer.from(JSON.stringify(record))];
  }
}

export async function measureFirstFetch(size: number, scratch: string): Promise<Result> {
  const count = Math.round(size * RECORDS_PER_CVE);
  const [upstream, cache, inventory] = [join(scratch, "osv"), join(scratch, "cache"), join(scratch, "packages.csv")];
  for (const [ecosystem, records] of Object.entries({ npm: count, "[EMPTY]": 1 })) {
    const archive = join(feedPaths(upstream).public, ecosystem, "all.zip");
    mkdirSync(dirname(archive), { recursive: true });
    await pipeline(formatZip(makeRecords(records), ""), createWriteStream(archive));
  }
  // nginx counts as started once it answers for this.
  replaceFile(join(feedPaths(upstream).public, RELEASE_PATH), "");
  replaceFile(inventory, "purl\npkg:npm/first@1.0.0\n");

  return withServer(startNginx(upstream, scratch), async ({ url }) => {
    const off = Object.fromEntries(SOURCES.map(({ name }) => [name, { enabled: false }]));
    replaceFile(feedPaths(join(cache, "feed")).settings, JSON.stringify({ sources: { ...off, osv: { url } } }));
    const run = startSealfeed(undefined, ["match", inventory, "--fetch"], {
      env: { SEALFEED_CACHE: cache, no_proxy: "*" },
    });
    const cost = await run.finish();
    if (!run.stdout.includes("BENCH-2025-0")) throw new Error(`--fetch missed the flaw:\n${run.stdout}`);
    return report({
      name: `First \`match --fetch\`, of ${formatCount(count)} npm records`,
      measured: formatCost(cost),
      target: `${MOST.seconds} s; ${MOST.megabytes / 1000} GB`,
      met: cost.seconds <= MOST.seconds && cost.megabytes <= MOST.megabytes,
      cost,
    });
  });
}
