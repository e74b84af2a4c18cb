import { statSync } from "node:fs";
import { basename, join } from "node:path";
import { listFolder, readIfPresent } from "../../disk/files.js";
import { CHECKPOINT_PATH } from "../../disk/paths.js";
import { readUnpacked } from "../../disk/unpack.js";
import { findStoredFault } from "../../index/stored-files.js";
import { GIB, MAX_VIEW_BYTES } from "../../limits.js";
import type { Log } from "../../log/log.js";
import { PACKET_OVERHEAD_BYTES } from "../../packet/frame.js";
import { formatCounted } from "../../progress.js";
import { RECORD_TYPES } from "../../records/schemas.js";
import { covers, findKind, listKinds } from "../file-kinds.js";
import { formatCheckpoint } from "../read/checkpoint.js";
import { checkLargePacket } from "../read/snapshot.js";
import { chunkPaths } from "../write/chunk-files.js";
import { listTree } from "../write/own-files.js";
import type { Inspection } from "./report.js";

/** What static hosts ask for beside a site. */
const HOSTING_FILES = ["CNAME", "_headers", "_redirects", "robots.txt"];
/** The largest is a snapshot of format 1. */
const MAX_RETIRED_BYTES = 2 * GIB;
const STRAY = "the release does not list this file";

/** Names the files of a folder that are no part of its release. */
export async function checkStrays(inspection: Inspection, folder: string, log: Log, derived: string[]): Promise<void> {
  const { key, release, signed, presented, views, findings } = inspection;
  for (const { path, record } of listKinds("detail")) {
    const isListed = (id: string): boolean => views.details !== false && log.find(record, id) !== undefined;
    const unknown = listFolder(join(folder, path)).filter((id) => !isListed(id));
    for (const id of unknown.sort()) findings.add(path + id, "stray_file", STRAY);
  }
  const fixed = (presented.upstream ? listKinds("commit", "upstream") : listKinds("commit")).map(({ path }) => path);
  const listed = new Set([...fixed, ...HOSTING_FILES, ...derived, ...chunkPaths(key.keyId, release)]);
  const isWebPath = (path: string): boolean => listKinds("web").some((kind) => covers(kind, path));
  const others = listTree(folder).filter((path) => !listed.has(path));
  const unlisted = others.filter((path) => !isWebPath(path));
  await checkUnlisted(inspection, folder, unlisted, log);

  const altered = others.filter(
    (path) => isWebPath(path) && !sameBytes(join(folder, path), inspection.webFiles?.get(path)),
  );
  if (altered.length > 0) {
    findings.notes.push(
      `web pages are not signed, and these are not the ones of this version of sealfeed: ${altered.join(", ")}`,
    );
  }
  if (!sameBytes(join(folder, CHECKPOINT_PATH), formatCheckpoint(signed, key.keyId, views))) {
    findings.add(
      CHECKPOINT_PATH,
      "wrong_answer",
      "the views have not reached this release: a build or sync is under way or was interrupted",
    );
  }
}

function sameBytes(path: string, expected: Uint8Array | undefined): boolean {
  return expected !== undefined && (readIfPresent(path)?.equals(expected) ?? false);
}

/** An earlier release's files stay for a while. They pass if they are what their names say, and this key signed the packets. */
async function checkUnlisted(
  { key, findings }: Inspection,
  folder: string,
  paths: readonly string[],
  log: Log,
): Promise<void> {
  let retired = 0;
  for (const path of paths) {
    const role = findKind(path)?.role;
    const [, keyId, digest] = role === "log" ? path.split(/[/.]/) : [];
    const file = join(folder, path);
    const isOurs =
      role === "index"
        ? findStoredFault(folder, { digest: basename(path), size: MAX_VIEW_BYTES }) === undefined
        : keyId === key.keyId && digest && (await isSignedPacket(file, digest, key.publicKey));
    if (!isOurs) findings.add(path, "stray_file", STRAY);
    else if (await holdsDeleted(file, log)) findings.add(path, "stray_file", `${STRAY}, and it holds a deleted record`);
    else retired++;
  }
  if (retired > 0)
    findings.notes.push(
      `${formatCounted(retired, "file")} of earlier releases wait for a later build or sync to sweep them`,
    );
}

async function isSignedPacket(file: string, digest: string, publicKey: string): Promise<boolean> {
  try {
    if (!statSync(file).isFile()) return false;
    let size = -PACKET_OVERHEAD_BYTES;
    for await (const part of readUnpacked(file, MAX_RETIRED_BYTES)) size += part.length;
    await checkLargePacket(file, { digest, size }, publicKey);
    return true;
  } catch {
    return false;
  }
}

/** In an entry of the log that is no deletion, or in a row of the index. */
const RECORD_ID = /"id":"([^"]{1,128})",(?!"op":"delete")(?=.{13})/gs;
/** Longer than any match, so that one which straddles two reads is still seen. */
const OVERLAP = 200;

/** A deletion sweeps earlier files at once, so such a file is not waiting: it keeps a withdrawn name on the host. */
async function holdsDeleted(file: string, log: Log): Promise<boolean> {
  if (!log.table.deleted.includes(1)) return false;
  let text = "";
  for await (const part of readUnpacked(file, MAX_RETIRED_BYTES)) {
    text = text.slice(-OVERLAP) + part.toString("latin1");
    for (const [, id = ""] of text.matchAll(RECORD_ID)) {
      if (
        RECORD_TYPES.every((type) => log.find(type, id) === undefined) &&
        RECORD_TYPES.some((type) => log.findEntry(type, id) !== undefined)
      )
        return true;
    }
  }
  return false;
}
