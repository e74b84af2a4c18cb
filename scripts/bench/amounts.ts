import { statSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../build/group.js";
import { formatCount } from "../../build/progress.js";

/** So many bytes in so many files. */
export interface Amount {
  bytes: number;
  files: number;
}

export function measureFiles(folder: string, paths: readonly string[]): Amount {
  return { bytes: paths.reduce((sum, path) => sum + statSync(join(folder, path)).size, 0), files: paths.length };
}

/** The total of amounts that each come so many times. */
export function sumAmounts(...terms: [times: number, Amount][]): Amount {
  const sum = (field: keyof Amount): number => terms.reduce((total, [times, one]) => total + times * one[field], 0);
  return { bytes: sum("bytes"), files: Math.round(sum("files")) };
}

export function formatBytes(bytes: number): string {
  const [unit, size] = bytes < 1e9 ? ["MB", bytes / 1e6] : ["GB", bytes / 1e9];
  return `${Number(size.toPrecision(3)).toLocaleString("en")} ${unit}`;
}

export function formatAmount({ bytes, files }: Amount): string {
  return `${formatBytes(bytes)} in ${formatCount(files)} files`;
}

/** The amount in each top folder. */
export function formatByFolder(folder: string, paths: readonly string[]): string {
  const inFolders = paths.filter((path) => path.includes("/")).sort();
  return [...groupBy(inFolders, (path) => path.slice(0, path.indexOf("/")))]
    .map(([name, inside]) => `\`${name}/\` ${formatAmount(measureFiles(folder, inside))}`)
    .join("; ");
}
