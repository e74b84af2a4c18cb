import { MAX_PAGE_LIMIT } from "../limits.js";
import { inParallel } from "../parallel.js";
import { checkParameters, LIST_PARAMETERS, type Parameters } from "../replies/parameters.js";
import type { FeedReader } from "../replies/reader.js";
import type { ListPage } from "../replies/schemas.js";
import type { ListName, Release } from "../trust/release.js";

export type Row<Name extends ListName> = ListPage<Name>["items"][number];
/** The lists of records. `products` holds only names and counts. */
export type RecordList = Exclude<ListName, "products" | "lifecycles">;

/** What is being exported. The same selection always gives the same bytes. */
export interface Selection<Name extends ListName = ListName> {
  feed: FeedReader;
  release: Release;
  generatedAt: string;
  list: Name;
  /** The list's filters and its order. */
  parameters: Parameters;
}

const RECORDS_AT_ONCE = 8;

/** The selected rows, a page at a time. */
export async function* readRows<Name extends ListName>(selection: Selection<Name>): AsyncGenerator<Row<Name>[]> {
  const { feed, list, parameters } = selection;
  const asked = checkParameters(LIST_PARAMETERS[list], { ...parameters, page: 1, limit: MAX_PAGE_LIMIT });
  for await (const { items } of feed.pages(list, asked)) {
    if (items.length > 0) yield items;
  }
}

/** The whole records of the selected rows, a page at a time. */
export async function* readWhole<Whole>(
  selection: Selection<"cves" | "advisories">,
  read: (id: string) => Promise<Whole>,
): AsyncGenerator<Whole[]> {
  for await (const rows of readRows(selection)) {
    const records: Whole[] = [];
    await inParallel(rows, RECORDS_AT_ONCE, async ({ id }, index) => {
      records[index] = await read(id);
    });
    yield records;
  }
}
