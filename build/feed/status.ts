import { existsSync } from "node:fs";
import { noFeed } from "../disk/no-feed.js";
import type { FeedPaths } from "../disk/paths.js";
import { findSigningKey } from "../disk/private-keys.js";
import { DAY_MS } from "../limits.js";
import { isMirror, readMirrorState } from "../release/read/state.js";
import { findStoredRelease, storedUpstream } from "../release/read/stored.js";
import { printableUrl } from "../sources/input/inputs.js";
import { listOutdatedSources } from "../sources/registry.js";
import { readSourceStatuses } from "../sources/store.js";
import { listMissing, releaseWarnings } from "../trust/freshness.js";
import { readCertifiedKey } from "../trust/presented.js";
import type { Counts, SourceStatus } from "../trust/release.js";

export interface Status {
  role: "publisher" | "mirror";
  feed: string | null;
  /** Null, like the other facts of a release, until there is one. */
  number: number | null;
  cursor: string | null;
  digest: string | null;
  generated_at: string | null;
  expires_at: string | null;
  /** The pin that vouches for the records: on a mirror, the publisher's. */
  pin: string;
  /** The pin and epoch of the key that this folder signs with. */
  own_pin: string | null;
  epoch: number | null;
  /** Where a mirror syncs from. */
  source: string | null;
  counts: Counts | null;
  sources: (SourceStatus & { age_days: number | null })[];
  warnings: string[];
}

export function readStatus(paths: FeedPaths, now: number): Status {
  const [stored, key, mirror] = [findStoredRelease(paths), findSigningKey(paths), readMirrorState(paths)];
  const pin = mirror?.pin ?? upstreamPin(paths) ?? stored?.key.pin ?? key?.pin;
  if (!pin) throw noFeed(paths);
  const release = stored?.release;

  const role = isMirror(paths) ? "mirror" : "publisher";
  const update = `run "sealfeed ${role === "mirror" ? "sync" : "build"}"`;
  const warnings = stored ? releaseWarnings(stored, now) : [`there is no release yet; ${update}`];
  if (stored && key && stored.key.keyId !== key.keyId) {
    warnings.push(`the release is not yet signed with the key of epoch ${key.epoch}; ${update}`);
  }
  for (const name of listOutdatedSources(paths.imported)) {
    warnings.push(
      `${name} was imported by an older importer; run "sealfeed import ${name}", which will read all of it again`,
    );
  }
  for (const { name, missing } of readSourceStatuses(paths.imported)) {
    const isInRelease = release?.sources.some((source) => source.name === name && source.missing);
    if (!missing || isInRelease) continue;
    warnings.push(
      `source ${name} is incomplete: content/imported/ lacks ${listMissing(missing)}; run "sealfeed import ${name}"`,
    );
  }
  if (existsSync(paths.rootKey)) {
    // A mirror's key vouches only for the replies that it serves.
    const [whose, when] = role === "mirror" ? ["this mirror's own", "if you serve others, "] : ["the", ""];
    warnings.push(
      `${whose} root key is still at ${paths.rootKey}; ${when}move it to offline storage, since only "rotate" needs it`,
    );
  }
  return {
    role,
    feed: release?.feed ?? null,
    number: release?.number ?? null,
    cursor: release?.cursor ?? null,
    digest: stored?.digest ?? null,
    generated_at: stored?.generatedAt ?? null,
    expires_at: release?.expires_at ?? null,
    pin,
    own_pin: key?.pin ?? null,
    epoch: key?.epoch ?? null,
    source: mirror?.source ? withoutPassword(mirror.source) : null,
    counts: release?.counts ?? null,
    sources: (release?.sources ?? []).map((source) => ({ ...source, age_days: ageInDays(source.updated_at, now) })),
    warnings,
  };
}

/** For a copy of a mirror's public/, which remembers no pin. */
function upstreamPin(paths: FeedPaths): string | undefined {
  const upstream = storedUpstream(paths);
  return upstream && readCertifiedKey(upstream).pin;
}

function ageInDays(time: string | null, now: number): number | null {
  return time === null ? null : Math.max(0, Math.floor((now - Date.parse(time)) / DAY_MS));
}

function withoutPassword(source: string): string {
  return /^https?:\/\/[^/]*@/i.test(source) ? printableUrl(source) : source;
}
