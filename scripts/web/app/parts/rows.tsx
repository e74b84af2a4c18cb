// How each type of record looks in a list.
import type { ComponentChildren } from "preact";
import { formatCounted } from "../../../../build/progress.js";
import type { CveRow } from "../../../../build/records/rows.js";
import type { Breach } from "../../../../build/records/schemas.js";
import type { ListPage } from "../../../../build/replies/schemas.js";
import type { Query } from "../../protocol.js";
import { Badge } from "../../shared/blocks.js";
import { countryOf, day, percentage } from "../format.js";
import { countRecords, type ListName } from "../lists.js";
import { nameSource } from "../plain-words.js";
import { distinctNames } from "../products.js";
import { recognise } from "../recognise.js";
import { listHref, recordHref } from "../route.js";
import { ClaimBadge, CveBadges, SeverityBadge } from "./badges.js";
import { GangLink, ProductLink } from "./links.js";
import { joined } from "./text.js";

const NAMES_IN_A_ROW = 3;

export type RowOf<Name extends ListName> = ListPage<Name>["items"][number];

interface RowParts {
  name: ComponentChildren;
  summary?: string | null;
  details?: ComponentChildren[];
  badges?: ComponentChildren;
}

/** A row shows the date or score of its list's order, and says if it only comes near what was asked. */
const ROWS: { [Name in ListName]: (row: RowOf<Name>, query: Query) => RowParts } = {
  cves: (cve, { sort }) => ({
    name: <a href={recordHref("cves", cve.id)}>{cve.id}</a>,
    summary: cve.title ?? cve.summary,
    details: [
      dateCve(cve, sort),
      sort === "epss" && cve.epss && `EPSS ${percentage(cve.epss.score)}`,
      nameSome(distinctNames(cve.affected)),
    ],
    badges: <CveBadges cve={cve} />,
  }),
  advisories: (advisory) => ({
    name: <a href={recordHref("advisories", advisory.id)}>{advisory.id}</a>,
    summary: advisory.title ?? advisory.summary,
    details: [day(advisory.published_at), advisory.publisher, nameSome(distinctNames(advisory.affected))],
    badges: <SeverityBadge severity={advisory.severity} />,
  }),
  news: (news) => ({
    name: <a href={recordHref("news", news.id)}>{news.title ?? "Untitled"}</a>,
    summary: news.summary,
    details: [day(news.published_at), news.publisher, nameSome(news.cves)],
  }),
  incidents(incident, query) {
    const { id, victim, gang, sector, published_at } = incident;
    return {
      name: <a href={recordHref("incidents", id)}>{victim ?? "Unnamed victim"}</a>,
      details: [day(published_at), gang && ["named by ", <GangLink slug={gang} />], countryOf(incident), sector],
      badges: [markNear(victim, incident.domain, query), <ClaimBadge incident={incident} />],
    };
  },
  breaches(breach, query) {
    const { id, title, summary, source, published_at, records_affected } = breach;
    const size = records_affected !== null && formatCounted(records_affected, "record");
    return {
      name: <a href={recordHref("breaches", id)}>{nameBreach(breach)}</a>,
      summary: title === nameBreach(breach) ? summary : title,
      details: [day(published_at), nameSource(source), countryOf(breach), size],
      badges: markNear(nameBreach(breach), breach.domain, query),
    };
  },
  gangs: (gang) => ({
    name: <a href={recordHref("gangs", gang.slug)}>{gang.name}</a>,
    summary: gang.description,
    details: [
      gang.last_seen_at && `Last seen ${day(gang.last_seen_at)}`,
      gang.cves.length > 0 && `uses ${countRecords("cves", gang.cves.length)}`,
      gang.aliases.length > 0 && `also called ${nameSome(gang.aliases)}`,
    ],
    badges: <Badge>{formatCounted(gang.incident_count, "claim")}</Badge>,
  }),
  products: (product) => ({
    name: <ProductLink named={product} />,
    details: [`${countRecords("cves", product.count)} under this very name`],
  }),
};

interface RowsProps<Name extends ListName> {
  list: Name;
  items: readonly RowOf<Name>[];
  query?: Query | undefined;
}

export function Rows<Name extends ListName>({ list, items, query = {} }: RowsProps<Name>) {
  if (items.length === 0) return null;
  return (
    <ul class="rows">
      {items.map((item) => (
        <Row {...ROWS[list](item, { ...query, sort: query.sort?.toLowerCase() ?? "" })} />
      ))}
    </ul>
  );
}

/** The first rows of a list, and the way to all of them. */
export function Preview({ list, filters, page }: { list: ListName; filters?: Query; page: ListPage<ListName> }) {
  const link = `See ${page.total > 1 ? "all " : ""}${countRecords(list, page.total)}`;
  return (
    <>
      <Rows list={list} items={page.items} query={filters} />
      <p class="more">
        <a href={listHref(list, filters)}>{link}</a>
      </p>
    </>
  );
}

export function nameBreach({ organisation, title }: Breach): string {
  return organisation ?? title ?? "Unnamed organisation";
}

export function Row({ name, summary, details = [], badges }: RowParts) {
  return (
    <li>
      <div class="text">
        <span class="name" dir="auto">
          {name}
        </span>
        {summary && <p dir="auto">{summary}</p>}
        {details.some(Boolean) && <p class="muted">{joined(details, " · ")}</p>}
      </div>
      {badges && <div class="badges">{badges}</div>}
    </li>
  );
}

/** A search for a domain also finds organisations that are only named like it, and may be somebody else. */
function markNear(name: string | null, domain: string | null, { q = "" }: Query): ComponentChildren {
  const asked = recognise(q).domain;
  const isNear = asked !== undefined && !`${name} ${domain}`.toLowerCase().includes(asked);
  return isNear && <Badge tone="warning">Near match</Badge>;
}

function dateCve(cve: CveRow, sort: string | undefined): string | null {
  const added = cve.kev_details?.added;
  if (added && (sort === "kev_added" || isDatedByKev(cve))) return `Listed as exploited ${day(added)}`;
  return sort === "modified" && cve.modified_at ? `Changed ${day(cve.modified_at)}` : day(cve.published_at);
}

/** A record that only KEV knows has the day of its listing for a date of publication. */
export function isDatedByKev({ published_at, kev_details }: Pick<CveRow, "published_at" | "kev_details">): boolean {
  return published_at !== null && published_at === kev_details?.added;
}

function nameSome(names: readonly string[]): string {
  return names.slice(0, NAMES_IN_A_ROW).join(", ") + (names.length > NAMES_IN_A_ROW ? " and more" : "");
}
