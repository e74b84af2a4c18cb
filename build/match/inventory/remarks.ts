// Tells the titles, footers and covers of sheets from their data.

const REMARKS = [
  // Markdown's fence around a pasted table.
  /^(?:`{3,}|~{3,})\w*$/,
  // Total Commander is no total, and Notes 12 no note.
  /^(?:(?:grand |sub-?)?totals?|sum|count|page)(?:$|\s*[:=]| \d+(?: |$)| (?:of|number|items|rows|assets|devices|hosts)\b)/i,
  /^(?:report |last )?(?:generated|exported|printed|created|prepared|updated)(?:$|:| (?:by|on|at|from|with)\b| \d)/i,
  /^(?:notes?|source|date|author|owner):/i,
  /^(?:(?:report|document|template) )?(?:version|revision):?$/i,
  /^(?:©|copyright |confidential\b|end of (?:report|list)|\d+ (?:rows?|items?|records?|assets?)\b)/i,
];
const DATE = /^(?:\d{4}[-./]\d\d[-./]\d\d|\d\d?[-./]\d\d?[-./](?:19|20)\d\d)(?:[ T].*)?$/;

/** Such as `Total: 18` or `Exported by the asset tool`. */
export const isRemark = (cell: string): boolean => REMARKS.some((remark) => remark.test(cell.trim()));

/** Whether a row that stands in no table seems to be an item's. */
export function holdsVersion(cells: string[], version = /^v?\d+\.\d/i): boolean {
  const filled = cells.map((cell) => cell.trim()).filter(Boolean);
  if (filled.some((cell) => /^(?:pkg|cpe):/i.test(cell))) return true;
  return (
    filled.length > 1 && !isRemark(filled[0] ?? "") && filled.some((cell) => version.test(cell) && !DATE.test(cell))
  );
}
