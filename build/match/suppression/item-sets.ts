import { groupBy } from "../../group.js";
import type { Assessment } from "../finding.js";
import type { Item } from "../inventory/item.js";
import type { Target } from "../software/targets.js";
import type { Suppression, Suppressor } from "./suppressor.js";

/** The items of a target that have the same findings set aside, for the same reasons. */
export interface ItemSet {
  items: [Item, ...Item[]];
  /** By the flaw's id. */
  suppressions: Map<string, Suppression>;
}

/** Items that run one version have the same findings, unless an ignore rule or VEX names only some, such as `fw-1`. */
export function splitBySuppression(target: Target, findings: Assessment[], suppressor: Suppressor): ItemSet[] {
  const mentioned = suppressor.selectMentioned(findings, target);
  if (mentioned.length === 0) return [{ items: target.items, suppressions: new Map() }];
  const decided = new Map<string, ItemSet["suppressions"]>();
  const groups = groupBy(target.items, (item) => {
    const entries = mentioned.flatMap((finding): [string, Suppression][] => {
      const suppression = suppressor.find(finding, target.copies.get(item) ?? [item]);
      return suppression ? [[finding.id, suppression]] : [];
    });
    const key = JSON.stringify(entries);
    decided.set(key, new Map(entries));
    return key;
  });
  return [...groups].map(([key, items]) => ({ items, suppressions: decided.get(key) ?? new Map() }));
}

/** Joins the sets that have the same findings left, whatever set the others aside. */
export function joinAlike(sets: ItemSet[]): ItemSet[] {
  const alike = groupBy(sets, ({ suppressions }) => [...suppressions.keys()].join(" "));
  return [...alike.values()].map(([first, ...rest]) => ({
    items: [...first.items, ...rest.flatMap(({ items }) => items)],
    suppressions: first.suppressions,
  }));
}
