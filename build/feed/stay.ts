import { SealfeedError } from "../errors.js";
import type { ReadFile } from "../index/segment.js";
import { unpackFile } from "../index/stored-files.js";
import { finish } from "../index/work.js";
import type { MadeFile } from "../index/write/files.js";
import { indexPath } from "../packet/paths.js";
import { silent } from "../progress.js";
import type { OpenRelease } from "../replies/answers.js";

/**
 * Opens a release that outlives its sweep. Its log stays open, and the index is a function of the log. So `open` is
 * given a way to make again, once and in memory, the files of the index that have gone.
 */
export async function holdRelease(open: (remake: ReadFile) => Promise<OpenRelease>): Promise<OpenRelease> {
  let remade: Promise<Map<string, MadeFile>> | undefined;
  const held = await open(async (file) => {
    remade ??= remakeIndex(held);
    const packed = (await remade).get(file.digest)?.packed;
    if (packed) return unpackFile(packed, file);
    throw new SealfeedError("missing_file", `${indexPath(file.digest)} is gone, and the log does not yield it`);
  });
  return held;
}

async function remakeIndex(held: OpenRelease): Promise<Map<string, MadeFile>> {
  const { makeIndexInMemory } = await import("../release/write/index-files.js");
  return (await makeIndexInMemory(finish(held.readLog()), undefined, silent)).files;
}
