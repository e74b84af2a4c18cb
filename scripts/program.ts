import { parseArgs } from "node:util";
import { Command, CommanderError } from "commander";
import { describeError, hasCode, SealfeedError } from "../build/errors.js";
import { VERSION } from "../build/version.js";
import { note } from "./terminal/output.js";

const EXIT_FAILED = 1;
const EXIT_USAGE = 2;

const COMMANDS: Record<string, Record<string, () => Promise<{ register(program: Command): void }>>> = {
  "Make a feed:": {
    init: () => import("./commands/init.js"),
    import: () => import("./commands/import.js"),
    build: () => import("./commands/build.js"),
    publish: () => import("./commands/publish.js"),
  },
  "Mirror and check one:": {
    sync: () => import("./commands/sync.js"),
    drop: () => import("./commands/drop.js"),
    verify: () => import("./commands/verify.js"),
    status: () => import("./commands/status.js"),
  },
  "Use it:": {
    serve: () => import("./commands/serve.js"),
    search: () => import("./commands/search.js"),
    show: () => import("./commands/show.js"),
    stats: () => import("./commands/stats.js"),
    match: () => import("./commands/match.js"),
    watch: () => import("./commands/watch.js"),
    export: () => import("./commands/export.js"),
    mcp: () => import("./commands/mcp.js"),
  },
  "Keys and accounts:": {
    keys: () => import("./commands/keys.js"),
    accounts: () => import("./commands/accounts.js"),
    rotate: () => import("./commands/rotate.js"),
    "export-key": () => import("./commands/export-key.js"),
  },
};

/** Loads only the command that `args` name, to start sooner. The program's help and its suggestions need them all. */
async function addCommands(program: Command, args: string[]): Promise<void> {
  const options = { folder: { type: "string", short: "C" } } as const;
  const first = parseArgs({ args, options, strict: false, tokens: true }).tokens.find(
    (token) => token.kind !== "option" || token.name !== "folder",
  );
  const named = first?.kind === "positional" ? first.value : "";
  const isKnown = Object.values(COMMANDS).some((group) => Object.hasOwn(group, named));
  for (const [heading, group] of Object.entries(COMMANDS)) {
    program.commandsGroup(heading);
    for (const [name, load] of Object.entries(group)) {
      if (!isKnown || name === named) (await load()).register(program);
    }
  }
}

/** Runs one command line. As in any program, its status is left in `process.exitCode`. */
export async function runProgram(args: string[]): Promise<void> {
  const program = new Command("sealfeed")
    .description("Turn public threat data into a signed, static release, and serve it as a REST and MCP API.")
    .version(VERSION)
    .option("-C, --folder <folder>", "the feed folder to work in (default: the current one)")
    .showHelpAfterError("(add --help for usage)")
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();

  await addCommands(program, args);
  program.commandsGroup("Help:").helpCommand(true);

  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = reportFailure(error);
  }
}

export function reportFailure(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_USAGE;
  // Ours and the system's errors explain themselves. Anything else is a bug, and its stack helps to report it.
  const explained = !(error instanceof Error) || error instanceof SealfeedError || "syscall" in error;
  note(`sealfeed: ${explained ? describeError(error) : error.stack}`);
  return hasCode(error, "usage") ? EXIT_USAGE : EXIT_FAILED;
}
