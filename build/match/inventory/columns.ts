import { SealfeedError, withOption } from "../../errors.js";
import { findTables, headingKey, listHeadings, type Table, type Tables } from "../../formats/csv.js";
import { nearest, quote } from "../../records/text.js";
import { notAnInventory, refuse, type TextFile } from "./reader.js";

// Which of a sheet's columns means what.

const ROLES = ["vendor", "product", "version", "name", "host", "purl", "cpe"] as const;
export type Role = (typeof ROLES)[number];

/**
 * Each role's columns, and each column's headings. Asset tools often export both Vendor and Publisher, so those
 * are separate here, and the first with a value counts.
 */
const USUAL_HEADINGS: Record<Role, string[][]> = {
  vendor: [["vendor", "vendor name", "üretici"], ["manufacturer"], ["publisher"]],
  product: [
    ["product", "product name", "ürün"],
    ["software", "software name"],
    ["application", "application name"],
    ["package", "package name"],
  ],
  version: [["version", "product version", "software version", "installed version", "display version", "sürüm"]],
  name: [["name"], ["display name"]],
  host: [["host", "host name"]],
  purl: [["purl", "package url"]],
  cpe: [["cpe", "cpe23", "cpe name"]],
};

/** Where a sheet has none of a role's usual columns, the first of these that it has counts. */
const FALLBACK_HEADINGS: Partial<Record<Role, string[]>> = {
  vendor: ["software vendor", "software publisher", "application publisher", "application vendor", "app publisher"],
  product: ["app name", "program name", "software title"],
  version: [
    "application version",
    "app version",
    "package version",
    "application short version",
    "bundle short version",
  ],
  host: [
    "device name",
    "computer name",
    "ps computer name",
    "asset name",
    "machine name",
    "server name",
    "computer",
    "fqdn",
    "asset unique",
    "host identifier",
  ],
};

/** The product of a list of machines, but only a remark in a list of software. */
const SYSTEM = ["operating system", "os", "os name"];
const SYSTEM_VERSION = ["os version", "operating system version"];
/** Beside one of these, "Name" may as well be a machine's. */
const PLATFORM_HEADING =
  /^(?:os|operatingsystem|system|platform|firmware|model|app|program|isletimsistemi)(?:name|type|family)?$/;
const HOST_NAME = /^\S+(?:[-_]\d{1,3}|0\d|\.(?:local|lan|corp|internal))$/i;
const MAX_LISTED_HEADINGS = 40;

const listUsual = (role: Role): string[] => USUAL_HEADINGS[role].flatMap((headings) => headings.slice(0, 1));
const isAmong = (heading: string, headings: string[]): boolean =>
  headings.map(headingKey).includes(headingKey(heading));

/** A heading that the user names means only that, and no other heading then means the same. */
function listColumns(chosen: Record<string, string>): Record<string, string[]> {
  const unknown = Object.keys(chosen).find((key) => !ROLES.some((role) => role === key));
  if (unknown !== undefined) {
    const message = `--column cannot name ${quote(unknown)}; choose from ${ROLES.join(", ")}`;
    throw withOption(new SealfeedError("usage", message), "columns");
  }
  const open = ROLES.filter((role) => !(role in chosen));
  const single = [...open.flatMap((role) => FALLBACK_HEADINGS[role] ?? []), ...SYSTEM, ...SYSTEM_VERSION];
  const columns = [...open.flatMap((role) => USUAL_HEADINGS[role]), ...single.map((heading) => [heading])];
  return Object.fromEntries([
    ...columns.map((all) => [all[0], all.filter((heading) => !isAmong(heading, Object.values(chosen)))]),
    ...Object.entries(chosen).map(([role, heading]) => [role, [heading]]),
  ]);
}

function askForColumn(place: string, found: string, headings: string[], role: string, guess?: string): never {
  const listed = headings.slice(0, MAX_LISTED_HEADINGS).map(quote).join(", ");
  const example = `--column ${role}=${quote(guess ?? "HEADING")}`;
  refuse(place, `${found}; the headings are ${listed}; name the right one with ${example}`, "columns");
}

function findColumns({ columns }: Table<string>, role: Role): string[] {
  const usual = listUsual(role).filter((column) => columns.includes(column));
  return usual.length > 0
    ? usual
    : (FALLBACK_HEADINGS[role] ?? []).filter((column) => columns.includes(column)).slice(0, 1);
}

