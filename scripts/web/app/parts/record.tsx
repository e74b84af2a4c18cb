// The parts that the pages of single records share.

import type { ComponentChildren } from "preact";
import type { Affected, Reference } from "../../../../build/records/schemas.js";
import type { OpenHost } from "../../protocol.js";
import { Badge, Card, type Children, Hint, Table } from "../../shared/blocks.js";
import { lookUpCves } from "../feed/questions.js";
import { LISTS, type ListName } from "../lists.js";
import { describeRange, nameSource } from "../plain-words.js";
import { listHref } from "../route.js";
import { Await } from "./await.js";
import { ProductLink } from "./links.js";
import { Rows } from "./rows.js";
import { Facts, Folded, Heading, Lines, OutsideLink } from "./text.js";

export interface RecordProps<Shown> {
  host: OpenHost;
  record: Shown;
}

interface HeadingProps extends Children {
  list: ListName;
  title: string;
  /** For a record that has a title besides. */
  id?: string;
  tab?: string;
}

/** The way back to the list, the record's title, and its badges. */
export function RecordHeading({ list, title, id, tab = id, children }: HeadingProps) {
  return (
    <header class="record-heading">
      <p class="eyebrow muted">
        <a href={listHref(list)}>{LISTS[list].title}</a>
        {id !== undefined && id !== title && ` / ${id}`}
      </p>
      <Heading title={title} tab={tab} />
      {children && <div class="badges">{children}</div>}
    </header>
  );
}

export function DetailsCard({ facts }: { facts: Record<string, ComponentChildren> }) {
  return (
    <Card title="Details">
      <Facts facts={facts} />
    </Card>
  );
}

export function Versions({ versions }: { versions: readonly string[] }) {
  return (
    <div class="versions">
      <Folded items={versions} first={8}>
        {(shown) => shown.map((version) => [<code>{version}</code>, " "])}
      </Folded>
    </div>
  );
}

export function AffectedCard({ affected }: { affected: Affected[] }) {
  return (
    <Card title="Affected versions">
      {affected.length === 0 ? (
        <p class="muted">The sources name no product. That does not mean that none is affected.</p>
      ) : (
        <Folded items={affected} first={4}>
          {(shown) => <Table headings={["Product", "Affected", "According to"]} rows={shown.map(describeAffected)} />}
        </Folded>
      )}
    </Card>
  );
}

export function nameAuthor({ provider, source }: Affected): string {
  return provider ?? nameSource(source);
}

function describeAffected(entry: Affected) {
  const range = entry.versionRange;
  const versions =
    range === null ? (
      "Not stated"
    ) : range === "*" ? (
      "All versions"
    ) : (
      <Versions versions={range.split(" || ").map(describeRange)} />
    );
  return [[<ProductLink named={entry} />, entry.purl && <Hint>{entry.purl}</Hint>], versions, nameAuthor(entry)];
}

export function ReferencesCard({ references }: { references: Reference[] }) {
  if (references.length === 0) return null;
  const lines = references.map(({ url, tags }) => [
    <OutsideLink url={url} />,
    tags.length > 0 && <Hint>{tags.join(", ").replaceAll("-", " ")}</Hint>,
  ]);
  return (
    <Card title="References">
      <Lines items={lines} first={5} />
    </Card>
  );
}

/** The CVEs that a record names. One that the feed lacks is marked, and is no link. */
export function NamedCves({ title, ids }: { title: string; ids: string[] }) {
  if (ids.length === 0) return null;
  return (
    <Card title={title}>
      <Folded items={ids} first={8}>
        {(shown) => (
          <Await answer={lookUpCves([...shown])}>
            {({ rows, absent }) => (
              <>
                <Rows list="cves" items={rows} />
                <AbsentCves ids={absent} />
              </>
            )}
          </Await>
        )}
      </Folded>
    </Card>
  );
}

export function AbsentCves({ ids }: { ids: readonly string[] }) {
  if (ids.length === 0) return null;
  return (
    <ul class="rows absent muted">
      {ids.map((id) => (
        <li key={id}>
          {id} <Badge>Not in this feed</Badge>
        </li>
      ))}
    </ul>
  );
}
