import * as z from "zod";
import type { CollectionType } from "../index/format.js";
import { advisoryRowSchema, cveRowSchema, hintsSchema, productRowSchema } from "../records/rows.js";
import {
  breachSchema,
  gangSchema,
  incidentSchema,
  lifecycleSchema,
  newsSchema,
  RECORD_SCHEMAS,
  RECORD_TYPES,
  type RecordType,
  timeSchema,
} from "../records/schemas.js";
import type { ListName } from "../trust/release.js";

// The `data` of each reply.

export const LIST_TYPES = {
  cves: "cve",
  advisories: "advisory",
  news: "news",
  incidents: "incident",
  breaches: "breach",
  gangs: "gang",
  products: "product",
  lifecycles: "lifecycle",
} as const satisfies Record<ListName, CollectionType>;

/** The types whose detail is the record alone, and so changes only when the record does. */
export type PlainDetailType = Exclude<RecordType, "gang">;

export const LATEST_INCIDENTS = 20;

const count = z.int().min(0);

function listOf<Item extends z.ZodType>(item: Item) {
  return z.object({
    items: z.array(item),
    page: z.int().min(1),
    limit: z.int().min(1),
    total: count.describe("The exact number of matches"),
    has_next: z.boolean(),
    query: z
      .record(z.string(), z.union([z.string(), z.boolean(), z.array(z.string())]))
      .describe("The filters as understood, under their parameters' names"),
  });
}

const missingHints = z
  .object({
    missing: z
      .object({ country: count, sector: count, domain: count })
      .partial()
      .describe("For each of these filters, how many records pass the others and have no value for it"),
    guessed: count.optional().describe("How many matches have a country that is guessed from their domain, if any"),
  })
  .optional()
  .describe("Present with a filter on country, sector or domain");

const warningSchema = z.object({
  code: z
    .enum(["not_covered", "unknown_name", "all_versions", "more_in_advisories"])
    .describe(
      "In that order: the feed lacks the ecosystem or Linux release; no record has the name; the purl's version or " +
        "release was ignored; the package has advisories that this list of CVEs leaves out",
    ),
  message: z.string(),
});
export type Warning = z.infer<typeof warningSchema>;

const warnings = z.array(warningSchema).optional().describe("What an answer about a package or product cannot show");

export const NAMED_ADVISORIES = 5;

const advisoriesWithoutCve = z
  .object({
    total: count,
    items: z
      .array(advisoryRowSchema.pick({ id: true, title: true, severity: true }).extend({ malicious: z.boolean() }))
      .describe(`The ${NAMED_ADVISORIES} newest malware reports, and as many others`),
  })
  .optional()
  .describe("Present with `with_advisories`, if there are any");

const LIST_SCHEMAS = {
  cves: listOf(cveRowSchema).extend({
    hints: hintsSchema.optional().describe("Present when a name was asked for"),
    warnings,
    advisories_without_cve: advisoriesWithoutCve,
  }),
  advisories: listOf(advisoryRowSchema).extend({ warnings }),
  news: listOf(newsSchema),
  incidents: listOf(incidentSchema).extend({ hints: missingHints }),
  breaches: listOf(breachSchema).extend({ hints: missingHints }),
  gangs: listOf(gangSchema),
  products: listOf(productRowSchema),
  lifecycles: listOf(lifecycleSchema),
};

type ListPages = { [Name in ListName]: z.infer<(typeof LIST_SCHEMAS)[Name]> };
export type ListPage<Name extends ListName> = ListPages[Name];
export const LIST_DATA: { [Name in ListName]: z.ZodType<ListPage<Name>> } = LIST_SCHEMAS;

export const statsSchema = z.object({
  list: z.string(),
  by: z.string(),
  query: LIST_SCHEMAS.news.shape.query,
  limit: z.int().min(1),
  total: count.describe("How many records pass the filters"),
  missing: count.describe("How many of them have no value, and so are in no group"),
  guessed: count.optional().describe("By country: how many of them have one that is guessed from their domain"),
  groups: z
    .array(
      z.object({
        value: z.string(),
        count,
        guessed: count.optional().describe("How many of them are guesses, if any"),
      }),
    )
    .describe("Largest first, or the latest periods in time order. A record with several values is in several groups."),
  groups_total: count.describe("How many groups there are, past the limit too"),
  hints: missingHints,
  warnings,
});

export const gangDetailSchema = gangSchema.extend({
  vulnerabilities: z.array(cveRowSchema).describe("The vulnerabilities that the gang is known to use, newest first"),
  latest_incidents: z.array(incidentSchema).describe(`Its ${LATEST_INCIDENTS} newest leak announcements`),
});

export const changesSchema = z.object({
  items: z.array(
    z.object({
      seq: z.int().min(1),
      type: z.enum(RECORD_TYPES),
      id: z.string(),
      op: z.enum(["upsert", "delete"]),
      changed_at: timeSchema,
      record: z.union(Object.values(RECORD_SCHEMAS)).nullable().describe("Null for a deletion"),
    }),
  ),
  cursor: z.string().describe("The place that these entries follow"),
  next_cursor: z.string().describe("Send this next, also when has_next is false"),
  has_next: z.boolean(),
  limit: z.int().min(1),
});

function changeOf<Type extends RecordType>(type: Type) {
  const record: (typeof RECORD_SCHEMAS)[Type] = RECORD_SCHEMAS[type];
  return changesSchema.shape.items.element.extend({ type: z.literal(type), record: z.nullable(record) });
}

const changeSchema = z.discriminatedUnion("type", [
  changeOf("cve"),
  changeOf("advisory"),
  changeOf("news"),
  changeOf("incident"),
  changeOf("breach"),
  changeOf("gang"),
  changeOf("lifecycle"),
]);

/** The same for programs, in which an entry's `type` tells its record's. */
export const changesPageSchema = changesSchema.extend({ items: z.array(changeSchema) });

export const snapshotSchema = z.object({
  cursor: z.string().describe("Ask for the changes after this cursor to stay current"),
  items: changesSchema.shape.items,
});

export type Stats = z.infer<typeof statsSchema>;
export type GangDetail = z.infer<typeof gangDetailSchema>;
export type ChangesPage = z.infer<typeof changesPageSchema>;
