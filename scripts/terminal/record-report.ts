import { formatVersionRange } from "../../build/records/ranges.js";
import type { Affected, AnyRecord } from "../../build/records/schemas.js";
import type { GangDetail } from "../../build/replies/schemas.js";
import { searchTable } from "./search-report.js";
import { formatTable } from "./tables.js";

const INDENT = "  ";

/** A line for each field that has a value, and then the long lists. A field that is added needs no code here. */
export function formatRecord(record: AnyRecord | GangDetail, width: number): string {
  const lists = formatLists(record);
  const fields = Object.entries(record).filter(([name, value]) => !(name in lists) && describe(value) !== "");
  const margin = Math.max(...fields.map(([name]) => name.length)) + INDENT.length;
  const lines = fields.flatMap(([name, value]) =>
    wrap(describe(value), width - margin).map((line, at) => (at === 0 ? name : "").padEnd(margin) + line),
  );
  const sections = Object.entries(lists).flatMap(([name, rows]) =>
    rows.length === 0 ? [] : ["", name, ...rows.map((row) => INDENT + row)],
  );
  return [...lines, ...sections].join("\n");
}

function formatLists(record: AnyRecord | GangDetail): Record<string, string[]> {
  const asLines = (rows: unknown[], table: string): string[] => (rows.length === 0 ? [] : table.split("\n"));
  const lists: Record<string, string[]> = {};
  if ("affected" in record) lists.affected = [...new Set(record.affected.map(describeAffected))];
  if ("cycles" in record) {
    const headings = Object.keys(record.cycles[0] ?? {}).map((name) => name.toUpperCase());
    const rows = record.cycles.map((cycle) => Object.values(cycle).map(describe));
    lists.cycles = asLines(rows, formatTable([headings, ...rows]));
  }
  if ("vulnerabilities" in record) {
    lists.vulnerabilities = asLines(record.vulnerabilities, searchTable("cves", record.vulnerabilities));
    lists.latest_incidents = asLines(record.latest_incidents, searchTable("incidents", record.latest_incidents));
  }
  if ("exploits" in record) lists.exploits = record.exploits.map(({ url, ...rest }) => `${url} (${describe(rest)})`);
  if ("references" in record) {
    lists.references = record.references.map(({ url, tags }) => (tags.length > 0 ? `${url} (${describe(tags)})` : url));
  }
  return lists;
}

function describeAffected({
  vendor,
  product,
  purl,
  versionRange,
  ranges,
  cpes,
  unaffected,
  ...rest
}: Affected): string {
  const name = purl ?? [vendor, product].filter(Boolean).join(" / ");
  const notes = describe({ ...rest, unaffected: unaffected && formatVersionRange(unaffected) });
  return `${name}: ${versionRange ?? "versions not stated"} (${notes})`;
}

function describe(value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(describe).join(", ");
  if (typeof value !== "object") return String(value ?? "").replace(/^([\d-]{10})T00:00:00\.000Z$/, "$1");
  const parts = Object.entries(value ?? {}).map(([name, part]) => [name, describe(part)]);
  return parts.flatMap(([name, text]) => (text ? `${name}: ${text}` : [])).join("; ");
}

/** A word that is too long, such as a link, stays whole. */
function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${Math.max(width, 20) - 1}}(?=\\s|$)|\\S+`, "g")) ?? [];
}
