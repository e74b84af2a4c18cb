import type { Cycle, Lifecycle } from "../../records/schemas.js";
import { normaliseVersion } from "../conventions/convention.js";
import { findConvention } from "../conventions/table.js";

// Which of a product's cycles a version is in. Where that depends on what the item does not show, several are left.

/** Office's cycles are years, and have no version to compare with. Microsoft 365 is 16.0 too, and has no end. */
const OFFICE_YEARS: Record<number, string[]> = {
  12: ["2007"],
  14: ["2010"],
  15: ["2013"],
  16: ["2016", "2019", "2021", "2024"],
};
/** The marks in the names of Windows' cycles, with the editions that they stand for. */
const WINDOWS_EDITIONS: [mark: string, edition: RegExp][] = [
  ["w", /\b(?:home|pro|professional)\b/],
  ["e", /\benterprise\b|(?<!pro )\beducation\b|\blts[bc]\b/],
  ["lts", /\blts[bc]\b/],
  ["iot", /\biot\b/],
];

/** The numbers that a version starts with: 13 and 0 in `13.0-sp2`. */
export function readNumbers(version: string | null): number[] {
  return (
    /^(?:[a-z]{1,7}[ -]?)?(\d+(?:\.\d+)*)/i
      .exec(version ?? "")?.[1]
      ?.split(".")
      .map(Number) ?? []
  );
}

export function compareNumbers(some: number[], others: number[]): number {
  const differences = Array.from(
    some.length > others.length ? some : others,
    (_, at) => (some[at] ?? 0) - (others[at] ?? 0),
  );
  return differences.find(Boolean) ?? 0;
}

const startsWith = (numbers: number[], start: number[]): boolean =>
  start.length > 0 && start.every((number, at) => numbers[at] === number);
const readWords = (text: string): string[] => text.toLowerCase().match(/[a-z\d]+(?:\.\d+)*/g) ?? [];
const listWords = ({ name, label }: Cycle): string[] => readWords(`${name} ${label}`);

/** Whether its name is the start of its versions, as 7.0 is and Exchange's 2016 is not. */
export function isNumbered({ name, latest }: Cycle): boolean {
  const [first] = readNumbers(name);
  return first !== undefined && first === (readNumbers(latest)[0] ?? first);
}

/** A release of Windows keeps its build for life, and `latest` is just that. */
function findByBuild(cycles: Cycle[], numbers: number[]): Cycle[] {
  const holding = cycles.filter(
    ({ latest }) => readNumbers(latest).length > 2 && startsWith(numbers, readNumbers(latest)),
  );
  return narrow(holding, ({ name }) => startsWith(numbers, readNumbers(name)));
}

function findByNumber(cycles: Cycle[], numbers: number[]): Cycle[] {
  const numbered = cycles.filter(isNumbered);
  const holding = numbered.filter(({ name }) => startsWith(numbers, readNumbers(name)));
  // "Python 3" may be any of 3.x.
  if (holding.length === 0) return numbered.filter(({ name }) => startsWith(readNumbers(name), numbers));
  const length = Math.max(...holding.map(({ name }) => readNumbers(name).length));
  const closest = holding.filter(({ name }) => readNumbers(name).length === length);
  if (closest.length === 1 || numbers.length === length || closest.some(({ latest }) => latest === null))
    return closest;
  // Windows 11 is 10.0 too, so an unknown build is in none of Windows 10's cycles.
  if (length === 1) return [];
  // Each service pack's builds follow the last of the one before.
  const packs = closest.toSorted((a, b) => compareNumbers(readNumbers(a.latest), readNumbers(b.latest)));
  const later = packs.filter(({ latest }) => compareNumbers(readNumbers(latest), numbers) >= 0);
  return later.length > 0 ? later.slice(0, 1) : packs.slice(-1);
}

