import { statSync } from "node:fs";
import { listFolder } from "../disk/files.js";
import { SealfeedError } from "../errors.js";

// What the formats that fill a folder share.

/** It also marks a folder as ours. */
export const CREDITS_FILE = "sealfeed-credits.txt";

/** Refuses a file, and a folder of somebody else's that has a name which the export would take. */
export function refuseForeignFolder(folder: string, isTaken: (name: string) => boolean): void {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new SealfeedError("invalid_input", `${folder} is a file, and this export is a folder; give another name`);
  }
  const names = listFolder(folder);
  const foreign = names.find(isTaken);
  if (foreign !== undefined && !names.includes(CREDITS_FILE)) refuseToReplace(folder, foreign);
}

export function refuseToReplace(folder: string, name: string): never {
  throw new SealfeedError("refused", `${folder} holds a ${name} that sealfeed did not write; give another folder`);
}
