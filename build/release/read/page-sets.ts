import type { Settings } from "../../disk/settings.js";
import { SealfeedError } from "../../errors.js";
import { MAX_PAGE_SETS } from "../../limits.js";
import { checkPageSet } from "../../replies/pages.js";
import { LIST_NAMES, type PageSet } from "../../trust/release.js";
import { about } from "../../trust/shape.js";

const BUILT_IN: Omit<PageSet, "depth">[] = [
  ...LIST_NAMES.map((list) => ({ name: list, list, query: list === "advisories" ? "malicious=false" : "" })),
  { name: "cves-kev", list: "cves", query: "kev=true" },
  { name: "cves-critical", list: "cves", query: "severity=CRITICAL" },
  { name: "cves-exploit", list: "cves", query: "exploit=true" },
];

/** An old flaw that has just been found exploited is far down `cves-kev`, where no subscriber would see it. */
const NEWLY_EXPLOITED = { name: "cves-kev-added", list: "cves", query: "kev=true&sort=kev_added" } as const;

/** The pre-signed lists of a release: the built-in ones, and those that `feed.yaml` adds. */
export function readPageSets({ pages, page_depth }: Settings): PageSet[] {
  // A publisher may have a list of its own by that name.
  const isTaken = pages.some(({ name, query }) => name === NEWLY_EXPLOITED.name && query !== "");
  const builtIns = [...BUILT_IN, ...(isTaken ? [] : [NEWLY_EXPLOITED])].map((set) => ({ ...set, depth: page_depth }));
  const sets = [...builtIns];
  for (const { name, list, query, depth = page_depth } of pages) {
    const subject = `content/feed.yaml: pages: ${name}`;
    const builtIn = builtIns.find((set) => set.name === name);
    if (builtIn && query === "") builtIn.depth = depth;
    else if (sets.some((set) => set.name === name)) {
      throw new SealfeedError("invalid_content", `${subject}: another list has this name; choose a new one`);
    } else {
      about(subject, () => checkPageSet({ name, list, query, depth }));
      sets.push({ name, list, query, depth });
    }
  }
  if (sets.length > MAX_PAGE_SETS) {
    throw new SealfeedError(
      "invalid_content",
      `content/feed.yaml: pages: a release has at most ${MAX_PAGE_SETS} lists`,
    );
  }
  return sets;
}
