import { SealfeedError } from "../errors.js";
import type { Feed } from "../replies/feed.js";
import { type FeedReader, makeReader } from "../replies/reader.js";
import { type Ask, askRelease } from "../replies/routes.js";
import { releaseWarnings } from "../trust/freshness.js";
import { type FeedSource, openFeed } from "./open.js";

export interface OpenFeed extends FeedReader {
  /** When the release was built. */
  readonly generatedAt: string;
  /** What a reader should be told about the release's age: that it has expired, or that a source is old. */
  warnings(): string[];
  close(): void;
}

/** Asks the release that is open now. Once a host's later one has swept what a question needs, it throws `conflict`. */
export function askOneRelease(feed: Feed): Ask {
  const { digest } = feed.current;
  return (question) =>
    feed.use(async (open) => {
      if (open.digest === digest) return askRelease(open, question);
      throw new SealfeedError("conflict", "a new release has replaced the one that was being read; start again");
    });
}

/**
 * Opens a release, to answer what a server would. A feed folder or mirror stays at that release. A host's may be swept
 * by a later one, which then answers in its place.
 */
export async function openReader(source: string | FeedSource, options: FeedSource = {}): Promise<OpenFeed> {
  const given = { ...options, ...(typeof source === "string" ? { folder: source } : source) };
  const feed = await openFeed({ ...given, stay: true });
  let isClosed = false;
  const reader = makeReader(async (question) => {
    if (!isClosed) return feed.use((open) => askRelease(open, question));
    throw new SealfeedError("usage", `the feed in ${given.from ?? given.folder} has been closed; open it again`);
  });
  return {
    ...reader,
    async *pages(name, parameters) {
      let first: string | undefined;
      for await (const page of reader.pages(name, parameters)) {
        first ??= feed.current.digest;
        if (feed.current.digest !== first)
          throw new SealfeedError("conflict", "a new release landed between two pages; start again");
        yield page;
      }
    },
    get generatedAt() {
      return feed.current.generatedAt;
    },
    warnings: () => releaseWarnings(feed.current, Date.now()),
    close() {
      isClosed = true;
      feed.close();
    },
  };
}
