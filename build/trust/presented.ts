import { refuseNewerFormat, SealfeedError } from "../errors.js";
import { RELEASE_FORMAT } from "../limits.js";
import type { Manifest } from "../packet/frame.js";
import { checkCanonical, computeDigest, verifyStored } from "../packet/verify.js";
import { timeSchema } from "../records/schemas.js";
import { parseTime } from "../records/time.js";
import { type CertifiedKey, checkPin, type Pin, readPublicKey } from "./certificate.js";
import { computeLogId, formatCursor } from "./cursor.js";
import { type Release, releaseSchema } from "./release.js";
import { about, parseShape } from "./shape.js";

/** The two packets by which one key vouches for one release. */
export interface Packets {
  publicKey: Uint8Array;
  release: Uint8Array;
}

/** What a host or a drop shows: its own packets and, if it is a mirror, its publisher's. */
export interface PresentedPackets {
  own: Packets;
  upstream: Packets | undefined;
}

export interface SignedRelease extends ReleaseFacts {
  key: CertifiedKey;
  packets: Packets;
}

/** Checks that the packets hold together. It does not say whose they are: only a pin does. */
export function readSigned(packets: Packets): SignedRelease {
  const key = readCertifiedKey(packets);
  return about("release", () => {
    const { manifest, digest } = verifyStored(packets.release, key.publicKey, "release");
    return { ...describeRelease(manifest, digest), key, packets };
  });
}

export function readCertifiedKey(packets: Packets): CertifiedKey {
  about("public-key", () => checkCanonical(packets.publicKey));
  return about("public-key", () => readPublicKey(packets.publicKey));
}

/** The offered release that the pin vouches for. */
export function acceptPinned({ own, upstream }: PresentedPackets, pin: Pin | undefined): SignedRelease {
  // A pin that came with the data would prove nothing, so the offered one is only shown.
  if (!pin) {
    throw new SealfeedError(
      "no_pin",
      `no pin to check against. The source offers ${readCertifiedKey(upstream ?? own).pin}, which is unconfirmed; get the publisher's pin by another route, and pass it with --pin`,
    );
  }
  const pinsOwnKey =
    !upstream || (readCertifiedKey(upstream).pin !== pin.root && readCertifiedKey(own).pin === pin.root);
  const packets = pinsOwnKey ? own : upstream;
  checkPin(readCertifiedKey(packets), pin);
  return readSigned(packets);
}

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
