import { formatFullCredit } from "../release/credits.js";
import { deriveUuid } from "../release/identifiers.js";
import { type RecordList, type Row, readRows, type Selection } from "./selection.js";
import { type Draft, draftPlaceholder, FEED_IDENTITY, lengthen, type Name, STIX_DRAFTS } from "./stix-objects.js";

/** As many as one query may name. */
const IDS_PER_QUERY = 40;

type StixObject = { id: string } & Record<string, unknown>;

/** One STIX 2.1 bundle, an object to a line. It holds everything that its objects refer to, once. */
export async function* formatStixExport(selection: Selection<RecordList>): AsyncGenerator<string> {
  const { release, list, parameters } = selection;
  const bundle = new Bundle(selection);
  const id = deriveUuid(release, "bundle", release.cursor, list, JSON.stringify(Object.entries(parameters).sort()));
  yield `{"type":"bundle","id":"bundle--${id}","objects":[`;
  for await (const rows of readRows(selection)) {
    const objects = await bundle.add(list, rows);
    yield objects.map((object) => `${JSON.stringify(object)},`).join("\n");
  }
  yield `${JSON.stringify(bundle.describeFeed())}\n]}`;
}

class Bundle {
  /** The gangs and vulnerabilities that have been written because another object refers to them. */
  private readonly shared = new Set<string>();
  private gangs: Map<string, Row<"gangs">> | undefined;

  constructor(private readonly selection: Selection) {}

  /** These rows' objects, after those that they refer to and the bundle lacks. */
  async add<List extends RecordList>(list: List, rows: Row<List>[]): Promise<StixObject[]> {
    const records = rows.map((row) => ({ row, drafts: STIX_DRAFTS[list](row) }));
    const drafts = records.flatMap((record) => record.drafts);
    const own = new Set([FEED_IDENTITY, ...drafts.map(({ name }) => name)].map(String));
    const referred = drafts.flatMap(listRefs).filter((name) => !own.has(String(name)) && this.isFirstUse(name));
    return [...(await this.lookUp(referred)), ...records.flatMap(({ row, drafts }) => this.write(row, drafts))];
  }

  /** The author of every object bears the credits. As markings, they would hide the objects from OpenCTI's users. */
  describeFeed(): StixObject {
    const { release, generatedAt } = this.selection;
    const description = release.sources.map((source) => `${source.name}: ${formatFullCredit(source)}`).join("\n\n");
    const properties = { name: lengthen(release.feed, "feed"), identity_class: "system", description };
    return this.finish({ name: FEED_IDENTITY, properties }, { created: release.started_at, modified: generatedAt });
  }

  private isFirstUse(name: Name): boolean {
    const isFirst = !this.shared.has(String(name));
    this.shared.add(String(name));
    return isFirst;
  }

  /** Each as an export of its own list would give it, so that one id never has two contents. */
  private async lookUp(names: Name[]): Promise<StixObject[]> {
    const cves = await this.findCves(names.flatMap(([type, key]) => (type === "vulnerability" ? key : [])));
    if (names.some(([type]) => type === "intrusion-set")) this.gangs ??= await this.readGangs();
    return names.flatMap((name) => {
      const [type, key] = name;
      const cve = type === "vulnerability" && cves.get(key);
      if (cve) return this.write(cve, STIX_DRAFTS.cves(cve).slice(0, 1));
      const gang = type === "intrusion-set" && this.gangs?.get(key);
      if (gang) return this.write(gang, STIX_DRAFTS.gangs(gang).slice(0, 1));
      return this.finishFixed(draftPlaceholder(name));
    });
  }

  private async findCves(ids: string[]): Promise<Map<string, Row<"cves">>> {
    const found = new Map<string, Row<"cves">>();
    for (let start = 0; start < ids.length; start += IDS_PER_QUERY) {
      const q = `id:${ids.slice(start, start + IDS_PER_QUERY).join(",")}`;
      const { items } = await this.selection.ask({ route: "cves", parameters: { q, limit: IDS_PER_QUERY } });
      for (const row of items) found.set(row.id, row);
    }
    return found;
  }

  private async readGangs(): Promise<Map<string, Row<"gangs">>> {
    const gangs = new Map<string, Row<"gangs">>();
    for await (const rows of readRows({ ...this.selection, list: "gangs", parameters: {} })) {
      for (const row of rows) gangs.set(row.slug, row);
    }
    return gangs;
  }

  /**
   * `modified` is the release's time. A record's own dates stay put when KEV, a score or a curator changes it, and a
   * platform ignores a version that is no newer than the one that it has.
   */
  private write(row: Row<RecordList>, drafts: Draft[]): StixObject[] {
    const { release, generatedAt } = this.selection;
    const published = "published_at" in row ? row.published_at : null;
    return drafts.map((draft) => {
      const [type] = draft.name;
      // Two lists may give the same relationship, so it takes nothing from either's row.
      const created = (type === "relationship" ? null : published) ?? release.started_at;
      return this.finish(draft, {
        created,
        modified: [created, generatedAt].sort().at(-1),
        created_by_ref: this.deriveId(FEED_IDENTITY),
        x_sealfeed_sources: type !== "relationship" && "sources" in row ? row.sources : null,
        published: type === "report" ? created : null,
      });
    });
  }

  /** Dated so early that it never replaces a fuller version. */
  private finishFixed(draft: Draft): StixObject {
    const { started_at } = this.selection.release;
    return this.finish(draft, { created: started_at, modified: started_at });
  }

  private finish({ name, properties, refs }: Draft, common: Draft["properties"]): StixObject {
    const ids =
      refs && "object_refs" in refs
        ? { object_refs: refs.object_refs.map((ref) => this.deriveId(ref)) }
        : refs && { source_ref: this.deriveId(refs.source_ref), target_ref: this.deriveId(refs.target_ref) };
    return {
      type: name[0],
      spec_version: "2.1",
      id: this.deriveId(name),
      ...dropEmpty({ ...common, ...properties }),
      ...ids,
    };
  }

  private deriveId([type, key]: Name): string {
    return `${type}--${deriveUuid(this.selection.release, type, key)}`;
  }
}

function listRefs({ refs }: Draft): Name[] {
  if (refs === undefined) return [];
  return "object_refs" in refs ? refs.object_refs : [refs.source_ref, refs.target_ref];
}

/** STIX forbids null and empty lists. */
function dropEmpty(properties: Draft["properties"]): Draft["properties"] {
  const kept = Object.entries(properties).flatMap(([name, given]) => {
    const value = Array.isArray(given) ? given.filter(Boolean) : (given ?? "");
    return value === "" || (Array.isArray(value) && value.length === 0) ? [] : [[name, value]];
  });
  return Object.fromEntries(kept);
}
