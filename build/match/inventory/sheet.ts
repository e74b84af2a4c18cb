import type { Table, TableRow } from "../../formats/csv.js";
import type { Worksheet } from "../../formats/xlsx.js";
import { parseCpe } from "../../records/cpe.js";
import { parsePurl } from "../../records/packages.js";
import { quote } from "../../records/text.js";
import { compareVersions } from "../../records/versions/compare.js";
import { chooseColumns, findHeading, type Role, readTablesOf } from "./columns.js";
import { type InventoryItem, normaliseItem } from "./item.js";
import type { TextFile } from "./reader.js";
import { holdsVersion, isRemark } from "./remarks.js";

type Cells = Partial<Record<Role, string | undefined>>;

/** A formula with no saved value, or one that failed. */
const NO_VALUE = /^=|^#(?:N\/A|[A-Z/0]+[!?])$/;
const MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)";
/** What a spreadsheet writes once it has taken 7.2.1 or 7-2 for a date. */
const DATE = new RegExp(`^(?:\\d\\d?/\\d\\d?/\\d{2,4}|\\d\\d?[-.]${MONTH}|${MONTH}[-.]\\d\\d)$`, "i");
const MAX_LISTED_LINES = 10;

/** People write `="1.10"` or `'1.10` to stop a spreadsheet from reading a version as a number. */
const withoutTextMark = (cell: string | undefined): string | undefined => cell?.replace(/^="(.*)"$|^'(.*)$/, "$1$2");

function warnOfLines(name: string, lines: number[], what: string): string[] {
  if (lines.length === 0) return [];
  const more = lines.length > MAX_LISTED_LINES ? ` and ${lines.length - MAX_LISTED_LINES} more` : "";
  return [`${name}:${lines.slice(0, MAX_LISTED_LINES).join(", ")}${more}: ${what}`];
}

/** A row is judged by one version. If it gives two, one is stale, and the report must say so. */
function findConflict({ version: given, purl, cpe }: Cells): string | undefined {
  const { version } = normaliseItem({ version: given });
  const others = { purl: parsePurl(purl ?? "")?.version, cpe: parseCpe(cpe ?? "")?.version };
  const conflict = Object.entries(others).find(([, other]) => {
    if (!version || !other || version.includes(other) || other.includes(version)) return false;
    return Boolean(compareVersions(version, other, "general"));
  });
  return conflict && `its version is ${version}, but its ${conflict[0]} says ${conflict[1]}; correct one`;
}

/** It starts with a remark, and has no more of an item than a count would have. */
function isFooter({ product, version = "", purl, cpe }: Cells, { cells, others }: TableRow<string>): boolean {
  const [first = others[0]?.[1] ?? ""] = Object.values(cells);
  const hasItem = product !== undefined && /\p{L}/u.test(product) && !isRemark(product) && /\d\.\d/.test(version);
  const starts = product === undefined ? [first, others[0]?.[1] ?? ""] : [first];
  return !hasItem && !purl && !cpe && starts.some(isRemark);
}

/** What can be matched of a row, and what is wrong with it. */
function readRow(given: Cells, row: TableRow<string>, isDate: boolean): InventoryItem[] {
  const failed = Object.entries(given).filter(([, cell]) => NO_VALUE.test(cell ?? ""));
  const { host, name, ...cells }: Cells = { ...given, ...Object.fromEntries(failed.map(([key]) => [key, undefined])) };
  const item = { ...cells, name: [host, name].filter(Boolean).join(" ") };
  if (row.surplus.length > 0) {
    return [{ ...item, problem: "it has more cells than the header; put quotes around a cell that holds a comma" }];
  }
  const lost = failed.find(([role]) => ["product", "version", "purl", "cpe"].includes(role));
  if (lost) {
    const problem = `its ${lost[0]} is a formula with no value (${quote(lost[1] ?? "")}); calculate the sheet, and save it`;
    return [...((cells.product ?? cells.purl ?? cells.cpe) ? [item] : []), { ...item, problem }];
  }
  if (isDate || DATE.test(cells.version ?? "")) {
    const problem = `its version was saved as the date ${cells.version}; format the column as text, and type it again`;
    return [
      { ...item, version: undefined },
      { ...item, problem },
    ];
  }
  const problem = findConflict(cells);
  return problem === undefined ? [item] : [item, { ...item, problem }];
}

function readTable(table: Table<string>, name: string, numbers: Worksheet["numbers"], warnings: string[]) {
  const place = `${name}:${table.headerLine}`;
  const chosen = [...chooseColumns(table, place)];
  const headings = chosen.map(([role, columns]) => [role, columns.map((column) => findHeading(table, column))]);
  const notes = { sheet: { place, columns: Object.fromEntries(headings) }, warnings };
  const unused = table.columns
    .filter((column) => !chosen.some(([, columns]) => columns.includes(column)))
    .map((column) => ({ column, heading: findHeading(table, column) }));
  const [blank, rounded]: [number[], number[]] = [[], []];

  const items = table.rows.flatMap((row) => {
    const pick = (columns: string[]) => withoutTextMark(columns.map((column) => row.cells[column]).find(Boolean));
    const cells: Cells = Object.fromEntries(chosen.map(([role, columns]) => [role, pick(columns)]));
    // osquery names a Mac's applications by their folders.
    if (table.columns.includes("bundle short version")) cells.product &&= cells.product.replace(/\.app$/, "");
    const written = [...Object.values(row.cells), ...row.others.map(([, cell]) => cell), ...row.surplus];
    if (isFooter(cells, row)) return [];
    if (
      !(cells.product ?? cells.version ?? cells.purl ?? cells.cpe) &&
      !holdsVersion(written.join(",").split(/[,;\t|]/))
    ) {
      blank.push(row.line);
      return [];
    }
    const kind = numbers.get(`${row.line}:${cells.version}`);
    if (kind === "fraction") rounded.push(row.line);
    const spare = unused.flatMap(({ column, heading }) => (row.cells[column] ? [[heading, row.cells[column]]] : []));
    const shared = { place: `${name}:${row.line}`, columns: Object.fromEntries([...row.others, ...spare]), notes };
    return readRow(cells, row, kind === "date").map((item) => ({ ...item, ...shared }));
  });
  warnings.push(
    ...warnOfLines(name, blank, "left out, having neither product nor version"),
    ...warnOfLines(name, rounded, "the version was saved as a number, which turns 1.10 into 1.1; save it as text"),
  );
  return items;
}

/** CSV, or a worksheet that was written as CSV. `warnings` gains the sheet's own, and goes with its items. */
export function readSheet(
  file: TextFile,
  numbers: Worksheet["numbers"] = new Map(),
  warnings: string[] = [],
): InventoryItem[] {
  const { name } = file;
  const { tables, strays } = readTablesOf(file);
  const unread = strays
    .filter(({ text }) => holdsVersion(text.split(/[,;\t|]/), /^v?\d\S*$/i))
    .map(({ text, line }) => ({
      name: quote(text),
      place: `${name}:${line}`,
      problem: "it stands above the header; move it below",
    }));
  return [...unread, ...tables.flatMap((table) => readTable(table, name, numbers, warnings))];
}
