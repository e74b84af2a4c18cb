import { localCatalogue } from "../../build/catalogue/local.js";
import { finish } from "../../build/index/work.js";
import { canonicalText } from "../../build/packet/canonical.js";
import { silent } from "../../build/progress.js";
import { BUILT_IN_NAME_ALIASES } from "../../build/records/name-aliases.js";
import { makeIndexInMemory } from "../../build/release/write/index-files.js";
import { listReply } from "../../build/replies/lists.js";
import { readParameters } from "../../build/replies/query-string.js";
import { makeLog } from "./log.js";

export const ALIASES = { ...BUILT_IN_NAME_ALIASES, gangs: [] };
export const NOW = Date.parse("2025-03-31T15:00:00Z");

/** A catalogue of whole records: `{ cve: [...], gang: [...] }`. */
export function makeCatalogue(records, options = {}) {
  return openCatalogue(makeLog(records), options);
}

export async function openCatalogue(log, { aliases = ALIASES } = {}) {
  return localCatalogue((await makeIndexInMemory(log, undefined, silent)).index, aliases);
}

export const readText = (reply) => Buffer.concat(reply.data).toString();

/** A reply's data. It throws unless the spliced bytes are canonical, since a client could not verify them. */
export function readData(reply) {
  const text = readText(reply);
  const data = JSON.parse(text);
  if (canonicalText(data) !== text) throw new Error(`not canonical: ${text}`);
  return data;
}

/** The data of a list, for a query string or an object of parameters. */
export function ask(catalogue, parameters = {}, list = "cves") {
  const given = typeof parameters === "string" ? readParameters(parameters) : parameters;
  return readData(finish(listReply(catalogue, list, given, NOW)));
}

export const askIds = (...request) => ask(...request).items.map((item) => item.id ?? item.slug);

/** The code and message of what a call throws. */
export function catchFailure(call) {
  try {
    call();
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
  return "no failure";
}
