import { appendFileSync, existsSync, mkdirSync, renameSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { flushFolder, linkOrCopy, readIfPresent, removeFile, replaceFile } from "../disk/files.js";
import { MIB } from "../limits.js";
import { PREVIOUS_PREFIX, SHARD_SUFFIX, SOURCE_FILE, type SourceFile, sourceFolder } from "./store.js";

const MAX_BUFFERED_CHARACTERS = 16 * MIB;
const SHARD_NAME = /^[A-Za-z0-9_][A-Za-z0-9._-]{0,127}$/;

/**
 * The next version of a source's folder. It is put together beside the current one and then takes its place, so an
 * import that fails or is killed changes nothing.
 */
export class Staging {
  readonly scratchFolder: string;
  private readonly root: string;
  private readonly next: string;
  private readonly folder: string;
  private readonly previous: string;
  private readonly buffers = new Map<string, string[]>();
  private buffered = 0;
  /** The size of each shard's spool, with what is still buffered. */
  private spooledBytes = new Map<string, number>();

  constructor(
    private readonly importedFolder: string,
    source: string,
  ) {
    this.root = join(importedFolder, ".staging");
    this.scratchFolder = join(this.root, "scratch");
    this.next = join(this.root, "next");
    this.folder = join(importedFolder, source);
    this.previous = join(importedFolder, PREVIOUS_PREFIX + source);
    if (sourceFolder(importedFolder, source) === this.previous) renameSync(this.previous, this.folder);
    for (const leftOver of [this.previous, this.root]) removeFile(leftOver);
    for (const folder of [this.scratchFolder, this.next]) mkdirSync(folder, { recursive: true });
  }

  /** Sets an incoming line aside, on disk if need be, so that memory holds only one shard at a time. */
  spool(shard: string, line: string): void {
    if (!SHARD_NAME.test(shard)) throw new Error(`${JSON.stringify(shard)} cannot name a shard`);
    const buffer = this.buffers.get(shard) ?? [];
    this.buffers.set(shard, buffer);
    buffer.push(line);
    this.buffered += line.length;
    this.spooledBytes.set(shard, (this.spooledBytes.get(shard) ?? 0) + Buffer.byteLength(line) + 1);
    if (this.buffered > MAX_BUFFERED_CHARACTERS) this.spill();
  }

  /** Gives a function that takes back every line spooled from now on. */
  savepoint(): () => void {
    const saved = new Map(this.spooledBytes);
    return () => {
      const grown = [...this.spooledBytes].filter(([shard, bytes]) => bytes !== saved.get(shard));
      if (grown.length > 0) this.spill();
      for (const [shard] of grown) truncateSync(this.spoolPath(shard), saved.get(shard) ?? 0);
      this.spooledBytes = new Map(saved);
    };
  }

  spooledShards(): string[] {
    return [...this.spooledBytes.keys()];
  }

  /** A shard's incoming lines, in the order in which they came. */
  spooled(shard: string): string[] {
    const spilled = readIfPresent(this.spoolPath(shard))?.toString().split("\n").slice(0, -1) ?? [];
    return [...spilled, ...(this.buffers.get(shard) ?? [])];
  }

  write(shard: string, text: string): void {
    replaceFile(join(this.next, shard + SHARD_SUFFIX), text, { durable: true });
  }

  /** Carries over an unchanged shard. */
  keep(shard: string): void {
    linkOrCopy(join(this.folder, shard + SHARD_SUFFIX), join(this.next, shard + SHARD_SUFFIX));
  }

  commit(sourceFile: SourceFile): void {
    replaceFile(join(this.next, SOURCE_FILE), `${JSON.stringify(sourceFile, null, 2)}\n`, { durable: true });
    flushFolder(this.next);
    // Between these two renames, readers find the earlier data under its other name.
    if (existsSync(this.folder)) renameSync(this.folder, this.previous);
    renameSync(this.next, this.folder);
    flushFolder(this.importedFolder);
    removeFile(this.previous);
  }

  close(): void {
    removeFile(this.root);
  }

  private spill(): void {
    for (const [shard, buffer] of this.buffers) {
      if (buffer.length > 0) appendFileSync(this.spoolPath(shard), `${buffer.splice(0).join("\n")}\n`);
    }
    this.buffered = 0;
  }

  private spoolPath(shard: string): string {
    return join(this.scratchFolder, `spool-${shard}`);
  }
}
