import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { readIfPresent } from "../disk/files.js";
import { parseIfJson } from "../formats/shapes.js";

// MISP's pull adds and edits, but never removes, and it mails its users about each event whose timestamp has risen.
// So an event is written in the light of its last export.

/** Every event of ours has it, and one that somebody put in the folder does not. */
export const LIST_TAG = "sealfeed:list";
const WITHDRAWN = "Withdrawn from the feed";

const attributeSchema = z.object({
  uuid: z.string(),
  type: z.string(),
  category: z.string(),
  value: z.string(),
  comment: z.string(),
  to_ids: z.boolean(),
  disable_correlation: z.boolean(),
  deleted: z.boolean().default(false),
  timestamp: z.string(),
});

const eventSchema = z.object({
  uuid: z.string(),
  info: z.string(),
  date: z.string(),
  timestamp: z.string(),
  threat_level_id: z.string(),
  analysis: z.string(),
  Orgc: z.object({ name: z.string(), uuid: z.string() }),
  Tag: z.array(z.object({ name: z.string(), colour: z.string() })),
  Attribute: z.array(attributeSchema),
});

const fileSchema = z.object({ Event: eventSchema });

export type MispEvent = z.infer<typeof eventSchema>;
type Attribute = MispEvent["Attribute"][number];

export const isListTag = ({ name }: { name: string }): boolean => name.startsWith(`${LIST_TAG}=`);

/** Undefined unless the file is an event of ours. */
export function readEvent(path: string): MispEvent | undefined {
  const bytes = readIfPresent(path);
  const event = bytes && fileSchema.safeParse(parseIfJson(bytes.toString())).data?.Event;
  return event?.Tag.some(isListTag) ? event : undefined;
}

/** MISP keeps a deleted attribute's value, so that is overwritten too. An event may not have one value twice. */
function erase(attribute: Attribute): Attribute {
  const blank = { type: "text", category: "Other", value: `Withdrawn ${attribute.uuid}`, comment: "" };
  return { ...attribute, ...blank, disable_correlation: true, deleted: true };
}

/** The event with nothing left of its record. */
export function withdraw(event: MispEvent): MispEvent {
  return { ...event, info: WITHDRAWN, Tag: event.Tag.filter(isListTag), Attribute: event.Attribute.map(erase) };
}

/** The earlier event if nothing has changed. Or else a later version, which deletes the attributes that have gone. */
export function succeed(earlier: MispEvent | undefined, event: MispEvent): MispEvent {
  if (earlier === undefined) return event;
  const kept = new Set(event.Attribute.map(({ uuid }) => uuid));
  // The deleted come first, since a new attribute may have the value of one.
  const attributes = [...earlier.Attribute.filter(({ uuid }) => !kept.has(uuid)).map(erase), ...event.Attribute];
  const date = (timestamp: string) => ({
    ...event,
    timestamp,
    Attribute: attributes.map((attribute) => ({ ...attribute, timestamp })),
  });
  if (isDeepStrictEqual(date(earlier.timestamp), earlier)) return earlier;
  return date(String(Math.max(Number(event.timestamp), Number(earlier.timestamp) + 1)));
}
