import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { feedPaths } from "../../build/disk/paths.js";
import { storedRelease } from "../../build/release/read/stored.js";

const POLL_MS = 20;
const RUNS = 7;
const CLI = fileURLToPath(new URL("../cli.js", import.meta.url));

export interface Cost {
  seconds: number;
  /** Peak resident memory, threads included. */
  megabytes: number;
}

interface StartOptions {
  quiet?: boolean;
  env?: Record<string, string>;
}

/** A child process whose output is kept and whose memory is watched through /proc. */
export class Watched {
  private readonly started = performance.now();
  stdout = "";
  private stderr = "";
  private peak = 0;
  private readonly child: ChildProcess;
  private readonly ended: Promise<unknown[]>;

  /** With `quiet`, standard error goes nowhere, so that reading a request log costs this process nothing. */
  constructor(
    private readonly command: string,
    private readonly args: readonly string[],
    { quiet = false, env = {} }: StartOptions = {},
  ) {
    this.child = spawn(command, args, {
      env: { ...process.env, ...env },
      stdio: ["pipe", "pipe", quiet ? "ignore" : "pipe"],
    });
    this.child.stdout?.on("data", (text) => {
      this.stdout += text;
    });
    this.child.stderr?.on("data", (text) => {
      this.stderr = (this.stderr + text).slice(-4000);
    });
    const poll = setInterval(() => this.peakMegabytes(), POLL_MS);
    this.ended = once(this.child, "close").finally(() => clearInterval(poll));
  }

  get isRunning(): boolean {
    return this.child.exitCode === null && this.child.signalCode === null;
  }

  peakMegabytes(): number {
    this.peak = Math.max(this.peak, this.status("VmHWM"));
    return this.peak;
  }

  megabytes(): number {
    return this.status("VmRSS");
  }

  descriptors(): number {
    return readdirSync(`/proc/${this.child.pid}/fd`).length;
  }

  /** Writes to standard input, and gives the line that comes back. */
  async exchange(text: string): Promise<string> {
    const { stdin, stdout } = this.child;
    this.stdout = "";
    stdin?.write(text);
    while (stdout && this.isRunning && !this.stdout.endsWith("\n"))
      await Promise.race([once(stdout, "data"), this.ended]);
    return this.stdout;
  }

  /** Throws unless it exits with 0, or with `alsoFine`. */
  async finish(alsoFine = 0): Promise<Cost> {
    this.child.stdin?.end();
    const [status] = await this.ended;
    if (status !== 0 && status !== alsoFine)
      throw new Error(`${this.command} ${this.args.join(" ")} exited with ${status}:\n${this.stderr}`);
    return { seconds: (performance.now() - this.started) / 1000, megabytes: this.peak };
  }

  async stop(): Promise<void> {
    this.child.kill("SIGTERM");
    await this.ended;
  }

  private status(field: string): number {
    try {
      const kibibytes = new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${this.child.pid}/status`, "utf8"));
      return (Number(kibibytes?.[1] ?? 0) * 1024) / 1e6;
    } catch {
      return 0;
    }
  }
}

export function startSealfeed(folder: string | undefined, args: readonly string[], options?: StartOptions): Watched {
  return new Watched(process.execPath, [CLI, ...(folder ? ["-C", folder] : []), ...args], options);
}

/** Runs a real command to its end. */
export async function sealfeed(folder: string, ...args: string[]): Promise<Cost & { stdout: string }> {
  const run = startSealfeed(folder, args);
  return { ...(await run.finish()), stdout: run.stdout.trim() };
}

/** The median of several runs, for a process that is over in a moment. */
export async function takeMedian(run: () => Promise<Cost>): Promise<Cost> {
  const costs: Cost[] = [];
  for (let count = 0; count < RUNS; count++) costs.push(await run());
  return costs.sort((a, b) => a.seconds - b.seconds)[RUNS >> 1] ?? run();
}

export const readPin = (folder: string): string => storedRelease(feedPaths(folder)).key.pin;

/** Starts one of the benchmark's own programs, such as `baselines/build`. */
export function startProgram(name: string, ...args: string[]): Watched {
  return new Watched(process.execPath, [fileURLToPath(new URL(`${name}.js`, import.meta.url)), ...args]);
}

/** Lets the disk finish what earlier steps wrote, and reads files into the page cache, so that no step pays for another. */
export async function settle(...paths: string[]): Promise<void> {
  await new Watched("sync", []).finish();
  if (paths.length > 0)
    await new Watched("sh", ["-c", 'find "$@" -type f -exec cat {} + >/dev/null', "sh", ...paths]).finish();
}
