import { type InventoryItem, type Item, isSubject, withReadableRest } from "../match/inventory/item.js";
import { NAMED_PURL_TYPES } from "../match/software/identify.js";
import { findBuildRelease, readSystemPackage } from "../match/software/system-package.js";
import { explainSkipped } from "../match/unrecognised.js";
import { type Distro, findDistribution, formatRelease } from "../records/distributions.js";
import { normaliseCveId } from "../records/ids.js";
import { packageKey } from "../records/packages.js";
import { ECOSYSTEMS } from "../sources/advisories/osv-affected.js";
import { choicesSchema } from "../sources/advisories/osv-choices.js";
import type { ListName } from "../trust/release.js";

// Which sources `--fetch` takes for a question.

export interface Question {
  inventory?: readonly InventoryItem[];
  /** Lists that are searched whole. */
  lists?: readonly ListName[];
  /** The id of a vulnerability or an advisory. */
  id?: string;
}

/** One thing to download, which has its own age. */
export interface Need {
  source: string;
  /** Of `osv`, an ecosystem or a Linux release. Of `cve`, one record. */
  part?: string;
  /** It only adds facts to what other sources find. */
  enriches?: boolean;
  /** How many items of the inventory need it. */
  items: number;
}

/** `products` and `packages` are the two kinds of item in an inventory; `record` is one vulnerability. */
type Topic = ListName | "packages" | "record";

const FLAWS: Topic[] = ["products", "packages", "cves", "record"];

/** The sources that are taken whole, and for what. */
const WHOLE_SOURCES: { source: string; topics: Topic[]; enriches?: boolean }[] = [
  { source: "cve", topics: ["products", "cves"] },
  { source: "nvd", topics: ["products", "cves"] },
  { source: "kev", topics: FLAWS, enriches: true },
  { source: "epss", topics: FLAWS, enriches: true },
  { source: "endoflife", topics: ["products", "packages", "lifecycles"], enriches: true },
  { source: "exploitdb", topics: ["cves"], enriches: true },
  { source: "metasploit", topics: ["cves"], enriches: true },
  { source: "nuclei", topics: ["cves"], enriches: true },
  { source: "csaf", topics: ["advisories"] },
  { source: "ransomlook", topics: ["incidents", "gangs"] },
  { source: "ransomwatch", topics: ["incidents", "gangs"] },
  { source: "misp", topics: ["gangs"] },
  { source: "gang-cves", topics: ["gangs", "cves"], enriches: true },
  { source: "hibp", topics: ["breaches"] },
  { source: "kvkk", topics: ["breaches"] },
  { source: "news", topics: ["news"] },
];

const DEFAULT_ECOSYSTEMS = choicesSchema.parse({}).ecosystems;
const ECOSYSTEM_OF_TYPE = new Map([...ECOSYSTEMS].map(([ecosystem, type]) => [type, ecosystem]));

/** Where an advisory lies, by the start of its id. */
const ID_PARTS: [RegExp, string[]][] = [
  [/^(?:GHSA|MAL)-/i, DEFAULT_ECOSYSTEMS],
  [/^PYSEC-/i, ["PyPI"]],
  [/^GO-/i, ["Go"]],
  [/^RUSTSEC-/i, ["crates.io"]],
  [/^(?:DEBIAN|DSA|DLA|DTSA)-/i, ["debian"]],
  [/^(?:UBUNTU|USN|LSN)-/i, ["ubuntu"]],
  [/^ALPINE-/i, ["alpine"]],
  [/^RH[SBE]A-/i, ["redhat"]],
  [/^AL[SBE]A-/i, ["almalinux"]],
  [/^R[LX][SBE]A-/i, ["rocky"]],
  [/^SUSE-/i, ["suse"]],
  [/^openSUSE-/i, ["opensuse"]],
];

export function listNeeds({ inventory = [], lists = [], id }: Question): Need[] {
  const items = inventory.flatMap(withReadableRest).filter((item) => explainSkipped(item) === undefined);
  const parts = new Map<string, number>();
  for (const part of listAskedParts(lists, id)) parts.set(part, 0);
  for (const part of items.flatMap((item) => findPart(item) ?? [])) parts.set(part, (parts.get(part) ?? 0) + 1);

  const cveId = normaliseCveId(id ?? "");
  const products = items.filter(isProduct).length;
  const topics = new Set<Topic>(lists);
  if (products > 0) topics.add("products");
  if ([...parts.values()].some((count) => count > 0)) topics.add("packages");
  // A Linux release has an end, even if no source has its advisories.
  if (items.some((item) => readSystemPackage(item)?.distro.release)) topics.add("lifecycles");
  if (cveId !== null) topics.add("record");
  const whole = WHOLE_SOURCES.filter((row) => row.topics.some((topic) => topics.has(topic)));
  return [
    ...[...parts].map(([part, count]) => ({ source: "osv", part, items: count })),
    ...(cveId === null ? [] : [{ source: "cve", part: cveId, items: 0 }]),
    ...whole.map(({ source, enriches }) => ({ source, enriches, items: enriches ? items.length : products })),
  ];
}

function listAskedParts(lists: readonly ListName[], id: string | undefined): string[] {
  const ofId = ID_PARTS.find(([start]) => start.test(id ?? ""))?.[1] ?? [];
  return lists.includes("advisories") ? [...DEFAULT_ECOSYSTEMS, ...ofId] : ofId;
}

const findPurlType = ({ purl }: Item): string | undefined => packageKey(purl ?? "")?.replace(/\/.*/, "");

/** The OSV ecosystem or Linux release whose advisories may name an item. */
function findPart(item: Item): string | undefined {
  const distro = readSystemPackage(item)?.distro ?? (isProduct(item) ? findBuildRelease(item.version) : undefined);
  return distro ? nameRelease(distro) : ECOSYSTEM_OF_TYPE.get(findPurlType(item) ?? "");
}

/** Undefined if no download would cover it. */
function nameRelease(distro: Distro): string | undefined {
  const distribution = findDistribution(distro.name);
  return distribution && (distro.release !== undefined || distribution.numbers === 0)
    ? formatRelease(distro)
    : undefined;
}

/** An SBOM also names its own program, and groups such as "python-pkg", which are checked by their parts. */
function isProduct(item: Item): boolean {
  const isBare = item.origin?.hasParts && item.vendor === null && item.cpe === null;
  if (isBare && (isSubject(item) || item.version === null)) return false;
  const type = findPurlType(item);
  return type === undefined || NAMED_PURL_TYPES.includes(type);
}
