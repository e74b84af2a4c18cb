import { randomBytes } from "node:crypto";
import { closeSync, mkdirSync, openSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hashRecord } from "../disk/record-hash.js";
import { type Entry, parseEntry, type RecordPlace } from "./entry.js";

/** Holds records on their way into a log, outside memory. The file has no name, so not even a crash leaves it behind. */
export class Spool {
  private readonly file: number;
  private size = 0;

  constructor(folder: string) {
    mkdirSync(folder, { recursive: true });
    const path = join(folder, `sealfeed-spool-${randomBytes(8).toString("hex")}`);
    this.file = openSync(path, "wx+", 0o600);
    unlinkSync(path);
  }

  append(bytes: Uint8Array): RecordPlace {
    writeFileSync(this.file, bytes);
    this.size += bytes.length;
    return { file: this.file, offset: this.size - bytes.length, size: bytes.length };
  }

  /** Takes in whole entries, as they stand in a chunk, the snapshot or a drop. */
  appendEntries(entries: readonly Buffer[]): Entry[] {
    const parsed = entries.map(parseEntry);
    let { offset } = this.append(Buffer.concat(parsed.map(({ record }) => record)));
    return parsed.map(({ header, record }) => {
      const size = record.length;
      offset += size;
      // After a leading spread, V8 gives each object a shape of its own, which here takes more memory than the entry.
      return { hash: hashRecord(record), file: this.file, offset: offset - size, size, ...header };
    });
  }

  close(): void {
    closeSync(this.file);
  }
}
