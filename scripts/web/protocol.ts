// What the pages may ask of their workers, which fetch and verify everything. Only types: both sides import it.
import type { SealfeedError } from "../../build/errors.js";
import type { Assessment } from "../../build/match/finding.js";
import type { Ask } from "../../build/replies/routes.js";
import type { Release } from "../../build/trust/release.js";
import type { CheckOutcome, Explained, GivenFile, ReportFormat } from "./inventory-protocol.js";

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

/** The others ask about the report that `check` made. */
export interface InventoryCheck {
  check(host: HostAddress, given: GivenFile[]): Promise<CheckOutcome>;
  listFindings(group: number): Promise<Assessment[]>;
  explain(id: string): Promise<Explained>;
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
