// When each line of a product's releases stops getting fixes: on a page of its own, and above the product's list.
import { listExamples } from "../../../../build/match/report/wording.js";
import type { Cycle, Lifecycle } from "../../../../build/records/schemas.js";
import type { OpenHost, Query } from "../../protocol.js";
import { Badge, Card, Table } from "../../shared/blocks.js";
import { remembered } from "../feed/feed.js";
import { useOutcome } from "../parts/await.js";
import { RecordHeading, type RecordProps } from "../parts/record.js";
import { Folded, keepWhole, OutsideLink } from "../parts/text.js";
import { listHref, recordHref } from "../route.js";

const SUPPORTED_NAMED = 6;

const findLifecycle = remembered(async (vendor: string | null, product: string) =>
  (await import("../feed/lifecycles.js")).findLifecycle(vendor, product),
);

export function LifecycleView({ record: lifecycle }: RecordProps<Lifecycle>) {
  const { name, url, cycles, support, extended_support } = lifecycle;
  const hasExtended = cycles.some(({ extended_until }) => extended_until);
  const headings = ["Release", "Came out", `${support ?? "Support"} ends`, "Newest version"];
  if (hasExtended) headings.push(`${extended_support ?? "Extended support"} ends`);
  return (
    <>
      <RecordHeading list="products" title={`Life cycle of ${name}`} />
      <p>
        <a href={listHref("search", { q: name })}>Search this feed for it</a>
        {url && [" · ", <OutsideLink url={url} />]}
      </p>
      <Card>
        <Folded items={cycles} first={20}>
          {(shown) => <Table headings={headings} rows={shown.map((cycle) => toRow(cycle).slice(0, headings.length))} />}
        </Folded>
      </Card>
    </>
  );
}

function toRow(cycle: Cycle) {
  const { label, released, ends, latest, extended_until } = cycle;
  const end = typeof ends === "string" ? `${ends} ` : !ends && "No date yet";
  const badge = hasEnded(cycle) && <Badge tone="warning">Ended</Badge>;
  return [label, released ?? "-", [end, badge], latest ?? "-", extended_until ?? "-"];
}

/** Nothing, unless the list is of a product that has a life cycle. */
export function ProductLifecycle({ host, query: { vendor, product } }: { host: OpenHost; query: Query }) {
  if (!product || !host.release.counts.lifecycle) return null;
  return <Summary key={`${vendor}/${product}`} answer={findLifecycle(vendor ?? null, product)} />;
}

function Summary({ answer }: { answer: Promise<Lifecycle | undefined> }) {
  const { value: lifecycle, isPending } = useOutcome(answer);
  if (!lifecycle) return <div aria-busy={isPending} />;
  const supported = lifecycle.cycles.filter((cycle) => !hasEnded(cycle));
  const named = supported.map(({ label, ends }) => (typeof ends === "string" ? `${label} until ${ends}` : label));
  const ended = lifecycle.cycles.find(hasEnded);
  return (
    <p class="lifecycle">
      <a href={recordHref("products", lifecycle.id)}>Life cycle of {lifecycle.name}</a>.{" "}
      {named.length > 0
        ? keepWhole(`Supported: ${listExamples(named, SUPPORTED_NAMED)}.`)
        : "No release is still supported."}
      {ended && named.length > 0 && ` The newest that has ended is ${ended.label}.`}
    </p>
  );
}

function hasEnded({ ends }: Cycle): boolean {
  return typeof ends === "boolean" ? ends : Date.parse(ends) <= Date.now();
}
