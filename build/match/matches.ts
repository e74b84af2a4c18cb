import type { Catalogue } from "../catalogue/catalogue.js";
import { together, type Work } from "../index/work.js";
import { withoutFrozen } from "../records/coverage.js";
import { nameKey } from "../records/names.js";
import { compareText } from "../records/text.js";
import type { OpenRelease } from "../replies/answers.js";
import { releaseWarnings, SAMPLE_WARNING } from "../trust/freshness.js";
import { type CheckedRelease, checkCoverage, findUncovered, listUncovered } from "./coverage.js";
import type { Change } from "./entry-lines.js";
import { Explainer, type Explanation } from "./explain.js";
import { type Assessment, isAffected, isSureMalware } from "./finding.js";
import type { Candidate } from "./flaw.js";
import { findStatus } from "./flaw-search.js";
import type { Recognition } from "./groups.js";
import { type AboutItem, about, flatten, type Grouped, type GroupedItem, Grouper, withMalwareFirst } from "./groups.js";
import { formatLabel, type InventoryItem, type Item, withReadableRest } from "./inventory/item.js";
import { listNotes, type SheetColumns } from "./inventory/notes.js";
import { listUnread } from "./inventory/unread.js";
import { type EndOfLife, listEnded, planReplacements, type Replacement } from "./lifecycle/end-of-life.js";
import { Support } from "./lifecycle/support.js";
import { lookUp, resolveTargets } from "./look-up.js";
import { UpgradeFinder } from "./plan/upgrade.js";
import { splitOwned } from "./software/owned.js";
import type { Software } from "./software/software.js";
import { lacksDistroAdvisories, selectCandidates } from "./software/system-records.js";
import type { Baseline } from "./suppression/baseline.js";
import { type Suppression, type SuppressionOptions, Suppressor } from "./suppression/suppressor.js";
import type { Unchecked } from "./unchecked.js";
import { explainMiss, explainSkipped, type Miss } from "./unrecognised.js";
import { Assessor } from "./verdicts/assess.js";

export type Finding = GroupedItem & Assessment;
export type SuppressedFinding = Finding & Suppression;
/** An item that records name, whether or not they affect its version. */
export type Recognised = AboutItem & Recognition;
export type Unrecognised = AboutItem & Miss & Pick<Recognition, "unattributed">;

/** A match, in a size that does not grow with the number of findings. */
export interface GroupedMatches extends Grouped {
  /** What nothing can be said of. While it lists anything, having no finding does not show that all is well. */
  unchecked: Unchecked[];
  /** The products and versions whose support has ended, or soon will. */
  end_of_life: EndOfLife[];
  replacements: Replacement[];
  /** The Linux releases that the inventory has packages of. */
  distributions: CheckedRelease[];
  /** Which columns each table of a sheet was read by. */
  sheets: SheetColumns[];
  unrecognised: Unrecognised[];
  recognised: Recognised[];
  /** The entries of `recognised` and `unrecognised` that `unchecked` counts, or that need no check, as a local package. */
  skipped: Map<AboutItem, "unchecked" | "exempt">;
  /** For the entries of those lists that have a name of their own, such as a host's: the label without it. */
  unnamedLabels: Map<AboutItem, string>;
  /** How many items were left out because only development needs them. */
  omitted: number;
  /** Of the flaw that `explain` names. */
  explanation?: Explanation | undefined;
}

export interface Matches
  extends Omit<GroupedMatches, "groups" | "suppressedGroups" | "skipped" | "unnamedLabels" | "replacements"> {
  /** Grouped by item, the most urgent first. */
  findings: Finding[];
  /** The findings that VEX, an ignore rule or `onlyFixed` sets aside. */
  suppressed: SuppressedFinding[];
}

export interface GroupedReport extends GroupedMatches {
  release: { feed: string; number: number; generated_at: string; cursor: string; warnings: string[] };
  /** The names of the release's sources. */
  sources: string[];
}

export interface MatchSettings extends SuppressionOptions {
  baseline?: Baseline | undefined;
  /** A flaw's id or alias, for which to tell how each item was judged. */
  explain?: string | undefined;
  /** Leaves out the items that only development needs, unless they are malware. */
  omit?: "dev" | undefined;
  /** Picks the records whose findings are wanted. */
  isNew?: ((change: Change) => boolean) | undefined;
  /** False leaves out the search for records that name no product, which needs the tables of words. */
  withUnattributed?: boolean;
  /** As the release lists them. */
  frozen?: readonly string[] | undefined;
}

