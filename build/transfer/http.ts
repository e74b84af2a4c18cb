import { setTimeout as delay } from "node:timers/promises";
import { type Dispatcher, request } from "undici";
import { oversizeFile } from "../disk/unpack.js";
import { describeError, hasCode, SealfeedError } from "../errors.js";
import { gunzip, isGzipDamage } from "../formats/gzip.js";
import { GZIP_SLACK_BYTES, KIB, MINUTE_MS } from "../limits.js";
import { formatCounted, type Progress, silent } from "../progress.js";
import { readLimited } from "../read-limited.js";
import { retry } from "../retry.js";
import { printableUrl } from "../sources/input/inputs.js";
import { VERSION } from "../version.js";
import { createDispatcher, type Environment } from "./dispatcher.js";

const MAX_ATTEMPTS = 5;
const FIRST_BACKOFF_MS = 500;
const FIRST_THROTTLE_BACKOFF_MS = 5000;
/** A longer `Retry-After`, such as that of a spent daily quota, is not waited out. */
const MAX_RETRY_AFTER_MS = 5 * MINUTE_MS;
const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
/** A host that trickles would otherwise hold the caller, and its lock, for ever. */
const MIN_BYTES_PER_SECOND = KIB;
/** A shorter download shows no progress. */
const QUIET_MS = 1000;
/** 520 to 524 are Cloudflare's, for an origin that is down or slow. */
const TRANSIENT_STATUSES = [408, 500, 502, 503, 504, 520, 521, 522, 523, 524];
const TRANSIENT_CODES = [
  ...["ECONNRESET", "ECONNREFUSED", "EPIPE", "ETIMEDOUT", "EAI_AGAIN", "UND_ERR_SOCKET", "UND_ERR_CONNECT_TIMEOUT"],
  ...["UND_ERR_HEADERS_TIMEOUT", "UND_ERR_BODY_TIMEOUT", "UND_ERR_RES_CONTENT_LENGTH_MISMATCH"],
];
const UNKNOWN_AUTHORITY_CODES = [
  "DEPTH_ZERO_SELF_SIGNED_CERT",
  "SELF_SIGNED_CERT_IN_CHAIN",
  "UNABLE_TO_GET_ISSUER_CERT",
  "UNABLE_TO_GET_ISSUER_CERT_LOCALLY",
  "UNABLE_TO_VERIFY_LEAF_SIGNATURE",
];
/** All that may follow a redirect to another origin. Any other header could hold a secret. */
const PUBLIC_HEADERS = /^(?:user-agent|accept|accept-encoding|range|if-range|if-none-match|if-modified-since)$/;

export interface HttpOptions {
  /** Where the proxy and certificate variables are read. Default: the process's. */
  env?: Environment;
  /** The longest silence, while connecting or in a reply, and the time over which speed is taken. Default: a minute. */
  timeoutMs?: number;
  /** For requests that do not say. */
  attempts?: number;
  sleep?(ms: number): Promise<void>;
  progress?: Progress;
}

type RawBody = Dispatcher.ResponseData["body"];
type Headers = Record<string, string>;

export interface HttpRequest {
  /** Default: GET. Only GET and HEAD follow redirects. */
  method?: Dispatcher.HttpMethod;
  /** A function is asked before each attempt. */
  headers?: Headers | (() => Promise<Headers>);
  body?: string | Uint8Array;
  /** Statuses, besides 429, with which this host says "slow down". */
  throttleStatuses?: number[];
  /** Default: 5. Give 1 for a request that must not be repeated. */
  attempts?: number | undefined;
  /** Whether the attempt that just failed got so far that it should not count. */
  madeHeadway?(): boolean;
}

export interface HttpResponse {
  /** The address that answered, after redirects and without a password. */
  url: string;
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string | undefined>;
  /** As sent, so not decompressed. What is not read is discarded. */
  body: AsyncIterable<Uint8Array>;
}

type Head = Omit<HttpResponse, "body">;

/** Asks for another attempt: after `waitMs`, or else after the usual backoff. If none is left, `lastError` is thrown. */
export class TransientFailure extends Error {
  constructor(
    message: string,
    readonly waitMs?: number,
    readonly lastError?: SealfeedError,
  ) {
    super(message);
  }
}

