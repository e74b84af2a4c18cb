import { unzipSync } from "fflate";
import { Parser } from "htmlparser2";
import { describeError, FileError, SealfeedError } from "../errors.js";
import { DAY_MS, MIB } from "../limits.js";

// The cells of an Excel workbook, as text. The libraries for this are asynchronous or no longer kept on npm.
// read-excel-file also leaves merged cells empty, and gives `7.1` for a version shown as `7.10`.
// pako cannot read zip, so fflate unpacks workbooks. Gzipped inventories need pako, since fflate skips gzip's checksum.

export interface Worksheet {
  name: string;
  /** By row number and column index. Both have holes. A formula with no saved value is given as written: `=A1`. */
  rows: Map<number, string[]>;
  /** The cells that may not show what was typed into them, by row number and text: `7:1.1`. */
  numbers: Map<string, "date" | "fraction">;
}

const MAX_COLUMNS = 16_384;
/** Of all cells together, with one character for each empty cell before them. */
const MAX_TEXT_LENGTH = 64 * MIB;
const MAX_ROWS = 1_048_576;
/** The built-in number formats that matter here. */
const FORMATS: Record<string, string> = { 2: "0.00", 4: "0.00" };
const DATE_FORMAT_ID = /^(?:1[4-7]|22|2[7-9]|3[0-6]|5[0-8])$/;
/** A date is stored as the days since this. */
const EPOCHS = { windows: Date.UTC(1899, 11, 30), mac: Date.UTC(1904, 0, 1) };

const tooLarge = (name: string) => new FileError("too_large", name, "is too large once unpacked; split it", " ");

const damaged = (name: string, cause: string) =>
  new FileError("invalid_input", name, `this workbook is damaged (${cause}); copy it again`);

type Attributes = Record<string, string>;
const localName = (name: string): string => name.slice(name.indexOf(":") + 1);

/** Calls `visit` at the end of each element, with the text since the last start of one. */
function walk(xml: string, visit: (name: string, attributes: Attributes, text: string, parent?: string) => void): void {
  const open: { name: string; attributes: Attributes }[] = [];
  let text = "";
  const handler = {
    onopentag(name: string, attributes: Attributes) {
      open.push({ name: localName(name), attributes });
      text = "";
    },
    ontext(more: string) {
      text += more;
    },
    onclosetag() {
      const element = open.pop();
      if (element) visit(element.name, element.attributes, text, open.at(-1)?.name);
    },
  };
  new Parser(handler, { xmlMode: true }).end(xml);
}

function listElements(xml: string, wanted: string, within?: string): Attributes[] {
  const found: Attributes[] = [];
  walk(xml, (name, attributes, _, parent) => {
    if (name === wanted && (within === undefined || parent === within)) found.push(attributes);
  });
  return found;
}

