import { basename, dirname, join } from "node:path";
import glob from "fast-glob";
import { zipSync } from "fflate";
import { replaceFile } from "../../build/disk/files.js";
import { unpackFile } from "../../build/sources/input/unpack.js";
import { sealfeed, takeMedian, Watched } from "./processes.js";
import { type Result, timed } from "./results.js";

// `match` beside osv-scanner, both offline, on the same OSV records and real lock files.

const LOCK_FILES = "{package-lock.json,pnpm-lock.yaml,yarn.lock,requirements.txt,poetry.lock,uv.lock,go.mod}";
const OFFLINE = ["scan", "source", "--offline", "--no-resolve", "--all-vulns"];
const FOUND_SOME = 1;

/** osv-scanner reads each ecosystem from a zip of its own. */
async function writeDatabase(archives: readonly string[], folder: string): Promise<void> {
  for (const archive of archives) {
    const records: Record<string, Uint8Array> = {};
    const label = { name: archive, origin: "named", contentType: undefined } as const;
    for await (const file of unpackFile(archive, label, () => join(folder, "scratch"))) {
      records[file.baseName] = await file.bytes();
    }
    replaceFile(join(folder, "osv-scanner", basename(archive, ".tar.gz"), "all.zip"), zipSync(records));
  }
}

export async function measureScanner(program: string, data: string, scratch: string): Promise<Result[]> {
  const [feed, database] = [join(scratch, "osv-feed"), join(scratch, "osv-database")];
  const archives = glob.sync("osv/*.tar.gz", { cwd: data, absolute: true });
  await writeDatabase(archives, database);
  for (const command of [["init"], ["import", "osv", ...archives], ["build"]]) await sealfeed(feed, ...command);

  const compare = async (name: string, files: string[], most?: { ratio: number }): Promise<Result> => {
    const args = [...OFFLINE, ...files.flatMap((file) => ["--lockfile", file])];
    const env = { OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY: database };
    const theirs = await takeMedian(() => new Watched(program, args, { env }).finish(FOUND_SOME));
    return timed(name, await takeMedian(() => sealfeed(feed, "match", ...files)), ["osv-scanner", theirs], most);
  };
  const files = glob.sync(`inventories/lock/*/${LOCK_FILES}`, { cwd: data, absolute: true }).sort();
  const inFolder = (name: string): string[] => files.filter((file) => basename(dirname(file)) === name);
  return [
    await compare("`match`, a poetry.lock of 90 packages", inFolder("poetry-2"), { ratio: 1 }),
    await compare("`match`, a package-lock.json of 878", inFolder("npm-v3"), { ratio: 0.5 }),
    await compare(`\`match\`, ${files.length} lock files in one run`, files, { ratio: 0.12 }),
  ];
}
