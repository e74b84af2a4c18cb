import { API_PATH } from "../../build/disk/paths.js";
import { SealfeedError } from "../../build/errors.js";
import { MEND_ADVICE } from "../../build/log/table.js";
import { JSON_TYPE } from "../../build/release/file-kinds.js";
import { identifyByCookie } from "../accounts/center/visit.js";
import { answerAccountCenter } from "./account-center.js";
import { identifyByKey } from "./api/credentials.js";
import { findRoute } from "./api/intel.js";
import { answerOpenApi, MCP_PATH, OPENAPI_PATH } from "./api/openapi.js";
import { findForPages, findPublicFile } from "./api/public-files.js";
import { type Context, type Resource, stateRelease } from "./context.js";
import { notFound, requireReading } from "./http/errors.js";
import type { Exchange } from "./http/exchange.js";
import { sendText } from "./http/send.js";
import { answerMcp } from "./mcp/endpoint.js";

const INTEL = `${API_PATH}/`;
const ACCOUNT_INTEL = "account/intel/";

const SERVICES = new Map<string, (context: Context, exchange: Exchange) => Promise<void> | void>([
  // The process answers. A restart would cure nothing else, so nothing else is checked.
  ["healthz", (_, exchange) => sendStatus(exchange, "ok")],
  ["readyz", answerReadiness],
  [OPENAPI_PATH, (_, exchange) => answerOpenApi(exchange)],
  [MCP_PATH, answerMcp],
]);

/** Sends each request to the one handler that its path names. Handlers refuse by throwing. */
export function route(context: Context, exchange: Exchange): Promise<void> | void {
  const { path } = exchange;
  if (path.startsWith(INTEL)) {
    return checkKeyAndAnswer(context, exchange, findRoute(path.slice(INTEL.length)) ?? findPublicFile(path));
  }
  if (path.startsWith(ACCOUNT_INTEL)) {
    const rest = path.slice(ACCOUNT_INTEL.length);
    return checkKeyAndAnswer(context, exchange, findRoute(rest) ?? findForPages(rest), "cookie");
  }
  if (path === "account" || path.startsWith("account/")) {
    exchange.route = "/account/*";
    return answerAccountCenter(context, exchange);
  }
  const service = SERVICES.get(path);
  if (!service) return checkKeyAndAnswer(context, exchange, findPublicFile(path));
  exchange.route = `/${path}`;
  if (service !== answerMcp) requireReading(exchange);
  return service(context, exchange);
}

/**
 * The key-checking middleware, and the only way to data and files: nothing is answered before the gate has admitted and
 * counted the caller. For the web pages, the account's cookie stands in for a key.
 */
async function checkKeyAndAnswer(
  context: Context,
  exchange: Exchange,
  resource: Resource | undefined,
  by: "key" | "cookie" = "key",
): Promise<void> {
  if (!resource) throw notFound();
  const { gate, releases } = context;
  exchange.route = resource.route;
  requireReading(exchange);
  if (resource.access !== "open") {
    const caller = await (by === "cookie"
      ? identifyByCookie(context, exchange.request)
      : identifyByKey(gate, exchange, resource.takesPassword));
    exchange.caller = caller.id;
    const access = caller.permissions.find((held) => held === resource.orAccess) ?? resource.access;
    if (resource.isUnmetered) await gate.admitIndexFile(caller, access);
    else Object.assign(exchange.headers, await gate.admit(caller, access));
  }
  if (!releases.served) await releases.catchUp();
  if (releases.served) stateRelease(exchange, releases.served);
  await resource.answer(context, exchange);
}

/** Keyed requests can be answered: there is a sound release, and the store can count them. Throws `unavailable` if not. */
async function answerReadiness({ releases, store }: Context, exchange: Exchange): Promise<void> {
  releases.current();
  // The record is not named: this path needs no key, and the id would show what some caller asked for.
  if (releases.isDamaged) throw new SealfeedError("unavailable", `a stored record is damaged; ${MEND_ADVICE}`);
  await store.ping();
  sendStatus(exchange, "ready");
}

function sendStatus(exchange: Exchange, status: string): void {
  sendText(exchange, 200, JSON_TYPE, JSON.stringify({ status }));
}
