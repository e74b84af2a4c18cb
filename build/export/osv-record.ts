import { packageName } from "../merge/curated/affected.js";
import { MALWARE_CWE } from "../records/malware.js";
import { parsePurl } from "../records/packages.js";
import { isSingleVersion } from "../records/ranges.js";
import type { Advisory, Affected, Reference, VersionRange } from "../records/schemas.js";
import { toUri } from "../release/identifiers.js";
import { deriveEcosystem } from "../sources/advisories/osv-distributions.js";
import { REFERENCE_TAGS } from "../sources/advisories/osv-record.js";

// What an advisory becomes in OSV's format.

/** Every record of ours names it, and one that somebody put in the folder does not. */
export const EXPORTER = "sealfeed export";

const REFERENCE_TYPES = new Map([...REFERENCE_TAGS].map(([type, tag]) => [tag, type]));

export type ExportedRecord = ReturnType<typeof toOsvRecord>;

/** `undated` is the time for an advisory that has none, since Dependency-Track needs both. */
export function toOsvRecord(advisory: Advisory, undated: string) {
  const { id, aliases = [], published_at, modified_at, severity } = advisory;
  // OSV's schema takes the prefixes of the databases that it knows, and `x_` for a local one.
  const isLocal = !advisory.sources.includes("osv") && !id.startsWith("x_");
  return {
    schema_version: "1.7.0",
    id: isLocal ? `x_${id}` : id,
    modified: modified_at ?? published_at ?? undated,
    published: published_at ?? modified_at ?? undated,
    aliases: isLocal ? [id, ...aliases] : aliases,
    upstream: advisory.cves.filter((cve) => cve !== id && !aliases.includes(cve)),
    summary: advisory.title ?? undefined,
    details: advisory.summary ?? undefined,
    severity: advisory.cvss_vectors?.map((score) => ({
      type: score.startsWith("CVSS:4") ? "CVSS_V4" : "CVSS_V3",
      score,
    })),
    affected: advisory.affected.flatMap(toAffected),
    references: advisory.references.flatMap(toReference),
    database_specific: {
      exported_by: EXPORTER,
      cwe_ids: advisory.malicious && [MALWARE_CWE],
      publisher: advisory.publisher ?? undefined,
      // GitHub's word, and the only one that Dependency-Track reads.
      severity: severity === "MEDIUM" ? "MODERATE" : severity,
    },
  };
}

function toReference({ url, tags }: Reference) {
  const [type = "WEB"] = tags.flatMap((tag) => REFERENCE_TYPES.get(tag) ?? []);
  const uri = toUri(url);
  return uri === null ? [] : [{ type, url: uri }];
}

/** As its registry spells it. A curator's `product` may be a name for people, and a purl may have lost its capitals. */
function namePackage({ product, purl, source }: Affected): string | null {
  const parsed = parsePurl(purl ?? "");
  if (parsed === null) return product;
  const named = packageName(parsed);
  const name = product && (source === "osv" || product.toLowerCase() === named.toLowerCase()) ? product : named;
  return parsed.type === "pypi" ? name.toLowerCase().replace(/[-_.]+/g, "-") : name;
}

export function toAffected(entry: Affected) {
  const [name, ecosystem] = [namePackage(entry), deriveEcosystem(entry.purl)];
  if (name === null || entry.ranges.length === 0) return [];
  // A listed version is compared as text. That suits OSV's own lists, but a curator's 1.0 must find 1.0.0.
  const isListed = (range: VersionRange): boolean => entry.source === "osv" && isSingleVersion(range);
  const ranges = entry.ranges.filter((range) => !isListed(range)).map(toRange);
  const versions = entry.ranges.filter(isListed).map(({ min }) => min);
  // Apart, since Dependency-Track ignores the versions of an entry that has ranges.
  const parts = [...(ranges.length > 0 ? [{ ranges }] : []), ...(versions.length > 0 ? [{ versions }] : [])];
  return (entry.ecosystems ?? (ecosystem ? [ecosystem] : [])).flatMap((ecosystem) =>
    parts.map((part) => ({ package: { ecosystem, name, purl: entry.purl ?? undefined }, ...part })),
  );
}

/** OSV has no "later than", so such a range takes in its start. */
function toRange({ min, max, max_inclusive, scheme }: VersionRange) {
  const spell = (version: string): string => (scheme === "go" ? version.replace(/^v/, "") : version);
  const end = max === null ? [] : [max_inclusive ? { last_affected: spell(max) } : { fixed: spell(max) }];
  return { type: "ECOSYSTEM", events: [{ introduced: spell(min ?? "0") }, ...end] };
}
