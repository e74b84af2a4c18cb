import { parse as parseToml } from "smol-toml";
import { isMapping } from "../../formats/shapes.js";
import { decodeHead } from "../../formats/text.js";
import { findByFileName, parseAs, type TextFile } from "./reader.js";

// The files in which a project declares its dependencies, without saying which versions it has.

export interface Manifest {
  files: RegExp;
  /** The formats of the lock files that may cover it. */
  locks: string[];
  /** Makes its lock file or SBOM, when run in its folder. */
  command: string;
  /** Whether it declares a dependency that is not local. */
  declares(file: TextFile): boolean;
  /** The packages that a requirements file beside it must list to stand for its lock file. */
  listRequired?(file: TextFile): string[];
}

const toTable = (value: unknown): Record<string, unknown> => (isMapping(value) ? value : {});
const toStrings = (value: unknown): string[] =>
  Array.isArray(value) ? value.filter((one) => typeof one === "string") : [];

/** The value at a path of keys, where `*` stands for every key. */
function pick(value: unknown, path: string): unknown[] {
  const step = (values: unknown[], key: string) =>
    values.flatMap((parent) => (key === "*" ? Object.values(toTable(parent)) : [toTable(parent)[key]]));
  return path.split(".").reduce(step, [value]);
}

export const listEntries = (value: unknown, ...paths: string[]): [string, unknown][] =>
  paths.flatMap((path) => pick(value, path)).flatMap((found) => Object.entries(toTable(found)));
export const listStrings = (value: unknown, ...paths: string[]): string[] =>
  paths.flatMap((path) => pick(value, path)).flatMap((found) => toStrings(found));

export const readJson = (file: TextFile): unknown => parseAs("JSON", file, () => JSON.parse(file.text));
export const readToml = (file: TextFile): unknown => parseAs("TOML", file, () => parseToml(file.text));
const hasPath = (source: unknown): boolean => "path" in toTable(source);

