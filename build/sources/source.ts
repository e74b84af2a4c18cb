import * as z from "zod";
import type { ErrorCode } from "../errors.js";
import { SealfeedError } from "../errors.js";
import { describeProblem } from "../formats/shapes.js";
import type { Progress } from "../progress.js";
import type { Task } from "../threads.js";

/** What a source stores for one record: one line of `content/imported/<source>/<shard>.ndjson`. */
export interface ImportedLine {
  id: string;
}

/** What is known of a file without reading it. */
export interface FileSummary {
  /** For messages: the path or address, followed by the path inside each archive. */
  name: string;
  /** The last part of the name, without `.gz`. */
  baseName: string;
  /** The user named this very file, it was found in a folder or an archive, or it is a download. */
  origin: "named" | "found" | "download";
  /** The `Content-Type` of a download. */
  contentType: string | undefined;
  /** The first kibibyte or so, to tell formats apart. Looking at it does not count as reading. */
  head: string;
}

export interface WholeFile extends FileSummary {
  bytes(): Promise<Buffer>;
  /** Fails the import if the file is not UTF-8. */
  text(): Promise<string>;
  /** Fails the import if the file is not JSON. */
  json(): Promise<unknown>;
}

/** One file of input, unpacked. Read it at most once, and before asking for the next file. */
export interface InputFile extends WholeFile {
  stream(): AsyncIterable<Uint8Array>;
}

export type InputFiles = AsyncIterable<InputFile>;

export interface FetchOptions {
  /** Names in lower case. Only `user-agent` and `accept` follow a redirect to another origin. */
  headers?: Record<string, string>;
  /** A conditional request (ETag). On a 304 it gives no files, and the import deletes nothing. For fixed addresses. */
  conditional?: boolean;
  /** Gives no files on a 404, where otherwise the import fails. */
  optional?: boolean;
  /** The least time since the previous request to this host, if it asks for more than the usual. */
  pauseMs?: number;
  /** Statuses, besides 429 and 5xx, with which this host says "slow down". */
  throttleStatuses?: number[];
}

/** Lines one by one, or a promise if there are none but those of the parts and batches that it awaits. */
export type Reading<Line = ImportedLine> = AsyncIterable<Line> | Promise<void>;

export interface PartOptions {
  /** Read instead if the part fails: the same records, from a second address. */
  fallback?: (() => Reading) | undefined;
  /** Its host is known to send a 404, an empty file or a wrong checksum for a moment, so those are retried too. */
  flaky?: boolean;
  /** A short cut: if it fails, the source gets the same records another way, so nothing is missing. */
  dispensable?: boolean;
}

/** What may be said of a file while it is read, in any thread. */
export interface FileReport {
  readonly progress: Pick<Progress, "warn">;
  /** Reports a malformed record. Its stored version is kept; many of them fail the import. */
  skip(id: string, problem: string | z.ZodError): void;
  /** Reports a file that is not in this source's format. That fails the import for a download, or for every file. */
  passOver(file: FileSummary, expected: string): void;
}

/** A `SealfeedError`, as it can pass between threads. */
export interface Refusal {
  code: ErrorCode;
  message: string;
}

export interface LoadedFile extends FileSummary {
  /** Its bytes, or why they could not be had. Undefined if the source does not need them. */
  content: Uint8Array | Refusal | undefined;
}

export type ReadEvent =
  | { kind: "line"; shard: string; text: string }
  | { kind: "skip"; id: string; problem: string }
  | { kind: "pass_over"; file: FileSummary; expected: string }
  | { kind: "warning"; message: string }
  | { kind: "modified"; time: number }
  | ({ kind: "refusal" } & Refusal);

export interface FileBatch<Options> {
  files: LoadedFile[];
  options: Options;
}

/** A source's task, which calls `readBatch`. */
export interface BatchReader<Options> extends Task<FileBatch<Options>, ReadEvent[]> {
  /** Sent with each batch. */
  options: Options;
  /** Whether the source reads this file. Any other is not unpacked, so its size and its damage do not count. */
  needsContent(file: FileSummary): boolean;
}

/** Everything that a source may reach during one import. */
export interface ImportRun<Settings = unknown> extends FileReport {
  readonly settings: Settings;
  /** When the import began, in milliseconds. */
  readonly now: number;
  /** For API keys, which do not belong in `feed.yaml`. */
  readonly env: Record<string, string | undefined>;
  readonly progress: Progress;
  /** Kept from one import to the next. Change it in place; it is saved only if the import succeeds. */
  readonly state: Record<string, string>;
  /** The user accepts that records are lost. */
  readonly allowShrink: boolean;
  /** Starts as the source's own `coverage`. Set it when this import differs. */
  coverage: Coverage;
  /** The files at an address (or a path), with archives unpacked. */
  fetch(address: string, options?: FetchOptions): InputFiles;
  /** The JSON at an address. Undefined where `fetch` would give no files. */
  fetchJson(address: string, options?: FetchOptions): Promise<unknown>;
  /**
   * Takes one of a source's many downloads, wholly or not at all, and gives whether it arrived. If `read` fails, its
   * lines and its changes to `state` are undone and the import goes on, as a window, with the source marked as
   * lacking `name`. So move a cursor inside `read`. The name goes into the release: keep addresses out of it.
   * Await one part before starting the next.
   */
  part(name: string, read: () => Reading, options?: PartOptions): Promise<boolean>;
  /**
   * Takes the lines of many small files, each of which can be read alone, on every core. Gives the latest time
   * of a `modified` event, or -Infinity.
   */
  readInBatches<Options>(files: InputFiles, reader: BatchReader<Options>): Promise<number>;
}

