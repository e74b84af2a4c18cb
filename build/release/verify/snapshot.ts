import { isDeepStrictEqual } from "node:util";
import { INDEX_PACKET_PATH, packedPath, SNAPSHOT_PATH } from "../../disk/paths.js";
import { hashRecord } from "../../disk/record-hash.js";
import { SealfeedError } from "../../errors.js";
import { MIB } from "../../limits.js";
import { parseEntry } from "../../log/entry.js";
import type { Log } from "../../log/log.js";
import { PACKET_OVERHEAD_BYTES } from "../../packet/frame.js";
import { parseCursor } from "../../trust/cursor.js";
import type { Listed } from "../../trust/release.js";
import { checkDigest, checkLargePacket, readManifest, splitSnapshot } from "../read/snapshot.js";
import type { Inspection } from "./report.js";

/** Over a network, a larger snapshot is fetched only in its `.gz` form. */
const MAX_SECOND_DOWNLOAD_BYTES = 256 * MIB;

/**
 * Checks the snapshot that a host says it has, and gives its paths. The log cannot yield an earlier snapshot again, so
 * only those of its entries are compared that are still current. Without a whole `log`, none are.
 */
export async function checkSnapshot(inspection: Inspection, log: Log | undefined): Promise<string[]> {
  const { host, key, views, release, presented, findings, progress } = inspection;
  const listed = views.snapshot === undefined ? release.snapshot : views.snapshot;
  if (!presented.upstream && !isDeepStrictEqual(listed, release.snapshot)) {
    findings.add(INDEX_PACKET_PATH, "wrong_answer", "it names another snapshot than the release does");
  }
  if (!listed) return [];
  // Format 1 has no `.gz` form at this address.
  const paths = listed.cursor === undefined ? [SNAPSHOT_PATH] : [SNAPSHOT_PATH, packedPath(SNAPSHOT_PATH)];
  const fetched = host.folder || listed.size <= MAX_SECOND_DOWNLOAD_BYTES ? paths : paths.slice(-1);
  if (fetched.length < paths.length) findings.notes.push("the snapshot is large, so only its .gz form was checked");

  progress.step("Checking the snapshot");
  let verified: string | undefined;
  const check = async (file: string): Promise<void> => {
    if (verified !== undefined && verified === (await checkDigest(file, listed))) return;
    const signature = await checkLargePacket(file, listed, key.publicKey);
    if (log) await compareEntries(file, listed, listed.cursor ?? release.cursor, log, inspection.signed.erased);
    verified = signature;
  };
  for (const path of fetched)
    await findings.attempt(path, () => host.withFile(path, listed.size + PACKET_OVERHEAD_BYTES, check));
  findings.checked.snapshot = true;
  return paths;
}

async function compareEntries(file: string, listed: Listed, cursor: string, log: Log, erased: number): Promise<void> {
  const { logId, seq: through = 0 } = parseCursor(cursor) ?? {};
  if (logId !== log.id || through > log.head) throw wrong("it is of another history, or of a later release");
  if (through < erased) throw wrong("it is older than the release's last erasure, so it may hold what was withdrawn");
  let [last, current] = [0, 0];
  for await (const entries of splitSnapshot(readManifest(file, listed), cursor)) {
    for (const { header, record } of entries.map(parseEntry)) {
      const { type, id, seq, changedAt } = header;
      const position = log.findEntry(type, id);
      const latest = position === undefined ? undefined : log.entry(position);
      const isSame = latest?.seq === seq && latest.changedAt === changedAt && latest.hash === hashRecord(record);
      const isOutdated = latest !== undefined && latest.seq > through;
      if (seq <= last || seq > through || !(isSame || isOutdated)) throw wrong(`its ${type} ${id} is not the log's`);
      last = seq;
      if (isSame) current++;
    }
  }
  const expected = log.superseded.subarray(0, log.positionAfter(through)).filter((flag) => !flag).length;
  if (current !== expected) throw wrong("it lacks entries that the log has");
}

function wrong(message: string): SealfeedError {
  return new SealfeedError("wrong_answer", message);
}
