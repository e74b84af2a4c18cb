import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { join } from "node:path";
import { CHECKPOINT_PATH } from "../../disk/paths.js";
import { framePacket } from "../../disk/signer.js";
import { signatureIn } from "../../log/chunks.js";
import { PACKET_TAIL_BYTES, type Unsigned } from "../../packet/frame.js";
import type { SignedRelease } from "../../trust/presented.js";
import { readCheckpoint, readCheckpointTime } from "./checkpoint.js";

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

  /**
   * The file, if it is this very reply under the release's key. Comparing the manifest rules out a stale or cut file.
   * Verifying the signature would cost more than signing, so the key is taken from the checkpoint.
   */
  read(path: string, reply: Unsigned): Buffer | undefined {
    try {
      const { packet } = framePacket(reply);
      const found = this.#readSigned(path, packet.length);
      if (!found || !signatureIn(found)) return undefined;
      return found.subarray(0, -PACKET_TAIL_BYTES).equals(packet.subarray(0, -PACKET_TAIL_BYTES)) ? found : undefined;
    } catch {
      // Whatever keeps the file from being read, the caller can still sign the reply.
      return undefined;
    }
  }

  /** The file, if it has this size and is no newer than the checkpoint. */
  #readSigned(path: string, size: number): Buffer | undefined {
    const [file, bytes] = [openSync(`${this.folder}/${path}`, "r"), Buffer.allocUnsafe(size + 1)];
    try {
      // The time is taken last, so that a file which is changed meanwhile counts as too new.
      const isSigned = readSync(file, bytes) === size && fstatSync(file).ctimeMs <= this.#signedUntil;
      return isSigned ? bytes.subarray(0, size) : undefined;
    } finally {
      closeSync(file);
    }
  }
}
