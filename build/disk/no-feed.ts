import { existsSync } from "node:fs";
import { type ErrorCode, SealfeedError } from "../errors.js";
import type { FeedPaths } from "./paths.js";

export const isFeedFolder = (paths: FeedPaths): boolean =>
  [paths.private, paths.content, paths.public].some((path) => existsSync(path));

/** For a command that is run where there is no feed. It names every way to get one. */
export function noFeed({ root }: Pick<FeedPaths, "root">, code: ErrorCode = "no_release"): SealfeedError {
  const lines = [
    `${root} is not a feed folder; name one with -C, or:`,
    "  sealfeed match . --fetch                 checks your software against public data",
    "  sealfeed match . --from URL --pin PIN    reads a feed that somebody hosts",
    "  sealfeed init && sealfeed build          starts a feed of your own",
  ];
  return new SealfeedError(code, lines.join("\n"));
}
