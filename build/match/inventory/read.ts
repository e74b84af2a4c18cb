import { Inflate } from "pako";
import { readWorkbook } from "../../formats/xlsx.js";
import type { InventoryItem } from "./item.js";
import {
  type Inventory,
  identifyText,
  inventoryTooLarge,
  isGzip,
  isZip,
  MAX_INVENTORY_BYTES,
  refuseEmpty,
} from "./read-text.js";
import { type InventoryOptions, refuse } from "./reader.js";
import { SLOW_READERS } from "./slow-readers.js";
import { readWorksheets } from "./workbook.js";

// Bytes in, items out. Nothing here needs Node, since the web pages read inventories too.

function gunzip(packed: Uint8Array, name: string): Uint8Array {
  const inflate = new Inflate();
  const keep = inflate.onData.bind(inflate);
  let size = 0;
  inflate.onData = (chunk) => {
    size += chunk.length;
    if (size > MAX_INVENTORY_BYTES) throw inventoryTooLarge(name);
    keep(chunk);
  };
  inflate.push(packed, true);
  if (inflate.err || !inflate.ended)
    refuse(name, `the gzip data is damaged (${inflate.msg || "cut short"}); copy it again`);
  return inflate.result;
}

/** Like `parseInventory`, but a file may list nothing, as the lock file of a project without dependencies does. */
export function parseAnyInventory(name: string, packed: Uint8Array, options: InventoryOptions): Inventory {
  if (packed.length > MAX_INVENTORY_BYTES) throw inventoryTooLarge(name);
  const bytes = isGzip(packed) ? gunzip(packed, name) : packed;
  if (!isZip(bytes)) {
    const { format, file } = identifyText(name, bytes, options);
    const read = typeof format.read === "string" ? SLOW_READERS[format.read] : format.read;
    return { name, bytes, format: format.name, items: read(file) };
  }
  const sheets = readWorkbook(bytes, name, MAX_INVENTORY_BYTES);
  if (sheets === undefined) refuse(name, "this zip archive is no .xlsx workbook; unpack it, or save it as .xlsx");
  return { name, bytes, format: "xlsx", items: readWorksheets(sheets, name, options) };
}

/** Reads a file of any format, gzipped or not. A row that cannot be read becomes an item with a `problem`. */
export function parseInventory(name: string, bytes: Uint8Array, options: InventoryOptions = {}): Inventory {
  return refuseEmpty(parseAnyInventory(name, bytes, options));
}

/** The items of a file. `name` is for messages, and may help to tell its format. */
export function readInventory(bytes: Uint8Array, name = "inventory", options: InventoryOptions = {}): InventoryItem[] {
  return parseInventory(name, bytes, options).items;
}
