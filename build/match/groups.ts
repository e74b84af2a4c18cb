import { type Assessment, compareUrgency, isSureMalware } from "./finding.js";
import { formatLabel, type Item, type Use } from "./inventory/item.js";
import { makePlanRow, nameProduct, needsPlan, type PlanRow } from "./plan/plan.js";
import type { UpgradeFinder } from "./plan/upgrade.js";
import { asSourcePackage } from "./software/system-package.js";
import type { Target } from "./software/targets.js";
import type { Baseline } from "./suppression/baseline.js";
import { type ItemSet, joinAlike, splitBySuppression } from "./suppression/item-sets.js";
import type { Suppression, Suppressor } from "./suppression/suppressor.js";
import type { Assessor } from "./verdicts/assess.js";

/** Which item a line of the report is about. */
export interface AboutItem {
  /** Its label, such as `fw-1: Fortinet FortiOS 7.2.4`. */
  item: string;
  /** Where the inventory lists it. */
  place: string | null;
}

export interface GroupedItem extends AboutItem, Use {
  /** As the plan has it: without the host and the version. */
  product: string;
  /** Its row's other cells, such as an owner. */
  columns: Record<string, string>;
}

/** Items that run the same version of the same software, and have the same findings. */
export interface ItemGroup<Listed = Assessment> {
  product: string;
  items: GroupedItem[];
  /** Their findings, the most urgent first. */
  list(): Listed[];
}

/** How the records name a product. */
export interface Recognition {
  /** The name under which it was looked up, if that is not the inventory's own. */
  taken_as: string | null;
  /** The products, as records spell them, that it was taken for. */
  matched_names: string[];
  /** How many flaws it was checked against. */
  checked: number;
  /** Like names that it was not taken for. Given only where no finding is `affected`. */
  near_names: string[];
  /** How many records mention it but name no product, and the query that lists them. Null if none, or on a host. */
  unattributed: { count: number; q: string } | null;
}

export interface FindingGroup extends ItemGroup {
  known: Recognition;
  worst: Assessment;
  /** Undefined if no finding is `affected`, and no exploited one is left to verify. */
  plan: PlanRow | undefined;
}

export interface Grouped {
  /** The most urgent first. */
  groups: FindingGroup[];
  suppressedGroups: ItemGroup<Assessment & Suppression>[];
  /** What to upgrade, the most urgent first. */
  plan: PlanRow[];
  /** About what a file or the feed does not cover, VEX statements and ignore rules. */
  warnings: string[];
}

/** Groups past this many findings are judged again whenever they are listed, which bounds memory. */
const MAX_KEPT_FINDINGS = 100_000;

export const about = (item: Item): AboutItem => ({ item: formatLabel(item), place: item.place });

export function flatten<Listed>({ items, list }: ItemGroup<Listed>): (GroupedItem & Listed)[] {
  const findings = list();
  return items.flatMap((item) => findings.map((finding) => ({ ...item, ...finding })));
}

function describeItem(item: Item): GroupedItem {
  const { columns, dev, direct, via } = item;
  return { ...about(item), product: nameProduct(item), columns, dev, direct, via };
}

function describeSet({ items }: ItemSet): Omit<ItemGroup, "list"> {
  const product = formatLabel({ ...asSourcePackage(items[0]), name: null });
  return { product, items: items.map(describeItem) };
}

/** For reports that list findings one by one: a malicious package's other flaws wait until all malware is listed. */
export function withMalwareFirst(groups: FindingGroup[]): FindingGroup[] {
  const infected = groups.filter(({ worst }) => isSureMalware(worst));
  const takeParts = (isMalware: boolean): FindingGroup[] =>
    infected.flatMap((group) => {
      const part = group.list().filter((finding) => isSureMalware(finding) === isMalware);
      return part[0] ? { ...group, worst: part[0], list: listKept(part) } : [];
    });
  return [...takeParts(true), ...takeParts(false), ...groups.slice(infected.length)];
}

function listOpen(findings: Assessment[], { suppressions }: ItemSet): Assessment[] {
  return suppressions.size === 0 ? findings : findings.filter(({ id }) => !suppressions.has(id));
}

// These two are made outside `add`, where a closure would keep all of its findings in memory.
const listKept =
  <Listed>(findings: Listed[]) =>
  () =>
    findings;
const listAgain = (assessor: Assessor, target: Target, set: ItemSet, baseline: Baseline | undefined) => () => {
  const open = listOpen(assessor.assess(target), set);
  return baseline?.mark(target, open) ?? open;
};

/** Sorts each target's findings into open and suppressed ones, and plans for the open ones. */
export class Grouper {
  private readonly groups: FindingGroup[] = [];
  private readonly suppressedGroups: Grouped["suppressedGroups"] = [];
  private count = 0;

  constructor(
    private readonly suppressor: Suppressor,
    private readonly baseline: Baseline | undefined,
  ) {}

  add(target: Target, assessed: Assessment[], known: Recognition, upgrades: UpgradeFinder): void {
    const findings = this.baseline?.mark(target, assessed) ?? assessed;
    const sets = splitBySuppression(target, findings, this.suppressor);
    const joined = joinAlike(sets);
    const plan = this.makePlan(target, findings, joined, upgrades);
    for (const set of sets) {
      const suppressed = findings.flatMap((finding) => {
        const suppression = set.suppressions.get(finding.id);
        return suppression ? { ...finding, ...suppression } : [];
      });
      if (suppressed.length > 0) this.suppressedGroups.push({ ...describeSet(set), list: listKept(suppressed) });
    }
    for (const set of joined) {
      const { product, items } = describeSet(set);
      const open = listOpen(findings, set);
      const [worst] = open;
      if (worst === undefined) continue;
      this.count += open.length;
      const list =
        this.count <= MAX_KEPT_FINDINGS ? listKept(open) : listAgain(upgrades.assessor, target, set, this.baseline);
      this.groups.push({ product, items, known, worst, plan: open.some(needsPlan) ? plan : undefined, list });
    }
  }

  /** `isWhole`: no finding was left out for its age, or for being of development. */
  finish(isWhole: boolean): Grouped {
    const groups = this.groups.sort((a, b) => compareUrgency(a.worst, b.worst));
    const plan = [...new Set(groups.flatMap((group) => group.plan ?? []))];
    return { groups, suppressedGroups: this.suppressedGroups, plan, warnings: this.suppressor.listWarnings(isWhole) };
  }

  private makePlan(target: Target, findings: Assessment[], sets: ItemSet[], upgrades: UpgradeFinder) {
    const isSuppressed = (id: string): boolean => sets.every(({ suppressions }) => suppressions.has(id));
    const open = findings.filter(({ id }) => !isSuppressed(id));
    const [first, ...rest] = sets.flatMap((set) => (listOpen(open, set).some(needsPlan) ? set.items : []));
    return first && makePlanRow([first, ...rest], open, upgrades.find(target, isSuppressed));
  }
}
