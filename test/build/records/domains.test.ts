import { expect, it } from "vitest";
import { countryOfDomain, domainInName } from "../../../build/records/domains.js";
import { normaliseDomain } from "../../../build/records/host-names.js";

it.each([
  ["https://WWW.Acme.example:8443/a?b#c", "acme.example"],
  [" shop.acme.example. ", "shop.acme.example"],
  ["hxxps://acme[.]example", "acme.example"],
  ["bücher.example", "xn--bcher-kva.example"],
  ["www.com", "www.com"],
  ...["", "-", ".", "acme", "ac*e.example", "Acme Ltd.", "a@acme.example", "192.0.2.1", "acme..."].map((x) => [
    x,
    null,
  ]),
])("normalises %j", (text, domain) => {
  expect(normaliseDomain(text)).toBe(domain);
});

it.each([
  ["www.acme.co.uk", "acme.co.uk"],
  ["acme.example", "acme.example"],
  ...["J.Smith", "Acme.Inc", "co.uk", "abcdef.onion"].map((name) => [name, null]),
])("finds the domain in the name %j", (name, domain) => {
  expect(domainInName(name)).toBe(domain);
});

it.each([
  ["acme.co.uk", "GB"],
  ["acme.com.tr", "TR"],
  ["acme.com.co", "CO"],
  ["acme.gov", "US"],
  ["acme.k12.mn.us", "US"],
  ["acme.co.tt", "TT"],
  ...["acme.us", "acme.im", "acme.tt", "acme.re", "acme.co", "acme.io", "acme.eu", "acme.com"].map((domain) => [
    domain,
    null,
  ]),
])("places %s", (domain, country) => {
  expect(countryOfDomain(domain)).toBe(country);
});
