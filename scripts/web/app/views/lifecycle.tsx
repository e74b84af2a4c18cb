// When each line of a product's releases stops getting fixes: on a page of its own, and above the product's list.
import type { ComponentChildren } from "preact";
import { listExamples } from "../../../../build/match/report/wording.js";
import type { Cycle, Lifecycle } from "../../../../build/records/schemas.js";
import type { OpenHost, Query } from "../../protocol.js";
import { Badge, Card, Hint, Table } from "../../shared/blocks.js";
import { remembered } from "../feed/feed.js";
import { useOutcome } from "../parts/await.js";
import { RecordHeading, type RecordProps } from "../parts/record.js";
import { Folded, keepWhole, OutsideLink } from "../parts/text.js";
import { listHref, recordHref } from "../route.js";

const SUPPORTED_NAMED = 6;

/** One that no cycle fills is left out. */
const COLUMNS: Record<string, (cycle: Cycle) => ComponentChildren> = {
  Release: ({ label }) => label,
  "Came out": ({ released }) => released,
  "Support ends": (cycle) => [
    typeof cycle.ends === "string" ? `${cycle.ends} ` : !cycle.ends && "No date yet",
    hasEnded(cycle) && <Badge tone="warning">Ended</Badge>,
  ],
  "Extended to": ({ extended_until }) => extended_until,
  Newest: ({ latest }) => latest,
};

const findLifecycle = remembered(async (vendor: string | null, product: string) =>
  (await import("../feed/lifecycles.js")).findLifecycle(vendor, product),
);

export function LifecycleView({ record: lifecycle }: RecordProps<Lifecycle>) {
  const { name, url, cycles, support, extended_support } = lifecycle;
  const columns = Object.entries(COLUMNS).filter(([, show]) => cycles.some(show));
  const toRow = (cycle: Cycle) => columns.map(([, show]) => show(cycle) ?? "-");
  return (
    <>
      <RecordHeading list="products" title={`Life cycle of ${name}`} />
      <p>
        <a href={listHref("search", { q: name })}>Search this feed for it</a>
        {url && [" · ", <OutsideLink url={url} />]}
      </p>
      <Card>
        <Folded items={cycles} first={20}>
          {(shown) => <Table headings={columns.map(([heading]) => heading)} rows={shown.map(toRow)} />}
        </Folded>
        {support && <Hint>The vendor's term for support: {support}</Hint>}
        {extended_support && <Hint>For extended support: {extended_support}</Hint>}
      </Card>
    </>
  );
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
      <a href={recordHref("lifecycles", lifecycle.id)}>Life cycle of {lifecycle.name}</a>
      <span>
        .{" "}
        {named.length > 0
          ? keepWhole(`Supported: ${listExamples(named, SUPPORTED_NAMED)}.`)
          : "Every release that this feed lists has ended, but it may lack newer ones."}
        {ended && named.length > 0 && ` The newest that has ended is ${ended.label}.`}
      </span>
    </p>
  );
}

function hasEnded({ ends }: Cycle): boolean {
  return typeof ends === "boolean" ? ends : Date.parse(ends) <= Date.now();
}
