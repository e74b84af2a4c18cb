import type { Reader, SlowReader } from "./formats.js";
import { readPnpmLock } from "./locks/pnpm.js";
import { readYarnLock } from "./locks/yarn.js";
import { readCycloneDx, readSpdx } from "./sbom.js";
import { readSheet } from "./sheet.js";

/** Their parsers and schemas take longer to load than a lock file takes to read, so a command loads them on demand. */
export const SLOW_READERS: Record<SlowReader, Reader> = {
  csv: readSheet,
  cyclonedx: readCycloneDx,
  pnpm: readPnpmLock,
  spdx: readSpdx,
  yarn: readYarnLock,
};
