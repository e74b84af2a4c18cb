import { SETTLING_TYPES } from "../../log/base.js";
import { type Log, livePositions, settledPositions } from "../../log/log.js";
import { valueAt } from "../../log/table.js";
import type { RecordType } from "../../records/schemas.js";
import { ALL_KEYS, type BaseRoot, type Overlay, type RecentRoot } from "../format.js";
import { parseLines } from "../leaf.js";
import { FIRST_RECENT_NUMBER, MATCH_SEQS, TOMBSTONES_KEY } from "../match-pages.js";
import { toDifferences } from "../numbers.js";
import type { Segment } from "../segment.js";
import { scan } from "../table.js";
import { finish } from "../work.js";
import { fileLinks, type Link, listLinks, type StoredLink } from "./links.js";
import { MatchTableWriter } from "./match-table.js";
import { type Listing, readListing } from "./names.js";
import { listProducts } from "./products.js";
import { reviseProducts } from "./recent-products.js";
import { countCoverage } from "./root.js";
import type { SegmentWriter } from "./segment-writer.js";
import { findOverlay } from "./settled-order.js";

/** The part of the recent root that only vulnerabilities and advisories change. */
type RecentTables = Pick<RecentRoot, "format" | "sizes" | "tables" | "overlays" | "coverage">;

/** The listed advisories among some entries of the log. */
type Advisories = { id: string; listing: Listing }[];

/** What a log has changed since its base. */
interface Changes {
  /** The positions that the recent segment indexes, in the log's order. */
  cves: number[];
  advisories: number[];
  /** The settled positions whose documents in the base no longer count. */
  replaced: Set<number>;
  added: Advisories;
  removed: Advisories;
}

/** Makes the segment of what has changed since the base. Its cost follows that change, but for a few of the base's tables. */
export async function writeRecent(writer: SegmentWriter, base: Segment<BaseRoot>): Promise<RecentTables> {
  const { log } = writer;
  const changes = findChanges(log);
  const { sizes, coverage } = base.root;
  await writer.readRecords([
    { type: "cve", positions: changes.cves, firstDocId: sizes.cve ?? 0 },
    { type: "advisory", positions: changes.advisories, firstDocId: sizes.advisory ?? 0 },
  ]);
  const isUnchanged = changes.cves.length + changes.advisories.length + changes.replaced.size === 0;
  const overlays = isUnchanged ? {} : await writeTables(writer, base, changes);
  const listListings = (advisories: Advisories) => advisories.map(({ listing }) => listing);
  const counts = countCoverage(coverage, listListings(changes.added), listListings(changes.removed));
  return { ...writer.describe(), overlays, coverage: counts };
}

function findChanges(log: Log): Changes {
  const findSuperseded = (type: RecordType) => settledPositions(log, type).filter((at) => log.superseded[at]);
  const [advisories, oldAdvisories] = [livePositions(log, "advisory", log.base), findSuperseded("advisory")];
  const [added, removed] = [readAdvisories(log, advisories), readAdvisories(log, oldAdvisories)];
  // The base files a CVE under its advisories' packages, so one whose links have changed is indexed again.
  const relinked = findRelinked(removed, added);
  const firstRecent = log.positionAfter(log.base);
  const cves = livePositions(log, "cve").filter((at) => at >= firstRecent || relinked.has(valueAt(log.table.ids, at)));
  const replaced = new Set([...findSuperseded("cve"), ...oldAdvisories, ...cves.filter((at) => at < firstRecent)]);
  return { cves, advisories, replaced, added, removed };
}

function readAdvisories(log: Log, positions: readonly number[]): Advisories {
  return positions.flatMap((position) => {
    const listing = readListing(JSON.parse(log.recordBytes(position).toString()));
    return listing ? { id: valueAt(log.table.ids, position), listing } : [];
  });
}

function listAllLinks(advisories: Advisories): Link[] {
  return advisories.flatMap(({ id, listing }) => listLinks(id, listing));
}

/** The ids of the CVEs with a link that only one of two lists has. */
function findRelinked(before: Advisories, after: Advisories): Set<string> {
  const differing = new Map<string, string>();
  for (const advisories of [before, after]) {
    const links = new Map(listAllLinks(advisories).map((link) => [JSON.stringify(link), link.cve]));
    for (const [json, cve] of links) if (!differing.delete(json)) differing.set(json, cve);
  }
  return new Set(differing.values());
}

async function writeTables(writer: SegmentWriter, base: Segment, changes: Changes): Promise<RecentRoot["overlays"]> {
  const { log, options } = writer;
  const cves = writer.records("cve");
  const links = [...readSettledLinks(base, changes.removed), ...listAllLinks(changes.added)];
  writer.addRuns(fileLinks(links, cves.listListed()));
  await writeMatchTable(writer, base, changes.replaced);

  const cve = findOverlay(log, base, cves, changes.replaced);
  const advisory = findOverlay(log, base, writer.records("advisory"), changes.replaced);
  const products = reviseProducts(base, new Set(cve.tombstones), writer.readRun("spellings"));
  writer.addRuns(products.runs);
  writer.take(listProducts(products.listed, base.root.sizes.product ?? 0, options.held));

  const byName = writer.listJobs("", ["names", "near"], SETTLING_TYPES);
  const ofProducts = writer.listJobs("product.", ["words", "named"], []);
  await writer.makeTables([...byName, ...ofProducts], writer.listRecordJobs());
  return { cve: pack(cve), advisory: pack(advisory), product: pack(products.overlay) };
}

/** The base's links, but for those of advisories that have been superseded. */
function readSettledLinks(base: Segment, removed: Advisories): Link[] {
  const gone = new Set(removed.map(({ id }) => id));
  return finish(scan(base.table("links"), [ALL_KEYS])).flatMap(({ key: cve, value }) =>
    parseLines<StoredLink>(value).flatMap(([advisory, packages]) =>
      gone.has(advisory) ? [] : { cve, advisory, packages },
    ),
  );
}

async function writeMatchTable(writer: SegmentWriter, base: Segment, replaced: ReadonlySet<number>): Promise<void> {
  const table = new MatchTableWriter(writer, FIRST_RECENT_NUMBER);
  await table.addProducts(new Map());
  // An advisory in the base may name any CVE.
  table.addCves(() => true);
  const gone = new Set(Array.from(replaced, (position) => valueAt(writer.log.table.seq, position)));
  const [seqs = []] = finish(scan(base.table(MATCH_SEQS), [ALL_KEYS])).flatMap(({ value }) =>
    parseLines<number[]>(value),
  );
  table.addKey(
    TOMBSTONES_KEY,
    [...seqs.keys()].filter((number) => gone.has(valueAt(seqs, number))),
  );
  await table.finish();
}

function pack({ tombstones, places }: Overlay): Overlay {
  return { tombstones: toDifferences([...tombstones]), places: toDifferences([...places]) };
}
