import { type Command, InvalidArgumentError, Option } from "commander";
import { SealfeedError } from "../../build/errors.js";
import type { GroupedReport } from "../../build/feed/match.js";
import { describeSheet } from "../../build/match/inventory/notes.js";
import { describeUnchecked } from "../../build/match/unchecked.js";
import { formatCount, formatCounted } from "../../build/progress.js";
import { failsGate, parseThreshold } from "../terminal/match-gate.js";
import { print, printAll, printJson, terminalProgress } from "../terminal/output.js";
import { addFetchingOptions, readSource } from "../terminal/source-options.js";

const EXIT_FINDINGS = 3;
const MAX_UNCHECKED_WARNINGS = 10;

/** Each is loaded when it is asked for. */
const FORMATS = {
  table: async () => (await import("../terminal/match-report.js")).formatReport,
  json: async () => (await import("../../build/match/report/data.js")).formatReportJson,
  csv: async () => (await import("../../build/match/report/data.js")).formatReportCsv,
  "plan-csv": async () => (await import("../../build/match/report/plan-csv.js")).formatPlanCsv,
  sarif: async () => (await import("../terminal/match-report-sarif.js")).formatReportSarif,
  html: async () => (await import("../../build/match/report/html.js")).formatReportHtml,
};

interface Options {
  format: keyof typeof FORMATS;
  failOn?: string[];
  strict?: boolean;
  allowUnchecked?: boolean;
  exclude?: string[];
  since?: string;
  all?: boolean;
  explain?: string;
  quick?: boolean;
  vex?: string[];
  ignore?: string;
  baseline?: string;
  omit?: "dev";
  onlyFixed?: boolean;
  aliases?: string;
  column?: Record<string, string>;
  encoding?: string;
  distro?: string;
}

const EXAMPLES = `
A sheet (CSV or .xlsx) needs a header row with vendor, product and version, or with purl or cpe; name is optional.

Examples:
  sealfeed match . --fetch
  sealfeed match inventory.csv
  sealfeed match bom.json --fail-on critical,kev --ignore accepted.yaml
  sealfeed match . --fail-on high --omit dev --baseline known.json
  sealfeed match inventory.csv --explain CVE-2024-21762
  sealfeed match inventory.csv --format html > plan.html
  sealfeed match inventory.csv --since 7d --format csv > this-week.csv`;

const addPath = (path: string, earlier: string[] = []): string[] => [...earlier, path];

/** A second file would silently take the place of the first. */
function onlyPath(path: string, earlier: string | undefined): string {
  if (earlier !== undefined) throw new InvalidArgumentError("Give it once, and join the files.");
  return path;
}

function onlyId(id: string, earlier: string | undefined): string {
  if (earlier !== undefined || id.trim() === "" || id.includes(",")) throw new InvalidArgumentError("Give one id.");
  return id;
}

function addColumn(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, meaning, heading] = /^\s*(\w+)\s*=\s*(\S.*)$/s.exec(text) ?? [];
  if (!meaning || !heading) throw new InvalidArgumentError('Write it as product="Software / OS".');
  if (Object.hasOwn(earlier, meaning.toLowerCase())) throw new InvalidArgumentError(`Name ${meaning} only once.`);
  return { ...earlier, [meaning.toLowerCase()]: heading };
}

function parseEncoding(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new InvalidArgumentError("Give one such as windows-1252 or utf-16le.");
  }
}

