import * as z from "zod";
import { optionalList } from "../../formats/shapes.js";
import { parseVersionRange } from "../../records/ranges.js";
import type { VersionRange, VersionScheme } from "../../records/schemas.js";
import { cleanLine } from "../../records/text.js";
import { compareVersions, isVersion } from "../../records/versions/compare.js";
import { makeInterval, type Term, termToInterval } from "../../records/versions/intervals.js";
import { everyVersion, inOrder, isBefore, isEmpty, nextBranch, subtract } from "../../records/versions/range-sets.js";

// One item of `versions` in a CVE record.

export const statusSchema = z
  .string()
  .trim()
  .toLowerCase()
  .pipe(z.enum(["affected", "unaffected", "unknown"]));
const versionText = z.string().overwrite(cleanLine);

export const versionItemSchema = z.object({
  version: versionText.default(""),
  status: statusSchema,
  versionType: z.string().toLowerCase().optional(),
  lessThan: versionText.optional(),
  lessThanOrEqual: versionText.optional(),
  changes: optionalList(z.object({ at: versionText, status: statusSchema })),
});

export type VersionItem = z.infer<typeof versionItemSchema>;
type Change = VersionItem["changes"][number];

export type ItemReading =
  | { kind: "ranges"; affected: VersionRange[]; unaffected: VersionRange[]; text: string }
  /** `silent`: a placeholder such as `n/a`. */
  | { kind: "silent" | "commits" | "unread"; text: string };

const PLACEHOLDER = /^(?:|-+|\?+|n\/?a\.?|unspecified|unknown|none|null|undefined|not (?:applicable|specified))$/i;
const FROM_THE_START = /^(?:0(?:\.0)*|\*|<.*|(?:all|any|previous|earlier|prior|older)(?: (?:versions?|releases?))?)$/i;
const PLAIN_VERSION = /^\d{1,9}(?:\.\d{1,9}){1,5}[a-z]?$/;
const COMMIT = /^(?:commit:? )?(?=\d*[a-f])[0-9a-f]{7,64}$/i;
/** `WCD9380` is a chip that some CNAs list as a version. */
const MODEL_NUMBER = /^(?!ver)[a-z]{2,}[^.]*$/i;
const SCHEMES = new Map<string, VersionScheme>([
  ["rpm", "rpm"],
  ["deb", "deb"],
  ["python", "pep440"],
  ["maven", "maven"],
]);

export function isPlaceholder(text: string): boolean {
  return PLACEHOLDER.test(text);
}

export function upperBound(item: VersionItem): string | undefined {
  return item.lessThan ?? item.lessThanOrEqual;
}

/** `semver` is not taken at its word: it is claimed for 10.2.9-h1, which SemVer would put before 10.2.9. */
export function chooseScheme(items: VersionItem[]): VersionScheme {
  const schemes = new Set(items.map((item) => SCHEMES.get(item.versionType ?? "")));
  return (schemes.size === 1 ? [...schemes][0] : undefined) ?? "general";
}

/** `names` are the product's, which some CNAs repeat before a version. */
export function readItem(item: VersionItem, names: string[], scheme: VersionScheme): ItemReading {
  const text = formatItem(item);
  const version = withoutName(item.version, names);
  const stated = upperBound(item);
  const upper = stated === undefined ? undefined : withoutName(stated, names);
  const namesNothing = (isPlaceholder(version) || version === "0") && isPlaceholder(upper ?? "");
  if (namesNothing && item.changes.length === 0) return { kind: "silent", text };
  if (isCommit((upper ?? version).replace(/^[<=\s]+/, ""), item)) return { kind: "commits", text };

  const bounded = upper === undefined ? undefined : readBounds(item, version, upper, scheme);
  const ranges = bounded === undefined ? readText(version, scheme) : bounded.range && [bounded.range];
  if (ranges === null) return { kind: "unread", text };
  const hasChanges = item.changes.length > 0 || !!bounded?.fixes.length;
  if (item.status === "affected" && !hasChanges) return { kind: "ranges", affected: ranges, unaffected: [], text };
  const affected = ranges.map((range) =>
    affectedPart(range, item.status, [...item.changes, ...(bounded?.fixes ?? [])]),
  );
  if (!affected.every((part) => part !== null)) return { kind: "unread", text };
  const rest = item.status === "unaffected" ? ranges.flatMap((range) => subtract(range, affected.flat()) ?? []) : [];
  return { kind: "ranges", affected: affected.flat(), unaffected: rest, text };
}

function formatItem(item: VersionItem): string {
  const upper = upperBound(item);
  const changes = item.changes.map(({ at, status }) => ` (${status} from ${at})`).join("");
  if (upper === undefined) return item.version + changes;
  const lower = isPlaceholder(item.version) || item.version === "0" ? "" : `>=${item.version} `;
  return `${lower}${item.lessThan === undefined ? "<=" : "<"}${upper}${changes}`;
}

function withoutName(text: string, names: string[]): string {
  const lower = text.toLowerCase();
  const name = names.find((name) => lower.startsWith(name) && /^[ :_-]/.test(text.slice(name.length)));
  return name === undefined ? text : text.slice(name.length).replace(/^[ :_-]+/, "");
}

function isCommit(text: string, item: VersionItem): boolean {
  if (item.versionType === "git" && /^\d{12,}$/.test(text)) return true;
  return COMMIT.test(text) && (text.length >= 12 || item.versionType === "git");
}

