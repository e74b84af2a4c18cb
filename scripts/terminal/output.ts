import { formatCount, type Progress } from "../../build/progress.js";
import { cleanLine, cleanText } from "../../build/records/text.js";

// Results go to standard output; progress and notes to standard error. Text is cleaned on the way out, because it may
// come from a record or a remote host and hold terminal escapes.

/** Work that ends sooner shows no progress. */
const FIRST_STEP_MS = 1000;
const QUIET_STEP_MS = 5000;
const REDRAW_MS = 100;
let lineIsDrawn = false;

function clearLine(): void {
  if (lineIsDrawn) process.stderr.write("\r\u001b[K");
  lineIsDrawn = false;
}

/** Cleans like `cleanText`, but keeps the indentation. */
function printable(text: string): string {
  return `${cleanText(`|${text}|`).slice(1, -1)}\n`;
}

export function print(text: string): void {
  clearLine();
  process.stdout.write(printable(text));
}

/**
 * Prints pieces as fast as the reader takes them, so that memory does not grow with the output. Gives whether it took
 * them all.
 */
export async function printAll(pieces: Iterable<string> | AsyncIterable<string>): Promise<boolean> {
  clearLine();
  for await (const piece of pieces) {
    const failure = await new Promise((resolve) => process.stdout.write(printable(piece), resolve));
    // The reader has gone. The stream's own error handler decides whether that is a fault.
    if (failure) return false;
  }
  return true;
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function note(text: string): void {
  clearLine();
  process.stderr.write(printable(text));
}

/** One line that is redrawn on a terminal, and an occasional line in a log. */
export function terminalProgress(): Progress {
  let dueAt = performance.now() + FIRST_STEP_MS;
  return {
    step(label, done, total) {
      const now = performance.now();
      if (now < dueAt) return;
      dueAt = now + (process.stderr.isTTY ? REDRAW_MS : QUIET_STEP_MS);
      const counts = [done, total].flatMap((count) => (count === undefined ? [] : formatCount(count)));
      const line = cleanLine(`${label} ${counts.join(" of ")}`);
      if (!process.stderr.isTTY) return note(line);
      process.stderr.write(`\r\u001b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
      lineIsDrawn = true;
    },
    note,
    warn: (message) => note(`warning: ${message}`),
  };
}
