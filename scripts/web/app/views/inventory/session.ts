// The check that is running or done. It outlives its view, so that Back from a finding's page returns to the report,
// but it is stored nowhere: closing the tab ends it.
import { useLayoutEffect, useState } from "preact/hooks";
import { SealfeedError } from "../../../../../build/errors.js";
import type { Assessment } from "../../../../../build/match/finding.js";
import type {
  CheckOutcome,
  Explained,
  GivenFile,
  Reading,
  ReportFormat,
  ReportSummary,
} from "../../../inventory-protocol.js";
import type { Step } from "../../../protocol.js";
import { reportFailure } from "../../feed/failures.js";
import { feed } from "../../feed/feed.js";
import { FeedWorker } from "../../feed/worker.js";

export class Check {
  step: Step = { label: "Starting" };
  readings: Reading[] | undefined;
  summary: ReportSummary | undefined;
  error: unknown;
  explained: Promise<Explained> | undefined;
  /** The groups whose findings are unfolded. */
  readonly unfolded = new Set<number>();
  private readonly findings = new Map<number, Promise<Assessment[]>>();

  constructor(
    readonly given: GivenFile[],
    private readonly worker: FeedWorker,
  ) {}

  get isRunning(): boolean {
    return this.readings === undefined && this.error === undefined;
  }

  /** Whether it waits for an `os-release`, or for the list that goes with one. */
  get lacksHalf(): boolean {
    const { readings = [] } = this;
    const isWaiting = readings.some(({ refusal }) => refusal?.option === "distro");
    return isWaiting || (readings.length > 0 && readings.every(({ release }) => release));
  }

  async run(): Promise<void> {
    try {
      const host = await feed.open();
      const { place, pin } = host;
      const outcome = await this.worker.ask<CheckOutcome>(
        { method: "check", args: [{ place, pin }, this.given] },
        (step) => {
          this.step = step;
          onChange();
        },
      );
      [this.readings, this.summary] = [outcome.readings, outcome.summary];
      // The seal names the release that the pages opened, and the check opens the newest.
      if (this.summary && "release" in host && host.release.number !== this.summary.releaseNumber)
        reportFailure(new SealfeedError("conflict", "the host has moved on to another release"));
    } catch (error) {
      this.error = error;
    }
    onChange();
  }

  listFindings(group: number): Promise<Assessment[]> {
    const answer = this.findings.get(group) ?? this.worker.ask<Assessment[]>({ method: "listFindings", args: [group] });
    this.findings.set(group, answer);
    return answer;
  }

  explain(id: string): Promise<Explained> {
    this.explained = this.worker.ask({ method: "explain", args: [id] });
    return this.explained;
  }

  formatReport(format: ReportFormat): Promise<Blob> {
    return this.worker.ask({ method: "formatReport", args: [format] });
  }
}

/** A worker of its own, so that the rest of the site answers meanwhile, and so that it can be stopped. */
let worker: FeedWorker | undefined;
let current: Check | undefined;
let onChange = (): void => {};

export function startCheck(given: GivenFile[]): void {
  endCheck();
  worker ??= new FeedWorker("matching");
  current = new Check(given, worker);
  current.run();
}

export function endCheck(): void {
  // After a check that went well, the worker holds tables that the next one can use.
  if (current && !current.readings) {
    worker?.stop();
    worker = undefined;
  }
  current = undefined;
  onChange();
}

export function useCheck(): Check | undefined {
  const [, setTurn] = useState(0);
  useLayoutEffect(() => {
    onChange = () => setTurn((turn) => turn + 1);
    return () => {
      onChange = () => {};
    };
  }, []);
  return current;
}
