import { readParameters } from "../../../../../build/replies/query-string.js";
import type { OpenHost, Query } from "../../../protocol.js";
import { Button } from "../../../shared/blocks.js";
import { feed, remembered } from "../../feed/feed.js";
import { pickFilters } from "../../filters.js";
import { isCounted, type ListName } from "../../lists.js";
import { Await, useOutcome } from "../../parts/await.js";
import { Counts } from "../../parts/charts.js";
import { FACETS, FacetCounts, linkValue } from "../../parts/facets.js";
import { listHref } from "../../route.js";
import { Field, FilterForm, type ListProps } from "./controls.js";
import { Fold, isWide } from "./fold.js";
import { LISTINGS, PARAMETER_LABELS } from "./listings.js";

/** The page sets that every release has. The filters do their work. */
const STANDARD_SETS = ["advisories", "cves-kev", "cves-kev-added", "cves-critical", "cves-exploit"];

const countFlags = remembered((list: ListName, flags: string[], filters: Query) =>
  Promise.all(
    flags.map(async (flag) => {
      const { total } = await feed.list(list, { ...filters, [flag]: "true", limit: "1" });
      return { flag, total };
    }),
  ),
);

/** `counted` is the question to count for, once it is known to have an answer. */
export function Sidebar({ host, counted, ...props }: ListProps & { host: OpenHost; counted: Query | undefined }) {
  const { list } = props;
  const { flags, facets, fields } = LISTINGS[list];
  return (
    <aside aria-label="Filters" tabIndex={-1}>
      <Fold title="Filters" kind="all-filters" startsOpen={isWide()}>
        {counted && flags && (
          <Fold title="Exploitation">
            <FlagCounts list={list} flags={flags} query={counted} />
          </Fold>
        )}
        {counted &&
          isCounted(list) &&
          facets.map((by) => (
            <Fold key={by} title={FACETS[by].title} startsOpen={by !== "cwe"}>
              <FacetCounts list={list} by={by} filters={counted} />
            </Fold>
          ))}
        <Fold title={facets.length > 0 ? "By name or date" : "Narrow the list"}>
          <FilterForm {...props} kind="fields">
            {fields.map((name) => (
              <Field
                {...props}
                key={name}
                name={name}
                type={name === "since" || name === "until" ? "date" : undefined}
              />
            ))}
            <Button small>Apply</Button>
          </FilterForm>
        </Fold>
        <PublishersLists host={host} list={list} />
      </Fold>
    </aside>
  );
}

function FlagCounts({ list, flags, query }: { list: ListName; flags: string[]; query: Query }) {
  const listed = useOutcome(feed.list(list, query)).value?.total;
  const describe = ({ flag, total }: { flag: string; total: number }) => ({
    ...linkValue(list, query, flag, "true"),
    key: flag,
    label: PARAMETER_LABELS.get(flag),
    count: total,
  });
  return (
    <Await answer={countFlags(list, flags, pickFilters(query))}>
      {(totals) => <Counts counts={totals.map(describe)} outOf={listed} />}
    </Await>
  );
}

/** The lists that `pages:` in feed.yaml names. */
function PublishersLists({ host, list }: { host: OpenHost; list: ListName }) {
  const sets = host.release.pages.filter(
    (set) => set.list === list && set.query !== "" && !STANDARD_SETS.includes(set.name),
  );
  if (sets.length === 0) return null;
  return (
    <Fold title="The publisher's lists">
      <ul class="lines">
        {sets.map(({ name, query }) => (
          <li key={name}>
            <a href={listHref(list, readParameters(query))}>{name}</a>
          </li>
        ))}
      </ul>
    </Fold>
  );
}
