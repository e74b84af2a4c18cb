import { Argument, type Command } from "commander";
import { GROUPINGS } from "../../build/index/documents.js";
import { formatCount, formatCounted } from "../../build/progress.js";
import { type CountedList, STATS_PARAMETERS } from "../../build/replies/parameters.js";
import { LIST_TYPES, type Stats } from "../../build/replies/schemas.js";
import { readPairs } from "../terminal/list-parameters.js";
import { note, print, printJson, terminalProgress } from "../terminal/output.js";
import { addSourceOptions, readSource, rethrowAsUsage } from "../terminal/source-options.js";
import { formatTable } from "../terminal/tables.js";

interface Options {
  by: string;
  limit?: string;
  json?: boolean;
}

const FIELDS = Object.entries(LIST_TYPES).flatMap(([list, type]) =>
  Object.entries(GROUPINGS).flatMap(([counted, fields]) => (counted === type ? [["", list, fields.join(", ")]] : [])),
);

const HELP = `
Fields:
${formatTable(FIELDS)}

Examples:
  sealfeed stats cves --by vendor kev=true
  sealfeed stats incidents --by gang country=TR since=90d`;

export function register(program: Command): void {
  const command = program
    .command("stats")
    .description("count a list's records by month, vendor, gang or another field")
    .addArgument(new Argument("<list>", "what to count").choices(Object.keys(STATS_PARAMETERS)))
    .argument("[name=value...]", "the list's API parameters, such as kev=true or since=7d")
    .requiredOption("--by <field>", "what to count by")
    .option("--limit <n>", "how many groups to show (default: 50, or all periods)")
    .option("--json", "print JSON");
  addSourceOptions(command)
    .addHelpText("after", HELP)
    .action((list: CountedList, pairs: string[], options: Options) =>
      run(list, pairs, options, command).catch(rethrowAsUsage),
    );
}

async function run(list: CountedList, pairs: string[], { by, limit, json }: Options, command: Command): Promise<void> {
  const { withFeed } = await import("../../build/feed/open.js");
  const { askRelease } = await import("../../build/replies/routes.js");
  const { releaseWarnings } = await import("../../build/trust/freshness.js");
  const { hintNotes } = await import("../terminal/search-report.js");
  const parameters = readPairs(pairs, { by, limit });
  const source = { ...readSource(command), progress: terminalProgress() };
  const stats = await withFeed(source, (open) => {
    for (const warning of releaseWarnings(open, Date.now())) source.progress.warn(warning);
    return askRelease(open, { route: `stats/${list}`, parameters });
  });
  if (json) return printJson(stats);
  if (stats.groups.length > 0) print(formatStats(stats));
  for (const line of [...describeTotal(stats), ...hintNotes(stats)]) note(line);
}

function formatStats({ by, groups, guessed }: Stats): string {
  const rows = groups.map((group) => [group.value, group.count, group.guessed ?? null]);
  return formatTable([[by.toUpperCase(), "COUNT", guessed ? "GUESSED FROM THE DOMAIN" : null], ...rows]);
}

function describeTotal({ by, query, total, missing, groups, groups_total }: Stats): string[] {
  const isNamed = query.vendor !== undefined || query.product !== undefined;
  const notes = [
    `${formatCounted(total, "record")}${missing > 0 ? `, of which ${formatCount(missing)} with no ${by}` : ""}`,
    groups.length < groups_total && `${groups.length} of ${formatCount(groups_total)} groups are shown (see --limit)`,
    total === 0 && isNamed && 'That does not mean that the product is safe: "sealfeed search" suggests near names.',
  ];
  return notes.flatMap((line) => line || []);
}
