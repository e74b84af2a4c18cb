import { nameWords } from "../../records/names.js";
import { compareWithBound } from "../../records/versions/contains.js";
import type { Order } from "../../records/versions/order.js";
import type { ComparedEntry } from "../../records/versions/own-order.js";
import { before, type Correction, leadingNumbers, unlessEmpty } from "./convention.js";

// Microsoft lists a product for each branch and starts its range anywhere, often at 10.0.0. Only the end counts.

/** A Windows release keeps its build for life, and monthly updates raise the revision after it. */
const WINDOWS_BUILDS: [name: RegExp, build: string][] = [
  [/server 2008 r2|windows 7\b/, "6.1.7601"],
  [/server 2008/, "6.0.6003"],
  [/server 2012 r2|8 1\b/, "6.3.9600"],
  [/server 2012/, "6.2.9200"],
  [/\b1507/, "10.0.10240"],
  [/\b1511/, "10.0.10586"],
  [/\b1607|server 2016/, "10.0.14393"],
  [/\b1703/, "10.0.15063"],
  [/\b1709/, "10.0.16299"],
  [/\b1803/, "10.0.17134"],
  [/\b1809|server 2019/, "10.0.17763"],
  [/\b1903/, "10.0.18362"],
  [/\b1909/, "10.0.18363"],
  [/\b2004/, "10.0.19041"],
  [/20h2/, "10.0.19042"],
  [/21h1/, "10.0.19043"],
  [/windows 10.* 21h2/, "10.0.19044"],
  [/windows 10.* 22h2/, "10.0.19045"],
  [/server.* 23h2/, "10.0.25398"],
  [/server 2022/, "10.0.20348"],
  [/21h2/, "10.0.22000"],
  [/22h2/, "10.0.22621"],
  [/23h2|22h3/, "10.0.22631"],
  [/24h2|server 2025/, "10.0.26100"],
  [/25h2/, "10.0.26200"],
  [/26h1/, "10.0.28000"],
];

export function findWindowsBuild(product: string): string | undefined {
  const name = nameWords(product).join(" ");
  return WINDOWS_BUILDS.find(([pattern]) => pattern.test(name))?.[1];
}

/** The name decides the build: a range for 21H2 (19044) may end at 19043.1466, the same update of its sibling. */
export function correctWindows({ product, ranges }: ComparedEntry): Correction {
  const build = findWindowsBuild(product ?? "");
  const revisions = ranges.map(({ max, max_inclusive }) =>
    max_inclusive ? undefined : /^\d+\.\d\.\d{4,5}\.(\d+)$/.exec(max ?? "")?.[1],
  );
  // A bare 10.0.0 stands for Windows as a whole, and names no build.
  if (ranges.length > 0 && ranges.every(({ max }) => /^10(?:\.0)*$/.test(max ?? ""))) return [];
  if (build === undefined || revisions.includes(undefined)) return undefined;
  return unlessEmpty([...new Set(revisions)].map((revision) => before(`${build}.${revision}`, `${build}.0`)));
}

/** Once the version shows the build, the release in the name adds nothing, and records spell it in many ways. */
export function listWindowsAs(product: string, version: string): string[] | undefined {
  // Inventories also put the year where the version belongs.
  const family = /\bwindows (?:server \d{4}(?: r2)?|1[01]\b)/i.exec(`${product} ${version}`)?.[0];
  const build = Number(/(\d{4,5})\.\d/.exec(version)?.[1] ?? /^10\.0\.(\d+)/.exec(version)?.[1]);
  if (family === undefined || (Number.isNaN(build) && product.includes(family))) return undefined;
  // The registry of Windows 11 still calls it Windows 10.
  if (/ 1[01]$/.test(family) && build > 0) return [build >= 22_000 ? "Windows 11" : "Windows 10"];
  return [family];
}

const EXCHANGE_BRANCHES: Record<string, string> = { 2010: "14", 2013: "15.0", 2016: "15.1", 2019: "15.2" };

export function findExchangeBranch(product: string): string | undefined {
  return EXCHANGE_BRANCHES[/\b20\d\d\b/.exec(product)?.[0] ?? ""];
}

/** Security-only builds (15.0.2130) and cumulative ones (15.0.4410) are fixed apart: the thousands tell them. */
export function findSqlServerBranch(version: string): string | undefined {
  const [, release, thousands] = /^(\d+\.\d+)\.(\d)\d{3}\b/.exec(version) ?? [];
  return release && `${release}.${thousands}000`;
}

export function correctSqlServer({ ranges }: ComparedEntry): Correction {
  return unlessEmpty(
    ranges.map((range) => {
      const start = range.max_inclusive ? undefined : findSqlServerBranch(range.max ?? "");
      return start === undefined ? range : { ...range, min: start, min_inclusive: true };
    }),
  );
}

/** SharePoint 2016, 2019 and the Subscription Edition are all 16.0, and differ in the size of the build. */
export function findSharePointBranch(version: string): string | undefined {
  const build = Number(/^16\.0\.(\d{4,})/.exec(version)?.[1]);
  const first = [14_000, 10_000, 4000].find((start) => build >= start);
  return first === undefined ? leadingNumbers(1)(version) : `16.0.${first}`;
}

/**
 * Records give the runtime's version, which the SDK's does not show. The hundreds of 7.0.302 count quarters and the rest
 * months, so it holds no runtime later than 7.0.11.
 */
export function orderDotnet(version: string, bound: string): Order | null {
  const [, release, quarter, month] = /^(\d+\.\d+)\.([1-9])(\d\d)$/.exec(version) ?? [];
  const [, other, patch] = /^(\d+\.\d+)\.([1-9]\d?)$/.exec(bound) ?? [];
  if (release === undefined || release !== other) return compareWithBound(version, bound);
  return Number(patch) > 4 * (Number(quarter) - 1) + Number(month) + 1 ? -1 : null;
}

/** The NVD lists every release of a server under its plain name. */
export function listServerAs(product: string): string[] | undefined {
  const plain = product.replace(/ (?:subscription edition|se|20\d\d)\b.*/i, "");
  return plain === product ? undefined : [product, plain];
}
