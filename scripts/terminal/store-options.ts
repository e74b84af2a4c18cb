import { type Command, Option } from "commander";
import { isFeedFolder, noFeed } from "../../build/disk/no-feed.js";
import { openStore } from "../accounts/store/open.js";
import type { Store } from "../accounts/store/store.js";
import { findFeed, wholeNumber } from "./options.js";

// What the commands that work on a store share.

/** The parser of an option that sets a limit. */
export const limitOption = wholeNumber(1, 1_000_000_000_000);

export function kindOption(description: string): Option {
  return new Option("--kind <kind>", description).choices(["personal", "organisation"]);
}

export function storeOption(): Option {
  const description = "keep keys and accounts in Valkey or Redis (redis://HOST:PORT), not in the feed folder";
  return new Option("--store <url>", description).env("SEALFEED_STORE");
}

/** Runs `work` on the store that a command's options name, and closes it. */
export async function withStore<T>(command: Command, work: (store: Store) => Promise<T>): Promise<T> {
  const paths = findFeed(command);
  const url = command.opts<{ store?: string }>().store;
  // A key made in the wrong folder would look fine and open nothing.
  if (!url && !isFeedFolder(paths)) throw noFeed(paths, "refused");
  const store = await openStore(paths, url);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}
