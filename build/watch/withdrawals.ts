import * as z from "zod";
import { groupBy } from "../group.js";
import { incidentId } from "../records/derived-ids.js";
import type { Incident } from "../records/schemas.js";
import type { Change } from "./events.js";
import type { WatchSettings } from "./settings.js";
import type { Answers, KnownClaim } from "./state.js";

/** The key of a sighting: its kind, id and subject, and whether it is only near. */
const keySchema = z.tuple([z.string(), z.string(), z.string(), z.boolean()]);

/** Follows each claim that has been told for as long as its subject is watched, to tell when it leaves the feed. */
export function followClaims(
  earlier: Answers | undefined,
  sighted: readonly Change[],
  standing: readonly Incident[],
  { organisations, queries }: WatchSettings,
): { claims: KnownClaim[]; withdrawals: Change[] } {
  const byId = new Map(standing.map((claim) => [claim.id, claim]));
  const watched = new Set([...organisations.map(({ label }) => label), ...listClaimQueries(queries)]);
  const told = [
    ...(earlier?.claims ?? findClaimsInKeys(earlier?.told ?? [])),
    ...sighted.flatMap(({ id, subjects }) => (byId.has(id) ? subjects.map((subject) => ({ id, subject })) : [])),
  ].filter(({ subject }) => watched.has(subject));
  const unique = new Map(told.map((claim) => [`${claim.id} ${claim.subject}`, claim]));
  const claims: KnownClaim[] = [];
  const gone: KnownClaim[] = [];
  for (const known of unique.values()) {
    const claim = byId.get(known.id);
    if (claim) claims.push({ ...known, gang: claim.gang, published_at: claim.published_at });
    else gone.push({ gang: null, published_at: null, ...known });
  }
  const bySubject = groupBy(claims, ({ subject }) => subject);
  const joined = new Set(gone.length === 0 ? [] : standing.flatMap(listOtherIds));
  const withdrawn = gone.filter(({ id }) => !joined.has(id));
  return {
    claims,
    withdrawals: withdrawn.map((claim) => describeWithdrawal(claim, bySubject.get(claim.subject) ?? [])),
  };
}

/** A post under a name and one under a domain may turn out to be one claim, which keeps only one of their ids. */
function listOtherIds({ gang, victim, domain, published_at }: Incident): string[] {
  const both = victim && domain && `${victim} | ${domain}`;
  return [victim, domain, both].flatMap((title) => (title === null ? [] : incidentId(gang, title, published_at)));
}

export function listClaimQueries(queries: WatchSettings["queries"]): string[] {
  return Object.keys(queries).filter((name) => queries[name]?.in === "incidents");
}

function findClaimsInKeys(told: string[]): Pick<KnownClaim, "id" | "subject">[] {
  return told
    .filter((key) => key.startsWith('["leak_claim",') || key.startsWith('["query_match","incident-'))
    .map((key) => keySchema.parse(JSON.parse(key)))
    .map(([, id, subject]) => ({ id, subject }));
}

function describeWithdrawal({ id, subject, gang, published_at }: KnownClaim, standing: KnownClaim[]): Change {
  const which = [gang && ` by ${gang}`, published_at && ` of ${published_at.slice(0, 10)}`].filter(Boolean).join("");
  const other = standing.find((claim) => gang === null || claim.gang === gang);
  const summary = [
    `The claim${which} is no longer in the feed. That does not show that it was false.`,
    other ? `Another still stands: ${other.id}.` : "Tell whoever you passed it on to.",
  ].join(" ");
  return { kind: "claim_withdrawn", id, subjects: [subject], summary, urgency: "low" };
}
