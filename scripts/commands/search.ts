import { type Command, Option } from "commander";
import { finishAsync } from "../../build/index/work.js";
import type { ListPage } from "../../build/replies/schemas.js";
import { wholeNumber } from "../terminal/options.js";
import { note, print, printJson, terminalProgress } from "../terminal/output.js";
import type { SearchedList } from "../terminal/search-report.js";
import { addSourceOptions, readSource, rethrowAsUsage } from "../terminal/source-options.js";

const LISTS: SearchedList[] = ["cves", "advisories", "news", "incidents", "breaches", "gangs", "lifecycles"];
const DEFAULT_ROWS = 20;
const MAX_ROWS = 1_000_000;

interface Options {
  in: SearchedList;
  vendor?: string;
  product?: string;
  sort?: string;
  limit?: number;
  format: string;
}

const EXAMPLES = `
Examples:
  sealfeed search 'fortios "heap overflow" cvss>=9'
  sealfeed search --vendor cisco --product "ios xe" kev:true
  sealfeed search 'kev_added:>30d' --limit 1000 --format csv > exploited.csv
  sealfeed search --in incidents country=TR since=7d
  sealfeed search --in incidents acme.example --from https://feed.example --pin PIN
  sealfeed search -- '-kev:true epss>0.9'      (-- lets a query start with a minus)`;

export function register(program: Command): void {
  const command = program
    .command("search")
    .description("query the vulnerabilities, or another list, in the local release or on a host")
    .argument("[query...]", 'words, "phrases", prefix*, AND, OR, NOT, fields such as severity:critical, and NAME=VALUE')
    .addOption(new Option("--in <list>", "what to search").choices(LISTS).default("cves"))
    .option("--vendor <name>", "only this vendor's")
    .option("--product <name>", "only this product's")
    .addOption(
      new Option("--sort <order>", "newest or highest first").choices([
        "published",
        "modified",
        "cvss",
        "epss",
        "kev_added",
      ]),
    )
    .option("--limit <n>", `how many to show (default: ${DEFAULT_ROWS})`, wholeNumber(1, MAX_ROWS))
    .addOption(new Option("--format <format>", "the output's form").choices(["table", "json", "csv"]).default("table"))
    .addOption(new Option("--json", "the same as --format json").implies({ format: "json" }));
  addSourceOptions(command)
    .addHelpText("after", EXAMPLES)
    .action((words: string[], options: Options) => run(words, options, command).catch(rethrowAsUsage));
}

async function run(args: string[], options: Options, command: Command): Promise<void> {
  const { in: list, vendor, product, sort, limit, format } = options;
  const { withFeed } = await import("../../build/feed/open.js");
  const { parseReply } = await import("../../build/replies/answers.js");
  const { readListRequest } = await import("../../build/replies/filters.js");
  const { replyTo } = await import("../../build/replies/routes.js");
  const { releaseWarnings } = await import("../../build/trust/freshness.js");
  const { searchCsv, searchNotes, searchTable } = await import("../terminal/search-report.js");
  const { readPairs, splitSearch } = await import("../terminal/list-parameters.js");
  const source = { ...readSource(command), progress: terminalProgress() };
  const { words, pairs } = splitSearch(list, args);
  const parameters = readPairs(pairs, { q: words.join(" "), vendor, product, sort, limit });
  const rows = Math.min(Number(parameters.limit ?? DEFAULT_ROWS), MAX_ROWS);
  // A typo is reported before anything is opened.
  readListRequest(list, parameters, { now: Date.now(), gangSlug: (name) => name });
  const found = await withFeed(source, async (open) => {
    const reply = await finishAsync(replyTo(open, { route: list, parameters, rows }));
    for (const warning of releaseWarnings(open, Date.now())) source.progress.warn(warning);
    return parseReply<ListPage<SearchedList>>(reply);
  });
  if (format === "json") return printJson(found);
  if (format === "csv") print(searchCsv(list, found.items));
  else if (found.items.length > 0) print(searchTable(list, found.items));
  for (const line of searchNotes(list, found)) note(line);
}
