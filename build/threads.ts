import { availableParallelism } from "node:os";
import { isMainThread } from "node:worker_threads";
import { limitFunction } from "p-limit";
import type { Tinypool } from "tinypool";
import { describeError, type ErrorCode, SealfeedError } from "./errors.js";

/** A function that a worker thread can find: `run` is exported, under its own name, by the module at `moduleUrl`. */
export interface Task<Input, Output> {
  moduleUrl: string;
  run: (input: Input) => Output | Promise<Output>;
}

interface RunOptions<Input> {
  /** Starting a thread costs about 0.2 s, so small work stays on this one. A function decides for each input. */
  threaded: boolean | ((input: Input) => boolean);
}

/** An error loses its class and fields between threads, so its codes travel beside it. */
type Answer<Output> = { output: Output } | { error: unknown; code?: ErrorCode; system?: object };

const THREADS = Math.min(availableParallelism(), 8);
/** Enough to keep a thread busy, and few enough to bound memory. */
const CALLS_PER_THREAD = 4;
/** With a limit of 2 GiB or more, a heap may grow to four times what it holds before it is collected; below, to twice. */
const THREAD_HEAP_MB = 2000;
/** A thread cannot load TypeScript, so the source itself (under a test runner) does the work in place. */
const CAN_START_THREADS = isMainThread && !import.meta.url.endsWith(".ts");

/**
 * Runs a task on each input and yields the outputs in the order of the inputs, so timing never reaches a result. If
 * the inputs fail, the earlier outputs come first. Between threads values are copied, and a Buffer becomes a Uint8Array.
 */
export async function* runTasks<Input, Output>(
  task: Task<Input, Output>,
  inputs: Iterable<Input> | AsyncIterable<Input>,
  { threaded }: RunOptions<Input>,
): AsyncGenerator<Output> {
  const isThreaded = typeof threaded === "function" ? threaded : () => threaded;
  const pending: Promise<Answer<Output>>[] = [];
  let pool: Tinypool | undefined;
  try {
    for await (const next of catchFailure(inputs)) {
      if ("output" in next && CAN_START_THREADS && isThreaded(next.output)) {
        pool ??= await startPool();
        pending.push(pool.run({ moduleUrl: task.moduleUrl, name: task.run.name, input: next.output }).catch(wrapError));
        const oldest = pending.length >= THREADS * CALLS_PER_THREAD ? pending.shift() : undefined;
        if (oldest) yield unwrap(await oldest);
      } else {
        for (const answer of pending.splice(0)) yield unwrap(await answer);
        yield await task.run(unwrap(next));
      }
    }
    for (const answer of pending) yield unwrap(await answer);
  } finally {
    await pool?.destroy();
  }
}

/** `runTasks`, with the outputs gathered in a list. */
export async function gatherTasks<Input, Output>(
  task: Task<Input, Output>,
  inputs: Iterable<Input>,
  options: RunOptions<Input> & { onProgress?: (done: number) => void },
): Promise<Output[]> {
  const outputs: Output[] = [];
  for await (const output of runTasks(task, inputs, options)) {
    outputs.push(output);
    options.onProgress?.(outputs.length);
  }
  return outputs;
}

/** A Buffer over the same memory, for bytes that have come from another thread. */
export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

async function startPool(): Promise<Tinypool> {
  const { Tinypool } = await import("tinypool");
  return new Tinypool({
    filename: import.meta.url,
    name: "answerCall",
    minThreads: THREADS,
    maxThreads: THREADS,
    concurrentTasksPerWorker: CALLS_PER_THREAD,
    // With atomics, a thread would finish all of its waiting calls before it answered the first.
    useAtomics: false,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: THREAD_HEAP_MB },
  });
}

/** What a worker thread runs. */
export const answerCall = limitFunction(
  async ({ moduleUrl, name, input }: { moduleUrl: string; name: string; input: unknown }) => {
    try {
      const exports = await import(moduleUrl);
      return { output: await exports[name](input) };
    } catch (error) {
      return wrapError(error);
    }
  },
  { concurrency: 1 },
);

async function* catchFailure<Input>(inputs: Iterable<Input> | AsyncIterable<Input>): AsyncGenerator<Answer<Input>> {
  try {
    for await (const output of inputs) yield { output };
  } catch (error) {
    yield { error };
  }
}

function wrapError(error: unknown): Answer<never> {
  if (error instanceof SealfeedError) return { error, code: error.code };
  const isSystem = error instanceof Error && "code" in error && "syscall" in error;
  return isSystem ? { error, system: { code: error.code, syscall: error.syscall } } : { error };
}

function unwrap<Output>(answer: Answer<Output>): Output {
  if ("output" in answer) return answer.output;
  const { error, code, system } = answer;
  if (code) throw new SealfeedError(code, describeError(error));
  throw system ? Object.assign(new Error(describeError(error)), system) : error;
}
