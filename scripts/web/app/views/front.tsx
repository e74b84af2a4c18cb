import { formatCount } from "../../../../build/progress.js";
import type { Release } from "../../../../build/trust/release.js";
import type { OpenHost, Query } from "../../protocol.js";
import { Badge, Card, type Children, Table } from "../../shared/blocks.js";
import { feed } from "../feed/feed.js";
import { ago, day, minute } from "../format.js";
import { LISTS, type ListName } from "../lists.js";
import { Await, useOutcome } from "../parts/await.js";
import { LicenceTexts } from "../parts/credits.js";
import { DateChart, FacetCounts } from "../parts/facets.js";
import { HowToStart, PinCard } from "../parts/pin.js";
import { Preview } from "../parts/rows.js";
import { isOld } from "../parts/seal.js";
import { Folded, Heading, WithLinks } from "../parts/text.js";
import { nameSource } from "../plain-words.js";
import { listHref } from "../route.js";

interface Stream {
  list: ListName;
  filters?: Query;
  /** Under its count. */
  label?: string;
  title: string;
}

const NEWEST = { limit: "4" };
const EXPLOITED = { kev: "true", sort: "kev_added" };

const STREAMS = {
  exploited: { list: "cves", filters: EXPLOITED, label: "Known exploited", title: "Newest known to be exploited" },
  cves: { list: "cves", title: "Newest vulnerabilities" },
  advisories: { list: "advisories", filters: { malicious: "false" }, title: "Newest advisories" },
  incidents: { list: "incidents", title: "Newest leak claims" },
  breaches: { list: "breaches", title: "Newest breach notices" },
  news: { list: "news", title: "Latest news" },
} satisfies Record<string, Stream>;

export function FrontView({ host }: { host: OpenHost }) {
  const { release } = host;
  return (
    <>
      <Heading title={`Threat feed: ${release.feed}`} tab={release.feed} />
      <p class="muted lead">
        Built <time>{minute(host.builtAt)}</time>. Valid until <time>{day(release.expires_at)}</time>.
      </p>

      <ul class="tiles">
        {Object.values(STREAMS).map((stream) => (
          <Tile key={stream.title} {...stream} />
        ))}
      </ul>
      <div class="columns">
        <Card title="Vulnerabilities found exploited">
          <DateChart list="cves" filters={EXPLOITED} />
        </Card>
        <Card title="Ransomware gangs' leak claims">
          <DateChart list="incidents" filters={{}} />
        </Card>
        <Newest {...STREAMS.exploited} />
        <Newest {...STREAMS.incidents}>
          <h3>Gangs with the most claims</h3>
          <FacetCounts list="incidents" by="gang" filters={{}} />
        </Newest>
        <Newest {...STREAMS.cves} />
        <Newest {...STREAMS.advisories} />
        <Newest {...STREAMS.breaches} />
        <Newest {...STREAMS.news} />
        <HowToStart isServer={host.place !== "static"} />
        <PinCard pin={host.pin} />
      </div>
      <Card title="Sources">
        <Sources release={release} />
      </Card>
    </>
  );
}

function askNewest({ list, filters }: Stream) {
  return feed.list(list, { ...filters, ...NEWEST });
}

function Tile(stream: Stream) {
  const { value, isPending } = useOutcome(askNewest(stream));
  return (
    <li>
      <a href={listHref(stream.list, stream.filters)}>
        <strong>{value ? formatCount(value.total) : isPending ? "…" : "?"}</strong>{" "}
        {stream.label ?? LISTS[stream.list].title}
      </a>
    </li>
  );
}

function Newest({ children, ...stream }: Stream & Children) {
  const none = <p class="muted">This release lists none. That says what its sources hold, not that there are none.</p>;
  return (
    <Card title={stream.title}>
      <Await answer={askNewest(stream)}>
        {(page) => (page.total === 0 ? none : <Preview {...stream} page={page} />)}
      </Await>
      {children}
    </Card>
  );
}

function Sources({ release: { sources } }: { release: Release }) {
  if (sources.length === 0) return <p class="muted">Every record was curated by the publisher of this feed.</p>;
  const rows = sources.map(({ name, credit, licence, updated_at }) => [
    nameSource(name),
    <WithLinks text={credit ?? "Not stated"} />,
    <WithLinks text={licence ?? "Not stated"} />,
    updated_at === null ? (
      "Not stated"
    ) : (
      <Badge tone={isOld(updated_at) ? "warning" : undefined}>{ago(updated_at)}</Badge>
    ),
  ]);
  return (
    <div class="sources">
      <Folded items={rows} first={4}>
        {(shown) => <Table headings={["Source", "Credit", "Licence", "Updated"]} rows={shown} />}
      </Folded>
      <LicenceTexts sources={sources} />
    </div>
  );
}
