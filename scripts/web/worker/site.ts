// The published index, read as `sealfeed search --from` reads it.
import { SealfeedError } from "../../../build/errors.js";
import { INDEX_KIND } from "../../../build/index/choose-root.js";
import { alteredFile } from "../../../build/index/file-faults.js";
import type { FileRef } from "../../../build/index/format.js";
import { API_PATH, INDEX_FOLDER, INDEX_PACKET_PATH, indexPath, PUBLIC_KEY_PATH } from "../../../build/packet/paths.js";
import { verifyPacket } from "../../../build/packet/verify.js";
import type { Progress } from "../../../build/progress.js";
import { refuseForbidden } from "../../../build/release/read/packets.js";
import { Feed } from "../../../build/replies/feed.js";
import { openHostedRelease } from "../../../build/transfer/hosted/open.js";
import { unpackInBrowser } from "../../../build/transfer/hosted/unpack.js";
import { parsePin } from "../../../build/trust/certificate.js";
import type { SignedRelease } from "../../../build/trust/presented.js";
import type { HostAddress } from "../protocol.js";
import { ACCOUNT_API, fetchIfPresent } from "./request.js";

const OPENING_BRACE = 0x7b;

export function openSite({ place, pin }: HostAddress, progress?: Progress): Promise<Feed> {
  const locate = (path: string): string =>
    place === "static" || path === PUBLIC_KEY_PATH ? path : `${ACCOUNT_API}/${path.replace(`${API_PATH}/`, "")}`;
  let indexPacket: Uint8Array | undefined;

  async function read(path: string): Promise<Uint8Array | undefined> {
    const cache = path.startsWith(`${INDEX_FOLDER}/`) ? "default" : "no-cache";
    const bytes = await fetchIfPresent(locate(path), cache, () => refuseForbidden(path));
    if (path === INDEX_PACKET_PATH) indexPacket = bytes;
    return bytes;
  }

  async function unpack(packed: Uint8Array, file: FileRef): Promise<Uint8Array> {
    try {
      return await unpackInBrowser(packed, file);
    } catch {
      // The browser would keep a damaged copy for a day, even after the host was mended.
      const fresh = await fetchIfPresent(locate(indexPath(file.digest)), "reload");
      // A file that is too large was altered too, and must not be taken for an inventory that is.
      return unpackInBrowser(fresh ?? packed, file).catch(() => Promise.reject(alteredFile()));
    }
  }

  let opened: string | undefined;

  /** An expired release passes, to be shown under a warning. A second one does not: a view names the one that it shows. */
  function accept({ digest, key }: SignedRelease): void {
    // The library passes over a bad index packet if the release names an index. The seal must not. A host may send a page for none.
    if (indexPacket?.[0] === OPENING_BRACE) verifyPacket(indexPacket, key.publicKey, INDEX_KIND);
    opened ??= digest;
    if (digest !== opened) throw movedOn();
  }

  const host = { name: "this host", read };
  return Feed.open(() => openHostedRelease({ host, pin: parsePin(pin), unpack, accept, progress }));
}

export function movedOn(): SealfeedError {
  return new SealfeedError("conflict", "the host has moved on to another release");
}
