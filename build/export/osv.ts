import { appendFileSync, createReadStream, existsSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { listFolder, readIfPresent, removeFile, replaceFile, replaceFileFrom, temporaryPath } from "../disk/files.js";
import { groupBy } from "../group.js";
import { listExamples } from "../match/report/wording.js";
import { CURATED_SOURCE } from "../merge/curated/affected.js";
import { formatCount } from "../progress.js";
import { compareText } from "../records/text.js";
import { formatCredits } from "./credits.js";
import { CREDITS_FILE, refuseForeignFolder, refuseToReplace } from "./folder.js";
import { EXPORTER, type ExportedRecord, toAffected, toOsvRecord } from "./osv-record.js";
import { readWhole, type Selection } from "./selection.js";
import { formatZip } from "./zip.js";

// The layout of osv.dev's export, in the subfolder where osv-scanner looks for it.

const [ARCHIVE, CHANGES, ECOSYSTEMS] = ["all.zip", "modified_id.csv", "ecosystems.txt"];
/** It becomes a folder's name. */
const ECOSYSTEM_NAME = /^[a-z](?:[\w .-]{0,62}\w)?$/i;
const NAMED_ADVISORIES = 5;

/** Makes `folder/osv-scanner` the OSV database of a selection. Gives what its user should know of it. */
export async function writeOsvDatabase(selection: Selection<"advisories">, folder: string): Promise<string[]> {
  const root = join(folder, "osv-scanner");
  refuseForeignFolder(folder, () => false);
  refuseForeignFolder(root, (name) => name === ECOSYSTEMS);
  const spool = temporaryPath(root);
  mkdirSync(spool, { recursive: true });
  try {
    const { ecosystems, notes } = await sortByEcosystem(selection, spool);
    for (const name of ecosystems) await refuseForeignEcosystem(join(root, name));
    replaceFile(join(root, CREDITS_FILE), formatCredits(selection));
    for (const name of ecosystems) await writeEcosystem(join(spool, name), join(root, name), selection.generatedAt);
    replaceFile(join(root, ECOSYSTEMS), ecosystems.map((name) => `${name}\n`).join(""));
    for (const name of listFolder(root)) if (!ecosystems.includes(name)) await removeEcosystem(join(root, name));
    return notes;
  } finally {
    removeFile(spool);
  }
}

function listEcosystems({ affected }: ExportedRecord): string[] {
  const names = affected.map((entry) => entry.package.ecosystem.replace(/:.*/s, ""));
  return [...new Set(names)].filter((name) => ECOSYSTEM_NAME.test(name));
}

/**
 * Writes a file of lines for each ecosystem. One that is only named in passing, in others' advisories, gets no archive:
 * a scanner then fails for want of it, where it would have called every package clean.
 */
async function sortByEcosystem(selection: Selection<"advisories">, spool: string) {
  const [covered, curated, incomplete] = [new Set<string>(), new Set<string>(), new Set<string>()];
  let leftOut = 0;
  for await (const advisories of readWhole(selection, (id) => selection.ask({ route: "advisories/{id}", id }))) {
    const lines = advisories.map((advisory) => {
      const record = toOsvRecord(advisory, selection.release.started_at);
      const [names, own] = [
        listEcosystems(record),
        advisory.affected.filter(({ source }) => source === CURATED_SOURCE),
      ];
      if (names.length === 0) leftOut++;
      if (own.length > 0) for (const name of names) curated.add(name);
      else if (names[0] && names.length === 1 && advisory.sources.includes("osv")) covered.add(names[0]);
      if (own.some((entry) => toAffected(entry).length === 0)) incomplete.add(advisory.id);
      return { names, line: `${record.modified},${record.id} ${JSON.stringify(record)}\n` };
    });
    for (const [name, group] of groupBy(lines, ({ names }) => names)) {
      appendFileSync(join(spool, name), group.map(({ line }) => line).join(""));
    }
  }
  const ecosystems = [...new Set([...covered, ...curated])].sort();
  const thin = ecosystems.filter((name) => !covered.has(name));
  const notes = [
    `ecosystems: ${ecosystems.join(", ") || "none"}`,
    leftOut > 0 && `no scanner could match ${formatCount(leftOut)} of the rows, which name no package with versions`,
    incomplete.size > 0 &&
      `warning: a curated product with no purl of an OSV ecosystem, or no versions, is left out of ${listExamples([...incomplete], NAMED_ADVISORIES)}`,
    thin.length > 0 && `warning: a scan of ${thin.join(", ")} finds little but the publisher's own advisories`,
  ];
  return { ecosystems, notes: notes.filter((note) => note !== false) };
}

/** Ours ends in a comment. The list of changes beside it is then ours too. */
async function hasOwnArchive(folder: string): Promise<boolean> {
  const path = join(folder, ARCHIVE);
  if (!existsSync(path)) return false;
  const start = Math.max(0, statSync(path).size - EXPORTER.length);
  return (await text(createReadStream(path, { start }))) === EXPORTER;
}

async function refuseForeignEcosystem(folder: string): Promise<void> {
  if (!(await hasOwnArchive(folder))) refuseForeignFolder(folder, (name) => name === ARCHIVE || name === CHANGES);
}

/**
 * Readers fetch what `modified_id.csv` dates after their last visit. So what changes in a later export is dated by the
 * release, since a record's own date may be older than that visit, or not move when a curator edits it.
 */
async function writeEcosystem(spool: string, folder: string, generatedAt: string): Promise<void> {
  const earlier = readChanges(folder);
  const times = new Map<string, string>();
  async function* writeRecords(): AsyncGenerator<[string, Buffer]> {
    for await (const line of createInterface({ input: createReadStream(spool) })) {
      const bytes = Buffer.from(line);
      const end = bytes.indexOf(" ");
      const [modified = "", id = ""] = bytes.toString("utf8", 0, end).split(",");
      const [path, data] = [join(folder, `${id}.json`), bytes.subarray(end + 1)];
      const held = readIfPresent(path);
      if (held && !isOwnRecord(held)) refuseToReplace(folder, `${id}.json`);
      if (!held?.equals(data)) replaceFile(path, data);
      const known = held?.equals(data) ? earlier.get(id) : undefined;
      const seen = earlier.size === 0 ? modified : (known ?? generatedAt);
      times.set(id, compareText(seen, modified) > 0 ? seen : modified);
      yield [`${id}.json`, data];
    }
  }
  await replaceFileFrom(join(folder, ARCHIVE), formatZip(writeRecords(), EXPORTER));
  const newestFirst = [...times]
    .map(([id, time]) => `${time},${id}\n`)
    .sort()
    .reverse();
  replaceFile(join(folder, CHANGES), newestFirst.join(""));
  sweepRecords(folder, times);
}

function readChanges(folder: string): Map<string, string> {
  const times = new Map<string, string>();
  const rows = readIfPresent(join(folder, CHANGES))?.toString() ?? "";
  for (const [, time = "", id = ""] of rows.matchAll(/^(.+),(.+)$/gm)) times.set(id, time);
  return times;
}

const isOwnRecord = (bytes: Buffer): boolean => bytes.includes(`"exported_by":"${EXPORTER}"`);

function sweepRecords(folder: string, kept: Map<string, string>): void {
  for (const name of listFolder(folder)) {
    const id = /^(.+)\.json$/.exec(name)?.[1];
    const path = join(folder, name);
    if (id === undefined || kept.has(id) || !statSync(path, { throwIfNoEntry: false })?.isFile()) continue;
    const bytes = readIfPresent(path);
    // Under another name, it is somebody's copy.
    if (bytes && isOwnRecord(bytes) && bytes.includes(`"id":"${id}"`)) removeFile(path);
  }
}

async function removeEcosystem(folder: string): Promise<void> {
  if (!(await hasOwnArchive(folder))) return;
  sweepRecords(folder, new Map());
  for (const name of [CHANGES, ARCHIVE]) removeFile(join(folder, name));
  if (listFolder(folder).length === 0) removeFile(folder);
}
