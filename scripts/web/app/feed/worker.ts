import { SealfeedError } from "../../../../build/errors.js";
import type { Call, Reply, Step } from "../../protocol.js";

declare global {
  /** Browsers that lack Trusted Types do not enforce them either. */
  var trustedTypes: { createPolicy(name: string, rules: ScriptPolicy): ScriptPolicy } | undefined;
}

interface ScriptPolicy {
  createScriptURL(name: string): string;
}

/** It gives one of two addresses, whatever it is asked. The document allows no other policy. */
const RULES: ScriptPolicy = {
  createScriptURL: (name) => (name === "matching" ? "assets/matching.js" : "assets/reading.js"),
};
const policy = globalThis.trustedTypes?.createPolicy("worker", RULES) ?? RULES;

export class FeedWorker {
  private readonly worker: Worker;
  private readonly broken: Promise<Error>;

  constructor(name: "reading" | "matching") {
    this.worker = new Worker(policy.createScriptURL(name), { type: "module" });
    const failure = new SealfeedError("download_failed", "a script of these pages did not load; check the connection");
    this.broken = new Promise((resolve) => this.worker.addEventListener("error", () => resolve(failure)));
  }

  ask<Value>(call: Call, onStep?: (step: Step) => void): Promise<Value> {
    const { port1, port2 } = new MessageChannel();
    this.worker.postMessage(call, [port2]);
    return new Promise<Value>((resolve, reject) => {
      this.broken.then(reject);
      port1.onmessage = ({ data }: MessageEvent<Reply<Value>>) => {
        if ("step" in data) onStep?.(data.step);
        else if ("value" in data) resolve(data.value);
        else reject(Object.assign(new Error(), data.failure));
      };
    }).finally(() => port1.close());
  }

  stop(): void {
    this.worker.terminate();
  }
}
