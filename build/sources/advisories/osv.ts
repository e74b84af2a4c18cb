import * as z from "zod";
import { HOUR_MS } from "../../limits.js";
import { MALWARE_PREFIX } from "../../records/ids.js";
import { type Advisory, advisorySchema } from "../../records/schemas.js";
import { formatTime, parseTime } from "../../records/time.js";
import { readBatch } from "../batches.js";
import {
  addressSetting,
  defineSource,
  type FileBatch,
  type FileReport,
  type FileSummary,
  type ImportRun,
  type InputFiles,
  type ReadEvent,
  type WholeFile,
} from "../source.js";
import { advisoryShard, newerAdvisory } from "./advisory.js";
import { choicesSchema, FOLLOWED, rememberChoices } from "./osv-choices.js";
import { findEcosystem, isKept, listReleases } from "./osv-distributions.js";
import { advisoryOfOsv, type OsvRecord, osvRecordSchema } from "./osv-record.js";

/** Beyond this many changes, one archive is cheaper than a request for each. */
const MAX_SINGLE_FETCHES = 300;
/** A record can reach the export some time after its modified date. */
const OVERLAP_MS = 6 * HOUR_MS;

/** A withdrawal often strips a record of its packages, and the export then moves it to this folder. */
const NO_ECOSYSTEM = "[EMPTY]";

/**
 * The marks are never stored. `update_only`: the record may be of any ecosystem, so counts only if we hold its id.
 * `left_out`: it is about no release that the settings keep.
 */
const lineSchema = advisorySchema.extend({
  update_only: z.literal(true).optional(),
  left_out: z.literal(true).optional(),
});
type Line = z.infer<typeof lineSchema>;

const settings = z.strictObject({
  url: addressSetting(
    "https://storage.googleapis.com/osv-vulnerabilities",
    "The export, with a folder for each ecosystem",
  ),
  ...choicesSchema.shape,
  malware: z.boolean().default(true).describe("Download the reports of malicious packages too"),
  malware_text: z
    .boolean()
    .default(true)
    .describe("Keep each such report's text, which is mostly stock words. After a change, import with --full"),
});

type Settings = z.infer<typeof settings>;
type Run = ImportRun<Settings>;

/** What a thread needs to know of an import. */
interface Choices {
  settings: Settings;
  takesMalware: boolean;
  updatesOnly: boolean;
}

const identified = z.object({ id: z.string() });

function keepText(record: OsvRecord, settings: Settings): OsvRecord {
  return settings.malware_text || !record.id.startsWith(MALWARE_PREFIX) ? record : { ...record, details: null };
}

function keepReleases(advisory: Advisory, settings: Settings): Line {
  const affected = advisory.affected.filter((entry) => isKept(entry, settings.distributions));
  const isLeftOut = affected.length === 0 && advisory.affected.length > 0;
  return isLeftOut
    ? { ...advisory, affected, summary: null, references: [], left_out: true }
    : { ...advisory, affected };
}

const isCandidate = (file: FileSummary): boolean => file.origin !== "found" || file.baseName.endsWith(".json");
const isWanted = (id: string, takesMalware: boolean): boolean => takesMalware || !id.startsWith(MALWARE_PREFIX);

async function readFile(file: WholeFile, report: FileReport, settings: Settings): Promise<Line[]> {
  const values = isCandidate(file) ? [await file.json()].flat() : [];
  const records = values.filter((value) => identified.safeParse(value).success);
  if (records.length === 0) report.passOver(file, "an OSV record");
  return records.flatMap((value) => {
    const record = osvRecordSchema.safeParse(value);
    if (record.success) return keepReleases(advisoryOfOsv(keepText(record.data, settings)), settings);
    report.skip(identified.parse(value).id, record.error);
    return [];
  });
}

export async function readOsvBatch({ files, options }: FileBatch<Choices>): Promise<ReadEvent[]> {
  let time = Number.NEGATIVE_INFINITY;
  const events = await readBatch(files, osv, async (file, report) => {
    const lines = await readFile(file, report, options.settings);
    for (const { modified_at } of lines) if (modified_at !== null) time = Math.max(time, Date.parse(modified_at));
    const wanted = lines.filter(({ id }) => isWanted(id, options.takesMalware));
    return options.updatesOnly ? wanted.map((line) => ({ ...line, update_only: true })) : wanted;
  });
  return [{ kind: "modified", time }, ...events];
}

/** Gives the latest time at which a record was modified. */
function readFiles(files: InputFiles, run: Run, choices: Omit<Choices, "settings">): Promise<number> {
  // Files are cut down to the chosen distributions too, but not to the chosen ecosystems.
  rememberChoices(run.state, { ...run.settings, ecosystems: [] });
  const options = { ...choices, settings: run.settings };
  return run.readInBatches(files, {
    moduleUrl: import.meta.url,
    run: readOsvBatch,
    options,
    needsContent: isCandidate,
  });
}

