import { replaceFile, replaceFileFrom, requireFileName } from "../disk/files.js";
import { SealfeedError } from "../errors.js";
import { formatCredits } from "./credits.js";
import { writeMispFeed } from "./misp.js";
import { formatCsvExport, formatNdjsonExport } from "./rows.js";
import type { RecordList, Selection } from "./selection.js";
import { formatStixExport } from "./stix.js";

/** Each gives its text in pieces that end a line. */
const TEXT_FORMATS = {
  csv: formatCsvExport,
  ndjson: formatNdjsonExport,
  stix: (selection: Selection) => formatStixExport(requireRecords(selection)),
};

export type TextFormat = keyof typeof TEXT_FORMATS;
export type ExportFormat = TextFormat | "misp";

export function formatExport(selection: Selection, format: TextFormat): AsyncIterable<string> {
  return TEXT_FORMATS[format](selection);
}

/** STIX and MISP carry the credits themselves. The other formats have no place for them, so they get a file beside. */
export async function writeExport(selection: Selection, format: ExportFormat, path: string): Promise<void> {
  if (format === "misp") return writeMispFeed(requireRecords(selection), path);
  requireFileName(path);
  await replaceFileFrom(path, endLines(formatExport(selection, format)));
  if (format !== "stix") replaceFile(`${path}.credits.txt`, formatCredits(selection));
}

async function* endLines(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const piece of pieces) yield `${piece}\n`;
}

function requireRecords({ list, ...rest }: Selection): Selection<RecordList> {
  if (list !== "products" && list !== "lifecycles") return { list, ...rest };
  const what = list === "products" ? "products are only names" : "life cycles are only dates";
  throw new SealfeedError("usage", `${what}, which STIX and MISP have no use for; give --format csv`);
}
