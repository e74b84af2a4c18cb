import { v5 as uuidV5 } from "uuid";
import type { Release } from "../trust/release.js";

// Ids and links for the programs that read exports and Atom feeds.

/** A change here gives every exported object and Atom entry a new id. */
const UUID_NAMESPACE = "6d1f0c52-8f0b-4b7e-9a47-3e5c1d2b7a90";

/** The same in every release and mirror of a feed, and apart from those of other feeds. */
export function deriveUuid({ feed }: Release, ...names: string[]): string {
  return uuidV5(JSON.stringify([feed, ...names]), UUID_NAMESPACE);
}

/** Records hold links as their sources wrote them. STIX, MISP and Atom take only the characters of RFC 3986. */
export function toUri(link: string): string | null {
  if (!URL.canParse(link)) return null;
  const { origin, pathname, search, hash } = new URL(link);
  const encode = (part: string) => part.replace(/[^\w\-.~:/?@!$&'()*+,;=%]|%(?![0-9a-f]{2})/gi, encodeURIComponent);
  return origin + encode(pathname + search) + (hash && `#${encode(hash.slice(1))}`);
}
