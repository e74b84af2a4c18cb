import { atomPath } from "../../../../../build/packet/paths.js";
import { readParameters } from "../../../../../build/replies/query-string.js";
import { ATOM_TYPE, listAtomSets, SUBSCRIPTIONS } from "../../../../../build/replies/subscriptions.js";
import type { ListName, PageSet } from "../../../../../build/trust/release.js";
import type { OpenHost, Query } from "../../../protocol.js";
import { omit } from "../../filters.js";

const spell = (query: Query): string =>
  JSON.stringify(Object.entries(omit(query, "page", "limit")).sort()).toLowerCase();

/** A link to the Atom feed of the list as it is filtered, if the release has one. */
export function Subscribe({ host, list, query }: { host: OpenHost; list: ListName; query: Query }) {
  const sets = listAtomSets(host.release).filter((set) => set.list === list);
  // The advisories' own feed leaves malware out, but is still the one for that list.
  const fits = (set: PageSet) =>
    spell(query) === spell(readParameters(set.query)) || (set.name === list && spell(query) === spell({}));
  const found = sets.find(fits);
  if (!found) return null;
  // Whoever asks for the exploited ones wants to hear of old flaws too.
  const name = sets.find((set) => found.name === "cves-kev" && set.name === "cves-kev-added")?.name ?? found.name;
  return (
    <>
      {" "}
      <a href={atomPath(name)} type={ATOM_TYPE} title={SUBSCRIPTIONS.get(name)}>
        Atom feed
      </a>
      {host.place !== "static" && " (give your API key as its password)"}
    </>
  );
}
