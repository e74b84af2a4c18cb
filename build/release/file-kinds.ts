import { extname } from "node:path";
import type { Catalogue } from "../catalogue/catalogue.js";
import * as paths from "../disk/paths.js";
import { finish } from "../index/work.js";
import type { Unsigned } from "../packet/frame.js";
import { gangReply, listGangSlugs } from "../replies/gang.js";
import { pageReplies } from "../replies/pages.js";
import type { Access } from "../replies/routes.js";
import { ATOM_TYPE, listAtomSets } from "../replies/subscriptions.js";
import type { Release } from "../trust/release.js";
import { formatAtom } from "./atom/feed.js";

// The kinds of file in public/. Writing, verifying, sweeping, serving and publishing all read this table, so a new kind
// is one row and its maker.

/** The web pages' files, by their path inside public/. */
export type WebFiles = ReadonlyMap<string, Uint8Array>;

/** A reply is signed with the host's key; bytes are written as they are. */
type MadeFile = [path: string, content: Unsigned | Uint8Array];

/** How a kind of file is made, and so how `verify` checks it. */
type Making =
  /** Listed in the release by digest, written before it, and checked against that digest. */
  | { role: "log" }
  /** Under the index's root by digest, and written before the release. `verify` makes the index again and compares. */
  | { role: "index" }
  /** The whole catalogue in one packet, plain and gzipped. A large one is not made for every release. */
  | { role: "snapshot" }
  /** Written at a fixed step of a commit. A mirror's `upstream` packets are too, and no other feed has them. */
  | { role: "commit" | "upstream" }
  /** One for each record, written when the record changes. Too many to list, so they are compared with the log. */
  | { role: "detail"; record: paths.FiledType }
  /** Made anew for each release, in the table's order. `verify` makes them again and compares. */
  | { role: "derived"; make: (catalogue: Catalogue, release: Release) => Iterable<MadeFile> }
  /** Handed to a commit as `WebFiles`. They are not signed, so `verify` only notes a difference. */
  | { role: "web" };

export type FileKind = Making & {
  /** One file, or a folder with its closing slash. */
  path: string;
  /** What may follow a folder's path, if not one plain name. It guards `serve`: no segment may start with a dot. */
  names?: RegExp;
  access: Access;
  /** A permission that will do as well. */
  orAccess?: Access;
  caching: keyof typeof CACHE_CONTROL;
  /** Gives the content type. Default: JSON. */
  type?: (path: string) => string;
};

/** For a static host. */
export const CACHE_CONTROL = {
  /** Named by digest. A day rather than a year: that is how long a cache can go on giving out a withdrawn name. */
  immutable: "public, max-age=86400, immutable",
  /** Files that must agree with each other, so that no cache may hold one back. */
  never: "no-cache",
  brief: "public, max-age=60",
};

export const JSON_TYPE = "application/json";

const WEB_TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".json": JSON_TYPE,
  ".svg": "image/svg+xml",
  ".png": "image/png",
  ".ico": "image/x-icon",
  ".woff2": "font/woff2",
};

const PLAIN_NAME = /^(?:\w[\w.:-]*)?$/;
const KEY_AND_DIGEST = /^[0-9a-f]{16}\/[0-9a-f]{64}(?:\.gz)?$/;
const LOG = { role: "log", names: KEY_AND_DIGEST, caching: "immutable" } as const;
const SNAPSHOT = { role: "snapshot", access: "Tam kopya", caching: "brief" } as const;
const DETAIL = { role: "detail", access: "Detay", caching: "brief" } as const;
const WEB = { role: "web", access: "open", caching: "brief", type: findWebType } as const;