function readText(text: string, scheme: VersionScheme): VersionRange[] | null {
  // Most items are bare numbers, up to thousands for one product.
  if (PLAIN_VERSION.test(text)) return [{ min: text, min_inclusive: true, max: text, max_inclusive: true, scheme }];
  const ranges = parseVersionRange(text, scheme);
  return ranges?.some(({ min, max }) => min === max && MODEL_NUMBER.test(min ?? "")) ? null : ranges;
}

function readBounds(
  item: VersionItem,
  version: string,
  upperText: string,
  scheme: VersionScheme,
): { range: VersionRange | null; fixes: Change[] } {
  // Juniper gives the fix of each maintenance line: "24.2R1-S2, 24.2R2".
  const [first = "", ...further] = upperText.split(/, ?/);
  const listsFixes = item.lessThan !== undefined && further.length > 0 && further.every((at) => isVersion(at, scheme));
  const upper = upperTerm(item, listsFixes ? first : upperText, version);
  const fixes = listsFixes ? further.map((at): Change => ({ at, status: "unaffected" })) : [];
  // Taken literally, "from 131 and less than 131" is empty. Chrome means everything before it, and a CNA that
  // calls it unaffected is naming the fix.
  const endsAtStart = upper?.operator === "<" && compareVersions(version, upper.version, scheme) === 0;
  if (endsAtStart && item.status === "unaffected")
    return { range: termToInterval({ operator: null, version }, scheme), fixes };
  const lower = endsAtStart || isCommit(version, item) ? null : lowerTerm(version);
  return { range: makeInterval(lower, upper, scheme), fixes };
}

function lowerTerm(text: string): Term | null {
  if (isPlaceholder(text) || FROM_THE_START.test(text)) return null;
  const [, after, version = ""] = /^(?:(next of|>(?!=))|>=)? ?(.*)$/i.exec(text) ?? [];
  // A branch starts a range under any name: `Orchestrator 9.2.x`, `h5.1.x`.
  const branch = /^(?:[a-z]+ )*([a-z]?\d+(?:\.\d+)*)(?:\.x)+$/i.exec(version)?.[1];
  return after ? { operator: ">", version } : { operator: ">=", version: branch ?? version };
}

function upperTerm(item: VersionItem, text: string, lower: string): Term | null {
  // Records converted from format 4 end an open range with a star after the branch's name: `log4j-core*`, `4.19*`.
  const branch = /^v?(\d+(?:\.\d+)*)(?:\.x)*\*$/i.exec(text)?.[1];
  if (branch !== undefined && item.changes.length === 0) return { operator: "<=", version: `${branch}.*` };
  if (/(?:^|[^.])\*$|^all$/i.test(text) || (isPlaceholder(text) && item.changes.length > 0)) return null;
  const [, written, version = ""] = /^(<=|<)? ?(.*)$/.exec(text) ?? [];
  const operator = written === "<=" || item.lessThan === undefined ? "<=" : "<";
  // FreeBSD gives only the patch level of the release in `version`.
  return { operator, version: /^p\d+$/.test(version) ? `${lower}-${version}` : version };
}

/** The affected part of a range whose status changes along the way. */
function affectedPart(range: VersionRange, status: Change["status"], stated: Change[]): VersionRange[] | null {
  const whole = status === "affected" ? [range] : [];
  if (stated.length === 0) return whole;
  const { scheme } = range;
  const end: Change[] = range.max === null || range.max_inclusive ? [] : [{ at: range.max, status: "unaffected" }];
  const later = stated.filter(({ at }) => range.min === null || compareVersions(at, range.min, scheme) !== -1);
  const readable = later.every(({ at }) => isVersion(at, scheme));
  const changes = readable ? inOrder([...later, ...end], ({ at }) => at, scheme) : null;
  // A fix that cannot be placed, such as a commit, leaves a range with an end of its own as it is.
  const standsAlone = range.max !== null && stated.every((change) => change.status === "unaffected");
  if (changes === null) return standsAlone ? whole : null;
  const parts = walk(range, status, changes);
  return parts.length > 0 ? parts : whole;
}

function walk(range: VersionRange, first: Change["status"], changes: Change[]): VersionRange[] {
  const { scheme } = range;
  const parts: VersionRange[] = [];
  let open = first === "affected" ? range : undefined;
  let lastFix: string | undefined;
  for (const { at, status } of changes) {
    if (status !== "unaffected") {
      const isInside = range.max === null || isBefore(at, range.max, scheme);
      open ??= { ...(isInside ? range : everyVersion(scheme)), min: at, min_inclusive: true };
    } else if (open) {
      // A fix beyond the stated end does not lengthen the range.
      parts.push(isBefore(open.max, at, scheme) ? open : { ...open, max: at, max_inclusive: false });
      [open, lastFix] = [undefined, at];
    } else if (lastFix !== undefined) {
      // Two fixes in a row are on two branches, and the later branch is affected up to its own fix.
      const min = nextBranch(lastFix);
      if (isBefore(min, at, scheme)) parts.push({ min, min_inclusive: true, max: at, max_inclusive: false, scheme });
      lastFix = at;
    }
  }
  return [...parts, ...(open ? [open] : [])].filter((part) => !isEmpty(part));
}
