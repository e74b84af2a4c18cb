import type { IncomingMessage } from "node:http";
import Negotiator from "negotiator";

const ENTITY_TAG = /"[^"]*"/g;

/** Whether `If-None-Match` names this ETag. The comparison is weak (RFC 9110, 13.1.2). */
export function matchesEtag(ifNoneMatch: string | undefined, etag: string): boolean {
  if (ifNoneMatch === undefined) return false;
  if (ifNoneMatch.trim() === "*") return true;
  return ifNoneMatch.match(ENTITY_TAG)?.includes(etag.replace(/^W\//, "")) ?? false;
}

/** Whether `Accept-Encoding` allows gzip, and does not prefer the plain bytes. */
export function acceptsGzip(request: Pick<IncomingMessage, "headers">): boolean {
  return new Negotiator(request).encoding(["gzip", "identity"]) === "gzip";
}

/** Both ends are included. */
export interface ByteRange {
  start: number;
  end: number;
}

const ONE_RANGE = /^bytes=[ \t]*(\d*)-(\d*)$/i;

/**
 * The part of `size` bytes that a `Range` header asks for (RFC 9110, 14).
 * Another unit, several ranges and a malformed header are ignored, which the RFC allows: the whole is sent.
 * range-parser would refuse `bytes=-30` of a shorter file, which the RFC allows too.
 */
export function parseRange(header: string, size: number): ByteRange | "whole" | "unsatisfiable" {
  const [, first = "", last = ""] = ONE_RANGE.exec(header.trim()) ?? [];
  if (first === "" && last === "") return "whole";
  const start = first === "" ? Math.max(0, size - Number(last)) : Number(first);
  const end = first === "" || last === "" ? size - 1 : Math.min(Number(last), size - 1);
  return start <= end ? { start, end } : "unsatisfiable";
}
