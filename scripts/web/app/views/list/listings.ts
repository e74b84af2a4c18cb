import { RECORD_SOURCES, VULNERABILITY_SOURCES } from "../../../../../build/records/source-names.js";
import type { ListName } from "../../lists.js";
import type { FacetName } from "../../parts/facets.js";

/** All that differs between one list's page and another's. */
export interface Listing {
  lead: string;
  /** What to type in its box. */
  example: string;
  facets: FacetName[];
  /** The parameters that are typed. */
  fields: string[];
  /** Filters that are on or off. */
  flags?: string[];
  /** By the value of `sort`. */
  orders?: Record<string, string>;
  /** For rows that do not name their sources: all that may have gone into one. */
  sources?: readonly string[];
}

const DATES = ["since", "until"];

export const PARAMETER_LABELS = new Map(
  Object.entries({
    vendor: "Vendor",
    product: "Product",
    purl: "Package URL",
    malicious: "Malware",
    severity: "Severity",
    kev: "Known exploited",
    exploit: "Public exploit",
    cve: "CVE id",
    gang: "Gang",
    country: "Country",
    sector: "Sector",
    domain: "Domain",
    source: "Reported by",
    since: "From",
    until: "To",
    changed_since: "Changed since",
  }),
);

export const LISTINGS: Record<ListName, Listing> = {
  cves: {
    lead: "Published flaws, with their severity and what is known of their exploitation.",
    example: "Words, or vendor:fortinet cvss>=9",
    flags: ["kev", "exploit"],
    facets: ["severity", "vendor", "cwe"],
    fields: ["vendor", "product", "purl", ...DATES],
    orders: {
      "": "Newest",
      kev_added: "Newly exploited",
      modified: "Last changed",
      cvss: "Highest CVSS",
      epss: "Highest EPSS",
    },
    sources: VULNERABILITY_SOURCES,
  },
  products: {
    lead: "The names that the sources use. One product often has several, and each leads to the records of them all.",
    example: "A vendor or a product",
    facets: [],
    fields: ["vendor"],
    sources: RECORD_SOURCES,
  },
  advisories: {
    lead: "What vendors, CERTs and package registries have published about flaws.",
    example: "An id, a title or a product",
    facets: [],
    fields: ["cve", "vendor", "product", "purl", ...DATES],
  },
  news: {
    lead: "Security news, with the vulnerabilities that each item names.",
    example: "Words in a title or summary",
    facets: [],
    fields: ["cve", ...DATES],
  },
  incidents: {
    lead: "Victims that ransomware gangs have named. A claim is only the gang's word: it may be false, or out of date.",
    example: "A victim, a gang or a domain",
    facets: ["gang", "country", "sector"],
    fields: ["gang", "country", "sector", "domain", ...DATES],
  },
  breaches: {
    lead: "Breaches that a regulator, a filing or a breach-notification service has made public.",
    example: "An organisation or a kind of data",
    facets: ["source", "country"],
    fields: ["country", "domain", ...DATES],
  },
  gangs: {
    lead: "By their latest activity. The counts are of claims, most of them unconfirmed.",
    example: "A name or an alias",
    facets: [],
    fields: [],
  },
};
