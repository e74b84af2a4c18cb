import type { InventoryItem } from "./item.js";
import { readGemfileLock } from "./locks/bundler.js";
import { readCargoLock } from "./locks/cargo.js";
import { readComposerLock } from "./locks/composer.js";
import { readGoMod } from "./locks/go.js";
import { readGradleLock } from "./locks/gradle.js";
import { readBunLock, readNpmLock } from "./locks/npm.js";
import { readNuGetLock } from "./locks/nuget.js";
import { readPipList, readRequirements } from "./locks/pip.js";
import { readPipfileLock, readPylock, readPythonLock, readUvLock } from "./locks/python.js";
import { findByFileName, listLines, type TextFile } from "./reader.js";
import { DPKG_LINE, RPM_LINE, readApkDatabase, readDpkgList, readDpkgStatus, readRpmList } from "./system-packages.js";
import { readWingetList, WINGET_HEADER } from "./winget.js";

// Every format of text but CSV, which is what remains.

interface Format {
  name: string;
  /** The names of its files, by which a folder is searched. */
  files?: RegExp;
  /** Whether a file is of this format, whatever it is called. */
  fits?(file: TextFile): boolean;
}

export type Reader = (file: TextFile) => InventoryItem[];
/** A name in `SLOW_READERS`. */
export type SlowReader = "csv" | "cyclonedx" | "pnpm" | "spdx" | "yarn";

export interface ReadableFormat extends Format {
  read: Reader | SlowReader;
}

export interface ConvertibleFormat extends Format {
  /** For messages, where `name` is a code that a manifest's `locks` refer to. */
  title?: string;
  /** The command that makes something readable of it. See `formatCommand`. */
  convert: string;
  /** It is no lock file, so no other SBOM stands for it. */
  isSbom?: true;
}

const HEAD_CHARACTERS = 64_000;
const SAMPLE_LINES = 50;

const heads = new WeakMap<TextFile, string>();

/** The first lines that hold anything. */
function readHead(file: TextFile): string {
  const head =
    heads.get(file) ??
    listLines({ ...file, text: file.text.slice(0, HEAD_CHARACTERS) })
      .map(({ text }) => text)
      .join("\n");
  heads.set(file, head);
  return head;
}

const hasKeys =
  (...keys: string[]) =>
  ({ json }: TextFile) =>
    typeof json === "object" && json !== null && keys.every((key) => key in json);

const hasText =
  (...patterns: RegExp[]) =>
  (file: TextFile) =>
    file.json === undefined && patterns.every((pattern) => pattern.test(readHead(file)));

