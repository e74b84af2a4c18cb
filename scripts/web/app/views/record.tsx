import type { ComponentChildren } from "preact";
import { hasCode } from "../../../../build/errors.js";
import type { OpenHost } from "../../protocol.js";
import { feed } from "../feed/feed.js";
import type { ListName } from "../lists.js";
import { Await } from "../parts/await.js";
import { Credits } from "../parts/credits.js";
import type { RecordProps } from "../parts/record.js";
import { AdvisoryView } from "./advisory.js";
import { CveView } from "./cve.js";
import { GangView, listGangSources } from "./gang.js";
import { LifecycleView } from "./lifecycle.js";
import { NoSuchPage, NotFound } from "./missing.js";
import { BreachView, IncidentView, NewsView } from "./reports.js";

type Show = (host: OpenHost, id: string) => ComponentChildren;

export const RECORD_VIEWS: Record<ListName | "lifecycles", Show> = {
  cves: showWith(feed.cve, CveView),
  advisories: showWith(feed.advisory, AdvisoryView),
  news: showWith(feed.newsItem, NewsView),
  incidents: showWith(feed.incident, IncidentView),
  breaches: showWith(feed.breach, BreachView),
  gangs: showWith(feed.gang, GangView, listGangSources),
  products: () => <NoSuchPage />,
  lifecycles: showWith(feed.lifecycle, LifecycleView),
};

function showWith<Shown extends { sources: string[] }>(
  read: (id: string) => Promise<Shown>,
  View: (props: RecordProps<Shown>) => ComponentChildren,
  listSources = ({ sources }: Shown) => sources,
): Show {
  return (host, id) => (
    <Await
      answer={read(id)}
      scope="page"
      explain={(error) =>
        hasCode(error, "not_found", "invalid_parameter") && <NotFound host={host} id={id} error={error} />
      }
    >
      {(record) => [<View host={host} record={record} />, <Credits host={host} names={listSources(record)} />]}
    </Await>
  );
}
