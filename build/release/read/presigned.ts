import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { CHECKPOINT_PATH } from "../../disk/paths.js";
import { hashRecord } from "../../disk/record-hash.js";
import { signatureIn } from "../../log/chunks.js";
import type { Entry } from "../../log/entry.js";
import { MANIFEST_HEAD, manifestTail, PACKET_HEAD, PACKET_TAIL_BYTES, type Unsigned } from "../../packet/frame.js";
import { findDetailFile, frameDetail } from "../../replies/detail.js";
import type { PlainDetailType } from "../../replies/schemas.js";
import type { SignedRelease } from "../../trust/presented.js";
import { readCheckpoint, readCheckpointTime } from "./checkpoint.js";

const HEAD = PACKET_HEAD + MANIFEST_HEAD;

/** The details and pages that a build signed, as far as they are right for one open release. */
export class PresignedFiles {
  /** Files last written up to this ctime are signed with the release's key. */
  #signedUntil = 0;
  #checkpointTime = 0;

  constructor(
    private readonly folder: string,
    private readonly open: SignedRelease,
  ) {}

  /** Looks at the checkpoint, which a build writes when it has finished the views. Without one, no file is sent. */
  refresh(): void {
    try {
      const time = readCheckpointTime(this.folder);
      if (time === this.#checkpointTime) return;
      const reached = readCheckpoint(readFileSync(join(this.folder, CHECKPOINT_PATH)), this.open, this.open.key.keyId);
      this.#signedUntil = reached === undefined ? 0 : time;
      this.#checkpointTime = time;
    } catch {
      this.#signedUntil = this.#checkpointTime = 0;
    }
  }

  /** The file, if it is this very reply under the release's key. */
  read(path: string, reply: Unsigned): Buffer | undefined {
    const expected = Buffer.concat(reply.data);
    return this.#readChecked(path, reply, expected.length, (data) => data.equals(expected));
  }

  /** A record's detail, if it has one. The log's table has the record's hash, so the log itself need not be read. */
  readDetail(type: PlainDetailType, { id, changedAt, size, hash }: Entry): Buffer | undefined {
    const path = findDetailFile(type, id);
    if (path === undefined) return undefined;
    return this.#readChecked(path, frameDetail(type, changedAt), size, (data) => hashRecord(data) === hash);
  }

  /**
   * Checking the manifest rules out a stale or cut file. Verifying the signature would cost more than signing, so the
   * key is taken from the checkpoint.
   */
  #readChecked(
    path: string,
    { kind, generatedAt }: Omit<Unsigned, "data">,
    size: number,
    isData: (data: Buffer) => boolean,
  ) {
    const tail = manifestTail(kind, generatedAt);
    const dataEnd = HEAD.length + size;
    const found = this.#readSigned(path, dataEnd + tail.length + PACKET_TAIL_BYTES);
    const isFramed =
      found?.toString("latin1", 0, HEAD.length) === HEAD &&
      found.toString("latin1", dataEnd, dataEnd + tail.length) === tail &&
      signatureIn(found) !== undefined;
    return isFramed && isData(found.subarray(HEAD.length, dataEnd)) ? found : undefined;
  }

  /** The file, if it has this size and the release's key signed it. */
  #readSigned(path: string, size: number): Buffer | undefined {
    let file: number | undefined;
    try {
      file = openSync(`${this.folder}/${path}`, "r");
      const found = Buffer.allocUnsafe(size);
      const isWhole = readSync(file, found) === size;
      // The time is taken last, so that a file which is changed meanwhile counts as too new.
      const stats = fstatSync(file);
      return isWhole && stats.size === size && stats.ctimeMs <= this.#signedUntil ? found : undefined;
    } catch {
      // Whatever keeps the file from being read, the caller can still sign the reply.
      return undefined;
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
}
