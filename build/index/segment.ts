import type * as z from "zod";
import { refuseNewerFormat } from "../errors.js";
import { MIB } from "../limits.js";
import { toText } from "../packet/bytes.js";
import { parseShape } from "../trust/shape.js";
import { type ColumnLeaf, decodeColumnLeaf } from "./column-leaf.js";
import {
  ALL_KEYS,
  type Child,
  docIdKey,
  exactly,
  type FileRef,
  INDEX_FORMAT,
  MAX_ROOT_BYTES,
  parseDocIdKey,
  type SegmentRoot,
} from "./format.js";
import { type Item, Leaf } from "./leaf.js";
import { Memo } from "./memo.js";
import { type Read, Table } from "./table.js";
import { together, type Work, waitFor } from "./work.js";

/**
 * Gives a file's unpacked bytes once their digest holds; `size` is the most that they may be. Throws `missing_file`,
 * `too_large` or `digest_mismatch`: a file that cannot be had never reads as empty. `segment` is the digest of the root
 * that the file is under.
 */
export type ReadFile = (file: FileRef, segment: string) => Uint8Array | Promise<Uint8Array>;

const CHILD_BYTES = 200;
const ROW_BYTES = 300;
const NO_TABLE = { hasDirectory: false, children: [] };

/** Copies of one segment's leaves, which are quicker to read than its files. */
export interface LeafCopies {
  readonly segment: string | undefined;
  read(file: FileRef, readOriginal: (file: FileRef) => ReturnType<ReadFile>): Work<Leaf>;
}

/** Decoded files by digest. A server keeps this across releases, which share the base's files and many others. */
export class FileCache {
  readonly directories = new Memo<Child[]>(16 * MIB, ({ length }) => CHILD_BYTES * length);
  readonly leaves = new Memo<Leaf>(44 * MIB, ({ byteLength }) => byteLength);
  /** A list wants about one row of each leaf, so rows are kept singly, and their leaves only for the neighbours' sake. */
  readonly rows = new Memo<Item>(12 * MIB, ({ value }) => ROW_BYTES + value.length);
  readonly rowLeaves = new Memo<Leaf>(4 * MIB, ({ byteLength }) => byteLength);
  readonly columns = new Memo<ColumnLeaf>(32 * MIB, ({ values, docIds }) => values.byteLength + docIds.byteLength);

  constructor(readonly copies?: LeafCopies) {}
}

export const rootFile = (digest: string): FileRef => ({ digest, size: MAX_ROOT_BYTES });

/** The tables under one root, read lazily from a disk or a host. */
export class Segment<Root extends SegmentRoot = SegmentRoot> {
  private readonly read: (file: FileRef) => ReturnType<ReadFile>;
  private readonly readDirectory: Read<Child[]>;
  private readonly readLeaf: Read<Leaf>;
  private readonly readRowLeaf: Read<Leaf>;
  private readonly readColumn: Read<ColumnLeaf>;

  static *open<Root extends SegmentRoot>(
    digest: string,
    schema: z.ZodType<Root>,
    readFile: ReadFile,
    cache: FileCache,
  ): Work<Segment<Root>> {
    const root = JSON.parse(toText(yield* waitFor(readFile(rootFile(digest), digest))));
    refuseNewerFormat("the index", root?.format, INDEX_FORMAT);
    return new Segment(digest, parseShape(schema, root, "the index's root"), readFile, cache);
  }

  constructor(
    readonly digest: string,
    readonly root: Root,
    readFile: ReadFile,
    private readonly cache: FileCache,
  ) {
    const read = (file: FileRef) => readFile(file, digest);
    this.read = read;
    this.readDirectory = cached(cache.directories, read, (bytes) => JSON.parse(toText(bytes)));
    const readLeaves = (memo: Memo<Leaf>): Read<Leaf> => {
      const readWhole = cached(memo, read, Leaf.of);
      return (file) => (cache.copies?.segment === digest ? cache.copies.read(file, read) : readWhole(file));
    };
    this.readLeaf = readLeaves(cache.leaves);
    this.readRowLeaf = readLeaves(cache.rowLeaves);
    this.readColumn = cached(cache.columns, read, decodeColumnLeaf);
  }

  /** A table that would be empty is left out of the root. */
  table(name: string): Table<Leaf> {
    return new Table(this.root.tables[name] ?? NO_TABLE, this.readDirectory, this.readLeaf);
  }

  column(name: string): Table<ColumnLeaf> {
    return new Table(this.root.tables[name] ?? NO_TABLE, this.readDirectory, this.readColumn);
  }

  /** A document's id and stored row, if that is in the cache. */
  findRow(type: string, docId: number): Item | undefined {
    return this.cache.rows.get(this.rowKey(type, docId));
  }

  *readRow(type: string, docId: number): Work<Item> {
    const [child] = yield* this.table(`${type}.rows`).locate(exactly(docIdKey(docId)));
    if (!child) throw new RangeError(`the index has no row ${docId}`);
    const leaf = yield* this.readRowLeaf(child);
    const index = docId - parseDocIdKey(child.key);
    // A view would keep the whole leaf in memory.
    const value = new Uint8Array(leaf.value(index));
    return this.cache.rows.set(this.rowKey(type, docId), { key: leaf.keys[index] ?? "", value });
  }

  /** A table with leaves of its own kind, of which up to `budget` unpacked bytes stay decoded. */
  pages<Page extends {}>(name: string, decode: (bytes: Uint8Array) => Page, budget: number): Table<Page> {
    const memo = new Memo<{ page: Page; size: number }>(budget, ({ size }) => size);
    const read = cached(memo, this.read, (bytes) => ({ page: decode(bytes), size: bytes.length }));
    return new Table(this.root.tables[name] ?? NO_TABLE, this.readDirectory, function* (file) {
      return (yield* read(file)).page;
    });
  }

  /** The directory pages and leaves of some tables, or of all. */
  *listFiles(names = Object.keys(this.root.tables)): Work<FileRef[]> {
    const tops = names.flatMap((name) => this.root.tables[name] ?? []);
    const leaves = yield* together(names.map((name) => this.table(name).locate(ALL_KEYS)));
    return distinctFiles([...tops.flatMap(({ children }) => children), ...leaves.flat()]);
  }

  private rowKey(type: string, docId: number): string {
    return `${docId} ${type} ${this.digest}`;
  }
}

export function distinctFiles(files: readonly FileRef[]): FileRef[] {
  return [...new Map(files.map((file) => [file.digest, file])).values()];
}

/** A file that several parts of a query want at once is fetched once. */
function cached<Decoded extends {}>(
  memo: Memo<Decoded>,
  readFile: (file: FileRef) => ReturnType<ReadFile>,
  decode: (bytes: Uint8Array) => Decoded,
): Read<Decoded> {
  const arriving = new Map<string, Promise<Decoded>>();
  const load = (file: FileRef): Decoded | Promise<Decoded> => {
    const keep = (bytes: Uint8Array): Decoded => memo.set(file.digest, decode(bytes));
    const bytes = readFile(file);
    if (!(bytes instanceof Promise)) return keep(bytes);
    const decoded = bytes.then(keep).finally(() => arriving.delete(file.digest));
    arriving.set(file.digest, decoded);
    return decoded;
  };
  return (file) => waitFor(memo.get(file.digest) ?? arriving.get(file.digest) ?? load(file));
}
