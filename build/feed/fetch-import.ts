import { resolve } from "node:path";
import * as z from "zod";
import type { FeedPaths } from "../disk/paths.js";
import { formatCount, type Progress } from "../progress.js";
import { findEcosystem } from "../sources/advisories/osv-distributions.js";
import { isUrl } from "../sources/input/inputs.js";
import { readSourceSettings } from "../sources/source-settings.js";
import { locateRecord } from "../sources/vulnerabilities/cve.js";
import type { Need } from "./fetch-needs.js";
import { type ImportRequest, importSources } from "./import.js";

// The imports of `--fetch`.

/** Fewer than an import's, since somebody waits for the answer and may be offline. */
const ATTEMPTS = 3;

/** Rough sizes of the large downloads, by source or OSV ecosystem. */
const MEGABYTES = new Map(
  Object.entries({ cve: 600, nvd: 200, npm: 200, PyPI: 30, Debian: 80, Ubuntu: 800, "Red Hat": 30, SUSE: 50 }),
);
const SMALL_MEGABYTES = 10;

/** What is about to be downloaded, and how much. */
export function announce(needs: Need[], paths: FeedPaths): string {
  const names = needs.map(({ source, part }) => {
    const size = MEGABYTES.get(part === undefined ? source : findEcosystem(part));
    const name = part === undefined ? source : `${source} ${part}`;
    return size === undefined ? name : `${name} (about ${formatCount(size)} MB)`;
  });
  return `Fetching ${names.join(", ")} into ${paths.root}. What has no size here is about ${SMALL_MEGABYTES} MB or less.`;
}

/** Imports what is needed of one source. `held` names the parts of it that were fetched before. */
export async function importNeeds(
  paths: FeedPaths,
  needs: [Need, ...Need[]],
  held: string[],
  progress: Progress,
): Promise<{ failures: Map<Need, string>; hasChanged: boolean }> {
  const [{ source }] = needs;
  const configured = readSourceSettings(paths).get(source);
  if (!configured?.enabled) {
    return { failures: new Map(needs.map((need) => [need, `${paths.settings} turns it off`])), hasChanged: false };
  }
  const parts = needs.flatMap(({ part }) => part ?? []);
  const request: ImportRequest = { source, addresses: [], allowShrink: false, full: false, now: Date.now(), progress };
  if (source === "osv") request.settings = chooseOsv(parts, held);
  else if (parts.length === needs.length) request.addresses = locateRecords(parts, configured.settings, paths);

  const [outcome] = await importSources(paths, { ...request, attempts: ATTEMPTS });
  if (outcome === undefined) throw new Error(`${source} was not imported`);
  const { missing, added = 0, changed = 0, removed = 0 } = outcome;
  const hasChanged = added + changed + removed > 0;
  if (outcome.ok) return { failures: new Map(), hasChanged };
  // A long list of missing parts is cut short, and then any may be among them.
  const named = missing && missing.parts.length === missing.count ? missing.parts : undefined;
  const failed = needs.filter(({ part }) => !part || !named || named.includes(findEcosystem(part)));
  return { failures: new Map(failed.map((need) => [need, missing?.reason ?? outcome.error])), hasChanged };
}

/** A distribution's releases share their records, so those that other projects need are read with them. */
function chooseOsv(parts: string[], held: string[]) {
  const isRelease = (part: string): boolean => findEcosystem(part) !== part;
  const ecosystems = parts.map(findEcosystem);
  const siblings = held.filter((part) => ecosystems.includes(findEcosystem(part)));
  return {
    ecosystems: parts.filter((part) => !isRelease(part)),
    distributions: [...new Set([...parts, ...siblings])].filter(isRelease),
    // npm has over 200,000 reports, and indexing their text would take longer than all else.
    malware_text: false,
  };
}

function locateRecords(ids: string[], settings: unknown, paths: FeedPaths): string[] {
  const folder = z.object({ records_url: z.string() }).parse(settings).records_url;
  return ids.map((id) => locateRecord(id, isUrl(folder) ? folder : resolve(paths.root, folder)));
}
