import { SealfeedError } from "../../errors.js";
import type { Column, Facet } from "../../index/documents.js";
import type { AskedName } from "../../records/name-question.js";
import type { TextQuery } from "../text-search.js";

export interface QueryOptions {
  /** Whether fields are allowed, and a CVE id means that record. Only the list of vulnerabilities has them. */
  fields: boolean;
  /** The time from which days are counted back. Null for a pre-signed page, which allows no relative date. */
  now: number | null;
  /** The list's other filters, which do not belong in the query. */
  parameters?: readonly string[];
  /** Gives the gang that a name misspells, if the name itself is no gang's. */
  correctGang?: ((name: string) => string | undefined) | undefined;
}

/** One condition. `label` is how the query language writes it. */
export type Term = { label: string } & (
  | ({ kind: "text" } & TextQuery)
  | { kind: "id"; id: string }
  | { kind: "name"; name: AskedName }
  | { kind: "facet"; facet: Facet; value: string }
  | { kind: "range"; column: Column; min: number; max: number }
);

export type Query = Term | { kind: "and" | "or"; parts: Query[] } | { kind: "not"; part: Query };

/** All of the parts, or any of them. Nested groups of the same kind become one. */
export function combine(kind: "and" | "or", parts: readonly Query[]): Query {
  const flat = parts.flatMap((part) => (part.kind === kind ? part.parts : [part]));
  return flat.length === 1 && flat[0] ? flat[0] : { kind, parts: flat };
}

/** The ids that stand side by side in a query. No record has two, so `CVE-2024-3400, CVE-2021-44228` asks for each. */
export function listedIds(query: Query): Query[] {
  return query.kind === "and" ? query.parts.filter((part) => part.kind === "id") : [];
}

/** The terms of a query; with `wantedOnly`, just those that are not negated. */
export function termsIn(query: Query, wantedOnly = false): Term[] {
  if ("label" in query) return [query];
  if (query.kind === "not") return wantedOnly ? [] : termsIn(query.part);
  return query.parts.flatMap((part) => termsIn(part, wantedOnly));
}

/** A query as it was understood: one spelling, with every operator and group written out. */
export function formatQuery(query: Query): string {
  if ("label" in query) return query.label;
  const grouped = (part: Query): string => ("parts" in part ? `(${formatQuery(part)})` : formatQuery(part));
  if (query.kind === "not") return `NOT ${grouped(query.part)}`;
  return query.parts.map(grouped).join(` ${query.kind.toUpperCase()} `);
}

/** The conditions that a query joins with AND. */
export function listConditions(query: Query): Query[] {
  return query.kind === "and" ? query.parts : [query];
}

/** `position` counts from 0, and the message from 1. */
export function queryError(problem: string, position: number): SealfeedError {
  return new SealfeedError("invalid_query", `q, at position ${position + 1}: ${problem}`);
}