/** Comments are left out, since the templates of many tools have a dependency in one. */
const has =
  (pattern: RegExp) =>
  ({ text }: TextFile): boolean =>
    pattern.test(text.replace(/<!--.*?(?:-->|$)/gs, "").replace(/^[ \t]*(?:#|\/\/).*/gm, ""));

function declaresNpm(file: TextFile): boolean {
  const kinds = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
  return listEntries(readJson(file), ...kinds).some(([, range]) => !/^(?:workspace|link):/.test(String(range)));
}

export function listCrates(file: TextFile): [string, unknown][] {
  const kinds = ["dependencies", "dev-dependencies", "build-dependencies"];
  const paths = kinds.flatMap((kind) => [kind, `target.*.${kind}`]);
  return listEntries(readToml(file), ...paths);
}

const declaresCargo = (file: TextFile): boolean => listCrates(file).some(([, source]) => !hasPath(source));

export const readCrateName = (file: TextFile): unknown => pick(readToml(file), "package.name")[0];
export const listWorkspaces = (file: TextFile): string[] =>
  listStrings(readJson(file), "workspaces", "workspaces.packages");

/** PHP and its extensions have no slash. */
const declaresComposer = (file: TextFile): boolean =>
  listEntries(readJson(file), "require", "require-dev").some(([name]) => name.includes("/"));

const MAX_FOLDERS_UP = 8;

/** A project also has the packages that are named in the shared files above it. */
function declaresNuGet(file: TextFile): boolean {
  const shared = Array.from({ length: MAX_FOLDERS_UP }, (_, depth) => "../".repeat(depth))
    .flatMap((up) => ["Build", "Packages"].map((kind) => `${up}Directory.${kind}.props`))
    .flatMap((path) => file.options.readBeside?.(file.name, path) ?? [])
    .map(({ bytes }) => ({ ...file, text: decodeHead(bytes) }));
  return [file, ...shared].some(has(/<(?:Global)?PackageReference\s[^<>]*\bInclude\b/i));
}

const listNames = (requirements: string[]): string[] => requirements.flatMap((text) => /^\w[\w.-]*/.exec(text) ?? []);

/** What a project needs to run; or, if nothing, what its extras and its development need. */
function listPyproject(file: TextFile): string[] {
  const project = readToml(file);
  const list = (lists: string[], tables: string[]): string[] => [
    ...listNames(listStrings(project, ...lists)),
    ...listEntries(project, ...tables).flatMap(([name, source]) => (name === "python" || hasPath(source) ? [] : name)),
  ];
  const main = list(["project.dependencies"], ["tool.poetry.dependencies"]);
  if (main.length > 0) return main;
  return list(
    [
      "project.optional-dependencies.*",
      "dependency-groups.*",
      "tool.uv.dev-dependencies",
      "tool.pdm.dev-dependencies.*",
    ],
    ["tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies"],
  );
}

const declaresPyproject = (file: TextFile): boolean =>
  listPyproject(file).length > 0 || listStrings(readToml(file), "project.dynamic").includes("dependencies");
const listPipfile = (file: TextFile): string[] =>
  listEntries(readToml(file), "packages", "dev-packages").map(([name]) => name);
const listRequirements = ({ text }: TextFile): string[] => listNames(text.split("\n").map((line) => line.trim()));

const PYTHON_LOCKS = ["uv", "poetry", "pdm", "pylock", "pipenv"];
const OTHER_LOCK = ["other-lock"];
const SCAN = "syft scan dir:. -o cyclonedx-json > bom.json";
const CDXGEN = "cdxgen -o bom.json";

/** For a tool whose lock files are not read, so that only an SBOM covers its projects. */
const needsSbom = (files: RegExp, dependency: RegExp, command: string): Manifest => ({
  files,
  locks: [],
  command,
  declares: has(dependency),
});

const MANIFESTS: Manifest[] = [
  {
    files: /^package\.json$/,
    locks: ["npm", "pnpm", "yarn", "bun", "bun.lockb", "deno.lock"],
    command: "npm install --package-lock-only",
    declares: declaresNpm,
  },
  {
    files: /^pyproject\.toml$/,
    locks: PYTHON_LOCKS,
    command: "uv lock",
    declares: declaresPyproject,
    listRequired: listPyproject,
  },
  {
    files: /^setup\.(?:py|cfg)$/,
    locks: PYTHON_LOCKS,
    command: "uv pip compile FILE -o requirements.txt",
    declares: has(/(?:install_requires|extras_require)\b(?!["']?\s*[=:]\s*(?:\[\s*\]|\{\s*\}))/),
    listRequired: () => [],
  },
  {
    files: /^Pipfile$/,
    locks: ["pipenv"],
    command: "pipenv lock",
    declares: (file) => listPipfile(file).length > 0,
    listRequired: listPipfile,
  },
  {
    files: /(?:^|[._-])requirements(?:[._-].*)?\.in$|^requirements\/.*\.in$/,
    locks: [],
    command: "uv pip compile FILE -o STEM.txt",
    declares: has(/^[ \t]*\w/m),
    listRequired: listRequirements,
  },
  { files: /^Cargo\.toml$/, locks: ["cargo"], command: "cargo generate-lockfile", declares: declaresCargo },
  {
    files: /^composer\.json$/,
    locks: ["composer"],
    command: "composer update --no-install",
    declares: declaresComposer,
  },
  { files: /^(?:Gemfile|gems\.rb)$/, locks: ["bundler"], command: "bundle lock", declares: has(/^[ \t]*gem\b/m) },
  { files: /\.gemspec$/, locks: ["bundler"], command: "bundle lock", declares: has(/\.add_\w*dependency\b/) },
  {
    files: /^build\.gradle(?:\.kts)?$/,
    locks: ["gradle"],
    command: CDXGEN,
    declares: has(/\bdependencies\s*(?:\{\s*[^\s}]|\.)/),
  },
  {
    files: /\.(?:cs|fs|vb)proj$/i,
    locks: ["nuget"],
    command: "dotnet restore --use-lock-file",
    declares: declaresNuGet,
  },
  { files: /^deno\.jsonc?$/, locks: ["deno.lock"], command: CDXGEN, declares: has(/"(?:npm|jsr):/) },
  { files: /^mix\.exs$/, locks: OTHER_LOCK, command: `mix deps.get && ${SCAN}`, declares: has(/\{\s*:\w+,\s*["g]/) },
  {
    files: /^rebar\.config$/,
    locks: OTHER_LOCK,
    command: `rebar3 get-deps && ${SCAN}`,
    declares: has(/\{deps,\s*\[\s*[^\s\]]/),
  },
  {
    files: /^pubspec\.yaml$/,
    locks: OTHER_LOCK,
    command: `dart pub get && ${SCAN}`,
    declares: has(/^\w*dependencies:\s*\n +\w/m),
  },
  {
    files: /^Package\.swift$/,
    locks: OTHER_LOCK,
    command: `swift package resolve && ${SCAN}`,
    declares: has(/\b(?:url|id):\s*"/),
  },
  { files: /^Podfile$/, locks: OTHER_LOCK, command: `pod install && ${SCAN}`, declares: has(/^[ \t]*pod\b/m) },
  {
    files: /^conanfile\.(?:txt|py)$/,
    locks: OTHER_LOCK,
    command: `conan lock create . && ${SCAN}`,
    declares: has(/requires/),
  },
  { files: /\.cabal$/, locks: OTHER_LOCK, command: `cabal freeze && ${SCAN}`, declares: has(/build-depends:/i) },
  needsSbom(/^pom\.xml$/, /<dependency>/, "mvn org.cyclonedx:cyclonedx-maven-plugin:makeAggregateBom"),
  needsSbom(/^(?:packages\.config|paket\.dependencies)$/, /<package\s|^[ \t]*nuget\s/m, CDXGEN),
  needsSbom(/^build\.sbt$/, /libraryDependencies/, CDXGEN),
  needsSbom(/^(?:project\.clj|deps\.edn)$/, /:(?:dependencies|deps)\b/, CDXGEN),
  needsSbom(/^(?:MODULE\.bazel|ivy\.xml)$/, /bazel_dep|maven\.|<dependency\s/, CDXGEN),
  needsSbom(/^(?:bower|vcpkg)\.json$/, /ependencies"\s*:\s*[[{]\s*["{]/, CDXGEN),
  needsSbom(
    /^(?:(?:environment|conda)(?:[._-].*)?\.ya?ml|pixi\.toml)$/,
    /^dependencies:\s*[-[]\s*["'\w]|dependencies\]/m,
    CDXGEN,
  ),
  needsSbom(/^(?:Cartfile|cpanfile)$/, /^[ \t]*(?:git|github|binary|requires)\s/m, CDXGEN),
];

export const findManifest = (path: string): Manifest | undefined => findByFileName(MANIFESTS, path);
