import { isSingleVersion } from "../../records/ranges.js";
import { quote } from "../../records/text.js";
import { compareVersions } from "../../records/versions/compare.js";
import { rangeContains } from "../../records/versions/contains.js";
import type { ComparedRange } from "../../records/versions/own-order.js";
import { leadingNumbers } from "../conventions/convention.js";
import type { Flaw } from "../flaw.js";
import { isNamedForAnother } from "./branches.js";
import { readNumbers } from "./numbering.js";
import { type Context, type EntryVerdict, type RangeVerdict, unknown } from "./verdict.js";

// Many vendors list only the branches that they still support. A record that leaves out a version's branch clears it
// only if other records show that the branch was supported at the time.

type FindBranch = (version: string) => string | undefined;

/** How many numbers name the branch that a range covers from its start: 2 for `>=8.1.0 <8.1.30`, or else 0. */
function measureBranch({ min, max, scheme }: ComparedRange): number {
  const [start, end] = [readNumbers(min ?? ""), readNumbers(max ?? "")];
  const depth = start.findLastIndex((number) => number !== 0) + 1;
  const isWithin = depth <= 2 && end.length > depth && start.slice(0, depth).every((number, at) => end[at] === number);
  return scheme === "general" && isWithin ? depth : 0;
}

/** With no convention, a range for each branch (`>=8.1 <8.1.30 || >=8.2 <8.2.24`) shows that a vendor does so. */
function inferBranches(all: EntryVerdict[]): FindBranch | undefined {
  const entries = all.map(({ entry }) => entry).filter(({ ranges }) => ranges.length > 1);
  const depths = entries.map(({ ranges }) => ranges.map(measureBranch)).find((own) => !own.includes(0));
  return depths && leadingNumbers(Math.max(...depths));
}

function chooseBranches(all: EntryVerdict[], { convention }: Context): FindBranch | undefined {
  if (convention.listedBranches === "all") return undefined;
  return convention.listedBranches === "supported" ? (convention.branch ?? leadingNumbers(2)) : inferBranches(all);
}

/** Gives the function that corrects a verdict if the record lacks the version's branch. Undefined: it stands. */
export function checkSupport(
  all: EntryVerdict[],
  context: Context,
  flaw: Flaw,
): (judged: EntryVerdict) => RangeVerdict | undefined {
  const { convention, history, installed } = context;
  const version = installed.upstream ?? installed.version ?? "";
  const findBranch = chooseBranches(all, context);
  const branch = findBranch?.(version);
  if (findBranch === undefined || branch === undefined) return () => undefined;
  const isOwn = ({ max }: ComparedRange): boolean => max === null || findBranch(max) === branch;
  // Palo Alto calls a whole branch unaffected by its first version.
  const isCleared = (range: ComparedRange): boolean =>
    rangeContains(range, version) ||
    (isSingleVersion(range) && isOwn(range) && compareVersions(range.max ?? "", version, range.scheme) === -1);
  const isListed = all.some(({ entry }) => entry.ranges.some(isOwn) || entry.unaffected?.some(isCleared));
  const wasConsidered = isListed || history.wasSupported(branch, flaw.published);

  return (judged) => {
    const { entry } = judged;
    if (entry.source === "curated" || entry.matchedBy === "purl") return undefined;
    if (judged.verdict === "unknown") {
      return wasConsidered && isNamedForAnother(entry, branch, convention) ? { verdict: "clear" } : undefined;
    }
    const end = judged.verdict === "affected" ? judged.range.max : null;
    const isMainLine = convention.hasMainLine && end !== null && findBranch(end) === undefined;
    if (judged.verdict === "affected" && !isMainLine) return undefined;
    if (wasConsidered) return { verdict: "clear" };
    const isOlder = entry.ranges.some(({ max }) => compareVersions(version, max ?? "", "general") === -1);
    const reason = `the record lists ${quote(entry.versionRange ?? "")}, and may leave out ${branch} only for being unsupported`;
    return isOlder ? unknown("unsupported", reason) : undefined;
  };
}
