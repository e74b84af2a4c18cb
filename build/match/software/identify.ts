import type { Coverage } from "../../records/coverage.js";
import { parseCpe } from "../../records/cpe.js";
import type { AskedName } from "../../records/name-question.js";
import { nameKey } from "../../records/names.js";
import { PACKAGE_ALIASES, packageKey, parsePurl } from "../../records/packages.js";
import { type Item, isSubject } from "../inventory/item.js";
import { type CountRecords, resolveName } from "./product-names.js";
import type { Software } from "./software.js";
import { findBuildRelease, readSystemPackage } from "./system-package.js";
import { identifySystem } from "./system-records.js";

/** Packages of these types are named after the upstream project. A name in npm or PyPI says nothing of the kind. */
export const NAMED_PURL_TYPES = ["github", "generic", "conan"];
/** Packages that advisories name by their purls. */
const REGISTRY_PURL = /^pkg:\/*(?:cargo|composer|gem|golang|hex|maven|npm|nuget|pub|pypi|swift)\//i;

const DEFAULT_NAME = /^(?:api|app|application|backend|frontend|main|project|root|server|service|src|web)$/i;

function findProject(item: Item): AskedName | null {
  const purl = parsePurl(item.purl ?? "");
  if (purl === null || item.product !== null) return null;
  if (purl.type === "github") return { vendor: purl.namespace ?? undefined, product: purl.name };
  const system = readSystemPackage(item);
  if (system) return { product: system.source ?? system.name };
  return NAMED_PURL_TYPES.includes(purl.type) ? { product: purl.name } : null;
}

function toAskedName(source: Partial<Record<"vendor" | "product", string | null>> | null): AskedName | undefined {
  // A star asks the API for a prefix. In an inventory it is only a character.
  const [vendor, product] = [source?.vendor, source?.product].map((name) => name?.replaceAll("*", "") || undefined);
  return nameKey(product ?? "") === "" ? undefined : { vendor, product };
}

function listPackages({ purl }: Item): string[] {
  const key = packageKey(purl ?? "");
  return key === null ? [] : [PACKAGE_ALIASES[key] ?? key];
}

/** The software of items that are one thing, such as a package for two architectures. */
export function identifySoftware(items: [Item, ...Item[]], count: CountRecords, coverage: Coverage): Software {
  const found = readSystemPackage(items[0]);
  if (found === undefined) return { ...identifyByNames(items, count), builtFor: findBuildRelease(items[0].version) };
  const { system, packages } = identifySystem(found, items[0].version, coverage);
  // Upstream's records could only add doubts to a distribution's own. An SBOM's CPEs are guessed from the name.
  const named = system.isCovered ? [] : items.map((item) => (item.origin ? { ...item, cpe: null } : item));
  return { ...identifyByNames(named, count), packages: [...new Set(packages)], system };
}

/** An SBOM that lists nothing but its subject stands for that product, unless the name is a tool's default. */
function isOwnProgram(item: Item): boolean {
  const { vendor, product, purl, origin } = item;
  if (!isSubject(item) || vendor !== null || product === null || purl !== null) return false;
  return origin?.hasParts === true || DEFAULT_NAME.test(product);
}

function identifyByNames(items: Item[], count: CountRecords): Software {
  const isBareSubject = items.some(isOwnProgram);
  const taken = items.flatMap((item) => {
    const { vendor, product } = toAskedName(item) ?? {};
    const owner = isBareSubject ? product : vendor;
    return product === undefined ? [] : resolveName(owner, product, item.version ?? "", count);
  });
  // An SBOM's CPEs are guessed from the name, so `mail:mail` beside a Maven purl would find a Ruby gem.
  const decided = items.find(({ origin, purl, cpe }) => origin && cpe && REGISTRY_PURL.test(purl ?? ""));
  // Records may still know the package only by its name. One in a scope or a group, such as "core", says too little.
  const stated = parsePurl(decided?.purl ?? "");
  const namesakes = stated && !stated.namespace ? [{ product: stated.name }] : (taken[0]?.namesakes ?? []);
  const exact = items
    .flatMap((item) => [decided ? null : parseCpe(item.cpe ?? ""), findProject(item)])
    .flatMap((name) => toAskedName(name) ?? []);
  const names = new Map([...taken.flatMap((name) => name.names), ...exact].map((name) => [JSON.stringify(name), name]));
  return {
    names: [...names.values()],
    namesakes: isBareSubject ? [] : namesakes,
    isBareSubject,
    takenAs: taken[0]?.takenAs ?? null,
    isUnsure: exact.length === 0 && taken[0]?.isUnsure,
    excluded: taken[0]?.excluded ?? null,
    packages: [...new Set(items.flatMap(listPackages))],
  };
}
