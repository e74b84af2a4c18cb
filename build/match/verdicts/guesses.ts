import { formatVersionRange } from "../../records/ranges.js";
import { quote } from "../../records/text.js";
import type { ComparedRange } from "../../records/versions/own-order.js";
import { type MatchedEntry, nameAuthor } from "../flaw.js";
import { IN_TEXT } from "../software/mentions.js";
import { judgeEntry } from "./entry-verdict.js";
import { readNumbers } from "./numbering.js";
import type { Context, Verdict } from "./verdict.js";

/**
 * The doubt about a record whose name may not be the item's. A range must hold the version and be numbered like it,
 * since `<21.3` holds the 1.7 of any product.
 */
export function judgeGuesses(context: Context, entries: MatchedEntry[]): Verdict | null {
  const [major] = readNumbers(context.installed.version ?? "");
  const isAlike = ({ min, max }: ComparedRange): boolean =>
    major !== undefined && [min, max].some((end) => readNumbers(end ?? "")[0] === major);
  for (const entry of entries) {
    const judged = judgeEntry({ ...entry, ranges: entry.ranges.filter(isAlike) }, context);
    if (judged.verdict === "affected") return makeDoubt(entry, judged.range);
  }
  // The item's own name is in this one, so having no range to go by does not clear it.
  const vague = entries.find(({ matchedBy, ranges }) => matchedBy === "part" && ranges.length === 0);
  return vague ? makeDoubt(vague, null) : null;
}

export function makeDoubt(entry: MatchedEntry, range: ComparedRange | null): Verdict {
  const name = quote([entry.vendor, entry.product].filter(Boolean).join(" / "));
  const versions = range ? ` ${formatVersionRange([range])}` : "";
  if (entry.source === IN_TEXT) {
    const reason = `the record lists no product, but its text names ${name}${versions}`;
    return { verdict: "unknown", doubt: "text_disagrees", reason, range, entry };
  }
  const doubt = entry.matchedBy === "other_name" ? "other_name" : "same_name";
  return {
    verdict: "unknown",
    doubt,
    reason: `${nameAuthor(entry)} lists ${name}${versions}, which may be this product`,
    range,
    entry,
  };
}
