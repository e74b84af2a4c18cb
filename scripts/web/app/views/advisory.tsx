import { MALWARE_ADVICE } from "../../../../build/match/report/wording.js";
import { isMalwareReport } from "../../../../build/records/malware.js";
import type { Advisory } from "../../../../build/records/schemas.js";
import { Badge, Card, Notice } from "../../shared/blocks.js";
import { listFixing, listProducts } from "../affected.js";
import { remembered } from "../feed/feed.js";
import { day } from "../format.js";
import { Await } from "../parts/await.js";
import { SeverityBadge } from "../parts/badges.js";
import { AffectedCard, Fixes } from "../parts/fixes.js";
import { DetailsCard, NamedCves, RecordHeading, type RecordProps, ReferencesCard } from "../parts/record.js";
import { Prose } from "../parts/text.js";

/** What the OpenSSF's malware reports hold for their editors' tools: a divider, and a digest after each source. */
const EDITORS_MARKS = /(?:---\s+)?_-= Per source details[^\n]*|(?<=## Source: [\w-]+) \([0-9a-f]{64}\)/g;

const loadMarkdown = remembered(() => import("../parts/markdown.js"));

export function AdvisoryView({ record: advisory }: RecordProps<Advisory>) {
  const { id, title, summary, sources } = advisory;
  const products = listProducts(advisory.affected);
  const isMalware = isMalwareReport(advisory) && advisory.status !== "withdrawn";
  const facts = {
    Publisher: advisory.publisher,
    Published: day(advisory.published_at),
    Changed: day(advisory.modified_at),
    "Also known as": advisory.aliases?.join(", "),
  };
  return (
    <>
      <RecordHeading list="advisories" title={title ?? id} id={id}>
        {isMalware ? <Badge tone="critical">Malware</Badge> : <SeverityBadge severity={advisory.severity} />}
      </RecordHeading>
      {advisory.status === "withdrawn" && <Notice tone="warning">Its publisher has withdrawn this advisory.</Notice>}
      <div class="split">
        <div>
          {(isMalware || products.flatMap(listFixing).length > 0) && (
            <Card title="What to do" kind="advice">
              {isMalware && <MalwareAdvice />}
              <Fixes products={products} />
            </Card>
          )}
          {isMalware && <AffectedCard products={products} />}
          {summary && (
            <Card title="What it says">
              <Summary text={summary.replace(EDITORS_MARKS, "")} isPlain={sources.includes("csaf")} />
            </Card>
          )}
          <NamedCves title="Vulnerabilities" ids={advisory.cves} />
          {!isMalware && <AffectedCard products={products} />}
        </div>
        <div>
          <DetailsCard facts={facts} />
          <ReferencesCard references={advisory.references} />
        </div>
      </div>
    </>
  );
}

function MalwareAdvice() {
  return (
    <>
      <p class="verdict">This is malware: the affected versions hold harmful code.</p>
      <p>{MALWARE_ADVICE}.</p>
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
