import { hasCode, SealfeedError } from "../../../../build/errors.js";
import type { Call, Reply, Step } from "../../protocol.js";
import { reportFailure } from "./failures.js";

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

/** These answer a question or refuse the reader's own input, so its view shows them. Anything else is a failure. */
const ANSWERS = {
  reading: ["not_found", "invalid_parameter", "invalid_query"],
  matching: ["invalid_input", "too_large", "usage"],
};

export class FeedWorker {
  private readonly worker: Worker;
  private readonly broken: Promise<Error>;

  constructor(private readonly name: "reading" | "matching") {
    this.worker = new Worker(policy.createScriptURL(name), { type: "module" });
    const failure = new SealfeedError("unavailable", `assets/${name}.js did not load`);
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
    })
      .catch((error) => {
        if (!hasCode(error, ...ANSWERS[this.name])) reportFailure(error);
        throw error;
      })
      .finally(() => port1.close());
  }

  stop(): void {
    this.worker.terminate();
  }
}
