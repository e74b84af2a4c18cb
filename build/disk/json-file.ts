import type * as z from "zod";
import { refuseNewerFormat, SealfeedError } from "../errors.js";
import { isMapping, parseIfJson } from "../formats/shapes.js";
import { readIfPresent } from "./files.js";

/** Reads a small versioned file of our own, or nothing if it is absent. `remedy` says what to do when it is damaged. */
export function readJsonFile<Value>(
  path: string,
  schema: z.ZodType<Value>,
  format: number,
  remedy: string,
): Value | undefined {
  const bytes = readIfPresent(path);
  return bytes && parseVersioned(bytes.toString(), path, schema, format, remedy);
}

export function parseVersioned<Value>(
  text: string,
  subject: string,
  schema: z.ZodType<Value>,
  format: number,
  remedy: string,
): Value {
  const value = parseIfJson(text);
  if (isMapping(value)) refuseNewerFormat(subject, value.format, format);
  const result = schema.safeParse(value);
  if (!result.success) throw new SealfeedError("malformed", `${subject} is damaged; ${remedy}`);
  return result.data;
}
