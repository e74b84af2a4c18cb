import type { Catalogue } from "../../catalogue/catalogue.js";
import { readRowHead, readRowJson } from "../../index/row.js";
import type { Work } from "../../index/work.js";
import { toBytes, toText } from "../../packet/bytes.js";
import { cleanLine, cleanLink, sortedSet } from "../../records/text.js";
import { formatTime } from "../../records/time.js";
import { findFirstRows } from "../../replies/pages.js";
import { LIST_TYPES } from "../../replies/schemas.js";
import { ATOM_TYPE, nameSubscription } from "../../replies/subscriptions.js";
import type { PageSet, Release } from "../../trust/release.js";
import { findCredited, formatCredit, formatFullCredit } from "../credits.js";
import { deriveUuid, toUri } from "../identifiers.js";
import { ENTRY_DRAFTS, type EntryDraft } from "./entries.js";
import { element } from "./xml.js";

/** The web pages, from `pages/<name>/atom.xml`. A release does not know which hosts it will be on, or under which path. */
const WEB_PAGES = "../../index.html#/";

const link = (rel: string, href: string, type = "text/html"): string => element("link", [], { rel, type, href });

/** A page set's first page as an Atom feed (RFC 4287). */
export function* formatAtom(catalogue: Catalogue, release: Release, set: PageSet): Work<Uint8Array> {
  const listChangedAt = catalogue.collections[LIST_TYPES[set.list]].changedAt;
  const entries = (yield* findFirstRows(catalogue, set)).map(({ value }) => {
    const row = JSON.parse(toText(readRowJson(value)));
    const draft = ENTRY_DRAFTS[set.list](row);
    // Readers sort by this date, and would bury an old flaw that has just been found exploited.
    if (new URLSearchParams(set.query).get("sort") === "kev_added") draft.published = row.kev_details?.added;
    // A product is no record, and has no time of its own.
    const changedAt = set.list === "products" ? listChangedAt : formatTime(readRowHead(value).changedAt);
    const updated = sortedSet((draft.changes ?? []).flatMap((time) => time ?? [])).at(-1) ?? changedAt;
    const sources = findCredited(release, set.list, row);
    // With the set in it, a reader that has shown a flaw as new still shows it as exploited.
    const id = deriveUuid(release, "atom", set.name, draft.route);
    // A row that names no sources has the whole list's, which the feed gives once.
    return { sources, xml: formatEntry(draft, id, updated, "sources" in row ? sources.map(formatCredit) : []) };
  });
  const credited = release.sources.filter((source) => entries.some(({ sources }) => sources.includes(source)));
  const title = `${release.feed}: ${nameSubscription(set.name)}`;
  const view = set.list + (set.query && `?${new URLSearchParams(set.query)}`);
  const feed = [
    element("id", `urn:uuid:${deriveUuid(release, "atom", set.name)}`),
    element("title", release.sample ? `${title} (only a sample)` : title),
    element("updated", listChangedAt),
    element("author", [element("name", release.feed)]),
    link("self", "atom.xml", ATOM_TYPE),
    // Not `alternate`: some readers would resolve the entries' links against that.
    link("related", WEB_PAGES + (set.list === "lifecycles" ? "" : view)),
    ...(credited.length > 0 ? [element("rights", credited.map(formatFullCredit).join("\n\n"))] : []),
    ...entries.map(({ xml }) => xml),
  ];
  const root = element("feed", feed, { xmlns: "http://www.w3.org/2005/Atom" });
  return toBytes(`<?xml version="1.0" encoding="utf-8"?>\n${root}`);
}

function formatEntry(draft: EntryDraft, id: string, updated: string, credits: string[]): string {
  const related = toUri(cleanLink(draft.url ?? "") ?? "");
  return element("entry", [
    element("id", `urn:uuid:${id}`),
    element("title", cleanLine(draft.title), { type: "text" }),
    element("updated", updated),
    ...(draft.published ? [element("published", draft.published)] : []),
    link("alternate", draft.href ?? WEB_PAGES + draft.route),
    ...(related ? [link("related", related)] : []),
    element("summary", draft.summary.filter(Boolean).join(" "), { type: "text" }),
    ...(credits.length > 0 ? [element("rights", credits.join("; "))] : []),
  ]);
}
