import { replaceFile, replaceFileFrom, requireFileName } from "../disk/files.js";
import { SealfeedError } from "../errors.js";
import { formatCredits } from "./credits.js";
import { writeMispFeed } from "./misp.js";
import { writeOsvDatabase } from "./osv.js";
import { formatCsvExport, formatNdjsonExport, formatWholeExport } from "./rows.js";
import type { RecordList, Selection } from "./selection.js";
import { formatStixExport } from "./stix.js";

/** Each gives its text in pieces that end a line. */
const TEXT_FORMATS = {
  csv: formatCsvExport,
  ndjson: formatNdjsonExport,
  whole: formatWholeExport,
  stix: (selection: Selection) => formatStixExport(requireRecords(selection)),
};

export type TextFormat = keyof typeof TEXT_FORMATS;
export type ExportFormat = TextFormat | "misp" | "osv";

export function formatExport(selection: Selection, format: TextFormat): AsyncIterable<string> {
  return TEXT_FORMATS[format](selection);
}

/** CSV and NDJSON have no place for the credits, so they get a file beside. Gives what the user should be told. */
export async function writeExport(selection: Selection, format: ExportFormat, path: string): Promise<string[]> {
  if (format === "osv") return writeOsvDatabase(requireAdvisories(selection), path);
  if (format === "misp") await writeMispFeed(requireRecords(selection), path);
  else {
    requireFileName(path);
    await replaceFileFrom(path, endLines(formatExport(selection, format)));
    if (format !== "stix") replaceFile(`${path}.credits.txt`, formatCredits(selection));
  }
  return [];
}

async function* endLines(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  for await (const piece of pieces) yield `${piece}\n`;
}

function requireRecords({ list, ...rest }: Selection): Selection<RecordList> {
  if (list !== "products" && list !== "lifecycles") return { list, ...rest };
  const what = list === "products" ? "products are only names" : "life cycles are only dates";
  throw new SealfeedError("usage", `${what}, which STIX and MISP have no use for; give --format csv`);
}

function requireAdvisories({ list, ...rest }: Selection): Selection<"advisories"> {
  if (list === "advisories") return { list, ...rest };
  throw new SealfeedError("usage", `OSV's format is for advisories, not ${list}; export advisories`);
}
