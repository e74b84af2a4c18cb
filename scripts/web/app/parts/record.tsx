// The parts that the pages of single records share.

import type { ComponentChildren } from "preact";
import type { CveRow } from "../../../../build/records/rows.js";
import type { Reference } from "../../../../build/records/schemas.js";
import type { OpenHost } from "../../protocol.js";
import { Card, type Children, Hint } from "../../shared/blocks.js";
import { lookUpCves } from "../feed/questions.js";
import { LISTS, type ListName } from "../lists.js";
import { listHref } from "../route.js";
import { Await } from "./await.js";
import { Rows } from "./rows.js";
import { Facts, Folded, Heading, Lines, Listed, OutsideLink } from "./text.js";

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

/** The CVEs that a record names. Those that can be opened come first. */
export function NamedCves({ title, ids }: { title: string; ids: string[] }) {
  if (ids.length === 0) return null;
  return (
    <Card title={title}>
      <Await answer={lookUpCves(ids)}>{(found) => <CveRows {...found} />}</Await>
    </Card>
  );
}

/** One that the feed lacks is no link. */
export function CveRows({ rows, absent }: { rows: CveRow[]; absent: string[] }) {
  return (
    <>
      <Folded items={rows} first={6}>
        {(shown) => <Rows list="cves" items={shown} />}
      </Folded>
      {absent.length > 0 && (
        <p class="absent muted">
          Not in this feed: <Listed items={absent} first={6} />
        </p>
      )}
    </>
  );
}
