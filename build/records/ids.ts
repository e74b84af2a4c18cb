import { compareText } from "./text.js";

/** The ids of OpenSSF's reports of malicious packages start so. */
export const MALWARE_PREFIX = "MAL-";

export const CVE_ID = /^CVE-\d{4}-\d{4,19}$/;
/** Ids that become file names are safe on any file system and in any URL path. An advisory's may hold a colon. */
export const RECORD_ID = /^[A-Za-z0-9](?:[A-Za-z0-9._:-]{0,126}[A-Za-z0-9])?$/;
export const GANG_SLUG = /^[a-z0-9](?:[a-z0-9-]{0,78}[a-z0-9])?$/;

const CVE_IN_TEXT = /(?<![a-z0-9])CVE ?[-\u2010-\u2015\u2212] ?(\d{4}) ?[-\u2010-\u2015\u2212] ?(\d{4,19})(?!\d)/gi;
const LOOSE_CVE_ID = new RegExp(`^${CVE_IN_TEXT.source}$`, "i");

/** A CVE id in any case and with any dash, as `CVE-2024-3094`; or null. */
export function normaliseCveId(text: string): string | null {
  const match = LOOSE_CVE_ID.exec(text.trim());
  return match ? `CVE-${match[1]}-${match[2]}` : null;
}

/** The distinct CVE ids that a text names, in order of id. */
export function findCveIds(text: string): string[] {
  const ids = [...text.matchAll(CVE_IN_TEXT)].map((match) => `CVE-${match[1]}-${match[2]}`);
  return [...new Set(ids)].sort(compareCveIds);
}

/** Orders by year, then by number: CVE-2014-9999 comes before CVE-2014-100005. */
export function compareCveIds(a: string, b: string): number {
  return compareText(a.slice(4, 8), b.slice(4, 8)) || a.length - b.length || compareText(a, b);
}

/** The shard that holds a CVE in every source: CVE-2024-3094 is in `2024-003`. */
export function cveShard(id: string): string {
  return `${id.slice(4, 8)}-${id.slice(9, -3).padStart(3, "0")}`;
}
