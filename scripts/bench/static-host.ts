import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { request } from "undici";
import { unpackFile } from "../../build/index/stored-files.js";
import { formatCount } from "../../build/progress.js";
import type { HostFiles } from "../../build/release/read/packets.js";
import type { Parameters } from "../../build/replies/parameters.js";
import { askRelease } from "../../build/replies/routes.js";
import { openHostedRelease } from "../../build/transfer/hosted/open.js";
import { parsePin } from "../../build/trust/certificate.js";
import type { Corpus } from "./corpus.js";
import { readPin } from "./processes.js";
import { type Result, report } from "./results.js";
import { startNginx, withServer } from "./servers.js";

// What a reader with no feed folder and an empty cache pays, from nginx.

const COLD_LISTS: Record<string, Parameters> = {
  "vendor and product": { vendor: "fortinet", product: "fortios" },
  "three words": { q: "fortios heap overflow" },
  "a phrase with a filter": { q: '"remote code execution" kev:true' },
  "a prefix by EPSS": { q: "deserializ*", sort: "epss" },
};
const MOST = { kilobytes: 600, roundTrips: 6 };
/** Long enough that the requests of one round trip are all sent before any is answered. */
const LATENCY_MS = 100;

/** Counts the bytes on the wire, and the longest chain of requests of which each waited for the one before. */
class CountingHost implements HostFiles {
  bytes = 0;
  requests = 0;
  roundTrips = 0;

  constructor(readonly name: string) {}

  async read(path: string): Promise<Uint8Array | undefined> {
    const roundTrip = this.roundTrips + 1;
    const { statusCode, headers, body } = await request(`${this.name}/${path}`, {
      headers: { "accept-encoding": "gzip" },
    });
    const [sent] = await Promise.all([body.bytes(), sleep(LATENCY_MS)]);
    this.bytes += sent.length;
    this.requests++;
    this.roundTrips = Math.max(this.roundTrips, roundTrip);
    if (statusCode !== 200) return undefined;
    return headers["content-encoding"] === "gzip" ? gunzipSync(sent) : sent;
  }
}

async function measureColdList(url: string, pin: string, name: string, parameters: Parameters): Promise<Result> {
  const host = new CountingHost(url);
  const open = await openHostedRelease({ host, pin: parsePin(pin), unpack: unpackFile, accept() {} });
  await askRelease(open, { route: "cves", parameters });
  const kilobytes = Math.round(host.bytes / 1000);
  return report({
    name: `Cold list from nginx: ${name}`,
    measured: `${formatCount(kilobytes)} kB, ${host.roundTrips} round trips, ${host.requests} requests`,
    target: `${MOST.kilobytes} kB; ${MOST.roundTrips} round trips`,
    met: kilobytes <= MOST.kilobytes && host.roundTrips <= MOST.roundTrips,
    cost: { megabytes: host.bytes / 1e6 },
  });
}

export function measureColdLists({ folder }: Corpus, scratch: string): Promise<Result[]> {
  return withServer(startNginx(folder, scratch), async ({ url }) => {
    const results: Result[] = [];
    for (const [name, parameters] of Object.entries(COLD_LISTS)) {
      results.push(await measureColdList(url, readPin(folder), name, parameters));
    }
    return results;
  });
}
