import { createHash } from "node:crypto";
import { rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import glob from "fast-glob";
import { SealfeedError } from "../../errors.js";
import { compareText } from "../../records/text.js";
import { VERSION } from "../../version.js";
import type { FetchOptions, InputFile } from "../source.js";
import type { SourceFile } from "../store.js";
import type { Hosts } from "./hosts.js";
import { unpackFile } from "./unpack.js";

/** Saves what an address answers as the file `target`. The status is 200, 304 or 404: any other is thrown. */
export type Downloader = (
  url: string,
  target: string,
  options: Pick<FetchOptions, "headers" | "throttleStatuses"> & { retries?: boolean },
) => Promise<{ status: number; headers: Record<string, string | undefined> }>;

export function isUrl(address: string): boolean {
  return /^https?:\/\//i.test(address);
}

/** An address without its password, for messages. */
export function printableUrl(url: string): string {
  return url.replace(/^([a-z]+:\/\/)[^/?#]*@/i, "$1");
}

/** Opens files, folders and URLs for one import. */
export class Inputs {
  /** For the next import's conditional requests. */
  validators: SourceFile["validators"] = {};
  private scratchFiles = 0;

  constructor(
    private readonly options: { download: Downloader; hosts: Hosts; settings: unknown },
    /** For downloads and inner archives. Its owner removes it. */
    private readonly scratchFolder: string,
    private readonly lastValidators: SourceFile["validators"],
    private readonly onUnchanged: () => void,
  ) {}

  async *open(address: string, base: string, options: FetchOptions = {}): AsyncGenerator<InputFile> {
    if (isUrl(address)) return yield* this.openUrl(address, options);
    const path = resolve(base, address);
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found && options.optional) return;
    if (!found) throw new SealfeedError("invalid_input", `${address} does not exist; give a file, a folder or a URL`);
    if (!found.isDirectory()) {
      return yield* unpackFile(path, { name: address, origin: "named", contentType: undefined }, this.scratchPath);
    }
    for (const file of filesBelow(path)) {
      const label = { name: join(address, file), origin: "found", contentType: undefined } as const;
      yield* unpackFile(join(path, file), label, this.scratchPath);
    }
  }

  private async *openUrl(url: string, options: FetchOptions): AsyncGenerator<InputFile> {
    // Other settings, or another version, may make other lines of the same bytes.
    const scope = JSON.stringify([VERSION, this.options.settings]);
    // A digest, because an address may hold a token and source.json is often committed.
    const key = createHash("sha256").update(`${scope} ${url}`).digest("hex").slice(0, 16);
    const known = options.conditional ? this.lastValidators[key] : undefined;
    const headers = { ...options.headers };
    if (known?.etag) headers["if-none-match"] = known.etag;
    if (known?.last_modified) headers["if-modified-since"] = known.last_modified;

    const target = this.scratchPath();
    const result = await this.options.hosts.ask(url, options.pauseMs ?? 0, (retries) =>
      this.options.download(url, target, { ...options, headers, retries }),
    );
    if (result.status === 304 && known) {
      this.validators[key] = known;
      return this.onUnchanged();
    }
    if (result.status === 404 && options.optional) return;
    const name = printableUrl(url);
    if (result.status !== 200) {
      throw new SealfeedError("not_found", `${name} answered ${result.status}; check the address, or try again later`);
    }
    const { etag, "last-modified": last_modified, "content-type": contentType } = result.headers;
    if (options.conditional) this.validators[key] = { etag, last_modified };
    try {
      yield* unpackFile(target, { name, origin: "download", contentType }, this.scratchPath);
    } finally {
      rmSync(target, { force: true });
    }
  }

  private readonly scratchPath = (): string => join(this.scratchFolder, `input-${this.scratchFiles++}`);
}

/** Links to files are followed. Links to folders are not, since they can loop. */
function filesBelow(folder: string): string[] {
  const entries = glob.sync("**", { cwd: folder, onlyFiles: false, followSymbolicLinks: false, objectMode: true });
  const isFile = ({ dirent, path }: glob.Entry): boolean =>
    dirent.isSymbolicLink() ? !!statSync(join(folder, path), { throwIfNoEntry: false })?.isFile() : dirent.isFile();
  return entries
    .filter(isFile)
    .map((entry) => entry.path)
    .sort(compareText);
}
