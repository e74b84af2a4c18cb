import type { Change } from "../../log/append.js";
import { isSettled } from "../../log/base.js";
import type { Log } from "../../log/log.js";
import { readRecord } from "../../log/table.js";
import { CURATED_SOURCE } from "../../merge/curated/affected.js";
import type { AnyRecord } from "../../records/schemas.js";

// An edit leaves the old version in settled chunks and in a large snapshot for a while. That must not happen to a
// deleted record, or to text that a curator has changed or removed.

/** Scores, dates and labels: a change to one of these needs no erasure. */
const NOT_TEXT = [
  "cvss",
  "epss",
  "severity",
  "severity_from",
  "published_at",
  "modified_at",
  "last_seen_at",
  "sources",
];

/**
 * Whether something must leave public/ in this release, and whether some of it is settled, so that the base must move.
 * `wasCurated`: the curated files differ from those of the last release. If not, every edit is an upstream's.
 */
export function findErasure(log: Log, changes: readonly Change[], wasCurated: boolean) {
  const erasure = { isNeeded: false, isSettled: false };
  const superseded = new Set(log.table.ids.filter((_, position) => log.superseded[position]));
  for (const change of changes) {
    const position = log.find(change.type, change.id);
    if (position === undefined || !(change.deleted || wasCurated)) continue;
    const old = log.entry(position);
    const loss = change.deleted ? "own" : findLoss(parseRecord(old), parseRecord(change));
    erasure.isNeeded ||= loss !== undefined;
    erasure.isSettled ||= loss === "own" && (isSettled(old, log.base) || superseded.has(old.id));
    if (erasure.isSettled) break;
  }
  return erasure;
}

const parseRecord = (entry: Change): AnyRecord => JSON.parse(readRecord(entry).toString());

/**
 * What a curator's edit removed: `own` if the old version was curated, `imported` if it held only upstream text, and
 * undefined if no text is gone. A CVE that only copies text from a curated advisory needs no check: the advisory loses
 * the same text, and moves the base whenever the CVE would have to.
 */
function findLoss(old: AnyRecord, next: AnyRecord): "own" | "imported" | undefined {
  const [wasCurated, isCurated] = [old, next].map(({ sources }) => sources.includes(CURATED_SOURCE));
  if (!wasCurated && !isCurated) return undefined;
  const kept = new Set(listTexts(next));
  if (listTexts(old).every((text) => kept.has(text))) return undefined;
  return wasCurated ? "own" : "imported";
}

function listTexts(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([field, inner]) => (NOT_TEXT.includes(field) ? [] : listTexts(inner)));
}
