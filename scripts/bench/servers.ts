import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { userInfo } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { API_PATH, feedPaths } from "../../build/disk/paths.js";
import { sealfeed, startProgram, startSealfeed, Watched } from "./processes.js";

const NO_LIMIT = "1000000000";

/** A server that the benchmark started, on loopback. */
export interface Server {
  url: string;
  key: string;
  process: Watched;
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const address = probe.address();
  await once(probe.close(), "close");
  if (typeof address !== "object" || address === null) throw new Error("no port is free");
  return address.port;
}

export function get({ url, key }: Server, path: string): Promise<Response> {
  return fetch(`${url}/${API_PATH}/${path}`, { headers: { "x-api-key": key, "accept-encoding": "identity" } });
}

async function started(start: (port: number) => Watched, key: string, probe: string): Promise<Server> {
  const port = await freePort();
  const server = { url: `http://127.0.0.1:${port}`, key, process: start(port) };
  while (server.process.isRunning) {
    const response = await get(server, probe).catch(() => undefined);
    await response?.arrayBuffer();
    if (response?.ok) return server;
    await sleep(10);
  }
  await server.process.finish();
  throw new Error("the server ended before it answered");
}

export async function createKey(folder: string): Promise<string> {
  const limits = ["--per-minute", NO_LIMIT, "--daily", NO_LIMIT];
  return (await sealfeed(folder, "keys", "create", "--name", `bench-${Date.now()}`, ...limits)).stdout;
}

/** Starts `serve` with its defaults, request log included. It is ready once it has answered a word search. */
export async function startServe(folder: string): Promise<Server> {
  const start = (port: number) => startSealfeed(folder, ["serve", "--port", String(port)], { quiet: true });
  return started(start, await createKey(folder), "cves?q=overflow");
}

/** Stops the server once the work is done. */
export async function withServer<Value>(starting: Promise<Server>, work: (server: Server) => Promise<Value>) {
  const server = await starting;
  return work(server).finally(() => server.process.stop());
}

export function startNginx(folder: string, scratch: string): Promise<Server> {
  const configuration = join(scratch, "nginx.conf");
  const start = (port: number): Watched => {
    const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
      (name) => `${name}_temp_path ${scratch};`,
    );
    writeFileSync(
      configuration,
      `daemon off; worker_processes 1; user ${userInfo().username}; pid ${scratch}/nginx.pid; events {}
      http { access_log off; gzip on; gzip_types application/json; keepalive_requests 1000000; ${temporary.join(" ")}
        server { listen 127.0.0.1:${port}; root ${feedPaths(folder).public};
          location /api/ { default_type application/json; } } }`,
    );
    return new Watched("nginx", ["-e", "stderr", "-c", configuration]);
  };
  return started(start, "none", "release");
}

export function startBareServer(rowsFile: string): Promise<Server> {
  return started((port) => startProgram("baselines/list-server", rowsFile, String(port)), "none", "cves");
}

export interface Load {
  rate: number;
  requests: number;
  failed: number;
  bytesEach: number;
}

const WRK_SCRIPT = `local requests, at = {}, 0
function init(args) for path in io.lines(args[1]) do requests[#requests + 1] = wrk.format(nil, path) end end
function request() at = at % #requests + 1; return requests[at] end
function done(s) local e = s.errors
  print(string.format("RESULT %d %d %d %d", s.requests, s.duration, s.bytes, e.connect + e.read + e.write + e.status + e.timeout))
end`;

/** Asks for these paths in turn, with wrk, for a bounded time. */
export async function applyLoad(
  server: Server,
  paths: readonly string[],
  scratch: string,
  { connections = 32, seconds = 10 } = {},
): Promise<Load> {
  const [script, list] = [join(scratch, "load.lua"), join(scratch, `paths-${connections}.txt`)];
  writeFileSync(script, WRK_SCRIPT);
  writeFileSync(list, paths.map((path) => `/${API_PATH}/${path}`).join("\n"));
  const options = ["-t1", `-c${connections}`, `-d${seconds}s`, "--timeout", "30s", "-H", `x-api-key: ${server.key}`];
  const wrk = new Watched("wrk", [...options, "-s", script, server.url, "--", list]);
  await wrk.finish();
  const [requests = 0, microseconds = 0, bytes = 0, failed = 0] = (/RESULT (.*)/.exec(wrk.stdout)?.[1] ?? "")
    .split(" ")
    .map(Number);
  return { rate: (requests / microseconds) * 1e6, requests, failed, bytesEach: bytes / requests };
}
