import { accessSync, constants, mkdirSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { withLockIn } from "../disk/lock.js";
import { describeError, hasCode, SealfeedError, UNWRITABLE } from "../errors.js";
import { groupBy } from "../group.js";
import { readInventoryFiles } from "../match/inventory/file.js";
import { describeUnchecked } from "../match/unchecked.js";
import type { Incident } from "../records/schemas.js";
import type { OpenRelease } from "../replies/answers.js";
import { HttpClient } from "../transfer/http.js";
import { incompleteSources, SAMPLE_WARNING, staleness } from "../trust/freshness.js";
import type { ListName } from "../trust/release.js";
import { joinEnded, sightEnded } from "../watch/ended.js";
import { type Change, sortByUrgency, type WatchedRelease } from "../watch/events.js";
import { Findings, type WatchedFile } from "../watch/findings.js";
import type { WatchSettings, Webhook } from "../watch/settings.js";
import {
  checkFreshness,
  listClaims,
  listUntold,
  lookForOrganisations,
  OUTAGE_KEY,
  runQueries,
  type Sighting,
  sightOutage,
} from "../watch/sightings.js";
import { type Answers, type Outbox, WatchState } from "../watch/state.js";
import { deliver, fingerprint } from "../watch/webhooks.js";
import { followClaims, listClaimQueries } from "../watch/withdrawals.js";
import { judgeGaps, type MatchQuestion, prepareMatch } from "./match.js";
import { type FetchingSource, withFeedFor } from "./open.js";

export interface WatchOptions {
  source: FetchingSource;
  statePath: string;
  /** Shows the report. The state moves only after it has returned. */
  show(report: WatchReport): Promise<void>;
}

export interface WatchReport {
  /** While the feed is unreachable, the last one that answered, if that is known. */
  release: WatchedRelease | null;
  /** The most urgent first. */
  changes: Change[];
  /** Those that the last run did not give, and all that is unchecked if there is anything to tell. */
  warnings: string[];
  /** Only on the first run: what already holds, and so will be no news. */
  start?: { release: WatchedRelease; answers: Answers; sightings: Change[] };
}

/** What one release says of all that is watched. */
interface Answered {
  release: WatchedRelease;
  sightings: Sighting[];
  warnings: string[];
  /** What nothing can be said of, in words. */
  unchecked: string[];
  findings: Findings;
  /** Every leak claim of the release, if any could be of interest. */
  claims: Incident[];
}

/** The feed gave no answer, or one that may not be used. Only that is told. */
interface Unanswered {
  release: WatchedRelease | null;
  sightings: Sighting[];
  failure: unknown;
}

/** Tells what is new since the last run. Whatever stops it, the next run tells the same again, and so loses nothing. */
export async function watch(settings: WatchSettings, { source, statePath, show }: WatchOptions): Promise<void> {
  return withLockIn(makeLockFolder(statePath), statePath, async () => {
    const state = new WatchState(statePath);
    const last = state.read();
    const today = await askFeed(settings, source, last?.answers.release);
    const told = new Set(last?.answers.told);
    const keys = today.sightings.map(({ key }) => key);
    const sighted = joinEnded(listUntold(today.sightings, told));

    async function tell(
      { changes, taken }: Outbox,
      answers: Answers,
      news: Change[],
      warnings: string[],
    ): Promise<void> {
      const outbox = { answers, changes: [...changes, ...news], taken };
      if (outbox.changes.length > 0) state.hold(outbox);
      await show({ release: today.release, changes: sortByUrgency(outbox.changes), warnings });
      await notify(settings.notify, today.release, outbox, state);
      state.advance(answers);
    }

    if ("failure" in today) {
      const kept = [...told].filter((key) => key !== OUTAGE_KEY);
      if (last) await tell(last, { ...last.answers, told: [...new Set([...kept, ...keys])] }, sighted, []);
      throw today.failure;
    }
    const { release, findings } = today;
    const changes = today.sightings.map(({ change }) => change);
    const { claims, withdrawals } = followClaims(last?.answers, changes, today.claims, settings);
    const answers = {
      ...findings.toAnswers(),
      told: [...keys, ...today.unchecked, ...today.warnings],
      claims,
      release,
    };
    const news = last ? [...findings.changesSince(last.answers), ...sighted, ...withdrawals] : [];
    const warnings = chooseWarnings(today, told, news.length > 0);
    if (last) return tell(last, answers, news, warnings);
    await show({ release, changes: [], warnings, start: { release, answers, sightings: sighted } });
    state.advance(answers);
  });
}

/** Each is given once. But a list of news would look whole without what is unchecked, and silence from a sample means nothing. */
function chooseWarnings(today: Answered, told: ReadonlySet<string>, hasNews: boolean): string[] {
  const sample = today.release.sample ? [SAMPLE_WARNING] : [];
  const unchecked = today.unchecked.filter((warning) => hasNews || !told.has(warning));
  return [...new Set([...sample, ...unchecked, ...today.warnings.filter((warning) => !told.has(warning))])];
}

function makeLockFolder(statePath: string): string {
  const folder = `${statePath}.lock`;
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(dirname(statePath), constants.W_OK);
  } catch (cause) {
    if (!hasCode(cause, ...UNWRITABLE)) throw cause;
    throw new SealfeedError("usage", `cannot write ${statePath}; give --state a file that you may write`, { cause });
  }
  return folder;
}

