import { parseIfJson } from "../../formats/shapes.js";
import { parseYamlAsText, type YamlDocument } from "../../formats/yaml.js";
import { quote } from "../../records/text.js";
import type { FileLocation, Report } from "../report.js";
import { namesField } from "./field-names.js";

// Reads YAML and JSON with every number and word left as it was written, so that the version 1.10 does not become 1.1
// nor the country NO false. Each field then reads its own text.

/** A value in a file, not yet checked. */
export interface RawValue {
  value: unknown;
  /** Where a part of the value stands, or else the nearest thing around it. */
  placeOf(path: readonly PropertyKey[]): FileLocation;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

export function readYaml(text: string, file: string, report: Report): RawValue[] {
  return parseYamlAsText(text, namesField).flatMap(({ value, problems, findLine }) => {
    for (const { line, message } of problems) report.problem({ file, line }, message);
    return value === undefined ? [] : { value, placeOf: (path) => ({ file, line: findLine(path) }) };
  });
}

/** JSON is YAML too, but its own parser is far faster: YAML's only finds lines, and forgives a trailing comma. */
export function readJson(text: string, file: string, report: Report): RawValue[] {
  const value = parseJson(text);
  if (value === undefined) {
    const [first = "", second] = text.trim().split("\n", 2);
    const hasLines = second !== undefined && parseJson(first) !== undefined;
    return hasLines ? readJsonLines(text, file, report) : readYaml(text, file, report);
  }
  let parsed: YamlDocument[] | undefined;
  const placeOf: RawValue["placeOf"] = (path) => {
    parsed ??= parseYamlAsText(text, namesField);
    return { file, line: parsed[0]?.findLine(path) };
  };
  return [{ value, placeOf }];
}

export function readJsonLines(text: string, file: string, report: Report): RawValue[] {
  if (text.trimStart().startsWith("[") && parseJson(text) !== undefined) return readJson(text, file, report);
  return text.split(/\r\n?|\n/).flatMap((source, index) => {
    if (source.trim() === "") return [];
    const place = { file, line: index + 1 };
    const value = parseJson(source.trim().replace(/,$/, ""));
    if (value !== undefined) return { value, placeOf: () => place };
    report.problem(place, `this line is not JSON: ${quote(source)}; write each record whole on a line of its own`);
    return [];
  });
}

/** JSON with its numbers as text; undefined if it is not JSON. */
export function parseJson(text: string): unknown {
  return parseIfJson(text.replace(STRING_OR_NUMBER, (token) => (token.startsWith('"') ? token : `"${token}"`)));
}
