import type { Target } from "../software/targets.js";
import { readNumbers } from "./cycles.js";
import type { Support } from "./support.js";

interface Choice<Step> {
  step: Step;
  sameBranch?: Step | undefined;
}

interface Search<Step> {
  /** Staying at the installed version. */
  start: Step;
  /** The best that can be reached from a version, among those that are allowed. */
  resume(version: string, isAllowed: (version: string) => boolean): Step;
}

/** Takes an upgrade on to a supported cycle, if it would stop in one that has ended. */
export function leaveEnded<Step extends { to: string | null; after: string | null }>(
  chosen: Choice<Step>,
  target: Target,
  support: Support,
  { start, resume }: Search<Step>,
): Choice<Step> {
  const { items, software, installed } = target;
  const own = support.find(items[0], software);
  if (!own || own.release !== undefined || support.listSupported(own.lifecycle).length === 0) return chosen;
  const reached = chosen.step.to ?? chosen.step.after;
  const there = reached === null ? own : support.findAt(own, reached);
  const staysInCycle = there?.cycles.some((cycle) => own.cycles.includes(cycle));
  // A build of Windows does not tell its edition, but the items do.
  const standings = staysInCycle ? items.map((item) => support.find(item, software)) : [there];
  if (!standings.every((standing) => standing?.status === "ended")) return chosen;

  const sameBranch = chosen.sameBranch ?? (staysInCycle ? chosen.step : undefined);
  const next = support.findNext(own, reached ?? installed.version ?? "");
  // The successor of SQL Server 2016 has another name, so this product's records cannot judge it.
  if (!next?.label.includes(next.name) || installed.edition.year !== undefined) return { step: start, sameBranch };
  const latest = /^\d[\w.+-]*$/.exec(next.latest ?? "")?.[0];
  const first = [...readNumbers(next.name), 0, 0].slice(0, Math.max(3, readNumbers(next.name).length)).join(".");
  const step = resume(latest ?? first, (version) => support.findAt(own, version)?.status !== "ended");
  return { step: latest === undefined && step.to === first ? { ...step, to: next.name } : step, sameBranch };
}
