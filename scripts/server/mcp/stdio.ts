import type { CallToolResult } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { describeError, SealfeedError } from "../../../build/errors.js";
import { matchInGroups } from "../../../build/feed/match.js";
import { type FeedSource, openFeed, withFeed } from "../../../build/feed/open.js";
import { finishAsync } from "../../../build/index/work.js";
import type { Progress } from "../../../build/progress.js";
import { type Question, replyTo } from "../../../build/replies/routes.js";
import { reliabilityWarnings } from "../../../build/trust/freshness.js";
import { makeMatchTool } from "./match-tool.js";
import { type Call, prepareServers, runTool, toFailure, toResult } from "./server.js";
import { TOOLS, type Tool } from "./tools.js";

/** Serves the tools on standard input and output, until the input ends. */
export async function serveOverStdio({ reset, ...source }: FeedSource, progress: Progress): Promise<void> {
  // A wrong folder or pin stops the program, where the assistant shows it as a failed server.
  (await openFeed({ ...source, reset })).close();
  const tools = new Map<string, Tool>(TOOLS);
  tools.set(
    "match_inventory",
    makeMatchTool((items, explain) => matchInGroups(items, { ...source, explain })),
  );
  const createServer = prepareServers(tools);
  serveStdio(() => createServer((call) => answer(source, call)), { onerror: (error) => progress.warn(error.message) });
}

/** An assistant keeps its servers for weeks, so each call opens the newest release. */
async function answer(source: FeedSource, call: Call): Promise<CallToolResult> {
  let warnings: string[] = [];
  try {
    return await withFeed(source, async (open) => {
      warnings = reliabilityWarnings(open, Date.now());
      const ask = async (question: Question) => ({
        ...(await finishAsync(replyTo(open, question))),
        generatedAt: open.generatedAt,
      });
      // A packet without its signature: a reader holds no key, and nothing lies between it and the assistant.
      return toResult(JSON.stringify({ manifest: await runTool(open, ask, call, Date.now()) }));
    });
  } catch (error) {
    const code = error instanceof SealfeedError ? error.code : "internal_error";
    return toFailure({ code, message: describeError(error) }, warnings);
  }
}
