import { relative, resolve } from "node:path";
import type { Command } from "commander";
import { feedPaths } from "../../build/disk/paths.js";
import { findFeed, stampTime } from "../terminal/options.js";
import { note, print, printJson } from "../terminal/output.js";

export function register(program: Command): void {
  program
    .command("init")
    .description("make a feed folder with keys and a commented feed.yaml, and print its pin")
    .argument("[folder]", "where to make it (default: the current folder)")
    .option("--sample", "add sample records")
    .option("--json", "report as JSON")
    .addHelpText("after", "\nExample:\n  sealfeed init feed && cd feed\n  sealfeed import\n  sealfeed build")
    .action(run);
}

async function run(
  folder: string | undefined,
  options: { sample?: boolean; json?: boolean },
  command: Command,
): Promise<void> {
  const { initFeed } = await import("../../build/feed/init.js");
  const result = initFeed(resolve(findFeed(command).root, folder ?? "."), { sample: options.sample, now: stampTime() });
  if (options.json) return printJson(result);
  const rootKey = relative(process.cwd(), feedPaths(result.folder).rootKey);
  if (result.new_keys) note(`Made a feed in ${result.folder}. Give its pin to those who mirror or verify it.`);
  else if (process.env.SEALFEED_SIGNING_KEY?.trim()) {
    note("No keys were made, because SEALFEED_SIGNING_KEY holds one; a first build needs --previous or --new-log.");
  } else note(`${result.folder} keeps its keys and its pin.`);
  print(result.pin);
  if (result.new_keys) note(`Move the root key ${rootKey} to offline storage: only "sealfeed rotate" needs it.`);
  note(`Next, in that folder: ${options.sample ? "" : "sealfeed import; "}sealfeed build && sealfeed serve`);
}