/** Every request that sealfeed makes goes through one of these. */
export class HttpClient {
  readonly progress: Progress;
  private readonly sleep: (ms: number) => Promise<void>;
  private readonly timeoutMs: number;
  private routes: Dispatcher | undefined;

  constructor(private readonly options: HttpOptions = {}) {
    this.progress = options.progress ?? silent;
    this.sleep = options.sleep ?? delay;
    this.timeoutMs = options.timeoutMs ?? MINUTE_MS;
  }

  /**
   * Sends a request and hands the reply to `read`, again if either fails in a way that may pass. `read` gets a
   * transient status only when it stands. Throws `download_failed` when no whole reply comes.
   */
  async request<Result>(
    url: string,
    options: HttpRequest,
    read: (response: HttpResponse) => Promise<Result>,
  ): Promise<Result> {
    const { attempts = this.options.attempts ?? MAX_ATTEMPTS, throttleStatuses = [], madeHeadway } = options;
    const attempt = async (failures: number): Promise<Result> => {
      const { response, raw } = await this.follow(url, options).catch((error) => {
        throw isTransient(error) ? error : transferFailure(url, error);
      });
      try {
        const waitMs = failures + 1 < attempts ? waitAfter(response, failures + 1, throttleStatuses) : undefined;
        if (waitMs !== undefined) throw new TransientFailure(`it answered ${response.status}`, waitMs);
        return await read(response);
      } finally {
        discard(raw);
      }
    };
    const planWait = (error: unknown, failures: number) => {
      if (!isTransient(error) || failures >= attempts) return undefined;
      const asked = error instanceof TransientFailure ? error.waitMs : undefined;
      return {
        reason: `${printableUrl(url)}: ${explainFailure(error)}`,
        ms: asked ?? backOff(FIRST_BACKOFF_MS, failures),
      };
    };
    return retry(attempt, { planWait, madeHeadway, sleep: this.sleep, progress: this.progress }).catch((error) => {
      throw isTransient(error) ? transferFailure(url, error) : error;
    });
  }

  async close(): Promise<void> {
    await this.routes?.destroy();
    this.routes = undefined;
  }

  private async follow(address: string, options: HttpRequest): Promise<{ response: HttpResponse; raw: RawBody }> {
    const { method = "GET", body } = options;
    let url = parseUrl(address);
    let headers = firstHeaders(
      url,
      typeof options.headers === "function" ? await options.headers() : (options.headers ?? {}),
    );
    this.routes ??= createDispatcher(this.options.env ?? process.env, this.timeoutMs);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const reply = await request(printableUrl(url.href), { method, headers, body, dispatcher: this.routes });
      const head = readHead(url, reply);
      const { location } = head.headers;
      if (!location || !REDIRECT_STATUSES.includes(head.status) || !/^(?:GET|HEAD)$/.test(method)) {
        return { response: { ...head, body: this.meter(address, head, reply.body) }, raw: reply.body };
      }
      discard(reply.body);
      const next = parseUrl(location, url);
      if (url.protocol === "https:" && next.protocol === "http:") throw new Error("it redirects from https to http");
      if (next.origin !== url.origin) {
        headers = Object.fromEntries(Object.entries(headers).filter(([name]) => PUBLIC_HEADERS.test(name)));
      }
      url = next;
    }
    throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
  }

  /** Shows a body's progress, and fails it when it comes too slowly. */
  private async *meter(address: string, { headers }: Head, body: RawBody): AsyncGenerator<Uint8Array> {
    const total = Math.ceil(Number(headers["content-length"]) / KIB) || undefined;
    const startedAt = performance.now();
    let size = 0;
    let window = { at: startedAt, size };
    try {
      for await (const chunk of body) {
        size += chunk.length;
        const now = performance.now();
        if (now - startedAt > QUIET_MS)
          this.progress.step(`${printableUrl(address)}: KiB`, Math.ceil(size / KIB), total);
        if (now - window.at >= this.timeoutMs) {
          checkSpeed(address, size - window.size, now - window.at);
          window = { at: now, size };
        }
        yield chunk;
      }
    } catch (error) {
      throw isTransient(error) ? error : transferFailure(address, error);
    }
  }
}

