import { SealfeedError } from "../errors.js";
import { didYouMean, quote } from "../records/text.js";
import { csaf } from "./advisories/csaf.js";
import { osv } from "./advisories/osv.js";
import { endoflife } from "./endoflife.js";
import type { Source } from "./source.js";
import { isOutdated, readSourceFile } from "./store.js";
import { gangCves } from "./threats/gang-cves.js";
import { hibp } from "./threats/hibp.js";
import { kvkk } from "./threats/kvkk.js";
import { misp } from "./threats/misp.js";
import { news } from "./threats/news.js";
import { ransomlook } from "./threats/ransomlook.js";
import { ransomwareLive } from "./threats/ransomware-live.js";
import { ransomwatch } from "./threats/ransomwatch.js";
import { sec } from "./threats/sec.js";
import { cve } from "./vulnerabilities/cve.js";
import { epss } from "./vulnerabilities/epss.js";
import { exploitdb } from "./vulnerabilities/exploitdb.js";
import { kev } from "./vulnerabilities/kev.js";
import { metasploit } from "./vulnerabilities/metasploit.js";
import { nuclei } from "./vulnerabilities/nuclei.js";
import { nvd } from "./vulnerabilities/nvd.js";

/** Every source, in the order in which a bare `import` runs them. */
export const SOURCES: readonly Source[] = [
  cve,
  nvd,
  kev,
  epss,
  exploitdb,
  metasploit,
  nuclei,
  osv,
  csaf,
  endoflife,
  ransomlook,
  ransomwatch,
  ransomwareLive,
  misp,
  gangCves,
  hibp,
  sec,
  kvkk,
  news,
];

export function sourceNamed(name: string): Source {
  const source = SOURCES.find((candidate) => candidate.name === name.toLowerCase());
  if (source) return source;
  const names = SOURCES.map((candidate) => candidate.name);
  const advice = didYouMean(name, names) || `; choose from ${names.join(", ")}`;
  throw new SealfeedError("usage", `there is no source ${quote(name)}${advice}`);
}

/** The imported sources whose records an earlier revision of their importer wrote. */
export function listOutdatedSources(importedFolder: string): string[] {
  const outdated = SOURCES.filter((source) => isOutdated(readSourceFile(importedFolder, source.name), source));
  return outdated.map(({ name }) => name);
}
