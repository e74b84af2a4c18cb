import { FileError, SealfeedError } from "../../errors.js";
import { decodeText } from "../../formats/text.js";
import { MIB } from "../../limits.js";
import { adviseLocking, formatCommand } from "./commands.js";
import { type ConvertibleFormat, findByName, findFormat, type ReadableFormat } from "./formats.js";
import type { InventoryItem } from "./item.js";
import { findManifest } from "./manifests.js";
import { type InventoryOptions, notAnInventory, parseAs, refuse, type TextFile } from "./reader.js";

// Files that are not packed. They are apart from read.ts, so that most runs load no library for gzip or workbooks.

/** After decompression. */
export const MAX_INVENTORY_BYTES = 256 * MIB;

/** An encoding that refuses nothing, for a file of which only the ASCII matters. */
export const ANY_BYTES = "windows-1252";

/** One file, as it was read. */
export interface Inventory {
  name: string;
  /** `csv`, `xlsx`, or a name in `FORMATS` such as `cyclonedx`. */
  format: string;
  /** Unpacked, if the file was gzipped. */
  bytes: Uint8Array;
  items: InventoryItem[];
}

export function inventoryTooLarge(name: string): SealfeedError {
  return new FileError("too_large", name, `holds more than ${MAX_INVENTORY_BYTES / MIB} MiB; split the inventory`, " ");
}

const startsWith = (bytes: Uint8Array, ...start: number[]): boolean => start.every((byte, at) => bytes[at] === byte);
export const isGzip = (bytes: Uint8Array): boolean => startsWith(bytes, 0x1f, 0x8b);
export const isZip = (bytes: Uint8Array): boolean => startsWith(bytes, 0x50, 0x4b, 3, 4);

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's escape, as in PowerShell's headings
const COLOUR_CODE = /\x1b\[[\d;]*m/g;

export function decode(bytes: Uint8Array, name: string, options: InventoryOptions): TextFile {
  const advice = ", or name its encoding, such as --encoding windows-1252 or --encoding windows-1254";
  const text = decodeText(bytes, name, options.encoding, advice).replace(/\r\n?/g, "\n").replace(COLOUR_CODE, "");
  if (/\0.?\0/s.test(text)) notAnInventory(name, "this is not text, unless it needs --encoding utf-16le", "encoding");
  return { name, text, options };
}

function refuseUnsupported(name: string, format: ConvertibleFormat): never {
  const command = formatCommand(format.convert, name);
  refuse(
    name,
    `this is ${format.title ?? format.name}, which is not supported; match what this gives instead: ${command}`,
  );
}

/** A file whose format is known, and which is still to be read. */
interface Identified {
  format: ReadableFormat;
  file: TextFile;
}

function identify(plain: TextFile): Identified {
  const { name, text } = plain;
  const looksLikeJson = /^\s*(?:\{|\[\s*[{\]"])/.test(text);
  const isJson = looksLikeJson || /(?:\.json|(?:composer|bun|Pipfile)\.lock)$/.test(name);
  // Bun writes trailing commas.
  const json =
    /^\s*\{\s*"lockfileVersion"/.test(text) || name.endsWith("bun.lock") ? text.replace(/,(?=\s*[}\]])/g, " ") : text;
  const file = isJson ? { ...plain, json: parseAs("JSON", plain, () => JSON.parse(json)) } : plain;
  const format = findFormat(file);
  if (format && "read" in format) return { format, file: { ...file, hasUsualName: format === findByName(name) } };
  if (format) refuseUnsupported(name, format);
  const manifest = findManifest(name);
  if (manifest) refuse(name, `${adviseLocking(manifest.command, name)}; or give its folder, if it has one`);
  if (text.trim() === "") notAnInventory(name, "the file is empty");
  if (isJson) notAnInventory(name, "this JSON is no SBOM or lock file");
  if (/^\s*</.test(text)) notAnInventory(name, "this is XML or HTML");
  return { format: { name: "csv", read: "csv" }, file };
}

export function identifyText(name: string, bytes: Uint8Array, options: InventoryOptions): Identified {
  if (startsWith(bytes, 0xd0, 0xcf, 0x11, 0xe0)) {
    refuse(name, "this is an .xls workbook, or one with a password; save it as .xlsx without a password");
  }
  const named = findByName(name);
  // Some of these are not text.
  if (named && "convert" in named && !named.fits) refuseUnsupported(name, named);
  return identify(decode(bytes, name, options));
}

/** An empty report would read as good news. */
export function refuseEmpty(inventory: Inventory): Inventory {
  if (inventory.items.length > 0) return inventory;
  throw new SealfeedError("invalid_input", `${inventory.name} lists nothing to match; export it again`);
}
