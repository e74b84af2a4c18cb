import { dirname } from "node:path";
import { groupBy } from "../group.js";
import { type Assessment, compareUrgency, listIds } from "../match/finding.js";
import { formatLabel, type InventoryItem, withReadableRest } from "../match/inventory/item.js";
import type { GroupedMatches } from "../match/matches.js";
import { listExamples } from "../match/report/wording.js";
import { SEVERITIES } from "../records/severities.js";
import type { Change } from "./events.js";
import { compareFinding, endSentence, type FindingChange } from "./finding-changes.js";
import type { Answers, KnownFinding } from "./state.js";

// An item is known by its label, not its place, so that sorting rows or renaming a file is no news.

export type InventoryAnswers = Pick<Answers, "items" | "groups">;
type Matched = Pick<GroupedMatches, "groups" | "suppressedGroups" | "unrecognised">;
type KnownItem = Answers["items"][number];
type Items = ReadonlyMap<string, KnownItem>;
type Suppressed = Assessment & { justification: string };
type Group<Finding> = { items: string[]; findings: Finding[] };

export interface WatchedFile {
  name: string;
  items: InventoryItem[];
}

const NAMED_FILES = 3;

/** Today's findings, to be kept and compared with another day's. */
export class Findings {
  private readonly items: Items;
  private readonly files: readonly WatchedFile[];
  private readonly groups: Group<Assessment>[];
  private readonly findOpen: (label: string) => ReadonlyMap<string, Assessment>;
  private readonly findSuppressed: (label: string) => ReadonlyMap<string, Suppressed>;
  private readonly misses: Map<string, string>;

  constructor(files: readonly WatchedFile[], { groups, suppressedGroups, unrecognised }: Matched) {
    this.items = listItems(files);
    this.files = files;
    this.groups = groups.map(listGroup);
    this.findOpen = indexByItem(this.groups);
    this.findSuppressed = indexByItem(suppressedGroups.map(listGroup));
    this.misses = new Map(unrecognised.map(({ item, reason }) => [item, reason]));
  }

  toAnswers(): InventoryAnswers {
    const keep = ({ id, verdict, severity, malicious, kev, ransomware, fixed_in }: Assessment): KnownFinding => {
      return { id, verdict, severity, kev, ransomware, fixed_in, ...(malicious && { malicious }) };
    };
    const groups = this.groups.map(({ items, findings }) => ({ items, findings: findings.map(keep) }));
    return { items: [...this.items.values()], groups };
  }

  /** The most urgent flaw first, and what is resolved last. */
  changesSince(earlier: InventoryAnswers): Change[] {
    const findEarlier = indexByItem(earlier.groups);
    const earlierItems = new Map(earlier.items.map((item) => [item.label, item]));
    const predecessors = pairVersions(earlierItems, this.items);
    const renamed = this.findRenamedFiles(earlierItems, predecessors);
    const gained = new ChangeList<Assessment>();
    for (const { label, files } of this.items.values()) {
      const predecessor = predecessors.get(label) ?? label;
      const before = findEarlier(predecessor);
      const spread = findSpread(earlierItems.get(predecessor)?.files ?? [], files, renamed);
      const open = this.findOpen(label);
      for (const finding of open.values()) {
        const known = before.get(finding.id) ?? findUnderOldId(finding, before, open);
        const changes = compareFinding(known, finding);
        for (const change of changes) gained.add(this.locate(change, files), label, finding);
        if (spread.length === 0 || changes.some(({ kind }) => kind === "new_finding")) continue;
        for (const change of compareFinding(undefined, finding))
          gained.add(this.locate(change, spread), label, finding);
      }
    }
    const successors = new Map([...predecessors].map(([label, predecessor]) => [predecessor, label]));
    const unread = this.files.filter(({ items }) => items.some(({ problem }) => problem));
    const unreadFolders = new Set(unread.map(({ name }) => dirname(name)));
    const lost = new ChangeList<KnownFinding>();
    for (const label of new Set(earlier.groups.flatMap(({ items }) => items))) {
      const successor = successors.get(label) ?? label;
      const open = groupBy(this.findOpen(successor).values(), listIds);
      const suppressed = groupBy(this.findSuppressed(successor).values(), listIds);
      for (const finding of findEarlier(label).values()) {
        if (open.has(finding.id)) continue;
        const summary = this.items.has(successor)
          ? this.explainLoss(suppressed.get(finding.id)?.[0], label, successor)
          : explainAbsence(earlierItems.get(label)?.files ?? [], unreadFolders);
        lost.add({ kind: "resolved", id: finding.id, summary, urgency: "none" }, label, finding);
      }
    }
    return [...gained.list(compareUrgency), ...lost.list(() => 0)];
  }

  /** The new files, most of whose items were in a file that is gone. */
  private findRenamedFiles(earlier: Items, predecessors: ReadonlyMap<string, string>): Set<string> {
    const earlierFiles = new Set([...earlier.values()].flatMap(({ files }) => files));
    const todaysFiles = new Set(this.files.map(({ name }) => name));
    const hasMoved = ({ label }: KnownItem) =>
      earlier.get(predecessors.get(label) ?? label)?.files.some((file) => !todaysFiles.has(file));
    const added = groupBy([...this.items.values()], ({ files }) => files.filter((file) => !earlierFiles.has(file)));
    const renamed = [...added].filter(([, items]) => items.filter(hasMoved).length > items.length / 2);
    return new Set(renamed.map(([file]) => file));
  }

