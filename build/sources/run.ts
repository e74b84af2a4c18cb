import type * as z from "zod";
import type { FeedPaths } from "../disk/paths.js";
import { describeError, hasCode, SealfeedError } from "../errors.js";
import { describeProblem } from "../formats/shapes.js";
import { formatCounted, type Progress } from "../progress.js";
import { cleanLine } from "../records/text.js";
import { retry } from "../retry.js";
import { checkLine, readBatches } from "./batches.js";
import type { Hosts } from "./input/hosts.js";
import type { Downloader } from "./input/inputs.js";
import { Inputs } from "./input/inputs.js";
import type {
  BatchReader,
  Coverage,
  FetchOptions,
  FileSummary,
  ImportRun,
  InputFile,
  InputFiles,
  PartOptions,
  ReadEvent,
  Reading,
  Source,
} from "./source.js";
import type { Staging } from "./staging.js";
import type { SourceFile } from "./store.js";

/** An import fails when it skips more than this many records and more than this share of them. */
const TOLERATED_SKIPS = 5;
const TOLERATED_SKIP_SHARE = 0.05;
const MAX_WARNINGS = 20;
/** The waits before each further attempt at a flaky part. */
const FLAKY_WAITS_MS = [2000, 6000];
/** With this many parts missing the fault is not transient, and waiting for each would only hold the lock. */
const MAX_FLAKY_PARTS = 3;
const MAX_REASONS = 4;
const HTML_PAGE = /^\s*(?:<\?xml[^>]*>\s*)?(?:<!--[^>]*>\s*)*<(?:!doctype\s+html|html|head|body|title|h1)[\s>]/i;

export interface ImportOptions {
  paths: Pick<FeedPaths, "root" | "imported">;
  /** Already checked against the source's schema. */
  settings: unknown;
  /** Files, folders and URLs. With none, the upstream is read. */
  addresses: string[];
  allowShrink: boolean;
  /** Forget what earlier imports learned, and read the upstream from the start. */
  full: boolean;
  now: number;
  env: Record<string, string | undefined>;
  download: Downloader;
  hosts: Hosts;
  progress: Progress;
}

interface MissingPart {
  name: string;
  error: SealfeedError;
}

/** One import, as its source sees it, with a tally of what could not be read. */
export class Run implements ImportRun {
  readonly settings: unknown;
  readonly now: number;
  readonly env: ImportRun["env"];
  readonly progress: Progress;
  readonly state: Record<string, string>;
  readonly allowShrink: boolean;
  readonly inputs: Inputs;
  coverage: Coverage;
  readonly missing: MissingPart[] = [];
  readonly skipped = new Set<string>();
  tally = { lines: 0, files: 0, parts: 0, skips: 0, passedOver: 0, firstSkip: "", firstPassedOver: "" };
  private warnings = 0;

  constructor(
    private readonly source: Source,
    private readonly options: ImportOptions,
    private readonly staging: Staging,
    known: Pick<SourceFile, "state" | "validators"> | undefined,
  ) {
    this.settings = options.settings;
    this.now = options.now;
    this.env = options.env;
    this.progress = options.progress;
    this.state = { ...known?.state };
    this.allowShrink = options.allowShrink;
    this.coverage = source.coverage;
    this.inputs = new Inputs(options, staging.scratchFolder, known?.validators ?? {}, () => {
      this.coverage = "window";
    });
  }

  /** Checks each line, and sets it aside to be stored. */
  async take(reading: Reading): Promise<void> {
    if (reading instanceof Promise) return reading;
    for await (const line of reading) this.takeEvent(checkLine(this.source, line));
  }

  async readInBatches<Options>(files: InputFiles, reader: BatchReader<Options>): Promise<number> {
    let newest = Number.NEGATIVE_INFINITY;
    for await (const events of readBatches(files, reader)) {
      for (const event of events) {
        if (event.kind === "modified") newest = Math.max(newest, event.time);
        else this.takeEvent(event);
      }
    }
    return newest;
  }

  private takeEvent(event: Exclude<ReadEvent, { kind: "modified" }>): void {
    if (event.kind === "refusal") throw new SealfeedError(event.code, event.message);
    if (event.kind === "skip") this.skip(event.id, event.problem);
    else if (event.kind === "pass_over") this.passOver(event.file, event.expected);
    else if (event.kind === "warning") this.progress.warn(event.message);
    else {
      this.staging.spool(event.shard, event.text);
      this.progress.step(`${this.source.name}: records read`, ++this.tally.lines);
    }
  }

  async part(name: string, read: () => Reading, options: PartOptions = {}): Promise<boolean> {
    let error = await this.tryPart(read, options);
    if (error && options.fallback) {
      this.progress.note(`${this.source.name}: trying the second address, since ${error.message}`);
      const second = await this.tryPart(options.fallback, options);
      error = second && new SealfeedError(second.code, `${error.message}. At the second address: ${second.message}`);
    }
    if (!error) this.tally.parts += 1;
    else if (options.dispensable) this.progress.note(`${this.source.name}: going on without ${name}: ${error.message}`);
    else this.missing.push({ name, error });
    return !error;
  }

