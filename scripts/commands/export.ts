import { Argument, type Command, Option } from "commander";
import { SealfeedError } from "../../build/errors.js";
import type { ExportFormat } from "../../build/export/export.js";
import { formatCounted } from "../../build/progress.js";
import type { ListName } from "../../build/trust/release.js";
import { note, printAll } from "../terminal/output.js";
import { addSourceOptions, readSource, rethrowAsUsage } from "../terminal/source-options.js";

const LISTS: ListName[] = ["cves", "advisories", "news", "incidents", "breaches", "gangs", "products", "lifecycles"];

interface Options {
  format: ExportFormat;
  whole?: boolean;
  out?: string;
}

const EXAMPLES = `
Examples:
  sealfeed export cves kev=true --format csv > exploited.csv
  sealfeed export cves 'q=vendor:fortinet cvss>=9' --format stix --out fortinet.json
  sealfeed export incidents country=TR since=30d --format misp --out misp-feed
  sealfeed export advisories --format osv --out osv-database`;

export function register(program: Command): void {
  const command = program
    .command("export")
    .description("write every row of a list as CSV, NDJSON, STIX 2.1, a MISP feed or an OSV database")
    .addArgument(new Argument("<list>", "what to export").choices(LISTS))
    .argument("[name=value...]", "the list's API parameters, such as kev=true")
    .addOption(
      new Option("--format <format>", "what to write").choices(["csv", "ndjson", "stix", "misp", "osv"]).default("csv"),
    )
    .addOption(
      new Option("--whole", "write whole records as NDJSON, in place of the list's rows").implies({ format: "ndjson" }),
    )
    .option("--out <path>", "the file to write, or for misp and osv the folder (default: standard output)");
  addSourceOptions(command)
    .addHelpText("after", EXAMPLES)
    .action((list: ListName, pairs: string[], options: Options) =>
      run(list, pairs, options, command).catch(rethrowAsUsage),
    );
}

function chooseFormat({ format, whole }: Options): ExportFormat {
  if (!whole) return format;
  if (format === "ndjson") return "whole";
  throw new SealfeedError("usage", `--whole is for NDJSON; leave out --format ${format}`);
}

async function run(list: ListName, pairs: string[], options: Options, command: Command): Promise<void> {
  const [format, out] = [chooseFormat(options), options.out];
  const { openFeed } = await import("../../build/feed/open.js");
  const { askOneRelease } = await import("../../build/feed/reader.js");
  const { releaseWarnings } = await import("../../build/trust/freshness.js");
  const { findCredited, formatCredit } = await import("../../build/release/credits.js");
  const { formatExport, writeExport } = await import("../../build/export/export.js");
  const { readPairs } = await import("../terminal/list-parameters.js");
  const { hintNotes } = await import("../terminal/search-report.js");

  const parameters = readPairs(pairs);
  const feed = await openFeed({ ...readSource(command), stay: true });
  const [ask, { generatedAt }] = [askOneRelease(feed), feed.current];
  try {
    // Asked first, so that a bad parameter is refused before anything is written.
    const first = await ask({ route: list, parameters });
    const selection = { ask, release: await ask({ route: "release" }), generatedAt, list, parameters };
    if (out !== undefined) for (const line of await writeExport(selection, format, out)) note(line);
    else if (format === "misp" || format === "osv")
      throw new SealfeedError("usage", `--format ${format} writes a folder; name it with --out`);
    else if (!(await printAll(formatExport(selection, format)))) return;
    else if (format !== "stix") {
      for (const source of findCredited(selection.release, list)) note(`credit: ${formatCredit(source)}`);
    }

    note(`exported ${formatCounted(first.total, "row")} of ${list}${out === undefined ? "" : ` to ${out}`}`);
    for (const line of hintNotes(first)) note(line);
    if (parameters.page ?? parameters.limit) note("an export has every page, whatever page and limit say");
    for (const warning of releaseWarnings(feed.current, Date.now())) note(`warning: ${warning}`);
  } finally {
    feed.close();
  }
}
