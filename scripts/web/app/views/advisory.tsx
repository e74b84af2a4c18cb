import type { Advisory } from "../../../../build/records/schemas.js";
import { Card, Notice } from "../../shared/blocks.js";
import { remembered } from "../feed/feed.js";
import { day } from "../format.js";
import { Await } from "../parts/await.js";
import { SeverityBadge } from "../parts/badges.js";
import { Fixes } from "../parts/fixes.js";
import {
  AffectedCard,
  DetailsCard,
  NamedCves,
  RecordHeading,
  type RecordProps,
  ReferencesCard,
} from "../parts/record.js";
import { Prose } from "../parts/text.js";
import { listFixes } from "../products.js";

const loadMarkdown = remembered(() => import("../parts/markdown.js"));

export function AdvisoryView({ record: advisory }: RecordProps<Advisory>) {
  const { id, title, summary, affected, sources } = advisory;
  const facts = {
    Publisher: advisory.publisher,
    Published: day(advisory.published_at),
    Changed: day(advisory.modified_at),
  };
  return (
    <>
      <RecordHeading list="advisories" title={title ?? id} id={id}>
        <SeverityBadge severity={advisory.severity} />
      </RecordHeading>
      {advisory.status === "withdrawn" && <Notice tone="warning">Its publisher has withdrawn this advisory.</Notice>}
      <div class="split">
        <div>
          {listFixes(affected).length > 0 && (
            <Card title="What to do" kind="advice">
              <Fixes affected={affected} />
            </Card>
          )}
          {summary && (
            <Card title="What it says">
              <Summary text={summary} isPlain={sources.includes("csaf")} />
            </Card>
          )}
          <NamedCves title="Vulnerabilities" ids={advisory.cves} />
          <AffectedCard affected={affected} />
        </div>
        <div>
          <DetailsCard facts={facts} />
          <ReferencesCard references={advisory.references} />
        </div>
      </div>
    </>
  );
}

function Summary({ text, isPlain }: { text: string; isPlain: boolean }) {
  if (isPlain) return <Prose text={text} />;
  return (
    <Await answer={loadMarkdown()} explain={() => <Prose text={text} />}>
      {({ Markdown }) => <Markdown text={text} />}
    </Await>
  );
}
