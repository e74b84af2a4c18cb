import { canonicalText } from "../packet/canonical.js";
import { type Advisory, advisorySchema } from "../records/schemas.js";
import { ADVISORY_SOURCES } from "../records/source-names.js";
import type { Curated } from "./curated/records.js";
import type { Given } from "./curated/schemas.js";
import { type Imported, visitImported } from "./imported.js";
import { creditSource } from "./overlay.js";
import type { Report } from "./report.js";

/** A finished record, as its canonical bytes. */
export interface PackedRecord {
  id: string;
  bytes: Buffer;
}

/**
 * The imported advisories. Most are malware reports, too many to hold as objects. So one is packed at once if nothing
 * can change it or draw on it: it names no CVE, and no other line or curated record has its id.
 */
export function loadAdvisories(
  folder: string,
  curated: Curated<Given<"advisory">>[],
  report: Report,
): { open: Imported<Advisory>[]; packed: PackedRecord[] } {
  const openIds = new Set(curated.map(({ given }) => given.id?.toLowerCase()));
  const open: Imported<Advisory>[] = [];
  const packed = new Map<string, PackedRecord & { source: string }>();
  visitImported(folder, ADVISORY_SOURCES, advisorySchema, report, ({ source, line }) => {
    const key = line.id.toLowerCase();
    const earlier = packed.get(key);
    if (!earlier && line.cves.length === 0 && !openIds.has(key)) {
      packed.set(key, { id: line.id, source, bytes: Buffer.from(canonicalText(creditSource(line, source))) });
      return;
    }
    if (earlier) open.push({ source: earlier.source, line: JSON.parse(earlier.bytes.toString()) });
    packed.delete(key);
    openIds.add(key);
    open.push({ source, line });
  });
  return { open, packed: [...packed.values()] };
}
