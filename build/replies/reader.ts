import type * as z from "zod";
import { SealfeedError } from "../errors.js";
import type { Advisory, Breach, Cve, Incident, Lifecycle, News } from "../records/schemas.js";
import type { ListName, Release } from "../trust/release.js";
import type { CountedList, changesParametersSchema, LIST_PARAMETERS, STATS_PARAMETERS } from "./parameters.js";
import type { Ask } from "./routes.js";
import type { ChangesPage, GangDetail, ListPage, Stats } from "./schemas.js";

export type ListParameters<Name extends ListName> = z.infer<(typeof LIST_PARAMETERS)[Name]>;
type StatsParameters<Name extends CountedList> = z.infer<(typeof STATS_PARAMETERS)[Name]> & { by: string };

/** The library's names for the routes. */
export interface FeedReader {
  /** One page of a list. */
  list<Name extends ListName>(name: Name, parameters?: ListParameters<Name>): Promise<ListPage<Name>>;
  /** Every page of a list, from `parameters.page` on. */
  pages<Name extends ListName>(name: Name, parameters?: ListParameters<Name>): AsyncGenerator<ListPage<Name>>;
  /** The changes after a cursor, page by page, up to the newest. There is always a page, with the cursor to keep. */
  changes(parameters?: z.infer<typeof changesParametersSchema>): AsyncGenerator<ChangesPage>;
  /** How many of a list's records have each value of the field `by`. */
  stats<Name extends CountedList>(name: Name, parameters: StatsParameters<Name>): Promise<Stats>;
  cve(id: string): Promise<Cve>;
  advisory(id: string): Promise<Advisory>;
  newsItem(id: string): Promise<News>;
  incident(id: string): Promise<Incident>;
  breach(id: string): Promise<Breach>;
  /** A gang, by its slug or any of its names. */
  gang(name: string): Promise<GangDetail>;
  /** A product's life cycle, by endoflife.date's name for it. */
  lifecycle(id: string): Promise<Lifecycle>;
  release(): Promise<Release>;
}

export function makeReader(ask: Ask): FeedReader {
  return {
    list: (route, parameters) => ask({ route, parameters }),
    async *pages(route, parameters) {
      for (let number = parameters?.page; ; ) {
        const page = await ask({ route, parameters: { ...parameters, page: number } });
        const { has_next } = page;
        number = page.page + 1;
        if (has_next && page.items.length === 0) throw endless();
        yield page;
        if (!has_next) return;
      }
    },
    async *changes(parameters) {
      for (let cursor = parameters?.cursor; ; ) {
        const page = await ask({ route: "changes", parameters: { ...parameters, cursor } });
        const { has_next } = page;
        cursor = page.next_cursor;
        if (has_next && cursor === page.cursor) throw endless();
        yield page;
        if (!has_next) return;
      }
    },
    stats: (name: CountedList, parameters) => ask({ route: `stats/${name}`, parameters }),
    cve: (id) => ask({ route: "cves/{id}", id }),
    advisory: (id) => ask({ route: "advisories/{id}", id }),
    newsItem: (id) => ask({ route: "news/{id}", id }),
    incident: (id) => ask({ route: "incidents/{id}", id }),
    breach: (id) => ask({ route: "breaches/{id}", id }),
    gang: (id) => ask({ route: "gangs/{slug}", id }),
    lifecycle: (id) => ask({ route: "lifecycles/{id}", id }),
    release: () => ask({ route: "release" }),
  };
}

function endless(): SealfeedError {
  return new SealfeedError("malformed", "a page announces another one without getting any further");
}
