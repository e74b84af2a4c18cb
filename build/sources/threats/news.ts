import * as z from "zod";
import { htmlToText, withoutContactDetails } from "../../formats/html.js";
import { decodeXml } from "../../formats/text.js";
import { isLeakLink } from "../../records/contacts.js";
import { readDate } from "../../records/dates.js";
import { newsIdOfLink, newsIdOfTitle } from "../../records/derived-ids.js";
import { normaliseDomain } from "../../records/host-names.js";
import { compareCveIds } from "../../records/ids.js";
import { type News, newsSchema } from "../../records/schemas.js";
import { cleanLine, cleanLink, sortedSet } from "../../records/text.js";
import { defineSource, type ImportRun, type InputFile, type InputFiles } from "../source.js";
import { type Feed, type FeedItem, readFeed } from "./feed-items.js";

const MAX_TITLE_LENGTH = 300;
const MAX_SUMMARY_LENGTH = 500;
/** A feed with one of these titles is known by its host instead. */
const NAMELESS = /^(?:|blog|news|feed|rss|home|articles)$/i;

const DEFAULT_FEEDS = [
  "https://www.cisa.gov/cybersecurity-advisories/cybersecurity-advisories.xml",
  "https://www.bleepingcomputer.com/feed/",
  "https://www.securityweek.com/feed/",
  "https://www.microsoft.com/en-us/security/blog/feed/",
];

const settings = z.strictObject({
  feeds: z.array(z.string().trim().min(1)).min(1).default(DEFAULT_FEEDS).describe("RSS, Atom, RDF or JSON feeds"),
  summaries: z
    .boolean()
    .default(false)
    .describe("Also keep the start of each item's text, if its publishers allow that"),
});
type Run = ImportRun<z.infer<typeof settings>>;

function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/\s+\S*$|[\ud800-\udbff]$/, "")}…`;
}

function chooseLink(item: FeedItem, feed: Feed): string | null {
  const written = item.link ?? "";
  const link =
    cleanLink(written) ??
    (written && URL.canParse(written, feed.link) ? cleanLink(new URL(written, feed.link).href) : null);
  return link === null || isLeakLink(link) ? null : link;
}

function toNews(item: FeedItem, feed: Feed, run: Run): News[] {
  const summary = cleanLine(htmlToText(item.summary ?? ""));
  const title = shorten(cleanLine(htmlToText(item.title ?? "")) || summary, MAX_TITLE_LENGTH);
  const url = chooseLink(item, feed);
  const published_at = readDate(cleanLine(item.date ?? ""));
  // Some feeds give every item the site's own address.
  const isOwnLink = url !== null && url !== feed.link;
  if (!isOwnLink && title === "") {
    run.skip(`an item of ${feed.title}`, "it has neither a link nor a title");
    return [];
  }
  const name = cleanLine(htmlToText(feed.title ?? ""));
  const record: News = {
    id: isOwnLink ? newsIdOfLink(url) : newsIdOfTitle(title, published_at ?? ""),
    title: title || null,
    url,
    publisher: NAMELESS.test(name) ? normaliseDomain(feed.link ?? url ?? "") : name,
    summary: run.settings.summaries ? withoutContactDetails(shorten(summary, MAX_SUMMARY_LENGTH)) : null,
    published_at,
    cves: item.cves,
    sources: ["news"],
  };
  return [record];
}

async function readFile(file: InputFile, run: Run): Promise<News[]> {
  const feed = readFeed(decodeXml(await file.bytes(), file.name, file.contentType), file.name);
  if (feed) return feed.items.flatMap((item) => toNews(item, feed, run));
  run.passOver(file, "an RSS, Atom, RDF or JSON feed");
  return [];
}

async function* read(files: InputFiles, run: Run) {
  for await (const file of files) yield* await readFile(file, run);
}

/** A feed shows only its last few items, so one publisher's outage must not cost the others theirs. */
async function pull(run: Run): Promise<void> {
  for (const [index, address] of run.settings.feeds.entries()) {
    // A site's own feed may have a private address.
    const name = DEFAULT_FEEDS.includes(address) ? new URL(address).host : `feed ${index + 1}`;
    await run.part(name, () => read(run.fetch(address, { conditional: true }), run));
  }
}

export const news = defineSource({
  name: "news",
  description: "Security news from RSS, Atom, RDF and JSON feeds: title, date, link and CVE ids",
  licence: "Each publisher's copyright",
  credit: "The publisher that each item names",
  refresh: "hourly",
  enabledByDefault: true,
  coverage: "window",
  bestEffort: true,
  revision: 2,
  settings,
  line: newsSchema,
  read,
  pull,
  // A revised item keeps its first date, and the CVE ids that any feed gave for it.
  combine: (earlier, later) => ({
    ...later,
    published_at: sortedSet([earlier.published_at ?? [], later.published_at ?? []].flat())[0] ?? null,
    cves: sortedSet([...earlier.cves, ...later.cves], compareCveIds),
  }),
  // Turning summaries off also removes those of items that have left their feeds.
  reconcile(lines, _, run) {
    if (run.settings.summaries) return;
    for (const [id, line] of lines) if (line.summary !== null) lines.set(id, { ...line, summary: null });
  },
});
