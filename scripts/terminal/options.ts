import { type Command, InvalidArgumentError } from "commander";
import { type FeedPaths, feedPaths } from "../../build/disk/paths.js";
import { SealfeedError } from "../../build/errors.js";
import { quote } from "../../build/records/text.js";
import { parseDuration, parseTime } from "../../build/records/time.js";

/** The feed folder that a command works in: `-C`, or the current one. Other paths stay relative to the current one. */
export function findFeed(command: Command): FeedPaths {
  return feedPaths(command.optsWithGlobals<{ folder?: string }>().folder ?? ".");
}

/** A parser for an option that takes a whole number. */
export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function timeOption(text: string): number {
  const age = parseDuration(text);
  const time = age === null ? parseTime(text) : Date.now() - age;
  if (time === null) throw new InvalidArgumentError("Give a time such as 2026-01-31T12:00:00Z, or an age such as 7d.");
  return time;
}

export function durationOption(text: string): number {
  const duration = parseDuration(text);
  if (duration === null) throw new InvalidArgumentError("Give an age such as 90m, 12h, 2d or 4w.");
  return duration;
}

/** The time to stamp on what a command writes: `SOURCE_DATE_EPOCH`, or now. */
export function stampTime(): number {
  const epoch = process.env.SOURCE_DATE_EPOCH;
  if (!epoch) return Date.now();
  if (/^\d{1,11}$/.test(epoch)) return Number(epoch) * 1000;
  throw new SealfeedError("usage", `SOURCE_DATE_EPOCH is ${quote(epoch)}; set it to whole seconds since 1970`);
}
