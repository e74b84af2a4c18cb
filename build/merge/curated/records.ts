import type * as z from "zod";
import { headingKey, readTables, type Table } from "../../formats/csv.js";
import { isMapping } from "../../formats/shapes.js";
import { groupBy } from "../../group.js";
import { type DayOrder, inferDayOrder, readDate } from "../../records/dates.js";
import { nearest, quote } from "../../records/text.js";
import type { Report } from "../report.js";
import { type RawValue, readJson, readJsonLines, readYaml } from "./documents.js";
import { describeUnknownField, fieldFinder, listSynonyms } from "./field-names.js";
import { CONTENT_FOLDERS, type ContentFile, findContentFiles, readContentFile } from "./files.js";
import { CURATED_FIELDS, isDerivedField } from "./schemas.js";
import { describeIssues, objectField } from "./shapes.js";

const DATE_FIELDS = ["published_at", "modified_at", "occurred_at", "added", "due"];
const findDateField = fieldFinder(DATE_FIELDS);
/** Keys under which a document may hold its list of records, besides the folder's name. */
const LIST_KEYS = ["items", "records", "data", "vulnerabilities"];

/** One curated record. */
export interface Curated<Fields> {
  given: Fields;
  placeOf: RawValue["placeOf"];
  isTableRow: boolean;
  /** A field was invalid and has been reported, so it is not reported again as missing. */
  isFlawed: boolean;
}

type Shape = Record<string, z.ZodType>;

/** The records in the files of one folder, each with those of its fields that could be read. */
function readCurated<Fields extends Shape>(files: ContentFile[], folder: string, shape: Fields, report: Report) {
  const schema = objectField(shape);
  const fieldOf = fieldFinder(Object.keys(shape));
  const check = (raw: RawValue, isTableRow: boolean): Curated<z.output<typeof schema>>[] => {
    const result = schema.safeParse(raw.value);
    if (result.success) return [{ given: result.data, placeOf: raw.placeOf, isTableRow, isFlawed: false }];
    const issues = describeIssues(result.error);
    for (const { path, message } of issues) report.problem(raw.placeOf(path), message);
    if (!isMapping(raw.value)) return [];
    const isSound = (key: string): boolean => !issues.some(({ path }) => [key, fieldOf(key)].includes(String(path[0])));
    const rest = schema.safeParse(Object.fromEntries(Object.entries(raw.value).filter(([key]) => isSound(key))));
    return rest.success ? [{ given: rest.data, placeOf: raw.placeOf, isTableRow, isFlawed: true }] : [];
  };
  return files.flatMap((file) => {
    const raws = report.attempt(() => readRawRecords(file, folder, shape, report)) ?? [];
    settleDayOrder(raws);
    const records = raws.flatMap((raw) => check(raw, file.format === "csv"));
    dropDerivedFields(records, shape, report);
    return records;
  });
}

function readRawRecords(file: ContentFile, folder: string, shape: Shape, report: Report): RawValue[] {
  const text = readContentFile(file);
  if (text.trim() === "") report.warn({ file: file.name }, "the file is empty, as a failed export leaves one");
  if (file.format === "csv") return readRows(text, file.name, Object.keys(shape), report);
  const read = { yaml: readYaml, json: readJson, ndjson: readJsonLines }[file.format];
  return read(text, file.name, report).flatMap((document) => listRecords(document, [folder, ...LIST_KEYS]));
}

/** A document is one record, a list, or a list under one key. */
function listRecords({ value, placeOf }: RawValue, listKeys: string[]): RawValue[] {
  const inside = (step: PropertyKey, inner: unknown): RawValue => ({
    value: inner,
    placeOf: (path) => placeOf([step, ...path]),
  });
  const isEmpty = (each: unknown): boolean => each === null || each === "";
  if (Array.isArray(value)) return value.flatMap((item, index) => (isEmpty(item) ? [] : inside(index, item)));
  const [only, ...others] = isMapping(value) ? Object.entries(value).filter(([key]) => key !== "$schema") : [];
  if (only && others.length === 0 && listKeys.includes(headingKey(only[0]))) return listRecords(inside(...only), []);
  return isEmpty(value) ? [] : [{ value, placeOf }];
}

