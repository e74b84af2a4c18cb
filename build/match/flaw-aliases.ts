import { groupBy } from "../group.js";
import { CVE_ID, MALWARE_PREFIX } from "../records/ids.js";
import { compareText } from "../records/text.js";
import { joinFacts, listIds } from "./finding.js";
import type { Candidate } from "./flaw.js";

const hasCve = ({ flaw }: Candidate): boolean => CVE_ID.test(flaw.facts.id);

/** Whose id a flaw with no CVE goes by: a malware report's, then GitHub's, which most other tools show. */
function compareLeads({ flaw: { facts: a } }: Candidate, { flaw: { facts: b } }: Candidate): number {
  const rank = (id: string): number => [MALWARE_PREFIX, "GHSA-", ""].findIndex((prefix) => id.startsWith(prefix));
  return rank(a.id) - rank(b.id) || compareText(a.id, b.id);
}

/** Joins each advisory that has no CVE to those of one product's other flaws that it is an alias of. */
export function joinAliases(candidates: Candidate[]): Candidate[] {
  if (!candidates.some(({ flaw }) => flaw.facts.aliases.length > 0) || candidates.every(hasCve)) return candidates;
  const byId = groupBy(candidates, ({ flaw }) => listIds(flaw.facts));
  const taken = new Set<Candidate>();
  const leads = [...candidates.filter(hasCve), ...candidates.filter((one) => !hasCve(one)).sort(compareLeads)];
  return leads.flatMap((lead) => {
    if (taken.has(lead)) return [];
    // Only one of two aliases may name the other, or both a third. Two CVEs always stay apart.
    const group = new Set([lead]);
    for (const member of group) {
      const linked = listIds(member.flaw.facts).flatMap((id) => byId.get(id) ?? []);
      for (const other of linked) if (!hasCve(other)) group.add(other);
    }
    for (const member of group) taken.add(member);
    return group.size === 1 ? lead : join(lead, [...group]);
  });
}

function join({ flaw }: Candidate, group: Candidate[]): Candidate {
  const advised = group.filter((member) => !hasCve(member)).map((member) => member.flaw.facts);
  return {
    flaw: {
      ...flaw,
      facts: joinFacts(flaw.facts.id, flaw.facts, advised),
      changes: group.flatMap((member) => member.flaw.changes),
    },
    entries: group.flatMap(({ entries }) => entries),
  };
}