/** Asks everything as one question, so that all of it is asked again if a new release sweeps the one that is open. */
async function askFeed(
  settings: WatchSettings,
  source: FetchingSource,
  lastRelease: WatchedRelease | undefined,
): Promise<Answered | Unanswered> {
  const { vex, ignore, aliases, omit, only_fixed: onlyFixed } = settings;
  const files = await readFiles(settings);
  // All inventories in one match, so that what is fetched does not even show how many there are.
  const items = files.flatMap((file) => file.items);
  const match = await prepareMatch(items, { ...source, vex, ignore, aliases, omit, onlyFixed, unattributed: false });
  const question = { inventory: items, lists: listWatchedLists(settings) };
  try {
    // A host that has stopped is just what the webhooks must hear of, so its release is opened before it is refused.
    return await withFeedFor(question, { ...source, allowStale: true, aliases: match.aliases }, async (open, gaps) => {
      const release = describeRelease(open);
      const stale = checkFreshness(open.release, open.generatedAt, Date.now());
      const refusal = source.from === undefined || source.allowStale ? undefined : staleness(open, Date.now());
      if (refusal) {
        const failure = new SealfeedError(refusal.code, `${refusal.message}, or pass --allow-stale`);
        return { release, sightings: stale, failure };
      }
      const { findings, ended, warnings, unchecked } = await matchFiles(files, match, open);
      const { claims, ...listed } = await searchLists(settings, open);
      const unfetched = judgeGaps(gaps, {});
      return {
        release,
        findings,
        claims,
        unchecked: [...unfetched.unchecked.map((gap) => `unchecked: ${describeUnchecked(gap)}`), ...unchecked],
        sightings: [...stale, ...ended, ...listed.sightings],
        warnings: [...unfetched.warnings, ...incompleteSources(open.release), ...listed.warnings, ...warnings],
      };
    });
  } catch (failure) {
    // These are the user's own mistakes, such as a query with an unknown field.
    if (hasCode(failure, "usage", "invalid_content")) throw failure;
    return { release: lastRelease ?? null, sightings: [sightOutage(failure, lastRelease?.feed)], failure };
  }
}

function listWatchedLists({ organisations, queries }: WatchSettings): ListName[] {
  const searched = Object.values(queries).map((query) => query.in);
  return organisations.length > 0 ? [...searched, "incidents", "breaches"] : searched;
}

function describeRelease({ release, generatedAt }: OpenRelease): WatchedRelease {
  const { feed, number, expires_at, cursor, sample } = release;
  return { feed, number, generated_at: generatedAt, expires_at, cursor, ...(sample && { sample }) };
}

async function searchLists({ organisations, queries }: WatchSettings, open: OpenRelease) {
  const claims = organisations.length + listClaimQueries(queries).length > 0 ? await listClaims(open) : [];
  const looked = [await lookForOrganisations(open, claims, organisations), await runQueries(open, queries)];
  return {
    claims,
    sightings: looked.flatMap(({ sightings }) => sightings),
    warnings: looked.flatMap(({ warnings }) => warnings),
  };
}

async function matchFiles(files: WatchedFile[], match: MatchQuestion, open: OpenRelease) {
  if (files.length === 0) {
    return {
      findings: new Findings([], { groups: [], suppressedGroups: [], unrecognised: [] }),
      ended: [],
      warnings: [],
      unchecked: [],
    };
  }
  const report = await match.ask(open);
  // Most packages have no advisory, so that is no sign of a wrong name. What is unreadable is among the unchecked.
  const misses = report.unrecognised.filter(({ kind }) => kind !== "package" && kind !== "unreadable");
  const warnings = [...report.warnings, ...misses.map(({ item, reason }) => `${item} is not checked: ${reason}`)];
  const unchecked = report.unchecked.flatMap((gap) =>
    gap.code === "sample" ? [] : `unchecked: ${describeUnchecked(gap)}`,
  );
  return { findings: new Findings(files, report), ended: sightEnded(report.end_of_life), warnings, unchecked };
}

async function readFiles({ inventories, exclude, folder }: WatchSettings): Promise<WatchedFile[]> {
  // Read together, as match would, so that an SBOM that is named covers the project beside it.
  const byOptions = groupBy(inventories, ({ path, ...options }) => JSON.stringify(options));
  const files = [];
  try {
    for (const alike of byOptions.values()) {
      const { path: _, ...options } = alike[0];
      // A glob counts from the folder that is searched, and from the watch file's.
      const globs = [...exclude, ...options.exclude].flatMap((glob) => [glob, resolve(folder, glob)]);
      const paths = alike.map(({ path }) => path);
      files.push(await readInventoryFiles(paths, { ...options, exclude: globs }));
    }
  } catch (error) {
    if (!(error instanceof SealfeedError && error.option)) throw error;
    const example = '{ path: FILE, columns: { product: "HEADING" }, encoding: NAME, distro: RELEASE }';
    throw new SealfeedError("invalid_input", `${describeError(error)}\nFor watch, write the inventory as ${example}`);
  }
  return files.flat().map(({ name, items }) => ({ name: relative(folder, name), items }));
}

/** Gives each webhook what it has not taken yet. One that fails does not hold up the others. */
async function notify(
  webhooks: Webhook[],
  release: WatchedRelease | null,
  outbox: Outbox,
  state: WatchState,
): Promise<void> {
  const http = new HttpClient();
  const failures: string[] = [];
  try {
    for (const [index, webhook] of webhooks.entries()) {
      const due = outbox.changes.slice(outbox.taken[fingerprint(webhook)]);
      if (due.length === 0) continue;
      const failure = await deliver(http, webhook, release, sortByUrgency(due));
      if (failure) failures.push(`webhook ${index + 1} (${webhook.format}) ${failure}`);
      else outbox.taken[fingerprint(webhook)] = outbox.changes.length;
      state.hold(outbox);
    }
  } finally {
    await http.close();
  }
  if (failures.length > 0) {
    throw new SealfeedError(
      "upload_failed",
      `${failures.join(", and ")}; the events are kept, and the next run sends them`,
    );
  }
}
