import type { PageSet, Release } from "../trust/release.js";

export const ATOM_TYPE = "application/atom+xml";

/** The titles of the Atom feeds that the web pages offer to feed readers, by page set. */
export const SUBSCRIPTIONS = new Map(
  Object.entries({
    cves: "New vulnerabilities",
    "cves-kev-added": "Newly exploited vulnerabilities",
    advisories: "Advisories",
    incidents: "Ransomware gangs' leak claims",
    breaches: "Breach notices",
    news: "Security news",
  }),
);

export const nameSubscription = (name: string): string => SUBSCRIPTIONS.get(name) ?? name;

/** The page sets that have an Atom feed. A release of format 1 has none. */
export function listAtomSets({ format, pages }: Release): PageSet[] {
  return format === 1 ? [] : pages;
}
