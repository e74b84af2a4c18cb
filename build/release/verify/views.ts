import { createPublicKey, type KeyObject, randomInt, verify } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { Catalogue } from "../../catalogue/catalogue.js";
import { detailPath, type FiledType } from "../../disk/paths.js";
import { framePacket } from "../../disk/signer.js";
import { SealfeedError } from "../../errors.js";
import { MAX_VIEW_BYTES, THREADED_RECORDS } from "../../limits.js";
import { signatureIn } from "../../log/chunks.js";
import { type Log, type LogSlice, livePositions, readSlice, sliceLog } from "../../log/log.js";
import { PACKET_TAIL_BYTES, type Unsigned } from "../../packet/frame.js";
import { checkCanonical, readPacket, signedBytes } from "../../packet/verify.js";
import { inParallel } from "../../parallel.js";
import { formatCount } from "../../progress.js";
import { replyWithDetail } from "../../replies/detail.js";
import { asBuffer, gatherTasks } from "../../threads.js";
import { deriveFiles, listKinds } from "../file-kinds.js";
import { folderHost, missingFile } from "../read/host.js";
import type { Fault, Inspection } from "./report.js";
import { Findings } from "./report.js";

const CHECK_DETAILS = { moduleUrl: import.meta.url, run: checkDetails };
const DETAILS_AT_ONCE = 8;
/** How many files of each sort are fetched from a remote host. Few, because each may count against an API key. */
const SAMPLE = 20;

/** Drawn afresh each time, so that a host cannot know which files to keep honest. */
export function sample<Item>(items: readonly Item[]): Item[] {
  const pool = [...items];
  return Array.from({ length: Math.min(SAMPLE, items.length) }).flatMap(() => pool.splice(randomInt(pool.length), 1));
}

/** Checks a sample of a remote host's details, unless `all` are asked for. */
export async function checkHostedDetails(inspection: Inspection, log: Log): Promise<void> {
  const { findings, all } = inspection;
  await findings.whilePermitted("details", async () => {
    for (const { record } of listKinds("detail")) await checkOnHost(inspection, log, record);
  });
  const { cve, advisory } = log.counts();
  findings.sampled = !all && findings.checked.details < cve + advisory;
  const sampled = `${findings.checked.details} of ${formatCount(cve + advisory)} details, and up to ${SAMPLE} pages`;
  findings.notes.push(
    all
      ? "over HTTP stray files cannot be seen"
      : `over HTTP the views are only sampled (${sampled}), and stray files cannot be seen; --all checks every view`,
  );
}

async function checkOnHost(inspection: Inspection, log: Log, type: FiledType): Promise<void> {
  const { all, findings, progress } = inspection;
  const positions = livePositions(log, type);
  await inParallel(all ? positions : sample(positions), DETAILS_AT_ONCE, async (position) => {
    const { id, changedAt } = log.entry(position);
    await fetchAndCheck(inspection, detailPath(type, id), replyWithDetail(type, changedAt, log.recordBytes(position)));
    progress.step("Checking details", ++findings.checked.details);
  });
}

/** Checks the detail of every record in a folder. */
export async function findDetailFaults(inspection: Inspection, folder: string, log: Log): Promise<Fault[]> {
  const { key, findings, progress } = inspection;
  function* jobs(): Generator<DetailsCheck> {
    for (const { record: type } of listKinds("detail")) {
      for (const slice of sliceLog(log, livePositions(log, type))) {
        findings.checked.details += slice.length;
        progress.step("Checking details", findings.checked.details);
        yield { folder, type, slice, publicKey: key.publicKey };
      }
    }
  }
  const { cve, advisory } = log.counts();
  return (await gatherTasks(CHECK_DETAILS, jobs(), { threaded: cve + advisory >= THREADED_RECORDS })).flat();
}

/** Checks the derived files, such as pages, and gives the paths that the release has for them. */
export async function checkDerivedFiles(inspection: Inspection, catalogue: Catalogue): Promise<string[]> {
  const { host, release, findings, all } = inspection;
  const views = deriveFiles(catalogue, release);
  const paths: string[] = [];
  await findings.whilePermitted("pages", async () => {
    for (const [path, content] of host.folder || all ? views : sample([...views])) {
      await fetchAndCheck(inspection, path, content);
      findings.checked.pages = paths.push(path);
    }
  });
  return paths;
}

async function fetchAndCheck(
  { host, key, release, findings }: Inspection,
  path: string,
  expected: Unsigned | Uint8Array,
): Promise<void> {
  // The stored pages of a format 1 release may count their hints without the page's other filters.
  const skipHints = release.format === 1;
  await findings.attempt(path, async () =>
    checkView(await host.read(path, MAX_VIEW_BYTES), expected, createPublicKey(key.publicKey), { skipHints }),
  );
}

/** Checks that a view is signed by the host's key and says what the log says, apart from its hints if they are skipped. */
function checkView(
  bytes: Uint8Array | undefined,
  expected: Unsigned | Uint8Array,
  key: KeyObject,
  { skipHints = false } = {},
): void {
  if (!bytes) throw missingFile();
  const found = asBuffer(bytes);
  if (expected instanceof Uint8Array) {
    if (found.equals(expected)) return;
    throw new SealfeedError("digest_mismatch", "it is not what this release's records yield");
  }
  const { packet, manifest } = framePacket(expected);
  const signature = signatureIn(found);
  if (signature && found.subarray(0, -PACKET_TAIL_BYTES).equals(packet.subarray(0, -PACKET_TAIL_BYTES))) {
    checkSignature(manifest, signature, key);
    return;
  }
  checkCanonical(found);
  const read = readPacket(found);
  checkSignature(signedBytes(read.manifest), read.signature, key);
  if (read.manifest.kind !== expected.kind) {
    throw new SealfeedError("wrong_kind", `it is validly signed, but not of kind ${expected.kind}`);
  }
  const [given, wanted] = [JSON.parse(found.toString()).manifest, JSON.parse(manifest.toString())];
  if (skipHints) for (const { data } of [given, wanted]) delete data?.hints;
  if (!isDeepStrictEqual(given, wanted)) {
    throw new SealfeedError(
      "wrong_answer",
      "it is validly signed, but not what this release says: it is of another release or path",
    );
  }
}

export function checkSignature(manifest: Uint8Array, signature: string, key: KeyObject | string): void {
  if (verify(null, manifest, key, Buffer.from(signature, "base64"))) return;
  throw new SealfeedError(
    "bad_signature",
    "the signature does not match: the file was altered, or another key signed it",
  );
}

type DetailsCheck = { folder: string; type: FiledType; slice: LogSlice; publicKey: string };

export async function checkDetails({ folder, type, slice, publicKey }: DetailsCheck): Promise<Fault[]> {
  const [host, findings, key] = [folderHost(folder), new Findings(), createPublicKey(publicKey)];
  for (const { id, changedAt, record } of readSlice(slice)) {
    const [path, expected] = [detailPath(type, id), replyWithDetail(type, changedAt, record)];
    await findings.attempt(path, async () => checkView(await host.read(path, MAX_VIEW_BYTES), expected, key));
  }
  return findings.faults;
}
