import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { FeedPaths } from "../disk/paths.js";
import { SealfeedError } from "../errors.js";
import { decodeText } from "../formats/text.js";
import { MIB } from "../limits.js";
import { type Baseline, readBaseline } from "../match/suppression/baseline.js";
import { readIgnoreRules } from "../match/suppression/ignore-file.js";
import type { SuppressionOptions } from "../match/suppression/suppressor.js";
import { readVex } from "../match/suppression/vex.js";
import { readAliasesFile } from "../merge/curated/aliases.js";
import { ALIASES_FILE, contentFile, type Format, readContentFile } from "../merge/curated/files.js";
import { Report } from "../merge/report.js";
import type { NameAliases } from "../records/aliases.js";

/** The paths of the files in which a reader corrects a match. */
export interface MatchFiles {
  /** OpenVEX or CycloneDX documents. */
  vex?: readonly string[] | undefined;
  /** A YAML list of accepted risks. */
  ignore?: string | undefined;
  /** An earlier JSON report, whose findings get `baseline: true`. */
  baseline?: string | undefined;
  /** Local names, in the form of `content/aliases.yaml`. */
  aliases?: string | undefined;
}

export interface Corrections extends SuppressionOptions {
  baseline?: Baseline | undefined;
  aliases?: NameAliases;
}

/** Node makes no string of over 512 MiB. */
const MAX_BASELINE_BYTES = 500 * MIB;

export function readMatchFiles(files: MatchFiles, mirror: FeedPaths | undefined): Corrections {
  return { ...readSuppressions(files), baseline: readBaselineFile(files), aliases: readLocalAliases(files, mirror) };
}

function mustExist(path: string): string {
  if (existsSync(path)) return path;
  throw new SealfeedError("invalid_input", `${path} does not exist`);
}

const readText = (path: string, format: Format): string => readContentFile(contentFile(mustExist(path), format));

function readSuppressions({ vex = [], ignore }: MatchFiles): SuppressionOptions {
  return {
    vex: vex.flatMap((path) => readVex(readText(path, "json"), path)),
    ignore: ignore === undefined ? [] : readIgnoreRules(readText(ignore, "yaml"), ignore),
  };
}

function readBaselineFile({ baseline: path }: MatchFiles): Baseline | undefined {
  if (path === undefined) return undefined;
  const stats = statSync(mustExist(path));
  if (stats.isDirectory()) throw new SealfeedError("invalid_input", `${path} is a folder; give a JSON report`);
  if (stats.size > MAX_BASELINE_BYTES) {
    throw new SealfeedError("too_large", `${path} is over ${MAX_BASELINE_BYTES / MIB} MiB; split the inventory`);
  }
  // PowerShell's Set-Content writes the system's code page. A name that is misread only fails to be in the baseline.
  return readBaseline(decodeText(readFileSync(path), path, "windows-1252"), path);
}

/** A publisher's own aliases are in its release. A mirror's release is another's, so its own file is added. */
function readLocalAliases({ aliases }: MatchFiles, mirror: FeedPaths | undefined): NameAliases {
  const paths = [
    ...(mirror ? [join(mirror.content, ALIASES_FILE)] : []),
    ...(aliases === undefined ? [] : [mustExist(aliases)]),
  ];
  const report = new Report();
  const files = paths.map((path) => readAliasesFile(path, report));
  report.throwProblems();
  return { vendors: files.flatMap(({ vendors }) => vendors), products: files.flatMap(({ products }) => products) };
}
