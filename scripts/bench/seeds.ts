import { readdirSync } from "node:fs";
import { join } from "node:path";
import glob from "fast-glob";
import * as z from "zod";
import { feedPaths } from "../../build/disk/paths.js";
import { readImported } from "../../build/sources/store.js";
import { writeMadeUpRecords } from "./made-up.js";
import { sealfeed } from "./processes.js";

/** The sources of advisories, claims, gangs and breaches, with their files in the data folder. */
export const OTHER_SOURCES = {
  osv: "osv/*.tar.gz",
  ransomwatch: "leaks/ransomwatch*",
  misp: "gangs/misp*",
  hibp: "breaches/hibp*",
};

const name = z.string().nullable();
const affectedSchema = z.looseObject({ vendor: name, product: name, cpes: z.array(z.string()) });
const lineSchema = z.looseObject({
  id: z.string(),
  description: z.string().nullable(),
  affected: z.array(affectedSchema).default([]),
});

export type Affected = z.infer<typeof affectedSchema>;
export type Line = z.infer<typeof lineSchema>;

/** The imported lines that a corpus is grown from, by id. */
export interface Seeds {
  /** The feed that holds them, and the other sources. */
  folder: string;
  ids: string[];
  cve: Map<string, Line>;
  nvd: Map<string, Line>;
  kev: Map<string, Line>;
}

/** Imports the real records in `data`, or made-up ones. */
export async function importSeeds(folder: string, data: string | undefined): Promise<Seeds> {
  await sealfeed(folder, "init");
  for (const input of data ? findInputs(data) : [["nvd", writeMadeUpRecords(folder)]]) {
    await sealfeed(folder, "import", ...input);
  }
  const read = (source: string): Map<string, Line> => {
    const lines = Array.from(readImported(feedPaths(folder).imported, source), ({ value }) => lineSchema.parse(value));
    return new Map(lines.map((line) => [line.id, line]));
  };
  const [cve, nvd, kev] = [read("cve"), read("nvd"), read("kev")];
  return { folder, ids: [...new Set([...cve.keys(), ...nvd.keys()])], cve, nvd, kev };
}

/** Each source's name, followed by its files. */
function findInputs(data: string): string[][] {
  const catalogues = readdirSync(join(data, "kev")).filter((folder) => /^\d/.test(folder));
  const patterns = { cve: "cve5", nvd: "nvd", kev: `kev/${catalogues.sort().at(-1)}`, ...OTHER_SOURCES };
  return Object.entries(patterns).map(([source, pattern]) => {
    const files = glob.sync(pattern, { cwd: data, absolute: true, onlyFiles: false }).sort();
    // An import that is given no file would download the source.
    if (files.length === 0) throw new Error(`SEALFEED_TEST_DATA: ${data} has no ${pattern}`);
    return [source, ...files];
  });
}
