import { createHash } from "node:crypto";
import { join } from "node:path";
import { listFolder, removeFile, replaceFile, updateFile } from "../disk/files.js";
import { findCredited, formatCredit } from "../release/credits.js";
import { deriveUuid } from "../release/identifiers.js";
import { formatCredits } from "./credits.js";
import { CREDITS_FILE, refuseForeignFolder } from "./folder.js";
import { type AttributeDraft, CATEGORIES, MISP_DRAFTS } from "./misp-events.js";
import { isListTag, LIST_TAG, type MispEvent, readEvent, succeed, withdraw } from "./misp-versions.js";
import { type RecordList, type Row, readRows, type Selection } from "./selection.js";

/** What it takes to withdraw the events that have left the selection, should their records later leave the feed. */
const UNSELECTED_FOLDER = "sealfeed-unselected";
const EVENT_FILE = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\.json$/;
const RECORD_LISTS = Object.keys(MISP_DRAFTS).filter((name): name is RecordList => name in MISP_DRAFTS);
const ANALYSIS_COMPLETE = "2";
const TAG_COLOUR = "#1f4e79";

/** Makes a folder the MISP feed of a selection: an event for each row, `hashes.csv`, and last `manifest.json`. */
export async function writeMispFeed(selection: Selection<RecordList>, folder: string): Promise<void> {
  refuseForeignFolder(folder, (name) => name === "manifest.json" || name === "hashes.csv" || EVENT_FILE.test(name));
  replaceFile(join(folder, CREDITS_FILE), formatCredits(selection));
  const files = new Set<string>();
  // As bytes: no string could hold the manifest of a whole catalogue.
  const [manifest, hashes]: [Buffer[], Buffer[]] = [[], []];
  const publish = (next: MispEvent): void => {
    const name = `${next.uuid}.json`;
    const [path, aside] = [join(folder, name), join(folder, UNSELECTED_FOLDER, name)];
    const [shown, hidden] = [readEvent(path), readEvent(aside)];
    // MISP still holds the whole of an event that was set aside.
    const event = succeed(shown ?? (hidden && { ...hidden, info: "" }), next);
    const { uuid, Attribute, ...head } = event;
    updateFile(path, formatEvent(event));
    if (hidden) removeFile(aside);
    manifest.push(Buffer.from(`${files.size > 0 ? ",\n" : ""}"${uuid}":${JSON.stringify(head)}`));
    hashes.push(Buffer.from(listHashes(event).join("")));
    files.add(name);
  };
  for await (const rows of readRows(selection)) for (const row of rows) publish(makeEvent(selection, row));
  const unselected = await retireEvents(selection, folder, files, publish);
  replaceFile(join(folder, "hashes.csv"), hashes);
  replaceFile(join(folder, "manifest.json"), [Buffer.from("{"), ...manifest, Buffer.from("}\n")]);
  for (const name of unselected) removeFile(join(folder, name));
}

function formatEvent({ Attribute, ...head }: MispEvent): Buffer {
  const Event = { ...head, published: true, publish_timestamp: head.timestamp, Attribute };
  return Buffer.from(JSON.stringify({ Event }));
}

/**
 * Withdraws each earlier event whose record has left the feed. One that has only left the selection is still true, so
 * MISP may keep it: it is set aside, and its file is named for removal.
 */
async function retireEvents(
  selection: Selection<RecordList>,
  folder: string,
  selected: ReadonlySet<string>,
  publish: (event: MispEvent) => void,
): Promise<string[]> {
  const aside = join(folder, UNSELECTED_FOLDER);
  const names = new Set([...listFolder(folder), ...listFolder(aside)]);
  const living = new Map<RecordList, Set<string>>();
  const unselected = [];
  for (const name of [...names].filter((name) => EVENT_FILE.test(name) && !selected.has(name)).sort()) {
    const event = readEvent(join(folder, name)) ?? readEvent(join(aside, name));
    const list = RECORD_LISTS.find((list) => event?.Tag.find(isListTag)?.name === formatListTag(list));
    if (event === undefined || list === undefined) continue;
    if (!living.has(list)) living.set(list, await listEventIds({ ...selection, list, parameters: {} }));
    if (living.get(list)?.has(event.uuid) || event.Orgc.name !== selection.release.feed) {
      updateFile(join(aside, name), formatEvent(withdraw(event)));
      unselected.push(name);
    } else publish({ ...withdraw(event), timestamp: toTimestamp(selection.generatedAt) });
  }
  return unselected;
}

async function listEventIds(selection: Selection<RecordList>): Promise<Set<string>> {
  const ids = new Set<string>();
  for await (const rows of readRows(selection)) {
    for (const row of rows) ids.add(deriveUuid(selection.release, "event", selection.list, readId(row)));
  }
  return ids;
}

const readId = (row: Row<RecordList>): string => ("slug" in row ? row.slug : row.id);
const formatListTag = (list: string): string => `${LIST_TAG}="${list}"`;
const toTimestamp = (time: string): string => String(Math.floor(Date.parse(time) / 1000));

/** It has the release's time, since a record's own dates stay put when KEV, a score or a curator changes it. */
function makeEvent<List extends RecordList>(
  { release, generatedAt, list }: Selection<List>,
  row: Row<List>,
): MispEvent {
  const { info, threatLevel, tags, attributes } = MISP_DRAFTS[list](row);
  const record: Row<RecordList> = row;
  const [id, timestamp] = [readId(record), toTimestamp(generatedAt)];
  const head = {
    info,
    date: (("published_at" in record && record.published_at) || release.started_at).slice(0, 10),
    timestamp,
    threat_level_id: String(threatLevel),
    analysis: ANALYSIS_COMPLETE,
    Orgc: { name: release.feed, uuid: deriveUuid(release, "organisation") },
    Tag: [formatListTag(list), ...tags].flatMap((name) => (name ? { name, colour: TAG_COLOUR } : [])),
  };
  const credit = findCredited(release, list, record).map(formatCredit).join("\n");
  const drafts: AttributeDraft[] = [...attributes, ["text", id, "Id in the feed"], ["comment", credit, "Sources"]];
  // MISP refuses a value that an event has twice.
  const distinct = new Map(drafts.map((draft) => [`${draft[0]} ${draft[1]?.toLowerCase()}`, draft]));
  const Attribute = [...distinct.values()].flatMap(([type, value, comment]) => {
    if (!value) return [];
    // A score keeps its attribute as it moves, where one of several products is told from the others by its value.
    const isSingle = drafts.filter((other) => other[0] === type && other[2] === comment).length === 1;
    const uuid = deriveUuid(release, "attribute", list, id, type, comment, isSingle ? "" : value);
    const disable_correlation = !["vulnerability", "target-org", "target-external"].includes(type);
    const flags = { to_ids: false, disable_correlation, deleted: false };
    return { uuid, type, category: CATEGORIES[type], value, comment, ...flags, timestamp };
  });
  return { uuid: deriveUuid(release, "event", list, id), ...head, Attribute };
}

/** MISP looks values up in a feed by their MD5, without fetching its events. */
function listHashes({ uuid, Attribute }: MispEvent): string[] {
  return Attribute.filter(({ deleted }) => !deleted).map(
    ({ value }) => `${createHash("md5").update(value).digest("hex")},${uuid}\n`,
  );
}
