import { formatCounted } from "../../progress.js";
import type { CveRow } from "../../records/rows.js";
import type { Severity } from "../../records/schemas.js";
import { describeBreach, describeClaim, nameBreached, nameVictim } from "../../records/wording.js";
import { formatParameters } from "../../replies/parameters.js";
import type { ListPage } from "../../replies/schemas.js";
import type { ListName } from "../../trust/release.js";

// What each row becomes in an Atom feed. All of it is plain text.

export interface EntryDraft {
  /** Its address in the web pages, after `#/`. It never changes, so it also makes the entry's id. */
  route: string;
  title: string;
  /** Sentences. Those that are empty are left out. */
  summary: (string | null | false)[];
  published?: string | null;
  /** The record's own dates. Without any, the entry is updated whenever the record changes. */
  changes?: (string | null | undefined)[];
  /** A page about it on another site. */
  url?: string | null;
  /** The entry's link, for a record that the web pages do not show. */
  href?: string;
}

const MAX_NAMED_PRODUCTS = 5;

const toRoute = (list: ListName, id: string): string => `${list}/${encodeURIComponent(id)}`;
const joinTitle = (id: string, title: string | null): string => (title === null ? id : `${id}: ${title}`);
const rate = (severity: Severity): string => (severity === "UNKNOWN" ? "Not rated." : `Severity: ${severity}.`);
const namePublisher = ({ publisher }: { publisher: string | null }) => publisher && `From ${publisher}.`;
const nameCves = (cves: string[]): string | false => cves.length > 0 && `Names ${cves.join(", ")}.`;

function nameProducts(affected: CveRow["affected"]): string | false {
  const names = affected.map(({ vendor, product }) => [vendor, product].filter(Boolean).join(" "));
  const distinct = [...new Set(names)].filter(Boolean);
  const more = distinct.length > MAX_NAMED_PRODUCTS ? " and others" : "";
  return distinct.length > 0 && `Affects ${distinct.slice(0, MAX_NAMED_PRODUCTS).join(", ")}${more}.`;
}

export const ENTRY_DRAFTS: { [List in ListName]: (row: ListPage<List>["items"][number]) => EntryDraft } = {
  cves: (cve) => ({
    route: toRoute("cves", cve.id),
    title: joinTitle(cve.id, cve.title ?? cve.summary),
    summary: [rate(cve.severity), cve.kev && "Known to be exploited.", nameProducts(cve.affected), cve.summary],
    published: cve.published_at,
    // A new EPSS score comes every day, and is no reason to show the entry again.
    changes: [cve.published_at, cve.modified_at, cve.kev_details?.added],
    url: `https://www.cve.org/CVERecord?id=${cve.id}`,
  }),
  advisories: (advisory) => ({
    route: toRoute("advisories", advisory.id),
    title: joinTitle(advisory.id, advisory.title ?? advisory.summary),
    summary: [
      namePublisher(advisory),
      rate(advisory.severity),
      nameProducts(advisory.affected),
      nameCves(advisory.cves),
      advisory.summary,
    ],
    published: advisory.published_at,
    changes: [advisory.published_at, advisory.modified_at],
  }),
  news: (item) => ({
    route: toRoute("news", item.id),
    title: item.title ?? item.id,
    summary: [namePublisher(item), nameCves(item.cves), item.summary],
    published: item.published_at,
    url: item.url,
  }),
  // A reader may show the title alone, so that too says that it is a claim.
  incidents: (claim) => ({
    route: toRoute("incidents", claim.id),
    title: `${claim.claim_status === "disputed" ? "Disputed leak claim" : "Leak claim"} by ${claim.gang ?? "an unknown gang"}: ${nameVictim(claim)}`,
    summary: [describeClaim(claim)],
    published: claim.published_at,
  }),
  breaches: (breach) => ({
    route: toRoute("breaches", breach.id),
    title: `Breach notice: ${nameBreached(breach)}`,
    summary: [describeBreach(breach), breach.summary],
    published: breach.published_at,
    url: breach.url,
  }),
  gangs: (gang) => ({
    route: toRoute("gangs", gang.slug),
    title: `Ransomware gang: ${gang.name}`,
    summary: [`It has made ${formatCounted(gang.incident_count, "leak claim")}.`, gang.description],
  }),
  lifecycles: (product) => ({
    route: toRoute("lifecycles", product.id),
    title: `Life cycle: ${product.name}`,
    summary: [`The support dates of ${formatCounted(product.cycles.length, "release line")}.`],
    href: `https://endoflife.date/${product.id}`,
  }),
  products: ({ vendor, product, count }) => ({
    route: `cves?${formatParameters({ vendor, product })}`,
    title: [vendor, product].filter(Boolean).join(" ") || "Unnamed product",
    summary: [`Named by ${formatCounted(count, "vulnerability", "vulnerabilities")}.`],
  }),
};
