import { getBOMEncoding, legacyHookDecode, TextDecoder } from "@exodus/bytes/encoding.js";
import { FileError, withOption } from "../errors.js";

// `legacyHookDecode` is "decode" of the WHATWG Encoding Standard: a byte order mark decides, else the label, else UTF-8.
// It writes U+FFFD for bytes that it cannot read.

/**
 * UTF-8, or UTF-16 with a byte order mark. Any other file is read in `encoding`, or refused without one. So one run can
 * read files of both kinds: text in a legacy encoding is hardly ever valid UTF-8 too.
 */
export function decodeText(bytes: Uint8Array, name: string, encoding?: string, advice = ""): string {
  if (encoding !== undefined && /^utf-?16/i.test(encoding)) return decodeAs(bytes, name, encoding);
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    if (encoding !== undefined) return decodeAs(bytes, name, encoding);
    const [readable = ""] = legacyHookDecode(bytes).split("\ufffd", 1);
    const place = `${name}:${readable.split("\n").length}`;
    const error = new FileError("invalid_input", place, `this is not UTF-8 text; save the file as UTF-8${advice}`);
    throw withOption(error, advice === "" ? undefined : "encoding");
  }
}

/** The start of a file, to tell its format by. It may end inside a character, so nothing is refused. */
export function decodeHead(bytes: Uint8Array): string {
  return legacyHookDecode(bytes);
}

/** XML, in the encoding that it declares, or else the one that its server names. */
export function decodeXml(bytes: Buffer, name: string, contentType = ""): string {
  const declared = /^\s*<\?xml[^>]*encoding=["']([\w-]+)/.exec(bytes.toString("latin1", 0, 200))?.[1];
  return decodeAs(bytes, name, declared ?? /charset="?([\w-]+)/i.exec(contentType)?.[1]);
}

function decodeAs(bytes: Uint8Array, name: string, label: string | undefined): string {
  try {
    return legacyHookDecode(bytes, label);
  } catch {
    throw new FileError("invalid_input", name, `has the unknown encoding "${label}"`, " ");
  }
}
