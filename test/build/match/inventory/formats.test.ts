import { join } from "node:path";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { describe, expect, it } from "vitest";
import { readInventoryFiles } from "../../../../build/match/inventory/file.js";
import { formatLabel, normaliseItem } from "../../../../build/match/inventory/item.js";
import { listNotes } from "../../../../build/match/inventory/notes.js";
import { readInventory } from "../../../../build/match/inventory/read.js";
import { tempFolder } from "../../../support/folders.js";

const json = (value) => JSON.stringify(value, null, 2);
const read = (text, name = "file", options = {}) => readInventory(Buffer.from(text), name, options);
/** `3 npm/a@1.0.0`: the line and label, with `~` for an item that is not looked up and `!` for a problem. */
function describeItem(given) {
  const item = normaliseItem(given);
  const line = item.place.split(":").at(-1);
  return item.problem ? `${line} !` : `${line} ${item.unchecked ? "~" : ""}${formatLabel(item).replace("pkg:", "")}`;
}

const LOCKS = {
  "package-lock.json 1": [
    json({
      lockfileVersion: 1,
      dependencies: {
        a: { version: "1.0.0", dependencies: { "@s/b": { version: "2.0.0" } } },
        alias: { version: "npm:@s/c@3.0.0" },
        own: { version: "file:../own" },
        fork: { version: "github:acme/fork#a1b2c3" },
      },
    }),
    ["4 npm/a@1.0.0", "7 npm/@s/b@2.0.0", "12 npm/@s/c@3.0.0", "15 ~own", "18 npm/fork"],
  ],
  "package-lock.json 3": [
    json({
      lockfileVersion: 3,
      packages: {
        "": { name: "app" },
        "node_modules/a/node_modules/@s/b": { version: "2.0.0" },
        "node_modules/alias": { name: "c", version: "3.0.0" },
        "node_modules/own": { link: true, resolved: "packages/own" },
        "packages/own": { name: "own", version: "1.0.0" },
      },
    }),
    ["7 npm/@s/b@2.0.0", "10 npm/c@3.0.0", "18 ~own 1.0.0"],
  ],
  "pnpm-lock.yaml 5": [
    "lockfileVersion: 5.4\ndependencies:\n  own: link:../own\npackages:\n  /a_b/1.0.0_c@2.0.0:\n    dev: false\n  /@s/b/2.0.0:\n    dev: true\n",
    ["3 ~own", "5 npm/a_b@1.0.0", "7 npm/@s/b@2.0.0"],
  ],
  "pnpm-lock.yaml 6": [
    "lockfileVersion: '6.0'\npackages:\n  /@s/a_b@1.0.0(c@2.0.0):\n    dev: false\n  file:own:\n    name: own\n",
    ["3 npm/@s/a_b@1.0.0", "5 ~own"],
  ],
  "pnpm-lock.yaml 9": [
    "lockfileVersion: '9.0'\npackages:\n  '@s/b@2.0.0': {}\n  a@1.0.0: {}\n  own@file:own: {}\n",
    ["3 npm/@s/b@2.0.0", "4 npm/a@1.0.0", "5 ~own"],
  ],
  "yarn.lock classic": [
    '# yarn lockfile v1\n\n"@s/b@^2", "@s/b@^2.0.0":\n  version "2.0.0"\n  resolved "https://r.example/b"\n\n"alias@npm:c@^3":\n  version "3.0.0"\n\n"own@file:own":\n  version "1.0.0"\n',
    ["3 npm/@s/b@2.0.0", "7 npm/c@3.0.0", "10 ~own 1.0.0"],
  ],
  "yarn.lock berry": [
    '__metadata:\n  version: 8\n"alias@npm:c@^3":\n  version: 3.0.0\n  resolution: "c@npm:3.0.0"\n"a@patch:a@npm%3A1#x":\n  version: 1.0.0\n  resolution: "a@patch:a@npm%3A1.0.0#x"\n"app@workspace:.":\n  version: 0.0.0-use.local\n  resolution: "app@workspace:."\n',
    ["5 npm/c@3.0.0", "8 npm/a@1.0.0", "11 ~app 0.0.0-use.local"],
  ],
  "requirements.txt": [
    "--only-binary :all:\nA_b[x]==1.0 \\\n  --hash=sha256:00\nc == 2.0 ; python_version < '3.9' # why\nd>=1,<2\ne==1.*\n-e ./own\nf @ git+https://u:secret@git.example/f\ng=1\n-r other.txt\n",
    ["2 pypi/A_b@1.0", "4 pypi/c@2.0", "5 pypi/d", "6 pypi/e", "7 ~./own", "8 pypi/f", "9 !", "10 !"],
  ],
  "poetry.lock": [
    '[[package]]\nname = "a"\nversion = "1.0"\npython-versions = "*"\n[[package]]\nname = "own"\nversion = "2"\n[package.source]\ntype = "directory"\n',
    ["2 pypi/a@1.0", "6 ~own 2"],
  ],
  "uv.lock": [
    '[[package]]\nname = "a"\nversion = "1.0"\nsource = { registry = "x" }\n[[package]]\nname = "own"\nsource = { editable = "." }\n',
    ["2 pypi/a@1.0", "6 ~own"],
  ],
  "Cargo.lock": [
    '[[package]]\nname = "a"\nversion = "1.0.0+b"\nsource = "registry+x"\n[[package]]\nname = "own"\nversion = "0.1.0"\n',
    ["2 cargo/a@1.0.0+b", "6 ~own 0.1.0"],
  ],
  "go.mod": [
    "module m\ngo 1.21\ntoolchain go1.21.3\nrequire (\n\tx.example/a v1.0.0 // indirect\n\tx.example/b v1.0.0\n)\nrequire x.example/own v0.0.0\nreplace x.example/b => x.example/c v2.0.0+incompatible\nreplace (\n\tx.example/own => ../own\n\tx.example/a v0.9.0 => ../old\n)\n",
    [
      "3 golang/stdlib@1.21.3",
      "3 golang/toolchain@1.21.3",
      "5 golang/x.example/a@v1.0.0",
      "6 ~x.example/b",
      "9 golang/x.example/c@v2.0.0+incompatible",
      "8 ~x.example/own",
    ],
  ],
  "composer.lock": [
    json({ packages: [{ name: "v/a", version: "v1.0.0" }], "packages-dev": [{ name: "v/b", version: "dev-main" }] }),
    ["4 composer/v/a@v1.0.0", "10 composer/v/b"],
  ],
  "bun.lock": [
    '{\n"lockfileVersion": 1,\n"workspaces": {"": {},},\n"packages": {\n"a/@s/b": ["@s/b@2.0.0", "", {}, "sha"],\n"alias": ["c@3.0.0", "", {},],\n"own": ["own@workspace:own"],\n"fork": ["fork@github:acme/fork#a1", {}],\n},\n}',
    ["5 npm/@s/b@2.0.0", "6 npm/c@3.0.0", "7 ~own", "8 npm/fork"],
  ],
  "gradle.lockfile": [
    "# Generated\norg.a:b:1.0=runtimeClasspath\norg.a:c:2.0.Final=testRuntimeClasspath\n<<<<<<< HEAD\nempty=\n",
    ["2 maven/org.a/b@1.0", "3 maven/org.a/c@2.0.Final", "4 !"],
  ],
  "packages.lock.json": [
    json({
      dependencies: {
        "net8.0": { A: { type: "Direct", resolved: "1.0.0", contentHash: "x" }, own: { type: "Project" } },
        net48: { A: { type: "Direct", resolved: "1.0.0" }, B: { type: "Transitive", resolved: "2.0.0" } },
      },
    }),
    ["4 nuget/A@1.0.0", "9 ~own", "18 nuget/B@2.0.0"],
  ],
  "Pipfile.lock": [
    json({ _meta: {}, default: { a: { version: "==1.0" }, own: { path: "." } }, docs: { fork: { git: "x" } } }),
    ["4 pypi/a@1.0", "7 ~own", "12 pypi/fork"],
  ],
  "pylock.toml": [
    'lock-version = "1.0"\ncreated-by = "x"\n[[packages]]\nname = "a"\nversion = "1.0"\n[[packages]]\nname = "own"\ndirectory = { path = "." }\n',
    ["4 pypi/a@1.0", "7 ~own"],
  ],
  "Gemfile.lock": [
    "PATH\n  remote: .\n  specs:\n    own (1.0)\nGEM\n  specs:\n    a (1.1.0-x64-mingw32)\n      b (~> 1)\n<<<<<<< HEAD\nDEPENDENCIES\n  a\n",
    ["4 ~own 1.0", "7 gem/a@1.1.0", "9 !"],
  ],
};

