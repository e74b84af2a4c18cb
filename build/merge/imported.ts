import { join, relative } from "node:path";
import type * as z from "zod";
import { listFolder } from "../disk/files.js";
import { describeProblem } from "../formats/shapes.js";
import { didYouMean } from "../records/text.js";
import { readImported } from "../sources/store.js";
import type { Report } from "./report.js";

export interface Imported<Line> {
  source: string;
  line: Line;
}

/** The stored lines of these sources, in their order. */
export function loadImported<Line>(
  folder: string,
  sources: readonly string[],
  schema: z.ZodType<Line>,
  report: Report,
): Imported<Line>[] {
  const lines: Imported<Line>[] = [];
  visitImported(folder, sources, schema, report, (imported) => lines.push(imported));
  return lines;
}

/** People can edit the store, so each line is checked. */
export function visitImported<Line>(
  folder: string,
  sources: readonly string[],
  schema: z.ZodType<Line>,
  report: Report,
  visit: (imported: Imported<Line>) => void,
): void {
  for (const source of sources) {
    const advice = `restore the file, or import ${source} again`;
    report.attempt(() => {
      for (const { value, file, line } of readImported(folder, source)) {
        const result = schema.safeParse(value);
        if (result.success) visit({ source, line: result.data });
        else report.problem({ file, line }, `${describeProblem(result.error)}; ${advice}`);
      }
    });
  }
}

/** Warns of anything in the store that is not one of these sources. */
export function warnOfUnknownSources(folder: string, sources: string[], report: Report): void {
  for (const name of listFolder(folder).filter((entry) => !entry.startsWith(".") && !sources.includes(entry))) {
    const place = { file: relative(process.cwd(), join(folder, name)) };
    report.warn(
      place,
      `not read: only "sealfeed import" writes here, and it has no such source${didYouMean(name, sources)}`,
    );
  }
}
