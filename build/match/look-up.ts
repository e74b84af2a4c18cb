import type { Catalogue } from "../catalogue/catalogue.js";
import { findUnattributed } from "../catalogue/hints.js";
import { askedKey } from "../catalogue/name-search.js";
import { toProductRow } from "../index/name-keys.js";
import { together, type Work } from "../index/work.js";
import type { Coverage } from "../records/coverage.js";
import type { AskedName } from "../records/name-question.js";
import type { Hints } from "../records/rows.js";
import { findCandidates } from "./candidates.js";
import type { Item } from "./inventory/item.js";
import type { Software } from "./software/software.js";
import { findTargets, type Target } from "./software/targets.js";

// All that a match reads from the index. It is asked for side by side, so that a host costs few round trips.

const MAX_NEAR_NAMES = 5;

/**
 * Which name is taken for an item depends on how many records have each of its forms, and which forms are tried on
 * those counts. So the items are resolved again until they ask for no count that is not yet known.
 */
export function* resolveTargets(catalogue: Catalogue, items: Item[], coverage: Coverage): Work<Target[]> {
  const names = catalogue.matchNames;
  const counts = new Map<string, number>();
  const wanted = new Map<string, AskedName>();
  const countKnown = (name: AskedName): number => {
    const count = counts.get(askedKey(name));
    if (count === undefined) wanted.set(askedKey(name), name);
    return count ?? 0;
  };
  function* fetchCount(name: AskedName): Work {
    const spellings = yield* names.source.findSpellings(names.read(name));
    const records = new Set<number>();
    for (const { refs } of spellings) for (const ref of refs) records.add(ref);
    counts.set(askedKey(name), records.size);
  }
  for (;;) {
    const targets = findTargets(items, countKnown, coverage);
    if (wanted.size === 0) return targets;
    yield* together([...wanted.values()].map(fetchCount));
    wanted.clear();
  }
}

export function* lookUp(catalogue: Catalogue, targets: Target[], withUnattributed: boolean) {
  const all = [...new Set(targets.map(({ software }) => software))];
  const [candidates, near, unattributed] = yield* together([
    findCandidates(catalogue, all),
    together(all.map((software) => findNearNames(catalogue, software))),
    together(withUnattributed ? targets.map((target) => countUnattributed(catalogue, target)) : []),
  ]);
  return { candidates, nearNames: new Map(near), unattributed: new Map(unattributed) };
}

function* findNearNames({ matchRelated }: Catalogue, software: Software): Work<[Software, string[]]> {
  const products = (yield* together(software.names.map((name) => matchRelated.find(name)))).flat();
  const names = products.map(toProductRow).map(({ vendor, product }) => [vendor, product].filter(Boolean).join(" / "));
  return [software, [...new Set(names)].slice(0, MAX_NEAR_NAMES)];
}

/** The records that name no product, and so cannot be matched, but mention this one in their text. */
function* countUnattributed(catalogue: Catalogue, target: Target): Work<[Software, Hints["unattributed"] | null]> {
  const [item] = target.items;
  const [name] = target.software.names;
  // The name of a distribution's package, such as "file" or "less", is too often a plain word.
  if (name === undefined || (item.product ?? item.cpe) === null) return [target.software, null];
  const unattributed = yield* findUnattributed(catalogue, name);
  return [target.software, unattributed.count > 0 ? unattributed : null];
}
