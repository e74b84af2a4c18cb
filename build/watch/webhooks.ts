import { createHash } from "node:crypto";
import { hasCode } from "../errors.js";
import type { HttpClient } from "../transfer/http.js";
import { type Change, listEvents, type WatchedRelease } from "./events.js";
import type { Webhook } from "./settings.js";
import { formatSlackMessage } from "./slack.js";
import { formatTeamsMessage } from "./teams.js";

/** About half a megabyte, where many receivers refuse a whole one. */
const MAX_EVENTS_PER_REQUEST = 1000;

/** Each gives the bodies of its requests. */
const MESSAGES: Record<Webhook["format"], (release: WatchedRelease | null, changes: Change[]) => Iterable<object>> = {
  slack: (release, changes) => [formatSlackMessage(release, changes)],
  teams: (release, changes) => [formatTeamsMessage(release, changes)],
  *json(release, changes) {
    let events = [];
    for (const event of listEvents(changes)) {
      if (events.push(event) < MAX_EVENTS_PER_REQUEST) continue;
      yield { release, events };
      events = [];
    }
    if (events.length > 0) yield { release, events };
  },
};

/** Tells a webhook from the others, without giving its address away. */
export function fingerprint({ url, format }: Webhook): string {
  return createHash("sha256").update(`${format} ${url}`).digest("hex").slice(0, 16);
}

/** Posts the changes, with the client's retries. Gives why it failed, in words that hold nothing of the address. */
export async function deliver(
  http: HttpClient,
  { url, format }: Webhook,
  release: WatchedRelease | null,
  changes: Change[],
): Promise<string | undefined> {
  for (const message of MESSAGES[format](release, changes)) {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(message) };
    try {
      const status = await http.request(url, request, async (response) => response.status);
      if (status < 200 || status > 299) return `answered ${status}`;
    } catch (error) {
      // A proxy setting or a certificate file that is wrong.
      if (hasCode(error, "usage")) throw error;
      const cause = error instanceof Error ? error.cause : undefined;
      return `could not be reached${cause instanceof Error && "code" in cause ? ` (${cause.code})` : ""}`;
    }
  }
  return undefined;
}
