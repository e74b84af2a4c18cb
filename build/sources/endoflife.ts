import * as z from "zod";
import { parseCpe } from "../records/cpe.js";
import { type Cycle, type Lifecycle, lifecycleSchema } from "../records/schemas.js";
import { cleanLine, sortedSet } from "../records/text.js";
import { addressSetting, defineDownload } from "./source.js";
import { listReader } from "./threats/json-list.js";

const day = z.iso.date().nullish();
const releaseSchema = z.object({
  name: z.string().min(1),
  label: z.string().nullish(),
  releaseDate: day,
  isEol: z.boolean(),
  eolFrom: day,
  eoesFrom: day,
  latest: z.object({ name: z.string().nullish() }).nullish(),
});
const productSchema = z.object({
  name: z.string().min(1),
  label: z.string().min(1),
  aliases: z.array(z.string()).default([]),
  category: z.string().nullish(),
  identifiers: z.array(z.object({ type: z.string(), id: z.string() })).default([]),
  labels: z.object({ eol: z.string().nullish(), eoes: z.string().nullish() }).nullish(),
  releases: z.array(releaseSchema),
});

const PRODUCTS = {
  expected: "endoflife.date's list of products with their releases",
  under: "result",
  marks: ["releases"],
  item: productSchema,
  makeId: (item: Record<string, unknown>) => String(item.name),
};

const toText = (text: string | null | undefined): string | null => cleanLine(text ?? "") || null;

function toCycle(release: z.infer<typeof releaseSchema>): Cycle {
  return {
    name: cleanLine(release.name),
    label: cleanLine(release.label ?? release.name),
    released: release.releaseDate ?? null,
    // Beside a date, `isEol` only says whether that had passed when the file was made.
    ends: release.eolFrom ?? release.isEol,
    extended_until: release.eoesFrom ?? null,
    latest: toText(release.latest?.name),
  };
}

function toLifecycle(product: z.infer<typeof productSchema>): Lifecycle {
  const listIds = (wanted: string) =>
    product.identifiers.flatMap(({ type, id }) => (type === wanted ? cleanLine(id) : []));
  // Most CPEs are listed in both of their forms.
  const cpes = listIds("cpe").flatMap((cpe) => (parseCpe(cpe)?.product ? cpe.replace("cpe:/", "cpe:2.3:") : []));
  return {
    id: product.name,
    name: cleanLine(product.label),
    aliases: sortedSet(product.aliases.map(cleanLine)),
    category: toText(product.category),
    cpes: sortedSet(cpes),
    purls: sortedSet(listIds("purl")),
    url: `https://endoflife.date/${encodeURIComponent(product.name)}`,
    support: toText(product.labels?.eol),
    extended_support: toText(product.labels?.eoes),
    cycles: product.releases.map(toCycle),
    sources: ["endoflife"],
  };
}

/** Products' descriptions are left out: they are under another licence. */
export const endoflife = defineDownload<Lifecycle>({
  name: "endoflife",
  description: "When support for each release of a product ends, from endoflife.date",
  licence: "MIT",
  credit: "endoflife.date contributors (https://endoflife.date)",
  refresh: "daily",
  enabledByDefault: true,
  url: addressSetting("https://endoflife.date/api/v1/products/full", "All products, with their releases"),
  line: lifecycleSchema,
  read: listReader(PRODUCTS, (products) => products.map(toLifecycle)),
});