/** Whether most of a file's first lines fit, leaving out comments and options. */
const hasLines = (pattern: RegExp) => (file: TextFile) => {
  const sample = readHead(file)
    .split("\n")
    .filter((line) => /^\s*[^\s#-]/.test(line))
    .slice(0, SAMPLE_LINES);
  return sample.filter((line) => pattern.test(line)).length > sample.length / 2;
};

const isTomlLock = (mark: RegExp) => (file: TextFile) => hasText(/^\[\[package\]\]/m)(file) && mark.test(file.text);

/** A sheet of products and versions may differ from the output of `dpkg-query -W` only by this. */
const TABBED_HEADER = /^[^\d\t\n]+\t[^\d\s][^\d\n]*$/m;

const SCAN = "syft scan dir:FOLDER -o cyclonedx-json > FOLDER/bom.json";
const CONVERT = "syft convert FILE -o cyclonedx-json > STEM.cdx.json";
const CDXGEN = "cdxgen -o FOLDER/bom.json FOLDER";

/** The first that fits counts. */
export const FORMATS: (ReadableFormat | ConvertibleFormat)[] = [
  {
    name: "cyclonedx",
    files: /(?:\.cdx|\.cyclonedx|(?:^|[._-])s?bom(?:[._-].*)?)\.json$/i,
    fits: hasKeys("bomFormat"),
    read: "cyclonedx",
  },
  { name: "spdx", files: /\.spdx\.json$/i, fits: hasKeys("spdxVersion"), read: "spdx" },
  { name: "bun", files: /^bun\.lock$/, fits: hasKeys("lockfileVersion", "workspaces"), read: readBunLock },
  {
    name: "bun.lockb",
    files: /^bun\.lockb$/,
    convert: "cd FOLDER && bun install --save-text-lockfile --frozen-lockfile --lockfile-only && rm bun.lockb",
  },
  { name: "deno.lock", files: /^deno\.lock$/, convert: CDXGEN },
  {
    name: "npm",
    files: /^(?:package-lock|npm-shrinkwrap)\.json$/,
    fits: hasKeys("lockfileVersion"),
    read: readNpmLock,
  },
  { name: "composer", files: /^composer\.lock$/, fits: hasKeys("packages", "packages-dev"), read: readComposerLock },
  { name: "pnpm", files: /^pnpm-lock\.yaml$/, fits: hasText(/^lockfileVersion:/m), read: "pnpm" },
  {
    name: "yarn",
    files: /^yarn\.lock$/,
    fits: hasText(/^(?:# yarn lockfile v1|__metadata:| {2}resolved ")/m),
    read: "yarn",
  },
  { name: "poetry", files: /^poetry\.lock$/, fits: isTomlLock(/^python-versions =/m), read: readPythonLock },
  { name: "uv", files: /^uv\.lock$/, fits: isTomlLock(/^source = \{/m), read: readUvLock },
  { name: "pdm", files: /^pdm\.lock$/, fits: isTomlLock(/^lock_version =/m), read: readPythonLock },
  {
    name: "pylock",
    files: /^pylock(?:\.[^.]+)?\.toml$/,
    fits: hasText(/^lock-version *=/m, /^created-by *=/m),
    read: readPylock,
  },
  { name: "pipenv", files: /^Pipfile\.lock$/, fits: hasKeys("_meta", "default"), read: readPipfileLock },
  {
    name: "nuget",
    files: /^packages(?:\..+)?\.lock\.json$/,
    fits: (file) => hasKeys("dependencies")(file) && file.text.includes('"contentHash"'),
    read: readNuGetLock,
  },
  // These lock a build's plugins, so they do not account for its project.
  { name: "gradle-plugins", files: /^(?:buildscript|settings)-.*\.lockfile$/, read: readGradleLock },
  { name: "gradle", files: /.\.lockfile$/, fits: hasLines(/^[\w.-]+:[\w.-]+:[^\s=]+=|^empty=/), read: readGradleLock },
  { name: "cargo", files: /^Cargo\.lock$/, fits: isTomlLock(/^source = "|@generated by Cargo/m), read: readCargoLock },
  {
    name: "go",
    files: /^go\.mod$/,
    fits: hasText(/^module\s+\S+\s*(?:\/\/.*)?$/m, /^(?:go|require)\b/m),
    read: readGoMod,
  },
  {
    name: "bundler",
    files: /^(?:Gemfile\.lock|gems\.locked)$/,
    fits: hasText(/^(?:GEM|GIT|PATH) *$/m, /^ +specs:/m),
    read: readGemfileLock,
  },
  { name: "dpkg-status", fits: hasText(/^Package: \S+\s*$/m, /^(?:Version|Status): /m), read: readDpkgStatus },
  { name: "apk", fits: hasText(/^P:\S+\s*$/m, /^V:\d/m), read: readApkDatabase },
  {
    name: "requirements",
    files:
      /^(?:[^/]*[._-])?requirements(?:[._-][^/]*)?\.(?:txt|pip|lock)$|^requirements\/(?!readme|license).*\.(?:txt|pip)$/i,
    fits: hasLines(/^\s*[\w.-]+(?:\[.*\])? *[=~<>]=/),
    read: readRequirements,
  },
  { name: "winget", fits: hasText(WINGET_HEADER), read: readWingetList },
  { name: "pip-list", fits: hasText(/^Package +Version\b.*\n-+ +-/m), read: readPipList },
  { name: "the output of conda list", fits: hasText(/^# packages in environment at /m), convert: "pip list" },
  { name: "go.sum", fits: hasLines(/ h1:\S+$/), convert: "sealfeed match FOLDER/go.mod" },
  {
    name: "dpkg-query",
    fits: (file) => hasLines(DPKG_LINE)(file) && !hasText(TABBED_HEADER)(file),
    read: readDpkgList,
  },
  { name: "apk's own list", fits: hasLines(/^\S+-\d\S*-r\d+(?: |$)/), convert: "cp /lib/apk/db/installed ." },
  { name: "rpm", fits: hasLines(RPM_LINE), read: readRpmList },
  {
    name: "the output of dpkg -l or apt list",
    fits: hasText(/^(?:Desired=Unknown|ii +\S+ +\d|\S+\/\S+ \d\S* \S+ \[installed)/m),
    convert: "cp /var/lib/dpkg/status .",
  },
  {
    name: "CycloneDX XML",
    files: /(?:\.cdx|(?:^|[._-])s?bom)\.xml$/i,
    fits: hasText(/^\s*</, /cyclonedx\.org\/schema\/bom/),
    convert: CONVERT,
    isSbom: true,
  },
  { name: "SPDX tag-value", files: /\.spdx$/i, fits: hasText(/^SPDXVersion: *SPDX/m), convert: CONVERT, isSbom: true },
  {
    name: "SPDX in YAML or XML",
    files: /\.spdx\.(?:ya?ml|xml|rdf)$/i,
    fits: hasText(/^spdxVersion: |<spdxVersion>|spdx\.org\/rdf\/terms/m),
    convert: "pyspdxtools -i FILE -o STEM.spdx.json",
    isSbom: true,
  },
  // No common tool converts it, so it is made again.
  {
    name: "SPDX 3",
    files: /\.spdx3\.json$/i,
    fits: hasKeys("@graph"),
    convert: "syft scan dir:FOLDER -o cyclonedx-json > STEM.cdx.json",
    isSbom: true,
  },
  {
    name: "syft's own JSON",
    files: /\.syft\.json$/i,
    fits: hasKeys("artifacts", "descriptor"),
    convert: CONVERT,
    isSbom: true,
  },
  {
    name: "trivy's own JSON",
    fits: hasKeys("SchemaVersion", "ArtifactName"),
    convert: "trivy convert --format cyclonedx --output bom.json FILE",
  },
  {
    name: "a lock file of a less common tool",
    files: /^(?:(?:paket|pixi|renv|Gopkg|glide|shard)\.lock|conda-lock\.ya?ml|Cartfile\.resolved|Manifest\.toml)$/,
    convert: CDXGEN,
  },
  {
    name: "other-lock",
    title: "a lock file of another tool",
    files: /^(?:(?:mix|pubspec|Podfile|conan|rebar|stack\.yaml)\.lock|Package\.resolved|cabal\.project\.freeze)$/,
    convert: SCAN,
  },
];

/** The format for which a search of a folder takes a file. */
export const findByName = (path: string) => findByFileName(FORMATS, path.replace(/\.gz$/, ""));

/** By what it holds; or else by its name, so that an empty or damaged file gets its own format's message. */
export function findFormat(file: TextFile): ReadableFormat | ConvertibleFormat | undefined {
  const named = findByName(file.name);
  if (named && (named.fits?.(file) ?? true)) return named;
  return FORMATS.find(({ fits }) => fits?.(file)) ?? named;
}
