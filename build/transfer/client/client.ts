import { SealfeedError } from "../../errors.js";
import { type FeedReader, type ListParameters, makeReader } from "../../replies/reader.js";
import type { ListPage } from "../../replies/schemas.js";
import { parsePin } from "../../trust/certificate.js";
import { staleness } from "../../trust/freshness.js";
import type { ReleaseFacts } from "../../trust/presented.js";
import type { ListName, Release } from "../../trust/release.js";
import { Connection } from "./connection.js";
import { Server } from "./server.js";

const MAX_LIST_ATTEMPTS = 5;

export interface ClientOptions {
  /** Sent as `x-api-key`. A static host needs none. */
  apiKey?: string;
  /** The host's pin. Without one, the first key that the host offers is trusted for this client's life. */
  pin?: string;
  /** Take answers from a host whose release has expired, or is dated in the future. */
  allowStale?: boolean;
}

export interface Client extends FeedReader {
  /** The pin in force, with the highest epoch seen. Keep it, and pass it to the next client. */
  pin(): Promise<string>;
}

/**
 * A client for a host's base URL. It checks every reply's signature and kind, that it answers what was asked, and that
 * the host's release is current.
 */
export function createClient(url: string, { apiKey, pin, allowStale = false }: ClientOptions = {}): Client {
  const connection = new Connection(url, apiKey?.trim(), pin === undefined ? undefined : parsePin(pin));
  let lastSeen: ReleaseFacts | undefined;
  const server = new Server(async (target, kind) => {
    // A reply has no expiry of its own, so the release is read first, and again once that one has expired.
    if (kind !== "release" && !allowStale && (!lastSeen || staleness(lastSeen, Date.now()))) await release();
    return connection.fetchManifest(target, kind);
  });
  async function release(): Promise<Release> {
    const facts = await server.readRelease();
    lastSeen = facts;
    const stale = allowStale ? undefined : staleness(facts, Date.now());
    if (stale) throw new SealfeedError(stale.code, `${stale.message}, or set allowStale`);
    return facts.release;
  }
  return {
    ...makeReader(server.ask),
    pages: (name, parameters) => listLivePages(server, name, parameters),
    release,
    async pin() {
      const key = await connection.key();
      return `${key.pin}@${key.epoch}`;
    },
  };
}

/** A new release moves rows between pages. The list is then read again from the start, without the rows already given. */
async function* listLivePages<Name extends ListName>(
  server: Server,
  name: Name,
  parameters?: ListParameters<Name>,
): AsyncGenerator<ListPage<Name>> {
  const given = new Set<string>();
  for (let attempt = 0; attempt < MAX_LIST_ATTEMPTS; attempt++) {
    const times = new Set<string>();
    const reader = makeReader(async (question) => {
      const { data, generatedAt } = await server.askDated(question);
      times.add(generatedAt);
      return data;
    });
    for await (const page of reader.pages(name, parameters)) {
      if (times.size > 1) break;
      const items = page.items.filter((row) => !given.has(identifyRow(row)));
      for (const row of items) given.add(identifyRow(row));
      yield { ...page, items };
    }
    if (times.size === 1) return;
  }
  throw new SealfeedError("conflict", `the list of ${name} keeps changing while it is read; try again`);
}

function identifyRow(row: ListPage<ListName>["items"][number]): string {
  if ("slug" in row) return row.slug;
  return "id" in row ? row.id : JSON.stringify([row.vendor, row.product]);
}
