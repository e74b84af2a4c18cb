import * as z from "zod";
import { HOUR_MS } from "../../limits.js";
import { MALWARE_PREFIX } from "../../records/ids.js";
import { type Advisory, advisorySchema } from "../../records/schemas.js";
import { formatTime, parseTime } from "../../records/time.js";
import { addressSetting, defineSource, type ImportRun, type InputFiles } from "../source.js";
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

type Run = ImportRun<z.infer<typeof settings>>;

const identified = z.object({ id: z.string() });

function keepText(record: OsvRecord, { settings }: Run): OsvRecord {
  return settings.malware_text || !record.id.startsWith(MALWARE_PREFIX) ? record : { ...record, details: null };
}

function keepReleases(advisory: Advisory, { settings }: Run): Line {
  const affected = advisory.affected.filter((entry) => isKept(entry, settings.distributions));
  const isLeftOut = affected.length === 0 && advisory.affected.length > 0;
  return isLeftOut
    ? { ...advisory, affected, summary: null, references: [], left_out: true }
    : { ...advisory, affected };
}

async function* read(files: InputFiles, run: Run): AsyncIterable<Line> {
  // Files are cut down to the chosen distributions too, but not to the chosen ecosystems.
  rememberChoices(run.state, { ...run.settings, ecosystems: [] });
  for await (const file of files) {
    const isCandidate = file.origin !== "found" || file.baseName.endsWith(".json");
    const values = isCandidate ? [await file.json()].flat() : [];
    const records = values.filter((value) => identified.safeParse(value).success);
    if (records.length === 0) run.passOver(file, "an OSV record");
    for (const value of records) {
      const record = osvRecordSchema.safeParse(value);
      if (record.success) yield keepReleases(advisoryOfOsv(keepText(record.data, run)), run);
      else run.skip(identified.parse(value).id, record.error);
    }
  }
}

const isWanted = (id: string, run: Run): boolean => run.settings.malware || !id.startsWith(MALWARE_PREFIX);

/** The ids that modified_id.csv lists as changed since a time. Undefined if there is no such list to go by. */
async function changedIds(folder: string, since: number, run: Run): Promise<string[] | undefined> {
  for await (const file of run.fetch(`${folder}/modified_id.csv`, { optional: true })) {
    const rows = [...(await file.text()).matchAll(/^(\d{4}-[^,\n]+),(.+)$/gm)];
    const changed = rows.filter(([, time = ""]) => (parseTime(time) ?? since) >= since);
    if (rows.length > 0) return changed.map(([, , id = ""]) => id.trim()).filter((id) => isWanted(id, run));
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

async function* readEcosystem(ecosystem: string, run: Run): AsyncIterable<Line> {
  // Turning on malware or another release must fetch what earlier imports left out, so each choice has its own cursor.
  const choices = [
    ...listReleases(ecosystem, run.settings.distributions),
    ...(run.settings.malware ? ["malware"] : []),
  ];
  const key = [ecosystem, ...choices].join(" with ");
  for (const other of Object.keys(run.state)) {
    if (other !== key && other.split(" with ")[0] === ecosystem) delete run.state[other];
  }
  const isChosen = listEcosystems(run).includes(ecosystem);
  let newest = parseTime(run.state[key] ?? "");
  for await (const advisory of read(filesToRead(ecosystem, newest, run), run)) {
    const modified = parseTime(advisory.modified_at ?? "");
    if (modified !== null) newest = Math.max(newest ?? 0, Math.min(modified, run.now));
    if (isWanted(advisory.id, run)) yield isChosen ? advisory : { ...advisory, update_only: true };
  }
  if (newest !== null) run.state[key] = formatTime(newest);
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

export const osv = defineSource<Run["settings"], Line>({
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
