import { keepFixes, listExclusiveEnds, readEndOfLife } from "../records/fixes.js";
import type { Affected, Cve, Reference } from "../records/schemas.js";
import { listFixes } from "../sources/vulnerabilities/affected.js";
import type { CveLine, KevLine, NvdLine, Remedy } from "../sources/vulnerabilities/lines.js";
import { keepUnreplaced } from "./curated/ranges.js";

type Assessment = Cve["patch_assessment"];

export interface Lines {
  cve?: CveLine;
  nvd?: NvdLine;
  kev?: KevLine;
}

interface Evidence extends Lines {
  curated: Affected[];
  references: Reference[];
  /** The entries that came from advisories. */
  copied: Affected[];
}

/** The first rule that holds gives the status, and is named as the basis. */
export function assessPatch({ curated, cve, nvd, kev, references, copied }: Evidence): Assessment {
  const lists = [listKeptFixes(cve, curated), listKeptFixes(nvd, curated), listFixes(copied)];
  const fixed = [...new Set([...listFixes(curated), ...(lists.find((list) => list.length > 0) ?? [])])];
  const tagged = (tag: string): string[] => references.filter(({ tags }) => tags.includes(tag)).map(({ url }) => url);
  const says = (remedy: Remedy): boolean => cve?.remedies.includes(remedy) ?? false;
  const [patches, mitigations] = [tagged("patch"), tagged("mitigation")];
  const action = kev?.action ?? "";
  const endOfLife = readEndOfLife(action);
  const rules: [Assessment["status"], string, boolean][] = [
    ["available", "fixed versions", fixed.length > 0],
    ["available", "a fixing commit", says("commit")],
    ["available", "a reference tagged as a patch", patches.length > 0 && !says("no_fix")],
    ["available", "the CNA's solution", says("update")],
    ["available", "CISA's required action", /^apply updates per vendor instructions\.?$/i.test(action)],
    ["workaround", "the CNA's workaround", says("workaround")],
    ["workaround", "a reference tagged as a mitigation", mitigations.length > 0],
    ["none", "the CNA says that there is no fix", says("no_fix")],
    ["none", "the product is no longer supported", says("unsupported")],
    // CISA says this of old versions too, such as Linux kernels that were fixed long ago.
    ["unknown", "CISA says that the product is end-of-life", endOfLife === "is"],
    ["unknown", "CISA says that the product could be end-of-life", endOfLife === "could be"],
  ];
  const [status, basis] = rules.find(([, , holds]) => holds) ?? ["unknown", null];
  const urls = { available: patches, workaround: mitigations, none: [], unknown: [] }[status];
  return { status, fixed_versions: fixed, urls, basis };
}

function listKeptFixes(line: NvdLine | undefined, curated: Affected[]): string[] {
  if (line === undefined) return [];
  const kept = keepUnreplaced(line.affected, curated);
  return kept.length === line.affected.length ? line.fixed_versions : listFixes(kept);
}

/** A curated entry is fixed where its ranges stop. The record's own fixes count too, if it has just one product. */
export function addCuratedFixes({ affected = [], patch_assessment }: Partial<Cve>): Affected[] {
  const isOneProduct = new Set(affected.map(({ product }) => product)).size === 1;
  const shared = isOneProduct ? (patch_assessment?.fixed_versions ?? []) : [];
  return affected.map((entry) => {
    const named = entry.fixed_in ?? [...listExclusiveEnds(entry.ranges), ...shared];
    return { ...entry, fixed_in: keepFixes(named, entry.ranges) };
  });
}
