import { findOwnLabel } from "../../records/domains.js";
import { isMalwareReport } from "../../records/malware.js";
import { namesAProduct } from "../../records/names.js";
import { closeLineBreaks, listDomainsIn, listSpellings, organisationKey } from "../../records/organisations.js";
import { normalisePurl } from "../../records/packages.js";
import { isUsedByRansomware } from "../../records/ransomware.js";
import { advisoryRow, cveRow } from "../../records/rows.js";
import type { Advisory, Affected, RecordOf, RecordType } from "../../records/schemas.js";
import { type Document, packageCve, readCveColumns } from "../documents.js";
import type { Texts } from "../positions.js";
import { TEXT_BREAK } from "../tokens.js";

// What the index holds of each type of record.

/** The record was validated before it entered the log. */
export function describeRecord<Type extends RecordType>(type: Type, record: RecordOf<Type>): Document {
  return DOCUMENTS[type](record);
}

const DOCUMENTS: { [Type in RecordType]: (record: RecordOf<Type>) => Document } = {
  cve: (cve) => ({
    columns: readCveColumns(cve),
    facets: {
      status: cve.status,
      severity: cve.severity,
      kev: cve.kev,
      exploit: cve.exploit,
      ransomware: isUsedByRansomware(cve),
      patch: cve.patch_assessment.status,
      cwe: cve.cwes,
      gang: cve.gangs,
      source: cve.sources,
      purl: listPurls(cve.affected),
      has: [
        cve.affected.some(({ product }) => namesAProduct(product)) ? "product" : null,
        cve.affected.some(({ vendor }) => vendor !== null) ? "vendor" : null,
      ],
    },
    groups: {
      severity: cve.severity,
      vendor: [...new Set(cve.affected.map(({ vendor }) => vendor))],
      cwe: cve.cwes,
      kev_month: cve.kev_details?.added?.slice(0, 7) ?? null,
      ...groupByDate(cve),
    },
    texts: makeTexts(cve.id, cve.title, cve.description, [...listNames(cve.affected), ...cve.advisories]),
    row: cveRow(cve),
  }),
  advisory: (advisory) => ({
    facets: {
      status: advisory.status,
      cve: advisory.cves,
      severity: advisory.severity,
      malicious: isMalwareReport(advisory),
      purl: listPurls(advisory.affected),
      purl_cve: listPackageCves(advisory),
      // One with no CVE is also asked the filters of `cves`.
      ...(advisory.cves.length > 0 ? { has: "cve" } : { kev: false, exploit: false }),
    },
    groups: groupByDate(advisory),
    texts: makeTexts(advisory.id, advisory.title, advisory.summary, [
      advisory.publisher,
      ...new Set([...advisory.cves, ...(advisory.aliases ?? [])]),
      ...listNames(advisory.affected),
    ]),
    row: advisoryRow(advisory),
  }),
  news: (news) => ({
    facets: { cve: news.cves },
    groups: groupByDate(news),
    texts: makeTexts(null, news.title, news.summary, [news.publisher, ...news.cves]),
  }),
  incident: ({ victim, gang, country, sector, domain, ...incident }) => ({
    facets: {
      gang,
      country,
      sector,
      ...describeOrganisation(victim, domain),
      has: listFilled({ country, sector, domain, country_from: incident.country_from ?? null }),
    },
    groups: { ...groupByDate(incident), gang, country, sector },
    texts: makeTexts(null, victim, null, [gang, domain, sector, victim && closeLineBreaks(victim)]),
  }),
  breach: ({ source, country, domain, organisation, ...breach }) => ({
    facets: {
      source,
      country,
      ...describeOrganisation(organisation, domain),
      has: listFilled({ country, domain, country_from: breach.country_from ?? null }),
    },
    groups: { ...groupByDate(breach), source, country },
    texts: makeTexts(null, breach.title, breach.summary, [organisation, domain, ...breach.data_classes]),
  }),
  gang: (gang) => ({
    facets: {},
    groups: {},
    texts: makeTexts(gang.slug, gang.name, gang.description, [...gang.aliases, ...gang.cves]),
  }),
  lifecycle: ({ id, name, aliases, category }) => ({
    facets: {},
    groups: {},
    texts: makeTexts(id, name, null, [...aliases, category]),
  }),
};

function groupByDate({ published_at }: { published_at: string | null }): Document["groups"] {
  return { month: published_at?.slice(0, 7) ?? null, year: published_at?.slice(0, 4) ?? null };
}

/** `nfe.fazenda.gov.br` is also found under each domain above it, and `acme.example` as the organisation Acme. */
function describeOrganisation(name: string | null, domain: string | null): Document["facets"] {
  const domains = [...(domain === null ? [] : [domain]), ...listDomainsIn(name ?? "")];
  const spellings = [...listSpellings(name ?? ""), ...domains.flatMap((each) => findOwnLabel(each) ?? [])];
  return {
    domain: domains
      .map((each) => each.split("."))
      .flatMap((labels) => labels.slice(0, -1).map((_, first) => labels.slice(first).join("."))),
    organisation: spellings.map(organisationKey),
  };
}

function listFilled(fields: Record<string, string | null>): string[] {
  return Object.keys(fields).filter((name) => fields[name] !== null);
}

function listPurls(affected: readonly Affected[]): string[] {
  return [...new Set(affected.flatMap(({ purl }) => (purl && normalisePurl(purl)) ?? []))];
}

function listPackageCves({ affected, cves }: Advisory): string[] {
  const pairs = affected.flatMap((entry) =>
    listPurls([entry]).flatMap((purl) => (entry.cves ?? cves).map((cve) => packageCve(purl, cve))),
  );
  return [...new Set(pairs)];
}

function listNames(affected: readonly Affected[]): string[] {
  return affected.map(({ vendor, product }) => `${vendor ?? ""} ${product ?? ""}`);
}

function makeTexts(
  id: string | null,
  title: string | null,
  description: string | null,
  names: (string | null)[],
): Texts {
  return {
    id: id ?? "",
    title: title ?? "",
    description: description ?? "",
    names: [...new Set(names)].join(TEXT_BREAK),
  };
}
