import { MAX_PAGE_LIMIT } from "../limits.js";
import { inParallel } from "../parallel.js";
import type { Parameters } from "../replies/parameters.js";
import type { Ask } from "../replies/routes.js";
import type { ListPage } from "../replies/schemas.js";
import { readWholeList } from "../replies/whole-list.js";
import type { ListName, Release } from "../trust/release.js";

export type Row<Name extends ListName> = ListPage<Name>["items"][number];
/** The lists of records. `products` holds only names and counts. */
export type RecordList = Exclude<ListName, "products" | "lifecycles">;

/** What is being exported. The same selection always gives the same bytes. */
export interface Selection<Name extends ListName = ListName> {
  ask: Ask;
  release: Release;
  generatedAt: string;
  list: Name;
  /** The list's filters and its order. */
  parameters: Parameters;
}

const RECORDS_AT_ONCE = 8;

/** The selected rows, in batches. */
export async function* readRows<Name extends ListName>(selection: Selection<Name>): AsyncGenerator<Row<Name>[]> {
  for await (const { items } of readWholeList(selection.ask, selection.list, selection.parameters)) {
    for (let start = 0; start < items.length; start += MAX_PAGE_LIMIT) yield items.slice(start, start + MAX_PAGE_LIMIT);
  }
}

/** The whole records of the selected rows, in batches. */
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
