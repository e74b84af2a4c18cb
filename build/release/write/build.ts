import { tmpdir } from "node:os";
import { Checksums } from "../../disk/checksums.js";
import { withLock } from "../../disk/lock.js";
import type { FeedPaths } from "../../disk/paths.js";
import type { SigningKey } from "../../disk/private-keys.js";
import { currentSigningKey, findSigningKey } from "../../disk/private-keys.js";
import { readSettings, type Settings } from "../../disk/settings.js";
import { SealfeedError } from "../../errors.js";
import { Spool } from "../../log/spool.js";
import type { MergedContent } from "../../merge/content.js";
import { silent } from "../../progress.js";
import { listFrozen } from "../../sources/advisories/osv-choices.js";
import { readSourceStatuses } from "../../sources/store.js";
import { sourceWarnings } from "../../trust/freshness.js";
import type { Origin } from "../read/origin.js";
import { readPageSets } from "../read/page-sets.js";
import { isMirror } from "../read/state.js";
import { type AppendOptions, appendRelease, type Draft } from "./append.js";
import { findChanges } from "./difference.js";
import { addLicenceText } from "./licences.js";
import { refuseForeignFolder } from "./own-files.js";
import { fetchPrevious, openPredecessor, type Predecessor } from "./predecessor.js";
import { type ChangeTally, countRecords, refuseShrink, tallyChanges } from "./tally.js";

export interface BuildOptions extends AppendOptions {
  allowShrink?: boolean;
  /** Start a new history, whatever came before. */
  newLog?: boolean;
  /** Where to fetch the last release from, first. */
  previous?: Origin;
  /** The feed that `--fetch` keeps. It has no details or snapshot, and feed.yaml does not choose its ecosystems. */
  onDemand?: boolean;
}

export interface BuildResult {
  number: number;
  cursor: string;
  digest: string;
  expires_at: string;
  /** The publisher's. */
  pin: string;
  changes: ChangeTally;
}

/** Makes the next release: a function of the content, the previous release, the time and the key. */
export async function buildRelease(paths: FeedPaths, options: BuildOptions): Promise<BuildResult> {
  const settings = { ...readPublisherSettings(paths), ...(options.onDemand && { details: false, snapshot: false }) };
  const key = currentSigningKey(paths);
  refuseForeignFolder(paths.public);
  return withLock(paths, () => {
    const job = { ...options, paths, settings, key, checksums: new Checksums(paths) };
    return withDraft(job, async (before, draft, changes) => {
      const { digest, release } = await appendRelease(before, draft, job);
      const { number, cursor, expires_at } = release;
      return { number, cursor, digest, expires_at, pin: key.pin, changes };
    });
  });
}

/** What a build would change. It validates everything and writes nothing. Only `previous` needs a key. */
export async function checkContent(paths: FeedPaths, options: BuildOptions): Promise<ChangeTally> {
  const job = { ...options, paths, settings: readPublisherSettings(paths), key: findSigningKey(paths) };
  return withDraft(job, async (_before, _draft, tally) => tally);
}

function readPublisherSettings(paths: FeedPaths): Settings {
  if (!isMirror(paths)) return readSettings(paths);
  throw new SealfeedError(
    "refused",
    `${paths.root} is a mirror, and its records come from its publisher; run "sealfeed sync", or build in another folder`,
  );
}

interface Job extends BuildOptions {
  paths: FeedPaths;
  settings: Settings;
  key: SigningKey | undefined;
  checksums?: Checksums;
}

/** Opens the release to build on, and compares the content with it. Without `checksums`, nothing is written. */
async function withDraft<Result>(
  job: Job,
  use: (before: Predecessor, draft: Draft, tally: ChangeTally) => Promise<Result>,
): Promise<Result> {
  const { paths, settings, key, checksums, previous, progress = silent } = job;
  const pages = readPageSets(settings);
  const spool = new Spool(checksums ? paths.private : tmpdir());
  let before: Predecessor | undefined;
  try {
    const fetching = { settings, spool, progress };
    if (previous) before = await fetchPrevious(paths, previous, { ...fetching, key: key ?? currentSigningKey(paths) });
    before ??= await openPredecessor(paths, settings, key, { ...job, progress });
    const { changes, fields } = await compareContent(job, before, checksums && spool);
    const tally = tallyChanges(before.log, changes);
    if (!job.allowShrink) refuseShrink(tally);
    for (const warning of sourceWarnings(fields, job.at)) progress.warn(`${warning}; run "sealfeed import"`);
    return await use(before, { changes, counts: countRecords(tally), fields: { ...fields, pages } }, tally);
  } finally {
    spool.close();
    before?.log.close();
  }
}

/** The merged records do not outlive this, which frees their memory for the index. */
async function compareContent(job: Job, { log }: Predecessor, spool: Spool | undefined) {
  const { paths, onDemand, progress = silent } = job;
  const options = { spool, cacheFolder: paths.cache, scoresAdvised: onDemand, progress };
  const { content, changes } = await findChanges(paths, log, options);
  for (const note of content.notes) progress.note(note);
  for (const warning of content.warnings) progress.warn(warning);
  return { changes, fields: describeContent(job, content) };
}

function describeContent({ paths, settings, onDemand }: Job, content: MergedContent): Omit<Draft["fields"], "pages"> {
  const frozen = onDemand ? [] : listFrozen(paths);
  return {
    aliases: content.aliases,
    curated: content.curatedDigest,
    sources: readSourceStatuses(paths.imported).map(addLicenceText),
    ...(settings.sample && { sample: true }),
    ...(frozen.length > 0 && { frozen }),
  };
}
