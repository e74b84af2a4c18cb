import { feedPaths } from "../disk/paths.js";
import type { Progress } from "../progress.js";
import type { Origin } from "../release/read/origin.js";
import { type BuildResult, buildRelease, checkContent } from "../release/write/build.js";
import type { ChangeTally } from "../release/write/tally.js";
import { readWebFiles } from "./web-files.js";

export interface BuildFeedOptions {
  /** The release's time. Default: now. */
  at?: Date;
  allowShrink?: boolean;
  /** Where to fetch the last release from first: a base URL, `s3://…`, a public/ folder or a drop. */
  previous?: string;
  /** The store that holds an `s3://` address. Default: AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, or else Amazon's. */
  endpoint?: string;
  /** Start a new history. */
  newLog?: boolean;
  /** Move the base, and make the snapshot, now. */
  compact?: boolean;
  /** For the feed that `--fetch` keeps. */
  onDemand?: boolean;
  progress?: Progress;
}

/** Makes the next release of a feed folder. */
export function buildFeed(folder: string, options: BuildFeedOptions = {}): Promise<BuildResult> {
  const paths = feedPaths(folder);
  const at = options.at?.getTime() ?? Date.now();
  return withPrevious(options, paths.downloads, (previous) => {
    return buildRelease(paths, { ...options, at, previous, webFiles: readWebFiles() });
  });
}

/** Validates a feed's content and says what a build would change, writing nothing to the folder. */
export function checkFeed(folder: string, options: BuildFeedOptions = {}): Promise<ChangeTally> {
  const at = options.at?.getTime() ?? Date.now();
  return withPrevious(options, undefined, (previous) => checkContent(feedPaths(folder), { ...options, at, previous }));
}

async function withPrevious<Result>(
  { previous, endpoint, progress }: BuildFeedOptions,
  downloads: string | undefined,
  use: (previous: Origin | undefined) => Promise<Result>,
): Promise<Result> {
  if (previous === undefined) return use(undefined);
  const { withOrigin } = await import("../transfer/locate.js");
  return withOrigin(previous, { downloads, endpoint, progress }, use);
}
