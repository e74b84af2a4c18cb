import { verify } from "node:crypto";
import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { SNAPSHOT_PATH } from "../../build/disk/paths.js";
import { splitPacket } from "../../build/log/chunks.js";
import { formatCount } from "../../build/progress.js";
import { readPublicKey } from "../../build/trust/certificate.js";
import type { Corpus } from "./corpus.js";
import { sealfeed } from "./processes.js";
import { Random } from "./random.js";
import { type Result, report } from "./results.js";
import { applyLoad, createKey, get, type Server } from "./servers.js";
import { detailPaths, listPaths } from "./serving.js";

const CONNECTIONS = 256;
const RELEASES = 10;
/** Of each release. Together they are too few to move the base. */
const CHANGES = 500;
const MOST_MEGABYTES = 600;
/** Of the later half of the releases over the earlier, for memory to count as level. */
const MOST_GROWTH = 1.1;
/** The benchmark's own idle connections. */
const SPARE_DESCRIPTORS = 4;
const COSTLY_CONNECTIONS = 120;
/** As many as a key may have open. */
const STALLED_DOWNLOADS = 16;

/** Gives a function that tells whether the work has ended, well or not. */
function followEnd(work: Promise<unknown>): () => boolean {
  const state = { isOver: false };
  Promise.allSettled([work]).then(() => Object.assign(state, { isOver: true }));
  return () => state.isOver;
}

/** Asks for one path after another until other work is over, verifying each reply. */
async function probeWhile(server: Server, paths: readonly string[], other: Promise<unknown>) {
  const isOver = followEnd(other);
  const { publicKey } = readPublicKey(await (await get(server, "public-key")).text());
  const [times, random]: [number[], Random] = [[], new Random(5)];
  let wrong = 0;
  while (!isOver()) {
    const start = performance.now();
    const response = await get(server, random.pick(paths));
    const packet = Buffer.from(await response.arrayBuffer());
    times.push(performance.now() - start);
    const { manifest, signature } = response.ok ? splitPacket(packet) : { manifest: packet, signature: "" };
    if (!verify(null, manifest, publicKey, Buffer.from(signature, "base64"))) wrong++;
    await sleep(5);
  }
  return { times: times.sort((a, b) => a - b), wrong };
}

/** The release's number, and the descriptors besides the one that each chunk takes, once wrk's have been closed. */
async function inspectIdle(server: Server): Promise<{ number: number; descriptors: number }> {
  await sleep(3000);
  const { number, chunks } = JSON.parse(await (await get(server, "release")).text()).manifest.data;
  return { number, descriptors: server.process.descriptors() - chunks.length };
}

interface Outcome {
  result: Result;
  remark: string;
}

/** Gives the server's memory after each. */
async function buildReleases(server: Server, corpus: Corpus): Promise<number[]> {
  const levels: number[] = [];
  while (levels.length < RELEASES) {
    corpus.change(CHANGES, Date.now());
    await sealfeed(corpus.folder, "build");
    levels.push(Math.round(server.process.megabytes()));
  }
  return levels;
}

/** Keeps 256 connections busy until ten releases have been built and taken up. Each has changes. */
export async function soak(server: Server, corpus: Corpus, scratch: string): Promise<Outcome> {
  const details = detailPaths(corpus);
  const paths = listPaths(corpus).flatMap((path, index) => [path, details[index % details.length] ?? path]);
  const before = await inspectIdle(server);
  const building = buildReleases(server, corpus);
  const isOver = followEnd(building);
  const probing = probeWhile(server, paths, building);
  let [requests, failed] = [0, 0];
  while (!isOver()) {
    const load = await applyLoad(server, paths, scratch, { connections: CONNECTIONS, seconds: 20 });
    [requests, failed] = [requests + load.requests, failed + load.failed];
  }
  const [{ times, wrong }, levels] = await Promise.all([probing, building]);
  const after = await inspectIdle(server);
  const [landed, peak] = [after.number - before.number, server.process.peakMegabytes()];
  const isLevel =
    Math.max(...levels.slice(RELEASES / 2)) <= MOST_GROWTH * Math.max(...levels.slice(0, RELEASES / 2)) &&
    after.descriptors <= before.descriptors + SPARE_DESCRIPTORS;
  const result = report({
    name: `\`serve\`'s peak, under load and through ${landed} releases`,
    measured: `${formatCount(Math.round(peak))} MB`,
    target: `${MOST_MEGABYTES} MB; memory and descriptors level`,
    met: peak <= MOST_MEGABYTES && isLevel,
  });
  const remark = [
    `${CONNECTIONS} connections while ${landed} releases landed: ${formatCount(requests)} requests, ${failed} failed;`,
    `${formatCount(times.length)} replies verified, ${wrong} wrong. Memory after each release: ${levels.join(", ")} MB.`,
    `Descriptors besides those of chunks: ${before.descriptors} before, ${after.descriptors} after.`,
  ].join(" ");
  return { result, remark };
}

/** Phrases that no memory of earlier queries helps with, of the commonest words. Some pass the limit on cost. */
function costlyPaths(): string[] {
  const random = new Random(6);
  const common = ["the", "a", "of", "in", "to", "and", "is", "an", "this", "that", "via", "on", "by", "for", "with"];
  const term = (): string => `"${random.pick(common)} ${random.word().slice(0, 2)}"*`;
  const query = (): string => Array.from({ length: 10 + random.below(51) }, term).join(" OR ");
  return Array.from({ length: 2000 }, () => `cves?${new URLSearchParams({ q: query() })}`);
}

function stallDownloads({ url, key }: Server): Socket[] {
  return Array.from({ length: STALLED_DOWNLOADS }, () => {
    const socket = connect(Number(new URL(url).port), "127.0.0.1")
      .pause()
      .on("error", () => {});
    socket.write(`GET /${SNAPSHOT_PATH} HTTP/1.1\r\nhost: bench\r\nx-api-key: ${key}\r\n\r\n`);
    return socket;
  });
}

/** How long an ordinary search takes while another key sends costly queries and leaves snapshot downloads unread. */
export async function crowdOut(server: Server, corpus: Corpus, scratch: string): Promise<Outcome> {
  const rival = { ...server, key: await createKey(corpus.folder) };
  const paths = listPaths(corpus).slice(0, 200);
  await probeWhile(server, paths, sleep(5000));
  const alone = await probeWhile(server, paths, sleep(5000));
  const downloads = stallDownloads(rival);
  const load = applyLoad(rival, costlyPaths(), scratch, { connections: COSTLY_CONNECTIONS, seconds: 15 });
  const crowded = await probeWhile(server, paths, load);
  for (const socket of downloads) socket.destroy();
  const at = ({ times }: typeof alone, share: number): number => times[Math.floor(times.length * share)] ?? 0;
  const ratio = at(crowded, 0.5) / at(alone, 0.5);
  const result = report({
    name: "An ordinary search beside one key's costly queries",
    measured: `${at(crowded, 0.5).toFixed(1)} ms; ${at(crowded, 0.99).toFixed(0)} ms at the 99th percentile`,
    baseline: `alone: ${at(alone, 0.5).toFixed(1)} ms`,
    ratio,
    target: "at most 3",
    met: ratio <= 3 && crowded.wrong === 0,
  });
  const { requests, failed } = await load;
  const remark = `In 15 s, the key with ${COSTLY_CONNECTIONS} costly queries open had ${requests - failed} answered and ${failed} refused.`;
  return { result, remark };
}
