import { Checksums } from "../../disk/checksums.js";
import { removeFile } from "../../disk/files.js";
import { withLock } from "../../disk/lock.js";
import type { FeedPaths } from "../../disk/paths.js";
import { ensureKeys } from "../../disk/private-keys.js";
import { hasCode, SealfeedError } from "../../errors.js";
import type { EarlierLog } from "../../log/assemble.js";
import { Spool } from "../../log/spool.js";
import { type Progress, silent } from "../../progress.js";
import { retryIfSwept } from "../../retry.js";
import { checkPin, type Pin, parsePin } from "../../trust/certificate.js";
import { refuseStale, sourceWarnings, staleness } from "../../trust/freshness.js";
import { adviseOnHistory, findAncestry } from "../../trust/history.js";
import type { SignedRelease } from "../../trust/presented.js";
import { acceptPinned, readCertifiedKey } from "../../trust/presented.js";
import { aboutAsync } from "../../trust/shape.js";
import type { WebFiles } from "../file-kinds.js";
import { readStoredViews } from "../read/checkpoint.js";
import { type Origin, readPresented } from "../read/origin.js";
import { isMirror, readHistory, readMirrorState, writeState } from "../read/state.js";
import { findIntactRelease, findStoredRelease, isDamage, storedUpstream, unlessDamaged } from "../read/stored.js";
import { findStoredIndex } from "../read/stored-index.js";
import type { BuildResult } from "../write/build.js";
import type { Writer } from "../write/chunk-files.js";
import { openCheckedLog } from "../write/chunk-files.js";
import { commit, type WantedViews } from "../write/commit.js";
import { refuseForeignFolder } from "../write/own-files.js";
import { keepSnapshot, SCHEDULE, type Schedule } from "../write/schedule.js";
import { checkRecords, type Delivery, receiveLog } from "./receive.js";

/** `details` and `snapshot` default to what the mirror remembers, and at first to true. */
export interface SyncOptions extends Partial<WantedViews> {
  /** The publisher's pin. Default: the one that the mirror remembers. */
  pin?: Pin;
  /** What to remember as the mirror's source. Default: leave it as it is. */
  source?: string;
  allowStale?: boolean;
  /** Accept another history, and fetch everything again. */
  reset?: boolean;
  schedule?: Partial<Schedule>;
  now: number;
  webFiles?: WebFiles;
  progress?: Progress;
}

export interface SyncResult extends BuildResult {
  /** False when the mirror already held this release. */
  updated: boolean;
}

/** What an origin presents, and the release in it that the pin vouches for. */
type Offer = Pick<Delivery, "origin" | "presented" | "next">;

/** Makes or updates a mirror. Whatever is refused leaves it as it was. */
export async function syncMirror(paths: FeedPaths, origin: Origin, options: SyncOptions): Promise<SyncResult> {
  if (!isMirror(paths) && (findStoredRelease(paths) || readHistory(paths))) {
    throw new SealfeedError(
      "refused",
      `${paths.root} publishes a feed of its own, which a sync would replace; mirror into another folder with -C`,
    );
  }
  refuseForeignFolder(paths.public);
  const pin = options.pin ?? rememberedPin(paths);
  async function readOffer() {
    const presented = await readPresented(origin);
    const next = acceptPinned(presented, pin);
    return { origin, presented, next, digest: next.digest };
  }
  function takeOffer(offer: Offer): Promise<SyncResult> {
    checkFreshness(offer.next, options);
    return withLock(paths, () => applyOffer(paths, offer, options)).catch((error) => {
      if (!(error instanceof SealfeedError) || !(isDamage(error) || hasCode(error, "too_large"))) throw error;
      throw new SealfeedError(error.code, `${error.message}. The mirror is unchanged. Try again or use another source`);
    });
  }
  return aboutAsync(origin.name, () => retryIfSwept(readOffer, takeOffer));
}

/** The pin that a mirror was made with, and the lowest epoch that it still accepts. */
export function rememberedPin(paths: FeedPaths): Pin | undefined {
  const state = readMirrorState(paths);
  return state && { root: parsePin(state.pin).root, epoch: state.epoch };
}

function checkFreshness(next: SignedRelease, { now, allowStale, progress = silent }: SyncOptions): void {
  if (!allowStale) refuseStale(next, now);
  const stale = staleness(next, now);
  if (stale) progress.warn(stale.message);
  for (const warning of sourceWarnings(next.release, now)) progress.warn(warning);
}