function readRows(text: string, file: string, fields: string[], report: Report): RawValue[] {
  const known = Object.fromEntries(fields.map((field) => [field, listSynonyms(field)]));
  const { tables, strays } = readTables(text, file, known);
  for (const stray of strays) {
    report.warn({ file, line: stray.line }, `not read: ${quote(stray.text)} stands above the header; move it below`);
  }
  return tables.flatMap((table) => listRows(table, file, fields, report));
}

function listRows(table: Table<string>, file: string, fields: string[], report: Report): RawValue[] {
  for (const heading of table.unknown) {
    // Spreadsheets have columns of people's own notes. Only a near miss is taken for a mistake.
    const place = { file, line: table.headerLine };
    if (nearest(heading, fields) === undefined)
      report.warn(place, `not read: ${describeUnknownField(heading, fields)}`);
    else report.problem(place, describeUnknownField(heading, fields));
  }
  return table.rows.flatMap(({ line, cells, surplus }) => {
    if (surplus[0] === undefined) return { value: cells, placeOf: () => ({ file, line }) };
    const advice = "name its column, or put quotation marks around a cell that holds the delimiter";
    report.problem({ file, line }, `the cell ${quote(surplus[0])} is under no heading; ${advice}`);
    return [];
  });
}

/** `25/03/2024` anywhere in a file settles how `03/04/2024` reads in it, unless another date says the opposite. */
function settleDayOrder(raws: RawValue[]): void {
  const dates = raws.flatMap(({ value }) => findNumericDates(value));
  const orders = new Set<DayOrder | undefined>(dates.map(({ text }) => inferDayOrder(text)).filter(Boolean));
  const [order] = orders;
  if (orders.size !== 1) return;
  for (const { holder, key, text } of dates) holder[key] = readDate(text, order) ?? text;
}

function findNumericDates(
  holder: unknown,
  depth = 0,
): { holder: Record<string, unknown>; key: string; text: string }[] {
  if (!isMapping(holder) || depth > 1) return [];
  return Object.entries(holder).flatMap(([key, text]) => {
    if (typeof text !== "string") return findNumericDates(text, depth + 1);
    return /^\D{0,12}\d\d?[-/.]/.test(text) && findDateField(key) !== undefined ? [{ holder, key, text }] : [];
  });
}

function dropDerivedFields(records: Curated<object>[], shape: Shape, report: Report): void {
  for (const field of Object.keys(shape).filter((name) => isDerivedField(shape[name]))) {
    const holders = records.filter(({ given }) => field in given);
    const advice = { gangs: "; list the CVE in the gang's cves", advisories: "; list the CVE in the advisory's cves" }[
      field
    ];
    if (holders[0]) report.warn(holders[0].placeOf([field]), `${field} is derived, and so ignored${advice ?? ""}`);
    for (const { given } of holders) Reflect.deleteProperty(given, field);
  }
}

/** Reads every curated file below `content`. */
export function loadCurated(content: string, report: Report) {
  const files = groupBy(findContentFiles(content, report), ({ type }) => type);
  const read = <Fields extends Shape>(type: keyof typeof CONTENT_FOLDERS, shape: Fields) =>
    readCurated(files.get(type) ?? [], CONTENT_FOLDERS[type], shape, report);
  return {
    cve: read("cve", CURATED_FIELDS.cve),
    advisory: read("advisory", CURATED_FIELDS.advisory),
    news: read("news", CURATED_FIELDS.news),
    incident: read("incident", CURATED_FIELDS.incident),
    breach: read("breach", CURATED_FIELDS.breach),
    gang: read("gang", CURATED_FIELDS.gang),
  };
}
