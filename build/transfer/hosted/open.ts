import pLimit from "p-limit";
import { Catalogue } from "../../catalogue/catalogue.js";
import { hasCode, SealfeedError } from "../../errors.js";
import { maxPackedSize } from "../../index/file-faults.js";
import type { FileRef } from "../../index/format.js";
import { IndexReader } from "../../index/reader.js";
import type { Segment } from "../../index/segment.js";
import { finishAsync, together, type Work } from "../../index/work.js";
import { indexPath } from "../../packet/paths.js";
import { inParallel } from "../../parallel.js";
import { type Progress, silent } from "../../progress.js";
import { addAliases, type NameAliases } from "../../records/aliases.js";
import { type HostFiles, readWhenSettled } from "../../release/read/packets.js";
import type { OpenRelease } from "../../replies/answers.js";
import { MAX_RESTARTS, retryIfSwept } from "../../retry.js";
import type { Pin } from "../../trust/certificate.js";
import type { SignedRelease } from "../../trust/presented.js";
import { aboutAsync } from "../../trust/shape.js";
import { type HostedRelease, NO_INDEX, readHostedRelease } from "./packets.js";
import { readHostedDetail } from "./records.js";

/** Keeps packed files between runs, by their segment's root. What it gives is checked like a download. */
export interface PackedStore {
  /** Drops the files of all other segments. */
  retain(segments: readonly string[]): void;
  get(segment: string, file: FileRef): Uint8Array | undefined;
  put(segment: string, file: FileRef, packed: Uint8Array): void;
}

export interface HostedOptions {
  host: HostFiles;
  pin: Pin | undefined;
  /** Unpacks a file and checks it against its name. Node and browsers each have their own. */
  unpack(packed: Uint8Array, file: FileRef): Uint8Array | Promise<Uint8Array>;
  /** Throws for a release that must not answer, such as an expired one or a rollback. */
  accept(signed: SignedRelease): void | Promise<void>;
  store?: PackedStore | undefined;
  /** Local names, beside the release's. */
  aliases?: NameAliases | undefined;
  progress?: Progress | undefined;
}

/** Enough for a page of rows in one round trip. */
const MAX_REQUESTS_AT_ONCE = 64;
/** Enough to fill a line, since these are large. */
const WHOLE_TABLE_REQUESTS = 12;

/** Opens the newest release of a static host, under a pin. It needs nothing of Node. */
export function openHostedRelease(options: HostedOptions): Promise<OpenRelease> {
  const { host, aliases } = options;
  return retryIfSwept(
    () => aboutAsync(host.name, () => readAccepted(options)),
    async (hosted) => {
      const index = await openIndex(hosted, options);
      const names = addAliases(hosted.signed.release.aliases, aliases);
      const { frozen } = hosted.signed.release;
      const catalogue = new Catalogue(index, names, frozen);
      return {
        ...hosted.signed,
        catalogue,
        readDetail: (type, id) => readHostedDetail({ ...hosted, host, catalogue }, type, id),
        readLog() {
          const advice = 'ask a server with createClient, or mirror the feed with "sealfeed sync"';
          throw new SealfeedError("usage", `the index does not hold the changes; ${advice}`);
        },
        takeWhole: async (tables) => new Catalogue(await takeWhole(index, tables, options), names, frozen),
        close() {},
      };
    },
  );
}

/** While a reply was on its way, another job may have seen the next release. So a host is behind only if it stays so. */
async function readAccepted(options: HostedOptions, refused: readonly string[] = []): Promise<HostedRelease> {
  const offered = await readWhenSettled(() => readHostedRelease(options.host, options.pin));
  try {
    await options.accept(offered.signed);
    return offered;
  } catch (error) {
    const offer = `${offered.signed.key.epoch} ${offered.signed.digest}`;
    if (!hasCode(error, "rollback", "old_epoch") || refused.includes(offer) || refused.length >= MAX_RESTARTS)
      throw error;
    return readAccepted(options, [...refused, offer]);
  }
}

async function openIndex({ signed, hasPacket, ...named }: HostedRelease, options: HostedOptions): Promise<IndexReader> {
  const { host, store } = options;
  store?.retain([named.digest, ...Object.values(named.segments ?? {})]);
  const limit = pLimit(MAX_REQUESTS_AT_ONCE);
  const readFile = async (file: FileRef, segment: string) => (await limit(fetchFile, segment, file, options)).bytes;
  const index = await finishAsync(IndexReader.open(named, readFile)).catch((error) => {
    if (hasPacket || !hasCode(error, "missing_file")) throw error;
    throw new SealfeedError("missing_file", `${host.name}: ${NO_INDEX}`);
  });
  const { cursor, base } = index.recent.root;
  if (cursor === signed.release.cursor && base === signed.base) return index;
  throw new SealfeedError("digest_mismatch", `${host.name}: its index is of another release`);
}

/** Fetches and checks every file of some tables, and gives an index that has those alone. */
async function takeWhole(index: IndexReader, tables: string[], options: HostedOptions): Promise<IndexReader> {
  const { unpack, progress = silent } = options;
  const files = (await finishAsync(together(index.segments.map((segment) => listFilesOf(segment, tables))))).flat();
  const taken = new Map<string, Uint8Array>();
  await inParallel(files, WHOLE_TABLE_REQUESTS, async ({ segment, file }) => {
    taken.set(file.digest, (await fetchFile(segment, file, options)).packed);
    progress.step("Fetching the index", taken.size, files.length);
  });
  return index.withFiles((file) => {
    const packed = taken.get(file.digest);
    if (!packed) throw new Error("a file outside the tables that were taken was asked for");
    return unpack(packed, file);
  });
}

function* listFilesOf(segment: Segment, tables: string[]): Work<{ segment: string; file: FileRef }[]> {
  return (yield* segment.listFiles(tables)).map((file) => ({ segment: segment.digest, file }));
}

async function fetchFile(segment: string, file: FileRef, { host, store, unpack }: HostedOptions) {
  const kept = store?.get(segment, file);
  try {
    if (kept) return { packed: kept, bytes: await unpack(kept, file) };
  } catch {
    // A damaged copy is fetched again.
  }
  const path = indexPath(file.digest);
  return aboutAsync(`${host.name}/${path}`, async () => {
    const packed = await host.read(path, maxPackedSize(file.size));
    if (!packed) throw new SealfeedError("missing_file", "the file is missing, so the answer would not be whole");
    const bytes = await unpack(packed, file);
    store?.put(segment, file, packed);
    return { packed, bytes };
  });
}
