import { hash } from "node:crypto";
import { STATUS_CODES } from "node:http";
import { join } from "node:path";
import { SealfeedError } from "../errors.js";
import { GIB } from "../limits.js";
import { type Downloader, printableUrl } from "../sources/input/inputs.js";
import type { HttpClient, HttpResponse } from "./http.js";
import { PartialFile } from "./partial-file.js";

const MAX_DOWNLOAD_BYTES = 8 * GIB;

/**
 * The importers' downloader. It saves to disk before anything is parsed, so a slow reader never holds a connection
 * open. Downloads that broke off stay in `partialFolder`, for the next import to resume.
 */
export function createDownloader(client: HttpClient, partialFolder: string): Downloader {
  return async (url, target, { headers, throttleStatuses = [], retries = true }) => {
    const file = new PartialFile(join(partialFolder, hash("sha256", url)));
    const tooLarge = `${printableUrl(url)} sends over ${MAX_DOWNLOAD_BYTES / GIB} GiB; check the address`;
    const reply = await file.download(client, url, target, {
      // Inputs are unpacked by what they hold, which covers a gzip encoding too.
      headers: (range) => ({ "accept-encoding": "gzip", ...headers, ...range }),
      throttleStatuses,
      attempts: retries ? undefined : 1,
      maxBytes: MAX_DOWNLOAD_BYTES,
      tooLarge: () => new SealfeedError("too_large", tooLarge),
      onOther(response) {
        if (response.status !== 304 && response.status !== 404) throw refusal(response, throttleStatuses);
      },
    });
    return { status: reply.saved ? 200 : reply.status, headers: reply.headers };
  };
}

function refusal({ url, status }: HttpResponse, throttleStatuses: number[]): SealfeedError {
  const answer = `${url} answered ${status} ${STATUS_CODES[status] ?? ""}`.trim();
  if (status === 429 || throttleStatuses.includes(status)) {
    return new SealfeedError("rate_limited", `${answer}; the host limits requests, so try again later`);
  }
  const advice = status >= 500 ? "try again later" : "check the address, and any key that it needs";
  return new SealfeedError("download_failed", `${answer}; ${advice}`);
}
