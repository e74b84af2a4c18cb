import { InvalidArgumentError } from "commander";
import type { Assessment } from "../../build/match/finding.js";
import type { EndOfLife } from "../../build/match/lifecycle/end-of-life.js";
import { nameEnded } from "../../build/match/lifecycle/wording.js";
import type { GroupedReport } from "../../build/match/matches.js";
import { listExamples } from "../../build/match/report/wording.js";
import { formatCounted } from "../../build/progress.js";
import { SEVERITIES } from "../../build/records/severities.js";
import { note } from "./output.js";

/** The levels that are about items, not findings: a product that no record names, and one past its end of life. */
const UNRECOGNISED = "unrecognised";
const END_OF_LIFE = "eol";
const MAX_NAMED = 5;

const RATED = SEVERITIES.filter((severity) => severity !== "UNKNOWN" && severity !== "NONE");
/** Malware reaches each of these. */
const FINDING_LEVELS = [...RATED.map((severity) => severity.toLowerCase()), "kev", "any"];
const LEVELS = [...FINDING_LEVELS, END_OF_LIFE, UNRECOGNISED];

export interface Gate {
  levels: string[];
  strict: boolean;
  allowUnchecked: boolean;
}

/** Whether a report fails `--fail-on`. It says why on standard error. */
export function failsGate(
  { groups, unrecognised, unchecked, distributions, end_of_life, explanation }: GroupedReport,
  gate: Gate,
): boolean {
  const { levels, strict, allowUnchecked } = gate;
  const tell = (text: string): void => note(`--fail-on ${levels}: ${text}`);
  if (explanation) tell(`the gate judges the whole report, not only ${explanation.id}; leave out --explain to see it`);
  const { sure, unsure, known, named } = countFindings(groups, levels);
  if (sure > 0) tell(`reached by ${formatCounted(sure, "finding")}`);
  if (sure > 0 && known > 0) tell(`new since the baseline: ${listExamples(named, MAX_NAMED)}`);
  if (known > 0) tell(`the baseline excuses ${formatCounted(known, "finding")}`);
  const outcome = strict ? "; the gate fails, because --strict counts them" : "; --strict counts them";
  if (unsure > 0) tell(`may be reached by ${formatCounted(unsure, "unknown or unrated finding")}${outcome}`);
  // Every plain package list has some, however well patched its system is, so these are doubts and not unchecked.
  const sourceless = distributions.reduce((sum, { without_source }) => sum + without_source, 0);
  if (sourceless > 0) tell(`may be reached by ${formatCounted(sourceless, "package")} of unknown source${outcome}`);
  // Most packages have no advisory, so counting them would fail every SBOM.
  const unnamed = levels.includes(UNRECOGNISED) ? unrecognised.filter(({ kind }) => kind === "name").length : 0;
  if (unnamed > 0) tell(`reached by ${formatCounted(unnamed, "unrecognised item")}`);
  const listEnds = (wanted: EndOfLife["status"]): string[] =>
    levels.includes(END_OF_LIFE) ? end_of_life.filter(({ status }) => status === wanted).map(nameEnded) : [];
  const [ended, perhaps] = [listEnds("ended"), listEnds("unknown")];
  if (ended.length > 0) tell(`past its end of life: ${listExamples(ended, MAX_NAMED)}`);
  if (perhaps.length > 0) tell(`may be past its end of life: ${listExamples(perhaps, MAX_NAMED)}${outcome}`);

  const isSample = unchecked.some(({ code }) => code === "sample");
  const isIncomplete = unchecked.length > 0 && !allowUnchecked;
  if (isSample) tell("no gate passes on a sample feed");
  else if (isIncomplete) tell("some input is unchecked; mend what the report lists, or pass --allow-unchecked");
  const doubts = unsure + sourceless + perhaps.length;
  return sure + unnamed + ended.length > 0 || (strict && doubts > 0) || isSample || isIncomplete;
}

/** How many findings reach the levels, may reach them, or would but for the baseline. `named` has the first kind. */
function countFindings(groups: GroupedReport["groups"], levels: string[]) {
  const counts = { sure: 0, unsure: 0, known: 0 };
  const named: string[] = [];
  for (const { product, items, list } of groups) {
    for (const finding of list()) {
      const reach = reaches(finding, levels);
      if (reach !== "no") counts[finding.baseline ? "known" : reach] += items.length;
      if (reach === "sure" && !finding.baseline) named.push(`${finding.id} in ${product}`);
    }
  }
  return { ...counts, named };
}

/** Reads `--fail-on high`, or a list such as `critical,kev`. */
export function parseThreshold(text: string): string[] {
  const levels = text.split(",").map((level) =>
    level
      .trim()
      .toLowerCase()
      .replace(/^unrecognized$/, UNRECOGNISED),
  );
  if (levels.every((level) => LEVELS.includes(level))) return levels;
  throw new InvalidArgumentError(`Give one of ${LEVELS.join(", ")}, or several with commas between them.`);
}

/** Whether a finding reaches a threshold. It may do so when its verdict is unknown, or nobody has rated it. */
function reaches(finding: Assessment, levels: string[]): "sure" | "unsure" | "no" {
  const severities = SEVERITIES.slice(SEVERITIES.indexOf(finding.severity)).map((name) => name.toLowerCase());
  const meets = (level: string): boolean =>
    FINDING_LEVELS.includes(level) &&
    (finding.malicious || level === "any" || (level === "kev" ? finding.kev : severities.includes(level)));
  if (levels.some(meets)) return finding.verdict === "affected" ? "sure" : "unsure";
  const asksSeverity = levels.some((level) => level !== "kev" && FINDING_LEVELS.includes(level));
  return finding.severity === "UNKNOWN" && asksSeverity ? "unsure" : "no";
}
