import { existsSync } from "node:fs";
import { join } from "node:path";
import { readIfPresent } from "../../disk/files.js";
import { noFeed } from "../../disk/no-feed.js";
import {
  type FeedPaths,
  PUBLIC_KEY_PATH,
  RELEASE_PATH,
  UPSTREAM_PUBLIC_KEY_PATH,
  UPSTREAM_RELEASE_PATH,
} from "../../disk/paths.js";
import { hasCode, SealfeedError } from "../../errors.js";
import { type Packets, readSigned, type SignedRelease } from "../../trust/presented.js";
import { about } from "../../trust/shape.js";

/** The release in a feed's own public/, if it has one. */
export function findStoredRelease(paths: FeedPaths): SignedRelease | undefined {
  // `release` is read first and written last, so the key that is read is never the older of the two.
  const release = readIfPresent(join(paths.public, RELEASE_PATH));
  if (!release) return undefined;
  const publicKey = readIfPresent(join(paths.public, PUBLIC_KEY_PATH));
  if (!publicKey) throw new SealfeedError("missing_file", `${join(paths.public, PUBLIC_KEY_PATH)} is missing`);
  return about(paths.public, () => {
    try {
      return readSigned({ publicKey, release });
    } catch (error) {
      // A commit under a new key has replaced `public-key`, and not yet `release`.
      const outgoing = hasCode(error, "bad_signature") && readIfPresent(paths.outgoingKey);
      if (!outgoing) throw error;
      return readSigned({ publicKey: outgoing, release });
    }
  });
}

export function storedRelease(paths: FeedPaths): SignedRelease {
  const stored = findStoredRelease(paths);
  if (stored) return stored;
  // Many a project has a public/ or a content/ of its own.
  if (![paths.private, paths.settings].some((path) => existsSync(path))) throw noFeed(paths);
  throw new SealfeedError(
    "no_release",
    `${paths.public} holds no release yet; run "sealfeed build", or "sealfeed sync" for a mirror`,
  );
}

/** The publisher's packets, if this is a mirror. */
export function storedUpstream(paths: FeedPaths): Packets | undefined {
  const release = readIfPresent(join(paths.public, UPSTREAM_RELEASE_PATH));
  const publicKey = readIfPresent(join(paths.public, UPSTREAM_PUBLIC_KEY_PATH));
  return release && publicKey && { publicKey, release };
}

/** Whether a failure means that stored files are not what their release lists. */
export function isDamage(error: unknown): error is SealfeedError {
  return hasCode(error, "digest_mismatch", "missing_file", "malformed", "bad_signature", "wrong_kind");
}

/** What `read` gives, or nothing if it finds damage. */
export function unlessDamaged<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw error;
  }
}

/** The stored release, where one whose packets are damaged counts as none because it is about to be replaced. */
export function findIntactRelease(paths: FeedPaths): SignedRelease | undefined {
  return unlessDamaged(() => findStoredRelease(paths));
}
