import * as z from "zod";
import { API_ERROR_CODES, type ApiErrorCode } from "../errors.js";
import { parseIfJson } from "../formats/shapes.js";
import { toText } from "../packet/bytes.js";
import { cleanLine } from "../records/text.js";

const MAX_MESSAGE_CHARACTERS = 1000;

const bodySchema = z.object({ error: z.object({ code: z.enum(API_ERROR_CODES), message: z.string() }) });

/** The error in a reply's body. That is unsigned, so a host may choose among `codes` only, and never pass for a failed check. */
export function parseApiError(body: Uint8Array, codes: readonly ApiErrorCode[] = API_ERROR_CODES) {
  const error = bodySchema.safeParse(parseIfJson(toText(body))).data?.error;
  if (!error || !codes.includes(error.code)) return undefined;
  return { code: error.code, message: cleanLine(error.message.slice(0, MAX_MESSAGE_CHARACTERS)) };
}
