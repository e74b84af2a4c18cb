import { groupBy } from "../../group.js";
import type { Candidate, MatchedEntry } from "../flaw.js";
import { judge } from "./judge.js";
import type { Context, Verdict } from "./verdict.js";

// A vendor fixes many flaws in one release, and says the same of each. Such flaws are judged once.

/** For each candidate that is like others, those: they have the same entries, and their texts name the same versions. */
export type Alike = Map<Candidate, readonly Candidate[]>;

export function findAlike(candidates: readonly Candidate[]): Alike {
  const numbers = new Map<MatchedEntry, number>();
  const numberOf = (entry: MatchedEntry): number | undefined =>
    numbers.get(entry) ?? numbers.set(entry, numbers.size).get(entry);
  const groups = groupBy(candidates, ({ flaw, entries }) => entries.map(numberOf).join() + JSON.stringify(flaw.text));
  const alike: Alike = new Map();
  for (const group of groups.values()) {
    if (group.length > 1) for (const candidate of group) alike.set(candidate, group);
  }
  return alike;
}

/** Judges one version. A verdict stands for all that are alike, unless it drew on more of the flaw, such as its date. */
export function judgeAlikeOnce(context: Context, alike: Alike): (candidate: Candidate) => Verdict | null {
  const known = new Map<readonly Candidate[], { verdict: Verdict | null; isShared: boolean }>();
  return (candidate) => {
    const group = alike.get(candidate);
    const first = group && known.get(group);
    if (first?.isShared) return first.verdict;
    if (first || !group) return judge(context, candidate);
    let isShared = true;
    const flaw = new Proxy(candidate.flaw, {
      get(own, field) {
        isShared &&= field === "text";
        return Reflect.get(own, field);
      },
    });
    const verdict = judge(context, { flaw, entries: candidate.entries });
    known.set(group, { verdict, isShared });
    return verdict;
  };
}