  /** A package's label does not say which project has it. */
  private locate(change: FindingChange, files: string[]): FindingChange {
    if (this.files.length < 2) return change;
    return { ...change, summary: `${change.summary} Listed in ${listExamples(files, NAMED_FILES)}.` };
  }

  /** Few of the ways to lose a finding are a fix, so each is named. */
  private explainLoss(suppression: Suppressed | undefined, label: string, successor: string): string {
    if (suppression) return endSentence(`It is now set aside: ${suppression.justification}`);
    const miss = this.misses.get(successor);
    if (miss) return `The item can no longer be checked, which does not mean that it is fixed: ${endSentence(miss)}`;
    if (successor !== label) return `The item is now ${successor}, which the records do not call affected.`;
    return "The records no longer call this version affected.";
  }
}

/** A flaw changes its id when it gets a CVE, or is joined to an alias. That is no news. */
function findUnderOldId(
  finding: Assessment,
  before: ReadonlyMap<string, KnownFinding>,
  open: ReadonlyMap<string, Assessment>,
): KnownFinding | undefined {
  const known = listIds(finding).flatMap((id) => (open.has(id) ? [] : (before.get(id) ?? [])));
  const rank = ({ verdict, severity }: KnownFinding): number =>
    SEVERITIES.indexOf(severity) + (verdict === "affected" ? 0 : SEVERITIES.length);
  const [worst] = known.toSorted((a, b) => rank(a) - rank(b));
  return worst && { ...worst, fixed_in: known.find(({ fixed_in }) => fixed_in)?.fixed_in ?? null };
}

function listItems(files: readonly WatchedFile[]): Items {
  const items = new Map<string, KnownItem>();
  for (const { name, items: listed } of files) {
    for (const item of listed.flatMap(withReadableRest)) {
      const label = formatLabel(item);
      const known = items.get(label) ?? { label, versionless: formatLabel({ ...item, version: null }), files: [] };
      if (known.files.at(-1) !== name) known.files.push(name);
      items.set(label, known);
    }
  }
  return items;
}

/** The files that have taken up an item, even if as many have dropped it. */
function findSpread(earlier: string[], files: string[], renamed: ReadonlySet<string>): string[] {
  const known = new Set(earlier);
  const further = files.filter((file) => !known.has(file));
  return files.length > earlier.length ? further : further.filter((file) => !renamed.has(file));
}

function explainAbsence(earlierFiles: string[], unreadFolders: ReadonlySet<string>): string {
  return earlierFiles.some((file) => unreadFolders.has(dirname(file)))
    ? "The item is not among what could be read, which does not mean that it is gone or fixed."
    : "The item is no longer in an inventory.";
}

function listGroup<Finding>({ items, list }: { items: { item: string }[]; list(): Finding[] }): Group<Finding> {
  return { items: [...new Set(items.map(({ item }) => item))], findings: list() };
}

/** Gives an item's findings by id. Items of one label may lie in several groups, and then the surest verdict stands. */
function indexByItem<Finding extends KnownFinding>(
  groups: Group<Finding>[],
): (label: string) => ReadonlyMap<string, Finding> {
  const indexed = groups.map(({ items, findings }) => ({ items, byId: new Map(findings.map((one) => [one.id, one])) }));
  const byLabel = groupBy(indexed, ({ items }) => items);
  return (label) => {
    const [first, ...others] = byLabel.get(label) ?? [];
    if (first === undefined || others.length === 0) return first?.byId ?? new Map();
    const merged = new Map(first.byId);
    for (const [id, finding] of others.flatMap(({ byId }) => [...byId])) {
      if (merged.get(id)?.verdict !== "affected") merged.set(id, finding);
    }
    return merged;
  };
}

/**
 * For an item whose version changed, its earlier label. Otherwise a flaw that both versions have would be told as
 * resolved and as new. Where several versions came or went at once, none is taken for another.
 */
function pairVersions(earlier: Items, today: Items): Map<string, string> {
  const onlyIn = (items: Items, other: Items) =>
    groupBy(
      [...items.values()].filter(({ label }) => !other.has(label)),
      ({ versionless }) => versionless,
    );
  const gone = onlyIn(earlier, today);
  const pairs = new Map<string, string>();
  for (const [versionless, came] of onlyIn(today, earlier)) {
    const went = gone.get(versionless);
    if (went?.length === 1 && came.length === 1) pairs.set(came[0].label, went[0].label);
  }
  return pairs;
}

/** Joins the items that have the same news. */
class ChangeList<Finding> {
  private readonly entries = new Map<string, { change: Change; finding: Finding }>();

  add(change: FindingChange, subject: string, finding: Finding): void {
    const key = `${change.kind} ${change.id} ${change.summary}`;
    const entry = this.entries.get(key);
    if (entry) entry.change.subjects.push(subject);
    else this.entries.set(key, { change: { ...change, subjects: [subject] }, finding });
  }

  list(compare: (a: Finding, b: Finding) => number): Change[] {
    return [...this.entries.values()].sort((a, b) => compare(a.finding, b.finding)).map(({ change }) => change);
  }
}
