import type { Checksums } from "../../disk/checksums.js";
import type { FeedPaths } from "../../disk/paths.js";
import { KEY_VARIABLE, type SigningKey } from "../../disk/private-keys.js";
import type { Settings } from "../../disk/settings.js";
import { SealfeedError } from "../../errors.js";
import { emptyLog, type Log } from "../../log/log.js";
import { openLog } from "../../log/open.js";
import type { Progress } from "../../progress.js";
import { quote } from "../../records/text.js";
import { formatTime } from "../../records/time.js";
import { computeLogId } from "../../trust/cursor.js";
import type { SignedRelease } from "../../trust/presented.js";
import type { Release } from "../../trust/release.js";
import { readHistory } from "../read/state.js";
import { findIntactRelease, findStoredRelease, isDamage } from "../read/stored.js";
import { openCheckedLog } from "./chunk-files.js";
import type { Fetched } from "./restore.js";

/** What a build goes on from. */
export interface Predecessor extends Partial<Omit<Fetched, "parent">> {
  name: Pick<Release, "feed" | "started_at">;
  log: Log;
  /** The release that the next one follows. Absent when a history starts. */
  parent: SignedRelease | undefined;
  /** The release in public/, even if it is not followed. */
  held: SignedRelease | undefined;
}

interface Options {
  at: number;
  newLog?: boolean;
  /** The published release, if that is the one to go on from. */
  fetched?: Fetched | undefined;
  /** Absent for a run that writes nothing. */
  checksums?: Checksums;
  progress: Progress;
}

const CONTINUE_OR_START =
  "pass --previous URL to go on from the published release, or --new-log to start a history that every mirror must accept with --reset";

/** Opens the release to build on, and refuses whatever would fork the history by accident. */
export async function openPredecessor(
  paths: FeedPaths,
  settings: Settings,
  key: SigningKey | undefined,
  options: Options,
): Promise<Predecessor> {
  const { fetched, checksums, progress } = options;
  if (fetched) {
    checkContinuity(fetched.parent, settings, key);
    return { ...fetched, name: fetched.parent.release, held: findIntactRelease(paths) };
  }
  const held = options.newLog ? findIntactRelease(paths) : await withRepairAdvice(async () => findStoredRelease(paths));
  if (!options.newLog && checksums) refuseFork(paths, held, key);
  if (!held || options.newLog) {
    const name = { feed: settings.name, started_at: formatTime(options.at) };
    if (computeLogId(name) === (held?.logId ?? readHistory(paths)?.log)) {
      progress.warn(
        "the new log starts at the same time as the old one, so clients cannot tell their cursors apart; give another --at",
      );
    }
    return { name, log: emptyLog(name), parent: undefined, held };
  }
  checkContinuity(held, settings, key);
  const log = await withRepairAdvice(() =>
    checksums ? openCheckedLog(held, { paths, checksums, progress }) : openLog(paths, held, { readOnly: true }),
  );
  return { log, name: held.release, parent: held, held };
}

function refuseFork(paths: FeedPaths, held: SignedRelease | undefined, key: SigningKey | undefined): void {
  const last = readHistory(paths);
  const refuse = (found: string): never => {
    throw new SealfeedError("refused", `${found}; ${CONTINUE_OR_START}`);
  };
  if (!held && last) refuse(`this feed has built release ${last.number}, and ${paths.public} holds none`);
  if (!held && key?.fromEnvironment) refuse(`the key comes from ${KEY_VARIABLE}, and ${paths.public} holds no release`);
  if (held && last?.log === held.logId && held.release.number < last.number) {
    refuse(
      `this feed has built release ${last.number}, and ${paths.public} holds the older release ${held.release.number}`,
    );
  }
}

function checkContinuity(
  { release, key: heldKey }: SignedRelease,
  settings: Settings,
  key: SigningKey | undefined,
): void {
  if (release.feed !== settings.name) {
    throw new SealfeedError(
      "refused",
      `feed.yaml names the feed ${quote(settings.name)}, and its releases ${quote(release.feed)}. The name is part of every cursor: put it back, or pass --new-log`,
    );
  }
  if (key && key.pin !== heldKey.pin) {
    throw new SealfeedError(
      "wrong_pin",
      `the release in public/ belongs to ${heldKey.pin}, and the signing key to ${key.pin}; use that feed's key, or pass --new-log`,
    );
  }
  if (key && key.epoch < heldKey.epoch) {
    throw new SealfeedError(
      "old_epoch",
      `the signing key has epoch ${key.epoch}, and the last release was signed at epoch ${heldKey.epoch}; use the newer key, or run "sealfeed rotate"`,
    );
  }
}

async function withRepairAdvice<Result>(work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (!isDamage(error)) throw error;
    const advice = 'restore it with "build --previous", from its host, a mirror or a whole drop';
    throw new SealfeedError(error.code, `the last release is damaged (${error.message}); ${advice}`);
  }
}
