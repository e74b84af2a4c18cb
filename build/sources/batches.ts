import { SealfeedError } from "../errors.js";
import { describeProblem } from "../formats/shapes.js";
import { KIB, MIB } from "../limits.js";
import { asBuffer, runTasks } from "../threads.js";
import { wholeFile } from "./input/file.js";
import type {
  BatchReader,
  FileBatch,
  FileReport,
  FileSummary,
  ImportedLine,
  InputFile,
  InputFiles,
  LoadedFile,
  ReadEvent,
  Refusal,
  Source,
  WholeFile,
} from "./source.js";
import { lineText } from "./store.js";

// Reads many small files on every core. This thread unpacks them; any thread turns a batch of them into a list of
// events; and the import takes the events in the order of the files, so it cannot tell who read which.

/** Up to here, about 600 CVE records, each file is read as it comes, and no thread is started. */
const UNTHREADED_BYTES = 4 * MIB;
const BATCH_BYTES = 512 * KIB;
/** A larger file is read here, so that memory holds only one such at a time. */
const MAX_THREADED_FILE_BYTES = 4 * MIB;
/** So that the lines of two sources still fit in one record of a release. */
const MAX_LINE_BYTES = 3.5 * MIB;

type LineRules = Pick<Source, "line" | "shard">;

/** A line as it is stored, or why it cannot be. */
export function checkLine(source: LineRules, line: ImportedLine): Extract<ReadEvent, { kind: "line" | "skip" }> {
  const result = source.line.safeParse(line);
  if (!result.success) return { kind: "skip", id: line.id, problem: describeProblem(result.error) };
  const text = lineText(result.data);
  if (Buffer.byteLength(text) > MAX_LINE_BYTES) {
    return { kind: "skip", id: line.id, problem: `it takes over ${MAX_LINE_BYTES / MIB} MiB` };
  }
  return { kind: "line", shard: source.shard?.(line.id) ?? "all", text };
}

/** What comes of these files. A refusal is the last event, and not thrown, so that the warnings before it are shown. */
export async function readBatch(
  files: LoadedFile[],
  source: LineRules,
  readFile: (file: WholeFile, report: FileReport) => Promise<ImportedLine[]>,
): Promise<ReadEvent[]> {
  const events: ReadEvent[] = [];
  const report: FileReport = {
    skip: (id, problem) => events.push({ kind: "skip", id, problem: describeProblem(problem) }),
    passOver: (file, expected) => events.push({ kind: "pass_over", file: summarise(file, undefined), expected }),
    progress: { warn: (message) => events.push({ kind: "warning", message }) },
  };
  try {
    for (const loaded of files) {
      const file = wholeFile(loaded, async () => takeContent(loaded));
      for (const line of await readFile(file, report)) events.push(checkLine(source, line));
    }
  } catch (error) {
    events.push({ kind: "refusal", ...asRefusal(error) });
  }
  return events;
}

/** The events of all the files, in order, a batch at a time. */
export function readBatches<Options>(files: InputFiles, reader: BatchReader<Options>): AsyncIterable<ReadEvent[]> {
  const { options, needsContent } = reader;
  let bytes = 0;
  async function* batches(): AsyncGenerator<FileBatch<Options>> {
    const batch: LoadedFile[] = [];
    let batchEnd = 0;
    try {
      for await (const file of files) {
        const loaded = await load(file, needsContent(file));
        batch.push(loaded);
        bytes += measure(loaded);
        if (bytes > UNTHREADED_BYTES && bytes < batchEnd) continue;
        batchEnd = bytes + BATCH_BYTES;
        yield { files: batch.splice(0), options };
      }
    } finally {
      // Also when an archive turns out to be damaged: what came before the damage is reported first.
      if (batch.length > 0) yield { files: batch, options };
    }
  }
  const isThreaded = (batch: FileBatch<Options>): boolean =>
    bytes > UNTHREADED_BYTES && batch.files.every((file) => measure(file) <= MAX_THREADED_FILE_BYTES);
  return runTasks(reader, batches(), { threaded: isThreaded });
}

function measure({ name, head, content }: LoadedFile): number {
  return name.length + head.length + (content instanceof Uint8Array ? content.length : 0);
}

async function load(file: InputFile, needsContent: boolean): Promise<LoadedFile> {
  return summarise(file, needsContent ? await file.bytes().catch(asRefusal) : undefined);
}

function summarise(
  { name, baseName, origin, contentType, head }: FileSummary,
  content: LoadedFile["content"],
): LoadedFile {
  return { name, baseName, origin, contentType, head, content };
}

function takeContent({ name, content }: LoadedFile): Buffer {
  if (content === undefined) throw new Error(`${name} is read, though its source does not need its content`);
  if (content instanceof Uint8Array) return asBuffer(content);
  throw new SealfeedError(content.code, content.message);
}

/** Any other error is this machine's, and ends the import at once. */
function asRefusal(error: unknown): Refusal {
  if (error instanceof SealfeedError) return { code: error.code, message: error.message };
  throw error;
}