const unescapeText = (text: string): string =>
  text.replace(/_x([\da-f]{4})_/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

function readSharedStrings(xml: string): string[] {
  const strings: string[] = [];
  let runs = "";
  walk(xml, (name, _, text, parent) => {
    // `rPh` holds a pronunciation.
    if (name === "t" && parent !== "rPh") runs += text;
    if (name !== "si") return;
    strings.push(runs);
    runs = "";
  });
  return strings;
}

interface Shown {
  text: string;
  kind?: "date" | "fraction";
}

const showNumber = (value: number): Shown => ({ text: String(value), ...(value % 1 ? { kind: "fraction" } : {}) });

/** For each cell style, what writes its numbers as the sheet shows them: 7.1 may be shown, and meant, as 7.10. */
function readStyles(xml: string, epoch: number): ((value: number) => Shown)[] {
  const codes = new Map(listElements(xml, "numFmt").map(({ numFmtId, formatCode }) => [numFmtId, formatCode]));
  return listElements(xml, "xf", "cellXfs").map(({ numFmtId = "0" }) => {
    const code = (codes.get(numFmtId) ?? FORMATS[numFmtId] ?? "").replace(/"[^"]*"|\[[^\]]*\]|\\./g, "");
    const isDate = DATE_FORMAT_ID.test(numFmtId) || /[dy]/i.test(code);
    const decimals = /\.(0{1,20})/.exec(code)?.[1]?.length ?? 0;
    return (value) => {
      if (isDate)
        return { text: new Date(epoch + value * DAY_MS).toJSON()?.slice(0, 10) ?? String(value), kind: "date" };
      return Number(value.toFixed(decimals)) === value ? { text: value.toFixed(decimals) } : showNumber(value);
    };
  });
}

/** `B7` is row 7, column 1. */
function readAddress(address: string): [row: number, column: number] | undefined {
  const [, letters, digits] = /^([A-Z]{1,3})(\d{1,7})$/.exec(address) ?? [];
  if (letters === undefined) return undefined;
  const column = [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1;
  return column < MAX_COLUMNS && Number(digits) <= MAX_ROWS ? [Number(digits), column] : undefined;
}

/** A cell that is merged downwards, as one host's name beside its products, counts in each row that holds anything. */
function fillMerged(rows: Worksheet["rows"], range: string, spend: (size: number) => void): void {
  const [[first, column] = [0, 0], [last] = [0]] = range.split(":").map(readAddress);
  const value = rows.get(first)?.[column];
  for (let row = first + 1; value !== undefined && row <= last; row++) {
    const cells = rows.get(row);
    spend(cells ? column + value.length : 1);
    if (cells) cells[column] = value;
  }
}

function readRows(
  xml: string,
  show: (value: string, cell: Attributes) => Shown,
  spend: (size: number) => void,
): Omit<Worksheet, "name"> {
  const rows: Worksheet["rows"] = new Map();
  const numbers: Worksheet["numbers"] = new Map();
  let [row, column] = [1, 0];
  let cell: { value?: string; formula?: string } = {};
  const keep = ({ text, kind }: Shown): void => {
    const cells = rows.get(row) ?? [];
    spend(Math.max(0, column - cells.length) + text.length);
    cells[column] = text;
    rows.set(row, cells);
    if (kind) numbers.set(`${row}:${text}`, kind);
  };
  walk(xml, (name, attributes, text, parent) => {
    if (name === "v" || (name === "t" && parent !== "rPh")) cell.value = (cell.value ?? "") + text;
    else if (name === "f" && parent === "c") cell.formula = text;
    else if (name === "row") [row, column] = [row + 1, 0];
    else if (name === "mergeCell") fillMerged(rows, attributes.ref ?? "", spend);
    else if (name === "c") {
      [row, column] = readAddress(attributes.r ?? "") ?? [row, column];
      // Only a formula that gives text can have saved an empty value.
      const isEmptyText = cell.value === "" && attributes.t === "str";
      if (cell.value) keep(show(cell.value, attributes));
      else if (cell.formula !== undefined && !isEmptyText) keep({ text: `=${cell.formula}` });
      [column, cell] = [column + 1, {}];
    }
  });
  return { rows, numbers };
}

/** The names of parts have no case, and a relationship may give them from the root or from `xl/`. */
const partKey = (path: string): string =>
  path
    .toLowerCase()
    .replaceAll("\\", "/")
    .replace(/^\/?xl\/|^\.\//, "");

function unpack(bytes: Uint8Array, name: string, maxBytes: number): Map<string, Uint8Array> {
  let total = 0;
  const isWanted = (file: { name: string; originalSize: number }): boolean => {
    if (!/^xl[/\\].*\.(?:xml|rels)$/i.test(file.name)) return false;
    total += file.originalSize;
    if (total > maxBytes) throw tooLarge(name);
    return true;
  };
  try {
    const parts = Object.entries(unzipSync(bytes, { filter: isWanted }));
    return new Map(parts.map(([path, part]) => [partKey(path), part]));
  } catch (error) {
    if (error instanceof SealfeedError) throw error;
    throw damaged(name, describeError(error));
  }
}

/** Undefined if the zip archive is no `.xlsx` workbook. */
export function readWorkbook(bytes: Uint8Array, name: string, maxBytes: number): Worksheet[] | undefined {
  const parts = unpack(bytes, name, maxBytes);
  const read = (path: string): string => new TextDecoder().decode(parts.get(partKey(path)));
  const workbook = read("workbook.xml");
  if (workbook === "") return undefined;
  const links = listElements(read("_rels/workbook.xml.rels"), "Relationship");
  const readLinked = (type: string): string =>
    read(links.find(({ Type }) => Type?.endsWith(`/${type}`))?.Target ?? `${type}.xml`);
  const isMac = listElements(workbook, "workbookPr").some(({ date1904 }) => date1904 === "1" || date1904 === "true");
  const styles = readStyles(readLinked("styles"), isMac ? EPOCHS.mac : EPOCHS.windows);
  const strings = readSharedStrings(readLinked("sharedStrings"));
  const show = (value: string, { t: type = "n", s: style = "0" }: Attributes): Shown => {
    if (type === "b") return { text: value === "1" ? "TRUE" : "FALSE" };
    if (type === "d") return { text: value.slice(0, 10), kind: "date" };
    // Excel keeps 15 digits, and may write 7.1 as 7.0999999999999996.
    if (type === "n") return (styles[Number(style)] ?? showNumber)(Number(Number(value).toPrecision(15)));
    const text = type === "s" ? strings[Number(value)] : value;
    if (text === undefined) throw damaged(name, "the text of a cell is missing");
    return { text: unescapeText(text) };
  };
  // A few bytes can repeat a long text, or stand for thousands of empty cells.
  let size = 0;
  const spend = (more: number): void => {
    size += more;
    if (size > MAX_TEXT_LENGTH) throw tooLarge(name);
  };
  const paths = new Map(links.map(({ Id, Target }) => [Id, Target]));
  return listElements(workbook, "sheet").map((sheet) => {
    const id = Object.entries(sheet).find(([key]) => key.endsWith(":id"))?.[1];
    const xml = read(paths.get(id) ?? "");
    if (!/sheet>\s*$/.test(xml.slice(-100))) throw damaged(name, "a sheet is cut short");
    return { name: sheet.name ?? "", ...readRows(xml, show, spend) };
  });
}
