import { readFileSync, statSync } from "node:fs";
import { escapeText } from "entities";
import { readPart } from "../../disk/unpack.js";
import { SealfeedError } from "../../errors.js";
import { MIB } from "../../limits.js";
import { inParallel } from "../../parallel.js";
import { isPlainKey } from "./address.js";
import type { Bucket, ObjectHeaders } from "./bucket.js";
import { findElements, findText } from "./bucket.js";

export const PART_BYTES = 16 * MIB;
const PARALLEL_PARTS = 4;

export interface Upload {
  path: string;
  file: string;
  headers: ObjectHeaders;
  /** Told of each piece that has arrived. */
  onSent(bytes: number): void;
}

/** Uploads a file, a large one in parts. The object appears whole or not at all. */
export async function uploadFile(bucket: Bucket, upload: Upload): Promise<void> {
  const { size } = statSync(upload.file);
  if (size > PART_BYTES) return uploadInParts(bucket, upload, size);
  await bucket.put(upload.path, readFileSync(upload.file), upload.headers);
  upload.onSent(size);
}

async function uploadInParts(bucket: Bucket, upload: Upload, size: number): Promise<void> {
  const { path, headers } = upload;
  const started = await bucket.send({ method: "POST", path, query: { uploads: "" }, headers });
  const uploadId = findText(started.body.toString(), "UploadId");
  if (!uploadId) throw new SealfeedError("upload_failed", `${bucket.name}: the store began no upload for ${path}`);

  const starts = Array.from({ length: Math.ceil(size / PART_BYTES) }, (_, index) => index * PART_BYTES);
  const sent: string[] = [];
  try {
    await inParallel(starts, PARALLEL_PARTS, async (start, index) => {
      const partNumber = String(index + 1);
      const body = readPart(upload.file, start, PART_BYTES);
      if (body.length !== Math.min(PART_BYTES, size - start))
        throw new SealfeedError("upload_failed", "a file changed while it was being uploaded; try again");
      const { etag } = await bucket.send({ method: "PUT", path, query: { partNumber, uploadId }, body });
      upload.onSent(body.length);
      sent[index] = `<Part><PartNumber>${partNumber}</PartNumber><ETag>${escapeText(etag)}</ETag></Part>`;
    });
    const body = `<CompleteMultipartUpload>${sent.join("")}</CompleteMultipartUpload>`;
    await bucket.send({ method: "POST", path, query: { uploadId }, body, headers: { "content-type": "text/xml" } });
  } catch (error) {
    // If this fails too, the next publish aborts the upload.
    await abort(bucket, path, uploadId).catch(() => {});
    throw error;
  }
}

/** An upload in parts that was never completed. No listing of objects shows it, but its parts stay and are billed. */
export interface UnfinishedUpload {
  path: string;
  uploadId: string;
}

/** The first thousand whose path starts with `start`, or none if the store or the credentials do not allow asking. */
export async function unfinishedUploads(bucket: Bucket, start: string): Promise<UnfinishedUpload[]> {
  const { prefix } = bucket.address;
  const query = { uploads: "", prefix: prefix + start };
  const { body } = await bucket.send({ method: "GET", query, expected: ["AccessDenied", "NotImplemented"] });
  return findElements(body.toString(), "Upload").flatMap((element) => {
    const [key, uploadId] = [findText(element, "Key"), findText(element, "UploadId")];
    return uploadId && key?.startsWith(query.prefix) && isPlainKey(key)
      ? { path: key.slice(prefix.length), uploadId }
      : [];
  });
}

export async function abort(bucket: Bucket, path: string, uploadId: string): Promise<void> {
  await bucket.send({ method: "DELETE", path, query: { uploadId }, expected: ["NoSuchUpload"] });
}
