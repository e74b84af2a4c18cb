import { createHash } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { oversizeFile, removeSecondGzip } from "../disk/unpack.js";
import { GATE_CODES, hasCode, SealfeedError } from "../errors.js";
import { GZIP_SLACK_BYTES, KIB } from "../limits.js";
import { cleanLine } from "../records/text.js";
import { findKind } from "../release/file-kinds.js";
import { type Host, missingFile } from "../release/read/host.js";
import { refuseForbidden } from "../release/read/packets.js";
import { printableUrl } from "../sources/input/inputs.js";
import { parseApiError } from "./api-error.js";
import type { HttpClient, HttpResponse } from "./http.js";
import { readBody } from "./http.js";
import { PartialFile } from "./partial-file.js";

const MAX_REFUSAL_LENGTH = 300;
const MAX_ERROR_BYTES = 16 * KIB;

export interface RemoteOptions {
  client: HttpClient;
  /** Where downloads are kept, so that a later run can resume them. The caller clears it. */
  downloads: string;
  /** The headers that authorise a GET of this address. */
  authorise?(url: string): Promise<Record<string, string>> | Record<string, string>;
}

/** People also paste the address of the API. */
export function toBaseUrl(address: string): string {
  return address.trim().replace(/(?:\/api\/v1(?:\/intel(?:\/release)?)?)?\/*$/, "");
}

/** A public/ tree behind a base URL: a keyed server, a static host or a bucket. */
export class RemoteHost implements Host {
  readonly name: string;
  private readonly base: string;

  constructor(
    baseUrl: string,
    private readonly options: RemoteOptions,
  ) {
    this.base = toBaseUrl(baseUrl);
    this.name = printableUrl(this.base);
  }

  read(path: string, maxBytes: number): Promise<Buffer | undefined> {
    const url = `${this.base}/${path}`;
    // A file that is named by digest is best taken from the nearest cache.
    const fresh: Record<string, string> =
      findKind(path)?.caching === "immutable" ? {} : { "cache-control": "no-cache" };
    const headers = () => this.authorised(url, { "accept-encoding": "gzip", ...fresh });
    return this.options.client.request(url, { headers }, async (response) => {
      if (response.status !== 200) return checkAbsent(response, path);
      const bytes = await readBody(response, maxBytes);
      // Many static hosts answer every unknown path with a page.
      return /^\s*<(?:!doctype|html)/i.test(bytes.toString("latin1", 0, 100)) ? undefined : bytes;
    });
  }

  async withFile<Result>(path: string, maxBytes: number, use: (file: string) => Promise<Result>): Promise<Result> {
    const file = join(this.options.downloads, createHash("sha256").update(path).digest("hex"));
    const partial = new PartialFile(file);
    const isLeftOver = existsSync(file);
    try {
      if (!isLeftOver) await this.download(path, partial, file, maxBytes);
      return await use(file);
    } catch (error) {
      if (!hasCode(error, "digest_mismatch", "malformed", "bad_signature", "too_large")) throw error;
      rmSync(file, { force: true });
      partial.discard();
      // The earlier piece may be of an older snapshot, or have come from a replica that compresses differently.
      if (!isLeftOver && !partial.isPieced) throw error;
      await this.download(path, partial, file, maxBytes);
      return use(file);
    }
  }

  private async download(path: string, partial: PartialFile, file: string, maxBytes: number): Promise<void> {
    const url = `${this.base}/${path}`;
    const encoding = { "accept-encoding": path.endsWith(".gz") ? "gzip" : "identity" };
    const { saved, headers } = await partial.download(this.options.client, url, file, {
      headers: (range) => this.authorised(url, { ...encoding, ...range }),
      isImmutable: true,
      maxBytes: maxBytes + GZIP_SLACK_BYTES,
      tooLarge: () => oversizeFile(maxBytes),
      onOther: (response) => checkAbsent(response, path),
    });
    if (!saved) throw missingFile();
    // A bucket declares the encoding that a .gz file has anyway. Some web servers declare one that they have added.
    if (headers["content-encoding"]) await removeSecondGzip(file, maxBytes + GZIP_SLACK_BYTES);
  }

  private async authorised(url: string, headers: Record<string, string>): Promise<Record<string, string>> {
    return { ...headers, ...(await this.options.authorise?.(url)) };
  }
}

/** Throws unless the reply says that the host has no such file. */
async function checkAbsent(response: HttpResponse, path: string): Promise<undefined> {
  const body = await readBody(response, MAX_ERROR_BYTES).catch(() => undefined);
  const refusal = body && parseApiError(body, GATE_CODES);
  if (refusal) {
    const said = JSON.stringify(cleanLine(refusal.message).slice(0, MAX_REFUSAL_LENGTH));
    const found = `the host answered ${response.status} ${refusal.code} (${said})`;
    throw new SealfeedError(refusal.code, `${found}; ${adviseOnRefusal(response)}`);
  }
  if (response.status === 403) refuseForbidden(path);
  if (response.status === 404 || response.status === 403) return;
  const advice = response.status === 401 ? adviseOnRefusal(response) : "check the address, or try again later";
  throw new SealfeedError("download_failed", `the host answered ${response.status}; ${advice}`);
}

function adviseOnRefusal({ status, url }: HttpResponse): string {
  if (status === 429) return "try again later";
  const key = "SEALFEED_API_KEY to a key with the permission Tam kopya (tam-kopya)";
  if (status !== 401) return `set ${key}`;
  const rule = "SEALFEED_API_KEY is sent only to the origin of SEALFEED_URL, and not along a redirect to another";
  return `${rule}. If you have a key for ${new URL(url).origin}, ask that address, set SEALFEED_URL to it, and set ${key}`;
}
