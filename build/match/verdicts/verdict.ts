import type { AskedName } from "../../records/name-question.js";
import type { ComparedRange } from "../../records/versions/own-order.js";
import type { Convention } from "../conventions/convention.js";
import { DOUBTS, type Doubt } from "../finding.js";
import type { MatchedEntry } from "../flaw.js";
import type { Installed } from "../software/builds.js";
import type { ReleaseEstimate, VersionHistory } from "./history.js";
import type { NumberingMismatch } from "./numbering.js";

/** The version that is being judged, with what all of its product's records show. */
export interface Context {
  /** Its version is normalised by the convention. */
  installed: Installed;
  names: AskedName[];
  /** It has a purl: a tool wrote its version, and its name also finds unrelated products. */
  isPackage: boolean;
  convention: Convention;
  history: VersionHistory;
  /** Puts an entry into the numbering of the installed version. */
  renumber(entry: MatchedEntry): MatchedEntry;
  mismatch: NumberingMismatch | undefined;
  released: ReleaseEstimate;
}

export type RangeVerdict =
  | { verdict: "affected"; range: ComparedRange }
  /** `isFirm`: it comes of a range that holds the version, so only a better source can settle it. */
  | { verdict: "unknown"; doubt: Doubt; reason: string; range?: ComparedRange; isFirm?: true }
  | { verdict: "clear" };

export type EntryVerdict = RangeVerdict & { entry: MatchedEntry };

/** The verdict of all a flaw's entries together, with the entry that decided it. A clear item has none. */
export interface Verdict {
  verdict: "affected" | "unknown";
  doubt: Doubt | null;
  reason: string;
  range: ComparedRange | null;
  entry: MatchedEntry;
}

export function unknown(doubt: Doubt, reason = DOUBTS[doubt], range?: ComparedRange): RangeVerdict {
  return { verdict: "unknown", doubt, reason, range };
}
