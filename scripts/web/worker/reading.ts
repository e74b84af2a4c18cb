// The worker that answers the pages' questions. All fetching and verifying happens here, so that the page stays quick to the touch.

import { SealfeedError } from "../../../build/errors.js";
import { DAY_MS } from "../../../build/limits.js";
import { parseTime } from "../../../build/records/time.js";
import { readListRequest } from "../../../build/replies/filters.js";
import { badParameter, checkParameters } from "../../../build/replies/parameters.js";
import { type Question, ROUTES } from "../../../build/replies/routes.js";
import { LIST_NAMES } from "../../../build/trust/release.js";
import type { Feed } from "../protocol.js";
import { answerWith } from "./answer.js";
import { connect, fetchKey, findPublisher } from "./host.js";

const key = fetchKey();
const connection = connect(key);
// Every question meets this failure, and reports it.
connection.catch(() => {});

answerWith({
  open: async () => (await connection).host,
  pin: async () => (await key).pin,
  publisher: () => connection.then(findPublisher, () => undefined),
  async ask(question: Question) {
    const { ask } = await connection;
    if (!ask) throw new SealfeedError("missing_key", "sign in to read this feed");
    // A bad address then costs no request, and nothing of a quota.
    checkQuestion(question);
    refuseBackwardDates(question);
    return ask(question);
  },
} satisfies Record<keyof Feed, unknown>);

/** An error from here names its parameter, which a server's does not. */
function checkQuestion({ route, parameters = {} }: Question): void {
  const list = LIST_NAMES.find((name) => name === route);
  if (list) readListRequest(list, parameters, { now: Date.now(), gangSlug: (name) => name });
  else checkParameters(ROUTES[route].parameters, parameters);
}

/** The API answers these with an empty list, which would give a reader no reason. */
function refuseBackwardDates({ parameters: { since, until } = {} }: Question): void {
  const [from, to] = [since, until].map((time) => parseTime(String(time ?? "")));
  if (from && to && from >= to + DAY_MS) throw badParameter("until", String(until), "is before “From”; swap the two");
}
