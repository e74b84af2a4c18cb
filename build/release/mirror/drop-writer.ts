import { createHash } from "node:crypto";
import { replaceFile, requireFileName } from "../../disk/files.js";
import type { FeedPaths } from "../../disk/paths.js";
import { signerFor } from "../../disk/private-keys.js";
import type { Signer } from "../../disk/signer.js";
import { SealfeedError } from "../../errors.js";
import { gzipStream } from "../../formats/gzip.js";
import { type Log, readEntries, sliceLog } from "../../log/log.js";
import { canonicalText } from "../../packet/canonical.js";
import { readPacket } from "../../packet/verify.js";
import { type Progress, silent } from "../../progress.js";
import { retryIfSwept } from "../../retry.js";
import { type Cursor, formatCursor } from "../../trust/cursor.js";
import { type Packets, readSigned, type SignedRelease } from "../../trust/presented.js";
import { openStoredLog } from "../read/open.js";
import { storedRelease, storedUpstream } from "../read/stored.js";
import { DROP_FORMAT, DROP_KIND } from "./drop.js";

export interface DropOptions {
  /** Leave out what a mirror at this cursor has, or one that was current at this time. Default: leave out nothing. */
  since?: Cursor | { time: number };
  progress?: Progress;
}

const LINE_FEED = Buffer.from("\n");

/** Writes a release as one file. The same release and key always give the same file. */
export async function writeDrop(paths: FeedPaths, file: string, { since, progress = silent }: DropOptions = {}) {
  requireFileName(file);
  const { stored, log } = await retryIfSwept(
    () => storedRelease(paths),
    async (newest) => ({ stored: newest, log: await openStoredLog(paths, newest) }),
  );
  try {
    const seq = since ? readSeq(since, log) : 0;
    const after = formatCursor({ logId: log.id, seq });
    const header = {
      after,
      format: DROP_FORMAT,
      kind: DROP_KIND,
      ...collectPackets(stored.packets),
      upstream: readUpstream(paths, stored),
    };
    const first = log.positionAfter(seq);
    const lines = dropLines(canonicalText(header), log, first, progress);
    const signer = signerFor(paths, stored.key.keyId);
    replaceFile(file, gzipStream(sealed(lines, signer, stored.generatedAt)), { durable: true });
    const { number, cursor } = stored.release;
    // `after` is the cursor that a mirror must have reached.
    return { number, after: seq === 0 ? null : after, cursor, entries: log.table.length - first };
  } finally {
    log.close();
  }
}

function readSeq(since: Cursor | { time: number }, log: Log): number {
  if ("time" in since) {
    // The numbers between the last older entry and the first newer one are superseded, and may be older or newer.
    const firstNewer = log.table.changedAt.findIndex((changedAt) => changedAt > since.time);
    return firstNewer < 0 ? log.head : (log.table.seq[firstNewer - 1] ?? 0);
  }
  if (since.logId !== log.id) {
    throw new SealfeedError(
      "cursor_unknown",
      `cursor ${formatCursor(since)} belongs to another log; write a whole drop, and sync it with --reset`,
    );
  }
  if (since.seq > log.head) {
    throw new SealfeedError(
      "cursor_ahead",
      `cursor ${formatCursor(since)} is ahead of this release; update this feed first`,
    );
  }
  return since.seq;
}

function collectPackets({ publicKey, release }: Packets): object {
  return { public_key: readPacket(publicKey), release: readPacket(release) };
}

function readUpstream(paths: FeedPaths, stored: SignedRelease): object | null {
  const upstream = storedUpstream(paths);
  if (upstream && readSigned(upstream).digest !== stored.digest) {
    throw new SealfeedError("refused", 'the last sync of this mirror has not finished; run "sealfeed sync" first');
  }
  return upstream ? collectPackets(upstream) : null;
}

function* dropLines(header: string, log: Log, first: number, progress: Progress): Generator<Buffer> {
  yield Buffer.from(`${header}\n`);
  const positions = Array.from(log.table.seq.keys()).slice(first);
  let done = 0;
  for (const slice of sliceLog(log, positions)) {
    yield Buffer.concat(readEntries(slice).flatMap((entry) => [entry, LINE_FEED]));
    done += slice.length;
    progress.step("Writing entries", done, positions.length);
  }
}

/** The lines, and after them the packet that signs their hash. */
function* sealed(lines: Iterable<Buffer>, signer: Signer, generatedAt: string): Generator<Buffer> {
  const hash = createHash("sha256");
  for (const bytes of lines) {
    hash.update(bytes);
    yield bytes;
  }
  const seal = signer.signManifest({ kind: "drop", generated_at: generatedAt, data: { sha256: hash.digest("hex") } });
  yield Buffer.concat([seal, LINE_FEED]);
}
