import { Catalogue } from "../../catalogue/catalogue.js";
import type { FeedPaths } from "../../disk/paths.js";
import { SealfeedError } from "../../errors.js";
import type { IndexReader } from "../../index/reader.js";
import { type Work, waitFor } from "../../index/work.js";
import type { Log } from "../../log/log.js";
import { MEND_ADVICE } from "../../log/table.js";
import { addAliases, type NameAliases } from "../../records/aliases.js";
import type { OpenRelease } from "../../replies/answers.js";
import { detailReply } from "../../replies/detail.js";
import type { SignedRelease } from "../../trust/presented.js";
import { isDamage } from "./stored.js";

export interface StoredOptions {
  /** Local names, beside the release's. */
  aliases?: NameAliases | undefined;
  /** Open the log and load all code now, so that no question has to wait. */
  withLog?: boolean | undefined;
  /** Check every file against its digest now, rather than when it is read. */
  recheck?: boolean | undefined;
}

/** A feed folder's release, over its index. */
export async function openStoredRelease(
  paths: FeedPaths,
  stored: SignedRelease,
  index: IndexReader,
  { aliases, withLog, recheck }: StoredOptions,
): Promise<OpenRelease> {
  const [names, { frozen }] = [addAliases(stored.release.aliases, aliases), stored.release];
  const catalogue = withLog
    ? (await import("../../catalogue/local.js")).localCatalogue(index, names, frozen)
    : new Catalogue(index, names, frozen);
  let log: Log | Promise<Log> | undefined = withLog ? await openStoredLog(paths, stored, recheck) : undefined;

  function readLog(): Work<Log> {
    log ??= openStoredLog(paths, stored, recheck);
    return waitFor(log);
  }

  return {
    ...stored,
    catalogue,
    readLog,
    *readDetail(type, id) {
      return detailReply(yield* readLog(), type, id);
    },
    takeWhole: async () => catalogue,
    close() {
      // A failure to open has gone to the question that asked.
      if (log instanceof Promise) log.then((opened) => opened.close()).catch(() => {});
      else log?.close();
    },
  };
}

export async function openStoredLog(paths: FeedPaths, stored: SignedRelease, recheck = false): Promise<Log> {
  const { openLog } = await import("../../log/open.js");
  try {
    return await openLog(paths, stored, { recheck: () => recheck });
  } catch (error) {
    throw isDamage(error) ? new SealfeedError(error.code, `${error.message}; ${MEND_ADVICE}`) : error;
  }
}
