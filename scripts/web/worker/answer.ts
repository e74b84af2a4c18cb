import { describeError, SealfeedError } from "../../../build/errors.js";
import type { Call, Reply, Step } from "../protocol.js";

export type ReportStep = (step: Step) => void;

/** Answers the page's calls, each with the method that it names. The last argument reports progress. */
export function answerWith(methods: object): void {
  addEventListener("message", async ({ data, ports: [port] }: MessageEvent<Call>) => {
    const send = (reply: Reply<unknown>) => port?.postMessage(reply);
    const report: ReportStep = (step) => send({ step });
    try {
      send({ value: await Reflect.get(methods, data.method)(...data.args, report) });
    } catch (error) {
      const { code, option } = error instanceof SealfeedError ? error : {};
      send({ failure: { code, option, message: describeError(error) } });
    }
  });
}
