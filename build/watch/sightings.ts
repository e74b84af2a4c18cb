import { describeError, hasCode, SealfeedError } from "../errors.js";
import type { Incident } from "../records/schemas.js";
import { quote } from "../records/text.js";
import { describeBreach, describeClaim } from "../records/wording.js";
import type { OpenRelease } from "../replies/answers.js";
import type { Parameters } from "../replies/parameters.js";
import { askRelease } from "../replies/routes.js";
import type { ListPage } from "../replies/schemas.js";
import { readWholeList } from "../replies/whole-list.js";
import { oldSources, staleness } from "../trust/freshness.js";
import type { ListName, Release } from "../trust/release.js";
import type { Change } from "./events.js";
import { endSentence } from "./finding-changes.js";
import { type MatchKind, OrganisationFinder } from "./organisations.js";
import type { Organisation, WatchSettings } from "./settings.js";

/** Something that holds today, and is news unless it held at the last run. */
export interface Sighting {
  key: string;
  change: Change;
}

export interface Looked {
  sightings: Sighting[];
  /** Why silence may not be good news. */
  warnings: string[];
}

type QueryRow = ListPage<Exclude<ListName, "products" | "lifecycles">>["items"][number];

export const OUTAGE_KEY = "feed_unreachable";

const MATCH_WORDS: Record<MatchKind, string> = {
  domain: "Found by its domain.",
  subdomain: "Found by a subdomain.",
  name: "Found by its name.",
  near: "This is only a near match, so first check that it is the same organisation.",
};
const ORGANISATION_ADVICE = {
  leak_claim: "Ask the organisation, and review the access and data that it has.",
  breach_notice: "Find out whether your data or accounts were part of it.",
};

/** A near match that becomes a sure one is news again. */
function sight(change: Change): Sighting {
  return { key: makeKey(change, change.match === "near"), change };
}

const makeKey = ({ kind, id, subjects }: Change, isNear: boolean) => JSON.stringify([kind, id, ...subjects, isNear]);

/** A sure match that becomes a near one has been told. */
export function listUntold(sightings: readonly Sighting[], told: ReadonlySet<string>): Change[] {
  return sightings.flatMap(({ key, change }) => (told.has(key) || told.has(makeKey(change, false)) ? [] : change));
}

function readPages<Name extends ListName>(open: OpenRelease, list: Name, parameters: Parameters = {}) {
  return readWholeList((question) => askRelease(open, question), list, parameters);
}

export async function listClaims(open: OpenRelease): Promise<Incident[]> {
  const claims: Incident[] = [];
  for await (const { items } of readPages(open, "incidents")) claims.push(...items);
  return claims;
}

/** Reads both lists whole and compares here, so that the host does not learn who is watched. */
export async function lookForOrganisations(
  open: OpenRelease,
  claims: Incident[],
  organisations: Organisation[],
): Promise<Looked> {
  const looked: Looked = { sightings: [], warnings: [] };
  if (organisations.length === 0) return looked;
  const finder = new OrganisationFinder(organisations);
  const add = (
    kind: keyof typeof ORGANISATION_ADVICE,
    id: string,
    found: Map<Organisation, MatchKind>,
    what: string,
  ) => {
    for (const [{ label }, match] of found) {
      const summary = `${what} ${MATCH_WORDS[match]} ${ORGANISATION_ADVICE[kind]}`;
      const urgency = match === "near" ? "medium" : "critical";
      looked.sightings.push(sight({ kind, id, subjects: [label], summary, urgency, match }));
    }
  };
  if (claims.length === 0) looked.warnings.push("this feed has no leak claims, so none can be reported");
  for (const claim of claims)
    add("leak_claim", claim.id, finder.find(claim.victim, claim.domain), describeClaim(claim));
  for await (const { items, total } of readPages(open, "breaches")) {
    if (total === 0) looked.warnings.push("this feed has no breach notices, so none can be reported");
    for (const breach of items) {
      add(
        "breach_notice",
        breach.id,
        finder.find(breach.organisation ?? breach.title, breach.domain),
        describeBreach(breach),
      );
    }
  }
  return looked;
}

export async function runQueries(open: OpenRelease, queries: WatchSettings["queries"]): Promise<Looked> {
  const looked: Looked = { sightings: [], warnings: [] };
  for (const [name, { in: list, ...given }] of Object.entries(queries)) {
    try {
      for await (const page of readPages(open, list, given)) {
        if ("hints" in page && page.hints && "matched_names" in page.hints && page.hints.matched_names?.length === 0) {
          looked.warnings.push(`the query ${quote(name)} asks for a vendor or product that no record names`);
        }
        for (const { message } of ("warnings" in page && page.page === 1 && page.warnings) || []) {
          looked.warnings.push(`the query ${quote(name)}: ${message}`);
        }
        for (const row of page.items)
          looked.sightings.push(sight({ kind: "query_match", subjects: [name], ...describeRow(row) }));
      }
    } catch (error) {
      if (!hasCode(error, "invalid_query", "invalid_parameter")) throw error;
      throw new SealfeedError("invalid_content", `the query ${quote(name)}: ${describeError(error)}`);
    }
  }
  return looked;
}

function describeRow(row: QueryRow): Pick<Change, "id" | "summary" | "urgency"> {
  const advice = "It newly answers this query; see whether it concerns you.";
  const tell = (id: string, what: string, isExploited = false) =>
    ({ id, summary: `${endSentence(what)} ${advice}`, urgency: isExploited ? "high" : "medium" }) as const;
  if ("slug" in row) return tell(row.slug, `The ransomware gang ${row.name}`);
  if ("victim" in row) return tell(row.id, describeClaim(row));
  if ("organisation" in row) return tell(row.id, describeBreach(row));
  const title = row.title ?? row.summary ?? row.id;
  if (!("severity" in row)) return tell(row.id, title);
  const isExploited = "kev" in row && row.kev;
  const facts = `${row.severity === "UNKNOWN" ? "Unrated" : row.severity}${isExploited ? ", exploited" : ""}`;
  return tell(row.id, `${facts}: ${title}`, isExploited);
}

/** Silence from a feed that has stopped would read as good news. */
export function checkFreshness(release: Release, generatedAt: string, now: number): Sighting[] {
  const stale = staleness({ release, generatedAt }, now);
  const tell = (id: string, subject: string, summary: string) =>
    sight({ kind: "stale_feed", id, subjects: [subject], summary, urgency: "high" });
  const sources = release.sources.flatMap((source) =>
    oldSources({ sources: [source] }, now).map((words) =>
      tell(source.name, `source ${source.name}`, `The ${words}, so its news is missing; tell the feed's publisher.`),
    ),
  );
  return [...(stale ? [tell("release", release.feed, `The feed's ${stale.message}.`)] : []), ...sources];
}

/** Its key leaves the cause out, so that one outage is told once however it shows. */
export function sightOutage(failure: unknown, feed = "the feed"): Sighting {
  const summary = `No alert can come until the feed answers again: ${endSentence(describeError(failure))}`;
  const change: Change = { kind: "feed_unreachable", id: "release", subjects: [feed], summary, urgency: "high" };
  return { key: OUTAGE_KEY, change };
}