/** Exchange 15.1 is 2016, whose newest version is 15.1.2507.61. */
function findByLatest(cycles: Cycle[], numbers: number[]): Cycle[] {
  const named = cycles.filter((cycle) => !isNumbered(cycle) && readNumbers(cycle.latest).length > 3);
  const sharing = (count: number) =>
    named.filter(({ latest }) => startsWith(numbers, readNumbers(latest).slice(0, count)));
  if (sharing(2).length > 0) return sharing(2);
  return numbers.length > 1 && sharing(1).length === 1 ? sharing(1) : [];
}

function findByVersion({ id, cycles }: Lifecycle, version: string): Cycle[] {
  const numbers = readNumbers(version);
  const years = id === "office" ? OFFICE_YEARS[numbers[0] ?? 0] : undefined;
  if (years) return cycles.filter(({ name }) => years.includes(name));
  return firstFound([findByBuild, findByNumber, findByLatest].map((find) => find(cycles, numbers)));
}

const firstFound = (lists: Cycle[][]): Cycle[] => lists.find(({ length }) => length > 0) ?? [];

/** SLES 15 SP4 is 15.4, Java 1.8.0_401 is 8, and Windows' 19045.5247 is 10.0.19045.5247. */
function listSpellings({ name, category }: Lifecycle, version: string): string[] {
  return [
    version.replace(/^(\d+)[ -]?sp ?(\d+)$/i, "$1.$2"),
    category === "lang" ? version.replace(/^1\.(?=[5-9]\.0(?:$|[_.]\d))/, "") : version,
    normaliseVersion(findConvention(undefined, name), version),
  ];
}

/** The cycles that a word names by itself: `2008`, `22h2` or `xp`, but not `lts` or `sp1`. */
function findByWord({ name, cycles }: Lifecycle, words: string[]): Cycle[] {
  const own = readWords(name);
  return cycles.filter((cycle) => {
    const first = readWords(cycle.label).find((word) => !own.includes(word));
    return listWords(cycle).some((word) => words.includes(word) && (word === first || /^\d/.test(word)));
  });
}

function narrow(cycles: Cycle[], keeps: (cycle: Cycle) => boolean): Cycle[] {
  return cycles.some(keeps) ? cycles.filter(keeps) : cycles;
}

/** `title` is all that the item says of itself, such as "Windows 11 Pro 23H2". */
export function findCycles(lifecycle: Lifecycle, title: string, version: string | null): Cycle[] {
  const text = title
    .toLowerCase()
    .replaceAll("_", " ")
    .replace(/service pack (?=\d)/, "sp");
  if (lifecycle.id === "office" && /(?<![\d.])365\b/.test(text)) return [];
  const marks =
    lifecycle.id === "windows" ? WINDOWS_EDITIONS.flatMap(([mark, edition]) => (edition.test(text) ? mark : [])) : [];
  const words = [...readWords(text), ...marks.filter((mark) => mark.length > 1)];
  const spellings = version === null ? [] : listSpellings(lifecycle, version);
  const found = firstFound([...spellings.map((one) => findByVersion(lifecycle, one)), findByWord(lifecycle, words)]);
  const isOtherEdition = ({ name }: Cycle): boolean =>
    marks.length > 0 && WINDOWS_EDITIONS.some(([mark]) => !marks.includes(mark) && readWords(name).includes(mark));
  return words.reduce(
    (left, word) => narrow(left, (cycle) => listWords(cycle).includes(word)),
    narrow(found, (cycle) => !isOtherEdition(cycle)),
  );
}

/** The oldest cycle, if a version is older still. The source leaves out many that ended long ago. */
export function findOldestAbove({ cycles }: Lifecycle, version: string | null): Cycle | undefined {
  const numbers = readNumbers(version);
  const [oldest] = cycles.toSorted((a, b) => compareNumbers(readNumbers(a.name), readNumbers(b.name)));
  const start = readNumbers(oldest?.name ?? null);
  // A year or a build is on another scale, 0.0.0 stands for any commit, and 1.0.0.0 is an installer's default.
  const isComparable = numbers.length > 1 && !/^v?(?:0\.0|1\.0\.0\.0)\b/.test(version ?? "") && (start[0] ?? 0) < 100;
  return isComparable && cycles.every(isNumbered) && compareNumbers(numbers, start) < 0 ? oldest : undefined;
}
