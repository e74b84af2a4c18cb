import { feedPaths } from "../disk/paths.js";
import { SealfeedError } from "../errors.js";
import { openStoredRelease, type StoredOptions } from "../release/read/open.js";
import { storedRelease } from "../release/read/stored.js";
import type { OpenRelease } from "../replies/answers.js";
import { Feed } from "../replies/feed.js";
import { retryIfSwept } from "../retry.js";
import type { Gap } from "./fetch.js";
import type { Question } from "./fetch-needs.js";
import type { HostOptions } from "./hosted.js";
import { ensureIndex, type IndexOptions } from "./migrate.js";
import { holdRelease } from "./stay.js";

/** Where the answers come from. */
export interface FeedSource extends HostOptions {
  /** A feed folder or mirror. Default: the current folder. */
  folder?: string | undefined;
  /** In its place, the base URL of a host, or a public/ folder. It needs `pin`. */
  from?: string | undefined;
}

/** The same, for a command that can do without a publisher. */
export interface FetchingSource extends FeedSource {
  /** In place of a folder or a host, import what the question needs into a feed in the cache. */
  fetch?: boolean | undefined;
}

export interface OpenOptions extends FeedSource, IndexOptions, StoredOptions {
  /** Stay at a folder's release, even after it has been swept. */
  stay?: boolean | undefined;
}

/** Opens the newest release of a folder or a host. By default it reads the index's roots, and the rest on demand. */
export async function openFeed(options: OpenOptions): Promise<Feed> {
  // Loaded late, so that a local question does not wait for the HTTP client.
  if (options.from !== undefined) return (await import("./hosted.js")).connectToHost(options.from, options);
  // A pin that nothing checks would give false comfort.
  if (options.pin !== undefined) {
    throw new SealfeedError("usage", "a pin is checked against a host; give --from too, or leave out --pin");
  }
  if (!options.stay) return Feed.open(() => openFolder(options));
  const held = await holdRelease((keeper) => openFolder({ ...options, withLog: true, keeper }));
  return Feed.open(async () => held);
}

/** Opens a feed, reads from one release of it, and closes it. */
export async function withFeed<Result>(
  options: OpenOptions,
  read: (open: OpenRelease) => Promise<Result>,
): Promise<Result> {
  const feed = await openFeed(options);
  return feed.use(read).finally(() => feed.close());
}

/** `withFeed`, which with `fetch` first gets what the question needs. `gaps` is what did not arrive. */
export async function withFeedFor<Result>(
  question: Question,
  options: OpenOptions & FetchingSource,
  read: (open: OpenRelease, gaps: Gap[]) => Promise<Result>,
): Promise<Result> {
  if (!options.fetch) return withFeed(options, (open) => read(open, []));
  const { folder, gaps } = await (await import("./fetch.js")).fetchFeed(question, options.progress);
  return withFeed({ ...options, folder }, (open) => read(open, gaps));
}

function openFolder(options: OpenOptions): Promise<OpenRelease> {
  const paths = feedPaths(options.folder ?? ".");
  return retryIfSwept(
    () => storedRelease(paths),
    async (stored) => openStoredRelease(paths, stored, await ensureIndex(paths, stored, options), options),
  );
}
