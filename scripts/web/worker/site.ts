// The published index, read as `sealfeed search --from` reads it.
import { SealfeedError } from "../../../build/errors.js";
import type { FileRef } from "../../../build/index/format.js";
import { API_PATH, INDEX_FOLDER, indexPath, PUBLIC_KEY_PATH } from "../../../build/packet/paths.js";
import type { Progress } from "../../../build/progress.js";
import { refuseForbidden } from "../../../build/release/read/packets.js";
import { Feed } from "../../../build/replies/feed.js";
import { openHostedRelease } from "../../../build/transfer/hosted/open.js";
import { unpackInBrowser } from "../../../build/transfer/hosted/unpack.js";
import { parsePin } from "../../../build/trust/certificate.js";
import type { SignedRelease } from "../../../build/trust/presented.js";
import type { HostAddress } from "../protocol.js";
import { ACCOUNT_API, fetchIfPresent } from "./request.js";

export function openSite({ place, pin }: HostAddress, progress?: Progress): Promise<Feed> {
  const locate = (path: string): string =>
    place === "static" || path === PUBLIC_KEY_PATH ? path : `${ACCOUNT_API}/${path.replace(`${API_PATH}/`, "")}`;
  const read = (path: string) =>
    fetchIfPresent(locate(path), path.startsWith(`${INDEX_FOLDER}/`) ? "default" : "no-cache", () =>
      refuseForbidden(path),
    );

  async function unpack(packed: Uint8Array, file: FileRef): Promise<Uint8Array> {
    try {
      return await unpackInBrowser(packed, file);
    } catch (error) {
      // The browser would keep a damaged copy for a day, even after the host was mended.
      const fresh = await fetchIfPresent(locate(indexPath(file.digest)), "reload");
      if (!fresh) throw error;
      return unpackInBrowser(fresh, file);
    }
  }

  let opened: string | undefined;

  /** An expired release passes, to be shown under a warning. A second one does not: a view names the one that it shows. */
  function accept({ digest }: SignedRelease): void {
    opened ??= digest;
    if (digest !== opened) throw new SealfeedError("conflict", "the host has moved on to another release");
  }

  const host = { name: "this host", read };
  return Feed.open(() => openHostedRelease({ host, pin: parsePin(pin), unpack, accept, progress }));
}
