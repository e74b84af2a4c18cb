import { JOINTS } from "../../index/tokens.js";
import { domainInName, findOwnLabel } from "../../records/domains.js";
import { normaliseDomain } from "../../records/host-names.js";
import { organisationKey } from "../../records/organisations.js";
import { facetTerm } from "./fields.js";
import { combine, listConditions, type Query } from "./tree.js";

/**
 * Lets plain words also find a victim or a gang as people name it: `The Boeing Company` finds Boeing, `Bangkok Cable`
 * finds BANGKOKCABLE, `www.boeing.com` its domain, `vivaair.com` Viva Air and `Black Basta` the claims of blackbasta.
 */
export function withOrganisations(query: Query): Query {
  if (query.kind === "not") return { kind: "not", part: withOrganisations(query.part) };
  if (query.kind === "or") return combine("or", query.parts.map(withOrganisations));
  const conditions = listConditions(query);
  const words = conditions.filter((part) => part.kind === "text" && !part.prefix);
  const rest = conditions.filter((part) => !words.includes(part));
  const others = rest.map((part) => ("label" in part ? part : withOrganisations(part)));
  if (words.length === 0) return combine("and", others);
  const tokens = words.flatMap((part) => (part.kind === "text" ? part.tokens : []));
  const spelt = tokens.map(({ word, joint }) => JOINTS[joint] + word).join("");
  // Of a pasted address, only the host counts.
  const name = /^ https? (\S+\.\S+)/.exec(spelt)?.[1] ?? spelt.trim();
  return combine("and", [combine("or", [combine("and", words), ...listNamed(name)]), ...others]);
}

function listNamed(name: string): Query[] {
  const organisation = facetTerm("organisation", organisationKey(name));
  if (normaliseDomain(name) === null) return [organisation, facetTerm("gang", name)];
  // Most claims give no domain. One that gives another, such as `acme.test` for `acme.example`, is somebody else.
  const label = findOwnLabel(domainInName(name) ?? "");
  const noDomain: Query = { kind: "not", part: facetTerm("has", "domain") };
  const byLabel = label ? [combine("and", [facetTerm("organisation", organisationKey(label)), noDomain])] : [];
  return [organisation, facetTerm("domain", name), ...byLabel];
}
