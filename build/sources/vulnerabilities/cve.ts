import * as z from "zod";
import { describeError, hasCode } from "../../errors.js";
import { optionalList } from "../../formats/shapes.js";
import { HOUR_MS } from "../../limits.js";
import { formatCounted } from "../../progress.js";
import { cveShard, normaliseCveId } from "../../records/ids.js";
import { cveIdSchema } from "../../records/schemas.js";
import { sortedSet } from "../../records/text.js";
import { formatTime } from "../../records/time.js";
import { readBatch } from "../batches.js";
import type { FileBatch, ReadEvent } from "../source.js";
import {
  addressSetting,
  defineSource,
  type FileReport,
  type FileSummary,
  type ImportRun,
  type InputFiles,
  parseReply,
  type WholeFile,
} from "../source.js";
import { cveRecordSchema, makeCveLine } from "./cve-record.js";
import { upstreamTime } from "./fields.js";
import { type CveLine, cveLineSchema, newerLine } from "./lines.js";

/** With more changes than this, one archive is quicker than a request for each, at the pace that GitHub allows. */
const MAX_SINGLE_RECORDS = 500;
/** GitHub's caches may have served the last import something a little older than its log. */
const OVERLAP_MS = HOUR_MS;

const settings = z.strictObject({
  url: addressSetting(
    "https://github.com/CVEProject/cvelistV5/archive/refs/heads/main.tar.gz",
    "An archive of every record, for the first import and after a gap of over 30 days",
  ),
  records_url: addressSetting(
    "https://raw.githubusercontent.com/CVEProject/cvelistV5/main/cves",
    "The folder that holds deltaLog.json and the single records",
  ),
});

type Run = ImportRun<z.infer<typeof settings>>;

const changes = optionalList(z.object({ cveId: cveIdSchema }));
const deltaLogSchema = z.array(z.object({ fetchTime: upstreamTime, new: changes, updated: changes }));
type DeltaLog = z.infer<typeof deltaLogSchema>;

// The kernel's CNA spells the key `cveID`.
const metadataSchema = z.object({
  cveMetadata: z.object({ cveId: z.string().optional(), cveID: z.string().optional(), state: z.unknown().optional() }),
});

export const cve = defineSource({
  name: "cve",
  description: "The CVE List, with CISA's enrichment",
  licence: "CVE Terms of Use (https://www.cve.org/Legal/TermsOfUse)",
  credit: "CVE® List, copyright The MITRE Corporation. Reproduced under the CVE Terms of Use, and reshaped.",
  refresh: "every few minutes",
  enabledByDefault: true,
  coverage: "window",
  revision: 3,
  settings,
  line: cveLineSchema,
  shard: cveShard,
  combine: newerLine,
  read,
  pull,
});

async function read(files: InputFiles, run: Run): Promise<void> {
  const needsContent = (file: FileSummary): boolean => !isDeltaList(file) && mayHoldRecords(file);
  await run.readInBatches(files, { moduleUrl: import.meta.url, run: readCveBatch, options: null, needsContent });
}

export function readCveBatch({ files }: FileBatch<null>): Promise<ReadEvent[]> {
  return readBatch(files, cve, async (file, report) => {
    if (!isDeltaList(file)) return readFile(file, report);
    if (file.origin !== "found") report.progress.warn(`cve: ${file.name} lists changed ids, and holds no records`);
    return [];
  });
}

function isDeltaList({ head }: FileSummary): boolean {
  return head.includes('"numberOfChanges"');
}