/** One run may read several sheets. One that has none of the named headings, but the usual ones, is read by those. */
function readAsUsual({ text, name, options }: TextFile): Tables<string> | undefined {
  const found = findTables(text, name, listColumns({}));
  const [table] = found?.tables ?? [];
  const named = ROLES.filter((role) => options.columns?.[role] !== undefined);
  return table && named.every((role) => findColumns(table, role).length > 0) ? found : undefined;
}

export function readTablesOf(file: TextFile): Tables<string> {
  const { text, name } = file;
  const chosen = Object.entries(file.options.columns ?? {});
  const found = findTables(text, name, listColumns(Object.fromEntries(chosen)));
  const absent = chosen.filter(([role]) => !found?.tables[0]?.columns.includes(role));
  const headings = found?.tables[0]?.headings ?? listHeadings(text);
  file.options.onHeadings?.(name, headings);
  if (found && absent.length === 0) return found;
  if (absent[0] === undefined) {
    if (headings.length < 2) notAnInventory(name, "found no header row");
    askForColumn(name, "found no header row with product, purl or cpe", headings, "product");
  }
  const [role, heading] = absent[0];
  const near = nearest(heading, headings);
  const isOtherSheet = absent.length === chosen.length && (near === undefined || headingKey(near) === role);
  const usual = isOtherSheet ? readAsUsual(file) : undefined;
  return usual ?? askForColumn(name, `no column is called ${quote(heading)}`, headings, role, near);
}

export const isProductHeading = (cell: string): boolean => isAmong(cell, USUAL_HEADINGS.product.flat());

/** A known column's heading as it is written. */
export function findHeading({ columns, headings, unknown }: Table<string>, column: string): string {
  return headings.filter((heading) => !unknown.includes(heading))[columns.indexOf(column)] ?? column;
}

/** A slip of the pen, or a heading such as "Software / OS". */
function mayMean(heading: string, role: Role): boolean {
  const isPair = heading.split(/[/&]| or /).some((part) => isAmong(part, listUsual(role)));
  return isPair || nearest(heading, [role]) !== undefined;
}

function askFor(role: Role, table: Table<string>, place: string): never {
  const near = table.unknown.find((heading) => mayMean(heading, role));
  const hint = near === undefined ? "" : ` (is ${quote(near)} meant to be?)`;
  askForColumn(place, `no column is called ${role}${hint}`, table.headings, role, near);
}

/** Machines that were taken for products would all seem to be safe. */
function checkNamesAreProducts(table: Table<string>, name: string, place: string): void {
  const { headings, unknown, rows } = table;
  if (unknown.some((heading) => mayMean(heading, "product"))) askFor("product", table, place);
  const platform = headings.find((heading) =>
    heading.split("/").some((part) => PLATFORM_HEADING.test(headingKey(part))),
  );
  const hostLike = rows.filter(({ cells }) => HOST_NAME.test(cells[name] ?? ""));
  const isDoubtful = platform !== undefined && findColumns(table, "host").length === 0;
  if (!isDoubtful && hostLike.length <= rows.length / 2) return;
  const found = `no column is called product, and ${quote(findHeading(table, name))} may hold machines or products`;
  askForColumn(place, found, headings, "product", platform);
}

/** The columns of each role. It refuses a table that leaves its products or versions in doubt. */
export function chooseColumns(table: Table<string>, place: string): Map<Role, string[]> {
  const chosen = new Map(ROLES.map((role) => [role, findColumns(table, role)]));
  const first = (role: Role): string | undefined => chosen.get(role)?.[0];
  const [system, systemVersion] = [SYSTEM, SYSTEM_VERSION].map((all) => all.find((one) => table.columns.includes(one)));
  const hasIds = Boolean(first("purl") ?? first("cpe"));
  if (!first("product") && !hasIds) {
    const name = first("name");
    if (system && (!name || (systemVersion && !first("version")))) chosen.set("product", [system]);
    else if (!name) askFor("product", table, place);
    else {
      checkNamesAreProducts(table, name, place);
      chosen.set("product", findColumns(table, "name")).set("name", []);
    }
  }
  const isSystem = isAmong(findHeading(table, first("product") ?? ""), SYSTEM);
  if (isSystem && systemVersion && !first("version")) chosen.set("version", [systemVersion]);
  if (!first("version") && !hasIds) askFor("version", table, place);
  return new Map([...chosen].filter(([, columns]) => columns.length > 0));
}
