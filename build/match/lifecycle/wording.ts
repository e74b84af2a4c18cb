import { listExamples } from "../report/wording.js";
import type { EndOfLife } from "./end-of-life.js";

const MAX_CYCLES = 4;

/** `support for 7.0 ended on 2025-09-30; supported: 8.0, 7.6, 7.4` */
export function describeEndOfLife(entry: EndOfLife): string {
  const { extended_until, extended_support, supported } = entry;
  const parts = [
    describeEnd(entry),
    extended_until !== null && `${extended_support ?? "extended support"} until ${extended_until}`,
    supported.length > 0 && `supported: ${listExamples(supported, MAX_CYCLES)}`,
  ];
  return parts.filter(Boolean).join("; ");
}

function describeEnd({ status, cycle, ends, possible }: EndOfLife): string {
  const tense = { ended: "has ended", ending: "ends soon", unknown: "may have ended, or may end soon" }[status];
  if (possible.length > 0) {
    const dates = possible.map((one) => `${one.cycle} (${one.ends ?? "no date"})`);
    return `support ${tense}; the date depends on an edition or release that the item does not show: ${listExamples(dates, MAX_CYCLES)}`;
  }
  if (cycle === null) return `support ${tense}: it is older than every listed cycle`;
  return ends === null
    ? `support for ${cycle} ${tense}`
    : `support for ${cycle} ${status === "ended" ? "ended" : "ends"} on ${ends}`;
}

export const nameEnded = ({ product, version }: EndOfLife): string => [product, version].filter(Boolean).join(" ");
