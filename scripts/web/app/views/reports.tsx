// The pages of a news item, a leak claim and a breach notice.
import { formatCount } from "../../../../build/progress.js";
import { RECORD_ID } from "../../../../build/records/ids.js";
import type { Breach, Incident, News } from "../../../../build/records/schemas.js";
import { Card, Notice } from "../../shared/blocks.js";
import { feed } from "../feed/feed.js";
import { countryOf, day } from "../format.js";
import { useOutcome } from "../parts/await.js";
import { ClaimBadge } from "../parts/badges.js";
import { GangLink } from "../parts/links.js";
import { DetailsCard, NamedCves, RecordHeading, type RecordProps } from "../parts/record.js";
import { nameBreach } from "../parts/rows.js";
import { joined, Lines, OutsideLink, Prose } from "../parts/text.js";
import { nameSource } from "../plain-words.js";
import { listHref, recordHref } from "../route.js";

const NOT_STATED = <span class="muted">Not stated by the sources</span>;

export function NewsView({ record: news }: RecordProps<News>) {
  const facts = {
    Publisher: news.publisher,
    Published: day(news.published_at),
    Article: news.url && <OutsideLink url={news.url} />,
  };
  return (
    <>
      <RecordHeading list="news" title={news.title ?? "Untitled"} />
      <Prose text={news.summary} />
      <DetailsCard facts={facts} />
      <NamedCves title="Vulnerabilities that it names" ids={news.cves} />
    </>
  );
}

export function IncidentView({ record: incident }: RecordProps<Incident>) {
  const victim = incident.victim ?? "Unnamed victim";
  const evidence = incident.evidence.map((item) =>
    RECORD_ID.test(item) ? <BreachLink id={item} /> : <OutsideLink url={item} />,
  );
  const facts = {
    "Named by": incident.gang && <GangLink slug={incident.gang} />,
    Date: day(incident.published_at),
    Country: countryOf(incident) ?? NOT_STATED,
    Sector: incident.sector ?? NOT_STATED,
    Domain: incident.domain && <Domain domain={incident.domain} />,
    Evidence: evidence.length > 0 && <Lines items={evidence} />,
  };
  return (
    <>
      {/* A bookmark or a shared link's preview shows the tab's title alone. */}
      <RecordHeading list="incidents" title={victim} tab={`Leak claim: ${victim}`}>
        <ClaimBadge incident={incident} />
      </RecordHeading>
      <ClaimNotice status={incident.claim_status} />
      <DetailsCard facts={facts} />
      {incident.related_breaches.length > 0 && (
        <Card title="Breach notices that may be related">
          <p class="muted">
            These share its name or domain and come from about the same time. They do not confirm the claim.
          </p>
          <Lines items={incident.related_breaches.map((id) => <BreachLink id={id} />)} />
        </Card>
      )}
    </>
  );
}

export function BreachView({ record: breach }: RecordProps<Breach>) {
  const title = nameBreach(breach);
  const facts = {
    Title: breach.title !== title && breach.title,
    "Reported by": nameSource(breach.source),
    Published: day(breach.published_at),
    Occurred: day(breach.occurred_at),
    Country: countryOf(breach) ?? NOT_STATED,
    Domain: breach.domain && <Domain domain={breach.domain} />,
    "Records affected": breach.records_affected !== null && formatCount(breach.records_affected),
    "Kinds of data": breach.data_classes.join(", "),
    Notice: breach.url && <OutsideLink url={breach.url} />,
  };
  return (
    <>
      <RecordHeading list="breaches" title={title} />
      <Prose text={breach.summary} />
      <DetailsCard facts={facts} />
    </>
  );
}

/** Never a link to the domain itself: it may be what a gang wrote. */
function Domain({ domain }: { domain: string }) {
  return (
    <>
      {domain} · <a href={listHref("search", { q: domain })}>Search this feed for it</a>
    </>
  );
}

function BreachLink({ id }: { id: string }) {
  const { value: breach, isPending } = useOutcome(feed.breach(id));
  return (
    <span aria-busy={isPending}>
      <a href={recordHref("breaches", id)}>{breach ? nameBreach(breach) : id}</a>
      {breach && <span class="muted"> · {joined([nameSource(breach.source), day(breach.published_at)], " · ")}</span>}
    </span>
  );
}

function ClaimNotice({ status }: { status: Incident["claim_status"] }) {
  if (status === "corroborated") return <Notice>This feed's publisher has evidence that supports the claim.</Notice>;
  if (status === "disputed")
    return <Notice tone="warning">This feed's publisher has evidence against the claim.</Notice>;
  return (
    <Notice tone="warning">
      <strong>This is only the gang's word.</strong> This feed has no confirmation of it, and gangs do name
      organisations that they never breached.
    </Notice>
  );
}
