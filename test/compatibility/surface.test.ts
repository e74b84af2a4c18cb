import glob from "fast-glob";
import { beforeAll, describe, expect, it } from "vitest";
import { readTree, tempFolder, writeFiles } from "../support/folders.js";
import { connectMcp } from "../support/mcp.js";
import { send } from "../support/raw-http.js";
import { copyFolder, IMPORTED_CVE, importArguments, makeFeed } from "./feed.js";
import { DETAILS, listRequests } from "./requests.js";
import { askBoth, released, today } from "./versions.js";

// The first promise: a program that follows the docs of the latest released commit keeps working. What that commit
// offers is found by running it.

const INTEL = "/api/v1/intel/";

/** `{ a: [{ b: 1 }] }` has `.a`, `.a[]`, `.a[].b` and `.a[].b: number`. A null may since have got a value. */
function listFields(value, path = "") {
  if (value === null) return [path];
  if (typeof value !== "object") return [path, `${path}: ${typeof value}`];
  const below = (key) => (Array.isArray(value) ? `${path}[]` : `${path}.${key}`);
  return [path, ...Object.entries(value).flatMap(([key, child]) => listFields(child, below(key)))];
}

/** Everything that a schema states, such as `.properties.kev.type = boolean`, apart from its prose. */
function listStatements(value, path = "") {
  if (value === null || typeof value !== "object") {
    return /\.(?:description|summary|title|info\.version)$/.test(path) ? [] : [`${path} = ${value}`];
  }
  const below = (key, child) => (Array.isArray(value) ? `${path}[${child?.name ?? ""}]` : `${path}.${key}`);
  return Object.entries(value).flatMap(([key, child]) => listStatements(child, below(key, child)));
}

function expectKept([before, after], subject) {
  expect(before.length, subject).toBeGreaterThan(0);
  const kept = new Set(after);
  const lost = [...new Set(before)].filter((name) => !kept.has(name));
  expect.soft(lost, subject).toEqual([]);
}

function expectFieldsKept(values, subject) {
  const fields = values.map((value) => listFields(value));
  expectKept(fields, subject);
}

describe("the library", () => {
  const entries = Object.keys(released.manifest.exports).filter((entry) => entry !== "./package.json");
  const pages = glob.sync(["README.md", "docs/*.md"], { cwd: released.root });
  const documented = new Set(pages.flatMap((page) => released.read(page).match(/\w+/g)));

  it.each(entries)("keeps the documented values that %s exports", async (entry) => {
    const modules = await askBoth((sealfeed) => sealfeed.load(sealfeed.manifest.exports[entry].default));
    const values = modules.map((module) =>
      Object.entries(module)
        .filter(([name]) => documented.has(name))
        .map(([name, value]) => `${typeof value} ${name}`),
    );
    expectKept(values, "values");
  });

  it.each(entries)("keeps the documented names that %s declares", async (entry) => {
    const listNames = (text) =>
      [...text.matchAll(/^export (?:(?:type )?\{([^}]*)\}|(?:declare )?\w+ (\w+))/gm)]
        .flatMap(([, list, name]) => name ?? list.match(/\w+(?=\s*(?:,|$))/g) ?? [])
        .filter((name) => documented.has(name));
    expectKept(await askBoth((sealfeed) => listNames(sealfeed.read(sealfeed.manifest.exports[entry].types))), "types");
  });
});

