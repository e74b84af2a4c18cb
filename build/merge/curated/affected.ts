import { PackageURL } from "packageurl-js";
import type * as z from "zod";
import { parseCpe } from "../../records/cpe.js";
import { formatVersionRange, parseVersionRange, schemeOfPackageType } from "../../records/ranges.js";
import { type Affected, VERSION_SCHEMES, type VersionRange } from "../../records/schemas.js";
import { choice, listField, objectField, Refusal, scalar } from "./shapes.js";
import { cveIds, flag, line, version } from "./values.js";

export const CURATED_SOURCE = "curated";

const purl = scalar((value) => {
  try {
    return PackageURL.fromString(value);
  } catch {
    return new Refusal("is not a package URL such as pkg:npm/left-pad");
  }
});

const cpe = scalar((value) =>
  parseCpe(value) ? value : new Refusal("is not a CPE name such as cpe:2.3:a:acme:widget"),
);

const interval = objectField({
  min: version.nullable(),
  min_inclusive: flag,
  max: version.nullable(),
  max_inclusive: flag,
  scheme: choice(VERSION_SCHEMES),
});

/** A record with one product, such as a row of a table, may hold these itself. */
export const PRODUCT_FIELDS = {
  vendor: line.nullable(),
  product: line.nullable(),
  versionRange: version.nullable().describe("The affected versions, such as `>=2.0 <2.3.1 || 2.4.0`"),
  purl: purl.nullable().describe("The package URL, such as pkg:npm/left-pad"),
  cpes: listField(cpe),
  replace: flag.describe("Whether these versions replace the imported ones for the product, or add to them"),
};

const entryFields = objectField(
  {
    ...PRODUCT_FIELDS,
    ranges: listField(interval),
    source: line,
    provider: line,
    from_advisory: flag,
    fixed_in: listField(version),
    unaffected: listField(interval),
    cves: cveIds,
    ecosystems: listField(line),
  },
  "product",
);
type EntryFields = z.output<typeof entryFields>;

export const NO_PRODUCT = "names no product; give its product or its purl";

export const affectedEntry = entryFields
  .refine(namesProduct, NO_PRODUCT)
  .refine(rangesAgree, "has a versionRange and ranges that differ; keep the one that you mean")
  .transform(toAffected);

/** Someone who edits a copied record may change only one of the two. */
function rangesAgree(entry: EntryFields): boolean {
  if (!entry.versionRange || !entry.ranges?.length) return true;
  const stated = toAffected(entry).versionRange;
  const written = toAffected({ ...entry, ranges: [] });
  return entry.versionRange === stated || written.ranges.length === 0 || written.versionRange === stated;
}

export function namesProduct({ vendor, product, purl, cpes }: EntryFields): boolean {
  return Boolean(vendor ?? product ?? purl ?? cpes?.[0]);
}

export function toAffected(entry: EntryFields): Affected {
  const { purl } = entry;
  const scheme = purl ? schemeOfPackageType(purl.type) : "general";
  const byCpe = entry.product || purl ? undefined : productOfCpes(entry.cpes);
  const written = entry.versionRange ?? purl?.version ?? byCpe?.versions ?? null;
  const toRange = (range: z.output<typeof interval>): VersionRange => ({
    min: range.min ?? null,
    min_inclusive: range.min_inclusive ?? Boolean(range.min),
    max: range.max ?? null,
    max_inclusive: range.max_inclusive ?? false,
    scheme: range.scheme ?? scheme,
  });
  const given = (entry.ranges ?? []).map(toRange);
  const ranges = given.length > 0 || written === null ? given : (parseVersionRange(written, scheme) ?? []);
  return {
    vendor: entry.vendor ?? byCpe?.vendor ?? null,
    product: entry.product ?? (purl ? packageName(purl) : (byCpe?.product ?? null)),
    versionRange: ranges.length > 0 ? formatVersionRange(ranges) : written,
    ranges,
    purl: purl ? new PackageURL(purl.type, purl.namespace, purl.name, null, purl.qualifiers).toString() : null,
    cpes: entry.cpes ?? [],
    source: entry.source ?? CURATED_SOURCE,
    ...(entry.provider && { provider: entry.provider }),
    ...(entry.replace !== undefined && { replace: entry.replace }),
    ...(entry.fixed_in && { fixed_in: entry.fixed_in }),
    ...(entry.unaffected && { unaffected: entry.unaffected.map(toRange) }),
    ...(entry.ecosystems?.length && { ecosystems: entry.ecosystems }),
    ...(entry.cves?.length && { cves: entry.cves }),
  };
}

/** The one product that CPEs name, with its versions if each has one. Undefined if they name none, or several. */
function productOfCpes(cpes: string[] = []) {
  const parsed = cpes.flatMap((text) => parseCpe(text) ?? []);
  const [first] = parsed;
  if (!first || parsed.some(({ vendor, product }) => vendor !== first.vendor || product !== first.product)) {
    return undefined;
  }
  const versions = parsed.map(({ version }) => version);
  return { ...first, versions: versions.includes(null) ? null : versions.join(" || ") };
}

export function packageName({ type, namespace, name }: PackageURL): string {
  if (!namespace || ["deb", "rpm", "apk"].includes(type)) return name;
  return `${namespace}${type === "maven" ? ":" : "/"}${name}`;
}
