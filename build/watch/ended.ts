import { groupBy } from "../group.js";
import type { EndOfLife } from "../match/lifecycle/end-of-life.js";
import { describeEndOfLife } from "../match/lifecycle/wording.js";
import type { Change } from "./events.js";
import type { Sighting } from "./sightings.js";

const URGENCIES = { ended: "high", unknown: "medium", ending: "low" } as const;

/** An end is told once as it nears, and once when it has come. An update within the cycle is no news. */
export function sightEnded(entries: readonly EndOfLife[]): Sighting[] {
  return entries.flatMap((entry) => {
    const { lifecycle, cycle, status, version } = entry;
    const id = [lifecycle, cycle].filter(Boolean).join(" ");
    const summary = `Its ${describeEndOfLife(entry)}.`;
    return entry.items.map((label) => {
      const versionless = version !== null && label.endsWith(version) ? label.slice(0, -version.length) : label;
      const change: Change = { kind: "end_of_life", id, subjects: [label], summary, urgency: URGENCIES[status] };
      return { key: JSON.stringify([change.kind, id, versionless, status]), change };
    });
  });
}

/** Makes one change of the items whose ends are alike. */
export function joinEnded(changes: readonly Change[]): Change[] {
  const isEnd = ({ kind }: Change): boolean => kind === "end_of_life";
  const alike = [...groupBy(changes.filter(isEnd), ({ id, summary }) => `${id}\n${summary}`).values()];
  const joined = alike.map((group) => ({ ...group[0], subjects: group.flatMap(({ subjects }) => subjects) }));
  return [...changes.filter((change) => !isEnd(change)), ...joined];
}
