// What "Check my inventory" and its worker send each other. Only types: both sides import it.
import type { Explanation } from "../../build/match/explain.js";
import type { InventoryOptions } from "../../build/match/inventory/reader.js";
import type { EndOfLife } from "../../build/match/lifecycle/end-of-life.js";
import type { Recognised, Unrecognised } from "../../build/match/matches.js";
import type { PlanRow } from "../../build/match/plan/plan.js";
import type { Unchecked } from "../../build/match/unchecked.js";

export type ReadingOptions = Pick<InventoryOptions, "columns" | "encoding" | "distro">;

/** Options belong to one file, and go when it goes. */
export interface GivenFile {
  file: File;
  options: ReadingOptions;
}

/** How a given file was read, or why it was not. */
export interface Reading {
  name: string;
  kind: "sheet" | "package list" | "os-release" | "other";
  /** A sheet's. */
  headings: string[];
  /** What an `os-release` names. */
  release?: string | undefined;
  /** `option` is the one that would mend it. */
  refusal?: { message: string; option: string | undefined } | undefined;
}

/** Items that run the same version of the same software, and have findings. */
export interface GroupSummary {
  product: string;
  hosts: string[];
  known: Omit<Recognised, "item" | "place">;
  isMalware: boolean;
  affected: number;
  exploited: number;
  unknown: number;
}

/** A report without its findings, which may be hundreds of thousands and stay in the worker. */
export interface ReportSummary {
  releaseNumber: number;
  /** These count items. */
  counts: Record<"all" | "affected" | "exploited" | "unsure" | "unchecked", number>;
  /** The warning with which a report opens, if it finds malware. */
  malware: string[];
  plan: PlanRow[];
  planNotes: string[];
  endOfLife: EndOfLife[];
  groups: GroupSummary[];
  /** What an SBOM's own VEX statements set aside, a line for each finding. */
  setAside: string[];
  /** Items that records name, and that have no finding. */
  quiet: Recognised[];
  unchecked: Unchecked[];
  /** The columns and Linux releases that were used, in sentences. */
  basis: string[];
  /** Items that no record names, under a heading for each cause. */
  unnamed: [string, (Recognised | Unrecognised)[]][];
  warnings: string[];
}

export interface CheckOutcome {
  /** In the order of the files. */
  readings: Reading[];
  /** Absent unless every file was read. */
  summary?: ReportSummary;
}

export type ReportFormat = "html" | "plan-csv" | "csv" | "json";

/** `notes` say what it leaves open. */
export type Explained = Explanation & { notes: string[] };
