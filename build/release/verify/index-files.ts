import { isDeepStrictEqual } from "node:util";
import type { Catalogue } from "../../catalogue/catalogue.js";
import { localCatalogue } from "../../catalogue/local.js";
import { INDEX_PACKET_PATH, indexPath, RELEASE_PATH } from "../../disk/paths.js";
import { SealfeedError } from "../../errors.js";
import { readIndexPacket } from "../../index/choose-root.js";
import { maxPackedSize } from "../../index/file-faults.js";
import { type FileRef, INDEX_FORMAT, type IndexPacket } from "../../index/format.js";
import type { IndexReader } from "../../index/reader.js";
import { unpackFile } from "../../index/stored-files.js";
import type { MadeFile } from "../../index/write/files.js";
import { MAX_KEY_PACKET_BYTES } from "../../limits.js";
import type { Log } from "../../log/log.js";
import { checkCanonical } from "../../packet/verify.js";
import type { NamedIndex } from "../../trust/release.js";
import { missingFile } from "../read/host.js";
import { makeIndexInMemory } from "../write/index-files.js";
import type { Inspection } from "./report.js";
import { sample } from "./views.js";

/** Makes the index again from the log, and compares. Gives it, and the paths that the host has for it. */
export async function checkIndex(inspection: Inspection, log: Log): Promise<{ catalogue: Catalogue; paths: string[] }> {
  const { host, release, findings, progress } = inspection;
  const { index, files } = await makeIndexInMemory(log, host.folder, progress);
  const catalogue = localCatalogue(index, release.aliases, release.frozen);
  const named = await findings.attempt(INDEX_PACKET_PATH, () => readOwnPacket(inspection));
  for (const [path, claim] of [
    [RELEASE_PATH, release.index],
    [INDEX_PACKET_PATH, named],
  ] as const) {
    if (claim?.format === INDEX_FORMAT && !isSameIndex(claim, index.named)) {
      findings.add(path, "digest_mismatch", "the index that it names is not the one that the release's records yield");
    } else if (claim && claim.format !== INDEX_FORMAT) {
      findings.notes.push(`${path} names an index of format ${claim.format}, which this version cannot check`);
    }
  }
  if (named?.digest === index.digest)
    await findings.whilePermitted("index files", () => checkFiles(inspection, index, [...files.values()]));
  return { catalogue, paths: [...files.keys()].map(indexPath) };
}

function isSameIndex({ digest, segments }: NamedIndex, made: NamedIndex): boolean {
  return digest === made.digest && isDeepStrictEqual(segments, made.segments);
}

async function readOwnPacket(inspection: Inspection): Promise<IndexPacket | undefined> {
  const { host, key, release, presented, signed, findings } = inspection;
  const packet = await host.read(INDEX_PACKET_PATH, MAX_KEY_PACKET_BYTES);
  // A release or a mirror that was stored before there was an index has none.
  if (!packet && (presented.upstream || !release.index)) {
    findings.notes.push("there is no index, so this host cannot answer --from; the next build or sync adds one");
    return undefined;
  }
  if (!packet) throw missingFile();
  checkCanonical(packet);
  const named = readIndexPacket(packet, key.publicKey);
  if (!named) throw new SealfeedError("bad_signature", "it is no index packet under this host's key");
  if (named.release !== signed.digest)
    throw new SealfeedError("wrong_answer", "it is validly signed, but of another release");
  return named;
}

/** In a folder, making the index has already compared each file. */
async function checkFiles(inspection: Inspection, index: IndexReader, files: readonly MadeFile[]): Promise<void> {
  const { host, findings, all } = inspection;
  const isRoot = (file: FileRef): boolean => index.segments.some(({ digest }) => digest === file.digest);
  const fetched = all ? files : [...sample(files.filter((file) => !isRoot(file))), ...files.filter(isRoot)];
  const due = host.folder ? files.filter(({ packed }) => packed) : fetched;
  const check = async (file: FileRef): Promise<void> => {
    const packed = await host.read(indexPath(file.digest), maxPackedSize(file.size));
    if (!packed) throw missingFile();
    unpackFile(packed, file);
  };
  for (const file of due) await findings.attempt(indexPath(file.digest), () => check(file));
  findings.checked.index_files = host.folder ? files.length : due.length;
}
