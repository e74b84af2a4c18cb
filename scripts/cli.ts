#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { hasCode } from "../build/errors.js";
import { reportFailure, runProgram } from "./program.js";

// A reader such as `head` may close the pipe early. The command still runs to its end, which decides its exit status.
process.stdout.on("error", (error) => {
  if (!hasCode(error, "EPIPE")) process.exit(reportFailure(error));
});
// With standard error gone, there is nowhere left to report that.
process.stderr.on("error", () => {});

// These hold a large heap while they make much garbage. V8 would let it grow fourfold between collections.
if (["serve", "verify"].some((command) => process.argv.includes(command)))
  setFlagsFromString("--heap-growing-percent=30");

await runProgram(process.argv.slice(2));
