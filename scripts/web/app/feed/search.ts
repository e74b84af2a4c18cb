// The search of the whole feed: one question to each list, and more for what the text is seen to be.
import { describeError } from "../../../../build/errors.js";
import { gangKey } from "../../../../build/records/gangs.js";
import type { Gang } from "../../../../build/records/schemas.js";
import type { ListPage } from "../../../../build/replies/schemas.js";
import type { Query } from "../../protocol.js";
import { LIST_ORDER, LISTS, type ListName } from "../lists.js";
import { type Meaning, recognise } from "../recognise.js";
import { recordHref } from "../route.js";
import { feed, remembered } from "./feed.js";
import { ifFound, isFaultyQuestion, listGangs } from "./questions.js";

const ROWS_SHOWN = "4";

interface Asked {
  list: ListName;
  filters: Query;
  title: string;
}

export interface Section extends Asked {
  page: ListPage<ListName>;
}

export interface Found {
  /** What the text was taken for. */
  note: string | undefined;
  sections: Section[];
  /** Why some lists would not take the text. */
  refusal: string | undefined;
}

interface Search {
  note?: string;
  asked: Asked[];
}

/** An id that the feed has gives its record's address. */
export const searchEverything = remembered(async (typed: string): Promise<Found | { href: string }> => {
  const meaning = recognise(typed);
  const cve = meaning.cve && (await ifFound(feed.cve(meaning.cve)));
  if (cve) return { href: recordHref("cves", cve.id) };
  const advisory = meaning.advisory && (await ifFound(feed.advisory(meaning.advisory)));
  if (advisory) return { href: recordHref("advisories", advisory.id) };

  const { note, asked } = await planSearch(meaning);
  const outcomes = await Promise.all(asked.map(ask));
  const refused = outcomes.filter((outcome) => "refusal" in outcome);
  // Vulnerabilities have the most fields, so their advice is the best.
  const { refusal } = refused.find(({ list, filters }) => list === "cves" && filters.q) ?? refused[0] ?? {};
  return { note, sections: dropRepeats(outcomes.filter((outcome) => "page" in outcome)), refusal };
});

/** Two questions to one list often find the very same records. */
function dropRepeats(sections: Section[]): Section[] {
  const keys = sections.map(({ list, page }) => JSON.stringify([list, page.total, page.items]));
  return sections.filter((_, index) => keys.indexOf(keys[index] ?? "") === index);
}

async function ask(asked: Asked): Promise<Section | (Asked & { refusal: string })> {
  try {
    return { ...asked, page: await feed.list(asked.list, { ...asked.filters, limit: ROWS_SHOWN }) };
  } catch (error) {
    if (!isFaultyQuestion(error)) throw error;
    return { ...asked, refusal: describeError(error) };
  }
}

async function planSearch({ cve, domain, name, hasFields, words }: Meaning): Promise<Search> {
  const inText = (...lists: ListName[]) =>
    lists.map((list) => ({ list, filters: { q: words }, title: LISTS[list].title }));
  if (hasFields) return { asked: inText("cves") };
  if (cve) return planAbsentCve(cve);
  if (domain) {
    const atDomain = (list: ListName) => ({ list, filters: { domain }, title: `${LISTS[list].title} at ${domain}` });
    // A name such as node.js is shaped like a domain too, so the text is searched as well.
    return { asked: [atDomain("incidents"), atDomain("breaches"), ...inText(...LIST_ORDER)] };
  }
  const gang = name === undefined ? undefined : await findGang(name);
  if (gang) return planGang(gang, words, inText("news", "breaches", "products", "advisories"));
  const ofVendor: Asked[] =
    name === undefined
      ? []
      : [{ list: "cves", filters: { vendor: name }, title: `Vulnerabilities of the vendor ${name}` }];
  return {
    asked: [...ofVendor, ...inText("products", "cves", "advisories", "incidents", "breaches", "gangs", "news")],
  };
}

function planAbsentCve(cve: string): Search {
  return {
    note: `This feed has no record of ${cve}. It may be newer than the feed, or missing from its sources.`,
    asked: [
      { list: "advisories", filters: { cve }, title: "Advisories that name it" },
      { list: "news", filters: { cve }, title: "News that names it" },
    ],
  };
}

function planGang({ slug, name }: Gang, words: string, others: Asked[]): Search {
  const isOtherName = gangKey(name) !== gangKey(words);
  return {
    note: isOtherName ? `“${words}” is another name of the gang ${name}.` : `${name} is a ransomware gang.`,
    asked: [
      { list: "gangs", filters: { q: `"${name.replaceAll('"', " ")}"` }, title: LISTS.gangs.title },
      { list: "incidents", filters: { gang: slug }, title: `Leak claims by ${name}` },
      { list: "cves", filters: { q: `gang:${slug}` }, title: `Vulnerabilities that ${name} uses` },
      // A gang may share its name with a product or a company, as Play and Royal do.
      { list: "cves", filters: { q: words }, title: "Vulnerabilities with these words" },
      { list: "incidents", filters: { q: words }, title: "Leak claims with these words" },
      ...others,
    ],
  };
}

async function findGang(name: string): Promise<Gang | undefined> {
  const key = gangKey(name);
  const gangs = [...(await listGangs()).values()];
  return gangs.find((gang) => [gang.slug, gang.name, ...gang.aliases].some((known) => gangKey(known) === key));
}
