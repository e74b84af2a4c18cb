import { readFileSync, statSync } from "node:fs";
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
      const file = `${this.folder}/${path}`;
      const found = readFileSync(file);
      // The time is taken last, so that a file which is replaced meanwhile counts as too new.
      if (statSync(file).ctimeMs > this.#signedUntil || !signatureIn(found)) return undefined;
      const expected = framePacket(reply).packet.subarray(0, -PACKET_TAIL_BYTES);
      return found.subarray(0, -PACKET_TAIL_BYTES).equals(expected) ? found : undefined;
    } catch {
      // Whatever keeps the file from being read, the caller can still sign the reply.
      return undefined;
    }
  }
}
