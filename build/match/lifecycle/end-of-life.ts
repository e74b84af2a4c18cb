import { groupBy } from "../../group.js";
import type { Cycle } from "../../records/schemas.js";
import { compareText } from "../../records/text.js";
import type { Grouped } from "../groups.js";
import { findFile, formatLabel, type Item } from "../inventory/item.js";
import { makePlanRow, NO_UPGRADE, nameHosts, nameProduct, type PlanRow } from "../plan/plan.js";
import type { Target } from "../software/targets.js";
import type { Standing, Support, SupportStatus } from "./support.js";

interface CycleEnd {
  cycle: string | null;
  /** The day on which support ends. Null if it is not known. */
  ends: string | null;
  extended_until: string | null;
}

/** A product and version whose support has ended or soon will, or may have. */
export interface EndOfLife extends CycleEnd {
  product: string;
  version: string | null;
  /** The labels of the items that run it. A Linux release has the files that list its packages instead. */
  items: string[];
  /** Their own names, or else their places. */
  hosts: string[];
  status: Exclude<SupportStatus, "supported">;
  /** The id of the product's life cycle. */
  lifecycle: string;
  /** If the item does not show which cycle it is in, and their dates differ: each, the earliest end first. `cycle` is then null. */
  possible: CycleEnd[];
  /** What the vendor calls its extended support. */
  extended_support: string | null;
  /** The labels of the cycles that are supported. */
  supported: string[];
}

/** A row of the plan that no finding has earned. */
export interface Replacement {
  plan: PlanRow;
  items: Pick<Item, "columns">[];
}

const STATUS_ORDER = ["ended", "unknown", "ending"];

function describeEnd({ name, ends, extended_until }: Cycle): CycleEnd {
  return { cycle: name, ends: typeof ends === "string" ? ends : null, extended_until };
}

function describeCycles(cycles: Cycle[]): CycleEnd & Pick<EndOfLife, "possible"> {
  // Of 2012 and 2012 R2, which end together, an item that says no more is the former.
  const [plainest] = cycles.toSorted((a, b) => a.name.length - b.name.length);
  if (plainest && cycles.every(({ ends }) => ends === plainest.ends)) return { ...describeEnd(plainest), possible: [] };
  const possible = cycles.map(describeEnd).sort((a, b) => compareText(a.ends ?? "never", b.ends ?? "never"));
  return { cycle: null, ends: null, extended_until: null, possible };
}

function describeItems(items: [Item, ...Item[]], { lifecycle, release }: Standing) {
  if (release === undefined) {
    const labels = [...new Set(items.map(formatLabel))];
    return { product: nameProduct(items[0]), version: items[0].version, items: labels, hosts: nameHosts(items) };
  }
  const hosts = [...new Set(items.map((item) => item.name ?? findFile(item) ?? formatLabel(item)))];
  return { product: lifecycle.name, version: release, items: hosts, hosts };
}

/** What has ended comes first, the longest ago at the top. */
export function listEnded(targets: readonly Target[], support: Support, isFarBelow: (target: Target) => boolean) {
  const standings = targets.flatMap((target) =>
    target.items.flatMap((item) => {
      const standing = support.find(item, target.software);
      if (!standing || standing.status === "supported") return [];
      // Below every cycle and far below every flaw, it may be another program of that name, such as a TV's app for a Mac.
      const status = standing.cycles.length === 0 && isFarBelow(target) ? "unknown" : standing.status;
      return { item, standing, status };
    }),
  );
  const groups = groupBy(standings, ({ item, standing: { lifecycle, release } }) =>
    JSON.stringify([lifecycle.id, release ?? [nameProduct(item), item.version]]),
  );
  return [...groups.values()]
    .map(([{ item, standing, status }, ...others]) => {
      const items: [Item, ...Item[]] = [item, ...others.map((other) => other.item)];
      const { lifecycle, cycles } = standing;
      const entry: EndOfLife = {
        ...describeItems(items, standing),
        status,
        lifecycle: lifecycle.id,
        ...describeCycles(cycles),
        extended_support: lifecycle.extended_support,
        supported: support.listSupported(lifecycle).map(({ label }) => label),
      };
      return { entry, items };
    })
    .sort(
      ({ entry: a }, { entry: b }) =>
        STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status) || compareText(a.ends ?? "", b.ends ?? ""),
    );
}

/** Marks the plan's rows whose items have all ended, and gives rows for the ended items that this leaves. */
export function planReplacements({ plan, groups }: Grouped, listed: ReturnType<typeof listEnded>): Replacement[] {
  const ended = listed.filter(({ entry }) => entry.status === "ended");
  const labels = new Set(ended.flatMap(({ entry }) => entry.items));
  const rows = plan.filter(({ items }) => items.every((label) => labels.has(label)));
  for (const row of rows) if (row.action === "upgrade" || row.action === "none") row.action = "replace";
  const planned = new Set(rows.flatMap(({ items }) => items));
  // These have doubts that earned no row, which the new one counts.
  const unplanned = groupBy(groups, (group) => (group.plan ? [] : group.items.map(({ item }) => item)));
  return ended
    .filter(({ entry }) => entry.items.some((label) => !planned.has(label)))
    .map(({ entry: { product, version, items, hosts }, items: own }) => {
      const doubts = unplanned.get(items[0] ?? "")?.[0].list() ?? [];
      const row = { ...makePlanRow(own, doubts, NO_UPGRADE), product, version, items, hosts };
      return { plan: { ...row, action: "replace", baseline: false }, items: own };
    });
}
