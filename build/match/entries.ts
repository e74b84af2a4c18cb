import { MATCH_TABLE } from "../index/match-pages.js";
import type { DescribeForMatch, MatchRows } from "../index/write/statements.js";
import { readEndOfLife } from "../records/fixes.js";
import type { Advisory, Affected, Cve } from "../records/schemas.js";
import { applyConvention } from "./conventions/convention.js";
import { findConvention } from "./conventions/table.js";
import { type Change, formatStatement, formatSummary, NO_STATEMENT, type RecordSummary } from "./entry-lines.js";
import { describeFlaw } from "./finding.js";
import { findMention, mentionKey } from "./software/mentions.js";
import { listFixes } from "./verdicts/fix.js";
import { readText } from "./verdicts/text-bounds.js";

// What the matching table holds of a record: all that verdicts, the plan and `--since` need. What is worked out here is
// part of the index's format.

/** The tables that matching reads. */
export const MATCH_TABLES = [...Object.values(MATCH_TABLE), "lifecycle.rows"];

export const describeForMatch: DescribeForMatch = (record, { seq, changedAt }) => {
  const cve = "cves" in record ? undefined : record;
  const products = new Set(record.affected.map(({ product }) => product));
  const [soleProduct = null] = !cve && products.size === 1 ? products : [];
  return {
    summary: formatSummary(summarise(record, { seq, changedAt }), soleProduct),
    statements: record.status === "published" ? listStatements(record.affected, cve) : [],
  };
};

function listStatements(affected: readonly Affected[], cve: Cve | undefined): MatchRows["statements"] {
  const statements = affected.map((entry, place) => ({ place, entry, json: describeEntry(entry, cve) }));
  const mention = cve && findMention(cve);
  if (!mention) return statements;
  const json = formatStatement({ entry: mention, description: "" });
  return [...statements, { place: 0, entry: mention, json, key: mentionKey(mention) }];
}

function describeEntry(entry: Affected, cve: Cve | undefined): string {
  // A copy from an advisory only counts for its name: the advisory speaks for itself.
  if (entry.from_advisory || (entry.product ?? entry.purl) === null) return NO_STATEMENT;
  const stated = { ...entry, fixed_in: listFixes(entry, cve) };
  const description = cve?.description ?? "";
  return formatStatement({ entry: stated, description: changesMeaning(description, stated) ? description : "" });
}

/** Descriptions are large, and would make every statement distinct, so one is kept only where a convention acts on it. */
function changesMeaning(description: string, entry: Affected): boolean {
  const convention = findConvention(entry.vendor, entry.product);
  if (entry.purl !== null || !convention.correctRanges) return false;
  const [read, unread] = [description, ""].map((text) => JSON.stringify(applyConvention(entry, convention, text)));
  return read !== unread;
}

/** For what is end-of-life, no fix is to be expected either. */
function isUnfixed({ patch_assessment: { status }, kev_details }: Cve): boolean {
  return status === "none" || (status === "unknown" && readEndOfLife(kev_details?.action ?? "") !== undefined);
}

function summarise(record: Cve | Advisory, change: Change): RecordSummary {
  const published = record.published_at === null ? null : Date.parse(record.published_at);
  const common = { ...change, facts: describeFlaw(record), published };
  if ("cves" in record) return { ...common, cves: record.cves };
  if (record.status === "rejected") return { ...common, isRejected: true };
  const text = readText(record.description ?? "", record.affected);
  return {
    ...common,
    ...(isUnfixed(record) && { isUnfixed: true }),
    ...((text.bounds.length > 0 || text.reachesOlderBranches) && { text }),
  };
}
