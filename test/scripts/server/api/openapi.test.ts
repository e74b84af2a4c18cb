import { Validator } from "@seriousme/openapi-schema-validator";
import { Ajv2020 } from "ajv/dist/2020.js";
import { describe, expect, it } from "vitest";
import { makeFeed } from "../../../support/feed.js";
import { SERVED_RECORDS, SERVED_ROUTES } from "../../../support/served-records.js";
import { serveFeed } from "../../../support/server.js";

const feed = await makeFeed({ ...SERVED_RECORDS, news: [{ ...SERVED_RECORDS.news[0], id: "later-deleted" }] });
await feed.release(SERVED_RECORDS);
const { get } = await serveFeed(feed.paths);
const document = (await get("/api/v1/openapi.json", { key: null })).json;
const ajv = new Ajv2020({ strict: false }).addSchema(document, "openapi");

const templateOf = (path) => {
  const matches = (template) =>
    new RegExp(`^${template.replace(/\{\w+\}/, "[^/]+")}(\\?|$)`).test(`/api/v1/intel/${path}`);
  return Object.keys(document.paths).find(matches);
};

function problemsOf(path, status, body) {
  const { schema } = document.paths[templateOf(path)].get.responses[status].content["application/json"];
  const validate = ajv.getSchema(`openapi${schema.$ref}`);
  return validate(body) ? [] : validate.errors;
}

describe("the OpenAPI document", () => {
  it("is valid 3.1", async () => {
    const validator = new Validator();
    expect(await validator.validate(structuredClone(document))).toEqual({ valid: true });
    expect(validator.version).toBe("3.1");
  });

  it("gives each operation an id of its own", () => {
    const ids = Object.values(document.paths).map(({ get }) => get.operationId);
    expect(ids).toEqual([...new Set(ids)]);
    expect(ids).toEqual(expect.arrayContaining(["cve_list", "cve_detail", "stats_cves", "stats_breaches"]));
  });

  it("has every route, with its need of a key and its parameters", () => {
    expect(SERVED_ROUTES.map(([path]) => templateOf(path)).sort()).toEqual(Object.keys(document.paths).sort());
    const open = Object.entries(document.paths).filter(([, route]) => route.get.security.length === 0);
    expect(open.map(([path]) => path)).toEqual(["/api/v1/intel/public-key"]);
    expect(document.paths["/api/v1/intel/cves"].get.security).toEqual([{ apiKey: [] }, { bearer: [] }]);
    expect(document.paths["/api/v1/intel/cves"].get.parameters).toContainEqual({
      name: "kev",
      in: "query",
      description: expect.stringContaining("exploited"),
      schema: { type: "boolean" },
    });
  });

  it.each([...SERVED_ROUTES.map(([path]) => path), "cves?vendor=acme&product=anvl&kev=1&severity=high,low"])(
    "describes the reply of %s",
    async (path) => {
      const { status, json } = await get(path);
      expect([status, problemsOf(path, status, json)]).toEqual([200, []]);
      expect(problemsOf(path, status, { ...json, manifest: { ...json.manifest, data: {} } })).not.toEqual([]);
    },
  );

  it.each([
    ["cves", { key: null }, 401],
    ["cves", { key: "wrong" }, 403],
    ["cves?q=)", {}, 400],
    ["gangs/nobody", {}, 404],
    ["snapshot", { headers: { range: "bytes=9-1" } }, 416],
  ])("describes the refusal of %s with %j", async (path, options, expected) => {
    const { status, json } = await get(path, options);
    expect([status, problemsOf(path, status, json)]).toEqual([expected, []]);
  });
});
