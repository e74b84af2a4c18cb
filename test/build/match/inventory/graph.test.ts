import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { readInventoryFiles } from "../../../../build/match/inventory/file.js";
import { traceGraph } from "../../../../build/match/inventory/graph.js";
import { tempFolder } from "../../../support/folders.js";

/** `b dev < a`: only development needs b, and a brings it in. */
function describeItem({ purl, dev, direct, via }) {
  const kind = dev === undefined ? "" : dev ? "dev" : "prod";
  const name = purl.replace(/.*\/|@.*/g, "");
  return [name, kind, direct && "direct", via?.length && `< ${via.toSorted()}`].filter(Boolean).join(" ");
}

/** The first file is the one that is named. */
async function read(files) {
  const [{ items }] = await readInventoryFiles([join(tempFolder(files), Object.keys(files)[0])]);
  const packages = items.filter(({ purl }) => purl).map(describeItem);
  return { packages: packages.sort(), unread: items.flatMap(({ problem }) => problem ?? []) };
}

// In each project, production needs `web` and development `tool`. Both need `both`, and `tool` and `only` need each other.
const NEEDS = { web: ["both"], tool: ["both", "only"], both: [], only: ["tool"] };
const ALL = ["both prod < tool,web", "only dev < tool", "tool dev direct", "web prod direct"];
const NO_DEV = ALL.map((line) => line.replace(/ dev| prod/, ""));
const ONLY_DEV = ["both prod", "only dev", "tool dev", "web prod"];

const isDev = (name) => name === "tool" || name === "only";
const each = (write) => Object.entries(NEEDS).map(([name, needs]) => write(name, needs));
const text = (write) => each(write).join("\n");
const table = (write) => Object.fromEntries(each(write));
const ranges = (names, range = "1.0.0") => Object.fromEntries(names.map((name) => [name, range]));
const json = JSON.stringify;
const toml = (write, key = "package") =>
  text((name, needs) => `[[${key}]]\nname = "${name}"\nversion = "1.0.0"\n${write(name, needs)}`);
const links = (names) => `[${names.map((name) => `{ name = "${name}" }`)}]`;

const ROOT = { dependencies: ranges(["web"]), devDependencies: ranges(["tool"]) };
const packageJson = (more) => ({ "package.json": { ...ROOT, dependencies: ranges(["web", ...more]) } });
const pyproject = (more) => ({
  "pyproject.toml": `[project]\ndependencies = ${json(["Web>=1", "old; python_version < '3'", ...more])}\n[dependency-groups]\ntest = ["tool"]`,
});
const pnpm = (version, rest) => `lockfileVersion: '${version}'\nimporters: ${json({ ".": ROOT })}\n${rest}`;
const YARN = text(
  (name, needs) =>
    `${name}@1.0.0:\n  version "1.0.0"${needs.length ? "\n  dependencies:" : ""}${needs.map((one) => `\n    ${one} "1.0.0"`).join("")}`,
);
const BERRY = `__metadata:\n  version: 8\n"app@workspace:.": ${json({ version: "0.0.0", resolution: "app@workspace:.", dependencies: ranges(["web", "tool"], "npm:1.0.0") })}
${text((name, needs) => `"${name}@npm:1.0.0": ${json({ version: "1.0.0", dependencies: ranges(needs, "npm:1.0.0") })}`)}`;
const POETRY = toml((_, needs) => `[package.dependencies]\n${needs.map((one) => `${one} = "*"`).join("\n")}`);

