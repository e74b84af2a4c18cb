import { formatCount } from "../progress.js";
import { blankIncident } from "../records/blanks.js";
import { incidentId, repeatedIncidentId, victimKey } from "../records/derived-ids.js";
import { organisationKey } from "../records/organisations.js";
import type { Breach, Incident } from "../records/schemas.js";
import { compareText, didYouMean, quote } from "../records/text.js";
import { CLAIM_SPAN_MS, type JoinedClaim } from "./claims.js";
import { type Identified, identify } from "./curated/identities.js";
import type { Curated } from "./curated/records.js";
import type { Given } from "./curated/schemas.js";
import { locate } from "./notices.js";
import { checkDated, override, sortById, standsAlone, warnOfIdleWithdrawal } from "./overlay.js";
import { relatedBreachFinder } from "./related-breaches.js";
import type { Report } from "./report.js";

type Fields = Given<"incident">;

/** A shorter name is in an id by chance. */
const MIN_REVEALING_LENGTH = 4;

/** The incidents that trackers and curators give, linked to the notices about their victims, in order of id. */
export function mergeIncidents(
  claims: JoinedClaim[],
  curated: Curated<Fields>[],
  { slugOf, breaches, report }: { slugOf(name: string): string; breaches: Breach[]; report: Report },
): Incident[] {
  const index = new JoinedClaimIndex(claims, slugOf);
  const ids = assignIds(
    curated.map(({ given }) => given),
    index,
  );
  const idOf = (given: Fields): string | undefined => ids.get(given)?.id;
  const { records, withdrawals } = identify(curated, { idOf, needs: "its victim and gang, or an id" }, report);
  const breachIds = new Map(breaches.map(({ id }) => [id.toLowerCase(), id]));
  for (const record of records.values()) {
    const known = index.find({ id: record.id })[0];
    const { gang, ...given } = record.given;
    const incident = override(known?.incident ?? blankIncident(record.id), given);
    if (gang !== undefined) incident.gang = gang === null ? null : slugOf(gang);
    incident.evidence = checkEvidence(record, breachIds, report);
    if (!known) checkNewIncident(record, report);
    index.add(incident, known, ids.get(record.given)?.firstId);
  }
  const withdrawn = new Set(
    withdrawals.flatMap((record) => findWithdrawn(record, index, report)).map(({ firstId }) => firstId),
  );
  const relatedTo = relatedBreachFinder(breaches);
  const incidents = index.all
    .filter(({ firstId }) => !withdrawn.has(firstId))
    .map(({ incident }) => locate(incident, incident.victim, records.get(incident.id.toLowerCase())?.given));
  return sortById(incidents.map((incident) => ({ ...incident, related_breaches: relatedTo(incident) })));
}

type ClaimIds = { id: string; firstId: string };
type DatedClaim = Pick<Incident, "id" | "published_at">;

/** The claim that each curated record is about: a tracker's, or a new one. */
function assignIds(curated: Fields[], index: JoinedClaimIndex): Map<Fields, ClaimIds> {
  const ids = new Map<Fields, ClaimIds>();
  const seriesById = new Map<string, DatedClaim[]>();
  for (const given of curated.toSorted((a, b) => compareText(a.published_at ?? "", b.published_at ?? ""))) {
    const { victim, gang = null, published_at = null } = given;
    const known: DatedClaim[] = index.find(given).map(({ incident }) => incident);
    const firstId = known[0]?.id ?? given.id ?? (victim ? incidentId(gang, victim, published_at) : undefined);
    if (firstId === undefined) continue;
    if (given.id !== undefined || given.withdrawn || published_at === null) {
      ids.set(given, { id: firstId, firstId });
      continue;
    }
    const series = seriesById.get(firstId) ?? (known.length > 0 ? known : [{ id: firstId, published_at }]);
    const same = findClaimAt(series, published_at);
    const claim = same ?? { id: repeatedIncidentId(firstId, series.length + 1), published_at };
    seriesById.set(firstId, same ? series : [...series, claim]);
    ids.set(given, { id: claim.id, firstId });
  }
  return ids;
}

/** The claim nearest to a time, unless that time is late enough to begin a new one. */
function findClaimAt(series: DatedClaim[], time: string): DatedClaim | undefined {
  const since = ({ published_at }: DatedClaim): number => Date.parse(time) - Date.parse(published_at ?? time);
  const nearest = series.reduce((a, b) => (Math.abs(since(a)) <= Math.abs(since(b)) ? a : b));
  return since(nearest) > CLAIM_SPAN_MS ? undefined : nearest;
}

