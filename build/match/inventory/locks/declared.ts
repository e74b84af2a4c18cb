import { hasCode } from "../../../errors.js";
import { decodeHead } from "../../../formats/text.js";
import { quote } from "../../../records/text.js";
import type { Dependency } from "../graph.js";
import type { InventoryItem } from "../item.js";
import type { TextFile } from "../reader.js";
import { makeUnread } from "../unread.js";

// What the manifest beside a lock file declares. It tells what is direct, and whether the lock file is stale.

export interface Declared extends Dependency {
  /** A lock file that is up to date may lack it, as it may an optional dependency or one for another platform. */
  mayLack?: boolean | undefined;
}

export interface Manifest<Value> {
  name: string;
  value: Value;
}

const MAX_LISTED_NAMES = 5;

/** Undefined if the manifest is absent or damaged: the lock file is then read by itself. */
export function readManifest<Value>(
  lock: TextFile,
  path: string,
  read: (file: TextFile) => Value,
): Manifest<Value> | undefined {
  try {
    const found = lock.hasUsualName ? lock.options.readBeside?.(lock.name, path) : undefined;
    return found && { name: found.name, value: read({ name: found.name, text: decodeHead(found.bytes), options: {} }) };
  } catch (error) {
    if (hasCode(error, "invalid_input", "too_large", "EACCES", "ENOTDIR", "ENAMETOOLONG", "ELOOP")) return undefined;
    throw error;
  }
}

/** An unread item, if the project declares what its lock file lacks. */
export function checkLocked(
  lock: TextFile,
  manifest: Manifest<Declared[]> | undefined,
  has: (wanted: Declared) => boolean,
): InventoryItem[] {
  const lacking = manifest?.value.filter((wanted) => !wanted.mayLack && !has(wanted)) ?? [];
  const names = [...new Set(lacking.map(({ name }) => quote(name)))];
  if (manifest === undefined || names.length === 0) return [];
  const more = names.length > MAX_LISTED_NAMES ? ` and ${names.length - MAX_LISTED_NAMES} more` : "";
  const listed = names.slice(0, MAX_LISTED_NAMES).join(", ") + more;
  return [
    makeUnread(
      manifest.name,
      "unread_project",
      `it declares ${listed}, which ${lock.name} lacks; update that lock file`,
    ),
  ];
}
