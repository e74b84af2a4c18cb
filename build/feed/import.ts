import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { removeFile } from "../disk/files.js";
import { withLock } from "../disk/lock.js";
import { noFeed } from "../disk/no-feed.js";
import type { FeedPaths } from "../disk/paths.js";
import { describeError, SealfeedError } from "../errors.js";
import { type ImportResult, importSource } from "../sources/import.js";
import { Hosts } from "../sources/input/hosts.js";
import { SOURCES, sourceNamed } from "../sources/registry.js";
import type { ImportOptions } from "../sources/run.js";
import type { Source } from "../sources/source.js";
import { readSourceSettings } from "../sources/source-settings.js";
import { createDownloader } from "../transfer/download.js";
import { HttpClient } from "../transfer/http.js";
import { listMissing } from "../trust/freshness.js";

export interface ImportRequest extends Pick<ImportOptions, "addresses" | "allowShrink" | "full" | "now" | "progress"> {
  /** Without one, every enabled source is imported. */
  source: string | undefined;
  /** These take the place of the same settings in feed.yaml. */
  settings?: object;
  /** How often a request is tried. */
  attempts?: number;
}

/** A source that is only partly there has both an error and the counts of what was stored. */
export type ImportOutcome = { source: string } & (
  | ({ ok: true } & ImportResult)
  | ({ ok: false; error: string } & Partial<ImportResult>)
);

/** Imports one source or all the enabled ones, going on past any that fails. */
export async function importSources(paths: FeedPaths, request: ImportRequest): Promise<ImportOutcome[]> {
  const named = request.source === undefined ? undefined : sourceNamed(request.source);
  checkFeedFolder(paths);
  const configured = readSourceSettings(paths);
  const sources = named ? [named] : SOURCES.filter(({ name }) => configured.get(name)?.enabled);
  if (sources.length === 0) {
    throw new SealfeedError(
      "refused",
      `${paths.settings} enables no source; set \`enabled: true\` for one, or name it`,
    );
  }
  const client = new HttpClient({ progress: request.progress, attempts: request.attempts });
  const hosts = new Hosts(sleep);
  return withLock(paths, async () => {
    const outcomes: ImportOutcome[] = [];
    for (const source of sources) {
      const partials = join(paths.cache, "imports", source.name);
      const download = createDownloader(client, partials);
      const settings = Object.assign({}, configured.get(source.name)?.settings, request.settings);
      try {
        const result = await importSource(source, { ...request, paths, env: process.env, download, hosts, settings });
        if (!result.missing) removeFile(partials);
        outcomes.push(judge(source, result));
      } catch (error) {
        outcomes.push({ source: source.name, ok: false, error: describeError(error) });
      }
    }
    return outcomes;
  }).finally(() => client.close());
}

function judge({ name, bestEffort }: Source, result: ImportResult): ImportOutcome {
  if (!result.missing || bestEffort) return { source: name, ok: true, ...result };
  const error = `it lacks ${listMissing(result.missing)}: ${result.missing.reason}`;
  return { source: name, ok: false, error, ...result };
}

function checkFeedFolder(paths: FeedPaths): void {
  if (existsSync(paths.mirror)) {
    throw new SealfeedError(
      "refused",
      `${paths.root} is a mirror, which has no content; update it with \`sealfeed sync\``,
    );
  }
  if (!existsSync(paths.content)) throw noFeed(paths, "refused");
}
