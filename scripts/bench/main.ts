import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { Command, Option } from "commander";
import { GIB } from "../../build/limits.js";
import { formatCount } from "../../build/progress.js";
import { wholeNumber } from "../terminal/options.js";
import { note, print } from "../terminal/output.js";
import { MockBucket, type Upload } from "./bucket.js";
import { measureCommands } from "./commands.js";
import { type Corpus, growCorpus } from "./corpus.js";
import { measureFirstFetch } from "./first-fetch.js";
import { measureLargeSnapshot } from "./large-snapshot.js";
import { measureMatching } from "./matching.js";
import { measureQueries } from "./queries.js";
import {
  type Built,
  describeRelease,
  fillRecentPart,
  measureChecks,
  measureFirstSync,
  measureFullBuild,
  measureHourlyBuild,
  measureHourlySync,
  measureLean,
  measureRunner,
  warm,
} from "./releases.js";
import { formatResults, type Result, timed } from "./results.js";
import { measureScanner } from "./scanner.js";
import { importSeeds, type Seeds } from "./seeds.js";
import { freePort, startServe, withServer } from "./servers.js";
import { measureDetails, measureLists } from "./serving.js";
import { crowdOut, soak } from "./soak.js";
import { measureColdLists } from "./static-host.js";
import { describeHourlyUpload, measureMonth } from "./uploads.js";

const PARTS = [
  "upload",
  "sync",
  "runner",
  "verify",
  "cold",
  "answers",
  "commands",
  "fetch",
  "serve",
  "queries",
  "load",
];
const GROWTH_FACTOR = 10;

interface Options {
  size: number;
  only: string[];
  growth: boolean;
  largeSnapshot?: boolean;
  osvScanner?: string;
  keep?: boolean;
}

const program = new Command("npm run bench --")
  .description("Measure the real commands against baselines in one run. Needs Linux, nginx, wrk and 40 GB of disk.")
  .option("--size <records>", "the number of vulnerabilities in the corpus", wholeNumber(1000, 1_000_000), 400_000)
  .addOption(
    new Option("--only <parts...>", "measure the full build, an hour's, and only these")
      .choices(PARTS)
      .default(PARTS, "all"),
  )
  .option("--no-growth", "leave out the run at a tenth of the size")
  .option("--large-snapshot", "instead, build, sync and verify a feed whose snapshot is over 2 GiB")
  .option("--osv-scanner <program>", "also time `match` beside this program")
  .option("--keep", "keep the feeds, to profile them")
  .parse();
const options = program.opts<Options>();

interface Run {
  results: Result[];
  remarks: string[];
}

async function measure(seeds: Seeds, size: number, scratch: string, parts: readonly string[]): Promise<Run> {
  note(`${formatCount(size)} records, in ${scratch}`);
  const corpus = await growCorpus(join(scratch, "feed"), seeds, size);
  const { built, result } = await measureFullBuild(corpus, scratch);
  const run: Run = { results: [result], remarks: [corpus.describe()] };
  await fillRecentPart(built);
  const bucket = new MockBucket(join(scratch, "bucket"), await freePort());
  const upload = await measureHour(built, bucket, parts, run);
  run.remarks.push(describeRelease(built));
  if (parts.includes("cold")) run.results.push(...(await measureColdLists(corpus, scratch)));
  if (parts.includes("verify")) run.results.push(...(await measureChecks(built)));
  await warm(corpus.folder);
  if (parts.includes("queries")) run.results.push(...(await measureQueries(corpus.folder, scratch)));
  if (parts.includes("commands")) run.results.push(...(await measureCommands(built)));
  if (parts.includes("serve") || parts.includes("load")) await measureServer(corpus, scratch, parts, run);
  if (parts.includes("answers")) run.results.push(...(await measureMatching(built)));
  if (parts.includes("fetch")) run.results.push(await measureFirstFetch(size, join(scratch, "fetch")));
  // Last, because it empties the recent part.
  if (upload) run.results.push(...(await measureMonth(built, bucket, upload)));
  return run;
}

/** An hour's changes, for the publisher, a mirror, a fresh runner and a bucket. */
async function measureHour(
  built: Built,
  bucket: MockBucket,
  parts: readonly string[],
  { results }: Run,
): Promise<Upload | undefined> {
  const { folder } = built.corpus;
  const firstSync = parts.includes("sync") ? await measureFirstSync(built) : undefined;
  if (firstSync) results.push(timed("First `sync`, of a whole drop", firstSync, built.fullBuild));
  if (parts.includes("upload") || parts.includes("runner")) await bucket.publish(folder);
  results.push(await measureHourlyBuild(built));
  if (firstSync) results.push(await measureHourlySync(built));
  if (parts.includes("runner")) results.push(await measureRunner(built, bucket), await measureLean(built));
  const upload = parts.includes("upload") ? await bucket.plan(folder) : undefined;
  if (upload) results.push(describeHourlyUpload(built, upload));
  return upload;
}

async function measureServer(corpus: Corpus, scratch: string, parts: readonly string[], run: Run): Promise<void> {
  await withServer(startServe(corpus.folder), async (server) => {
    if (parts.includes("serve")) {
      run.results.push(await measureDetails(server, corpus, scratch), await measureLists(server, corpus, scratch));
    }
    for (const measureLoad of parts.includes("load") ? [crowdOut, soak] : []) {
      const { result, remark } = await measureLoad(server, corpus, scratch);
      run.results.push(result);
      run.remarks.push(remark);
    }
  });
}

async function measureCorpus(folder: string): Promise<void> {
  const data = process.env.SEALFEED_TEST_DATA || undefined;
  const seeds = await importSeeds(join(folder, "seeds"), data);
  const withoutLoad = options.only.filter((part) => part !== "load");
  const smaller = options.growth
    ? await measure(seeds, Math.round(options.size / GROWTH_FACTOR), join(folder, "small"), withoutLoad)
    : undefined;
  const { results, remarks } = await measure(seeds, options.size, join(folder, "large"), options.only);
  if (data && options.osvScanner) results.push(...(await measureScanner(options.osvScanner, data, folder)));

  const machine = `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / GIB)} GiB, Node ${process.versions.node}`;
  print(
    `${formatCount(options.size)} records, grown from ${formatCount(seeds.ids.length)} ${data ? "real" : "made-up"} ones, on ${machine}.\n`,
  );
  print(formatResults(results, smaller && { results: smaller.results, factor: GROWTH_FACTOR }));
  for (const remark of remarks) print(`\n${remark}`);
}

const folder = mkdtempSync(join(tmpdir(), "sealfeed-bench-"));
try {
  if (options.largeSnapshot) print(formatResults(await measureLargeSnapshot(folder)));
  else await measureCorpus(folder);
} finally {
  if (!options.keep) rmSync(folder, { recursive: true, force: true });
}
