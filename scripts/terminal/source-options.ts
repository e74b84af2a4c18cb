import { type Command, Option } from "commander";
import { describeError, hasCode, SealfeedError } from "../../build/errors.js";
import type { FetchingSource } from "../../build/feed/open.js";
import { findFeed } from "./options.js";

/** Lets a command read a host in place of a feed folder. */
export function addSourceOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--from <url|folder>", "read this host's index; no feed folder is needed").env("SEALFEED_FROM"),
    )
    .addOption(new Option("--pin <pin>", "with --from, the publisher's pin or the host's own").env("SEALFEED_PIN"))
    .option("--allow-stale", "take data that has expired, which --from and gates refuse")
    .option("--reset", "with --from, forget the last release that was seen under this pin");
}

/** The same, for a command that can also import what its question needs. It reads with `withFeedFor`. */
export function addFetchingOptions(command: Command): Command {
  command.option("--fetch", "download the public data that this needs, and keep it for a day; no feed is needed");
  return addSourceOptions(command);
}

/** What those options say. A flag wins over a variable, so `-C` and `--fetch` win over SEALFEED_FROM. */
export function readSource(command: Command): FetchingSource {
  const { folder, from, fetch, pin, allowStale, reset } = command.optsWithGlobals<FetchingSource>();
  const isTyped = (name: string): boolean => command.getOptionValueSource(name) === "cli";
  if (folder !== undefined && isTyped("from")) throw new SealfeedError("usage", "give -C or --from, and not both");
  if (fetch && (folder !== undefined || isTyped("from"))) {
    throw new SealfeedError("usage", "--fetch keeps a feed of its own, so give it without -C or --from");
  }
  if (from && !fetch && folder === undefined) return { from, pin: pin || undefined, allowStale, reset };
  const stray = ["pin", "reset"].find(isTyped);
  if (stray) throw new SealfeedError("usage", `--${stray} needs --from; a feed folder is checked by "sealfeed verify"`);
  return fetch ? { fetch, allowStale } : { folder: findFeed(command).root, allowStale };
}

/** On a command line, a bad query or parameter is a mistake of usage. */
export function rethrowAsUsage(error: unknown): never {
  throw hasCode(error, "invalid_query", "invalid_parameter") ? new SealfeedError("usage", describeError(error)) : error;
}
