import * as z from "zod";
import { gangSchema, incidentSchema, timeSchema } from "../../records/schemas.js";

// What the leak and gang sources store. The breach and news sources store whole records.

const { id, country, sector, domain } = incidentSchema.shape;

/** One gang's claim on one victim, as one tracker saw it. */
export const claimSchema = z.object({
  id,
  victim: z.string().min(1),
  /** As the tracker spells it, so that the feed's own aliases apply when it is built. */
  gang: z.string().min(1),
  country,
  sector,
  domain,
  published_at: timeSchema,
  /** When the tracker found each post. That is all that a post keeps when the tracker withdraws its name. */
  discovered: z.array(timeSchema),
});

/** The tombstone of a withdrawn claim. It keeps an older file, or another tracker, from bringing the name back. */
const withdrawnClaimSchema = z.object({
  id,
  withdrawn: z.literal(true),
  /** The tracker only stopped listing it, and may list it again. */
  unlisted: z.literal(true).optional(),
});

/** A post whose name the tracker has replaced. It withdraws the gang's claims found at that time, but for `spares`. */
const redactionSchema = z.object({ id, gang: z.string().min(1), redacts: timeSchema, spares: z.array(id) });

/** What a tracker says of a name, which may be a gang, a forum or, most often, a malware family. */
export const gangProfileSchema = z.object({
  id,
  name: z.string().min(1),
  synonyms: z.array(z.string()),
  description: gangSchema.shape.description,
  references: z.array(gangSchema.shape.references.element.shape.url),
  has_leak_site: z.boolean(),
  /** The year in which it was first seen. */
  year: z.int().nullable(),
});

/** Says that an import holds every post of these days. It travels with that import's lines, and is never stored. */
const listingSchema = z.object({
  id: z.string(),
  from: z.string(),
  to: z.string(),
  /** The gang of each malformed post, or null if even that was unreadable. Such a post may be any stored one of theirs. */
  unread_gangs: z.array(z.string().nullable()),
});

export const leakLineSchema = z.union([
  claimSchema,
  withdrawnClaimSchema,
  redactionSchema,
  gangProfileSchema,
  listingSchema,
]);

/** The vulnerabilities that one group is reported to have used. */
export const gangCvesLineSchema = z.object({
  id: gangSchema.shape.slug,
  name: z.string().min(1),
  role: z.enum(["gang", "affiliate", "access-broker", "state-sponsored"]),
  cves: gangSchema.shape.cves,
  references: gangProfileSchema.shape.references,
});

export type Claim = z.infer<typeof claimSchema>;
export type Listing = z.infer<typeof listingSchema>;
export type LeakLine = z.infer<typeof leakLineSchema>;
export type GangProfile = z.infer<typeof gangProfileSchema>;
export type GangCvesLine = z.infer<typeof gangCvesLineSchema>;
