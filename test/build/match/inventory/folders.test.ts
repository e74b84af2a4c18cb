import { join, relative } from "node:path";
import { describe, expect, it } from "vitest";
import { readInventoryFiles } from "../../../../build/match/inventory/file.js";
import { normaliseItem } from "../../../../build/match/inventory/item.js";
import { listUnread } from "../../../../build/match/inventory/unread.js";
import { tempFolder } from "../../../support/folders.js";

const CLEAN = { "clean/requirements.txt": "six==1.16.0\n" };
const NPM = { dependencies: { a: "^1" } };
const SBOM = { bomFormat: "CycloneDX", components: [{ name: "a", purl: "pkg:maven/a/a@1" }] };
const PYPROJECT = '[project]\nname = "m"\ndependencies = ["Flask_Login>=2"]\n';
const POM = "<project><dependencies><dependency></dependency></dependencies></project>";
const crate = (name) => `[package]\nname = "${name}"\n[dependencies]\na = "1"\n`;
const npmLock = (members) => ({ lockfileVersion: 3, packages: { "node_modules/a": { version: "1.0.0" }, ...members } });

async function search(files, options) {
  const folder = tempFolder({ ...CLEAN, ...files });
  const items = (await readInventoryFiles([folder], options)).flatMap(({ items }) => items).map(normaliseItem);
  const unread = listUnread(items).map((entry) => ({ ...entry, place: relative(folder, entry.place) }));
  return { purls: items.flatMap(({ purl }) => purl ?? []), unread, places: unread.map(({ place }) => place) };
}

