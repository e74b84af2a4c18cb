import { INDEX_FOLDER, INDEX_PACKET_PATH, WEB_INDEX_PATH } from "../../../build/disk/paths.js";
import { FILE_KINDS, type FileKind, findKind } from "../../../build/release/file-kinds.js";
import type { Context, Resource } from "../context.js";
import { notFound } from "../http/errors.js";
import type { Exchange } from "../http/exchange.js";
import { sendAtom, sendPage } from "./intel.js";
import { sendSnapshot } from "./snapshot.js";

const MADE_BY_SERVER = new Map<FileKind, typeof sendPage>([
  [FILE_KINDS.page, sendPage],
  [FILE_KINDS.atom, sendAtom],
]);

/** A file of public/ that no API route answers for. Only a path that `findKind` knows reaches the disk. */
export function findPublicFile(requested: string): Resource | undefined {
  const path = requested || WEB_INDEX_PATH;
  const kind = findKind(path);
  if (!kind) return undefined;
  const route = path === WEB_INDEX_PATH ? "/" : `/${kind.path.replace(/\/$/, "/*")}`;
  const send = MADE_BY_SERVER.get(kind) ?? (kind.role === "snapshot" ? sendSnapshot : sendFile);
  const isUnmetered = kind.role === "index";
  return {
    route,
    access: kind.access,
    orAccess: kind.orAccess,
    isUnmetered,
    takesPassword: kind === FILE_KINDS.atom,
    answer: (context, exchange) => send(context, exchange, path, kind),
  };
}

/** The files that the web pages read below /account/intel/, where `index` is the packet and `index/` its files. */
export function findForPages(requested: string): Resource | undefined {
  const path = requested === INDEX_FOLDER ? INDEX_PACKET_PATH : requested;
  const kinds: (FileKind | undefined)[] = [FILE_KINDS.page, FILE_KINDS.index, FILE_KINDS.indexFile];
  return kinds.includes(findKind(path)) ? findPublicFile(path) : undefined;
}

async function sendFile(context: Context, exchange: Exchange, path: string, kind: FileKind): Promise<void> {
  // The pages carry their own policy, for static hosts. This part of one works only as a header.
  if (kind.role === "web") exchange.response.setHeader("Content-Security-Policy", "frame-ancestors 'none'");
  if (await context.download(exchange, path, kind)) return;
  // A build may have swept it. A mirror will then ask for the release again, and must get the new one.
  if (kind.caching === "immutable") await context.releases.catchUp();
  throw notFound();
}
