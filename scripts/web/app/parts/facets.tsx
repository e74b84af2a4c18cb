// Counts over a whole list, each a link that narrows it.
import type { ComponentChildren } from "preact";
import { formatCount } from "../../../../build/progress.js";
import { SEVERITIES } from "../../../../build/records/severities.js";
import type { CountedList } from "../../../../build/replies/parameters.js";
import type { Query } from "../../protocol.js";
import { feed } from "../feed/feed.js";
import { countByDate } from "../feed/questions.js";
import { addTerm, isChosen, narrowDates, omit, pickFilters, takesSeveral, toggle } from "../filters.js";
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

interface Facet {
  title: string;
  name?: (value: string) => ComponentChildren;
  /** Its field in `q`, if it has no parameter of its own. */
  field?: string;
  /** Its values, if they have an order of their own. */
  order?: readonly string[];
  note?: string;
}

/** By the name that `stats` counts by, which is also the list's parameter. */
export const FACETS = {
  severity: { title: "Severity", name: nameSeverity, order: SEVERITIES },
  vendor: { title: "Vendor", note: "A click also finds a vendor's other names, so it may give more." },
  cwe: { title: "Weakness", name: nameWeakness, field: "cwe" },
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
  const { title, name = String, field, order, note }: Facet = FACETS[by];
  // Where several values can be chosen, the others keep their counts.
  const counted = takesSeveral(by) ? omit(pickFilters(filters), by) : pickFilters(filters);
  const describe = ({ value, count }: { value: string; count: number }) => ({
    key: value,
    label: name(value),
    count,
    href: listHref(list, field ? addTerm(filters, `${field}:${value}`) : toggle(filters, by, value)),
    isChosen: isChosen(filters, by, value),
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
          {note && groups.length > 0 && <p class="hint">{note}</p>}
          {total === 0 && <p class="hint">Nothing to count.</p>}
          {guessed > 0 && (
            <p class="hint">
              The country is guessed from the domain for {formatCount(guessed)} of {formatCount(total - missing)}.
            </p>
          )}
          {missing > 0 && (
            <p class="hint">
              No {title.toLowerCase()} is known for {formatCount(missing)} of {formatCount(total)}.
            </p>
          )}
        </>
      )}
    </Await>
  );
}

export function DateChart({ list, filters }: ListProps) {
  const href = (period: string) => listHref(list, narrowDates(filters, spanPeriod(period)));
  const date = list === "incidents" ? "the claim" : "publication";
  const answer = countByDate(list, "month", pickFilters(filters));
  return <Chart answer={answer} subject={LISTS[list].title} date={date} href={href} />;
}

/** A parameter's value in plain words. */
export function nameValue(parameter: string, value: string): ComponentChildren {
  return new Map<string, Facet>(Object.entries(FACETS)).get(parameter)?.name?.(value) ?? value;
}
