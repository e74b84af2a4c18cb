import * as z from "zod";
import { MAX_CHUNK_BYTES, MAX_PAGE_SETS, MAX_PREVIOUS_RELEASES, RELEASE_FORMAT } from "../limits.js";
import { aliasesSchema } from "../records/aliases.js";
import { RECORD_TYPES, type RecordType, timeSchema } from "../records/schemas.js";

/** The lists that can be paged. Each name is also a route. */
export const LIST_NAMES = [
  "cves",
  "advisories",
  "news",
  "incidents",
  "breaches",
  "gangs",
  "products",
  "lifecycles",
] as const;
export type ListName = (typeof LIST_NAMES)[number];

export const digestSchema = z.string().regex(/^[0-9a-f]{64}$/);
const digest = digestSchema;
const count = z.int().min(0);

const chunkRefSchema = z.object({ after: count, through: count, digest, size: count.max(MAX_CHUNK_BYTES) });

const snapshotRefSchema = z.object({
  digest,
  size: count,
  cursor: z.string().describe("Where the log stood when the snapshot was made"),
  generated_at: timeSchema,
});

/** In format 1 the snapshot is at the release's own cursor, and only its digest and size are listed. */
export const listedSnapshotSchema = snapshotRefSchema.partial({ cursor: true, generated_at: true }).nullable();

/** Pre-signed pages: `pages/<name>/<n>` answers `<list>?<query>&page=<n>`, for n up to `depth` or the list's end. */
export const pageSetSchema = z.object({
  name: z.string().regex(/^[a-z0-9][a-z0-9-]{0,63}$/),
  list: z.enum(LIST_NAMES),
  query: z.string().max(2000),
  depth: z.int().min(1).max(100_000),
});

const missingSchema = z.object({ count, parts: z.array(z.string()).describe("The names of the first few") });

export const sourceStatusSchema = z.object({
  name: z.string(),
  updated_at: timeSchema.nullable(),
  licence: z.string().nullable(),
  credit: z.string().nullable(),
  missing: missingSchema
    .optional()
    .describe("The parts that the last import lacked. `updated_at` is then that of the last whole one, or null"),
});

const releaseSourceSchema = sourceStatusSchema.extend({
  licence_text: z.string().optional().describe("The licence itself, where it must go with every copy"),
});

/** A value for each type of record. */
export function byRecordType<Value>(make: (type: RecordType) => Value): Record<RecordType, Value> {
  return {
    cve: make("cve"),
    advisory: make("advisory"),
    news: make("news"),
    incident: make("incident"),
    breach: make("breach"),
    gang: make("gang"),
    lifecycle: make("lifecycle"),
  };
}

/** Records of each type, rejected and withdrawn ones included and deletions not. Format 1 has no life cycles. */
const countsSchema = z.object(byRecordType(() => count)).partial({ lifecycle: true });

export function isSameCounts(some: Counts, others: Counts): boolean {
  return RECORD_TYPES.every((type) => (some[type] ?? 0) === (others[type] ?? 0));
}

export const namedIndexSchema = z.object({
  format: z.int().min(1).describe("The index's format"),
  digest: digest.describe("Names its root below /index/. From format 2 that is the recent segment's"),
  segments: z
    .object({ base: digest, small: digest })
    .optional()
    .describe("The other roots, which that one names too, so that all can be fetched at once"),
});

/** The `data` of a release packet. */
export const releaseSchema = z.object({
  format: z.literal([1, RELEASE_FORMAT]),
  feed: z.string().min(1),
  started_at: timeSchema.describe("The time of the first release"),
  number: z.int().min(1),
  expires_at: timeSchema,
  cursor: z.string().describe("The end of the log"),
  chunks: z.array(chunkRefSchema),
  base: count.optional().describe("The seq up to which vulnerabilities and advisories are settled. Format 1: the last"),
  base_at: timeSchema.optional().describe("When the base last moved"),
  erased: count
    .optional()
    .describe("The last seq of the latest release that deleted a record or took back curated text"),
  curated: digest.optional().describe("Changes when the curated records do"),
  snapshot: listedSnapshotSchema.describe("The publisher's snapshot; null if it makes none"),
  previous: z.array(digest).max(MAX_PREVIOUS_RELEASES).describe("Digests of earlier releases, newest first"),
  counts: countsSchema.describe("Records of each type, rejected and withdrawn ones included"),
  aliases: aliasesSchema,
  pages: z
    .array(pageSetSchema)
    .max(MAX_PAGE_SETS)
    .describe("The lists that are signed at /pages/<name>/<n>, up to depth"),
  sources: z.array(releaseSourceSchema),
  sample: z.literal(true).optional().describe("The records are a sample, which says nothing of real systems"),
  frozen: z
    .array(z.string())
    .optional()
    .describe("Ecosystems and Linux releases whose advisories the publisher no longer updates"),
  index: namedIndexSchema.optional().describe("The index that the publisher made of this release"),
  latest_at: timeSchema.optional().describe("The latest time of an earlier release or change, if after this release's"),
});

export type ChunkRef = z.infer<typeof chunkRefSchema>;
/** A packet as a release lists it: the digest and size of its manifest. */
export type Listed = Pick<ChunkRef, "digest" | "size">;
export type SnapshotRef = z.infer<typeof snapshotRefSchema>;
export type NamedIndex = z.infer<typeof namedIndexSchema>;
export type PageSet = z.infer<typeof pageSetSchema>;
export type Missing = z.infer<typeof missingSchema>;
export type SourceStatus = z.infer<typeof sourceStatusSchema>;
export type ReleaseSource = z.infer<typeof releaseSourceSchema>;
export type Counts = z.infer<typeof countsSchema>;
export type Release = z.infer<typeof releaseSchema>;
