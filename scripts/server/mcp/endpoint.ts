import * as z from "zod";
import { KIB } from "../../../build/limits.js";
import { ROUTES } from "../../../build/replies/routes.js";
import type { Caller } from "../../accounts/gate.js";
import { identifyByKey } from "../api/credentials.js";
import { type Context, stateRelease } from "../context.js";
import { HttpError } from "../http/errors.js";
import { type Exchange, readBody } from "../http/exchange.js";
import { PRIVATE } from "../http/send.js";
import { admitOrigin, answerIfPreflight } from "./origins.js";
import { TOOLS } from "./tools.js";

const MAX_BODY_BYTES = 64 * KIB;
const MAX_BATCH_MESSAGES = 16;
/** The SDK and JSON.stringify recurse, so a few thousand levels anywhere in a message would overflow the stack. */
const MAX_NESTING = 64;

/** Looser than the SDK's own check, so that nothing which it would run as a tool call goes uncounted. */
const toolCallSchema = z.object({ method: z.literal("tools/call"), params: z.object({ name: z.string() }) });

/** The gate in front of the MCP server. Its refusals are HTTP errors, the same as those of REST. */
export async function answerMcp(context: Context, exchange: Exchange): Promise<void> {
  const { request, response } = exchange;
  admitOrigin(exchange, context.mcpOrigins);
  if (answerIfPreflight(exchange)) return;
  const caller = await identifyByKey(context.gate, exchange);
  exchange.caller = caller.id;
  if (request.method !== "POST") {
    const message = "this MCP server is stateless; send each message by POST";
    throw new HttpError("method_not_allowed", message, { Allow: "POST" });
  }
  const body = await readJson(exchange);
  if (nestsDeeper(body, MAX_NESTING)) {
    throw new HttpError("bad_request", `the body is nested over ${MAX_NESTING} levels deep; send a flatter message`);
  }
  for (const message of listMessages(body)) await admit(context, exchange, caller, message);

  for (const [name, value] of Object.entries({ ...exchange.headers, "Cache-Control": PRIVATE })) {
    response.setHeader(name, value);
  }
  // The SDK takes a while to load, and many servers never need it.
  const { answerMessage } = await import("./protocol.js");
  await answerMessage(context, exchange, body);
}

async function admit({ gate, releases }: Context, exchange: Exchange, caller: Caller, message: unknown): Promise<void> {
  const call = toolCallSchema.safeParse(message);
  if (!call.success) return gate.admitHandshake(caller);
  const tool = TOOLS.get(call.data.params.name);
  const access = tool ? ROUTES[tool.route].access : "any";
  Object.assign(exchange.headers, await gate.admit(caller, access === "open" ? "any" : access));
  if (!releases.served) await releases.catchUp();
  stateRelease(exchange, releases.current());
}

/** One revision of the protocol allows several messages in a request. */
function listMessages(body: unknown): unknown[] {
  if (!Array.isArray(body)) return [body];
  if (body.length > 0 && body.length <= MAX_BATCH_MESSAGES) return body;
  throw new HttpError("bad_request", `the batch has ${body.length} messages; send from 1 to ${MAX_BATCH_MESSAGES}`);
}

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => nestsDeeper(child, levels - 1));
}

async function readJson(exchange: Exchange): Promise<unknown> {
  const tooLarge = new HttpError("body_too_large", `the body is over ${MAX_BODY_BYTES} bytes; send a shorter message`);
  try {
    return JSON.parse(await readBody(exchange, MAX_BODY_BYTES, tooLarge));
  } catch (error) {
    throw error === tooLarge ? error : new HttpError("bad_request", "the body is not JSON; send one JSON-RPC message");
  }
}
