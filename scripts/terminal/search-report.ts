import { type Column, fields, listCells, listHeadings } from "../../build/export/columns.js";
import { type Cell, formatCsv } from "../../build/formats/csv-writer.js";
import { formatCount, formatCounted } from "../../build/progress.js";
import type { CveRow, ProductRow } from "../../build/records/rows.js";
import type { ListPage, Stats } from "../../build/replies/schemas.js";
import type { ListName } from "../../build/trust/release.js";
import { formatTable } from "./tables.js";

export type SearchedList = Exclude<ListName, "products">;
type Rows = { [List in SearchedList]: ListPage<List>["items"][number] };

interface Layout<Row> {
  counted: [one: string, several: string];
  table: Column<Row>[];
  /** Default: the table's, uncut. */
  csv?: Column<Row>[];
}

const PRODUCT_WIDTH = 30;
const TITLE_WIDTH = 60;

const published: Column<{ published_at: string | null }> = ["published", (row) => row.published_at?.slice(0, 10)];

const LAYOUTS: { [List in SearchedList]: Layout<Rows[List]> } = {
  cves: {
    counted: ["vulnerability matches", "vulnerabilities match"],
    table: [
      ...fields("id", "severity"),
      ["cvss", (row) => row.cvss?.score.toFixed(1)],
      ["kev", (row) => (row.kev ? "yes" : null)],
      published,
      ["products", (row) => shorten(listProducts(row).join(", "), PRODUCT_WIDTH)],
      ["title", (row) => row.title ?? row.summary],
    ],
    csv: [
      ...fields("id", "severity"),
      ["cvss", (row) => row.cvss?.score],
      ["epss", (row) => row.epss?.score],
      ...fields("kev", "exploit", "published_at"),
      ["products", listProducts],
      ...fields("title", "summary"),
    ],
  },
  advisories: {
    counted: ["advisory matches", "advisories match"],
    table: [
      ...fields("id", "severity"),
      published,
      ...fields("publisher"),
      ["title", (row) => row.title ?? row.summary],
    ],
  },
  news: {
    counted: ["news item matches", "news items match"],
    table: [...fields("id"), published, ...fields("publisher", "title")],
  },
  incidents: {
    counted: ["leak claim matches", "leak claims match"],
    table: [...fields("id"), published, ["status", (row) => row.claim_status], ...fields("gang", "domain", "victim")],
  },
  breaches: {
    counted: ["breach notice matches", "breach notices match"],
    table: [
      ...fields("id"),
      published,
      ...fields("source", "domain"),
      ["organisation", (row) => row.organisation ?? row.title],
    ],
  },
  gangs: {
    counted: ["gang matches", "gangs match"],
    table: [
      ...fields("slug"),
      ["claims", (row) => row.incident_count],
      ["last_seen", (row) => row.last_seen_at?.slice(0, 10)],
      ["names", (row) => [row.name, ...row.aliases].join(", ")],
    ],
  },
  lifecycles: {
    counted: ["life cycle matches", "life cycles match"],
    table: [...fields("id", "name", "category"), ["cycles", (row) => row.cycles.map(({ name }) => name).join(", ")]],
  },
};

export function searchTable<List extends SearchedList>(list: List, rows: readonly Rows[List][]): string {
  const { table } = LAYOUTS[list];
  // An id is never cut, since it is there to be copied.
  const fit = (cell: Cell, column: number): Cell =>
    typeof cell === "string" && column > 0 ? shorten(cell, TITLE_WIDTH) : cell;
  const headings = listHeadings(table).map((heading) => heading.toUpperCase());
  return formatTable([headings, ...rows.map((row) => listCells(table, row).map(fit))]);
}

export function searchCsv<List extends SearchedList>(list: List, rows: readonly Rows[List][]): string {
  const { table, csv = table } = LAYOUTS[list];
  return formatCsv([listHeadings(csv), ...rows.map((row) => listCells(csv, row))]);
}

/** How much was found, and the hints that keep a miss from looking like "no vulnerabilities". */
export function searchNotes(list: SearchedList, found: ListPage<SearchedList>): string[] {
  const { items, total } = found;
  const shown = items.length < total ? `; the first ${formatCount(items.length)} are shown (see --limit)` : "";
  return [`${formatCounted(total, ...LAYOUTS[list].counted)}${shown}`, ...hintNotes(found)];
}

/** What a page's filters could not judge. */
export function hintNotes(page: ListPage<ListName> | Stats): string[] {
  const warnings = ("warnings" in page && page.warnings) || [];
  return [...describeHints(page), ...warnings.map(({ message }) => message)];
}

function describeHints(page: ListPage<ListName> | Stats): string[] {
  const hints = "hints" in page ? page.hints : undefined;
  if (!hints) return [];
  if ("missing" in hints) {
    const gaps = Object.entries(hints.missing).filter(([, count]) => count);
    return [
      ...gaps.map(([field, count = 0]) => `Left out for having no ${field}: ${formatCounted(count, "record")}.`),
      ...(hints.guessed ? [`Country guessed from the domain: ${formatCounted(hints.guessed, "record")}.`] : []),
    ];
  }
  const notes: string[] = [];
  const { matched_names: matched, related_names: related, unattributed } = hints;
  if (matched.length === 0) notes.push("No record has that name, which does not mean that the product is safe.");
  if (related.length > 0) notes.push("Near names that were not matched:", ...related.map(nameLine));
  if (unattributed.count > 0) {
    const records = formatCounted(
      unattributed.count,
      "record names no product but mentions",
      "records name no product but mention",
    );
    notes.push(`${records} it: sealfeed search '${unattributed.q}'`);
  }
  return notes;
}

function nameLine({ vendor, product, count }: ProductRow): string {
  const name = [vendor, product].filter((part) => part !== null).join(" / ");
  return `  ${shorten(name, TITLE_WIDTH + PRODUCT_WIDTH)} (${formatCount(count)})`;
}

function listProducts({ affected }: CveRow): string[] {
  return [...new Set(affected.flatMap(({ vendor, product }) => product ?? vendor ?? []))];
}

function shorten(text: string, width: number): string {
  const characters = [...text];
  return characters.length <= width ? text : `${characters.slice(0, width - 1).join("")}…`;
}
