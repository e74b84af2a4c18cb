import { toNodeHandler } from "@modelcontextprotocol/node";
import {
  type CallToolResult,
  createMcpHandler,
  isLegacyRequest,
  type McpHandlerRequestOptions,
  type Server,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { ALGORITHM } from "../../../build/packet/frame.js";
import { type Question, replyTo } from "../../../build/replies/routes.js";
import { reliabilityWarnings } from "../../../build/trust/freshness.js";
import { replyInTurn } from "../api/ask.js";
import type { Context } from "../context.js";
import { toHttpError } from "../http/errors.js";
import type { Exchange } from "../http/exchange.js";
import { type Call, prepareServers, runTool, toFailure, toResult } from "./server.js";
import { TOOLS } from "./tools.js";

// Only the packet: a model pays for every listed byte in each conversation, and OpenAPI describes the data.
const createServer = prepareServers(TOOLS, (kind) =>
  z.object({
    algorithm: z.literal(ALGORITHM),
    manifest: z.object({ data: z.object({}), generated_at: z.string(), kind: z.literal(kind) }),
    signature: z.string(),
  }),
);

/** Answers one POST whose caller has been admitted, in the current protocol or a 2025 one, and always as plain JSON. */
export function answerMessage(context: Context, exchange: Exchange, body: unknown): Promise<void> {
  const fetch = async (request: Request, options?: McpHandlerRequestOptions) => {
    const server = createServer((call) => answerCall(context, exchange, call));
    if (await isLegacyRequest(request, body)) return answerLegacy(server, request, options);
    // The tools never change, so there is nothing to subscribe to, and no stream is held open.
    return createMcpHandler(() => server, { legacy: "reject", maxSubscriptions: 0 }).fetch(request, options);
  };
  return toNodeHandler({ fetch })(exchange.request, exchange.response, body);
}

/** The SDK's own fallback would answer with an event stream, which a plain HTTP client cannot read. */
async function answerLegacy(server: Server, request: Request, options?: McpHandlerRequestOptions): Promise<Response> {
  // The transport insists that the caller accepts both, though it will send only the first.
  request.headers.set("accept", "application/json, text/event-stream");
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request, options).finally(() => server.close());
}

async function answerCall(context: Context, exchange: Exchange, call: Call): Promise<CallToolResult> {
  const now = context.now();
  const ask = async (question: Question) =>
    (await replyInTurn(context, exchange, (open) => replyTo(open, question, now))).reply;
  try {
    const manifest = await runTool(context.releases.current().open, ask, call, now);
    return toResult(context.releases.current().signer.signManifest(manifest).toString());
  } catch (error) {
    context.releases.noteDamage(error);
    const failure = toHttpError(error);
    if (failure.code === "internal_error") context.logger.error({ tool: call.name, err: error }, "a tool call failed");
    exchange.errorCode = failure.code;
    const { served } = context.releases;
    return toFailure(failure, served && reliabilityWarnings(served.open, now));
  }
}
