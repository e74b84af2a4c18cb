import type { Checksums } from "../../disk/checksums.js";
import { CHECKPOINT_PATH, type FeedPaths } from "../../disk/paths.js";
import type { SigningKey } from "../../disk/private-keys.js";
import { KEY_VARIABLE } from "../../disk/private-keys.js";
import type { Settings } from "../../disk/settings.js";
import { SealfeedError } from "../../errors.js";
import { MAX_KEY_PACKET_BYTES } from "../../limits.js";
import { emptyLog, Log } from "../../log/log.js";
import { openLog } from "../../log/open.js";
import type { Spool } from "../../log/spool.js";
import { packEntries } from "../../log/table.js";
import type { Progress } from "../../progress.js";
import { quote } from "../../records/text.js";
import { formatTime } from "../../records/time.js";
import { computeLogId } from "../../trust/cursor.js";
import { findAncestry } from "../../trust/history.js";
import { acceptPinned, type SignedRelease } from "../../trust/presented.js";
import type { Release } from "../../trust/release.js";
import { aboutAsync } from "../../trust/shape.js";
import { receiveLog } from "../mirror/receive.js";
import { type Reached, readCheckpoint } from "../read/checkpoint.js";
import type { Host } from "../read/host.js";
import { isDrop, type Origin, readPresented } from "../read/origin.js";
import { readHistory } from "../read/state.js";
import { findIntactRelease, findStoredRelease, isDamage } from "../read/stored.js";
import { openCheckedLog } from "./chunk-files.js";

/** What a build goes on from. */
export interface Predecessor {
  name: Pick<Release, "feed" | "started_at">;
  log: Log;
  /** The release that the next one follows. Absent when a history starts. */
  parent: SignedRelease | undefined;
  /** The release in public/, even if it is not followed. */
  held: SignedRelease | undefined;
  /** Where the parent was fetched from, unless that is a drop. */
  host?: Host | undefined;
  /** If the host is a bucket, its views. `publish` leaves them in place, so the build need not write them again. */
  published?: Reached | undefined;
}

interface Options {
  at: number;
  newLog?: boolean;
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
  const { checksums, progress } = options;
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

function checkContinuity({ release, key: heldKey }: SignedRelease, settings: Settings, key?: SigningKey): void {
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

/**
 * A publisher's own last release, fetched back from where it was published. Gives nothing if the feed folder has that
 * release, or a later one. It writes nothing to public/.
 */
export function fetchPrevious(
  paths: FeedPaths,
  origin: Origin,
  options: { key: SigningKey; settings: Settings; spool: Spool; progress: Progress },
): Promise<Predecessor | undefined> {
  const { key, progress } = options;
  return aboutAsync(origin.name, async () => {
    const presented = await readPresented(origin);
    const parent = acceptPinned(presented, { root: key.pin, epoch: 1 });
    const held = findIntactRelease(paths);
    const isRival = held !== undefined && findAncestry(parent, held) instanceof SealfeedError;
    checkEpoch(parent, key, isRival ? held : undefined);
    const lost = lostRelease(paths, held, parent);
    const isRestored = held?.digest === parent.digest && lost !== undefined;
    if (held && !isRival && !isRestored && (await isSound(paths, held))) {
      progress.note(`Going on from the local release ${held.release.number}, which is the published one or follows it`);
      return undefined;
    }
    checkContinuity(parent, options.settings, key);
    const { appended } = await receiveLog({ ...options, origin, presented, next: parent });
    progress.note(`Going on from release ${parent.release.number} of ${origin.name}`);
    if (lost !== undefined) {
      progress.warn(`release ${lost}, which was built here, is given up; a mirror that took it will need --reset`);
    }
    const host = isDrop(origin) ? undefined : origin;
    const checkpoint = host?.isBucket ? await host.read(CHECKPOINT_PATH, MAX_KEY_PACKET_BYTES) : undefined;
    const log = new Log(parent.release, packEntries(appended));
    return { name: parent.release, log, parent, held, host, published: readCheckpoint(checkpoint, parent, key.keyId) };
  });
}

/** `unrelated` is the local release, unless the fetched one is the same or came before it. */
function checkEpoch({ key: found }: SignedRelease, key: SigningKey, unrelated: SignedRelease | undefined): void {
  if (found.epoch > key.epoch) {
    throw new SealfeedError(
      "old_epoch",
      `its release is signed at epoch ${found.epoch}, and this key has epoch ${key.epoch}; use the newer key`,
    );
  }
  // Otherwise the new key would sign whatever the thief of the old one has put on the host.
  if (unrelated?.key.pin === found.pin && unrelated.key.epoch > found.epoch) {
    throw new SealfeedError(
      "old_epoch",
      `its release is signed with the replaced key of epoch ${found.epoch}, and is not in this feed's history; that key may be stolen, so build without --previous`,
    );
  }
}

/** The number of the last release that was built here, unless `next` is that one or goes on from it. */
function lostRelease(paths: FeedPaths, held: SignedRelease | undefined, next: SignedRelease): number | undefined {
  if (held && findAncestry(held, next) instanceof SealfeedError) return held.release.number;
  const last = readHistory(paths);
  return last && (last.log !== next.logId || last.number > next.release.number) ? last.number : undefined;
}

async function isSound(paths: FeedPaths, held: SignedRelease): Promise<boolean> {
  try {
    (await openLog(paths, held, { readOnly: true })).close();
    return true;
  } catch (error) {
    if (isDamage(error)) return false;
    throw error;
  }
}
