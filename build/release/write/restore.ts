import { CHECKPOINT_PATH, type FeedPaths } from "../../disk/paths.js";
import type { SigningKey } from "../../disk/private-keys.js";
import { SealfeedError } from "../../errors.js";
import { MAX_KEY_PACKET_BYTES } from "../../limits.js";
import { Log } from "../../log/log.js";
import { openLog } from "../../log/open.js";
import type { Spool } from "../../log/spool.js";
import { packEntries } from "../../log/table.js";
import type { Progress } from "../../progress.js";
import { findAncestry } from "../../trust/history.js";
import { acceptPinned, type SignedRelease } from "../../trust/presented.js";
import { aboutAsync } from "../../trust/shape.js";
import { receiveLog } from "../mirror/receive.js";
import { type Reached, readCheckpoint } from "../read/checkpoint.js";
import type { Host } from "../read/host.js";
import { isDrop, type Origin, readPresented } from "../read/origin.js";
import { readHistory } from "../read/state.js";
import { findIntactRelease, isDamage } from "../read/stored.js";

/** A publisher's own last release, fetched back from where it was published. */
export interface Fetched {
  parent: SignedRelease;
  log: Log;
  /** Absent for a drop. */
  host: Host | undefined;
  /** If the host is a bucket, its views. `publish` leaves them in place, so the build need not write them again. */
  published: Reached | undefined;
}

/** Gives nothing if the feed folder has that release, or a later one. It writes nothing to public/. */
export function fetchPrevious(
  paths: FeedPaths,
  origin: Origin,
  options: { key: SigningKey; spool: Spool; progress: Progress },
): Promise<Fetched | undefined> {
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
    const { appended } = await receiveLog({ ...options, origin, presented, next: parent });
    progress.note(`Going on from release ${parent.release.number} of ${origin.name}`);
    if (lost !== undefined) {
      progress.warn(`release ${lost}, which was built here, is given up; a mirror that took it will need --reset`);
    }
    const host = isDrop(origin) ? undefined : origin;
    const checkpoint = host?.isBucket ? await host.read(CHECKPOINT_PATH, MAX_KEY_PACKET_BYTES) : undefined;
    return {
      parent,
      log: new Log(parent.release, packEntries(appended)),
      host,
      published: readCheckpoint(checkpoint, parent, key.keyId),
    };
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
