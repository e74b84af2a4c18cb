import { join } from "node:path";
import envPaths from "env-paths";
import * as z from "zod";
import { replaceFile } from "../disk/files.js";
import { readJsonFile } from "../disk/json-file.js";
import { withLockIn } from "../disk/lock.js";
import { hasCode, SealfeedError, UNWRITABLE } from "../errors.js";
import { checkPin } from "../trust/certificate.js";
import { adviseOnHistory, findAncestry } from "../trust/history.js";
import type { SignedRelease } from "../trust/presented.js";

// What a reader with no feed folder remembers of each pin, so that no host can roll it back.

const MEMORY_FORMAT = 1;

const memorySchema = z.object({
  format: z.literal(MEMORY_FORMAT),
  epoch: z.int(),
  digest: z.string(),
  logId: z.string(),
  head: z.int(),
  release: z.object({ feed: z.string(), started_at: z.string(), number: z.int() }),
});

/** Pins lie apart from the leaves, so that clearing the system's caches does not forget them. */
export function findReaderFolders(): { pins: string; leaves: string; feed: string } {
  const given = process.env.SEALFEED_CACHE;
  const { data, cache } = given ? { data: given, cache: given } : envPaths("sealfeed", { suffix: "" });
  return { pins: join(data, "pins"), leaves: join(cache, "leaves"), feed: join(cache, "feed") };
}

/** Applies the rules of `sync` for epochs, rollbacks and forks, and then remembers the release. */
export async function rememberRelease(folder: string, offered: SignedRelease, { reset = false } = {}): Promise<void> {
  // Not every system allows a colon in a name.
  const path = join(folder, `${offered.key.pin.replace(":", "-")}.json`);
  const isNew = (): boolean => reset || isAhead(offered, path);
  // Jobs may share the folder, so it is checked again under the lock: a slow one must not put an older release back.
  const advance = async (): Promise<void> => {
    if (isNew()) writeMemory(path, offered);
  };
  try {
    if (isNew()) await withLockIn(`${folder}.lock`, folder, advance, { waits: true });
  } catch (cause) {
    if (!hasCode(cause, ...UNWRITABLE)) throw cause;
    const advice = "set SEALFEED_CACHE to a folder that you may write to";
    throw new SealfeedError("usage", `cannot remember the release in ${folder}; ${advice}`, { cause });
  }
}

/** Whether a release is other than the remembered one. Throws unless it may follow that. */
function isAhead(offered: SignedRelease, path: string): boolean {
  const { key } = offered;
  const held = readJsonFile(path, memorySchema, MEMORY_FORMAT, "pass --reset to forget it");
  if (held) checkPin(key, { root: key.pin, epoch: held.epoch });
  // Whoever stole the old key may have signed anything, so the root's newer key overrules it.
  const ancestry = held?.epoch === key.epoch ? findAncestry(held, offered) : undefined;
  if (ancestry instanceof SealfeedError) {
    throw adviseOnHistory(ancestry, "use a host that is up to date, or pass --reset to forget the newer release");
  }
  return ancestry !== "same";
}

function writeMemory(path: string, offered: SignedRelease): void {
  const memory = memorySchema.parse({ ...offered, format: MEMORY_FORMAT, epoch: offered.key.epoch });
  replaceFile(path, `${JSON.stringify(memory, null, 2)}\n`, { durable: true });
}
