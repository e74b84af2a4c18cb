import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../disk/files.js";
import { type FeedPaths, feedPaths } from "../disk/paths.js";
import { findSigningKey } from "../disk/private-keys.js";
import { SealfeedError } from "../errors.js";
import { rememberedPin } from "../release/mirror/sync.js";
import { isMirror } from "../release/read/state.js";
import { findIntactRelease, storedRelease } from "../release/read/stored.js";
import type { VerifyReport } from "../release/verify/report.js";
import { type VerifyOptions, verifyRelease } from "../release/verify/verify.js";
import { withOrigin } from "../transfer/locate.js";
import type { Pin } from "../trust/certificate.js";
import { choosePin, type PinOptions } from "./choose-pin.js";
import { readWebFiles } from "./web-files.js";

export interface VerifyFeedOptions extends PinOptions, Omit<VerifyOptions, "pin" | "now" | "webFiles"> {
  /** A base URL, a public/ folder or a drop. Default: the folder's own release. */
  target?: string;
  apiKey?: string;
}

/** Checks a whole release. `folder` is the feed that supplies the defaults; the pin never comes from the target. */
export async function verifyFeed(folder: string, options: VerifyFeedOptions = {}): Promise<VerifyReport> {
  const paths = feedPaths(folder);
  const pin = choosePin(options, () => trustedPin(paths), options.target !== undefined);
  const content = options.content === undefined ? undefined : contentFolder(options.content);
  // With nothing built yet, the advice to build is better than a report of missing files.
  if (options.target === undefined && listFolder(paths.public).every((name) => name.startsWith(".")))
    storedRelease(paths);
  return withOrigin(options.target ?? paths.public, options, (found) => {
    return verifyRelease(found, { ...options, pin, content, now: Date.now(), webFiles: readWebFiles() });
  });
}

function trustedPin(paths: FeedPaths): Pin | undefined {
  if (isMirror(paths)) return rememberedPin(paths);
  const key = findSigningKey(paths);
  // Once this feed has signed a release with a newer key, a host that shows an older one is behind or in a thief's hands.
  const signed = findIntactRelease(paths)?.key;
  return key && { root: key.pin, epoch: signed?.pin === key.pin ? signed.epoch : 1 };
}

/** The folder itself, or its content/ if it is a feed folder. */
function contentFolder(given: string): string {
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory()) {
    throw new SealfeedError("invalid_input", `${given} is no folder; give --content a feed's content/ folder`);
  }
  return existsSync(join(given, "content")) && !existsSync(join(given, "feed.yaml")) ? join(given, "content") : given;
}
