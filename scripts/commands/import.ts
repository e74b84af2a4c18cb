import type { Command } from "commander";
import type { ImportOutcome } from "../../build/feed/import.js";
import { formatCount } from "../../build/progress.js";
import { listMissing } from "../../build/trust/freshness.js";
import { findFeed, stampTime } from "../terminal/options.js";
import { note, print, printJson, terminalProgress } from "../terminal/output.js";
import { formatTable } from "../terminal/tables.js";

const HELP = `
Sources:
  vulnerabilities  cve, nvd, kev, epss, exploitdb, metasploit, nuclei
  advisories       osv, csaf
  end of life      endoflife
  leaks and gangs  ransomlook, ransomwatch, ransomware-live, misp, gang-cves
  breach notices   hibp, sec, kvkk
  news             news

Examples:
  sealfeed import                          every source that content/feed.yaml enables
  sealfeed import kev                      one source, from its upstream
  sealfeed import cve cvelistV5-main.zip   from files, folders, archives or URLs

A source that fails keeps its earlier data and the parts that arrived, and the exit status is 1. Run
\`sealfeed build\` afterwards either way; the next import goes on from there.`;

interface Options {
  allowShrink?: boolean;
  full?: boolean;
  json?: boolean;
}

export function register(program: Command): void {
  program
    .command("import")
    .description("update content/imported/ from one source, or from all the enabled ones")
    .argument("[source]", "the source's name")
    .argument("[inputs...]", "files, folders, archives or URLs to read instead of the upstream")
    .option("--allow-shrink", "accept that a source loses over 10% of its records")
    .option("--full", "read the upstream from the start, not only what changed")
    .option("--json", "print the results as JSON")
    .addHelpText("after", HELP)
    .action(async (source: string | undefined, addresses: string[], options: Options, command: Command) => {
      const { importSources } = await import("../../build/feed/import.js");
      const { allowShrink = false, full = false } = options;
      const request = { source, addresses, allowShrink, full, now: stampTime(), progress: terminalProgress() };
      const outcomes = await importSources(findFeed(command), request);
      if (options.json) printJson({ sources: outcomes });
      else print(formatTable([["source", "result", ...COUNTS], ...outcomes.map(makeRow)]));
      for (const outcome of outcomes) reportProblem(outcome);
      if (source === undefined || outcomes.some(({ missing }) => missing)) {
        note(summarise(outcomes, command.optsWithGlobals<{ folder?: string }>().folder));
      }
      if (outcomes.some(({ ok }) => !ok)) process.exitCode = 1;
    });
}

const COUNTS = ["records", "added", "changed", "removed", "skipped"] as const;

function makeRow(outcome: ImportOutcome): string[] {
  if (!outcome.ok && !outcome.missing) return [outcome.source, "failed"];
  return [
    outcome.source,
    outcome.missing ? "partial" : "ok",
    ...COUNTS.map((count) => formatCount(outcome[count] ?? 0)),
  ];
}

function reportProblem(outcome: ImportOutcome): void {
  const { source, ok, missing } = outcome;
  if (missing)
    note(`${ok ? "warning" : "sealfeed"}: ${source} is stored without ${listMissing(missing)}: ${missing.reason}`);
  else if (!outcome.ok) note(`sealfeed: ${source} failed, and its data is unchanged: ${outcome.error}`);
}

/** What was taken, what was not, and what to run next. */
function summarise(outcomes: ImportOutcome[], folder: string | undefined): string {
  const names = (list: ImportOutcome[]): string => list.map(({ source }) => source).join(", ");
  const whole = outcomes.filter(({ ok, missing }) => ok && !missing);
  const partial = outcomes.flatMap(({ source, missing }) =>
    missing ? `${source} (without ${listMissing(missing)})` : [],
  );
  const failed = outcomes.filter(({ ok, missing }) => !ok && !missing);
  const lacking = outcomes.filter((outcome) => !whole.includes(outcome));

  const program = folder === undefined || folder === "." ? "sealfeed" : `sealfeed -C ${quoteArgument(folder)}`;
  const again = `\`${program} import${lacking.length === 1 ? ` ${names(lacking)}` : ""}\``;
  const build = `\`${program} build\``;
  let next = `${build} to release what is here, and ${again} later for the rest`;
  if (lacking.length === 0) next = build;
  if (failed.length === outcomes.length) next = `${again}, once the causes above are mended or have passed`;
  const rows = [
    ["Taken:", names(whole)],
    ["Partly taken:", partial.join("; ")],
    ["Not taken:", names(failed)],
    ["Next:", next],
  ];
  return `\n${formatTable(rows.filter(([, value]) => value))}`;
}

function quoteArgument(text: string): string {
  return /^[\w./:@+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
