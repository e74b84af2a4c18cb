import { quote } from "../../records/text.js";
import type { InventoryItem } from "./item.js";
import { type Line, listLines, type TextFile, withWarnings } from "./reader.js";

// The tables that `winget list` and `Get-WinGetPackage` print: name, id and version, and perhaps more.

/** In any of winget's languages. A spinner may stand before it, and Korean's second heading has a space. */
export const WINGET_HEADER =
  /^(?=[^\n]{0,999}\n-{2,}[- ]*$)[-\\|/ \b]*((\p{L}+ +)((?:장치 )?\p{L}+ +)((?:\w*vers|wersja|верс|sürüm|版本|バージョン|버전)\S* *).*)/imu;
/** Rules, prompts, Markdown's fences, and sentences such as `3 upgrades available.` */
const NO_ROW = /^(?:[-\\|/ \b]*$|PS .*>|[A-Z]:\\.*>|```|(?!.* {2})(?:\d+ .*[.。]|.*:)$)/;
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\p{Emoji_Presentation}]/u;
/** Windows PowerShell takes winget's UTF-8 for a code page, which makes three characters of an ellipsis. */
const GARBLED_ELLIPSIS = /ΓÇª|ÔÇª|ÔÇŽ|â€¦|тАж/g;
/** Combining marks, and the first of the two characters that such a code page makes of a letter such as é. */
const NO_WIDTH = /[\p{Mn}┬├─┼]/u;
const CUT = /(?:…|\.\.\.)$/;

const measure = (text: string): number =>
  [...text].reduce((width, character) => width + (WIDE.test(character) ? 2 : NO_WIDTH.test(character) ? 0 : 1), 0);

/** The length of the cell that starts the text. Each character outside ASCII may be garbled, which makes it longer. */
function findCellEnd(text: string, width: number): number {
  let [end, filled] = [0, 0];
  for (const character of text) {
    if (filled >= width) break;
    filled += measure(character);
    end += character.length;
  }
  const slack = text.slice(0, end).replace(/[ -~]/g, "").length;
  return end + Math.max(0, text.slice(end - 1, end + slack + 1).search(/ \S/));
}

function readRow({ text, place }: Line, widths: number[]): InventoryItem {
  let rest = text;
  const cells = widths.map((width) => {
    const cell = rest.slice(0, findCellEnd(rest, width));
    rest = rest.slice(cell.length);
    return cell;
  });
  const [name = "", id = "", printed = ""] = cells;
  if (!/^\S.* $/.test(name) || !/^\S/.test(id) || (printed.trim() !== "" && !/^ \S/.test(id.slice(-1) + printed))) {
    return { place, problem: `${quote(text)} does not fit the columns of its header; save the list again` };
  }
  const [version = ""] = printed.split(/ {2}/, 1).map((cell) => cell.trim());
  // `< 1.2` says only that winget has no manifest of the installed version.
  const isExact = !/^[<>]/.test(version) && !CUT.test(version);
  return { product: name.trim(), version: isExact ? version : undefined, place, columns: { Id: id.trim() } };
}

export function readWingetList(file: TextFile): InventoryItem[] {
  const lines = listLines({ ...file, text: file.text.replace(GARBLED_ELLIPSIS, "…") });
  let widths: number[] | undefined;
  const items = lines.flatMap((line, index) => {
    const [, header, name = "", id = "", version = ""] =
      WINGET_HEADER.exec(`${line.text}\n${lines[index + 1]?.text}`) ?? [];
    if (header === undefined) return widths === undefined || NO_ROW.test(line.text) ? [] : readRow(line, widths);
    widths = [measure(name), measure(id), version.endsWith(" ") ? measure(version) : Number.POSITIVE_INFINITY];
    return [];
  });
  const cut = items.filter(({ product }) => CUT.test(product ?? "")).length;
  const advice = "save the list with: Get-WinGetPackage | Export-Csv software.csv -Encoding UTF8";
  return withWarnings(
    items,
    cut > 0 ? [`${file.name}: names are cut short (${cut}), and may not be recognised; ${advice}`] : [],
  );
}
