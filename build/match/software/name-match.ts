import { listWordTails } from "../../index/name-keys.js";
import { type AskedName, listWordings, type NameReader } from "../../records/name-question.js";
import {
  joinWords,
  nameKey,
  nameWords,
  productKey,
  productKeys,
  vendorKey,
  withoutTagline,
} from "../../records/names.js";
import { packageKey } from "../../records/packages.js";
import { isEveryVersion } from "../../records/ranges.js";
import type { Affected } from "../../records/schemas.js";
import type { MatchedBy } from "../flaw.js";
import type { Software } from "./software.js";

// The API's name rules are generous, which suits a search. A verdict needs to know how sure a match is.

/** For an entry that only a project's name, without its vendor, has found. */
export function matchOtherVendor({ product, purl, ranges }: Affected, { namesakes }: Software): MatchedBy | undefined {
  const isWhole = namesakes.some((name) => nameKey(name.product ?? "") === nameKey(withoutTagline(product ?? "")));
  return isWhole && purl === null && ranges.length > 0 ? "other_vendor" : undefined;
}

const MODULE_PATH = /^[\w-]+\.[\w.-]+\/\S+$/;
const REPOSITORY = /^(?:https:\/\/)?(?:github|gitlab)\.com\/([^/\s]+)\/[^/\s]+$/;

/** A package has no vendor, so the npm package "nginx" answers to F5's. Undefined if it is surely something else. */
export function matchPackage({ purl, product, ranges }: Affected, software: Software): MatchedBy | undefined {
  if (software.packages.length > 0) return undefined;
  const spellings = [product ?? "", product?.replace(/.*[/:]/, "") ?? ""].map(nameKey);
  const asked = software.names.find((name) => spellings.includes(nameKey(name.product ?? "")));
  if (asked === undefined) return undefined;
  // Malware takes plain names, in every version.
  const isWhole = nameKey(product ?? "") === nameKey(asked.product ?? "");
  if (software.isBareSubject) return isWhole && !ranges.some(isEveryVersion) ? "namesake" : undefined;
  return nameKey(packageKey(purl ?? "") ?? "").includes(vendorKey(asked.vendor ?? "")) ? "name" : "namesake";
}

export function isExcluded(product: string | null, { excluded }: Software): boolean {
  return product !== null && excluded !== null && new RegExp(excluded, "i").test(product);
}

/** Whether a product that has no vendor is the asked one: "Photos and Files" is not Synology's Photos. */
function isOwnProduct(product: string, names: AskedName[]): boolean {
  const vendors = names.flatMap(({ vendor, product: own = "" }) =>
    vendor && vendorKey(vendor) !== nameKey(own) ? vendor : [],
  );
  const [firstWord = ""] = nameWords(product);
  const holds = (vendor: string): boolean => listWordTails(product).some((tail) => tail.startsWith(vendorKey(vendor)));
  if (vendors.some((vendor) => holds(vendor) || nameWords(vendor)[0] === firstWord)) return true;
  // Any plug-in's title may open with one plain word.
  const fewestWords = vendors.length > 0 && withoutTagline(product) !== product ? 2 : 1;
  const keys = productKeys([], product, { withParts: false });
  return names.flatMap(listWordings).some((words) => words.length >= fewestWords && keys.includes(joinWords(words)));
}

export const isShortName = (name: string): boolean => nameKey(name).length <= 2;

/** With no vendor, a letter or two must be all of a name: R is neither SAP's R/3 nor a model "FX3G, y=T,R". */
function isStrayLetter(entry: Pick<Affected, "vendor" | "product">, name: AskedName, reader: NameReader): boolean {
  const { vendor, product = "" } = name;
  if (vendor !== undefined || !isShortName(product) || reader.aliasesOf(name).length > 0) return false;
  return productKey(entry.vendor, withoutTagline(entry.product ?? "")) !== nameKey(product);
}

/** Undefined if it is surely something else. */
export function matchProduct(
  { vendor, product }: Pick<Affected, "vendor" | "product">,
  software: Software,
  reader: NameReader,
): MatchedBy | undefined {
  if (product === null) return "name";
  if (isExcluded(product, software)) return undefined;
  if (software.names.every((name) => isStrayLetter({ vendor, product }, name, reader))) return undefined;
  const owner = REPOSITORY.exec(product)?.[1];
  if (owner && software.names.some((name) => vendorKey(name.vendor ?? "") === vendorKey(owner))) return "name";
  // Neither github.com/golang-fips/openssl nor Auth0's auth0-php is the product that its name ends in.
  const isPath = vendor === null && MODULE_PATH.test(product);
  const isCompound = product.startsWith(`${vendor}-`) && software.names.every((name) => name.vendor === undefined);
  const isWhole = (name: AskedName): boolean => nameKey(name.product ?? "") === nameKey(product);
  if ((isPath || isCompound) && !software.names.some(isWhole)) return "namesake";
  if (vendor !== null || isOwnProduct(product, software.names)) return "name";
  return software.names.some((name) => reader.aliasesOf(name).length > 0) ? "name" : "part";
}
