import { tmpdir } from "node:os";
import { join } from "node:path";
import { INDEX_PACKET_PATH, PUBLIC_KEY_PATH, RELEASE_PATH } from "../../disk/paths.js";
import { MAX_KEY_PACKET_BYTES } from "../../limits.js";
import type { Log } from "../../log/log.js";
import { Spool } from "../../log/spool.js";
import { finishAll } from "../../parallel.js";
import { type Progress, silent } from "../../progress.js";
import { formatDuration } from "../../records/time.js";
import type { Pin } from "../../trust/certificate.js";
import { incompleteSources, oldSources, staleness } from "../../trust/freshness.js";
import {
  acceptPinned,
  type PresentedPackets,
  readCertifiedKey,
  readSigned,
  type SignedRelease,
} from "../../trust/presented.js";
import { aboutAsync } from "../../trust/shape.js";
import type { WebFiles } from "../file-kinds.js";
import { readHostedViews } from "../read/checkpoint.js";
import type { Host } from "../read/host.js";
import { isDrop, type Origin, readPresented } from "../read/origin.js";
import { findChanges } from "../write/difference.js";
import { checkIndex } from "./index-files.js";
import { checkDrop, checkHostedLog } from "./log.js";
import { Findings, type Inspection, type Verification, type VerifyReport } from "./report.js";
import { checkSnapshot } from "./snapshot.js";
import { checkStrays } from "./strays.js";
import { checkDerivedFiles, checkHostedDetails, findDetailFaults } from "./views.js";

export interface VerifyOptions {
  pin: Pin | undefined;
  now: number;
  allowStale?: boolean;
  /** The greatest age, in milliseconds, of the release and of each source's data. */
  maxAge?: number;
  /** A content/ folder that must yield exactly the release's records. */
  content?: string;
  /** Fetch every detail, page and index file of a remote host, where a sample is usual. */
  all?: boolean;
  webFiles?: WebFiles;
  progress?: Progress;
}

/** Checks a whole release against a pin, and names every fault. It uses no cache and no private key. */
export async function verifyRelease(subject: Origin, options: VerifyOptions): Promise<VerifyReport> {
  const { progress = silent } = options;
  const findings = new Findings();
  const presented = await aboutAsync(subject.name, () => findings.attempt(subject.name, () => readPresented(subject)));
  const signed = presented && (await checkPackets(presented, options, findings));
  if (!presented || !signed) return findings.report();

  const spool = new Spool(tmpdir());
  try {
    const run = { presented, signed, spool, findings, progress };
    const log = isDrop(subject) ? await checkDrop(subject, run) : await checkHost(subject, run, options);
    if (options.content) await checkContent(options.content, log, run);
    return findings.report();
  } finally {
    spool.close();
  }
}

/** Gives the log if it is whole. */
async function checkHost(host: Host, run: Verification, options: VerifyOptions): Promise<Log | undefined> {
  const { presented, signed, findings } = run;
  const key = await findings.attempt(PUBLIC_KEY_PATH, () => readCertifiedKey(presented.own));
  if (!key) return undefined;
  const packet = await findings.attempt(INDEX_PACKET_PATH, () => host.read(INDEX_PACKET_PATH, MAX_KEY_PACKET_BYTES));
  const views = readHostedViews(packet, key.publicKey);
  const inspection = { ...options, ...run, host, key, release: signed.release, views };
  const { log, whole } = await checkHostedLog(inspection);
  const snapshot = await checkSnapshotAndDetails(inspection, log, whole);
  if (!whole) {
    findings.notes.push(
      "the log is not whole, so the index, pages, stray files and the details of its lost entries were not checked",
    );
    return undefined;
  }
  const index = await checkIndex(inspection, log);
  const derived = [...(snapshot ?? []), ...index.paths, ...(await checkDerivedFiles(inspection, index.catalogue))];
  if (host.folder) await checkStrays(inspection, host.folder, log, derived);
  return log;
}

/** Gives the snapshot's paths. It takes one core, so in a folder the others check the details meanwhile. */
async function checkSnapshotAndDetails(
  inspection: Inspection,
  log: Log,
  whole: boolean,
): Promise<string[] | undefined> {
  const { host, views, findings } = inspection;
  const checking = findings.whilePermitted("the snapshot", () => checkSnapshot(inspection, whole ? log : undefined));
  if (views.details === false) return checking;
  if (!host.folder) {
    await checking;
    await checkHostedDetails(inspection, log);
    return checking;
  }
  const [paths, faults] = await finishAll([checking, findDetailFaults(inspection, host.folder, log)]);
  for (const fault of faults) findings.faults.push(fault);
  return paths;
}

async function checkContent(
  content: string,
  log: Log | undefined,
  { findings, progress }: Verification,
): Promise<void> {
  if (!log) {
    findings.add(content, "refused", "content can be compared only with a whole, sound log");
    return;
  }
  await findings.attempt(content, async () => {
    const { changes } = await findChanges({ content, imported: join(content, "imported") }, log, { progress });
    for (const { type, id, deleted } of changes) {
      const inRelease = log.find(type, id) !== undefined;
      const differs = inRelease
        ? "the content yields another record than the release holds"
        : "it is in the content, and not in the release";
      findings.add(`${type} ${id}`, "wrong_answer", deleted ? "it is in the release, and not in the content" : differs);
    }
    if (changes.length === 0) findings.notes.push(`${content} yields exactly the records of this release`);
  });
}

/** Checks pin, certificate, release and age. Gives the release that the pin vouches for, unless there is none. */
async function checkPackets(
  presented: PresentedPackets,
  options: VerifyOptions,
  findings: Findings,
): Promise<SignedRelease | undefined> {
  const signed = await findings.attempt("trust", () => acceptPinned(presented, options.pin));
  if (!signed) return undefined;
  const { feed, number, cursor, expires_at } = signed.release;
  findings.release = { feed, number, cursor, digest: signed.digest, expires_at, pin: signed.key.pin };
  checkAge(signed, options, findings);

  const other = signed.packets === presented.own ? presented.upstream : presented.own;
  const subject = other === presented.own ? RELEASE_PATH : "upstream";
  await findings.attempt(subject, () => {
    if (other && readSigned(other).digest !== signed.digest) {
      findings.add(subject, "digest_mismatch", "the mirror's release and its publisher's are not the same one");
    }
  });
  return signed;
}

function checkAge(signed: SignedRelease, { now, allowStale, maxAge }: VerifyOptions, findings: Findings): void {
  const stale = staleness(signed, now);
  if (stale && allowStale) findings.notes.push(stale.message);
  else if (stale) findings.add("age", stale.code, `${stale.message}, or pass --allow-stale`);
  findings.notes.push(...incompleteSources(signed.release));
  if (maxAge === undefined) {
    findings.notes.push(...oldSources(signed.release, now));
    return;
  }
  const age = now - Date.parse(signed.generatedAt);
  const old = age > maxAge ? [`the release was built ${formatDuration(age)} ago (${signed.generatedAt})`] : [];
  for (const message of [...old, ...oldSources(signed.release, now, maxAge)]) {
    findings.add("age", "too_old", `${message}, which is more than --max-age allows`);
  }
  for (const { name, updated_at, missing } of signed.release.sources) {
    if (missing && !updated_at)
      findings.add("age", "too_old", `source ${name} has never been whole, so it fails --max-age`);
  }
}