class JoinedClaimIndex {
  readonly all: JoinedClaim[] = [];
  readonly hasClaims: boolean;
  private readonly byId = new Map<string, JoinedClaim>();
  private readonly byVictim = new Map<string, Set<JoinedClaim>>();

  constructor(
    claims: JoinedClaim[],
    private readonly slugOf: (name: string) => string,
  ) {
    this.hasClaims = claims.length > 0;
    for (const joined of claims) {
      this.all.push(joined);
      this.add(joined.incident, joined);
    }
  }

  /** Adds an incident, or puts it in the place of a known one, which stays findable by what it was. */
  add(incident: Incident, known: JoinedClaim | undefined, firstId = incident.id): void {
    const joined = known ?? { incident, firstId, ids: [incident.id.toLowerCase()], victimKeys: [] };
    joined.incident = incident;
    if (!known) this.all.push(joined);
    if (incident.victim) joined.victimKeys.push(victimKey(incident.victim, incident.published_at));
    for (const id of joined.ids) this.byId.set(id, joined);
    for (const key of joined.victimKeys) this.byVictim.set(key, (this.byVictim.get(key) ?? new Set()).add(joined));
  }

  /** By id, or else by victim and gang. A withdrawal that names no gang finds every claim on its victim. */
  find({ id, victim, gang, published_at = null, withdrawn }: Fields): JoinedClaim[] {
    if (id !== undefined) return [this.byId.get(id.toLowerCase()) ?? []].flat();
    const found = victim ? [...(this.byVictim.get(victimKey(victim, published_at)) ?? [])] : [];
    if (!gang) return withdrawn ? found : [];
    return found.filter(({ incident }) => incident.gang === this.slugOf(gang));
  }
}

function findWithdrawn(record: Identified<Fields>, index: JoinedClaimIndex, report: Report): JoinedClaim[] {
  const found = index.find(record.given);
  // With a tracker's claims present, even a whole record may be a misspelt attempt to withdraw one of them.
  const isExpected = standsAlone(record.given) && !index.hasClaims;
  if (found.length === 0 && !isExpected) warnOfIdleWithdrawal(record, report);
  return found;
}

function checkNewIncident(record: Identified<Fields>, report: Report): void {
  checkDated(record, report);
  const { id, victim } = record.given;
  const name = victim ? organisationKey(victim).replace(/\..*/, "") : "";
  if (id !== undefined && name.length >= MIN_REVEALING_LENGTH && id.toLowerCase().replace(/\W|_/g, "").includes(name)) {
    const message = `id ${id} names the victim, and an id stays public after its record is withdrawn; leave it out`;
    report.warn(record.placeOf(["id"]), message);
  }
}

/** The evidence, with each breach id as its notice spells it. */
function checkEvidence(record: Identified<Fields>, breachIds: Map<string, string>, report: Report): string[] {
  const { claim_status = "claimed", evidence = [] } = record.given;
  if (claim_status !== "claimed" && evidence.length === 0 && !record.isFlawed) {
    const message = `claim_status ${claim_status} needs evidence; give a link or the id of a breach notice`;
    report.problem(record.placeOf(["claim_status"]), message);
  }
  return evidence.map((item, position) => {
    const known = item.includes("/") ? item : breachIds.get(item.toLowerCase());
    if (known === undefined) {
      const message = `evidence ${quote(item)} is neither a link nor the id of a breach notice`;
      report.problem(record.placeOf(["evidence", position]), `${message}${didYouMean(item, [...breachIds.values()])}`);
    }
    return known ?? item;
  });
}

/** Says how much a filter on these fields cannot see, or sees by a guess. */
export function describeGaps(incidents: Incident[]): string[] {
  const [country, sector, domain] = (["country", "sector", "domain"] as const).map((field) =>
    formatCount(incidents.filter((incident) => incident[field] === null).length),
  );
  const guesses = incidents.filter(({ country_from }) => country_from).length;
  if (guesses === 0 && [country, sector, domain].every((count) => count === "0")) return [];
  const gaps = `${country} with no country, ${sector} with no sector, ${domain} with no domain`;
  const guessed = guesses > 0 ? `; ${formatCount(guesses)} with a country guessed from the domain` : "";
  return [`Incidents: ${formatCount(incidents.length)} in all; ${gaps}${guessed}`];
}
