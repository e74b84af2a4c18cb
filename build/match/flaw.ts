import { formatVersionRange } from "../records/ranges.js";
import type { ComparedEntry } from "../records/versions/own-order.js";
import type { Convention } from "./conventions/convention.js";
import type { Change } from "./entry-lines.js";
import type { FlawFacts } from "./finding.js";
import type { RecordText } from "./verdicts/text-bounds.js";

/** One vulnerability: a CVE with the advisories that repeat it, or an advisory that has no CVE. */
export interface Flaw {
  facts: FlawFacts;
  /** The latest change to each of its records. */
  changes: Change[];
  published: number | null;
  /** When it was known at the latest: CVE-2019-… was known by the end of 2019, even if published in 2023. */
  knownBy: number | null;
  /** Its record says that no fix will come. */
  isUnfixed: boolean;
  text: RecordText;
}

/**
 * `namesake`: the names are alike, but it may be another product, as npm's package "nginx" is beside F5's server.
 * `other_vendor`: the same product name under another vendor. It counts only if its ranges hold the item's version.
 * `part`: an entry with no vendor, of whose product the name is only a part.
 * `other_name`: a name that may be another source's for this product.
 */
export type MatchedBy = "purl" | "name" | "namesake" | "other_vendor" | "part" | "other_name";

/** An entry of a record's `affected` list that names an item's product, with its vendor's convention applied. */
export interface MatchedEntry extends ComparedEntry {
  matchedBy: MatchedBy;
  convention: Convention;
  /** The id of the advisory that holds the entry; null for the CVE's own record. */
  advisory: string | null;
  /** That advisory does not say which of its CVEs this entry is for. */
  coversSeveralFlaws: boolean;
}

type AuthoredEntry = ComparedEntry & Pick<MatchedEntry, "advisory">;

/** What an entry says, and who says it. */
export interface Evidence {
  name: string;
  range: string | null;
  source: string;
}

/** A flaw whose records name a product. Whether it affects the installed version is still to be judged. */
export interface Candidate {
  flaw: Flaw;
  entries: MatchedEntry[];
}

/** The lowest is trusted most. Advisories come between a CVE's own author and those who add to it. */
const SOURCE_RANKS: Record<string, number> = { curated: 0, cna: 1, adp: 3, nvd: 4 };
const ADVISORY_RANK = 2;
const LAST_RANK = 5;
const SOURCE_NAMES: Record<string, string> = { curated: "this feed", cna: "the CNA", adp: "CISA", nvd: "the NVD" };

export const isSureMatch = ({ matchedBy }: MatchedEntry): boolean => matchedBy === "purl" || matchedBy === "name";

/** Such an entry may give a doubt, but shows nothing of the product: not even that records know it. */
export const isGuess = ({ matchedBy }: MatchedEntry): boolean => matchedBy === "part" || matchedBy === "other_name";

/** After `keepGuesses`, a candidate's entries are all guesses, or none is. */
export const isGuessed = ({ entries }: Candidate): boolean => entries.some(isGuess);

export function rankSource({ advisory, source }: MatchedEntry): number {
  return advisory ? ADVISORY_RANK : (SOURCE_RANKS[source] ?? LAST_RANK);
}

export function nameAuthor({ advisory, provider, source }: AuthoredEntry): string {
  return advisory ?? provider ?? SOURCE_NAMES[source] ?? source;
}

export function toEvidence(entry: AuthoredEntry): Evidence {
  const { purl, vendor, product, ranges, versionRange } = entry;
  return {
    name: purl ?? [vendor, product].filter(Boolean).join(" / "),
    range: formatVersionRange(ranges) || versionRange,
    source: nameAuthor(entry),
  };
}
