import { groupBy } from "../../../build/group.js";
import type { Affected } from "../../../build/records/schemas.js";

export type Named = Pick<Affected, "vendor" | "product">;

export function nameProduct({ vendor, product }: Named): string {
  if (vendor === null || product === null) return product ?? vendor ?? "";
  const firstWord = vendor.toLowerCase().split(/[ _]/)[0] ?? "";
  const name = product.toLowerCase().startsWith(firstWord) ? product : `${vendor} ${product}`;
  // A CPE name is in lower case, with underscores for spaces.
  return name === name.toLowerCase() ? name.replaceAll("_", " ") : name;
}

/** Sources differ in case and punctuation on one name. */
export function distinctNames(products: readonly Named[]): string[] {
  const names = groupBy(products.map(nameProduct), (name) => name.toLowerCase().replace(/[\s_-]/g, ""));
  return [...names.values()].flatMap(([first]) => first || []);
}

/** An inventory's label joins its vendor and product, even where that gives "Jenkins Jenkins 2.440". */
export function withoutEcho(label: string): string {
  return label.replace(/(?<!\S)(\p{L}\S*) (?=\1(?!\S))/iu, "");
}
