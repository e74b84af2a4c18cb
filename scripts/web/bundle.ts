// Makes the web pages in dist/web/, from where `build` and `sync` copy them. `npm run compile` runs this after tsc.
// Code that they import must write `import * as z from "zod"`: with `import { z }`, esbuild keeps all of zod's languages.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build, buildSync } from "esbuild";
import glob from "fast-glob";
import { PACKAGE_ROOT } from "../../build/disk/package-root.js";
import { WEB_FOLDER, WEB_INDEX_PATH } from "../../build/disk/paths.js";
import { WEB_BUNDLE } from "../../build/feed/web-files.js";
import { sortedSet } from "../../build/records/text.js";
import { renderIndex } from "./document.js";

const ASSETS = {
  script: `${WEB_FOLDER}/app.js`,
  style: `${WEB_FOLDER}/style.css`,
  licences: `${WEB_FOLDER}/licences.txt`,
};

/** The licence of each library that the bundle imports. */
function gatherLicences(inputs: string[]): string {
  const folders = inputs.flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  const texts = sortedSet(folders).map((folder) => {
    const name = folder.replace(/.*node_modules\//, "");
    return `${name}\n\n${readLicence(join(PACKAGE_ROOT, folder))}`;
  });
  return ["These pages are part of sealfeed (MIT licence), and carry the libraries below.", ...texts].join("\n\n\n");
}

/** A few packages ship no licence file, and only name their licence. */
function readLicence(folder: string): string {
  const [file] = glob.sync("licen[cs]e*", { cwd: folder, absolute: true, caseSensitiveMatch: false }).sort();
  if (file !== undefined) return readFileSync(file, "utf8");
  const { license, repository } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  if (!license) throw new Error(`${folder} names no licence, so the web pages cannot carry it`);
  return `${license}. Its text and copyright notice are in ${repository.url ?? repository}`;
}

function bundleStyle(name: string, path: string): void {
  const entryPoints = [join(PACKAGE_ROOT, "scripts/web/styles", name)];
  buildSync({ entryPoints, outfile: join(WEB_BUNDLE, path), bundle: true, minify: true });
}

/** Each script is bundled by itself, so that it carries only what it uses of a library that they share. */
async function bundleScript(name: string, entry: string): Promise<string[]> {
  const { metafile } = await build({
    absWorkingDir: PACKAGE_ROOT,
    entryPoints: { [name]: `scripts/web/${entry}` },
    outdir: join(WEB_BUNDLE, WEB_FOLDER),
    chunkNames: `${name}-[hash]`,
    bundle: true,
    splitting: true,
    format: "esm",
    target: "es2023",
    // A chunk's name hashes its modules' paths, and comments would name them. These two keep the bytes the same in any folder.
    preserveSymlinks: true,
    minify: true,
    metafile: true,
  });
  return Object.keys(metafile.inputs);
}

rmSync(WEB_BUNDLE, { recursive: true, force: true });
const inputs = await Promise.all([
  bundleScript("app", "app/main.tsx"),
  bundleScript("reading", "worker/reading.ts"),
  bundleScript("matching", "worker/matching.ts"),
]);
bundleStyle("pages.css", ASSETS.style);
// Not copied into public/: the account center serves it itself.
bundleStyle("account.css", "account.css");
writeFileSync(join(WEB_BUNDLE, ASSETS.licences), gatherLicences(inputs.flat()));
writeFileSync(join(WEB_BUNDLE, WEB_INDEX_PATH), renderIndex(ASSETS));
