import { parse } from "tldts";
import { countryCode } from "./countries.js";
import { normaliseDomain } from "./host-names.js";

// What takes the public suffix list, which is large. `host-names.ts` does without it.

/** Reserved for examples and tests, so the public suffix list lacks them. */
const RESERVED_SUFFIXES = ["example", "test", "invalid"];
/** Country suffixes that are sold worldwide, and so say nothing of where their holder is. */
const WORLDWIDE_SUFFIXES = new Set(
  `ac ad af ag ai am as bz cc cd cf cm co cx dj fm ga gd gg gl gq gs gy hm im io la lc li ly md me ml mn ms nf nu pm pn pw
  re sc sh so sr st su sx tc tf tk tl tm to tt tv us vc vg vu wf ws yt`.split(/\s+/),
);

/** The domain that a name consists of. "Acme.Inc.Ltd" and "J.Smith" are none, and nor is a hidden service. */
export function domainInName(name: string): string | null {
  const host = normaliseDomain(name);
  if (host === null) return null;
  const { domain, isIcann, publicSuffix } = parse(host);
  if (domain === null || publicSuffix === null || publicSuffix === "onion") return null;
  // These are real suffixes too, but far more often a company's name typed without its space.
  const isCompanyForm = /\.(?:inc|ltd|llc|gmbh|srl|sarl|spa|sas)$/i.test(name.trim()) && !/^(?:http|www)/i.test(name);
  return (isIcann || RESERVED_SUFFIXES.includes(publicSuffix)) && !isCompanyForm ? host : null;
}

/** A guess from a domain's suffix: `acme.co.uk` is GB and `acme.com.co` is CO, but `acme.io` is unknown. */
export function countryOfDomain(domain: string): string | null {
  const suffix = parse(domain).publicSuffix ?? "";
  const last = suffix.slice(suffix.lastIndexOf(".") + 1);
  if (suffix === "gov" || suffix === "mil") return "US";
  return last.length === 2 && !WORLDWIDE_SUFFIXES.has(suffix) ? countryCode(last) : null;
}

/** The part of a domain that its holder chose: `acme` in `shop.acme.co.uk`. */
export function findOwnLabel(domain: string): string | null {
  return parse(domain).domainWithoutSuffix;
}
