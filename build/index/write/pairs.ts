import { groupBy } from "../../group.js";
import { namesAProduct } from "../../records/names.js";
import type { Affected, Cve } from "../../records/schemas.js";
import { KEY_JOINT } from "../format.js";
import { findNameKeys, type Product, pairedKey } from "../name-keys.js";
import { LineRun, type NumberRun, type SortedRun } from "./run.js";

// Where two sources of a record keep giving two names, those may be one product's. A pair is no alias, since a source
// repeats its mistakes: it gives only doubts and hints, and never leads on to a third name.

interface Named {
  name: string;
  entry: Affected;
}

/** With no `other`, the key counts the records of several sources that have the name. */
const pairKey = (name: string, other = ""): string => `:${name}${KEY_JOINT}${other}`;

/** Adds to the run `pairs` what one vulnerability shows. */
export function filePairs(run: NumberRun, { affected }: Cve, record: number): void {
  const named = affected.filter(
    ({ product, purl, from_advisory }) => namesAProduct(product) && !purl && !from_advisory,
  );
  const bySource = [...groupBy(named, ({ source }) => source).values()];
  if (bySource.length < 2) return;
  const sources = bySource.map((own) => own.map((entry) => ({ name: findNameKeys(entry).canonical, entry })));
  const soleNames = sources.map(listSoleNames);
  const keys = new Set(sources.flat().map(({ name }) => pairKey(name)));
  for (const own of soleNames) {
    for (const [end, name] of own) {
      for (const other of soleNames.map((names) => names.get(end))) {
        if (other !== undefined && other !== name) keys.add(pairKey(name, other));
      }
    }
  }
  for (const key of keys) run.add(key, record);
}

/** For each upper bound that only one of a source's names has, that name. Under "", the source's only name. */
function listSoleNames(named: readonly Named[]): Map<string, string> {
  const byEnd = groupBy(named, ({ entry }) => ["", ...entry.ranges.flatMap(({ max }) => max ?? [])]);
  const sole = [...byEnd].filter(([, own]) => own.every(({ name }) => name === own[0].name));
  return new Map(sole.map(([end, [{ name }]]) => [end, name]));
}

/** Takes the whole run `pairs`. Gives, for each name, those that are with it in at least half of either's counted records. */
export function learnPairs(items: readonly { key: string; value: Uint32Array }[]): Map<string, string[]> {
  const counts = new Map(items.map(({ key, value }) => [key, value.length]));
  const pairs = new Map<string, string[]>();
  for (const [key, count] of counts) {
    const [name = "", other] = key.slice(1).split(KEY_JOINT);
    if (!other || [name, other].some((one) => 2 * count < (counts.get(pairKey(one)) ?? 0))) continue;
    pairs.set(name, [...(pairs.get(name) ?? []), other]);
  }
  return pairs;
}

/** For the table `names`. */
export function storePairs(pairs: ReadonlyMap<string, string[]>): SortedRun {
  const run = new LineRun();
  for (const [name, others] of pairs) {
    for (const other of others) run.addToEach([pairedKey(name)], [other, 0, null, null] satisfies Product);
  }
  return run.finish();
}
