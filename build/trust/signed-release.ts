import { refuseNewerFormat, SealfeedError } from "../errors.js";
import { RELEASE_FORMAT } from "../limits.js";
import type { Manifest } from "../packet/packet.js";
import { computeDigest } from "../packet/verify.js";
import { timeSchema } from "../records/schemas.js";
import { parseTime } from "../records/time.js";
import { computeLogId, formatCursor } from "./cursor.js";
import { type Release, releaseSchema } from "./release.js";
import { parseShape } from "./shape.js";

/** A release with what follows from its manifest. None of it depends on the key. */
export interface ReleaseFacts {
  release: Release;
  /** As signed, with any field that a later version added. A mirror signs this again. */
  manifest: Manifest;
  digest: string;
  generatedAt: string;
  logId: string;
  /** The last `seq` of the log. */
  head: number;
  /** The `seq` up to which vulnerabilities and advisories are settled. */
  base: number;
  /** No file may stay that was made before the log reached this `seq`: it may hold what has been withdrawn. */
  erased: number;
}

/** `digest` is the manifest's, if it is known already. */
export function describeRelease(manifest: Manifest, digest?: string): ReleaseFacts {
  const { data } = manifest;
  const format = typeof data === "object" && data !== null && "format" in data ? data.format : undefined;
  refuseNewerFormat("the release", format, RELEASE_FORMAT);
  const release = parseShape(releaseSchema, data, "the release");
  const generatedAt = parseShape(timeSchema, manifest.generated_at, "the release's time");
  if ([generatedAt, release.expires_at, release.started_at].some((time) => parseTime(time) === null)) {
    throw new SealfeedError("malformed", "the release holds a time that does not exist");
  }
  const logId = computeLogId(release);
  const head = release.chunks.reduce((end, { after, through }) => {
    if (after === end && through > after) return through;
    throw new SealfeedError("malformed", `the release's chunks leave a gap or overlap after entry ${end}`);
  }, 0);
  if (release.cursor !== formatCursor({ logId, seq: head })) {
    throw new SealfeedError("malformed", "the release's cursor is not the end of its last chunk");
  }
  const { base = head, erased = head } = release;
  if (Math.max(base, erased) > head)
    throw new SealfeedError("malformed", "the release names an entry past its log's end");
  return { release, manifest, digest: digest ?? computeDigest(manifest), generatedAt, logId, head, base, erased };
}
