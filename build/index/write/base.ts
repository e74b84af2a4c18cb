import { SETTLING_TYPES } from "../../log/base.js";
import { valueAt } from "../../log/table.js";
import { toBytes } from "../../packet/bytes.js";
import { finishAll } from "../../parallel.js";
import type { BaseRoot } from "../format.js";
import { encodeLeaf } from "../leaf.js";
import { MATCH_SEQS } from "../match-pages.js";
import { makeLeaf } from "./files.js";
import { fileLinks, listLinks, storeLinks } from "./links.js";
import { MatchTableWriter } from "./match-table.js";
import { learnPairs, storePairs } from "./pairs.js";
import { countCoverage } from "./root.js";
import type { SegmentWriter } from "./segment-writer.js";

/**
 * Finishes the segment of the settled vulnerabilities and advisories. No reader needs its tables `spellings`, `links`,
 * `.seq` and `match.seqs`: they let the recent segment be made without reading the settled records again.
 */
export async function writeBase(writer: SegmentWriter): Promise<Omit<BaseRoot, "source">> {
  const [cves, advisories] = [writer.records("cve"), writer.records("advisory").listListed()];
  const links = advisories.flatMap(({ id, listing }) => listLinks(id, listing));
  const advised = new Set(links.map(({ cve }) => cve));
  writer.addRuns({ ...fileLinks(links, cves.listListed()), links: storeLinks(links) });
  const pairs = learnPairs(writer.readRun("pairs"));
  writer.addRuns({ names: storePairs(pairs) });
  await finishAll([writeTables(writer), writeMatchTable(writer, pairs, advised)]);
  const listings = advisories.map(({ listing }) => listing);
  return { ...writer.describe(), coverage: countCoverage({}, listings, []) };
}

async function writeTables(writer: SegmentWriter): Promise<void> {
  await writer.makeTables(writer.listJobs("", ["spellings"], SETTLING_TYPES));
  const seqColumns = SETTLING_TYPES.map((type) => {
    const column = writer.records(type).makeColumn("seq", ({ position }) => valueAt(writer.log.table.seq, position));
    return writer.toJob(`${type}.`, column);
  });
  const byName = writer.listJobs("", ["products", "names", "near", "links"], SETTLING_TYPES);
  await writer.makeTables([...byName, ...seqColumns], writer.listRecordJobs());
  await writer.makeTables(writer.listJobs("product.", ["words", "named"], SETTLING_TYPES));
}

async function writeMatchTable(
  writer: SegmentWriter,
  pairs: ReadonlyMap<string, string[]>,
  advised: ReadonlySet<string>,
): Promise<void> {
  const table = new MatchTableWriter(writer, 0);
  await table.addProducts(pairs);
  table.addCves((id) => advised.has(id));
  await table.finish();
  if (table.seqs.length === 0) return;
  const seqs = encodeLeaf([{ key: "", value: toBytes(JSON.stringify(table.seqs)) }]);
  writer.take({ leaves: [makeLeaf(MATCH_SEQS, "", seqs, writer.options.held)], runs: {} });
}