async function read(files: InputFiles, run: Run): Promise<void> {
  await readFiles(files, run, { takesMalware: true, updatesOnly: false });
}

/** The ids that modified_id.csv lists as changed since a time. Undefined if there is no such list to go by. */
async function changedIds(folder: string, since: number, run: Run): Promise<string[] | undefined> {
  for await (const file of run.fetch(`${folder}/modified_id.csv`, { optional: true })) {
    const rows = [...(await file.text()).matchAll(/^(\d{4}-[^,\n]+),(.+)$/gm)];
    const changed = rows.filter(([, time = ""]) => (parseTime(time) ?? since) >= since);
    if (rows.length > 0)
      return changed.map(([, , id = ""]) => id.trim()).filter((id) => isWanted(id, run.settings.malware));
  }
  return undefined;
}

async function* filesToRead(ecosystem: string, newest: number | null, run: Run): InputFiles {
  const folder = `${run.settings.url.replace(/\/$/, "")}/${ecosystem}`;
  const ids = newest === null ? undefined : await changedIds(folder, newest - OVERLAP_MS, run);
  if (ids === undefined || ids.length > MAX_SINGLE_FETCHES) {
    // A private copy of the export may hold only the ecosystems that its site uses.
    yield* run.fetch(`${folder}/all.zip`, { optional: ecosystem === NO_ECOSYSTEM });
  } else for (const id of ids) yield* run.fetch(`${folder}/${encodeURIComponent(id)}.json`, { optional: true });
}

const listEcosystems = ({ settings }: Run): string[] => [
  ...new Set([...settings.ecosystems, ...settings.distributions.map(findEcosystem)]),
];

async function readEcosystem(ecosystem: string, run: Run): Promise<void> {
  // Turning on malware or another release must fetch what earlier imports left out, so each choice has its own cursor.
  const choices = [
    ...listReleases(ecosystem, run.settings.distributions),
    ...(run.settings.malware ? ["malware"] : []),
  ];
  const key = [ecosystem, ...choices].join(" with ");
  for (const other of Object.keys(run.state)) {
    if (other !== key && other.split(" with ")[0] === ecosystem) delete run.state[other];
  }
  const updatesOnly = !listEcosystems(run).includes(ecosystem);
  const since = parseTime(run.state[key] ?? "");
  const files = filesToRead(ecosystem, since, run);
  const modified = await readFiles(files, run, { takesMalware: run.settings.malware, updatesOnly });
  const newest = Math.max(since ?? Number.NEGATIVE_INFINITY, Math.min(modified, run.now));
  if (Number.isFinite(newest)) run.state[key] = formatTime(newest);
}

async function pull(run: Run): Promise<void> {
  const take = (ecosystem: string): Promise<boolean> => run.part(ecosystem, () => readEcosystem(ecosystem, run));
  rememberChoices(run.state, run.settings);
  const ecosystems = listEcosystems(run);
  const frozen = ecosystems.find((ecosystem) => ecosystem.includes(":"));
  if (frozen)
    run.progress.warn(`osv: osv.dev no longer updates ${frozen}; name releases under sources.osv.distributions`);
  let hasAny = false;
  for (const ecosystem of ecosystems) if (await take(ecosystem)) hasAny = true;
  // This folder may be absent, so alone it would let a wrong address pass for a partial import.
  if (hasAny && !ecosystems.includes(NO_ECOSYSTEM)) await take(NO_ECOSYSTEM);
}

function combine(earlier: Line, later: Line): Line {
  const newer = newerAdvisory(earlier, later);
  return { ...newer, update_only: earlier.update_only && later.update_only };
}

export const osv = defineSource<Settings, Line>({
  name: "osv",
  description: "advisories for open-source packages",
  licence: "CC-BY-4.0 (GitHub, PyPA, Go), CC0-1.0 (RustSec), Apache-2.0 (OpenSSF); other databases have their own",
  credit:
    "OSV (osv.dev), from the GitHub Advisory Database, the Python Packaging Advisory Database, " +
    "the Go Vulnerability Database, RustSec and the OpenSSF; each advisory names its publisher",
  refresh: "hourly",
  enabledByDefault: true,
  // A withdrawn record stays in the export, if in another folder, and says so.
  coverage: "window",
  revision: 6,
  guardState: [FOLLOWED],
  settings,
  line: lineSchema,
  read,
  pull,
  shard: advisoryShard,
  combine,
  reconcile(lines) {
    for (const [id, line] of lines) if (line.update_only || line.left_out) lines.delete(id);
  },
});