describe("a lock file", () => {
  it.each(Object.keys(LOCKS))("%s gives each entry with its line, under any name and from Windows too", (title) => {
    const [text, expected] = LOCKS[title];
    expect(read(text, title.split(" ")[0]).map(describeItem)).toEqual(expected);
    expect(read(`\ufeff${text.replaceAll("\n", " \r\n")}`, "standard input").map(describeItem)).toEqual(expected);
  });

  it.each([
    ["Cargo.lock", '[[package]]\nname = "a', /Cargo.lock:2: this is not valid TOML/],
    [
      "pnpm-lock.yaml",
      "lockfileVersion: '9.0'\npackages:\n  a: [\n b",
      /pnpm-lock.yaml: this is not valid YAML.*\(5:1\)/,
    ],
    ["yarn.lock", '# yarn lockfile v1\na@1:\n  version "1\n', /yarn.lock: /],
    ["bun.lock", '{"lockfileVersion": 1, "workspaces": {}, "packages": {"a": 1}}', /bun.lock: packages.a/],
    ["Pipfile.lock", '{"default": {"a": {"version": 1}}}', /Pipfile.lock: default.a.version/],
    ["packages.lock.json", '{"dependencies": {"net8.0": {"A": {}}}}', /packages.lock.json: dependencies.net8.0.A.type/],
    ["pylock.toml", 'lock-version = "2.0"', /pylock.toml: lock-version.*only version 1/],
    ["go.mod", "module m\nrequire (\n a v1\n", /go.mod:2: this block never closes/],
    ["package-lock.json", "<<<<<<< HEAD\n{}", /package-lock.json: this is not valid JSON/],
    ["a b.spdx.gz", "SPDXVersion: SPDX-2.3", /gunzip -k 'a b.spdx.gz' && syft convert 'a b.spdx' /],
    ["composer.lock", '{"packages": [{"name": 1}]}', /composer.lock: packages.0.name/],
  ])("%s is refused with the cause", (name, text, message) => expect(() => read(text, name)).toThrow(message));
});

