import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Tool as ToolListing,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { MAX_TOOL_RESULT_BYTES } from "../../../build/limits.js";
import { PACKET_OVERHEAD_BYTES } from "../../../build/packet/frame.js";
import { didYouMean, quote } from "../../../build/records/text.js";
import { formatDuration } from "../../../build/records/time.js";
import { reliabilityWarnings, sourceWarnings } from "../../../build/trust/freshness.js";
import type { ReleaseFacts } from "../../../build/trust/presented.js";
import { VERSION } from "../../../build/version.js";
import { shorten } from "./shorten.js";
import { type Arguments, type AskRoute, INSTRUCTIONS, type Tool } from "./tools.js";

// What the MCP servers over HTTP and over stdio share.

/** Leaves room for the packet and the manifest around the data. */
const MAX_DATA_BYTES = MAX_TOOL_RESULT_BYTES - PACKET_OVERHEAD_BYTES - 128;

export interface Call {
  name: string;
  tool: Tool;
  given: Arguments;
}

/** Makes the SDK's low-level servers: arguments are then checked by the routes' own code, with REST's messages. */
export function prepareServers(tools: ReadonlyMap<string, Tool>, describeOutput?: (kind: string) => z.ZodObject) {
  const listings = [...tools].map(
    ([name, { title, description, input }]): ToolListing => ({
      name,
      title,
      description,
      inputSchema: toJsonSchema(input),
      ...(describeOutput && { outputSchema: toJsonSchema(describeOutput(findKind(name))) }),
      annotations: { title, readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false },
    }),
  );
  return (answer: (call: Call) => Promise<CallToolResult>): Server => {
    const server = new Server(
      { name: "sealfeed", version: VERSION },
      { capabilities: { tools: {} }, instructions: INSTRUCTIONS },
    );
    server.setRequestHandler("tools/list", () => ({ tools: listings }));
    server.setRequestHandler("tools/call", ({ params: { name, arguments: given = {} } }) => {
      const tool = tools.get(name);
      if (tool) return answer({ name, tool, given });
      const message = `there is no tool ${quote(name)}${didYouMean(name, [...tools.keys()])}`;
      throw new ProtocolError(ProtocolErrorCode.InvalidParams, message);
    });
    return server;
  };
}

/** A call's manifest: the tool's data with the release's age, cut to fit. */
export async function runTool(facts: ReleaseFacts, ask: AskRoute, { name, tool, given }: Call, now: number) {
  const answer = await tool.answer(given, ask);
  const warning = reliabilityWarnings(facts, now).join(". ");
  const whole = { ...answer.data, release: describeAge(facts, now), ...(warning && { warning }) };
  const data = shorten(whole, MAX_DATA_BYTES, (rowsLeft) => tool.advise(whole, rowsLeft));
  return { kind: findKind(name), generated_at: answer.generatedAt, data };
}

export function toResult(json: string): CallToolResult {
  return { structuredContent: JSON.parse(json), content: [{ type: "text", text: json }] };
}

/** It too tells of a sample or an expired release, since a record that such a release lacks may well exist. */
export function toFailure(
  { code, message }: { code: string; message: string },
  warnings: string[] = [],
): CallToolResult {
  const text = [`${code}: ${message}`, ...warnings].join("\nwarning: ");
  return { isError: true, content: [{ type: "text", text }] };
}

/** `age` is in words, because a model may not know today's date. */
function describeAge({ release, generatedAt }: ReleaseFacts, now: number) {
  return {
    number: release.number,
    generated_at: generatedAt,
    age: formatDuration(now - Date.parse(generatedAt)),
    expires_at: release.expires_at,
    source_warnings: sourceWarnings(release, now),
  };
}

/** A shortened result has a kind of its own, so that it can never pass for the whole reply of its route. */
function findKind(toolName: string): string {
  return `tool_${toolName}`;
}

function toJsonSchema(schema: z.ZodObject): ToolListing["inputSchema"] {
  // Naming no dialect suits the clients that know only an older one, and these schemas mean the same in each.
  const { $schema, ...described } = z.toJSONSchema(schema, { io: "input" });
  return JSON.parse(JSON.stringify(described));
}
