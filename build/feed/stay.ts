import { SealfeedError } from "../errors.js";
import { unpackFile } from "../index/stored-files.js";
import { finish } from "../index/work.js";
import type { MadeFile } from "../index/write/files.js";
import { MINUTE_MS } from "../limits.js";
import { indexPath } from "../packet/paths.js";
import { silent } from "../progress.js";
import type { BaseKeeper } from "../release/read/stored-index.js";
import type { OpenRelease } from "../replies/answers.js";

/** Longer than most scripts and exports take, and well within the time for which a sweep spares the last release. */
const SHORT_STAY_MS = 3 * MINUTE_MS;

/**
 * Opens a release that outlives its sweep. The base is read on demand at first, and whole after a while. Should it be
 * swept sooner, it is made again from the log, whose files stay open. That is as slow as a build, but rare.
 */
export async function holdRelease(open: (keeper: BaseKeeper) => Promise<OpenRelease>): Promise<OpenRelease> {
  let remade: Promise<Map<string, MadeFile>> | undefined;
  let task = (): void => {};
  const held = await open({
    later(given) {
      task = given;
    },
    async remake(file) {
      remade ??= remakeIndex(held);
      const packed = (await remade).get(file.digest)?.packed;
      if (packed) return unpackFile(packed, file);
      throw new SealfeedError("missing_file", `${indexPath(file.digest)} is gone, and the log does not yield it`);
    },
  });
  const timer = setTimeout(() => attempt(task), SHORT_STAY_MS).unref();
  return {
    ...held,
    close() {
      clearTimeout(timer);
      held.close();
    },
  };
}

function attempt(task: () => void): void {
  try {
    task();
  } catch {
    // The question that needs the file will meet the same failure, and has somebody to tell.
  }
}

async function remakeIndex(held: OpenRelease): Promise<Map<string, MadeFile>> {
  const { makeIndexInMemory } = await import("../release/write/index-files.js");
  return (await makeIndexInMemory(finish(held.readLog()), undefined, silent)).files;
}
