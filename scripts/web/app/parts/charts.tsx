import type { ComponentChildren } from "preact";
import { formatCount } from "../../../../build/progress.js";
import type { Counted } from "../feed/questions.js";
import { isMonth, namePeriod, type Period } from "../periods.js";
import { Await } from "./await.js";

const MAX_TICKS = 6;
const ARROW_STEPS = new Map([
  ["ArrowLeft", -1],
  ["ArrowRight", 1],
]);

interface ChartProps {
  /** What the bars count, such as "Leak claims". */
  subject: string;
  /** Which date they count by, such as "publication". */
  date: string;
  href(period: string): string;
}

export function Chart({ answer, ...props }: ChartProps & { answer: Promise<Counted> }) {
  return (
    <div class="chart">
      <Await answer={answer}>{(counted) => <Timeline {...counted} {...props} />}</Await>
    </div>
  );
}

/** Each bar is a link. The chart is one stop for the Tab key, and the arrow keys move within it. */
function Timeline({ periods, missing, subject, date, href }: ChartProps & Counted) {
  const newest = periods.at(-1);
  if (!newest) return <p class="muted">There is nothing dated to chart.</p>;
  const peak = periods.reduce((most, period) => (period.count > most.count ? period : most));
  const ticks = chooseTicks(periods);
  const unit = isMonth(newest.value) ? "month" : "year";
  return (
    <figure class="timeline">
      <ol aria-label={`${subject} by ${unit}`} onKeyDown={moveAlong}>
        {periods.map(({ value, count }) => {
          const label = `${namePeriod(value)}: ${formatCount(count)}`;
          return (
            <li key={value} data-tick={ticks.get(value)}>
              {count > 0 && (
                <a href={href(value)} aria-label={label} title={label} tabIndex={value === newest.value ? 0 : -1}>
                  <span style={{ height: `${(100 * count) / peak.count}%` }} />
                </a>
              )}
            </li>
          );
        })}
      </ol>
      <figcaption class="hint">
        By {unit} of {date}. The most is {formatCount(peak.count)}, in {namePeriod(peak.value)}.
        {missing > 0 && ` Not shown: ${formatCount(missing)} without a date.`}
      </figcaption>
    </figure>
  );
}

function chooseTicks(periods: readonly Period[]): Map<string, string> {
  const januaries = periods.filter(({ value }) => value.endsWith("-01"));
  const isLong = periods.length > 24 && januaries.length > 0;
  const candidates = isLong ? januaries : periods;
  // A label at the very end would be cut off.
  const hasRoom = (period: Period) => periods.indexOf(period) < periods.length * 0.9;
  const stride = Math.ceil(candidates.length / MAX_TICKS);
  const label = (value: string) => (isLong ? value.slice(0, 4) : namePeriod(value).replace(/^(\D{3})\D* \d\d/, "$1 ’"));
  return new Map(
    candidates
      .filter((period, index) => index % stride === 0 && hasRoom(period))
      .map(({ value }) => [value, label(value)]),
  );
}

function moveAlong(event: KeyboardEvent & { currentTarget: HTMLElement }): void {
  const step = ARROW_STEPS.get(event.key);
  if (step === undefined || event.altKey) return;
  event.preventDefault();
  const bars = [...event.currentTarget.querySelectorAll("a")];
  bars[bars.findIndex((bar) => bar.matches(":focus")) + step]?.focus();
}

export interface Count {
  key: string;
  label: ComponentChildren;
  count: number;
  href: string;
  isChosen?: boolean;
  /** A second link, which lets go of a chosen value or adds another to it. */
  toggle?: { href: string; name: string } | undefined;
}

/** Links with their counts, each over a bar. A whole bar is the largest count, or `outOf`. */
export function Counts({ counts, outOf = 1 }: { counts: readonly Count[]; outOf?: number }) {
  const most = Math.max(1, outOf, ...counts.map(({ count }) => count));
  return (
    <ul class="counts">
      {counts.map(({ key, label, count, href, isChosen, toggle }) => (
        <li key={key}>
          <a href={href} aria-current={isChosen ? "true" : undefined} style={{ "--share": `${(100 * count) / most}%` }}>
            <span class="label">{label}</span> <span class="count">{formatCount(count)}</span>
          </a>
          {toggle && (
            <a class="toggle" href={toggle.href} aria-label={toggle.name} title={toggle.name}>
              {isChosen ? "×" : "+"}
            </a>
          )}
        </li>
      ))}
    </ul>
  );
}
