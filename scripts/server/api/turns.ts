import type { Work } from "../../../build/index/work.js";
import { HttpError } from "../http/errors.js";

/** How long one caller's query runs before the next caller's, or the waiting connections, get the thread. */
const TURN_MS = 0.5;
/** How long queries that end within their turns may follow each other. */
const ROUND_MS = 4;

/** Runs until the deadline, and tells whether it has ended. */
type Job = (deadline: number) => boolean;

/**
 * The one scheduler of queries. Callers take turns for the whole of a query, however many connections each has opened,
 * and each one's queries run in order, which bounds the memory that it can tie up.
 */
export class Turns {
  /** In the order of their next turn. */
  readonly #waiting = new Map<string, Job[]>();
  #scheduled = false;

  /** The work is dropped once `hasLeft` is true. Its files must be on this machine. */
  run<Result>(caller: string, work: Work<Result>, hasLeft: () => boolean): Promise<Result> {
    return new Promise((resolve, reject) => {
      const advance = (deadline: number): boolean => {
        try {
          if (hasLeft()) throw new HttpError("bad_request", "the connection was closed before the reply");
          let step = work.next();
          while (!step.done && performance.now() < deadline) step = work.next();
          if (step.done) resolve(step.value);
          return step.done ?? false;
        } catch (error) {
          reject(error);
          return true;
        }
      };
      if (!this.#waiting.get(caller)?.push(advance)) this.#waiting.set(caller, [advance]);
      if (!this.#scheduled) setImmediate(() => this.#runRound());
      this.#scheduled = true;
    });
  }

  #runRound(): void {
    const roundEnds = performance.now() + ROUND_MS;
    // One turn each at most, so that a caller with many quick queries does not hold up the others' connections.
    for (const [caller, jobs] of [...this.#waiting]) {
      const hasEnded = jobs[0]?.(performance.now() + TURN_MS);
      if (hasEnded) jobs.shift();
      this.#waiting.delete(caller);
      if (jobs.length > 0) this.#waiting.set(caller, jobs);
      if (!hasEnded || performance.now() >= roundEnds) break;
    }
    this.#scheduled = this.#waiting.size > 0;
    if (this.#scheduled) setImmediate(() => this.#runRound());
  }
}
