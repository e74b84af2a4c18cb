// What has gone wrong since the host was last asked anew. Every failure comes here, whichever part or worker met it,
// and the seal and the one message read it from here.
import { type ErrorCode, hasCode } from "../../../../build/errors.js";

const REFUSALS: ErrorCode[] = [
  "malformed",
  "bad_signature",
  "wrong_kind",
  "wrong_answer",
  "wrong_pin",
  "digest_mismatch",
  "missing_file",
  "too_large",
];

interface Failures {
  /** The first failed check, or else the first failure. */
  worst?: unknown;
  /** Whether a script of the page itself did not load. */
  needsReload?: true;
  onReport?(error: unknown): void;
  /** Work that is no question to the feed, and is done again with those. */
  toRepeat: Set<() => void>;
}

export const failures: Failures = { toRepeat: new Set() };

/** Whether data failed a check, rather than failed to arrive. */
export function isRefusal(error: unknown): boolean {
  return hasCode(error, ...REFUSALS);
}

export function reportFailure(error: unknown): void {
  if (failures.worst !== undefined && (isRefusal(failures.worst) || !isRefusal(error))) return;
  failures.worst = error;
  queueMicrotask(() => failures.onReport?.(error));
}
