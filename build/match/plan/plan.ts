import { nameWords } from "../../records/names.js";
import type { Severity } from "../../records/schemas.js";
import { mostSevere } from "../../sources/advisories/severity.js";
import { type Assessment, isAffected, isExploited, isSureMalware } from "../finding.js";
import { findFile, formatLabel, formatProduct, type Item, joinUses, type Use } from "../inventory/item.js";
import { asSourcePackage } from "../software/system-package.js";
import type { Step, Upgrade } from "./upgrade.js";

export interface PlanStep {
  upgrade_to: string | null;
  /** The last affected version, where the records name no fix past it. */
  upgrade_after: string | null;
  /** `upgrade_to` is an alpha, a beta or the like: the records name no release that does as much. */
  pre_release: boolean;
  /** In place of those, where records number only a part of the product: `runtime 8.0.24` for an SDK. */
  upgrade_part: string | null;
  closes: number;
  closes_exploited: number;
}

/** What to do about one product in one version. It counts each `affected` flaw once, however many items have it. */
export interface PlanRow extends PlanStep, Use {
  product: string;
  version: string | null;
  /** `remove` is for malware, and `replace` for what is past its end of life. */
  action: "upgrade" | "remove" | "replace" | "none";
  /** The labels of the items that run it. */
  items: string[];
  /** Their own names, or else their places. */
  hosts: string[];
  /** The flaws that the upgrade is not known to close. */
  remaining: string[];
  remaining_exploited: number;
  /** Those of them whose ranges are not numbered like this version, and so may be about something else. */
  other_numbering: string[];
  /** How many `unknown` findings are not likely fixed. */
  to_verify: number;
  to_verify_exploited: number;
  /** Flaws that the new version has and this one has not, and that no known version closes. */
  introduces: string[];
  /** That of its most severe `affected` flaw, or else of those to verify. */
  severity: Severity;
  /** The earliest of CISA's deadlines for those flaws and the ones to verify. */
  kev_due: string | null;
  /** The baseline has every finding that earns it this row. */
  baseline: boolean;
  /** What can be done without leaving the installed branch, if the upgrade leaves it. */
  same_branch: PlanStep | null;
}

/** The `:components[12]` of a place in an SBOM, which no reader can look up. */
const JSON_PATH = /:[a-z][^:]*$/i;

const needsVerifying = (finding: Assessment): boolean => !isAffected(finding) && !finding.likely_fixed;

/** Neither a sure name nor a version ties it to the item. */
const isOnlyNamesake = ({ doubt, range }: Assessment): boolean => doubt === "same_name" && range === null;

/** Whether a finding earns its item a row. */
export const needsPlan = (finding: Assessment): boolean =>
  isAffected(finding) || (needsVerifying(finding) && isExploited(finding) && !isOnlyNamesake(finding));

function listLeft(affected: Assessment[], step: Pick<Step, "left">): Assessment[] {
  const left = new Set(step.left.map(({ id }) => id));
  return affected.filter(({ id }) => left.has(id));
}

function describeStep(affected: Assessment[], step: Step, component: string | undefined): PlanStep {
  const left = listLeft(affected, step);
  const closes = affected.length - left.length;
  const stillAffected = listLeft(affected, { left: step.left.filter((flaw) => flaw.isAffected) });
  const helps = stillAffected.length < affected.length;
  const isOwn = helps && component === undefined;
  return {
    upgrade_to: isOwn ? step.to : null,
    upgrade_after: isOwn ? step.after : null,
    upgrade_part: helps && !isOwn ? `${component} ${step.to ?? `later than ${step.after}`}` : null,
    pre_release: helps && step.isPreRelease === true,
    closes,
    closes_exploited: affected.filter(isExploited).length - left.filter(isExploited).length,
  };
}

/** The packages that are built from one source are upgraded together, so their list is named once. */
export function nameHosts(items: Item[]): string[] {
  const isSeveral = new Set(items.map(formatProduct)).size > 1 && items.every((item) => asSourcePackage(item) !== item);
  return [
    ...new Set(
      items.flatMap((item) => item.name ?? (isSeveral ? findFile(item) : item.place?.replace(JSON_PATH, "")) ?? []),
    ),
  ];
}

/** What the plan calls an item, without its host and version. */
export function nameProduct(listed: Item): string {
  const item = asSourcePackage(listed);
  // Windows lists "Mozilla Firefox" by "Mozilla Corporation", which needs no vendor in front.
  const [maker] = nameWords(item.vendor ?? "");
  const isRepeated = maker !== undefined && nameWords(item.product ?? "")[0] === maker;
  return formatProduct(isRepeated ? { ...item, vendor: null } : item);
}

export const NO_UPGRADE: Upgrade = {
  to: null,
  after: null,
  left: [],
  introduced: [],
  sameBranch: undefined,
  component: undefined,
};

/** `findings`: the open ones. */
export function makePlanRow(items: [Item, ...Item[]], findings: Assessment[], found: Upgrade): PlanRow {
  const isMalware = findings.some(isSureMalware);
  // Removing a package closes all of its flaws. No later version is proposed, since its publisher may be the attacker.
  const upgrade = isMalware ? NO_UPGRADE : found;
  const [affected, toVerify] = [findings.filter(isAffected), findings.filter(needsVerifying)];
  const step = describeStep(affected, upgrade, upgrade.component);
  const sameBranch = upgrade.sameBranch && describeStep(affected, upgrade.sameBranch, upgrade.component);
  const remaining = listLeft(affected, upgrade);
  const isUpgrade = (step.upgrade_to ?? step.upgrade_after ?? step.upgrade_part) !== null;
  return {
    product: nameProduct(items[0]),
    version: asSourcePackage(items[0]).version,
    action: isMalware ? "remove" : isUpgrade ? "upgrade" : "none",
    items: [...new Set(items.map(formatLabel))],
    hosts: nameHosts(items),
    ...joinUses(items),
    ...step,
    remaining: remaining.map(({ id }) => id),
    remaining_exploited: remaining.filter(isExploited).length,
    other_numbering: listLeft(affected, { left: upgrade.left.filter(({ isForeign }) => isForeign) }).map(
      ({ id }) => id,
    ),
    to_verify: toVerify.length,
    to_verify_exploited: toVerify.filter(isExploited).length,
    introduces: isUpgrade ? upgrade.introduced : [],
    severity: mostSevere((affected.length > 0 ? affected : toVerify).map(({ severity }) => severity)),
    kev_due: [...affected, ...toVerify].flatMap(({ kev_due }) => kev_due ?? []).sort()[0] ?? null,
    baseline: findings.filter(needsPlan).every(({ baseline }) => baseline),
    same_branch: sameBranch?.closes ? sameBranch : null,
  };
}