describe("Python's packages", () => {
  it.each([
    ["a==1 --hash=sha256:00 \\\n\ndjango==3.2.1\n", ["1 pypi/a@1", "3 pypi/django@3.2.1"]],
    ["--pre \\\n# why \\\ndjango==3.\\\n2.1\n", ["3 pypi/django@3.2.1"]],
    [`a==1 ${"--hash=sha256:00 ".repeat(99)}\\\n --hash=sha256:01\nb==2`, ["1 pypi/a@1", "3 pypi/b@2"]],
    ["a==1\n- django==3.2.1\n-django==3.2.1\n", ["1 pypi/a@1", "2 !", "3 !"]],
    ["a==1 --hash=sha256:00 \\\n django==3.2.1\n", ["1 !"]],
    ["-i https://r.example/simple django==3.2.1\n", ["1 pypi/django@3.2.1"]],
    ["git+https://git.example/a\ngit+https://git.example/b#egg=b\n", ["1 !", "2 pypi/b"]],
  ])("in the requirements %j are read or reported", (text, expected) => {
    expect(read(text, "requirements.txt").map(describeItem)).toEqual(expected);
  });

  it("are read from a requirements.in that is named, unlike those of other manifests", () => {
    expect(read("a==1\n", "requirements.in").map(describeItem)).toEqual(["1 pypi/a@1"]);
    expect(() => read("[project]\n", "app/pyproject.toml")).toThrow("make one with: cd app && uv lock");
  });

  it("are read from the output of pip list", () => {
    const text = `Package Version Editable project location
------- ------- -------------------------
django  3.2.1
own     0.1     /src/own
six     1.16.0

[notice] A new release of pip is available
`;
    expect(read(text).map(describeItem)).toEqual(["3 pypi/django@3.2.1", "4 ~own 0.1", "5 pypi/six@1.16.0"]);
  });
});

it.each([
  ["go.mod", "module m\ngo 1.21\ntoolchain go1.21.3\nrequire a.example/a v1.0.0", []],
  ["go.mod", "module m\ngo 1.17\n", [/standard library is not checked/]],
  ["go.mod", "module m\ngo 1.16\nrequire a.example/a v1.0.0", [/standard library/, /indirect modules/]],
  ["go.mod", "module m\nrequire a.example/a v1.0.0", [/standard library/, /indirect modules/]],
  ["requirements.txt", "a==1 ; python_version < '3.9'\nb @ git+https://git.example/b", []],
  ["requirements.txt", "a==1\nb>=2", [/what its packages need is not checked/]],
])("%s with %j warns of what it does not list", (name, text, warnings) => {
  expect(listNotes(read(text, name)).warnings).toEqual(warnings.map((warning) => expect.stringMatching(warning)));
});

