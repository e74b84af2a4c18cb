import { gangKey } from "../records/gangs.js";
import { normaliseDomain } from "../records/host-names.js";
import { nameKey } from "../records/names.js";
import type { Cve } from "../records/schemas.js";
import { fold } from "../records/text.js";
import { KEY_JOINT } from "./format.js";
import { findNameKeys, vendorPart } from "./name-keys.js";
import type { Texts } from "./positions.js";

// What the index may hold of a record, and under which keys. `write/describe.ts` fills it in for each type.

/** Numbers to compare and sort by. `published` gives a list its order. */
export const COLUMNS = ["published", "changed", "modified", "kev_added", "cvss", "epss"] as const;
export type Column = (typeof COLUMNS)[number];

/** Values that a record has or has not. `has` lists the fields that are filled in. */
export type Facet =
  | "status"
  | "severity"
  | "kev"
  | "exploit"
  | "ransomware"
  | "patch"
  | "cwe"
  | "gang"
  | "source"
  | "cve"
  | "purl"
  | "purl_cve"
  | "malicious"
  | "country"
  | "sector"
  | "domain"
  | "organisation"
  | "has";

/** What `stats` can count each type by. */
export const GROUPINGS = {
  cve: ["month", "year", "severity", "vendor", "cwe", "kev_month"],
  advisory: ["month", "year"],
  news: ["month", "year"],
  incident: ["month", "year", "gang", "country", "sector"],
  breach: ["month", "year", "source", "country"],
} as const;
export type Grouping = (typeof GROUPINGS)[keyof typeof GROUPINGS][number];

type Values = string | boolean | null | readonly (string | null)[];

export interface Document {
  /** All but `published` and `changed`, which every record has in the same way. */
  columns?: Partial<Record<Column, number>>;
  facets: Partial<Record<Facet, Values>>;
  groups: Partial<Record<Grouping, Values>>;
  texts: Texts;
  /** Absent where the row is the whole record. */
  row?: object;
}

const KEY_OF_VALUE: Partial<Record<Facet, (value: string) => string | null>> = {
  gang: gangKey,
  sector: nameKey,
  domain: normaliseDomain,
  // Its value is an `organisationKey` already, since that takes the public suffix list.
  organisation: (key) => key,
};

/** The key in `sets` under which a facet's value is stored and asked for. */
export function facetKey(facet: Facet, value: string): string {
  return `${facet}:${KEY_OF_VALUE[facet]?.(value) ?? fold(value)}`;
}

/** A value of the facet `purl_cve`: an advisory says that this package has this flaw. */
export const packageCve = (purl: string, cve: string): string => `${purl} ${cve}`;
export const idKey = (id: string): string => `id:${id}`;
/** The listed records that name a product, by the key that its spellings share. */
export const productSetKey = (canonical: string): string => `product:${canonical}`;
export const groupPrefix = (grouping: Grouping): string => `by ${grouping}:`;

const GROUP_OF_VALUE: Partial<Record<Grouping, (value: string) => string>> = {
  sector: nameKey,
  vendor: (vendor) => vendorPart(findNameKeys({ vendor, product: null }).canonical),
};

/** A group, and then one of its spellings. */
function groupKey(grouping: Grouping, value: string): string {
  return groupPrefix(grouping) + (GROUP_OF_VALUE[grouping]?.(value) ?? value) + KEY_JOINT + value;
}

/** A document's keys in `sets`. */
export function listSetKeys({ facets, groups }: Document): string[] {
  return [...listKeys(facets, facetKey), ...listKeys(groups, groupKey)];
}

function listKeys<Name extends string>(
  fields: Partial<Record<Name, Values>>,
  makeKey: (name: Name, value: string) => string,
): string[] {
  const keys: string[] = [];
  for (const name in fields) {
    const given: Values | undefined = fields[name];
    for (const value of Array.isArray(given) ? given : [given]) {
      if (value !== null) keys.push(makeKey(name, String(value)));
    }
  }
  return keys;
}

/** A missing value is NaN. */
export function readCveColumns(cve: Pick<Cve, "modified_at" | "kev_details" | "cvss" | "epss">) {
  return {
    modified: Date.parse(cve.modified_at ?? ""),
    kev_added: Date.parse(cve.kev_details?.added ?? ""),
    cvss: cve.cvss?.score ?? Number.NaN,
    epss: Number(cve.epss?.score),
  };
}