/** Not retried: a host that trickles would cost the same time again. */
function checkSpeed(url: string, bytes: number, ms: number): void {
  if (bytes >= (MIN_BYTES_PER_SECOND * ms) / 1000) return;
  const found = `it sent ${formatCounted(bytes, "byte")} in ${Math.round(ms / 1000)} s`;
  const least = `the least speed of ${MIN_BYTES_PER_SECOND / KIB} KiB a second`;
  throw new SealfeedError("download_failed", `${printableUrl(url)}: ${found}, under ${least}; try again later`);
}

/** Unlike `dump()`, it does not wait for the rest, which may never come. A whole body's connection is reused. */
function discard(body: RawBody): void {
  body.on("error", () => {}).destroy();
}

/** Whether the same request may well succeed a moment later. */
function isTransient(error: unknown): boolean {
  return error instanceof TransientFailure || hasCode(error, ...TRANSIENT_CODES);
}

function backOff(firstMs: number, failures: number): number {
  return firstMs * 2 ** (failures - 1);
}

function transferFailure(url: string, error: unknown): SealfeedError {
  if (error instanceof SealfeedError) return error;
  if (error instanceof TransientFailure && error.lastError) return error.lastError;
  const advice = hasCode(error, ...UNKNOWN_AUTHORITY_CODES)
    ? "to trust a private authority, name its PEM file in NODE_EXTRA_CA_CERTS"
    : "check the address, the network and HTTPS_PROXY";
  return new SealfeedError("download_failed", `${printableUrl(url)}: ${explainFailure(error)}; ${advice}`, {
    cause: error,
  });
}

function explainFailure(error: unknown): string {
  if (hasCode(error, "UND_ERR_SOCKET", "ECONNRESET", "UND_ERR_RES_CONTENT_LENGTH_MISMATCH")) {
    return "the connection was cut short";
  }
  return describeError(error instanceof AggregateError ? error.errors[0] : error);
}

function parseUrl(address: string, base?: URL): URL {
  const url = URL.canParse(address, base?.href) ? new URL(address, base) : undefined;
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new Error(base ? "it redirects to something other than an http(s) address" : "this is not an http(s) address");
}

function firstHeaders(url: URL, given: Record<string, string>): Record<string, string> {
  const headers: Record<string, string> = { "user-agent": `sealfeed/${VERSION}` };
  if (url.username) {
    headers.authorization = `Basic ${Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64")}`;
  }
  for (const [name, value] of Object.entries(given)) headers[name.toLowerCase()] = value;
  return headers;
}

function readHead(url: URL, { statusCode, headers }: Dispatcher.ResponseData): Head {
  const joined = Object.entries(headers).map(([name, value]) => [name, [value].flat().join(", ")]);
  return { url: printableUrl(url.href), status: statusCode, headers: Object.fromEntries(joined) };
}

/** How long to wait before asking again; undefined if this reply stands. */
function waitAfter({ status, headers }: Head, failures: number, throttleStatuses: number[]): number | undefined {
  const throttled = status === 429 || throttleStatuses.includes(status);
  if (!throttled && !TRANSIENT_STATUSES.includes(status)) return undefined;
  const asked = headers["retry-after"]?.trim() ?? "";
  const askedMs = /^\d+$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  if (Number.isNaN(askedMs)) return backOff(throttled ? FIRST_THROTTLE_BACKOFF_MS : FIRST_BACKOFF_MS, failures);
  return askedMs > MAX_RETRY_AFTER_MS ? undefined : Math.max(askedMs, 0);
}

/** A reply's body, decompressed. */
export async function readBody({ headers, body }: HttpResponse, maxBytes: number): Promise<Buffer> {
  const isPacked = headers["content-encoding"] === "gzip";
  const bytes = await readLimited(body, maxBytes + (isPacked ? GZIP_SLACK_BYTES : 0), () => oversizeFile(maxBytes));
  try {
    return isPacked ? gunzip(bytes, maxBytes, () => oversizeFile(maxBytes)) : bytes;
  } catch (error) {
    if (!isGzipDamage(error)) throw error;
    throw new SealfeedError("malformed", "its compressed data is cut short or altered");
  }
}