/** A lock file, what it tells, and its manifest with any more dependencies. */
const PROJECTS = {
  "package-lock.json 1": [
    {
      lockfileVersion: 1,
      dependencies: table((name, needs) => [name, { version: "1.0.0", dev: isDev(name), requires: ranges(needs) }]),
    },
    ALL,
    packageJson,
  ],
  "package-lock.json 3": [
    {
      lockfileVersion: 3,
      packages: {
        "": ROOT,
        ...table((name, needs) => [
          `node_modules/${name}`,
          { version: "1.0.0", dev: isDev(name), dependencies: ranges(needs) },
        ]),
      },
    },
    ALL,
    packageJson,
  ],
  "bun.lock": [
    {
      lockfileVersion: 1,
      workspaces: { "": ROOT },
      packages: table((name, needs) => [name, [`${name}@1.0.0`, "", { dependencies: ranges(needs) }]]),
    },
    ALL,
    packageJson,
  ],
  "pnpm-lock.yaml 5": [
    pnpm("5.4", `packages: ${json(table((name, needs) => [`/${name}/1.0.0`, { dependencies: ranges(needs) }]))}`),
    ALL,
    packageJson,
  ],
  "pnpm-lock.yaml 9": [
    pnpm(
      "9.0",
      `packages: ${json(table((name) => [`${name}@1.0.0`, {}]))}\nsnapshots: ${json(table((name, needs) => [`${name}@1.0.0(p@1)`, { dependencies: ranges(needs, "1.0.0(p@1)") }]))}`,
    ),
    ALL,
    packageJson,
  ],
  "yarn.lock classic": [YARN, ALL, packageJson],
  "yarn.lock berry": [BERRY, ALL, packageJson],
  "poetry.lock": [POETRY, ALL, pyproject],
  "pdm.lock": [
    toml(
      (name, needs) =>
        `groups = ["${isDev(name) ? "test" : "default"}"]\ndependencies = ${json(needs.map((one) => `${one}>=1`))}`,
    ),
    ALL,
    pyproject,
  ],
  "uv.lock": [
    `${toml((_, needs) => `dependencies = ${links(needs)}`)}\n[[package]]\nname = "app"\nsource = { virtual = "." }\ndependencies = ${links(["web"])}\ndev-dependencies = { dev = ${links(["tool"])} }`,
    ALL,
    pyproject,
  ],
  "pylock.toml": [
    `lock-version = "1.0"\n${toml((name, needs) => `dependencies = ${links(needs)}\nmarker = "'${isDev(name) ? "test" : "default"}' in dependency_groups"`, "packages")}`,
    ALL,
    pyproject,
  ],
  "Pipfile.lock": [
    { _meta: {}, default: { web: {}, both: {} }, develop: { tool: {}, both: {}, only: {} } },
    ["both prod", "only dev", "tool dev direct", "web prod direct"],
    (more) => ({
      Pipfile: `[packages]\n${["web", ...more].map((one) => `${one} = "*"\n`).join("")}[dev-packages]\ntool = "*"`,
    }),
  ],
  "composer.lock": [
    Object.fromEntries(
      [
        ["packages", false],
        ["packages-dev", true],
      ].map(([key, dev]) => [
        key,
        each((name, needs) =>
          isDev(name) === dev
            ? { name: `v/${name}`, version: "1", require: ranges(needs.map((one) => `v/${one}`)) }
            : [],
        ).flat(),
      ]),
    ),
    ["both prod < v/tool,v/web", "only dev < v/tool", ...ALL.slice(2)],
    (more) => ({
      "composer.json": {
        require: ranges(["php", "v/web", ...more.map((one) => `v/${one}`)]),
        "require-dev": ranges(["v/tool"]),
      },
    }),
  ],
  "Cargo.lock": [
    `${toml((_, needs) => `source = "registry+x"\ndependencies = ${json(needs)}`)}\n[[package]]\nname = "app"\ndependencies = ["web 1.0.0 (registry+x)", "tool"]`,
    NO_DEV,
    (more) => ({
      "Cargo.toml": '[workspace]\nmembers = ["crates/*"]',
      "crates/app/Cargo.toml": `[dependencies]\nw = { package = "web" }\n${more.map((one) => `${one} = "1"`)}`,
    }),
  ],
  "Gemfile.lock": [
    `GEM\n  specs:\n${text((name, needs) => [`    ${name} (1.0)`, ...needs].join("\n      "))}\nDEPENDENCIES\n  tool!\n  web (~> 1)\n`,
    NO_DEV,
    (more) => ({ Gemfile: `gem "web"\ngem "pg" if ENV["PG"]\n${more.map((one) => `gem "${one}"`)}` }),
  ],
  "packages.lock.json": [
    {
      dependencies: {
        "net8.0": table((name, needs) => [
          name,
          {
            type: ["web", "tool"].includes(name) ? "Direct" : "Transitive",
            resolved: "1.0.0",
            dependencies: ranges(needs.map((one) => one.toUpperCase())),
          },
        ]),
      },
    },
    NO_DEV,
  ],
  "gradle.lockfile": [
    "g:web:1=runtimeClasspath\ng:both:1=runtimeClasspath,testRuntimeClasspath\ng:tool:1=testCompileClasspath\ng:only:1=debugUnitTestRuntimeClasspath\ng:x:1=shadow,testRuntimeClasspath\n",
    [...ONLY_DEV, "x"],
  ],
  "go.mod": [
    "module m\nrequire (\n x.example/web v1.0.0\n x.example/both v1.0.0 // indirect\n)\n",
    ["both", "web direct"],
  ],
  "bom.json": [
    {
      bomFormat: "CycloneDX",
      metadata: { component: { name: "app", "bom-ref": "app" } },
      components: each((name) => ({
        name,
        "bom-ref": name,
        purl: `pkg:npm/${name}@1`,
        scope: isDev(name) ? "excluded" : "required",
      })),
      dependencies: [{ ref: "app", dependsOn: ["web", "tool"] }, ...each((ref, dependsOn) => ({ ref, dependsOn }))],
    },
    ALL,
  ],
  "a.spdx.json": [
    {
      spdxVersion: "SPDX-2.3",
      documentDescribes: ["app"],
      packages: [
        { SPDXID: "app", name: "app" },
        ...each((name) => ({
          SPDXID: name,
          externalRefs: [{ referenceType: "purl", referenceLocator: `pkg:npm/${name}@1` }],
        })),
      ],
      relationships: [
        ["web", "DEPENDENCY_OF", "app"],
        ["tool", "DEV_DEPENDENCY_OF", "app"],
        ...each((name, needs) => needs.map((one) => [name, "DEPENDS_ON", one])).flat(),
      ].map(([spdxElementId, relationshipType, relatedSpdxElement]) => ({
        spdxElementId,
        relationshipType,
        relatedSpdxElement,
      })),
    },
    ALL,
  ],
};