/** Every command below this one, with its flags, their choices and defaults, and their variables. */
async function listUsage(sealfeed, command = []) {
  const help = await sealfeed.run(".", [...command, "--help"]);
  const entries = help.replace(/\n {4,}/g, " ").split("\n");
  const options = entries.flatMap((line) => {
    const flags = /^ {2}((?:-\w, )?--[\w-]+)( <)?/.exec(line);
    if (!flags) return [];
    const details = /\((?:choices|default|env): .*/.exec(line)?.[0].match(/(?:default: )?"[^"]+"|SEALFEED_\w+/g) ?? [];
    const names = flags[1].split(", ").map((flag) => (flags[2] ? `${flag} VALUE` : flag));
    return [...names, ...details.map((detail) => `${names.at(-1)} ${detail}`)];
  });
  const usage = options.map((option) => [...command, option].join(" "));
  if (!/^Usage: .*\[command\]/.test(help)) return usage;
  for (const [, name] of help.matchAll(/^ {2}(?!help |sealfeed )([a-z][a-z-]*) /gm)) {
    usage.push(...(await listUsage(sealfeed, [...command, name])));
  }
  return usage;
}

it("every command keeps its flags", async () => {
  const usage = await askBoth((sealfeed) => listUsage(sealfeed));
  expect(usage[0]).toEqual(expect.arrayContaining(["keys create --name VALUE", 'match --format VALUE "csv"']));
  expectKept(usage, "usage");
});

describe("on the same feed,", () => {
  const folders = new Map();
  const servers = new Map();
  let key = null;
  beforeAll(async () => {
    const { folder } = await makeFeed(released);
    key = await released.createKey(folder);
    await released.run(folder, ["accounts", "create", "ada"]);
    const rows = ["Acme,Widget,1.2.0", "Acme,Widget,", "Acme,Widgit,1.0", "Acme,,1.0"];
    writeFiles(folder, {
      "inventory.csv": ["vendor,product,version", ...rows].join("\n"),
      "watch.yaml": "inventories: [inventory.csv]",
    });
    await askBoth(async (sealfeed) => {
      folders.set(sealfeed, copyFolder(folder));
      servers.set(sealfeed, await sealfeed.serve(copyFolder(folder)));
    });
  });

  const get = (path, headers = { "x-api-key": key }) =>
    askBoth((sealfeed) => send(servers.get(sealfeed).url, path, { headers }));

  it.each([
    "status",
    "verify",
    "search --vendor acme --product widget",
    "match inventory.csv",
    "watch",
    "drop --out whole.drop",
    "keys list",
    "accounts list",
    "accounts settings",
    "build --check",
    "build",
    "rotate",
    "init other",
  ])("%s keeps the fields of its JSON report", async (command) => {
    expectFieldsKept(await askBoth((sealfeed) => sealfeed.json(folders.get(sealfeed), command.split(" "))), command);
  });

  it("so do import and sync", async () => {
    expectFieldsKept(
      await askBoth((sealfeed) => sealfeed.json(folders.get(sealfeed), importArguments("kev"))),
      "import",
    );
    const { url } = servers.get(released);
    const { pin } = (await send(url, `${INTEL}public-key`)).json.manifest.data;
    const sync = (sealfeed) =>
      sealfeed.json(tempFolder(), ["sync", url, "--pin", pin], { SEALFEED_URL: url, SEALFEED_API_KEY: key });
    expectFieldsKept(await askBoth(sync), "sync");
  });

  it.each(["search acme", "match inventory.csv"])("%s keeps its CSV columns in their places", async (command) => {
    const args = [...command.split(" "), "--format", "csv"];
    const tables = await askBoth((sealfeed) => sealfeed.run(folders.get(sealfeed), args));
    const [before, after] = tables.map((text) => text.split(/\r?\n/)[0].split(","));
    expect(after.slice(0, before.length)).toEqual(before);
  });

  it("the OpenAPI document keeps all that it states", async () => {
    const [before, after] = (await get("/api/v1/openapi.json")).map(({ json }) => listStatements(json));
    // The changelog names these: a release has another format, and its snapshot may be null, or of any size.
    const release = ".components.schemas.ReleasePacket.properties.manifest.properties.data.properties";
    const changed = [`${release}.format.const = 1`, `${release}.snapshot.properties.size.maximum = 2146435072`];
    // So does it that the routes of counts no longer share one operationId, which OpenAPI forbids.
    changed.push(...before.filter((statement) => statement.endsWith(".get.operationId = stats")));
    const kept = after.map((statement) => statement.replace(`${release}.snapshot.anyOf[]`, `${release}.snapshot`));
    expectKept([before, [...kept, ...changed]], "OpenAPI");
  });

  it("every data route gives its status, headers, fields and query", async () => {
    const [{ json: openApi }] = await get("/api/v1/openapi.json");
    const routes = Object.entries(openApi.paths).filter(([path]) => path.startsWith(INTEL));
    const requests = routes.flatMap(([path, { get: operation }]) => {
      const route = path.slice(INTEL.length);
      if (route.includes("{")) return DETAILS[route];
      const names = (operation.parameters ?? []).filter((each) => each.in === "query").map(({ name }) => name);
      const needed = names.includes("by") ? { by: "year" } : {};
      return listRequests(names).map((parameters) => `${route}?${new URLSearchParams({ ...needed, ...parameters })}`);
    });
    expect(requests.length).toBeGreaterThan(80);
    for (const request of [...requests, "cves?nothing=1", "cves?q=("]) {
      const [before, after] = await get(INTEL + request);
      const summarise = ({ status, json }) => [
        status,
        json.error?.code,
        json.manifest?.kind,
        json.manifest?.data.query,
      ];
      expect.soft(summarise(after), request).toEqual(summarise(before));
      expectFieldsKept([before.json, after.json], request);
      expectKept([Object.keys(before.headers), Object.keys(after.headers)], request);
    }
  });

  it("every file, page and probe answers as it did, with and without a key", async () => {
    const { URLS } = await released.load("dist/scripts/accounts/center/urls.js");
    const [{ json: release }] = await get(`${INTEL}release`);
    const files = Object.keys(readTree(`${folders.get(released)}/public`));
    const pages = release.manifest.data.pages.map(({ name }) => `pages/${name}/1`);
    const immutable = files.filter((path) => /^(?:chunks|snapshots)\//.test(path));
    const paths = [
      ...["", "healthz", "readyz", ...pages, ...immutable].map((path) => `/${path}`),
      ...Object.values(URLS),
    ];
    for (const path of paths) {
      for (const headers of [undefined, {}]) {
        const [before, after] = await get(path, headers);
        expect.soft(after.status, path).toBe(before.status);
      }
    }
  });

  it("every MCP tool keeps its schemas, fields and query", async () => {
    const clients = await askBoth((sealfeed) => connectMcp({ url: servers.get(sealfeed).url, key }));
    const statements = clients.map(({ tools }) => listStatements(tools));
    expectKept(statements, "tools");
    for (const { name, inputSchema } of clients[0].tools) {
      const [required] = inputSchema.required ?? [];
      const detail = { [required]: required === "slug" ? "nightjar" : IMPORTED_CVE };
      for (const given of required ? [detail] : listRequests(Object.keys(inputSchema.properties))) {
        const [before, after] = await Promise.all(clients.map(({ data }) => data(name, given)));
        const subject = `${name} ${JSON.stringify(given)}`;
        expect.soft(after.query, subject).toEqual(before.query);
        expectFieldsKept([before, after], subject);
      }
    }
  });

  it("a client and an open feed keep their methods", async () => {
    const methods = await askBoth(async (sealfeed) => {
      const { createClient, openFeed } = await sealfeed.load();
      const feed = await openFeed(folders.get(sealfeed));
      feed.close();
      return { feed, client: createClient(servers.get(today).url) };
    });
    expectFieldsKept(methods, "methods");
  });
});
