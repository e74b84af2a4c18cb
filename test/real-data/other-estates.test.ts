import { expect, it } from "vitest";
import { matchInventory } from "../../build/feed/match.js";
import { isOpenDoubt, ofRow, readEstate } from "../support/estates.js";
import { WHOLE_FEED } from "../support/imported.js";

// 120 products that estate.csv lacks, split at random into two inventories. Each has one flaw, model-labelled from the
// raw records, which its old row has and its new row does not. Tune no rule to the second: it measures how rules carry over.

// The figures as last measured. docs/verdicts.md states the second's.
const BASELINES = {
  first: { affected: 58, missed: 0, unrecognised: 1, clear: 55, falseAlarms: 0, openDoubts: 402 },
  second: { affected: 51, missed: 3, unrecognised: 1, clear: 57, falseAlarms: 0, openDoubts: 625 },
};

function outcomeOf(report, row, flaw) {
  const finding = ofRow(report.findings, row).find(({ id }) => id === flaw);
  if (finding) return finding.verdict;
  return ofRow(report.recognised, row).length > 0 ? "no finding" : "unrecognised";
}

function measure(report, labels) {
  const count = (age, outcome) =>
    Object.entries(labels).filter(([product, flaw]) => outcomeOf(report, `${product}-${age}`, flaw) === outcome).length;
  return {
    affected: count("old", "affected"),
    unknown: count("old", "unknown"),
    missed: count("old", "no finding"),
    unrecognised: count("old", "unrecognised"),
    clear: count("new", "no finding"),
    falseAlarms: count("new", "affected"),
    openDoubts: report.findings.filter(isOpenDoubt).length,
  };
}

function print(name, measures, total) {
  const share = (key) => `${measures[key]} (${Math.round((100 * measures[key]) / total)}%)`;
  const flaws = ["affected", "unknown", "missed", "unrecognised"].map((key) => `${share(key)} ${key}`);
  console.log(
    [
      `The ${name} inventory's ${total} flaws: ${flaws.join(", ")}`,
      `Its fixed rows: ${share("clear")} clear, ${share("falseAlarms")} false alarms`,
      `Its unknown findings that are not likely_fixed: ${measures.openDoubts}`,
    ].join("\n"),
  );
}

it.each(Object.entries(BASELINES))("the %s inventory does no worse than its baseline", async (name, baseline) => {
  const { items, labels } = readEstate(`estate-${name}`);
  const measures = measure(await matchInventory(items, { folder: WHOLE_FEED.folder }), labels);
  print(name, measures, Object.keys(labels).length);
  for (const key of ["affected", "clear"]) expect.soft(measures[key], key).toBeGreaterThanOrEqual(baseline[key]);
  for (const key of ["missed", "unrecognised", "falseAlarms", "openDoubts"]) {
    expect.soft(measures[key], key).toBeLessThanOrEqual(baseline[key]);
  }
});
