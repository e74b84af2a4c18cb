import { decodeText } from "../../../formats/text.js";
import { quote } from "../../../records/text.js";
import type { InventoryItem } from "../item.js";
import {
  type Line,
  listLines,
  MAX_LINE_LENGTH,
  makeLocal,
  makePackage,
  type TextFile,
  withWarnings,
} from "../reader.js";

// pip's requirements files.

const NAME = /^([a-z\d][\w.-]*)\s*(?:\[[^\]]*\])?\s*/i;
const CLAUSE = /^(?:===?|~=|!=|[<>]=?)\s*v?\d[\w.*+!-]*$/i;
const INCLUDE = /^(?:-r|--requirement)[\s=]*["']?(.+?)["']?$/;
const ADDRESS = /^(?:[a-z+]+:\/\/|git[+@])/i;
const PATH = /^(?:file:|[.~$/\\]|[a-z]:\\)|^[^\s=<>]*(?:[/\\][^\s=<>]*|\.whl|\.tar\.gz|\.zip)$/i;

/** pip's options that name no package: those with a value, and those with none. */
const OPTIONS =
  /(?:^|\s)(?:(?:-[cifC]|--(?:constraint|(?:extra-)?index-url|find-links|trusted-host|(?:no|only)-binary|use-feature|hash|config-settings|(?:global|install)-option))[\s=]*(?:"[^"]*"|'[^']*'|\S)+|--(?:no-index|pre|prefer-binary|require-hashes)(?=\s|$))/g;
const MAX_STATEMENT_LENGTH = 100_000;

/** As pip joins them: a backslash takes in the next line, even an empty one, and comments go afterwards. */
function listStatements({ name, text }: TextFile): Line[] {
  const statements: Line[] = [];
  let open: Line | undefined;
  for (const [index, written] of text.split(/\r\n?|\n/).entries()) {
    const code = /^\s*#/.test(written) ? "" : written.trimEnd();
    const line = open ?? { text: "", place: `${name}:${index + 1}` };
    if (line !== open) statements.push(line);
    line.text += code.replace(/\\$/, "");
    open = code.endsWith("\\") ? line : undefined;
  }
  return statements
    .map(({ text, place }) => ({ text: text.slice(0, MAX_STATEMENT_LENGTH).replace(/\s#.*/, "").trim(), place }))
    .filter(({ text }) => text !== "");
}

/** An address may hold a password. */
const withoutSecrets = (text: string): string => text.replace(/(?<=\/\/)[^/\s]*@|\?\S*/g, "");

const refuseLine = ({ text, place }: Line): InventoryItem => ({
  place,
  problem: `${quote(withoutSecrets(text))} is not a requirement such as django==4.2.1`,
});

function readLocation(location: string, name: string | undefined, place: string): InventoryItem {
  const [, wheel, version] = /([\w.]+)-(\d[^-/]*)-[^/]*\.whl(?:#.*)?$/.exec(location) ?? [];
  if (wheel) return makePackage("pypi", wheel, version, place);
  const known = name ?? /[#&]egg=([\w.-]+)/.exec(location)?.[1];
  const isRemote = ADDRESS.test(location) && !location.startsWith("file:");
  if (!isRemote) return makeLocal(known ?? withoutSecrets(location), undefined, place);
  if (known) return makePackage("pypi", known, undefined, place);
  return { place, problem: `${quote(withoutSecrets(location))} does not name its package; write NAME @ ADDRESS` };
}

function readRequirement({ text, place }: Line): InventoryItem {
  const requirement = text.replace(/;.*/, "").trim();
  if (ADDRESS.test(requirement) || (PATH.test(requirement) && !requirement.includes("@")))
    return readLocation(requirement, undefined, place);
  const [start = "", name] = NAME.exec(requirement) ?? [];
  const rest = requirement.slice(start.length).replace(/^\((.*)\)$/, "$1");
  if (name && rest.startsWith("@")) return readLocation(rest.slice(1).trim(), name, place);
  const clauses = rest.split(",").flatMap((clause) => clause.trim() || []);
  if (!name || !clauses.every((clause) => CLAUSE.test(clause))) return refuseLine({ text, place });
  const pin = clauses.map((clause) => /^===?\s*([^*]+)$/.exec(clause)?.[1]).find(Boolean);
  return makePackage("pypi", name, pin, place);
}

function readIncluded(path: string, { place }: Line, from: TextFile, seen: Set<string>): InventoryItem[] {
  const { options } = from;
  // Lines that cannot be read are quoted in the report, so a stranger's file must not include just any other.
  const included = /^[^/\\:][^:]*\.(?:txt|in|pip)$/.test(path) ? options.readBeside?.(from.name, path) : undefined;
  if (included === undefined)
    return [{ place, problem: `it includes ${quote(path)}, which was not read; give that file too` }];
  if (seen.has(included.name)) return [];
  const { name, bytes } = included;
  return readRequirements({ name, text: decodeText(bytes, name, options.encoding), options }, seen);
}

function readStatement({ text, place }: Line, file: TextFile, seen: Set<string>): InventoryItem[] {
  const line = { text: text.replace(OPTIONS, "").trim().slice(0, MAX_LINE_LENGTH), place };
  if (line.text === "") return [];
  const included = INCLUDE.exec(line.text)?.[1];
  if (included) return readIncluded(included, line, file, seen);
  const editable = /^(?:-e|--editable)[\s=]*(.+)/.exec(line.text)?.[1];
  if (editable) return [readLocation(editable, undefined, place)];
  return [line.text.startsWith("-") ? refuseLine(line) : readRequirement(line)];
}

export function readRequirements(file: TextFile, seen = new Set<string>()): InventoryItem[] {
  seen.add(file.name);
  const statements = listStatements(file);
  const items = statements.flatMap((line) => readStatement(line, file, seen));
  // No tool that resolves dependencies writes a range, or a bare name.
  const isByHand = statements.some(({ text }) => /^[a-z\d][\w.-]*(?:\[[^\]]*\])?\s*(?:$|[<>~!;])/i.test(text));
  const gap = `${file.name}: it is no lock file, so what its packages need is not checked; make one with pip freeze or pip-compile`;
  return withWarnings(items, isByHand ? [gap] : []);
}

/** The table that `pip list` prints. */
export function readPipList(file: TextFile): InventoryItem[] {
  const lines = listLines(file).filter(
    ({ text }) => !/^(?:Package +Version|-+ +-|\[notice\]|WARNING:|DEPRECATION:)/.test(text),
  );
  const editableAt = /^(Package .*)Editable project location/m.exec(file.text)?.[1]?.length;
  return lines.map(({ text, place }) => {
    const [, name, version] = /^([\w.-]+) +(\d\S*)(?: |$)/.exec(text) ?? [];
    if (name === undefined) return { place, problem: `${quote(text)} is not a package's name and version` };
    const isEditable = editableAt !== undefined && Boolean(text[editableAt]?.trim());
    return isEditable ? makeLocal(name, version, place) : makePackage("pypi", name, version, place);
  });
}
