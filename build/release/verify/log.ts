import { chunkPath, packedPath, RELEASE_PATH } from "../../disk/paths.js";
import { splitIntoChunks } from "../../log/assemble.js";
import { readChunk, splitPacket } from "../../log/chunks.js";
import type { Entry } from "../../log/entry.js";
import { Log } from "../../log/log.js";
import { packEntries } from "../../log/table.js";
import { formatCounted } from "../../progress.js";
import { formatCursor } from "../../trust/cursor.js";
import type { ChunkRef } from "../../trust/release.js";
import { isSameCounts } from "../../trust/release.js";
import { checkRecords, findWrongChunks, makeIntake } from "../mirror/receive.js";
import { type Drop, withChunk } from "../read/origin.js";
import type { Inspection, Verification } from "./report.js";
import { checkSignature } from "./views.js";

/** Checks every chunk on a host. Gives the log of those that are sound; `whole` says whether that is all of it. */
export async function checkHostedLog(inspection: Inspection): Promise<{ log: Log; whole: boolean }> {
  const { host, key, signed, spool, findings, progress } = inspection;
  const { entries, take } = makeIntake({ after: 0, through: signed.head }, spool, progress);
  const read: ChunkRef[] = [];
  for (const listed of signed.release.chunks) {
    const path = packedPath(chunkPath(key.keyId, listed.digest));
    const check = (packet: Buffer): Promise<void> => {
      take(readChunk(packet, listed));
      read.push(listed);
      const { manifest, signature } = splitPacket(packet);
      return findings.attempt(path, () => checkSignature(manifest, signature, key.publicKey));
    };
    await findings.attempt(path, () => withChunk(host, path, listed, check));
  }
  return checkEntries(entries, read, inspection);
}

/** Checks what a drop holds, and gives its log if it is whole and sound. */
export async function checkDrop(drop: Drop, run: Verification): Promise<Log | undefined> {
  const { presented, signed, spool, findings, progress } = run;
  const { after } = await drop.readHeader();
  const { entries, take } = makeIntake({ after, through: signed.head }, spool, progress);
  const read = () => drop.readEntries(presented, signed.release, after, take).then(() => entries);
  if (!(await findings.attempt("the drop", read))) return undefined;
  const within = signed.release.chunks.filter((listed) => listed.after >= after);
  const { log, whole } = await checkEntries(entries, within, run);
  if (after > 0) {
    const unproved = log.positionAfter(within[0]?.after ?? signed.head);
    const cursor = formatCursor({ logId: signed.logId, seq: after });
    findings.notes.push(partialNote(cursor, unproved, signed.packets === presented.own));
  }
  return whole ? log : undefined;
}

/** `chunks` are those whose entries should all be there. */
async function checkEntries(
  entries: readonly Entry[],
  chunks: readonly ChunkRef[],
  { signed, findings, progress }: Verification,
): Promise<{ log: Log; whole: boolean }> {
  const { release } = signed;
  const starts = new Set(chunks.map(({ after }) => after));
  const pending = splitIntoChunks(entries, release.chunks).filter(({ after }) => starts.has(after));
  const wrong = await findWrongChunks(pending, release);
  for (const { after, through } of wrong) {
    findings.add(
      `entries ${after + 1} to ${through}`,
      "digest_mismatch",
      "they do not match the digest in the release",
    );
  }
  findings.checked.chunks = chunks.length;
  findings.checked.entries = entries.length;

  const log = new Log(release, packEntries(entries));
  const isSound = await findings.attempt("the log", () => checkRecords(entries, signed, progress).then(() => true));
  const whole = isSound === true && wrong.length === 0 && chunks.length === release.chunks.length;
  if (whole && !isSameCounts(log.counts(), release.counts)) {
    findings.add(RELEASE_PATH, "malformed", "its counts are not those of its log");
  }
  return { log, whole };
}

function partialNote(cursor: string, unproved: number, sealIsPinned: boolean): string {
  const start = `this is a partial drop: only what follows cursor ${cursor} was checked`;
  if (sealIsPinned || unproved === 0) return start;
  return `${start}. For ${formatCounted(unproved, "entry", "entries")} there is only the seal of the mirror that wrote it; "sealfeed sync" proves them against the publisher's digests`;
}
