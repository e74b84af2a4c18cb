import { fold } from "../../build/records/text.js";

/** The four permissions, under the names that the API gives them. */
export const PERMISSIONS = ["Akış", "Detay", "Değişiklikler", "Tam kopya"] as const;
export type Permission = (typeof PERMISSIONS)[number];

export const PERMISSION_MEANINGS: Record<Permission, string> = {
  Akış: "Lists, search, counts, Atom feeds, and any single record that Detay does not cover",
  Detay: "The full record of a vulnerability or an advisory",
  Değişiklikler: "The change feed, and the chunks that sync reads",
  "Tam kopya": "The snapshot, the chunks, and the index that --from reads",
};

/** A spelling that any keyboard can type: akis, detay, degisiklikler, tam-kopya. */
export function plainSpelling(name: string): string {
  return fold(name.trim()).replace(/[\s_]+/g, "-");
}

/** The permission that `text` names, exactly or in its plain spelling. */
export function parsePermission(text: string): Permission | undefined {
  return PERMISSIONS.find((permission) => plainSpelling(permission) === plainSpelling(text));
}