export const FILE_KINDS = {
  chunk: { ...LOG, path: `${paths.CHUNKS_FOLDER}/`, access: "Değişiklikler", orAccess: "Tam kopya" },
  /** Only in a release of format 1. The next build or sync sweeps them. */
  formerSnapshot: { ...LOG, path: "snapshots/", access: "Tam kopya" },
  indexFile: {
    role: "index",
    path: `${paths.INDEX_FOLDER}/`,
    names: /^[0-9a-f]{64}$/,
    access: "Tam kopya",
    caching: "immutable",
    type: () => "application/octet-stream",
  },
  publicKey: { role: "commit", path: paths.PUBLIC_KEY_PATH, access: "open", caching: "never" },
  upstreamKey: { role: "upstream", path: paths.UPSTREAM_PUBLIC_KEY_PATH, access: "open", caching: "never" },
  upstreamRelease: { role: "upstream", path: paths.UPSTREAM_RELEASE_PATH, access: "any", caching: "never" },
  index: { role: "commit", path: paths.INDEX_PACKET_PATH, access: "any", caching: "never" },
  release: { role: "commit", path: paths.RELEASE_PATH, access: "any", caching: "never" },
  cve: { ...DETAIL, path: `${paths.DETAIL_FOLDERS.cve}/`, record: "cve" },
  advisory: { ...DETAIL, path: `${paths.DETAIL_FOLDERS.advisory}/`, record: "advisory" },
  snapshot: { ...SNAPSHOT, path: paths.SNAPSHOT_PATH },
  packedSnapshot: { ...SNAPSHOT, path: paths.packedPath(paths.SNAPSHOT_PATH) },
  gang: { role: "derived", path: `${paths.DETAIL_FOLDERS.gang}/`, access: "Akış", caching: "brief", make: makeGangs },
  page: {
    role: "derived",
    path: `${paths.PAGES_FOLDER}/`,
    names: /^[a-z0-9-]+\/[1-9]\d*$/,
    access: "Akış",
    caching: "brief",
    make: makePages,
  },
  atom: {
    role: "derived",
    path: `${paths.PAGES_FOLDER}/`,
    names: /^[a-z0-9-]+\/atom\.xml$/,
    access: "Akış",
    caching: "brief",
    type: () => `${ATOM_TYPE}; charset=utf-8`,
    make: makeAtomFeeds,
  },
  asset: { ...WEB, path: `${paths.WEB_FOLDER}/`, names: /^\w[\w.-]{0,127}(?:\/\w[\w.-]{0,127}){0,7}$/ },
  homePage: { ...WEB, path: paths.WEB_INDEX_PATH },
  checkpoint: { role: "commit", path: paths.CHECKPOINT_PATH, access: "any", caching: "never" },
} satisfies Record<string, FileKind>;

/** The kinds with these roles, in the table's order. */
export function listKinds<Role extends FileKind["role"]>(...roles: Role[]): (FileKind & { role: Role })[] {
  return Object.values<FileKind>(FILE_KINDS).filter((kind): kind is FileKind & { role: Role } =>
    roles.some((role) => role === kind.role),
  );
}

/** Whether a path is this kind's file, or lies in its folder under whatever name. */
export function covers(kind: Pick<FileKind, "path">, path: string): boolean {
  return kind.path.endsWith("/") ? path.startsWith(kind.path) : path === kind.path;
}

/** The kind of a path inside public/. A name that its folder does not allow, such as a temporary file's, has none. */
export function findKind(path: string): FileKind | undefined {
  return Object.values<FileKind>(FILE_KINDS).find(
    (kind) => covers(kind, path) && (kind.names ?? PLAIN_NAME).test(path.slice(kind.path.length)),
  );
}

/** Every derived file of a release. */
export function* deriveFiles(catalogue: Catalogue, release: Release): Generator<MadeFile> {
  for (const { make } of listKinds("derived")) yield* make(catalogue, release);
}

function* makeGangs(catalogue: Catalogue): Generator<MadeFile> {
  for (const slug of listGangSlugs(catalogue))
    yield [paths.detailPath("gang", slug), finish(gangReply(catalogue, slug))];
}

function* makePages(catalogue: Catalogue, release: Release): Generator<MadeFile> {
  for (const { name, page, reply } of pageReplies(catalogue, release.pages)) yield [paths.pagePath(name, page), reply];
}

function* makeAtomFeeds(catalogue: Catalogue, release: Release): Generator<MadeFile> {
  for (const set of listAtomSets(release))
    yield [paths.atomPath(set.name), finish(formatAtom(catalogue, release, set))];
}

function findWebType(path: string): string {
  return WEB_TYPES[extname(path)] ?? "application/octet-stream";
}