const MAX_MATCHED_NAMES = 10;
const NO_ADVISORY: Recognition = { taken_as: null, matched_names: [], checked: 0, near_names: [], unattributed: null };
const OWNED = {
  kind: "package",
  reason: "it is installed by a system package, which is checked",
  near_names: [],
  unattributed: null,
} satisfies Omit<Unrecognised, keyof AboutItem>;

/** The report that the command, the library, `watch`, MCP and the web page all show. */
export function* matchRelease(
  open: Pick<OpenRelease, "release" | "generatedAt" | "catalogue" | "takeWhole">,
  inventory: readonly InventoryItem[],
  settings: Omit<MatchSettings, "frozen"> & { now: number },
): Work<GroupedReport> {
  const { feed, number, cursor, sources, sample, frozen } = open.release;
  const matches = yield* matchCatalogue(open.catalogue, inventory, { ...settings, frozen });
  const { explanation } = matches;
  if (explanation?.status === "missing") explanation.status = yield* findStatus(open, explanation.id);
  const count = matches.recognised.length + matches.unrecognised.length;
  const ofSample: Unchecked[] = sample ? [{ code: "sample", place: feed, count, reason: SAMPLE_WARNING }] : [];
  return {
    ...matches,
    unchecked: [...ofSample, ...matches.unchecked],
    sources: sources.map(({ name }) => name),
    release: { feed, number, generated_at: open.generatedAt, cursor, warnings: releaseWarnings(open, settings.now) },
  };
}

export function* matchCatalogue(
  catalogue: Catalogue,
  inventory: readonly InventoryItem[],
  { isNew, withUnattributed = true, frozen = [], baseline, omit, explain, ...suppressions }: MatchSettings = {},
): Work<GroupedMatches> {
  const listed = inventory.flatMap(withReadableRest);
  const items = omit === "dev" ? yield* withoutDevelopment(catalogue, listed) : listed;
  const omitted = listed.length - items.length;
  const checked = items.filter((item) => explainSkipped(item) === undefined);
  const coverage = withoutFrozen(catalogue.coverage, frozen);
  const [targets, support] = yield* together([
    resolveTargets(catalogue, checked, coverage),
    Support.read(catalogue, suppressions.now ?? Date.now()),
  ]);
  const found = yield* lookUp(catalogue, targets, withUnattributed);
  const uncovered = findUncovered(targets, { coverage, hasProducts: catalogue.collections.product.count() > 0 });
  const products = prepareProducts(found.candidates, support, isNew);
  const suppressor = new Suppressor(items, suppressions);
  const grouper = new Grouper(suppressor, baseline);
  const explainer = explain === undefined ? undefined : yield* Explainer.open(catalogue, explain, suppressor, baseline);
  const lists = new ItemLists(uncovered);
  for (const item of items) {
    const miss = explainSkipped(item);
    if (miss) lists.add(item, { ...miss, unattributed: null });
  }
  const { owned, judged } = splitOwned(targets, (software) => Boolean(products.get(software)?.facts.checked));
  for (const item of owned) lists.add({ ...item, unchecked: OWNED.reason }, OWNED);
  for (const target of judged) {
    const { software } = target;
    const product = products.get(software);
    const nearNames = found.nearNames.get(software) ?? [];
    const unattributed = found.unattributed.get(software) ?? null;
    const findings = product?.assessor.assess(target) ?? [];
    // Upstream's records alone do not show that a distribution's build is clear.
    const isKnown =
      product?.facts.checked && (findings.length > 0 || !lacksDistroAdvisories(software, product.assessor.candidates));
    const near_names = findings.some(isAffected) ? [] : nearNames;
    const known = { ...NO_ADVISORY, taken_as: software.takenAs, ...product?.facts, near_names, unattributed };
    const miss = isKnown ? undefined : explainMiss(catalogue, target, nearNames);
    for (const item of target.items) lists.add(item, miss ? { ...miss, unattributed } : isKnown ? known : NO_ADVISORY);
    if (product) explainer?.add(target, product.assessor, (item) => uncovered.get(item) ?? miss?.reason);
    if (product) grouper.add(target, findings, known, product.upgrades);
  }
  const unmatched = new Set(targets.filter(({ software }) => !products.has(software)));
  const { distributions, warnings } = checkCoverage(targets, unmatched, coverage);
  const grouped = grouper.finish(isNew === undefined && omitted === 0);
  const notes = listNotes(listed);
  const ended = listEnded(
    judged,
    support,
    ({ software, installed }) => products.get(software)?.assessor.history.isFarBelow(installed.version ?? "") ?? false,
  );
  const replacements = planReplacements(grouped, ended);
  return {
    ...grouped,
    plan: [...grouped.plan, ...replacements.map(({ plan }) => plan)],
    end_of_life: ended.map(({ entry }) => entry),
    replacements,
    unchecked: [...listUncovered(uncovered), ...listUnread(items)],
    warnings: [...notes.warnings, ...warnings, ...grouped.warnings],
    sheets: notes.sheets,
    distributions,
    unrecognised: lists.unrecognised,
    recognised: lists.recognised,
    skipped: lists.skipped,
    unnamedLabels: lists.unnamedLabels,
    omitted,
    ...(explainer && { explanation: explainer.finish() }),
  };
}

