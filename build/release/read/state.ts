import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { updateFile } from "../../disk/files.js";
import { readJsonFile } from "../../disk/json-file.js";
import { type FeedPaths, UPSTREAM_RELEASE_PATH } from "../../disk/paths.js";

// What a feed folder remembers outside public/.

const STATE_FORMAT = 1;

const historySchema = z.object({
  format: z.literal(STATE_FORMAT),
  /** The last release that was committed here. */
  log: z.string(),
  number: z.int(),
  /** The chunks and index roots that earlier releases listed, and when each stopped being listed. */
  retired: z.array(z.object({ path: z.string(), at: z.number() })),
});

const mirrorSchema = z.object({
  format: z.literal(STATE_FORMAT),
  source: z.string().nullable(),
  pin: z.string(),
  /** The epoch of the key that vouched for the held release. No lower one is accepted again. */
  epoch: z.int(),
  details: z.boolean().default(true),
  snapshot: z.boolean().default(true),
});

export type History = Omit<z.infer<typeof historySchema>, "format">;
export type Retired = History["retired"][number];
export type MirrorState = Omit<z.infer<typeof mirrorSchema>, "format">;

export function readHistory(paths: FeedPaths): History | undefined {
  return readJsonFile(
    paths.history,
    historySchema,
    STATE_FORMAT,
    "remove it, and the next build or sync writes it again",
  );
}

export function readMirrorState(paths: FeedPaths): MirrorState | undefined {
  return readJsonFile(paths.mirror, mirrorSchema, STATE_FORMAT, 'remove it, and run "sealfeed sync SOURCE --pin PIN"');
}

export function isMirror(paths: FeedPaths): boolean {
  return existsSync(paths.mirror) || existsSync(join(paths.public, UPSTREAM_RELEASE_PATH));
}

export function writeState(path: string, state: History | MirrorState): void {
  updateFile(path, Buffer.from(`${JSON.stringify({ ...state, format: STATE_FORMAT }, null, 2)}\n`), {
    durable: true,
    mode: 0o600,
  });
}
