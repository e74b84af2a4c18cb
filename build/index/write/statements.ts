import { artifactKey, packageKey } from "../../records/packages.js";
import { remembering } from "../../records/remember.js";
import type { Advisory, Affected, Cve } from "../../records/schemas.js";
import { KEY_JOINT } from "../format.js";
import { FIELD_JOINT, withoutVendors } from "../match-pages.js";
import { findNameKeys, listFilingKeys, packageFilingKey } from "../name-keys.js";
import type { LineRun } from "./run.js";

/** What one record adds to the matching table. What its JSON holds is the business of `match`. */
export interface MatchRows {
  /** Fields, with `FIELD_JOINT` between them. */
  summary: string;
  /** An entry with a `key` is filed under that alone. */
  statements: { place: number; entry: Affected; json: string; key?: string }[];
}

export type DescribeForMatch = (record: Cve | Advisory, change: { seq: number; changedAt: number }) => MatchRows;

/** It follows its canonical key in the run `statements`. */
export type FiledSpelling = [vendor: string | null, product: string | null, keys: string[]];

const listPackageKeys = remembering((purl) => {
  const key = packageKey(purl);
  return JSON.stringify([key, key && artifactKey(key)].flatMap((own) => (own ? packageFilingKey(own) : [])));
});

/** The first pass: adds a record's statements to the run of that name. */
export function fileStatements(run: LineRun, seq: number, { statements }: MatchRows): void {
  for (const { place, entry, json, key } of statements) {
    const names = key === undefined ? findNameKeys(entry) : undefined;
    const keys = names ? listFilingKeys(names).map(withoutVendors) : [key ?? ""];
    const spelling = JSON.stringify([entry.vendor, entry.product, keys] satisfies FiledSpelling);
    const line = [seq, place, listPackageKeys(entry.purl ?? ""), json].join(FIELD_JOINT);
    run.add((names ? `:${names.canonical}` : key) + KEY_JOINT + spelling, line);
  }
}
