import type { ListName } from "../trust/release.js";
import { checkParameters, LIST_PARAMETERS, type Parameters } from "./parameters.js";
import { makeReader } from "./reader.js";
import type { Ask } from "./routes.js";

/** Each page selects and sorts anew, so the API's short pages would take a time that grows with the list's square. */
const ROWS_AT_ONCE = 2000;

/** Every page of a list, whatever `page` and `limit` say. `ask` must be a release's own: no server gives long pages. */
export function readWholeList<Name extends ListName>(ask: Ask, list: Name, parameters: Parameters = {}) {
  const asked = checkParameters(LIST_PARAMETERS[list], { ...parameters, page: 1, limit: undefined });
  return makeReader((question) => ask({ ...question, rows: ROWS_AT_ONCE })).pages(list, asked);
}
