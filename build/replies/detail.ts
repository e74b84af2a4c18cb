import type { Catalogue } from "../catalogue/catalogue.js";
import type { Collection } from "../catalogue/collection.js";
import { SealfeedError } from "../errors.js";
import type { Item } from "../index/leaf.js";
import { together, type Work } from "../index/work.js";
import type { Log } from "../log/log.js";
import type { Unsigned } from "../packet/frame.js";
import { detailPath } from "../packet/paths.js";
import { normaliseCveId } from "../records/ids.js";
import { quote } from "../records/text.js";
import { formatTime } from "../records/time.js";
import type { Reply } from "./answers.js";
import type { PlainDetailType } from "./schemas.js";

const SUBJECTS: Record<PlainDetailType, string> = {
  cve: "vulnerability",
  advisory: "advisory",
  news: "news item",
  incident: "leak claim",
  breach: "breach notice",
  lifecycle: "life cycle",
};

export function frameDetail(type: PlainDetailType, changedAt: number): Omit<Unsigned, "data"> {
  return { kind: `${type}_detail`, generatedAt: formatTime(changedAt) };
}

export function replyWithDetail(type: PlainDetailType, changedAt: number, record: Uint8Array): Unsigned {
  const { kind, generatedAt } = frameDetail(type, changedAt);
  return { kind, generatedAt, data: [record] };
}

/** One record, whatever the case in which the caller typed its id. */
export function detailReply(log: Log, type: PlainDetailType, typed: string): Reply {
  const position =
    log.find(type, typed) ??
    listSpellings(type, typed)
      .map((spelling) => log.find(type, spelling))
      .find((found) => found !== undefined);
  if (position === undefined) throw notFound(type, typed);
  const { id, changedAt } = log.entry(position);
  return { ...replyWithDetail(type, changedAt, log.recordBytes(position)), path: findDetailFile(type, id) };
}

/** Where a build puts a record's signed detail, if records of this type have one. */
export function findDetailFile(type: PlainDetailType, id: string): string | undefined {
  return type === "cve" || type === "advisory" ? detailPath(type, id) : undefined;
}

/** The same record's id and stored row, from the index, which proves an absent one absent. */
export function* findDetailRow(catalogue: Catalogue, type: PlainDetailType, id: string): Work<Item> {
  const row = yield* findRow(catalogue.collections[type], [id, ...listSpellings(type, id)]);
  if (!row) throw notFound(type, id);
  return row;
}

/** The row of the first of these ids that the collection has. */
export function* findRow(collection: Collection, ids: readonly string[]): Work<Item | undefined> {
  const sets = yield* together([...new Set(ids)].map((id) => collection.withIds([id])));
  const [row] = yield* collection.rows(sets.flatMap((set) => set.highest()).slice(0, 1));
  return row;
}

function notFound(type: PlainDetailType, id: string): SealfeedError {
  const advice = "Check the id; a record may also be newer than the feed.";
  return new SealfeedError("not_found", `This feed has no ${SUBJECTS[type]} ${quote(id)}. ${advice}`);
}

export function listSpellings(type: PlainDetailType, id: string): string[] {
  if (type === "cve") return [normaliseCveId(id) ?? id];
  const lower = id.toLowerCase();
  // GitHub's ids are GHSA-xxxx-xxxx-xxxx.
  return [id.toUpperCase(), lower, lower.replace(/^[a-z]+/, (prefix) => prefix.toUpperCase())];
}