export function register(program: Command): void {
  const command = program
    .command("match")
    .description("find the vulnerabilities that affect an inventory, and the upgrades that close them")
    .argument(
      "<file|folder...>",
      "sheets, lock files, package lists, SBOMs, or folders to search; - for standard input",
    )
    .option(
      "--column <meaning=heading>",
      'name a sheet\'s column, such as product="Software / OS"; repeatable',
      addColumn,
    )
    .option("--exclude <glob>", "leave these paths out of the search of a folder; repeatable", addPath)
    .option("--encoding <name>", "of files that are not UTF-8, such as windows-1254", parseEncoding)
    .option("--distro <release>", "of package lists, such as debian-12 (default: the os-release beside the file)")
    .addOption(new Option("--format <format>", "how to report").choices(Object.keys(FORMATS)).default("table"))
    .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }))
    .option("--all", "list every finding and item, instead of summing up the rest")
    .option("--explain <id>", "in place of the report, tell why one flaw does or does not affect each item", onlyId)
    .option("--since <cursor|age>", "only findings whose records changed after a cursor, a date or an age such as 7d")
    .option(
      "--fail-on <level>",
      "exit 3 if affected at critical, high, medium, low, kev or any; for an item past its end of life (eol); or for an unrecognised product; malware is at every level",
      parseThreshold,
    )
    .option("--strict", "with --fail-on, also exit 3 for unknown verdicts and unrated findings")
    .option("--allow-unchecked", "with --fail-on, do not exit 3 for input that could not be checked")
    .option("--baseline <report>", "findings that this earlier JSON report had trip no gate", onlyPath)
    .addOption(
      new Option("--omit <kind>", "leave out what only development needs, unless it is malware").choices(["dev"]),
    )
    .option("--only-fixed", "set aside the findings that have no fix")
    .option("--vex <file>", "set aside what an OpenVEX or CycloneDX document clears; repeatable", addPath)
    .option(
      "--ignore <file>",
      "set aside accepted risks: a YAML list of id or item or both, reason, and optionally until",
      onlyPath,
    )
    .option("--aliases <file>", "local names for vendors and products, as in content/aliases.yaml", onlyPath);
  addFetchingOptions(command)
    .option("--quick", "with --from, fetch only what is needed, which shows the host roughly what you run")
    .addHelpText("after", EXAMPLES)
    .action(run);
}

async function run(paths: string[], options: Options, command: Command): Promise<void> {
  const { format, failOn, strict = false, allowUnchecked = false, since, all = false, vex, ignore, aliases } = options;
  if (strict && !failOn) throw new SealfeedError("usage", "--strict needs --fail-on, such as --fail-on high");
  if (options.explain && format !== "table" && format !== "json") {
    throw new SealfeedError("usage", `--explain is written as a table or JSON, and not as ${format}`);
  }
  const { readInventoryFiles } = await import("../../build/match/inventory/file.js");
  const { matchInGroups } = await import("../../build/feed/match.js");

  const source = readSource(command);
  const progress = terminalProgress();
  const inventories = await readInventoryFiles(paths, {
    columns: options.column,
    encoding: options.encoding,
    distro: options.distro,
    exclude: options.exclude,
  });
  const report = await matchInGroups(
    inventories.flatMap(({ items }) => items),
    {
      ...source,
      quick: options.quick,
      explain: options.explain,
      since,
      vex,
      ignore,
      aliases,
      baseline: options.baseline,
      omit: options.omit,
      onlyFixed: options.onlyFixed,
      failOn,
      progress,
    },
  );
  const files = inventories.map(({ name }) => name);
  const settings = { all, since, now: Date.now(), files, warn: progress.warn };
  const { explanation, unchecked, warnings, release } = report;
  if (explanation === undefined) await printAll((await FORMATS[format]())(report, settings));
  else if (format === "json") printJson({ explanation, unchecked, warnings, release });
  else print((await import("../../build/match/report/explanation.js")).formatExplanation(report, explanation, all));

  // CSV has no place for them.
  if (format.endsWith("csv")) for (const sheet of report.sheets) progress.note(describeSheet(sheet));
  if (format === "plan-csv") for (const warning of warnOfUnplanned(report)) progress.warn(warning);
  for (const warning of listWarnings(report, options)) progress.warn(warning);
  if (failOn && failsGate(report, { levels: failOn, strict, allowUnchecked })) process.exitCode = EXIT_FINDINGS;
}

function warnOfUnplanned({ unrecognised }: GroupedReport): string[] {
  const count = unrecognised.filter(({ kind }) => kind === "name").length;
  return count === 0
    ? []
    : [`the plan says nothing of ${formatCounted(count, "unrecognised item")}; the table lists them`];
}

function listWarnings({ unchecked, warnings, release, sources }: GroupedReport, { failOn }: Options): string[] {
  // The release's own warnings tell of a sample.
  const gaps = unchecked.filter(({ code }) => code !== "sample");
  const more = gaps.length - MAX_UNCHECKED_WARNINGS;
  const isCuratedKev =
    failOn?.includes("kev") && !sources.includes("kev") && !gaps.some(({ code }) => code === "no_gate_data");
  return [
    ...gaps.slice(0, MAX_UNCHECKED_WARNINGS).map((entry) => `unchecked: ${describeUnchecked(entry)}`),
    ...(more > 0 ? [`unchecked: ${formatCount(more)} more, which the report lists`] : []),
    ...warnings,
    ...release.warnings,
    ...(isCuratedKev ? ["this release has no kev source, so --fail-on kev sees only what its curator has marked"] : []),
  ];
}
