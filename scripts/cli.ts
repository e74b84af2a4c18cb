#!/usr/bin/env node
import { hasCode } from "../build/errors.js";
import { reportFailure, runProgram } from "./program.js";

// A reader such as `head` may close the pipe early. The command still runs to its end, which decides its exit status.
process.stdout.on("error", (error) => {
  if (!hasCode(error, "EPIPE")) process.exit(reportFailure(error));
});
// With standard error gone, there is nowhere left to report that.
process.stderr.on("error", () => {});

await runProgram(process.argv.slice(2));
