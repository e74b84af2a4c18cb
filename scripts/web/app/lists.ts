import { formatCounted } from "../../../build/progress.js";
import type { CountedList } from "../../../build/replies/parameters.js";
import type { ListName as AnyListName } from "../../../build/trust/release.js";

/** The lists that have a page. */
export type ListName = Exclude<AnyListName, "lifecycles">;

interface ListWords {
  title: string;
  /** In the menu, if it is shorter there. */
  label?: string;
  one: string;
  many: string;
}

/** What the pages call each list and its records, in the order of the menu. */
export const LISTS: Record<ListName, ListWords> = {
  cves: { title: "Vulnerabilities", one: "vulnerability", many: "vulnerabilities" },
  advisories: { title: "Advisories", one: "advisory", many: "advisories" },
  products: { title: "Products", one: "product", many: "products" },
  incidents: { title: "Leak claims", one: "leak claim", many: "leak claims" },
  gangs: { title: "Ransomware gangs", label: "Gangs", one: "gang", many: "gangs" },
  breaches: { title: "Breach notices", label: "Breaches", one: "breach notice", many: "breach notices" },
  news: { title: "News", one: "news item", many: "news items" },
};

export function isListName(name: string): name is ListName {
  return Object.hasOwn(LISTS, name);
}

export function isCounted(list: ListName): list is CountedList {
  return list !== "gangs" && list !== "products";
}

export const LIST_ORDER = Object.keys(LISTS).filter(isListName);

export function countRecords(list: ListName, count: number): string {
  return formatCounted(count, LISTS[list].one, LISTS[list].many);
}
