import { SealfeedError } from "../errors.js";
import { quote } from "../records/text.js";
import type { ReleaseFacts } from "./presented.js";
import type { Release } from "./release.js";

/** `unchecked`: so many releases lie between the two that `previous` no longer reaches the earlier one. */
export type Ancestry = "same" | "descendant" | "unchecked";

/** As much of a release as tells whether another follows from it. */
export type HeldRelease = Pick<ReleaseFacts, "digest" | "logId" | "head"> & {
  release: Pick<Release, "feed" | "started_at" | "number">;
};

/** How an offered release follows from a held one. If it does not, the fault: a rollback, a fork or another log. */
export function findAncestry(held: HeldRelease, offered: ReleaseFacts): Ancestry | SealfeedError {
  if (offered.digest === held.digest) return "same";
  const [was, now] = [held.release, offered.release];
  if (offered.logId !== held.logId) {
    return new SealfeedError(
      "fork",
      `another history: the held log is ${quote(was.feed)} of ${was.started_at}, and the offered one is ${quote(now.feed)} of ${now.started_at}`,
    );
  }
  if (now.number < was.number) {
    return new SealfeedError(
      "rollback",
      `rollback: release ${was.number} is held, and the older release ${now.number} is offered`,
    );
  }
  const rival = now.number === was.number ? offered.digest : now.previous[now.number - was.number - 1];
  if (rival !== undefined && rival !== held.digest) {
    return new SealfeedError(
      "fork",
      `fork: the held release ${was.number} has digest ${held.digest}, and the offered history has ${rival} in its place`,
    );
  }
  if (offered.head < held.head) {
    return new SealfeedError(
      "fork",
      `fork: the offered log ends at entry ${offered.head}, before the held one's ${held.head}`,
    );
  }
  return rival === undefined ? "unchecked" : "descendant";
}

/** A fault from `findAncestry`, with what to do about it. */
export function adviseOnHistory({ code, message }: SealfeedError, onRollback: string): SealfeedError {
  const onFork = "ask the publisher, and pass --reset only if they confirm the new history";
  return new SealfeedError(code, `${message}; ${code === "rollback" ? onRollback : onFork}`);
}