/** `whole`: the import holds every record, so a stored one that is absent is deleted. `window`: absence says nothing. */
export type Coverage = "whole" | "window";

/** One upstream: bytes in, lines out. The runner does the rest: inputs, validation, sorting, storing and guards. */
export interface Source<Settings = unknown, Line extends ImportedLine = ImportedLine> {
  name: string;
  /** What it gives, in a few words. */
  description: string;
  licence: string;
  credit: string;
  /** How often the upstream changes: "hourly", "daily". */
  refresh: string;
  /** Only for what may be republished and needs no set-up. */
  enabledByDefault: boolean;
  coverage: Coverage;
  /** Raise it when the same input gives other lines, so that what is stored is read again. Default: 1. */
  revision?: number;
  /** A `z.strictObject` whose fields each have `.describe()` and a default or `.optional()`. `enabled` is added. */
  settings: z.ZodType<Settings>;
  /** A stored line. A yielded line that does not fit is skipped as malformed. */
  line: z.ZodType<Line>;
  /** Set if the upstream's format is HTML. For any other source an HTML page is an error page. */
  readsHtml?: boolean;
  /** Set if parts come from unrelated publishers. One that is missing is still shown, but is no failure. */
  bestEffort?: boolean;
  /** The keys of `state` that guard the stored records, and so outlive `--full`. */
  guardState?: string[];

  /** Why the source may not run with these settings, and what to set; undefined if it may. */
  refusal?(settings: Settings, from: "upstream" | "files"): string | undefined;
  /** Reads the files that the user gave, in a fixed order. */
  read(files: InputFiles, run: ImportRun<Settings>): Reading<Line>;
  /** Reads the upstream. Often just `read(run.fetch(run.settings.url, { conditional: true }), run)`. */
  pull(run: ImportRun<Settings>): Reading<Line>;
  /** The file (letters, digits, `.`, `_` and `-`) that holds an id. A shard is held in memory. Default: `all`. */
  shard?(id: string): string;
  /** The line to keep of two with one id: two of this import, then the stored one and the result. Default: `later`. */
  combine?(earlier: Line, later: Line, run: ImportRun<Settings>): Line;
  /**
   * The last word on a shard that the import touched. `lines` is what would be stored, by id: change it in place to
   * delete or rename. `stored` is what the shard held before, and `incoming` what this import gave for it.
   */
  reconcile?(
    lines: Map<string, Line>,
    from: { stored: ReadonlyMap<string, Line>; incoming: ReadonlyMap<string, Line> },
    run: ImportRun<Settings>,
  ): void;
}

/** Infers a source's types from its `settings` and `line`. */
export function defineSource<Settings, Line extends ImportedLine>(
  source: Source<Settings, Line>,
): Source<Settings, Line> {
  return source;
}

interface WholeDownload<Line extends ImportedLine>
  extends Omit<Source<unknown, Line>, "settings" | "pull" | "coverage"> {
  /** Its one setting. */
  url: ReturnType<typeof addressSetting>;
}

/** A source whose records are all in one download, which is fetched again only when it has changed. */
export function defineDownload<Line extends ImportedLine>({ url, ...source }: WholeDownload<Line>) {
  return defineSource<{ url: string }, Line>({
    ...source,
    coverage: "whole",
    settings: z.strictObject({ url }),
    pull: (run) => source.read(run.fetch(run.settings.url, { conditional: true }), run),
  });
}

/** A setting that holds an upstream's address. A path, relative to the feed folder, does as well as a URL. */
export function addressSetting(fallback: string, description: string) {
  return z.string().trim().min(1).default(fallback).describe(description);
}

/**
 * A setting that holds a second address. It has no default in the schema: the source applies its own only while the
 * first address is the default too, so that a site with a private mirror never reaches the public one unasked.
 */
export function secondAddressSetting(description: string) {
  return z
    .union([z.string().trim().min(1), z.literal(false)], { error: "give an address, or false" })
    .optional()
    .describe(description);
}

/** An upstream's reply in the shape that is expected. Any other shape fails the import. */
export function parseReply<Value>(schema: z.ZodType<Value>, reply: unknown, name: string): Value {
  const result = schema.safeParse(reply);
  if (result.success) return result.data;
  const problem = describeProblem(result.error);
  throw new SealfeedError("invalid_input", `${name} is not in the expected format (${problem}); check the address`);
}

const TOLERATED_SHRINK_SHARE = 0.1;
const TOLERATED_SHRINK_RECORDS = 10;

/** Whether so many of the records are lost that the input is more likely to be incomplete than right. */
export function isSharpShrink(lost: number, had: number): boolean {
  return lost > TOLERATED_SHRINK_RECORDS && lost > had * TOLERATED_SHRINK_SHARE;
}
