import type { Grouping } from "../../../../build/index/documents.js";
import type { CountedList } from "../../../../build/replies/parameters.js";
import { makeReader } from "../../../../build/replies/reader.js";
import type { Feed, Query } from "../../protocol.js";
import type { ListName } from "../lists.js";
import { FeedWorker } from "./worker.js";

let worker = new FeedWorker("reading");
const answers = new Set<Map<string, unknown>>();

/**
 * Makes a question give the same promise each time that it is asked. So a component may ask as it renders, Back is
 * instant, and a signed-in reader's quota pays for nothing twice.
 */
export function remembered<Args extends unknown[], Value>(ask: (...args: Args) => Promise<Value>) {
  const known = new Map<string, Promise<Value>>();
  answers.add(known);
  return (...args: Args): Promise<Value> => {
    const key = JSON.stringify(args);
    const answer = known.get(key) ?? ask(...args);
    known.set(key, answer);
    return answer;
  };
}

/** Drops every answer, and the worker with all that it holds. */
export function forgetAnswers(): void {
  for (const known of answers) known.clear();
  worker.stop();
  worker = new FeedWorker("reading");
}

function remote<Args extends unknown[], Value>(method: keyof Feed) {
  return remembered((...args: Args) => worker.ask<Value>({ method, args }));
}

const { open, pin, publisher, ask }: Feed = {
  open: remote("open"),
  pin: remote("pin"),
  publisher: remote("publisher"),
  ask: remote("ask"),
};

/** The library's methods. Lists and counts take their parameters as text, straight from an address. */
export const feed = {
  ...makeReader(ask),
  open,
  pin,
  publisher,
  list: <Name extends ListName>(route: Name, parameters: Query) =>
    ask({ route, parameters: route === "gangs" ? asPrefix(parameters) : parameters }),
  stats: (list: CountedList, by: Grouping, query: Query) =>
    ask({ route: `stats/${list}`, parameters: { ...query, by } }),
};

/** Gangs run their words together, so `lock` must find LockBit. */
function asPrefix(query: Query): Query {
  return /^[\p{L}\p{N} ]*[\p{L}\p{N}]{2}$/u.test(query.q ?? "") ? { ...query, q: `${query.q}*` } : query;
}
