import * as z from "zod";
import { listExamples } from "../match/report/wording.js";
import { formatCount, formatCounted } from "../progress.js";

/** What each kind is called for people. */
export const KIND_TITLES = {
  now_exploited: "Now exploited",
  leak_claim: "Leak claim",
  breach_notice: "Breach notice",
  new_finding: "New finding",
  severity_raised: "Severity raised",
  fix_available: "Fix available",
  end_of_life: "End of life",
  query_match: "Query match",
  stale_feed: "Stale feed",
  feed_unreachable: "Feed unreachable",
  claim_withdrawn: "Claim withdrawn",
  resolved: "Resolved",
} as const;

const kindSchema = z.string().refine((kind): kind is keyof typeof KIND_TITLES => Object.hasOwn(KIND_TITLES, kind));
const URGENCIES = ["critical", "high", "medium", "low", "none"] as const;

/** One piece of news, for all the items, organisations or queries that it is about. */
export const changeSchema = z.object({
  kind: kindSchema,
  id: z.string(),
  subjects: z.array(z.string()),
  /** Why, and what to do. */
  summary: z.string(),
  urgency: z.enum(URGENCIES),
  /** How an organisation was found. */
  match: z.enum(["domain", "subdomain", "name", "near"]).optional(),
});

export type Change = z.infer<typeof changeSchema>;
/** A change as programs get it: one for each subject. */
export type WatchEvent = Omit<Change, "subjects"> & { subject: string };

export const watchedReleaseSchema = z.object({
  feed: z.string(),
  number: z.int(),
  generated_at: z.string(),
  expires_at: z.string(),
  cursor: z.string(),
  sample: z.literal(true).optional(),
});

export type WatchedRelease = z.infer<typeof watchedReleaseSchema>;

const NAMED_SUBJECTS = 3;

/** Changes of one urgency keep their order, but news of exploitation leads. */
export function sortByUrgency(changes: readonly Change[]): Change[] {
  return changes.toSorted(
    (a, b) =>
      URGENCIES.indexOf(a.urgency) - URGENCIES.indexOf(b.urgency) ||
      Number(b.kind === "now_exploited") - Number(a.kind === "now_exploited"),
  );
}

export function* listEvents(changes: readonly Change[]): Generator<WatchEvent> {
  for (const { kind, id, subjects, ...rest } of changes)
    for (const subject of subjects) yield { kind, id, subject, ...rest };
}

/** "41 events (now exploited: 2, new finding: 39)". */
export function countEvents(changes: readonly Change[]): string {
  const count = (some: readonly Change[]) => some.reduce((sum, { subjects }) => sum + subjects.length, 0);
  const kinds = Object.entries(KIND_TITLES).flatMap(([kind, title]) => {
    const total = count(changes.filter((change) => change.kind === kind));
    return total === 0 ? [] : `${title.toLowerCase()}: ${formatCount(total)}`;
  });
  return `${formatCounted(count(changes), "event")} (${kinds.join(", ")})`;
}

/** "Now exploited: CVE-2024-21762 in fw-1, fw-2, fw-3 and 9 more". */
export function formatHeading({ kind, id, subjects, match }: Change, named = NAMED_SUBJECTS): string {
  const title = KIND_TITLES[kind] + (match === "near" ? " (near match)" : "");
  const names = listExamples(subjects, named);
  if (isAboutFeed(kind)) return `${title}: ${names}`;
  return match || kind === "claim_withdrawn" ? `${title}: ${names} (${id})` : `${title}: ${id} in ${names}`;
}

export const isAboutFeed = (kind: Change["kind"]): boolean => kind === "stale_feed" || kind === "feed_unreachable";

/** "41 events (new finding: 41) in release 7 of acme". */
export function formatOpening(release: WatchedRelease | null, changes: readonly Change[]): string {
  if (release === null) return countEvents(changes);
  const sample = release.sample ? " (a sample, not real data)" : "";
  return `${countEvents(changes)} in release ${release.number} of ${release.feed}${sample}`;
}
