import { type ApiErrorCode, GATE_CODES, SealfeedError } from "../../../build/errors.js";
import { parseApiError } from "../../../build/transfer/api-error.js";

/** A server's routes, for a browser's cookie in place of an API key. */
export const ACCOUNT_API = "account/intel";

const TIMEOUT_MS = 60_000;
/** The worker's script lies in assets/, one step below the site. */
const SITE = new URL("..", location.href);

export interface HostReply {
  status: number;
  bytes: Uint8Array;
}

/** Asks for a path inside the site. Only what is named by its digest may come from a cache unchecked. */
export async function request(path: string, cache: RequestCache = "no-cache"): Promise<HostReply> {
  try {
    const response = await fetch(new URL(path, SITE), { cache, signal: AbortSignal.timeout(TIMEOUT_MS) });
    return { status: response.status, bytes: new Uint8Array(await response.arrayBuffer()) };
  } catch {
    throw new SealfeedError("unavailable", "the host did not answer");
  }
}

/** Only a server may say that a question is wrong or has no answer, and only with a status that says the same. */
export async function askServer(target: string): Promise<Uint8Array> {
  const reply = await request(`${ACCOUNT_API}/${target}`);
  if (reply.status === 200) return reply.bytes;
  throw explainRefusal(reply, reply.status === 400 || reply.status === 404 ? undefined : [...GATE_CODES]);
}

/** Undefined if the host has no such file. `onForbidden` may throw, where a 403 must not pass for that. */
export async function fetchIfPresent(
  path: string,
  cache?: RequestCache,
  onForbidden?: () => void,
): Promise<Uint8Array | undefined> {
  const reply = await request(path, cache);
  if (reply.status === 200) return reply.bytes;
  if (reply.status === 403) onForbidden?.();
  // Object storage answers 403 for a missing file, unless it may be listed.
  if (reply.status === 404 || reply.status === 403) return undefined;
  throw explainRefusal(reply, [...GATE_CODES]);
}

/** Undefined if the bytes are not JSON. */
export function parseJson(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    return undefined;
  }
}

function explainRefusal({ status, bytes }: HostReply, codes?: ApiErrorCode[]): SealfeedError {
  const error = parseApiError(bytes, codes);
  if (error) return new SealfeedError(error.code, error.message);
  const said = parseApiError(bytes)?.message;
  return new SealfeedError("download_failed", `the host answered ${status}${said ? `: ${said}` : ""}`);
}
