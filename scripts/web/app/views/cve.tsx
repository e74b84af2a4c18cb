import type { Cve } from "../../../../build/records/schemas.js";
import { Card, Hint, joinClasses, Notice } from "../../shared/blocks.js";
import { listFixing, listProducts, type Product } from "../affected.js";
import { feed } from "../feed/feed.js";
import { day } from "../format.js";
import { Await } from "../parts/await.js";
import { CveBadges } from "../parts/badges.js";
import { AffectedCard, Fixes, Versions } from "../parts/fixes.js";
import { DetailsCard, RecordHeading, type RecordProps, ReferencesCard } from "../parts/record.js";
import { isDatedByKev, Preview } from "../parts/rows.js";
import { Facts, keepWhole, Lines, OutsideLink, Prose } from "../parts/text.js";
import { describeBasis, nameSource, nameWeakness } from "../plain-words.js";
import { listHref, recordHref } from "../route.js";
import { Evidence } from "./cve-evidence.js";

const NEWS_SHOWN = "5";

const ADVICE: Record<Cve["patch_assessment"]["status"], string> = {
  available: "Update: a fix is available.",
  workaround: "Apply the workaround: no fix is known.",
  none: "Do not count on a fix: keep attackers from reaching the product.",
  unknown: "Ask the vendor: this feed knows of no fix.",
};

export function CveView({ host, record: cve }: RecordProps<Cve>) {
  const isRejected = cve.status === "rejected";
  const products = listProducts(cve.affected);
  return (
    <>
      <RecordHeading list="cves" title={cve.title ?? cve.id} id={cve.id}>
        <CveBadges cve={cve} />
      </RecordHeading>
      {isRejected && <Notice tone="warning">This id was rejected. Its description may name the one to use.</Notice>}
      <div class={joinClasses("split", !isRejected && "led")}>
        {!isRejected && <WhatToDo cve={cve} products={products} />}
        <div class="side">
          {!isRejected && <Evidence cve={cve} />}
          <Details cve={cve} />
          {cve.exploits.length > 0 && (
            <Card title="Public exploits">
              <Lines items={cve.exploits.map(describeExploit)} first={3} />
            </Card>
          )}
          <ReferencesCard references={cve.references} />
        </div>
        <div>
          {cve.description && (
            <Card title="What it is">
              <Prose text={cve.description} />
            </Card>
          )}
          <AffectedCard products={products} />
          {host.release.counts.news > 0 && <NewsAbout id={cve.id} />}
        </div>
      </div>
    </>
  );
}

function WhatToDo({ cve, products }: { cve: Cve; products: Product[] }) {
  const { patch_assessment: patch, kev_details: kev } = cve;
  const hasFixes = products.flatMap(listFixing).length > 0;
  const vendorPages = cve.references.filter(({ tags }) => tags.includes("vendor-advisory")).map(({ url }) => url);
  const toRead = [patch.urls, vendorPages, cve.references.slice(0, 1).map(({ url }) => url)].find(
    (urls) => urls.length > 0,
  );
  return (
    <Card title="What to do" kind="advice">
      <p class="verdict">{ADVICE[patch.status]}</p>
      {patch.basis && !hasFixes && <p class="muted">{describeBasis(patch)}</p>}
      {!hasFixes && patch.fixed_versions.length > 0 ? (
        <Facts facts={{ "Fixed in": <Versions versions={patch.fixed_versions} /> }} />
      ) : (
        <Fixes products={products} />
      )}
      {kev?.action && (
        <>
          <h3>CISA's required action</h3>
          <Prose text={kev.action} />
          {kev.due && <p class="muted">US federal agencies' deadline: {keepWhole(`${day(kev.due)}.`)}</p>}
        </>
      )}
      {toRead && (
        <>
          <h3>Where to read more</h3>
          <Lines items={toRead.map((url) => <OutsideLink url={url} />)} first={2} />
        </>
      )}
    </Card>
  );
}

function Details({ cve }: { cve: Cve }) {
  const isOnlyListed = isDatedByKev(cve) && !cve.sources.some((source) => source === "cve" || source === "nvd");
  const weaknesses = cve.cwes.map((cwe) => <a href={listHref("cves", { q: `cwe:${cwe}` })}>{nameWeakness(cwe)}</a>);
  const advisories = cve.advisories.map((id) => <a href={recordHref("advisories", id)}>{id}</a>);
  const facts = {
    Published: isOnlyListed ? "Not known" : day(cve.published_at),
    Changed: !isOnlyListed && day(cve.modified_at),
    Weakness: weaknesses.length > 0 && <Lines items={weaknesses} />,
    Advisories: advisories.length > 0 && <Lines items={advisories} />,
    "CVSS vector": cve.cvss?.vector && <code>{cve.cvss.vector}</code>,
  };
  return <DetailsCard facts={facts} />;
}

/** An assessment links to the CVE's own record, which holds no exploit. */
function describeExploit({ source, url, note }: Cve["exploits"][number]) {
  const assessment = source === "ssvc" && "An assessment says that an exploit exists. It links to none.";
  return [<OutsideLink url={url} />, <Hint>{note ?? (assessment || nameSource(source))}</Hint>];
}

function NewsAbout({ id }: { id: string }) {
  const none = <p class="muted">No news item in this feed names it.</p>;
  return (
    <Card title="In the news">
      <Await answer={feed.list("news", { cve: id, limit: NEWS_SHOWN })}>
        {(page) => (page.total === 0 ? none : <Preview list="news" filters={{ cve: id }} page={page} />)}
      </Await>
    </Card>
  );
}
