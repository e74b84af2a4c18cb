// What the pages may ask of their workers, which fetch and verify everything. Only types: both sides import it.
import type { SealfeedError } from "../../build/errors.js";
import type { Assessment } from "../../build/match/finding.js";
import type { SheetColumns } from "../../build/match/inventory/notes.js";
import type { InventoryOptions } from "../../build/match/inventory/reader.js";
import type { Recognised, Unrecognised } from "../../build/match/matches.js";
import type { PlanRow } from "../../build/match/plan/plan.js";
import type { Unchecked } from "../../build/match/unchecked.js";
import type { Ask } from "../../build/replies/routes.js";
import type { Release } from "../../build/trust/release.js";

/** A list's parameters, as an address holds them. */
export type Query = Record<string, string>;

/** A host whose key and release have been verified. */
export interface OpenHost {
  place: "static" | "signed-in";
  pin: string;
  release: Release;
  builtAt: string;
}

export type Host = OpenHost | { place: "signed-out"; pin: string };

/** What it takes to find and check a host's index. */
export type HostAddress = Pick<Host, "place" | "pin">;

/** Whom a mirror copies. It `vouches` if it was seen to have signed this very release. */
export interface Publisher {
  pin: string;
  vouches: boolean;
}

/** The same on a server and on a static host. */
export interface Feed {
  /** What the host is, once its key and release have been verified. */
  open(): Promise<Host>;
  /** The pin of the host's key, even if its release fails. */
  pin(): Promise<string>;
  publisher(): Promise<Publisher | undefined>;
  ask: Ask;
}

export interface InventoryInput {
  files: File[];
  options: Omit<InventoryOptions, "readBeside">;
}

/** Items that run the same version of the same software, and have findings. */
export interface GroupSummary {
  product: string;
  hosts: string[];
  known: Omit<Recognised, "item" | "place">;
  affected: number;
  exploited: number;
  unknown: number;
}

/** A report without its findings, which may be hundreds of thousands and stay in the worker. */
export interface ReportSummary {
  releaseNumber: number;
  /** These count items. */
  counts: Record<"all" | "affected" | "exploited" | "unsure" | "unchecked", number>;
  plan: PlanRow[];
  groups: GroupSummary[];
  /** What an SBOM's own VEX statements set aside, a line for each finding. */
  setAside: string[];
  /** Items that records name, and that have no finding. */
  quiet: Recognised[];
  unchecked: Unchecked[];
  sheets: SheetColumns[];
  /** Items that no record names, under a heading for each cause. */
  unnamed: [string, (Recognised | Unrecognised)[]][];
  warnings: string[];
}

export type ReportFormat = "html" | "csv" | "json";

/** The last two ask about the report that `check` made. */
export interface InventoryCheck {
  check(host: HostAddress, input: InventoryInput): Promise<ReportSummary>;
  listFindings(group: number): Promise<Assessment[]>;
  formatReport(format: ReportFormat): Promise<Blob>;
}

/** A call comes with a port of its own, which carries the replies. */
export interface Call {
  method: keyof Feed | keyof InventoryCheck;
  args: unknown[];
}

export interface Step {
  label: string;
  done?: number | undefined;
  total?: number | undefined;
}

/** What a worker threw. */
export type Failure = Partial<Pick<SealfeedError, "code" | "option">> & { message: string };

/** Any number of steps, and then one of the others. */
export type Reply<Value> = { step: Step } | { value: Value } | { failure: Failure };
