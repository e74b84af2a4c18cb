import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SealfeedError } from "../errors.js";
import { RELEASE_PATH } from "../packet/paths.js";
import type { Progress } from "../progress.js";
import { dropOrigin } from "../release/mirror/drop.js";
import { folderHost, type Host } from "../release/read/host.js";
import type { Origin } from "../release/read/origin.js";
import { HttpClient } from "./http.js";
import { RemoteHost, type RemoteOptions } from "./remote-host.js";
import { bucketAddress, isBucketAddress } from "./s3/address.js";
import { Bucket } from "./s3/bucket.js";

export interface LocateOptions {
  /** Keeps the downloads of a failed run here, for the next to resume. Default: a temporary folder. */
  downloads?: string;
  /** Default: SEALFEED_API_KEY, if the host is that of SEALFEED_URL. */
  apiKey?: string;
  /** The store that holds an `s3://` location. Default: AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, or else Amazon's. */
  endpoint?: string;
  progress?: Progress;
}

export function isUrl(location: string): boolean {
  return /^[a-z][a-z0-9+.-]+:\/\//i.test(location);
}

/** What a URL, a folder or a drop file names. Only a large file needs `downloads`. */
export async function openOrigin(location: string, options: LocateOptions) {
  const { downloads = tmpdir(), progress } = options;
  const client = new HttpClient({ progress });
  const origin = isUrl(location) ? await remoteHost(location, options, { client, downloads }) : localOrigin(location);
  return { origin, close: () => client.close() };
}

/** Calls `use` with an origin, and clears its downloads unless a later run can resume them. */
export async function withOrigin<Result>(
  location: string,
  options: LocateOptions,
  use: (origin: Origin) => Promise<Result>,
): Promise<Result> {
  if (!isUrl(location)) return use(localOrigin(location));
  const downloads = options.downloads ?? mkdtempSync(join(tmpdir(), "sealfeed-"));
  const clear = (): void => rmSync(downloads, { recursive: true, force: true });
  try {
    const { origin, close } = await openOrigin(location, { ...options, downloads });
    const result = await use(origin).finally(close);
    clear();
    return result;
  } finally {
    if (!options.downloads) clear();
  }
}

async function remoteHost(location: string, options: LocateOptions, remote: RemoteOptions): Promise<Host> {
  if (isBucketAddress(location)) {
    const bucket = new Bucket(bucketAddress(location, options.endpoint, process.env), remote.client);
    // A web host's 403 or 404 means that a file is absent. Wrong credentials or a wrong bucket must not look like that.
    await bucket.get(RELEASE_PATH);
    const host = new RemoteHost(bucket.urlOf(""), {
      ...remote,
      authorise: (url) => bucket.sign(url, { method: "GET" }),
    });
    return Object.assign(host, { name: bucket.name, isBucket: true });
  }
  const apiKey = (options.apiKey ?? findApiKey(location))?.trim();
  const authorise = (): Record<string, string> => (apiKey ? { "x-api-key": apiKey } : {});
  return new RemoteHost(location, { ...remote, authorise });
}

/** Hosts are not trusted, so the key in the environment goes only to the server that it is for. */
function findApiKey(location: string): string | undefined {
  const { SEALFEED_URL = "", SEALFEED_API_KEY } = process.env;
  const [own, asked] = [SEALFEED_URL, location].map((url) => (URL.canParse(url) ? new URL(url).origin : undefined));
  return own !== undefined && own === asked ? SEALFEED_API_KEY : undefined;
}

function localOrigin(path: string): Origin {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return folderHost(path);
  if (stats?.isFile()) return dropOrigin(path);
  throw new SealfeedError(
    "invalid_input",
    `${path} is no folder or file; give a URL with its https://, a public/ folder or a drop`,
  );
}
