import { useLayoutEffect } from "preact/hooks";
import { formatCount } from "../../../../build/progress.js";
import type { OpenHost } from "../../protocol.js";
import { Card, Notice } from "../../shared/blocks.js";
import { type Found, type Section, searchEverything } from "../feed/search.js";
import { LISTS } from "../lists.js";
import { Await } from "../parts/await.js";
import { Credits } from "../parts/credits.js";
import { Preview } from "../parts/rows.js";
import { Heading } from "../parts/text.js";
import { listHref } from "../route.js";
import { listSources, NotSafe, PageHints } from "./list/results.js";
import { Fault } from "./list/view.js";

export function SearchView({ host, words }: { host: OpenHost; words: string }) {
  return (
    <>
      <Heading title={words === "" ? "Search" : `Search: ${words}`} />
      {words === "" ? (
        <p class="muted">Type an id, a product, a company, a domain or a gang in the box above.</p>
      ) : (
        <Await answer={searchEverything(words)} scope="results">
          {(found) => ("href" in found ? <Redirect href={found.href} /> : <Findings host={host} found={found} />)}
        </Await>
      )}
    </>
  );
}

/** It replaces the search in the history, so that Back does not lead here again. */
function Redirect({ href }: { href: string }) {
  useLayoutEffect(() => location.replace(href), [href]);
  return (
    <p class="loading" aria-busy="true">
      Opening the record…
    </p>
  );
}

function Findings({ host, found: { sections, refusal, note } }: { host: OpenHost; found: Found }) {
  const filled = sections.filter(({ page }) => page.total > 0);
  const empty = sections.filter(({ list }) => !filled.some((section) => section.list === list));
  const emptyLists = [...new Set(empty.map(({ list }) => LISTS[list].many))];
  if (refusal && filled.length === 0) return <Fault message={refusal} />;
  return (
    <>
      <div id="outcome" tabIndex={-1}>
        {note && <Notice>{note}</Notice>}
        {filled.length === 0 && (
          <>
            <h2>Nothing found</h2>
            <NotSafe />
          </>
        )}
        <ul class="chips" aria-label="What was found">
          {filled.map(({ list, filters, page, title }) => (
            <li key={title}>
              <a href={listHref(list, filters)}>
                {title} <strong>{formatCount(page.total)}</strong>
              </a>
            </li>
          ))}
        </ul>
      </div>
      {refusal && <p class="muted">Some lists were not searched: {refusal}.</p>}
      {filled.filter(showsOtherRows).map((section) => (
        <Card key={section.title} title={section.title}>
          <Preview {...section} />
        </Card>
      ))}
      {filled.length > 0 && emptyLists.length > 0 && (
        <p class="muted">
          Nothing among the {new Intl.ListFormat("en-GB", { type: "disjunction" }).format(emptyLists)}. That is no sign
          of safety: the sources are incomplete.
        </p>
      )}
      {sections.map(
        ({ title, list, filters, page }) =>
          !filters.vendor && <PageHints key={title} list={list} query={filters} page={page} />,
      )}
      <Credits host={host} names={filled.flatMap(({ list, page }) => listSources(list, page))} />
    </>
  );
}

/** Where two sections open with the same rows, the second keeps only its count. */
function showsOtherRows(section: Section, index: number, sections: Section[]): boolean {
  const rows = ({ list, page }: Section) =>
    JSON.stringify([list, page.items.map((row) => ("id" in row ? row.id : row))]);
  return !sections.slice(0, index).some((earlier) => rows(earlier) === rows(section));
}
