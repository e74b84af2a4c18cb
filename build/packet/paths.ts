// Paths inside public/. They use forward slashes, because they are URL paths and object keys too.
// release/file-kinds.ts says how each is made, checked, served and cached.

export const API_PATH = "api/v1/intel";
export const RELEASE_PATH = `${API_PATH}/release`;
export const PUBLIC_KEY_PATH = `${API_PATH}/public-key`;
export const SNAPSHOT_PATH = `${API_PATH}/snapshot`;
export const INDEX_PACKET_PATH = `${API_PATH}/index`;
export const UPSTREAM_FOLDER = "upstream";
export const UPSTREAM_RELEASE_PATH = `${UPSTREAM_FOLDER}/release`;
export const UPSTREAM_PUBLIC_KEY_PATH = `${UPSTREAM_FOLDER}/public-key`;
/** Names the release and key that the views have reached. Written last. */
export const CHECKPOINT_PATH = "views";

/** The record types that have a detail file, and its folder. */
export const DETAIL_FOLDERS = {
  cve: `${API_PATH}/cves`,
  advisory: `${API_PATH}/advisories`,
  gang: `${API_PATH}/gangs`,
};
export type DetailType = keyof typeof DETAIL_FOLDERS;
/** Those whose file is the record alone. */
export type FiledType = Exclude<DetailType, "gang">;

export const CHUNKS_FOLDER = "chunks";
export const INDEX_FOLDER = "index";
export const PAGES_FOLDER = "pages";
/** The web pages are `index.html` and this folder. */
export const WEB_FOLDER = "assets";
export const WEB_INDEX_PATH = "index.html";

export function detailPath(type: DetailType, id: string): string {
  return `${DETAIL_FOLDERS[type]}/${id}`;
}

export function chunkPath(keyId: string, digest: string): string {
  return `${CHUNKS_FOLDER}/${keyId}/${digest}`;
}

/** The gzipped form of a chunk or the snapshot. */
export function packedPath(path: string): string {
  return `${path}.gz`;
}

export function pagePath(name: string, page: number): string {
  return `${PAGES_FOLDER}/${name}/${page}`;
}

export function atomPath(name: string): string {
  return `${PAGES_FOLDER}/${name}/atom.xml`;
}

export function indexPath(digest: string): string {
  return `${INDEX_FOLDER}/${digest}`;
}
