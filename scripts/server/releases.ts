import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import { type FeedPaths, RELEASE_PATH } from "../../build/disk/paths.js";
import { signerFor } from "../../build/disk/private-keys.js";
import type { Signer } from "../../build/disk/signer.js";
import { describeError, hasCode, SealfeedError } from "../../build/errors.js";
import { openFeed } from "../../build/feed/open.js";
import { FileCache } from "../../build/index/segment.js";
import { HOUR_MS } from "../../build/limits.js";
import { type Progress, silent } from "../../build/progress.js";
import { PresignedFiles } from "../../build/release/read/presigned.js";
import { isIndexDamage } from "../../build/release/read/stored-index.js";
import type { OpenRelease } from "../../build/replies/answers.js";
import { releaseWarnings } from "../../build/trust/freshness.js";
import { BaseCopy } from "./base-copy.js";

const POLL_MS = 200;
/** After a failure: its cause, such as a missing key, may be put right without a new release. */
const RETRY_MS = 2000;
const MAX_RETRY_MS = 60_000;
/** How long a request waits for a release that is being opened. */
const MAX_WAIT_MS = 15_000;

/** A release with the key that answers for it. Its log may be closed at any `await`, so read that in one go. */
export interface Served {
  open: OpenRelease;
  signer: Signer;
  files: PresignedFiles;
}

/** Holds the newest release that could be opened, and swaps in each new one between two requests. */
export class Releases {
  served: Served | undefined;
  /** Why the release on disk is not the one being served. */
  failure: unknown;
  /** A request has met a damaged record or leaf, and the files have not passed a check since. */
  isDamaged = false;

  #stamp: string | undefined;
  #retryAt = Number.POSITIVE_INFINITY;
  #retryMs = RETRY_MS;
  #opening: Promise<void> | undefined;
  readonly #baseCopy: BaseCopy;
  readonly #cache: FileCache;
  readonly #progress: Progress = { ...silent, note: (message) => this.logger.info(message) };
  readonly #timers: NodeJS.Timeout[];

  constructor(
    readonly paths: FeedPaths,
    private readonly logger: Logger,
    private readonly now: () => number,
  ) {
    this.#baseCopy = new BaseCopy(paths.cache);
    this.#cache = new FileCache(this.#baseCopy);
    this.#timers = [setInterval(() => this.refresh(), POLL_MS), setInterval(() => this.#warnOfAge(), HOUR_MS)];
  }

  /** Throws `unavailable` while there is none. */
  current(): Served {
    if (this.served) return this.served;
    throw new SealfeedError("unavailable", "this server has no release to serve yet; try again shortly");
  }

  /** Opens the release on disk if it has changed. Never rejects. */
  refresh(): Promise<void> {
    this.#opening ??= this.#openIfChanged().finally(() => {
      this.#opening = undefined;
    });
    return this.#opening;
  }

  /** Takes any error of a request. After a damaged record or leaf, the release is opened again until it is found mended. */
  noteDamage(error: unknown): void {
    if (this.isDamaged || !isIndexDamage(error)) return;
    this.isDamaged = true;
    this.#retryMs = RETRY_MS;
    this.#retryAt = performance.now() + RETRY_MS;
  }

  /** `refresh` for a request, which cannot wait as long as a cold start may take. */
  async catchUp(): Promise<void> {
    await Promise.race([this.refresh(), sleep(MAX_WAIT_MS, undefined, { ref: false })]);
  }

  async close(): Promise<void> {
    for (const timer of this.#timers) clearInterval(timer);
    await this.#opening;
    this.served?.open.close();
    this.#baseCopy.close();
    this.served = undefined;
  }

  async #openIfChanged(): Promise<void> {
    // Taken before the file is read: a release that lands meanwhile is then seen as a change.
    const stamp = readStamp(join(this.paths.public, RELEASE_PATH));
    if (stamp === this.#stamp && performance.now() < this.#retryAt) return this.served?.files.refresh();
    if (stamp !== this.#stamp) this.#retryMs = RETRY_MS;
    this.#stamp = stamp;
    try {
      this.#swapTo(await this.#open());
    } catch (error) {
      this.#noteFailure(error);
    }
  }

  async #open(): Promise<Served> {
    const { current: open } = await openFeed({
      folder: this.paths.root,
      withLog: true,
      recheck: this.isDamaged,
      cache: this.#cache,
      progress: this.#progress,
    });
    try {
      const files = new PresignedFiles(this.paths.public, open);
      files.refresh();
      return { open, signer: signerFor(this.paths, open.key.keyId), files };
    } catch (error) {
      open.close();
      throw error;
    }
  }

  #swapTo(next: Served): void {
    const previous = this.served;
    this.served = next;
    this.failure = undefined;
    this.isDamaged = false;
    this.#retryAt = Number.POSITIVE_INFINITY;
    previous?.open.close();
    this.#baseCopy.follow(next.open.catalogue.index.base.digest);
    const { number } = next.open.release;
    this.logger.info({ release: number }, `serving release ${number}`);
    this.#warnOfAge();
  }

  #noteFailure(error: unknown): void {
    const isRepeat = this.failure !== undefined && describeError(this.failure) === describeError(error);
    this.failure = error;
    this.#retryAt = performance.now() + this.#retryMs;
    this.#retryMs = Math.min(2 * this.#retryMs, MAX_RETRY_MS);
    if (isRepeat) return;
    if (this.served) {
      const { number } = this.served.open.release;
      this.logger.error(
        `still serving release ${number}, because the one on disk cannot be opened: ${describeError(error)}`,
      );
    } else {
      const level = hasCode(error, "no_release") ? "warn" : "error";
      this.logger[level](`there is nothing to serve: ${describeError(error)}`);
    }
  }

  #warnOfAge(): void {
    if (!this.served) return;
    for (const warning of releaseWarnings(this.served.open, this.now())) this.logger.warn(warning);
  }
}

/** Changes whenever the file is replaced. Polling it works on network and container mounts, where watching does not. */
function readStamp(path: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch (error) {
    return describeError(error);
  }
}