/** Malware stays, since it runs wherever it is installed, and a build has secrets to steal. */
function* withoutDevelopment(catalogue: Catalogue, items: Item[]): Work<Item[]> {
  const ofDevelopment = items.filter(({ dev }) => dev);
  const { groups } = yield* matchCatalogue(catalogue, ofDevelopment, { withUnattributed: false });
  const malware = new Set(
    groups.flatMap(({ worst, items }) => (isSureMalware(worst) ? items.map(({ item }) => item) : [])),
  );
  return items.filter((item) => !item.dev || malware.has(formatLabel(item)));
}

export function listFindings({
  plan,
  groups,
  suppressedGroups,
  skipped,
  unnamedLabels,
  replacements,
  ...rest
}: GroupedMatches): Matches {
  const findings = withMalwareFirst(groups).flatMap(flatten);
  return { plan, findings, suppressed: suppressedGroups.flatMap(flatten), ...rest };
}

/** The commonest spelling of each name that the records use. */
function listMatchedNames(entries: Assessor["entries"]): string[] {
  const counts = new Map<string, number>();
  for (const [{ purl, vendor, product }, count] of entries) {
    const name = purl ?? [vendor, product].filter(Boolean).join(" / ");
    counts.set(name, (counts.get(name) ?? 0) + count);
  }
  const names = [...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || compareText(a, b)).map(([name]) => name);
  const keys = names.map(nameKey);
  return names.filter((name, index) => keys.indexOf(nameKey(name)) === index).slice(0, MAX_MATCHED_NAMES);
}

/** For each piece of software that records name: what judges its versions, and how they name it. */
function prepareProducts(
  candidates: Map<Software, Candidate[]>,
  support: Support,
  isNew: (change: Change) => boolean = () => true,
) {
  const prepare = (own: Candidate[]) => {
    const assessor = new Assessor(own, ({ changes }) => changes.some(isNew));
    const facts = { matched_names: listMatchedNames(assessor.entries), checked: assessor.named.length };
    return { assessor, upgrades: new UpgradeFinder(assessor, support), facts };
  };
  return new Map(
    [...candidates].flatMap(([software, all]) => {
      const own = selectCandidates(all, software);
      return own.length > 0 ? [[software, prepare(own)]] : [];
    }),
  );
}

/** Each item goes into one of the report's two lists. */
class ItemLists {
  readonly unrecognised: Unrecognised[] = [];
  readonly recognised: Recognised[] = [];
  readonly skipped: GroupedMatches["skipped"] = new Map();
  readonly unnamedLabels: GroupedMatches["unnamedLabels"] = new Map();

  constructor(private readonly uncovered: ReadonlyMap<Item, string>) {}

  add(item: Item, facts: Recognition | Omit<Unrecognised, keyof AboutItem>): void {
    const entry = { ...about(item), ...facts };
    if ("kind" in entry) this.unrecognised.push(entry);
    else this.recognised.push(entry);
    if (item.name !== null) this.unnamedLabels.set(entry, formatLabel({ ...item, name: null }));
    if (item.problem !== null || this.uncovered.has(item)) this.skipped.set(entry, "unchecked");
    else if (item.unchecked !== null) this.skipped.set(entry, "exempt");
  }
}
