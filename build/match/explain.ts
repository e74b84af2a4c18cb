import type { Catalogue } from "../catalogue/catalogue.js";
import type { Work } from "../index/work.js";
import { normaliseCveId } from "../records/ids.js";
import { type Assessment, type Doubt, listIds } from "./finding.js";
import { type Candidate, type Evidence, nameAuthor, toEvidence } from "./flaw.js";
import { findFlaw, type KnownFlaw } from "./flaw-search.js";
import { type AboutItem, about } from "./groups.js";
import type { Item } from "./inventory/item.js";
import type { Target } from "./software/targets.js";
import type { Baseline } from "./suppression/baseline.js";
import { splitBySuppression } from "./suppression/item-sets.js";
import type { Suppression, Suppressor } from "./suppression/suppressor.js";
import type { Assessor } from "./verdicts/assess.js";
import type { Clearance } from "./verdicts/judge.js";

/** What one flaw means for one item, and the entry of a record that decided it. */
export interface ExplainedItem extends AboutItem, Evidence {
  /** As the report has it. An advisory may be about several flaws. */
  id: string;
  /** `unchecked`: what names the item clears it, but the feed lacks the advisories that could say otherwise. */
  verdict: Assessment["verdict"] | "clear" | "unchecked";
  reason: string;
  doubt: Doubt | null;
  likely_fixed: boolean;
  fixed_in: string | null;
  suppressed: Suppression | null;
  baseline?: boolean | undefined;
}

export interface Explanation extends KnownFlaw {
  /** Those that the flaw's records name, the affected first. */
  items: ExplainedItem[];
}

const VERDICTS: ExplainedItem["verdict"][] = ["affected", "unknown", "unchecked", "clear"];
const NO_FINDING = { doubt: null, likely_fixed: false, fixed_in: null, suppressed: null };

/** Takes down what a match decides about one flaw. It judges nothing itself. */
export class Explainer {
  private readonly items: ExplainedItem[] = [];
  private readonly candidates = new Map<Assessor, Candidate[]>();
  private readonly ids: Set<string>;

  private constructor(
    private readonly flaw: KnownFlaw,
    private readonly suppressor: Suppressor,
    private readonly baseline: Baseline | undefined,
  ) {
    this.ids = new Set(flaw.ids);
  }

  static *open(catalogue: Catalogue, id: string, suppressor: Suppressor, baseline?: Baseline): Work<Explainer> {
    return new Explainer(yield* findFlaw(catalogue, normaliseCveId(id) ?? id.trim()), suppressor, baseline);
  }

  /** `findGap` tells why the report does not take an item's having no finding for a pass. */
  add(target: Target, assessor: Assessor, findGap: (item: Item) => string | undefined): void {
    for (const candidate of this.listCandidates(assessor)) {
      const judged = assessor.explain(target, candidate);
      if (judged === undefined) continue;
      if ("finding" in judged) this.addFinding(target, judged.finding, toEvidence(judged.entry));
      else this.addClear(target, candidate.flaw.facts.id, judged, findGap);
    }
  }

  finish(): Explanation {
    const rank = ({ verdict }: ExplainedItem): number => VERDICTS.indexOf(verdict);
    return { ...this.flaw, items: this.items.sort((a, b) => rank(a) - rank(b)) };
  }

  private listCandidates(assessor: Assessor): Candidate[] {
    const isAsked = ({ flaw }: Candidate): boolean => listIds(flaw.facts).some((id) => this.ids.has(id));
    const own = this.candidates.get(assessor) ?? assessor.candidates.filter(isAsked);
    this.candidates.set(assessor, own);
    return own;
  }

  private addFinding(target: Target, finding: Assessment, evidence: Evidence): void {
    const { id, verdict, reason, doubt, likely_fixed, fixed_in } = finding;
    const baseline = this.baseline?.mark(target, [finding])[0]?.baseline;
    const range = finding.range ?? evidence.range;
    for (const { items, suppressions } of splitBySuppression(target, [finding], this.suppressor)) {
      const facts = { doubt, likely_fixed, fixed_in, suppressed: suppressions.get(id) ?? null, baseline };
      for (const item of items) this.items.push({ ...about(item), id, verdict, reason, ...evidence, range, ...facts });
    }
  }

  private addClear(target: Target, id: string, clearance: Clearance, findGap: (item: Item) => string | undefined) {
    const [evidence, cleared] = [toEvidence(clearance.entry), describeClearance(clearance)];
    for (const item of target.items) {
      const gap = findGap(item);
      const reason = gap === undefined ? cleared : `${cleared}, but ${gap}`;
      this.items.push({ ...about(item), id, verdict: gap ? "unchecked" : "clear", reason, ...evidence, ...NO_FINDING });
    }
  }
}

function describeClearance({ entry, isOtherRelease, overruled }: Clearance): string {
  const author = nameAuthor(entry);
  if (isOtherRelease) return `${author} lists only other editions, branches or releases`;
  const others = [...new Set(overruled.map(nameAuthor))].filter((other) => other !== author);
  const dissent = others.length > 0 ? `, which settles what is vaguer or wider in ${others.join(" and ")}` : "";
  return `the version is outside what ${author} lists${dissent}`;
}
