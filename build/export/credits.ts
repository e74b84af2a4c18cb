import { findCredited, formatFullCredit } from "../release/credits.js";
import type { Selection } from "./selection.js";

/** The text that goes beside an export. */
export function formatCredits({ release, generatedAt, list }: Selection): string {
  const heading = `From release ${release.number} of the feed ${release.feed}, built ${generatedAt}.`;
  const credits = findCredited(release, list).map((source) => `${source.name}: ${formatFullCredit(source)}`);
  return `${[heading, ...credits].join("\n\n")}\n`;
}
