import { cpSync, existsSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { parseDocument } from "yaml";
import { createFile, listFolder, replaceFile } from "../disk/files.js";
import { PACKAGE_ROOT } from "../disk/package-root.js";
import { type FeedPaths, feedPaths } from "../disk/paths.js";
import { ensureKeys, findSigningKey } from "../disk/private-keys.js";
import { readSettings, SETTINGS_FORMAT } from "../disk/settings.js";
import { SealfeedError } from "../errors.js";
import { decodeText } from "../formats/text.js";
import { DEFAULT_PAGE_DEPTH, DEFAULT_VALIDITY_DAYS } from "../limits.js";
import { isMirror } from "../release/read/state.js";
import { sourceSettingsTemplate } from "../sources/source-settings.js";

export interface InitResult {
  folder: string;
  pin: string;
  /** False when the folder had keys already, which are never replaced. */
  new_keys: boolean;
}

const SAMPLE_SETTING = `
# Every answer says that it is from a sample, and no gate passes. Remove this only with the sample's records.
sample: true
`;
const NOT_SAMPLE = ["feed.yaml", "imported"];

/** Makes a feed folder, or completes one. It overwrites no record or key. */
export function initFeed(folder: string, { sample = false, onDemand = false, now = Date.now() } = {}): InitResult {
  const paths = feedPaths(folder);
  if (isMirror(paths)) throw new SealfeedError("refused", `${paths.root} is a mirror; make the feed in another folder`);
  const hadKeys = findSigningKey(paths) !== undefined;
  // With the default name, a feed.yaml of addresses alone can take this one's place.
  const name = (!onDemand && basename(paths.root)) || "sealfeed";
  createIfAbsent(paths.settings, settingsTemplate(name, sample, onDemand));
  createIfAbsent(join(paths.root, ".gitignore"), "/.sealfeed/\n/public/\n/content/imported/.staging/\n");
  const { pin } = ensureKeys(paths, now);
  if (sample) copySample(paths);
  return { folder: paths.root, pin, new_keys: !hadKeys };
}

function createIfAbsent(path: string, text: string): void {
  if (!existsSync(path)) createFile(path, text);
}

/** For a feed.yaml that was there already. Its comments stay. */
function markAsSample({ settings }: FeedPaths): void {
  const document = parseDocument(decodeText(readFileSync(settings), settings));
  document.set("sample", true);
  replaceFile(settings, Buffer.from(document.toString({ lineWidth: 0 })));
}

function copySample(paths: FeedPaths): void {
  if (!readSettings(paths).sample) markAsSample(paths);
  const sample = join(PACKAGE_ROOT, "content");
  if (sample === paths.content) return;
  for (const name of listFolder(sample).filter((entry) => !NOT_SAMPLE.includes(entry))) {
    cpSync(join(sample, name), join(paths.content, name), { recursive: true, force: false });
  }
}

function settingsTemplate(name: string, isSample: boolean, onDemand: boolean): string {
  return `# This feed's settings. A line that is commented out shows a default or an example.
format: ${SETTINGS_FORMAT}

# The name is part of every cursor, so choose it before the first build.
name: ${JSON.stringify(name)}
${isSample ? SAMPLE_SETTING : ""}
# Mirrors refuse a release older than this. Every build renews it, even one with no changes.
# valid_days: ${DEFAULT_VALIDITY_DAYS}

# With false, there is no file for each record, or no snapshot. That fits a small host, and only plain HTTP clients miss them.
${onDemand ? "details: false\nsnapshot: false" : "# details: true\n# snapshot: true"}

# For plain HTTP clients of a static host, pages are signed in advance: this many of each list, and of those named here.
# page_depth: ${DEFAULT_PAGE_DEPTH}
# pages:
#   - name: fortinet
#     list: cves
#     query: vendor=fortinet&severity=HIGH,CRITICAL

${sourceSettingsTemplate().trimEnd()}
`;
}
