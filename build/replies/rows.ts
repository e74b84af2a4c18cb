import type { Catalogue } from "../catalogue/catalogue.js";
import { askedKey } from "../catalogue/name-search.js";
import type { CollectionType } from "../index/format.js";
import type { Item } from "../index/leaf.js";
import { nameAnswers } from "../index/name-keys.js";
import { countRowEntries, readRowJson } from "../index/row.js";
import { MAX_ROW_AFFECTED } from "../limits.js";
import { toBytes, toText } from "../packet/bytes.js";
import type { AskedName, NameReading } from "../records/name-question.js";
import type { CveRow } from "../records/rows.js";

// Rows are stored as canonical bytes with every affected entry, and most are spliced into a reply as they are.

const COMMA = toBytes(",");

/** Rows with commas between them. Each holds first the entries that answer `names`, and then others up to the limit. */
export function joinRows(
  catalogue: Catalogue,
  type: CollectionType,
  rows: readonly Item[],
  names: readonly AskedName[] = [],
): Uint8Array[] {
  const { pickedRows } = catalogue;
  const [asked, shown] = [names.map(askedKey).join(), names.flatMap((name) => catalogue.names.read(name))];
  const show = ({ key: id, value }: Item): Uint8Array => {
    const json = readRowJson(value);
    if (countRowEntries(value) <= (shown.length > 0 ? 1 : MAX_ROW_AFFECTED)) return json;
    const key = `${type} ${id} ${asked}`;
    return (pickedRows.get(key) ?? pickedRows.set(key, { json: pickEntries(json, shown) })).json ?? json;
  };
  return rows.flatMap((row) => [COMMA, show(row)]).slice(1);
}

/** Nothing if the row is right as it is. */
function pickEntries(json: Uint8Array, shown: readonly NameReading[]): Uint8Array | undefined {
  const row: Pick<CveRow, "affected"> = JSON.parse(toText(json));
  const matched = new Set(shown.length > 0 ? row.affected.filter((entry) => nameAnswers(entry, shown)) : []);
  const affected = [...new Set([...matched, ...row.affected])].slice(0, Math.max(matched.size, MAX_ROW_AFFECTED));
  const isSame =
    affected.length === row.affected.length && affected.every((entry, index) => entry === row.affected[index]);
  return isSame ? undefined : toBytes(JSON.stringify({ ...row, affected }));
}
