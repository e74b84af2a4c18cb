import { parseCpe } from "../../records/cpe.js";
import { packageKey, parsePurl } from "../../records/packages.js";
import { cleanLine, quote } from "../../records/text.js";
import type { Origin } from "../suppression/vex.js";
import type { Notes } from "./notes.js";

/** One thing that an organisation runs. It needs a product, a purl or a CPE. */
export interface InventoryItem {
  /** The owner's own name for it, such as a host name. */
  name?: string | null | undefined;
  vendor?: string | null | undefined;
  product?: string | null | undefined;
  version?: string | null | undefined;
  purl?: string | null | undefined;
  cpe?: string | null | undefined;
  /** Where the inventory lists it: `hosts.csv:12`. */
  place?: string | null | undefined;
  /** Why its row could not be read. It stays among the items, so that no caller can match the rest and overlook it. */
  problem?: string | null | undefined;
  /** With a `problem`: it stands for a whole project or file, not for a row. */
  unread?: "unread_project" | "unreadable_file" | null | undefined;
  /** Why it is not looked up, as a local dependency is not. Such an item is reported too. */
  unchecked?: string | null | undefined;
  /** What its SBOM calls it: a `bom-ref` or an `SPDXID`. */
  ref?: string | null | undefined;
  /** The `ref` of the system package that installed it. */
  owner?: string | null | undefined;
  /** It is what a CycloneDX SBOM describes, and not one of the parts. */
  isInMetadata?: boolean | undefined;
  /** Whether only development needs it. Absent where the file cannot tell, as are `direct` and `via`. */
  dev?: boolean | null | undefined;
  /** Whether the project itself asks for it. */
  direct?: boolean | null | undefined;
  /** The names of the other direct dependencies that bring it in, nearest first. */
  via?: string[] | null | undefined;
  /** Its row's other cells, such as an owner, by heading. */
  columns?: Record<string, string> | undefined;
  /** How its file was read. */
  notes?: Notes | null | undefined;
  /** What its file says of itself, which tells whether a VEX statement is about it. */
  origin?: Origin | null | undefined;
}

/** An item with clean fields, and with the version that its purl or CPE gives. */
export type Item = { [Field in keyof InventoryItem]-?: Exclude<InventoryItem[Field], undefined> };

const MAX_FIELD_LENGTH = 2000;
const PLACEHOLDER = /^(?:n\/a|none|null|unknown|noassertion|[-*?]+)$/i;

function clean(value: string | null | undefined): string | null {
  const text = cleanLine(value ?? "");
  return text === "" || PLACEHOLDER.test(text) ? null : text;
}

/** RPM's epoch travels as a qualifier. */
function chooseVersion(item: Item): string | null {
  const purl = parsePurl(item.purl ?? "");
  const inCpe = parseCpe(item.cpe ?? "")?.version ?? null;
  // A CPE's update makes a bare 9.7 into 9.7p1.
  const cpeSaysMore =
    item.version === null || (inCpe?.startsWith(item.version) && /^-?[a-z]/i.test(inCpe.slice(item.version.length)));
  const version = clean(purl?.version) ?? (cpeSaysMore ? inCpe : item.version);
  const epoch = purl?.qualifiers?.epoch;
  return version !== null && epoch && !version.includes(":") ? `${epoch}:${version}` : version;
}

function findProblem({ ref, owner, ...item }: Item): string | null {
  if (Object.values(item).some((text) => typeof text === "string" && text.length > MAX_FIELD_LENGTH)) {
    return `a field is longer than ${MAX_FIELD_LENGTH} characters`;
  }
  if (item.purl !== null && parsePurl(item.purl) === null) {
    return `${quote(item.purl)} is not a package URL such as pkg:npm/lodash@4.17.21`;
  }
  if (item.cpe !== null && !parseCpe(item.cpe)?.product) {
    return `${quote(item.cpe)} is not a CPE that names a product, such as cpe:2.3:a:apache:tomcat:9.0.1`;
  }
  return (item.product ?? item.purl ?? item.cpe) === null ? "it has no product, purl or cpe" : null;
}

export function normaliseItem(given: InventoryItem): Item {
  const item = {
    name: clean(given.name),
    vendor: clean(given.vendor),
    product: clean(given.product),
    version: clean(given.version),
    purl: clean(given.purl),
    cpe: clean(given.cpe),
    place: clean(given.place),
    problem: clean(given.problem),
    unchecked: clean(given.unchecked),
    unread: given.unread ?? null,
    isInMetadata: given.isInMetadata ?? false,
    notes: given.notes ?? null,
    ref: given.ref ?? null,
    owner: given.owner ?? null,
    origin: given.origin ?? null,
    dev: given.dev ?? null,
    direct: given.direct ?? null,
    via: given.via?.map(cleanLine) ?? null,
    columns: Object.fromEntries(Object.entries(given.columns ?? {}).map((cell) => cell.map(cleanLine))),
  };
  return { ...item, version: chooseVersion(item), problem: item.problem ?? findProblem(item) };
}

/** The item; and if only its purl or CPE is faulty, also the rest of it, so that one bad field hides no finding. */
export function withReadableRest(given: InventoryItem): Item[] {
  const item = normaliseItem(given);
  if (item.problem === null) return [item];
  const rests = [{ cpe: null }, { purl: null }].map((dropped) => normaliseItem({ ...given, ...dropped }));
  return [item, ...rests.filter(({ problem }) => problem === null).slice(0, 1)];
}

/** What a report calls an item: `fw-1: Fortinet FortiOS 7.2.4`, or `pkg:npm/lodash@4.17.15`. */
export function formatLabel(item: Item): string {
  const cpe = parseCpe(item.cpe ?? "");
  const purl = item.purl?.replace(/[?#].*/, "").replace(/(?<!\/)@[^/]*$/, "");
  const names = item.product === null && cpe ? [cpe.vendor, cpe.product] : [item.vendor, item.product];
  const words = purl ? [purl.replace("%40", "@"), item.version] : [...names, item.version];
  const what = words.filter(Boolean).join(purl ? "@" : " ");
  return [item.name, what].filter(Boolean).join(": ") || (item.cpe ?? item.place ?? "an empty item");
}

/** The label without the item's own name and its version. */
export function formatProduct(item: Item): string {
  return formatLabel({ ...item, name: null, version: null });
}

/** Whether it is what its SBOM describes, such as an image. */
export function isSubject({ isInMetadata, ref, purl, origin }: Item): boolean {
  // An image is listed again for each architecture.
  const isVariant = purl?.startsWith("pkg:oci/") && packageKey(purl) === packageKey(origin?.product?.purl ?? "");
  return isVariant || isInMetadata || (ref !== null && ref === origin?.product?.ref);
}

/** How a project uses a package. Each is null where its file cannot tell. */
export type Use = Pick<Item, "dev" | "direct" | "via">;

/** Copies of a package are for development only if all of them are, and direct if any is. */
export function joinUses(uses: readonly Use[]): Use {
  const choose = (field: "dev" | "direct", ...order: (boolean | null)[]): boolean | null =>
    order.find((value) => uses.some((use) => use[field] === value)) ?? null;
  const traced = uses.flatMap(({ via }) => (via === null ? [] : [via]));
  return {
    dev: choose("dev", false, null, true),
    direct: choose("direct", true, null, false),
    via: traced.length === 0 ? null : [...new Set(traced.flat())],
  };
}

/** Its place without the line, or the path in an SBOM. */
export const findFile = ({ place }: Item): string | undefined => place?.replace(/:[^:]*$/, "");
