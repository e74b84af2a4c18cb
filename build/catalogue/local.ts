import type { IndexReader } from "../index/reader.js";
import { given } from "../index/work.js";
import type { Aliases } from "../records/aliases.js";
import { Catalogue } from "./catalogue.js";
import { withOrganisations } from "./query/organisations.js";

/** A catalogue that has all of its code at hand, so that its work never waits. */
export function localCatalogue(index: IndexReader, aliases: Aliases, frozen?: readonly string[]): Catalogue {
  return new Catalogue(index, aliases, frozen, (query) => given(withOrganisations(query)));
}
