import { readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { ROUTES } from "../../build/replies/routes.js";
import { ERROR_STATUSES } from "../../scripts/server/http/errors.js";
import { checkVerifyingSnippet } from "../support/api-snippets.js";
import { mustRun } from "../support/cli-in-process.js";
import { makeFeed } from "../support/feed.js";
import { connectMcp } from "../support/mcp.js";
import { SERVED_RECORDS } from "../support/served-records.js";
import { serveFeed } from "../support/server.js";

/** The rows of the table below a heading, as plain cells. */
function tableOf(page, heading) {
  const [, table] = new RegExp(`## ${heading}\n.*?\\|---[-|]*\n(.*?)\n(?!\\|)`, "s").exec(readFileSync(page, "utf8"));
  const cellsOf = (row) => row.replaceAll("`", "").split("|").slice(1, -1);
  return table.split("\n").map((row) => cellsOf(row).map((cell) => cell.trim()));
}

describe("docs/api.md", () => {
  it("has JavaScript that verifies a reply, and refuses an altered one", () =>
    checkVerifyingSnippet("js", process.execPath, ["--input-type=module", "-e"], "not a signed cve_list"));

  it("lists every route with its permission, kind and parameters", () => {
    const rows = Object.entries(ROUTES).map(([path, { access, kind, parameters }]) => {
      const names = Object.keys(parameters.shape);
      const filters = Object.keys(ROUTES[path.replace("stats/", "")].parameters.shape);
      const told =
        kind === "stats" ? filters.filter((name) => name !== "limit") : names.includes("page") ? ["page", "limit"] : [];
      const own = names.filter((name) => !told.includes(name));
      return [path, { any: "any key", open: "no key" }[access] ?? access, kind, own.join(", ")];
    });
    expect(tableOf("docs/api.md", "Routes")).toEqual(rows);
  });

  it("lists every error", () => {
    const listed = tableOf("docs/api.md", "Errors").flatMap(([status, codes]) =>
      codes.split(", ").map((code) => [code, Number(status)]),
    );
    expect(Object.fromEntries(listed)).toEqual(ERROR_STATUSES);
  });
});

it("docs/api.md has an example of each tool that finds something", async () => {
  const { tools, data } = await connectMcp(await serveFeed((await makeFeed(SERVED_RECORDS)).paths));
  const rows = tableOf("docs/api.md", "Tools");
  expect(rows.map(([name]) => name)).toEqual(tools.map(({ name }) => name));
  for (const [name, , example] of rows) {
    const result = await data(name, JSON.parse(example));
    expect(result.total ?? result.id ?? result.slug, name).toBeTruthy();
  }
});

it("each setting of serve has the variable that docs/server.md promises", async () => {
  const help = await mustRun(".", ["serve", "--help"]);
  const options = [...help.matchAll(/^ {2}--([\w-]+) </gm)].map(([, name]) => name);
  const variables = [...help.matchAll(/env:\s+(\w+)/g)].map(([, name]) => name);
  expect(options).toContain("public-url");
  expect(variables).toEqual(options.map((name) => `SEALFEED_${name.toUpperCase().replaceAll("-", "_")}`));
});
