// Reads the files that a visitor has chosen. A browser tells no paths, so they count as lying side by side.
import { describeError, SealfeedError } from "../../../build/errors.js";
import { decodeHead } from "../../../build/formats/text.js";
import type { InventoryItem } from "../../../build/match/inventory/item.js";
import { parseInventory } from "../../../build/match/inventory/read.js";
import { inventoryTooLarge, MAX_INVENTORY_BYTES } from "../../../build/match/inventory/read-text.js";
import { parseOsRelease } from "../../../build/match/inventory/system-packages.js";
import type { GivenFile, Reading, ReadingOptions } from "../inventory-protocol.js";

const OS_RELEASE_BYTES = 4096;
const LIST_FORMATS = ["dpkg-status", "dpkg-query", "apk", "rpm"];

interface LoadedFile {
  name: string;
  bytes: Uint8Array;
  options: ReadingOptions;
  /** Set for an `os-release`, whatever it is called. */
  release: string | undefined;
}

interface Parsed {
  reading: Reading;
  items: InventoryItem[];
  /** The files that were read with it, such as a lock file's `package.json`. */
  companions: string[];
}

export async function readGivenFiles(given: GivenFile[]): Promise<{ readings: Reading[]; items: InventoryItem[] }> {
  const files = await Promise.all(given.map((one, index) => load(one, nameApart(one, given.slice(0, index)))));
  const alone = files.map((file) => ({ file, ...parse(file, files) }));
  const release = findSharedRelease(alone.map(({ reading }) => reading));
  const parsed = alone.map(({ file, ...first }) =>
    release && first.reading.kind === "package list"
      ? parse({ ...file, options: { ...file.options, distro: file.options.distro ?? release } }, files)
      : first,
  );
  const companions = parsed.flatMap((one) => one.companions);
  return {
    readings: parsed.map(({ reading }) =>
      companions.includes(reading.name) ? { ...reading, refusal: undefined } : reading,
    ),
    items: parsed.flatMap(({ items }) => items),
  };
}

/** Two hosts' lists are often both called `status`. The second is `2/status`, which keeps the name that tells its format. */
function nameApart({ file: { name } }: GivenFile, earlier: GivenFile[]): string {
  const { length } = earlier.filter(({ file }) => file.name === name);
  return length === 0 ? name : `${length + 1}/${name}`;
}

/** Only where it cannot matter which `os-release` goes with which list: each has one, and they agree. */
function findSharedRelease(readings: Reading[]): string | undefined {
  const releases = readings.flatMap(({ release }) => release ?? []);
  const lists = readings.filter(({ kind }) => kind === "package list");
  return releases.length === lists.length && new Set(releases).size === 1 ? releases[0] : undefined;
}

async function load({ file, options }: GivenFile, name: string): Promise<LoadedFile> {
  if (file.size > MAX_INVENTORY_BYTES) throw inventoryTooLarge(name);
  const buffer = await file.arrayBuffer().catch(() => {
    throw new SealfeedError("invalid_input", `${name}: this is a folder, or a file that has changed; choose it again`);
  });
  const bytes = new Uint8Array(buffer);
  return {
    name,
    bytes,
    options,
    release: file.size > OS_RELEASE_BYTES ? undefined : parseOsRelease(decodeHead(bytes)),
  };
}

function parse({ name, bytes, options, release }: LoadedFile, files: LoadedFile[]): Parsed {
  const companions: string[] = [];
  const reading: Reading = { name, kind: release ? "os-release" : "other", headings: [], release };
  if (release) return { reading, items: [], companions };

  function readBeside(_: string, path: string): LoadedFile | undefined {
    const wanted = name.slice(0, name.indexOf("/") + 1) + path.split("/").at(-1);
    const found = files.find((file) => file.name === wanted && !file.release);
    if (found) companions.push(found.name);
    return found;
  }

  function onHeadings(_: string, headings: string[]): void {
    if (headings.length > 1) Object.assign(reading, { kind: "sheet", headings: [...reading.headings, ...headings] });
  }

  try {
    const { format, items } = parseInventory(name, bytes, { ...options, readBeside, onHeadings });
    return {
      reading: LIST_FORMATS.includes(format) ? { ...reading, kind: "package list" } : reading,
      items,
      companions,
    };
  } catch (error) {
    if (!(error instanceof SealfeedError)) throw error;
    const refusal = { option: error.option, message: describeError(error) };
    return {
      reading: { ...reading, kind: error.option === "distro" ? "package list" : reading.kind, refusal },
      items: [],
      companions,
    };
  }
}