describe.each(Object.entries(PROJECTS))("%s", (title, [lock, packages, manifest]) => {
  const files = (more) => ({ [title.split(" ")[0]]: lock, ...manifest?.(more) });

  it("tells what is direct, what is for development, and what brings each in", async () => {
    expect(await read(files([]))).toEqual({ packages, unread: [] });
  });

  if (manifest)
    it("is stale once its manifest declares more", async () => {
      expect((await read(files(["added"]))).unread).toEqual([
        expect.stringMatching(/declares "(v\/)?added", which .* lacks/),
      ]);
    });
});

describe("nothing is called dev without proof", () => {
  const workspace = { "yarn.lock": YARN, "package.json": { ...ROOT, workspaces: ["p/*"] } };
  it.each([
    ["Yarn 1 with no package.json", { "yarn.lock": YARN }],
    ["Berry with no package.json", { "yarn.lock": BERRY }],
    ["a package.json that may be another's", { "old.lock": `# yarn lockfile v1\n${YARN}`, "package.json": ROOT }],
    ["a member that needs it", { ...workspace, "p/a/package.json": { dependencies: ranges(["only"]) } }],
    ["a damaged member", { ...workspace, "p/a/package.json": "{" }],
    ["absent members", workspace],
    ["a range that was overridden", { "yarn.lock": YARN, "package.json": { ...ROOT, dependencies: { only: "^0.1" } } }],
    [
      "an entry that nothing leads to",
      { "yarn.lock": `${YARN}\nx@1:\n  version "1.0.0"\n  dependencies:\n    only "1.0.0"`, "package.json": ROOT },
    ],
    [
      "a group of unknown purpose",
      {
        "poetry.lock": POETRY,
        "pyproject.toml": '[project]\ndependencies = ["web"]\n[dependency-groups]\ndocker = ["tool"]',
      },
    ],
    [
      "a pylock.toml with no graph",
      { "pylock.toml": `lock-version = "1.0"\n${toml(() => "", "packages")}`, ...pyproject([]) },
    ],
  ])("%s", async (_, files) => {
    const { packages } = await read(files);
    expect(packages.length).toBeGreaterThan(3);
    expect(packages.filter((line) => line.includes(" dev"))).toEqual([]);
  });

  it.each([
    ["('test' in dependency_groups or 'lint' in dependency_groups) and (os_name == 'nt' or os_name == 'x')", "a dev"],
    ["'test' in dependency_groups or os_name == 'nt'", "a"],
    ["'test' not in dependency_groups", "a"],
    ["'test' in extras", "a"],
  ])("by the marker %s", async (marker, expected) => {
    const lock = `lock-version = "1.0"\n[[packages]]\nname = "a"\nmarker = "${marker}"`;
    expect((await read({ "pylock.toml": lock })).packages).toEqual([expected]);
  });
});

it("finds the nearest copy of a package, from a workspace's member too", async () => {
  const packages = {
    a: ["a@1.0.0", { dependencies: { "@s/b": "1" } }],
    "@s/b": ["hoisted@1.0.0"],
    "@s/m/@s/b": ["nested@2.0.0"],
  };
  const workspaces = { "": { devDependencies: { a: "1" } }, m: { name: "@s/m", dependencies: { "@s/b": "2" } } };
  const found = await read({ "bun.lock": { lockfileVersion: 1, workspaces, packages } });
  expect(found.packages).toEqual(["a dev direct", "hoisted dev < a", "nested prod direct"]);
});

it("keeps the 20 nearest of many direct dependencies, along a long cycle", () => {
  const ids = Array.from({ length: 3000 }, (_, index) => `${index}`);
  const nodes = ids.map((id, index) => ({ item: {}, ids: [id], needs: [`${(index + 1) % ids.length}`] }));
  const items = traceGraph([{ declares: ids.map((id) => ({ name: id, id, dev: id !== "0" })) }, ...nodes]);
  expect(items[2999]).toEqual({ dev: false, direct: true, via: ids.slice(2979, 2999).reverse() });
});
