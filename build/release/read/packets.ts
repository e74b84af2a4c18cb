import { hasCode, SealfeedError } from "../../errors.js";
import { MAX_KEY_PACKET_BYTES, MAX_RELEASE_BYTES } from "../../limits.js";
import {
  CHECKPOINT_PATH,
  INDEX_PACKET_PATH,
  PUBLIC_KEY_PATH,
  RELEASE_PATH,
  UPSTREAM_PUBLIC_KEY_PATH,
  UPSTREAM_RELEASE_PATH,
} from "../../packet/paths.js";
import type { Packets } from "../../trust/presented.js";
import { aboutAsync } from "../../trust/shape.js";
import type { Host } from "./host.js";

// A host's signed packets. This runs in a browser too.

/** The part of a host that a browser can offer. */
export type HostFiles = Pick<Host, "name" | "read">;

/** A host without these is in order: it is no mirror, or has no index or views. */
const OPTIONAL_PATHS = [UPSTREAM_RELEASE_PATH, UPSTREAM_PUBLIC_KEY_PATH, INDEX_PACKET_PATH, CHECKPOINT_PATH];

/** For a file that a host answered with 403, as a bucket that may not be listed does for what it does not have. */
export function refuseForbidden(path: string): void {
  if (OPTIONAL_PATHS.includes(path)) return;
  // Any other file may have been swept, and `missing_file` makes a reader look for a newer release.
  throw new SealfeedError(
    path === RELEASE_PATH || path === PUBLIC_KEY_PATH ? "download_failed" : "missing_file",
    "the host answered 403, so it forbids this file or does not have it; check the address, and the host's access rules",
  );
}

const SETTLE_MS = [200, 1000];

/** The packets are separate files, so they disagree while a commit is under way. Then `read` is run again. */
export async function readWhenSettled<Value>(read: (isLastTry: boolean) => Promise<Value>): Promise<Value> {
  for (const wait of SETTLE_MS) {
    try {
      return await read(false);
    } catch (error) {
      if (!hasCode(error, "bad_signature", "conflict")) throw error;
      await new Promise((resolve) => setTimeout(resolve, wait));
    }
  }
  return read(true);
}

export async function readOwnPackets(host: HostFiles): Promise<Packets> {
  const own = await readPackets(host, RELEASE_PATH, PUBLIC_KEY_PATH);
  if (own) return own;
  throw new SealfeedError("no_release", `there is no ${RELEASE_PATH}; give a host's base URL or a public/ folder`);
}

/** The publisher's packets, if the host is a mirror. */
export function readUpstreamPackets(host: HostFiles): Promise<Packets | undefined> {
  return readPackets(host, UPSTREAM_RELEASE_PATH, UPSTREAM_PUBLIC_KEY_PATH);
}

async function readPackets(host: HostFiles, releasePath: string, keyPath: string): Promise<Packets | undefined> {
  const [release, publicKey] = await Promise.all([
    aboutAsync(releasePath, () => host.read(releasePath, MAX_RELEASE_BYTES)),
    aboutAsync(keyPath, () => host.read(keyPath, MAX_KEY_PACKET_BYTES)),
  ]);
  if (release && !publicKey) throw new SealfeedError("missing_file", `${keyPath}: the file is missing`);
  return release && publicKey && { publicKey, release };
}
