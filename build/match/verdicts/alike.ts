import type { Candidate, MatchedEntry } from "../flaw.js";
import { judge } from "./judge.js";
import type { Context, Verdict } from "./verdict.js";

/** Judges one version. A verdict stands for all that are alike, unless it drew on more of the flaw, such as its date. */
export function judgeAlikeOnce(context: Context): (candidate: Candidate) => Verdict | null {
  const known = new Map<MatchedEntry[], { verdict: Verdict | null; isShared: boolean }>();
  return (candidate) => {
    const first = known.get(candidate.entries);
    if (first) return first.isShared ? first.verdict : judge(context, candidate);
    let isShared = true;
    const flaw = new Proxy(candidate.flaw, {
      get(own, field) {
        isShared &&= field === "text";
        return Reflect.get(own, field);
      },
    });
    const verdict = judge(context, { flaw, entries: candidate.entries });
    known.set(candidate.entries, { verdict, isShared });
    return verdict;
  };
}
