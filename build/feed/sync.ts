import { statSync } from "node:fs";
import { resolve } from "node:path";
import { feedPaths } from "../disk/paths.js";
import { SealfeedError } from "../errors.js";
import { rememberedPin, type SyncOptions, type SyncResult, syncMirror } from "../release/mirror/sync.js";
import { isDrop } from "../release/read/origin.js";
import { readMirrorState } from "../release/read/state.js";
import { isUrl, withOrigin } from "../transfer/locate.js";
import { choosePin, type PinOptions } from "./choose-pin.js";
import { readWebFiles } from "./web-files.js";

export interface SyncFeedOptions
  extends PinOptions,
    Pick<SyncOptions, "allowStale" | "reset" | "details" | "snapshot" | "progress"> {
  /** A base URL, a public/ folder or a drop. Default: the source that the mirror remembers. */
  source?: string;
  /** For a keyed server. Default: SEALFEED_API_KEY, if the host is that of SEALFEED_URL. */
  apiKey?: string;
}

/** Makes or updates a mirror in a folder. */
export async function syncFeed(folder: string, options: SyncFeedOptions = {}): Promise<SyncResult> {
  const paths = feedPaths(folder);
  const remembered = readMirrorState(paths)?.source;
  const location = options.source ?? remembered;
  if (!location) {
    throw new SealfeedError(
      "usage",
      `${paths.root} remembers no source; run "sealfeed sync URL|FOLDER|DROP --pin PIN"`,
    );
  }
  const pin = choosePin(options, () => rememberedPin(paths), options.source !== undefined);
  return withOrigin(location, { ...options, downloads: paths.downloads }, (origin) => {
    // One drop does not displace a source that goes on giving.
    const keepsSource = isDrop(origin) && remembered && !isFile(remembered);
    const source = keepsSource ? remembered : isUrl(location) ? location : resolve(location);
    return syncMirror(paths, origin, { ...options, pin, source, now: Date.now(), webFiles: readWebFiles() });
  });
}

function isFile(location: string): boolean {
  return !isUrl(location) && !statSync(location, { throwIfNoEntry: false })?.isDirectory();
}
