import { groupBy } from "../group.js";
import { DAY_MS } from "../limits.js";
import { blankIncident } from "../records/blanks.js";
import { incidentId, repeatedIncidentId, victimKey } from "../records/derived-ids.js";
import type { Incident } from "../records/schemas.js";
import { compareText, sortedSet } from "../records/text.js";
import type { Claim, LeakLine } from "../sources/threats/lines.js";
import { mendClaim } from "../sources/threats/post-titles.js";
import type { Imported } from "./imported.js";

/** A post this long after a claim's first is a new claim. */
export const CLAIM_SPAN_MS = 180 * DAY_MS;
/** So many repeats by one gang in a day are its old posts: the site has moved, or a tracker has begun to read it. */
const MIN_RELISTED_CLAIMS = 10;

/** An incident, with everything by which a curator may name it. */
export interface JoinedClaim {
  incident: Incident;
  /** The id of the gang's first claim on this victim. A withdrawal covers all that share it. */
  firstId: string;
  /** In lower case. */
  ids: string[];
  victimKeys: string[];
}

interface Sighting extends Imported<Claim> {
  /** The name before it was mended, by which a curator may have withdrawn it. */
  storedName: string;
}

interface Post {
  source: string;
  gang: string;
  time: string;
}

/** From the oldest. */
type ClaimPosts = [Post, ...Post[]];

/** Joins what the trackers saw of each claim into one incident, and leaves out what any has withdrawn. */
export function joinClaims(lines: Imported<LeakLine>[], slugOf: (name: string) => string): JoinedClaim[] {
  const withdrawals = groupBy(lines, ({ line }) => ("withdrawn" in line ? line.id : []));
  const sightings = lines.flatMap(({ source, line: stored }) => {
    const line = "victim" in stored && mendClaim(stored);
    return line ? { source, line, storedName: stored.victim } : [];
  });
  const groups = groupBy(sightings, ({ line }) => `${slugOf(line.gang)} ${victimKey(line.victim, line.published_at)}`);
  // A post titled acme.example is the same claim as the gang's post titled "Acme Ltd" with that domain.
  for (const [key, group] of groups) {
    for (const { line } of [...group]) {
      const domainKey = `${slugOf(line.gang)} ${line.domain}`;
      if (line.domain === null || domainKey === key) continue;
      group.push(...(groups.get(domainKey) ?? []));
      groups.delete(domainKey);
    }
  }
  const isWithdrawn = (group: Sighting[]): boolean =>
    group.flatMap(listIds).some((id) => withdrawals.get(id)?.some((each) => applies(each, group)));
  const standing = [...groups.values()].filter((group) => !isWithdrawn(group));
  const isRelisted = relistingFinder(standing, slugOf);
  return standing.flatMap((group) => joinGroup(group, splitPosts(group, isRelisted), slugOf));
}

function relistingFinder(groups: Sighting[][], slugOf: (name: string) => string): (post: Post) => boolean {
  const dayOf = ({ gang, time }: Post): string => `${slugOf(gang)} ${time.slice(0, 10)}`;
  const repeats = groups.flatMap((group) => splitPosts(group, () => false).slice(1));
  const byDay = groupBy(repeats, ([first]) => dayOf(first));
  return (post) => (byDay.get(dayOf(post))?.length ?? 0) >= MIN_RELISTED_CLAIMS;
}

/** Its own id, and the one that another tracker has for the mended name. */
function listIds({ line, storedName }: Sighting): string[] {
  return storedName === line.victim ? [line.id] : [line.id, incidentId(line.gang, line.victim, line.published_at)];
}

/** A tracker that renames "acme.example" to "Acme (acme.example)" stops listing one name, yet keeps the claim. */
function applies(withdrawal: Imported<LeakLine>, group: Imported<Claim>[]): boolean {
  return !("unlisted" in withdrawal.line) || !group.some(({ source }) => source === withdrawal.source);
}

/** One gang's claims on one victim, from the oldest. */
function joinGroup(group: Sighting[], claims: ClaimPosts[], slugOf: (name: string) => string): JoinedClaim[] {
  const lines = group.map(({ line }) => line);
  // The earliest post gives the id, so that a later post does not change it.
  const earliest = lines.reduce((a, b) =>
    (compareText(a.published_at, b.published_at) || compareText(a.id, b.id)) <= 0 ? a : b,
  );
  const first = (field: "victim" | "country" | "sector" | "domain"): string | null =>
    lines.find((line) => line[field] !== null)?.[field] ?? null;
  return claims.map((posts, index) => {
    const id = index === 0 ? earliest.id : repeatedIncidentId(earliest.id, index + 1);
    return {
      firstId: earliest.id,
      ids: index === 0 ? lines.map((line) => line.id.toLowerCase()) : [id],
      victimKeys: group.flatMap(({ line, storedName }) =>
        [...new Set([line.victim, storedName])].map((name) => victimKey(name, line.published_at)),
      ),
      incident: {
        ...blankIncident(id),
        victim: first("victim"),
        gang: slugOf(earliest.gang),
        country: first("country"),
        sector: first("sector"),
        domain: first("domain"),
        published_at: posts[0].time,
        sources: sortedSet(posts.map(({ source }) => source)),
      },
    };
  });
}

function splitPosts(group: Sighting[], isRelisted: (post: Post) => boolean): ClaimPosts[] {
  const posts = group.flatMap(({ source, line: { gang, published_at, discovered } }) =>
    [published_at, ...discovered].map((time) => ({ source, gang, time })),
  );
  const claims: ClaimPosts[] = [];
  for (const post of posts.sort((a, b) => compareText(a.time, b.time))) {
    const last = claims.at(-1);
    const isSoon = last && Date.parse(post.time) - Date.parse(last[0].time) <= CLAIM_SPAN_MS;
    if (last && (isSoon || isRelisted(post))) last.push(post);
    else claims.push([post]);
  }
  return claims;
}