describe("a search of a folder", () => {
  it.each([
    ["package.json", NPM, "npm install --package-lock-only", { name: "a", dependencies: { b: "workspace:*" } }],
    ["pyproject.toml", PYPROJECT, "uv lock", '[build-system]\nrequires = ["hatchling"]\n[tool.ruff]\n'],
    ["setup.py", 'setup(install_requires=["a"])', "compile setup.py", "setup(install_requires=[])"],
    ["requirements/base.in", "a\n", "compile base.in -o base.txt", "# none\n"],
    ["Cargo.toml", crate("a"), "cargo generate-lockfile", '[dependencies]\nb = { path = "../b" }\n'],
    ["composer.json", { require: { "v/a": "1" } }, "composer update", { require: { php: "8", "ext-gd": "*" } }],
    ["Gemfile", 'gem "rails"\n', "bundle lock", '# gem "rails"\n'],
    ["build.gradle.kts", 'dependencies {\n  api("a:b:1")\n}', "cdxgen", 'dependencies {\n  // api("a:b:1")\n}'],
    ["App.csproj", '<PackageReference Include="A" />', "dotnet restore", '<!-- <PackageReference Include="A" /> -->'],
    ["pom.xml", POM, "makeAggregateBom", "<project/>"],
    ["mix.exs", '[{:plug, "~> 1"}]', "mix deps.get", '[\n# {:plug, "~> 1"}\n]'],
    ["environment.yml", "dependencies:\n  - numpy\n", "cdxgen", "region: eu\n"],
  ])("reports %s with no lock file, unless it declares nothing or has an SBOM", async (name, text, command, empty) => {
    const place = join("my app", name);
    const reason = expect.stringMatching(new RegExp(`cd '.*my app.*' && .*${command}`));
    expect((await search({ [place]: text })).unread).toEqual([{ code: "unread_project", place, count: 1, reason }]);
    expect((await search({ [place]: empty })).places).toEqual([]);
    expect((await search({ [place]: text, "bom.json": SBOM })).places).toEqual([]);
    expect((await search({ [place]: text, "other/bom.json": SBOM })).places).toEqual([place]);
  });

  it.each(["deno.lock", "mix.lock"])("reports %s until an SBOM stands for it", async (name) => {
    const files = { [`app/${name}`]: "{}" };
    expect((await search(files)).unread).toMatchObject([{ reason: expect.stringContaining("app/bom.json") }]);
    expect((await search({ ...files, "app/bom.json": SBOM })).places).toEqual([]);
  });

  it.each([
    ["npm", "package.json", NPM, { "package-lock.json": npmLock({ "p/in": { name: "in" } }) }],
    [
      "pnpm",
      "package.json",
      NPM,
      {
        "pnpm-lock.yaml":
          "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies: {a: 1.0.0}\n  p/in:\n    dependencies: {a: 1.0.0}\npackages:\n  a@1.0.0: {}\n",
      },
    ],
    [
      "Yarn",
      "package.json",
      NPM,
      {
        "yarn.lock":
          '__metadata:\n  version: 8\n"in@workspace:p/in":\n  version: 0.0.0\n  resolution: "in@workspace:p/in"\n"a@npm:^1":\n  version: 1.0.0\n',
      },
    ],
    [
      "Yarn 1",
      "package.json",
      NPM,
      {
        "package.json": { workspaces: ["p/*", "!p/out"] },
        "yarn.lock": '# yarn lockfile v1\na@^1:\n  version "1.0.0"\n',
      },
    ],
    [
      "Bun",
      "package.json",
      NPM,
      {
        "bun.lock": {
          lockfileVersion: 1,
          workspaces: { "": {}, "p/in": { name: "in" } },
          packages: { a: ["a@1.0.0"], in: ["in@workspace:p/in"] },
        },
      },
    ],
    [
      "uv",
      "pyproject.toml",
      PYPROJECT,
      { "uv.lock": '[[package]]\nname = "m"\nsource = { editable = "p/in" }\n[[package]]\nname = "flask-login"\n' },
    ],
    [
      "Cargo",
      "Cargo.toml",
      crate("out"),
      {
        "p/in/Cargo.toml": crate("in"),
        "Cargo.lock": '[[package]]\nname = "in"\nversion = "1.0.0"\n[[package]]\nname = "a"\nsource = "registry+x"\n',
      },
    ],
  ])("takes a lock file of %s to cover its members, and no other project below it", async (_, name, text, files) => {
    const { places } = await search({ [name]: text, [`p/in/${name}`]: text, [`p/out/${name}`]: text, ...files });
    expect(places).toEqual([`p/out/${name}`]);
  });

  it.each([
    [
      "a lock file of another ecosystem",
      { "pyproject.toml": PYPROJECT, "package-lock.json": npmLock() },
      ["pyproject.toml"],
    ],
    ["an empty lock file", { "package.json": NPM, "yarn.lock": "# yarn lockfile v1\n" }, ["package.json"]],
    ["requirements that list a project's", { "pyproject.toml": PYPROJECT, "requirements.txt": "flask-login==2" }, []],
    ["requirements that do not", { "pyproject.toml": PYPROJECT, "requirements.txt": "sphinx==7" }, ["pyproject.toml"]],
    ["Maven's own SBOMs", { "pom.xml": POM, "target/bom.json": SBOM, "target/bom.xml": "<bom/>" }, []],
    ["an SBOM that is not read beside another", { "a.cdx.xml": "<bom/>", "b.cdx.json": SBOM }, ["a.cdx.xml"]],
    ["an SBOM of nothing", { "pom.xml": POM, "bom.json": { ...SBOM, components: [] } }, ["pom.xml"]],
    [
      "a broken lock file",
      { "package.json": NPM, "package-lock.json": "<<<", "bom.json": SBOM },
      ["package-lock.json"],
    ],
    [
      "packages that a folder shares",
      { "Directory.Build.props": '<PackageReference Include="A" />', "a/A.csproj": "<Project/>" },
      ["a/A.csproj"],
    ],
    [
      "a lock file of Gradle's plugins",
      { "build.gradle": 'dependencies { api "a:b:1" }', "settings-gradle.lockfile": "c:d:1=classpath\n" },
      ["build.gradle"],
    ],
    ["a broken manifest", { "package.json": "{" }, ["package.json"]],
    ["installed packages", { "node_modules/a/package.json": NPM }, []],
  ])("judges %s", async (_, files, places) => expect((await search(files)).places).toEqual(places));

  it("reads a folder of requirements, and PDM's lock file", async () => {
    const pdm = '[metadata]\nlock_version = "4.5"\n[[package]]\nname = "b"\nversion = "2"\n';
    const { purls } = await search({ "requirements/prod.txt": "django==3.2.1\n", "z/pdm.lock": pdm });
    expect(purls).toEqual(["pkg:pypi/six@1.16.0", "pkg:pypi/django@3.2.1", "pkg:pypi/b@2"]);
  });

  it.each(["examples", "./examples/", "examples/**", "**/old", "examples/*", "ex*"])(
    "leaves out %s",
    async (pattern) => {
      const files = { "examples/old/package.json": NPM, "examples/old/deep/yarn.lock": "?", "app/package.json": NPM };
      expect((await search(files, { exclude: [pattern] })).places).toEqual(["app/package.json"]);
    },
  );
});