  /** Gives the failure, if the fault is the upstream's. One of this machine's, such as a full disk, ends the import. */
  private async tryPart(read: () => Reading, { flaky }: PartOptions): Promise<SealfeedError | undefined> {
    const waits = flaky && this.missing.length < MAX_FLAKY_PARTS ? FLAKY_WAITS_MS : [];
    const planWait = (error: unknown, failures: number) => {
      const ms = hasCode(error, "not_found", "invalid_input") ? waits[failures - 1] : undefined;
      return ms === undefined ? undefined : { reason: describeError(error), ms };
    };
    try {
      await retry(() => this.takeAtomically(read), {
        planWait,
        sleep: this.options.hosts.sleep,
        progress: this.progress,
      });
      return undefined;
    } catch (error) {
      if (error instanceof SealfeedError) return error;
      throw error;
    }
  }

  private async takeAtomically(read: () => Reading): Promise<void> {
    const { inputs, coverage } = this;
    const takeBackLines = this.staging.savepoint();
    const [state, validators, tally] = [{ ...this.state }, { ...inputs.validators }, { ...this.tally }];
    try {
      await this.take(read());
    } catch (error) {
      takeBackLines();
      for (const key of Object.keys(this.state)) delete this.state[key];
      Object.assign(this.state, state);
      inputs.validators = validators;
      this.tally = tally;
      this.coverage = coverage;
      throw error;
    }
  }

  /** The files that the user gave. */
  async *given(addresses: string[]): InputFiles {
    for (const address of addresses) yield* this.screened(this.inputs.open(address, "."));
    if (this.tally.files === 0) throw new SealfeedError("invalid_input", `${addresses.join(", ")} holds no files`);
  }

  fetch(address: string, options?: FetchOptions): InputFiles {
    return this.screened(this.inputs.open(address, this.options.paths.root, options));
  }

  async fetchJson(address: string, options?: FetchOptions): Promise<unknown> {
    for await (const file of this.fetch(address, options)) return await file.json();
    return undefined;
  }

  skip(id: string, problem: string | z.ZodError): void {
    const text = cleanLine(`${id}: ${describeProblem(problem)}`).slice(0, 500);
    this.skipped.add(id);
    this.tally.skips += 1;
    this.tally.firstSkip ||= text;
    this.warn(`skipped ${text}`);
  }

  passOver(file: FileSummary, expected: string): void {
    const text = `${file.name} is ${file.head === "" ? "empty, " : ""}not ${expected}`;
    if (file.origin === "download") throw new SealfeedError("invalid_input", `${text}; check the address`);
    this.tally.passedOver += 1;
    this.tally.firstPassedOver ||= text;
    if (file.origin === "named") this.warn(`passed over: ${text}`);
  }

  /** Fails an import that could read too little of its input. */
  checkRead(): void {
    const { lines, files, parts, skips, passedOver, firstSkip, firstPassedOver } = this.tally;
    const [failed] = this.missing;
    if (failed && parts === 0 && lines === 0) {
      throw new SealfeedError(failed.error.code, describeFailures(this.missing));
    }
    const many = skips > TOLERATED_SKIPS && skips > (lines + skips) * TOLERATED_SKIP_SHARE;
    if (many || (skips > 0 && lines === 0)) {
      const found = `${formatCounted(skips, "malformed record")} and ${formatCounted(lines, "good one")}`;
      throw new SealfeedError("import_failed", `found ${found}, so the format may have changed (${firstSkip})`);
    }
    if (lines === 0 && passedOver > 0 && passedOver >= files) {
      throw new SealfeedError("import_failed", `found no records: ${firstPassedOver}`);
    }
  }

  private async *screened(files: InputFiles): InputFiles {
    for await (const file of files) {
      this.tally.files += 1;
      if (this.source.readsHtml || !HTML_PAGE.test(file.head)) yield file;
      else if (file.origin === "found" && /\.x?html?$/i.test(file.baseName)) this.passOver(file, "data");
      else throw errorPage(file);
    }
  }

  private warn(text: string): void {
    this.warnings += 1;
    if (this.warnings <= MAX_WARNINGS) this.progress.warn(`${this.source.name}: ${text}`);
    if (this.warnings === MAX_WARNINGS + 1) this.progress.warn(`${this.source.name}: further ones are only counted`);
  }
}

/** The first few reasons why parts are missing. Parts that a blocked host cost share one. */
export function describeFailures(missing: MissingPart[]): string {
  const reasons = [...new Set(missing.map(({ error }) => error.message))];
  const more = reasons.length > MAX_REASONS ? [`And ${reasons.length - MAX_REASONS} more`] : [];
  return [...reasons.slice(0, MAX_REASONS), ...more].join(". ");
}

function errorPage(file: InputFile): SealfeedError {
  const title = /<title[^>]*>([^<]+)/i.exec(file.head)?.[1];
  const page = `an HTML page${title ? ` ("${cleanLine(title)}")` : ""}`;
  return new SealfeedError(
    "invalid_input",
    `${file.name} is ${page}, not data; it is probably an error or sign-in page`,
  );
}
