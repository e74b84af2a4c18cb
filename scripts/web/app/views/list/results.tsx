import { formatCount, formatCounted } from "../../../../../build/progress.js";
import type { Hints, ProductRow } from "../../../../../build/records/rows.js";
import type { ListPage } from "../../../../../build/replies/schemas.js";
import type { OpenHost, Query } from "../../../protocol.js";
import { ButtonLink, Card, Notice } from "../../../shared/blocks.js";
import { feed } from "../../feed/feed.js";
import { change, dropNames, pickFilters } from "../../filters.js";
import { countRecords, isCounted, type ListName } from "../../lists.js";
import { useOutcome } from "../../parts/await.js";
import { Credits } from "../../parts/credits.js";
import { DateChart } from "../../parts/facets.js";
import { Rows } from "../../parts/rows.js";
import { Folded, joined } from "../../parts/text.js";
import { nameProduct } from "../../products.js";
import { listHref } from "../../route.js";
import { Fold, isWide } from "./fold.js";
import { LISTINGS } from "./listings.js";

/** Fewer records are taken in at a glance. */
const WORTH_A_CHART = 10;

interface PageProps {
  list: ListName;
  query: Query;
  page: ListPage<ListName>;
}

export function Results({ host, list, query, page }: PageProps & { host: OpenHost }) {
  const { items, total } = page;
  return (
    <>
      <Card>
        <h2 id="outcome" tabIndex={-1} aria-live="polite">
          {countRecords(list, total)}
        </h2>
        <PageHints list={list} query={query} page={page} />
        {"warnings" in page && page.warnings && (
          <Notice tone="warning">
            {page.warnings.map(({ code, message }) => (
              <p key={code}>{message}</p>
            ))}
          </Notice>
        )}
        {total === 0 && <NotSafe />}
        {total >= WORTH_A_CHART && isCounted(list) && (
          <Fold title="Chart by date" kind="extra" startsOpen={isWide()}>
            <DateChart list={list} filters={query} />
          </Fold>
        )}
        {total > 0 && items.length === 0 && (
          <p class="muted">
            This page is past the end. <a href={listHref(list, change(query, {}))}>Go to the first page</a>
          </p>
        )}
        <Rows list={list} items={items} query={query} />
        {items.length > 0 && <Pager list={list} query={query} page={page} />}
      </Card>
      <Credits host={host} names={listSources(list, page)} />
    </>
  );
}

export function listSources(list: ListName, { items }: ListPage<ListName>): readonly string[] {
  return items.flatMap((row) => ("sources" in row ? row.sources : (LISTINGS[list].sources ?? [])));
}

export function NotSafe() {
  return (
    <p class="muted">
      That does not mean that you are safe. The sources are incomplete, and may use other names or words; try fewer
      filters or another spelling.
    </p>
  );
}

export function PageHints({ list, query, page }: PageProps) {
  const hints = "hints" in page ? page.hints : undefined;
  if (!hints) return null;
  if ("matched_names" in hints)
    return <NameHints hints={hints} total={page.total} others={dropNames(query, String(page.query.q ?? ""))} />;
  const gaps = Object.entries(hints.missing).filter(([, count]) => count > 0);
  if (gaps.length === 0 && !hints.guessed) return null;
  return (
    <Notice tone="warning">
      {gaps.map(([field, count]) => (
        <p key={field}>
          <strong>
            No {field} is known for {countRecords(list, count)},
          </strong>{" "}
          so a search by {field} cannot find them.{" "}
          {field === "domain" && !query.q && !query.domain?.includes(",") && (
            <a href={listHref(list, change(query, { domain: "", q: query.domain ?? "" }))}>Search by name as well</a>
          )}
        </p>
      ))}
      {hints.guessed && <p>The country is guessed from the domain for {formatCount(hints.guessed)} of these.</p>}
    </Notice>
  );
}

/** What a search by name matched, and what it may have missed. */
function NameHints({ hints, total, others }: { hints: Hints; total: number; others: Query }) {
  const { matched_names, related_names, unattributed } = hints;
  const isUnknown = matched_names.length === 0 && total === 0;
  if (!isUnknown && matched_names.length + related_names.length + unattributed.count === 0) return null;
  const notice = (
    <Notice tone={isUnknown ? "warning" : undefined}>
      {isUnknown && (
        <p>
          <strong>No record uses this name.</strong> The sources may call it something else.
        </p>
      )}
      {matched_names.length > 0 && (
        <p>
          <strong>Names matched:</strong> <Names names={matched_names} others={others} />
        </p>
      )}
      {related_names.length > 0 && (
        <p>
          <strong>Near names, not included:</strong> <Names names={related_names} others={others} />
        </p>
      )}
      {unattributed.count > 0 && (
        <p>
          <strong>Not included:</strong>{" "}
          <a href={listHref("cves", { q: unattributed.q })}>{formatCounted(unattributed.count, "record")}</a> with no
          named product, whose text mentions this one.
        </p>
      )}
    </Notice>
  );
  if (total === 0) return notice;
  return (
    <Fold title="Names included and left out" kind="extra" startsOpen={isWide()}>
      {notice}
    </Fold>
  );
}

function Names({ names, others }: { names: ProductRow[]; others: Query }) {
  const describe = (name: ProductRow) => <NameLink key={JSON.stringify(name)} name={name} others={others} />;
  return (
    <Folded items={names} first={3}>
      {(shown) => joined(shown.map(describe), " · ")}
    </Folded>
  );
}

/** A hint counts one spelling, and a link finds them all. So the link's own question is counted. */
function NameLink({ name, others }: { name: ProductRow; others: Query }) {
  const filters = change(others, { vendor: name.vendor ?? "", product: name.product ?? "" });
  const { value, isPending } = useOutcome(feed.stats("cves", "severity", pickFilters(filters)));
  return (
    <a href={listHref("cves", filters)} aria-busy={isPending}>
      {nameProduct(name)}
      {value && !isPending && <span class="count"> ({formatCount(value.total)})</span>}
    </a>
  );
}

function Pager({ list, query, page: { page, limit, total } }: PageProps) {
  const pages = Math.ceil(total / limit);
  if (pages <= 1) return null;
  const href = (to: number) => listHref(list, { ...query, page: to === 1 ? "" : String(to) });
  return (
    <nav class="pager" aria-label="Pages">
      <span>
        {page > 1 && (
          <ButtonLink small href={href(page - 1)}>
            Previous
          </ButtonLink>
        )}
      </span>
      <span class="muted">
        Page {formatCount(page)} of {formatCount(pages)}
      </span>
      <span>
        {page < pages && (
          <ButtonLink small href={href(page + 1)}>
            Next
          </ButtonLink>
        )}
      </span>
    </nav>
  );
}
