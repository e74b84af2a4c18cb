import { looksLikeSecret } from "../../accounts/api-keys.js";
import type { Caller, Gate } from "../../accounts/gate.js";
import { HttpError } from "../http/errors.js";
import type { Exchange } from "../http/exchange.js";

const BEARER = /^Bearer[ \t]+(.+)$/i;
const BASIC = /^Basic[ \t]+(.+)$/i;

/** The caller whose key is in `x-api-key`, or else in `Authorization`: as a bearer token, or where allowed a password. */
export function identifyByKey(gate: Gate, exchange: Exchange, takesPassword = false): Promise<Caller> {
  const { headers } = exchange.request;
  const apiKey = headers["x-api-key"]?.toString();
  const bearer =
    BEARER.exec(headers.authorization ?? "")?.[1] ?? (takesPassword ? findBasicKey(headers.authorization) : undefined);
  // A token that is not shaped like our keys belongs to a proxy in front, and is no second key.
  if (apiKey && bearer && bearer !== apiKey && looksLikeSecret(bearer)) {
    throw new HttpError("bad_request", "x-api-key and Authorization hold different API keys; send only one");
  }
  const secret = apiKey || bearer;
  if (!secret) exchange.headers["WWW-Authenticate"] = `${takesPassword ? "Basic" : "Bearer"} realm="sealfeed"`;
  return gate.identify(secret);
}

/** Any other password is no key, so the reader gets a 401 and asks its user again. */
function findBasicKey(authorization = ""): string | undefined {
  const pair = Buffer.from(BASIC.exec(authorization)?.[1] ?? "", "base64").toString();
  return pair.split(":").findLast(looksLikeSecret);
}
