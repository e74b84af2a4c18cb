import { type Command, Option } from "commander";
import { SealfeedError } from "../../build/errors.js";
import { listNeeds } from "../../build/feed/fetch-needs.js";
import { withFeedFor } from "../../build/feed/open.js";
import { type FoundRecord, findRecords, RECORD_LISTS, type RecordList } from "../../build/feed/show.js";
import { recordId } from "../../build/records/schemas.js";
import { quote } from "../../build/records/text.js";
import { releaseWarnings } from "../../build/trust/freshness.js";
import { note, print, printJson, terminalProgress } from "../terminal/output.js";
import { formatRecord } from "../terminal/record-report.js";
import { addFetchingOptions, readSource } from "../terminal/source-options.js";

interface Options {
  in?: RecordList;
  json?: boolean;
}

/** As in CVE-2024-3094, GHSA-jfh8-c2jp-5v3q or RHSA-2024:1234. */
const FLAW_ID = /^\s*[a-z]+\W.*\d|^\s*GHSA/i;

const EXAMPLES = `
Examples:
  sealfeed show CVE-2024-3094
  sealfeed show ghsa-jfh8-c2jp-5v3q --json
  sealfeed show lockbit --in gangs`;

export function register(program: Command): void {
  const command = program
    .command("show")
    .description("print one whole record of any type")
    .argument("<id>", "its id or an alias, in any case")
    .addOption(new Option("--in <list>", "look only in this list").choices(RECORD_LISTS))
    .option("--json", "print JSON");
  addFetchingOptions(command).addHelpText("after", EXAMPLES).action(run);
}

async function run(id: string, options: Options, command: Command): Promise<void> {
  const progress = terminalProgress();
  const lists = options.in && [options.in];
  const source = { ...readSource(command), progress };
  // An id that tells its source spares the download of a whole list.
  const question = listNeeds({ id }).length > 0 ? { id } : { lists };
  if (source.fetch && listNeeds(question).length === 0) {
    throw new SealfeedError("usage", `--fetch cannot tell what to download for ${quote(id)}; name its list with --in`);
  }
  const found = await withFeedFor(question, source, (open, gaps) => {
    for (const warning of [...gaps.map(({ reason }) => reason), ...releaseWarnings(open, Date.now())]) {
      progress.warn(warning);
    }
    return findRecords(open, id, lists);
  });
  const { record } = choose(id, found);
  if (options.json) printJson(record);
  else print(formatRecord(record, Math.min(process.stdout.columns || 120, 120)));
  if (found.length > 1) note(`These advisories have that id: ${found.map((one) => recordId(one.record)).join(", ")}`);
}

/** Advisories that share an alias are about one flaw, so any of them will do. */
function choose(id: string, found: FoundRecord[]): FoundRecord {
  const [first] = found;
  if (first === undefined) {
    const advice = FLAW_ID.test(id)
      ? "That is no proof of safety: the record may be newer than the feed, or from a source that it does not take"
      : '"sealfeed search --in LIST WORDS" finds a record by its text';
    throw new SealfeedError("not_found", `this feed has no record ${quote(id)}. ${advice}`);
  }
  if (found.length === 1 || found.every(({ list }) => list === "advisories")) return first;
  const choices = found.map(({ list, record }) => `${recordId(record)} --in ${list}`);
  throw new SealfeedError("usage", `${quote(id)} names several records; give ${choices.join(", or ")}`);
}
