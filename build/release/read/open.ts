import { Catalogue } from "../../catalogue/catalogue.js";
import type { FeedPaths } from "../../disk/paths.js";
import { SealfeedError } from "../../errors.js";
import type { IndexReader } from "../../index/reader.js";
import { readRowHead } from "../../index/row.js";
import { type Work, waitFor } from "../../index/work.js";
import type { Log } from "../../log/log.js";
import { MEND_ADVICE } from "../../log/table.js";
import { addAliases, type NameAliases } from "../../records/aliases.js";
import type { OpenRelease, Reply } from "../../replies/answers.js";
import { detailReply, findDetailRow } from "../../replies/detail.js";
import type { PlainDetailType } from "../../replies/schemas.js";
import type { SignedRelease } from "../../trust/presented.js";
import { isDamage } from "./stored.js";

/** So many are each read from their own chunk. For more, it pays to open the whole log. */
const FEW_DETAILS = 200;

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
  let details = 0;

  function readLog(): Work<Log> {
    log ??= openStoredLog(paths, stored, recheck);
    return waitFor(log);
  }

  /** The record's row says which chunk holds it. */
  function* readFromChunk(type: PlainDetailType, id: string): Work<Reply> {
    const row = yield* findDetailRow(catalogue, type, id);
    const { seq } = readRowHead(row.value);
    const chunks = stored.release.chunks.filter(({ after, through }) => after < seq && seq <= through);
    const chunk = yield* waitFor(openStoredLog(paths, { ...stored, release: { ...stored.release, chunks } }, recheck));
    try {
      return detailReply(chunk, type, row.key);
    } finally {
      chunk.close();
    }
  }

  return {
    ...stored,
    catalogue,
    readLog,
    *readDetail(type, id) {
      if (!log && ++details <= FEW_DETAILS) return yield* readFromChunk(type, id);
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
