import type { RequestListener } from "node:http";
import type { FeedPaths } from "../../build/disk/paths.js";
import { hasCode } from "../../build/errors.js";
import { Gate } from "../accounts/gate.js";
import { openStore } from "../accounts/store/open.js";
import { Turns } from "./api/turns.js";
import type { Context } from "./context.js";
import { createDownload } from "./http/download.js";
import { type HttpError, sendError, toHttpError } from "./http/errors.js";
import { openExchange } from "./http/exchange.js";
import { listen } from "./http/listener.js";
import { createOutageLog, logRequest, openLogger } from "./logging.js";
import type { Metrics } from "./metrics.js";
import {
  DEFAULT_HOST,
  DEFAULT_PORT,
  DEFAULT_TIMEOUT_SECONDS,
  type RunningServer,
  type ServerOptions,
} from "./options.js";
import { Releases } from "./releases.js";
import { route } from "./router.js";

type Closer = () => Promise<void> | void;

/**
 * Serves a feed folder's release, and each later one as it lands. Resolves once the release is open, or is known not to
 * exist yet; rejects if there is one that cannot be served.
 */
export async function startServer(paths: FeedPaths, options: ServerOptions = {}): Promise<RunningServer> {
  const closers: Closer[] = [];
  let closing: Promise<void> | undefined;
  const close = () => {
    closing ??= closeInReverse(closers);
    return closing;
  };
  try {
    return { ...(await assemble(paths, options, closers)), close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function assemble(
  paths: FeedPaths,
  options: ServerOptions,
  closers: Closer[],
): Promise<Omit<RunningServer, "close">> {
  const { host = DEFAULT_HOST, port = DEFAULT_PORT, metricsHost = DEFAULT_HOST, metricsPort, now = Date.now } = options;
  const timeoutMs = 1000 * (options.timeout ?? DEFAULT_TIMEOUT_SECONDS);

  const { logger, close: closeLog } = openLogger(options.logLevel ?? "info", options.logStream);
  closers.push(closeLog);
  const store = await openStore(paths, options.store);
  closers.push(() => store.close());
  const releases = new Releases(paths, logger, now);
  closers.push(() => releases.close());

  const { publicUrl, trustProxy: trustedProxies = 0, mcpOrigins: origins = [] } = options;
  const site = { publicUrl, trustedProxies, mcpOrigins: publicUrl ? [publicUrl, ...origins] : origins };
  const [gate, download, turns] = [new Gate(store, now), createDownload(paths.public), new Turns()];
  const context: Context = { ...site, store, releases, gate, download, turns, logger, now };

  let metrics: Metrics | undefined;
  let metricsUrl: string | undefined;
  if (metricsPort !== undefined) {
    metrics = new (await import("./metrics.js")).Metrics(releases, now);
    const listener = await listen(metrics.handler, { host: metricsHost, port: metricsPort, timeoutMs });
    closers.push(listener.close);
    metricsUrl = `${listener.url}/metrics`;
  }

  const onRefusal = ({ code }: HttpError) => metrics?.countRefusal(code);
  const listener = await listen(supervise(context, metrics), { host, port, timeoutMs, onRefusal });
  closers.push(listener.close);

  await releases.refresh();
  if (releases.failure !== undefined && !hasCode(releases.failure, "no_release")) throw releases.failure;
  return { url: listener.url, metricsUrl };
}

/** Records every request, and turns whatever a handler throws into an error reply: no request ends the process. */
function supervise(context: Context, metrics: Metrics | undefined): RequestListener {
  const { logger, releases } = context;
  const logOutage = createOutageLog(logger);
  return async (request, response) => {
    const start = performance.now();
    const exchange = openExchange(request, response);
    response.on("close", () => {
      const milliseconds = performance.now() - start;
      logRequest(logger, exchange, milliseconds);
      metrics?.countRequest(exchange, milliseconds);
    });
    try {
      await route(context, exchange);
    } catch (error) {
      releases.noteDamage(error);
      const refusal = toHttpError(error);
      if (refusal.code === "internal_error") logger.error({ route: exchange.route, err: error }, "a request failed");
      // Only the store's failures have a cause. A missing release is logged where it is opened.
      if (refusal.code === "unavailable" && error instanceof Error && error.cause) logOutage(refusal.message);
      sendError(exchange, refusal);
    }
  };
}

async function closeInReverse(closers: Closer[]): Promise<void> {
  try {
    await closers.pop()?.();
  } finally {
    if (closers.length > 0) await closeInReverse(closers);
  }
}