describe("a package list", () => {
  const purls = (text, distro) => read(text, "file", { distro }).map(({ purl }) => purl && decodeURIComponent(purl));
  const status = (name, rest) => `Package: ${name}\nStatus: install ok installed\n${rest}\n\n`;

  it.each([
    [
      `${status("liba", "Source: a (1.0-1)\nVersion: 1:1.0-1\nDescription: x\n Version: 9")}Package: b\nStatus: deinstall ok config-files\nVersion: 1\n`,
      "debian-12",
      ["pkg:deb/debian/liba@1:1.0-1?distro=debian-12&upstream=a@1.0-1"],
    ],
    [
      "liba:amd64\t1.0-1\ngone\t\nlibb\t2.0\tbb (2.1)\n",
      "ubuntu-22.04",
      ["pkg:deb/ubuntu/liba@1.0-1?distro=ubuntu-22.04", "pkg:deb/ubuntu/libb@2.0?distro=ubuntu-22.04&upstream=bb@2.1"],
    ],
    [
      "a-libs-1.0-1.el9_2.1.x86_64\ngpg-pubkey-fd431d51-4ae0493b\nb-1:2-3.el9 c-2-3.el9.src.rpm\n",
      "rhel-9.2",
      [
        "pkg:rpm/redhat/a-libs@1.0-1.el9_2.1?distro=redhat-9.2",
        "pkg:rpm/redhat/b@1:2-3.el9?distro=redhat-9.2&upstream=c-2-3.el9.src.rpm",
      ],
    ],
    ["C:x\nP:liba\nV:1.0-r1\no:a\n", "alpine-3.20.1", ["pkg:apk/alpine/liba@1.0-r1?distro=alpine-3.20&upstream=a"]],
    ["rocky-release-9.1-1.el9.noarch\n", undefined, ["pkg:rpm/rocky/rocky-release@9.1-1.el9?distro=rocky-9.1"]],
  ])("%j gives purls", (text, distro, expected) => expect(purls(text, distro)).toEqual(expected));

  it.each([
    [undefined, /does not say which release.*--distro debian-12/],
    ["debian", /names no release/],
    ["rocky-9", /lists deb packages/],
  ])("is refused with the release %s", (distro, message) =>
    expect(() => purls("liba\t1.0\n", distro)).toThrow(message),
  );
});

describe("files and folders", () => {
  const list = async (folder, ...paths) => {
    const inventories = await readInventoryFiles(paths.map((path) => join(folder, path)));
    return inventories.flatMap(({ items }) => items).map((item) => item.purl ?? item.problem);
  };

  it("give each lock file once, with what it includes, and report those that must be converted", async () => {
    const folder = tempFolder({
      "a/requirements.txt": "a==1\n-r ../base.txt\n",
      "base.txt": "b==2\n-r a/requirements.txt\n",
      "b/package-lock.json": { lockfileVersion: 3, packages: { "": {} } },
      "c/mix.lock": "%{}",
      "node_modules/x/requirements.txt": "x==1\n",
    });
    expect(await list(folder, ".", "a/requirements.txt")).toEqual([
      "pkg:pypi/a@1",
      "pkg:pypi/b@2",
      expect.stringMatching(/^this is a lock file of another tool.*syft scan/),
    ]);
    await expect(list(folder, "b")).rejects.toThrow(/found no project, lock file or SBOM/);
    await expect(list(folder, "a", "c/mix.lock")).rejects.toThrow(/mix.lock: this is/);
  });

  it("take a list's release from the os-release beside it, or from its system's", async () => {
    const folder = tempFolder({
      "web/list.txt": "aa\t1\n",
      "web/os-release": 'ID=ubuntu\r\nVERSION_ID="24.04"\r\n',
      "lib/apk/db/installed": "P:a\nV:1-r0\n",
      "etc/os-release": "ID=alpine\nVERSION_ID=3.19_alpha20230901\n",
    });
    expect(await list(folder, "web/list.txt", "lib/apk/db/installed")).toEqual([
      "pkg:deb/ubuntu/aa@1?distro=ubuntu-24.04",
      "pkg:apk/alpine/a@1-r0?distro=alpine-edge&upstream=a",
    ]);
  });
});

it("reads without anything of Node's", async () => {
  const entryPoints = ["build/match/inventory/read.ts"];
  const bundle = await build({ entryPoints, bundle: true, write: false, minify: true, globalName: "readers" });
  const globals = { TextDecoder, TextEncoder, URL, URLSearchParams, atob };
  const { readInventory: readThere } = runInNewContext(`${bundle.outputFiles[0].text}; readers`, globals);
  for (const text of ["product,version\nGate,2\n", ...Object.values(LOCKS).map(([own]) => own)]) {
    expect(JSON.stringify(readThere(gzipSync(text), "file"))).toBe(JSON.stringify(read(text)));
  }
});
