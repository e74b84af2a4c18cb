import { formatCount } from "../../build/progress.js";
import { note } from "../terminal/output.js";
import { type Amount, formatAmount } from "./amounts.js";
import type { Cost } from "./processes.js";

export interface Result {
  name: string;
  measured: string;
  baseline?: string;
  ratio?: number;
  target: string;
  met: boolean | undefined;
  /** Compared between sizes. For a rate, the time of one request. */
  cost?: Partial<Cost>;
}

export function report(result: Result): Result {
  note(`  ${result.name}: ${result.measured}; ${result.baseline ?? ""}; ${result.ratio?.toFixed(3) ?? ""}`);
  return result;
}

const formatSeconds = (seconds: number): string => `${seconds.toFixed(seconds < 2 ? 2 : 1)} s`;

export function formatCost({ seconds, megabytes }: Cost): string {
  return `${formatSeconds(seconds)}, ${formatCount(Math.round(megabytes))} MB`;
}

/** A command's time as a share of a baseline's, with the most that share and its memory may be. */
export function timed(
  name: string,
  cost: Cost,
  baseline: [string, Cost],
  most?: { ratio: number; megabytes?: number },
): Result {
  const ratio = cost.seconds / baseline[1].seconds;
  const memory = most?.megabytes ? `; ${most.megabytes / 1000} GB` : "";
  return report({
    name,
    measured: formatCost(cost),
    baseline: `${baseline[0]}: ${formatSeconds(baseline[1].seconds)}`,
    ratio,
    target: most ? `at most ${most.ratio}${memory}` : "",
    met: most && ratio <= most.ratio && cost.megabytes <= (most.megabytes ?? Number.POSITIVE_INFINITY),
    cost,
  });
}

/** Bytes and files, which need no baseline. */
export function sized(name: string, amount: Amount, said: { detail: string; target: string; met: boolean }): Result {
  const { detail, ...judged } = said;
  return report({
    name,
    measured: `${formatAmount(amount)}: ${detail}`,
    ...judged,
    cost: { megabytes: amount.bytes / 1e6 },
  });
}

/** A rate of requests as a share of a baseline's, with the least that share may be. */
export function rated(name: string, rate: number, baseline: [string, number], least: number): Result {
  const perSecond = (value: number): string => `${formatCount(Math.round(value))}/s`;
  const ratio = rate / baseline[1];
  const target = `at least ${least}`;
  return report({
    name,
    measured: perSecond(rate),
    baseline: `${baseline[0]}: ${perSecond(baseline[1])}`,
    ratio,
    target,
    met: ratio >= least,
    cost: { seconds: 1 / rate },
  });
}

const MOST_GROWTH = 1.2;

/** A Markdown table. With the results of a smaller corpus, it also shows how time and memory grew. */
export function formatResults(
  results: readonly Result[],
  smaller?: { results: readonly Result[]; factor: number },
): string {
  const rows = results.map(({ name, measured, baseline = "", ratio, target, met, cost }) => {
    const growth = measureGrowth(cost, smaller?.results.find((other) => other.name === name)?.cost);
    const grewWell = growth.every((factor) => factor <= (smaller?.factor ?? 0) * MOST_GROWTH);
    const verdict = met === undefined ? "" : met && grewWell ? "yes" : "**no**";
    const growthText = growth.map((factor) => `${factor.toFixed(1)}×`).join(", ");
    return [name, measured, baseline, ratio?.toFixed(2) ?? "", target, growthText, verdict];
  });
  const header = ["", "Measured", "Baseline", "Ratio", "Target", "Growth (time, memory)", "Met"];
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function measureGrowth(cost: Result["cost"], smaller: Result["cost"]): number[] {
  return (["seconds", "megabytes"] as const).flatMap((field) => {
    const [large, small] = [cost?.[field], smaller?.[field]];
    return large && small ? large / small : [];
  });
}
