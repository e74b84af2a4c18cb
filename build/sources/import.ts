import { SealfeedError } from "../errors.js";
import { formatCount, formatCounted } from "../progress.js";
import { formatTime } from "../records/time.js";
import type { Missing } from "../trust/release.js";
import type { ImportOptions } from "./run.js";
import { describeFailures, Run } from "./run.js";
import { type ImportCounts, stageShards } from "./shards.js";
import type { Source } from "./source.js";
import { isSharpShrink } from "./source.js";
import { Staging } from "./staging.js";
import { FIRST_REVISION, IMPORTED_FORMAT, isOutdated, listShards, readSourceFile, type SourceFile } from "./store.js";

const MAX_NAMED_PARTS = 10;

export interface ImportResult extends ImportCounts {
  /** Malformed records. */
  skipped: number;
  /** Files that are not in the source's format. */
  passed_over: number;
  /** The parts that did not arrive, and why. Those that did are stored. */
  missing?: Missing & { reason: string };
}

/** Updates one source under `content/imported/` in one swap, with the parts that arrived. The caller holds the lock. */
export async function importSource(source: Source, options: ImportOptions): Promise<ImportResult> {
  const { paths, addresses } = options;
  const pulling = addresses.length === 0;
  const refusal = source.refusal?.(options.settings, pulling ? "upstream" : "files");
  if (refusal !== undefined) throw new SealfeedError("refused", refusal);

  const before = readSourceFile(paths.imported, source.name);
  const outdated = isOutdated(before, source);
  if (outdated) options.progress.note(`${source.name}: the importer has changed, so this import is a full one`);
  const staging = new Staging(paths.imported, source.name);
  try {
    options.hosts.allowProbes();
    const run = new Run(source, options, staging, options.full || outdated ? forget(before, source) : before);
    await run.take(pulling ? source.pull(run) : source.read(run.given(addresses), run));
    run.checkRead();
    // A record that is absent may lie in a part that did not arrive.
    if (run.missing.length > 0) run.coverage = "window";
    const { counts, carriedOver } = stageShards(source, run, staging, listShards(paths.imported, source.name));
    if (!options.allowShrink) checkShrink(counts);
    // Files may renew only some of the records. The rest wait for the upstream, unless --full says that these are all.
    const renewsSome = !pulling && !options.full && run.coverage === "window";
    const staysOutdated = before && outdated && renewsSome && carriedOver > 0;
    const revision = staysOutdated ? before.revision : (source.revision ?? FIRST_REVISION);
    const parts = run.missing.slice(0, MAX_NAMED_PARTS).map(({ name }) => name);
    const stillMissing = renewsSome ? before?.missing : undefined;
    const missing = parts.length > 0 ? { count: run.missing.length, parts } : stillMissing;
    // Reading the same files again does not make a source any fresher. Hearing from its upstream does.
    const isNews = pulling || !before || counts.added + counts.changed + counts.removed > 0;
    if (isNews || revision !== before.revision || missing !== before.missing) {
      staging.commit({
        format: IMPORTED_FORMAT,
        name: source.name,
        revision,
        updated_at: isNews && !missing ? formatTime(options.now) : (before?.updated_at ?? null),
        ...(missing && { missing }),
        licence: source.licence,
        credit: source.credit,
        records: counts.records,
        state: run.state,
        validators: run.inputs.validators,
      });
    }
    const result = { ...counts, skipped: run.tally.skips, passed_over: run.tally.passedOver };
    return missing && pulling ? { ...result, missing: { ...missing, reason: describeFailures(run.missing) } } : result;
  } finally {
    staging.close();
  }
}

function forget(before: SourceFile | undefined, { guardState = [] }: Source) {
  const kept = Object.entries(before?.state ?? {}).filter(([key]) => guardState.includes(key));
  return { state: Object.fromEntries(kept), validators: {} };
}

function checkShrink({ records, added, removed }: ImportCounts): void {
  const lost = removed - added;
  const had = records + lost;
  if (isSharpShrink(lost, had) || (records === 0 && had > 0)) {
    const found = `it would shrink from ${formatCounted(had, "record")} to ${formatCount(records)}`;
    throw new SealfeedError("shrink", `${found}, so the input may be incomplete; if it is right, add --allow-shrink`);
  }
}