/** Makes the publisher's release the mirror's, under its own key. The caller holds the lock. */
async function applyOffer(paths: FeedPaths, offer: Offer, options: SyncOptions): Promise<SyncResult> {
  const { now, reset, progress = silent } = options;
  const { next } = offer;
  const { pin, epoch } = next.key;
  const known = readMirrorState(paths);
  const heldEpoch = known?.pin === pin ? known.epoch : 0;
  checkPin(next.key, { root: pin, epoch: Math.max(heldEpoch, upstreamEpoch(paths, pin)) });
  const {
    source = known?.source ?? null,
    details = known?.details ?? true,
    snapshot = known?.snapshot ?? true,
  } = options;
  const state = { source, pin, epoch, details, snapshot };

  const held = findIntactRelease(paths);
  // Whoever stole the old key may have fed this mirror anything, so the root's newer key overrules it.
  const mayReplace = reset || (heldEpoch > 0 && epoch > heldEpoch);
  if (!held && !mayReplace) refuseRollback(paths, next);
  const writer = { paths, checksums: new Checksums(paths), progress };
  const earlier =
    held && !reset && goesOn(held, next, mayReplace, progress) ? await openEarlier(held, writer) : undefined;
  const delivery = { ...offer, spool: new Spool(paths.private), progress };
  try {
    const rest = earlier && (await receiveRest(delivery, earlier, mayReplace));
    const { pending, appended, tally } = rest ?? (await receiveLog(delivery));
    await checkRecords(appended, next, progress);
    // The folder is a mirror from its first write on. The epoch rises only once a release of that epoch is held.
    if (!known) writeState(paths.mirror, state);
    const parent = rest && held;
    const heldSnapshot = parent && readStoredViews(paths, parent.key).snapshot;
    const schedule = { ...SCHEDULE, ...options.schedule };
    await commit({
      ...options,
      ...writer,
      key: ensureKeys(paths, now),
      held,
      name: next.release,
      pending,
      describe: () => next,
      earlierIndex: parent && findStoredIndex(paths, parent),
      wanted: state,
      keptSnapshot: keepSnapshot(heldSnapshot, { ...next, at: Date.parse(next.generatedAt) }, schedule),
      upstream: next.packets,
      rewrite: !parent,
    });
    // What an earlier, failed run downloaded may hold a name that has since been withdrawn.
    removeFile(paths.downloads);
    writeState(paths.mirror, state);
    const { number, cursor, expires_at } = next.release;
    const updated = held?.digest !== next.digest;
    return { number, cursor, digest: next.digest, expires_at, pin, updated, changes: tally };
  } finally {
    delivery.spool.close();
    earlier?.log.close();
  }
}

/** Whether the offered log goes on from the held one. If not, it is refused, unless the held one may be discarded. */
function goesOn(held: SignedRelease, next: SignedRelease, mayReplace: boolean, progress: Progress): boolean {
  const ancestry = findAncestry(held, next);
  if (ancestry === "unchecked") {
    progress.warn(
      `ancestry is unchecked: release ${next.release.number} no longer lists the held release ${held.release.number}`,
    );
  }
  if (!(ancestry instanceof SealfeedError)) return true;
  if (!mayReplace) throw adviseOnHistory(ancestry, "use a source that is up to date");
  progress.warn(`${ancestry.message}; fetching all of the offered log, to replace the held one`);
  return false;
}

/** The held log, if it can be read. */
async function openEarlier(held: SignedRelease, writer: Omit<Writer, "key">): Promise<EarlierLog | undefined> {
  try {
    return { log: await openCheckedLog(held, writer), chunks: held.release.chunks };
  } catch (error) {
    if (!isDamage(error)) throw error;
    writer.progress.warn(`the held release is damaged (${error.message}); fetching all of it again`);
    return undefined;
  }
}

/** Takes only what the held log lacks. Gives nothing if the two disagree and the held one may be discarded. */
function receiveRest(delivery: Delivery, earlier: EarlierLog, mayReplace: boolean) {
  return receiveLog(delivery, earlier).catch((error) => {
    if (!mayReplace || !hasCode(error, "digest_mismatch")) throw error;
    delivery.progress.warn("the held log disagrees with the offered one; fetching all of it again");
    return undefined;
  });
}

/** The epoch of the publisher's packets in public/. After a crash it is ahead of the remembered one. */
function upstreamEpoch(paths: FeedPaths, pin: string): number {
  const upstream = storedUpstream(paths);
  const key = upstream && unlessDamaged(() => readCertifiedKey(upstream));
  return key?.pin === pin ? key.epoch : 0;
}

/** A mirror whose public/ is lost or damaged still remembers how far it had come. */
function refuseRollback(paths: FeedPaths, { logId, release }: SignedRelease): void {
  const last = readHistory(paths);
  if (last?.log !== logId || last.number <= release.number) return;
  throw new SealfeedError(
    "rollback",
    `rollback: this mirror has held release ${last.number}, and the older release ${release.number} is offered; use a source that is up to date`,
  );
}
