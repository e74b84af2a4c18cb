import { isDeepStrictEqual } from "node:util";
import type { WatchReport } from "../../build/feed/watch.js";
import { groupBy } from "../../build/group.js";
import { listExamples } from "../../build/match/report/wording.js";
import { formatCount, formatCounted } from "../../build/progress.js";
import { cleanLine } from "../../build/records/text.js";
import {
  type Change,
  countEvents,
  formatHeading,
  formatOpening,
  isAboutFeed,
  KIND_TITLES,
  listEvents,
  sortByUrgency,
} from "../../build/watch/events.js";
import type { WatchSettings } from "../../build/watch/settings.js";

const MAX_LISTED = 20;
/** A flood must still fit in a mail. */
const MAX_IN_FULL = 100;
const NAMED_SUBJECTS = 20;
/** Each of these describes the whole finding. */
const FINDING_KINDS = ["now_exploited", "new_finding", "severity_raised", "fix_available"];

export function* formatWatchJson({ release, changes }: WatchReport): Generator<string> {
  yield `{\n  "release": ${JSON.stringify(release)},\n  "events": [`;
  let held: string | undefined;
  for (const event of listEvents(changes)) {
    if (held) yield `${held},`;
    held = `    ${JSON.stringify(event)}`;
  }
  yield `${held ? `${held}\n` : ""}  ]\n}`;
}

/** Nothing at all if nothing is new, so that cron mails only news. */
export function* formatNews({ release, changes }: WatchReport): Generator<string> {
  if (changes.length === 0) return;
  yield `${cleanLine(formatOpening(release, changes))}, the most urgent first`;
  const isInFull = (change: Change, index: number) =>
    index < MAX_IN_FULL || change.match || change.kind === "claim_withdrawn" || isAboutFeed(change.kind);
  yield* formatInFull(changes.filter(isInFull));
  const rest = changes.filter((change, index) => !isInFull(change, index));
  if (rest.length > 0) yield `\nThe other ${countEvents(rest)}, in brief:`;
  for (const alike of groupBy(rest, ({ kind, subjects }) => [kind, ...subjects].join("\n")).values()) {
    yield `\n${cleanLine(formatHeading({ ...alike[0], id: formatCounted(alike.length, "record") }, NAMED_SUBJECTS))}`;
    yield `  ${alike
      .map(({ id }) => id)
      .join(" ")
      .replace(/(.{100}\S*) /g, "$1\n  ")}`;
  }
}

/** A record is described once for the same items. What else has happened to it follows in a line. */
function* formatInFull(changes: readonly Change[]): Generator<string> {
  const describing = changes.filter(({ kind }) => FINDING_KINDS.includes(kind));
  const findLead = (change: Change): Change => {
    const alike = describing.filter(({ id }) => id === change.id);
    if (change.kind === "query_match") return alike[0] ?? change;
    if (!alike.includes(change)) return change;
    return alike.find(({ subjects }) => isDeepStrictEqual(subjects, change.subjects)) ?? change;
  };
  const leads = changes.map(findLead);
  for (const lead of new Set(leads)) {
    yield formatChange(lead);
    for (const { kind, subjects } of changes.filter((change, index) => leads[index] === lead && change !== lead)) {
      yield `  Also: ${KIND_TITLES[kind].toLowerCase()} in ${cleanLine(listExamples(subjects, NAMED_SUBJECTS))}.`;
    }
  }
}

function formatChange(change: Change): string {
  return `\n${cleanLine(formatHeading(change, NAMED_SUBJECTS))}\n  ${cleanLine(change.summary)}`;
}

/** What the first run found. None of it will be told again. */
export function* formatStart({ start }: WatchReport, settings: WatchSettings, statePath: string): Generator<string> {
  if (start === undefined) return;
  const { release, answers, sightings } = start;
  yield `Recorded release ${release.number} of ${cleanLine(release.feed)} in ${statePath}. Later runs tell only what is new.`;
  if (answers.items.length > 0) {
    const count = (test: (finding: (typeof answers.groups)[number]["findings"][number]) => boolean) =>
      formatCount(
        answers.groups.reduce((sum, { items, findings }) => sum + items.length * findings.filter(test).length, 0),
      );
    const affected = count(({ verdict }) => verdict === "affected");
    const exploited = count(({ verdict, kev, ransomware }) => verdict === "affected" && (kev || ransomware));
    const findings = `${affected} affected (${exploited} exploited), ${count(({ verdict }) => verdict === "unknown")} unknown`;
    yield `  Findings in ${formatCounted(answers.items.length, "item")}: ${findings}. "sealfeed match" lists them.`;
  }
  for (const name of Object.keys(settings.queries)) {
    const found = sightings.filter(({ kind, subjects }) => kind === "query_match" && subjects[0] === name);
    yield `  Query "${cleanLine(name)}": ${formatCounted(found.length, "record")}.`;
  }
  if (settings.organisations.length > 0) {
    const found = formatCounted(
      sightings.filter(({ match }) => match).length,
      "leak claim or breach notice",
      "leak claims or breach notices",
    );
    yield `  ${formatCounted(settings.organisations.length, "organisation")}: ${found}.`;
  }
  yield* sortByUrgency(sightings.filter(({ kind }) => kind !== "query_match")).map(formatChange);
}

export function formatWarnings({ warnings }: WatchReport): string[] {
  const more = warnings.length - MAX_LISTED;
  const rest = more > 0 ? [`${formatCount(more)} more like these; "sealfeed match" lists them`] : [];
  return [...warnings.slice(0, MAX_LISTED), ...rest].map((warning) => `warning: ${cleanLine(warning)}`);
}
