import type { Catalogue } from "../catalogue/catalogue.js";
import { listAdvisedCves } from "../catalogue/package-cves.js";
import { facetTerm } from "../catalogue/query/fields.js";
import { combine, type Query } from "../catalogue/query/tree.js";
import { given, together, type Work } from "../index/work.js";
import { formatCounted } from "../progress.js";
import { type Coverage, soleKey, withoutFrozen } from "../records/coverage.js";
import { findDistribution, formatRelease, readPurlDistro } from "../records/distributions.js";
import type { AskedName } from "../records/name-question.js";
import { parsePurl } from "../records/packages.js";
import { quote } from "../records/text.js";
import type { ListName } from "../trust/release.js";
import type { AskedPackage, ListRequest } from "./filters.js";
import type { Warning } from "./schemas.js";

// What keeps a short answer about a package or a product from looking like "safe".

/** Undefined if there are none. */
export function* findWarnings(catalogue: Catalogue, list: ListName, request: ListRequest): Work<Warning[] | undefined> {
  const { purl, name, filter } = request;
  const found = yield* together([
    purl ? warnOfPackage(catalogue, purl) : given([]),
    purl && list === "cves" ? warnOfAdvisories(catalogue, purl, filter) : given([]),
    name && list === "advisories" ? warnOfName(catalogue, name) : given([]),
  ]);
  const warnings = found.flat();
  return warnings.length > 0 ? warnings : undefined;
}

/** The advisories with no CVE that pass a filter of `cves`. */
export function withoutCve(filter: Query): Query {
  return combine("and", [filter, { kind: "not", part: facetTerm("has", "cve") }]);
}

function* warnOfPackage(catalogue: Catalogue, { typed, normal }: AskedPackage): Work<Warning[]> {
  const warnings: Warning[] = [];
  const uncovered = findUncovered(typed, withoutFrozen(catalogue.coverage, catalogue.frozen));
  const term = facetTerm("purl", normal);
  const sets = yield* together([
    catalogue.select("advisory", term),
    catalogue.collections.cve.withFacet("purl", normal),
  ]);
  const distro = readPurlDistro(typed);
  if (uncovered !== undefined) {
    const message = `This feed does not cover ${uncovered} packages, so the answer does not show that this one is safe.`;
    warnings.push({ code: "not_covered", message });
  } else if (sets.every((set) => set.isEmpty())) {
    const advice = findDistribution(distro?.name ?? "")?.namesSources
      ? "Give its source package"
      : "Check its spelling";
    const message = `No record names ${normal}, which does not show that it is safe. ${advice}.`;
    warnings.push({ code: "unknown_name", message });
  }
  if (parsePurl(typed)?.version || distro?.release) {
    const message = "The answer is for every version and release of the package. To judge yours, use sealfeed match.";
    warnings.push({ code: "all_versions", message });
  }
  return warnings;
}

/** The purl's ecosystem, distribution or release, if the feed does not cover it. */
function findUncovered(purl: string, coverage: Coverage): string | undefined {
  const distro = readPurlDistro(purl);
  if (distro === undefined) {
    const ecosystem = parsePurl(purl)?.type ?? "";
    return coverage.has(soleKey(ecosystem)) ? undefined : ecosystem;
  }
  const release = formatRelease(distro);
  const hasAnyRelease = !distro.release && [...coverage.keys()].some((key) => key.startsWith(`${release}-`));
  return coverage.has(release) || hasAnyRelease ? undefined : release || "such";
}

/** Malware reports, and many flaws in packages, have no CVE. */
function* warnOfAdvisories(catalogue: Catalogue, { normal }: AskedPackage, filter: Query): Work<Warning[]> {
  const { cve, advisory } = catalogue.collections;
  const [unnumbered, ids] = yield* together([
    catalogue.select("advisory", withoutCve(filter)),
    listAdvisedCves(advisory, normal),
  ]);
  const absent = ids.length - (yield* cve.withIds(ids)).count();
  const gaps = [
    unnumbered.isEmpty() ? "" : `${formatCounted(unnumbered.count(), "advisory", "advisories")} with no CVE`,
    absent === 0 ? "" : `${formatCounted(absent, "CVE")} of which this feed has only advisories`,
  ].filter(Boolean);
  if (gaps.length === 0) return [];
  const message = `Not included: ${gaps.join(", and ")}. Ask the advisories for the same purl.`;
  return [{ code: "more_in_advisories", message }];
}

function* warnOfName(catalogue: Catalogue, name: AskedName): Work<Warning[]> {
  if (!(yield* catalogue.withName("advisory", name)).isEmpty()) return [];
  const spelt = quote([name.vendor, name.product].filter(Boolean).join(" "));
  const message = `No advisory names ${spelt}, which does not show that it is safe. Ask the vulnerabilities too.`;
  return [{ code: "unknown_name", message }];
}
