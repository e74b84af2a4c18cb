import * as z from "zod";
import { DAY_MS } from "../../limits.js";
import { addressSetting, defineSource, type ImportRun } from "../source.js";
import { listReader } from "./json-list.js";
import { applyRedactions, combineLeakLines, gangNameSchema, linesOfPosts, postSchema } from "./leak-posts.js";
import type { Listing } from "./lines.js";
import { type LeakLine, leakLineSchema } from "./lines.js";
import { fillAddress, formatDay, type Period, planPeriods, rememberPeriod } from "./periods.js";
import { applyListings } from "./unlisted-posts.js";

/** The trackers' oldest posts are of January 2020. */
const FIRST_DAY = "2020-01-01";

const POSTS = {
  expected: "a list of RansomLook posts",
  under: "posts",
  marks: ["post_title"],
  item: postSchema.extend({ private: z.boolean().nullish() }),
};

const settings = z.strictObject({
  url: addressSetting("https://www.ransomlook.io/api/posts/period/{from}/{to}", "The posts between two days"),
  first_day: z.iso.date().default(FIRST_DAY).describe("The first day to import. An earlier one is filled in"),
  history_days: z.int().min(1).max(10_000).optional().describe("Reach back only this many days, instead"),
});

type Settings = z.infer<typeof settings>;

const read = listReader(POSTS, linesOfPosts);

async function pull(run: ImportRun<Settings>): Promise<void> {
  const { url, first_day, history_days } = run.settings;
  // A file, or an address such as /api/recent, is whole for no period.
  if (!url.includes("{from}") || !url.includes("{to}")) {
    const days = { from: first_day, to: formatDay(run.now + DAY_MS) };
    await run.part("posts", () => read(run.fetch(fillAddress(url, days)), run));
    return;
  }
  const start = history_days === undefined ? Date.parse(first_day) : run.now - history_days * DAY_MS;
  for (const period of planPeriods(run, start)) await run.part(period.year, () => readPeriod(period, run));
}

const gangOfItem = z.object({ group_name: gangNameSchema });

async function* readPeriod(period: Period, run: ImportRun<Settings>): AsyncIterable<LeakLine> {
  const { from, to } = period;
  const unreadGangs: Listing["unread_gangs"] = [];
  const noteMalformed = (item: Record<string, unknown>): string => {
    unreadGangs.push(gangOfItem.safeParse(item).data?.group_name ?? null);
    return `a post of ${period.year}`;
  };
  const files = run.fetch(fillAddress(run.settings.url, { from, to }));
  yield* listReader({ ...POSTS, makeId: noteMalformed }, linesOfPosts)(files, run);
  yield { id: `listing-${period.year}`, from, to, unread_gangs: unreadGangs };
  rememberPeriod(run, period);
}

export const ransomlook = defineSource<Settings, LeakLine>({
  name: "ransomlook",
  description: "Ransomware leak announcements, from RansomLook",
  licence: "CC-BY-4.0",
  credit: "RansomLook (https://www.ransomlook.io), changed: reduced to victim, gang and date",
  refresh: "hourly",
  enabledByDefault: true,
  coverage: "window",
  revision: 3,
  settings,
  line: leakLineSchema,
  read,
  pull,
  combine: combineLeakLines,
  reconcile(lines, from, run) {
    applyListings(lines, from.incoming, run);
    applyRedactions(lines, from);
  },
});
