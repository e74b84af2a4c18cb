import { firstFailing } from "../../../build/index/format.js";

type Cut = { shown: number; total: number };
type Data = Record<string, unknown>;
/** Says how to get the rest. It is told how many rows are left, if some were dropped. */
type Advise = (rowsLeft: number | undefined) => string;

/** The most to keep of a page's rows, of any other list, and of any text. */
interface Allowance {
  rows: number;
  elements: number;
  characters: number;
}

const ROWS_PATH = "items";
const MOST_ELEMENTS = 400;
/** Rows are dropped rather than have their own lists cut below this. */
const FEWEST_ELEMENTS_IN_ROWS = 5;
const CHARACTERS_PER_ELEMENT = 100;
/** Longer than any id. */
const FEWEST_CHARACTERS = 200;
const STEP = 0.85;

/** Adds `truncated` to a reply's data, and cuts its lists and texts until its JSON fits `maxBytes`. */
export function shorten(data: Data, maxBytes: number, advise: Advise): Data {
  const fits = (candidate: Data) => Buffer.byteLength(JSON.stringify(candidate)) <= maxBytes;
  const whole = { ...data, truncated: null };
  if (fits(whole)) return whole;

  const rows = data[ROWS_PATH];
  const tries = [...allowances(Array.isArray(rows) ? rows.length : 0)];
  // A binary search for the most generous allowance that fits: each try may serialise megabytes.
  const isTooLarge = (allowance?: Allowance) => !allowance || !fits(cutTo(allowance, data, advise));
  const best = tries[firstFailing(tries.length, (index) => isTooLarge(tries[index]))];
  if (!best) throw new Error("the result cannot be shortened enough");
  return cutTo(best, data, advise);
}

function cutTo(allowance: Allowance, data: Data, advise: Advise): Data {
  const cuts = new Map<string, Cut>();
  const shortened = cutObject(data, "", allowance, cuts);
  const rowsLeft = cuts.get(ROWS_PATH)?.shown;
  if (rowsLeft !== undefined) shortened.has_next = true;
  const parts = [...cuts].map(([path, cut]) => ({ path, ...cut }));
  return { ...shortened, truncated: { parts, advice: advise(rowsLeft) } };
}

/** From the most generous to the least. */
function* allowances(rowCount: number): Generator<Allowance> {
  const allow = (rows: number, elements: number) => {
    return { rows, elements, characters: Math.max(FEWEST_CHARACTERS, elements * CHARACTERS_PER_ELEMENT) };
  };
  for (const elements of descend(MOST_ELEMENTS, FEWEST_ELEMENTS_IN_ROWS)) yield allow(rowCount, elements);
  for (const rows of descend(rowCount, 1)) yield allow(rows, FEWEST_ELEMENTS_IN_ROWS);
  for (const elements of descend(FEWEST_ELEMENTS_IN_ROWS, 0)) yield allow(1, elements);
}

function* descend(from: number, to: number): Generator<number> {
  for (let value = from; value > to; value = Math.floor(value * STEP)) yield value;
  yield to;
}

function cutObject(value: object, prefix: string, allowance: Allowance, cuts: Map<string, Cut>): Data {
  const entries = Object.entries(value).map(([key, field]) => [key, cutValue(field, prefix + key, allowance, cuts)]);
  return Object.fromEntries(entries);
}

function cutValue(value: unknown, path: string, allowance: Allowance, cuts: Map<string, Cut>): unknown {
  if (typeof value === "string" && value.length > allowance.characters) {
    noteCut(cuts, path, allowance.characters, value.length);
    return `${value.slice(0, allowance.characters).toWellFormed()}…`;
  }
  if (Array.isArray(value)) {
    const most = path === ROWS_PATH ? allowance.rows : allowance.elements;
    if (value.length > most) noteCut(cuts, path, most, value.length);
    return value.slice(0, most).map((element) => cutValue(element, `${path}[]`, allowance, cuts));
  }
  return typeof value === "object" && value !== null ? cutObject(value, `${path}.`, allowance, cuts) : value;
}

function noteCut(cuts: Map<string, Cut>, path: string, shown: number, total: number): void {
  const earlier = cuts.get(path) ?? { shown: 0, total: 0 };
  cuts.set(path, { shown: earlier.shown + shown, total: earlier.total + total });
}
