import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { SealfeedError } from "../../errors.js";
import { alteredFile, oversizeFile } from "../../index/file-faults.js";
import type { FileRef } from "../../index/format.js";
import { joinBytes } from "../../packet/bytes.js";

/** `unpack` for a browser. */
export async function unpackInBrowser(packed: Uint8Array, { digest, size }: FileRef): Promise<Uint8Array> {
  const bytes = await inflate(packed, size);
  if (bytesToHex(await hash(bytes)) !== digest) throw alteredFile();
  return bytes;
}

/** `crypto.subtle` is much faster, but is not there on plain HTTP, which many air-gapped sites use. */
async function hash(bytes: Uint8Array): Promise<Uint8Array> {
  return crypto.subtle ? new Uint8Array(await crypto.subtle.digest("SHA-256", new Uint8Array(bytes))) : sha256(bytes);
}

/** Gunzips up to `size` bytes, in a browser or in Node. */
export async function inflate(packed: Uint8Array, size: number): Promise<Uint8Array> {
  // A Blob's stream would pass through another process, for each of thousands of files.
  const source = new ReadableStream({
    start(controller) {
      controller.enqueue(packed);
      controller.close();
    },
  });
  const reader = source.pipeThrough(new DecompressionStream("gzip")).getReader();
  const pieces: Uint8Array[] = [];
  try {
    for (let step = await reader.read(), total = 0; !step.done; step = await reader.read()) {
      total += step.value.length;
      if (total > size) throw oversizeFile();
      pieces.push(step.value);
    }
  } catch (error) {
    throw error instanceof SealfeedError ? error : alteredFile();
  }
  return joinBytes(pieces);
}
