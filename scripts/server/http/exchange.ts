import type { IncomingMessage, ServerResponse } from "node:http";
import { readLimited } from "../../../build/read-limited.js";

export type HeaderFields = Readonly<Record<string, string | number>>;

/** One request and its response, with what the handlers have learnt about them. */
export interface Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  /** As it was sent. */
  readonly rawPath: string;
  /** Decoded, without the leading slash. Handlers match it exactly, so a path has only one spelling. */
  readonly path: string;
  /** As it was sent, without the question mark. */
  readonly query: string;
  /** What logs and metrics call the request. Never an id or a query value: those reveal an inventory. */
  route: string;
  /** The public id of the key or account. */
  caller: string | undefined;
  /** These go with whatever is answered, a 304 or an error too: the caller's quota, the release's expiry, CORS. */
  readonly headers: Record<string, string>;
  errorCode: string | undefined;
}

const ABSOLUTE_FORM = /^https?:\/\/[^/?]*/i;
/** Matches no route and no file. */
const UNREADABLE_PATH = "?";

export function openExchange(request: IncomingMessage, response: ServerResponse): Exchange {
  const url = request.url ?? "";
  const target = url.startsWith("/") ? url : url.replace(ABSOLUTE_FORM, "");
  const mark = target.indexOf("?");
  const rawPath = mark < 0 ? target : target.slice(0, mark);
  return {
    request,
    response,
    rawPath,
    path: decodePath(rawPath),
    query: mark < 0 ? "" : target.slice(mark + 1),
    route: "unknown",
    caller: undefined,
    headers: {},
    errorCode: undefined,
  };
}

export async function readBody({ request }: Exchange, maxBytes: number, tooLarge: Error): Promise<string> {
  try {
    // Destroying the request would close the connection before the refusal is sent.
    return (await readLimited(request.iterator({ destroyOnReturn: false }), maxBytes, () => tooLarge)).toString();
  } finally {
    request.resume();
  }
}

function decodePath(raw: string): string {
  if (raw !== "" && !raw.startsWith("/")) return UNREADABLE_PATH;
  if (!raw.includes("%")) return raw.slice(1);
  // A proxy in front may not count an escaped slash as a separator, so neither do we.
  if (/%2f/i.test(raw)) return UNREADABLE_PATH;
  try {
    return decodeURIComponent(raw.slice(1));
  } catch {
    return UNREADABLE_PATH;
  }
}
