// Counts over a whole list, each a link that narrows it.
import type { ComponentChildren } from "preact";
import { formatCount } from "../../../../build/progress.js";
import { SEVERITIES } from "../../../../build/records/severities.js";
import type { CountedList } from "../../../../build/replies/parameters.js";
import type { Stats } from "../../../../build/replies/schemas.js";
import type { Query } from "../../protocol.js";
import { feed } from "../feed/feed.js";
import { countByDate } from "../feed/questions.js";
import { addTerm, change, isChosen, narrowDates, omit, pickFilters, takesSeveral, toggle } from "../filters.js";
import { country } from "../format.js";
import { LISTS } from "../lists.js";
import { spanPeriod } from "../periods.js";
import { nameSeverity, nameSource, nameWeakness } from "../plain-words.js";
import { listHref } from "../route.js";
import { Await } from "./await.js";
import { Chart, Counts } from "./charts.js";
import { GangName } from "./links.js";
import { Folded } from "./text.js";

const GROUPS_ASKED = "30";
const GROUPS_SHOWN = 6;
const DATES: Partial<Record<CountedList, string>> = {
  incidents: "the claim",
  cves: "publication, or of listing as exploited where the feed has no other date",
};

interface Facet {
  title: string;
  name?: (value: string) => ComponentChildren;
  /** Its values, if they have an order of their own. */
  order?: readonly string[];
}

/** By the name that `stats` counts by, which is also the list's parameter. */
export const FACETS = {
  severity: { title: "Severity", name: nameSeverity, order: SEVERITIES },
  vendor: { title: "Vendor" },
  cwe: { title: "Weakness", name: nameWeakness },
  gang: { title: "Gang", name: (slug) => <GangName slug={slug} /> },
  country: { title: "Country", name: country },
  sector: { title: "Sector" },
  source: { title: "Reported by", name: nameSource },
} satisfies Record<string, Facet>;

export type FacetName = keyof typeof FACETS;

interface ListProps {
  list: CountedList;
  filters: Query;
}

export function FacetCounts({ list, by, filters }: ListProps & { by: FacetName }) {
  const { title, name = String, order }: Facet = FACETS[by];
  // Where several values can be chosen, the others keep their counts.
  const counted = takesSeveral(by) ? omit(pickFilters(filters), by) : pickFilters(filters);
  const describe = ({ value, count, guessed }: Stats["groups"][number]) => ({
    ...linkValue(list, filters, by, value),
    label: [name(value), guessed && <small> {formatCount(guessed)} guessed</small>],
    count,
  });
  return (
    <Await answer={feed.stats(list, by, { ...counted, limit: GROUPS_ASKED })}>
      {({ groups, missing, guessed = 0, total }) => (
        <>
          <Folded
            items={order ? groups.toSorted((a, b) => order.indexOf(a.value) - order.indexOf(b.value)) : groups}
            first={GROUPS_SHOWN}
            label="Show more"
          >
            {(shown) => <Counts counts={shown.map(describe)} />}
          </Folded>
          {total === 0 && <p class="hint">Nothing to count.</p>}
          {guessed > 0 && (
            <p class="hint">
              The country is guessed from the domain for {formatCount(guessed)} of {formatCount(total - missing)}.
            </p>
          )}
          {missing > 0 && (
            <p class="hint">
              No {title.toLowerCase()} is known for{" "}
              {missing === total ? "any" : `${formatCount(missing)} of ${formatCount(total)}`}.
            </p>
          )}
        </>
      )}
    </Await>
  );
}

/** The link to just the records that were counted for a value. */
export function linkValue(list: string, filters: Query, name: string, value: string) {
  const chosen = isChosen(filters, name, value);
  // As parameters, a vendor and a product must be one entry's, and a second vendor would replace the first.
  const isTerm = name === "cwe" || (name === "vendor" && !chosen && Boolean(filters.vendor ?? filters.product));
  const term = `${name}:${/^[\w-]+$/.test(value) ? value : `"${value.replace(/["“”„]/g, " ")}"`}`;
  const narrowed = isTerm ? addTerm(filters, term) : change(filters, { [name]: value });
  const toggled = {
    href: listHref(list, toggle(filters, name, value)),
    name: `${chosen ? "Drop" : "Add"} ${name}: ${value}`,
  };
  const canToggle = chosen || (takesSeveral(name) && name in filters);
  return { key: value, href: listHref(list, narrowed), isChosen: chosen, toggle: canToggle ? toggled : undefined };
}

/** Exploited vulnerabilities are charted by their listing, which is the only date that the feed has for many. */
export function DateChart({ list, filters }: ListProps) {
  const isExploited = /^(?:true|1)$/i.test(filters.kev ?? "") || /(?:^|\s)kev(?::true|_added)/i.test(filters.q ?? "");
  const isByListing = list === "cves" && isExploited;
  const narrow = (period: string) =>
    isByListing ? addTerm(filters, `kev_added:${period}`) : narrowDates(filters, spanPeriod(period));
  return (
    <Chart
      answer={countByDate(list, isByListing ? "kev_month" : "month", pickFilters(filters))}
      subject={LISTS[list].title}
      date={isByListing ? "listing as exploited" : (DATES[list] ?? "publication")}
      href={(period) => listHref(list, narrow(period))}
    />
  );
}

/** A parameter's value in plain words. */
export function nameValue(parameter: string, value: string): ComponentChildren {
  return new Map<string, Facet>(Object.entries(FACETS)).get(parameter)?.name?.(value) ?? value;
}
