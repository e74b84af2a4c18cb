import { join } from "node:path";
import glob from "fast-glob";
import { type Amount, formatAmount, formatBytes, measureFiles, sumAmounts } from "./amounts.js";
import { CHANGES_A_DAY } from "./corpus.js";
import { writeInventory } from "./inventory.js";
import { type Cost, readPin, sealfeed, startSealfeed } from "./processes.js";
import { type Built, readRelease } from "./releases.js";
import { formatCost, type Result, sized, timed } from "./results.js";
import { startNginx, withServer } from "./servers.js";
import { countBaseMoves, MONTH_DAYS } from "./uploads.js";

// What `match` costs in a feed folder, and what it downloads from nginx.

const MOST_BYTES = { first: 32e6, quick: 10e6, nextDay: 3e6, dayOfMonth: 7e6 };

interface Download {
  amount: Amount;
  cost: Cost;
}

function limited(name: string, amount: Amount, most: number, detail: string): Result {
  return sized(name, amount, { detail, target: formatBytes(most), met: amount.bytes <= most });
}

/** It makes a release with an ordinary day's changes. */
export async function measureMatching(built: Built): Promise<Result[]> {
  const { corpus, scratch, oneThread } = built;
  const { folder } = corpus;
  const inventory = writeInventory(corpus, scratch);
  const local = await sealfeed(folder, "match", inventory);
  const results = [timed("`match`, 1,000 components", local, oneThread, { ratio: 0.06, megabytes: 400 })];

  return withServer(startNginx(folder, scratch), async ({ url }) => {
    const args = ["match", inventory, "--from", url, "--pin", readPin(folder)];
    const first = await download(join(scratch, "whole-cache"), args);
    const quick = await download(join(scratch, "quick-cache"), [...args, "--quick"]);
    // In a small corpus a whole day's changes would move the base.
    corpus.change(Math.min(CHANGES_A_DAY, Math.round(corpus.ids.length / 100)), Date.now());
    await sealfeed(folder, "build");
    const next = await download(join(scratch, "whole-cache"), args);
    return [
      ...results,
      limited("First `match --from`", first.amount, MOST_BYTES.first, formatCost(first.cost)),
      limited("First `match --from --quick`", quick.amount, MOST_BYTES.quick, formatCost(quick.cost)),
      ...describeLaterDays(folder, first, next),
    ];
  });
}

/** What was downloaded is what the cache has gained, but for three small packets. */
async function download(cache: string, args: string[]): Promise<Download> {
  const listKept = (): string[] => glob.sync("leaves/**", { cwd: cache });
  const before = new Set(listKept());
  const cost = await startSealfeed(undefined, args, { env: { SEALFEED_CACHE: cache, no_proxy: "*" } }).finish();
  const gained = listKept().filter((path) => !before.has(path));
  return { amount: measureFiles(cache, gained), cost };
}

/** The recent part is over half full by then, so a month that is summed from that day errs on the high side. */
function describeLaterDays(folder: string, first: Download, next: Download): Result[] {
  const { records, recent } = readRelease(folder);
  const moves = recent === 0 ? MONTH_DAYS : Math.min(MONTH_DAYS, countBaseMoves(records));
  const day = sumAmounts([moves / MONTH_DAYS, first.amount], [1 - moves / MONTH_DAYS, next.amount]);
  const ofDay = `${formatCost(next.cost)}${recent === 0 ? "; so small a feed moves its base with every release" : ""}`;
  const ofMonth = `${moves.toFixed(1)} days of ${formatAmount(first.amount)}, and the others like the one above`;
  return [
    limited("`match --from` after an ordinary day", next.amount, MOST_BYTES.nextDay, ofDay),
    limited("`match --from` on an average day of a month", day, MOST_BYTES.dayOfMonth, ofMonth),
  ];
}
