import { type ErrorCode, GATE_CODES, hasCode, SealfeedError } from "../../errors.js";
import type { Spool } from "../../log/spool.js";
import type { Progress } from "../../progress.js";
import type { CertifiedKey } from "../../trust/certificate.js";
import type { PresentedPackets, SignedRelease } from "../../trust/presented.js";
import type { Release } from "../../trust/release.js";
import type { WebFiles } from "../file-kinds.js";
import type { HostedViews } from "../read/checkpoint.js";
import type { Host } from "../read/host.js";

export interface Fault {
  code: ErrorCode;
  /** A path inside public/, or what else is at fault. */
  subject: string;
  message: string;
}

export type VerifyReport = ReturnType<Findings["report"]>;

/** What the checks share, once the pin has vouched for a release. */
export interface Verification {
  presented: PresentedPackets;
  signed: SignedRelease;
  spool: Spool;
  findings: Findings;
  progress: Progress;
}

/** The same for a host. */
export interface Inspection extends Verification {
  host: Host;
  /** The key that the host's files are signed with. On a mirror it is not the publisher's. */
  key: CertifiedKey;
  release: Release;
  views: HostedViews;
  /** Fetch every file of a remote host, where a sample is usual. */
  all?: boolean;
  webFiles?: WebFiles;
}

/** Gathers every fault, so that one does not hide the next. */
export class Findings {
  /** Null when the release's own signature or pin failed, so that nothing more could be checked. */
  release: (Pick<Release, "feed" | "number" | "cursor" | "expires_at"> & { digest: string; pin: string }) | null = null;
  readonly checked = { chunks: 0, snapshot: false, entries: 0, details: 0, pages: 0, index_files: 0 };
  /** Some detail files were left unchecked, as is usual over HTTP. */
  sampled = false;
  readonly faults: Fault[] = [];
  /** What was not checked, and what is odd but no fault. */
  readonly notes: string[] = [];

  add(subject: string, code: ErrorCode, message: string): void {
    this.faults.push({ code, subject, message });
  }

  /** What a check gives, or nothing if it finds a fault. A host that cannot be reached is none, and ends the run. */
  async attempt<Value>(subject: string, check: () => Value | Promise<Value>): Promise<Value | undefined> {
    try {
      return await check();
    } catch (error) {
      if (!(error instanceof SealfeedError) || hasCode(error, "download_failed", ...GATE_CODES)) throw error;
      this.add(subject, error.code, error.message);
      return undefined;
    }
  }

  /** A key that is enough to mirror a feed need not be allowed its views. */
  async whilePermitted<Result>(views: string, check: () => Promise<Result>): Promise<Result | undefined> {
    return check().catch((error) => {
      if (!hasCode(error, "missing_permission")) throw error;
      this.notes.push(`the API key has no permission to read ${views}, which went unchecked`);
      return undefined;
    });
  }

  report() {
    const { release, checked, sampled, faults, notes } = this;
    return { ok: faults.length === 0, release, checked, sampled, faults, notes };
  }
}
