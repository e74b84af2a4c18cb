import { groupBy } from "../../group.js";
import type { Coverage } from "../../records/coverage.js";
import { findFile, formatLabel, type Item, joinUses } from "../inventory/item.js";
import { type Installed, readInstalled } from "./builds.js";
import { identifySoftware } from "./identify.js";
import type { CountRecords } from "./product-names.js";
import type { Software } from "./software.js";

/** One piece of software in one version, however many hosts run it. */
export interface Target {
  items: [Item, ...Item[]];
  /** For an item that is listed more than once, all of its entries. */
  copies: Map<Item, Item[]>;
  installed: Installed;
  software: Software;
}

/** Entries of one file with one label, such as a package for two architectures, are one item with all of their names. */
function keyItem(item: Item): string {
  return JSON.stringify([formatLabel(item), findFile(item), item.columns, readInstalled(item).distro]);
}

/** Targets of the same software share one `Software`. */
export function findTargets(items: Item[], countRecords: CountRecords, coverage: Coverage): Target[] {
  const known = new Map<string, Software>();
  const targets = new Map<string, Target>();
  for (const group of groupBy(items, keyItem).values()) {
    const item = group.length > 1 ? { ...group[0], ...joinUses(group) } : group[0];
    const found = identifySoftware(group, countRecords, coverage);
    const softwareKey = JSON.stringify(found);
    const software = known.get(softwareKey) ?? found;
    known.set(softwareKey, software);
    const installed = readInstalled(item);
    const key = JSON.stringify(installed) + softwareKey;
    const same = targets.get(key);
    if (same) same.items.push(item);
    else targets.set(key, { items: [item], copies: new Map(), installed, software });
    if (group.length > 1) targets.get(key)?.copies.set(item, group);
  }
  return [...targets.values()];
}
