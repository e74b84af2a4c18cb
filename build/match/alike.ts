import type { Candidate, Flaw, MatchedEntry } from "./flaw.js";

// A vendor fixes many flaws in one release, and says the same of each. Such flaws share one list of entries, and what
// follows from that list is worked out once.

/** Gives one list to the candidates that have the same entries, and whose texts name the same versions. */
export function shareEntries(candidates: readonly Candidate[]): Candidate[] {
  const numbers = new Map<MatchedEntry, number>();
  const numberOf = (entry: MatchedEntry): number | undefined =>
    numbers.get(entry) ?? numbers.set(entry, numbers.size).get(entry);
  const lists = new Map<string, MatchedEntry[]>();
  return candidates.map(({ flaw, entries }) => {
    const { bounds, reachesOlderBranches } = flaw.text;
    const key =
      entries.map(numberOf).join() + (bounds.length > 0 || reachesOlderBranches ? JSON.stringify(flaw.text) : "");
    if (!lists.has(key)) lists.set(key, entries);
    return { flaw, entries: lists.get(key) ?? entries };
  });
}

/** The flaws that have each list of entries, in the order of the candidates. */
export function groupAlike(candidates: readonly Candidate[]): Map<MatchedEntry[], Flaw[]> {
  const groups = new Map<MatchedEntry[], Flaw[]>();
  for (const { flaw, entries } of candidates) if (!groups.get(entries)?.push(flaw)) groups.set(entries, [flaw]);
  return groups;
}

/** How many flaws have each entry. CVEs that make the same statement share its entry. */
export function countEntries(candidates: readonly Candidate[]): Map<MatchedEntry, number> {
  const counts = new Map<MatchedEntry, number>();
  for (const { entries } of candidates) for (const entry of entries) counts.set(entry, (counts.get(entry) ?? 0) + 1);
  return counts;
}
