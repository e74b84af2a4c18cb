import type { Command } from "commander";
import { SealfeedError } from "../../build/errors.js";
import { note, printAll, terminalProgress } from "../terminal/output.js";
import { addFetchingOptions, readSource } from "../terminal/source-options.js";

interface Options {
  state?: string;
  json?: boolean;
}

const EXAMPLES = `
The file names what to watch, and whom to tell:
  inventories: [assets.csv, app/package-lock.json]
  organisations:
    - name: Acme Cable Ltd
      domains: [acmecable.example]
  queries:
    edge devices: vendor:fortinet,ivanti kev:true
  notify:
    - webhook_env: SLACK_WEBHOOK
      format: slack`;

export function register(program: Command): void {
  const command = program
    .command("watch")
    .description("tell what is new for your inventories, suppliers and saved queries")
    .argument("[file]", "what to watch", "watch.yaml")
    .option("--state <file>", "where to remember what has been told (default: watch.state.json, beside watch.yaml)")
    .option("--json", "print {release, events}");
  addFetchingOptions(command).addHelpText("after", EXAMPLES).action(run);
}

async function run(file: string, { state, json }: Options, command: Command): Promise<void> {
  const { watch } = await import("../../build/feed/watch.js");
  const { readWatchSettings } = await import("../../build/watch/settings.js");
  const { formatNews, formatStart, formatWarnings, formatWatchJson } = await import("../terminal/watch-report.js");

  const settings = readWatchSettings(file, process.env);
  const statePath = state ?? `${file.replace(/\.ya?ml$/i, "")}.state.json`;
  const source = readSource(command);
  await watch(settings, {
    source: source.fetch ? { ...source, progress: terminalProgress() } : source,
    statePath,
    async show(report) {
      const start = [...formatStart(report, settings, statePath)];
      if (json) for (const line of start) note(line);
      const isPrinted = await printAll(json ? formatWatchJson(report) : report.start ? start : formatNews(report));
      if (!isPrinted)
        throw new SealfeedError("refused", "the output was cut off; the next run prints its events again");
      for (const line of formatWarnings(report)) note(line);
    },
  });
}
