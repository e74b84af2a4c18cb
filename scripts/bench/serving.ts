import { writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { DETAIL_FOLDERS, feedPaths } from "../../build/disk/paths.js";
import type { Corpus } from "./corpus.js";
import { settle } from "./processes.js";
import { Random } from "./random.js";
import { type Result, rated } from "./results.js";
import { applyLoad, get, type Load, type Server, startBareServer, startNginx, withServer } from "./servers.js";

const LIST_REQUESTS = 100_000;
const COMMON_WORDS = [
  "overflow",
  "injection",
  "xss",
  "bypass",
  "remote",
  "memory",
  "denial",
  "privilege",
  "traversal",
  "csrf",
  "disclosure",
  "execution",
];

const listSchema = z.object({ manifest: z.object({ data: z.object({ items: z.array(z.unknown()) }) }) });

/** Every record's detail once, in a scattered order. */
export function detailPaths({ ids }: Corpus): string[] {
  const random = new Random(3);
  return ids
    .map((id) => ({ id, order: random.below(2 ** 31) }))
    .sort((a, b) => a.order - b.order)
    .map(({ id }) => `cves/${id}`);
}

/** Lists by vendor, by vendor and product, and by words, with the names of randomly drawn records. */
export function listPaths({ products, words }: Corpus): string[] {
  const random = new Random(4);
  return Array.from({ length: LIST_REQUESTS }, () => {
    const { vendor, product } = random.pick(products);
    const word = (): string => random.pick(COMMON_WORDS);
    const parameters = random.pick<Record<string, string>>([
      { vendor },
      { vendor, product },
      { vendor, q: word() },
      { q: `${word()} ${word()}` },
      { q: `${random.pick(words)} OR ${word()}` },
    ]);
    return `cves?${new URLSearchParams(parameters)}`;
  });
}

/** The second of two equal runs, so that both sides are measured warm. */
async function steadyLoad(server: Server, paths: readonly string[], scratch: string): Promise<Load> {
  await applyLoad(server, paths.toReversed(), scratch, { seconds: 5 });
  const load = await applyLoad(server, paths, scratch);
  if (load.failed > 0) throw new Error(`${load.failed} of ${load.requests} requests failed`);
  return load;
}

export async function measureDetails(server: Server, corpus: Corpus, scratch: string): Promise<Result> {
  const [paths, folder] = [detailPaths(corpus), feedPaths(corpus.folder).public];
  await settle(join(folder, DETAIL_FOLDERS.cve));
  const nginx = await withServer(startNginx(corpus.folder, scratch), (baseline) =>
    steadyLoad(baseline, paths, scratch),
  );
  const { rate } = await steadyLoad(server, paths, scratch);
  return rated("Details over scattered ids, key and quota checked", rate, ["nginx", nginx.rate], 0.3);
}

export async function measureLists(server: Server, corpus: Corpus, scratch: string): Promise<Result> {
  const paths = listPaths(corpus);
  const rows: unknown[] = [];
  for (const path of paths.slice(-300))
    rows.push(...listSchema.parse(await (await get(server, path)).json()).manifest.data.items);
  const rowsFile = join(scratch, "rows.ndjson");
  writeFileSync(rowsFile, rows.map((row) => JSON.stringify(row)).join("\n"));

  const bare = await withServer(startBareServer(rowsFile), (baseline) => steadyLoad(baseline, paths, scratch));
  const ours = await steadyLoad(server, paths, scratch);
  const sized = ({ bytesEach }: Load): string => `${Math.round(bytesEach / 1000)} kB each`;
  const result = rated(
    "Signed lists over varied vendor, product and `q`",
    ours.rate,
    [`bare server, ${sized(bare)}`, bare.rate],
    0.35,
  );
  return { ...result, measured: `${result.measured}, ${sized(ours)}` };
}
