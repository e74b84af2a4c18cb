import { readFileSync } from "node:fs";
import { Ajv } from "ajv";
import glob from "fast-glob";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { z } from "zod";
import { aliasesFileSchema } from "../../build/merge/curated/aliases.js";
import { CONTENT_FOLDERS } from "../../build/merge/curated/files.js";
import { CURATED_FIELDS } from "../../build/merge/curated/schemas.js";
import { objectField } from "../../build/merge/curated/shapes.js";
import { loadFiles } from "../support/content.js";

const page = readFileSync("docs/content.md", "utf8");

function editorSchema(name, schema) {
  const described = z.toJSONSchema(schema, { io: "input", target: "draft-7" });
  return `${JSON.stringify({ title: `sealfeed ${name}`, ...described }, null, 2)}\n`;
}

// After a change to the fields, `npx vitest run --project unit test/docs/content --update` writes these again.
describe("docs/schemas", () => {
  it.each(Object.entries(CONTENT_FOLDERS))("is current for each %s", async (type, folder) => {
    const record = objectField({ $schema: z.string(), ...CURATED_FIELDS[type] }).meta({ id: type });
    const file = z.union([record, z.array(record)]);
    await expect(editorSchema(folder, file)).toMatchFileSnapshot(`../../docs/schemas/${folder}.json`);
  });

  it("is current for aliases.yaml", async () => {
    await expect(editorSchema("aliases", aliasesFileSchema)).toMatchFileSnapshot("../../docs/schemas/aliases.json");
  });

  it("accepts the sample content, and flags a misspelt field", () => {
    const fits = (name, value) =>
      new Ajv({ strict: false }).validate(JSON.parse(readFileSync(`docs/schemas/${name}.json`, "utf8")), value);
    const files = glob.sync(["*/*.yaml", "aliases.yaml"], { cwd: "content" });
    expect(files.length).toBeGreaterThan(5);
    expect(
      files.filter((file) => !fits(file.split(/[/.]/)[0], parse(readFileSync(`content/${file}`, "utf8")))),
    ).toEqual([]);
    expect(fits("cves", { id: "CVE-2024-0001", severty: "HIGH" })).toBe(false);
  });
});

describe("docs/content.md", () => {
  it("names every field", () => {
    const fields = Object.values(CURATED_FIELDS).flatMap(Object.keys);
    expect(fields.filter((field) => !page.includes(`\`${field}\``))).toEqual([]);
  });

  it("has examples that load together", () => {
    const examples = [...page.matchAll(/`content\/([\w/.-]+)`:\n\n```\w+\n(.*?)```/gs)];
    const { records, cveExtras, warnings } = loadFiles(
      Object.fromEntries(examples.map(([, name, text]) => [name, text])),
    );
    expect(examples).toHaveLength(5);
    expect(warnings).toEqual([]);
    expect(records.incident).toMatchObject([{ victim: "Example Mills", gang: "lockbit" }]);
    expect(cveExtras.get("CVE-2024-3094").curated.affected).toHaveLength(1);
  });
});