function mayHoldRecords(file: FileSummary): boolean {
  return /^\s*[[{]/.test(file.head) || idInName(file) !== null;
}

function idInName({ baseName }: FileSummary): string | null {
  return baseName.endsWith(".json") ? normaliseCveId(baseName.slice(0, -".json".length)) : null;
}

async function readFile(file: WholeFile, report: FileReport): Promise<CveLine[]> {
  const namedId = idInName(file);
  let json: unknown;
  try {
    json = mayHoldRecords(file) ? await file.json() : undefined;
  } catch (error) {
    // One broken file is one malformed record. Damage to the archive around it still fails the import.
    if (!hasCode(error, "invalid_input") || (namedId === null && file.origin !== "found")) throw error;
  }
  const records = [json].flat().filter((record) => metadataSchema.safeParse(record).success);
  if (records.length > 0) return records.flatMap((record) => readRecord(record, namedId ?? file.name, report));
  if (namedId !== null) report.skip(namedId, `${file.name} is cut short, or is not a record in CVE JSON 5`);
  else report.passOver(file, "a record in CVE JSON 5");
  return [];
}

function readRecord(record: unknown, fallbackName: string, report: FileReport): CveLine[] {
  const { cveId, cveID, state } = metadataSchema.parse(record).cveMetadata;
  if (state === "RESERVED") return [];
  const id = normaliseCveId(cveId ?? cveID ?? "");
  const result = cveRecordSchema.safeParse(record);
  if (id !== null && result.success) return [makeCveLine(id, result.data)];
  report.skip(id ?? fallbackName, result.error ?? "cveMetadata.cveId: this is not a CVE id");
  return [];
}

/** Takes the whole archive once, and from then on the records that the delta log names. */
async function pull(run: Run): Promise<void> {
  const folder = run.settings.records_url.replace(/\/+$/, "");
  // The log is read first, so that nothing can change unseen between it and the archive.
  const log = await fetchLog(`${folder}/deltaLog.json`, run);
  const changed = changedSince(log, run.state.log_time);
  // What the last import did not get comes first, so that a host that allows only a few requests still gives it.
  const ids = changed && [...new Set([...(run.state.pending?.split(" ") ?? []), ...changed])];
  delete run.state.pending;
  if (ids === null || ids.length > MAX_SINGLE_RECORDS) await read(run.fetch(run.settings.url), run);
  else await pullRecords(ids, folder, run);
  const newest = sortedSet(log.flatMap(({ fetchTime }) => fetchTime ?? [])).at(-1);
  if (newest !== undefined) run.state.log_time = newest;
}

/** A first import needs only the archive, which comes from another host, so it goes on if the log's host refuses. */
async function fetchLog(url: string, run: Run): Promise<DeltaLog> {
  try {
    return parseReply(deltaLogSchema, (await run.fetchJson(url, { optional: true })) ?? [], url);
  } catch (error) {
    if (run.state.log_time !== undefined || !hasCode(error, "rate_limited", "download_failed")) throw error;
    run.progress.note(`cve: going on without the delta log: ${describeError(error)}`);
    return [{ fetchTime: formatTime(run.now), new: [], updated: [] }];
  }
}

async function pullRecords(ids: string[], folder: string, run: Run): Promise<void> {
  run.progress.note(`cve: ${formatCounted(ids.length, "record")} to fetch by the delta log`);
  const pending: string[] = [];
  for (const id of ids) if (!(await run.part(id, () => pullRecord(id, folder, run)))) pending.push(id);
  if (pending.length > 0) run.state.pending = pending.join(" ");
}

/** Null if the log does not reach back that far. */
function changedSince(log: DeltaLog, time: string | undefined): string[] | null {
  if (time === undefined || !log.some(({ fetchTime }) => fetchTime !== null && fetchTime <= time)) return null;
  const since = formatTime(Date.parse(time) - OVERLAP_MS);
  const runs = log.filter(({ fetchTime }) => fetchTime === null || fetchTime > since);
  return sortedSet(runs.flatMap((entry) => [...entry.new, ...entry.updated].map(({ cveId }) => cveId)));
}

/** The address of one record, below `records_url`. */
export function locateRecord(id: string, folder: string): string {
  const [, year, number] = id.split("-");
  return `${folder.replace(/\/+$/, "")}/${year}/${Math.floor(Number(number) / 1000)}xxx/${id}.json`;
}

async function* pullRecord(id: string, folder: string, run: Run): AsyncGenerator<CveLine> {
  const address = locateRecord(id, folder);
  for await (const file of run.fetch(address, { optional: true })) return yield* await readFile(file, run);
  run.skip(id, "the delta log names it, but it is not there");
}
