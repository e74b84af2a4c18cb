import type { Host } from "../../protocol.js";
import { isListName } from "../lists.js";
import type { Route } from "../route.js";
import { InventoryView } from "./inventory/view.js";
import { ListView } from "./list/view.js";
import { BadAddress, NoSuchPage } from "./missing.js";
import { RECORD_VIEWS } from "./record.js";
import { SearchView } from "./search.js";
import { TrustView } from "./trust.js";

/** The views that the front page does without. They load together, since they share most of their parts. */
export function LaterView({ host, route: { section, id, query, fault } }: { host: Host; route: Route }) {
  if (host.place === "signed-out" || (section === "trust" && id === "")) return <TrustView host={host} />;
  if (fault) return <BadAddress fault={fault} />;
  if (isListName(section))
    return id === "" ? <ListView host={host} list={section} query={query} /> : RECORD_VIEWS[section](host, id);
  if (id !== "") return section === "lifecycles" ? RECORD_VIEWS.lifecycles(host, id) : <NoSuchPage />;
  if (section === "search") return <SearchView host={host} words={query.q ?? ""} />;
  return section === "inventory" ? <InventoryView host={host} /> : <NoSuchPage />;
}
