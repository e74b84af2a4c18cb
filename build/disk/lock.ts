import { randomBytes, randomInt } from "node:crypto";
import { mkdirSync, rmSync, statSync, utimes, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { hasCode, SealfeedError } from "../errors.js";
import { listFolder, readIfPresent } from "./files.js";
import type { FeedPaths } from "./paths.js";
import { makePrivateFolder } from "./private-keys.js";

// Node has no flock. Each writer leaves a lock file (a claim) with its process id, and goes ahead only if it sees no other live
// claim. Of two that start together at least one sees the other, and a dead writer's claim holds nobody up.

const HEARTBEAT_MS = 5000;
/** The process of another machine or container cannot be asked, so its claim lapses when its heartbeat has stopped for this long. */
const LAPSE_MS = 120_000;
const ATTEMPTS = 4;
/** About three minutes' worth, which outlasts a claim that has to lapse. */
const WAITING_ATTEMPTS = 2500;
/** Containers may share a host name, and still not see each other's processes. */
const PID_NAMESPACE = String(statSync("/proc/self/ns/pid", { throwIfNoEntry: false })?.ino ?? 0);

/** Runs `work` as the only writer of a feed folder. */
export async function withLock<Result>(paths: FeedPaths, work: () => Promise<Result>): Promise<Result> {
  makePrivateFolder(paths);
  return withLockIn(paths.lock, paths.root, work);
}

/** Runs `work` as the only writer of `subject`, whose claims lie in `folder`. With `waits`, a rival is waited for. */
export async function withLockIn<Result>(
  folder: string,
  subject: string,
  work: () => Promise<Result>,
  { waits = false } = {},
): Promise<Result> {
  const claim = await acquire(folder, subject, waits ? WAITING_ATTEMPTS : ATTEMPTS);
  // Only other machines read the heartbeat, and the work must not fail for it.
  const heartbeat = setInterval(() => utimes(claim, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    rmSync(claim, { force: true });
  }
}

async function acquire(folder: string, subject: string, attempts: number): Promise<string> {
  mkdirSync(folder, { recursive: true });
  const name = [
    process.pid,
    readStartTime(process.pid),
    randomBytes(4).toString("hex"),
    thisHost(),
    PID_NAMESPACE,
  ].join("_");
  const claim = join(folder, name);
  for (let attempt = 1; ; attempt++) {
    writeFileSync(claim, "");
    const rival = listFolder(folder).find((other) => other !== name && holds(folder, other));
    if (rival === undefined) return claim;
    rmSync(claim);
    if (attempt === attempts) {
      const [pid, , , host] = rival.split("_");
      throw new SealfeedError(
        "locked",
        `${subject} is locked: process ${pid} on ${host} is writing to it; try again when it has ended`,
      );
    }
    await sleep(randomInt(20, 120));
  }
}

/** Whether a claim's writer is still at work. A dead claim is removed. */
function holds(folder: string, name: string): boolean {
  const [pid, start, , host, namespace = PID_NAMESPACE] = name.split("_");
  const path = join(folder, name);
  const beat = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const alive =
    host === thisHost() && namespace === PID_NAMESPACE
      ? isRunning(Number(pid), start)
      : host !== undefined && Date.now() - beat < LAPSE_MS;
  if (!alive) rmSync(path, { force: true });
  return alive;
}

function isRunning(pid: number, start: string | undefined): boolean {
  try {
    process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, "EPERM");
  }
  return readStartTime(pid) === start;
}

/** When a process started, where the system says. Process ids are reused, above all in containers. */
function readStartTime(pid: number): string {
  const status = readIfPresent(`/proc/${pid}/stat`)?.toString();
  const fields = status?.slice(status.lastIndexOf(")") + 2).split(" ");
  return fields?.[0] === "Z" ? "ended" : (fields?.[19] ?? "0");
}

function thisHost(): string {
  return hostname().replace(/[^a-z0-9.-]/gi, "-");
}
