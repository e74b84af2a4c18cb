import { listCoverage } from "../../records/coverage.js";
import { remembering } from "../../records/remember.js";
import type { Advisory, Affected, Cve } from "../../records/schemas.js";
import { productSetKey } from "../documents.js";
import { KEY_JOINT } from "../format.js";
import { findNameKeys, listFilingKeys, type NameKeys } from "../name-keys.js";
import { TEXT_BREAK } from "../tokens.js";
import { filePairs } from "./pairs.js";
import { NumberRun, type SortedRun } from "./run.js";

/** One spelling of a name, and the keys under which it is filed. It follows its canonical key in the run `spellings`. */
export type Spelling = [vendor: string, product: string, filed: string[]];

/** What a listed record adds to the links and the coverage. A vulnerability adds nothing. */
export interface Listing {
  cves: string[];
  /** The packages that are its CVEs' too. */
  packages: string[];
  coverage: string[];
}

/** Null for a record that is rejected or withdrawn. */
export function readListing(record: Cve | Advisory): Listing | null {
  if (record.status !== "published") return null;
  if (!("cves" in record)) return OF_VULNERABILITY;
  const coverage = listCoverage(record);
  if (record.cves.length === 0) return findUnlinked(JSON.stringify(coverage));
  const packages = [...new Set(record.affected.flatMap(findLinkedName))];
  return { cves: record.cves, packages, coverage };
}

const OF_VULNERABILITY: Listing = { cves: [], packages: [], coverage: [] };
/** Malware reports are most of all advisories, and share a few listings. */
const findUnlinked = remembering((coverage): Listing => ({ cves: [], packages: [], coverage: JSON.parse(coverage) }));

export function spellingKey(canonical: string, spelling: Spelling): string {
  return `:${canonical}${KEY_JOINT}${JSON.stringify(spelling)}`;
}

interface Name {
  vendor: string;
  product: string;
  keys: NameKeys;
  filed: string[];
  records: number[];
  listed: number[];
}

/** The vendors and products that a batch's records name. */
export class NameGatherer {
  private readonly names = new Map<string, Name>();
  private readonly pairs = new NumberRun();

  add(record: Cve | Advisory, number: number): void {
    const isListed = record.status === "published";
    if (isListed && !("cves" in record)) filePairs(this.pairs, record, number);
    for (const entry of record.affected) {
      const name = this.find(entry);
      if (name.records.at(-1) !== number) name.records.push(number);
      if (isListed && name.listed.at(-1) !== number) name.listed.push(number);
    }
  }

  /** Gives the runs that are by name. Only vulnerabilities are counted for a product, and each one's go into `sets`. */
  file(sets: NumberRun, areCounted: boolean): Record<"named" | "spellings" | "pairs", SortedRun> {
    const [named, spellings] = [new NumberRun(), new NumberRun()];
    for (const { vendor, product, keys, filed, records, listed } of this.names.values()) {
      for (const key of filed) named.addAll(key, records);
      if (!areCounted) continue;
      sets.addAll(productSetKey(keys.canonical), listed);
      spellings.addAll(spellingKey(keys.canonical, [vendor, product, filed]), listed);
    }
    return { named: named.finish(), spellings: spellings.finish(), pairs: this.pairs.finish() };
  }

  private find(entry: Affected): Name {
    const [vendor, product] = [entry.vendor ?? "", entry.product ?? ""];
    const id = vendor + TEXT_BREAK + product;
    const known = this.names.get(id);
    if (known) return known;
    const keys = findNameKeys(entry);
    const name: Name = { vendor, product, keys, filed: listFilingKeys(keys), records: [], listed: [] };
    this.names.set(id, name);
    return name;
  }
}

/**
 * OSV lists the CVEs that are one flaw, so its package is theirs. A distribution's is not: its advisory covers many
 * flaws, under a name as plain as "linux".
 */
function findLinkedName({ source, product, purl }: Affected): string[] {
  return source === "osv" && product && purl && !/^pkg:(?:deb|rpm|apk)\//.test(purl) ? [product] : [];
}
