import { chmodSync, closeSync, existsSync, mkdirSync, openSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "libsql";
import * as z from "zod";
import { describeError, hasCode, refuseNewerFormat, SealfeedError } from "../../../build/errors.js";
import { HOUR_MS } from "../../../build/limits.js";
import type { Counted, Meter, MeterTally } from "./meters.js";
import { SqliteTallies } from "./sqlite-tallies.js";
import { writeAtomically } from "./sqlite-write.js";
import { STORE_FORMAT, Store, type Swap } from "./store.js";

const BUSY_TIMEOUT_MS = 2000;
const RETRY_MS = 20;
const PRIVATE_FILE = 0o600;

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS documents (
    kind TEXT NOT NULL, id TEXT NOT NULL, value TEXT NOT NULL, forget_at INTEGER, PRIMARY KEY (kind, id)
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS tallies (
    name TEXT PRIMARY KEY, count INTEGER NOT NULL, ends_at INTEGER NOT NULL, used_at INTEGER NOT NULL,
    forget_at INTEGER NOT NULL
  ) WITHOUT ROWID;
  PRAGMA user_version = ${STORE_FORMAT};`;

const versionRow = z.object({ user_version: z.number() });
const documentRow = z.object({ value: z.string() });

export async function openSqlite(path: string): Promise<Store> {
  try {
    makePrivate(path);
    return new SqliteStore(await connect(path), path);
  } catch (error) {
    if (error instanceof SealfeedError) throw error;
    const reason = isForLackOfSpace(error, path)
      ? "its disk is full; free some space there"
      : `${describeError(error)}; check that you may write there, or restore the file from a backup`;
    throw new SealfeedError("unavailable", `cannot open the account store ${path}: ${reason}`);
  }
}

/** SQLite reports some writes to a full disk as plain I/O errors. */
function isForLackOfSpace(error: unknown, path: string): boolean {
  return hasCode(error, "SQLITE_FULL", "ENOSPC", "EDQUOT") || isDiskFull(path);
}

function isDiskFull(path: string): boolean {
  try {
    const { blocks, bavail } = statfsSync(path);
    // Some network file systems report no size at all.
    return blocks > 0 && bavail === 0;
  } catch {
    return false;
  }
}

/** Callers read this, so it gives the store's place in the feed folder and no local path. */
function diskFull(cause: unknown): SealfeedError {
  const message = "the disk that holds the account store (.sealfeed/) is full; its operator must free some space";
  return new SealfeedError("unavailable", message, { cause });
}

/** SQLite gives its journal files the mode of the database, so the mode is set before it connects. */
function makePrivate(path: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // An existing file is not opened: closing it would drop the locks of every connection in this process.
  if (!existsSync(path)) closeSync(openSync(path, "a", PRIVATE_FILE));
  if ((statSync(path).mode & 0o777) !== PRIVATE_FILE) chmodSync(path, PRIVATE_FILE);
}

/** When two processes set up a new file at once, SQLite refuses one of them without waiting. */
async function connect(path: string, deadline = performance.now() + BUSY_TIMEOUT_MS): Promise<Database.Database> {
  const database = new Database(path, { timeout: BUSY_TIMEOUT_MS });
  try {
    const version = versionRow.parse(database.prepare("PRAGMA user_version").get()).user_version;
    refuseNewerFormat(path, version, STORE_FORMAT);
    database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON");
    if (version < STORE_FORMAT) writeAtomically(database, () => database.exec(SCHEMA));
    return database;
  } catch (error) {
    database.close();
    if (!hasCode(error, "SQLITE_BUSY") || performance.now() > deadline) throw error;
    return sleep(RETRY_MS).then(() => connect(path, deadline));
  }
}

/** Every write takes the lock first: libsql leaves a statement that met a lock running, and then nothing commits. */
class SqliteStore extends Store {
  private readonly tallies: SqliteTallies;
  private readonly selectOne: Database.Statement;
  private sweptAt = 0;

  constructor(
    private readonly database: Database.Database,
    private readonly path: string,
  ) {
    super();
    this.tallies = new SqliteTallies(database);
    this.selectOne = database.prepare("SELECT value FROM documents WHERE kind = ? AND id = ?");
  }

  read(table: string, id: string): Promise<string | null> {
    return this.attempt(() => this.selectValue(table, id));
  }

  readAll(table: string): Promise<string[]> {
    return this.attempt(() => {
      const rows = this.database.prepare("SELECT value FROM documents WHERE kind = ?").all(table);
      return rows.map((row) => documentRow.parse(row).value);
    });
  }

  commit(swaps: readonly Swap[]): Promise<boolean> {
    return this.attempt(() => {
      // A tally may be lost in a power cut; a revocation may not.
      this.database.exec("PRAGMA synchronous = FULL");
      try {
        return writeAtomically(this.database, () => this.swapAll(swaps));
      } finally {
        this.database.exec("PRAGMA synchronous = NORMAL");
      }
    });
  }

  increment(meters: readonly Meter[], now: number): Promise<Counted> {
    return this.attempt(() => {
      if (now - this.sweptAt > HOUR_MS) writeAtomically(this.database, () => this.sweep(now));
      return this.tallies.count(meters, now);
    });
  }

  uncount(meters: readonly Meter[], now: number): Promise<void> {
    return this.attempt(() => this.tallies.uncount(meters, now));
  }

  tally(name: string): Promise<MeterTally | undefined> {
    return this.attempt(() => this.tallies.read(name));
  }

  /** Every request is counted, so a store that can only be read is down. */
  async ping(): Promise<void> {
    const write = () => this.database.exec("REPLACE INTO tallies VALUES ('ping', 0, 0, 0, 0)");
    await this.attempt(() => writeAtomically(this.database, write));
    // One small write may still fit in space that the journal already has.
    if (isDiskFull(this.path)) throw diskFull(new Error("no free blocks"));
  }

  async close(): Promise<void> {
    if (!this.database.open) return;
    try {
      await this.attempt(() => {
        this.tallies.flush();
        // Leaves the main file whole, for a backup that copies only that.
        this.database.exec("PRAGMA wal_checkpoint(PASSIVE)");
      });
    } finally {
      this.database.close();
    }
  }

  private selectValue(table: string, id: string): string | null {
    return documentRow.optional().parse(this.selectOne.get(table, id))?.value ?? null;
  }

  private swapAll(swaps: readonly Swap[]): boolean {
    if (swaps.some(({ table, id, expected }) => this.selectValue(table, id) !== expected)) return false;
    for (const { table, id, value, keepMs } of swaps.filter((swap) => swap.value !== swap.expected)) {
      const forgetAt = keepMs === undefined ? null : Date.now() + keepMs;
      if (value === null) this.database.prepare("DELETE FROM documents WHERE kind = ? AND id = ?").run(table, id);
      else this.database.prepare("REPLACE INTO documents VALUES (?, ?, ?, ?)").run(table, id, value, forgetAt);
    }
    return true;
  }

  private sweep(now: number): void {
    this.database.prepare("DELETE FROM documents WHERE forget_at < ?").run(Date.now());
    this.database.prepare("DELETE FROM tallies WHERE forget_at < ?").run(now);
    this.sweptAt = now;
  }

  private async attempt<T>(work: () => T): Promise<T> {
    // A count buffered after the close would never be written.
    if (!this.database.open) throw new SealfeedError("unavailable", "the account store is closed; try again shortly");
    try {
      return work();
    } catch (cause) {
      if (isForLackOfSpace(cause, this.path)) throw diskFull(cause);
      const message = `the account store failed (${describeError(cause)}); try again shortly`;
      throw new SealfeedError("unavailable", message, { cause });
    }
  }
}
