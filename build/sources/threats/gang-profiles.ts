import { htmlToText } from "../../formats/html.js";
import { holdsContactDetails, isLeakLink } from "../../records/contacts.js";
import { normaliseDomain } from "../../records/host-names.js";
import { cleanLink, sortedSet } from "../../records/text.js";

/** Anything shorter is a label such as "Ransomware". */
const MIN_DESCRIPTION_LENGTH = 40;
const HANDLE = /(?:^|\s)@\w{3}/;

/** A tracker's description of a gang, as text. One with contact details is mostly a ransom note, and is left out. */
export function describeGang(html: string): string | null {
  const text = htmlToText(html);
  return text.length < MIN_DESCRIPTION_LENGTH || holdsContactDetails(text) || HANDLE.test(text) ? null : text;
}

/** The links that may be published: those to a public host that is not a chat, a file drop or one of the gang's `sites`. */
export function publicLinks(links: string[], sites: string[] = []): string[] {
  const ownHosts = new Set(sites.map(normaliseDomain));
  const isPublic = (link: string): boolean => {
    const host = normaliseDomain(link);
    return host !== null && !host.endsWith(".invalid") && !ownHosts.has(host) && !isLeakLink(link);
  };
  return sortedSet(links.flatMap((link) => cleanLink(link) ?? []).filter(isPublic));
}
