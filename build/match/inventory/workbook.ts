import { describeError, hasCode, SealfeedError, withOption } from "../../errors.js";
import type { Worksheet } from "../../formats/xlsx.js";
import { isProductHeading } from "./columns.js";
import type { InventoryItem } from "./item.js";
import type { InventoryOptions } from "./reader.js";
import { holdsVersion } from "./remarks.js";
import { readSheet } from "./sheet.js";
import { describeCause, makeUnread } from "./unread.js";

/** Rows keep their numbers as lines. */
function formatAsCsv({ rows }: Worksheet): string {
  const lines: string[] = [];
  const formatCell = (cell = ""): string => `"${cell.replace(/[\r\n]+/g, " ").replaceAll('"', '""')}"`;
  for (const [row, cells] of rows) lines[row - 1] = Array.from(cells, formatCell).join(",");
  return lines.join("\n");
}

function isCover({ rows }: Worksheet): boolean {
  const filled = [...rows.values()].map((cells) => cells.filter(Boolean));
  const hasProducts = filled.slice(0, -1).some((cells) => cells.some(isProductHeading));
  return !hasProducts && !filled.some((cells) => holdsVersion(cells));
}

/** A sheet that cannot be read is reported, provided that another can be. */
export function readWorksheets(all: Worksheet[], name: string, options: InventoryOptions): InventoryItem[] {
  const sheets = all.filter(({ rows }) => rows.size > 0);
  const failures: unknown[] = [];
  const warnings: string[] = [];
  const items = sheets.flatMap((sheet) => {
    const place = sheets.length > 1 ? `${name}:${sheet.name}` : name;
    try {
      return readSheet({ name: place, text: formatAsCsv(sheet), options }, sheet.numbers, warnings);
    } catch (error) {
      if (!hasCode(error, "invalid_input")) throw error;
      failures.push(error);
      if (!isCover(sheet)) return makeUnread(place, "unreadable_file", describeCause(error, place));
      warnings.push(`${place}: left out, since this sheet lists no products or versions`);
      return [];
    }
  });
  if (failures.length === 0 || failures.length < sheets.length) return items;
  const [option] = failures.flatMap((error) => (error instanceof SealfeedError && error.option) || []);
  throw withOption(new SealfeedError("invalid_input", failures.map(describeError).join("\n")), option);
}
